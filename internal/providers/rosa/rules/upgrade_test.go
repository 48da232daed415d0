package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

const (
	v17 = "4.17.0"
	v18 = "4.18.0"
	v19 = "4.19.0"
	v20 = "4.20.0"
)

func TestUpToDate(t *testing.T) {
	for name, test := range map[string]struct {
		wanted, accepted, scheduled string
		want                        bool
		wantErr                     string
	}{
		"the wanted version runs":             {wanted: v18, want: true},
		"no version is wanted":                {want: true},
		"the scheduled upgrade has finished":  {wanted: v18, scheduled: v18, want: true},
		"a newer version is wanted":           {wanted: v19},
		"the version was set back":            {wanted: v18, scheduled: v19},
		"upgraded by Red Hat":                 {wanted: v17, accepted: v17, want: true},
		"upgraded past a scheduled version":   {wanted: v17, accepted: v17, scheduled: v17, want: true},
		"a new object of an upgraded cluster": {wanted: v17, want: true},
		"a downgrade":                         {wanted: v17, accepted: v18, wantErr: "Stalled/CannotDowngrade"},
	} {
		t.Run(name, func(t *testing.T) {
			upgrade := rules.Upgrade{Running: v18, Wanted: test.wanted, Accepted: test.accepted}
			upgrade.Scheduled = test.scheduled
			got, err := rules.UpToDate(upgrade)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestNextUpgradeStep(t *testing.T) {
	type policies = []redhat.UpgradePolicy
	toV19 := rules.Upgrade{Running: v18, Wanted: v19, Scheduled: v19}
	retry := rules.Upgrade{Running: v18, Wanted: v19, Scheduled: v19, RetryRequested: true}
	setBack := rules.Upgrade{Running: v18, Wanted: v18, Scheduled: v19}
	retargeted := rules.Upgrade{Running: v18, Wanted: v20, Scheduled: v19}

	for name, test := range map[string]struct {
		upgrade  rules.Upgrade
		policies policies
		want     rules.UpgradeAction
		wantErr  string
	}{
		"no policy yet": {upgrade: toV19, want: rules.ScheduleUpgrade},
		"pending": {
			upgrade:  toV19,
			policies: policies{{Version: v19, State: "pending"}},
			wantErr:  "Waiting/Upgrading: upgrading to 4.19.0: pending",
		},
		"delayed": {
			upgrade:  toV19,
			policies: policies{{Version: v19, State: "delayed", Description: "draining"}},
			wantErr:  "upgrading to 4.19.0: delayed: draining",
		},
		"completed, before the cluster shows it": {
			upgrade:  toV19,
			policies: policies{{Version: v19, State: "failed"}, {Version: v19, State: "completed"}},
			wantErr:  "Waiting/Upgrading: upgrading to 4.19.0: completed",
		},
		"failed": {
			upgrade:  toV19,
			policies: policies{{Version: v19, State: "failed"}},
			wantErr:  "Stalled/UpgradeFailed",
		},
		"failed, and the user retries": {
			upgrade:  retry,
			policies: policies{{Version: v19, State: "failed"}},
			want:     rules.ScheduleUpgrade,
		},
		"finished policies that do not matter": {
			upgrade:  toV19,
			policies: policies{{Version: v20, State: "failed"}, {Version: v19, State: redhat.UpgradeCancelled}},
			want:     rules.ScheduleUpgrade,
		},
		"an idle recurring policy": {
			upgrade:  toV19,
			policies: policies{{State: "pending", Recurring: true}},
			want:     rules.ScheduleUpgrade,
		},
		"set back before the start": {
			upgrade:  setBack,
			policies: policies{{ID: "own", Version: v19, State: "scheduled"}},
			want:     rules.CancelUpgrade,
		},
		"set to another version before the start": {
			upgrade:  retargeted,
			policies: policies{{ID: "own", Version: v19, State: "pending"}},
			want:     rules.CancelUpgrade,
		},
		"set back after the start": {
			upgrade:  setBack,
			policies: policies{{Version: v19, State: "started"}},
			wantErr:  "upgrading to 4.19.0: started",
		},
		"set back, and cancelled": {upgrade: setBack, want: rules.FinishUpgrade},
		"somebody else's policy is not cancelled": {
			upgrade:  toV19,
			policies: policies{{Version: v20, State: "pending"}},
			wantErr:  "upgrading to 4.20.0: pending",
		},
		"a forced upgrade is not cancelled": {
			upgrade:  setBack,
			policies: policies{{Version: v19, State: "pending", Forced: true}},
			wantErr:  "upgrading to 4.19.0: pending",
		},
		"the policy has just disappeared": {
			upgrade: rules.Upgrade{Running: v18, Wanted: v19, Scheduled: v19, MayHaveFinished: true},
			wantErr: "waiting for the new version to show",
		},
		"the policy of a second try has just disappeared": {
			upgrade: rules.Upgrade{
				Running: v18, Wanted: v19, Scheduled: v19, MayHaveFinished: true, RetriedPolicy: "first",
			},
			policies: policies{{ID: "first", Version: v19, State: "failed"}},
			wantErr:  "waiting for the new version to show",
		},
		"a recurring policy is not cancelled": {
			upgrade:  setBack,
			policies: policies{{Version: v19, State: "pending", Recurring: true}},
			wantErr:  "upgrading to 4.19.0: pending",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.NextUpgradeStep(test.upgrade, test.policies)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got.Action)
			require.Equal(t, test.want == rules.CancelUpgrade, got.Policy.ID == "own")
		})
	}
}

func TestAPolicyThatDisappearsIsWaitedForOnlyAWhile(t *testing.T) {
	listed := []redhat.UpgradePolicy{{Version: v19, State: "started"}}
	stored := rules.TrackPolicy(record.Record{ScheduledVersion: v19}, nil, now)
	require.False(t, rules.MayHaveFinished(stored, now), "it may never have been sent")

	stored = rules.TrackPolicy(stored, listed, now)
	stored = rules.TrackPolicy(stored, nil, now)
	stored = rules.TrackPolicy(stored, nil, now.Add(4*time.Minute))
	require.True(t, rules.MayHaveFinished(stored, now.Add(4*time.Minute)))
	require.False(t, rules.MayHaveFinished(stored, now.Add(6*time.Minute)))
}

func TestCheckGates(t *testing.T) {
	gates := []redhat.Gate{{Description: "APIs\n removed", Documentation: "https://docs"}, {Warning: "Mind IAM"}}
	const refusal = "to agree to this: APIs removed https://docs; Mind IAM"
	for setting, wantErr := range map[rosav1.VersionGate]string{
		"":                        refusal,
		rosav1.WaitForAcknowledge: refusal,
		rosav1.Acknowledge:        "",
		rosav1.AlwaysAcknowledge:  "",
	} {
		requireError(t, wantErr, rules.CheckGates(setting, gates))
	}
}

func TestIsStaleAcknowledgement(t *testing.T) {
	usedBefore := record.Record{AcknowledgeUsedUp: true, GatesShownFor: v18}
	shownAgain := record.Record{AcknowledgeUsedUp: true, GatesShownFor: v19}
	for name, test := range map[string]struct {
		gate   rosav1.VersionGate
		wanted string
		record record.Record
		want   bool
	}{
		"left from an earlier upgrade": {gate: rosav1.Acknowledge, wanted: v19, record: usedBefore, want: true},
		"the first upgrade":            {gate: rosav1.Acknowledge, wanted: v19},
		"the new gates were shown":     {gate: rosav1.Acknowledge, wanted: v19, record: shownAgain},
		"no upgrade is wanted":         {gate: rosav1.Acknowledge, wanted: v18, record: usedBefore},
		"AlwaysAcknowledge":            {gate: rosav1.AlwaysAcknowledge, wanted: v19, record: usedBefore},
	} {
		t.Run(name, func(t *testing.T) {
			spec := rosav1.ROSAControlPlaneSpec{Version: test.wanted, VersionGate: test.gate}
			require.Equal(t, test.want, rules.IsStaleAcknowledgement(spec, v18, test.record))
		})
	}
}

func TestCheckPoolVersion(t *testing.T) {
	for name, test := range map[string]struct{ pool, controlPlaneWants, wantErr string }{
		"no version":                  {controlPlaneWants: v18},
		"the same version":            {pool: v18, controlPlaneWants: v18},
		"two minor versions behind":   {pool: "4.16.0", controlPlaneWants: v18},
		"three minor versions behind": {pool: "4.15.9", controlPlaneWants: v18, wantErr: "Stalled/BadVersion"},
		"ahead":                       {pool: v19, controlPlaneWants: v18, wantErr: "upgrade that first"},
		"ahead of an upgrade":         {pool: v19, controlPlaneWants: v19, wantErr: "control plane to reach 4.19.0"},
	} {
		t.Run(name, func(t *testing.T) {
			requireError(t, test.wantErr, rules.CheckPoolVersion(test.pool, v18, test.controlPlaneWants))
		})
	}
}
