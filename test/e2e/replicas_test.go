package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const sharedSpokes = 12

// sharedFleet is a fleet whose spokes several processes of the manager share. Each spoke is behind a proxy, which
// records who writes to it.
type sharedFleet struct {
	t       *testing.T
	user    *testenv.User
	release *release
	cluster *testenv.Cluster
	proxies []*testenv.Proxy
	hubFlag string
	// replicas holds the processes, by their user agent.
	replicas map[string]*replica
}

// It does not run in parallel, because it measures how long spokes are without a replica.
func TestReplicasShareTheSpokes(t *testing.T) {
	u := testenv.NewUser(t)
	f := &sharedFleet{t: t, user: u, cluster: testenv.SharedCluster(t, "existing"), replicas: map[string]*replica{}}
	f.release = newRelease(t, u, testenv.SharedCluster(t, "replicas"))
	f.hubFlag = "--kubeconfig=" + f.release.kubeconfig
	require.NoError(t, f.release.helm.Apply("replicas: 3"))
	for range sharedSpokes {
		f.proxies = append(f.proxies, testenv.NewProxy(t, f.cluster))
	}
	leader := f.addReplica()
	f.addReplica()
	f.addReplica()

	f.rollOut("1")
	ofThree := f.writers()
	require.Greater(t, len(slices.Compact(slices.Sorted(slices.Values(ofThree)))), 1)

	t.Log("The leader is frozen. The others repair its spokes, and keep their own.")
	frozen := time.Now()
	f.freeze(leader)
	f.repairAll("1")
	t.Log("All spokes were served again after", time.Since(frozen))
	require.Less(t, time.Since(frozen), 30*time.Second)
	ofTwo := f.writers()
	for i, writer := range ofTwo {
		require.NotEqual(t, leader, writer)
		require.Contains(t, []string{leader, writer}, ofThree[i])
	}

	t.Log("It wakes after a rollout, with drift of the old revision waiting in its watches, and writes nothing.")
	f.rollOut("2")
	require.NoError(t, f.replicas[leader].Process.Signal(syscall.SIGCONT))
	require.Error(t, f.replicas[leader].Wait())
	delete(f.replicas, leader)
	require.Equal(t, ofTwo, f.writers())

	t.Log("A new replica takes its share without a write, and no other spoke moves.")
	newcomer := f.addReplica()
	for _, proxy := range f.proxies {
		require.Empty(t, proxy.Writers())
	}
	f.repairAll("2")
	for i, writer := range f.writers() {
		require.Contains(t, []string{newcomer, ofTwo[i]}, writer)
	}

	require.Equal(t, 2, strings.Count(u.Run("history", "shared-app", f.hubFlag), "Succeeded"))
	u.Run("down", "--yes", f.hubFlag)
	f.cluster.Lacks(t, "Namespace shared-0", fmt.Sprint("Namespace shared-", sharedSpokes-1))
	f.release.requireNothingForbidden()
}

// addReplica returns the new replica's user agent, once it serves its share.
func (f *sharedFleet) addReplica() string {
	started := f.release.start()
	f.release.AwaitReplicas(f.t, len(f.replicas)+1)
	identities, err := managerinfo.Replicas(f.t.Context(), f.release)
	require.NoError(f.t, err)
	i := slices.IndexFunc(identities, func(identity string) bool { return f.replicas["slipway/"+identity] == nil })
	f.replicas["slipway/"+identities[i]] = started
	return "slipway/" + identities[i]
}

// freeze returns once a replica has stopped. On a busy machine, its threads run on for a while after the signal.
func (f *sharedFleet) freeze(name string) {
	process := f.replicas[name].Process
	require.NoError(f.t, process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	_, err := syscall.Wait4(process.Pid, &status, syscall.WUNTRACED, nil)
	require.NoError(f.t, err)
	require.False(f.t, status.Exited())
}

// rollOut ships a value to the first spoke and, once that is approved, to the others.
func (f *sharedFleet) rollOut(value string) {
	t := f.t
	secrets := ""
	spec := fmt.Sprintf(`
addOns:
- name: shared-app
  manifests: %q
  rollout: {stages: [{clusterSelector: {matchLabels: {number: "0"}}}, {clusterSelector: {}, approval: Manual}]}
spokes:`, testenv.ConfigMap("settings", value))
	for i, proxy := range f.proxies {
		const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: shared-%d}, data: {kubeconfig: %s}}\n"
		secrets += fmt.Sprintf(secret, i, base64.StdEncoding.EncodeToString(proxy.Kubeconfig(t)))
		spec += fmt.Sprintf(`
- name: shared-%[1]d
  labels: {number: "%[1]d"}
  kubeconfig: {secretReference: {name: shared-%[1]d}}
  addOns: [{name: shared-app, installNamespace: shared-%[1]d}]`, i)
	}
	f.user.Run("up", f.hubFlag, "--no-wait", "-f", f.user.Write("shared.yaml", secrets+fleet("shared", spec)))

	f.release.Await(t, "FleetConfig default/shared", lifecycle.StateWaiting, "waiting for stage 2 to be approved")
	require.Equal(t, value, f.value(t, 0))
	for i := 1; i < sharedSpokes; i++ {
		require.NotEqual(t, value, f.value(t, i))
	}
	f.user.Run("approve", "shared-app", f.hubFlag, "--yes")
	f.release.Await(t, "FleetConfig default/shared", lifecycle.StateReady)
	for i := range sharedSpokes {
		require.Equal(t, value, f.value(t, i))
	}
}

func settingsOf(spoke int) string { return fmt.Sprintf("ConfigMap shared-%d/settings", spoke) }

func (f *sharedFleet) value(t testenv.T, spoke int) any {
	if f.cluster.Find(t, settingsOf(spoke)) == nil {
		return nil
	}
	return f.cluster.Field(t, settingsOf(spoke), "data", "value")
}

// repairAll edits the add-on on every spoke, and waits until all have their value again.
func (f *sharedFleet) repairAll(value string) {
	for i := range sharedSpokes {
		f.cluster.Edit(f.t, settingsOf(i), `{"data":{"value":"edited"}}`)
	}
	testenv.Eventually(f.t, func(t testenv.T) {
		for i := range sharedSpokes {
			require.Equal(t, value, f.value(t, i))
		}
	})
}

// writers requires that each spoke has had one writer since the last call, and returns those.
func (f *sharedFleet) writers() []string {
	var all []string
	for i, proxy := range f.proxies {
		writers := proxy.Writers()
		require.Len(f.t, writers, 1, "spoke %d", i)
		all = append(all, writers[0])
	}
	return all
}
