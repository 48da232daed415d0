package roles

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

const providerTitle = "the OIDC provider"

// ensureOIDCConfig returns the configuration, once its id and its issuer are in the record.
func (s *roleConfigSync) ensureOIDCConfig(ctx context.Context) (redhat.OIDCConfig, error) {
	id := cmp.Or(s.config.Spec.OperatorRoleConfig.OIDCID, s.record.OIDCID)
	if id == "" {
		return s.createOIDCConfig(ctx)
	}
	found, err := s.redHat.OIDCConfig(ctx, id)
	if err != nil {
		return redhat.OIDCConfig{}, err
	}
	if found == nil {
		// A new one would not help a cluster that has this one.
		return redhat.OIDCConfig{}, lifecycle.Stalled("NoOIDCConfig",
			"the organization has no OIDC configuration %s; delete this object, and create it again", id).
			CheckAfter(cloud.IdleInterval)
	}
	s.record.Issuer = found.IssuerURL
	return *found, s.record.Save(ctx)
}

func (s *roleConfigSync) createOIDCConfig(ctx context.Context) (redhat.OIDCConfig, error) {
	attempt := string(s.config.UID)
	if refusal := s.redHat.KnownRefusal(attempt); refusal != nil {
		return redhat.OIDCConfig{}, fmt.Errorf("creating the OIDC configuration: %w", refusal)
	}
	if err := s.noteUnclaimed(ctx); err != nil {
		return redhat.OIDCConfig{}, err
	}
	s.record.OIDCSentAt = time.Now().Truncate(time.Second)
	if err := s.record.Save(ctx); err != nil {
		return redhat.OIDCConfig{}, err
	}

	created, createErr := s.redHat.CreateOIDCConfig(ctx, attempt)
	if createErr == nil || cloud.NotCarriedOut(createErr) {
		s.record.OIDCSentAt = time.Time{}
		s.record.OIDCID = created.ID
		s.record.Issuer = created.IssuerURL
	}
	if err := s.record.Save(ctx); err != nil {
		return created, err
	}
	if createErr != nil {
		return created, fmt.Errorf("creating the OIDC configuration: %w", createErr)
	}
	return created, nil
}

// noteUnclaimed records what an earlier create, whose reply never reached the record, may have left.
func (s *roleConfigSync) noteUnclaimed(ctx context.Context) error {
	if s.record.OIDCSentAt.IsZero() {
		return nil
	}
	all, err := s.redHat.OIDCConfigs(ctx)
	if err != nil {
		return err
	}
	var others infrav1.ROSARoleConfigList
	if err := s.live.List(ctx, &others); err != nil {
		return err
	}
	claimed := slices.Clone(s.record.Unclaimed)
	for i := range others.Items {
		stored, _ := record.ReadAWS(s.hubID, &others.Items[i])
		claimed = append(claimed, stored.OIDCID, others.Items[i].Spec.OperatorRoleConfig.OIDCID)
	}
	s.record.Unclaimed = append(s.record.Unclaimed, rules.UnclaimedOIDCConfigs(all, s.record.OIDCSentAt, claimed)...)
	s.record.OIDCSentAt = time.Time{}
	return s.record.Save(ctx)
}

// ensureProvider uses a provider of the issuer whoever has created it, since an account can have only one.
func (s *roleConfigSync) ensureProvider(ctx context.Context, oidc redhat.OIDCConfig) error {
	tags, err := s.readProvider(ctx)
	if tags != nil || err != nil {
		return err
	}
	thumbprint, err := s.redHat.Thumbprint(ctx, oidc.ID)
	if err != nil {
		return err
	}
	tags = rules.OwnerTags(s.owner)
	tags["red-hat-managed"] = "true"
	send := func(ctx context.Context) error { return s.aws.CreateProvider(ctx, oidc.IssuerURL, thumbprint, tags) }
	if err := s.record.Create(ctx, record.Create{Name: providerTitle, Send: send}); err != nil {
		return err
	}
	return lifecycle.Waiting("Creating", "creating %s", providerTitle)
}

// readProvider returns the tags of the provider, or nil if there is none.
func (s *roleConfigSync) readProvider(ctx context.Context) (map[string]string, error) {
	if s.record.Issuer == "" {
		return nil, nil
	}
	tags, err := s.aws.ProviderTags(ctx, s.aws.ProviderARN(s.record.Issuer))
	if tags != nil {
		delete(s.record.Unseen, providerTitle)
	}
	return tags, err
}
