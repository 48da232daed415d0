package controlplane_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func orphan(t *testing.T, r *testenv.ROSA) {
	t.Helper()
	r.Hub.Edit(t, r.Cluster, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	r.Hub.Remove(t, r.Cluster)
	r.Hub.AwaitGone(t, r.Cluster, r.ControlPlane, r.Text("ROSACluster $ID/c"))
}

func TestAClusterWithTheSameNameIsAdoptedOnlyOnRequest(t *testing.T) {
	first := testenv.NewROSA(t)
	first.Freeze(true)
	first.Declare("")
	first.Await(waiting, "validating")
	first.Writes()

	second := first.Beside()
	second.Declare(first.Text("rosaClusterName: $ID"))
	second.Await(stalled, first.Text("belongs to ROSAControlPlane $ID/c of the Slipway hub"), "slipway.dev/adopt")
	second.Hub.Remove(t, second.Cluster)
	second.Hub.AwaitGone(t, second.Cluster, second.Text("ROSACluster $ID/c"))
	first.RequireWrites(nil)

	second.Declare(first.Text("rosaClusterName: $ID, region: us-east-1"))
	second.Hub.Edit(t, second.ControlPlane, `{"metadata":{"annotations":{"slipway.dev/adopt":"true"}}}`)
	second.Await(stalled, "it was not adopted", "region is eu-west-1")
	second.Declare(first.Text(`rosaClusterName: $ID, additionalTags: {team: web},
		etcdEncryptionKMSARN: arn:aws:kms:eu-west-1:123456789012:key/k`))
	second.Await(stalled, "etcdEncryptionKMSARN is not set", "the tag team is not set")
	second.Declare(first.Text("rosaClusterName: $ID"))
	second.Await(waiting, "validating")
	first.RequireWrites(map[string]string{"PATCH /clusters": second.Text(`{properties: {` + properties + `}}`)})

	// The former owner stops, and deletes nothing.
	first.Await(stalled, second.Text("now belongs to ROSAControlPlane $ID/c"))
	first.Hub.Remove(t, first.Cluster)
	first.Hub.AwaitGone(t, first.Cluster)
	first.RequireWrites(nil)

	first.Freeze(false)
	second.Teardown()
	require.Empty(t, first.Inventory())
}

// The cluster is recognized by its owner properties alone, as in a new home with the same hub id.
func TestAnObjectWithNoRecordUpgradesAndDeletesItsCluster(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Declare("")
	r.Await(ready)
	r.Writes()
	orphan(t, r)
	r.RequireWrites(nil)

	r.Declare("version: 4.18.2")
	r.Await(ready, "4.18.2")
	require.NotContains(t, r.Writes(), "POST /clusters")
	r.Teardown()
}

func TestAClusterThatAnAccountCannotSeeDoesNotCountAsDeleted(t *testing.T) {
	r := testenv.NewROSA(t)
	logInAs := func(account string) {
		patch := r.Text(`{"stringData":{"ocmClientID":"$ID.` + account + `"}}`)
		r.Hub.Edit(t, r.Text("Secret $ID/rosa-creds-secret"), patch)
		r.Ask(r.ControlPlane)
	}
	setViewer := func(isViewer bool) {
		r.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoClusterViewer = !isViewer })
	}
	r.Freeze(true)
	r.Declare("")
	r.Await(waiting, "validating")

	setViewer(false)
	logInAs("other")
	r.Await(stalled, "OCM Cluster Viewer")
	r.Hub.Remove(t, r.ControlPlane)
	r.Ask(r.ControlPlane)
	r.Await(stalled, "OCM Cluster Viewer")
	r.RequireWrites(map[string]string{"POST /clusters": ""})

	// An account that has never seen the cluster goes by its subscription.
	require.NoError(t, r.Hub.Simulator.ROSA.Uninstall(r.ID))
	r.Freeze(false)
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, r.Inventory()) })
	setViewer(true)
	r.Ask(r.ControlPlane)
	r.Hub.AwaitGone(t, r.ControlPlane)
	r.Teardown()
}
