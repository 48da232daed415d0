package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// joinShared adds a spoke that has every add-on, in a namespace of its own on one of the servers.
func (f *fleet) joinShared(b *testing.B, number int) {
	b.Helper()
	name := fmt.Sprint("spoke-", number)
	config, err := clientcmd.Load(f.kubeconfigs[number%len(f.kubeconfigs)])
	require.NoError(b, err)
	for _, cluster := range config.Clusters {
		// Clients with the same certificates would share one connection, which real spokes do not.
		cluster.CertificateAuthorityData = append(cluster.CertificateAuthorityData, name...)
	}
	kubeconfig, err := clientcmd.Write(*config)
	require.NoError(b, err)
	f.join(b, name, kubeconfig)
	f.enable(len(f.spec.Spokes)-1, name)
}

// BenchmarkIdle counts the writes to the hub and to ten spokes in five minutes. It then edits 100 objects, one at a
// time, and measures how long each repair takes.
func BenchmarkIdle(b *testing.B) {
	const spokes = 10
	f := newFleet(b, 2, addOns, objectsEach)
	for i := range spokes {
		f.joinShared(b, i)
	}
	f.apply(b)
	f.hub.Await(b, fleetName, lifecycle.StateReady)
	f.awaitQuiet(b)
	before := f.writes(b)
	require.Positive(b, before)
	<-time.After(5 * time.Minute)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(f.writes(b)-before, "writes")

	var repairs []time.Duration
	for i := range addOns * spokes {
		spoke := i % spokes
		cluster := f.clusters[spoke%len(f.clusters)]
		name := fmt.Sprintf("ConfigMap spoke-%d/%s", spoke, objectName(i/spokes, 0))

		began := time.Now()
		cluster.Edit(b, name, `{"data":{"value":"edited"}}`)
		testenv.Eventually(b, func(t testenv.T) { require.Equal(t, "1", cluster.Field(t, name, "data", "value")) })
		repairs = append(repairs, time.Since(began))
	}
	b.ReportMetric(percentile(repairs, 95).Seconds()*1000, "repair-p95-ms")
}
