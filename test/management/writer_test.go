//go:build linux

package management

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// writer keeps creating ConfigMaps, and remembers those that the cluster has acknowledged.
type writer struct {
	configMaps corev1client.ConfigMapInterface
	stop       func()

	mu           sync.Mutex
	attempts     int
	acknowledged []string
	lastSuccess  time.Time
	longestGap   time.Duration
}

func startWriter(t *testing.T, cluster *testenv.API) *writer {
	t.Helper()
	w := &writer{configMaps: connectEachTime(cluster).ConfigMaps("default"), lastSuccess: time.Now()}

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(ctx, w.write, 200*time.Millisecond) })
	w.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(w.stop)
	return w
}

// connectEachTime returns a client that makes a connection for each request, so that every API server gets some.
func connectEachTime(cluster *testenv.API) *corev1client.CoreV1Client {
	tlsConfig, _ := rest.TLSConfigFor(cluster.Config)
	return corev1client.NewForConfigOrDie(&rest.Config{
		Host:      cluster.Config.Host,
		QPS:       -1,
		Timeout:   10 * time.Second,
		Transport: &http.Transport{TLSClientConfig: tlsConfig, DisableKeepAlives: true},
	})
}

func (w *writer) write(ctx context.Context) {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "write-"}}
	created, err := w.configMaps.Create(ctx, object, metav1.CreateOptions{})

	w.mu.Lock()
	defer w.mu.Unlock()
	w.attempts++
	if err == nil {
		w.acknowledged = append(w.acknowledged, created.Name)
		w.longestGap = max(w.longestGap, time.Since(w.lastSuccess))
		w.lastSuccess = time.Now()
	}
}

func (w *writer) soFar() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.acknowledged)
}

// requireNoWriteLost waits for twenty more writes, and requires that the cluster has all that it has acknowledged.
func (w *writer) requireNoWriteLost(t *testing.T) {
	t.Helper()
	wanted := len(w.soFar()) + 20
	testenv.Eventually(t, func(t testenv.T) { require.GreaterOrEqual(t, len(w.soFar()), wanted) })

	acknowledged := w.soFar()
	require.Subset(t, w.stored(t), acknowledged)

	w.mu.Lock()
	defer w.mu.Unlock()
	t.Logf("%d of %d writes were acknowledged so far, and none is lost. The longest gap in this step was %s.",
		len(w.acknowledged), w.attempts, w.longestGap.Round(100*time.Millisecond))
	w.longestGap = 0
}

// stored returns the names of the ConfigMaps that the cluster has.
func (w *writer) stored(t *testing.T) []string {
	t.Helper()
	var list *corev1.ConfigMapList
	testenv.Eventually(t, func(t testenv.T) {
		var err error
		list, err = w.configMaps.List(context.Background(), metav1.ListOptions{})
		require.NoError(t, err)
	})
	var names []string
	for _, object := range list.Items {
		names = append(names, object.Name)
	}
	return names
}
