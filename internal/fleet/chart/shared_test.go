package chart

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
)

func bundleWith(t *testing.T, expression string) *bundle.Bundle {
	t.Helper()
	text := "{apiVersion: v1, kind: A, metadata: {name: a}, spec: {{ " + expression + " | toJson }} }"
	packed, err := bundle.OfChart(filesWith(text))
	require.NoError(t, err)
	return packed
}

func releaseOn(cluster string, seconds int64) Release {
	release := Release{Seed: cluster, Time: time.Unix(seconds, 0)}
	release.Lookup = func(_, _, _, _ string) (map[string]any, error) { return map[string]any{"on": cluster}, nil }
	return release
}

func specOf(t *testing.T, p *pool, chart *bundle.Bundle, release Release) any {
	t.Helper()
	objects, err := p.renderBundle(t.Context(), chart, release)
	require.NoError(t, err)
	return objects[0].Object["spec"]
}

func TestASecondClusterWithTheSameInputsNeedsNoWorker(t *testing.T) {
	p := newPool(defaultLimits)
	chart := bundleWith(t, `dict "name" .Release.Name`)
	first, _ := specOf(t, p, chart, releaseOn("one", 1)).(map[string]any)
	first["name"] = "changed by its caller"

	p.limits.Elapsed = 0
	require.Equal(t, map[string]any{"name": ""}, specOf(t, p, chart, releaseOn("two", 2)))
	_, err := p.renderBundle(t.Context(), chart, Release{Name: "other"})
	require.ErrorAs(t, err, new(*LimitError), "a worker would have failed")
}

func TestWhatAChartGeneratesOrLooksUpIsNeverShared(t *testing.T) {
	p := newPool(defaultLimits)
	for _, expression := range []string{
		`randAlphaNum 20`,
		`uuidv4`,
		`now | unixEpoch`,
		`lookup "v1" "Secret" "a" "b"`,
		`genPrivateKey "ecdsa"`,
		`htpasswd "a" "b"`,
		`tpl (print "{{ rand" "Alpha 20 }}") .`,
	} {
		chart := bundleWith(t, expression)
		first := specOf(t, p, chart, releaseOn("one", 1))
		require.NotEqual(t, first, specOf(t, p, chart, releaseOn("two", 2)), expression)
	}
}

func TestReleasesThatDifferInAnInputShareNothing(t *testing.T) {
	p := newPool(defaultLimits)
	chart := bundleWith(t, `list .Release .Values.b .Capabilities.KubeVersion (.Capabilities.APIVersions.Has "a/v1")`)
	base := Release{Cluster: Cluster{Version: "v1.35.0"}}
	for name, change := range map[string]func(*Release){
		"name":      func(r *Release) { r.Name = "other" },
		"namespace": func(r *Release) { r.Namespace = "other" },
		"values":    func(r *Release) { r.Values = map[string]any{"b": 1} },
		"number":    func(r *Release) { r.Number = 2 },
		"upgrade":   func(r *Release) { r.Upgrade = true },
		"version":   func(r *Release) { r.Version = "v1.36.0" },
		"APIs":      func(r *Release) { r.APIs = []string{"a/v1"} },
	} {
		other := base
		change(&other)
		require.NotEqual(t, specOf(t, p, chart, base), specOf(t, p, chart, other), name)
	}
}
