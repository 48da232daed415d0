package gitsync_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/encrypt"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

const (
	ready   = lifecycle.StateReady
	stalled = lifecycle.StateStalled
)

func TestMain(m *testing.M) { testenv.Main(m) }

// follow returns a fleet that a GitSync has applied. Its add-on is the folder app, whose ConfigMap has the value 1.
func follow(t *testing.T, fields string) (*testenv.Fleet, *testenv.Spoke, *testenv.GitSync) {
	t.Helper()
	f := testenv.NewFleet(t)
	f.Spec.DeletionPolicy = ""
	spoke := f.Join("spoke", testenv.SharedCluster(t, "first"))
	f.Define("app", "../app")
	spoke.Enable("app").InstallNamespace = spoke.Name
	g := f.InGit()
	g.Write("app/settings.yaml", testenv.ConfigMap("settings", "1"))
	commit := g.Push()
	g.Follow(fields)
	g.Await(commit, ready)
	return f, spoke, g
}

func valueOn(t testenv.T, spoke *testenv.Spoke) any {
	return spoke.Cluster.Field(t, "ConfigMap "+spoke.Name+"/settings", "data", "value")
}

func TestAnIdleGitSyncOnlyListsRefs(t *testing.T) {
	f, _, g := follow(t, "interval: 1s")
	f.AwaitRevision("app", 1, fleetv1.RevisionSucceeded)
	awaitListings := func(n int32) {
		until := g.Listings.Load() + n
		testenv.Eventually(t, func(t testenv.T) { require.GreaterOrEqual(t, g.Listings.Load(), until) })
	}
	awaitListings(2)

	f.Hub.Traffic.Writes()
	began := time.Now()
	listed := g.Listings.Load()
	awaitListings(3)
	require.LessOrEqual(t, float64(g.Listings.Load()-listed), time.Since(began).Seconds()+1)
	require.Empty(t, f.Hub.Traffic.Writes())
	require.EqualValues(t, 1, g.Fetches.Load())

	t.Log("A commit elsewhere in the repository changes only the GitSync's own status.")
	g.Await(g.Commit("docs/README.md", "Text."), ready)
	awaitListings(2)
	require.Equal(t, []string{f.Text("PATCH /apis/slipway.dev/v1alpha1/namespaces/$ID/gitsyncs/sync/status")},
		f.Hub.Traffic.Writes())
}

func TestABadStateOfTheRepositoryChangesNothing(t *testing.T) {
	t.Parallel()
	f, spoke, g := follow(t, "interval: 1s")
	good := g.Status(t).Commit
	requireUnchanged := func() {
		t.Helper()
		require.Equal(t, "1", valueOn(t, spoke))
		require.EqualValues(t, 1, f.Hub.Object(t, f.Name()).GetGeneration())
		f.Hub.Lacks(t, f.Text("ConfigMap $ID/valid"))
		require.Equal(t, good, g.Status(t).Commit)
	}

	g.Write("app/settings.yaml", testenv.ConfigMap("settings", "2"), "hub/valid.yaml", testenv.ConfigMap("valid", "1"))
	for text, says := range map[string]string{
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\ndate: {}\n":            "hub/x.yaml:4: ",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {'a b': text}}": "hub/x.yaml:1: ",
		encrypt.NewKey(t).File("x.yaml", "a: b"):                                      "decryption.secretRef",
	} {
		g.Await(g.Commit("hub/x.yaml", text), stalled, "is not applied", says)
		requireUnchanged()
	}

	require.NoError(t, os.RemoveAll(filepath.Join(g.Dir, "hub")))
	g.Await(g.Commit(), stalled, "hub: file does not exist")
	g.Await(g.Commit("hub/fleet.yaml", "# Nothing.\n"), stalled, "there are no objects")
	requireUnchanged()

	g.Down.Store(true)
	f.Hub.Await(t, g.Name, lifecycle.StateRetrying, "503")
	requireUnchanged()

	g.Git("reset", "--hard", good)
	g.Write("app/settings.yaml", testenv.ConfigMap("settings", "rewritten"))
	g.Git("commit", "--all", "--amend", "--no-edit")
	g.Down.Store(false)
	rewritten := g.Git("rev-parse", "HEAD")
	g.Await(rewritten, stalled, "force-push")
	requireUnchanged()
	require.True(t, g.Approve(rewritten).ForcePushed)
	g.Await(rewritten, ready)
	require.Equal(t, "rewritten", valueOn(t, spoke))
}

