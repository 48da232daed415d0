package addon

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// addWatches adds the hub's events that concern an add-on. Events on its cluster come through the waker.
func (c *Controller) addWatches(b *builder.Builder) *builder.Builder {
	enqueue := handler.EnqueueRequestsFromMapFunc
	inNamespace := func(ctx context.Context, values client.Object) []ctrl.Request {
		return c.requests(ctx, client.InNamespace(values.GetNamespace()))
	}
	withName := func(ctx context.Context, registered client.Object) []ctrl.Request {
		return c.requests(ctx, client.MatchingFields{addon.ByName: registered.GetName()})
	}
	usingTemplate := func(ctx context.Context, template client.Object) []ctrl.Request {
		if cluster := template.GetLabels()[agent.RenderedForLabel]; cluster != "" {
			return c.requests(ctx, client.InNamespace(cluster))
		}
		return c.requests(ctx, client.MatchingFields{addon.ByTemplate: template.GetName()})
	}
	ofSpoke := func(ctx context.Context, spoke client.Object) []ctrl.Request {
		return c.requests(ctx, client.InNamespace(spoke.GetName()))
	}
	holdsValues := predicate.NewPredicateFuncs(revision.HoldsValues)

	return b.
		Watches(&managedAddOn{}, enqueue(c.gate.WaitingFor)).
		Watches(&corev1.Secret{}, enqueue(inNamespace), builder.WithPredicates(holdsValues)).
		Watches(&addonv1alpha1.ClusterManagementAddOn{}, enqueue(withName), builder.WithPredicates(pauseChanged)).
		Watches(&addonv1alpha1.AddOnTemplate{}, enqueue(usingTemplate)).
		Watches(&fleetv1.Spoke{}, enqueue(ofSpoke), builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		Watches(&fleetv1.Spoke{}, enqueue(c.waiters.ofSpoke)).
		Watches(&fleetv1.Spoke{}, enqueue(c.reloadSuccessor)).
		Watches(&fleetv1.Hub{}, enqueue(c.waiters.all)).
		WatchesRawSource(c.waker)
}

var pauseChanged = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		return objectmeta.Paused(e.ObjectOld) != objectmeta.Paused(e.ObjectNew)
	},
}

func (c *Controller) requests(ctx context.Context, matching client.ListOption) []ctrl.Request {
	return lifecycle.Requests(ctx, c.hub, &addonv1alpha1.ManagedClusterAddOnList{}, matching)
}

// reloadSuccessor has the spoke that takes over from a Spoke look for the inventories that were handed to it. Another
// replica may have written those, so this goes by the Spoke's progress.
func (c *Controller) reloadSuccessor(ctx context.Context, obj client.Object) []ctrl.Request {
	spoke, _ := obj.(*fleetv1.Spoke)
	successor := addon.SuccessorOf(spoke).Name
	if successor == "" || successor == spoke.Name {
		return nil
	}
	c.caches.MarkStale(successor)
	c.waiters.onChange(successor)
	return c.requests(ctx, client.InNamespace(successor))
}

// wakeMoved starts afresh with the add-ons of the clusters that this replica has gained or lost.
func (c *Controller) wakeMoved(ctx context.Context, moved func(cluster string) bool) {
	for _, request := range c.requests(ctx, client.InNamespace(metav1.NamespaceAll)) {
		if moved(request.Namespace) {
			c.waiters.remove(request.NamespacedName)
			c.waker.Wake(request)
		}
	}
}

// wakeAddOn is for an event on a cluster. A repair must not wait for a rollout to the rest of the fleet.
func (c *Controller) wakeAddOn(cluster, name string) {
	c.waker.WakeFirst(ctrl.Request{NamespacedName: types.NamespacedName{Namespace: cluster, Name: name}})
}

func (c *Controller) wakeCluster(ctx context.Context, cluster string) {
	c.waker.Wake(c.requests(ctx, client.InNamespace(cluster))...)
}
