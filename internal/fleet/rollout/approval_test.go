package rollout_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// atSecondStage has a healthy canary with the new revision, and prod without it.
func atSecondStage(second fleetv1.Stage) *rollout.Input {
	return &rollout.Input{
		Name:      "app",
		InputHash: "inputs",
		Spec:      fleetv1.Rollout{Stages: []fleetv1.Stage{{}, second}},
		Members:   []rollout.Member{updating("canary", 0, healthy), behind("prod", 1)},
		Now:       start,
	}
}

func TestAnApprovalIsForOneRevisionAndOneStage(t *testing.T) {
	v3 := addon.Assignment{Template: "v3"}
	for name, tc := range map[string]struct {
		change func(*rollout.Input)
		admits string
	}{
		"nothing changes": {func(*rollout.Input) {}, "Update prod"},
		"a cluster joins that gets the same": {
			func(in *rollout.Input) { in.Members = append(in.Members, behind("second", 1)) },
			"Update prod, Update second",
		},
		"the canary is not known for a moment": {func(in *rollout.Input) {
			in.Members[0].Health = lifecycle.NotObserved
			step(in)
			in.Members[0].Health = healthy
		}, "Update prod"},
		"the stage's values change": {func(in *rollout.Input) { in.Members[1].Wanted.Values = "other" }, ""},
		"the stage's selector changes": {
			func(in *rollout.Input) { in.Spec.Stages[1].ClusterSelector = &metav1.LabelSelector{} }, "",
		},
		"another revision comes, and then the same again": {func(in *rollout.Input) {
			in.Members[1].Wanted = v3
			step(in)
			in.Members[1].Wanted = v2
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := atSecondStage(fleetv1.Stage{Approval: fleetv1.ApprovalManual})
			asked := step(in)
			require.Empty(t, admitted(asked))
			require.Equal(t, "waiting for stage 2 to be approved; run `slipway approve app`", asked.Message)
			in.Now = start.Add(30 * 24 * time.Hour)
			require.Equal(t, asked, step(in), "waiting for a person is no failure, and writes nothing")

			in.Approval = asked.PendingApproval.ID + " the reviewer"
			tc.change(in)
			after := step(in)
			require.Equal(t, tc.admits, admitted(after))
			if tc.admits == "" {
				require.NotEqual(t, asked.PendingApproval.ID, after.PendingApproval.ID)
				require.Empty(t, after.Approvals)
				return
			}
			require.Nil(t, after.PendingApproval)
			require.Equal(t, "the reviewer", after.Approvals[0].By)
		})
	}
}

func TestANewClusterGetsOnlyWhatItsManualStageHasHad(t *testing.T) {
	in := atSecondStage(fleetv1.Stage{Approval: fleetv1.ApprovalManual})
	promoted(&in.Members[0])
	unassigned(&in.Members[1])
	asked := step(in)
	require.Empty(t, admitted(asked))
	require.NotNil(t, asked.PendingApproval)

	in.Members = append(in.Members, with(updating("running", 1, healthy), promoted))
	require.Equal(t, "Install prod", admitted(step(in)))
}

func TestARevisionThatIsRolledBackGoesNoFurther(t *testing.T) {
	in := atSecondStage(fleetv1.Stage{})
	in.Members = append(in.Members, with(behind("second-canary", 0), func(m *rollout.Member) {
		m.RolledBack = true
		m.Unavailable = "rolled back"
	}))
	held := step(in)
	require.Empty(t, admitted(held))
	report := rollout.ClusterReport(&fleetv1.AddOnRollout{Status: held}, "inputs", rollout.ClusterState{Behind: true})
	require.Equal(t, addon.ReasonHeldByRollback, report.Reason)
	require.Contains(t, report.Message, "waiting to update prod while second-canary is rolled back")

	in.Members[2] = updating("second-canary", 0, healthy)
	require.Equal(t, "Update prod", admitted(step(in)))
}

func TestWindows(t *testing.T) {
	at := func(hour string) fleetv1.Windows {
		return fleetv1.Windows{{Schedule: "0 " + hour + " * * *", Duration: "2h"}}
	}
	in := atSecondStage(fleetv1.Stage{Windows: at("3")})
	in.Members = append(in.Members, with(behind("late", 1), func(m *rollout.Member) { m.Windows = at("4") }))
	closed := step(in)
	require.Empty(t, admitted(closed))
	require.Equal(t, start.Add(3*time.Hour), closed.NextWindow.Time)
	require.Contains(t, closed.Message, "opens on Tue 2030-01-01 at 03:00 UTC")

	object := &fleetv1.AddOnRollout{Status: closed}
	prod := rollout.ClusterState{Name: "prod", Behind: true, Health: healthy}
	require.Equal(t, addon.ReasonWindowClosed, rollout.ClusterReport(object, "inputs", prod).Reason)
	require.Equal(t, "RollingOut", rollout.ClusterReport(object, "newer inputs", prod).Reason)

	in.Now = start.Add(3 * time.Hour)
	open := step(in)
	require.Equal(t, "Update prod", admitted(open))
	require.Empty(t, open.WaitsWith, "something is under way")

	t.Log("A rollback does not wait.")
	in.Now = start.Add(12 * time.Hour)
	in.Spec.OnFailure = fleetv1.Rollback
	in.Members[1] = updating("prod", 1, rejected)
	require.Equal(t, "RollBack canary, RollBack prod", admitted(step(in)))
}

func TestANewHomeNeedsNoApprovalForWhatIsInstalled(t *testing.T) {
	never := fleetv1.Windows{{Schedule: "0 12 * * *", Duration: "1m"}}
	in := atSecondStage(fleetv1.Stage{Approval: fleetv1.ApprovalManual, Windows: never})
	firstInstall(&in.Members[0])
	unassigned(&in.Members[1])
	require.Empty(t, admitted(step(in)))
	in.Members[1].Installed = true
	require.Equal(t, "Update prod", admitted(step(in)))
}
