package applier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const noteReplaced = "is deleted and created again, since an immutable field changes"

var errMustReplace = errors.New("an immutable field changes")

// mayReplace reports whether the add-on asks for an object to be replaced when an immutable field changes.
// A rollback replaces what the failed revision has replaced, whatever the earlier revision asks for.
func (t *target) mayReplace(c change, changes applyPlan) bool {
	asked := c.Recreate || c.ID.GroupKind() == render.JobKind
	return c.exists && (asked || t.isFromFailedRevision(changes.entries[c.ID]))
}

// mustReplace reports whether the answer to a refused update is to delete the object, and create it again.
func (i inspector) mustReplace(ctx context.Context, u update, changes applyPlan, refusal error) bool {
	return i.mayReplace(u.change, changes) && i.decideReplacement(ctx, u, changes, refusal).Action == plan.Delete
}

// decideReplacement says what would happen to an object if it were to be replaced. Nothing does, unless the refusal is
// proven to be about an immutable field: the cluster would create the new object, and would not take it as an update
// even without the fields that others have set.
func (i inspector) decideReplacement(ctx context.Context, u update, changes applyPlan, refusal error) decision {
	if isContainer(u.ID) || u.takesOver || !u.needsNewObject(ctx, refusal) {
		return decision{}
	}
	found, err := i.inspect(ctx, u.resource, changes.entries[u.ID], nil)
	if err != nil || found.live == nil {
		return decision{}
	}

	if _, err := u.dryRunAlone(ctx, found.live); !rejectsFields(err) {
		return decision{}
	}
	return decision{inspected: found, Decision: plan.Decide(found.Object, i.deletionPolicy(i.inventory))}
}

// withRecreateAdvice adds to the error of a refused update that recreate would help, if it would.
func (i inspector) withRecreateAdvice(ctx context.Context, u update, changes applyPlan, refusal, err error) error {
	if i.decideReplacement(ctx, u, changes, refusal).Action != plan.Delete {
		return err
	}
	return fmt.Errorf("%w; to have it deleted and created again, list it under the add-on's recreate", err)
}

// findGuardedReplacements returns the replacements of a plan that need an approval.
// If a request fails it may miss one, which the deleter then refuses.
func (i inspector) findGuardedReplacements(ctx context.Context, changes applyPlan) []decision {
	candidates := filter(changes.changes, func(c change) bool {
		_, isServed := changes.served[c.ID.GroupKind()]
		return isServed && i.mayReplace(c, changes) && plan.MayBeGuarded(c.ID.GroupKind())
	})

	var mu sync.Mutex
	var guarded []decision
	_ = inParallel(candidates, func(c change) error {
		u := i.newUpdate(c, changes.served[c.ID.GroupKind()], changes)
		_, refusal := u.dryRun(ctx)
		decided := i.decideReplacement(ctx, u, changes, refusal)

		mu.Lock()
		defer mu.Unlock()
		if decided.Guarded {
			guarded = append(guarded, decided)
		}
		return nil
	})
	return guarded
}

// deleteToReplace deletes objects, and returns an error that has the next reconcile create them again.
func (w objectWriter) deleteToReplace(ctx context.Context, toReplace []change, changes applyPlan) error {
	if len(toReplace) == 0 {
		return nil
	}

	for _, c := range filter(toReplace, func(c change) bool { return c.Recreate }) {
		entry := w.inventory.Entries[c.ID]
		entry.AddedAfter = cmp.Or(w.rolloutMark(), entry.AddedAfter)
		w.inventory.Entries[c.ID] = entry
	}
	if err := w.inventory.save(ctx); err != nil {
		return err
	}

	options := deleteOptions{policy: w.deletionPolicy(w.inventory.Inventory), purpose: w.revision}
	for _, c := range toReplace {
		err := w.deleter.removeObject(ctx, changes.served[c.ID.GroupKind()], changes.entries[c.ID], options)
		if err != nil && !isWaiting(err) {
			return err
		}
	}
	return lifecycle.Waiting("Replacing", "replacing %s, which cannot be changed", toReplace[0].ID).
		CheckAfter(time.Second)
}

// replaceImmutable deletes the objects that the agent would fail to change, so that it creates them again.
func (w agentWriter) replaceImmutable(ctx context.Context, changes applyPlan) error {
	toReplace := filter(changes.changes, func(c change) bool {
		if !changes.entries[c.ID].ByAgent || c.live.ContentHash == c.Hash || !w.mayReplace(c, changes) {
			return false
		}
		u := w.newUpdate(c, changes.served[c.ID.GroupKind()], changes)
		_, refusal := u.dryRun(ctx)
		return w.writer.deleter.inspector.mustReplace(ctx, u, changes, refusal)
	})
	return w.writer.deleteToReplace(ctx, toReplace, changes)
}
