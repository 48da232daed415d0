// Package clusterctl tests Slipway as a provider, through clusterctl's own library.
package clusterctl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterctl "sigs.k8s.io/cluster-api/cmd/clusterctl/client"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/crds"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var variables = map[string]string{
	"EXP_ROSA":                "true",
	"SLIPWAY_HUB_ID":          "shared",
	"ROLE_PREFIX":             "shop",
	"OPENSHIFT_VERSION":       "4.19.3",
	"AWS_REGION":              "eu-west-1",
	"IBMPOWERVS_ZONE":         "dal10",
	"BASE_DOMAIN":             "example.com",
	"IBMPOWERVS_IMAGE_BUCKET": "images",
	"IBMPOWERVS_IMAGE_OBJECT": "node.ova.gz",
	"IBMPOWERVS_IMAGE_REGION": "us-south",
}

const ocmRole = `{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSAOCMRoleConfig,
  metadata: {name: account}, spec: {profile: NoConsole, deletionPolicy: Delete}}`

var shop = []string{
	"ROSARoleConfig default/shop", "ROSANetwork default/shop",
	"ROSAControlPlane default/shop", "ROSAMachinePool default/shop-extra",
}

func TestInitGenerateUpgradeAndMove(t *testing.T) {
	t.Parallel()
	hub := testenv.ManagementCluster(t)
	u := testenv.NewUser(t)
	u.Env = append(u.Env, hub.CloudEnvironment(t)...)
	source := newManagement(t, u, hub.Cluster)
	target := newManagement(t, u, testenv.SecondManagementCluster(t))
	tool := newClient(t, variables, "0.0.1", "0.1.0")

	require.NoError(t, source.init(t, tool, "v0.0.1"))
	requireComponentsIntact(t, source)
	stopSource := source.startManager(t)

	t.Log("Both templates are valid, and one is brought up.")
	at := "--kubeconfig=" + source.kubeconfig.Path
	hosted := u.Write("hosted.yaml", generate(t, tool, source, ""))
	require.Contains(t, u.Expect(1, "diff", at, "-f", hosted).Out, "1 hosted cluster, 2 PowerVS VMs")
	manifests := generate(t, tool, source, "rosa") + "\n---\n" + ocmRole
	hub.SeedFor(t, ibm.DefaultAccount, manifests)
	source.Put(t, manifests)
	awaitShop(t, source)
	built := inventory(t, hub)
	require.Contains(t, built, `"name":"extra"`)

	t.Log("An upgrade replaces the components, and keeps the hub's ID and the objects.")
	stopSource()
	hubID := source.Object(t, "ConfigMap slipway-system/slipway-hub").GetUID()
	upgrade := clusterctl.ApplyUpgradeOptions{Kubeconfig: source.kubeconfig, Contract: "v1beta2"}
	require.NoError(t, tool.ApplyUpgrade(t.Context(), upgrade))
	require.Contains(t, fmt.Sprint(source.Field(t, "Deployment slipway-system/slipway-manager", "spec")), ":0.1.0")
	require.Equal(t, hubID, source.Object(t, "ConfigMap slipway-system/slipway-hub").GetUID())
	stopSource = source.startManager(t)

	t.Log("A move, with both managers running, changes nothing in the cloud.")
	require.NoError(t, target.init(t, tool, "v0.1.0"))
	stopTarget := target.startManager(t, "--domains=powervs", "--namespace=default")
	target.Put(t, unwatched)
	require.NoError(t, tool.Move(t.Context(), clusterctl.MoveOptions{
		FromKubeconfig: source.kubeconfig,
		ToKubeconfig:   target.kubeconfig,
		Namespace:      "default",
	}))
	source.AwaitGone(t, append(shop, "Cluster default/shop")...)
	awaitShop(t, target)
	stopSource()
	require.Equal(t, built, inventory(t, hub))

	t.Log("The other hub deletes all that the first has built.")
	for _, name := range []string{"Cluster default/shop", shop[0], shop[1], "ROSAOCMRoleConfig account"} {
		target.Remove(t, name)
		target.AwaitGone(t, name)
	}
	require.Empty(t, inventory(t, hub))
	require.Nil(t, target.Field(t, "ROSANetwork other/unwatched", "status"))
	stopTarget()
}

