package shard_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var timing = shard.Timing{LeaseDuration: 4 * time.Second, RenewDeadline: 3 * time.Second, RetryPeriod: time.Second / 5}

const clusters = 30

// process is a replica whose connection to the hub can be cut.
type process struct {
	*shard.Replica
	cut   atomic.Bool
	stop  context.CancelFunc
	ended chan error
}

var processes atomic.Int32

func newNamespace(t *testing.T) string {
	t.Helper()
	name := fmt.Sprint("replicas-", processes.Add(1))
	testenv.SharedCluster(t, "hub").Put(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
	return name
}

func start(t *testing.T, namespace string) *process {
	t.Helper()
	p := &process{ended: make(chan error, 1)}
	config := rest.CopyConfig(testenv.SharedCluster(t, "hub").Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if p.cut.Load() {
				return nil, errors.New("the connection is cut")
			}
			return next.RoundTrip(request)
		})
	})
	p.Replica = shard.NewReplica(shard.Options{
		Identity:   fmt.Sprint("replica-", processes.Add(1)),
		Leases:     coordinationclient.NewForConfigOrDie(config).Leases(namespace),
		Timing:     timing,
		AwaitCache: func(context.Context) error { return nil },
		Current:    func(context.Context) error { return nil },
	})

	var ctx context.Context
	ctx, p.stop = context.WithCancel(t.Context())
	go func() { p.ended <- p.Start(ctx) }()
	return p
}

// write sends a request through the replica's guard to a server that reads its body.
func (p *process) write(beforeSending func()) error {
	server := testenv.RoundTripper(func(request *http.Request) (*http.Response, error) {
		beforeSending()
		_, err := io.ReadAll(request.Body)
		return &http.Response{Body: http.NoBody}, err
	})
	response, err := p.Guard(server).RoundTrip(httptest.NewRequest(http.MethodPatch, "/", strings.NewReader("{}")))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (p *process) writesTo(cluster string) bool {
	return p.Serves(cluster) && p.write(func() {}) == nil
}

func awaitShares(t *testing.T, all ...*process) {
	t.Helper()
	var members []string
	for _, p := range all {
		members = append(members, p.Identity)
	}
	testenv.Eventually(t, func(t testenv.T) {
		for i := range clusters {
			cluster := fmt.Sprint("spoke-", i)
			for _, p := range all {
				owns := shard.Owner(members, cluster) == p.Identity
				require.Equal(t, owns, p.writesTo(cluster))
				require.Equal(t, !owns, p.IsServedByOther(cluster))
			}
		}
	})
}

func TestAClusterHasOneWriterWhileReplicasComeAndGoAndAreCutOff(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	// Each replica keeps reconciling every cluster. A cluster's lock is held for as long as a replica writes to it.
	var writing [clusters]sync.Mutex
	var writes atomic.Int32
	keepReconciling := func(p *process, i int) {
		cluster := fmt.Sprint("spoke-", i)
		write := reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) {
			mayWrite := p.writesTo(cluster)
			if mayWrite && !writing[i].TryLock() {
				t.Errorf("%s has two writers", cluster)
				return ctrl.Result{}, nil
			}
			<-time.After(300 * time.Millisecond)
			if mayWrite {
				writes.Add(1)
				writing[i].Unlock()
			}
			return ctrl.Result{}, nil
		})
		tracked := p.Track(write, func(ctrl.Request) string { return cluster })
		for ctx.Err() == nil {
			_, _ = tracked.Reconcile(ctx, ctrl.Request{})
		}
	}
	add := func() *process {
		p := start(t, namespace)
		for i := range clusters {
			running.Go(func() { keepReconciling(p, i) })
		}
		return p
	}

	random := rand.New(rand.NewPCG(1, 0))
	all := []*process{add(), add(), add()}
	awaitShares(t, all...)
	for round := range 6 {
		i := random.IntN(len(all))
		lost := all[i]
		if round%2 == 0 {
			lost.stop()
		} else {
			lost.cut.Store(true)
		}
		all[i] = add()
		awaitShares(t, all...)

		lost.cut.Store(false)
		require.Equal(t, round%2 == 1, errors.Is(<-lost.ended, shard.ErrEvicted))
	}
	require.Greater(t, int(writes.Load()), clusters)
}

func TestAWriteThatWasHeldUpPastTheDeadlineIsNotSent(t *testing.T) {
	t.Parallel()
	p := start(t, newNamespace(t))
	awaitShares(t, p)

	require.ErrorContains(t, p.write(func() {
		p.cut.Store(true)
		testenv.Eventually(t, func(t testenv.T) { require.False(t, p.writesTo("spoke-0")) })
	}), "has not renewed its Lease")

	t.Log("Nobody has taken its clusters, so it goes on when the hub is back.")
	p.cut.Store(false)
	awaitShares(t, p)
}

func TestNothingIsServedBesideALeaderThatIsNoMember(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	hub := testenv.SharedCluster(t, "hub")
	hub.Put(t, `{apiVersion: coordination.k8s.io/v1, kind: Lease,
  metadata: {name: slipway-manager, namespace: `+namespace+`}, spec: {holderIdentity: not-sharded}}`)
	p := start(t, namespace)
	require.Never(t, func() bool { return p.Serves("spoke-0") }, 10*timing.RetryPeriod, timing.RetryPeriod)

	hub.Edit(t, "Lease "+namespace+"/slipway-manager", `{"spec":{"holderIdentity":"`+p.Identity+`"}}`)
	awaitShares(t, p)
}

func TestALockKeepsOutOtherReplicasUntilItIsReleased(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	first := start(t, namespace)
	second := start(t, namespace)
	awaitShares(t, first, second)

	unlock, err := first.Lock(t.Context(), "operator")
	require.NoError(t, err)
	_, err = second.Lock(t.Context(), "operator")
	require.ErrorContains(t, err, "another replica")
	_, err = second.Lock(t.Context(), "something-else")
	require.NoError(t, err)

	unlock()
	_, err = second.Lock(t.Context(), "operator")
	require.NoError(t, err)
}
