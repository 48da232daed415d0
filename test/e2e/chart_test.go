package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
)

const crdOf = "CustomResourceDefinition.v1.apiextensions.k8s.io "

// chartValues returns Helm values with a default add-on, whose ConfigMap has the given value, and a FleetConfig.
func chartValues(sharedValue string) string {
	return fmt.Sprintf(`forbidCrossNamespaceSecrets: true
defaultAddOns: [{name: shared, manifests: %q}]
fleetConfig:
  addOns: [{name: own, manifests: %q}]
  spokes:
  - name: charted
    kubeconfig: {secretReference: {name: access}}
    addOns: [{name: own, installNamespace: charted}]
`, testenv.ConfigMap("shared", sharedValue), testenv.ConfigMap("own", "{{CLUSTER_NAME}}"))
}

// accessSecret returns the Secret "access", which holds a spoke's kubeconfig.
func accessSecret(t *testing.T, namespace string, spoke *testenv.Cluster) string {
	t.Helper()
	return fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {namespace: %s, name: access}
data: {kubeconfig: %s}
`, namespace, base64.StdEncoding.EncodeToString(spoke.Kubeconfig(t)))
}

// chartTest is the steps of TestTheChartInAClusterWithoutClusterAPI. Each step builds on the ones before it.
type chartTest struct {
	t       *testing.T
	user    *testenv.User
	release *release
	spoke   *testenv.Cluster
	// hubFlag points a command at the cluster that has the chart.
	hubFlag string
}

func TestTheChartInAClusterWithoutClusterAPI(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	spoke := testenv.SharedCluster(t, "existing")
	r := newRelease(t, u, testenv.SharedCluster(t, "management"))
	c := chartTest{t: t, user: u, release: r, spoke: spoke, hubFlag: "--kubeconfig=" + r.kubeconfig}

	c.refuseBadValues()
	leader := c.install()
	c.upgradeWithoutValues()
	leader = c.killLeaderDuringApply(leader)
	c.startSecondReplica(leader)
	c.changeDefaultAddOn()
	requireLimits(t, u, c.hubFlag)
	c.useHubAsSpoke()
	c.importAndRemove()
	c.tearDown()

	r.requireNothingForbidden()
	r.helm.Uninstall()
	r.Has(t, "FleetConfig slipway-system/fleet", "ConfigMap slipway-system/slipway-hub")
	spoke.Has(t, "ConfigMap charted/own")
}

const crdOfAnotherProvider = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ibmpowervsimages.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: IBMPowerVSImage, plural: ibmpowervsimages}
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func (c chartTest) refuseBadValues() {
	t := c.t
	c.release.Put(t, crdOfAnotherProvider)
	require.ErrorContains(t, c.release.helm.Apply("domains: {powervs: true}"), "is another provider's")
	require.ErrorContains(t, c.release.helm.Apply("replica: 3"), "replica")
	require.Contains(t, c.user.Expect(1, "status", c.hubFlag).Stderr, "has never run")
}

// install installs the chart, and returns the first replica of the manager.
func (c chartTest) install() *replica {
	t := c.t
	r := c.release
	require.NoError(t, r.helm.Apply(chartValues("1")))
	r.Lacks(t,
		crdOf+"ibmpowervsclusters.infrastructure.cluster.x-k8s.io",
		crdOf+"rosaclusters.infrastructure.cluster.x-k8s.io",
		"ClusterRole slipway-rosa",
	)
	testenv.Eventually(t, func(t testenv.T) {
		var pods corev1.PodList
		require.NoError(t, r.List(r.t.Context(), &pods, client.InNamespace(objectmeta.SystemNamespace)))
		require.Len(t, pods.Items, 2, "the restricted Pod Security Standard admits the manager's pods")
	})

	r.Put(t, accessSecret(t, objectmeta.SystemNamespace, c.spoke))
	leader := r.start()
	r.Await(t, "FleetConfig slipway-system/fleet", lifecycle.StateReady)
	require.Equal(t, "charted", c.spoke.Field(t, "ConfigMap charted/own", "data", "value"))
	return leader
}

func (c chartTest) upgradeWithoutValues() {
	t := c.t
	t.Log("An upgrade that forgets the values removes nothing, and the next one undoes it.")
	r := c.release
	uid := c.spoke.Object(t, "ConfigMap charted/own").GetUID()
	require.NoError(t, r.helm.Apply("forbidCrossNamespaceSecrets: true"))
	r.Await(t, "FleetConfig slipway-system/fleet", lifecycle.StateStalled, "uninstalling it would remove")

	require.NoError(t, r.helm.Apply(chartValues("1")))
	r.Await(t, "FleetConfig slipway-system/fleet", lifecycle.StateReady, "1 cluster")
	require.Equal(t, uid, c.spoke.Object(t, "ConfigMap charted/own").GetUID())
}

func (c chartTest) startSecondReplica(leader *replica) {
	t := c.t
	second := c.release.start()
	require.Contains(t, testenv.Page(t, leader.metrics+"/metrics"), `slipway_add_ons{add_on="own",state="Available"} 1`)
	require.NotContains(t, testenv.Page(t, second.metrics+"/metrics"), "slipway_add_ons{")

	refusal, err := c.release.command("--hub-id=another").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(refusal), "it cannot become another")
}

const fleetWithLargeAddOn = `
addOns: [{name: many, manifests: ./many.yaml}]
spokes:
- name: team
  kubeconfig: {secretReference: {name: access}}
  addOns:
  - {name: many, installNamespace: team}
  - {name: shared, installNamespace: team-shared}
`

// killLeaderDuringApply returns the next leader.
func (c chartTest) killLeaderDuringApply(leader *replica) *replica {
	t := c.t
	t.Log("The leader dies in the middle of a large add-on.")
	u := c.user
	var many strings.Builder
	for i := range 400 {
		many.WriteString(testenv.ConfigMap(fmt.Sprint("part-", i), "1"))
	}
	u.Write("many.yaml", many.String())
	file := u.Write("fleet.yaml", accessSecret(t, "default", c.spoke)+fleet("team", fleetWithLargeAddOn))

	up := u.Command("up", "-f", file, c.hubFlag)
	var stderr strings.Builder
	up.Stderr = &stderr
	require.NoError(t, up.Start())
	testenv.Eventually(t, func(t testenv.T) { c.spoke.Has(t, "ConfigMap team/part-0") })
	require.NoError(t, leader.Process.Kill())
	next := c.release.start()
	require.NoError(t, up.Wait(), &stderr)

	c.spoke.Has(t, "ConfigMap team/part-399", "ConfigMap team-shared/shared")
	require.Regexp(t, `shared +add-on.*Available`, u.Run("status", c.hubFlag))
	u.Connect("team", c.hubFlag).Has(t, "ConfigMap team/part-399")
	require.NoDirExists(t, u.Home)
	return next
}

func (c chartTest) changeDefaultAddOn() {
	t := c.t
	require.NoError(t, c.release.helm.Apply(chartValues("2")))
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, "2", c.spoke.Field(t, "ConfigMap team-shared/shared", "data", "value"))
	})
}

const fleetWithHubAsSpoke = `
spokes:
- name: itself
  kubeconfig: {inCluster: true}
  addOns: [{name: shared, installNamespace: here}]
`

func (c chartTest) useHubAsSpoke() {
	t := c.t
	require.NoError(t, c.release.helm.Apply(chartValues("2")+"hubAsSpoke: true\n"))

	// The namespace exists before `up` applies it, so `down` has to keep it.
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: theirs}}\n"
	c.release.Put(t, namespace)
	file := c.user.Write("itself.yaml", namespace+fleet("itself", fleetWithHubAsSpoke))
	c.user.Run("up", c.hubFlag, "--prune", "--yes", "-f", file)
	c.release.Has(t, "ConfigMap here/shared")
}

func (c chartTest) importAndRemove() {
	t := c.t
	u := c.user
	hubID := fmt.Sprint(c.release.Field(t, "ConfigMap slipway-system/slipway-hub", "data", "id"))
	before := count(t, c.spoke, hubID)

	u.Run("import", "brought", c.hubFlag, "--from-kubeconfig", u.Write("brought", string(c.spoke.Kubeconfig(t))))
	u.Connect("brought", c.hubFlag).Has(t, "ConfigMap team/part-399")
	require.Equal(t, before[0]+1, count(t, c.spoke, hubID)[0])

	u.Run("import", "brought", c.hubFlag, "--remove")
	require.Equal(t, before, count(t, c.spoke, hubID))
}

func (c chartTest) tearDown() {
	t := c.t
	t.Log("Neither --prune nor down deletes another team's objects, or objects that up did not create.")
	u := c.user
	require.Contains(t, u.Expect(2, "down", "--yes", c.hubFlag).Stderr, "--apply-set: default/itself, default/team")
	u.Run("down", "--yes", c.hubFlag, "--apply-set=default/itself")
	c.release.Has(t, "FleetConfig default/team", "Namespace theirs")

	u.Run("down", "--yes", c.hubFlag)
	c.spoke.Lacks(t, "ConfigMap team/part-0", "ConfigMap team-shared/shared")
	c.release.Lacks(t, "FleetConfig default/team", "Secret default/access")
}

// requireLimits checks what the manager and the CLI refuse to do in a management cluster.
func requireLimits(t *testing.T, u *testenv.User, hubFlag string) {
	t.Helper()
	source := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the manager fetched from loopback")
	}))
	defer source.Close()

	for _, tc := range []struct{ spec, want string }{
		{
			spec: "addOns: [{name: near, manifests: '" + source.URL + "/a.yaml'}]",
			want: "is a loopback address",
		},
		{
			spec: "spokes: [{name: far, kubeconfig: {secretReference: {name: access, namespace: slipway-system}}}]",
			want: "Secret of another namespace",
		},
	} {
		file := u.Write("limits.yaml", fleet("limits", tc.spec))
		require.Contains(t, u.Expect(1, "up", hubFlag, "--timeout=1m", "-f", file).Stderr, tc.want)
		u.Run("delete", hubFlag, "--yes", "-f", "limits.yaml")
	}

	require.Contains(t, u.Expect(2, "up", hubFlag, "-f", examplePath("local.yaml")).Stderr, "needs Cluster API")
	require.Contains(t, u.Expect(2, "stop", hubFlag).Stderr, "is for the embedded hub")
}

// roleBinding returns a ClusterRoleBinding that gives a user one of the chart's ClusterRoles.
func roleBinding(user, role string) string {
	return fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-%[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-%[2]s}
subjects: [{kind: User, name: %[1]s}]
`, user, role)
}

