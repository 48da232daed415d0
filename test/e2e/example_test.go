package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// versions returns the resource version of everything on a hub that `up` or a controller could write.
func versions(t testenv.T, hub *testenv.API) map[string]string {
	served, err := discovery.NewDiscoveryClientForConfigOrDie(hub.Config).ServerPreferredResources()
	require.NoError(t, err)

	all := map[string]string{}
	for _, group := range served {
		for _, resource := range group.APIResources {
			ours := strings.Contains(group.GroupVersion, "cluster") || strings.Contains(group.GroupVersion, "slipway")
			if !ours && resource.Kind != "Secret" {
				continue
			}
			var list unstructured.UnstructuredList
			list.SetGroupVersionKind(schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind+"List"))
			require.NoError(t, hub.List(context.Background(), &list))
			for _, object := range list.Items {
				name := fmt.Sprint(resource.Kind, " ", object.GetNamespace(), "/", object.GetName())
				all[name] = object.GetResourceVersion()
			}
		}
	}
	return all
}

func TestTheExampleFromUpToDown(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("local.yaml")
	u.Env = append(u.Env, "KUBECONFIG="+u.Write("own.kubeconfig", "not: [even, a, kubeconfig"))
	first := u.Expect(0, "up", "-f", example)
	require.Regexp(t, `(?m)^prod +Hosted +v1\.\d+\.\d+ +Ready$`, first.Out)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +monitoring +NoNodes`, first.Out)
	require.Contains(t, first.Out, "slipway kubeconfig dev")
	require.Regexp(t, `prod(, \w+)*: ready`, first.Stderr)
	require.NotContains(t, first.Stderr, "\x1b")

	hub := u.Connect()
	dev := u.Connect("dev")
	prod := u.Connect("prod")
	const identity = "ConfigMap platform/cluster-identity"
	const precious = "Namespace precious"
	require.Equal(t, "dev", dev.Field(t, identity, "data", "cluster"))
	require.Equal(t, "prod", prod.Field(t, identity, "data", "cluster"))
	prod.Has(t,
		"Deployment monitoring/kube-state-metrics",
		"ResourceQuota payments/budget",
		"PriorityClass customer-facing",
	)
	dev.Lacks(t, "PriorityClass customer-facing")
	require.Contains(t, u.Run("version"), "Kubernetes "+prod.ServerVersion(t)+"\n")
	for _, name := range []string{"Cluster default/prod", "ManagedClusterAddOn prod/guardrails"} {
		require.Contains(t, hub.ConditionTypes(t, name), "Available")
	}
	require.Contains(t, hub.ConditionTypes(t, "ManagedCluster prod"), "ManagedClusterConditionAvailable")
	require.NotContains(t, hub.ConditionTypes(t, "ManagedClusterAddOn prod/kube-state-metrics"), "Available")
	require.Contains(t, u.Run("logs", "prod"), "Serving securely")
	requireStatusJSON(t, u)

	settled := versions(t, hub)
	require.Contains(t, u.Expect(0, "up", "-f", example).Stderr, "0 created, 0 updated, 4 unchanged")
	require.Equal(t, settled, versions(t, hub), "a second up writes nothing")

	// The existing clients must work after each restart, because the hub keeps its ports and credentials.
	prod.Put(t, "{apiVersion: v1, kind: Namespace, metadata: {name: precious}}")
	for _, failure := range []func(){
		func() {
			u.Run("stop")
			require.Empty(t, u.Processes(t))
			require.Contains(t, u.Expect(1, "status").Out, "the hub is stopped")
		},
		func() {
			kill(t, u, startsWith("hub "))
			testenv.Eventually(t, func(t testenv.T) { require.Empty(t, u.Processes(t)) })
		},
		func() { kill(t, u, startsWith("manager ")) },
		func() { kill(t, u, startsWith("etcd ")) },
		func() { kill(t, u, startsWith("kube-")) },
	} {
		failure()
		u.Run("up", "--timeout=3m")
		prod.Has(t, precious, identity)
		hub.Has(t, "FleetConfig default/fleet")
		require.Len(t, u.Processes(t), 14)
	}

	require.Contains(t, u.Expect(2, "down").Stderr, "--yes")
	refused := u.Try("n\n", "down")
	require.Equal(t, 1, refused.Status)
	require.Contains(t, refused.Stderr, "HostedCluster prod: the cluster and all its data are erased")
	prod.Has(t, precious)

	u.Run("down", "--yes")
	require.Empty(t, u.Processes(t))
	require.NoDirExists(t, u.Home)
	require.Equal(t, "not: [even, a, kubeconfig", read(t, filepath.Join(u.Dir, "own.kubeconfig")))
	u.Run("down", "--yes")
}

// devStatusJSON spells out the field names of `status -o json`, because scripts depend on them.
const devStatusJSON = `{
	"ready": true,
	"hub": {"id": %q, "home": %q, "running": true},
	"fleets": [],
	"totals": {"clusters": {"Ready": 1}, "addOns": {"Available": 2}},
	"problems": [],
	"clusters": [{
		"name": "dev", "namespace": "default", "state": "Ready", "type": "Hosted", "version": %q, "server": %q,
		"labels": {"env": "dev"},
		"addOns": [
			{
				"name": "cluster-identity", "version": "v0.0.1", "template": %q,
				"namespace": "platform", "state": "Available"
			},
			{
				"name": "team-space", "version": "v0.0.1", "template": %q,
				"namespace": "payments", "state": "Available"
			}
		]
	}]
}`

func requireStatusJSON(t *testing.T, u *testenv.User) {
	t.Helper()
	var status struct{ Hub struct{ ID string } }
	output := u.Run("status", "dev", "-o", "json")
	require.NoError(t, json.Unmarshal([]byte(output), &status))

	dev := u.Connect("dev")
	template := func(name string) any {
		configs, _ := u.Connect().Field(t, "ManagedClusterAddOn dev/"+name, "spec", "configs").([]any)
		config, _ := configs[0].(map[string]any)
		return config["name"]
	}
	want := fmt.Sprintf(devStatusJSON,
		status.Hub.ID,
		u.Home,
		dev.ServerVersion(t),
		dev.Config.Host,
		template("cluster-identity"),
		template("team-space"),
	)
	require.JSONEq(t, want, output)
}

func TestThePlatformExampleGivesEachEnvironmentItsValues(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("platform/fleet.yaml")
	require.Regexp(t, `gateway +add-on +1\.0\.0 +gateway +Available`, u.Run("up", "--simulate", "-f", example))

	dev := u.Connect("dev")
	require.EqualValues(t, 1, dev.Field(t, "Deployment gateway/gateway", "status", "availableReplicas"))
	require.Equal(t, "dev.example.com", dev.Field(t, "ConfigMap gateway/gateway", "data", "domain"))
	dev.Lacks(t, "PodDisruptionBudget gateway/gateway")

	prod := u.Connect("prod")
	require.EqualValues(t, 3, prod.Field(t, "Deployment gateway/gateway", "status", "availableReplicas"))
	require.Equal(t, "eu-west.example.com", prod.Field(t, "ConfigMap gateway/gateway", "data", "domain"))
	prod.Has(t, "PodDisruptionBudget gateway/gateway")
	require.Contains(t, u.Run("diff", "-f", example), "No differences.")
}
