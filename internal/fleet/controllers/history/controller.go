// Package history keeps an AddOnHistory for each add-on, with a snapshot of each revision.
package history

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// cacheLag is the delay before a retry, in which the cache can catch up.
const cacheLag = 100 * time.Millisecond

type reconciler struct {
	hubID     string
	library   *revision.Library
	client    client.Client
	apiReader client.Reader
	batch     lifecycle.Batch
}

// Setup adds the controller to mgr, which must have the indexes of package addon.
func Setup(mgr ctrl.Manager, hubID string, library *revision.Library) error {
	r := &reconciler{hubID: hubID, library: library, client: mgr.GetClient(), apiReader: mgr.GetAPIReader()}
	r.batch = lifecycle.Batch{Min: 20 * time.Millisecond, PerCluster: 4 * time.Millisecond}
	inNamespace := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, hub client.Object) []ctrl.Request {
		requests := lifecycle.Requests(ctx, r.client, &fleetv1.AddOnHistoryList{},
			client.InNamespace(hub.GetNamespace()))
		for i := range requests {
			requests[i].Namespace = ""
		}
		return requests
	})
	return ctrl.NewControllerManagedBy(mgr).Named("history").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		For(&addonv1alpha1.ClusterManagementAddOn{}).
		Watches(&addonv1alpha1.ManagedClusterAddOn{}, batchByName(r.awaitResult)).
		Watches(&addonv1alpha1.ManagedClusterAddOn{}, batchByName(r.batch.Delay), builder.WithPredicates(hasResult)).
		Watches(&fleetv1.AddOnRollout{}, batchByName(r.batch.Delay)).
		Watches(&fleetv1.AddOnHistory{}, batchByName(r.batch.Delay)).
		Watches(&fleetv1.Hub{}, inNamespace).
		Complete(r)
}

// batchByName enqueues the add-on that has an object's name, after a delay.
func batchByName(delay lifecycle.Delay) handler.EventHandler {
	byName := func(_ context.Context, obj client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: obj.GetName()}}}
	}
	return lifecycle.EnqueueAfter(byName, delay)
}

var hasResult = predicate.NewPredicateFuncs(func(obj client.Object) bool {
	addOn, ok := obj.(*addonv1alpha1.ManagedClusterAddOn)
	return ok && !addon.IsBeingApplied(addOn)
})

// awaitResult lets a new assignment be recorded together with its result, unless that is slow.
func (r *reconciler) awaitResult(ctx context.Context, request ctrl.Request) time.Duration {
	return max(2*time.Second, r.batch.Delay(ctx, request))
}

// Reconcile implements reconcile.Reconciler.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	recheck, err := r.sync(ctx, request.Name)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return ctrl.Result{RequeueAfter: cacheLag}, nil
	}
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

// sync records what has happened to an add-on, and returns when to check it again.
func (r *reconciler) sync(ctx context.Context, name string) (time.Duration, error) {
	hub, err := r.hubOf(ctx, name)
	if err != nil {
		return 0, err
	}
	if err := r.deleteUnused(ctx, name, hub); err != nil || hub == nil {
		return 0, err
	}

	// Most reconciles change nothing. The others work from the API server, since a snapshot must never be overwritten.
	update, err := r.prepare(ctx, r.client, hub, name)
	if err != nil || update.isEmpty() {
		return update.recheck, err
	}
	update, err = r.prepare(ctx, r.apiReader, hub, name)
	if err != nil || update.isEmpty() {
		return update.recheck, err
	}
	return update.recheck, r.write(ctx, hub, update)
}

// hubOf returns the Hub that has registered an add-on, or nil if there is none or it is being deleted.
func (r *reconciler) hubOf(ctx context.Context, name string) (*fleetv1.Hub, error) {
	var registered addonv1alpha1.ClusterManagementAddOn
	err := r.client.Get(ctx, client.ObjectKey{Name: name}, &registered, client.UnsafeDisableDeepCopy)
	if err != nil || objectmeta.OwnerOf(&registered).HubID != r.hubID {
		return nil, client.IgnoreNotFound(err)
	}
	hub := &fleetv1.Hub{}
	err = r.client.Get(ctx, objectmeta.OwnerOf(&registered).Key(), hub, client.UnsafeDisableDeepCopy)
	if err != nil || hub.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return hub, nil
}

// update is the next state of an AddOnHistory.
type update struct {
	// record does not exist yet if it has no UID.
	record *fleetv1.AddOnHistory
	history.Result
	rollbacks []fleetv1.ManualRollback
	// content is the snapshot's stored form, if that has changed.
	content []byte
	recheck time.Duration
}

