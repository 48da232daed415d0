package applier

import (
	"context"
	"errors"
	"slices"
	"time"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// pendingRecheck is for changes on the cluster that alter what would be deleted, such as a new object in a namespace.
const pendingRecheck = 2 * time.Minute

// approver blocks deletions until the Spoke carries their approval, and then records them in the inventory's grant.
// The grant is needed because an approval's id stops matching as soon as one of its objects is gone.
type approver struct {
	*target
	inventory workingInventory
	removals  removalPlanner
	renderer  *renderer

	// pending is what waits for an approval, if anything does.
	pending *fleetv1.PendingDeletion
}

// approve returns nil if those deletions among some objects that need an approval have one. It does not save the grant.
func (a *approver) approve(ctx context.Context, purpose string, removal removalPlan, ids []render.ID) error {
	if a.deletionPolicy(a.inventory.Inventory) == fleetv1.DeletionDelete {
		return nil
	}
	decisions, err := a.removals.decide(ctx, removal.addOns, ids)
	if err != nil {
		return err
	}
	decisions = append(decisions, removal.replaced...)
	request := a.removals.approvalRequest(purpose, removal, decisions)
	if request.Empty() {
		return nil
	}

	approvals := objectmeta.Approvals(a.spoke)
	uninstallApproved := request.Uninstall && slices.Contains(approvals, plan.UninstallID(a.addOn.UID))
	if !uninstallApproved && !slices.Contains(approvals, request.ID()) {
		return a.ask(ctx, request)
	}
	a.inventory.Grant = a.inventory.Grant.With(purpose, request)
	return nil
}

// ask records a request as pending, and returns the error that tells how to approve it.
func (a *approver) ask(ctx context.Context, request plan.Request) error {
	// A removal needs no stored revision, so a lost one is no obstacle. Only a failure to read the hub is.
	masker, err := a.renderer.masker(ctx)
	_, revisionLost := errors.AsType[*lifecycle.Error](err)
	if err != nil && !revisionLost {
		return err
	}

	a.pending = request.Status()
	for i, name := range a.pending.Objects {
		a.pending.Objects[i] = masker.Replace(name)
	}
	return lifecycle.Stalled(addon.ReasonPendingApproval,
		"%s; undo the change, or approve it with `slipway approve %s` or the annotation %s=%s on its Spoke",
		plan.Describe(a.pending), a.addOn.Name, objectmeta.ApproveDeletion, a.pending.ID).CheckAfter(pendingRecheck)
}

// approveUpgrade blocks an upgrade, before any of it is applied, until its guarded deletions have been approved.
func (a *approver) approveUpgrade(ctx context.Context, dropped inventory.Entries, replaced []decision) error {
	// Once the revision has begun, the pruner itself stops at each guarded object.
	mayBeGuarded := func(id render.ID) bool {
		return a.inventory.Revision != a.revision && plan.MayBeGuarded(id.GroupKind())
	}
	candidates := dropped.Only(filter(dropped.IDs(), mayBeGuarded))

	if slices.ContainsFunc(candidates.IDs(), isContainer) {
		candidates = dropped // Whether a namespace or CRD is deleted depends on what is deleted before it.
	}

	var removal removalPlan
	if len(candidates) > 0 {
		var err error
		removal, err = a.removals.classify(ctx, candidates)
		if err != nil {
			return err
		}
	}
	removal.replaced = replaced
	return a.approve(ctx, a.revision, removal, removal.Unwanted)
}

// approveUninstall blocks an uninstall until it has been approved. It asks again if more objects are unwanted than
// were approved, as when another add-on no longer takes some of them over.
func (a *approver) approveUninstall(ctx context.Context, removal removalPlan) error {
	granted := a.inventory.Grant.Uninstalls()
	ungranted := filter(removal.Unwanted, func(id render.ID) bool {
		return !granted.Has(id) && !a.removals.isAuxiliary(id)
	})
	if granted != nil && len(ungranted) == 0 {
		return nil
	}

	err := a.approve(ctx, plan.Uninstall, removal, removal.Unwanted)
	if err != nil || a.inventory.Grant.For != plan.Uninstall {
		return err
	}

	// The approval covers the objects that are kept, too. The grant is saved because the id may change in later waits.
	granted = a.inventory.Grant.Uninstalls()
	a.inventory.Grant.Objects = append(a.inventory.Grant.Objects, slices.DeleteFunc(ungranted, granted.Has)...)
	return a.inventory.save(ctx)
}
