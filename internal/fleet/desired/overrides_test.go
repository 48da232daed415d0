package desired_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const layeredChart = `addOns: [{
	name: a, clusterSelector: {}, helm: {chart: "https://charts.invalid/a", version: 2.0.0},
	overrides: [
		{clusterSelector: {matchLabels: {env: prod}}, helm: {version: 1.0.0}},
		{clusterSelector: {matchLabels: {env: prod, size: big}}, helm: {values: {replicas: 9}}}]}]`

// layeredInputs is inputs with a stored revision for every variant too.
func layeredInputs(t *testing.T, hubSpec, spokeSpec string) desired.ClusterInputs {
	t.Helper()
	in := inputs(t, hubSpec, spokeSpec)
	definitions := addon.Definitions(in.Hub.Spec.AddOns)
	for _, definition := range definitions {
		for _, variant := range definitions.Variants(definition, in.Spoke.Spec.AddOns)[1:] {
			stored := fleetv1.AddOnRevision{Name: variant.Name, Version: addon.Version(definition)}
			stored.Variant = variant.Key
			stored.Template = variant.Key
			in.Hub.Status.AddOns = append(in.Hub.Status.AddOns, stored)
			in.Placeholders[stored.Template] = variables.Mentioned([]byte(variant.Manifests))
		}
	}
	return in
}

func TestEveryMatchingOverrideApplies(t *testing.T) {
	for name, tc := range map[string]struct {
		spoke, template string
		unknown, waits  bool
		overrides       []int
	}{
		"none matches": {spoke: "labels: {env: dev}", template: "a@v0.0.1"},
		"both match":   {spoke: "labels: {env: prod, size: big}", template: "chart-1.0.0", overrides: []int{0, 1}},
		"an entry wins": {
			spoke:    "labels: {env: prod}, addOns: [{name: a, helm: {version: 3.0.0}}]",
			template: "chart-3.0.0", overrides: []int{0},
		},
		"an entry returns to the definition's version": {
			spoke:    "labels: {env: prod}, addOns: [{name: a, helm: {version: 2.0.0}}]",
			template: "a@v0.0.1", overrides: []int{0},
		},
		"unknown labels may match":         {spoke: "labels: {env: prod}", unknown: true, waits: true},
		"a known label rules them all out": {spoke: "labels: {env: dev}", unknown: true, template: "a@v0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			in := layeredInputs(t, layeredChart, tc.spoke)
			in.Labels.Unknown = tc.unknown
			cluster := desired.ForCluster(in)
			require.False(t, cluster.Removes("a"))

			got := cluster.AddOns[0]
			if tc.waits {
				require.ErrorIs(t, got.Blocked, desired.ErrLabelsUnknown)
				return
			}
			require.NoError(t, got.Blocked)
			require.Equal(t, tc.template, got.Assignment.Template)
			require.Equal(t, tc.overrides, got.MatchingOverrides())
		})
	}
}

func TestVariablesAreCheckedAcrossLayers(t *testing.T) {
	const forProd = "clusterSelector: {matchLabels: {env: prod}}"
	const byLabel = `manifests: "{{R}}", variables: [{name: R, valueFrom: {clusterLabel: region}}]`
	for name, tc := range map[string]struct{ definition, spoke, refusal string }{
		"only an override of other clusters uses a variable": {
			definition: `variables: [{name: V}], overrides: [{` + forProd + `, manifests: "{{V}}"}]`,
		},
		"only an override of other clusters gives the value": {
			definition: `manifests: "{{V}}", overrides: [{` + forProd + `, variables: [{name: V}]}]`,
			refusal:    "on prod, {{V}} has no value",
		},
		"an override's variable is misspelt": {
			definition: `manifests: x, overrides: [{` + forProd + `, variables: [{name: V}]}]`,
			refusal:    "spec.addOns[0].overrides[0].variables[0].name",
		},
		"a spoke's variable is used by its own patch": {
			definition: "manifests: x",
			spoke:      `variables: [{name: V}], addOns: [{name: a, patches: [{target: {}, patch: 'a: "{{V}}"'}]}]`,
		},
		"the cluster has the label":   {definition: byLabel, spoke: "labels: {region: eu}"},
		"the cluster lacks the label": {definition: byLabel, refusal: "reads the label region"},
		"the spoke sets the variable": {definition: byLabel, spoke: "variables: [{name: R, value: eu}]"},
	} {
		t.Run(name, func(t *testing.T) {
			in := layeredInputs(t, "addOns: [{name: a, clusterSelector: {}, "+tc.definition+"}]", tc.spoke)
			refusals := desired.ForCluster(in).Refusals
			if tc.refusal == "" {
				require.Empty(t, refusals)
			} else {
				require.Contains(t, fmt.Sprint(refusals), tc.refusal)
			}
		})
	}
}

