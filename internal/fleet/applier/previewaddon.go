package applier

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

const noteNotTried = "could not be checked by a dry run"

// addOnPreview plans one add-on with the read-only parts of a Run, and collects the steps in result.
type addOnPreview struct {
	*target
	inventory *inventory.Inventory
	desired   *desiredState
	renderer  *renderer
	planner   planner
	dryRunner dryRunner
	removals  removalPlanner

	result *AddOnPlan
}

func newAddOnPreview(state *desiredState, name string, assignment addon.Assignment) addOnPreview {
	t := state.forAddOn(name, assignment)
	inv := t.storedInventory()
	return addOnPreview{
		target:    t,
		inventory: inv,
		desired:   state,
		renderer:  &renderer{target: t},
		planner:   planner{target: t, inventory: inv},
		dryRunner: dryRunner{target: t, inventory: inv},
		removals:  removalPlanner{target: t, inventory: inv, desired: state},
		result:    &AddOnPlan{},
	}
}

// install previews installer.install.
func (p addOnPreview) install(ctx context.Context, content revision.Content, removalsOnly bool) error {
	if err := p.cluster.Inventories.CheckReadable(p.addOn.Name); err != nil {
		return err
	}
	deletesNothing := p.inventory.IsAt(p.revision) || len(p.inventory.Entries) == 0
	if removalsOnly && deletesNothing && !p.assignment.TakeOver {
		return nil
	}

	rendering, err := p.renderer.renderContent(ctx, content)
	if err != nil {
		return err
	}
	changes, err := p.planner.plan(ctx, rendering.Result)
	if err != nil {
		return err
	}
	if !removalsOnly {
		if err := p.addChanges(ctx, rendering, changes); err != nil {
			return err
		}
	}

	p.result.Unmatched = rendering.Unmatched

	maps.Copy(p.inventory.Entries, changes.leftovers)
	var removal removalPlan
	if dropped := p.inventory.Dropped(changes.entries, rendering); len(dropped) > 0 {
		removal, err = p.removals.classify(ctx, dropped)
		if err != nil {
			return err
		}
	}
	removal.replaced = inspector(p.dryRunner).findGuardedReplacements(ctx, changes)
	return p.addRemovals(ctx, p.revision, removal)
}

// uninstall previews uninstaller.uninstall.
func (p addOnPreview) uninstall(ctx context.Context) error {
	removal, err := p.removals.classify(ctx, p.inventory.Entries)
	if err != nil {
		return err
	}
	if p.removals.runsDeleteHooks(removal) {
		p.addSteps(hookSteps(p.inventory.DeleteHooks(), "at removal", p.runsPods)...)
	}
	return p.addRemovals(ctx, plan.Uninstall, removal)
}

func (p addOnPreview) addSteps(steps ...Step) {
	p.result.Steps = append(p.result.Steps, steps...)
}

func (p addOnPreview) addChanges(ctx context.Context, rendering release.Rendering, changes applyPlan) error {
	if err := p.checkConflicts(rendering.Objects); err != nil {
		return err
	}
	if p.assignment.Agent {
		if _, err := agentTemplate(p.target, rendering.Objects, changes); err != nil {
			return err
		}
	}

	if err := p.planner.checkHookNames(ctx, rendering); err != nil {
		return err
	}

	ahead := p.dryRunner.remediesOf(rendering)
	var mu sync.Mutex
	byID := map[render.ID]Step{}
	err := inParallel(changes.changes, func(c change) error {
		step, err := p.stepFor(ctx, c, changes, ahead)
		mu.Lock()
		defer mu.Unlock()
		byID[c.ID] = step
		return err
	})
	if err != nil {
		return err
	}

	steps := changes.formerRelease.steps()
	for _, c := range changes.changes {
		steps = append(steps, byID[c.ID])
	}
	if rendering.Release.Key == p.inventory.Release.Key {
		rendering.Release.Done = p.inventory.Release.Done
	}
	p.addSteps(withHookSteps(steps, rendering, p.runsPods)...)
	return nil
}

