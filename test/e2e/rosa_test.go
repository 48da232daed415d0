package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// createClusterCall is the start of the line of `sim calls` for the request that creates a cluster.
const createClusterCall = `"service":"ocm","organization":"simulated","method":"POST","host":"api.openshift.com",` +
	`"path":"/api/clusters_mgmt/v1/clusters","status":201,"body":{`

const secretWithReservedName = `
apiVersion: v1
kind: Secret
metadata: {name: shop-kubeconfig}
stringData: {value: other}
`

func TestTheROSAExampleInASimulation(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("rosa.yaml")
	u.Env = append(u.Env,
		"OCM_TOKEN=ambient-token",
		"AWS_ACCESS_KEY_ID=ambient-key",
		"AWS_SECRET_ACCESS_KEY=ambient-secret",
	)
	require.Contains(t, u.Expect(2, "up", "--simulate", "-f", example).Stderr, "--feature-gates=ROSA=true")
	require.NoDirExists(t, u.Home)
	u.Run("up", "--simulate")
	u.Connect().Lacks(t, "CustomResourceDefinition rosacontrolplanes.controlplane.cluster.x-k8s.io")

	out := u.Run("up", "--feature-gates=ROSA=true", "-f", example)
	require.Regexp(t, `shop +ROSA +4\.19\.3 +Ready\n +shop-checkout +pool of 3 +4\.19\.3 +Ready\n`, out)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +metrics +Available`, out)
	require.Contains(t, out, "simulated")
	require.Contains(t, u.Run("status", "-o", "json"), `"simulated": true`)
	shop := u.Connect("shop")
	require.EqualValues(t, 1, shop.Field(t, "Deployment metrics/kube-state-metrics", "status", "availableReplicas"))
	built := []string{"cluster shop", "node_pool checkout", "node_pool workers", "identity_provider cluster-admin"}
	require.Equal(t, built, inventory(t, u))
	calls := u.Run("sim", "calls")
	require.Contains(t, calls, createClusterCall)
	require.Contains(t, calls, `"password":"***"`)
	require.NotContains(t, calls, "ambient")

	// The home remembers its feature gate and that it is simulated, and the simulator remembers its clusters.
	u.Run("stop")
	require.Equal(t, built, inventory(t, u))
	u.Run("up", "-f", example)
	shop.Has(t, "ResourceQuota payments/budget")
	require.Equal(t, 1, strings.Count(u.Run("sim", "calls"), `/v1/clusters","status":201`))
	u.Expect(2, "up", "--feature-gates=ROSA=false")

	edited := func(old, replacement string) string {
		replacer := strings.NewReplacer(old, replacement, "./addons", filepath.Dir(example)+"/addons")
		return u.Write("edited.yaml", replacer.Replace(read(t, example)))
	}
	refused := u.Expect(2, "up", "-f", u.Write("own.yaml", secretWithReservedName))
	require.Contains(t, refused.Stderr, "is written by ROSAControlPlane")
	require.Contains(t, u.Run("up", "-f", edited("replicas: 3", "replicas: 4")), "pool of 4")
	refused = u.Expect(2, "up", "-f", edited("region: eu-west-1", "region: us-east-1"))
	require.Contains(t, refused.Stderr, "spec.region")
	refused = u.Expect(1, "up", "-f", edited("version: 4.19.3", "version: 4.20.0"))
	require.Contains(t, refused.Stderr, "versionGate to Acknowledge")

	u.Run("up", "-f", edited("oidcID:", "deleteProtection: Enabled\n  oidcID:"))
	require.Contains(t, u.Expect(1, "down", "--yes").Stderr, "is protected, so nothing was deleted")
	u.Run("up", "-f", edited("oidcID:", "deleteProtection: Disabled\n  oidcID:"))

	u.Run("delete", "-f", example, "--yes")
	require.Empty(t, inventory(t, u))
	u.Run("down", "--yes")
	require.Empty(t, u.Processes(t))
	require.NoDirExists(t, u.Home)
}

