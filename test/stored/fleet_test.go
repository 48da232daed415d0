// Package stored runs the controllers on samples of what the released binary has stored.
package stored

import (
	"encoding/base64"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	namespace = "stored"
	fleet     = "FleetConfig stored/fleet"
	password  = "Secret canary/database"
	hook      = "ConfigMap canary/migration"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func trial(spoke string) string { return "Trial.v1.test.example.com " + spoke + "/trial" }

// makeHealthy waits for the second revision on a spoke, and makes it healthy.
func makeHealthy(t *testing.T, cluster *testenv.Cluster, spoke string) {
	t.Helper()
	testenv.Eventually(t, func(t testenv.T) { cluster.Has(t, trial(spoke)) })
	cluster.EditStatus(t, trial(spoke), `{"status":{"observedGeneration":1}}`)
}

// requireSameUIDs requires the objects to be those that were loaded.
func requireSameUIDs(t *testing.T, samples []sample) {
	t.Helper()
	for _, s := range samples {
		now := s.live.DeepCopy()
		name := now.GetKind() + " " + client.ObjectKeyFromObject(now).String()
		require.NoError(t, s.api.Get(t.Context(), client.ObjectKeyFromObject(now), now), name)
		require.Equal(t, s.live.GetUID(), now.GetUID(), "%s was recreated", name)
		require.Nil(t, now.GetDeletionTimestamp(), "%s is being deleted", name)
	}
}

func TestAFleetResumesFromTheMiddleOfARollout(t *testing.T) {
	hub := testenv.SharedHub(t)
	cluster := testenv.ClusterWithTrials(t)
	proxy := testenv.NewProxy(t, cluster)

	hub.StopManager()
	onHub := create(t, hub.API, "hub.yaml")
	onSpokes := create(t, cluster.API, "spoke.yaml")
	link(t, slices.Concat(onHub, onSpokes))
	kubeconfig := base64.StdEncoding.EncodeToString(proxy.Kubeconfig(t))
	hub.Edit(t, "Secret stored/kubeconfig", fmt.Sprintf(`{"data":{"kubeconfig":%q}}`, kubeconfig))

	// This is the changelog's upgrade step for a cluster that gets no nodes.
	noNodes := []byte(`[{"op":"add","path":"/spec/spokes/0/noNodes","value":true}]`)
	require.NoError(t, hub.Patch(t.Context(), hub.Object(t, fleet), client.RawPatch(types.JSONPatchType, noNodes)))
	hub.Edit(t, "Spoke stored/canary", `{"spec":{"noNodes":true}}`)

	hookRun := func() string { return cluster.Object(t, hook).GetResourceVersion() }
	generated := cluster.Field(t, password, "data", "password")
	firstRun := hookRun()
	require.NotEmpty(t, generated)
	awaitWeb := func(spoke, want string) {
		testenv.Eventually(t, func(t testenv.T) {
			require.Equal(t, want, cluster.Field(t, "ConfigMap "+spoke+"/web", "data", "value"), spoke)
		})
	}
	hub.StartManager(t)

	t.Log("Each spoke is repaired with the revision and the values that it had, and the chart keeps its password.")
	cluster.Edit(t, password, `{"stringData":{"password":"edited"}}`)
	for _, spoke := range []string{"canary", "second", "last"} {
		cluster.Edit(t, "ConfigMap "+spoke+"/web", `{"data":{"value":"edited"}}`)
	}
	awaitWeb("canary", "second us-south")
	awaitWeb("second", "second us-south")
	awaitWeb("last", "first eu-west-1")
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, generated, cluster.Field(t, password, "data", "password"))
	})
	cluster.Lacks(t, trial("last"))
	require.NotContains(t, hub.ConditionTypes(t, fleet), "Ready")
	requireSameUIDs(t, slices.Concat(onHub, onSpokes))

	t.Log("The last spoke gets its turn once the second is healthy.")
	makeHealthy(t, cluster, "second")
	awaitWeb("last", "second eu-west-1")
	makeHealthy(t, cluster, "last")
	testenv.Eventually(t, func(t testenv.T) { require.Contains(t, hub.ConditionTypes(t, fleet), "Ready") })
	requireSameUIDs(t, onSpokes)
	require.Equal(t, firstRun, hookRun(), "a hook has run")

	t.Log("An upgrade of the chart runs its hook, and derives the same password from the stored seed.")
	upgrade := `[{"op":"replace","path":"/spec/addOns/0/helm/values/size","value":"large"}]`
	patch := client.RawPatch(types.JSONPatchType, []byte(upgrade))
	require.NoError(t, hub.Patch(t.Context(), hub.Object(t, fleet), patch))
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, "large", cluster.Field(t, "ConfigMap canary/database", "data", "size"))
	})
	require.NotEqual(t, firstRun, hookRun())
	require.Equal(t, generated, cluster.Field(t, password, "data", "password"))
}
