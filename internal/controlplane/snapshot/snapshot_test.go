package snapshot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.uber.org/zap"
	"pgregory.net/rapid"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

func TestOnlyTheOldestOfTheSameSeriesExpire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var earlier []controlplane.SnapshotName
		for i, series := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "b"})).Draw(t, "series") {
			earlier = append(earlier, controlplane.SnapshotName{Time: time.Unix(int64(i), 0), Series: series})
		}
		latest := controlplane.SnapshotName{Time: time.Unix(int64(len(earlier)), 0), Series: "a"}
		keep := rapid.IntRange(1, 5).Draw(t, "keep")

		own := slices.DeleteFunc(slices.Clone(earlier), func(name controlplane.SnapshotName) bool {
			return name.Series != "a"
		})
		gone := expired(earlier, latest, keep)
		require.Equal(t, min(keep, len(own)+1), len(own)+1-len(gone))
		require.True(t, slices.Equal(own[:len(gone)], gone))
	})
}

// startBucket returns a simulated bucket, whose passphrase is "right".
func startBucket(t *testing.T) (*bucket, *s3mem.Backend) {
	t.Helper()
	backend := s3mem.New()
	require.NoError(t, backend.CreateBucket("backups"))
	server := httptest.NewServer(gofakes3.New(backend).Server())
	t.Cleanup(server.Close)

	content, err := json.Marshal(controlplane.SnapshotBucket{
		Endpoint: server.URL, Region: "any", Name: "backups", Prefix: "dev",
		AccessKey: "key", SecretKey: "secret", Passphrase: "right",
	})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "bucket.json")
	require.NoError(t, os.WriteFile(file, content, 0o600))
	opened, err := openBucket(file)
	require.NoError(t, err)
	return opened, backend
}

// withEtcd runs etcd on a data folder while use runs.
func withEtcd(t *testing.T, dataDir string, use func(etcd *clientv3.Client, endpoint string)) {
	t.Helper()
	config := embed.NewConfig()
	config.Dir = dataDir
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	config.ElectionMs = 50
	config.TickMs = 10
	config.ListenClientUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	config.ListenPeerUrls = nil
	config.EnableGRPCGateway = false
	server, err := embed.StartEtcd(config)
	require.NoError(t, err)
	defer server.Close()
	<-server.Server.ReadyNotify()
	use(v3client.New(server.Server), "http://"+server.Clients[0].Addr().String())
}

func TestARestoreHappensOnceAndKeepsWhatItReplaces(t *testing.T) {
	b, backend := startBucket(t)
	dataDir := filepath.Join(t.TempDir(), "data")
	put := func(etcd *clientv3.Client, value string) {
		_, err := etcd.Put(t.Context(), "balance", value)
		require.NoError(t, err)
	}
	requireBalance := func(dataDir, value string) (revision int64) {
		withEtcd(t, dataDir, func(etcd *clientv3.Client, _ string) {
			found, err := etcd.Get(t.Context(), "balance")
			require.NoError(t, err)
			require.Equal(t, value, string(found.Kvs[0].Value))
			revision = found.Header.Revision
		})
		return revision
	}

	saved := &save{keep: 1, scratchDir: t.TempDir(), resultFile: filepath.Join(t.TempDir(), "result")}
	saved.name = controlplane.SnapshotName{Version: "v1.36.3", Series: "a"}
	withEtcd(t, dataDir, func(etcd *clientv3.Client, endpoint string) {
		put(etcd, "in the snapshot")
		saved.endpoints = []string{endpoint}
		require.NoError(t, saved.run(t.Context(), b))
		put(etcd, "after the snapshot")
	})
	key := *b.key(saved.name.String())
	stored := readObject(t, backend, key)
	require.NotContains(t, string(stored), "in the snapshot")

	r := &restore{
		snapshot:       saved.name.String(),
		revision:       1_000_000,
		member:         embed.DefaultName,
		initialCluster: fmt.Sprint(embed.DefaultName, "=", embed.DefaultInitialAdvertisePeerURLs),
		dataDir:        dataDir,
	}
	t.Log("A snapshot that was cut short replaces nothing.")
	writeObject(t, backend, key, stored[:len(stored)-1])
	require.ErrorContains(t, r.run(t.Context(), b), "downloading the snapshot")
	requireBalance(dataDir, "after the snapshot")

	t.Log("A run that was killed between its two renames is finished by the next.")
	writeObject(t, backend, key, stored)
	require.NoError(t, r.setAsideData())
	require.NoError(t, os.MkdirAll(dataDir+".restoring/data/member", 0o700))
	require.NoError(t, r.run(t.Context(), b))
	require.Equal(t, r.revision, requireBalance(dataDir, "in the snapshot"))
	requireBalance(dataDir+".before-restore", "after the snapshot")

	withEtcd(t, dataDir, func(etcd *clientv3.Client, _ string) { put(etcd, "after the restore") })
	require.NoError(t, r.run(t.Context(), b))
	requireBalance(dataDir, "after the restore")
}

func readObject(t *testing.T, backend *s3mem.Backend, key string) []byte {
	t.Helper()
	object, err := backend.GetObject("backups", key, nil)
	require.NoError(t, err)
	content, err := io.ReadAll(object.Contents)
	require.NoError(t, err)
	return content
}

func writeObject(t *testing.T, backend *s3mem.Backend, key string, content []byte) {
	t.Helper()
	_, err := backend.PutObject("backups", key, map[string]string{}, bytes.NewReader(content), int64(len(content)), nil)
	require.NoError(t, err)
}

func TestOtherObjectsInTheBucketAreNoSnapshots(t *testing.T) {
	b, backend := startBucket(t)
	const name = "20260101T000000Z-v1.36.3-a"
	for _, key := range []string{
		"dev/" + name + extension, "dev/" + name, "dev/notes" + extension,
		"dev/older/" + name + extension, "dev-2/" + name + extension,
	} {
		writeObject(t, backend, key, []byte("content"))
	}
	names, err := b.list(t.Context())
	require.NoError(t, err)
	require.Equal(t, "["+name+"]", fmt.Sprint(names))
}
