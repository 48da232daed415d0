package chart_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

func render(release chart.Release, texts map[string]string) ([]*unstructured.Unstructured, error) {
	metadata := "apiVersion: v2\nname: app\nversion: 1.0.0\n" + texts["Chart.yaml"]
	files := []document.File{{Name: "Chart.yaml", Content: []byte(metadata)}}
	for name, text := range texts {
		if name != "Chart.yaml" {
			files = append(files, document.File{Name: name, Content: []byte(text)})
		}
	}
	return chart.Render(context.Background(), files, release)
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func TestRenderIncludesCRDsSubchartsAndListItems(t *testing.T) {
	const (
		dependencies = "dependencies: [{name: a, version: 1.0.0}, {name: b, version: 1.0.0, condition: b.enabled}]"
		keep         = "  annotations: {helm.sh/resource-policy: keep}\n"
		list         = `
apiVersion: v1
kind: List
metadata: {name: ignored}
items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: listed}}]`
		crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: '{{ not a template }}'}`
	)
	release := chart.Release{Name: "web", Values: map[string]any{"b": map[string]any{"enabled": false}}}
	objects, err := render(release, map[string]string{
		"Chart.yaml":                 dependencies,
		"crds/one.yaml":              crd,
		"templates/NOTES.txt":        "Thank you.",
		"templates/empty.yaml":       "# nothing\n---\n",
		"templates/list.yaml":        list,
		"templates/own.yaml":         configMap("{{ .Release.Name }}") + keep,
		"templates/test.yaml":        configMap("test") + "  annotations: {helm.sh/hook: test}\n",
		"charts/a/Chart.yaml":        "{apiVersion: v2, name: a, version: 1.0.0}",
		"charts/a/templates/cm.yaml": configMap("of-a"),
		"charts/b/Chart.yaml":        "{apiVersion: v2, name: b, version: 1.0.0}",
		"charts/b/templates/cm.yaml": configMap("of-b"),
	})
	require.NoError(t, err)
	var names []string
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	require.Equal(t, []string{"{{ not a template }}", "of-a", "listed", "web"}, names)
	require.Contains(t, objects[3].GetAnnotations(), "addon.open-cluster-management.io/deletion-orphan")
}

// The values are those that Helm 4.2 stores.
func TestABlockScalarAtTheEndOfATemplateHasHelmsLineBreaks(t *testing.T) {
	for scalar, want := range map[string]string{
		"|\n    text":     "text\n",
		"|\n    text\n\n": "text\n",
		"|-\n    text\n":  "text",
		"|+\n    text\n":  "text\n\n",
	} {
		files := map[string]string{"templates/a.yaml": configMap("a") + "data:\n  file: " + scalar}
		objects, err := render(chart.Release{Name: "web"}, files)
		require.NoError(t, err)
		require.Equal(t, map[string]any{"file": want}, objects[0].Object["data"], scalar)
	}
}

func TestUnsupportedChartsAreRefusedWithAReason(t *testing.T) {
	const template = "templates/a.yaml"
	for _, tc := range []struct{ file, text, says string }{
		{"Chart.yaml", "kubeVersion: <1.20.0", "needs Kubernetes <1.20.0, and the cluster has v1.30.2"},
		{
			template,
			configMap("undo") + "  annotations: {helm.sh/hook: pre-rollback}",
			"ConfigMap undo is a pre-rollback hook",
		},
		{template, "{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}", "generateName is not supported"},
		{template, configMap("login") + "sops: {mac: 'ENC[AES256_GCM,data:]'}", "a.yaml is encrypted with SOPS"},
		{template, configMap("2024"), "ConfigMap: metadata.name must be a string"},
		{template, "{apiVersion: v1, kind: List, items: {kind: Secret}}", "the items of a List must be a list"},
		{template, configMap(`{{ getHostByName "localhost" }}`), "getHostByName"},
		{template, configMap(`{{ required "a name is needed" .Values.name }}`), "a name is needed"},
		{"values.schema.json", `{"required":["name"]}`, "do not fit the schema of app"},
		{"values.schema.json", `{"$ref":"https://schemas.invalid/values.json"}`, "may not refer to other files"},
	} {
		t.Run(tc.says, func(t *testing.T) {
			release := chart.Release{Cluster: chart.Cluster{Version: "v1.30.2-eks-1"}}
			_, err := render(release, map[string]string{tc.file: tc.text})
			require.ErrorContains(t, err, tc.says)
		})
	}
}

func TestRandomValuesDependOnTheSeedAlone(t *testing.T) {
	const random = "a{{ randAlphaNum 12 }}-{{ uuidv4 }}-{{ randBytes 9 }}-{{ randInt 0 1000000 }}-{{ now | unixEpoch }}"
	name := func(seed, before string) string {
		template := "# " + before + "\n" + configMap(random)
		objects, err := render(chart.Release{Seed: seed}, map[string]string{"templates/a.yaml": template})
		require.NoError(t, err)
		return objects[0].GetName()
	}
	require.Equal(t, name("one", ""), name("one", "{{ randAlphaNum 5 }}"))
	require.NotEqual(t, name("one", "")[:13], name("two", "")[:13])
}

func TestAChartSeesItsOwnCRDsAndReportsTheAPIsThatItMisses(t *testing.T) {
	crd := func(kind string) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + kind + `},
  spec: {group: own.test, names: {kind: ` + kind + `}, versions: [{name: v1, served: true}, {name: v0}]}}`
	}
	const asks = `
