//go:build linux

package management

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const apiKeys = `
{apiVersion: v1, kind: Secret, metadata: {name: ccm}, stringData: {ibmcloud_api_key: ccm}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pools}, stringData: {ibmcloud_api_key: pools}}
---
{apiVersion: v1, kind: Secret, metadata: {name: ingress}, stringData: {ibmcloud_api_key: ingress}}
`

// onPowerVS returns the manifests of a cluster with one worker.
func onPowerVS(name, version string) string {
	return fmt.Sprintf(`---
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {name: %[1]s}
spec:
  version: %[2]s
  dns: {baseDomain: example.com}
  platform:
    type: PowerVS
    powervs:
      accountID: %[3]s
      resourceGroup: Default
      region: dal
      zone: dal10
      serviceInstanceID: space
      subnet: {name: workers}
      vpc: {name: shared, region: us-south, subnet: shared-1}
      kubeCloudControllerCreds: {name: ccm}
      nodePoolManagementCreds: {name: pools}
      ingressOperatorCloudCreds: {name: ingress}
---
apiVersion: slipway.dev/v1alpha1
kind: NodePool
metadata: {name: %[1]s}
spec:
  clusterName: %[1]s
  replicas: 1
  nodeLabels: {team: payments}
  platform: {type: PowerVS, powervs: {image: {name: node}}}
`, name, version, testenv.CISAccount)
}

// simulated returns the simulated resources of a kind.
func (m management) simulated(t testenv.T, kind string) []ibm.Resource {
	all, err := ibm.Inventory(m.hub.SimDir)
	require.NoError(t, err)
	return slices.DeleteFunc(all, func(resource ibm.Resource) bool { return resource.Kind != kind })
}

// runWorkers needs all three managers: Slipway makes the MachineDeployment, Cluster API's core provider the Machines,
// and its kubeadm provider their bootstrap data.
func (m management) runWorkers(t *testing.T) {
	u := m.user.In(t)
	manifests := apiKeys + onPowerVS("prod", m.hub.Version) + onPowerVS("prod-eu", m.hub.Version)
	m.hub.SeedFor(t, ibm.DefaultAccount, manifests)
	require.Regexp(t, `prod-eu +pool of 1 .*Ready`, m.up(t, manifests).Out)

	require.Contains(t, m.hub.Object(t, "HostedControlPlane default/prod").GetAnnotations(),
		"clusterctl.cluster.x-k8s.io/block-move")

	t.Log("A new patch version of a control plane replaces no worker.")
	vms := m.simulated(t, "instance")
	next := version.MustParseSemantic(m.hub.Version).WithPatch(99)
	m.up(t, apiKeys+onPowerVS("prod", "v"+next.String())+onPowerVS("prod-eu", m.hub.Version))
	require.Equal(t, vms, m.simulated(t, "instance"))

	t.Log("A cluster whose name starts another's leaves that one's load balancer alone.")
	prod := u.Connect("prod", m.hubFlag)
	prodEU := u.Connect("prod-eu", m.hubFlag)
	awaitLoadBalancer(t, prodEU)
	first := m.simulated(t, "load_balancer")[0]
	awaitLoadBalancer(t, prod)
	prod.Remove(t, router)
	prod.AwaitGone(t, router)
	require.Equal(t, []ibm.Resource{first}, m.simulated(t, "load_balancer"))

	t.Log("With the IDs of the first release it does not. It stalls, and its advice cures that.")
	prodEU.Remove(t, router)
	prodEU.AwaitGone(t, router)
	m.setClusterID(t, "prod", `clusterID = "prod"`)
	m.setClusterID(t, "prod-eu", `clusterID = "prod-eu"`)
	m.hub.Await(t, "HostedCluster default/prod", lifecycle.StateStalled, "the load balancers of default/prod-eu")
	awaitLoadBalancer(t, prodEU)
	first = m.simulated(t, "load_balancer")[0]
	awaitLoadBalancer(t, prod)
	testenv.Eventually(t, func(t testenv.T) {
		require.NotContains(t, fmt.Sprint(m.simulated(t, "load_balancer")), first.ID)
	})
	prod.Remove(t, router)
	prod.AwaitGone(t, router)
	m.setClusterID(t, "prod", "")
	m.hub.Await(t, "HostedCluster default/prod", lifecycle.StateReady)

	u.Run("down", m.hubFlag, "--yes")
	left, err := ibm.Inventory(m.hub.SimDir)
	require.NoError(t, err)
	require.Empty(t, left)
}

const router = "Service default/router"

func awaitLoadBalancer(t *testing.T, cluster *testenv.API) {
	t.Helper()
	cluster.Put(t, testenv.Router)
	testenv.Eventually(t, func(t testenv.T) {
		require.NotEmpty(t, cluster.Field(t, router, "status", "loadBalancer", "ingress"))
	})
}

func (m management) setClusterID(t *testing.T, cluster, line string) {
	t.Helper()
	testenv.Eventually(t, func(t testenv.T) {
		var files corev1.Secret
		key := client.ObjectKey{Namespace: namespaceOf(cluster), Name: "files"}
		require.NoError(t, m.hub.Get(context.Background(), key, &files))
		files.Data["cloud.conf"] = regexp.MustCompile(`clusterID.*`).ReplaceAll(files.Data["cloud.conf"], []byte(line))
		require.NoError(t, m.hub.Update(context.Background(), &files))
	})
}
