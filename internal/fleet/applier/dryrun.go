package applier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	noteNeedsHooks = "is refused now, and is tried again after the hooks"
	noteNeedsRules = "is refused now, and is tried again after the add-on's admission rules have changed"
)

// dryRunner has the cluster try changes without making them.
type dryRunner struct {
	*target
	inventory *inventory.Inventory
}

// trial is the result of a dry run that does not stop an upgrade.
type trial struct {
	// after is the object as it would be, or nil if the cluster cannot tell yet.
	after *unstructured.Unstructured
	note  string
	// provisional means that the cluster refuses the change now, and that the upgrade may remove the cause.
	provisional bool
}

// remedies are the steps that an upgrade has yet to take, and that may remove the cause of a refusal.
type remedies struct{ hooks, rules bool }

// checkUpgrade tries a whole upgrade before any of it is applied, so that one bad object cannot leave a working add-on
// half replaced. A first install that adopts nothing has nothing to lose, and is not checked.
// It reports whether the upgrade needs checkAgain.
func (d dryRunner) checkUpgrade(ctx context.Context, rendering release.Rendering, changes applyPlan) (bool, error) {
	stored := d.inventory.Release
	adopts := slices.ContainsFunc(changes.changes, func(c change) bool {
		return (c.takesOver || changes.entries[c.ID].Adopted) && c.ID.GroupKind() != render.NamespaceKind
	})
	isInstall := d.inventory.Revision == "" && !adopts
	isRepair := d.inventory.Revision == d.revision && !stored.ClusterVersionChanged(d.clusterVersion) &&
		slices.Equal(stored.MissingAPIs, rendering.Release.MissingAPIs)
	if isInstall || isRepair {
		return d.inventory.RepeatDryRun, nil
	}

	provisional, err := d.checkAll(ctx, changes, d.remediesOf(rendering))
	if err != nil {
		return false, fmt.Errorf("the dry run failed, so no object was changed: %w", err)
	}
	return provisional, nil
}

// checkAgain tries an upgrade once the hooks before it have run.
func (d dryRunner) checkAgain(ctx context.Context, changes applyPlan) error {
	// The agent gets the add-on's rules together with its other objects.
	if _, err := d.checkAll(ctx, changes, remedies{rules: d.assignment.Agent}); err != nil {
		return fmt.Errorf("the dry run still fails, so the upgrade goes no further: %w", err)
	}
	return nil
}

func (d dryRunner) remediesOf(rendering release.Rendering) remedies {
	before, _ := rendering.Release.Events()
	hooksDone := rendering.Release.Key == d.inventory.Release.Key && d.inventory.Release.EventDone(before)
	changesCluster := func(hook *unstructured.Unstructured) bool {
		id := render.IDOf(hook)
		return id.Runs() && d.runsPods || id.GroupKind() == render.CRDKind
	}
	return remedies{rules: true, hooks: !hooksDone && slices.ContainsFunc(rendering.HooksAt(before), changesCluster)}
}

// checkAll reports whether any change has passed only provisionally.
func (d dryRunner) checkAll(ctx context.Context, changes applyPlan, ahead remedies) (bool, error) {
	// The cluster cannot validate an object against a CRD that it does not have yet.
	checkable := filter(changes.changes, func(c change) bool { return !changes.changesCRD(c.ID) && !c.isTerminating() })
	var provisional atomic.Bool
	err := inParallel(checkable, func(c change) error {
		result, err := d.check(ctx, c, changes, ahead)
		if result.provisional {
			provisional.Store(true)
		}
		return err
	})
	return provisional.Load(), err
}

// check returns an error if the cluster would refuse a change for a reason that the rest of the plan cannot remove.
func (d dryRunner) check(ctx context.Context, c change, changes applyPlan, ahead remedies) (trial, error) {
	resource, err := resourceOf(ctx, d.cluster, c.Object, changes)
	if err != nil {
		return checkUnserved(err, changes, ahead)
	}
	u := d.newUpdate(c, resource, changes)
	result, err := u.dryRun(ctx)

	isNamespace := func(other change) bool { return other.ID == namespaceID(c.ID.Namespace) }
	if isNamespaceUnusable(err) && slices.ContainsFunc(changes.changes, isNamespace) {
		// The plan has yet to create the namespace. Any other namespace will do to validate the object itself.
		u.object.SetNamespace(metav1.NamespaceDefault)
		err = dryRunCreate(ctx, d.cluster, resource, u.object)
		if !isRejection(err) {
			return trial{}, nil
		}
	}
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, clustercache.ErrNeedsPatch):
		return trial{}, nil
	case inspector(d).mustReplace(ctx, u, changes, err):
		return trial{note: noteReplaced}, nil
	}
	return d.judge(ctx, u, err, changes, ahead)
}

// checkUnserved lets an upgrade go ahead whose new controller or hooks may define a missing kind.
func checkUnserved(err error, changes applyPlan, ahead remedies) (trial, error) {
	changesWorkload := slices.ContainsFunc(changes.changes, func(c change) bool {
		return stageOf(c.ID) == render.Workloads
	})
	if !isWaiting(err) || !changesWorkload && !ahead.hooks {
		return trial{}, err
	}
	return trial{note: noteNotTried, provisional: ahead.hooks}, nil
}

// judge decides whether a refusal stops the upgrade.
func (d dryRunner) judge(
	ctx context.Context, u update, refusal error, changes applyPlan, ahead remedies,
) (trial, error) {
	// A policy will refuse the real apply too. A Pod, however, may only lack the ServiceAccount that the plan creates.
	denied := apierrors.IsForbidden(refusal) && u.ID.GroupKind() != render.PodKind
	err := classifyApplyError(ctx, d.cluster, u.resource, u.object, refusal)
	if _, classified := lifecycle.OutcomeOf(err); !classified && !denied {
		// Any other failure, such as a webhook that is down, may be just what this upgrade repairs.
		return trial{}, nil
	}

	rules := ownRules(d)
	if ahead.rules && rules.mayRelax(ctx, changes, refusal) {
		return trial{note: noteNeedsRules, provisional: true}, nil
	}
	// A hook may delete an object that cannot be changed, or upgrade a CRD that the revision does not include.
	_, includesCRD := changes.crds[u.ID.GroupKind()]
	failsSchema := stageOf(u.ID) == render.CustomResources && (rejectsFields(refusal) || isUnexplained(refusal))
	if ahead.hooks && (failsSchema && !includesCRD || u.needsNewObject(ctx, refusal)) {
		return trial{note: noteNeedsHooks, provisional: true}, nil
	}
	return trial{}, inspector(d).withRecreateAdvice(ctx, u, changes, refusal, err)
}
