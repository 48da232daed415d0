package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
)

func fromStdin(text string) manifest.Input {
	return manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)}
}

func withValue(value string) string {
	return fleet + `spec:
  addOns:
  - name: app
    helm: {chart: https://charts.invalid/app.tgz, values: {a: "{{V}}", variables: [{value: 1.10}]}}
    variables:
    - name: V
      value: ` + value + "\n"
}

func TestAVariableKeepsItsTypeAndText(t *testing.T) {
	for written, want := range map[string]fleetv1.VariableValue{
		"false":            {Text: "false", Type: fleetv1.VariableBoolean},
		"0":                {Text: "0", Type: fleetv1.VariableNumber},
		"-2.5":             {Text: "-2.5", Type: fleetv1.VariableNumber},
		"9007199254740993": {Text: "9007199254740993", Type: fleetv1.VariableNumber},
		`"false"`:          {Text: "false"},
		`"1.10"`:           {Text: "1.10"},
		"2024-01-01":       {Text: "2024-01-01"},
		"12:30":            {Text: "12:30"},
		"":                 {},
	} {
		set, err := manifest.Read(fromStdin(withValue(written)))
		require.NoError(t, err, written)
		config := manifest.As[fleetv1alpha1.FleetConfig](set.Objects[0].Unstructured)
		assert.Equal(t, want, config.Spec.AddOns[0].Variables[0].Value)
	}
}

func TestAValueThatYAMLWouldChangeIsRefused(t *testing.T) {
	const at = "standard input:10: document 1 (FleetConfig fleet): spec.addOns[0].variables[0].value: "
	const inexact = "1.10 1.0 0755 089 1e3 0x1F 1_000 +1 .5 yes No off True 123456789012345678901234"
	for _, written := range strings.Fields(inexact) {
		found := problems(t, fromStdin(withValue(written)))
		require.Len(t, found, 1, written)
		assert.Contains(t, found[0], at+"YAML would change how this is written; quote it")
	}
	for _, written := range []string{"[a]", "{a: b}"} {
		assert.Equal(t, []string{at + "must be a string, a number or a boolean; quote it"},
			problems(t, fromStdin(withValue(written))))
	}
}

func TestAValueThatYAMLWouldChangeIsFoundBehindAliasesAndInLists(t *testing.T) {
	found := problems(t, fromStdin(`apiVersion: v1
kind: List
items:
- apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
  kind: FleetConfig
  metadata: {name: fleet}
  spec:
    spokes:
    - {name: a, clusterRef: {name: a}, variables: &shared [&version {name: V, value: 1.10}]}
    - {name: b, clusterRef: {name: b}, variables: *shared}
    - {name: c, clusterRef: {name: c}, variables: [{<<: *version, name: W}]}
    - {name: d, clusterRef: {name: d}, variables: [{<<: *version, value: 1.1}]}
`))
	require.Len(t, found, 3)
	for i, spoke := range []string{"0", "1", "2"} {
		assert.Contains(t, found[i], "spec.spokes["+spoke+"].variables[0].value: YAML would change")
	}
}
