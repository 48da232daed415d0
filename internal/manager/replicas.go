package manager

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// joinReplicas sets up leader election and, if the fleet's controllers run, the sharing of the spokes. It then guards
// the writes through hubConfig.
func (m *Manager) joinReplicas(hubConfig *rest.Config, settings *ctrl.Options, options Options) error {
	timing := cmp.Or(options.Pod.Timing, shard.DefaultTiming)
	leaseConfig := rest.CopyConfig(hubConfig)
	leaseConfig.Timeout = timing.RenewDeadline / 2 // One request that hangs must not cost the Lease.
	leases, err := coordinationclient.NewForConfig(leaseConfig)
	if err != nil {
		return err
	}

	settings.LeaderElection = true
	settings.LeaderElectionID = managerinfo.Lease
	settings.LeaderElectionResourceLockInterface = &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: objectmeta.SystemNamespace, Name: managerinfo.Lease},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: options.Pod.Identity},
	}
	// The process ends as soon as the manager has stopped, so the lease can be released at once.
	settings.LeaderElectionReleaseOnCancel = true
	settings.LeaseDuration = &timing.LeaseDuration
	settings.RenewDeadline = &timing.RenewDeadline
	settings.RetryPeriod = &timing.RetryPeriod
	if !options.Gates.Has(features.Fleet) {
		return nil
	}

	m.replica = shard.NewReplica(shard.Options{
		Identity:   options.Pod.Identity,
		Leases:     leases.Leases(objectmeta.SystemNamespace),
		Timing:     timing,
		AwaitCache: m.awaitCache,
		Current:    func(ctx context.Context) error { return checkAll(ctx, m.sharded) },
	})
	hubConfig.Wrap(m.replica.Guard)
	return nil
}

// addSharded is add for a controller that every replica runs.
func (m *Manager) addSharded(loop lifecycle.Checker, err error) error {
	m.sharded = append(m.sharded, loop)
	return m.add(loop, err)
}

// guardRoute has the writes to spokes guarded, and names the replica in their audit logs.
func (m *Manager) guardRoute(next remote.Route) remote.Route {
	if m.replica == nil {
		return next
	}
	return func(ctx context.Context, spoke *rest.Config) (*rest.Config, error) {
		if next != nil {
			var err error
			spoke, err = next(ctx, spoke)
			if err != nil {
				return nil, err
			}
		}
		spoke = rest.CopyConfig(spoke)
		spoke.UserAgent = "slipway/" + m.replica.Identity
		spoke.Wrap(m.replica.Guard)
		return spoke, nil
	}
}
