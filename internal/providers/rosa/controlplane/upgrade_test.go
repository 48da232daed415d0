package controlplane_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const policies = "POST /clusters/control_plane/upgrade_policies"

func TestUpgradesAcknowledgeGatesOnlyAsAllowed(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Declare("")
	r.Await(ready)
	r.Writes()

	r.Declare("version: 4.17.0")
	r.Await(stalled, "cannot go back to 4.17.0")
	r.Declare("version: 4.20.0")
	r.Await(stalled, "the channel stable-4.20", "one minor version at a time")
	r.Declare("version: 4.19.100")
	r.Await(stalled, "not an available upgrade", "where the choices are")
	require.NotContains(t, r.Writes(), "PATCH /clusters", "a version that does not exist has changed the channel")
	r.Declare("version: 4.19.0")
	r.Await(stalled, "OpenShift 4.19 removes APIs", "https://docs.simulated.invalid/4.19", "Acknowledge")
	writes := slices.Collect(maps.Keys(r.Writes()))
	require.ElementsMatch(t, []string{"PATCH /clusters", policies + "?dryRun=true"}, writes)
	require.Contains(t, r.Hub.ConditionTypes(t, r.ControlPlane), "Available")

	// Setting the version back cancels an upgrade that has not started.
	r.Freeze(true)
	r.Declare("version: 4.18.2")
	r.Await(waiting, "upgrading to 4.18.2: pending")
	require.Contains(t, r.Hub.ConditionTypes(t, r.ControlPlane), "ROSAControlPlaneUpgrading")
	r.Declare("version: 4.18.1")
	r.Await(ready, "4.18.1")
	r.RequireWrites(map[string]string{
		policies + "?dryRun=true": "",
		policies:                  "",
		"DELETE /clusters/control_plane/upgrade_policies": "",
	})

	r.SetBehavior(func(behavior *rosa.Behavior) {
		behavior.Frozen = false
		behavior.FailUpgrades = true
	})
	r.Declare("version: 4.19.0, versionGate: Acknowledge")
	r.Await(stalled, "the upgrade to 4.19.0 has failed: a node could not be drained")
	r.RequireWrites(map[string]string{
		policies + "?dryRun=true":        "",
		"POST /clusters/gate_agreements": "{version_gate: {id: gate-4.19}} --- {version_gate: {id: sts-gate-4.19}}",
		policies:                         "",
	})

	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.FailUpgrades = false })
	r.Ask(r.ControlPlane)
	r.Await(ready, "4.19.0")
	require.Equal(t, "WaitForAcknowledge", r.Hub.Field(t, r.ControlPlane, "spec", "versionGate"))

	// An Acknowledge that was left in the file acknowledges no gate that the user has not seen.
	r.Writes()
	r.Declare("version: 4.20.0, versionGate: Acknowledge")
	r.Await(stalled, "OpenShift 4.20 removes APIs")
	require.NotContains(t, r.Writes(), "POST /clusters/gate_agreements")
	r.Declare("version: 4.20.0, versionGate: Acknowledge")
	r.Await(ready, "4.20.0")

	r.Declare("version: 4.21.0, versionGate: AlwaysAcknowledge")
	r.Await(ready, "4.21.0")
	require.Equal(t, "AlwaysAcknowledge", r.Hub.Field(t, r.ControlPlane, "spec", "versionGate"))
	r.Teardown()
}

// readyWithLag returns a ready cluster in a service that shows a change later than Slipway looks for it.
func readyWithLag(t *testing.T, fields string) *testenv.ROSA {
	t.Helper()
	r := testenv.NewROSA(t)
	r.Declare(fields)
	r.Await(ready)
	r.Writes()
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.Lag = 2 * time.Second })
	return r
}

func TestAMinorUpgradeNeedsTheNextChannel(t *testing.T) {
	r := readyWithLag(t, "channel: stable-4.18")
	r.Declare("version: 4.19.0, channel: stable-4.18")
	r.Await(stalled, "set spec.channel to stable-4.19")
	r.RequireWrites(nil)

	r.Declare("version: 4.19.0, versionGate: AlwaysAcknowledge")
	r.Await(ready, "4.19.0")
	writes := r.Writes()
	require.Equal(t, []string{`{"kind":"Cluster","channel":"stable-4.19"}`}, writes["PATCH /clusters"])
	require.Len(t, writes[policies+"?dryRun=true"], 1, "it has not waited for the channel to offer the version")
	r.Teardown()
}

func TestAnUpgradeWhosePolicyIsGoneIsNotScheduledAgain(t *testing.T) {
	r := readyWithLag(t, "")
	r.Declare("version: 4.18.2")
	r.Await(ready, "4.18.2")
	r.RequireWrites(map[string]string{policies + "?dryRun=true": "", policies: ""})
	r.Teardown()
}

func TestAnUpgradeByRedHatLeavesTheClusterReady(t *testing.T) {
	r := readyWithLag(t, "channel: stable-4.18")
	require.NoError(t, r.Hub.Simulator.ROSA.ForceUpgrade(r.ID, "4.19.7"))
	r.Ask(r.ControlPlane)
	r.Await(ready, "OpenShift 4.19.7 is serving, ahead of spec.version 4.18.1")

	r.Declare("version: 4.19.0, channel: stable-4.18")
	r.Await(stalled, "cannot go back to 4.19.0")
	r.Declare("channel: stable-4.18")
	r.Await(ready, "ahead of spec.version 4.18.1")
	r.RequireWrites(nil)
	r.Teardown()
}
