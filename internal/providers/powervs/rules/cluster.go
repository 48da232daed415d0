package rules

import (
	"errors"
	"slices"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// HoldsData reports whether a cluster's resource of a kind cannot be replaced by a new one. Once the cluster is built,
// machines run in its workspace and network, and know it by the hostname of its load balancer.
func HoldsData(record *Record, kind ibm.Kind) bool {
	return record.Complete && (kind == ibm.Workspace || kind == ibm.DHCPServer || kind == ibm.LoadBalancer)
}

// CheckMayBuild stops the spending on a cluster that cannot get its machines: a built cluster whose workspace or
// network is stalled, or a new cluster with an image that failed to import. workspaceErr is the result of ensuring the
// workspace and the network.
func CheckMayBuild(record *Record, workspaceErr error, images []*powervsv1.IBMPowerVSImage) error {
	if record.Complete {
		if lifecycle.IsStalled(workspaceErr) {
			return lifecycle.Waiting("Broken",
				"nothing is built again while its workspace or network is gone, or has another owner")
		}
		return nil
	}
	if i := slices.IndexFunc(images, ImportFailed); i >= 0 {
		return lifecycle.Waiting("WaitingForImage",
			"nothing more is built until IBMPowerVSImage %s has been imported", images[i].Name)
	}
	return nil
}

// CheckZone returns an error if a workspace is not in the zone that the spec gives, which may be "".
func CheckZone(workspace *ibm.Resource, zone string) error {
	if zone != "" && workspace.Zone != zone {
		return lifecycle.Stalled("Differs", "%s is in %s, and spec.zone says %s", workspace, workspace.Zone, zone)
	}
	return nil
}

// CheckEdgeRouter returns nil once a workspace's Power Edge Router is in a state that lets it have a network and join a
// transit gateway. The state is "" if there is no router.
func CheckEdgeRouter(workspace *ibm.Resource, state string) error {
	switch state {
	case "active", "warning":
		return nil
	case "":
		return lifecycle.Stalled("NoEdgeRouter",
			"%s has no Power Edge Router, so it cannot join a transit gateway; use another workspace", workspace)
	case "inactive", "configuring":
		return lifecycle.Waiting("Provisioning", "the Power Edge Router of %s is in the state %s", workspace, state)
	}
	return lifecycle.Stalled("NoEdgeRouter",
		"the Power Edge Router of %s is in the state %s; ask IBM's support, or use another workspace", workspace, state)
}

// NetworkMayPreexist reports whether to look spec.network up, instead of taking the network of the DHCP server.
func NetworkMayPreexist(record *Record, network powervsv1.Reference) bool {
	if network == (powervsv1.Reference{}) {
		return false
	}
	return network.Name == "" || record.First(ibm.DHCPServer) == nil
}

// MayCreateNetwork reports whether a cluster builds the network that spec.network names, given the error of looking it
// up. A network that machines have been using is not replaced by another of its name.
func MayCreateNetwork(record *Record, lookupErr error) bool {
	outcome, ok := errors.AsType[*lifecycle.Error](lookupErr)
	return ok && outcome.Reason == ReasonNotFound && !record.Complete
}

// CheckImagesDeleted has a cluster wait for its images, if it is going to delete the workspace that holds them.
func CheckImagesDeleted(record *Record, images []*powervsv1.IBMPowerVSImage) error {
	workspace := record.First(ibm.Workspace)
	if workspace == nil || workspace.Unmanaged || len(images) == 0 {
		return nil
	}
	return lifecycle.Waiting("Deleting", "waiting for IBMPowerVSImage %s to be deleted", images[0].Name)
}