const rosaMachinePool = `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata: {namespace: $ID, name: p}
spec: {nodePoolName: p, instanceType: m5.xlarge}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {namespace: $ID, name: p}
spec:
  clusterName: c
  replicas: 1
  template:
    spec:
      clusterName: c
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: p}
`

// runProvidersUnderTheirOwnRoles runs one provider at a time. With all domains enabled, the role of one provider could
// hide that another lacks a permission.
func runProvidersUnderTheirOwnRoles(t *testing.T) {
	hub := testenv.SharedHub(t)
	runAs := func(t *testing.T, domain string, gates features.Gates) {
		t.Helper()
		for _, role := range []string{"common", domain} {
			clusterRole := read(t, filepath.Join(chart.Dir, "files", "rights", role+".yaml"))
			hub.Put(t, clusterRole+roleBinding(domain, role))
		}
		hub.StopManager()
		hub.StartManagerAs(t, domain, gates)
	}

	runAs(t, "powervs", features.Gates{Without: features.Fleet | features.Hosted})
	p := testenv.NewPowerVS(t)
	machine := testenv.PowerVSMachine("m", "imageRef: {name: i}")
	p.Put(testenv.PowerVSCluster(testenv.Built) + testenv.PowerVSImage("i") + machine)
	p.Await(p.Machine, lifecycle.StateReady)
	p.Teardown()

	runAs(t, "rosa", features.Gates{ROSA: true, Without: features.Fleet | features.Hosted | features.PowerVS})
	t.Run("rosa", func(t *testing.T) {
		r := testenv.NewROSA(t)
		r.Declare("")
		r.Put(rosaMachinePool)
		r.Await(lifecycle.StateReady)
		hub.Await(t, r.Text("ROSAMachinePool $ID/p"), lifecycle.StateReady)
		r.Teardown()
	})
}
