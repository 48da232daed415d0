package machinepool

import (
	"context"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/upgrade"
)

// syncVersion upgrades the pool to spec.version, after its control plane; package upgrade describes the steps.
func (s *poolSync) syncVersion(ctx context.Context, cluster *redhat.Cluster, live *redhat.Pool) error {
	version := rules.LaterVersion(s.object.Spec.Version, live.Spec.Version)
	if err := s.checkVersion(cluster, version); err != nil {
		return err
	}

	upgrader := upgrade.Upgrader{
		API:         s.api,
		Record:      s.record,
		Target:      redhat.UpgradeTarget{ClusterID: cluster.ID, Pool: live.Spec.NodePoolName},
		Running:     live.Spec.Version,
		Wanted:      s.object.Spec.Version,
		Available:   live.AvailableUpgrades,
		VersionGate: s.parents.ControlPlane.Spec.VersionGate,
	}
	return upgrader.Reconcile(ctx)
}

func (s *poolSync) checkVersion(cluster *redhat.Cluster, version string) error {
	return rules.CheckPoolVersion(version, cluster.Spec.Version, s.parents.ControlPlane.Spec.Version)
}
