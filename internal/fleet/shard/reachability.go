package shard

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
)

// Reachability knows whether any spoke can be reached, whichever replica serves it.
type Reachability struct {
	Replica *Replica
	// Local holds the connections of this replica.
	Local *remote.Registry
	Cache client.Reader
}

// Of returns the state of a Spoke's cluster. That of another replica's spoke has no session, and is unknown while that
// replica is silent or has yet to check its spokes.
func (r Reachability) Of(ctx context.Context, key client.ObjectKey) remote.State {
	if r.Replica.Serves(key.Name) {
		return r.Local.State(key.Name)
	}
	if !r.Replica.IsServedByOther(key.Name) {
		return remote.State{}
	}

	var spoke fleetv1.Spoke
	err := r.Cache.Get(ctx, key, &spoke, client.UnsafeDisableDeepCopy)
	if err != nil || spoke.Status.Connection == nil {
		return remote.State{}
	}
	reported := spoke.Status.Connection
	state := remote.State{Cause: reported.Message, HasNodes: reported.RunsPods}
	for phase, name := range connectionStates {
		if name == reported.State {
			state.Phase = phase
		}
	}
	return state
}

// IsServedByOther reports whether the status of a cluster's objects is kept up to date by another replica.
func (r *Replica) IsServedByOther(cluster string) bool {
	if r.Serves(cluster) {
		return false
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.seen.isServed(cluster, time.Now(), r.Timing)
}

var connectionStates = map[remote.Phase]fleetv1.ConnectionState{
	remote.Reachable:   fleetv1.ConnectionReachable,
	remote.Unreachable: fleetv1.ConnectionUnreachable,
	remote.Absent:      fleetv1.ConnectionAbsent,
}

// Report returns a state as a Spoke's status holds it for the other replicas. It is nil for an unknown state.
func Report(state remote.State) *fleetv1.Connection {
	if state.Phase == remote.Unknown {
		return nil
	}
	return &fleetv1.Connection{State: connectionStates[state.Phase], Message: state.Cause, RunsPods: state.RunsPods()}
}
