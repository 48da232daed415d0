package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var fleetSizes = flag.String("spokes", "50,100,500,5000", "the sizes of BenchmarkScale's fleets")

const (
	scaleAddOns    = 20
	scaleNamespace = "apps"
	// Each add-on is one ConfigMap of 2 KiB. These three have a further part to play.
	labelled  = 0
	rolledOut = 1
	drifting  = 2
)

// largeFleet selects imported clusters, which a lightServer simulates.
type largeFleet struct {
	*fleet
	server *lightServer
	size   int
}

func spokeName(i int) string { return fmt.Sprint("spoke-", i) }

func scaleManifest(addOn int, value string) string {
	return testenv.ConfigMap(objectName(addOn, 0), value+" "+strings.Repeat("x", 2<<10))
}

func newLargeFleet(b *testing.B, size int) largeFleet {
	b.Helper()
	server := startLightServer(b)
	f := largeFleet{fleet: newFleet(b, 0, scaleAddOns, 0), server: server, size: size}
	f.spec.SpokeSelector = &metav1.LabelSelector{}
	for i := range f.spec.AddOns {
		f.spec.AddOns[i].ClusterSelector = &metav1.LabelSelector{}
		f.spec.AddOns[i].InstallNamespace = scaleNamespace
		f.spec.AddOns[i].Manifests = scaleManifest(i, "first")
	}
	f.spec.AddOns[labelled].Manifests = scaleManifest(labelled, "{{TIER}}")
	f.spec.AddOns[labelled].Variables = fleetv1.Variables{
		{Name: "TIER", ValueFrom: &fleetv1.VariableSource{ClusterLabel: "tier"}},
	}
	f.spec.AddOns[rolledOut].Rollout = &fleetv1.Rollout{
		Stages: []fleetv1.Stage{{ClusterSelector: testenv.Selector("number", "0")}},
	}

	var importing errgroup.Group
	importing.SetLimit(16)
	for i := range size {
		key := addon.ClusterKubeconfig("default", spokeName(i))
		secret := &corev1.Secret{Data: map[string][]byte{key.Key: server.add(spokeName(i))}}
		secret.Namespace = key.Secret.Namespace
		secret.Name = key.Secret.Name
		secret.Labels = map[string]string{objectmeta.Imported: "true", "tier": "first", "number": fmt.Sprint(i)}
		importing.Go(func() error { return f.hub.Create(b.Context(), secret) })
	}
	require.NoError(b, importing.Wait())
	return f
}

func configMapKey(addOn int) lightKey {
	return lightKey{resource: "configmaps", namespace: scaleNamespace, name: objectName(addOn, 0)}
}

// has reports whether a spoke's ConfigMap of an add-on has a value.
func (f largeFleet) has(spoke, addOn int, value string) bool {
	object := f.server.cluster(spokeName(spoke)).get(configMapKey(addOn))
	return object != nil && strings.HasPrefix(object.Data["value"], value+" ")
}

func (f largeFleet) count(addOn int, value string) int {
	count := 0
	for spoke := range f.size {
		if f.has(spoke, addOn, value) {
			count++
		}
	}
	return count
}

func (f largeFleet) isReady(b *testing.B) bool {
	b.Helper()
	return f.hub.Outcome(b, fleetName).State == lifecycle.StateReady
}

// awaitLastWrite waits until the hub has had no write for longer than its controllers batch their work, and returns
// when it had the last one.
func (f largeFleet) awaitLastWrite(b *testing.B) time.Time {
	b.Helper()
	quiet := 2*time.Second + time.Duration(f.size)*5*time.Millisecond
	last := time.Now()
	writes := writesTo(b, f.hub)
	await(b, quiet/10, func() bool {
		if now := writesTo(b, f.hub); now != writes {
			writes = now
			last = time.Now()
		}
		return time.Since(last) > quiet
	})
	return last
}

// report prints a figure at once too, because the whole run is long.
func report(b *testing.B, value float64, unit string) {
	b.Helper()
	fmt.Printf("%s: %.4g %s\n", b.Name(), value, unit)
	b.ReportMetric(value, unit)
}