func TestACommitThatDeletesWaitsAsAWhole(t *testing.T) {
	t.Parallel()
	f, spoke, g := follow(t, "interval: 1s")
	g.Await(g.Commit("hub/extra.yaml", testenv.ConfigMap("extra", "1")), ready)
	settings := "ConfigMap " + spoke.Name + "/settings"

	spoke.Disable("app")
	g.Write("hub/extra.yaml", testenv.ConfigMap("renamed", "1"))
	g.Await(g.Push(), stalled, "2 deletions, from add-on $ID-app")
	spoke.Has(settings)
	f.Hub.Has(t, f.Text("ConfigMap $ID/extra"))
	f.Hub.Lacks(t, f.Text("ConfigMap $ID/renamed"))

	t.Log("A revert cancels it.")
	g.Git("revert", "--no-edit", "HEAD")
	g.Await(g.Git("rev-parse", "HEAD"), ready)
	require.Nil(t, g.Status(t).Pending)

	g.Git("revert", "--no-edit", "HEAD")
	commit := g.Git("rev-parse", "HEAD")
	require.Contains(t, strings.Join(g.Approve(commit).Deletions, "\n"), settings)
	g.Await(commit, ready)
	spoke.Lacks(settings)
	f.Hub.Lacks(t, f.Text("ConfigMap $ID/extra"))
	require.Empty(t, f.Hub.Object(t, g.Name).GetAnnotations(), "the approval is spent")

	t.Log("Deleting the GitSync itself deletes nothing else.")
	f.Hub.Remove(t, g.Name)
	f.Hub.AwaitGone(t, g.Name)
	require.Nil(t, f.Hub.Object(t, f.Name()).GetDeletionTimestamp())
}

func TestAnInterruptedCommitIsFinishedBesideALaterOne(t *testing.T) {
	f, spoke, g := follow(t, "interval: 1s")
	extra := f.Text("ConfigMap $ID/extra")
	g.Await(g.Commit("hub/extra.yaml", testenv.ConfigMap("extra", "1")), ready)
	f.Hub.Edit(t, extra, `{"metadata":{"finalizers":["example.com/hold"]}}`)
	g.Git("rm", "hub/extra.yaml")
	pruning := g.Commit()
	g.Approve(pruning)
	g.Await(pruning, lifecycle.StateWaiting, "deleting")

	f.Hub.StopManager()
	broken := g.Commit("hub/broken.yaml", "kind: [")
	f.Hub.StartManager(t)
	g.Await(broken, stalled, "is not applied")
	f.Hub.Edit(t, extra, `{"metadata":{"finalizers":null}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Nil(t, g.Status(t).Applying) })
	require.Equal(t, pruning, g.Status(t).Commit)

	g.Git("rm", "hub/broken.yaml")
	g.Await(g.Commit("app/settings.yaml", testenv.ConfigMap("settings", "2")), ready)
	require.Equal(t, "2", valueOn(t, spoke))
}

func TestACommitThatCannotBeWrittenDoesNotBlockItsFix(t *testing.T) {
	t.Parallel()
	f, spoke, g := follow(t, "interval: 1s")
	// Only the real write is denied, as by a quota that the commit's other objects fill.
	policy := f.Text(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy,
  metadata: {name: $ID}, spec: {matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1],
    operations: [CREATE], resources: [configmaps], resourceNames: [$ID-denied]}]},
  validations: [{expression: request.dryRun, message: there is no room}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding,
  metadata: {name: $ID}, spec: {policyName: $ID, validationActions: [Deny]}}`)
	f.Hub.Put(t, policy)
	testenv.Eventually(t, func(t testenv.T) {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: f.ID + "-denied"}}
		require.ErrorContains(t, f.Hub.Create(context.Background(), probe), "there is no room")
	})

	g.Await(g.Commit("hub/denied.yaml", testenv.ConfigMap(f.ID+"-denied", "1")), lifecycle.StateRetrying, "no room")
	g.Git("rm", "hub/denied.yaml")
	g.Await(g.Commit("app/settings.yaml", testenv.ConfigMap("settings", "2")), ready)
	require.Equal(t, "2", valueOn(t, spoke))
}

