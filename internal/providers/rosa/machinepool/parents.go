package machinepool

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/capi"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// readParents prefers the control plane that the pool's record names, if any, to the one that the Cluster names.
func (r *reconciler) readParents(
	ctx context.Context,
	object *infrav1.ROSAMachinePool,
	recordedControlPlane string,
) (rules.PoolParents, error) {
	cluster, err := capi.ClusterOf(ctx, r.hub, object)
	if err != nil {
		return rules.PoolParents{}, err
	}
	parents := rules.PoolParents{
		Cluster:      cluster,
		MachinePool:  &clusterv1.MachinePool{},
		ControlPlane: &rosav1.ROSAControlPlane{},
	}
	getIfExists := func(name string, parent client.Object) error {
		key := client.ObjectKey{Namespace: object.Namespace, Name: name}
		return client.IgnoreNotFound(r.hub.Get(ctx, key, parent))
	}

	for _, owner := range object.OwnerReferences {
		if owner.Kind != "MachinePool" {
			continue
		}
		if err := getIfExists(owner.Name, parents.MachinePool); err != nil {
			return rules.PoolParents{}, err
		}
	}
	err = getIfExists(cmp.Or(recordedControlPlane, cluster.Spec.ControlPlaneRef.Name), parents.ControlPlane)
	return parents, err
}

func awaitParents(parents rules.PoolParents) error {
	switch {
	case !lifecycle.Exists(parents.MachinePool) || !lifecycle.Exists(parents.Cluster):
		return lifecycle.Waiting("NoMachinePool", "waiting for a MachinePool that names it, and for its Cluster")
	case parents.Cluster.Spec.ControlPlaneRef.Kind != "ROSAControlPlane":
		return lifecycle.Stalled("NotROSA", "its Cluster's controlPlaneRef must name a ROSAControlPlane")
	case !parents.ControlPlane.Status.Initialized || !parents.ControlPlane.DeletionTimestamp.IsZero():
		return waitingForControlPlane()
	}
	return nil
}

func waitingForControlPlane() error {
	return lifecycle.Waiting("WaitingForRosaControlPlane", "waiting for its control plane")
}

func wantedReplicas(parents rules.PoolParents) int32 {
	return ptr.Deref(parents.MachinePool.Spec.Replicas, 1)
}

func (r *reconciler) recordOf(controlPlane *rosav1.ROSAControlPlane) (record.Record, error) {
	stored, err := record.Read(r.hubID, controlPlane)
	if err != nil {
		return stored, fmt.Errorf("ROSAControlPlane %s: %w", controlPlane.Name, err)
	}
	return stored, nil
}

// findCluster returns the control plane's cluster. It returns nil if there is none, or if somebody else now owns it.
func (s *poolSync) findCluster(ctx context.Context) (*redhat.Cluster, error) {
	controlPlane := s.parents.ControlPlane
	stored, err := s.recordOf(controlPlane)
	if err != nil || stored.ClusterID == "" {
		return nil, err
	}

	cluster, err := access.FindCluster(ctx, s.api, stored, "")
	if lifecycle.IsStalled(err) {
		// The control plane's status says that the credentials are wrong.
		return nil, waitingForControlPlane()
	}
	if err != nil {
		return nil, err
	}
	if cluster == nil || cluster.Owner != objectmeta.OwnerFor(s.hubID, controlPlane) {
		return nil, nil
	}
	return cluster, nil
}
