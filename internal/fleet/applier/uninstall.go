package applier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/ordering"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// uninstaller removes all of an add-on's objects that no other add-on wants, and then its inventory.
type uninstaller struct {
	*target
	inventory workingInventory
	gate      ordering.Gate
	agent     agent.Client
	desired   *desiredState
	removals  removalPlanner
	approver  *approver
	hooks     hookRunner
	pruner    pruner
	deleter   deleter
	report    reporter
}

// prepare returns the plan of an uninstall once that has been approved and its turn has come. It deletes nothing,
// so the add-on keeps running until then.
func (u uninstaller) prepare(ctx context.Context) (removalPlan, error) {
	removal, err := u.removals.classify(ctx, u.inventory.Entries)
	if err != nil {
		return removalPlan{}, err
	}
	// A deleted add-on is in the desired state only while the labels that may select it are unknown.
	if _, undecided := u.desired.byAddOn[u.addOn.Name]; undecided {
		return removalPlan{}, waitForDesiredState(desired.ErrLabelsUnknown)
	}
	if err := u.approver.approveUninstall(ctx, removal); err != nil {
		return removalPlan{}, err
	}
	if u.inventory.Uninstalling {
		return removal, nil
	}
	if err := u.awaitTurn(ctx, removal); err != nil {
		return removalPlan{}, err
	}

	if !u.removals.runsDeleteHooks(removal) {
		u.inventory.PreDeleteHooks = nil
		u.inventory.PostDeleteHooks = nil
	}
	u.inventory.Complete = false
	u.inventory.Uninstalling = true
	return removal, nil
}

func (u uninstaller) awaitTurn(ctx context.Context, removal removalPlan) error {
	// A namespace or CRD that another add-on will need is no reason to keep the rest running.
	contents := slices.DeleteFunc(u.inventory.Entries.IDs(), isContainer)
	if err := u.awaitReceivers(removal, contents); err != nil {
		return err
	}
	if err := u.gate.AwaitDependents(ctx, u.addOn); err != nil {
		return err
	}
	if len(removal.Unwanted) > 0 {
		if err := ordering.AwaitWindow(u.addOn, u.spoke, time.Now()); err != nil {
			return err
		}
		if err := u.gate.AwaitStage(ctx, u.addOn, u.spoke); err != nil {
			return err
		}
	}
	return u.desired.confirm(ctx)
}

// awaitReceivers returns nil once those of some objects that are handed over are listed by their new add-ons.
func (u uninstaller) awaitReceivers(removal removalPlan, ids []render.ID) error {
	for _, id := range ids {
		receiver := removal.HandedOver[id]
		if receiver != "" && !removal.receiverHas(id) {
			u.cluster.Claims.Block(u.addOn.Name)
			return lifecycle.Waiting("HandingOver", "waiting for add-on %s to take over %s", receiver, id).
				CheckAfter(2 * time.Second)
		}
	}
	return nil
}

// uninstall carries out a prepared plan, and returns nil once the ManagedClusterAddOn can be deleted.
func (u uninstaller) uninstall(ctx context.Context, removal removalPlan) error {
	if err := u.agent.Withdraw(ctx, u.addOn); err != nil {
		return err
	}

	if err := u.removeObjects(ctx, removal); err != nil {
		if objectmeta.Forced(u.addOn) && u.approver.pending == nil && u.removalIsSlow() {
			u.abandon(ctx, removal)
			return nil
		}
		return errors.Join(u.inventory.save(ctx), err)
	}

	u.cluster.Timers.StartSoak(u.addOn.Name)
	if err := u.inventory.delete(ctx); err != nil {
		return err
	}
	return u.awaitSoak(ctx)
}

func (u uninstaller) removeObjects(ctx context.Context, removal removalPlan) error {
	if err := u.pruner.handOver(ctx, removal); err != nil {
		return err
	}
	if err := u.hooks.runDeleteHooks(ctx, &u.inventory.PreDeleteHooks, chart.PreDelete); err != nil {
		return err
	}

	options := u.deleteOptions()
	if len(u.inventory.PostDeleteHooks) > 0 {
		// Post-delete hooks need their namespace and the objects of other hooks, so those are removed last.
		first := filter(u.unwanted(removal), func(id render.ID) bool {
			return !u.inventory.Entries[id].IsHook() && !isContainer(id)
		})
		if len(first) > 0 {
			if err := u.pruner.removeApproved(ctx, removal, first, options); err != nil {
				return err
			}
		}
		if err := u.hooks.runDeleteHooks(ctx, &u.inventory.PostDeleteHooks, chart.PostDelete); err != nil {
			return err
		}
	}

	if err := u.pruner.removeApproved(ctx, removal, u.unwanted(removal), options); err != nil {
		return err
	}
	return u.awaitReceivers(removal, u.inventory.Entries.IDs())
}

func (u uninstaller) deleteOptions() deleteOptions {
	return deleteOptions{policy: u.deletionPolicy(u.inventory.Inventory), purpose: plan.Uninstall}
}

// unwanted returns all entries that are not handed over, including the hooks that have run since the plan was made.
func (u uninstaller) unwanted(removal removalPlan) []render.ID {
	return filter(u.inventory.Entries.IDs(), func(id render.ID) bool { return removal.HandedOver[id] == "" })
}

// abandon ends a forced uninstall. It deletes what it can without waiting, and then the inventory, whatever is left.
func (u uninstaller) abandon(ctx context.Context, removal removalPlan) {
	options := u.deleteOptions()
	options.noWait = true
	removeErr := u.deleter.remove(ctx, u.inventory.Entries.Only(u.unwanted(removal)), options)
	inventoryErr := u.inventory.delete(ctx)
	if err := errors.Join(removeErr, inventoryErr); err != nil {
		u.report.leftBehind("was removed by force, and may have left objects behind: " + err.Error())
	}
	u.cluster.Forget(u.addOn.Name)
}

func (u uninstaller) awaitSoak(ctx context.Context) error {
	return u.gate.AwaitSoak(ctx, u.addOn, u.spoke, u.cluster.Timers)
}
