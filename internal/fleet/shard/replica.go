package shard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Timing has the meaning that it has in Kubernetes' leader election.
type Timing struct {
	// LeaseDuration is how long the others wait for a renewal.
	LeaseDuration time.Duration
	// RenewDeadline is how long after a renewal its holder may write.
	RenewDeadline time.Duration
	// RetryPeriod is how often the Leases are renewed and read.
	RetryPeriod time.Duration
}

// DefaultTiming is that of Kubernetes' own controllers.
var DefaultTiming = Timing{
	LeaseDuration: 15 * time.Second,
	RenewDeadline: 10 * time.Second,
	RetryPeriod:   2 * time.Second,
}

// overdue is how long after a renewal a member counts as being in trouble.
func (t Timing) overdue() time.Duration { return (t.RenewDeadline + t.RetryPeriod) / 2 }

// ErrEvicted means that the other replicas have taken this one for dead. All that it knows may be out of date.
var ErrEvicted = errors.New("this replica's Lease has expired, and the other replicas have taken its spokes")

// Options configure a Replica.
type Options struct {
	// Identity has no spaces, and is new for each process.
	Identity string
	Leases   coordinationclient.LeaseInterface
	Timing   Timing
	// AwaitCache returns once the replica's cache has all that the hub had at the call.
	AwaitCache func(context.Context) error
	// Current returns nil if the replica has checked all the clusters that it serves.
	Current func(context.Context) error
}

// Replica is one member. A nil Replica is a manager with no others, which serves every cluster.
type Replica struct {
	Options
	listeners []func(moved func(cluster string) bool)

	// renewing guards record and lease, and is held while they are written.
	renewing sync.Mutex
	record   record
	// lease is nil if it has to be read again.
	lease *coordinationv1.Lease

	mu    sync.RWMutex
	share share
	seen  observation
	// writableUntil is zero until the Lease has been created.
	writableUntil time.Time
	running       map[*reconcileRun]struct{}
}

// NewReplica returns a replica that serves nothing until it is started.
func NewReplica(options Options) *Replica {
	return &Replica{Options: options, share: share{identity: options.Identity}, running: map[*reconcileRun]struct{}{}}
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Replica) NeedLeaderElection() bool { return false }

// Start keeps the replica a member until ctx ends, and then hands its clusters over.
func (r *Replica) Start(ctx context.Context) error {
	if err := r.repeat(ctx, r.join); err != nil || ctx.Err() != nil {
		return err
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return r.repeat(groupCtx, func(ctx context.Context) (bool, error) {
			return false, r.publish(ctx, func(*record) {})
		})
	})
	group.Go(func() error {
		return r.repeat(groupCtx, func(ctx context.Context) (bool, error) { return false, r.rebalance(ctx) })
	})
	err := group.Wait()
	r.leave(context.WithoutCancel(ctx))
	return err
}

// repeat runs a step until it is done, the replica is evicted or ctx ends. It only logs other errors.
func (r *Replica) repeat(ctx context.Context, step wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextCancel(ctx, r.Timing.RetryPeriod, true, func(ctx context.Context) (bool, error) {
		done, err := step(ctx)
		if err == nil || errors.Is(err, ErrEvicted) {
			return done, err
		}
		if ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not share the spokes with the other replicas")
		}
		return false, nil
	})
	if errors.Is(err, ErrEvicted) {
		return err
	}
	return nil
}

func (r *Replica) join(ctx context.Context) (bool, error) {
	_, err := r.Leases.Create(ctx, newLease(r.Identity, r.Timing.LeaseDuration), metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return false, err
	}
	return true, nil
}

