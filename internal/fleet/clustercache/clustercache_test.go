package clustercache

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

var settingsID = render.ID{Kind: "ConfigMap", Namespace: "app", Name: "settings"}

// newTestCluster returns a cache with no session, and the set of add-ons that it has woken.
func newTestCluster() (*Cluster, sets.Set[string]) {
	woken := sets.New[string]()
	return NewRegistry("hub", func(_, addOn string) { woken.Insert(addOn) }).newCluster("spoke", nil), woken
}

func claim(t *testing.T, cluster *Cluster, addOn, hash string) {
	t.Helper()
	hashes := map[render.ID]string{settingsID: hash}
	require.NoError(t, cluster.Claims.Claim(addOn, hashes, func() error { return nil }))
}

func TestOnlyDifferentContentConflicts(t *testing.T) {
	for name, test := range map[string]struct {
		theirs, ours string
		conflicts    bool
	}{
		"identical content": {theirs: "a", ours: "a"},
		"different content": {theirs: "a", ours: "b", conflicts: true},
		"they only need it": {ours: "a"},
		"we only need it":   {theirs: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, _ := newTestCluster()
			claim(t, cluster, "them", test.theirs)
			claim(t, cluster, "us", "old")
			conflicts := cluster.Claims.Conflicts("us", []render.Object{{ID: settingsID, Hash: test.ours}})
			require.Equal(t, test.conflicts, len(conflicts) > 0)
		})
	}
}

func TestTheLastAddOnToReleaseAnObjectMayDeleteIt(t *testing.T) {
	cluster, woken := newTestCluster()
	claim(t, cluster, "one", "a")
	claim(t, cluster, "two", "a")
	entries := []inventory.Entry{{ID: settingsID}}

	require.True(t, cluster.Release("one", entries).Has(settingsID))
	require.Equal(t, sets.New("two"), woken)
	require.Empty(t, cluster.Release("two", entries))
}

func TestClustersShareEqualClaimsAndChangeThemSeparately(t *testing.T) {
	registry := NewRegistry("hub", func(_, _ string) {})
	first := registry.newCluster("first", nil)
	second := registry.newCluster("second", nil)
	third := registry.newCluster("third", nil)
	claim(t, first, "app", "a")
	claim(t, second, "app", "a")
	claim(t, third, "app", "b")
	address := func(cluster *Cluster) string { return fmt.Sprintf("%p", cluster.Claims.byAddOn["app"]) }
	require.Equal(t, address(first), address(second))

	first.Release("app", []inventory.Entry{{ID: settingsID}})
	require.False(t, first.Claims.Has("app", settingsID))
	require.True(t, second.Claims.HasWithHash("app", settingsID, "a"))
	require.True(t, third.Claims.HasWithHash("app", settingsID, "b"))
}

func TestARefusedAddOnIsWokenWhenClaimsChange(t *testing.T) {
	cluster, woken := newTestCluster()
	claim(t, cluster, "one", "a")
	refuse := func() error { return errors.New("conflict") }
	require.Error(t, cluster.Claims.Claim("two", map[render.ID]string{settingsID: "b"}, refuse))
	require.False(t, cluster.Claims.Has("two", settingsID))

	claim(t, cluster, "one", "a")
	require.Empty(t, woken)
	claim(t, cluster, "one", "b")
	require.Equal(t, sets.New("two"), woken)
}

func TestRepairsBackOff(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	for name, test := range map[string]struct {
		repairs int
		request string
		want    time.Duration
	}{
		"a few repairs":           {repairs: backOffAfterRepairs - 1},
		"many repairs":            {repairs: backOffAfterRepairs, want: backOff},
		"very many repairs":       {repairs: maxBackOffAfterRepairs, want: maxBackOff},
		"a new reconcile request": {repairs: maxBackOffAfterRepairs, request: "again"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, _ := newTestCluster()
			for i := range test.repairs {
				require.Equal(t, i == 0, cluster.Repairs.Record(settingsID, "", now))
			}
			require.Equal(t, test.want, cluster.Repairs.Delay(settingsID, test.request, now))

			muchLater := now.Add(maxBackOff + resetPeriod + time.Second)
			require.True(t, cluster.Repairs.Record(settingsID, "", muchLater), "the count starts again")
		})
	}
}

func TestTheWatcherKeepsTheNewestSummary(t *testing.T) {
	for name, test := range map[string]struct {
		known, received Object
		changed, exists bool
	}{
		"a change": {
			known:    Object{resourceVersion: "20"},
			received: Object{resourceVersion: "21", FieldsHash: "new"},
			changed:  true,
			exists:   true,
		},
		"only a new resource version": {
			known:    Object{resourceVersion: "20"},
			received: Object{resourceVersion: "21"},
			exists:   true,
		},
		"a late response about a deleted object": {
			known:    Object{resourceVersion: "21", deletedAt: time.Now()},
			received: Object{resourceVersion: "20"},
		},
		"a response that is older than the list": {received: Object{resourceVersion: "9"}},
	} {
		t.Run(name, func(t *testing.T) {
			watcher := newWatcher(nil, "", nil)
			watcher.recordList(watcher.addKind(settingsID.GroupKind()), map[render.ID]Object{}, "10")
			if test.known.resourceVersion != "" {
				watcher.record(settingsID, test.known)
			}

			require.Equal(t, test.changed, watcher.record(settingsID, test.received))
			_, exists := watcher.Get(settingsID)
			require.Equal(t, test.exists, exists)
		})
	}
}

func TestRenderingsAreKeptForFewClustersAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := NewRegistry("hub", nil)
		var last *Cluster
		for i := range 10 * maxRenderings {
			last = registry.newCluster(fmt.Sprint("spoke-", i), nil)
			_, found := last.Renderings.Get("app", "", "v1.36.0")
			require.False(t, found, "it is another cluster's")
			last.Renderings.Put("app", "v1.36.0", release.Rendering{})
		}
		_, found := last.Renderings.Get("app", "", "v1.36.0")
		require.True(t, found)
		require.Equal(t, maxRenderings, registry.renderings.Len())

		<-time.After(renderingTTL + time.Second)
		require.Zero(t, registry.renderings.Len())
	})
}
