package applier

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/health"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// reasonUnapproved means that a removal has come to a guarded object which the inventory's grant does not cover.
const reasonUnapproved = "Unapproved"

// deleteOptions say what a removal may do.
type deleteOptions struct {
	policy fleetv1.DeletionPolicy
	// purpose is what the inventory's grant has to be for: plan.Uninstall, or a revision.
	purpose string
	// noWait starts each stage even if the one before has failed or is not gone yet.
	noWait bool
}

// deleter carries out plan.Decide for unwanted objects, and takes them out of the working copy of the inventory.
type deleter struct {
	*target
	inventory workingInventory
	inspector inspector
	report    reporter
}

// remove removes objects in the reverse order of their stages. Each stage has to be gone before the next begins.
func (d deleter) remove(ctx context.Context, entries inventory.Entries, options deleteOptions) error {
	var errs []error
	for stage := render.Interceptors; stage >= render.Containers; stage-- {
		inStage := filter(entries.Sorted(), func(entry inventory.Entry) bool { return stageOf(entry.ID) == stage })
		err := d.removeStage(ctx, inStage, options)
		errs = append(errs, err)
		if err != nil && !options.noWait {
			break
		}
	}

	if err := lifecycle.WorstError(errs...); err != nil {
		return err
	}
	d.cluster.Timers.EndRemoval(d.addOn.Name)
	return nil
}

func (d deleter) removeStage(ctx context.Context, entries []inventory.Entry, options deleteOptions) error {
	stillClaimed := d.cluster.Release(d.addOn.Name, entries)
	findResource := map[schema.GroupKind]func() (remote.Resource, error){}
	for _, entry := range entries {
		findResource[entry.GroupKind()] = sync.OnceValues(func() (remote.Resource, error) {
			return d.cluster.AnyResource(ctx, entry.GroupKind())
		})
	}
	removeUnlessClaimed := func(entry inventory.Entry) error {
		if stillClaimed.Has(entry.ID) {
			return nil
		}
		resource, err := findResource[entry.GroupKind()]()
		if err != nil {
			return err
		}
		return d.removeObject(ctx, resource, entry, options)
	}

	var mu sync.Mutex
	return inParallel(entries, func(entry inventory.Entry) error {
		// A kind that is not served has no objects left.
		if err := removeUnlessClaimed(entry); err != nil && !errors.Is(err, remote.ErrNotServed) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		delete(d.inventory.Entries, entry.ID)
		return nil
	})
}

// removeObject returns nil once an object is gone, or is to stay.
// It decides from the live object, whatever was planned earlier.
func (d deleter) removeObject(
	ctx context.Context, resource remote.Resource, entry inventory.Entry, options deleteOptions,
) error {
	found, err := d.inspector.inspect(ctx, resource, entry, nil)
	if err != nil {
		return err
	}

	decided := plan.Decide(found.Object, options.policy)
	switch decided.Action {
	case plan.None:
		if found.Ours && found.Terminating {
			return d.waitUntilGone(found.live)
		}
		return nil
	case plan.Release:
		return d.releaseAdopted(ctx, resource, entry.ID, clustercache.Summarize(found.live))
	case plan.Keep:
		d.report.kept(entry.ID, decided.Reason)
		return nil
	}

	needsApproval := decided.Guarded && options.policy != fleetv1.DeletionDelete
	if needsApproval && !d.inventory.Grant.Covers(options.purpose, found.UID) {
		return lifecycle.Stalled(reasonUnapproved, "the deletion of %s has not been approved", entry.ID).
			CheckAfter(stalledRecheck)
	}
	return d.deleteObject(ctx, resource, found)
}

func (d deleter) deleteObject(ctx context.Context, resource remote.Resource, found inspected) error {
	id := found.ID
	if err := d.orphanPVCs(ctx, found.live); err != nil {
		return objectError(id, err)
	}
	if err := deleteByUID(ctx, d.cluster, resource, id, found.UID); err != nil {
		return err
	}
	d.report.log(ctx, "Deleted", id)

	object, err := d.cluster.Client(resource, id.Namespace).Get(ctx, id.Name, metav1.GetOptions{})
	if err == nil && object.GetUID() == found.UID {
		return d.waitUntilGone(object)
	}
	return objectError(id, client.IgnoreNotFound(err))
}

// deleteByUID returns nil for an object that is gone already. It fails if another object has taken its name.
func deleteByUID(
	ctx context.Context, cluster *clustercache.Cluster, resource remote.Resource, id render.ID, uid types.UID,
) error {
	err := cluster.Client(resource, id.Namespace).Delete(ctx, id.Name, metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &uid},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	return classifyDeleteError(id, err)
}

// orphanPVCs removes the owner references of the PersistentVolumeClaims that would be deleted along with an object.
func (d deleter) orphanPVCs(ctx context.Context, owner *unstructured.Unstructured) error {
	owned, err := findOwnedPVCs(ctx, d.cluster, owner)
	if err != nil {
		return err
	}
	for i := range owned {
		pvc := &owned[i]
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"ownerReferences":null}}`, pvc.UID)
		pvcs := d.cluster.Metadata.Resource(pvcResource).Namespace(pvc.Namespace)
		_, err := pvcs.Patch(ctx, pvc.Name, types.MergePatchType, patch, clustercache.PatchOptions())
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("keeping %s: %w", pvcID(pvc), err)
		}
		d.report.kept(pvcID(pvc), reasonToKeepPVC)
	}
	return nil
}

// releaseAdopted takes Slipway's labels and annotations off an adopted object, and changes nothing else.
func (d deleter) releaseAdopted(
	ctx context.Context, resource remote.Resource, id render.ID, live clustercache.Object,
) error {
	annotations := fmt.Sprintf("%q:null,%q:null", clustercache.AdoptedAnnotation, clustercache.ContentAnnotation)
	if !live.Keep {
		annotations += fmt.Sprintf(",%q:null", addonv1alpha1.DeletionOrphanAnnotationKey)
	}
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null,%q:null,%q:null},"annotations":{%s}}}`,
		objectmeta.HubID, objectmeta.OwnerNamespace, objectmeta.OwnerName, annotations)

	objects := d.cluster.Client(resource, id.Namespace)
	_, err := objects.Patch(ctx, id.Name, types.MergePatchType, patch, clustercache.PatchOptions())
	return objectError(id, client.IgnoreNotFound(err))
}

// blockingConditions are the conditions in which a namespace says why its deletion is stuck.
var blockingConditions = []corev1.NamespaceConditionType{
	corev1.NamespaceDeletionDiscoveryFailure,
	corev1.NamespaceFinalizersRemaining,
}

// waitUntilGone returns an error that says what a terminating object is waiting for.
func (d deleter) waitUntilGone(object *unstructured.Unstructured) error {
	message := fmt.Sprintf("waiting for %s to be deleted", render.IDOf(object))
	if finalizers := object.GetFinalizers(); len(finalizers) > 0 {
		message += "; it has the finalizers " + strings.Join(finalizers, ", ")
	}
	for _, conditionType := range blockingConditions {
		if blocked, cause := health.Condition(object, string(conditionType)); blocked {
			message += "; " + cause
		}
	}
	if d.removalIsSlow() && !d.addOn.DeletionTimestamp.IsZero() {
		message += "; it will be waited for until " + ForceAdvice
	}
	return lifecycle.Waiting("Deleting", "%s", message).CheckAfter(d.pollInterval())
}
