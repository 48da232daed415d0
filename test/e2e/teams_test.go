package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

// teamAccount makes the namespace shop, in which the account deployer can do everything.
const teamAccount = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: shop, name: deployer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, namespace: shop, name: deployer}]}
`

// privateFleet belongs to another team. Its add-on holds a password.
const privateFleet = `---
{apiVersion: v1, kind: Namespace, metadata: {name: bank}}
---
{apiVersion: fleetconfig.open-cluster-management.io/v1beta1, kind: Hub, metadata: {namespace: bank, name: bank},
  spec: {addOns: [{name: ledger, clusterSelector: {},
    manifests: '{apiVersion: v1, kind: ConfigMap, metadata: {name: ledger}, data: {password: private}}'}]}}
`

const sharedCluster = "kubeconfig: {secretReference: {namespace: bank, name: prod}}"

func teamFleet(fields, access string) string {
	return fmt.Sprintf(`{apiVersion: fleetconfig.open-cluster-management.io/v1alpha1, kind: FleetConfig,
  metadata: {namespace: shop, name: shop}, spec: {%s spokes: [{name: shop-prod, %s}],
  addOns: [{name: cart, clusterSelector: {}, installNamespace: shop, manifests: %q}]}}`,
		fields, access, testenv.ConfigMap("cart", "1"))
}

// keepTeamsApart needs a manager that may fetch from loopback.
func (m management) keepTeamsApart(t *testing.T) {
	cluster := testenv.ClusterWithNode(t)
	cluster.Put(t, teamAccount)
	m.hub.Put(t, teamAccount+privateFleet+
		gitserver.Secret("bank", "prod", map[string][]byte{"kubeconfig": cluster.Kubeconfig(t)}))
	const (
		stalled = lifecycle.StateStalled
		sync    = "GitSync shop/shop"
		fleet   = "FleetConfig shop/shop"
		account = "serviceAccountName: deployer,"
	)

	t.Log("By any field.")
	for says, manifest := range map[string]string{
		"is not shared with the namespace shop": teamFleet(account, sharedCluster),
		"inCluster is only for administrators":  teamFleet(account, "kubeconfig: {inCluster: true}"),
		"Klusterlet delivery is only for":       teamFleet("hub: {delivery: Klusterlet},", sharedCluster),
	} {
		m.hub.Put(t, manifest)
		m.hub.Await(t, fleet, stalled, says)
		m.hub.Remove(t, fleet)
		m.hub.AwaitGone(t, fleet)
	}
	m.hub.Put(t, gitserver.Secret("shop", "own", map[string][]byte{"kubeconfig": cluster.Kubeconfig(t)})+`---
{apiVersion: fleetconfig.open-cluster-management.io/v1beta1, kind: Spoke, metadata: {namespace: shop, name: own},
  spec: {hubRef: {namespace: bank, name: bank}, kubeconfig: {secretReference: {name: own}}}}`)
	m.hub.Await(t, "Spoke shop/own", stalled, "can join only a Hub of its own namespace")
	m.hub.Remove(t, "Spoke shop/own")

	t.Log("By a GitSync.")
	repository := gitserver.New(t)
	const settings = "{apiVersion: v1, kind: Secret, metadata: {namespace: bank, name: prod}}"
	repository.Commit("fleet.yaml", settings)
	m.hub.Put(t, gitserver.Secret("shop", "git", repository.Login())+fmt.Sprintf(`---
{apiVersion: slipway.dev/v1alpha1, kind: GitSync, metadata: {namespace: shop, name: shop},
  spec: {url: %q, interval: 1s, secretRef: {name: git}}}`, repository.URL))
	m.hub.Await(t, sync, stalled, "needs a serviceAccountName")
	m.hub.Edit(t, sync, `{"spec":{"serviceAccountName":"deployer"}}`)
	m.hub.Await(t, sync, stalled, "fleet.yaml:1", `"system:serviceaccount:shop:deployer" cannot patch`)
	repository.Commit("fleet.yaml", teamFleet(account, sharedCluster))
	m.hub.Await(t, sync, stalled, "is not shared with the namespace shop")

	t.Log("On a shared cluster, the team acts only as an account of its own namespace.")
	m.hub.Edit(t, "Secret bank/prod", `{"metadata":{"annotations":{"slipway.dev/shared-with":"shop"}}}`)
	for _, fields := range []string{"", "serviceAccountName: kube-system/namespace-controller,"} {
		commit := repository.Commit("fleet.yaml", teamFleet(fields, sharedCluster))
		m.hub.Await(t, sync, stalled, commit[:8], "a team needs a serviceAccountName")
	}
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: viewer}}"
	repository.Commit("fleet.yaml", teamFleet(account, sharedCluster), "role.yaml", role)
	m.hub.Await(t, sync, lifecycle.StateReady)
	cluster.Has(t, "ConfigMap shop/cart")

	t.Log("Its history cannot name another team's revision.")
	m.requireForeignRevisionIsRefused(t)
	cluster.Lacks(t, "ConfigMap shop/ledger", "ConfigMap open-cluster-management-agent-addon/ledger")

	t.Log("It prunes kinds that the manager itself cannot list.")
	repository.Git("rm", "role.yaml")
	m.hub.Await(t, sync, stalled, repository.Commit()[:8], "1 deletion")
	u := m.user.In(t)
	u.Run("approve", "shop", "--yes", m.hubFlag)
	m.hub.Lacks(t, "Role shop/viewer")
	m.requireManagerCannotList(t, "rbac.authorization.k8s.io", "clusterrolebindings")

	const named = "{apiVersion: slipway.dev/v1alpha1, kind: GitSync, metadata: {namespace: shop, name: shop}}"
	u.Run("delete", m.hubFlag, "--yes", "-f", u.Write("shop.yaml", named))
	cluster.Lacks(t, "ConfigMap shop/cart")
	m.hub.Lacks(t, "Namespace shop-prod")
	m.hub.Remove(t, "Hub bank/bank")
	m.hub.AwaitGone(t, "Hub bank/bank")
}

func (m management) requireForeignRevisionIsRefused(t *testing.T) {
	t.Helper()
	revisions, _ := m.hub.Field(t, "Hub bank/bank", "status", "addOns").([]any)
	revision, _ := revisions[0].(map[string]any)
	content, _ := history.Snapshot{Clusters: map[string]addon.Assignment{
		"shop-prod": {Template: fmt.Sprint(revision["template"]), InstallNamespace: "shop"},
	}}.Encode()
	forged := gitserver.Secret("shop", "history-cart-99", map[string][]byte{history.DataKey: content})
	m.hub.Put(t, strings.Replace(forged, "kind: Secret,", "kind: Secret, type: "+string(history.SecretType)+",", 1))

	var hub fleetv1.Hub
	require.NoError(t, m.hub.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "shop"}, &hub))
	from := history.DefinitionOf(&hub, "cart")
	const record = "AddOnHistory shop/cart"
	testenv.Eventually(t, func(t testenv.T) { m.hub.Has(t, record) })
	const rollback = `{"spec":{"rollbacks":[{"revision":99,"from":{"spec":%q,"content":%q}}]}}`
	m.hub.Edit(t, record, fmt.Sprintf(rollback, from.Spec, from.Content))
	m.hub.Await(t, "FleetConfig shop/shop", lifecycle.StateStalled, "its revision is of another namespace's Hub")
	m.hub.Edit(t, record, `{"spec":{"rollbacks":null}}`)
	m.hub.Await(t, "FleetConfig shop/shop", lifecycle.StateReady)
}

func (m management) requireManagerCannotList(t *testing.T, group, resource string) {
	t.Helper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:slipway-system:slipway-manager",
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: group, Resource: resource},
	}}
	require.NoError(t, m.hub.Create(context.Background(), review))
	require.False(t, review.Status.Allowed)
}