data:
{{- range list "own.test/v1" "own.test/v1/Top" "own.test/v1/Sub" "own.test/v0" "apps/v1" "other.test/v1" }}
  {{ . }}: {{ $.Capabilities.APIVersions.Has . | quote }}
{{- end }}
  list: {{ len .Capabilities.APIVersions }} {{ has "apps/v1" .Capabilities.APIVersions }}
  version: {{ .Capabilities.KubeVersion }} {{ (deepCopy $).Capabilities.KubeVersion.GitVersion }}`
	var missing []string
	release := chart.Release{
		Cluster:       chart.Cluster{Version: "v1.34.1", APIs: []string{"apps/v1"}},
		OnMissingAPIs: func(apis []string) { missing = apis },
	}
	objects, err := render(release, map[string]string{
		"crds/top.yaml":          crd("Top"),
		"charts/a/Chart.yaml":    "{apiVersion: v2, name: a, version: 1.0.0}",
		"charts/a/crds/sub.yaml": crd("Sub"),
		"templates/asks.yaml":    configMap("answers") + asks,
	})
	require.NoError(t, err)
	require.Equal(t, map[string]any{
		"own.test/v1": "true", "own.test/v1/Top": "true", "own.test/v1/Sub": "true", "apps/v1": "true",
		"own.test/v0": "false", "other.test/v1": "false",
		"list": "4 true", "version": "v1.34.1 v1.34.1",
	}, objects[2].Object["data"])
	require.Equal(t, []string{"other.test/v1", "own.test/v0"}, missing)
}

func TestAChartForHelm2RendersAsItDoesInHelm(t *testing.T) {
	files := map[string]string{
		"Chart.yaml":                  "{apiVersion: v1, name: app, version: 1.0.0, tillerVersion: '>2'}",
		"requirements.yaml":           "dependencies: [{name: db, version: 1.0.0, alias: store}]",
		"charts/db/Chart.yaml":        "{name: db, version: 1.0.0}",
		"charts/db/templates/cm.yaml": configMap("{{ .Chart.Name }}"),
		"templates/crd.yaml":          configMap("skipped") + "  annotations: {helm.sh/hook: crd-install}\n",
		"templates/test.yaml":         configMap("test") + "  annotations: {helm.sh/hook: test-success}\n",
		"templates/one.yaml":          configMap("{{ .Release.Service | lower }}"),
		"templates/same.yaml":         configMap("helm"),
	}
	var chartFiles []document.File
	for name, text := range files {
		chartFiles = append(chartFiles, document.File{Name: name, Content: []byte(text)})
	}
	objects, err := chart.Render(t.Context(), chartFiles, chart.Release{})
	require.NoError(t, err)
	require.Len(t, objects, 2)
	require.Equal(t, "store", objects[0].GetName())
	require.Equal(t, "helm", objects[1].GetName())
}
