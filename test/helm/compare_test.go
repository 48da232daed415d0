package helm

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// longWait is for a command that installs dozens of charts.
const longWait = 10 * time.Minute

// assignedByCluster matches the fields that differ between any two clusters.
var assignedByCluster = regexp.MustCompile(
	`^spec\.(clusterIP|clusterIPs\.\d+|ports\.\d+\.nodePort|healthCheckNodePort|volumeName)$|controller-uid$`)

// TestTheSameObjectsAsHelm installs and upgrades each chart with helm on one cluster, and with Slipway on another.
// Slipway then takes over Helm's releases.
func TestTheSameObjectsAsHelm(t *testing.T) {
	if *chartsDir == "" {
		t.Skip("-charts is not set")
	}
	charts := readCharts(t, *chartsDir)
	u, spec, clusters := startClusters(t, "by-helm", "by-slipway")
	byHelm := clusters[0]
	bySlipway := clusters[1]
	empty := byHelm.objects(t)
	u.Patience = 2 * longWait
	up := func() { u.Run("up", "--yes", "--timeout", longWait.String(), "-f", writeFleet(t, u, spec)) }

	for _, upgrade := range []bool{false, true} {
		spec.AddOns = nil
		spec.Spokes[1].AddOns = nil
		generated := sets.New[string]()
		for _, c := range charts {
			version := c.first()
			if upgrade {
				version = c.last()
			}
			if !upgrade || len(c.versions) > 1 {
				byHelm.upgrade(t, c, version)
			}
			generated = generated.Union(byHelm.generatedFields(t, c, version))
			enable(&spec, c, version)
		}
		up()

		helms := byHelm.objects(t).without(empty)
		t.Logf("upgraded: %t; %d objects, with %d generated fields", upgrade, len(helms), len(generated))
		assertSame(t, helms, bySlipway.objects(t).without(empty), generated, upgrade)
	}

	before := byHelm.objects(t).without(empty)
	for _, c := range charts {
		t.Log(c.name, c.versions)
		spec.Spokes[0].AddOns = append(spec.Spokes[0].AddOns, fleetv1.SpokeAddOn{Name: c.name, TakeOver: true})
	}
	up()
	assertUntouched(t, before, byHelm.objects(t), func(id render.ID) bool { return isInCRDsFolder(before[id]) })
	require.Empty(t, byHelm.helm(t, "list", "--all-namespaces", "--short"))
}

// upgrade installs or upgrades a chart. Helm 4 cannot apply some upgrades on the server's side, and Helm 3's way can.
func (c cluster) upgrade(t *testing.T, of chart, version string) {
	t.Helper()
	args := append([]string{"upgrade", "--install", "--create-namespace"}, of.helmArgs(version)...)
	out, err := c.try(t, args...)
	if err != nil {
		t.Logf("helm has failed, and is run again with --server-side=false: %s", out)
		c.helm(t, append(args, "--server-side=false")...)
	}
}

// enable defines a chart's version as an add-on, and gives it to the second spoke.
func enable(spec *fleetv1alpha1.FleetConfigSpec, c chart, version string) {
	spec.AddOns = append(spec.AddOns, fleetv1.AddOn{
		Name:             c.name,
		InstallNamespace: c.name,
		Helm:             &fleetv1.Helm{Chart: filepath.Join(c.dir, version), ValuesFiles: c.valuesFiles()},
	})
	spec.Spokes[1].AddOns = append(spec.Spokes[1].AddOns, fleetv1.SpokeAddOn{Name: c.name})
}

// generatedFields returns the fields in which two renderings of a chart by helm differ, each as "Kind name path".
func (c cluster) generatedFields(t *testing.T, of chart, version string) sets.Set[string] {
	t.Helper()
	args := append([]string{"template", "--kube-version", c.ServerVersion(t)}, of.helmArgs(version)...)
	first := helmrecord.Record{Manifest: c.helm(t, args...)}.Objects()
	second := helmrecord.Record{Manifest: c.helm(t, args...)}.Objects()

	generated := sets.New[string]()
	for i, object := range first {
		for _, path := range differences(object, second[i]) {
			generated.Insert(fieldName(render.IDOf(object), strings.Replace(path, "stringData.", "data.", 1)))
		}
	}
	return generated
}

func fieldName(id render.ID, path string) string { return id.Kind + " " + id.Name + " " + path }

func assertSame(t *testing.T, helms, slipways objects, generated sets.Set[string], upgraded bool) {
	t.Helper()
	for id := range sets.KeySet(helms).Union(sets.KeySet(slipways)) {
		theirs := helms[id]
		ours := slipways[id]
		if upgraded && isInCRDsFolder(theirs, ours) {
			if theirs == nil || ours == nil || len(differences(theirs, ours)) > 0 {
				t.Logf("%s: Helm does not upgrade the crds folder, and Slipway does", id)
			}
			continue
		}
		if !assert.NotNil(t, theirs, "only Slipway has %s", id) || !assert.NotNil(t, ours, "only Helm has %s", id) {
			continue
		}

		theirFields := fieldsOf(theirs)
		ourFields := fieldsOf(ours)
		for _, path := range differences(theirs, ours) {
			differsAnyway := generated.Has(fieldName(id, path)) || assignedByCluster.MatchString(path)
			inBoth := theirFields[path] != "" && ourFields[path] != ""
			isHelmsLabel := id.GroupKind() == render.NamespaceKind && path == "metadata.labels.name"
			assert.True(t, differsAnyway && inBoth || isHelmsLabel,
				"%s: %s is %.200s with Helm, and %.200s with Slipway", id, path, theirFields[path], ourFields[path])
		}
	}
}

// isInCRDsFolder is true of a CRD that is not among its release's templates. Helm gives those no annotations.
// The arguments are Helm's object, and then any other copy of it. Each may be nil.
func isInCRDsFolder(copies ...*unstructured.Unstructured) bool {
	i := slices.IndexFunc(copies, func(object *unstructured.Unstructured) bool { return object != nil })
	isCRD := render.IDOf(copies[i]).GroupKind() == render.CRDKind
	return isCRD && copies[i].GetAnnotations()["meta.helm.sh/release-name"] == ""
}
