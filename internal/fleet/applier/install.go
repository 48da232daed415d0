package applier

import (
	"context"
	"errors"
	"maps"

	"golang.org/x/sync/semaphore"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/ordering"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
)

// installer installs, upgrades and repairs an add-on.
type installer struct {
	*target
	inventory   workingInventory
	gate        ordering.Gate
	heavy       *semaphore.Weighted
	renderer    *renderer
	planner     planner
	dryRunner   dryRunner
	approver    *approver
	snapshots   snapshotter
	claimer     claimer
	writer      objectWriter
	agentWriter agentWriter
	hooks       chartHooks
	pruner      pruner
}

// install applies the revision, and prunes the add-on's other objects.
// Every check comes before the first write, and the inventory lists each object before that is created.
func (i installer) install(ctx context.Context) error {
	if err := i.awaitDependencies(ctx); err != nil {
		return err
	}
	releaseMemory, err := i.reserveMemory(ctx)
	if err != nil {
		return err
	}
	defer releaseMemory()

	rendering, changes, err := i.renderAndPlan(ctx)
	if err != nil {
		return i.recordReapplied(ctx, err)
	}
	apply, err := i.chooseWriter(ctx, rendering, changes)
	if err != nil {
		return err
	}
	if err := i.begin(ctx, rendering, changes); err != nil {
		return err
	}

	err = i.applyAndPrune(ctx, rendering, changes, apply)
	i.inventory.Complete = err == nil
	if i.inventory.Complete {
		i.inventory.Grant = plan.Grant{}
		i.inventory.ReappliedUnder = nil
		i.cluster.Renderings.Delete(i.addOn.Name)
	}
	return errors.Join(i.inventory.save(ctx), err)
}

// awaitDependencies delays the start of a new revision, and never a repair or a rollback.
func (i installer) awaitDependencies(ctx context.Context) error {
	if i.inventory.Revision == i.assignment.Revision() || i.isRollingBack() {
		return nil
	}
	return i.gate.AwaitDependencies(ctx, i.addOn)
}

// reserveMemory waits until there is room for the add-on's rendering. The returned function frees that room.
func (i installer) reserveMemory(ctx context.Context) (func(), error) {
	noop := func() {}
	if i.snapshot != nil {
		return noop, nil
	}
	content, err := i.renderer.library.Get(ctx, i.assignment.Template)
	if err != nil || !content.Heavy {
		return noop, err
	}
	if err := i.heavy.Acquire(ctx, 1); err != nil {
		return noop, err
	}
	return func() { i.heavy.Release(1) }, nil
}

func (i installer) renderAndPlan(ctx context.Context) (release.Rendering, applyPlan, error) {
	if i.assignment.Adopt && i.inventory.Release.Key == "" {
		i.cluster.Renderings.Delete(i.addOn.Name) // One from before adopt was set would be an install.
	}
	rendering, err := i.renderer.render(ctx)
	if err != nil {
		return release.Rendering{}, applyPlan{}, err
	}
	changes, err := i.planner.plan(ctx, rendering.Result)
	if err != nil {
		return release.Rendering{}, applyPlan{}, err
	}
	changes, err = i.claimer.dropTakenOver(ctx, changes)
	return rendering, changes, err
}

// chooseWriter returns the function that applies a plan: Slipway's own writer, or the agent under Klusterlet delivery.
func (i installer) chooseWriter(
	ctx context.Context, rendering release.Rendering, changes applyPlan,
) (func() error, error) {
	if !i.assignment.Agent {
		return func() error { return i.writer.apply(ctx, changes) }, nil
	}
	template, err := agentTemplate(i.target, rendering.Objects, changes)
	if err != nil {
		return nil, err
	}
	return func() error { return i.agentWriter.apply(ctx, changes, template) }, nil
}

