package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// logInByPlugin gives the user the kubeconfig context "work", which has an exec plugin and a CA file, as the
// kubeconfigs of cloud providers do.
func logInByPlugin(t *testing.T, u *testenv.User, cluster *testenv.Cluster) {
	t.Helper()
	credential, err := json.Marshal(map[string]any{
		"apiVersion": "client.authentication.k8s.io/v1",
		"kind":       "ExecCredential",
		"status": map[string]string{
			"clientCertificateData": string(cluster.Config.CertData),
			"clientKeyData":         string(cluster.Config.KeyData),
		},
	})
	require.NoError(t, err)

	server := &clientcmdapi.Cluster{
		Server:               cluster.Config.Host,
		CertificateAuthority: u.Write("ca.crt", string(cluster.Config.CAData)),
	}
	plugin := &clientcmdapi.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1",
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command:         "cat",
		Args:            []string{u.Write("credential.json", string(credential))},
	}
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"work": server},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"work": {Exec: plugin}},
		Contexts:  map[string]*clientcmdapi.Context{"work": {Cluster: "work", AuthInfo: "work"}},
	})
	require.NoError(t, err)
	u.Env = append(u.Env, "KUBECONFIG="+u.Write("kubeconfig", string(content)))
}

// count returns how many ClusterRoleBindings, ServiceAccounts and Secrets a hub has in a cluster, in that order.
func count(t *testing.T, cluster *testenv.Cluster, hubID string) []int {
	t.Helper()
	lists := []client.ObjectList{&rbacv1.ClusterRoleBindingList{}, &corev1.ServiceAccountList{}, &corev1.SecretList{}}
	var counts []int
	for _, list := range lists {
		require.NoError(t, cluster.List(t.Context(), list, client.MatchingLabels{objectmeta.HubID: hubID}))
		counts = append(counts, meta.LenList(list))
	}
	return counts
}

// fleetForCI has a place for one more add-on of the spoke.
const fleetForCI = `
addOns:
- {name: app, manifests: ./app.yaml}
- {name: extra, manifests: ./extra.yaml}
spokes:
- name: prod
  clusterRef: {name: prod}
  addOns: [{name: app, installNamespace: ci}, %s]
`

func TestAThrowAwayHomeWithTheSameIDUpgradesAndPrunes(t *testing.T) {
	t.Parallel()
	cluster := testenv.SharedCluster(t, "existing")
	newCIJob := func(id, app, extraAddOn string) (*testenv.User, string) {
		u := testenv.NewUser(t)
		logInByPlugin(t, u, cluster)
		u.Run("import", "prod", "--from-context", "work", "--hub-id", id, "--label", "env=prod")
		u.Write("app.yaml", app)
		u.Write("extra.yaml", testenv.ConfigMap("extra", "1"))
		return u, u.Write("fleet.yaml", fleet("fleet", fmt.Sprintf(fleetForCI, extraAddOn)))
	}

	app := testenv.ConfigMap("stays", "1") + testenv.ConfigMap("goes", "1")
	u, file := newCIJob("ci", app, "{name: extra, installNamespace: ci}")
	u.Run("import", "prod", "--from-context", "work")
	require.Regexp(t, `prod +Imported`, u.Run("up", "-f", file, "--hub-id", "ci"))
	require.Equal(t, "prod", u.Connect().Object(t, "ManagedCluster prod").GetLabels()["env"])
	u.Connect("prod").Has(t, "ConfigMap ci/goes", "ConfigMap ci/extra")
	require.Contains(t, u.Expect(1, "import", "prod", "--remove").Stderr, "spoke prod still uses it")
	require.NoError(t, os.RemoveAll(u.Home))
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, u.Processes(t)) })

	stranger, file := newCIJob("stranger", testenv.ConfigMap("stays", "theirs"), "")
	require.Contains(t, stranger.Expect(1, "up", "-f", file).Stderr, "belongs to the Slipway hub with the id ci")
	stranger.Run("down", "--yes")
	require.Equal(t, []int{0, 0, 0}, count(t, cluster, "stranger"))
	require.Equal(t, "1", cluster.Field(t, "ConfigMap ci/stays", "data", "value"))

	u, file = newCIJob("ci", testenv.ConfigMap("stays", "2"), "")
	refused := u.Expect(1, "up", "-f", file, "--hub-id", "ci")
	require.Contains(t, refused.Stderr, "add-on extra is uninstalled from prod")
	u.Run("up", "-f", file, "--hub-id", "ci", "--yes")
	require.Equal(t, "2", cluster.Field(t, "ConfigMap ci/stays", "data", "value"))
	cluster.Lacks(t, "ConfigMap ci/goes", "ConfigMap ci/extra")
	require.Equal(t, []int{1, 1, 2}, count(t, cluster, "ci"), "one account with its token, and one inventory")

	u.Run("stop")
	u.Run("down", "--yes")
	cluster.Lacks(t, "Namespace ci")
	require.Equal(t, []int{0, 0, 0}, count(t, cluster, "ci"))
}

// fleetToMove has a place for the value of adopt.
const fleetToMove = `
addOns: [{name: app, manifests: ./app.yaml, adopt: %s}]
spokes:
- name: prod
  clusterRef: {name: prod}
  addOns: [{name: app, installNamespace: moved}]
`

func TestOrphanAndAdoptMoveAFleetToAnotherHub(t *testing.T) {
	t.Parallel()
	cluster := testenv.SharedCluster(t, "existing")
	up := func(value, adopt string) *testenv.User {
		u := testenv.NewUser(t)
		kubeconfig := u.Write("kubeconfig", string(cluster.Kubeconfig(t)))
		u.Run("import", "prod", "--from-kubeconfig", kubeconfig, "--hub-id", "hub-"+value)
		u.Write("app.yaml", testenv.ConfigMap("settings", value))
		u.Run("up", "-f", u.Write("fleet.yaml", fleet("fleet", fmt.Sprintf(fleetToMove, adopt))))
		return u
	}

	old := up("1", "false")
	uid := cluster.Object(t, "ConfigMap moved/settings").GetUID()
	old.Run("down", "--orphan", "--yes")

	cluster.ProtectKubeSystem(t, objectmeta.HubID, "hub-2")
	current := up("2", "true")
	moved := cluster.Object(t, "ConfigMap moved/settings")
	require.Equal(t, uid, moved.GetUID())
	require.Equal(t, "hub-2", objectmeta.OwnerOf(moved).HubID)

	current.Run("delete", "-f", "fleet.yaml", "--yes")
	current.Run("import", "prod", "--remove")
	testenv.Eventually(t, func(attempt testenv.T) {
		var namespaces corev1.NamespaceList
		ofHub := client.MatchingLabels{objectmeta.HubID: "hub-2"}
		require.NoError(attempt, cluster.List(t.Context(), &namespaces, ofHub))
		require.Empty(attempt, namespaces.Items, "those for the account and for the inventory")
	})
	require.Equal(t, []int{0, 0, 0}, count(t, cluster, "hub-2"))
	require.Equal(t, "2", cluster.Field(t, "ConfigMap moved/settings", "data", "value"))
}
