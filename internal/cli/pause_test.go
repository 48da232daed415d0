package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestWhenAStatusShowsAPauseOrAResume(t *testing.T) {
	tests := map[string]struct {
		cluster lifecycle.State
		// addOn is the state of the add-on that is the subject. If it is empty, the cluster is the subject.
		addOn         fleetv1.AddOnState
		pause, resume bool
	}{
		"a ready cluster":         {cluster: lifecycle.StateReady, resume: true},
		"a paused cluster":        {cluster: lifecycle.StatePaused, pause: true},
		"a stalled cluster":       {cluster: lifecycle.StateStalled, pause: true, resume: true},
		"an available add-on":     {cluster: lifecycle.StateReady, addOn: fleetv1.AddOnAvailable, resume: true},
		"an add-on without nodes": {cluster: lifecycle.StateReady, addOn: fleetv1.AddOnNoNodes, resume: true},
		"a paused add-on":         {cluster: lifecycle.StateReady, addOn: fleetv1.AddOnPaused, pause: true},
		"an add-on of a failing cluster": {
			cluster: lifecycle.StateRetrying, addOn: fleetv1.AddOnAvailable, pause: true, resume: true,
		},
	}
	for name, test := range tests {
		cluster := status.Cluster{Status: status.Status{State: test.cluster}}
		addOn := ""
		if test.addOn != "" {
			addOn = "ingress"
			cluster.AddOns = []fleetv1.SpokeAddOnStatus{{Name: addOn, State: test.addOn}}
		}
		assert.Equal(t, test.pause, showsPause(cluster, addOn), name)
		assert.Equal(t, test.resume, showsResume(cluster, addOn), name)
	}
}
