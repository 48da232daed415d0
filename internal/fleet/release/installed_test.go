package release

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

func TestMatchValues(t *testing.T) {
	drawn := []chart.RandomValue{{Call: "short", Text: "abc"}, {Call: "long", Text: "abcdef"}}
	type values = map[string]string
	for name, test := range map[string]struct {
		rendered, live string
		want           values
	}{
		"the whole text":        {"abcdef", "of any length", values{"long": "of any length"}},
		"within a text":         {"u:abc@host?a=(\nabcdef", "u:x@host?a=(\ny", values{"short": "x", "long": "y"}},
		"another line differs":  {"date: 1\nkey: abc\n", "date: 2\nkey: x\n", values{"short": "x"}},
		"two lines could match": {"date: 1\nkey: abc", "date: 2\nkey: x\nkey: y", values{}},
		"its own line differs":  {"u:abc@host", "u:x@other", values{}},
		"a computed value":      {"123", "456", values{}},
	} {
		require.Equal(t, test.want, matchValues(test.rendered, test.live, drawn), name)
	}
}

func TestAKeptFieldReplacesNoOtherWithTheSameText(t *testing.T) {
	object := newObject("v1", "ConfigMap", "a", map[string]string{"kept": "true"})
	other := newObject("v1", "ConfigMap", "b", map[string]string{"kept": "true"})
	kept := map[string]string{keptFieldKey(object.ID, "/metadata/annotations/kept", "true"): "false"}

	restoreFields([]*unstructured.Unstructured{object.Unstructured, other.Unstructured}, kept)
	require.Equal(t, "false", object.GetAnnotations()["kept"])
	require.Equal(t, "true", other.GetAnnotations()["kept"])
}

const generatingTemplate = `
{{- $password := randAlphaNum 12 }}
apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations:
    checksum: {{ print $password .Values.host | sha256sum }}
    stamp: {{ now | unixEpoch | quote }}
data:
  password: {{ b64enc $password }}
  key: {{ randAlpha 8 | sha256sum | b64enc }}
stringData:
  url: db://admin:{{ $password }}@{{ .Values.host }}
  token: {{ randNumeric 9 }}@{{ .Values.tokenHost }}
  hash: {{ bcrypt .Values.host }}
`

func generatingChart(t *testing.T, values string) Chart {
	t.Helper()
	packed, err := bundle.OfChart([]document.File{
		{Name: "Chart.yaml", Content: []byte("{apiVersion: v2, name: test, version: 1.0.0}")},
		{Name: "values.yaml", Content: []byte("{host: a, tokenHost: a}")},
		{Name: "templates/secret.yaml", Content: []byte(generatingTemplate)},
	})
	require.NoError(t, err)

	content := revision.Content{Bundle: packed, Chart: true, Values: revision.Values{Chart: []byte(values)}}
	namespaced := func(schema.GroupVersionKind) (bool, bool, error) { return true, true, nil }
	return Chart{Name: "app", Content: content, Target: render.Target{Namespaced: namespaced}}
}

func TestAReleaseKeepsWhatAnotherToolHasGenerated(t *testing.T) {
	first, err := generatingChart(t, "{}").Render(t.Context(), State{Key: "helm", Seed: "helm", Time: 1}, true)
	require.NoError(t, err)
	installed := first.Objects[0].Object

	renderWith := func(values string, state State, installation *Installation) (Rendering, []string, error) {
		source := generatingChart(t, values)
		source.Installed = installation
		source.Cluster.Lookup = func(_, _, _, _ string) (map[string]any, error) {
			return runtime.DeepCopyJSON(installed), nil
		}
		rendering, err := source.Render(t.Context(), state.Next(values, ""), true)
		if err != nil {
			return rendering, nil, err
		}

		var changed []string
		for path, text := range stringsOf(rendering.Objects[0].Object) {
			if stringsOf(installed)[path] != text {
				changed = append(changed, path[strings.LastIndex(path, "/")+1:])
			}
		}
		return rendering, changed, nil
	}

	adopted, changed, err := renderWith("{}", State{}, &Installation{Unchanged: true})
	require.NoError(t, err)
	require.Empty(t, changed)

	// The URL gets the new host with the old password, whether the host changes later or at once.
	later, changed, err := renderWith(`{"host":"b"}`, adopted.Release, nil)
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"checksum", "stamp", "url", "hash"}, changed)
	url := stringsOf(later.Objects[0].Object)["/data/url"]
	require.Equal(t, "db://admin:"+decodeBase64(stringsOf(installed)["/data/password"])+"@b", decodeBase64(url))

	atOnce, changed, err := renderWith(`{"host":"b"}`, State{}, &Installation{})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"checksum", "stamp", "url", "hash"}, changed)
	require.Equal(t, url, stringsOf(atOnce.Objects[0].Object)["/data/url"])

	_, _, err = renderWith(`{"tokenHost":"b"}`, State{}, &Installation{})
	require.ErrorContains(t, err, "Secret login holds a value that the chart has generated")
}
