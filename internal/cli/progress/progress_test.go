package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func step(name string, state lifecycle.State, message string) status.Step {
	return status.Step{Name: name, State: state, Message: message}
}

func TestALogShowsChangesAndNeverFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		display := Start(&out)
		steady := step("steady", lifecycle.StateReady, "")
		display.Show(steady, step("dev", lifecycle.StateWaiting, "brief"))
		display.Show(steady, step("dev", lifecycle.StateWaiting, "slow\x1b[2J"))
		time.Sleep(35 * time.Second) //nolint:forbidigo // It moves the fake clock, and takes no time.
		display.Show(steady, step("dev", lifecycle.StateRetrying, "refused"))
		display.Show(steady, step("dev", lifecycle.StateReady, ""))
		display.Close()
		require.Equal(t, `[   0s] dev: slow [2J
[  30s] still waiting for dev: slow [2J
[  35s] dev: retrying: refused
[  35s] dev: ready
`, out.String())
	})
}

func TestATerminalIsRedrawnWithinItsSize(t *testing.T) {
	var out strings.Builder
	display := &Display{out: &out, start: time.Now().Add(time.Hour), size: func() (int, int) { return 16, 4 }}
	display.Show(
		step("a", lifecycle.StateReady, ""),
		step("b", lifecycle.StateReady, ""),
		step("c", lifecycle.StateWaiting, "a long cause of waiting"),
	)
	display.Clear()
	require.Equal(t, "· c: a long ca…\n  2 of 3 done,…\n\x1b[2A\r\x1b[J", out.String())
}