func TestASpokeIsOutdatedUntilItHasSeenItsOverrides(t *testing.T) {
	in := layeredInputs(t, layeredChart, "labels: {env: prod}")
	seen := desired.ForCluster(in).AddOns[0]
	in.Spoke.Status.AddOns = []fleetv1.SpokeAddOnStatus{
		{Name: "a", Template: seen.Revision.Template, Overrides: seen.Overrides},
	}
	in.Spoke.Status.Conditions = []metav1.Condition{{Type: lifecycle.ConditionReady, Status: metav1.ConditionTrue}}
	require.Equal(t, lifecycle.StateReady, desired.AssessSpoke(in.Spoke, in.Hub, desired.Labels{}).State)

	relabelled := desired.Labels{Values: map[string]string{"size": "big"}}
	require.Equal(t, lifecycle.StateWaiting, desired.AssessSpoke(in.Spoke, in.Hub, relabelled).State)
}

func TestAnOverrideThatMatchesNoClusterIsNamed(t *testing.T) {
	in := inputs(t, layeredChart, "labels: {env: prod}")
	spokes := []desired.LabelledSpoke{{Spoke: in.Spoke}}
	require.Equal(t, []string{"add-on a: overrides[1] matches no cluster (selector env=prod,size=big)"},
		desired.UnmatchedOverrides(in.Hub, spokes))

	spokes[0].Labels.Unknown = true
	require.Empty(t, desired.UnmatchedOverrides(in.Hub, spokes))
}

func TestCredentialsFollowOnlyManifestsOnTheSameServer(t *testing.T) {
	definition := fleetv1.AddOn{Manifests: "https://a.invalid/dev.yaml", SecretRef: &fleetv1.LocalReference{Name: "a"}}
	for manifests, keeps := range map[string]bool{
		"https://a.invalid/prod.yaml": true,
		"http://a.invalid/prod.yaml":  false,
		"https://b.invalid/prod.yaml": false,
		"{kind: ConfigMap}":           false,
	} {
		variant := addon.VariantOf(definition, addon.Layer{Manifests: manifests})
		require.Equal(t, keeps, variant.SecretRef != nil, manifests)
	}
}

func TestOnlyADefaultAddOnReadsSecretsBesideTheDefaults(t *testing.T) {
	defaults := inputs(t, "addOns: [{name: shared}, {name: redefined}]", "").Hub
	defaults.UID = "defaults"
	in := inputs(t, "addOns: [{name: redefined}]", "addOns: [{name: shared}, {name: redefined}]")
	in.Hub.Namespace = "team"
	in.Hub.Status.AddOns = nil
	in.Hub = addon.WithDefaults(in.Hub, defaults)

	cluster := desired.ForCluster(in)
	shared, _ := cluster.Find("shared")
	require.Equal(t, addon.DefaultHub.Namespace, shared.HubNamespace)
	redefined, _ := cluster.Find("redefined")
	require.Equal(t, "team", redefined.HubNamespace)
	require.Empty(t, redefined.Revision.Template)
}

func TestLocalManifestsForADefaultAddOnAreRefusedAndNotStored(t *testing.T) {
	uploaded := source.Reference(bundle.Digest("sha256:" + strings.Repeat("0", 64)))
	in := inputs(t, "addOns: [{name: a}]", "addOns: [{name: a, manifests: '"+uploaded+"'}]")
	in.Hub.Status.AddOns[0].Default = true

	cluster := desired.ForCluster(in)
	require.ErrorContains(t, cluster.AddOns[0].Blocked, "spec.addOns[0].manifests: cannot be local")
	require.Len(t, cluster.Refusals, 1)
	require.Empty(t, addon.EntriesFor(addon.DefaultHub, in.Spoke))
	require.Len(t, addon.EntriesFor(addon.HubOf(in.Spoke), in.Spoke), 1)
}
