package apply

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Removal deletes a set of objects in dependency order: one manifest.Stage at a time, from the last to the first.
type Removal struct {
	hub     Hub
	policy  Policy
	objects []*removalItem
}

// removalItem is one object of a Removal.
type removalItem struct {
	manifest.Ref
	// uid prevents the deletion of a later object with the same name.
	uid types.UID
	// live is the object as last read. It is nil once the object is gone.
	live *unstructured.Unstructured
	// annotated is true once the object has the policy's annotations.
	annotated bool
	// parentOrphaned is true if the object inherits the orphan policy from an object that it belongs to.
	parentOrphaned bool
	// controlPlane is the ROSAControlPlane of a pool, if that is in the same Removal.
	controlPlane *removalItem
	// selectedSpokes are the spokes that a FleetConfig has through its selector, and does not list.
	selectedSpokes []string
}

// PlanRemoval finds those of the objects that exist, and all that would be deleted along with them. It leaves out the
// system namespaces, and changes nothing.
func (h Hub) PlanRemoval(ctx context.Context, refs []manifest.Ref, policy Policy) (*Removal, error) {
	found, err := h.readWithDependents(ctx, slices.DeleteFunc(slices.Clone(refs), isSystem), policy)
	if err != nil {
		return nil, err
	}
	if err := h.checkNotFromGit(ctx, refs, found); err != nil {
		return nil, err
	}

	removal := &Removal{hub: h, policy: policy}
	for _, ref := range inDeletionOrder(slices.Collect(maps.Keys(found))) {
		removal.objects = append(removal.objects, found[ref])
	}
	if err := removal.inheritPolicies(ctx); err != nil {
		return nil, err
	}
	return removal, policy.check(removal.objects)
}

// readWithDependents reads objects, then their dependents, and so on. It skips the objects that do not exist.
func (h Hub) readWithDependents(
	ctx context.Context, refs []manifest.Ref, policy Policy,
) (map[manifest.Ref]*removalItem, error) {
	var mu sync.Mutex
	found := map[manifest.Ref]*removalItem{}
	for len(refs) > 0 {
		var next []manifest.Ref
		err := inParallel(refs, func(ref manifest.Ref) error {
			live, err := h.getLive(ctx, ref)
			if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
				return nil
			}
			if err != nil {
				return err
			}
			dependents, err := h.dependentsOf(ctx, live)
			if err != nil {
				return err
			}
			synced, err := h.objectsOfGitSync(ctx, live, policy)
			if err != nil {
				return err
			}
			selected, err := h.selectedSpokes(ctx, live)
			if err != nil {
				return err
			}

			mu.Lock()
			defer mu.Unlock()
			found[ref] = &removalItem{Ref: ref, uid: live.GetUID(), live: live, selectedSpokes: selected}
			next = slices.Concat(next, dependents, synced)
			return nil
		})
		if err != nil {
			return nil, err
		}
		// A GitSync may be among its own objects.
		refs = slices.DeleteFunc(next, func(ref manifest.Ref) bool { return found[ref] != nil })
	}
	return found, nil
}

// inheritPolicies predicts which provider objects the controllers will orphan because of their parents' policies.
func (r *Removal) inheritPolicies(ctx context.Context) error {
	for _, object := range r.objects {
		_, inCloud := cloudResources[object.Kind]
		if !inCloud && !manifest.Kinds[object.Kind].Foreign {
			continue
		}
		parents, err := r.hub.parentsOf(ctx, object.live)
		if err != nil {
			return err
		}
		for _, parent := range parents {
			r.inheritFrom(object, parent)
		}
	}
	return nil
}

func (r *Removal) inheritFrom(object *removalItem, parent *unstructured.Unstructured) {
	i := slices.IndexFunc(r.objects, func(other *removalItem) bool { return other.uid == parent.GetUID() })
	inRemoval := i >= 0
	if inRemoval && parent.GetKind() == manifest.KindROSAControlPlane {
		object.controlPlane = r.objects[i]
	}

	// ROSA objects always follow their parents' policies. Others do only if the parent is deleted too: a VM that is
	// merely replaced or scaled away is deleted, whatever the policy of its Cluster.
	follows := cloudResources[object.Kind].where == aws || inRemoval || parent.GetDeletionTimestamp() != nil
	if follows && objectmeta.Orphans(parent) {
		object.parentOrphaned = true
	}
}

// Deletion is an object that a Removal will delete.
type Deletion struct {
	manifest.Ref
	UID types.UID
	// Consequence says what else is deleted or left behind, if anything.
	Consequence string
}

// List returns the objects that will be deleted, in order. Call it before Advance.
func (r *Removal) List() []Deletion {
	var deletions []Deletion
	for _, object := range r.objects {
		deletions = append(deletions, Deletion{
			Ref:         object.Ref,
			UID:         object.uid,
			Consequence: r.policy.consequence(object),
		})
	}
	return deletions
}

