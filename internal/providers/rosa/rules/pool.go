package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
)

// Pool is what is known about a ROSAMachinePool and its cluster.
type Pool struct {
	Spec infrav1.ROSAMachinePoolSpec
	// Owner and UID identify the ROSAMachinePool.
	Owner  objectmeta.Owner
	UID    types.UID
	Record record.Record
	// MayAdopt is true if the ROSAMachinePool or its Cluster has the adopt annotation.
	MayAdopt bool
	Cluster  *redhat.Cluster
	// LivePools are all the pools of the cluster, by name.
	LivePools map[string]*redhat.Pool
}

// owns goes by a pool's owner tags. Tags are immutable, so only the record shows that a pool was adopted.
func (p Pool) owns(live *redhat.Pool) bool {
	if live == nil {
		return false
	}
	adopted := p.Record.Adopted && p.Record.ClusterID == p.Cluster.ID && p.Record.Name == live.Spec.NodePoolName
	return live.Owner == p.Owner || adopted
}

// ClaimPool decides how the object gets a pool of its own: Keep, Create, or Adopt if CheckPoolAdoption allows it.
// Its only error is the refusal to rename a pool.
func ClaimPool(p Pool) (Action, error) {
	name := p.Spec.NodePoolName
	live := p.LivePools[name]
	switch {
	case p.Record.Name != name && p.owns(p.LivePools[p.Record.Name]):
		return "", lifecycle.Stalled("Differs",
			"its pool is named %s, which cannot change; set nodePoolName back", p.Record.Name)
	case live == nil:
		return Create, nil
	case p.owns(live):
		return Keep, nil
	}
	return Adopt, nil
}

// CheckPoolAdoption refuses to adopt a pool that another object has, or that does not match the spec. Only a default
// pool is adopted without the annotation. siblings are the ROSAMachinePools of the namespace.
func CheckPoolAdoption(p Pool, siblings []infrav1.ROSAMachinePool) error {
	name := p.Spec.NodePoolName
	for i := range siblings {
		sibling := &siblings[i]
		theirs, err := record.Read(p.Owner.HubID, sibling)
		if err != nil && sibling.Spec.NodePoolName == name {
			return fmt.Errorf("ROSAMachinePool %s may have the pool %s: %w", sibling.Name, name, err)
		}
		if theirs.ClusterID == p.Cluster.ID && theirs.Name == name && sibling.UID != p.UID {
			return lifecycle.Stalled("NameTaken",
				"the pool %s belongs to ROSAMachinePool %s; choose another nodePoolName", name, sibling.Name)
		}
	}

	live := p.LivePools[name]
	if !live.IsDefaultPoolOf(p.Cluster) && !p.MayAdopt {
		return lifecycle.Stalled("AlreadyExists",
			"a pool named %s exists, and this object did not create it; "+
				`choose another nodePoolName, or take it over with the annotation %s: "true"`,
			name, objectmeta.Adopt)
	}
	return CheckImmutablePoolFields(p.Spec, live)
}

// PoolSubnet returns the subnet to create a pool in, or "" if the API may choose. The API does not take a zone, so for
// a spec with only a zone it is the subnet of another pool there.
func PoolSubnet(p Pool) (string, error) {
	zone := p.Spec.AvailabilityZone
	if zone == "" {
		return p.Spec.Subnet, nil
	}

	for _, name := range slices.Sorted(maps.Keys(p.LivePools)) {
		other := p.LivePools[name].Spec
		switch {
		case p.Spec.Subnet == "" && other.AvailabilityZone == zone && other.Subnet != "":
			return other.Subnet, nil
		case p.Spec.Subnet != "" && other.Subnet == p.Spec.Subnet && other.AvailabilityZone != zone:
			return "", lifecycle.Stalled("BadSubnet",
				"the subnet %s is in the zone %s, and not in %s", other.Subnet, other.AvailabilityZone, zone)
		}
	}
	if p.Spec.Subnet == "" {
		return "", lifecycle.Stalled("NoSubnet",
			"the cluster has no pool in the zone %s; set subnet to a private subnet of that zone", zone)
	}
	return p.Spec.Subnet, nil
}

// PoolStatusID returns the value of status.id. Admission refuses edits of immutable fields once that is set, so it is
// empty while the user has to correct the spec.
func PoolStatusID(spec infrav1.ROSAMachinePoolSpec, live *redhat.Pool) string {
	if CheckImmutablePoolFields(spec, live) != nil {
		return ""
	}
	return spec.NodePoolName
}

// CheckNodes returns nil once a pool has the right number of Nodes, and all are ready.
// With a network plugin that an add-on installs, Nodes become ready only after that add-on.
func CheckNodes(live *redhat.Pool, nodes, unready int) error {
	wanted := int(live.Replicas)
	if scaling := live.Spec.Autoscaling; scaling != nil {
		wanted = min(max(nodes, int(scaling.MinReplicas)), int(scaling.MaxReplicas))
	}
	if live.Settled() && nodes == wanted && unready == 0 {
		return nil
	}
	progress := fmt.Sprintf("%d of %d nodes are ready", nodes-unready, wanted)
	return lifecycle.Waiting("Scaling", "%s", withDetail(progress, live.Message))
}

// PoolParents are the objects that a ROSAMachinePool belongs to. One that does not exist is empty, never nil.
type PoolParents struct {
	Cluster      *clusterv1.Cluster
	MachinePool  *clusterv1.MachinePool
	ControlPlane *rosav1.ROSAControlPlane
}

// NeedsPoolDeletion reports whether deleting a ROSAMachinePool has to delete its pool. An orphaned pool stays. So does
// the pool of a terminating cluster, until the uninstall removes it: Cluster API deletes pools first, and the Red Hat
// API refuses to delete a cluster's last pool.
func NeedsPoolDeletion(object *infrav1.ROSAMachinePool, parents PoolParents) bool {
	clusterIsDeleted := !parents.Cluster.DeletionTimestamp.IsZero() ||
		!lifecycle.Exists(parents.ControlPlane) ||
		!parents.ControlPlane.DeletionTimestamp.IsZero()
	objects := []metav1.Object{object, parents.MachinePool, parents.Cluster, parents.ControlPlane}
	return !clusterIsDeleted && !slices.ContainsFunc(objects, objectmeta.Orphans)
}

// PoolToDelete returns the name of the object's own pool, if that still exists.
func PoolToDelete(p Pool) (name string, found bool) {
	name = cmp.Or(p.Record.Name, p.Spec.NodePoolName)
	return name, p.owns(p.LivePools[name])
}

// DefaultWorkers returns how many workers the default pools of a new cluster start with, all zones together.
func DefaultWorkers(spec rosav1.ROSAControlPlaneSpec) int {
	const least = 2
	scaling := spec.DefaultMachinePoolSpec.Autoscaling
	if scaling != nil {
		return int(scaling.MinReplicas)
	}
	return max(least, len(spec.AvailabilityZones))
}

// DefaultWorkersIn returns how many of those are in the pool of that name, which is 0 unless it is a default pool.
func DefaultWorkersIn(spec rosav1.ROSAControlPlaneSpec, pool string) int {
	cluster := redhat.Cluster{Spec: spec}
	if !cluster.IsDefaultPoolName(pool) {
		return 0
	}
	return DefaultWorkers(spec) / max(1, len(spec.AvailabilityZones))
}
