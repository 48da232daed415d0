//go:debug x509usefallbackroots=1

package e2e

import (
	"context"
	"crypto/x509"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// management is a cluster with Cluster API and the chart. Its manager is the slipway-manager binary, which runs under
// the chart's ServiceAccount. That binary links no simulator, and reaches the test's simulator through a proxy.
type management struct {
	hub  *testenv.Hub
	pods *testenv.Pods
	user *testenv.User
	// hubFlag points a command at the management cluster.
	hubFlag string
}

const (
	allDomains = `
domains: {hosted: true, powervs: true}
featureGates: {ROSA: true}
forbidLoopbackSources: false
hosted: {imageRegistry: mirror.invalid/k8s, imagePullSecret: mirror}`

	mirrorLogin = `{apiVersion: v1, kind: Secret, metadata: {namespace: slipway-system, name: mirror},
  type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}`
)

func (m management) requireKubeadmMayReadControlPlanes(t *testing.T) {
	t.Helper()
	testenv.Eventually(t, func(t testenv.T) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:capi-kubeadm-bootstrap-system:capi-kubeadm-bootstrap-manager",
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: "get", Group: "slipway.dev", Resource: "hostedcontrolplanes", Namespace: "default",
			},
		}}
		require.NoError(t, m.hub.Create(context.Background(), review))
		require.True(t, review.Status.Allowed)
	})
}

func TestTheChartBesideClusterAPI(t *testing.T) {
	t.Parallel()
	m := management{hub: testenv.ManagementCluster(t), user: testenv.NewUser(t)}
	// Cluster API runs in this process, and verifies a ROSA cluster's certificate against the system's root CAs.
	public := x509.NewCertPool()
	public.AppendCertsFromPEM(m.hub.Cloud.ClusterCA)
	x509.SetFallbackRoots(public)
	m.user.Env = append(m.user.Env, m.hub.CloudEnvironment(t)...)

	r := newRelease(t, m.user, m.hub.Cluster)
	m.pods = testenv.RunPods(t, m.hub.Cluster)
	m.hubFlag = "--kubeconfig=" + r.kubeconfig
	require.ErrorContains(t, r.helm.Apply("domains: {hosted: true}"), "needs domains.powervs")
	require.NoError(t, r.helm.Apply(allDomains))
	m.hub.Put(t, mirrorLogin)
	m.requireKubeadmMayReadControlPlanes(t)
	manager := r.start()
	testenv.Eventually(t, func(t testenv.T) { require.Zero(t, m.user.Try("", "status", m.hubFlag).Status) })

	t.Run("the local example, and the life of a control plane", m.runLocalExample)
	t.Run("three replicas behind a NodePort", m.runThreeReplicas)
	t.Run("a cluster whose objects are lost is adopted", m.adoptOrphanedNamespace)
	t.Run("the hosted PowerVS example", m.runHostedExample)
	t.Run("the PowerVS example", m.runPowerVSExample)
	t.Run("the ROSA example moves here from an embedded hub", m.moveROSAExample)
	t.Run("teams", m.keepTeamsApart)
	t.Run("Klusterlet delivery", m.deliverByKlusterlet)
	t.Run("monitoring", func(t *testing.T) { m.checkMonitoring(t, r, manager) })
	t.Run("the web page has the rights of its kubeconfig", func(t *testing.T) { m.showWithRightsOfUser(t, r) })

	metrics := testenv.Page(t, manager.metrics+"/metrics")
	require.Regexp(t, `slipway_cloud_requests_total\{code="200",host="api.openshift.com",method="GET"\} \d+`, metrics)
	r.requireNothingForbidden()
	require.NoError(t, manager.Process.Kill())
	t.Run("each provider under its own role", runProvidersUnderTheirOwnRoles)
}

// seed creates the cloud resources that an example refers to in the simulators, and returns the example's path.
func (m management) seed(t *testing.T, name string) string {
	t.Helper()
	path := examplePath(name)
	m.hub.SeedFor(t, ibm.DefaultAccount, read(t, path))
	return path
}

