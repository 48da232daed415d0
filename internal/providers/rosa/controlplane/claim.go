package controlplane

import (
	"context"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// findCluster returns the cluster that the record or else the spec names, whoever owns it, or nil.
func (s *controlPlaneSync) findCluster(ctx context.Context) (*redhat.Cluster, error) {
	return access.FindCluster(ctx, s.api, s.record.Record, s.object.Spec.RosaClusterName)
}

// ensureCluster returns the object's own cluster, which it creates or adopts if needed.
func (s *controlPlaneSync) ensureCluster(ctx context.Context) (*redhat.Cluster, error) {
	live, err := s.findCluster(ctx)
	if err != nil {
		return nil, err
	}
	action, err := rules.ClaimCluster(s.state(live))
	if err != nil {
		if live == nil {
			s.object.Status.Ready = false
		}
		return nil, err
	}

	switch action {
	case rules.Create:
		return nil, s.create(ctx)
	case rules.ResetRecord:
		if err := s.resetRecord(ctx); err != nil {
			return nil, err
		}
		return nil, lifecycle.ErrUndecided
	case rules.Adopt:
		if err := s.api.SetOwner(ctx, live, s.owner()); err != nil {
			return nil, err
		}
	}

	foundByID := s.record.ClusterID != ""
	if err := s.recordCluster(ctx, live.Spec.RosaClusterName, live.ID); err != nil {
		return nil, err
	}
	if foundByID {
		return live, nil
	}
	return s.readByID(ctx, live.ID)
}

// readByID reads a cluster that was found by name. Later reconciles, and those of the pools, all read it by id.
func (s *controlPlaneSync) readByID(ctx context.Context, id string) (*redhat.Cluster, error) {
	live, err := s.api.Cluster(ctx, id)
	if err != nil {
		return nil, err
	}
	if live == nil {
		return nil, lifecycle.Waiting("Creating", "waiting for the Red Hat API to show the cluster")
	}
	return live, nil
}

func (s *controlPlaneSync) recordCluster(ctx context.Context, name, id string) error {
	account, err := s.api.Account(ctx)
	if err != nil {
		return err
	}
	s.record.Organization = account.Organization
	s.record.Account = account.ID
	s.record.Name = name
	s.record.ClusterID = id
	return s.record.Save(ctx)
}

func (s *controlPlaneSync) resetRecord(ctx context.Context) error {
	s.record.Record = record.New(s.hubID)
	return s.record.Save(ctx)
}
