package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func TestCheckOrganization(t *testing.T) {
	requireError(t, "", rules.CheckOrganization(record.Record{}, "a"))
	requireError(t, "", rules.CheckOrganization(record.Record{Organization: "a"}, "a"))
	requireError(t, "Stalled/OtherOrganization", rules.CheckOrganization(record.Record{Organization: "a"}, "b"))
}

func TestClaimCluster(t *testing.T) {
	installing := record.Record{Name: "prod", ClusterID: "id"}
	served := record.Record{Name: "prod", ClusterID: "id", Served: true}
	for name, test := range map[string]struct {
		record   record.Record
		live     *redhat.Cluster
		mayAdopt bool
		want     rules.Action
		wantErr  string
	}{
		"no cluster":                 {want: rules.Create},
		"deleted before it served":   {record: installing, want: rules.Create},
		"deleted after it served":    {record: served, wantErr: "Stalled/Vanished"},
		"ours":                       {record: served, live: liveCluster(us), want: rules.Keep},
		"ours, and no record":        {live: liveCluster(us), want: rules.Keep},
		"another hub's":              {live: liveCluster(them), wantErr: "hub with the id other-hub"},
		"not created by Slipway":     {live: liveCluster(objectmeta.Owner{}), wantErr: "belongs to somebody else"},
		"another hub's, and adopted": {live: liveCluster(them), mayAdopt: true, want: rules.Adopt},
		"adopted by another hub, and never taken back": {
			record:   served,
			live:     liveCluster(them),
			mayAdopt: true,
			wantErr:  "Stalled/TakenOver",
		},
		"not adopted if an immutable field differs": {
			live:     liveCluster(them, func(c *redhat.Cluster) { c.Spec.Region = "us-east-1" }),
			mayAdopt: true,
			wantErr:  "Stalled/Differs: it was not adopted: in the cluster, region is us-east-1",
		},
		"not adopted under a name that the spec no longer has": {
			record:   record.Record{Name: "old"},
			live:     liveCluster(them, func(c *redhat.Cluster) { c.Spec.RosaClusterName = "old" }),
			mayAdopt: true,
			want:     rules.ResetRecord,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.ClaimCluster(rules.Cluster{
				Spec:     clusterSpec(),
				Owner:    us,
				Record:   test.record,
				MayAdopt: test.mayAdopt,
				Live:     test.live,
			})
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestPrepareCreate(t *testing.T) {
	for name, test := range map[string]struct {
		record  record.Record
		want    rules.Action
		wantErr string
	}{
		"the first create": {want: rules.Create},
		"an unconfirmed create is not repeated at once": {
			record:  record.Record{Name: "prod", CreateSentAt: now.Add(-179 * time.Second)},
			wantErr: "Waiting/" + cloud.ReasonUnconfirmed,
		},
		"an unconfirmed create is repeated after three minutes": {
			record: record.Record{Name: "prod", CreateSentAt: now.Add(-3 * time.Minute)},
			want:   rules.Create,
		},
		"an unconfirmed create is awaited even after a rename": {
			record:  record.Record{Name: "old", CreateSentAt: now},
			wantErr: "Waiting/" + cloud.ReasonUnconfirmed,
		},
		"the record has another name": {record: record.Record{Name: "old"}, want: rules.ResetRecord},
		"the record has a stale id":   {record: record.Record{Name: "prod", ClusterID: "id"}, want: rules.ResetRecord},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.PrepareCreate(rules.Cluster{Spec: clusterSpec(), Record: test.record}, now)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestCheckInstall(t *testing.T) {
	failed := liveCluster(us, func(c *redhat.Cluster) {
		c.State = redhat.StateError
		c.InstallError = "bad role"
	})
	inState := func(state string) *redhat.Cluster {
		return liveCluster(us, func(c *redhat.Cluster) { c.State = state })
	}
	sameSpec := record.Record{CreateSpecHash: rules.CreateSpecHash(clusterSpec())}
	editedSpec := record.Record{CreateSpecHash: "other"}

	for name, test := range map[string]struct {
		record  record.Record
		live    *redhat.Cluster
		want    rules.Action
		wantErr string
		wantID  string
	}{
		"ready":      {live: liveCluster(us), record: editedSpec, want: rules.Keep, wantID: "id"},
		"updating":   {live: inState(redhat.StateUpdating), want: rules.Keep, wantID: "id"},
		"installing": {live: inState("installing"), record: editedSpec, wantErr: "Waiting/Installing", wantID: "id"},

		"failed, and the spec was edited":        {live: failed, record: editedSpec, want: rules.Replace},
		"failed, and the spec is the same":       {live: failed, record: sameSpec, wantErr: "correct the spec"},
		"failed, and not created by this object": {live: failed, wantErr: "delete the Cluster, and apply it again"},
		"failed after it served": {
			live:    failed,
			record:  record.Record{CreateSpecHash: "other", Served: true},
			wantErr: "Stalled/ClusterFailed",
			wantID:  "id",
		},
		"failed with no install error": {
			live:    inState(redhat.StateError),
			record:  editedSpec,
			wantErr: "Stalled/ClusterFailed",
			wantID:  "id",
		},
		"an immutable field differs": {
			live: liveCluster(us, func(c *redhat.Cluster) { c.Spec.Region = "us-east-1" }),
			want: rules.Keep,
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := rules.Cluster{Spec: clusterSpec(), Owner: us, Record: test.record, Live: test.live}
			got, err := rules.CheckInstall(state)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
			require.Equal(t, test.wantID, rules.ClusterStatusID(state))
		})
	}
}

func TestCreateSpecHashIgnoresFieldsThatCannotAffectAnInstall(t *testing.T) {
	spec := clusterSpec()
	spec.ControlPlaneEndpoint = infrav1.Endpoint{Host: "api", Port: 443}
	spec.DeleteProtection = rosav1.Enabled
	spec.VersionGate = rosav1.Acknowledge
	spec.CredentialsSecretRef = &rosav1.Reference{Name: "other"}
	require.Equal(t, rules.CreateSpecHash(clusterSpec()), rules.CreateSpecHash(spec))

	spec.WorkerRoleARN = "corrected"
	require.NotEqual(t, rules.CreateSpecHash(clusterSpec()), rules.CreateSpecHash(spec))
}

func TestCheckDefaultPools(t *testing.T) {
	nobody := objectmeta.Owner{}
	withNodes := func(current, wanted int32) func(*redhat.Pool) {
		return func(p *redhat.Pool) {
			p.CurrentReplicas = current
			p.Replicas = wanted
		}
	}
	for name, test := range map[string]struct {
		pool    *redhat.Pool
		wantErr string
	}{
		"no node yet":        {pool: livePool("workers", nobody, withNodes(0, 2)), wantErr: "Waiting/NoNodes"},
		"the first node":     {pool: livePool("workers", nobody, withNodes(1, 2))},
		"scaled to zero":     {pool: livePool("workers", nobody, withNodes(0, 0))},
		"not a default pool": {pool: livePool("extra", us, withNodes(0, 2))},
	} {
		t.Run(name, func(t *testing.T) {
			requireError(t, test.wantErr, rules.CheckDefaultPools(liveCluster(us), byName(test.pool)))
		})
	}
}

func TestHasClusterToDelete(t *testing.T) {
	for name, test := range map[string]struct {
		record  record.Record
		live    *redhat.Cluster
		want    bool
		wantErr string
	}{
		"ours":                {live: liveCluster(us), want: true},
		"somebody else's":     {live: liveCluster(them), record: record.Record{ClusterID: "id"}},
		"never created":       {},
		"already uninstalled": {record: record.Record{ClusterID: "id", CreateSentAt: now}},
		"a create may be in flight": {
			record:  record.Record{CreateSentAt: now},
			wantErr: "Waiting/" + cloud.ReasonUnconfirmed,
		},
		"a create was lost": {record: record.Record{CreateSentAt: now.Add(-time.Hour)}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.HasClusterToDelete(rules.Cluster{Owner: us, Record: test.record, Live: test.live}, now)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestDeleteProtection(t *testing.T) {
	for name, test := range map[string]struct {
		spec, live  rosav1.Switch
		wantChanged bool
		wantErr     string
	}{
		"never set":             {live: rosav1.Disabled},
		"turned on":             {spec: rosav1.Enabled, live: rosav1.Disabled, wantChanged: true, wantErr: "Protected"},
		"on":                    {spec: rosav1.Enabled, live: rosav1.Enabled, wantErr: "Protected"},
		"removed from the spec": {live: rosav1.Enabled, wantErr: "Protected"},
		"turned off":            {spec: rosav1.Disabled, live: rosav1.Enabled, wantChanged: true},
	} {
		t.Run(name, func(t *testing.T) {
			state := rules.Cluster{Live: liveCluster(us)}
			state.Spec.DeleteProtection = test.spec
			state.Live.Spec.DeleteProtection = test.live
			require.Equal(t, test.wantChanged, rules.DeleteProtectionChanged(test.spec, state.Live))
			requireError(t, test.wantErr, rules.CheckDeleteProtection(state))

			state.Live.State = redhat.StateUninstalling
			require.False(t, rules.DeleteProtectionChanged(test.spec, state.Live))
		})
	}
}

func TestADeletionIsAbandonedOnlyIfNoCreateWasSentAndRetryingCannotHelp(t *testing.T) {
	stalled := lifecycle.Stalled("NoCredentials", "none")
	require.True(t, rules.MayAbandonDeletion(record.Record{}, stalled))
	require.False(t, rules.MayAbandonDeletion(record.Record{Name: "prod"}, stalled))
	require.False(t, rules.MayAbandonDeletion(record.Record{}, lifecycle.Retrying("ServiceUnavailable", "down")))
	require.False(t, rules.MayAbandonDeletion(record.Record{}, nil))
}

func TestCheckAbsence(t *testing.T) {
	for name, test := range map[string]struct {
		stored  record.Record
		wantErr string
	}{
		"nothing was requested":        {},
		"this account saw it":          {stored: record.Record{ClusterID: "id", Account: "me"}},
		"another account saw it":       {record.Record{ClusterID: "id", Account: "other"}, "Stalled/NotVisible"},
		"another account asked for it": {record.Record{Account: "other"}, "Stalled/NotVisible"},
		"the record names no account":  {record.Record{ClusterID: "id"}, "Stalled/NotVisible"},
	} {
		t.Run(name, func(t *testing.T) { requireError(t, test.wantErr, rules.CheckAbsence(test.stored, "me")) })
	}
}
