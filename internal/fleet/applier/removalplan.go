package applier

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// removalPlan sorts the objects that an add-on no longer has into those that another add-on wants, and the unwanted.
type removalPlan struct {
	plan.Removal
	// addOns are all add-ons of the cluster, as they were when the plan was made.
	addOns plan.Cluster
	// replaced are the guarded objects that the same revision deletes in order to create them again.
	replaced []decision
}

// receiverHas reports whether the add-on that wants an object has listed it in its inventory.
func (r removalPlan) receiverHas(id render.ID) bool {
	return r.addOns.Find(r.HandedOver[id]).Has.Has(id)
}

// decision is what happens to one unwanted object.
type decision struct {
	inspected
	plan.Decision
}

// removalPlanner gathers the inputs of package plan, and returns its decisions. It writes nothing.
type removalPlanner struct {
	*target
	inventory *inventory.Inventory
	desired   *desiredState
}

// classify tells the dropped objects that another add-on wants from those that no add-on wants.
func (r removalPlanner) classify(ctx context.Context, dropped inventory.Entries) (removalPlan, error) {
	addOns, err := r.desired.addOns(ctx)
	if err != nil {
		return removalPlan{}, err
	}

	// The add-on's own desired revision may differ from the assigned one, as in a rollback. Its objects are kept,
	// except those that a failed revision has created or taken over.
	own := r.desired.byAddOn[r.addOn.Name]
	var kept, others []render.ID
	for _, entry := range dropped.Sorted() {
		_, wanted := own.hashes[entry.ID]
		isUndone := r.isFromFailedRevision(entry) || r.isRollingBackFrom(entry.TakenOverAfter)
		if wanted && own.revision != r.assignment.Revision() && !entry.IsHook() && !isUndone {
			kept = append(kept, entry.ID)
		} else {
			others = append(others, entry.ID)
		}
	}

	removal, err := addOns.SplitDropped(r.addOn.Name, others)
	if err != nil {
		return removalPlan{}, lifecycle.Waiting(addon.ReasonDependency, "%v", err).CheckAfter(stalledRecheck)
	}
	for _, id := range kept {
		removal.HandedOver[id] = r.addOn.Name
	}
	return removalPlan{Removal: removal, addOns: addOns}, nil
}

// decide says what would happen to some unwanted objects, in the order of their removal.
func (r removalPlanner) decide(ctx context.Context, addOns plan.Cluster, ids []render.ID) ([]decision, error) {
	deleted := sets.New[render.ID]()
	// Whether a namespace or CRD ends up empty depends on what all add-ons delete.
	if slices.ContainsFunc(ids, isContainer) {
		for name, unwanted := range addOns.Unwanted() {
			contents := slices.DeleteFunc(unwanted, isContainer)
			if _, err := r.withStoredInventory(name).decideStage(ctx, contents, deleted); err != nil {
				return nil, err
			}
		}
	}

	var all []decision
	for stage := render.Interceptors; stage >= render.Containers; stage-- {
		inStage := filter(ids, func(id render.ID) bool { return stageOf(id) == stage })
		decisions, err := r.decideStage(ctx, inStage, deleted)
		if err != nil {
			return nil, err
		}
		all = append(all, decisions...)
	}
	return all, nil
}

// withStoredInventory returns a planner for any add-on of the cluster, with the inventory that it last saved.
func (r removalPlanner) withStoredInventory(name string) removalPlanner {
	// Another add-on's assignment has no effect on what happens to its objects.
	var assignment addon.Assignment
	if name == r.addOn.Name {
		assignment = r.assignment
	}
	other := r.forAddOn(name, assignment)
	return removalPlanner{target: other, inventory: other.storedInventory(), desired: r.desired}
}

// decideStage decides objects that do not depend on each other, and adds those that would be deleted to deleted.
func (r removalPlanner) decideStage(
	ctx context.Context, ids []render.ID, deleted sets.Set[render.ID],
) ([]decision, error) {
	served, err := findServed(ctx, r.cluster, ids)
	if err != nil {
		return nil, err
	}
	ids = filter(ids, func(id render.ID) bool {
		_, isServed := served[id.GroupKind()]
		return isServed
	})

	var mu sync.Mutex
	byID := map[render.ID]decision{}
	objects := inspector{target: r.target, inventory: r.inventory}
	err = inParallel(ids, func(id render.ID) error {
		found, err := objects.inspect(ctx, served[id.GroupKind()], r.inventory.Entries[id], deleted)
		mu.Lock()
		defer mu.Unlock()
		byID[id] = decision{inspected: found, Decision: plan.Decide(found.Object, r.deletionPolicy(r.inventory))}
		return err
	})
	if err != nil {
		return nil, err
	}

	var decisions []decision
	for _, id := range ids {
		if byID[id].Action == plan.Delete {
			deleted.Insert(id)
		}
		if byID[id].Action != plan.None {
			decisions = append(decisions, byID[id])
		}
	}
	return decisions, nil
}

// findServed asks the cluster which of the objects' kinds it serves now, in any version.
func findServed(ctx context.Context, cluster *clustercache.Cluster, ids []render.ID) (servedKinds, error) {
	served := servedKinds{}
	asked := sets.New[schema.GroupKind]()
	for _, id := range ids {
		kind := id.GroupKind()
		if asked.Has(kind) {
			continue
		}
		asked.Insert(kind)

		resource, err := cluster.AnyResource(ctx, kind)
		switch {
		case err == nil:
			served[kind] = resource
		case !errors.Is(err, remote.ErrNotServed):
			return nil, err
		}
	}
	return served, nil
}

// isAuxiliary is true of an object that only served to install the add-on: a hook, or the agent's ClusterRole.
// Its deletion needs no approval, so that renaming an add-on needs none.
func (r removalPlanner) isAuxiliary(id render.ID) bool {
	return r.inventory.Entries[id].IsHook() || agent.IsRole(r.addOn.Name, id)
}

func (r removalPlanner) runsDeleteHooks(removal removalPlan) bool {
	removal.Unwanted = filter(removal.Unwanted, func(id render.ID) bool { return !r.isAuxiliary(id) })
	return removal.RunsDeleteHooks()
}

// approvalRequest returns those of some decisions that still need an approval.
// purpose is plan.Uninstall, or the revision that prunes the objects.
func (r removalPlanner) approvalRequest(purpose string, removal removalPlan, decisions []decision) plan.Request {
	var deletions, kept []plan.Deletion
	for _, decided := range decisions {
		if r.isAuxiliary(decided.ID) && !decided.Guarded {
			continue
		}
		deletion := plan.Deletion{ID: decided.ID, UID: decided.UID, Guarded: decided.Guarded}
		switch {
		case decided.Action == plan.Delete:
			deletions = append(deletions, deletion)
		case r.inventory.Entries[decided.ID].Hash != "":
			deletion.Note = "stays, and is no longer repaired"
			kept = append(kept, deletion)
		}
	}

	// An uninstall that deletes nothing still ends the add-on, and its hooks may erase data.
	if purpose == plan.Uninstall && len(deletions) == 0 && !r.inventory.Uninstalling {
		deletions = kept
		if r.runsDeleteHooks(removal) {
			for _, hook := range r.inventory.DeleteHooks() {
				deletions = append(deletions, plan.Deletion{ID: render.IDOf(hook), Note: "a hook, which runs"})
			}
		}
	}
	return plan.RequestFor(r.addOn.Name, purpose, deletions, r.deletionPolicy(r.inventory), r.inventory.Grant)
}