// checkConflicts refuses an object that another add-on wants with different content.
func (p addOnPreview) checkConflicts(objects []render.Object) error {
	for _, other := range slices.Sorted(maps.Keys(p.desired.byAddOn)) {
		for _, object := range objects {
			hash := p.desired.byAddOn[other].hashes[object.ID]
			if other != p.addOn.Name && hash != "" && hash != object.Hash {
				return conflictError(object.ID, other)
			}
		}
	}
	return nil
}

// stepFor has the cluster try a change. For an existing object, the step shows the result of that dry run.
func (p addOnPreview) stepFor(ctx context.Context, c change, changes applyPlan, ahead remedies) (Step, error) {
	step := Step{Action: plan.Create, ID: c.ID, After: p.objectToApply(c, changes)}
	if c.exists && !c.live.Terminating {
		step.Action = plan.Update
		if c.takesOver {
			step.Action = plan.TakeOver
		} else if !p.isOurs(c.live, p.inventory.Entries[c.ID]) {
			step.Action = plan.Adopt
		}

		resource := changes.served[c.ID.GroupKind()]
		before, err := p.cluster.Client(resource, c.ID.Namespace).Get(ctx, c.ID.Name, metav1.GetOptions{})
		if err != nil {
			return step, objectError(c.ID, err)
		}
		step.Before = before
	}
	if changes.changesCRD(c.ID) && step.Before == nil {
		return step, nil
	}

	result, err := p.dryRunner.check(ctx, c, changes, ahead)
	step.Note = result.note
	switch {
	case err != nil && !isWaiting(err) && !changes.changesCRD(c.ID):
		return step, err
	case step.Before != nil && result.after != nil:
		step.After = result.after
	case err != nil, step.Before != nil:
		// The object may only wait, for example for a CRD that another add-on installs.
		step.Note = cmp.Or(result.note, noteNotTried)
	}
	return step, nil
}

func (p addOnPreview) addRemovals(ctx context.Context, purpose string, removal removalPlan) error {
	for _, entry := range p.inventory.Entries.Sorted() {
		// An object that the add-on only needs, or already shares with the receiver, does not change hands.
		receiver := removal.HandedOver[entry.ID]
		owned := entry.Hash != "" || entry.HandOver != ""
		if receiver != "" && owned && !removal.receiverHas(entry.ID) {
			p.addSteps(Step{Action: plan.HandOver, ID: entry.ID, Note: "to add-on " + receiver})
		}
	}

	decisions, err := p.removals.decide(ctx, removal.addOns, removal.Unwanted)
	if err != nil {
		return err
	}
	for _, decided := range decisions {
		step := Step{Action: decided.Action, ID: decided.ID, Note: decided.Reason, Guarded: decided.Guarded}
		if decided.Action != plan.Delete {
			p.addSteps(step)
			continue
		}
		step.Before = decided.live
		p.addSteps(step)

		pvcs, err := findOwnedPVCs(ctx, p.cluster, decided.live)
		if err != nil {
			return objectError(decided.ID, err)
		}
		for i := range pvcs {
			p.addSteps(Step{Action: plan.Keep, ID: pvcID(&pvcs[i]), Note: reasonToKeepPVC})
		}
	}
	p.result.Request = p.removals.approvalRequest(purpose, removal, append(decisions, removal.replaced...))
	return nil
}

// withHookSteps puts the steps of the chart hooks that are due before and after the steps of an apply.
func withHookSteps(steps []Step, rendering release.Rendering, runsPods bool) []Step {
	due := func(event chart.Event) []Step {
		if rendering.Release.EventDone(event) {
			return nil
		}
		return hookSteps(rendering.HooksAt(event), string(event), runsPods)
	}
	before, after := rendering.Release.Events()
	return slices.Concat(due(before), steps, due(after))
}

// hookSteps leaves out the Jobs and Pods that would be skipped on a cluster with no nodes.
func hookSteps(hooks []*unstructured.Unstructured, note string, runsPods bool) []Step {
	var steps []Step
	for _, hook := range hooks {
		id := render.IDOf(hook)
		if runsPods || !id.Runs() {
			steps = append(steps, Step{Action: plan.Run, ID: id, Note: note})
		}
	}
	return steps
}
