package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	gadgets = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.guard.example.com}
spec:
  group: guard.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
{apiVersion: guard.example.com/v1, kind: Gadget, metadata: {name: precious}}
`
	gadget = "Gadget.v1.guard.example.com guard/precious"
)

// planOf runs a `diff` that must find differences, and returns its report.
func planOf(t *testing.T, u *testenv.User, args ...string) diff.Report {
	t.Helper()
	var report diff.Report
	out := u.Expect(1, append([]string{"diff", "-o", "json"}, args...)...).Out
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	return report
}

// approvalTests are the subtests of TestDeletionsNeedAnApproval. They run in order, on one hub and one spoke.
type approvalTests struct {
	user    *testenv.User
	hub     *testenv.API
	cluster *testenv.Cluster
	// file is the path that writeFleet writes.
	file      string
	gadgetUID types.UID
}

func TestDeletionsNeedAnApproval(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	cluster := testenv.SharedCluster(t, "existing")
	kubeconfig := u.Write("kubeconfig", string(cluster.Kubeconfig(t)))
	u.Run("import", "guard", "--from-kubeconfig", kubeconfig, "--label", "env=prod")

	a := approvalTests{user: u, hub: u.Connect(), cluster: cluster}
	u.Write("app.yaml", testenv.ConfigMap("settings", "1")+gadgets)
	a.file = writeFleet(u, "fleet", "env: prod", "app")
	u.Run("up", "-f", a.file)
	a.gadgetUID = cluster.Object(t, gadget).GetUID()

	t.Run("an emptied file", a.emptyFile)
	t.Run("a typo in a selector, and a changed label", a.deselectCluster)
	t.Run("a move, and a renamed FleetConfig", a.moveAndRename)
	t.Run("kubectl delete, which up undoes", a.deleteWithKubectl)
	t.Run("a misspelt variable", a.misspellVariable)
	t.Run("approvals", a.approve)
	u.Run("down", "--yes")
}

// writeFleet writes a FleetConfig for the spoke "guard", whose add-ons all select one label, and returns its path.
func writeFleet(u *testenv.User, name, label string, addOns ...string) string {
	const addOnEntry = `
- name: %[1]s
  manifests: ./%[1]s.yaml
  installNamespace: guard
  clusterSelector: {matchLabels: {%[2]s}}`

	var spec strings.Builder
	spec.WriteString("addOns:")
	for _, addOn := range addOns {
		fmt.Fprintf(&spec, addOnEntry, addOn, label)
	}
	spec.WriteString("\nspokes: [{name: guard, clusterRef: {name: guard}}]")
	return u.Write("fleet.yaml", fleet(name, spec.String()))
}

func (a approvalTests) requireGadgetKept(t *testing.T) {
	t.Helper()
	require.Equal(t, a.gadgetUID, a.cluster.Object(t, gadget).GetUID())
}

func (a approvalTests) emptyFile(t *testing.T) {
	u := a.user.In(t)
	generation := a.hub.Object(t, "FleetConfig default/fleet").GetGeneration()
	u.Write("app.yaml", "")
	u.Expect(2, "up", "-f", a.file)

	u.Write("app.yaml", testenv.ConfigMap("settings", "2"))
	report := planOf(t, u, "-f", a.file)
	require.True(t, report.Destructive)
	out := u.Expect(1, "diff", "-f", a.file).Out
	require.True(t, strings.HasPrefix(out, "These deletions need an approval (plan "+report.Plan))

	refused := u.Try("yes\n", "up", "-f", a.file)
	require.Equal(t, 1, refused.Status)
	const refusal = `(?s)CustomResourceDefinition gadgets.*Gadget guard/precious.*nothing was changed.*--approve `
	require.Regexp(t, refusal+report.Plan, refused.Stderr)
	wrongPlan := u.Expect(1, "up", "-f", a.file, "--approve", "0123456789ab")
	require.Contains(t, wrongPlan.Stderr, "no longer those of plan")
	require.Equal(t, generation, a.hub.Object(t, "FleetConfig default/fleet").GetGeneration())
	a.requireGadgetKept(t)

	u.Write("app.yaml", testenv.ConfigMap("settings", "1")+gadgets)
}

func (a approvalTests) deselectCluster(t *testing.T) {
	u := a.user.In(t)
	writeFleet(u, "fleet", "env: prdo", "app")
	require.Contains(t, u.Expect(1, "up", "-f", a.file).Stderr, "add-on app is uninstalled from guard")
	writeFleet(u, "fleet", "env: prod", "app")

	a.hub.Edit(t, "Secret default/guard-kubeconfig", `{"metadata":{"labels":{"env":"production"}}}`)
	testenv.Eventually(t, func(t testenv.T) {
		out := u.Try("", "status").Out
		require.Regexp(t, `(?s)would remove .*slipway approve app.*app +add-on .*PendingApproval`, out)
	})
	require.Contains(t, u.Expect(1, "approve").Stderr, "--approve "+planOf(t, u, "-f", a.file).Plan)

	a.hub.Edit(t, "Secret default/guard-kubeconfig", `{"metadata":{"labels":{"env":"prod"}}}`)
	u.Run("up", "-f", a.file)
	require.Equal(t, "Nothing waits for an approval.\n", u.Run("approve"))
	a.requireGadgetKept(t)
}

func (a approvalTests) moveAndRename(t *testing.T) {
	u := a.user.In(t)
	u.Write("app.yaml", testenv.ConfigMap("settings", "1"))
	u.Write("data.yaml", gadgets)
	writeFleet(u, "fleet", "env: prod", "app", "data")
	require.Contains(t, u.Expect(1, "diff", "-f", a.file).Out, "hand over Gadget guard/precious (to add-on data)")
	u.Run("up", "-f", a.file)

	writeFleet(u, "renamed", "env: prod", "app", "data")
	require.Contains(t, u.Expect(2, "up", "-f", a.file).Stderr, "--prune hands its add-ons over")
	a.hub.Lacks(t, "FleetConfig default/renamed")
	u.Run("up", "-f", a.file, "--prune", "--approve", planOf(t, u, "-f", a.file, "--prune").Plan)
	a.hub.Lacks(t, "FleetConfig default/fleet")
	a.requireGadgetKept(t)
}

func (a approvalTests) deleteWithKubectl(t *testing.T) {
	a.hub.Remove(t, "FleetConfig default/renamed")
	a.hub.Await(t, "FleetConfig default/renamed", "Stalled", "uninstalling it would remove")
	a.user.In(t).Run("up", "-f", a.file)
	a.requireGadgetKept(t)
}

// fleetWithVariable is flow YAML, because the test expects the error on line 2, which must hold the whole add-on.
const fleetWithVariable = "---\n" +
	"{apiVersion: fleetconfig.open-cluster-management.io/v1alpha1, kind: FleetConfig, metadata: {name: other}, " +
	"spec: {addOns: [{name: region, manifests: ./region.yaml, variables: [{name: REGION, value: eu}]}],\n" +
	"  spokes: [{name: self, kubeconfig: {inCluster: true}, addOns: [{name: region}]}]}}\n"

func (a approvalTests) misspellVariable(t *testing.T) {
	u := a.user.In(t)
	u.Write("region.yaml", testenv.ConfigMap("region", "{{REGOIN}}"))
	misspelt := u.Write("misspelt.yaml", fleetWithVariable)
	for _, command := range []string{"validate", "up", "diff"} {
		result := u.Expect(2, command, "-f", misspelt)
		require.Regexp(t, `misspelt.yaml:2.*\{\{REGOIN}} has no value; did you mean REGION\?`, result.Stderr+result.Out)
	}
	a.hub.Lacks(t, "FleetConfig default/other")
}

func (a approvalTests) approve(t *testing.T) {
	u := a.user.In(t)
	writeFleet(u, "renamed", "env: prod", "app")
	u.Run("up", "-f", a.file, "--approve", planOf(t, u, "-f", a.file).Plan)
	a.cluster.Lacks(t, "CustomResourceDefinition gadgets.guard.example.com")

	a.hub.Edit(t, "Secret default/guard-kubeconfig", `{"metadata":{"labels":{"env":"dev"}}}`)
	a.hub.Await(t, "Spoke default/guard", "Stalled", "uninstalling it would remove")
	require.Contains(t, u.Expect(0, "approve", "app", "--yes").Stderr, "Namespace guard")
	a.cluster.Lacks(t, "Namespace guard")
}

const (
	fleetWithRollback = `
