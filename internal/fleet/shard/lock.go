package shard

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Lock keeps the other replicas from something that the spokes of several share. It does not wait, and does not keep
// out other callers in this process. The name has no spaces.
func (r *Replica) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if r == nil {
		return func() {}, nil
	}
	unlock = func() {
		// If this fails, the next renewal releases the lock.
		_ = r.publish(ctx, func(own *record) {
			own.locks = slices.DeleteFunc(own.locks, func(held string) bool { return held == name })
		})
	}
	if err := r.tryLock(ctx, name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// tryLock writes before it reads, so of two replicas that try together at least one sees the other.
func (r *Replica) tryLock(ctx context.Context, name string) error {
	if err := r.publish(ctx, func(own *record) { own.locks = append(own.locks, name) }); err != nil {
		return err
	}
	list, err := r.Leases.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	leases, _ := splitLeases(list.Items)
	for i := range leases {
		if holderOf(&leases[i]) != r.Identity && slices.Contains(recordOf(&leases[i]).locks, name) {
			return lifecycle.Waiting("Pending", "waiting for another replica of the manager").
				CheckAfter(wait.Jitter(r.Timing.RetryPeriod/2, 1))
		}
	}
	return nil
}