// BenchmarkScale takes fleets of several sizes through an install, changes to single spokes, a rollout with drift in
// its middle, and a restart. The smaller fleets are the baselines of the larger.
func BenchmarkScale(b *testing.B) {
	for text := range strings.SplitSeq(*fleetSizes, ",") {
		size, err := strconv.Atoi(text)
		require.NoError(b, err)
		b.Run(text, func(b *testing.B) {
			f := newLargeFleet(b, size)
			f.stopIfMemoryRunsOut(b)
			b.ReportMetric(0, "ns/op")
			f.install(b)

			began := time.Now()
			require.Contains(b, f.Run("status"), fmt.Sprintf("%d add-ons in all: %[1]d Available", size*scaleAddOns))
			report(b, time.Since(began).Seconds(), "status-s")

			f.changeSingleSpokes(b)
			f.rollOut(b)
			f.reportSizes(b)
			f.restart(b)
		})
	}
}

func (f largeFleet) install(b *testing.B) {
	b.Helper()
	pairs := float64(f.size * scaleAddOns)
	writes := writesTo(b, f.hub)
	used := cpu{}
	stop := f.meter(b, used)
	f.apply(b)
	began := time.Now()
	profiled := f.profileCPU(b, "install", min(time.Duration(f.size)*100*time.Millisecond, time.Minute))
	await(b, time.Second/4, func() bool { return f.isReady(b) })
	available := time.Since(began)
	took := f.awaitLastWrite(b).Sub(began)
	stop()
	profiled()

	for i := range scaleAddOns {
		require.Equal(b, f.size, f.count(i, "first"))
	}
	f.requireHistory(b, drifting, 1)
	report(b, available.Seconds(), "available-s")
	report(b, took.Seconds(), "recorded-s")
	report(b, took.Seconds()*1000/pairs, "ms/pair")
	report(b, (writesTo(b, f.hub)-writes)/pairs, "hub-writes/pair")
	for group, seconds := range used {
		report(b, seconds*1000/pairs, group+"-cpu-ms/pair")
	}
	report(b, f.managerMetrics(b).liveMiB(b), "manager-live-MiB")
	f.saveProfile(b, "heap", hub.HeapProfilePath)
}

func (f largeFleet) requireHistory(b *testing.B, addOn int, revisions int) {
	b.Helper()
	var record fleetv1.AddOnHistory
	key := client.ObjectKey{Namespace: "default", Name: f.spec.AddOns[addOn].Name}
	require.NoError(b, f.hub.Get(b.Context(), key, &record))
	require.Len(b, record.Status.Revisions, revisions)
	require.Equal(b, fleetv1.RevisionSucceeded, record.Status.Revisions[revisions-1].Outcome)
}

// changeSingleSpokes changes a label that an add-on reads, on one spoke after the other. Each time runs until the
// Spoke is ready with the new value.
func (f largeFleet) changeSingleSpokes(b *testing.B) {
	b.Helper()
	const changes = 40
	writes := writesTo(b, f.hub)
	used := cpu{}
	stop := f.meter(b, used)
	profiled := f.profileCPU(b, "changes", 5*time.Second)
	var times []time.Duration
	for i := range changes {
		spoke := "Spoke default/" + spokeName(i)
		began := time.Now()
		f.hub.Edit(b, "Secret default/"+spokeName(i)+"-kubeconfig", `{"metadata":{"labels":{"tier":"second"}}}`)
		await(b, 2*time.Millisecond, func() bool { return f.has(i, labelled, "second") })
		await(b, 20*time.Millisecond, func() bool {
			hasSeen := f.hub.Field(b, spoke, "status", "clusterLabels", "tier") == "second"
			return hasSeen && f.hub.Outcome(b, spoke).State == lifecycle.StateReady
		})
		times = append(times, time.Since(began))
	}
	stop()
	profiled()
	f.awaitLastWrite(b)
	report(b, percentile(times, 50).Seconds()*1000, "change-ms")
	report(b, (writesTo(b, f.hub)-writes)/changes, "change-hub-writes")
	report(b, (used["manager"]+used["hub"])*1000/changes, "change-cpu-ms")
}