// Describe returns a line for each object that will be deleted.
func (r *Removal) Describe() []string {
	var lines []string
	for _, object := range r.List() {
		lines = append(lines, strings.TrimSuffix(object.String()+": "+object.Consequence, ": "))
	}
	return lines
}

// Advance deletes the objects whose turn has come, and returns the progress of every object. Call it until every step
// is ready.
func (r *Removal) Advance(ctx context.Context) ([]status.Step, error) {
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	due := r.dueStage()
	if err := r.annotateDue(ctx, due); err != nil {
		return nil, err
	}

	steps := make([]status.Step, len(r.objects))
	err := inParallel(r.objects, func(object *removalItem) error {
		outcome, err := r.advance(ctx, object, due)
		step := status.Step{Name: object.String(), State: outcome.State, Message: outcome.Message}
		steps[slices.Index(r.objects, object)] = step
		return err
	})
	return steps, err
}

// dueStage returns the stage to delete now, which is the last one that still has objects.
func (r *Removal) dueStage() manifest.Stage {
	var due manifest.Stage
	for _, object := range r.objects {
		if object.live != nil {
			due = max(due, stageOf(object.Kind))
		}
	}
	return due
}

// isQueued reports whether an object has to wait for later stages. A cluster that is about to be erased does not:
// there is no need to uninstall its add-ons first.
func (r *Removal) isQueued(object *removalItem, due manifest.Stage) bool {
	return stageOf(object.Kind) < due && !r.policy.erases(object)
}

// needsAnnotations reports whether an object is to get the policy's annotations now. That is as late as possible, so
// that an interrupted removal leaves none on objects that stay. But deleting a Cluster deletes its machines and
// provider objects too, so everything that remains is annotated before the first Cluster is deleted.
func (r *Removal) needsAnnotations(object *removalItem, due manifest.Stage) bool {
	if object.annotated || object.live == nil {
		return false
	}
	return due <= manifest.Clusters || !r.isQueued(object, due)
}

func (r *Removal) annotateDue(ctx context.Context, due manifest.Stage) error {
	return inParallel(r.objects, func(object *removalItem) error {
		if !r.needsAnnotations(object, due) {
			return nil
		}
		if err := r.hub.annotate(ctx, objectFor(object.Ref), r.policy.annotationsFor(object)); err != nil {
			return err
		}
		object.annotated = true
		return nil
	})
}

// refresh reads the remaining objects again.
func (r *Removal) refresh(ctx context.Context) error {
	return inParallel(r.objects, func(object *removalItem) error {
		if object.live == nil {
			return nil
		}
		live, err := r.hub.getLive(ctx, object.Ref)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		object.live = live
		if live.GetUID() != object.uid {
			object.live = nil // The object is gone, or another has taken its name.
		}
		return nil
	})
}

// advance deletes an object if its turn has come and nothing needs it, and returns its progress.
func (r *Removal) advance(ctx context.Context, object *removalItem, due manifest.Stage) (lifecycle.Outcome, error) {
	switch {
	case object.live == nil:
		return lifecycle.Ready("deleted"), nil
	case object.live.GetDeletionTimestamp() != nil:
		outcome := deletionOutcome(object.live)
		if outcome.Reason == addon.ReasonPendingApproval {
			return lifecycle.NotObserved, nil // The status is from before annotateDue gave the approval.
		}
		return outcome, nil
	case r.isQueued(object, due):
		return lifecycle.Waiting("Queued", "waiting for its turn").Outcome, nil
	}

	err := r.hub.checkUnused(ctx, object.Ref)
	if inUse, ok := errors.AsType[*lifecycle.Error](err); ok {
		return inUse.Outcome, nil
	}
	if err != nil {
		return deletionOutcome(object.live), err
	}
	err = lifecycle.Delete(ctx, r.hub, object.live)
	return deletionOutcome(object.live), err
}

// deletionOutcome reads the progress of an object's deletion from its conditions.
func deletionOutcome(object *unstructured.Unstructured) lifecycle.Outcome {
	var parsed struct {
		Status apimeta.Status `json:"status"`
	}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &parsed)
	return lifecycle.Terminating(object, parsed.Status.Conditions)
}

// TerminatingSteps returns a step for each of the objects that is still terminating.
func (h Hub) TerminatingSteps(ctx context.Context, refs []manifest.Ref) ([]status.Step, error) {
	var steps []status.Step
	for _, ref := range refs {
		live, err := h.getLive(ctx, ref)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if live.GetDeletionTimestamp() == nil {
			continue
		}
		outcome := deletionOutcome(live)
		steps = append(steps, status.Step{
			Name:    ref.String(),
			State:   outcome.State,
			Message: "an earlier deletion has to end first: " + outcome.Message,
		})
	}
	return steps, nil
}
