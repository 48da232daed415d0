// Package upgrade makes a home with the released binary, and opens it with this one. The clouds are simulated.
package upgrade

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	password  = "Secret data/database"
	hook      = "ConfigMap data/migration"
	job       = "Job data/migration"
	web       = "ConfigMap apps/web"
	trial     = "Trial.v1.test.example.com apps/trial"
	trialText = "      ---\n      {apiVersion: test.example.com/v1, kind: Trial, metadata: {name: trial}}\n"
)

// spokes are in the order of the stages: a hosted cluster, one on ROSA, and a hosted one with PowerVS workers.
var spokes = []string{"canary", "shop", "last"}

func TestMain(m *testing.M) { testenv.Main(m) }

// home is a user's home and files, with what the released binary left there.
type home struct {
	*testenv.User
	t        *testing.T
	released string
	// clusters has a client for each spoke by name, and for the hub under "".
	clusters map[string]*testenv.API

	// takeSnapshot sets the remaining fields, before this binary first opens the home.
	hubID     string
	objects   map[string]map[string]types.UID
	passwords map[string]any
	hookRuns  map[string]string
	resources []resource
	calls     int
}

func TestAHomeOfTheReleasedBinaryOpensWithoutLoss(t *testing.T) {
	h := &home{User: testenv.NewUser(t), t: t, released: releasedBinary(t)}
	require.NoError(t, os.CopyFS(filepath.Join(h.Dir, "files"), os.DirFS("testdata")))
	h.makeWithReleased()
	h.takeSnapshot()

	t.Log("This binary replaces the running hub, and the rollout stays at its stage.")
	h.Run("up", "-f", "files/fleet.yaml", "--no-wait")
	h.requireHubReplaced()
	h.requireRepairs(map[string]string{"canary": "second", "shop": "second", "last": "first"})
	h.awaitRollouts(h.Try, rollout{"web", "Progressing", 2})
	h.clusters["last"].Lacks(t, trial)
	h.requireNothingRecreated()

	t.Log("After the changelog's upgrade step, the rollout resumes, and finishes.")
	refused := h.Try("", "up", "-f", "files")
	require.Equal(t, 2, refused.Status)
	require.Contains(t, refused.Stderr, "vpc.subnet")
	h.edit("hosted.yaml", func(text string) string {
		return strings.Replace(text, "region: us-south}", "region: us-south, subnet: power-1}", 1)
	})
	h.makeHealthy("shop")
	h.makeHealthy("last")
	h.Run("up", "-f", "files")
	h.awaitRollouts(h.Try, rollout{"web", "Complete", 0})
	require.Equal(t, "second", h.clusters["last"].Field(t, web, "data", "revision"))
	// The first revision is no longer needed.
	h.requireNothingRecreated("AddOnTemplate /web-", "Secret default/bundle-")
	h.Run("diff", "-f", "files")

	t.Log("An upgrade of the chart runs its hooks, and keeps the passwords.")
	h.edit("fleet.yaml", func(text string) string { return strings.Replace(text, "size: small", "size: large", 1) })
	h.Run("up", "-f", "files")
	for _, name := range spokes {
		require.NotEqual(t, h.hookRuns[name], h.hookRun(name), name)
		require.Equal(t, h.passwords[name], h.clusters[name].Field(t, password, "data", "password"), name)
	}
	require.NotEqual(t, h.objects["shop"][job], h.clusters["shop"].Object(t, job).GetUID())

	h.requireDownLeavesNothing()
}

// tryReleased is Try with the released binary.
func (h *home) tryReleased(_ string, args ...string) testenv.Result {
	var out, stderr bytes.Buffer
	cmd := h.Command(args...)
	cmd.Path = h.released
	cmd.Args[0] = h.released
	cmd.Stdout = &out
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		stderr.WriteString(err.Error())
	}
	return testenv.Result{Status: cmd.ProcessState.ExitCode(), Out: out.String(), Stderr: stderr.String()}
}

func (h *home) runReleased(args ...string) string {
	h.t.Helper()
	result := h.tryReleased("", args...)
	require.Zero(h.t, result.Status, "released slipway %s\n%s%s", strings.Join(args, " "), result.Stderr, result.Out)
	return result.Out
}

func (h *home) edit(file string, edit func(string) string) {
	content, err := os.ReadFile(filepath.Join(h.Dir, "files", file))
	require.NoError(h.t, err)
	h.Write("files/"+file, edit(string(content)))
}

// makeWithReleased creates the home with the released binary. In the end one rollout is complete, and another has
// passed the canary and waits for shop.
func (h *home) makeWithReleased() {
	h.runReleased("up", "--simulate", "--feature-gates=ROSA=true", "-f", "files")
	h.clusters = map[string]*testenv.API{"": testenv.Connect(h.t, []byte(h.runReleased("kubeconfig")))}
	for _, name := range spokes {
		h.clusters[name] = testenv.Connect(h.t, []byte(h.runReleased("kubeconfig", name)))
	}

	h.edit("fleet.yaml", func(text string) string {
		return strings.ReplaceAll(text, "revision: first", "revision: second") + trialText
	})
	h.runReleased("up", "-f", "files", "--no-wait")
	h.makeHealthy("canary")
	testenv.Eventually(h.t, func(t testenv.T) { h.clusters["shop"].Has(t, trial) })
	h.awaitRollouts(h.tryReleased, rollout{"web", "Progressing", 2})
}

// makeHealthy waits for the new revision on a cluster, and makes it healthy.
func (h *home) makeHealthy(name string) {
	testenv.Eventually(h.t, func(t testenv.T) { h.clusters[name].Has(t, trial) })
	h.clusters[name].EditStatus(h.t, trial, `{"status":{"observedGeneration":1}}`)
}

