package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

var hostedExample = examplePath("hosted-powervs.yaml")

func TestTheHostedPowerVSExampleInASimulation(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	out := u.Run("up", "--simulate", "-f", hostedExample)
	require.Regexp(t, `power +Hosted +v1\.\d+\.\d+ +Ready\n +power-workers +pool of 2 +v1\.\d+\.\d+ +Ready\n`, out)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +metrics +Available`, out)
	u.Connect("power").Has(t,
		"Secret openshift-ingress-operator/cloud-credentials",
		"Infrastructure.v1.config.openshift.io cluster",
		"DNS.v1.config.openshift.io cluster",
		"Ingress.v1.config.openshift.io cluster",
	)

	built := inventory(t, u)
	require.Contains(t, built, "dns_record *.apps.power.example.com")
	require.Equal(t, map[string]int{"dns_record": 2, "image": 1, "instance": 2, "load_balancer": 1}, kinds(t, u))
	require.NotContains(t, u.Run("logs")+u.Run("sim", "calls")+u.Run("status", "-o", "json"), "replace-me")

	u.Run("stop")
	require.Contains(t, u.Expect(0, "up", "-f", hostedExample).Stderr, "0 created, 0 updated")
	require.Equal(t, built, inventory(t, u))
	u.Run("delete", "-f", hostedExample, "--yes")
	require.Empty(t, inventory(t, u))
}

func TestOneKeyTakesAnEmptyIBMAccountToAClusterAndBack(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("hosted-powervs-account.yaml")
	out := u.Run("up", "--simulate", "-f", example)
	require.Regexp(t, `\A1 cluster: 1 Ready`, out)
	require.Regexp(t, `power-workers +pool of 1 +v1\.\d+\.\d+ +Ready\n +router +add-on .* Available`, out)
	require.Subset(t, kinds(t, u), map[string]int{"workspace": 1, "vpc": 1, "service_id": 5, "instance": 1})
	shown := u.Run("logs") + u.Run("sim", "calls") + u.Run("sim", "inventory") + u.Run("status", "-o", "json")
	require.NotRegexp(t, `replace-me|simulated\.service-`, shown)

	u.Run("stop")
	built := inventory(t, u)
	u.Run("up", "-f", example)
	require.Equal(t, built, inventory(t, u))
	u.Run("delete", "-f", example, "--yes")
	require.Empty(t, inventory(t, u))
}

const hostedClusterWithReplicas = `
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {name: three}
spec:
  platform: {type: None}
  controlPlane: {replicas: 3}
`

func TestARealEmbeddedHubRefusesWhatNeedsAManagementCluster(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)

	// Apply only the NodePool, so that the hub has no API key with which to call IBM Cloud.
	pool := strings.Split(read(t, hostedExample), "---\n")[4]
	require.Contains(t, pool, "kind: NodePool")
	refused := u.Expect(1, "up", "-f", u.Write("pool.yaml", pool))
	require.Contains(t, refused.Stderr, "real machines cannot reach a control plane that listens on loopback")

	refused = u.Expect(2, "up", "-f", u.Write("agents.yaml", fleet("agents", "hub: {clusterManager: {}}")))
	require.Contains(t, refused.Stderr, "needs a management cluster")
	require.Contains(t, refused.Stderr, "nothing was changed")

	refused = u.Expect(1, "up", "-f", u.Write("three.yaml", hostedClusterWithReplicas))
	require.Contains(t, refused.Stderr, "have no replicas")
	u.Run("down", "--yes")
}
