package shard

import (
	"slices"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// The annotations of a replica's Lease.
const (
	membersAnnotation = "slipway.dev/members"
	currentAnnotation = "slipway.dev/current"
	locksAnnotation   = "slipway.dev/locks"
)

// record is what a replica publishes in its Lease.
type record struct {
	// members is the sorted list by which the replica has limited what it serves. It is empty at first.
	members []string
	// current is true once the replica serves all its clusters among those members, and has checked each.
	current bool
	// locks are those that the replica holds or is trying to take.
	locks []string
}

func leaseName(identity string) string { return "slipway-replica-" + objectmeta.Hash(identity) }

func newLease(identity string, duration time.Duration) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Name:   leaseName(identity),
			Labels: map[string]string{managerinfo.ReplicaLabel: "true"},
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: &identity, LeaseDurationSeconds: new(int32(duration.Seconds()))},
	}
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

func recordOf(lease *coordinationv1.Lease) record {
	return record{
		members: strings.Fields(lease.Annotations[membersAnnotation]),
		current: lease.Annotations[currentAnnotation] == "true",
		locks:   strings.Fields(lease.Annotations[locksAnnotation]),
	}
}

func (r record) writeTo(lease *coordinationv1.Lease) {
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, membersAnnotation, strings.Join(r.members, " "))
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, currentAnnotation, strconv.FormatBool(r.current))
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, locksAnnotation, strings.Join(r.locks, " "))
}

// splitLeases returns the Leases of the replicas, and the identity of the leader, if there is one.
func splitLeases(all []coordinationv1.Lease) (replicas []coordinationv1.Lease, leader string) {
	for i := range all {
		if all[i].Name == managerinfo.Lease {
			leader = holderOf(&all[i])
		}
	}
	isOther := func(lease coordinationv1.Lease) bool { return lease.Labels[managerinfo.ReplicaLabel] == "" }
	return slices.DeleteFunc(all, isOther), leader
}
