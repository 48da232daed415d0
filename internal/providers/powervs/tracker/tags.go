package tracker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// tagContext returns the context for calls about a resource's tags.
func (t *Tracker) tagContext(ctx context.Context, live *ibm.Resource) context.Context {
	if rules.IsNewToTagging(t.ManagedEntry(live), live, time.Now()) {
		return ibm.ForNewResource(ctx)
	}
	return ctx
}

// ownerOf reads a resource's owner tags, possibly from the cache. It never returns tags that the object has replaced.
func (t *Tracker) ownerOf(ctx context.Context, live *ibm.Resource) (ibm.OwnerTags, error) {
	crn, err := t.Cloud.CRNOf(ctx, live)
	if err != nil {
		return ibm.OwnerTags{}, err
	}
	owner, err := t.Cloud.Owner(t.tagContext(ctx, live), crn)
	if err != nil {
		return ibm.OwnerTags{}, err
	}
	return owner, rules.AwaitRetagging(t.ManagedEntry(live), owner, time.Now())
}

// setOwnerTags tags a resource as the object's, if its kind takes tags.
func (t *Tracker) setOwnerTags(ctx context.Context, live *ibm.Resource) error {
	crn, err := t.Cloud.CRNOf(ctx, live)
	if err != nil {
		return fmt.Errorf("tagging %s: %w", live, err)
	}
	if crn == "" {
		return nil
	}
	if err := t.Cloud.SetOwnerTags(t.tagContext(ctx, live), crn, t.Claimant().Tags); err != nil {
		return fmt.Errorf("tagging %s: %w", live, err)
	}
	return nil
}

// ensureOwnerTags checks and sets the owner tags of a recorded resource, when that is due.
func (t *Tracker) ensureOwnerTags(ctx context.Context, entry *rules.Entry, live *ibm.Resource) error {
	claimant := t.Claimant()
	recheck := t.Cloud.Fresh() || t.lastOutcome.Reason == rules.ReasonTakenOver
	if !claimant.ChecksTags(entry, live, recheck) {
		return nil
	}

	if !entry.Unmanaged {
		err := t.checkAndSetOwnerTags(ctx, entry, live)
		if errors.As(err, new(*cloud.Error)) && rules.WasTaggedAtCreation(entry) {
			return nil // A later reconcile checks again. The machine need not wait for the tagging service.
		}
		if err != nil {
			return err
		}
	}
	entry.MarkSeen()
	return t.Save(ctx)
}

func (t *Tracker) checkAndSetOwnerTags(ctx context.Context, entry *rules.Entry, live *ibm.Resource) error {
	claimant := t.Claimant()
	owner, err := t.ownerOf(ctx, live)
	if err != nil {
		return err
	}
	if err := claimant.CheckMayTag(entry, live, owner); err != nil {
		return err
	}
	if err := t.setOwnerTags(ctx, live); err != nil {
		return err
	}

	if claimant.IsOtherOwner(owner) {
		entry.MarkRetagged(owner, time.Now())
	}
	return nil
}

// StillOwns reports whether no other owner has adopted a recorded resource. It may go by cached tags.
func (t *Tracker) StillOwns(ctx context.Context, live *ibm.Resource) (bool, error) {
	owner, err := t.ownerOf(ctx, live)
	return !t.Claimant().IsOtherOwner(owner), err
}

// ConfirmOwnership stalls if another owner has adopted a managed resource. Call it just before changing the resource.
func (t *Tracker) ConfirmOwnership(ctx context.Context, live *ibm.Resource) error {
	err := t.recheckOwner(ctx, live)
	if reason, ok := errors.AsType[rules.KeepError](err); ok {
		return lifecycle.Stalled(rules.ReasonTakenOver,
			"%s: %v; deleting this object will leave it alone", live, reason)
	}
	return err
}

// recheckOwner returns a KeepError if another owner has adopted a resource.
// It reads past the cache, since that may have happened a moment ago.
func (t *Tracker) recheckOwner(ctx context.Context, live *ibm.Resource) error {
	crn, err := t.Cloud.CRNOf(ctx, live)
	if err != nil || crn == "" {
		return err
	}
	t.Cloud.Expire(crn)
	owner, err := t.ownerOf(ctx, live)
	if err != nil {
		return err
	}
	return t.Claimant().CheckStillOwned(owner)
}
