// Package ordering makes an add-on wait for its turn. On one cluster an add-on is installed after its dependencies and
// removed before them. Across clusters it is removed in the stages of its rollout.
package ordering

import (
	"context"
	"slices"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type managedAddOn = addonv1alpha1.ManagedClusterAddOn

// Gate tells from the hub's other ManagedClusterAddOns whether an add-on may proceed. It writes nothing.
type Gate struct {
	Hub      client.Client
	Clusters shard.Reachability
	Loader   inputs.Loader
}

// AwaitDependencies returns nil once the add-ons that an add-on depends on are ready on its cluster.
func (g Gate) AwaitDependencies(ctx context.Context, addOn *managedAddOn) error {
	for _, name := range addon.DependenciesOf(addOn) {
		dependency := &managedAddOn{}
		err := g.Hub.Get(ctx, client.ObjectKey{Namespace: addOn.Namespace, Name: name}, dependency)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if dependency.DeletionTimestamp != nil || addon.Assess(dependency).State != lifecycle.StateReady {
			return lifecycle.Waiting(addon.ReasonDependency, "waiting for add-on %s to be available", name)
		}
	}
	return nil
}

// AwaitDependents returns nil once no add-on that depends on this one is being removed from its cluster.
func (g Gate) AwaitDependents(ctx context.Context, addOn *managedAddOn) error {
	var others addonv1alpha1.ManagedClusterAddOnList
	if err := g.Hub.List(ctx, &others, client.InNamespace(addOn.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	for i := range others.Items {
		other := &others.Items[i]
		if isRemovedBefore(other, addOn) {
			return lifecycle.Waiting(addon.ReasonDependency,
				"waiting for add-on %s, which depends on it, to be removed", other.Name)
		}
	}
	return nil
}

// WaitingFor returns the add-ons on the same cluster that may be waiting for one that has changed.
func (g Gate) WaitingFor(ctx context.Context, changed client.Object) []ctrl.Request {
	waiting := lifecycle.Requests(ctx, g.Hub, &addonv1alpha1.ManagedClusterAddOnList{},
		client.InNamespace(changed.GetNamespace()), client.MatchingFields{addon.ByDependency: changed.GetName()})

	// A dependency waits only to be removed.
	for _, name := range addon.DependenciesOf(changed) {
		key := client.ObjectKey{Namespace: changed.GetNamespace(), Name: name}
		var dependency managedAddOn
		err := g.Hub.Get(ctx, key, &dependency, client.UnsafeDisableDeepCopy)
		if err == nil && dependency.DeletionTimestamp != nil {
			waiting = append(waiting, ctrl.Request{NamespacedName: key})
		}
	}
	return waiting
}

// isRemovedBefore is false of two add-ons that depend on each other, which would wait forever.
func isRemovedBefore(first, second client.Object) bool {
	return first.GetDeletionTimestamp() != nil && dependsOn(first, second) && !dependsOn(second, first)
}

func dependsOn(dependent, dependency client.Object) bool {
	return slices.Contains(addon.DependenciesOf(dependent), dependency.GetName())
}
