package tracker

import (
	"context"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// Ensure finds or creates a resource. It returns the resource as soon as that exists, and an error until it is ready.
func (t *Tracker) Ensure(ctx context.Context, want rules.Desired, prepare Prepare) (*ibm.Resource, error) {
	live, err := t.findOrCreate(ctx, want, prepare)
	if err != nil {
		return live, err
	}
	return live, rules.CheckReady(live)
}

func (t *Tracker) findOrCreate(ctx context.Context, want rules.Desired, prepare Prepare) (*ibm.Resource, error) {
	if want.ID != "" {
		return lookup.ByID(ctx, t.Cloud, want.Ref)
	}

	if entry := t.EntryFor(want); entry != nil {
		if t.Claimant().Reconsiders(entry, want) {
			return nil, t.startOver(ctx, entry)
		}
		return t.refresh(ctx, entry, want)
	}

	candidates, err := t.candidates(ctx, want)
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, t.create(ctx, want, prepare)
	}
	entry, err := t.claim(ctx, want, candidates)
	if err != nil {
		return nil, err
	}
	return t.refresh(ctx, entry, want)
}

// candidates returns the existing resources that could be the desired one, with their owners.
func (t *Tracker) candidates(ctx context.Context, want rules.Desired) ([]rules.Candidate, error) {
	listed, err := t.listToSearch(ctx, want)
	if err != nil {
		return nil, err
	}
	matches, err := rules.Matching(want, listed)
	if err != nil {
		return nil, err
	}

	var candidates []rules.Candidate
	for _, match := range matches {
		owner, err := t.ownerOf(ctx, &match)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, rules.Candidate{Resource: match, Owner: owner})
	}
	return candidates, nil
}

// listToSearch lists the resources of the desired kind, except for DHCP servers that have had no name for too long.
func (t *Tracker) listToSearch(ctx context.Context, want rules.Desired) ([]ibm.Resource, error) {
	listed, err := t.Cloud.ListInEveryState(ctx, want.Kind, want.Place)
	if err != nil || want.Kind != ibm.DHCPServer {
		return listed, err
	}

	rest, givenUp := rules.TrackNameless(&t.Record, listed, time.Now())
	for _, server := range givenUp {
		t.warn(lifecycle.EventKept, "%s has no network, and so no name or owner; it is left alone", &server)
	}
	return rest, t.Save(ctx)
}

// claim records one of the candidates, or returns why none may be used.
func (t *Tracker) claim(ctx context.Context, want rules.Desired, candidates []rules.Candidate) (*rules.Entry, error) {
	claimant := t.Claimant()
	found, err := claimant.Choose(want.Name, candidates)
	if err != nil {
		return nil, err
	}

	entry := &rules.Entry{
		Ref:       ibm.Ref{Kind: want.Kind, Place: want.Place, ID: found.ID},
		Name:      want.Name,
		TaggedVia: want.TaggedVia,
	}
	switch claimant.Decide(want, found) {
	case rules.Own:
	case rules.AwaitDeletion:
		return nil, lifecycle.Waiting("Provisioning", "waiting for an earlier %s to be deleted", &found.Resource)
	case rules.Adopt:
		if err := t.setOwnerTags(ctx, &found.Resource); err != nil {
			return nil, err
		}
		if claimant.IsOtherOwner(found.Owner) {
			entry.MarkRetagged(found.Owner, time.Now())
		}
	case rules.UseUnmanaged:
		entry.Unmanaged = true
	case rules.Refuse:
		return nil, rules.AlreadyExists(want, found)
	}
	return entry, t.addEntry(ctx, entry)
}

// refresh reads a recorded resource, and keeps its owner tags in place.
func (t *Tracker) refresh(ctx context.Context, entry *rules.Entry, want rules.Desired) (*ibm.Resource, error) {
	live, err := t.observe(ctx, entry)
	if err != nil {
		return nil, err
	}
	if live != nil {
		return live, t.ensureOwnerTags(ctx, entry, live)
	}

	if err := rules.CheckMayRecreate(entry, want); err != nil {
		return nil, err
	}
	return nil, t.startOver(ctx, entry)
}

// startOver drops an entry, so that the next reconcile finds or creates its resource again. It always returns an error.
func (t *Tracker) startOver(ctx context.Context, entry *rules.Entry) error {
	if err := t.dropEntry(ctx, entry); err != nil {
		return err
	}
	return lifecycle.Waiting("Provisioning", "looking for %s again", entry)
}

// Reclaim records a resource that was created for an object that no longer exists. The next Ensure retags it.
func (t *Tracker) Reclaim(ctx context.Context, live *ibm.Resource) error {
	return t.addEntry(ctx, &rules.Entry{Ref: live.Ref, Name: live.Name, Reclaimed: true})
}
