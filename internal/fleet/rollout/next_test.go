package rollout_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

var (
	v1    = addon.Assignment{Template: "v1"}
	v2    = addon.Assignment{Template: "v2"}
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	healthy   = lifecycle.Ready("")
	noNodes   = lifecycle.Outcome{State: lifecycle.StateReady, Reason: addon.ReasonNoNodes}
	unhealthy = lifecycle.Waiting(addon.ReasonUnhealthy, "no pod is ready").Outcome
	rejected  = lifecycle.Stalled("Rejected", "the cluster rejects it").Outcome
	pending   = lifecycle.Stalled(addon.ReasonPendingApproval, "it would delete a CRD").Outcome
)

// behind is a healthy cluster with nodes that has v1 and is to get v2.
func behind(name string, stage int) rollout.Member {
	return rollout.Member{
		Name:     name,
		Stage:    stage,
		Wanted:   v2,
		Enabled:  true,
		Assigned: v1,
		LastGood: v1,
		Health:   healthy,
		HasNodes: true,
	}
}

// updating is a cluster that has been assigned v2, and can roll back to v1.
func updating(name string, stage int, health lifecycle.Outcome) rollout.Member {
	m := behind(name, stage)
	m.Assigned = v2
	m.InUnfinishedRollout = true
	m.Health = health
	return m
}

func with(m rollout.Member, change func(*rollout.Member)) rollout.Member {
	change(&m)
	return m
}

func paused(m *rollout.Member) { m.Unavailable = "paused" }

func unreachable(m *rollout.Member) { m.Unavailable = "unreachable" }

func withoutNodes(m *rollout.Member) { m.HasNodes = false }

func stayingOnV1(m *rollout.Member) { m.Wanted = v1 }

func firstInstall(m *rollout.Member) { m.LastGood = addon.Assignment{} }

func fromEarlierHome(m *rollout.Member) { m.LastGood.Template = addon.InstalledTemplate }

func promoted(m *rollout.Member) {
	m.LastGood = v2
	m.InUnfinishedRollout = false
}

func unassigned(m *rollout.Member) {
	m.Assigned = addon.Assignment{}
	m.LastGood = addon.Assignment{}
}

func admitted(status fleetv1.AddOnRolloutStatus) string {
	var all []string
	for _, admission := range status.Admitted {
		all = append(all, string(admission.Action)+" "+admission.Cluster)
	}
	return strings.Join(all, ", ")
}

// step calls Next, and feeds the result back into the input, as the controller does.
func step(in *rollout.Input) fleetv1.AddOnRolloutStatus {
	result := rollout.Next(*in)
	in.Status = result.Status
	in.Timers = result.Timers
	return result.Status
}

