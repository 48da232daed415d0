package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

func TestEveryClusterHasAValidInfraNameOfItsOwn(t *testing.T) {
	names := map[string]bool{}
	long := strings.Repeat("a", 62)
	for _, key := range []string{"a/prod", "b/prod", "a/1.prod", "a/1-prod", "a/" + long + "x", "a/" + long + "y"} {
		hosted := &hostedv1.HostedCluster{}
		hosted.Namespace, hosted.Name, _ = strings.Cut(key, "/")
		name := rules.InfraName(hosted)
		require.Regexp(t, `^[a-z][-a-z0-9]{0,36}$`, name)
		require.False(t, names[name], name)
		names[name] = true
	}
}

func TestOwnServiceIDs(t *testing.T) {
	describe := func(hub, name string) string {
		return rules.OwnerDescription(objectmeta.Owner{HubID: hub, Namespace: "a", Name: name})
	}
	all := []ibm.ServiceID{
		{ID: "own", Description: describe("hub", "c")},
		{ID: "namesake", Description: describe("old", "c")},
		{ID: "neighbour", Description: describe("hub", "cc")},
		{ID: "unmarked"},
	}
	owner := objectmeta.Owner{HubID: "hub", Namespace: "a", Name: "c"}
	require.Equal(t, all[:1], rules.OwnServiceIDs(all, owner, false))
	require.Equal(t, all[:2], rules.OwnServiceIDs(all, owner, true))
}

func TestPlanPolicies(t *testing.T) {
	policy := func(resource string, roles ...string) ibm.Policy {
		return ibm.Policy{Roles: roles, Attributes: map[string]string{"resource": resource}}
	}
	remove, create := rules.PlanPolicies(
		[]ibm.Policy{policy("missing", "a"), policy("weakened", "a", "b"), policy("widened", "a")},
		[]ibm.Policy{policy("theirs", "a"), policy("weakened", "a"), policy("widened", "b", "a")},
	)
	require.Equal(t, []ibm.Policy{policy("weakened", "a")}, remove)
	require.Equal(t, []ibm.Policy{policy("missing", "a"), policy("weakened", "a", "b")}, create)
}

func TestOnlyKeysThatNothingCanBeUsingAreDeleted(t *testing.T) {
	now := time.Now()
	listed := []ibm.APIKey{{ID: "theirs", Name: "for debugging"}}
	for _, id := range []string{"current", "next", "lost", "old", "recent", "restored"} {
		listed = append(listed, ibm.APIKey{ID: id, Name: rules.KeyName})
	}
	replacedAt := map[string]time.Time{
		"old":      now.Add(-rules.KeyOverlap),
		"recent":   now.Add(-rules.KeyOverlap + time.Minute),
		"restored": now.Add(-time.Hour),
	}
	ids, wait := rules.KeysToDelete(listed, []string{"current", "next", "restored"}, replacedAt, now)
	require.Equal(t, []string{"lost", "old"}, ids)
	require.Equal(t, time.Minute, wait)
}
