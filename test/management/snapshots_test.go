//go:build linux

package management

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/node"
)

// objectStore is a simulated S3 service with the bucket "backups".
type objectStore struct {
	backend  *s3mem.Backend
	endpoint string
	ca       []byte
}

func startObjectStore(t *testing.T) objectStore {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", node.Gateway+":0")
	require.NoError(t, err)
	store := objectStore{backend: s3mem.New(), endpoint: "https://" + listener.Addr().String()}
	require.NoError(t, store.backend.CreateBucket("backups"))
	store.ca = serveTLS(t, listener, node.Gateway, gofakes3.New(store.backend).Server())
	return store
}

func (s objectStore) secret(passphrase string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Secret
metadata: {name: snapshots}
stringData: {accesskey: key, secretkey: secret, passphrase: %q, ca.crt: %q}
`, passphrase, s.ca)
}

// settings returns the field snapshots, with more fields in it.
func (s objectStore) settings(bucket, more string) string {
	const format = `snapshots: {bucket: {endpoint: %q, name: %s}, secretRef: {name: snapshots}, %s}`
	return fmt.Sprintf(format, s.endpoint, bucket, more)
}

func (s objectStore) keys(t testenv.T) []string {
	list, err := s.backend.ListBucket("backups", nil, gofakes3.ListBucketPage{})
	require.NoError(t, err)
	var keys []string
	for _, object := range list.Contents {
		keys = append(keys, object.Key)
	}
	return keys
}

func (m management) lastSnapshot(t testenv.T, cluster string) string {
	name, _ := m.hub.Field(t, "HostedCluster default/"+cluster, "status", "lastSnapshot").(string)
	return name
}

func (m management) restoreThreeReplicas(t *testing.T, cluster *testenv.API, writes *writer) {
	t.Helper()
	store := startObjectStore(t)
	manifests := func(more string) string {
		settings := "replicas: 3, " + store.settings("backups", more)
		return store.secret("right") + hostedCluster("three", m.hub.Version, settings)
	}
	before := writes.soFar()
	m.up(t, manifests(""))
	snapshot := m.lastSnapshot(t, "three")
	require.Equal(t, []string{"default/three/" + snapshot + ".db.age"}, store.keys(t))

	writes.stop()
	cluster.Put(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: later}}`)
	seen := cluster.Object(t, "ConfigMap default/later").GetResourceVersion()
	require.NoError(t, writes.configMaps.Delete(t.Context(), before[0], metav1.DeleteOptions{}))

	t.Log("It also repairs a member that has lost its volume.")
	m.loseVolume(t, m.etcdFollower(t))
	restoring := manifests("restore: " + snapshot)
	require.Contains(t, m.upWithStatus(t, 1, restoring).Stderr, "all that was written since is lost")
	cluster.Has(t, "ConfigMap default/later")

	m.up(t, restoring, "--yes")
	require.Subset(t, writes.stored(t), before)
	cluster.Lacks(t, "ConfigMap default/later")

	t.Log("Resource versions only grow, and a client that watches from before the restore has to list again.")
	cluster.Put(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: afterwards}}`)
	now := cluster.Object(t, "ConfigMap default/afterwards").GetResourceVersion()
	require.Greater(t, number(t, now), number(t, seen))
	watch, err := writes.configMaps.Watch(t.Context(), metav1.ListOptions{ResourceVersion: seen})
	require.NoError(t, err)
	require.Contains(t, fmt.Sprint((<-watch.ResultChan()).Object), "too old")

	t.Log("The restore is not repeated, although the file still names the snapshot.")
	member := m.podsOf(t, "three", "etcd")[0]
	require.Empty(t, member.Spec.InitContainers)
	m.up(t, restoring)
	cluster.Has(t, "ConfigMap default/afterwards")
}

// etcdFollower returns a member that cannot rejoin without its data. A leader may, while the others hold an election.
func (m management) etcdFollower(t *testing.T) corev1.Pod {
	t.Helper()
	members := m.podsOf(t, "three", controlplane.Etcd)
	if members[1].Name == m.etcdLeader(t).Name {
		return members[2]
	}
	return members[1]
}

func (m management) loseVolume(t *testing.T, member corev1.Pod) {
	t.Helper()
	m.node.Crash(t, member)
	claim := m.hub.Object(t, "PersistentVolumeClaim "+member.Namespace+"/data-"+member.Name)
	require.NoError(t, os.Rename(m.node.ClaimDir(claim.GetUID()), filepath.Join(t.TempDir(), "lost")))
	require.NoError(t, m.hub.Delete(t.Context(), &member))
	m.hub.Await(t, "HostedCluster default/three", lifecycle.StateWaiting, "pod "+member.Name+": etcd ended")
}

func number(t *testing.T, resourceVersion string) int {
	t.Helper()
	parsed, err := strconv.Atoi(resourceVersion)
	require.NoError(t, err)
	return parsed
}

// takeSnapshot does what `kubectl create job --from=cronjob/etcd-snapshot` does, and returns the snapshot's name.
func (m management) takeSnapshot(t *testing.T, cluster string) string {
	t.Helper()
	before := m.lastSnapshot(t, cluster)
	var schedule batchv1.CronJob
	key := client.ObjectKey{Namespace: namespaceOf(cluster), Name: "etcd-snapshot"}
	require.NoError(t, m.hub.Get(t.Context(), key, &schedule))
	job := &batchv1.Job{ObjectMeta: schedule.Spec.JobTemplate.ObjectMeta, Spec: schedule.Spec.JobTemplate.Spec}
	job.Namespace = key.Namespace
	job.GenerateName = "by-hand-"
	require.NoError(t, m.hub.Create(t.Context(), job))
	testenv.Eventually(t, func(t testenv.T) { require.Greater(t, m.lastSnapshot(t, cluster), before) })
	return m.lastSnapshot(t, cluster)
}

func (m management) recoverFromSnapshot(t *testing.T) {
	u := m.user.In(t)
	store := startObjectStore(t)
	one := func(bucket, more string) string {
		return hostedCluster("one", m.hub.Version, store.settings(bucket, more))
	}
	secret := store.secret("right\n")

	t.Log("A cluster whose snapshots fail is not ready, and says why.")
	require.Contains(t, m.upWithStatus(t, 1, one("backups", "")).Stderr, "there is no Secret snapshots")
	require.Contains(t, m.upWithStatus(t, 1, secret+one("misspelt", "")).Stderr, "NoSuchBucket")

	t.Log("Snapshots follow the schedule, and the oldest expire.")
	m.up(t, secret+one("backups", `keep: 2, schedule: "* * * * *"`))
	first := m.lastSnapshot(t, "one")
	testenv.Eventually(t, func(t testenv.T) { require.Greater(t, m.lastSnapshot(t, "one"), first) })
	m.up(t, secret+one("backups", `keep: 2, schedule: "0 0 29 2 *"`))
	cluster := u.Connect("one", m.hubFlag)
	cluster.Put(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: ledger}}`)
	ledger := cluster.Object(t, "ConfigMap default/ledger").GetUID()
	snapshot := m.takeSnapshot(t, "one")
	require.Len(t, store.keys(t), 2)
	require.NotContains(t, strings.Join(store.keys(t), " "), first)

	t.Log("A snapshot that cannot be restored stops nothing.")
	running := m.podsOf(t, "one", "etcd")[0].UID
	failure := m.upWithStatus(t, 1, secret+one("backups", "restore: "+first), "--yes").Stderr
	require.Contains(t, failure, "has no snapshot "+first+"; its latest is "+snapshot)
	require.Equal(t, running, m.podsOf(t, "one", "etcd")[0].UID)
	cluster.Has(t, "ConfigMap default/ledger")

	t.Log("The snapshots outlive the cluster. A new cluster never starts without the data that it was to have.")
	u.Run("down", m.hubFlag, "--yes")
	restoring := one("backups", "keep: 1, restore: "+snapshot)
	require.Contains(t, m.upWithStatus(t, 1, store.secret("wrong")+restoring).Stderr, "another passphrase")
	require.Empty(t, m.podsOf(t, "one", "etcd"))

	m.up(t, store.secret("right")+restoring)
	require.Equal(t, ledger, u.Connect("one", m.hubFlag).Object(t, "ConfigMap default/ledger").GetUID())
	require.Len(t, store.keys(t), 3, "the new cluster leaves the snapshots of the old")

	m.up(t, hostedCluster("one", m.hub.Version, ""))
	m.hub.Await(t, "HostedCluster default/one", lifecycle.StateReady)
	m.hub.Lacks(t, "CronJob "+namespaceOf("one")+"/etcd-snapshot", "Secret "+namespaceOf("one")+"/snapshot-bucket")
	u.Run("down", m.hubFlag, "--yes")
}
