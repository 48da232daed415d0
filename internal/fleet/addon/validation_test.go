package addon_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

func TestCheckFleet(t *testing.T) {
	const secret = "variables: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]"
	for name, tc := range map[string]struct{ spec, says string }{
		"a dependency cycle": {
			spec: `
addOns:
- {name: x, dependsOn: [a]}
- {name: a, dependsOn: [b]}
- {name: b, dependsOn: [c]}
- {name: c, dependsOn: [a]}`,
			says: "leads to a cycle: a -> b -> c -> a",
		},
		"an add-on that depends on itself": {
			spec: "addOns: [{name: a, dependsOn: [a]}]",
			says: "spec.addOns[0].dependsOn: leads to a cycle: a -> a",
		},
		"a diamond is not a cycle": {
			spec: "addOns: [{name: a, dependsOn: [b, c]}, {name: b, dependsOn: [c]}, {name: c}]",
		},
		"a misspelt dependency": {
			spec: "addOns: [{name: base}, {name: a, dependsOn: [bsae]}]",
			says: `"bsae" is not defined; did you mean base?`,
		},
		"a dependency that the spoke does not get": {
			spec: "{addOns: [{name: a}, {name: b, dependsOn: [a]}], spokes: [{addOns: [{name: b}]}]}",
			says: "add-on b depends on a, which this cluster does not get",
		},
		"an invalid spokeSelector": {
			spec: "spokeSelector: {matchExpressions: [{key: a, operator: Is}]}",
			says: "spec.spokeSelector.matchExpressions[0].operator",
		},
		"an invalid stage selector": {
			spec: "addOns: [{name: a, rollout: {stages: [{clusterSelector: {matchLabels: {a: b c}}}]}}]",
			says: "spec.addOns[0].rollout.stages[0].clusterSelector.matchLabels",
		},
		"a built-in variable": {
			spec: "addOns: [{name: a, variables: [{name: CLUSTER_NAME}]}]",
			says: "is set by Slipway",
		},
		"a repeated variable": {
			spec: "spokes: [{variables: [{name: A}, {name: A}]}]",
			says: "given twice",
		},
		"an add-on's Secret under Klusterlet delivery": {
			spec: "{hub: {delivery: Klusterlet}, addOns: [{name: a, " + secret + "}]}",
			says: "secretKeyRef: needs Direct delivery",
		},
		"a spoke's Secret under Klusterlet delivery": {
			spec: "{hub: {delivery: Klusterlet}, spokes: [{" + secret + "}]}",
			says: "secretKeyRef: needs Direct delivery",
		},
		"ignored fields": {
			spec: "addOns: [{name: a, ignore: [{paths: [/spec/ports/0/port, /metadata/labels/example.com~1a]}]}]",
		},
		"an ignored path with dots": {
			spec: "addOns: [{name: a, ignore: [{paths: [spec.replicas]}]}]",
			says: "ignore[0].paths[0]: must be a JSON pointer",
		},
		"an ignored label with a slash in its key": {
			spec: "addOns: [{name: a, ignore: [{paths: [/metadata/labels/example.com/a]}]}]",
			says: "with ~1 for a slash",
		},
		"an ignored owner label": {
			spec: "addOns: [{name: a, ignore: [{paths: [/metadata/labels/slipway.dev~1hub-id]}]}]",
			says: "since Slipway sets it",
		},
		"an ignored path with a wildcard": {
			spec: "addOns: [{name: a, ignore: [{paths: ['/webhooks/*/failurePolicy']}]}]",
			says: "by its index",
		},
		"an invalid target to recreate": {
			spec: "addOns: [{name: a, recreate: [{kind: '('}]}]",
			says: "recreate[0]: ",
		},
		"ignore under Klusterlet delivery": {
			spec: "{hub: {delivery: Klusterlet}, addOns: [{name: a, ignore: [{paths: [/data]}]}]}",
			says: "ignore: needs Direct delivery",
		},
		"takeOver under Klusterlet delivery": {
			spec: "{hub: {delivery: Klusterlet}, addOns: [{name: a}], spokes: [{addOns: [{name: a, takeOver: true}]}]}",
			says: "takeOver: needs Direct delivery",
		},
		"both value and valueFrom": {
			spec: "addOns: [{name: a, variables: [{name: A, value: b, valueFrom: {secretKeyRef: {}}}]}]",
			says: "not both",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var spec fleetv1alpha1.FleetConfigSpec
			require.NoError(t, yaml.UnmarshalStrict([]byte(tc.spec), &spec))

			err := addon.CheckFleet(spec, nil).Stall()
			if tc.says == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tc.says)
			}
		})
	}
}

func TestACycleAmongDefaultsIsReportedForAnAddOnThatLeadsIntoIt(t *testing.T) {
	defaults := addon.Definitions{{Name: "a", DependsOn: []string{"b"}}, {Name: "b", DependsOn: []string{"a"}}}
	var spec fleetv1alpha1.FleetConfigSpec
	require.NoError(t, yaml.UnmarshalStrict([]byte("addOns: [{name: a, version: v2}]"), &spec))

	require.ErrorContains(t, addon.CheckFleet(spec, defaults).Stall(), "leads to a cycle: a -> b -> a")
}
