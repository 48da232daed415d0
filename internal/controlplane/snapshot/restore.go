package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/types"
	etcdutl "go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.uber.org/zap"
)

// verify shows that a snapshot can be restored, before anything is stopped for that.
type verify struct {
	snapshot   string
	scratchDir string
}

func (v *verify) run(ctx context.Context, b *bucket) error {
	_, err := fetch(ctx, b, v.snapshot, filepath.Join(v.scratchDir, "snapshot.db"))
	return err
}

// fetch downloads a snapshot, checks its database, and returns its revision.
func fetch(ctx context.Context, b *bucket, name, file string) (int64, error) {
	if err := b.download(ctx, name, file); err != nil {
		return 0, err
	}
	status, err := etcdutl.NewV3(zap.NewNop()).Status(file)
	if err != nil {
		return 0, refusedf("the snapshot %s is damaged: %w", name, err)
	}
	return status.Revision, nil
}

// restore replaces the data of one stopped member. It may be interrupted and repeated at any point.
type restore struct {
	snapshot       string
	revision       int64
	member         string
	initialCluster string
	dataDir        string
}

func (r *restore) run(ctx context.Context, b *bucket) error {
	// The marker moves into place together with the data, so a pod that starts again keeps what was written since.
	marker := fmt.Sprint("restored-", r.revision)
	if _, err := os.Stat(filepath.Join(r.dataDir, marker)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	work := r.dataDir + ".restoring"
	if err := os.RemoveAll(work); err != nil {
		return err
	}
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(work)

	restored := filepath.Join(work, "data")
	if err := r.unpack(ctx, b, filepath.Join(work, "snapshot.db"), restored); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(restored, marker), nil, 0o600); err != nil {
		return err
	}
	if err := r.setAsideData(); err != nil {
		return err
	}
	return os.Rename(restored, r.dataDir)
}

func (r *restore) unpack(ctx context.Context, b *bucket, file, dataDir string) error {
	members, err := types.NewURLsMap(r.initialCluster)
	if err != nil {
		return err
	}
	revision, err := fetch(ctx, b, r.snapshot, file)
	if err != nil {
		return err
	}
	return etcdutl.NewV3(zap.NewNop()).Restore(etcdutl.RestoreConfig{
		SnapshotPath:   file,
		OutputDataDir:  dataDir,
		Name:           r.member,
		PeerURLs:       members[r.member].StringSlice(),
		InitialCluster: r.initialCluster,
		// With a token of its own, the restored cluster refuses a member that still has the old data.
		InitialClusterToken: fmt.Sprint(r.revision),
		// Every watch then fails as too old, so no controller or kubelet keeps a cache of what is gone.
		RevisionBump:  uint64(max(r.revision-revision, 1)),
		MarkCompacted: true,
	})
}

// setAsideData keeps the member's data on its volume, in the place of what an earlier restore has set aside.
func (r *restore) setAsideData() error {
	if _, err := os.Stat(r.dataDir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	aside := r.dataDir + ".before-restore"
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	return os.Rename(r.dataDir, aside)
}
