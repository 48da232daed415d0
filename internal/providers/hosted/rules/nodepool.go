package rules

import (
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// EmbeddedHubIsUnreachable says why the embedded hub can have no real workers.
const EmbeddedHubIsUnreachable = "real machines cannot reach a control plane that listens on loopback, " +
	"as those of the embedded hub do; use a management cluster, or try it with --simulate, in a new --home"

// PoolParents are the objects that a NodePool belongs to. One that does not exist is empty.
type PoolParents struct {
	Hosted       hostedv1.HostedCluster
	ControlPlane hostedv1.HostedControlPlane
	Cluster      clusterv1.Cluster
}

func (p *PoolParents) terminating() bool {
	return p.Hosted.DeletionTimestamp != nil || p.Cluster.DeletionTimestamp != nil
}

// CheckPoolParents returns nil once a pool's cluster can take workers.
func CheckPoolParents(pool *hostedv1.NodePool, parents *PoolParents) error {
	name := pool.Spec.ClusterName
	clusterPlatform := parents.Hosted.Spec.Platform.Type
	takesWorkers := parents.ControlPlane.Spec.Workers && parents.ControlPlane.Status.Version != ""
	switch {
	case !lifecycle.Exists(&parents.Hosted):
		return lifecycle.Waiting("NoCluster", "waiting for HostedCluster %s", name)
	case clusterPlatform != pool.Spec.Platform.Type:
		return lifecycle.Stalled("OtherPlatform",
			"its platform is %s, and that of HostedCluster %s is %s", pool.Spec.Platform.Type, name, clusterPlatform)
	case parents.terminating():
		return lifecycle.Waiting("NoCluster", "its cluster is being deleted")
	case !lifecycle.OwnedBy(&parents.Cluster, &parents.Hosted) || !takesWorkers:
		return lifecycle.Waiting("NoCluster", "waiting for the control plane")
	}
	return nil
}

// NeedsNodeRemoval reports whether deleting a pool on the platform None has to remove its Nodes from the cluster.
func NeedsNodeRemoval(pool *hostedv1.NodePool, parents *PoolParents) bool {
	clusterStays := lifecycle.Exists(&parents.Hosted) && !parents.terminating()
	return clusterStays && parents.ControlPlane.Status.Version != "" && !objectmeta.Orphans(pool)
}

// ClaimDeployment returns nil if a pool may use the existing MachineDeployment that has its name.
func ClaimDeployment(pool *hostedv1.NodePool, owner objectmeta.Owner, live *clusterv1.MachineDeployment) error {
	if objectmeta.OwnerOf(live) != owner || live.Spec.ClusterName != pool.Spec.ClusterName {
		return lifecycle.Stalled("NameTaken",
			"a MachineDeployment named %s exists, which this NodePool did not make; delete it, or choose another name",
			live.Name)
	}
	if live.DeletionTimestamp != nil {
		return lifecycle.Waiting("Replacing", "its MachineDeployment is being deleted, and will be created again")
	}
	return nil
}

// Replicas returns the size for a pool's MachineDeployment. With autoScaling it is the current one, within the bounds.
func Replicas(spec hostedv1.NodePoolSpec, current *int32) *int32 {
	if spec.AutoScaling == nil {
		return spec.Replicas
	}
	return new(min(max(ptr.Deref(current, 0), spec.AutoScaling.Min), spec.AutoScaling.Max))
}

// HealthCheckAction is what to do with the MachineHealthCheck that has a pool's name.
type HealthCheckAction string

// The actions for a MachineHealthCheck.
const (
	ApplyHealthCheck  HealthCheckAction = "Apply"
	DeleteHealthCheck HealthCheckAction = "Delete"
	IgnoreHealthCheck HealthCheckAction = "Ignore"
)

// PlanHealthCheck makes a pool's own MachineHealthCheck follow autoRepair. It never touches somebody else's.
func PlanHealthCheck(
	autoRepair bool,
	owner objectmeta.Owner,
	live *clusterv1.MachineHealthCheck,
) (HealthCheckAction, error) {
	exists := lifecycle.Exists(live)
	owned := exists && objectmeta.OwnerOf(live) == owner
	switch {
	case autoRepair && exists && !owned:
		return "", lifecycle.Stalled("NameTaken",
			"a MachineHealthCheck named %s exists, which this NodePool did not make; delete it, or turn autoRepair off",
			live.Name)
	case autoRepair:
		return ApplyHealthCheck, nil
	case owned:
		return DeleteHealthCheck, nil
	}
	return IgnoreHealthCheck, nil
}

// CheckRollout returns nil if a pool has exactly the wanted number of machines, each up to date and with a ready Node.
// machines is the number of the pool's IBMPowerVSMachines.
func CheckRollout(
	wanted int32,
	deployment *clusterv1.MachineDeployment,
	machineSets []clusterv1.MachineSet,
	machines int,
) error {
	replicas := ptr.Deref(deployment.Status.Replicas, 0)
	ready := ptr.Deref(deployment.Status.ReadyReplicas, 0)
	upToDate := upToDateReplicas(deployment, machineSets)
	switch {
	case deployment.Status.ObservedGeneration != deployment.Generation || upToDate != wanted || replicas != wanted:
		return lifecycle.Waiting("Scaling", "it has %s, of which %d up to date, and wants %d",
			lifecycle.Count(int(replicas), "machine"), upToDate, wanted)
	case machines != int(wanted):
		// In the middle of a rollout, the MachineDeployment's count may lag behind its MachineSets.
		return lifecycle.Waiting("Scaling", "it has %s, and wants %d", lifecycle.Count(machines, "machine"), wanted)
	case ready != wanted:
		return lifecycle.Waiting("NodesNotReady", "%d of %s ready; a Node needs a network plugin to become ready",
			ready, lifecycle.Count(int(wanted), "node"))
	}
	return nil
}

// upToDateReplicas does not use the MachineDeployment's own count: just after an edit, that counts the old machines.
func upToDateReplicas(deployment *clusterv1.MachineDeployment, machineSets []clusterv1.MachineSet) int32 {
	want := deployment.Spec.Template.Spec
	for _, set := range machineSets {
		have := set.Spec.Template.Spec
		if have.InfrastructureRef == want.InfrastructureRef &&
			have.Bootstrap.ConfigRef == want.Bootstrap.ConfigRef &&
			have.Version == want.Version {
			return ptr.Deref(set.Status.Replicas, 0)
		}
	}
	return 0
}
