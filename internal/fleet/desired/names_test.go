package desired_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestFleetsThatShareAClusterGetSpokesOfTheirOwn(t *testing.T) {
	const prod = "spokes: [{name: prod, clusterRef: {name: prod}}]"
	for name, tc := range map[string]struct {
		// b is the spec of the second fleet.
		b string
		// existing and want hold the fleet of each Spoke.
		existing, want map[string]string
	}{
		"the first by name keeps the plain name": {
			b:    "addOns: [{name: b}], " + prod,
			want: map[string]string{"prod": "a", "prod-b": "b"},
		},
		"unless the other has it": {
			b:        "addOns: [{name: b}], " + prod,
			existing: map[string]string{"prod": "b"},
			want:     map[string]string{"prod": "b", "prod-a": "a"},
		},
		"a Spoke is not renamed when the other fleet leaves": {
			b:        "addOns: [{name: b}]",
			existing: map[string]string{"prod-a": "a"},
			want:     map[string]string{"prod-a": "a"},
		},
		"another cluster under the same name is refused": {
			b: "addOns: [{name: b}], spokes: [{name: prod, clusterRef: {name: other}}]",
		},
		"so is a copy of the fleet": {b: "addOns: [{name: a}], " + prod},
	} {
		t.Run(name, func(t *testing.T) {
			fleets := desired.Fleets{
				Configs: map[desired.Key]*fleetv1alpha1.FleetConfig{
					key("a"): fleetConfig(t, "a", "addOns: [{name: a}], "+prod),
					key("b"): fleetConfig(t, "b", tc.b),
				},
				Spokes: map[desired.Key]*fleetv1.Spoke{},
			}
			for spokeName, owner := range tc.existing {
				fleet := fleets.Configs[key(owner)]
				spoke := parse[fleetv1.Spoke](t, "{metadata: {namespace: 'n', name: "+spokeName+"}}")
				spoke.Labels = objectmeta.Owner{HubID: "hub", Namespace: "n", Name: owner}.Labels()
				spoke.Spec = desired.SpokeSpecOf(fleet, fleet.Spec.Spokes[0], spokeName)
				fleets.Spokes[key(spokeName)] = spoke
			}

			expansion := desired.Expand(fleets)
			if tc.want == nil {
				require.NotEmpty(t, expansion.Refusals)
				return
			}
			require.Empty(t, expansion.Refusals)
			require.Empty(t, expansion.Leaving)
			got := map[string]string{}
			for at, spoke := range expansion.Spokes {
				got[at.Name] = spoke.Spec.HubRef.Name
			}
			require.Equal(t, tc.want, got)
		})
	}
}
