package hub_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func requireStored(t testenv.T, f *testenv.Fleet, revisions int) {
	ctx := context.Background()
	var templates addonv1alpha1.AddOnTemplateList
	require.NoError(t, f.Hub.List(ctx, &templates, client.MatchingLabels{objectmeta.OwnerNamespace: f.ID}))
	require.Len(t, templates.Items, revisions)

	var bundles corev1.SecretList
	require.NoError(t, f.Hub.List(ctx, &bundles, client.InNamespace(f.ID), client.HasLabels{bundle.Label}))
	require.Len(t, bundles.Items, revisions)
}

func TestUnusedTemplatesAndBundlesAreCollected(t *testing.T) {
	f, _ := testenv.OneAddOn(t)
	for number := range int32(history.Limit + 2) {
		f.Define("app", settings(fmt.Sprint(number)))
		f.Ready()
		f.AwaitRevision("app", number+1, fleetv1.RevisionSucceeded)
	}
	testenv.Eventually(t, func(t testenv.T) { requireStored(t, f, history.Limit) })
	f.Delete()
	requireStored(t, f, 0)
	f.Hub.Lacks(t, f.Text("ClusterManagementAddOn $ID-app"))
}

func TestAnAddOnIsUnregisteredOnlyAfterItHasLeftEveryCluster(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	f.Ready()
	spoke.Cut()
	spoke.Disable("app")
	f.Spec.AddOns = nil
	f.Expect(lifecycle.StateRetrying, "cannot be removed")
	f.Hub.Has(t, f.Text("ClusterManagementAddOn $ID-app"))
	requireStored(t, f, 1)

	spoke.Restore()
	f.Ready()
	f.Hub.AwaitGone(t, spoke.AddOn("app"), f.Text("ClusterManagementAddOn $ID-app"))
	testenv.Eventually(t, func(t testenv.T) { requireStored(t, f, 0) })
	spoke.Lacks("Namespace $ID")
}
