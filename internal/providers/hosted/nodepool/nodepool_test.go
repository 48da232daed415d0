package nodepool_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var cluster = testenv.HostedCluster("dns: {baseDomain: example.com}")

func nodes(t *testing.T, hostedAPI *testenv.API) map[string]corev1.Node {
	t.Helper()
	var list corev1.NodeList
	require.NoError(t, hostedAPI.List(t.Context(), &list))
	all := map[string]corev1.Node{}
	for _, node := range list.Items {
		all[node.Name] = node
	}
	return all
}

func resourceNames(h *testenv.Hosted, kind string) []string {
	var names []string
	for _, resource := range h.Resources() {
		if resource.Kind == kind {
			names = append(names, resource.Name)
		}
	}
	return names
}

func TestALaggingCacheCreatesNoMachineTwice(t *testing.T) {
	h := testenv.NewHosted(t)
	release := h.Hub.MachineLag.Hold()
	defer release()
	h.Put(cluster + testenv.NodePool("node.ova", "replicas: 1"))
	testenv.Eventually(t, func(attempt testenv.T) {
		var sets clusterv1.MachineSetList
		require.NoError(attempt, h.Hub.List(t.Context(), &sets, client.InNamespace(h.ID)))
		require.Len(attempt, sets.Items, 1)
		patch := fmt.Sprintf(`{"metadata":{"annotations":{"poked":%q}}}`, rand.Text())
		h.Hub.Edit(attempt, h.Text("MachineSet $ID/"+sets.Items[0].Name), patch)
		require.Equal(attempt, new(int32(1)), sets.Items[0].Status.Replicas)
	})
	var machines clusterv1.MachineList
	require.NoError(t, h.Hub.List(t.Context(), &machines, client.InNamespace(h.ID)))
	require.Len(t, machines.Items, 1)
	release()
	h.Await(h.Pool, ready, "1 node ready")
	require.Equal(t, []string{machines.Items[0].Name}, resourceNames(h, "instance"))
	h.Teardown()
}

func TestAPoolScalesRollsAndRepairsItself(t *testing.T) {
	h := start(t)
	h.Put(cluster + testenv.NodePool("old.ova", "replicas: 1, management: {autoRepair: true}"))
	h.Await(h.Pool, ready, "1 node ready")
	h.Hub.Edit(t, h.Pool, `{"spec":{"replicas":2}}`)
	h.Await(h.Pool, ready, "2 nodes ready")
	hostedAPI := h.HostedAPI()
	before := resourceNames(h, "instance")
	testenv.Eventually(t, func(t testenv.T) {
		require.EqualValues(t, 2, hostedAPI.Field(t, "Deployment kube-system/coredns", "status", "availableReplicas"))
		require.EqualValues(t, 2, hostedAPI.Field(t, "DaemonSet kube-system/kube-proxy", "status", "numberReady"))
	})
	require.Empty(t, h.Hub.Object(t, h.Infra).GetFinalizers())

	// No worker is deleted before its replacement exists.
	h.Freeze("instance", true)
	h.Put(testenv.NodePool("new.ova", `replicas: 2, management: {autoRepair: true},
  nodeLabels: {tier: web}, taints: [{key: only, value: web, effect: PreferNoSchedule}]`))
	h.Await(h.Pool, waiting, "is in the state BUILD")
	require.Len(t, resourceNames(h, "instance"), 3)
	require.Len(t, nodes(t, hostedAPI), 2)
	h.Freeze("instance", false)
	h.Await(h.Pool, ready)
	after := resourceNames(h, "instance")
	require.Len(t, after, 2)
	for _, name := range after {
		node := nodes(t, hostedAPI)[name]
		require.NotContains(t, before, name)
		require.Equal(t, "web", node.Labels["tier"])
		wantTaint := corev1.Taint{Key: "only", Value: "web", Effect: corev1.TaintEffectPreferNoSchedule}
		require.Contains(t, node.Spec.Taints, wantTaint)
		require.Equal(t, "ibmpowervs://dal/dal10/space/"+h.Resource("instance", name).ID, node.Spec.ProviderID)
	}
	testenv.Eventually(t, func(attempt testenv.T) {
		var templates powervsv1.IBMPowerVSMachineTemplateList
		require.NoError(attempt, h.Hub.List(t.Context(), &templates, client.InNamespace(h.ID)))
		require.Len(attempt, templates.Items, 1)
		require.Len(attempt, resourceNames(h, "image"), 1)
	})

	h.SetState("instance", after[0], "")
	testenv.Eventually(t, func(t testenv.T) { require.Len(t, resourceNames(h, "instance"), 2) })
	h.Await(h.Pool, ready)
	require.Contains(t, resourceNames(h, "instance"), after[1])

	h.Hub.Remove(t, h.Pool)
	h.Hub.AwaitGone(t, h.Pool)
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, h.Inventory()) })
	h.Await(h.Name, ready)
	keyForService := map[string]string{"powervs": "pools", "tagging": "pools", "cis": "ingress"}
	for _, call := range h.Calls() {
		if key, ok := keyForService[call.Service]; ok {
			require.Equal(t, ibm.Fingerprint(h.ID+"."+key), call.Key, call.Path)
		}
	}
	h.Teardown()
}

