package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestOnlyALastingStallEndsAWait(t *testing.T) {
	start := time.Now()
	var timer stallTimer
	for _, poll := range []struct {
		second int
		state  lifecycle.State
		fails  bool
	}{
		{0, lifecycle.StateStalled, false},
		{2, lifecycle.StateStalled, false},
		{3, lifecycle.StateRetrying, false},
		{4, lifecycle.StateStalled, false},
		{7, lifecycle.StatePaused, true},
	} {
		now := start.Add(time.Duration(poll.second) * time.Second)
		err := timer.check([]status.Step{{Name: "dev", State: poll.state}}, now)
		assert.Equal(t, poll.fails, err != nil, "after %d seconds", poll.second)
	}
}

func TestPollingSlowsDownOnlyForAHubThatStaysSlow(t *testing.T) {
	var throttle pollThrottle
	for _, poll := range []struct{ took, pause time.Duration }{
		{10 * time.Millisecond, 40 * time.Millisecond},
		{time.Second, 40 * time.Millisecond},
		{time.Minute, 40 * time.Millisecond},
		{time.Minute, 4 * time.Second},
		{time.Minute, 5 * time.Second},
	} {
		assert.Equal(t, poll.pause, throttle.pauseAfter(poll.took))
	}
}
