package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
)

// TestTheDemoInABrowser starts examples/demo as its README line does, and looks at every page.
func TestTheDemoInABrowser(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	temporary := t.TempDir()
	script := exec.Command(examplePath("demo/run.sh"), "--no-open")
	script.Env = append([]string{"SLIPWAY=" + testenv.Binary(t), "TMPDIR=" + temporary}, u.Env...)
	ui := testenv.StartUI(t, script)
	b := newBrowser(t)
	b.open(ui.NextAddress())

	homes, err := filepath.Glob(filepath.Join(temporary, "*", "home.json"))
	require.NoError(t, err)
	require.Len(t, homes, 1)
	home := "--home=" + filepath.Dir(homes[0])

	b.shows("#simulated", "^Simulated")
	b.shows("#approvals", "Stage 2 of gateway The new revision is on 1 of 3 clusters")
	b.shows("#rollouts", "gateway PendingApproval 1 of 3 clusters updated, stage 2 of 2")
	b.shows("#problems", "^Problems Stalled log-collector on 2 clusters .*24224.* canary shop")
	b.shows("#totals", "^4 clusters 2 Stalled 1 Waiting 1 Ready")
	b.checkLayout("overview")
	problems := u.Expect(1, "status", "--problems", home).Out
	require.Regexp(t, `\A4 clusters: 2 Stalled, .*\n\ncanary, shop: add-on log-collector: `, problems)
	require.Regexp(t, `\ngateway +3 +v1.27.0 \(2\), v1.28.0 \(1\) `, u.Expect(1, "status", "--by=add-on", home).Out)
	require.Contains(t, u.Expect(1, "status", "-l", "region=us-south", home).Out, "1 cluster: 1 Waiting.")
	require.Contains(t, u.Expect(1, "status", "-l", "region=mars", home).Stderr, "no cluster matches")

	const waiting = "version v1.27.0 → v1.28.0"
	require.Regexp(t, `gateway +power, shop +1 to update +`+waiting+`\n +nginxinc/nginx-unprivileged 1.27 → 1.28\n`,
		u.Expect(1, "diff", "--summary", "-f", examplePath("demo"), home).Out)
	require.Regexp(t, "(?s)`"+waiting+"`.*<details>",
		u.Expect(1, "diff", "-o", "markdown", "-f", examplePath("demo"), home).Out)

	browseClusters(b)
	browseAddOns(b)
	require.Contains(t, visitEveryLink(t, ui.Visit(), "not-yet-announced"), "/actions/roll-back?add-on=gateway&to=1")

	b.open("/")
	b.press("#approvals", "Review")
	b.shows("#confirm", "Approve 1 stage.* gateway enters stage 2 of 2.* v1.27.0 → v1.28.0 on power, shop")
	b.checkLayout("approve")
	b.press("#answer", "Approve")
	b.shows("#done", "approval has been sent")
	b.shows("#revision-2", "^2 Succeeded v1.28.0 .* stage 2 was approved by ")

	require.NoError(t, ui.Interrupt())
	require.NoDirExists(t, filepath.Dir(homes[0]))
	b.shows("#notice", "slipway ui does not answer")
}

func browseClusters(b *browser) {
	b.press("#top", "Clusters")
	b.shows("#grid", "^Cluster State log-collector gateway .* canary .* shop ROSA .* power Hosted .* batch PowerVS")
	b.checkLayout("grid")
	b.do(chromedp.SendKeys("input[name=l]", "env=prod"), chromedp.SetValue("select[name=state]", "Stalled"))
	b.press("#filter", "Filter")
	b.shows("#pages", "^1 to 1 of 1 cluster that match")
	require.Contains(b.t, evaluate[string](b.t, b, "location.search"), "l=env%3Dprod&state=Stalled")

	b.press("#grid", "shop")
	b.shows("#facts", "Provider ROSA Version 4.19.3 .* env=prod")
	b.shows("#pools", "shop-checkout Ready 3 ready")
	b.shows("#conditions", "Spoke shop .* Ready False .* ROSAControlPlane shop")
	b.shows("#events", "ManagedClusterAddOn ")
	b.checkLayout("cluster")
	b.open("/clusters/default/batch")
	b.shows("#machines", "batch-control-plane Ready")
}

