package machinepool

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// ensurePool returns the object's own pool, which it creates or adopts if needed.
func (s *poolSync) ensurePool(ctx context.Context, cluster *redhat.Cluster) (*redhat.Pool, error) {
	state, err := s.readState(ctx, cluster)
	if err != nil {
		return nil, err
	}
	status := &s.object.Status
	action, err := rules.ClaimPool(state)
	if err != nil {
		status.ID = "" // Without an id, admission lets the user set nodePoolName back.
		return nil, err
	}

	switch action {
	case rules.Create:
		return nil, s.create(ctx, state)
	case rules.Adopt:
		if err := s.checkAdoption(ctx, state); err != nil {
			return nil, err
		}
	}

	live := state.LivePools[s.object.Spec.NodePoolName]
	status.ID = rules.PoolStatusID(s.object.Spec, live)
	status.Version = live.Spec.Version
	status.AvailableUpgrades = live.AvailableUpgrades
	s.record.Adopted = live.Owner != s.owner()
	return live, s.recordPool(ctx, cluster)
}

func (s *poolSync) checkAdoption(ctx context.Context, state rules.Pool) error {
	// Read past the cache, since another object may have adopted the pool a moment ago.
	var siblings infrav1.ROSAMachinePoolList
	if err := s.live.List(ctx, &siblings, client.InNamespace(s.object.Namespace)); err != nil {
		return err
	}
	return rules.CheckPoolAdoption(state, siblings.Items)
}

// create always returns an error: at best, one that says that the pool is being created.
func (s *poolSync) create(ctx context.Context, state rules.Pool) error {
	cluster := state.Cluster
	spec := s.object.Spec
	s.object.Status.ID = ""
	s.object.Status.Replicas = 0
	if err := s.checkVersion(cluster, spec.Version); err != nil {
		return err
	}
	subnet, err := rules.PoolSubnet(state)
	if err != nil {
		return err
	}
	spec.Subnet = subnet

	settings, managed := rules.PoolChange(spec, wantedReplicas(s.parents), nil, s.record.Managed)
	s.record.Managed = managed
	s.record.Adopted = false
	if err := s.recordPool(ctx, cluster); err != nil {
		return err
	}

	err = s.api.CreatePool(ctx, cluster, spec, settings, s.owner())
	if cloud.FailureOf(err).Refused() && cluster.IsDefaultPoolName(spec.NodePoolName) {
		return fmt.Errorf("creating the pool: %w; the default pool with this name has been deleted, "+
			"so choose another nodePoolName", err)
	}
	if err != nil {
		return fmt.Errorf("creating the pool: %w", err)
	}
	s.object.Status.ID = spec.NodePoolName
	return lifecycle.Waiting("Creating", "the Red Hat API has accepted the pool")
}

func (s *poolSync) recordPool(ctx context.Context, cluster *redhat.Cluster) error {
	s.record.Name = s.object.Spec.NodePoolName
	s.record.ClusterID = cluster.ID
	s.record.ControlPlane = s.parents.ControlPlane.Name
	return s.record.Save(ctx)
}
