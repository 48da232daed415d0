package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	etcdsnapshot "go.etcd.io/etcd/client/v3/snapshot"
	"go.uber.org/zap"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

const memberTimeout = 10 * time.Second

// save takes a snapshot, uploads it, and then deletes those that have expired.
type save struct {
	endpoints  []string
	tls        transport.TLSInfo
	name       controlplane.SnapshotName
	keep       int
	scratchDir string
	resultFile string
}

func (s *save) run(ctx context.Context, b *bucket) error {
	// Listing first shows wrong settings before etcd has any work.
	earlier, err := b.list(ctx)
	if err != nil {
		return err
	}

	s.name.Time = time.Now()
	file := filepath.Join(s.scratchDir, "snapshot.db")
	if err := s.fromAnyMember(ctx, file); err != nil {
		return err
	}
	if err := b.upload(ctx, s.name.String(), file); err != nil {
		return err
	}

	for _, name := range expired(earlier, s.name, s.keep) {
		if err := b.delete(ctx, name.String()); err != nil {
			return err
		}
	}
	return os.WriteFile(s.resultFile, []byte(s.name.String()), 0o600)
}

// expired returns those of the earlier snapshots, given oldest first, that go once latest is saved.
func expired(
	earlier []controlplane.SnapshotName,
	latest controlplane.SnapshotName,
	keep int,
) []controlplane.SnapshotName {
	series := slices.DeleteFunc(slices.Clone(earlier), func(name controlplane.SnapshotName) bool {
		return name.Series != latest.Series || name.String() == latest.String()
	})
	return series[:max(len(series)+1-max(keep, 1), 0)]
}

func (s *save) fromAnyMember(ctx context.Context, file string) error {
	var err error
	for _, endpoint := range s.endpoints {
		err = s.fromMember(ctx, endpoint, file)
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("no member of etcd gives a snapshot: %w", err)
}

func (s *save) fromMember(ctx context.Context, endpoint, file string) error {
	tlsConfig, err := s.tls.ClientConfig()
	if err != nil {
		return err
	}
	config := clientv3.Config{Endpoints: []string{endpoint}, TLS: tlsConfig, Logger: zap.NewNop()}
	member, err := clientv3.New(config)
	if err != nil {
		return err
	}
	defer member.Close()

	// A member that is cut off would hand out old data. Only one that is up to date answers a linearizable read.
	probe, cancel := context.WithTimeout(ctx, memberTimeout)
	defer cancel()
	if _, err := member.Get(probe, "/", clientv3.WithCountOnly()); err != nil {
		return fmt.Errorf("%s: %w", endpoint, err)
	}
	_, err = etcdsnapshot.SaveWithVersion(ctx, zap.NewNop(), config, file)
	return err
}