// rollOut changes an add-on on a canary and then everywhere. Meanwhile it edits another add-on's objects.
func (f largeFleet) rollOut(b *testing.B) {
	b.Helper()
	f.spec.AddOns[rolledOut].Manifests = scaleManifest(rolledOut, "second")
	f.apply(b)
	began := time.Now()
	profiled := f.profileCPU(b, "rollout", min(time.Duration(f.size)*50*time.Millisecond, time.Minute))
	await(b, 10*time.Millisecond, func() bool { return f.count(rolledOut, "second") > 1 })

	var repairs []time.Duration
	var largest int
	await(b, time.Duration(f.size)*50*time.Microsecond, func() bool {
		repairs = append(repairs, f.repairTime(b, len(repairs)%f.size))
		if len(repairs)%10 == 1 {
			largest = max(largest, f.largestOf(b, "AddOnRollout"))
		}
		return f.count(rolledOut, "second") == f.size
	})
	await(b, time.Second/4, func() bool { return f.isReady(b) })
	took := f.awaitLastWrite(b).Sub(began)
	profiled()

	f.requireHistory(b, rolledOut, 2)
	report(b, took.Seconds(), "rollout-s")
	report(b, float64(len(repairs)), "repairs")
	report(b, percentile(repairs, 95).Seconds()*1000, "repair-p95-ms")
	report(b, slices.Max(repairs).Seconds()*1000, "repair-max-ms")
	for _, kind := range []string{"Hub", "AddOnHistory", "Secret", "Spoke"} {
		largest = max(largest, f.largestOf(b, kind))
	}
	report(b, float64(largest)/1024, "largest-object-KiB")
}

func (f largeFleet) repairTime(b *testing.B, spoke int) time.Duration {
	b.Helper()
	cluster := f.server.cluster(spokeName(spoke))
	edited := *cluster.get(configMapKey(drifting))
	edited.Data = map[string]string{"value": "edited"}
	began := time.Now()
	cluster.apply(configMapKey(drifting), edited, "somebody", false)
	await(b, time.Millisecond, func() bool { return f.has(spoke, drifting, "first") })
	return time.Since(began)
}

// largestOf returns the size in JSON of the largest object of a kind.
func (f largeFleet) largestOf(b *testing.B, kind string) int {
	b.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(fleetv1.GroupVersion.WithKind(kind + "List"))
	if kind == "Secret" {
		list.SetAPIVersion("v1")
	}
	require.NoError(b, f.hub.List(b.Context(), list))
	require.Positive(b, meta.LenList(list))

	largest := 0
	for _, item := range list.Items {
		content, err := json.Marshal(item.Object)
		require.NoError(b, err)
		largest = max(largest, len(content))
	}
	return largest
}

func (f largeFleet) reportSizes(b *testing.B) {
	b.Helper()
	report(b, peakMiB(b, f.process(b, hub.ManagerServer)), "manager-peak-MiB")
	report(b, peakMiB(b, f.process(b, controlplane.APIServer)), "apiserver-peak-MiB")
	etcd := f.etcdMetrics(b)
	report(b, etcd.value(b, "etcd_mvcc_db_total_size_in_bytes")/mebibyte, "etcd-file-MiB")
	report(b, etcd.value(b, "etcd_mvcc_db_total_size_in_use_in_bytes")/mebibyte, "etcd-in-use-MiB")
	report(b, etcd.value(b, "etcd_server_quota_backend_bytes")/mebibyte, "etcd-quota-MiB")
	compacted := etcd.value(b, "etcd_debugging_mvcc_compact_revision")
	report(b, 100*max(compacted, 0)/etcd.value(b, "etcd_debugging_mvcc_current_revision"), "etcd-compacted-%")
}

func (f largeFleet) restart(b *testing.B) {
	b.Helper()
	toSpokes := f.server.writes.Load()
	toHub := writesTo(b, f.hub)
	began := time.Now()
	f.killManager(b)
	report(b, time.Since(began).Seconds(), "restart-s")

	f.awaitLastWrite(b)
	require.True(b, f.isReady(b))
	report(b, float64(f.server.writes.Load()-toSpokes), "restart-spoke-writes")
	report(b, writesTo(b, f.hub)-toHub, "restart-hub-writes")
	report(b, peakMiB(b, f.process(b, hub.ManagerServer)), "restart-peak-MiB")
}