func TestAnAutoscalersChangeStays(t *testing.T) {
	h := start(t)
	deployment := h.Text("MachineDeployment $ID/pool")
	h.Put(cluster + testenv.NodePool("node.ova", "autoScaling: {min: 0, max: 3}"))
	h.Await(h.Pool, ready, "0 nodes ready")
	require.Subset(t, h.Hub.Object(t, deployment).GetAnnotations(), map[string]string{
		clusterv1.AutoscalerMinSizeAnnotation: "0",
		clusterv1.AutoscalerMaxSizeAnnotation: "3",
	})
	h.Hub.Edit(t, deployment, `{"spec":{"replicas":2}}`)
	h.Await(h.Pool, ready, "2 nodes ready")

	both := h.Text(testenv.NodePool("node.ova", "replicas: 2, autoScaling: {min: 0, max: 3}"))
	require.ErrorContains(t, h.Hub.TryPut(both), "give either this or autoScaling")
	h.Put(testenv.NodePool("node.ova", "replicas: 1, version: v1.99.0"))
	h.Await(h.Pool, stalled, "the kubelet v1.99.0 is newer than the control plane's")
	h.Put(testenv.NodePool("node.ova", "replicas: 1"))
	h.Await(h.Pool, ready, "1 node ready")
	require.NotContains(t, h.Hub.Object(t, deployment).GetAnnotations(), clusterv1.AutoscalerMaxSizeAnnotation)
	h.Teardown()
}

func TestAPoolWithNoClusterSaysSoAndCreatesNothing(t *testing.T) {
	h := start(t)
	h.Put(testenv.NodePool("node.ova", "replicas: 1"))
	h.Await(h.Pool, waiting, "waiting for HostedCluster c")
	h.Hub.Lacks(t, h.Text("MachineDeployment $ID/pool"))
	h.Hub.Remove(t, h.Pool)
	h.Hub.AwaitGone(t, h.Pool)
	require.Empty(t, h.Calls())
}

func TestAPoolOnThePlatformNoneGetsNodesWithNoMachines(t *testing.T) {
	h := start(t)
	pool := func(spec string) string {
		return `{apiVersion: slipway.dev/v1alpha1, kind: NodePool, metadata: {namespace: $ID, name: pool},
  spec: {clusterName: c, platform: {type: None}, ` + spec + `}}`
	}
	h.Put(`{apiVersion: slipway.dev/v1alpha1, kind: HostedCluster, metadata: {namespace: $ID, name: c},
  spec: {platform: {type: None}}}`)
	hostedAPI := h.HostedAPI()
	h.Put(testenv.NodePool("a.ova", "replicas: 1"))
	h.Await(h.Pool, stalled, "its platform is PowerVS, and that of HostedCluster c is None")
	h.Hub.Remove(t, h.Pool)
	h.Hub.AwaitGone(t, h.Pool)

	h.Put(pool("replicas: 2, nodeLabels: {tier: web}"))
	h.Await(h.Pool, ready, "2 nodes ready")
	for name, node := range nodes(t, hostedAPI) {
		require.True(t, strings.HasPrefix(name, "pool-") && node.Labels["tier"] == "web")
	}
	for spec, cause := range map[string]string{
		`nodeLabels: {node-role.kubernetes.io/infra: ""}`: "a kubelet may set only",
		`nodeLabels: {a: "b,c=d"}`:                        "spec.nodeLabels.a",
		`nodeLabels: {"a,b": c}`:                          "is not the name of a label",
		`management: {autoRepair: true}`:                  "no effect on the platform None",
	} {
		require.ErrorContains(t, h.Hub.TryPut(h.Text(pool(spec))), cause)
	}
	h.Hub.Remove(t, h.Pool)
	h.Hub.AwaitGone(t, h.Pool)
	require.Empty(t, nodes(t, hostedAPI))
	h.Teardown()
}
