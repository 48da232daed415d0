package controlplane

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// create always returns an error: at best, one that says that the cluster is being installed.
func (s *controlPlaneSync) create(ctx context.Context) error {
	s.object.Status.ID = ""
	action, err := rules.PrepareCreate(s.state(nil), time.Now())
	if err != nil {
		return err
	}
	if action == rules.ResetRecord {
		if err := s.resetRecord(ctx); err != nil {
			return err
		}
		return lifecycle.Waiting("Creating", "creating the cluster")
	}

	offered, err := s.api.Version(ctx, s.object.Spec.Version, redhat.ChannelGroup(s.object.Spec))
	if err != nil {
		return err
	}
	if err := rules.CheckOffered(s.object.Spec, offered); err != nil {
		return err
	}
	wanted, err := s.resolve(ctx)
	if err != nil {
		return err
	}
	if refusal := s.api.KnownRefusal(wanted.attempt()); refusal != nil {
		return s.explainRefusal(ctx, wanted, refusal)
	}
	creator, err := s.credentials.Creator(ctx, wanted.ROSAControlPlane)
	if err != nil {
		return err
	}
	return s.sendCreate(ctx, wanted, creator)
}

// sendCreate records the intent before the request, so that neither a crash nor a lost reply can leak a cluster.
func (s *controlPlaneSync) sendCreate(ctx context.Context, wanted *resolved, creator redhat.Creator) error {
	withoutIntent := s.record.Record
	if err := s.recordIntent(ctx); err != nil {
		return err
	}

	id, createErr := s.api.CreateCluster(ctx, wanted.attempt(), wanted.Spec, creator, s.owner())
	switch {
	case createErr == nil:
		s.record.ClusterID = id
		s.object.Status.ID = id
	case cloud.NotCarriedOut(createErr):
		s.record.Record = withoutIntent
	}
	if err := s.record.Save(ctx); err != nil {
		return err
	}

	if createErr != nil {
		return s.explainRefusal(ctx, wanted, createErr)
	}
	return lifecycle.Waiting("Installing", "creating the cluster: the Red Hat API has accepted it")
}

// explainRefusal adds a missing OCM role to the error of a create, since the API's own words may not name it.
func (s *controlPlaneSync) explainRefusal(ctx context.Context, wanted *resolved, createErr error) error {
	if cloud.FailureOf(createErr).Refused() && wanted.hasNewRoles() {
		return lifecycle.Retrying("NewRoles", "creating the cluster, whose roles may be too new: %v", createErr).
			CheckAfter(newRoleRetry)
	}
	if cloud.FailureOf(createErr).Refused() {
		installer, _ := arn.Parse(wanted.Spec.InstallerRoleARN)
		linked, err := s.api.HasOCMRole(ctx, installer.AccountID)
		if err == nil && !linked {
			return fmt.Errorf("creating the cluster: %w; %s", createErr, rules.NoOCMRole(installer.AccountID))
		}
	}
	return fmt.Errorf("creating the cluster: %w", createErr)
}

// recordIntent also protects the credentials Secret, which will be needed to delete the cluster.
func (s *controlPlaneSync) recordIntent(ctx context.Context) error {
	inUse, err := access.SecretInUse(ctx, s.hub, s.object)
	if err != nil {
		return err
	}
	if inUse != nil {
		key := client.ObjectKeyFromObject(inUse)
		if err := inuse.AddFinalizer(ctx, s.hub, s.live, key, access.InUseFinalizer); err != nil {
			return err
		}
	}

	s.record.CreateSentAt = time.Now().Truncate(time.Second)
	s.record.CreateSpecHash = rules.CreateSpecHash(s.object.Spec)
	return s.recordCluster(ctx, s.object.Spec.RosaClusterName, "")
}

// awaitInstall copies the cluster's details to the status, and returns an error unless the cluster serves.
func (s *controlPlaneSync) awaitInstall(ctx context.Context, live *redhat.Cluster) error {
	state := s.state(live)
	status := &s.object.Status
	status.ID = rules.ClusterStatusID(state)
	status.Version = live.Spec.Version
	status.ConsoleURL = live.ConsoleURL
	status.OIDCEndpointURL = live.OIDCEndpointURL
	status.AvailableUpgrades = live.AvailableUpgrades
	status.AvailableChannels = live.AvailableChannels
	status.AutoNodeEnabled = live.Spec.AutoNode.Mode == rosav1.Enabled
	if !live.Serving() {
		status.Ready = false
	}

	action, err := rules.CheckInstall(state)
	if err != nil {
		return err
	}
	if action == rules.Replace {
		return s.removeFailedInstall(ctx, live)
	}

	// From now on the cluster may hold data, and is never replaced.
	s.record.CreateSpecHash = ""
	s.record.Served = true
	return s.record.Save(ctx)
}

func (s *controlPlaneSync) removeFailedInstall(ctx context.Context, live *redhat.Cluster) error {
	// The earlier create is accounted for, so the next one need not wait for it.
	s.record.CreateSentAt = time.Time{}
	if err := s.record.Save(ctx); err != nil {
		return err
	}
	if err := s.uninstall(ctx, live); err != nil {
		return err
	}
	return lifecycle.Waiting("Installing", "removing the failed install, to start a new one")
}
