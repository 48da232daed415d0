package rosa

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAdvancePolicies(t *testing.T) {
	const oldVersion, newVersion = "4.18.1", "4.19.0"
	for _, tc := range []struct {
		name     string
		pool     string
		behavior Behavior
		steps    int
		// want lists the policy's state, the cluster's state, the control plane's version and the pool's version.
		want []string
	}{
		{name: "started", steps: 2, want: []string{"started", "updating", oldVersion, oldVersion}},
		{name: "completed", steps: 3, want: []string{"completed", "ready", newVersion, oldVersion}},
		{name: "a pool", pool: "workers", steps: 3, want: []string{"completed", "ready", oldVersion, newVersion}},
		{
			name:     "failed",
			behavior: Behavior{FailUpgrades: true},
			steps:    4,
			want:     []string{"failed", "ready", oldVersion, oldVersion},
		},
		{
			name:     "within the lag",
			behavior: Behavior{Lag: time.Hour},
			steps:    3,
			want:     []string{"pending", "ready", oldVersion, oldVersion},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			workers := &pool{Document: poolDocument{Version: versionDocument{RawID: oldVersion}}}
			upgrade := &policy{Document: policyDocument{Pool: tc.pool, Version: newVersion}, Since: time.Now()}
			upgrade.Document.State.Value = "pending"
			c := &cluster{Pools: map[string]*pool{"workers": workers}, Policies: []*policy{upgrade}}
			c.Document.Version.RawID = oldVersion
			c.setState("ready")

			for range tc.steps {
				c.advancePolicies(tc.behavior)
			}
			require.Equal(t, tc.want, []string{
				upgrade.Document.State.Value,
				c.Document.State,
				c.Document.Version.RawID,
				workers.Document.Version.RawID,
			})
			require.Equal(t, tc.want[0] == "completed", len(c.Policies) == 0, "only a completed policy is deleted")
		})
	}
}

func TestAnAutomaticPolicyReturnsToPending(t *testing.T) {
	automatic := &policy{Document: policyDocument{ScheduleType: "automatic", Version: "4.18.2"}}
	automatic.Document.State.Value = "started"
	c := &cluster{Policies: []*policy{automatic}}

	c.advancePolicies(Behavior{})
	require.Equal(t, "4.18.2", c.Document.Version.RawID)
	require.Len(t, c.Policies, 1)
	require.Equal(t, "pending", automatic.Document.State.Value)
	require.False(t, automatic.isActive())
}
