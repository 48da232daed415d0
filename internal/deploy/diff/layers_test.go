package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const layeredTemplate = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  value: "{{ .Release.Name }} {{ .Values.size }} {{ .Values.debug }} {{ .Values.password }}"
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: generated, annotations: {random: {{ randAlpha 12 }}}}
template: {spec: {containers: [{name: main, image: registry.invalid/app:1, args: [first]}]}}
`

func helmValues(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func TestLayersPatchesAndMirrorsAreShownAndApplied(t *testing.T) {
	u := newUser(t)
	one, two := u.spokes[0], u.spokes[1]
	file := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(file, []byte("{size: small, debug: loud, password: none}"), 0o600))
	secret := func(password string) string {
		return u.Text(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: values}, ` +
			`stringData: {file: "password: ` + password + `"}}`)
	}
	reference := &fleetv1.KeyReference{LocalReference: fleetv1.LocalReference{Name: "values"}, Key: "file"}
	u.Hub.Put(t, secret("hunter2"))

	app := u.DefineChart("app", "{}", layeredTemplate)
	app.Helm.ReleaseName = "shop"
	app.Helm.ValuesFiles = fleetv1.ValuesFiles{file}
	app.Overrides = []fleetv1.Override{{
		ClusterSelector: testenv.Selector("env", "prod"),
		Helm:            &fleetv1.HelmOverride{ValuesFrom: fleetv1.ValuesSources{{SecretKeyRef: reference}}},
	}}
	one.Enable("app")
	two.Enable("app").Helm = &fleetv1.HelmOverride{Values: helmValues(`{"size":"big"}`)}
	two.Entry().Labels = map[string]string{"env": "prod"}

	showAndApply := func(shown ...string) {
		t.Helper()
		text := u.diff(t).Text(false)
		for _, phrase := range shown {
			require.Contains(t, text, u.Text(phrase))
		}
		require.NotContains(t, text, "hunter")
		u.up(t)
		require.False(t, u.diff(t).Differs)
	}
	showAndApply("shop small loud none", "shop big loud (secret)")
	require.Equal(t, "shop big loud hunter2", two.Value(t, "settings"))

	t.Log("A change of the Secret needs no up.")
	u.Hub.Put(t, secret("hunter3"))
	two.AwaitValue("shop big loud hunter3")
	u.up(t)

	t.Log("A null that is added to a stored FleetConfig reaches the Hub and the Spoke.")
	app.Helm.Values = helmValues(`{"debug":null}`)
	two.Enable("app").Helm = &fleetv1.HelmOverride{Values: helmValues(`{"size":null}`)}
	showAndApply("shop small  none")
	require.Equal(t, "shop small  none", one.Value(t, "settings"))
	require.Equal(t, "shop   hunter3", two.Value(t, "settings"))

	t.Log("A generated object is patched once, and a deleted one is pruned.")
	generated := u.Text("PodTemplate $ID/generated")
	random := two.Cluster.Field(t, generated, "metadata", "annotations", "random")
	app.Overrides[0].Patches = fleetv1.Patches{
		{Target: &fleetv1.Target{Name: "extra"}, Patch: "$patch: delete"},
		{
			Target: &fleetv1.Target{Kind: "PodTemplate"},
			Patch:  "[{op: add, path: /template/spec/containers/0/args/-, value: second}]",
		},
	}
	two.Entry().Registries = []fleetv1.RegistryMirror{{Source: "registry.invalid", Mirror: "mirror.invalid/all"}}
	showAndApply("DELETE  ConfigMap $ID/extra", "mirror.invalid/all/app:1", "second")
	two.Lacks("ConfigMap $ID/extra")
	one.Has("ConfigMap $ID/extra")

	two.Cluster.Remove(t, generated)
	testenv.Eventually(t, func(t testenv.T) {
		containers := fmt.Sprint(two.Cluster.Field(t, generated, "template", "spec", "containers"))
		require.Contains(t, containers, "args:[first second] image:mirror.invalid/all/app:1")
	})
	require.Equal(t, random, two.Cluster.Field(t, generated, "metadata", "annotations", "random"))

	t.Log("A new release name is an upgrade.")
	app.Helm.ReleaseName = ""
	showAndApply("$ID-app small")
	require.Equal(t, random, two.Cluster.Field(t, generated, "metadata", "annotations", "random"))

	t.Log("The hub refuses a path.")
	for _, path := range []string{"./values.yaml", "values.yaml"} {
		err := u.Hub.TryPut(u.Text(`
apiVersion: fleetconfig.open-cluster-management.io/v1beta1
kind: Hub
metadata: {namespace: $ID, name: other}
spec: {addOns: [{name: a, overrides: [{clusterSelector: {}, helm: {valuesFiles: [` + path + `]}}]}]}`))
		require.ErrorContains(t, err, "valuesFiles")
	}
	u.Delete()
}

func TestAnEntryHasLocalManifestsOfItsOwn(t *testing.T) {
	u := newUser(t)
	file := filepath.Join(t.TempDir(), "own.yaml")
	require.NoError(t, os.WriteFile(file, []byte(testenv.ConfigMap("settings", "own in {{REGION}}")), 0o600))
	app := u.Define("app", testenv.ConfigMap("settings", "{{REGION}}"))
	app.Variables = fleetv1.Variables{{Name: "REGION", ValueFrom: &fleetv1.VariableSource{ClusterLabel: "region"}}}
	for i, spoke := range u.spokes {
		spoke.Enable("app")
		spoke.Entry().Labels = map[string]string{"region": fmt.Sprint("r", i)}
	}
	u.spokes[1].Enable("app").Manifests = file

	require.Contains(t, u.diff(t).Text(false), "own in r1")
	u.up(t)
	require.Equal(t, "r0", u.spokes[0].Value(t, "settings"))
	require.Equal(t, "own in r1", u.spokes[1].Value(t, "settings"))
	require.False(t, u.diff(t).Differs)
	u.Delete()
}
