package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func provider(name, ca string, clientSecrets ...string) redhat.ExternalAuth {
	return redhat.ExternalAuth{
		ExternalAuthProvider: rosav1.ExternalAuthProvider{Name: name},
		IssuerCA:             ca,
		ClientSecrets:        clientSecrets,
	}
}

func TestPlanExternalAuth(t *testing.T) {
	sent := provider("corp", "pem", "secret")
	sentHash := rules.PlanExternalAuth(sent, nil, "", "uid").Hash
	live := []redhat.ExternalAuth{provider("corp", "pem")}
	update := rules.ExternalAuthPlan{Send: true, Live: live[0]}
	edited := []redhat.ExternalAuth{provider("corp", "other")}

	for name, test := range map[string]struct {
		spec redhat.ExternalAuth
		live []redhat.ExternalAuth
		want rules.ExternalAuthPlan
	}{
		"missing":          {spec: sent, want: rules.ExternalAuthPlan{Send: true}},
		"unchanged":        {spec: sent, live: live, want: rules.ExternalAuthPlan{Live: live[0]}},
		"a rotated secret": {spec: provider("corp", "pem", "rotated"), live: live, want: update},
		"changed outside":  {spec: sent, live: edited, want: rules.ExternalAuthPlan{Send: true, Live: edited[0]}},
		"removed":          {live: live, want: rules.ExternalAuthPlan{Delete: []string{"corp"}}},
		"renamed": {
			spec: provider("new", "pem", "secret"),
			live: live,
			want: rules.ExternalAuthPlan{Delete: []string{"corp"}, Send: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := rules.PlanExternalAuth(test.spec, test.live, sentHash, "uid")
			got.Hash = ""
			require.Equal(t, test.want, got)
		})
	}
}

func TestTheExternalAuthHashIsThatOfReleasedVersions(t *testing.T) {
	released := struct {
		rosav1.ExternalAuthProvider
		Authority string
		Secrets   []string
	}{rosav1.ExternalAuthProvider{Name: "corp"}, "pem", []string{"secret"}}
	want := objectmeta.Hash([]string{"uid", objectmeta.Hash(released)})
	require.Equal(t, want, rules.PlanExternalAuth(provider("corp", "pem", "secret"), nil, "", "uid").Hash)
}

func TestNextBreakGlassStep(t *testing.T) {
	revoked := &redhat.BreakGlass{Unusable: true, Expires: now.Add(time.Hour)}
	expired := &redhat.BreakGlass{Unusable: true, Expires: now}
	for name, test := range map[string]struct {
		credential *redhat.BreakGlass
		retry      bool
		want       rules.BreakGlassAction
		wantErr    string
	}{
		"not requested":                 {want: rules.RequestCredential},
		"not issued yet":                {credential: &redhat.BreakGlass{}, want: rules.AwaitCredential},
		"issued":                        {credential: &redhat.BreakGlass{Kubeconfig: "k"}, want: rules.UseCredential},
		"expired":                       {credential: expired, want: rules.DiscardCredential},
		"revoked":                       {credential: revoked, wantErr: "Stalled/BreakGlassFailed"},
		"revoked, and the user retries": {credential: revoked, retry: true, want: rules.DiscardCredential},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.NextBreakGlassStep("user", test.credential, test.retry, now)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}
