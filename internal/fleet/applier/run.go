package applier

import (
	"context"
	"errors"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Run is one reconcile of one add-on on a reachable cluster.
type Run struct {
	*target
	applier     *Applier
	inventory   workingInventory
	desired     *desiredState
	renderer    *renderer
	approver    *approver
	snapshots   snapshotter
	installer   installer
	uninstaller uninstaller
	handOver    spokeHandOver
	report      reporter
	started     time.Time
}

// Sync returns nil once the cluster has the add-on's assigned revision, and nothing else of the add-on.
func (r *Run) Sync(ctx context.Context) error {
	if err := r.cluster.Inventories.CheckReadable(r.addOn.Name); err != nil {
		return err
	}
	if r.isReplaced() {
		return errReplaced
	}
	if err := r.snapshots.loadOrDelete(ctx); err != nil {
		return err
	}

	// A rollback with no snapshot means that the failed revision never wrote anything.
	nothingToRollBack := r.assignment.Template == addon.InstalledTemplate && r.snapshot == nil
	if nothingToRollBack || r.isUpToDate(ctx) {
		return nil
	}

	err := r.installer.install(ctx)
	if err == nil {
		return nil
	}
	if r.inventory.Revision != r.revision || r.cluster.ServesAny(ctx, r.inventory.Release.MissingAPIs) {
		r.repairAppliedRevision(ctx)
	}
	return err
}

// isUpToDate reports whether the cluster has the revision with no drift. It does not need the bundle, and makes no
// request once the watches have started, except to ask now and then for the APIs that a chart has missed.
func (r *Run) isUpToDate(ctx context.Context) bool {
	inv := r.inventory
	switch {
	case !inv.IsAt(r.revision), inv.Orphaned:
		return false
	case inv.Policy != addon.RemovalOf(r.addOn).Policy, inv.Account != r.account():
		return false
	case inv.Hub != r.hubName, inv.Grant.For != "":
		return false
	case inv.Release.ClusterVersionChanged(r.clusterVersion), len(inv.Release.Skipped) > 0 && r.runsPods:
		return false
	case !inv.isSaved(), r.cluster.ServesAny(ctx, inv.Release.MissingAPIs):
		return false
	case r.assignment.Agent && !r.applier.options.Agent.IsPublished(ctx, r.addOn, inv.Template):
		return false
	}
	return r.allIntact(ctx, inv.Entries)
}

// repairAppliedRevision undoes drift in the revision that the cluster has, while its upgrade or removal is blocked.
// The status explains what blocks that, so a failed repair is only logged.
func (r *Run) repairAppliedRevision(ctx context.Context) {
	for _, assignment := range []addon.Assignment{r.assignment, addon.Previous(r.addOn)} {
		if assignment.Template == "" || assignment.Revision() != r.inventory.Revision {
			continue
		}

		applied := r.applier.wire(r.forAddOn(r.addOn.Name, assignment), r.desired, r.report)
		applied.renderer.lastValues = r.renderer.lastValues
		err := applied.installer.repair(ctx)
		if err != nil && ctx.Err() == nil {
			cause := applied.Mask(ctx, err)
			ctrl.LoggerFrom(ctx).Info("Could not repair the applied revision", "cause", cause.Error())
		}
		return
	}
}

var errReplaced = lifecycle.Stalled("Replaced", "another home with this hub id has taken the add-on over; "+
	"use that one, or delete this ManagedClusterAddOn to take it back")

// isReplaced reports whether a later home with the same hub id has taken the add-on over. This hub must then stop,
// or the two would undo each other's work forever.
func (r *Run) isReplaced() bool {
	secret, exists := r.cluster.Live.Get(r.cluster.Inventories.SecretID(r.addOn.Name))
	references := r.addOn.Status.ConfigReferences
	installedBefore := len(references) > 0 && references[0].LastAppliedConfig != nil
	return exists && installedBefore && secret.Writer != "" && secret.Writer != r.addOn.UID
}

// Remove returns nil once the add-on has been handed over to another spoke, orphaned or uninstalled. It needs only
// the inventory: the bundle and the add-on's entry in the Hub may be gone. spoke must have been read past the cache.
func (r *Run) Remove(ctx context.Context, spoke *fleetv1.Spoke) error {
	r.spoke = spoke
	r.desired.used = true

	orphan := objectmeta.Orphans(r.addOn) || r.deletionPolicy(r.inventory.Inventory) == fleetv1.DeletionOrphan
	unreadable := r.cluster.Inventories.CheckReadable(r.addOn.Name)
	switch {
	case unreadable != nil && !orphan && !objectmeta.Forced(r.addOn):
		return unreadable
	case unreadable != nil:
		r.report.leftBehind("stays: its inventory cannot be read")
		return r.withdrawFromAgent(ctx)
	case r.cluster.Inventories.Get(r.addOn.Name) == nil:
		r.cluster.Forget(r.addOn.Name)
		return errors.Join(r.withdrawFromAgent(ctx), r.uninstaller.awaitSoak(ctx))
	case r.isReplaced():
		r.inventory.Orphaned = true
		r.cluster.Inventories.Remember(r.addOn.Name, r.inventory.Inventory)
		return r.withdrawFromAgent(ctx)
	}
	return r.removeInstalled(ctx, orphan)
}

func (r *Run) removeInstalled(ctx context.Context, orphan bool) error {
	successor := addon.SuccessorOf(r.spoke)
	if successor.Name != "" || orphan || r.inventory.Orphaned {
		if err := r.withdrawFromAgent(ctx); err != nil {
			return err
		}
	}
	if successor.Name != "" {
		moved, err := r.handOver.moveTo(ctx, successor)
		if moved || err != nil {
			return err
		}
	}

	switch {
	case r.inventory.Orphaned:
		return nil // The add-on was orphaned earlier, and this ManagedClusterAddOn never took it back.
	case orphan:
		r.inventory.Orphaned = true
		return r.inventory.save(ctx)
	}

	removal, err := r.uninstaller.prepare(ctx)
	if err != nil {
		r.repairAppliedRevision(ctx)
		return err
	}
	return r.uninstaller.uninstall(ctx, removal)
}

func (r *Run) withdrawFromAgent(ctx context.Context) error {
	return r.applier.options.Agent.Withdraw(ctx, r.addOn)
}

// RevokeApproval drops what was approved of a removal that has been canceled, so that the same mistake asks again.
func (r *Run) RevokeApproval(ctx context.Context) error {
	if r.inventory.Grant.For == "" {
		return nil
	}
	r.inventory.Grant = plan.Grant{}
	return r.inventory.save(ctx)
}

// RecheckAfter returns how soon an add-on that is applied needs another Sync, or zero if every cause would wake it.
func (r *Run) RecheckAfter() time.Duration {
	if len(r.inventory.Release.MissingAPIs) == 0 {
		return 0
	}
	return r.cluster.AwaitAPIs(r.addOn.Name, r.started)
}

// Mask takes secret values out of an error of this run.
func (r *Run) Mask(ctx context.Context, err error) error { return r.renderer.mask(ctx, err) }

// PendingDeletion returns the deletions that this run has found to wait for an approval, or nil.
func (r *Run) PendingDeletion() *fleetv1.PendingDeletion { return r.approver.pending }

// UsedDesiredState reports whether the run's result depends on the desired state of its cluster.
func (r *Run) UsedDesiredState() bool { return r.desired.used }
