package apply

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Plan is the writes that are needed to apply a set of objects.
type Plan struct {
	Created []manifest.Ref
	Updated []manifest.Ref
	// Changes has each object that is to be written, before and after the write.
	Changes []Change
	// Terminating are objects that are being deleted. They have to be gone before they can be created again.
	Terminating []manifest.Ref

	set manifest.Set
	// awaitingApproval are FleetConfigs and Spokes whose deletion waits for approval, and that are back in the files.
	awaitingApproval []*unstructured.Unstructured
	// interruptedRemovals are objects that still have the one-time annotations of a removal that was interrupted.
	interruptedRemovals []*unstructured.Unstructured
	// missingNamespaces are needed by objects, but are neither on the hub nor in the files.
	missingNamespaces []string
}

// Change is an object that a plan writes. Before is nil if the write creates the object.
type Change struct {
	manifest.Ref
	Before, After *unstructured.Unstructured
}

func creation(object manifest.Object) Change {
	return Change{Ref: object.Ref(), After: withAppliedLabel(object)}
}

// FirstPlan is the plan for a hub that does not exist yet.
func FirstPlan(set manifest.Set) Plan {
	plan := Plan{set: set, Created: set.Refs()}
	for _, object := range set.Objects {
		plan.Changes = append(plan.Changes, creation(object))
	}
	return plan
}

// Plan sends every object to the hub as a dry run, and changes nothing there. If the hub rejects any objects, the
// error is a document.Problems.
func (h Hub) Plan(ctx context.Context, set manifest.Set) (Plan, error) {
	plan := Plan{set: set}
	usableNamespaces, err := h.planNamespaces(ctx, &plan)
	if err != nil {
		return plan, err
	}

	runs := make([]*dryRun, len(set.Objects))
	for i, object := range set.Objects {
		runs[i] = &dryRun{Object: object}
	}
	err = inParallel(runs, func(run *dryRun) error {
		if usableNamespaces.Has(run.GetNamespace()) {
			return run.inOwnNamespace(ctx, h)
		}
		return run.withoutNamespace(ctx, h)
	})
	if err != nil {
		return plan, err
	}

	var problems document.Problems
	for _, run := range runs {
		problems = append(problems, run.problems...)
		plan.add(run)
	}
	if len(problems) > 0 {
		return plan, problems
	}
	return plan, nil
}

// add decides from an object's dry run what to do with the object.
func (p *Plan) add(run *dryRun) {
	terminating := run.live != nil && run.live.GetDeletionTimestamp() != nil
	if run.live != nil && !terminating && objectmeta.HasOneTime(run.live) {
		p.interruptedRemovals = append(p.interruptedRemovals, run.live)
	}

	switch {
	case run.live == nil:
		p.Created = append(p.Created, run.Ref())
		p.Changes = append(p.Changes, creation(run.Object))
	case terminating && deletionOutcome(run.live).Reason == addon.ReasonPendingApproval:
		p.awaitingApproval = append(p.awaitingApproval, run.live)
		p.Created = append(p.Created, run.Ref())
		p.Changes = append(p.Changes, creation(run.Object))
	// A terminating Secret is not waited for: its in-use finalizer keeps it working for as long as a Spoke needs it.
	case terminating && run.Kind.Kind != manifest.KindSecret:
		p.Terminating = append(p.Terminating, run.Ref())
		p.Changes = append(p.Changes, creation(run.Object))
	case run.differs:
		p.Updated = append(p.Updated, run.Ref())
		p.Changes = append(p.Changes, Change{Ref: run.Ref(), Before: run.live, After: run.result})
	}
}

// planNamespaces records in the plan which namespaces are missing or terminating. It returns those that can take
// objects now, among them "" for cluster-scoped objects.
func (h Hub) planNamespaces(ctx context.Context, plan *Plan) (sets.Set[string], error) {
	needed := sets.New[string]()
	inFiles := sets.New[string]()
	for _, object := range plan.set.Objects {
		needed.Insert(object.GetNamespace())
		if object.Kind.Kind == manifest.KindNamespace {
			inFiles.Insert(object.GetName())
		}
	}
	needed.Delete("")

	usable := sets.New("")
	for _, name := range sets.List(needed) {
		var namespace corev1.Namespace
		err := h.Get(ctx, client.ObjectKey{Name: name}, &namespace)
		switch {
		case client.IgnoreNotFound(err) != nil:
			return nil, err
		case namespace.DeletionTimestamp != nil:
			plan.Terminating = append(plan.Terminating, namespaceRef(name))
		case err == nil:
			usable.Insert(name)
		case !inFiles.Has(name):
			plan.missingNamespaces = append(plan.missingNamespaces, name)
			namespace.Name = name
			if err := h.Create(ctx, &namespace, client.DryRunAll); client.IgnoreAlreadyExists(err) != nil {
				return nil, fmt.Errorf("trying to create the namespace %s: %w", name, err)
			}
		}
	}
	return usable, nil
}

// withAppliedLabel returns a copy of an object as it is sent to the hub.
func withAppliedLabel(object manifest.Object) *unstructured.Unstructured {
	labelled := object.DeepCopy()
	labels, _, _ := unstructured.NestedNullCoercingStringMap(labelled.Object, "metadata", "labels")
	labelled.SetLabels(lifecycle.Merge(labels, map[string]string{objectmeta.Applied: "true"}))
	return labelled
}
