package bench

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var (
	helmProgram = flag.String("helm", "helm", "the helm program")
	chartsDir   = flag.String("charts", "", "folder with the charts cert-manager, metrics-server, base and istiod")
)

// realChart is installed in this order. An upgrade sets an annotation of its pods, if it has any.
type realChart struct {
	name, namespace, dependsOn string
	hasPods                    bool
}

var realCharts = []realChart{
	{name: "cert-manager", namespace: "cert-manager", hasPods: true},
	{name: "metrics-server", namespace: "metrics-server", hasPods: true},
	{name: "base", namespace: "istio-system"},
	{name: "istiod", namespace: "istio-system", dependsOn: "base", hasPods: true},
}

func (c realChart) values(revision int) string {
	values := fmt.Sprintf(`podAnnotations: {revision: "%d"}`, revision)
	if !c.hasPods {
		return "{}"
	}
	if c.name == "cert-manager" {
		values += ", crds: {enabled: true}"
	}
	return "{" + values + "}"
}

// chartFleet is a simulation whose clusters have real API servers and controllers, and nodes that run no container.
type chartFleet struct {
	*fleet
	names []string
}

func newChartFleet(b *testing.B, clusters int) chartFleet {
	b.Helper()
	if *chartsDir == "" {
		b.Skip("-charts is not set")
	}
	f := chartFleet{fleet: &fleet{User: testenv.NewUser(b)}}
	for i := range clusters {
		f.names = append(f.names, fmt.Sprint("cluster-", i))
	}
	f.Run("up", "--simulate", "-f", f.file(0, 0))
	f.hub = f.Connect()
	for _, name := range f.names {
		f.Write(name, f.Run("kubeconfig", name))
	}
	return f
}

// file describes the fleet, with the charts on the first few clusters.
func (f chartFleet) file(withCharts, revision int) string {
	text := "apiVersion: fleetconfig.open-cluster-management.io/v1alpha1\nkind: FleetConfig\nmetadata: {name: fleet}\n"
	text += "spec:\n  spokes:\n"
	for i, name := range f.names {
		const spoke = `  - {name: %s, clusterRef: {name: %[1]s}, labels: {charts: "%t"}}`
		text += fmt.Sprintf(spoke+"\n", name, i < withCharts)
	}
	if withCharts == 0 {
		return f.Write("fleet.yaml", text)
	}

	text += "  addOns:\n"
	for _, chart := range realCharts {
		text += fmt.Sprintf(`  - name: %s
    installNamespace: %s
    dependsOn: [%s]
    clusterSelector: {matchLabels: {charts: "true"}}
    helm: {chart: %q, values: %s}
`, chart.name, chart.namespace, chart.dependsOn, filepath.Join(*chartsDir, chart.name), chart.values(revision))
	}
	return f.Write("fleet.yaml", text)
}