func TestNext(t *testing.T) {
	type members = []rollout.Member
	prod := behind("prod", 1)

	for name, tc := range map[string]struct {
		canary    fleetv1.Stage
		onFailure fleetv1.FailurePolicy
		members   members
		// after is how long the members have been in this state.
		after        time.Duration
		phase        fleetv1.RolloutPhase
		admits, says string
	}{
		"the canary is updated first": {
			members: members{behind("canary", 0), prod},
			admits:  "Update canary",
		},
		"production waits for an unhealthy canary": {
			members: members{updating("canary", 0, unhealthy), prod},
			says:    "waiting for canary to be healthy",
		},
		"production follows a healthy canary": {
			members: members{updating("canary", 0, healthy), prod},
			admits:  "Update prod",
		},
		"production waits during the soak": {
			canary:  fleetv1.Stage{Soak: "5m"},
			members: members{updating("canary", 0, healthy), prod},
			after:   4 * time.Minute,
			says:    "must stay healthy for 5m",
		},
		"production follows after the soak": {
			canary:  fleetv1.Stage{Soak: "5m"},
			members: members{updating("canary", 0, healthy), prod},
			after:   5 * time.Minute,
			admits:  "Update prod",
		},
		"maxConcurrent counts unhealthy clusters": {
			canary:  fleetv1.Stage{MaxConcurrent: 2},
			members: members{updating("a", 0, unhealthy), behind("b", 0), behind("c", 0)},
			admits:  "Update b",
		},
		"a paused canary does not pass its stage": {
			members: members{with(behind("canary", 0), paused), prod},
			after:   time.Hour,
			says:    "none of its clusters has run the revision: canary (paused)",
		},
		"an unreachable canary does not pass its stage": {
			members: members{with(behind("canary", 0), unreachable), prod},
			says:    "canary (unreachable)",
		},
		"an empty stage does not pass": {
			members: members{prod},
			says:    "stage 1 has not passed: it selects no cluster",
		},
		"an empty optional stage passes": {
			canary:  fleetv1.Stage{Optional: true},
			members: members{prod},
			admits:  "Update prod",
		},
		"an optional stage with a paused canary passes": {
			canary:  fleetv1.Stage{Optional: true},
			members: members{with(behind("canary", 0), paused), prod},
			admits:  "Update prod",
		},
		"a canary on another version does not pass its stage": {
			members: members{with(behind("canary", 0), stayingOnV1), prod},
			says:    "canary runs another version than prod is to get",
		},
		"one healthy canary is enough if the other is paused": {
			members: members{updating("a", 0, healthy), with(behind("b", 0), paused), prod},
			admits:  "Update prod",
		},
		"a canary without nodes does not pass its stage": {
			members: members{updating("canary", 0, noNodes), prod},
			says:    "no nodes to run its workloads on canary, and there are on prod",
		},
		"a canary without nodes passes if no cluster has any": {
			members: members{updating("canary", 0, noNodes), with(prod, withoutNodes)},
			admits:  "Update prod",
		},
		"waiting for an approval never times out": {
			members: members{updating("canary", 0, pending), prod},
			after:   time.Hour,
			says:    "a deletion on canary to be approved",
		},
		"the revision is promoted after the last stage": {
			members: members{updating("canary", 0, healthy), updating("prod", 1, healthy)},
			admits:  "Promote canary, Promote prod",
		},
		"the rollout is complete after the promotion": {
			members: members{with(updating("prod", 1, healthy), promoted)},
			phase:   fleetv1.RolloutComplete,
		},
		"a new cluster installs a promoted revision at once": {
			members: members{with(updating("canary", 0, healthy), promoted), with(prod, unassigned)},
			phase:   fleetv1.RolloutComplete,
			admits:  "Install prod",
		},
		"a new cluster is installed during a rollout": {
			members: members{updating("canary", 0, unhealthy), with(prod, unassigned)},
			admits:  "Install prod",
		},
		"a rejection halts the rollout": {
			members: members{updating("canary", 0, rejected), prod},
			phase:   fleetv1.RolloutHalted,
			says:    "failed on canary: the cluster rejects it",
		},
		"the timeout halts the rollout": {
			members: members{updating("canary", 0, unhealthy), prod},
			after:   11 * time.Minute,
			phase:   fleetv1.RolloutHalted,
			says:    "not healthy after 10m0s",
		},
		"a rollback covers every updated cluster": {
			onFailure: fleetv1.Rollback,
			members:   members{updating("canary", 0, healthy), updating("prod", 1, rejected)},
			phase:     fleetv1.RolloutRollingBack,
			admits:    "RollBack canary, RollBack prod",
		},
		"a first install is not rolled back": {
			onFailure: fleetv1.Rollback,
			members:   members{with(updating("canary", 0, rejected), firstInstall)},
			phase:     fleetv1.RolloutHalted,
		},
		"a rollback returns to what an earlier home installed": {
			onFailure: fleetv1.Rollback,
			members:   members{with(updating("canary", 0, rejected), fromEarlierHome)},
			phase:     fleetv1.RolloutRollingBack,
			admits:    "RollBack canary",
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := fleetv1.Rollout{Stages: []fleetv1.Stage{tc.canary}, OnFailure: tc.onFailure}
			in := rollout.Input{Spec: spec, InputHash: "1", Members: tc.members, Now: start}
			step(&in)
			in.Now = start.Add(tc.after)
			status := step(&in)

			require.Equal(t, cmp.Or(tc.phase, fleetv1.RolloutProgressing), status.Phase, status.Message)
			require.Equal(t, tc.admits, admitted(status), status.Message)
			require.Contains(t, status.Message, tc.says)
		})
	}
}

func TestARetryClearsAFailureAndIgnoresTheOldHealth(t *testing.T) {
	in := rollout.Input{InputHash: "1", Members: []rollout.Member{updating("canary", 0, rejected)}, Now: start}
	require.Equal(t, fleetv1.RolloutHalted, step(&in).Phase)
	require.Equal(t, fleetv1.RolloutHalted, step(&in).Phase)

	in.InputHash = "2"
	for range 2 {
		require.Equal(t, "Retry canary", admitted(step(&in)))
		require.Equal(t, fleetv1.RolloutProgressing, in.Status.Phase)
	}

	// Once the cluster has the request, its health counts again.
	in.Members[0].Request = in.Status.Admitted[0].Revision
	require.Equal(t, fleetv1.RolloutHalted, step(&in).Phase)
}

