package spoke

import (
	"context"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// How long a Spoke that is not ready gathers the events of its add-ons.
const (
	applyingDelay = 2 * time.Second
	appliedDelay  = 50 * time.Millisecond
)

// addWatches reconciles a Spoke whenever something that it reads or writes changes.
func (r *reconciler) addWatches(ctx context.Context, b *builder.Builder, loop *lifecycle.Loop[*fleetv1.Spoke]) {
	spokesOfHub := handler.EnqueueRequestsFromMapFunc(r.spokesOfHub)
	spokesOfAddOn := handler.EnqueueRequestsFromMapFunc(r.spokesOfAddOn)
	leavingSpokes := handler.EnqueueRequestsFromMapFunc(r.leavingSpokes)
	sameName := loop.OnProgress(r.mapBy(addon.ByName, client.Object.GetName), r.progressDelay)
	spokeOfNamespace := r.mapBy(addon.ByName, client.Object.GetNamespace)

	// Credentials and connections.
	if !r.NoClusterAPI {
		b.Watches(&clusterv1.Cluster{}, r.enqueueBy(byCluster, fullName))
	}
	if !r.NoKlusterlet {
		b.Watches(&certificatesv1.CertificateSigningRequest{}, r.enqueueBy(addon.ByName, clusterNameLabel))
	}
	b.Watches(&corev1.Secret{}, r.enqueueBy(bySecret, fullName))
	waker := &lifecycle.Waker{}
	r.Clusters.OnChange(func(connectionName string) {
		waker.Wake(r.spokesWith(ctx, addon.ByName, strings.TrimSuffix(connectionName, hostSuffix))...)
	})
	r.Delivery.OnChange(func(cluster string) { waker.Wake(r.spokesWith(ctx, addon.ByName, cluster)...) })
	r.Replica.OnChange(func(moved func(string) bool) {
		r.Clusters.ForgetAll(func(name string) bool { return moved(strings.TrimSuffix(name, hostSuffix)) })
		all := lifecycle.Requests(ctx, r.client, &fleetv1.SpokeList{})
		waker.Wake(slices.DeleteFunc(all, func(request ctrl.Request) bool { return !moved(request.Name) })...)
	})
	b.WatchesRawSource(waker)

	// Add-on definitions, values and rollouts.
	holdsValues := builder.WithPredicates(predicate.NewPredicateFuncs(revision.HoldsValues))
	b.Watches(&fleetv1.Hub{}, spokesOfHub)
	b.Watches(&fleetv1alpha1.FleetConfig{}, spokesOfHub, builder.WithPredicates(applyEnded))
	b.Watches(&corev1.Secret{}, r.enqueueBy(byValues, sourceName("Secret")))
	b.WatchesMetadata(&corev1.ConfigMap{}, r.enqueueBy(byValues, sourceName("ConfigMap")))
	b.Watches(&corev1.Secret{}, r.enqueueByOverrides("Secret"))
	b.WatchesMetadata(&corev1.ConfigMap{}, r.enqueueByOverrides("ConfigMap"))
	b.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(spokeOfNamespace), holdsValues)
	b.Watches(&addonv1alpha1.ClusterManagementAddOn{}, spokesOfAddOn, builder.WithPredicates(pausedOrRetried))
	b.Watches(&fleetv1.AddOnRollout{}, r.onRollout())
	b.Watches(&fleetv1.AddOnHistory{}, spokesOfAddOn, builder.WithPredicates(rollbacksChanged))

	// Possible successors of a terminating Spoke.
	b.Watches(&fleetv1alpha1.FleetConfig{}, leavingSpokes, builder.WithPredicates(lifecycle.IntentChanged))
	b.Watches(&fleetv1.Spoke{}, leavingSpokes, builder.WithPredicates(predicate.GenerationChangedPredicate{}))

	// Objects that this controller creates.
	b.Watches(&corev1.Namespace{}, sameName)
	b.Watches(&ocmv1.ManagedCluster{}, sameName)
	b.Watches(&addonv1alpha1.ManagedClusterAddOn{}, loop.OnProgress(spokeOfNamespace, r.progressDelay))
}

// progressDelay lets a Spoke wait for those of its add-ons that are still being applied, and so report them together.
func (r *reconciler) progressDelay(ctx context.Context, spoke ctrl.Request) time.Duration {
	applying := lifecycle.Requests(ctx, r.client, &addonv1alpha1.ManagedClusterAddOnList{},
		client.InNamespace(spoke.Name), client.MatchingFields{addon.BeingApplied: "true"}, client.Limit(1))
	if len(applying) > 0 {
		return applyingDelay
	}
	return appliedDelay
}

func clusterNameLabel(obj client.Object) string { return obj.GetLabels()[ocmv1.ClusterNameLabelKey] }