// helm installs or upgrades each chart in turn, on all clusters in parallel. Each waits until its objects are ready.
func (f chartFleet) helm(b *testing.B, revision int) time.Duration {
	b.Helper()
	for _, chart := range realCharts {
		f.Write(chart.name+".yaml", chart.values(revision))
	}

	began := time.Now()
	var clusters errgroup.Group
	for _, name := range f.names {
		clusters.Go(func() error {
			for _, chart := range realCharts {
				args := []string{
					"upgrade", "--install", chart.name, filepath.Join(*chartsDir, chart.name), "--wait",
					"--values", chart.name + ".yaml", "--namespace", chart.namespace, "--create-namespace",
				}
				if err := f.runHelm(b.Context(), append(args, "--kubeconfig", name)...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(b, clusters.Wait())
	return time.Since(began)
}

// runHelm runs in the working folder, which is also its home, so that it finds none of the user's settings.
func (f chartFleet) runHelm(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, *helmProgram, args...)
	cmd.Dir = f.Dir
	cmd.Env = []string{"HOME=" + f.Dir}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("helm %v: %w\n%s", args, err, output)
	}
	return nil
}

func (f chartFleet) timeOf(status int, args ...string) time.Duration {
	began := time.Now()
	f.Expect(status, args...)
	return time.Since(began)
}

// BenchmarkCharts compares `up` with helm and Flux, each on four new clusters. It takes several minutes a round.
func BenchmarkCharts(b *testing.B) {
	const clusters = 4
	times := map[string][]time.Duration{}
	add := func(name string, took time.Duration) { times[name] = append(times[name], took) }
	for b.Loop() {
		f := newChartFleet(b, clusters)
		add("helm-install", f.helm(b, 1))
		add("helm-upgrade", f.helm(b, 2))
		f.Run("stop")

		if *fluxDir != "" {
			f = newChartFleet(b, clusters)
			stop := f.startFlux(b)
			add("flux-install", f.flux(b, 1))
			add("flux-upgrade", f.flux(b, 2))
			stop()
			f.Run("stop")
		}

		f = newChartFleet(b, clusters)
		profiled := f.profileCPU(b, "install", 10*time.Second)
		add("install", f.timeOf(0, "up", "-f", f.file(clusters, 1)))
		profiled()
		add("unchanged-up", f.timeOf(0, "up", "-f", f.file(clusters, 1)))
		add("unchanged-diff", f.timeOf(0, "diff", "-f", f.file(clusters, 1)))
		add("diff", f.timeOf(1, "diff", "-f", f.file(clusters, 2)))
		add("upgrade", f.timeOf(0, "up", "-f", f.file(clusters, 2)))
		f.Run("stop")
	}

	b.Log(times)
	b.ReportMetric(0, "ns/op")
	for name, each := range times {
		b.ReportMetric(percentile(each, 50).Seconds(), name+"-s")
	}
	b.ReportMetric(ratio(times["install"], times["helm-install"]), "install/helm")
	b.ReportMetric(ratio(times["upgrade"], times["helm-upgrade"]), "upgrade/helm")
	if *fluxDir != "" {
		b.ReportMetric(ratio(times["install"], times["flux-install"]), "install/flux")
		b.ReportMetric(ratio(times["upgrade"], times["flux-upgrade"]), "upgrade/flux")
	}
}

// BenchmarkChartMemory measures what the manager needs for each further spoke with the charts. It adds several, since
// one takes little beside what the manager has anyway.
func BenchmarkChartMemory(b *testing.B) {
	const added = 4
	f := newChartFleet(b, 1)
	f.Run("up", "-f", f.file(1, 1))
	before := f.memoryAtRest(b)
	f.saveProfile(b, "before", hub.HeapProfilePath)

	for i := range added {
		f.names = append(f.names, fmt.Sprint("added-", i))
	}
	f.Run("up", "-f", f.file(1, 1))
	for _, name := range f.names[1:] {
		createForeignObjects(b, f.Connect(name))
	}
	f.Run("up", "-f", f.file(len(f.names), 1))
	after := f.memoryAtRest(b)
	f.saveProfile(b, "after", hub.HeapProfilePath)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(before, "one-spoke-MiB")
	b.ReportMetric((after-before)/added, "MiB/spoke")
	require.Greater(b, after, before, "something else has changed the manager's memory")
}

// createForeignObjects puts 10,000 ConfigMaps and Secrets of other people into the charts' own namespaces.
func createForeignObjects(b *testing.B, cluster *testenv.API) {
	b.Helper()
	namespaces := []string{"cert-manager", "istio-system"}
	for _, name := range namespaces {
		require.NoError(b, cluster.Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	var creating errgroup.Group
	creating.SetLimit(16)
	for i := range 10_000 {
		name := metav1.ObjectMeta{Namespace: namespaces[i%2], Name: fmt.Sprint("theirs-", i)}
		var object client.Object = &corev1.ConfigMap{ObjectMeta: name}
		if i%4 < 2 {
			object = &corev1.Secret{ObjectMeta: name}
		}
		creating.Go(func() error { return cluster.Create(b.Context(), object) })
	}
	require.NoError(b, creating.Wait())
}

// memoryAtRest returns the manager's memory in MiB, once that has been the same for several readings.
func (f chartFleet) memoryAtRest(b *testing.B) float64 {
	b.Helper()
	// The processes that render charts end when they are idle. Until then the manager has buffers for them.
	manager := f.process(b, hub.ManagerServer)
	await(b, time.Second, func() bool { return !hasChildren(b, manager) })

	var readings []float64
	await(b, 2*time.Second, func() bool {
		readings = append(readings, f.managerMetrics(b).liveMiB(b))
		last := readings[max(0, len(readings)-5):]
		return len(last) == 5 && slices.Max(last)-slices.Min(last) < 0.3
	})
	return readings[len(readings)-1]
}

func hasChildren(b *testing.B, pid int) bool {
	b.Helper()
	all, err := procfs.AllProcs()
	require.NoError(b, err)
	return slices.ContainsFunc(all, func(process procfs.Proc) bool {
		stat, err := process.Stat()
		return err == nil && stat.PPID == pid
	})
}
