package applier

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// reasonReapplied means that Flux or Argo CD has applied an object again after it was taken over.
const reasonReapplied = "Reapplied"

// needsTakeOver reports whether an existing object has yet to become the add-on's own.
func (t *target) needsTakeOver(live clustercache.Object, entry inventory.Entry) bool {
	switch {
	case !t.assignment.TakeOver:
		return false
	case !t.cluster.Owns(live):
		return true
	case wasAdopted(live, entry):
		return !t.isAdoptedByOthers(entry.ID)
	}
	return live.Reconciler.Name != ""
}

// isAdoptedByOthers reports whether another add-on counts on an object never being deleted.
func (t *target) isAdoptedByOthers(id render.ID) bool {
	for name, stored := range t.cluster.Inventories.All() {
		if name != t.addOn.Name && stored.Entries[id].Adopted {
			return true
		}
	}
	return false
}

func (p applyPlan) takesOver() bool {
	return slices.ContainsFunc(p.changes, func(c change) bool { return c.takesOver })
}

// planTakeOver refuses objects that another tool still manages. It adds to a plan the Helm release that ends with it.
func (p planner) planTakeOver(ctx context.Context, rendered render.Result, changes applyPlan) (applyPlan, error) {
	isRepair := p.inventory.IsAt(p.revision) && !changes.takesOver()
	if !p.assignment.TakeOver || isRepair {
		return changes, nil
	}

	checked := sets.New[string]()
	for _, c := range changes.changes {
		installers := c.live.Installer + " " + c.live.HelmRelease
		if !c.takesOver || checked.Has(installers) {
			continue
		}
		checked.Insert(installers)
		if err := p.checkReconcilerStopped(ctx, c); err != nil {
			return changes, err
		}
		if err := p.checkNoOtherRelease(ctx, c, rendered.HelmRelease); err != nil {
			return changes, err
		}
	}
	if rendered.HelmRelease == "" {
		return changes, nil
	}

	var err error
	changes.formerRelease, err = p.readHelmRelease(ctx, rendered.HelmRelease)
	if err != nil {
		return changes, err
	}
	if err := changes.formerRelease.checkSettled(); err != nil {
		return changes, err
	}
	changes.leftovers, err = p.findLeftovers(ctx, rendered, changes)
	return changes, err
}

// checkReconcilerStopped refuses an object that Flux or Argo CD would change back. If that tool runs on another
// cluster, this shows only once it has applied the object again.
func (p planner) checkReconcilerStopped(ctx context.Context, c change) error {
	reconciler := c.live.Reconciler
	if reconciler.Name == "" {
		return nil
	}

	active, err := p.cluster.IsActive(ctx, reconciler)
	if err != nil {
		return fmt.Errorf("reading %s: %w", reconciler, err)
	}
	if active {
		return lifecycle.Stalled("StillReconciled", "%s is still reconciled by %s; %s", c.ID, reconciler,
			reconciler.HowToStop()).CheckAfter(stalledRecheck)
	}

	wasTakenOver := p.cluster.Owns(c.live) && !c.live.Adopted
	isRetry := p.inventory.ReappliedUnder != nil && !slices.Contains(p.inventory.ReappliedUnder, p.reconcileRequest())
	if wasTakenOver && !isRetry {
		return lifecycle.Stalled(reasonReapplied, "%s has been applied again by %s; %s, and run `slipway retry %s`",
			c.ID, reconciler, reconciler.HowToStop(), p.addOn.Name)
	}
	return nil
}

// recordReapplied notes which requests do not count as a retry, if that is why a plan was refused. The Spoke copies its
// own request, however old, to a failing add-on.
func (i installer) recordReapplied(ctx context.Context, refusal error) error {
	outcome, _ := lifecycle.OutcomeOf(refusal)
	if outcome.Reason != reasonReapplied || i.inventory.ReappliedUnder != nil {
		return refusal
	}

	i.inventory.ReappliedUnder = []string{i.reconcileRequest(), i.spoke.Annotations[objectmeta.ReconcileRequest]}
	if err := i.inventory.save(ctx); err != nil {
		return err
	}
	return refusal
}

// checkNoOtherRelease refuses an object that the uninstall of another Helm release would delete.
func (p planner) checkNoOtherRelease(ctx context.Context, c change, ownRelease string) error {
	if c.live.HelmRelease == "" || c.live.HelmRelease == ownRelease {
		return nil
	}
	other, err := p.readHelmRelease(ctx, c.live.HelmRelease)
	if err != nil || len(other.history.Current()) == 0 {
		return err
	}

	return lifecycle.Stalled(addon.ReasonAlreadyExists, "%s belongs to the Helm release %s, which the add-on does not "+
		"continue; give a chart that helm.releaseName and installNamespace, or delete the release's Secrets",
		c.ID, c.live.HelmRelease).CheckAfter(stalledRecheck)
}

// findLeftovers returns entries for the objects that `helm upgrade` would delete. Their UIDs make them prunable.
func (p planner) findLeftovers(
	ctx context.Context, rendered render.Result, changes applyPlan,
) (inventory.Entries, error) {
	leftovers := inventory.Entries{}
	for _, record := range changes.formerRelease.history.Current() {
		for _, object := range record.Objects() {
			entry, live, err := p.lookUpRecorded(ctx, object, record.Namespace, changes)
			if err != nil {
				return nil, err
			}

			isHook := slices.ContainsFunc(rendered.ChartHooks, func(o render.Object) bool { return o.ID == entry.ID })
			if live.HelmRelease == rendered.HelmRelease && live.Owner.HubID == "" && !live.HelmKeeps && !isHook {
				entry.UID = live.UID
				entry.Generated = entry.GroupKind() == render.SecretKind // Nothing says that it is not.
				leftovers[entry.ID] = entry
			}
		}
	}
	return leftovers, nil
}

// lookUpRecorded reads an object of a release's manifest. The summary is zero unless it exists, and the plan lacks it.
func (p planner) lookUpRecorded(
	ctx context.Context, object *unstructured.Unstructured, namespace string, changes applyPlan,
) (inventory.Entry, clustercache.Object, error) {
	entry := inventory.Entry{ID: render.IDOf(object)}
	resource, err := p.cluster.ResourceOrOtherVersion(ctx, object.GroupVersionKind())
	if errors.Is(err, remote.ErrNotServed) {
		return entry, clustercache.Object{}, nil
	}
	if err != nil {
		return entry, clustercache.Object{}, err
	}

	entry.Version = resource.Version
	switch {
	case !resource.Namespaced:
		entry.Namespace = ""
	case entry.Namespace == "":
		entry.Namespace = namespace
	}
	if changes.entries.Has(entry.ID) {
		return entry, clustercache.Object{}, nil
	}

	found, err := p.cluster.Lookup(ctx, resource, entry.ID)
	return entry, found[entry.ID], err
}