func TestTwoGitSyncsDoNotFightOverAnObject(t *testing.T) {
	t.Parallel()
	f, _, g := follow(t, "interval: 1s")
	commit := g.Commit(
		"hub/shared.yaml", testenv.ConfigMap("shared", "first"),
		"second/shared.yaml", testenv.ConfigMap("shared", "second"),
	)
	g.Await(commit, ready)
	second := f.Text("GitSync $ID/second")
	f.Hub.Put(t, f.Text(fmt.Sprintf(`{apiVersion: slipway.dev/v1alpha1, kind: GitSync,
  metadata: {namespace: $ID, name: second}, spec: {url: %q, path: second, secretRef: {name: git}}}`, g.URL)))
	defer f.Hub.Remove(t, second)
	f.Hub.Await(t, second, stalled, "second/shared.yaml:2", f.Text("belongs to GitSync $ID/sync"))
	require.Equal(t, "first", f.Hub.Field(t, f.Text("ConfigMap $ID/shared"), "data", "value"))

	f.Hub.Edit(t, second, `{"spec":{"takeOver":true}}`)
	f.Hub.Await(t, second, ready)
	g.Git("rm", "hub/shared.yaml")
	g.Await(g.Commit(), ready)
	require.Equal(t, "second", f.Hub.Field(t, f.Text("ConfigMap $ID/shared"), "data", "value"))
}

func TestASignedWebhookWakesThePoll(t *testing.T) {
	t.Parallel()
	f, spoke, g := follow(t, "interval: 24h, webhook: {secretRef: {name: hook}}")
	const body = `{"ref": "refs/heads/main"}`
	post := func(header, value string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.Status(t).WebhookURL,
			strings.NewReader(body))
		require.NoError(t, err)
		request.Header.Set(header, value)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	sign := func(token string) string {
		mac := hmac.New(sha256.New, []byte(token))
		mac.Write([]byte(body))
		return fmt.Sprintf("sha256=%x", mac.Sum(nil))
	}

	require.Equal(t, http.StatusUnauthorized, post("X-Hub-Signature-256", sign("")), "there is no Secret yet")
	f.Hub.Put(t, gitserver.Secret(f.ID, "hook", map[string][]byte{"token": []byte("shared\n")}))
	require.Equal(t, http.StatusUnauthorized, post("X-Hub-Signature-256", sign("wrong")))
	require.Equal(t, http.StatusUnauthorized, post("X-Gitlab-Token", "wrong"))
	require.Empty(t, f.Hub.Object(t, g.Name).GetAnnotations())

	for header, value := range map[string]string{"X-Hub-Signature-256": sign("shared"), "X-Gitlab-Token": "shared"} {
		commit := g.Commit("app/settings.yaml", testenv.ConfigMap("settings", header))
		require.Equal(t, http.StatusAccepted, post(header, value))
		g.Await(commit, ready)
		require.Equal(t, header, valueOn(t, spoke))
	}
}

func TestAnAddOnFromGitFollowsItsOwnContent(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.SharedCluster(t, "first"))
	g := f.InGit()
	first := g.Commit("app/settings.yaml", testenv.ConfigMap("settings", "1"))
	app := f.Define("app", "")
	app.Git = &fleetv1.GitSource{URL: g.URL, Ref: "main", Path: "app"}
	app.SecretRef = &fleetv1.LocalReference{Name: "git"}
	spoke.Enable("app").InstallNamespace = spoke.Name
	f.Ready()
	require.Equal(t, first, f.AwaitRevision("app", 1, fleetv1.RevisionSucceeded).Commit)

	hub := f.Text("Hub $ID/fleet")
	version := f.Hub.Object(t, hub).GetResourceVersion()
	g.Commit("elsewhere", "text")
	testenv.Eventually(t, func(t testenv.T) { require.EqualValues(t, 2, g.Fetches.Load()) })
	listed := g.Listings.Load()
	testenv.Eventually(t, func(t testenv.T) { require.Greater(t, g.Listings.Load(), listed+1) })
	require.Equal(t, version, f.Hub.Object(t, hub).GetResourceVersion())

	broken := g.Commit("app/settings.yaml", "kind: [")
	f.Expect(stalled, broken[:8], "app/settings.yaml: document 1: line 1")
	require.Equal(t, "1", valueOn(t, spoke))

	second := g.Commit("app/settings.yaml", testenv.ConfigMap("settings", "2"))
	entry := f.AwaitRevision("app", 2, fleetv1.RevisionSucceeded)
	require.Equal(t, []string{second, gitserver.Author}, []string{entry.Commit, entry.By})
	require.Equal(t, "2", valueOn(t, spoke))
}
