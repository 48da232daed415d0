package bench

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var soakTime = flag.Duration("soak", time.Hour, "how long BenchmarkSoak runs")

const (
	soakSpokes = 6
	soakAddOns = 2
	openFiles  = "files-and-conns"
	// soakRound is the least time for one change, one drift, and one spoke that replaces another.
	soakRound = 15 * time.Second
	// idleTimeout is a little more than the 90 seconds after which client-go closes an unused connection.
	idleTimeout = 100 * time.Second
)

// BenchmarkSoak keeps a fleet changing, and fails if the hub needs more of anything at the end than after the first
// third. The manager is killed only in the first sixth, since a restart would hide a leak.
func BenchmarkSoak(b *testing.B) {
	f := newFleet(b, 1, soakAddOns, 1)
	for i := range soakSpokes {
		f.joinShared(b, i)
	}
	f.spec.AddOns[0].Rollout = &fleetv1.Rollout{
		Stages: []fleetv1.Stage{{ClusterSelector: &metav1.LabelSelector{}, MaxConcurrent: 2}},
	}

	random := rand.New(rand.NewPCG(1, 0))
	early := map[string][]float64{}
	late := map[string][]float64{}
	rounds := time.NewTicker(soakRound)
	defer rounds.Stop()
	began := time.Now()
	round, restarts := 0, 0
	for ; time.Since(began) < *soakTime; round++ {
		f.churn(b, round, random)
		progress := time.Since(began).Seconds() / soakTime.Seconds()
		switch {
		case progress < 1.0/6 && round%5 == 4:
			f.killManager(b)
			restarts++
		case progress > 2.0/6 && progress < 3.0/6:
			f.sample(b, early)
			f.saveProfile(b, "early", hub.HeapProfilePath)
		case progress > 3.0/6 && early[openFiles] == nil:
			f.sampleOpenFiles(b, early)
		case progress > 5.0/6:
			f.sample(b, late)
			f.saveProfile(b, "late", hub.HeapProfilePath)
		}
		<-rounds.C
	}
	f.sampleOpenFiles(b, late)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(round), "rounds")
	b.ReportMetric(float64(restarts), "restarts")
	require.NotEmpty(b, early["goroutines"])
	require.Len(b, early, len(late))
	for _, name := range slices.Sorted(maps.Keys(early)) {
		before := percentile(early[name], 50)
		after := percentile(late[name], 50)
		report(b, before, name+"-early")
		report(b, after, name+"-late")
		assert.LessOrEqual(b, after, 1.1*before, name)
	}
}

// churn changes an add-on, replaces the oldest spoke by a new one, and then edits an object on a spoke.
func (f *fleet) churn(b *testing.B, round int, random *rand.Rand) {
	b.Helper()
	changed := round % soakAddOns
	value := fmt.Sprint("round-", round)
	f.spec.AddOns[changed].Manifests = testenv.ConfigMap(objectName(changed, 0), value)
	leaving := f.spec.Spokes[0].Name
	f.spec.Spokes = f.spec.Spokes[1:]
	f.joinShared(b, soakSpokes+round)
	f.apply(b)
	await(b, time.Second, func() bool { return f.hub.Outcome(b, fleetName).State == lifecycle.StateReady })
	f.hub.Remove(b, "Secret default/"+leaving)

	spoke := f.spec.Spokes[random.IntN(len(f.spec.Spokes))].Name
	name := "ConfigMap " + spoke + "/" + objectName(changed, 0)
	f.clusters[0].Edit(b, name, `{"data":{"value":"edited"}}`)
	testenv.Eventually(b, func(t testenv.T) { require.Equal(t, value, f.clusters[0].Field(t, name, "data", "value")) })
}

func (f *fleet) sample(b *testing.B, samples map[string][]float64) {
	b.Helper()
	count := func(server *testenv.API, list client.ObjectList) float64 {
		require.NoError(b, server.List(b.Context(), list))
		return float64(meta.LenList(list))
	}
	manager := f.managerMetrics(b)
	for name, value := range map[string]float64{
		"live-MiB":       manager.liveMiB(b),
		"goroutines":     manager.value(b, "go_goroutines"),
		"revisions":      count(f.hub, &addonv1alpha1.AddOnTemplateList{}),
		"hub-secrets":    count(f.hub, &corev1.SecretList{}),
		"hub-namespaces": count(f.hub, &corev1.NamespaceList{}),
		"spoke-secrets":  count(f.clusters[0], &corev1.SecretList{}),
	} {
		samples[name] = append(samples[name], value)
	}
}

// sampleOpenFiles pauses first. Otherwise the connections of the spokes that have just left would count too, and their
// number depends on how fast the machine gets through the rounds.
func (f *fleet) sampleOpenFiles(b *testing.B, samples map[string][]float64) {
	b.Helper()
	<-time.After(idleTimeout)
	samples[openFiles] = []float64{f.managerMetrics(b).value(b, "process_open_fds")}
}
