package lookup

import (
	"cmp"
	"context"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// WorkspaceOf merges the two fields that can name a workspace into one reference.
func WorkspaceOf(spec powervsv1.Workspace) powervsv1.Reference {
	spec.ServiceInstance.ID = cmp.Or(spec.ServiceInstance.ID, spec.ServiceInstanceID)
	return spec.ServiceInstance
}

// DefaultWorkspace is the name of a cluster's workspace, if the spec gives none.
func DefaultWorkspace(cluster *powervsv1.IBMPowerVSCluster) string {
	return cluster.Name + "-serviceInstance"
}

// Workspace returns the place for a machine or an image: the workspace that its own spec names, or else its cluster's.
func Workspace(
	ctx context.Context, view *ibm.View, own powervsv1.Workspace, cluster *powervsv1.IBMPowerVSCluster,
) (ibm.Place, error) {
	reference, err := workspaceReference(own, cluster)
	if err != nil {
		return ibm.Place{}, err
	}
	workspace, err := ReadyWorkspace(ctx, view, cluster.Spec.Zone, reference)
	if err != nil {
		return ibm.Place{}, err
	}
	return workspace.Inside(), nil
}

func workspaceReference(own powervsv1.Workspace, cluster *powervsv1.IBMPowerVSCluster) (powervsv1.Reference, error) {
	ofCluster := cmp.Or(WorkspaceOf(cluster.Spec.Workspace), powervsv1.Reference{Name: DefaultWorkspace(cluster)})
	reference := cmp.Or(WorkspaceOf(own), ofCluster)
	if reference != ofCluster || !CreatesInfra(cluster) {
		return reference, nil
	}

	// A cluster that builds its infrastructure reports which workspace it has settled on.
	if id := cluster.Status.ServiceInstance.ID; id != "" {
		return powervsv1.Reference{ID: id}, nil
	}
	if IsExternal(cluster) {
		return reference, nil
	}
	return powervsv1.Reference{},
		lifecycle.Waiting("NoWorkspace", "waiting for the workspace of IBMPowerVSCluster %s", cluster.Name)
}

// ReadyWorkspace is Find for a workspace, which has to be active. The zone may be "".
func ReadyWorkspace(
	ctx context.Context, view *ibm.View, zone string, reference powervsv1.Reference,
) (*ibm.Resource, error) {
	workspace, err := Find(ctx, view, ibm.Workspace, ibm.Place{Zone: zone}, reference)
	if err != nil {
		return nil, err
	}
	return workspace, rules.CheckReady(workspace)
}

// CheckEdgeRouter stalls unless a zone exists, and its workspaces can join a transit gateway.
func CheckEdgeRouter(ctx context.Context, view *ibm.View, zone string) error {
	datacenter, err := view.Datacenter(ctx, zone)
	switch {
	case cloud.IsNotFound(err):
		return lifecycle.Stalled("UnknownZone", "%v", err)
	case err != nil:
		return err
	case !datacenter.EdgeRouter:
		return lifecycle.Stalled("NoEdgeRouter", "the zone %s has no Power Edge Router, "+
			"so its workspaces cannot join a transit gateway; choose another", zone)
	}
	return nil
}
