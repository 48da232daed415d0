package shard

import (
	"context"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reconcileRun is a reconcile that is under way.
type reconcileRun struct {
	cluster string
	cancel  context.CancelFunc
	done    chan struct{}
}

// Serves reports whether this replica may write to a cluster, and to its objects on the hub.
func (r *Replica) Serves(cluster string) bool { return r == nil || r.currentShare().has(cluster) }

func (r *Replica) currentShare() share {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.share
}

// OnChange has listener called when the replica has gained or lost clusters, with a test for those. No reconcile of a
// lost cluster runs by then. Listeners are added before the start.
func (r *Replica) OnChange(listener func(moved func(cluster string) bool)) {
	if r != nil {
		r.listeners = append(r.listeners, listener)
	}
}

// Track has the replica keep a cluster until a reconcile of it has ended. The reconciler must ask Serves itself.
func (r *Replica) Track(next reconcile.Reconciler, clusterOf func(ctrl.Request) string) reconcile.Reconciler {
	if r == nil {
		return next
	}
	return reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		run := &reconcileRun{cluster: clusterOf(request), cancel: cancel, done: make(chan struct{})}
		r.mu.Lock()
		r.running[run] = struct{}{}
		r.mu.Unlock()

		defer func() {
			cancel()
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.running, run)
			close(run.done)
		}()
		return next.Reconcile(ctx, request)
	})
}

// setShare returns once the reconciles of the clusters that are lost have ended. They get some time to finish, because
// a server may still carry out a request that has been canceled.
func (r *Replica) setShare(next share) {
	r.mu.Lock()
	before := r.share
	r.share = next
	var lost []*reconcileRun
	for run := range r.running {
		if before.has(run.cluster) && !next.has(run.cluster) {
			lost = append(lost, run)
		}
	}
	r.mu.Unlock()

	timer := time.AfterFunc(2*r.Timing.RetryPeriod, func() {
		for _, run := range lost {
			run.cancel()
		}
	})
	defer timer.Stop()
	for _, run := range lost {
		<-run.done
	}

	for _, listener := range r.listeners {
		listener(func(cluster string) bool { return before.has(cluster) != next.has(cluster) })
	}
}
