package machine

import (
	"context"
	"time"

	"sigs.k8s.io/cluster-api/util"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
)

// urlLifetime allows for a VM that waits long for its first boot. The file itself goes once the node has joined.
const urlLifetime = 24 * time.Hour

// ensureIgnitionFile puts the bootstrap data into the cluster's bucket, since it may not fit into a VM's user data.
func (m *machineReconcile) ensureIgnitionFile(ctx context.Context, content []byte) (*ibm.Resource, error) {
	instance := m.infra.Status.CosInstance.ID
	if instance == "" || m.infra.Status.CosKey.ID == "" {
		return nil, lifecycle.Waiting("WaitingForClusterInfrastructure",
			"waiting for the Object Storage of IBMPowerVSCluster %s", m.infra.Name)
	}
	want := rules.Desired{
		Ref:       ibm.Ref{Kind: ibm.BucketObject, Place: layout.Bucket(&m.infra, instance)},
		Name:      layout.IgnitionKey(objectmeta.OwnerFor(m.HubID, m.object), util.IsControlPlaneMachine(&m.machine)),
		TaggedVia: instance,
	}
	return m.tracker.Ensure(ctx, want, func(context.Context) (tracker.Create, error) {
		return func(ctx context.Context, request ibm.CreateRequest) (string, error) {
			return m.tracker.Cloud.CreateObject(ctx, request, content)
		}, nil
	})
}

// ignitionPointer returns user data with a URL for that file alone. It holds no token that could read anything else.
func (m *machineReconcile) ignitionPointer(ctx context.Context, content []byte) ([]byte, error) {
	file, err := m.ensureIgnitionFile(ctx, content)
	if err != nil {
		return nil, err
	}
	url, err := m.tracker.Cloud.PresignObject(ctx, file.Ref, m.infra.Status.CosKey.ID, urlLifetime)
	if err != nil {
		return nil, err
	}
	return layout.IgnitionPointer(*m.infra.Spec.Ignition, url)
}

// removeUsedIgnitionFile deletes the file, with its secrets, once the machine has joined its cluster.
func (m *machineReconcile) removeUsedIgnitionFile(ctx context.Context) error {
	entry := m.tracker.First(ibm.BucketObject)
	if entry == nil || !m.machine.Status.NodeRef.IsDefined() {
		return nil
	}
	return m.tracker.Remove(ctx, entry, nil)
}