// publish changes the replica's record, and renews its Lease with that. If it fails, the next renewal tries again.
func (r *Replica) publish(ctx context.Context, change func(*record)) error {
	r.renewing.Lock()
	defer r.renewing.Unlock()
	change(&r.record)

	began := time.Now()
	err := r.updateLease(ctx)
	if apierrors.IsNotFound(err) {
		return ErrEvicted
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writableUntil = began.Add(r.Timing.RenewDeadline)
	return nil
}

// updateLease patches, because an update would create a Lease that has been deleted. The resource version keeps a
// request that was held up from undoing a later one.
func (r *Replica) updateLease(ctx context.Context) error {
	stored := r.lease
	r.lease = nil
	if stored == nil {
		var err error
		stored, err = r.Leases.Get(ctx, leaseName(r.Identity), metav1.GetOptions{})
		if err != nil {
			return err
		}
	}

	renewed := stored.DeepCopy()
	r.record.writeTo(renewed)
	renewed.Spec.RenewTime = new(metav1.NowMicro())
	patch, err := client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}).Data(renewed)
	if err != nil {
		return err
	}
	renewed, err = r.Leases.Patch(ctx, stored.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err != nil {
		return err
	}
	r.lease = renewed
	return nil
}

// rebalance takes the steps that the package's documentation lists, as far as the other members allow.
func (r *Replica) rebalance(ctx context.Context) error {
	seen, leader, err := r.observe(ctx)
	if err != nil {
		return err
	}
	members := seen.identities()
	if !slices.Equal(seen.byIdentity[r.Identity].members, members) && seen.othersAreAlive(r.Identity) {
		r.setShare(r.currentShare().narrowedTo(members))
		err := r.publish(ctx, func(own *record) {
			own.members = members
			own.current = false
		})
		if err != nil {
			return err
		}
		seen, leader, err = r.observe(ctx)
		if err != nil {
			return err
		}
	}

	// A leader that is no member may serve every spoke, as a manager does that is not sharded.
	_, leaderIsMember := seen.byIdentity[leader]
	if !seen.agreed() || !r.hasPublished(seen.identities()) || (leader != "" && !leaderIsMember) {
		return nil
	}
	return r.takeShare(ctx, seen)
}

// hasPublished is false if a record that has failed to be written may still replace the one that was observed.
func (r *Replica) hasPublished(members []string) bool {
	r.renewing.Lock()
	defer r.renewing.Unlock()
	return slices.Equal(r.record.members, members)
}

func (r *Replica) takeShare(ctx context.Context, seen observation) error {
	members := seen.identities()
	if !r.currentShare().isWhole(members) {
		// A cache that lags behind the former owner's would take a cluster back to an earlier revision.
		if err := r.AwaitCache(ctx); err != nil {
			return err
		}
		r.setShare(share{identity: r.Identity, lists: [][]string{members}})
		ctrl.LoggerFrom(ctx).Info("Serving its share of the spokes", "replica", r.Identity, "replicas", len(members))
	}

	if seen.byIdentity[r.Identity].current || r.Current(ctx) != nil {
		return nil
	}
	return r.publish(ctx, func(own *record) { own.current = true })
}

// observe reads the Leases, and deletes those that have expired. It also returns the leader's identity.
func (r *Replica) observe(ctx context.Context) (observation, string, error) {
	list, err := r.Leases.List(ctx, metav1.ListOptions{})
	if err != nil {
		return observation{}, "", err
	}
	leases, leader := splitLeases(list.Items)
	r.mu.Lock()
	seen := r.seen.next(leases, time.Now(), r.Timing)
	r.seen = seen
	r.mu.Unlock()

	if _, isMember := seen.byIdentity[r.Identity]; !isMember {
		return seen, leader, ErrEvicted
	}
	expired := seen.expired(r.Identity, r.Timing)
	for _, lease := range expired {
		unchanged := metav1.Preconditions{ResourceVersion: &lease.ResourceVersion}
		err := r.Leases.Delete(ctx, lease.Name, metav1.DeleteOptions{Preconditions: &unchanged})
		if client.IgnoreNotFound(err) != nil {
			return seen, leader, err
		}
	}
	if len(expired) > 0 {
		return r.observe(ctx)
	}
	return seen, leader, nil
}

// leave deletes the Lease once nothing is served any more, so that the others need not wait for it to expire.
func (r *Replica) leave(ctx context.Context) {
	r.setShare(share{identity: r.Identity})
	r.mu.Lock()
	r.writableUntil = time.Now()
	r.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, r.Timing.RetryPeriod)
	defer cancel()
	_ = r.Leases.Delete(ctx, leaseName(r.Identity), metav1.DeleteOptions{}) // Otherwise it expires.
}
