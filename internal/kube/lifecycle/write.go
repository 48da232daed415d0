package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Patch calls change, and writes what it did to obj's metadata or spec, if anything. Unlike a plain patch, it does
// not overwrite the status that a reconcile has gathered in obj.
func Patch[T client.Object](ctx context.Context, c client.Client, obj T, change func()) error {
	before := clone(obj)
	change()
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}

	stored := clone(obj)
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if err := c.Patch(ctx, stored, patch); err != nil {
		return err
	}

	trackWrite(ctx, stored)
	obj.SetResourceVersion(stored.GetResourceVersion())
	obj.SetGeneration(stored.GetGeneration())
	return nil
}

// Record writes an annotation that a controller owns. The annotation often records something that has already
// happened, so a concurrent edit of the rest of the object does not prevent the write. obj then keeps its old resource
// version, so that a later Patch conflicts as it should.
func Record(ctx context.Context, c client.Client, obj client.Object, key, value string) error {
	old, existed := obj.GetAnnotations()[key]
	err := Patch(ctx, c, obj, func() { obj.SetAnnotations(Merge(obj.GetAnnotations(), map[string]string{key: value})) })
	if err == nil {
		return nil
	}
	if existed && apierrors.IsConflict(err) {
		if err := swapAnnotation(ctx, c, obj, key, old, value); err == nil {
			return nil
		}
	}

	// Undo the change in obj, or the next call would take the value as already written.
	if existed {
		obj.GetAnnotations()[key] = old
	} else {
		delete(obj.GetAnnotations(), key)
	}
	return err
}

// swapAnnotation replaces an annotation if it still has its old value, whatever the object's resource version.
func swapAnnotation(ctx context.Context, c client.Client, obj client.Object, key, old, value string) error {
	path := "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1")
	patch, _ := json.Marshal([]map[string]string{
		{"op": "test", "path": "/metadata/uid", "value": string(obj.GetUID())},
		{"op": "test", "path": path, "value": old},
		{"op": "replace", "path": path, "value": value},
	})

	stored := clone(obj)
	if err := c.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return err
	}
	trackWrite(ctx, stored)
	return nil
}

// Delete starts the deletion of obj. A UID precondition protects a later object with the same name.
func Delete(ctx context.Context, c client.Client, obj client.Object) error {
	if !obj.GetDeletionTimestamp().IsZero() {
		return nil
	}
	return client.IgnoreNotFound(c.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())}))
}

// RemoveOwnerReference removes owner from obj's owner references, so that obj outlives it.
func RemoveOwnerReference(ctx context.Context, c client.Client, obj client.Object, owner metav1.Object) error {
	return Patch(ctx, c, obj, func() {
		obj.SetOwnerReferences(slices.DeleteFunc(obj.GetOwnerReferences(), refersTo(owner)))
	})
}

// IsDenied reports whether a missing permission or an admission rule has refused a write. Validation, unlike those,
// names a field.
func IsDenied(err error) bool {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		namesField := func(cause metav1.StatusCause) bool { return cause.Field != "" }
		if slices.ContainsFunc(status.ErrStatus.Details.Causes, namesField) {
			return false
		}
	}
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}
