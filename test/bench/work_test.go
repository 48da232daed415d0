package bench

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// The standard work is to install these add-ons, of this many ConfigMaps each, on every cluster.
const (
	clusters    = 10
	addOns      = 10
	objectsEach = 10
)

// expectation is a number of objects on one cluster that a benchmark waits for.
type expectation struct {
	cluster   *testenv.API
	list      client.ObjectList
	namespace string
	count     int
	matches   func(client.Object) bool
}

// stopwatch records when the last of its expectations was met.
type stopwatch struct {
	watches sync.WaitGroup
	mu      sync.Mutex
	last    time.Time
}

// expect starts a watch that runs in the background until the expectation is met.
func (s *stopwatch) expect(b *testing.B, want expectation) {
	b.Helper()
	options := client.Options{Scheme: want.cluster.Scheme(), Mapper: want.cluster.RESTMapper()}
	watcher, err := client.NewWithWatch(want.cluster.Config, options)
	require.NoError(b, err)
	ctx, cancel := context.WithTimeout(b.Context(), testenv.Timeout)
	events, err := watcher.Watch(ctx, want.list, client.InNamespace(want.namespace))
	require.NoError(b, err)

	s.watches.Go(func() {
		defer cancel()
		seen := sets.New[client.ObjectKey]()
		for err == nil {
			for event := range events.ResultChan() {
				object, ok := event.Object.(client.Object)
				if ok && event.Type != watch.Deleted && want.matches(object) {
					seen.Insert(client.ObjectKeyFromObject(object))
				}
				if seen.Len() == want.count {
					s.mu.Lock()
					s.last = time.Now()
					s.mu.Unlock()
					return
				}
			}
			// The server ends a watch that falls behind. A new watch starts with all existing objects.
			events, err = watcher.Watch(ctx, want.list, client.InNamespace(want.namespace))
		}
		b.Errorf("saw only %d of %d objects: %v", seen.Len(), want.count, err)
	})
}

// since waits until all expectations are met, and returns how long after began the last one was.
func (s *stopwatch) since(began time.Time) time.Duration {
	s.watches.Wait()
	return s.last.Sub(began)
}

// expectObjects makes a namespace on each cluster, and watches for the standard work there.
func (f *fleet) expectObjects(b *testing.B, namespace string) *stopwatch {
	b.Helper()
	objects := &stopwatch{}
	for _, cluster := range f.clusters {
		created := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
		require.NoError(b, cluster.Create(b.Context(), created))
		testenv.Eventually(b, func(t testenv.T) { cluster.Has(t, "ConfigMap "+namespace+"/kube-root-ca.crt") })
		objects.expect(b, expectation{
			cluster:   cluster,
			list:      &corev1.ConfigMapList{},
			namespace: namespace,
			count:     addOns*objectsEach + 1, // The extra one is kube-root-ca.crt.
			matches:   func(client.Object) bool { return true },
		})
	}
	return objects
}

// floor measures the lower bound for the standard work: a plain client applies all its objects at once.
func (f *fleet) floor(b *testing.B, namespace string, used cpu) time.Duration {
	b.Helper()
	objects := f.expectObjects(b, namespace)
	stop := f.meter(b, used)
	defer stop()

	began := time.Now()
	var applying errgroup.Group
	for _, cluster := range f.clusters {
		for i := range addOns * objectsEach {
			name := objectName(i/objectsEach, i%objectsEach)
			object := corev1apply.ConfigMap(name, namespace).WithData(map[string]string{"value": "1"})
			applying.Go(func() error { return cluster.Apply(b.Context(), object, client.FieldOwner("floor")) })
		}
	}
	require.NoError(b, applying.Wait())
	return objects.since(began)
}

func isAvailable(object client.Object) bool {
	addOn, _ := object.(*addonv1alpha1.ManagedClusterAddOn)
	return meta.IsStatusConditionTrue(addOn.Status.Conditions, addonv1alpha1.ManagedClusterAddOnConditionAvailable)
}

// work measures how long Slipway takes for the standard work, until every add-on is Available and until the hub's last
// write. It then uninstalls the add-ons.
func (f *fleet) work(b *testing.B, namespace string, used cpu) (available, recorded time.Duration) {
	b.Helper()
	objects := f.expectObjects(b, namespace)
	reports := &stopwatch{}
	reports.expect(b, expectation{
		cluster: f.hub,
		list:    &addonv1alpha1.ManagedClusterAddOnList{},
		count:   clusters * addOns,
		matches: isAvailable,
	})

	stop := f.meter(b, used)
	f.enableEverywhere(b, namespace)
	began := time.Now()
	available = max(objects.since(began), reports.since(began))
	stop()
	recorded = f.awaitQuiet(b).Sub(began)

	f.enableEverywhere(b, "")
	testenv.Eventually(b, func(t testenv.T) {
		var left addonv1alpha1.ManagedClusterAddOnList
		require.NoError(t, f.hub.List(b.Context(), &left))
		require.Empty(t, left.Items)
	})
	f.awaitQuiet(b)
	return available, recorded
}

