// Package helm compares Slipway with the real helm program, and moves releases between the two. The clusters are
// simulated: their API servers and controllers are real, and no container runs.
package helm

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var (
	programs  = flag.String("helm", "", "helm programs, with commas between; the comparison uses the first")
	chartsDir = flag.String("charts", "", "folder of NAME/VERSION/Chart.yaml, with an optional NAME/values.yaml")
)

func TestMain(m *testing.M) { testenv.Main(m) }

// chart is one folder of charts.
type chart struct {
	name string
	dir  string
	// versions are in ascending order.
	versions []string
}

func (c chart) first() string { return c.versions[0] }

func (c chart) last() string { return c.versions[len(c.versions)-1] }

func (c chart) valuesFiles() []string {
	files, _ := filepath.Glob(filepath.Join(c.dir, "values.yaml"))
	return files
}

// helmArgs returns the arguments that follow a command such as install.
func (c chart) helmArgs(version string) []string {
	args := []string{c.name, filepath.Join(c.dir, version), "--namespace", c.name}
	for _, file := range c.valuesFiles() {
		args = append(args, "--values", file)
	}
	return args
}

func readCharts(t *testing.T, dir string) []chart {
	t.Helper()
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	folders, err := os.ReadDir(dir)
	require.NoError(t, err)

	var charts []chart
	for _, folder := range folders {
		c := chart{name: folder.Name(), dir: filepath.Join(dir, folder.Name())}
		files, _ := filepath.Glob(filepath.Join(c.dir, "*", "Chart.yaml"))
		require.NotEmpty(t, files, "%s has no VERSION/Chart.yaml", c.dir)
		for _, file := range files {
			c.versions = append(c.versions, filepath.Base(filepath.Dir(file)))
		}
		slices.SortFunc(c.versions, func(a, b string) int {
			order, err := version.MustParseSemantic(a).Compare(b)
			require.NoError(t, err)
			return order
		})
		charts = append(charts, c)
	}
	return charts
}

// cluster is a simulated cluster, with a helm program that points at it.
type cluster struct {
	*testenv.API
	name       string
	kubeconfig string
	program    string
	home       string
}

func (c cluster) try(t *testing.T, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), c.program, args...)
	cmd.Env = []string{"HOME=" + c.home, "KUBECONFIG=" + c.kubeconfig}
	var stderr strings.Builder
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	if err != nil {
		return stderr.String(), err
	}
	return string(out), nil
}

func (c cluster) helm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := c.try(t, args...)
	require.NoError(t, err, "helm %s\n%s", strings.Join(args, " "), out)
	return out
}

// startClusters returns a simulation with a spoke for each name. The clusters take turns with the helm programs.
func startClusters(t *testing.T, names ...string) (*testenv.User, fleetv1alpha1.FleetConfigSpec, []cluster) {
	t.Helper()
	if *programs == "" {
		t.Skip("-helm is not set")
	}
	u := testenv.NewUser(t)

	var spec fleetv1alpha1.FleetConfigSpec
	for _, name := range names {
		spoke := fleetv1alpha1.FleetSpoke{Name: name}
		spoke.ClusterRef = &fleetv1.LocalReference{Name: name}
		spec.Spokes = append(spec.Spokes, spoke)
	}
	u.Run("up", "--simulate", "-f", writeFleet(t, u, spec))

	all := strings.Split(*programs, ",")
	var clusters []cluster
	for i, name := range names {
		content := u.Run("kubeconfig", name)
		clusters = append(clusters, cluster{
			API:        testenv.Connect(t, []byte(content)),
			name:       name,
			kubeconfig: u.Write(name+".kubeconfig", content),
			program:    all[i%len(all)],
			home:       u.Dir,
		})
	}
	return u, spec, clusters
}

func writeFleet(t *testing.T, u *testenv.User, spec fleetv1alpha1.FleetConfigSpec) string {
	t.Helper()
	config := fleetv1alpha1.FleetConfig{Spec: spec}
	config.APIVersion = fleetv1alpha1.GroupVersion.String()
	config.Kind = "FleetConfig"
	config.Name = "fleet"

	text, err := yaml.Marshal(config)
	require.NoError(t, err)
	return u.Write("fleet.yaml", string(text))
}

// serveRepository packages charts with helm, and returns the URL of a repository with them.
func serveRepository(t *testing.T, with cluster, charts []chart) string {
	t.Helper()
	dir := t.TempDir()
	for _, c := range charts {
		for _, version := range c.versions {
			with.helm(t, "package", filepath.Join(c.dir, version), "--version", version, "--destination", dir)
		}
	}
	with.helm(t, "repo", "index", dir)

	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}