func TestOneFileTakesAnEmptyAWSAccountToAClusterAndBack(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("rosa-account.yaml")
	u.Run("up", "--simulate", "--feature-gates=ROSA=true")
	require.Empty(t, inventory(t, u))

	out := u.Run("up", "-f", example)
	require.Regexp(t, `shop +ROSA +4\.19\.3 +Ready\n`, out)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +metrics +Available`, out)
	require.Equal(t, map[string]int{
		"ocm_role_link": 1, "role": 12, "policy": 1, "oidc_config": 1, "oidc_provider": 1,
		"stack": 1, "vpc": 1, "internet_gateway": 1, "vpc_endpoint": 1, "security_group": 1,
		"subnet": 4, "route_table": 3, "nat_gateway": 2, "elastic_ip": 2,
		"cluster": 1, "node_pool": 2, "identity_provider": 1,
	}, kinds(t, u))
	require.Contains(t, u.Run("status", "-o", "json"), `"kind": "ROSANetwork"`)

	u.Run("stop")
	before := inventory(t, u)
	u.Run("up", "-f", example)
	u.Run("diff", "-f", example)
	require.Equal(t, before, inventory(t, u))

	u.Run("delete", "-f", example, "--yes")
	require.Empty(t, inventory(t, u))
}

func TestTheAWSProvidersRolesAndNetworkWorkUnchanged(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	u.Env = slices.Concat(u.Env, rosaTemplateVariables,
		[]string{"ROSA_NETWORK_NAME=net", "AVAILABILITY_ZONE_COUNT=3", "CIDR_BLOCK=10.0.0.0/16"})
	files := []string{
		"--envsubst",
		"-f", testenv.Compat(t, "rosa/cluster-template-rosa-role-config.yaml"),
		"-f", testenv.Compat(t, "rosa/rosa-network.yaml"),
		"-f", u.Write("own.yaml", rosaCredentialsIn("default")),
	}
	require.Regexp(t, `a-name-longer-than-a-prefix +ROSA +4\.19\.3 +Ready`,
		u.Run(append([]string{"up", "--simulate"}, files...)...))
	require.Subset(t, kinds(t, u), map[string]int{"role": 11, "nat_gateway": 3, "cluster": 1})

	u.Run(append([]string{"delete", "--yes"}, files...)...)
	require.Empty(t, inventory(t, u))
}

// rosaTemplateVariables are the variables that the upstream provider's templates need.
var rosaTemplateVariables = []string{
	"EXP_ROSA=true",
	"CLUSTER_NAME=a-name-longer-than-a-prefix",
	"OPENSHIFT_VERSION=4.19.3",
	"AWS_REGION=us-west-2",
	"AWS_AVAILABILITY_ZONE=us-west-2a",
	"AWS_ACCOUNT_ID=111122223333",
	"OPERATOR_ROLES_PREFIX=op",
	"ACCOUNT_ROLES_PREFIX=acct",
	"OIDC_CONFIG_ID=oidc",
	"PUBLIC_SUBNET_ID=subnet-1",
	"PRIVATE_SUBNET_ID=subnet-2",
}

const fleetWithROSASpoke = `
addOns: [{name: app, manifests: ./app.yaml}]
spokes:
- name: rosa
  clusterRef: {name: a-name-longer-than-a-prefix}
  addOns: [{name: app, installNamespace: app}]
`

// rosaCredentialsIn returns a credentials Secret whose client ID tells which namespace it was read from.
func rosaCredentialsIn(namespace string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: rosa-creds-secret, namespace: %[1]s}
stringData: {ocmClientID: from-%[1]s, ocmClientSecret: hunter2}
`, namespace)
}

func TestTheAWSProvidersTemplatesWorkUnchanged(t *testing.T) {
	t.Parallel()
	plain := testenv.Compat(t, "rosa/cluster-template-rosa.yaml")
	withPool := testenv.Compat(t, "rosa/cluster-template-rosa-machinepool.yaml")
	u := testenv.NewUser(t)
	u.Env = append(u.Env, rosaTemplateVariables...)
	u.Write("app.yaml", testenv.ConfigMap("a", "1"))

	for template, namespace := range map[string]string{plain: "default", withPool: "slipway-system"} {
		own := u.Write("own.yaml", rosaCredentialsIn(namespace)+fleet("fleet", fleetWithROSASpoke))
		u.Run("up", "--simulate", "--envsubst", "-f", template, "-f", own)
		u.Connect("rosa").Has(t, "ConfigMap app/a")
		if template == plain {
			requireRemovalByAnAccount(t, u, "up", "--envsubst", "-f", template, "-f", own)
		}
		require.Equal(t, template == withPool, slices.Contains(inventory(t, u), "node_pool nodepool-0"))
		require.Contains(t, u.Run("sim", "calls"), `"client_id":"from-`+namespace+`"`)

		u.Run("delete", "--envsubst", "-f", template, "-f", own, "--yes")
		require.Empty(t, inventory(t, u))
	}
}

