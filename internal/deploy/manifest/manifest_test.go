package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	fleet = "apiVersion: fleetconfig.open-cluster-management.io/v1alpha1\n" +
		"kind: FleetConfig\nmetadata: {name: fleet}\n"
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}\n"
)

// inFolder writes files to a temporary folder, and makes that the working folder.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func problems(t *testing.T, input manifest.Input) []string {
	t.Helper()
	_, err := manifest.Read(input)
	var found document.Problems
	require.ErrorAs(t, err, &found)
	var lines []string
	for _, problem := range found {
		lines = append(lines, problem.String())
	}
	return lines
}

func TestEveryProblemIsReportedAtOnceWithItsPlace(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": `apiVersion: slipway.io/v1alpha1
kind: HostedCluster
metadata: {name: dev, labels: {tier: 1}}
spec:
  platform: {type: none}
  versn: v1.36.3
---
` + fleet + `spec:
  addOns:
  - name: base
    version: 1.0
    manifests: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: x}
      data: {port: 80}
  - {name: local, manifests: ./missing}
  - {name: unmarked, manifests: addons/rbac.yaml}
  spokes:
  - name: dev
    clusterRef: {name: dev}
    clusterRef: {name: prod}
    addOns: [{name: bsae}]
  - {name: dev}
`, "b.yaml": fleet + `spec: {}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {name: a}}
---
{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: A},
  spec: {controlPlaneRef: {kind: KubeadmControlPlane, name: a}}}
`})
	require.Equal(t, []string{
		"a.yaml:1: document 1 (HostedCluster dev): apiVersion: " +
			"the hub does not serve HostedCluster in slipway.io/v1alpha1; did you mean slipway.dev/v1alpha1?",
		"a.yaml:3: document 1 (HostedCluster dev): metadata.labels.tier: " +
			"must be a string, but YAML reads it as a number; quote it",
		`a.yaml:5: document 1 (HostedCluster dev): spec.platform.type: ` +
			`is not one of the supported values: "None", "PowerVS"`,
		"a.yaml:6: document 1 (HostedCluster dev): spec.versn: unknown field; did you mean version?",
		"a.yaml:14: document 2 (FleetConfig fleet): spec.addOns[0].version: " +
			"must be a string, but YAML reads it as a number; quote it",
		"a.yaml:19: add-on base: document 1 (ConfigMap x): data.port: " +
			"must be a string, but YAML reads it as a number; quote it",
		"a.yaml:20: document 2 (FleetConfig fleet): spec.addOns[1].manifests: missing: no such file or directory",
		"a.yaml:21: document 2 (FleetConfig fleet): spec.addOns[2].manifests: " +
			"is neither manifests nor a location; " +
			"a path starts with ./, ../ or /, and a URL with https://, http:// or oci://",
		"a.yaml:25: document 2: spec.spokes[0].clusterRef: is given twice (first on line 24)",
		`a.yaml:26: document 2 (FleetConfig fleet): spec.spokes[0].addOns[0]: ` +
			`add-on "bsae" is not defined; did you mean base?`,
		`a.yaml:27: document 2 (FleetConfig fleet): spec.spokes[1]: is listed twice: {"name":"dev"}`,
		"a.yaml:27: document 2 (FleetConfig fleet): spec.spokes[1]: give exactly one of clusterRef and kubeconfig",
		"b.yaml:1: document 1 (FleetConfig fleet): is defined twice (first at a.yaml:8)",
		"b.yaml:6: document 2 (KubeadmControlPlane a): kind: " +
			"the hub does not serve KubeadmControlPlane in controlplane.cluster.x-k8s.io/v1beta2",
		"b.yaml:8: document 3 (Cluster A): metadata.name: " +
			"may hold only lower-case letters, digits and inner hyphens and dots",
		"b.yaml:9: document 3 (Cluster A): spec.controlPlaneRef.kind: " +
			"the hub does not serve KubeadmControlPlane as a provider",
	}, problems(t, manifest.Input{Paths: []string{"."}}))
}

func TestUpstreamsOwnTestFileIsRefusedFieldByField(t *testing.T) {
	input := manifest.Input{Paths: []string{testenv.Compat(t, "fleet/e2e-fleetconfig-v1alpha1.yaml")}}
	all := strings.Join(problems(t, input), "\n")
	require.Contains(t, all, "did you mean fleetconfig.open-cluster-management.io/v1alpha1?")
	require.Contains(t, all, "spec.spokeAnnotations: unknown field")
	require.Contains(t, all, "spec.hub.timeout: unknown field")
	require.Contains(t, all, "spec.hub.registrationAuth: unknown field")
}

func TestLocalPathsAreRelativeToTheirFileAndBecomeBundles(t *testing.T) {
	large := "{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: " + strings.Repeat("x", 300<<10) + "}}"
	config := fleet + fmt.Sprintf(`spec:
  addOns:
  - {name: folder, manifests: ./addons}
  - {name: beside, manifests: ./beside.yaml}
  - {name: large, manifests: %q}
  - {name: small, manifests: %q}
  spokes:
