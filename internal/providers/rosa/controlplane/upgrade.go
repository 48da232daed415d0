package controlplane

import (
	"context"
	"time"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/upgrade"
)

// syncVersion upgrades the control plane to spec.version; package upgrade describes the steps.
// versionGate: Acknowledge is good for one upgrade only, and is set back to WaitForAcknowledge after it.
func (s *controlPlaneSync) syncVersion(ctx context.Context, live *redhat.Cluster) error {
	if rules.IsStaleAcknowledgement(s.object.Spec, live.Spec.Version, s.record.Record) {
		if err := s.resetVersionGate(ctx); err != nil {
			return err
		}
	}

	if err := s.syncChannel(ctx, live); err != nil {
		return err
	}
	upgrader := upgrade.Upgrader{
		API:         s.api,
		Record:      s.record,
		Target:      redhat.UpgradeTarget{ClusterID: live.ID},
		Running:     live.Spec.Version,
		Wanted:      s.object.Spec.Version,
		Available:   live.AvailableUpgrades,
		VersionGate: s.object.Spec.VersionGate,
	}
	if err := upgrader.Reconcile(ctx); err != nil {
		return err
	}
	return s.expireAcknowledgement(ctx)
}

// syncChannel moves the cluster to the channel of a new minor version, and returns nil once that offers the version.
func (s *controlPlaneSync) syncChannel(ctx context.Context, live *redhat.Cluster) error {
	wanted := s.object.Spec.Version
	if !rules.NeedsChannel(wanted, live) {
		return rules.AwaitChannel(wanted, live, s.record.ChannelChangedAt, time.Now())
	}

	// For a version that does not exist the channel stays, and the API's refusal follows.
	offered, err := s.api.Version(ctx, wanted, redhat.ChannelGroup(live.Spec))
	if err != nil || offered == nil {
		return err
	}
	channel, err := rules.ChooseChannel(wanted, s.object.Spec.Channel, live)
	if err != nil {
		return err
	}
	return s.update(ctx, live, redhat.ClusterChange{Channel: &channel})
}

// expireAcknowledgement cleans up after a finished upgrade for which gates were acknowledged.
func (s *controlPlaneSync) expireAcknowledgement(ctx context.Context) error {
	if !s.record.GatesAcknowledged {
		return nil
	}

	if s.object.Spec.VersionGate == rosav1.Acknowledge {
		s.record.AcknowledgeUsedUp = true
		if err := s.record.Save(ctx); err != nil {
			return err
		}
		if err := s.resetVersionGate(ctx); err != nil {
			return err
		}
	}
	s.record.GatesAcknowledged = false
	return s.record.Save(ctx)
}

func (s *controlPlaneSync) resetVersionGate(ctx context.Context) error {
	return lifecycle.Patch(ctx, s.hub, s.object, func() { s.object.Spec.VersionGate = rosav1.WaitForAcknowledge })
}
