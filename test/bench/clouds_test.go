package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// throttle answers a fifth of all calls to the simulated clouds with 429 while it is on. It counts all calls except
// token requests.
type throttle struct {
	on    atomic.Bool
	calls atomic.Int64
	began time.Time
}

func newThrottle(b *testing.B) *throttle {
	b.Helper()
	hub := testenv.SharedHub(b)
	clusters := &clusterv1.ClusterList{}
	require.NoError(b, hub.List(b.Context(), clusters))
	if len(clusters.Items) > 0 {
		b.Fatal("the calls for an earlier benchmark's clusters would be counted too: run this one on its own")
	}

	t := &throttle{began: time.Now()}
	t.on.Store(true)

	hub.StopManager()
	hub.WrapTransport = func(to testenv.Peer, next http.RoundTripper) http.RoundTripper {
		if to != testenv.ToCloud {
			return next
		}
		return testenv.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if path.Base(request.URL.Path) != "token" {
				t.calls.Add(1)
			}
			if !t.on.Load() || rand.IntN(5) > 0 {
				return next.RoundTrip(request)
			}
			reply := httptest.NewRecorder()
			http.Error(reply, "Too many requests", http.StatusTooManyRequests)
			return reply.Result(), nil
		})
	}
	hub.StartManager(b)
	return t
}

// measure waits until count objects of a kind are ready, and reports how long that took. It then turns throttling off,
// lets a minute pass, and returns the number of cloud calls in the next ten minutes.
func (t *throttle) measure(b *testing.B, apiVersion, kind string, count int) float64 {
	b.Helper()
	ready := 0
	allReady := func(ctx context.Context) (bool, error) {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
		err := testenv.SharedHub(b).List(ctx, list)
		ready = 0
		for i := range list.Items {
			object := &list.Items[i]
			if lifecycle.Assess(object, testenv.StatusOf(b, object)).State == lifecycle.StateReady {
				ready++
			}
		}
		return ready == count, err
	}
	err := wait.PollUntilContextTimeout(b.Context(), 5*time.Second, 30*time.Minute, false, allReady)
	require.NoError(b, err, "%d are ready", ready)
	b.ReportMetric(0, "ns/op")
	report(b, time.Since(t.began).Seconds(), "throttled-s")

	t.on.Store(false)
	<-time.After(time.Minute)
	t.calls.Store(0)
	<-time.After(10 * time.Minute)
	require.Positive(b, t.calls.Load())
	return float64(t.calls.Load())
}

// BenchmarkSimulatedROSA creates clusters in one organization, which share an API server.
func BenchmarkSimulatedROSA(b *testing.B) {
	const count = 200
	const budget = 3.0
	clouds := newThrottle(b)
	first := testenv.NewFleet(b).WithROSA()
	first.Hub.Simulator.ShareServer()
	for range count {
		first.Beside().Declare("")
	}

	calls := clouds.measure(b, "controlplane.cluster.x-k8s.io/v1beta2", "ROSAControlPlane", count)
	report(b, calls/count, "idle-calls/cluster")
	require.LessOrEqual(b, calls/count, budget)
}

// BenchmarkSimulatedPowerVS creates machines, a hundred in each workspace.
func BenchmarkSimulatedPowerVS(b *testing.B) {
	const workspaces = 5
	const machinesEach = 100
	const budget = 10.0
	clouds := newThrottle(b)
	for range workspaces {
		p := testenv.NewPowerVS(b)
		p.Seed(ibm.Prerequisite{
			Kind:     "workspace",
			Name:     "workspace",
			Children: []ibm.Prerequisite{{Kind: "dhcp_server", Name: "net"}},
		})
		manifests := testenv.PowerVSCluster(testenv.Unmanaged)
		for i := range machinesEach {
			manifests += testenv.PowerVSMachine(fmt.Sprint("m", i), "image: {name: stock}")
		}
		p.Put(manifests)
	}

	calls := clouds.measure(b, "infrastructure.cluster.x-k8s.io/v1beta2", "IBMPowerVSMachine", workspaces*machinesEach)
	report(b, calls/workspaces, "idle-calls/workspace")
	require.LessOrEqual(b, calls/workspaces, budget)
}