// inventory returns the kind and id of each simulated resource.
func (m management) inventory(t *testing.T) string {
	t.Helper()
	var lines strings.Builder
	ibmResources, err := ibm.Inventory(m.hub.SimDir)
	require.NoError(t, err)
	for _, resource := range ibmResources {
		fmt.Fprintln(&lines, resource.Kind, resource.ID)
	}

	rosaResources, err := rosa.Inventory(m.hub.SimDir)
	require.NoError(t, err)
	for _, resource := range rosaResources {
		fmt.Fprintln(&lines, resource.Kind, resource.ID)
	}
	return lines.String()
}

func (m management) runPowerVSExample(t *testing.T) {
	u := m.user.In(t)
	example := m.seed(t, "powervs.yaml")
	require.Regexp(t, `power-workers +pool of 2 `, u.Run("up", m.hubFlag, "-f", example))
	require.Contains(t, m.inventory(t), "transit_gateway")

	u.Run("delete", m.hubFlag, "--yes", "-f", example)
	require.Empty(t, m.inventory(t))
}

func (m management) moveROSAExample(t *testing.T) {
	u := m.user.In(t)
	example := m.seed(t, "rosa.yaml")
	u.Run("up", "--feature-gates=ROSA=true", "-f", example)
	shop := u.Connect("shop")
	built := m.inventory(t)
	addOnUIDs := func() []any {
		return []any{
			shop.Field(t, "Deployment metrics/kube-state-metrics", "metadata", "uid"),
			shop.Field(t, "Namespace payments", "metadata", "uid"),
			shop.Field(t, "ResourceQuota payments/budget", "metadata", "uid"),
		}
	}
	before := addOnUIDs()

	u.Run("down", "--orphan", "--yes")
	require.NoDirExists(t, u.Home)
	require.Contains(t, u.Expect(1, "up", m.hubFlag, "-f", example).Stderr, "slipway.dev/adopt")

	addAdopt := strings.NewReplacer(
		"labels: {env: prod}", `labels: {env: prod}, annotations: {slipway.dev/adopt: "true"}`,
		"manifests: ./", "adopt: true, manifests: "+filepath.Dir(example)+"/",
	)
	adopting := u.Write("adopting.yaml", addAdopt.Replace(read(t, example)))
	out := u.Run("up", m.hubFlag, "-f", adopting)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +metrics +Available`, out)
	shop = u.Connect("shop", m.hubFlag)
	require.Equal(t, before, addOnUIDs())
	withoutLogin := func(inventory string) string { return strings.Split(inventory, "identity_provider")[0] }
	require.Contains(t, built, "node_pool")
	require.Equal(t, withoutLogin(built), withoutLogin(m.inventory(t)))

	u.Run("delete", m.hubFlag, "--yes", "-f", adopting)
	require.Empty(t, m.inventory(t))
}

func (m management) deliverByKlusterlet(t *testing.T) {
	u := m.user.In(t)
	agent := testenv.Agent{Name: "edge", Hub: m.hub.Cluster, Cluster: testenv.ClusterWithNode(t)}
	u.Write("edge.yaml", testenv.ConfigMap("settings", "{{CLUSTER_NAME}}"))
	manifests := spokeOf("edge", agent.Cluster.Kubeconfig(t))
	manifests = strings.Replace(manifests, "\nspec:\n", "\nspec:\n  hub: {clusterManager: {}}\n", 1)
	file := u.Write("agents.yaml", manifests)

	u.Run("up", m.hubFlag, "--no-wait", "-f", file)
	m.hub.PlayClusterManager(t)
	agent.Join(t, agent.Start(t))
	agent.Apply(t, agent.Template(t, "edge", ""))
	require.Regexp(t, `edge +add-on +v0\.0\.1 +edge +Available`, u.Run("up", m.hubFlag, "-f", file))

	down := u.Command("down", m.hubFlag, "--yes")
	var stderr strings.Builder
	down.Stderr = &stderr
	require.NoError(t, down.Start())
	agent.Release(t, "edge")
	require.NoError(t, down.Wait(), &stderr)
	require.Contains(t, stderr.String(), "the agents and the cluster manager")
	agent.Cluster.Lacks(t, "Namespace edge", "Namespace open-cluster-management")
	m.hub.Lacks(t, "Namespace open-cluster-management", "ManagedCluster edge")
}
