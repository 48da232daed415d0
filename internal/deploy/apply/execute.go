package apply

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/ssa"
)

// Execute writes the objects of a plan, stage by stage. It sends nothing for an object that has not changed.
func (h Hub) Execute(ctx context.Context, plan Plan) error {
	for _, name := range plan.missingNamespaces {
		if err := h.EnsureNamespace(ctx, name); err != nil {
			return err
		}
	}
	if err := h.cancelDeletions(ctx, plan); err != nil {
		return err
	}

	changed := sets.New(plan.Created...).Insert(plan.Updated...)
	for stage := manifest.Namespaces; stage <= manifest.GitSyncs; stage++ {
		if stage == manifest.Hubs {
			if err := h.uploadBundles(ctx, plan.set); err != nil {
				return err
			}
		}
		due := slices.DeleteFunc(slices.Clone(plan.set.Objects), func(object manifest.Object) bool {
			return object.Kind.Stage != stage || !changed.Has(object.Ref())
		})
		if err := h.applyObjects(ctx, due); err != nil {
			return err
		}
	}
	if len(changed) == 0 {
		return nil
	}

	// Upload again: an old bundle that the first upload found in place may have been garbage-collected before the
	// objects that refer to it were written.
	return h.uploadBundles(ctx, plan.set)
}

// cancelDeletions cancels the unfinished deletions of objects that are back in the files. An object whose deletion
// waits for approval has removed nothing yet, so it loses its finalizer and is created again.
func (h Hub) cancelDeletions(ctx context.Context, plan Plan) error {
	for _, object := range slices.Concat(plan.interruptedRemovals, plan.awaitingApproval) {
		cleared := object.DeepCopy()
		objectmeta.ClearOneTime(cleared)
		if cleared.GetDeletionTimestamp() != nil {
			controllerutil.RemoveFinalizer(cleared, lifecycle.Finalizer)
		}
		err := h.Patch(ctx, cleared, client.MergeFrom(object))
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cancelling the removal of %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// EnsureNamespace creates a namespace that is needed but is not in the files. Such a namespace is never pruned.
func (h Hub) EnsureNamespace(ctx context.Context, name string) error {
	return client.IgnoreAlreadyExists(h.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

func (h Hub) uploadBundles(ctx context.Context, set manifest.Set) error {
	return inParallel(set.Uploads, func(upload manifest.Upload) error {
		return bundle.Put(ctx, h, upload.Namespace, upload.Bundle)
	})
}

func (h Hub) applyObjects(ctx context.Context, objects []manifest.Object) error {
	return inParallel(objects, func(object manifest.Object) error {
		if err := h.applyObject(ctx, object); err != nil {
			return fmt.Errorf("applying %s: %w", object.Ref(), err)
		}
		return nil
	})
}

// applyObject applies an object. If the hub rejects the apply for a cause that a JSON patch can repair, it sends that
// patch and applies again.
func (h Hub) applyObject(ctx context.Context, object manifest.Object) error {
	if isFleet(object.Kind.Kind) {
		h.Author.WriteTo(object)
	}
	err := h.serverSideApply(ctx, withAppliedLabel(object))
	repair := ssa.Patch(object.Unstructured, err)
	if repair == nil {
		return err
	}

	patch := client.RawPatch(types.JSONPatchType, repair)
	if err := h.Patch(ctx, withAppliedLabel(object), patch, client.FieldOwner(fieldManager)); err != nil {
		return err
	}
	return h.serverSideApply(ctx, withAppliedLabel(object))
}

func isFleet(kind string) bool { return kind == manifest.KindFleetConfig || kind == manifest.KindHub }

func (h Hub) serverSideApply(
	ctx context.Context, object *unstructured.Unstructured, options ...client.ApplyOption,
) error {
	options = append(options, client.FieldOwner(fieldManager), client.ForceOwnership)
	return h.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), options...)
}

// RequestReconcile asks the controllers to reconcile objects now. Until they have, none counts as ready or stalled.
func (h Hub) RequestReconcile(ctx context.Context, objects []manifest.Ref) error {
	request := map[string]string{objectmeta.ReconcileRequest: time.Now().UTC().Format(time.RFC3339Nano)}
	return inParallel(objects, func(ref manifest.Ref) error { return h.annotate(ctx, objectFor(ref), request) })
}