`, large, strings.TrimSpace(configMap))
	inFolder(t, map[string]string{
		"fleet/fleet.yaml":         config,
		"fleet/beside.yaml":        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: x}}",
		"fleet/addons/a.yaml":      configMap,
		"fleet/addons/deep/b.yml":  strings.Replace(configMap, "x", "z", 1),
		"fleet/addons/README.md":   "text",
		"fleet/addons/.a.yaml.swp": "\x00",
	})
	set, err := manifest.Read(manifest.Input{Paths: []string{"fleet"}, Namespace: "team"})
	require.NoError(t, err)
	require.Equal(t, []manifest.Ref{{Kind: "FleetConfig", Namespace: "team", Name: "fleet"}}, set.Refs())
	definitions := manifest.As[fleetv1alpha1.FleetConfig](set.Objects[0].Unstructured).Spec.AddOns
	require.Len(t, set.Uploads, 3)
	for i, objects := range []int{2, 1, 1} {
		require.Equal(t, source.Reference(set.Uploads[i].Bundle.Digest), definitions[i].Manifests)
		held, err := set.Uploads[i].Bundle.Objects()
		require.NoError(t, err)
		require.Len(t, held, objects)
	}
	require.Equal(t, strings.TrimSpace(configMap), definitions[3].Manifests)

	require.NoError(t, os.RemoveAll("fleet/addons"))
	_, err = manifest.ReadNames(manifest.Input{Paths: []string{"fleet"}})
	require.NoError(t, err, "deleting needs no sources")
}

func TestManifestsInAConfigMapAreCheckedToo(t *testing.T) {
	text := fleet + `spec: {addOns: [{name: a}, {name: on-the-hub}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fleet-add-ons}
data:
  a: |
    apiVersion: v1
    kind: Secret
`
	require.Equal(t, []string{"standard input:11: add-on a: document 1 (Secret): metadata.name: is required"},
		problems(t, fromStdin(text)))
}

func TestEnvsubst(t *testing.T) {
	const text = "\uFEFF" + `apiVersion: v1
kind: ConfigMap
metadata: {name: "${NAME}"}
data: {a: "${A:=default} $${B} $C"}`
	withVariables := func(values map[string]string) manifest.Input {
		input := fromStdin(text)
		input.Variables = func(name string) (string, bool) { return values[name], values[name] != "" }
		return input
	}
	require.Equal(t, []string{"standard input:3: the variable NAME is not set, and has no default"},
		problems(t, withVariables(nil)))

	set, err := manifest.Read(withVariables(map[string]string{"NAME": "given"}))
	require.NoError(t, err)
	require.Equal(t, "given", set.Objects[0].GetName())
	require.Equal(t, map[string]any{"a": "default ${B} $C"}, set.Objects[0].Object["data"])
}

func TestTheExamplesAreValid(t *testing.T) {
	examples, err := filepath.Glob(filepath.Join(testenv.Root(), "examples", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, err := manifest.Read(manifest.Input{Paths: []string{example}, Gates: features.Gates{ROSA: true}})
		require.NoError(t, err, example)
	}
}

func TestADurationWithoutAUnitIsToldToGetOne(t *testing.T) {
	for _, soak := range []string{`10`, `"10"`, `10 minutes`} {
		spec := "spec: {addOns: [{name: a, manifests: ./a, rollout: {stages: [{soak: " + soak + "}]}}]}"
		inFolder(t, map[string]string{"fleet.yaml": fleet + spec, "a/x.yaml": configMap})
		require.Equal(t, []string{
			"fleet.yaml:4: document 1 (FleetConfig fleet): spec.addOns[0].rollout.stages[0].soak: " +
				"must be a duration with its unit, such as 90s or 10m",
		}, problems(t, manifest.Input{Paths: []string{"fleet.yaml"}}), soak)
	}
}
