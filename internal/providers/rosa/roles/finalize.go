package roles

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func (r *reconciler) finalizeRoleConfig(ctx context.Context, config *infrav1.ROSARoleConfig) error {
	if objectmeta.Orphans(config) {
		return nil
	}
	refersToIt := func(controlPlane *rosav1.ROSAControlPlane) bool {
		reference := controlPlane.Spec.ROSARoleConfigRef
		return reference != nil && reference.Name == config.Name
	}
	if err := access.CheckNoControlPlane(ctx, r.live, refersToIt, client.InNamespace(config.Namespace)); err != nil {
		return err
	}
	connected, err := r.connect(ctx, config, config.Status.Status, config.Spec.IdentityRef)
	if err != nil {
		return connected.unlessNothingCreated(err)
	}
	s := &roleConfigSync{session: connected, config: config}
	return s.unlessNothingCreated(cloud.Classify(s.aws.View, s.delete(ctx)))
}

// delete takes the account roles last, since the operator roles and the provider are of no use without them.
func (s *roleConfigSync) delete(ctx context.Context) error {
	if err := s.observe(ctx); err != nil {
		return err
	}
	if err := s.recordForDeletion(ctx); err != nil {
		return err
	}
	provider, err := s.readProvider(ctx)
	if err != nil {
		return err
	}
	if err := s.record.Save(ctx); err != nil {
		return err
	}
	ownsProvider := rules.Owns(s.owner, provider)
	if err := s.checkNoCluster(ctx, ownsProvider); err != nil {
		return err
	}

	if err := s.deleteRoles(ctx, rules.OperatorRoleNames(s.config.Spec), s.roles); err != nil {
		return err
	}
	if ownsProvider {
		if err := s.aws.DeleteProvider(ctx, s.aws.ProviderARN(s.record.Issuer)); err != nil {
			return fmt.Errorf("deleting %s: %w", providerTitle, err)
		}
		return lifecycle.Waiting("Deleting", "deleting %s", providerTitle)
	}
	if err := s.deleteOIDCConfig(ctx); err != nil {
		return err
	}
	if err := s.deleteRoles(ctx, rules.AccountRoleNames(s.config.Spec), s.roles); err != nil {
		return err
	}
	if err := rules.AwaitUnseen(s.record.AWS, time.Now()); err != nil {
		return err
	}
	if len(s.record.Unclaimed) > 0 {
		s.events.Eventf(s.config, nil, corev1.EventTypeWarning, lifecycle.EventLeftBehind, "Delete",
			"%s", access.DescribeUnclaimed(s.record.Unclaimed))
	}
	return nil
}

// recordForDeletion completes a record that was lost, before the roles that tell of the rest are gone.
func (s *roleConfigSync) recordForDeletion(ctx context.Context) error {
	if err := s.noteUnclaimed(ctx); err != nil {
		return err
	}
	for _, role := range s.roles {
		if rules.Owns(s.owner, role.Tags) {
			s.record.Account = s.aws.Caller.AccountID
			s.record.Organization = s.account.Organization
		}
	}
	id := cmp.Or(s.config.Spec.OperatorRoleConfig.OIDCID, s.record.OIDCID)
	if s.record.Issuer != "" || id == "" {
		return nil
	}
	found, err := s.redHat.OIDCConfig(ctx, id)
	if found != nil {
		s.record.Issuer = found.IssuerURL
	}
	return err
}

// checkNoCluster asks the Red Hat API, since a cluster may name the roles directly, or belong to no hub at all.
func (s *roleConfigSync) checkNoCluster(ctx context.Context, ownsProvider bool) error {
	spec := s.config.Spec
	searches := map[string]string{}
	for attribute, names := range map[string][]string{
		redhat.ByInstallerRole: rules.AccountRoleNames(spec)[:1],
		redhat.ByOperatorRole:  rules.OperatorRoleNames(spec),
	} {
		for _, name := range names {
			if role := s.roles[name]; role != nil && rules.Owns(s.owner, role.Tags) {
				searches[attribute] = role.ARN
			}
		}
	}
	if s.record.Issuer != "" && (ownsProvider || s.record.OIDCID != "") {
		searches[redhat.ByIssuer] = s.record.Issuer
	}

	for attribute, value := range searches {
		clusters, err := s.redHat.ClustersUsing(ctx, attribute, value)
		if err != nil {
			return fmt.Errorf("looking for clusters that use the roles: %w", err)
		}
		if err := rules.CheckUnused(rules.UsersAmong(clusters)); err != nil {
			return err
		}
	}
	return nil
}

func (s *roleConfigSync) deleteOIDCConfig(ctx context.Context) error {
	if s.record.OIDCID == "" {
		return nil
	}
	if err := s.redHat.DeleteOIDCConfig(ctx, s.record.OIDCID); err != nil {
		return fmt.Errorf("deleting the OIDC configuration: %w", err)
	}
	s.record.OIDCID = ""
	return s.record.Save(ctx)
}