func (u update) isEmpty() bool {
	return u.content == nil &&
		equality.Semantic.DeepEqual(u.rollbacks, u.record.Spec.Rollbacks) &&
		equality.Semantic.DeepEqual(u.Entries, u.record.Status.Revisions)
}

func (r *reconciler) prepare(ctx context.Context, from client.Reader, hub *fleetv1.Hub, name string) (update, error) {
	record := &fleetv1.AddOnHistory{ObjectMeta: metav1.ObjectMeta{Namespace: hub.Namespace, Name: name}}
	if err := from.Get(ctx, client.ObjectKeyFromObject(record), record); client.IgnoreNotFound(err) != nil {
		return update{}, err
	}
	input, complete, err := r.observe(ctx, from, hub, record)
	if err != nil {
		return update{}, err
	}
	r.batch.SetClusters(client.ObjectKey{Name: name}, len(input.Clusters))

	u := update{record: record, Result: history.Next(input), rollbacks: input.Rollbacks}
	u.recheck = u.Recheck
	if !complete {
		u.recheck = max(time.Second, r.batch.Delay(ctx, ctrl.Request{NamespacedName: client.ObjectKey{Name: name}}))
	}
	if len(u.Entries) == 0 {
		return u, nil
	}
	entry := &u.Entries[len(u.Entries)-1]
	// The digest is also recomputed if the entry has changed, since the status may not have been written last time.
	snapshotChanged := u.Started || !equality.Semantic.DeepEqual(u.Snapshot, input.Snapshot)
	if snapshotChanged || !u.isEmpty() {
		u.content, entry.Snapshot = u.Snapshot.Encode()
	}
	if !snapshotChanged {
		u.content = nil
	}
	return u, nil
}

// write stores the snapshot before the entry that refers to it.
func (r *reconciler) write(ctx context.Context, hub *fleetv1.Hub, u update) error {
	record := u.record
	var err error
	if lifecycle.Exists(record) {
		err = lifecycle.Patch(ctx, r.client, record, func() { record.Spec.Rollbacks = u.rollbacks })
	} else {
		record.Labels = objectmeta.OwnerFor(r.hubID, hub).Labels()
		err = r.client.Create(ctx, record)
	}
	if err != nil || len(u.Entries) == 0 {
		return err
	}

	entry := &u.Entries[len(u.Entries)-1]
	if u.Started && entry.RollbackTo == 0 {
		if err := r.attribute(ctx, hub, record, entry, u.Snapshot); err != nil {
			return err
		}
	}
	if u.content != nil {
		if err := r.storeSnapshot(ctx, record, entry.Number, u.content); err != nil {
			return err
		}
	}
	if err := r.deleteSnapshots(ctx, r.client, record, u.Entries); err != nil {
		return err
	}
	if equality.Semantic.DeepEqual(u.Entries, record.Status.Revisions) {
		return nil
	}
	patch := client.MergeFromWithOptions(record.DeepCopy(), client.MergeFromWithOptimisticLock{})
	record.Status.Revisions = u.Entries
	return r.client.Status().Patch(ctx, record, patch)
}

// deleteUnused deletes the histories of an add-on that no Hub in their namespace has. hub is its Hub, or nil.
func (r *reconciler) deleteUnused(ctx context.Context, name string, hub *fleetv1.Hub) error {
	var records fleetv1.AddOnHistoryList
	if err := r.client.List(ctx, &records, client.MatchingFields{addon.ByName: name}); err != nil {
		return err
	}
	for i := range records.Items {
		record := &records.Items[i]
		if hub != nil && hub.Namespace == record.Namespace {
			continue
		}
		defined, err := r.isDefined(ctx, record)
		if err != nil {
			return err
		}
		if defined {
			continue
		}
		if err := r.deleteSnapshots(ctx, r.apiReader, record, nil); err != nil {
			return err
		}
		if err := lifecycle.Delete(ctx, r.client, record); err != nil {
			return err
		}
		r.batch.SetClusters(client.ObjectKey{Name: name}, 0)
	}
	return nil
}

// isDefined covers an add-on that has not been registered again yet, as after a restore.
func (r *reconciler) isDefined(ctx context.Context, record *fleetv1.AddOnHistory) (bool, error) {
	var hubs fleetv1.HubList
	inNamespace := client.InNamespace(record.Namespace)
	if err := r.client.List(ctx, &hubs, inNamespace, client.UnsafeDisableDeepCopy); err != nil {
		return false, err
	}
	for i := range hubs.Items {
		definitions, _ := addon.DefinedIn(hubs.Items[i].Spec.FleetSettings)
		if _, defined := definitions.Find(record.Name, ""); defined && hubs.Items[i].DeletionTimestamp == nil {
			return true, nil
		}
	}
	return false, nil
}