func browseAddOns(b *browser) {
	b.press("#top", "Add-ons")
	b.checkLayout("add-ons")
	b.press("#add-ons", "gateway")
	b.shows("#stage-1", "^Stage 1 Passed env=canary canary Available")
	b.shows("#stage-2", "^Stage 2 PendingApproval env=prod · needs an approval .* shop Waiting · v1.27.0 → ")
	b.checkLayout("add-on")

	b.press("#revision-2", "Changes")
	b.shows("main", "From revision 1 to 2 .*/nginx-unprivileged 1.27 → 1.28 update Deployment gateway/gateway")
	b.checkLayout("diff")
	b.do(chromedp.SendKeys("input[name=cluster]", "shop"))
	b.press("#compare", "Compare")
	b.shows("#mistake", "revision 2 has not reached shop")

	b.open("/clusters/default/canary/gateway")
	b.shows("#objects", "Deployment gateway Healthy gateway")
	b.shows("#values", `domain \(secret\) Secret gateway-values, in valuesFrom of overrides\[0\] \(env=canary\) `+
		`image nginxinc/nginx-unprivileged:1.28 values of the add-on logLevel debug values of overrides\[0\] `+
		`.* resources.requests.cpu 100m valuesFiles\[0\] of the add-on .* 2 defaults of the chart`)
	b.checkLayout("installation")

	b.open("/clusters/default/shop/gateway")
	b.shows("#facts", "Version v1.27.0 Next version v1.28.0")
	b.shows("#values", "domain eu-west.example.com an earlier definition.* REGION eu-west")
}

var pageLink = regexp.MustCompile(`<a [^>]*href="(/[^"]*)"`)

// visitEveryLink requires that each link leads to a page, and that no page has a secret. It returns the paths.
func visitEveryLink(t *testing.T, visitor testenv.Visitor, secret string) map[string]bool {
	t.Helper()
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		page := visitor.Page(t, queue[0])
		require.Contains(t, page, `id="simulated"`, queue[0])
		require.NotContains(t, page, secret, queue[0])
		require.NotContains(t, page, base64.StdEncoding.EncodeToString([]byte(secret))[:len(secret)], queue[0])
		for _, match := range pageLink.FindAllStringSubmatch(page, -1) {
			if path := html.UnescapeString(match[1]); !seen[path] {
				seen[path] = true
				queue = append(queue, path)
			}
		}
	}
	return seen
}

const hostile = `"><img src=x onerror=alert(1)></script>`

// fleetForActions takes the value of the add-on app, and further add-ons.
const fleetForActions = `
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: correct-horse-%[1]s}
---
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  spokes: [{name: edge, clusterRef: {name: edge}, labels: {env: prod}}]
  addOns:
  - name: app
    clusterSelector: {}
    installNamespace: app
    rollout: {stages: [{}]}
    variables: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]
    manifests: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: app}
      data: {value: "%[1]s", login: "admin:{{PASSWORD}}", note: '` + hostile + `'}
%[2]s`

// actionsTest is a user with a browser, on a simulated hub with one cluster.
type actionsTest struct {
	*browser
	u         *testenv.User
	hub, edge *testenv.API
}

func TestEveryActionInABrowser(t *testing.T) {
	t.Parallel()
	a := &actionsTest{browser: newBrowser(t), u: testenv.NewUser(t)}
	ui := a.startWithBrowser()
	a.shows("#empty", "^No clusters yet .* slipway up -f fleet.yaml")
	a.checkLayout("empty")

	a.u.Run("up", "--simulate", "-f", a.file("1", manyConfigMaps(60)))
	a.shows("#headline", "^Everything is ready")
	a.hub = a.u.Connect()
	a.edge = a.u.Connect("edge")

	a.pauseAndResume()
	a.retry()
	a.rollBack()
	require.Contains(t, visitEveryLink(t, ui.Visit(), "correct-horse"), "/add-ons/app/diff?from=1&to=2")
	a.refuseHostileLabel()
	a.approveDeletion()
	a.loseTheHub()

	readOnly := a.u.UI("--read-only").Visit()
	require.NotContains(t, readOnly.Page(t, "/add-ons/app"), "/actions/")
	code, _ := readOnly.Do(t, http.MethodPost, "/actions/pause?add-on=app")
	require.Equal(t, http.StatusForbidden, code)
}

func (a *actionsTest) file(value, more string) string {
	return a.u.Write("fleet.yaml", fmt.Sprintf(fleetForActions, value, more))
}

// manyConfigMaps returns the add-on "many", with more objects than a status lists.
func manyConfigMaps(count int) string {
	var manifests strings.Builder
	for i := range count {
		manifests.WriteString(testenv.ConfigMap(fmt.Sprintf("many-%02d", i), "1"))
	}
	return fmt.Sprintf("  - {name: many, clusterSelector: {}, installNamespace: app, manifests: %q}", &manifests)
}

