package addon_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// limitedAccount gives the account $ID/deployer some verbs on ConfigMaps in $ID, beside another team's namespace.
func limitedAccount(verbs string) string {
	return `
{apiVersion: v1, kind: Namespace, metadata: {name: $ID}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: $ID-other}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: $ID-other, name: private}, stringData: {password: private}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $ID, name: deployer},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [` + verbs + `]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: $ID, name: deployer},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer},
  subjects: [{kind: ServiceAccount, namespace: $ID, name: deployer}]}`
}

func awaitForbidden(t *testing.T, f *testenv.Fleet, request string) {
	t.Helper()
	f.Apply()
	testenv.Eventually(t, func(t testenv.T) {
		outcome := f.Hub.Outcome(t, f.Name())
		require.NotEqual(t, lifecycle.StateReady, outcome.State)
		require.Contains(t, outcome.Message, f.Text(`User "system:serviceaccount:$ID:deployer" cannot `+request))
	})
}

func TestAnAddOnHasOnlyTheRightsOfItsAccount(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	spoke.Put(limitedAccount("get, create, patch"))
	spoke.Enable("app").InstallNamespace = f.ID
	f.Spec.ServiceAccountName = "deployer"
	settings := testenv.ConfigMap("settings", "1")
	f.Define("app", settings+testenv.ConfigMap("dropped", "1"))
	f.Ready()

	t.Log("Pruning.")
	f.Define("app", settings)
	awaitForbidden(t, f, "delete")
	spoke.Has("ConfigMap $ID/dropped")
	spoke.Put(limitedAccount("get, create, patch, delete"))
	f.Ready()
	spoke.Lacks("ConfigMap $ID/dropped")

	t.Log("Applying.")
	f.Define("app", settings+"---\n{apiVersion: v1, kind: Secret, metadata: {name: made}}")
	awaitForbidden(t, f, `patch resource "secrets"`)

	t.Log("A chart's lookup, and its hooks.")
	f.DefineChart("app", "{}", settings+`# {{ (lookup "v1" "Secret" "$ID-other" "private").data }}`)
	awaitForbidden(t, f, `get resource "secrets"`)
	const hook = `{apiVersion: v1, kind: ServiceAccount,
  metadata: {name: hook, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}}`
	f.DefineChart("app", "{}", settings, hook)
	awaitForbidden(t, f, "")
	spoke.Lacks("Secret $ID/made", "ServiceAccount $ID/hook")

	t.Log("An edit that drops the add-on with its account does not widen the rights of the uninstall.")
	f.Define("app", settings).Helm = nil
	f.Ready()
	spoke.Put(limitedAccount("get, create, patch"))
	spoke.Disable("app")
	f.Spec.AddOns = []fleetv1.AddOn{}
	f.Spec.ServiceAccountName = ""
	awaitForbidden(t, f, "delete")
	spoke.Has("ConfigMap $ID/settings")
	spoke.Put(limitedAccount("get, delete"))
	f.Ready()
	spoke.Lacks("ConfigMap $ID/settings")
}
