package addon_test

import (
	"testing"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestInventoriesGetANamespaceOfTheirOwnIfKubeSystemIsClosed(t *testing.T) {
	f, spoke := oneSpoke(t)
	spoke.Cluster.ProtectKubeSystem(t, objectmeta.OwnerNamespace, spoke.Name)
	owner := objectmeta.Owner{HubID: testenv.HubID, Namespace: spoke.Name}
	namespace := "Namespace " + inventory.FallbackNamespace(owner)
	f.Define("app", configMap("settings", "1")+configMap("dropped", "1"))
	f.Define("other", configMap("other", "1"))
	spoke.Enable("app")
	spoke.Enable("other")
	f.Ready()

	// New credentials start a new session, which reads the inventories again.
	spoke.RotateToken("second")
	spoke.StoreKubeconfig(spoke.Kubeconfig(t))
	f.Define("app", configMap("settings", "2"))
	spoke.Disable("other")
	f.Ready()
	spoke.Lacks("ConfigMap $ID/dropped", "ConfigMap $ID/other")
	spoke.Has(namespace)

	f.Delete()
	spoke.Cluster.AwaitGone(t, namespace)
}