// startWithBrowser lets `ui` open the browser, by way of a program that notes its argument.
func (a *actionsTest) startWithBrowser() *testenv.UI {
	opened := filepath.Join(a.u.Dir, "opened")
	for _, opener := range []string{"xdg-open", "open"} {
		path := a.u.Write(opener, "#!/bin/sh\ncd && printf %s \"$1\" > opening && mv opening opened")
		require.NoError(a.t, os.Chmod(path, 0o700))
	}
	patient := *a.u
	patient.Patience *= 10
	cmd := patient.Command("ui")
	cmd.Env = append(cmd.Env, "PATH="+a.u.Dir+":"+os.Getenv("PATH"))
	ui := testenv.StartUI(a.t, cmd)

	testenv.Eventually(a.t, func(t testenv.T) { require.FileExists(t, opened) })
	address := read(a.t, opened)
	require.NotContains(a.t, address, "token", "other users can read a command line")
	a.open(address)
	a.shows("#top", "Slipway")
	require.NoFileExists(a.t, strings.TrimPrefix(address, "file://"))
	return ui
}

func (a *actionsTest) awaitValue(want string) {
	a.t.Helper()
	testenv.Eventually(a.t, func(t testenv.T) {
		require.Equal(t, want, a.edge.Field(t, "ConfigMap app/app", "data", "value"))
	})
}

func (a *actionsTest) pauseAndResume() {
	for page, subject := range map[string]string{
		"/clusters/default/edge":     "cluster edge",
		"/add-ons/app":               "add-on app",
		"/clusters/default/edge/app": "add-on app on edge",
	} {
		a.open(page)
		a.press("#heading", "Pause")
		a.shows("h1", `^Pause `+subject+`\?`)
		a.u.Run("status")
		a.press("#answer", "Pause")
		a.shows("#heading", "Paused")
		require.Contains(a.t, a.u.Expect(1, "status").Out, "Paused")

		a.press("#heading", "Resume")
		a.press("#answer", "Resume")
		a.open("/")
		a.shows("#headline", "^Everything is ready")
	}
}

const refuseConfigMaps = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refuse}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]}
  validations: [{expression: "object.metadata.namespace != 'app'", reason: Invalid, message: '` + hostile + `'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refuse}
spec: {policyName: refuse, validationActions: [Deny]}`

// retry fails a rollout with a hostile message from the cluster.
func (a *actionsTest) retry() {
	awaitRefusing := func(refuses bool) {
		testenv.Eventually(a.t, func(t testenv.T) {
			err := a.edge.TryPut(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: app, name: probe},
  data: {at: "` + rand.Text() + `"}}`)
			require.Equal(t, refuses, err != nil)
		})
	}
	a.edge.Put(a.t, refuseConfigMaps)
	awaitRefusing(true)
	a.u.Expect(1, "up", "-f", a.file("2", manyConfigMaps(60)))
	a.shows("#problems", regexp.QuoteMeta(hostile))
	a.requireNoMarkup()

	a.edge.Remove(a.t, "ValidatingAdmissionPolicyBinding refuse")
	awaitRefusing(false)
	a.press("#problems", "app")
	a.shows("#stage-1", "^Stage 1 Halted")
	a.press("#heading", "Retry")
	a.shows("#lines", "the rollout of add-on app starts again")
	a.press("#answer", "Retry")
	a.awaitValue("2")
	a.shows("#stage-1", "^Stage 1 Passed")
}

func (a *actionsTest) requireNoMarkup() {
	a.t.Helper()
	require.Zero(a.t, evaluate[int](a.t, a.browser, `document.querySelectorAll("main :is(img, script)").length`))
}

func (a *actionsTest) rollBack() {
	a.press("#revision-1", "Roll back")
	a.do(chromedp.SendKeys("input[name=l]", "env=test"))
	a.press("#answer", "Roll back") // The plan on the screen is not for these labels.
	a.shows("#confirm", "reaches no cluster .* Back$")

	a.do(chromedp.SetValue("input[name=l]", "env=prod"))
	a.press("#selector", "Plan again")
	a.shows("#confirm", `held at revision 1 on edge.* update ConfigMap app/app .* - data.value: "2" \+ data.value: "1"`)
	a.checkLayout("roll-back")
	a.press("#answer", "Roll back")
	a.awaitValue("1")
	a.shows("main", `The clusters with env in \(prod\) are held at revision 1`)

	a.press("#heading", "End the rollback")
	a.press("#answer", "End the rollback")
	a.awaitValue("2")
	a.u.Run("up")
}