func (r *reconciler) spokesWith(ctx context.Context, index, key string) []ctrl.Request {
	return lifecycle.Requests(ctx, r.client, &fleetv1.SpokeList{}, client.MatchingFields{index: key})
}

func (r *reconciler) enqueueBy(index string, key func(client.Object) string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(r.mapBy(index, key))
}

// mapBy maps an object to the Spokes that have the object's key in an index.
func (r *reconciler) mapBy(index string, key func(client.Object) string) handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []ctrl.Request { return r.spokesWith(ctx, index, key(obj)) }
}

// enqueueByOverrides maps a Secret or a ConfigMap to the Spokes of each Hub that has an override which reads it.
func (r *reconciler) enqueueByOverrides(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []ctrl.Request {
		var requests []ctrl.Request
		var hubs fleetv1.HubList
		inNamespace := client.InNamespace(obj.GetNamespace())
		for i, hub := range lifecycle.Requests(ctx, r.client, &hubs, inNamespace, client.UnsafeDisableDeepCopy) {
			definitions, _ := addon.DefinedIn(hubs.Items[i].Spec.FleetSettings)
			if slices.Contains(definitions.ClusterSources(), addon.Source{Kind: kind, Name: obj.GetName()}) {
				requests = append(requests, r.spokesUsingHub(ctx, hub.NamespacedName)...)
			}
		}
		return requests
	})
}

func (r *reconciler) spokesOfHub(ctx context.Context, hub client.Object) []ctrl.Request {
	return r.spokesUsingHub(ctx, client.ObjectKeyFromObject(hub))
}

func (r *reconciler) spokesOfAddOn(ctx context.Context, registered client.Object) []ctrl.Request {
	return r.spokesUsingHub(ctx, objectmeta.OwnerOf(registered).Key())
}

func (r *reconciler) spokesUsingHub(ctx context.Context, hub client.ObjectKey) []ctrl.Request {
	if hub == addon.DefaultHub {
		return lifecycle.Requests(ctx, r.client, &fleetv1.SpokeList{})
	}
	return r.spokesWith(ctx, addon.ByHub, hub.String())
}

// applyEnded accepts the update with which `up` signals that it has written all of its objects.
var applyEnded = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		wasApplying := e.ObjectOld.GetAnnotations()[objectmeta.Applying] != ""
		return wasApplying && e.ObjectNew.GetAnnotations()[objectmeta.Applying] == ""
	},
}

func (r *reconciler) leavingSpokes(ctx context.Context, _ client.Object) []ctrl.Request {
	return r.spokesWith(ctx, byLeaving, "true")
}

// pausedOrRetried accepts the updates that pause, resume or retry an add-on.
var pausedOrRetried = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		before := e.ObjectOld.GetAnnotations()
		after := e.ObjectNew.GetAnnotations()
		retried := before[rollout.RetryAnnotation] != after[rollout.RetryAnnotation]
		return retried || objectmeta.Paused(e.ObjectOld) != objectmeta.Paused(e.ObjectNew)
	},
}

// rollbacksChanged accepts the events of an AddOnHistory that begin or end a rollback.
var rollbacksChanged = predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return hasRollbacks(e.Object) },
	DeleteFunc: func(e event.DeleteEvent) bool { return hasRollbacks(e.Object) },
	UpdateFunc: predicate.GenerationChangedPredicate{}.Update,
}

func hasRollbacks(obj client.Object) bool {
	record, ok := obj.(*fleetv1.AddOnHistory)
	return ok && len(record.Spec.Rollbacks) > 0
}

// onRollout enqueues the Spokes that a rollout has just admitted. Only a failure, or a wait for an approval or a
// window, enqueues all of the add-on's Spokes.
func (r *reconciler) onRollout() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	wake := func(ctx context.Context, old, updated client.Object, q queue) {
		before, _ := old.(*fleetv1.AddOnRollout)
		after, _ := updated.(*fleetv1.AddOnRollout)
		for _, request := range r.spokesAffected(ctx, before, after) {
			q.Add(request)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			wake(ctx, &fleetv1.AddOnRollout{}, e.Object, q)
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { wake(ctx, e.ObjectOld, e.ObjectNew, q) },
	}
}

func (r *reconciler) spokesAffected(ctx context.Context, before, after *fleetv1.AddOnRollout) []ctrl.Request {
	failed := before.Status.Failure != nil || after.Status.Failure != nil
	waits := before.Status.WaitsWith != "" || after.Status.WaitsWith != ""
	if (failed || waits) && !equality.Semantic.DeepEqual(before.Status, after.Status) {
		return r.spokesOfAddOn(ctx, after)
	}
	var requests []ctrl.Request
	for _, admission := range after.Status.Admitted {
		if rollout.AdmissionOf(before.Status, admission.Cluster) != admission {
			requests = append(requests, r.spokesWith(ctx, addon.ByName, admission.Cluster)...)
		}
	}
	return requests
}