const unwatched = `{apiVersion: v1, kind: Namespace, metadata: {name: other}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSANetwork, metadata: {namespace: other, name: unwatched},
  spec: {stackName: unwatched, region: eu-west-1, cidrBlock: 10.1.0.0/16, availabilityZoneCount: 1}}`

func generate(t *testing.T, tool clusterctl.Client, m *management, flavor string) string {
	t.Helper()
	template, err := tool.GetClusterTemplate(t.Context(), clusterctl.GetClusterTemplateOptions{
		Kubeconfig:               m.kubeconfig,
		ProviderRepositorySource: &clusterctl.ProviderRepositorySourceOptions{Flavor: flavor},
		ClusterName:              "shop",
		TargetNamespace:          "default",
		KubernetesVersion:        m.ServerVersion(t),
		WorkerMachineCount:       new(int64(2)),
	})
	require.NoError(t, err)
	text, err := template.Yaml()
	require.NoError(t, err)
	return string(text)
}

func awaitShop(t *testing.T, m *management) {
	t.Helper()
	for _, name := range append(shop, "ROSAOCMRoleConfig account") {
		m.Await(t, name, lifecycle.StateReady)
	}
	testenv.Eventually(t, func(t testenv.T) {
		conditions := fmt.Sprint(m.Field(t, "Cluster default/shop", "status", "conditions"))
		require.Contains(t, conditions, "status:True type:ControlPlaneInitialized")
	})
}

func inventory(t *testing.T, hub *testenv.Hub) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, simulator.WriteInventory(hub.SimDir, &text))
	return text.String()
}

// requireComponentsIntact checks what clusterctl's rewriting of variables and namespaces could damage.
func requireComponentsIntact(t *testing.T, m *management) {
	t.Helper()
	own, err := crds.Own()
	require.NoError(t, err)
	for _, want := range own {
		var installed apiextensionsv1.CustomResourceDefinition
		require.NoError(t, m.Get(t.Context(), client.ObjectKeyFromObject(want), &installed))
		require.Equal(t, want.Spec.Versions, installed.Spec.Versions, want.Name)
	}
	subjects := m.Field(t, "ClusterRoleBinding slipway-kubeadm-bootstrap", "subjects")
	require.Contains(t, fmt.Sprint(subjects), "system:serviceaccount:capi-kubeadm-bootstrap-system:")
}

func TestEveryVariableOfTheComponentsHasADefault(t *testing.T) {
	t.Parallel()
	tool := newClient(t, nil, "0.0.1")
	components, err := tool.GetProviderComponents(t.Context(), "slipway", "InfrastructureProvider",
		clusterctl.ComponentsOptions{})
	require.NoError(t, err)
	text, err := components.Yaml()
	require.NoError(t, err)
	require.Regexp(t, `ROSA=false\n +- --hub-id\n +- ""\n +- --admin-namespaces=default\n`, string(text))
}

// clusterctl retries the refused write for minutes, during which this test uses no processor.
func TestInitReplacesNoCRDOfAnotherProvider(t *testing.T) {
	t.Parallel()
	m := newManagement(t, testenv.NewUser(t), testenv.SharedCluster(t, "with-ibm"))
	const theirs = "CustomResourceDefinition ibmpowervsclusters.infrastructure.cluster.x-k8s.io"
	const group = "infrastructure.cluster.x-k8s.io"
	m.Put(t, fmt.Sprintf(anyCRD, "IBMPowerVSCluster", "ibmpowervscluster", group, "v1beta2"))
	m.Edit(t, theirs, `{"spec":{"conversion":{"strategy":"Webhook",
		"webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"url":"https://127.0.0.1:1"}}}}}`)
	before := m.Field(t, theirs, "spec")

	require.ErrorContains(t, m.init(t, newClient(t, variables, "0.0.1"), "v0.0.1"), "spec.conversion")
	require.Equal(t, before, m.Field(t, theirs, "spec"))
	m.Lacks(t, "CustomResourceDefinition ibmpowervsmachines.infrastructure.cluster.x-k8s.io")
}
