package controlplane

import (
	"context"
	"fmt"
	"time"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// syncDeleteProtection is a step of its own because it works before the cluster serves.
func (s *controlPlaneSync) syncDeleteProtection(ctx context.Context, live *redhat.Cluster) error {
	want := s.object.Spec.DeleteProtection
	if !rules.DeleteProtectionChanged(want, live) {
		return nil
	}
	if err := s.api.SetDeleteProtection(ctx, live.ID, want == rosav1.Enabled); err != nil {
		return fmt.Errorf("setting delete protection: %w", err)
	}
	return nil
}

// syncSettingsAndVersion upgrades only once the settings match, since only a new channel may offer the new version.
func (s *controlPlaneSync) syncSettingsAndVersion(ctx context.Context, live *redhat.Cluster) error {
	if err := s.syncSettings(ctx, live); err != nil {
		return err
	}
	return s.syncVersion(ctx, live)
}

// syncSettings returns nil once the cluster's mutable settings match the spec.
func (s *controlPlaneSync) syncSettings(ctx context.Context, live *redhat.Cluster) error {
	change, managed := rules.ClusterChange(s.object.Spec, live, s.record.Managed)
	s.record.Managed = managed
	if err := s.record.Save(ctx); err != nil {
		return err
	}
	if change == (redhat.ClusterChange{}) {
		return nil
	}
	return s.update(ctx, live, change)
}

// update always returns an error: at best, one that says that the change has been sent.
func (s *controlPlaneSync) update(ctx context.Context, live *redhat.Cluster, change redhat.ClusterChange) error {
	changesChannel := change.Channel != nil || change.ChannelGroup != nil
	if changesChannel && !rules.IsChannelNew(s.record.ChannelChangedAt, time.Now()) {
		s.record.ChannelChangedAt = time.Now().Truncate(time.Second)
		if err := s.record.Save(ctx); err != nil {
			return err
		}
	}

	if err := s.api.UpdateCluster(ctx, live, change); err != nil {
		return fmt.Errorf("changing the cluster: %w", err)
	}
	return lifecycle.Waiting("Updating", "waiting for the Red Hat API to show the change")
}