func (f *fleet) enableEverywhere(b *testing.B, namespace string) {
	b.Helper()
	for i := range f.spec.Spokes {
		f.enable(i, namespace)
	}
	f.apply(b)
}

// awaitQuiet waits until the hub's resource version has not changed for a second, and so until all events are recorded.
// It returns the time of the last change.
func (f *fleet) awaitQuiet(b *testing.B) time.Time {
	b.Helper()
	version := ""
	since := time.Now()
	testenv.Eventually(b, func(t testenv.T) {
		var events corev1.EventList
		require.NoError(t, f.hub.List(b.Context(), &events, client.Limit(1)))
		if events.ResourceVersion != version {
			version = events.ResourceVersion
			since = time.Now()
		}
		require.Greater(t, time.Since(since), time.Second)
	})
	return since
}

// joinDead adds three spokes that refuse connections, and three that accept them and never answer.
func (f *fleet) joinDead(b *testing.B) {
	b.Helper()
	for i := range 6 {
		listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
		require.NoError(b, err)
		b.Cleanup(func() { _ = listener.Close() })
		if i < 3 {
			require.NoError(b, listener.Close())
		}

		config, err := clientcmd.Load(f.kubeconfigs[0])
		require.NoError(b, err)
		for _, cluster := range config.Clusters {
			cluster.Server = "https://" + listener.Addr().String()
		}
		kubeconfig, err := clientcmd.Write(*config)
		require.NoError(b, err)
		f.join(b, fmt.Sprint("dead-", i), kubeconfig)
	}
}

// ratio returns the median of the ratios within each round, because a shared machine's speed changes from minute to
// minute.
func ratio(times, baselines []time.Duration) float64 {
	var ratios []float64
	for round := range times {
		ratios = append(ratios, times[round].Seconds()/baselines[round].Seconds())
	}
	return percentile(ratios, 50)
}

func percentile[T cmp.Ordered](values []T, percent int) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)-1)*percent/100]
}

// BenchmarkStandardWork measures in each round the floor, the standard work, and the same work in a fleet that also
// has unreachable spokes.
func BenchmarkStandardWork(b *testing.B) {
	f := newFleet(b, clusters, addOns, objectsEach)
	for i, kubeconfig := range f.kubeconfigs {
		f.join(b, fmt.Sprint("cluster-", i), kubeconfig)
	}
	f.joinDead(b)

	all := f.spec.Spokes
	useSpokes := func(count int) {
		f.spec.Spokes = all[:count]
		f.enableEverywhere(b, "")
		testenv.Eventually(b, func(t testenv.T) {
			hasDeadSpokes := f.hub.Find(t, "ManagedCluster dead-5") != nil
			require.Equal(t, count > clusters, hasDeadSpokes)
		})
		f.awaitQuiet(b)
	}
	useSpokes(clusters)
	f.hub.Await(b, fleetName, lifecycle.StateReady)

	// Warm up, because a server is slow at its first apply of a kind.
	f.floor(b, "warm-floor", cpu{})
	f.work(b, "warm-work", cpu{})

	byFloor := cpu{}
	byWork := cpu{}
	byDead := cpu{}
	var floor, available, recorded, besideDead []time.Duration
	for round := 0; b.Loop(); round++ {
		useSpokes(clusters)
		floor = append(floor, f.floor(b, fmt.Sprint("floor-", round), byFloor))
		untilAvailable, untilRecorded := f.work(b, fmt.Sprint("work-", round), byWork)
		available = append(available, untilAvailable)
		recorded = append(recorded, untilRecorded)

		useSpokes(len(all))
		// Servers that have just been busy are quicker, so this work follows a floor too.
		f.floor(b, fmt.Sprint("dead-floor-", round), cpu{})
		untilAvailable, _ = f.work(b, fmt.Sprint("dead-", round), byDead)
		besideDead = append(besideDead, untilAvailable)
	}

	b.Log("floor", floor, "available", available, "beside dead spokes", besideDead)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(floor, 50).Seconds(), "floor-s")
	b.ReportMetric(ratio(available, floor), "available/floor")
	b.ReportMetric(ratio(recorded, floor), "recorded/floor")
	b.ReportMetric(ratio(besideDead, available), "dead/work")
	byFloor.report(b, "floor")
	byWork.report(b, "work")
	byDead.report(b, "dead")
}
