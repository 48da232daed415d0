package helm

import (
	"encoding/base64"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var moved = flag.String("move", "^$", "regular expression for those of -charts that are moved besides the test's own")

// move follows the page "Move from Helm", with a hub that is not a simulation.
type move struct {
	*testenv.User
	clusters   []cluster
	charts     []chart
	repository string
	spec       fleetv1alpha1.FleetConfigSpec
}

func TestThreeClustersMoveFromHelmAndOneMovesBack(t *testing.T) {
	_, _, clusters := startClusters(t, "dev", "prod-eu", "prod-us")
	m := move{User: testenv.NewUser(t), clusters: clusters, charts: readCharts(t, "testdata")}
	if *chartsDir != "" {
		isLeftOut := func(c chart) bool { return !regexp.MustCompile(*moved).MatchString(c.name) }
		m.charts = append(m.charts, slices.DeleteFunc(readCharts(t, *chartsDir), isLeftOut)...)
	}
	m.repository = serveRepository(t, clusters[0], m.charts)

	m.installWithHelm(t)
	m.discoverAndTakeOver(t)
	m.upgradeInStages(t)
	m.handBack(t, clusters[0])
	m.handBack(t, clusters[1])
}

// installWithHelm gives dev other values, and the last cluster later versions.
func (m *move) installWithHelm(t *testing.T) {
	t.Helper()
	shopValues := map[string]string{
		"dev":     "greeting=hello,debug=true",
		"prod-eu": "greeting=hello,replicas=2,apiToken=for-europe",
		"prod-us": "greeting=hello,replicas=2,apiToken=for-america",
	}

	for i, on := range m.clusters {
		for _, c := range m.charts {
			version := c.first()
			if i == len(m.clusters)-1 {
				version = c.last()
			}
			args := append([]string{"install", "--create-namespace"}, c.helmArgs(version)...)
			if c.name == "shop" {
				args = append(args, "--set", shopValues[on.name])
			}
			on.helm(t, args...)
		}
		env, _, _ := strings.Cut(on.name, "-")
		m.Run("import", on.name, "--from-kubeconfig", on.kubeconfig, "--label", "env="+env)
	}
}

func (m *move) discoverAndTakeOver(t *testing.T) {
	t.Helper()
	var before []objects
	for _, on := range m.clusters {
		before = append(before, on.objects(t))
	}

	args := []string{"discover", "--secrets-file", "secrets.yaml"}
	for _, c := range m.charts {
		args = append(args, "--chart", c.name+"="+m.repository+"/"+c.name)
	}
	config := m.Run(args...)
	t.Log(config)
	require.NotContains(t, config, "for-europe")
	require.Equal(t, 1, strings.Count(config, "greeting: hello"))
	m.Write("fleet.yaml", config)

	diff := m.Expect(1, "diff", "-f", "fleet.yaml", "-f", "secrets.yaml").Out
	require.Contains(t, diff, "take over Deployment shop/shop")
	require.NotRegexp(t, `spec\.template|DELETE|problem|pre-install`, diff)
	m.Run("up", "-f", "fleet.yaml", "-f", "secrets.yaml")
	require.Contains(t, m.Run("diff", "-f", "fleet.yaml", "-f", "secrets.yaml"), "No differences.")

	for i, on := range m.clusters {
		out, err := on.try(t, "uninstall", "shop", "--namespace", "shop")
		require.Error(t, err)
		require.Contains(t, out, "not found")

		after := on.objects(t)
		assertUntouched(t, before[i], after, func(render.ID) bool { return false })
		seed := render.ID{Group: "batch", Kind: "Job", Namespace: "shop", Name: "seed"}
		require.Equal(t, before[i][seed].GetUID(), after[seed].GetUID(), "the install hook has not run again")
	}

	var parsed fleetv1alpha1.FleetConfig
	require.NoError(t, yaml.UnmarshalStrict([]byte(config), &parsed))
	m.spec = parsed.Spec
}

func (m *move) upgradeInStages(t *testing.T) {
	t.Helper()
	prod := m.clusters[1]
	password := prod.Field(t, "Secret shop/shop", "data", "password")
	for i := range m.spec.AddOns {
		definition := &m.spec.AddOns[i]
		c := m.charts[slices.IndexFunc(m.charts, func(c chart) bool { return c.name == definition.Name })]
		definition.Helm.Version = c.last()
		definition.Rollout = &fleetv1.Rollout{
			Stages: []fleetv1.Stage{{ClusterSelector: testenv.Selector("env", "dev"), Soak: "3s"}},
		}
	}
	m.Run("up", "-f", writeFleet(t, m.User, m.spec), "-f", "secrets.yaml")

	var upgradedAt []int64
	for _, on := range m.clusters {
		require.NotContains(t, fmt.Sprint(on.Field(t, "Deployment shop/shop", "spec")), "LEGACY", on.name)
		on.Lacks(t, "ConfigMap shop/legacy")
		upgradedAt = append(upgradedAt, on.Object(t, "Job shop/migrate").GetCreationTimestamp().Unix())
	}
	require.GreaterOrEqual(t, upgradedAt[1]-upgradedAt[0], int64(3), "production waits for dev")
	require.Equal(t, password, prod.Field(t, "Secret shop/shop", "data", "password"))
}

// handBack gives the release shop back to Helm.
func (m *move) handBack(t *testing.T, to cluster) {
	t.Helper()
	before := to.Object(t, "Deployment shop/shop")
	spoke := &m.spec.Spokes[slices.IndexFunc(m.clusters, func(c cluster) bool { return c.name == to.name })]
	spoke.AddOns = slices.DeleteFunc(spoke.AddOns, func(entry fleetv1.SpokeAddOn) bool { return entry.Name == "shop" })
	m.Run("up", "--orphan", "-f", writeFleet(t, m.User, m.spec), "-f", "secrets.yaml")

	encoded, _ := to.Field(t, "Secret shop/shop", "data", "password").(string)
	password, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	values := map[string]string{"dev": "debug=true", "prod-eu": "replicas=2,apiToken=for-europe"}[to.name]
	release := []string{
		"shop", filepath.Join("testdata", "shop", "2.0.0"), "--namespace", "shop",
		"--set", values + ",password=" + string(password),
	}

	install := []string{"install", "--take-ownership", "--no-hooks", "--set", "greeting=hello"}
	if strings.HasPrefix(to.helm(t, "version", "--short"), "v4") {
		install = append(install, "--server-side=false")
	}
	to.helm(t, append(install, release...)...)
	after := to.Object(t, "Deployment shop/shop")
	require.Equal(t, before.GetUID(), after.GetUID())
	require.Equal(t, before.Object["spec"], after.Object["spec"])

	// Helm can now remove a field and the objects, and Slipway brings back neither.
	to.helm(t, append([]string{"upgrade"}, release...)...)
	require.NotContains(t, to.Field(t, "Secret shop/shop", "data"), "greeting")
	to.helm(t, "uninstall", "shop", "--namespace", "shop")
	m.Run("up", "-f", "fleet.yaml", "-f", "secrets.yaml")
	to.Lacks(t, "Deployment shop/shop", "Secret shop/shop")
}
