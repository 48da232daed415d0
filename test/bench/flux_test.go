package bench

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

var fluxDir = flag.String("flux", "", "folder with the programs source-controller and helm-controller, and their CRDs")

// startFlux runs Flux's controllers against the hub, and returns once they have read a repository with the charts.
func (f chartFleet) startFlux(b *testing.B) (stop func()) {
	b.Helper()
	definitions, err := filepath.Glob(filepath.Join(*fluxDir, "*.yaml"))
	require.NoError(b, err)
	for _, file := range definitions {
		content, err := os.ReadFile(file)
		require.NoError(b, err)
		f.hub.Put(b, string(content))
	}
	for _, name := range f.names {
		require.NoError(b, f.hub.Create(b.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "flux-" + name},
			StringData: map[string]string{"value": f.Run("kubeconfig", name)},
		}))
	}
	repository := fmt.Sprintf(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {namespace: default, name: charts}
spec: {url: %q, interval: 1h}`, f.serveCharts(b))
	testenv.Eventually(b, func(t testenv.T) { require.NoError(t, f.hub.TryPut(repository)) })

	unused := httptest.NewServer(nil)
	storage := unused.Listener.Addr().String()
	unused.Close()
	stopSource := f.runFlux(b, "source-controller",
		"--storage-path="+b.TempDir(), "--storage-addr="+storage, "--storage-adv-addr="+storage)
	stopHelm := f.runFlux(b, "helm-controller")
	f.awaitFlux(b, "source.toolkit.fluxcd.io/v1", "HelmRepository")
	return func() {
		stopHelm()
		stopSource()
	}
}

// serveCharts returns the URL of a chart repository.
func (f chartFleet) serveCharts(b *testing.B) string {
	b.Helper()
	dir := b.TempDir()
	for _, chart := range realCharts {
		source := filepath.Join(*chartsDir, chart.name)
		require.NoError(b, f.runHelm(b.Context(), "package", source, "--destination", dir))
	}
	require.NoError(b, f.runHelm(b.Context(), "repo", "index", dir))

	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	b.Cleanup(server.Close)
	return server.URL
}

// runFlux starts a controller. Its defaults would have it wait 30 seconds for a dependency, with few workers.
func (f chartFleet) runFlux(b *testing.B, program string, args ...string) (stop func()) {
	b.Helper()
	args = append(args, "--concurrent=16", "--requeue-dependency=1s")
	args = append(args, "--metrics-addr=0", "--health-addr=0", "--log-level=error")
	cmd := exec.CommandContext(b.Context(), filepath.Join(*fluxDir, program), args...)
	cmd.Env = []string{"HOME=" + f.Dir, "KUBECONFIG=" + f.Write("hub", f.Run("kubeconfig"))}
	cmd.Stderr = os.Stderr
	require.NoError(b, cmd.Start())
	return func() {
		require.NoError(b, cmd.Process.Kill())
		_ = cmd.Wait()
	}
}

// flux installs or upgrades all charts on all clusters at once, each with a HelmRelease.
func (f chartFleet) flux(b *testing.B, revision int) time.Duration {
	b.Helper()
	releases := ""
	for _, name := range f.names {
		for _, chart := range realCharts {
			dependsOn := ""
			if chart.dependsOn != "" {
				dependsOn = "{name: " + name + "-" + chart.dependsOn + "}"
			}
			releases += fmt.Sprintf(`---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {namespace: default, name: %[1]s-%[2]s}
spec:
  interval: 1h
  kubeConfig: {secretRef: {name: flux-%[1]s}}
  chart: {spec: {chart: %[2]s, sourceRef: {kind: HelmRepository, name: charts}}}
  releaseName: %[2]s
  targetNamespace: %[3]s
  install: {createNamespace: true}
  dependsOn: [%[4]s]
  values: %[5]s
`, name, chart.name, chart.namespace, dependsOn, chart.values(revision))
		}
	}

	began := time.Now()
	f.hub.Put(b, releases)
	f.awaitFlux(b, "helm.toolkit.fluxcd.io/v2", "HelmRelease")
	return time.Since(began)
}

// awaitFlux waits until all objects of a kind are ready in their latest generation.
func (f chartFleet) awaitFlux(b *testing.B, apiVersion, kind string) {
	b.Helper()
	require.EventuallyWithT(b, func(t *assert.CollectT) {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(apiVersion)
		list.SetKind(kind + "List")
		require.NoError(t, f.hub.List(b.Context(), list))
		require.NotEmpty(t, list.Items)
		for i := range list.Items {
			status := testenv.StatusOf(t, &list.Items[i])
			require.Equal(t, list.Items[i].GetGeneration(), status.ObservedGeneration, status)
			require.True(t, meta.IsStatusConditionTrue(status.Conditions, "Ready"), status)
		}
	}, testenv.Timeout, 100*time.Millisecond)
}