func TestASoakRestartsAfterAClusterWasUnhealthy(t *testing.T) {
	spec := fleetv1.Rollout{Stages: []fleetv1.Stage{{Soak: "5m"}}}
	in := rollout.Input{Spec: spec, Members: []rollout.Member{updating("canary", 0, healthy), behind("prod", 1)}}
	healthByMinute := []lifecycle.Outcome{healthy, unhealthy, healthy, healthy, healthy, healthy, healthy, healthy}

	for minute, health := range healthByMinute {
		in.Members[0].Health = health
		in.Now = start.Add(time.Duration(minute) * time.Minute)
		require.Equal(t, minute == 7, admitted(step(&in)) == "Update prod", minute)
	}
}

func TestARollbackTimesOutOnlyAfterTheLastGoodRevisionIsAssigned(t *testing.T) {
	spec := fleetv1.Rollout{OnFailure: fleetv1.Rollback}
	in := rollout.Input{Spec: spec, Members: []rollout.Member{updating("canary", 0, rejected)}, Now: start}
	step(&in)
	in.Now = in.Now.Add(time.Hour)
	require.Equal(t, "RollBack canary", admitted(step(&in)))
	require.Equal(t, fleetv1.RolloutRollingBack, in.Status.Phase)

	in.Members[0].Assigned = v1
	in.Members[0].Health = unhealthy
	require.Equal(t, fleetv1.RolloutRollingBack, step(&in).Phase)

	in.Now = in.Now.Add(11 * time.Minute)
	require.Equal(t, fleetv1.RolloutRolledBack, step(&in).Phase)
	require.Contains(t, in.Status.Message, "canary is not yet healthy again")
}

func TestTheImplicitLastStageCountsOnlyIfItHasClusters(t *testing.T) {
	in := rollout.Input{
		Spec:    fleetv1.Rollout{Stages: []fleetv1.Stage{{}, {}}},
		Members: []rollout.Member{behind("canary", 0), behind("prod", 1)},
	}
	require.Contains(t, rollout.Describe(step(&in).RolloutProgress), "stage 1 of 2")

	in.Members = append(in.Members, behind("unselected", 2))
	require.Contains(t, rollout.Describe(step(&in).RolloutProgress), "stage 1 of 3")
}

func TestARolloutChecksAgainWhileAClusterHasNotBeenCheckedSinceARestart(t *testing.T) {
	promoted := with(updating("canary", 0, lifecycle.NotObserved), func(m *rollout.Member) {
		m.LastGood = v2
		m.InUnfinishedRollout = false
	})
	in := rollout.Input{Spec: fleetv1.Rollout{Stages: []fleetv1.Stage{{}}}}

	for _, prod := range []rollout.Member{behind("prod", 1), updating("prod", 1, healthy)} {
		in.Members = []rollout.Member{promoted, prod}
		next := rollout.Next(in)
		require.Contains(t, next.Status.Message, "stage 1 has not passed")
		require.Equal(t, time.Second, next.Recheck)
	}

	in.Members[0].Health = unhealthy
	require.Zero(t, rollout.Next(in).Recheck, "a change of health is an event")
}

func TestThousandsOfClustersAreAdmittedInPartsAndUnavailableOnesHoldUpNone(t *testing.T) {
	in := rollout.Input{Now: start}
	in.Status.Passed = 1
	for i := range 3500 {
		m := updating(fmt.Sprintf("spoke-%04d", i), 0, healthy)
		if i < 1200 {
			unreachable(&m)
		}
		in.Members = append(in.Members, m)
	}

	for range 3 {
		status := step(&in)
		require.Equal(t, fleetv1.RolloutProgressing, status.Phase)
		require.Len(t, status.Admitted, 1000)
		for i, m := range in.Members {
			if m.Unavailable == "" && rollout.AdmissionOf(status, m.Name).Action == fleetv1.AdmitPromote {
				promoted(&in.Members[i])
			}
		}
	}
	require.Equal(t, fleetv1.RolloutComplete, step(&in).Phase)
}
