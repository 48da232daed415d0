package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/encrypt"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

// fleetInGit has a place for the add-on web. The add-on policy comes from a repository of its own.
const fleetInGit = `apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec:
  notifications: [{type: Webhook, secretRef: {name: receiver}}]
  spokes:
  - {name: canary, clusterRef: {name: canary}, labels: {ring: canary}}
  - {name: prod, clusterRef: {name: prod}, labels: {ring: prod}}
  addOns:
  - {name: policy, git: {url: %q, path: policy}, secretRef: {name: ssh}, clusterSelector: {}}
%s`

const webInGit = `  - name: web
    helm: {chart: ../charts/web, valuesFiles: [../values/login.yaml, ../values/web.yaml]}
    clusterSelector: {}
    installNamespace: web
    rollout:
      onFailure: Rollback
      stages:
      - clusterSelector: {matchLabels: {ring: canary}}
      - approval: Manual
`

const loginTemplate = `{apiVersion: v1, kind: Secret, metadata: {name: login},
  stringData: {password: {{ quote .Values.password }}}}`

func TestAFleetRunsFromGit(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	key := encrypt.NewKey(t)
	receiver := testenv.NewReceiver(t)
	policies := gitserver.New(t)
	policies.Commit("policy/settings.yaml", testenv.ConfigMap("policy", "strict"))
	sshURL, sshLogin := policies.ServeSSH()
	repository := gitserver.New(t)
	first := repository.Commit(
		"hub/fleet.yaml", fmt.Sprintf(fleetInGit, sshURL, webInGit),
		"hub/secrets.yaml", key.File("s.yaml",
			gitserver.Secret("default", "ssh", sshLogin)+receiver.Secret("default", "receiver"), encrypt.OnlyData),
		"charts/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}",
		"charts/web/templates/web.yaml", webTemplate,
		"charts/web/templates/login.yaml", loginTemplate,
		"values/login.yaml", key.File("v.yaml", "{password: 'correct #horse', replicas: 9}"),
		"values/web.yaml", "replicas: 1",
	)
	file := u.Write("sync.yaml", gitserver.Secret("default", "git", repository.Login())+
		gitserver.Secret("default", "keys", map[string][]byte{"fleet.agekey": []byte(key.String())})+
		fmt.Sprintf(`---
{apiVersion: slipway.dev/v1alpha1, kind: GitSync, metadata: {name: platform}, spec: {url: %q, ref: main, path: hub,
  interval: 1s, secretRef: {name: git}, decryption: {secretRef: {name: keys}}}}`, repository.URL))
	const web = "Deployment web/web"

	t.Log("A commit goes through the canary, waits for a person, and reaches production.")
	waiting := u.Expect(1, "up", "--simulate", "-f", file)
	require.Regexp(t, "not ready yet.*stage 2 to be approved; run `slipway approve web`", waiting.Stderr)
	canary := u.Connect("canary")
	prod := u.Connect("prod")
	requireReplicas := func(onCanary, onProd int) {
		t.Helper()
		require.EqualValues(t, onCanary, canary.Field(t, web, "spec", "replicas"))
		require.EqualValues(t, onProd, prod.Field(t, web, "spec", "replicas"))
	}
	canary.Has(t, web)
	prod.Lacks(t, web)
	receiver.Await(t, "ApprovalWanted add-on web: stage 2")
	unanswered := u.Expect(1, "approve", "web").Stderr
	prod.Lacks(t, web)
	u.Run("approve", "web", "--approve", regexp.MustCompile(`--approve (\w+)`).FindStringSubmatch(unanswered)[1])
	require.Contains(t, u.Run("up", "-f", file), "GitSync platform: commit "+first+" is applied")
	requireReplicas(1, 1)
	prod.Has(t, "ConfigMap open-cluster-management-agent-addon/policy")
	password := base64.StdEncoding.EncodeToString([]byte("correct #horse"))
	require.Equal(t, password, prod.Field(t, "Secret web/login", "data", "password"))

	t.Log("A pull request is checked against the hub, and up leaves the GitSync's objects alone.")
	repository.Write("values/web.yaml", "replicas: 2")
	hubFolder := filepath.Join(repository.Dir, "hub")
	require.Contains(t, u.Expect(2, "validate", "-f", hubFolder).Stderr, "there is no key for age1")
	u.Env = append(u.Env, "SOPS_AGE_KEY="+key.String())
	u.Run("validate", "--envsubst", "-f", u.Write("dollar.yaml", key.File("s.yaml",
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: 'a${UNSET}'}}", encrypt.OnlyData)))
	require.Contains(t, u.Expect(1, "diff", "-f", hubFolder, "--git-sync", "platform").Out, "+ spec.replicas: 2")
	require.Contains(t, u.Expect(2, "up", "-f", hubFolder).Stderr, "belongs to GitSync platform")
	require.Contains(t, u.Expect(1, "delete", "--yes", "-f", hubFolder).Stderr, "belongs to GitSync platform")
	second := repository.Commit()
	u.Expect(1, "up", "-f", file)
	requireReplicas(2, 1)
	u.Run("approve", "web", "--yes")
	requireReplicas(2, 2)

	t.Log("A bad commit is rolled back, and a message arrives.")
	bad := repository.Commit("values/web.yaml", "replicas: -1")
	require.Regexp(t, "failed on canary: .*spec.replicas.*rolled back canary", u.Expect(1, "up", "-f", file).Stderr)
	receiver.Await(t, `RolloutFailed add-on web, revision 3 .*\nRolledBack add-on web, revision 3`)
	requireReplicas(2, 2)

	t.Log("A manual rollback needs no repository, and holds against up and the next commit.")
	repository.Down.Store(true)
	require.Contains(t, u.Run("rollback", "web", "--to=1", "--dry-run"), "+ spec.replicas: 1")
	require.Contains(t, u.Expect(1, "rollback", "web", "-l", "ring=typo").Stderr, "nothing was changed")
	requireReplicas(2, 2)
	require.Contains(t, u.Run("rollback", "web", "--to=1"), "held at revision 1 on canary, prod")
	requireReplicas(1, 1)
	repository.Down.Store(false)
	repository.Commit("hub/extra.yaml", testenv.ConfigMap("extra", "1"))
	require.Contains(t, u.Run("up", "-f", file), "canary, prod: add-on web: is rolled back to revision 1")
	requireReplicas(1, 1)

	story := u.Run("history", "web")
	t.Log("\n" + story)
	by := regexp.QuoteMeta(gitserver.Author)
	require.Regexp(t, `(?s)1 .* `+by+` +`+first[:8]+` +1.0.0 +canary, prod +Succeeded\n`+
		`2 .* `+by+` +`+second[:8]+` +1.0.0 +canary, prod +Succeeded\n`+
		`3 .* `+by+` +`+bad[:8]+` +1.0.0 +canary +RolledBack\n`+
		`4 .* canary, prod +Succeeded\n\n`+
		`1: stage 2 was approved by \w.*3: the new revision failed on canary.*4: a rollback to revision 1\n`+
		`All clusters are held at revision 1`, story)
	var parsed struct{ Revisions []struct{ Commit string } }
	require.NoError(t, json.Unmarshal([]byte(u.Run("history", "web", "-o", "json")), &parsed))
	require.Equal(t, bad, parsed.Revisions[2].Commit)

	t.Log("A commit that drops the add-on waits for an approval.")
	repository.Commit("hub/fleet.yaml", fmt.Sprintf(fleetInGit, sshURL, ""))
	pending := u.Expect(1, "up", "-f", file)
	t.Log("\n" + pending.Out)
	require.Regexp(t, `(?s)PendingApproval.*add-on web is uninstalled from canary, prod:.*Deployment web/web`,
		pending.Out)
	receiver.Await(t, "ApprovalWanted GitSync platform")
	requireReplicas(1, 1)
	u.Run("approve", "web", "--yes")
	prod.Lacks(t, web)
	canary.Lacks(t, web)
	require.Equal(t, 1, strings.Count(receiver.Messages(), "RolloutStarted add-on web, revision 2"))

	t.Log("A paused GitSync applies nothing, and deleting one deletes what it has applied.")
	u.Run("pause", "platform")
	require.Contains(t, u.Expect(1, "up", "-f", file).Stderr, "paused")
	u.Run("resume", "platform")
	require.Contains(t, u.Expect(0, "delete", "--yes", "-f", file).Stderr, "FleetConfig fleet: its add-ons are removed")
	prod.Lacks(t, "ConfigMap open-cluster-management-agent-addon/policy")
	u.Connect().Lacks(t, "Secret default/ssh", "ConfigMap default/extra")
}

func TestRollbackFollowsTheGuardAndFleetsShareACluster(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	const database = `---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: data}, spec: {selector: {matchLabels: {app: data}},
  template: {metadata: {labels: {app: data}}, spec: {containers: [{name: data, image: example.com/data}]}}}}`
	fleetOf := func(name, spoke string) string {
		return "---\n" + fleet(name, fmt.Sprintf(`
addOns: [{name: %[1]s, manifests: ./%[1]s.yaml, clusterSelector: {}, installNamespace: %[1]s}]
spokes: [{name: prod, clusterRef: {name: prod}, %s}]
`, name, spoke))
	}
	settings := testenv.ConfigMap("settings", "{{CLUSTER_NAME}}")
	u.Write("shop.yaml", settings)
	u.Write("base.yaml", settings)
	base := u.Write("base-fleet.yaml", fleetOf("base", ""))
	shop := u.Write("shop-fleet.yaml", fleetOf("shop", ""))
	u.Run("up", "--simulate", "-f", base)
	require.Regexp(t, `prod-shop .* Ready\n  shop `, u.Run("up", "-f", shop))
	prod := u.Connect("prod")
	require.Equal(t, "prod", prod.Field(t, "ConfigMap shop/settings", "data", "value"))
	require.Contains(t, u.Run("diff", "-f", base, "-f", shop), "No differences.")

	u.Write("shop.yaml", settings+database)
	u.Run("up", "-f", shop)
	require.Contains(t, u.Expect(1, "rollback", "shop").Stderr, "StatefulSet shop/data")
	prod.Has(t, "StatefulSet shop/data")
	u.Run("rollback", "shop", "--yes")
	prod.Lacks(t, "StatefulSet shop/data")
	require.Contains(t, u.Run("diff", "-f", shop), "add-on shop is rolled back to revision 1 on prod-shop")
	u.Run("rollback", "shop", "--cancel")
	prod.Has(t, "StatefulSet shop/data")

	u.Write("base.yaml", testenv.ConfigMap("settings", "later"))
	u.Write("base-fleet.yaml", fleetOf("base", "windows: [{schedule: '0 3 29 2 *', duration: 1m}]"))
	require.Regexp(t, `not ready yet.*window that opens on \w+ \d+-02-29 at 03:00 UTC`,
		u.Expect(1, "up", "-f", base).Stderr)
	u.Run("delete", "--yes", "-f", base)
	prod.Lacks(t, "ConfigMap base/settings")
	require.Regexp(t, `prod-shop .* Ready\n  shop `, u.Run("up", "-f", shop))
	prod.Has(t, "ConfigMap shop/settings")
}