// awaitRollouts waits until the rollout of the add-on "web" is as given, and that of "finished" is complete.
func (h *home) awaitRollouts(try func(string, ...string) testenv.Result, ofWeb rollout) {
	testenv.Eventually(h.t, func(t testenv.T) {
		rollouts := statusOf(t, try("", "status", "-o", "json").Out).Fleets[0].Rollouts
		for i := range rollouts {
			if rollouts[i].Phase == "Complete" {
				rollouts[i].Stage = 0
			}
		}
		require.ElementsMatch(t, []rollout{{"finished", "Complete", 0}, ofWeb}, rollouts)
	})
}

// hookRun returns a value that changes whenever the chart's hook runs on a cluster.
func (h *home) hookRun(name string) string {
	return h.clusters[name].Object(h.t, hook).GetResourceVersion()
}

// takeSnapshot records what the released binary has created, for later comparison.
func (h *home) takeSnapshot() {
	t := h.t
	h.hubID = statusOf(t, h.tryReleased("", "status", "-o", "json").Out).Hub.ID

	h.objects = map[string]map[string]types.UID{}
	for name, api := range h.clusters {
		h.objects[name] = uids(t, api)
	}

	h.passwords = map[string]any{}
	h.hookRuns = map[string]string{}
	for _, name := range spokes {
		h.passwords[name] = h.clusters[name].Field(t, password, "data", "password")
		require.NotEmpty(t, h.passwords[name])
		h.hookRuns[name] = h.hookRun(name)
	}
	require.Contains(t, h.objects["shop"], job)

	h.resources = decodeLines[resource](t, h.runReleased("sim", "inventory"))
	for _, kind := range []string{"cluster", "node_pool", "workspace", "image", "instance", "dns_record"} {
		require.True(t, slices.ContainsFunc(h.resources, func(r resource) bool { return r.Kind == kind }), kind)
	}
	h.calls = len(decodeLines[call](t, h.runReleased("sim", "calls")))
}

// requireHubReplaced makes sure that the rest of the test is not served by the released hub.
func (h *home) requireHubReplaced() {
	read := func(path string) []byte {
		content, err := os.ReadFile(path)
		require.NoError(h.t, err)
		return content
	}
	running := read(filepath.Join(h.Home, "bin", "slipway"))
	require.True(h.t, bytes.Equal(running, read(testenv.Binary(h.t))), "the hub does not run this binary")
	require.False(h.t, bytes.Equal(running, read(h.released)), "SLIPWAY_BINARY is the released binary")
}

// requireRepairs edits an object of each kind of add-on, and requires that the edit is undone. That proves that the
// controllers can render the add-ons from what the released binary stored.
func (h *home) requireRepairs(revisions map[string]string) {
	for _, name := range spokes {
		api := h.clusters[name]
		var agent any
		testenv.Eventually(h.t, func(t testenv.T) {
			agent = api.Field(t, "Secret apps/agent", "data")
			api.Edit(t, password, `{"stringData":{"password":"edited"}}`)
			api.Edit(t, web, `{"data":{"revision":"edited"}}`)
		})
		api.Edit(h.t, "Secret apps/agent", `{"stringData":{"token":"edited","region":"edited"}}`)
		testenv.Eventually(h.t, func(t testenv.T) {
			require.Equal(t, h.passwords[name], api.Field(t, password, "data", "password"), name)
			require.Equal(t, revisions[name], api.Field(t, web, "data", "revision"), name)
			require.Equal(t, agent, api.Field(t, "Secret apps/agent", "data"), name)
		})
	}
}

// requireNothingRecreated compares the clusters and the clouds with the snapshot. It also requires that no hook has
// run, and that no password has changed.
func (h *home) requireNothingRecreated(mayBeDeletedFromHub ...string) {
	t := h.t
	t.Helper()
	require.Equal(t, h.hubID, statusOf(t, h.Try("", "status", "-o", "json").Out).Hub.ID)
	requireKept(t, "the hub", h.objects[""], uids(t, h.clusters[""]), mayBeDeletedFromHub...)
	for _, name := range spokes {
		requireKept(t, name, h.objects[name], uids(t, h.clusters[name]))
		require.Equal(t, h.hookRuns[name], h.hookRun(name), "a hook has run on %s", name)
		require.Equal(t, h.passwords[name], h.clusters[name].Field(t, password, "data", "password"), name)
	}

	require.ElementsMatch(t, h.resources, decodeLines[resource](t, h.Run("sim", "inventory")))
	calls := decodeLines[call](t, h.Run("sim", "calls"))
	require.Empty(t, changes(calls[h.calls:]))
}

// requireDownLeavesNothing first moves the simulators' state to another home, since `down` removes this one.
func (h *home) requireDownLeavesNothing() {
	t := h.t
	h.Run("stop")
	other := t.TempDir()
	identity, err := os.ReadFile(filepath.Join(h.Home, "home.json"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(other, "home.json"), identity, 0o600))
	require.NoError(t, os.Rename(filepath.Join(h.Home, "sim"), filepath.Join(other, "sim")))
	require.NoError(t, os.Symlink(filepath.Join(other, "sim"), filepath.Join(h.Home, "sim")))
	require.NotEmpty(t, h.Run("sim", "inventory", "--home", other))

	h.Run("down", "--yes")
	require.Empty(t, h.Run("sim", "inventory", "--home", other))
	require.NoDirExists(t, h.Home)
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, h.Processes(t)) })
}
