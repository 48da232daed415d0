package shard

import (
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// member is what one replica has seen of a Lease. The times are those of the observer's own clock.
type member struct {
	record
	lease   *coordinationv1.Lease
	arrived time.Time
	renewed time.Time
}

// observation is what a replica knows of all members, itself included. It is never changed.
type observation struct {
	byIdentity map[string]member
	at         time.Time
}

// next takes in a new list of the Leases. After a gap in the observations the hub may have been down, and so every
// member gets its whole time again.
func (o observation) next(leases []coordinationv1.Lease, now time.Time, timing Timing) observation {
	hadGap := now.Sub(o.at) > timing.overdue()
	next := observation{byIdentity: map[string]member{}, at: now}
	for i := range leases {
		lease := &leases[i]
		seen, known := o.byIdentity[holderOf(lease)]
		switch {
		case !known, hadGap:
			seen = member{arrived: now, renewed: now}
		case seen.lease.ResourceVersion != lease.ResourceVersion:
			seen.renewed = now
		}
		seen.lease = lease
		seen.record = recordOf(lease)
		next.byIdentity[holderOf(lease)] = seen
	}
	return next
}

func (o observation) identities() []string { return slices.Sorted(maps.Keys(o.byIdentity)) }

// expired returns the Leases that have not been renewed in time, except the observer's own.
func (o observation) expired(self string, timing Timing) []*coordinationv1.Lease {
	var leases []*coordinationv1.Lease
	for identity, m := range o.byIdentity {
		if identity != self && o.at.Sub(m.renewed) > timing.LeaseDuration {
			leases = append(leases, m.lease)
		}
	}
	return leases
}

// othersAreAlive reports whether every other member has renewed its Lease since the last one arrived. Until then one
// may be dead, and clusters that were given up for the newcomer would have no replica until that Lease expires.
func (o observation) othersAreAlive(self string) bool {
	var lastArrival time.Time
	for _, m := range o.byIdentity {
		if m.arrived.After(lastArrival) {
			lastArrival = m.arrived
		}
	}
	for identity, m := range o.byIdentity {
		if identity != self && !m.renewed.After(lastArrival) {
			return false
		}
	}
	return true
}

// agreed reports whether every member has published the present members.
func (o observation) agreed() bool {
	identities := o.identities()
	for _, m := range o.byIdentity {
		if !slices.Equal(m.members, identities) {
			return false
		}
	}
	return true
}

// isServed reports whether a member that is alive serves a cluster, and has checked it.
func (o observation) isServed(cluster string, now time.Time, timing Timing) bool {
	for identity, m := range o.byIdentity {
		isAlive := m.renewed.After(m.arrived) && now.Sub(m.renewed) <= timing.overdue()
		if isAlive && m.current && Owner(m.members, cluster) == identity {
			return true
		}
	}
	return false
}