// onlyAccountsDelete is like ROSA's webhooks, which keep users from deleting a ServiceAccount in a system namespace.
const onlyAccountsDelete = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: managed}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [serviceaccounts]}]
  validations: [{expression: "request.userInfo.username.startsWith('system:serviceaccount:')", message: not by a user}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: managed}
spec: {policyName: managed, validationActions: [Deny]}
`

// requireRemovalByAnAccount has the add-on app gain and lose an object that the administrator may not delete.
func requireRemovalByAnAccount(t *testing.T, u *testenv.User, up ...string) {
	t.Helper()
	const account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: kube-system, name: driver}}"
	const inApp = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: app, name: a}}\n"
	admin := u.Connect("rosa")
	admin.Put(t, onlyAccountsDelete)
	u.Write("app.yaml", inApp+account)
	u.Run(up...)

	driver := admin.Object(t, "ServiceAccount kube-system/driver")
	testenv.Eventually(t, func(attempt testenv.T) {
		require.ErrorContains(attempt, admin.Delete(t.Context(), driver, client.DryRunAll), "not by a user")
	})
	u.Write("app.yaml", inApp)
	u.Run(up...)
	admin.Lacks(t, "ServiceAccount kube-system/driver")
}

const fleetWithImportedSpoke = `
addOns: [{name: app, manifests: ./prod.yaml}, {name: platform, manifests: ./platform.yaml}]
spokes:
- name: eks
  clusterRef: {name: eks}
  addOns: [{name: app, installNamespace: app}, {name: platform, installNamespace: platform}]
`

func kubeconfigFor(serverURL string) string {
	return fmt.Sprintf(`clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
contexts: [{name: c, context: {cluster: c}}]
current-context: c
`, serverURL)
}

func rosaCredentialsFor(apiURL string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Secret
metadata: {name: rosa-creds-secret}
stringData: {ocmToken: t, ocmApiUrl: %q, ocmTokenUrl: %q}
`, apiURL, apiURL+"/token")
}

func TestASimulationTouchesNothingReal(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)

	// This server takes the place of everything real, and must never get a request from the simulation.
	var connectionEvents atomic.Int32
	outside := httptest.NewUnstartedServer(http.NotFoundHandler())
	outside.Config.ConnState = func(net.Conn, http.ConnState) { connectionEvents.Add(1) }
	outside.StartTLS()
	defer outside.Close()
	kubeconfig := kubeconfigFor(outside.URL)
	u.Env = append(u.Env,
		"EXP_ROSA=true",
		"OCM_API_URL="+outside.URL,
		"AWS_ENDPOINT_URL="+outside.URL,
		"AWS_EC2_METADATA_SERVICE_ENDPOINT="+outside.URL,
	)

	u.Write("prod.yaml", testenv.ConfigMap("a", "1"))
	u.Write("platform.yaml", platform)
	fleets := spokeOf("prod", []byte(kubeconfig)) + fleet("imported", fleetWithImportedSpoke)
	rosaCluster := strings.ReplaceAll(testenv.ControlPlaneWith(t, "")+testenv.ROSACluster, "$ID", "default")
	file := u.Write("fleet.yaml", fleets+rosaCredentialsFor(outside.URL)+rosaCluster)
	require.Contains(t, u.Run("up", "--simulate", "-f", file), "No container has run")
	requireSimulatedPlatform(t, u, "eks")
	u.Connect("prod").Has(t, "ConfigMap prod/a")
	u.Connect("eks").Has(t, "ConfigMap app/a")
	u.Connect("eks").Lacks(t, "Namespace prod")
	require.Contains(t, u.Run("sim", "calls"), `"host":"`+strings.TrimPrefix(outside.URL, "https://"))

	refused := u.Expect(2, "import", "prod", "--from-kubeconfig", u.Write("kubeconfig", kubeconfig))
	require.Contains(t, refused.Stderr, "simulation")
	u.Run("down", "--yes")
	require.Zero(t, connectionEvents.Load())

	u.Run("up")
	require.Contains(t, u.Expect(2, "up", "--simulate").Stderr, "is real")
	u.Expect(2, "sim", "calls")
}
