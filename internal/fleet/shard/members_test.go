package shard

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
)

// observer is the replica "a", which reads the Leases once in each period.
type observer struct {
	observation
	now     time.Time
	version int
	leases  map[string]*coordinationv1.Lease
}

func newObserver() *observer {
	return &observer{now: time.Unix(1_800_000_000, 0), leases: map[string]*coordinationv1.Lease{}}
}

// pass lets some periods go by, in which some replicas publish a record.
func (o *observer) pass(periods int, published record, renewing ...string) {
	for range periods {
		for _, identity := range renewing {
			o.version++
			o.leases[identity] = newLease(identity, DefaultTiming.LeaseDuration)
			o.leases[identity].ResourceVersion = strconv.Itoa(o.version)
			published.writeTo(o.leases[identity])
		}
		var list []coordinationv1.Lease
		for _, lease := range o.leases {
			list = append(list, *lease)
		}
		o.now = o.now.Add(DefaultTiming.RetryPeriod)
		o.observation = o.next(list, o.now, DefaultTiming)
	}
}

func TestALeaseExpiresOnlyAfterAWholeDurationOfObservedSilence(t *testing.T) {
	o := newObserver()
	o.pass(2, record{}, "a", "b")
	o.pass(7, record{}, "a")
	require.Empty(t, o.expired("a", DefaultTiming))

	o.now = o.now.Add(time.Minute) // The hub is down.
	o.pass(8, record{}, "a")
	require.Empty(t, o.expired("a", DefaultTiming))

	o.pass(1, record{}, "a")
	require.Equal(t, []*coordinationv1.Lease{o.leases["b"]}, o.expired("a", DefaultTiming))
	require.Empty(t, o.expired("b", DefaultTiming))
}

func TestNoClustersAreGivenUpForANewcomerWhileAMemberIsSilent(t *testing.T) {
	o := newObserver()
	o.pass(1, record{}, "a")
	require.True(t, o.othersAreAlive("a"))

	o.pass(2, record{}, "a", "b")
	require.True(t, o.othersAreAlive("a"))
	o.pass(3, record{}, "a", "restarted-b")
	require.False(t, o.othersAreAlive("a"))

	delete(o.leases, "b")
	o.pass(1, record{}, "a", "restarted-b")
	require.True(t, o.othersAreAlive("a"))
}

func TestMembersAgreeOnlyWhenEachHasPublishedAllOfThem(t *testing.T) {
	both := record{members: []string{"a", "b"}}
	o := newObserver()
	o.pass(1, record{members: []string{"a"}}, "a")
	require.True(t, o.agreed())
	o.pass(1, both, "b")
	require.False(t, o.agreed())
	o.pass(1, both, "a")
	require.True(t, o.agreed())
}

func TestAClusterIsServedOnlyWhileItsOwnerIsCurrentAndRenews(t *testing.T) {
	alone := record{members: []string{"b"}}
	o := newObserver()
	isServed := func() bool { return o.isServed("spoke", o.now, DefaultTiming) }
	o.pass(2, alone, "b")
	require.False(t, isServed())

	alone.current = true
	o.pass(1, alone, "b")
	require.True(t, isServed())
	o.pass(4, alone)
	require.False(t, isServed())
}