// begin makes the last checks, and saves in the inventory what is about to be applied.
func (i installer) begin(ctx context.Context, rendering release.Rendering, changes applyPlan) error {
	if err := i.confirmFirstInstall(ctx, changes); err != nil {
		return err
	}
	if err := i.planner.checkHookNames(ctx, rendering); err != nil {
		return err
	}
	repeatDryRun, err := i.dryRunner.checkUpgrade(ctx, rendering, changes)
	if err != nil {
		return err
	}
	if err := i.approve(ctx, rendering, changes); err != nil {
		return err
	}
	if err := i.snapshots.takeIfNeeded(ctx); err != nil {
		return err
	}
	i.claimer.inheritHooks(ctx, rendering)
	if err := i.claimer.claim(ctx, changes); err != nil {
		return err
	}

	i.inventory.Begin(inventory.Intent{
		Hub:            i.hubName,
		Account:        i.account(),
		Revision:       i.revision,
		Namespace:      rendering.Namespace,
		ClusterVersion: i.clusterVersion,
		Policy:         addon.RemovalOf(i.addOn).Policy,
		Release:        rendering.Release,
		Entries:        changes.entries,
	})
	i.inventory.RepeatDryRun = repeatDryRun
	return i.inventory.save(ctx)
}

// approve returns nil once the guarded deletions of an upgrade have been approved. The leftovers of a Helm release
// count among them, but are not listed in the inventory for as long as Helm has its records.
func (i installer) approve(ctx context.Context, rendering release.Rendering, changes applyPlan) error {
	listed := i.inventory.Entries
	defer func() { i.inventory.Entries = listed }()
	i.inventory.Entries = maps.Clone(listed)
	maps.Copy(i.inventory.Entries, changes.leftovers)

	replaced := inspector(i.dryRunner).findGuardedReplacements(ctx, changes)
	return i.approver.approveUpgrade(ctx, i.inventory.Dropped(changes.entries, rendering), replaced)
}

func (i installer) applyAndPrune(
	ctx context.Context, rendering release.Rendering, changes applyPlan, apply func() error,
) error {
	checkAndApply := func() error {
		if i.inventory.RepeatDryRun {
			if err := i.dryRunner.checkAgain(ctx, changes); err != nil {
				return err
			}
			i.inventory.RepeatDryRun = false
		}
		if err := i.writer.moveHelmRecords(ctx, changes.formerRelease, changes.leftovers); err != nil {
			return err
		}
		return apply()
	}
	if err := i.hooks.around(ctx, rendering, changes, checkAndApply); err != nil {
		return i.liftOwnRules(ctx, changes, i.inventory.Dropped(changes.entries, rendering), err)
	}
	i.recordDeleteHooks(rendering)
	return i.pruner.prune(ctx, i.inventory.Dropped(changes.entries, rendering))
}

// recordDeleteHooks puts the delete hooks into the inventory, since the bundle may be gone by the uninstall.
func (i installer) recordDeleteHooks(rendering release.Rendering) {
	if i.snapshot != nil {
		i.inventory.PreDeleteHooks = i.snapshot.Inventory.PreDeleteHooks
		i.inventory.PostDeleteHooks = i.snapshot.Inventory.PostDeleteHooks
		return
	}
	i.inventory.PreDeleteHooks = rendering.PreDeleteHooks()
	i.inventory.PostDeleteHooks = rendering.HooksAt(chart.PostDelete)
}

// repair applies again the objects that have been applied before. It neither prunes nor runs hooks.
func (i installer) repair(ctx context.Context) error {
	if i.inventory.Orphaned || i.inventory.Uninstalling || i.allIntact(ctx, i.inventory.Entries) {
		return nil
	}
	_, changes, err := i.renderAndPlan(ctx)
	if err != nil {
		return err
	}
	repairs := changes.only(func(c change) bool {
		applied := i.inventory.Entries[c.ID]
		return applied.UID != "" && applied.Hash == c.Hash && !applied.ByAgent && !c.takesOver
	})

	if err := i.claimer.claim(ctx, repairs); err != nil {
		return err
	}
	err = i.writer.apply(ctx, repairs)
	return errors.Join(i.inventory.save(ctx), err)
}
