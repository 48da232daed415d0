package status

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestAFailedRolloutStallsExactlyOneStep(t *testing.T) {
	untouched := Cluster{
		Status: Status{Name: "prod", State: lifecycle.StateReady},
		AddOns: []fleetv1.SpokeAddOnStatus{{Name: "web", State: fleetv1.AddOnAvailable, RolloutFailure: "the cause"}},
	}
	failed := Status{State: lifecycle.StateStalled, Reason: addon.ReasonRolloutFailed, Message: "add-on web: the cause"}

	for name, overview := range map[string]Overview{
		"the failed cluster is listed": {Clusters: []Cluster{{Status: failed}, untouched, untouched}},
		"only its fleet is listed":     {Clusters: []Cluster{untouched}, Fleets: []Fleet{{Status: failed}}},
		"neither is listed":            {Clusters: []Cluster{untouched, untouched}},
	} {
		overview.Hub.Running = true
		require.False(t, overview.isReady(), name)

		isReady := func(step Step) bool { return step.State == lifecycle.StateReady }
		pending := slices.DeleteFunc(overview.Steps(), isReady)
		require.Len(t, pending, 1, name)
		require.Equal(t, lifecycle.StateStalled, pending[0].State, name)
		require.Equal(t, failed.Message, pending[0].Message, name)
	}
}
