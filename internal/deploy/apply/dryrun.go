package apply

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/ssa"
)

// dryRun is an object from the files, with the hub's answer to applying it.
type dryRun struct {
	manifest.Object
	// live is the object on the hub, or nil if there is none.
	live *unstructured.Unstructured
	// result is the object as it would be after the apply.
	result *unstructured.Unstructured
	// differs is true if the apply would change the live object.
	differs bool
	// problems are the reasons for which the object cannot be applied.
	problems document.Problems
}

// inOwnNamespace tries an object that is cluster-scoped, or whose namespace exists.
func (d *dryRun) inOwnNamespace(ctx context.Context, hub Hub) error {
	live := d.DeepCopy()
	err := hub.Get(ctx, client.ObjectKeyFromObject(live), live)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading %s: %w", d.Ref(), err)
	}
	if err == nil {
		d.live = live
	}
	hub.markOrigin(d.Unstructured, d.live)
	if d.live != nil && isFleet(d.Kind.Kind) {
		objectmeta.AuthorOf(d.live).WriteTo(d) // Another author alone is no change.
	}
	d.result = withAppliedLabel(d.Object)

	conflict, err := hub.ownerConflict(ctx, d.live)
	if err != nil {
		return fmt.Errorf("reading the GitSync of %s: %w", d.Ref(), err)
	}
	if conflict != "" {
		d.problems = document.Problems{d.Problem("metadata.name", conflict)}
		return nil
	}
	if owner := controllerOfSecret(d.live); owner != nil {
		message := fmt.Sprintf("this Secret is written by %s %s; give yours another name", owner.Kind, owner.Name)
		d.problems = document.Problems{d.Problem("metadata.name", message)}
		return nil
	}

	err = hub.serverSideApply(ctx, d.result, client.DryRunAll)
	if ssa.Patch(d.Unstructured, err) != nil {
		d.differs = true // Hub.applyObject will send the patch that repairs this error.
		return nil
	}
	if err := d.recordRejection(err); err != nil {
		return err
	}
	d.differs = d.live != nil && !reflect.DeepEqual(withoutVolatileFields(d.live), withoutVolatileFields(d.result))
	return nil
}

// withoutNamespace tries an object whose namespace is missing or terminating. Secrets, ConfigMaps and the like are
// tried in the default namespace instead. Other kinds have been checked against their CRD schemas already.
func (d *dryRun) withoutNamespace(ctx context.Context, hub Hub) error {
	hub.markOrigin(d.Unstructured, nil)
	d.result = withAppliedLabel(d.Object)
	// A GitSync's account may have no rights in the default namespace.
	if d.Kind.Stage != manifest.Settings || d.Kind.ClusterScoped || hub.isGitSync() {
		return nil
	}

	d.result.SetNamespace(metav1.NamespaceDefault)
	err := hub.Create(ctx, d.result, client.DryRunAll)
	return d.recordRejection(client.IgnoreAlreadyExists(err))
}

// recordRejection turns an error that is the object's fault into problems, and returns any other error.
func (d *dryRun) recordRejection(err error) error {
	d.problems = problemsFromAPIError(d.Object, err)
	if err != nil && len(d.problems) == 0 {
		return fmt.Errorf("trying %s: %w", d.Ref(), err)
	}
	return nil
}

// controllerOfSecret returns the controller that writes a Secret, if any. A file must not replace such a Secret: it
// may be a cluster's kubeconfig, which is trusted to lead to that cluster.
func controllerOfSecret(live *unstructured.Unstructured) *metav1.OwnerReference {
	if live == nil || live.GetKind() != manifest.KindSecret || appliedDirectly(live) {
		return nil
	}
	return metav1.GetControllerOf(live)
}

// problemsFromAPIError locates the causes of a rejection in the object's file. It returns nil for other errors.
func problemsFromAPIError(object manifest.Object, err error) document.Problems {
	rejection, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !isRejection(err) {
		return nil
	}
	details := rejection.Status().Details
	if details == nil || len(details.Causes) == 0 {
		return document.Problems{object.Problem("", "the hub refuses it: "+rejection.Status().Message)}
	}

	var problems document.Problems
	for _, cause := range details.Causes {
		problems = append(problems, object.Problem(strings.TrimPrefix(cause.Field, "<nil>"), cause.Message))
	}
	return problems
}

func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) ||
		apierrors.IsRequestEntityTooLargeError(err)
}

// withoutVolatileFields returns a copy of an object without the fields that controllers may change at any moment.
func withoutVolatileFields(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	delete(object.Object, "status")
	object.SetResourceVersion("")

	own := slices.DeleteFunc(object.GetManagedFields(), func(fields metav1.ManagedFieldsEntry) bool {
		return fields.Manager != fieldManager
	})
	for i := range own {
		own[i].Time = nil
	}
	object.SetManagedFields(own)
	return object
}
