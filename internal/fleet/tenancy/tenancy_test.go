package tenancy_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
)

var teams = tenancy.Policy{Enforced: true, AdminNamespaces: []string{"platform"}}

func TestUser(t *testing.T) {
	for _, tc := range []struct {
		namespace, kubeconfigIn string
		account                 fleetv1.ServiceAccountName
		want                    string
	}{
		{"shop", "shop", "", ""},
		{"shop", "shop", "kube-system/admin", "system:serviceaccount:kube-system:admin"},
		{"shop", "platform", "deployer", "system:serviceaccount:shop:deployer"},
		{"shop", "platform", "shop/deployer", "system:serviceaccount:shop:deployer"},
		{"shop", "platform", "", "refused"},
		{"shop", "platform", "kube-system/admin", "refused"},
		{"platform", "shop", "", ""},
	} {
		spoke := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: tc.namespace}}
		secret := &fleetv1.SecretReference{Namespace: tc.kubeconfigIn}
		spoke.Spec.Kubeconfig = &fleetv1.Kubeconfig{SecretReference: secret}
		user, err := teams.User(spoke, "", tc.account)
		if err != nil {
			user = "refused"
		}
		require.Equal(t, tc.want, user, "%+v", tc)

		// Pointing the spec elsewhere does not widen the rights on the cluster that has joined.
		spoke.Status.Joined = &fleetv1.JoinedCluster{Access: spoke.Spec.Access}
		spoke.Spec.Access = fleetv1.Access{ClusterRef: &fleetv1.LocalReference{Name: "own"}}
		_, err = teams.User(spoke, "", tc.account)
		require.Equal(t, tc.want == "refused", err != nil, "%+v", tc)

		// Nor does erasing the record of that, while the connection lasts.
		spoke.Status.Joined = nil
		_, err = teams.User(spoke, tc.kubeconfigIn, tc.account)
		require.Equal(t, tc.want == "refused", err != nil, "%+v", tc)
	}
}

func TestCheckKubeconfig(t *testing.T) {
	secret := &metav1.ObjectMeta{Namespace: "clusters", UID: "1", Annotations: map[string]string{
		tenancy.SharedWith: "shop, search",
	}}
	for namespace, allowed := range map[string]bool{
		"clusters": true, "platform": true, "slipway-system": true, "shop": true, "search": true, "sho": false,
	} {
		require.Equal(t, allowed, teams.CheckKubeconfig(namespace, secret) == nil, namespace)
		require.NoError(t, tenancy.Policy{}.CheckKubeconfig(namespace, secret))
	}
	require.Error(t, tenancy.Policy{NoCrossNamespaceSecrets: true}.CheckKubeconfig("shop", secret))
}

func TestADroppedAddOnKeepsItsAccount(t *testing.T) {
	hub := &fleetv1.Hub{}
	hub.Spec.ServiceAccountName = "fleet"
	hub.Spec.AddOns = []fleetv1.AddOn{{Name: "own", ServiceAccountName: "narrow"}, {Name: "plain"}}
	require.EqualValues(t, "narrow", tenancy.Account(hub, "own", "earlier"))
	require.EqualValues(t, "fleet", tenancy.Account(hub, "plain", "earlier"))
	require.EqualValues(t, "earlier", tenancy.Account(hub, "dropped", "earlier"))
	require.EqualValues(t, "earlier", tenancy.Account(&fleetv1.Hub{}, "dropped", "earlier"))
}

func TestATeamHasNothingFetchedWithTheKeysOfADefaultAddOn(t *testing.T) {
	for namespace, allowed := range map[string]int{"shop": 0, "platform": 1} {
		spoke := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}
		spoke.Spec.HubRef.Name = "own"
		spoke.Spec.AddOns = []fleetv1.SpokeAddOn{{Name: "app", Manifests: "https://example.com/copy.yaml"}}
		require.Len(t, teams.EntriesFor(addon.DefaultHub, spoke), allowed, namespace)
		require.Len(t, teams.EntriesFor(addon.HubOf(spoke), spoke), 1, namespace)
	}
}