spokes: [{name: canary, clusterRef: {name: canary}}]
addOns:
- name: app
  manifests: ./app.yaml
  clusterSelector: {}
  installNamespace: back
  rollout: {timeout: 3s, onFailure: Rollback}
`
	// unhealthyStatefulSet never becomes healthy, because the cluster's node has no kubelet.
	unhealthyStatefulSet = `---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      containers: [{name: c, image: registry.invalid/db:1}]
`
)

func webService(port int) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: %d}]
`, port)
}

func TestANewHomeRollsBackToTheRevisionOnTheCluster(t *testing.T) {
	t.Parallel()
	cluster := testenv.ClusterWithNode(t)
	// Each CI job has an empty home and the same hub ID.
	newCIJob := func(manifests string) (*testenv.User, string) {
		u := testenv.NewUser(t)
		kubeconfig := u.Write("kubeconfig", string(cluster.Kubeconfig(t)))
		u.Run("import", "canary", "--from-kubeconfig", kubeconfig, "--hub-id", "rollback-ci")
		u.Write("app.yaml", manifests)
		return u, u.Write("fleet.yaml", fleet("fleet", fleetWithRollback))
	}

	good := testenv.ConfigMap("settings", "1") + testenv.ConfigMap("dropped", "1") + webService(80)
	u, file := newCIJob(good)
	u.Run("up", "-f", file)
	u.Run("stop")
	spec := cluster.Field(t, "Service back/web", "spec")

	u, file = newCIJob(testenv.ConfigMap("settings", "2") + webService(81) + unhealthyStatefulSet)
	failed := u.Expect(1, "up", "-f", file)
	require.Regexp(t, "failed on canary: not healthy after 3s.*rolled back canary;", failed.Stderr)
	require.Equal(t, "1", cluster.Field(t, "ConfigMap back/settings", "data", "value"))
	require.Equal(t, spec, cluster.Field(t, "Service back/web", "spec"))
	cluster.Has(t, "ConfigMap back/dropped")
	cluster.Lacks(t, "StatefulSet back/db")

	u.Write("app.yaml", good)
	u.Run("up", "-f", file)
	u.Run("down", "--yes")
	cluster.Lacks(t, "Namespace back")
}
