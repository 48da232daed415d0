package history_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const succeeded = fleetv1.RevisionSucceeded

func TestMain(m *testing.M) { testenv.Main(m) }

func join(t *testing.T, f *testenv.Fleet, name string) *testenv.Spoke {
	t.Helper()
	spoke := f.Join(name, testenv.SharedCluster(t, "first"))
	spoke.Enable("app").InstallNamespace = spoke.Name
	spoke.Entry().Labels = map[string]string{"ring": name}
	spoke.Entry().Variables = []fleetv1.Variable{testenv.FromSecret("TOKEN", "values")}
	return spoke
}

func awaitValue(t *testing.T, spoke *testenv.Spoke, want string) {
	t.Helper()
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, want, spoke.Cluster.Field(t, "ConfigMap "+spoke.Name+"/settings", "data", "value"))
	})
}

func setToken(t *testing.T, f *testenv.Fleet, token string) {
	t.Helper()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: values}, stringData: {TOKEN: %s}}"
	f.Hub.Put(t, f.Text(fmt.Sprintf(secret, token)))
}

func TestARollbackNeedsNeitherItsSourceNorItsSecrets(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, testenv.ConfigMap("settings", r.URL.Path[1:]+" {{TOKEN}}"))
	}))
	defer source.Close()
	f := testenv.NewFleet(t)
	setToken(t, f, "old")
	f.Define("app", source.URL+"/v1")
	canary := join(t, f, "canary")
	prod := join(t, f, "prod")
	f.Ready()
	f.AwaitRevision("app", 1, succeeded)
	setToken(t, f, "new")
	f.AwaitRevision("app", 2, succeeded)
	awaitValue(t, prod, "v1 new")
	f.Define("app", source.URL+"/v2")
	f.Ready()
	f.AwaitRevision("app", 3, succeeded)

	t.Log("It waits for no window either, and leaves the other clusters alone.")
	down.Store(true)
	prod.Entry().Windows = fleetv1.Windows{{Schedule: "0 0 29 2 *", Duration: "1m"}}
	f.Ready()
	f.RollBack("app", fleetv1.ManualRollback{Revision: 1, ClusterSelector: testenv.Selector("ring", "prod"), By: "me"})
	awaitValue(t, prod, "v1 old")
	awaitValue(t, canary, "v2 new")
	entry := f.AwaitRevision("app", 4, succeeded)
	require.Equal(t, fmt.Sprint(1, "me", []string{prod.Name}), fmt.Sprint(entry.RollbackTo, entry.By, entry.Clusters))

	t.Log("It holds while the next source cannot be read, and ends with new content.")
	prod.Entry().Windows = nil
	f.Define("app", source.URL+"/v3")
	f.Expect(lifecycle.StateRetrying, "503")
	require.Len(t, f.History(t, "app").Spec.Rollbacks, 1)
	awaitValue(t, prod, "v1 old")
	down.Store(false)
	awaitValue(t, prod, "v3 new")
	f.AwaitRevision("app", 5, succeeded)
	require.Empty(t, f.History(t, "app").Spec.Rollbacks)
}

func TestAClusterThatJoinsDuringARollbackGetsTheEarlierRevision(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	setToken(t, f, "token")
	first := join(t, f, "first")
	for i, value := range []string{"good", "bad"} {
		f.Define("app", testenv.ConfigMap("settings", value+" {{TOKEN}}"))
		f.Ready()
		f.AwaitRevision("app", int32(i+1), succeeded)
	}
	f.RollBack("app", fleetv1.ManualRollback{Revision: 1})
	awaitValue(t, first, "good token")
	second := join(t, f, "second")
	f.Ready()
	require.Equal(t, "good token", second.Cluster.Field(t, "ConfigMap "+second.Name+"/settings", "data", "value"))
}

func TestOnlyTheLastRevisionsAreKept(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	var entries []fleetv1.HistoryEntry
	for number := range int32(history.Limit + 1) {
		f.Define("app", testenv.ConfigMap("settings", fmt.Sprint(number)))
		f.Ready()
		entries = append(entries, f.AwaitRevision("app", number+1, succeeded))
	}
	require.Equal(t, entries[1:], f.History(t, "app").Status.Revisions)
	f.Hub.AwaitGone(t, "AddOnTemplate "+entries[0].Templates[0], f.Text("Secret $ID/history-$ID-app-1"))
	f.Hub.Has(t, "AddOnTemplate "+entries[1].Templates[0])

	spoke.Disable("app")
	f.RemoveAddOn("app")
	f.Ready()
	f.Hub.AwaitGone(t, f.Text("AddOnHistory $ID/$ID-app"), "AddOnTemplate "+entries[1].Templates[0])
	var left corev1.SecretList
	require.NoError(t, f.Hub.List(t.Context(), &left, client.InNamespace(f.ID), client.HasLabels{history.Label}))
	require.Empty(t, left.Items)
}