func (a *actionsTest) refuseHostileLabel() {
	a.open("/clusters")
	a.do(chromedp.SendKeys("input[name=l]", "a="+hostile))
	a.press("#filter", "Filter")
	a.shows("#mistake", "must be a label selector")
	require.Equal(a.t, "a="+hostile, evaluate[string](a.t, a.browser, `document.querySelector("[name=l]").value`))
	a.requireNoMarkup()

	// The hub takes any text as a label in a Spoke's status.
	a.u.Run("pause", "edge")
	spoke := a.hub.Object(a.t, "Spoke default/edge")
	patch := fmt.Appendf(nil, `{"status":{"clusterLabels":{"team":%q}}}`, hostile)
	require.NoError(a.t, a.hub.Status().Patch(a.t.Context(), spoke, client.RawPatch(types.MergePatchType, patch)))
	a.open("/clusters/default/edge")
	a.shows("#facts", regexp.QuoteMeta("team="+hostile))
	a.requireNoMarkup()
	a.u.Run("resume", "edge")
	a.u.Run("up")
}

// approveDeletion changes what waits while the question is on the screen.
func (a *actionsTest) approveDeletion() {
	drop := func() {
		a.hub.Edit(a.t, "FleetConfig default/fleet", fmt.Sprintf(`{"spec":{"addOns":[%s]}}`, a.firstAddOn()))
	}
	drop()
	a.open("/")
	a.shows("#approvals", "Deletion from many On edge")
	a.press("#approvals", "Review")
	a.shows("#lines", "add-on many is uninstalled from edge: .* ConfigMap app/many-59")
	a.checkLayout("delete")

	a.u.Run("up", "-f", a.file("2", manyConfigMaps(61)))
	drop()
	testenv.Eventually(a.t, func(t testenv.T) { require.Contains(t, a.u.Try("", "status").Out, "PendingApproval") })
	a.press("#answer", "Approve and delete")
	a.shows("#changed", "^Nothing was done")
	a.shows("#lines", "ConfigMap app/many-60")
	require.Contains(a.t, a.u.Expect(1, "status").Out, "PendingApproval")
	a.edge.Has(a.t, "ConfigMap app/many-00", "ConfigMap app/many-60")

	a.press("#answer", "Approve and delete")
	a.edge.AwaitGone(a.t, "ConfigMap app/many-00", "ConfigMap app/many-60")
	a.shows("#headline", "^Everything is ready")
}

func (a *actionsTest) firstAddOn() []byte {
	addOns, _ := a.hub.Field(a.t, "FleetConfig default/fleet", "spec", "addOns").([]any)
	encoded, err := json.Marshal(addOns[0])
	require.NoError(a.t, err)
	return encoded
}

// loseTheHub also checks that no update takes the scroll position, the focus or typed text.
func (a *actionsTest) loseTheHub() {
	a.open("/clusters")
	a.do(chromedp.EmulateViewport(390, 300), chromedp.SendKeys("input[name=q]", "half typed"))
	evaluate[int](a.t, a.browser, `scrollTo(0, 150); 0`)
	const kept = `[scrollY, document.activeElement.name, document.activeElement.value].join()`
	require.Equal(a.t, "150,q,half typed", evaluate[string](a.t, a.browser, kept))

	a.u.Run("pause", "app")
	a.shows("#grid", "Paused")
	require.Equal(a.t, "150,q,half typed", evaluate[string](a.t, a.browser, kept))

	a.u.Run("stop")
	a.shows("#notice", "^The hub cannot be read: .* What you see may be out of date")
	a.shows("#grid", "edge")
	require.Contains(a.t, evaluate[string](a.t, a.browser, kept), ",q,half typed")
	a.checkLayout("lost")

	a.u.Expect(1, "up")
	a.u.Run("resume", "app")
	a.shows("#notice", "^$")
	a.shows("#grid", "edge .* Ready .* Available")
	require.Contains(a.t, evaluate[string](a.t, a.browser, kept), ",q,half typed")
}

const viewer = `
{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: slipway-system, name: viewer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: viewer}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: viewer}
subjects: [{kind: ServiceAccount, namespace: slipway-system, name: viewer}]`

// showWithRightsOfUser needs the fleet of checkMonitoring.
func (m management) showWithRightsOfUser(t *testing.T, r *release) {
	t.Helper()
	m.hub.Put(t, viewer)
	u := m.user.In(t)
	flag := "--kubeconfig=" + chart.KubeconfigOf(t, r.API, "viewer")
	testenv.Eventually(t, func(t testenv.T) { require.Contains(t, u.Try("", "status", flag).Out, "nowhere") })

	b := newBrowser(t)
	b.open(u.UI(flag).NextAddress())
	b.press("#problems", "nowhere")
	b.press("#heading", "Pause")
	b.press("#answer", "Pause")
	b.shows("#error", `^Not allowed .*slipway-system:viewer" cannot patch`)
	b.checkLayout("error")
}
