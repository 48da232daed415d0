package infra

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// ListDelay is how long a new service ID may be missing from lists.
const ListDelay = time.Minute

func (s *infraSync) syncServiceIDs(ctx context.Context, scope rules.Scope) error {
	var errs []error
	for _, consumer := range rules.Consumers {
		var err error
		switch {
		case consumer.IsWantedBy(s.hosted):
			err = s.syncServiceID(ctx, consumer, scope)
		case s.record.Identities[consumer] != nil:
			err = s.removeServiceID(ctx, consumer)
		}
		if err != nil {
			errs = append(errs, s.classify(fmt.Errorf("the %s key: %w", consumer, err)))
		}
	}
	return lifecycle.WorstError(errs...)
}

func (s *infraSync) syncServiceID(ctx context.Context, consumer rules.Consumer, scope rules.Scope) error {
	secret, err := s.readSecret(ctx, consumer)
	if err != nil {
		return err
	}
	if err := s.claim(secret, "Secret"); err != nil {
		return err
	}
	identity, err := s.ensureServiceID(ctx, consumer)
	if err != nil {
		return err
	}
	if err := s.ensurePolicies(ctx, identity.serviceID(), consumer.Policies(scope)); err != nil {
		return err
	}
	k := &keySync{infraSync: s, consumer: consumer, scope: scope, identity: identity, secret: secret}
	return k.run(ctx)
}

// findOwn returns the consumer's service IDs, with the recorded one first. A lost reply may have left several.
func (s *infraSync) findOwn(ctx context.Context, consumer rules.Consumer) ([]ibm.ServiceID, error) {
	listed, err := s.cloud.ServiceIDs(ctx, consumer.ServiceIDName(s.hosted))
	if err != nil {
		return nil, fmt.Errorf("listing the service IDs: %w", err)
	}
	listed = slices.Clone(listed)

	recorded := cmp.Or(s.record.Identities[consumer], &Identity{}).ID
	i := slices.IndexFunc(listed, func(each ibm.ServiceID) bool { return each.ID == recorded })
	if i >= 0 {
		listed[0], listed[i] = listed[i], listed[0]
	} else if recorded != "" {
		found, err := s.cloud.ServiceID(ctx, recorded)
		if err != nil {
			return nil, fmt.Errorf("reading its service ID: %w", err)
		}
		if found != nil {
			listed = slices.Insert(listed, 0, *found)
		}
	}
	return rules.OwnServiceIDs(listed, s.owner(), objectmeta.Adopts(s.hosted)), nil
}

func (s *infraSync) ensureServiceID(ctx context.Context, consumer rules.Consumer) (*Identity, error) {
	own, err := s.findOwn(ctx, consumer)
	if err != nil {
		return nil, err
	}
	identity, err := s.recordIdentity(ctx, consumer)
	if err != nil {
		return nil, err
	}
	if len(own) == 0 {
		return identity, s.createServiceID(ctx, consumer, identity)
	}

	if description := rules.OwnerDescription(s.owner()); own[0].Description != description {
		if err := s.cloud.DescribeServiceID(ctx, own[0].ID, description); err != nil {
			return nil, fmt.Errorf("adopting its service ID: %w", err)
		}
	}
	for _, duplicate := range own[1:] {
		if err := s.cloud.DeleteServiceID(ctx, duplicate); err != nil {
			return nil, fmt.Errorf("deleting a second service ID: %w", err)
		}
	}
	if own[0].ID != identity.ID || len(own) > 1 {
		identity.SentAt = time.Time{}
	}
	identity.ID = own[0].ID
	identity.IAMID = own[0].IAMID
	return identity, s.saveRecord(ctx)
}

// recordIdentity returns the consumer's entry. Before the first, it protects the key that will have to delete it.
func (s *infraSync) recordIdentity(ctx context.Context, consumer rules.Consumer) (*Identity, error) {
	if s.record.Account == "" {
		if err := inuse.AddFinalizer(ctx, s.Hub, s.Live, s.creatingKey(), ingress.InUseFinalizer); err != nil {
			return nil, err
		}
		s.record.Account = s.cloud.Account
	}
	s.record.Identities[consumer] = cmp.Or(s.record.Identities[consumer], &Identity{})
	return s.record.Identities[consumer], nil
}

func (s *infraSync) createServiceID(ctx context.Context, consumer rules.Consumer, identity *Identity) error {
	name := consumer.ServiceIDName(s.hosted)
	attempt := string(s.hosted.UID) + name
	if refusal := s.cloud.Refusal(attempt); refusal != nil {
		return fmt.Errorf("creating its service ID: %w", refusal)
	}
	earlier := identity.SentAt
	identity.SentAt = time.Now().Truncate(time.Second)
	if err := s.saveRecord(ctx); err != nil {
		return err
	}

	description := rules.OwnerDescription(s.owner())
	created, createErr := s.cloud.CreateServiceID(cloud.WithAttempt(ctx, attempt), name, description)
	if createErr == nil || cloud.NotCarriedOut(createErr) {
		identity.SentAt = earlier
		identity.ID = created.ID
		identity.IAMID = created.IAMID
	}
	if err := s.saveRecord(ctx); err != nil || createErr == nil {
		return err
	}
	return fmt.Errorf("creating its service ID: %w", createErr)
}

func (s *infraSync) ensurePolicies(ctx context.Context, id ibm.ServiceID, wanted []ibm.Policy) error {
	live, err := s.cloud.Policies(ctx, id)
	if err != nil {
		return fmt.Errorf("listing its policies: %w", err)
	}
	remove, create := rules.PlanPolicies(wanted, live)
	for _, policy := range remove {
		if err := s.cloud.DeletePolicy(ctx, id, policy.ID); err != nil {
			return fmt.Errorf("replacing a policy: %w", err)
		}
	}
	for _, policy := range create {
		if err := s.cloud.CreatePolicy(ctx, id, policy); err != nil {
			return fmt.Errorf("creating a policy: %w", err)
		}
	}
	return nil
}

func (s *infraSync) removeServiceIDs(ctx context.Context) error {
	var errs []error
	for _, consumer := range rules.Consumers {
		errs = append(errs, s.classify(s.removeServiceID(ctx, consumer)))
	}
	return lifecycle.WorstError(errs...)
}

func (s *infraSync) removeServiceID(ctx context.Context, consumer rules.Consumer) error {
	s.cloud.RereadServiceIDs()
	own, err := s.findOwn(ctx, consumer)
	if err != nil {
		return err
	}
	for _, id := range own {
		if _, err := s.recordIdentity(ctx, consumer); err != nil {
			return err
		}
		if err := s.cloud.DeleteServiceID(ctx, id); err != nil {
			return fmt.Errorf("deleting the service ID %s: %w", id.Name, err)
		}
	}
	if identity := s.record.Identities[consumer]; identity != nil && time.Since(identity.SentAt) < ListDelay {
		return lifecycle.Waiting(cloud.ReasonUnconfirmed, "waiting to see whether a service ID has been created")
	}

	secret, err := s.readSecret(ctx, consumer)
	if err == nil && lifecycle.OwnedBy(secret, s.hosted) {
		err = lifecycle.Delete(ctx, s.Hub, secret)
	}
	if err != nil {
		return err
	}
	delete(s.record.Identities, consumer)
	return s.saveRecord(ctx)
}
