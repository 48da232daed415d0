package addon

import (
	"context"
	"errors"
	"slices"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// The cache indexes that several of the fleet's controllers use.
const (
	// ByTemplate finds ManagedClusterAddOns by their assigned, last good or previous template.
	ByTemplate = "template"
	// ByHub finds Spokes by the namespace and name of their Hub.
	ByHub = "hub"
	// ByName finds the Spokes of one name in all namespaces, and the ManagedClusterAddOns and AddOnHistories
	// of one add-on.
	ByName = "name"
	// ByDependency finds the ManagedClusterAddOns that depend on an add-on.
	ByDependency = "dependency"
	// BeingApplied finds, under "true", the ManagedClusterAddOns of which IsBeingApplied is true.
	BeingApplied = "beingApplied"
)

// AddIndexes adds those indexes to a cache.
func AddIndexes(ctx context.Context, cache client.FieldIndexer) error {
	addOnTemplates := func(addOn *addonv1alpha1.ManagedClusterAddOn) []string {
		names := []string{AssignmentOf(addOn).Template, LastGood(addOn).Template, Previous(addOn).Template}
		return slices.DeleteFunc(names, func(name string) bool { return name == "" })
	}
	addOnName := func(addOn *addonv1alpha1.ManagedClusterAddOn) []string { return []string{addOn.Name} }
	dependencies := func(addOn *addonv1alpha1.ManagedClusterAddOn) []string { return DependenciesOf(addOn) }
	beingApplied := func(addOn *addonv1alpha1.ManagedClusterAddOn) []string {
		if IsBeingApplied(addOn) {
			return []string{"true"}
		}
		return nil
	}
	spokeHub := func(spoke *fleetv1.Spoke) []string { return []string{HubOf(spoke).String()} }
	spokeName := func(spoke *fleetv1.Spoke) []string { return []string{spoke.Name} }
	historyName := func(record *fleetv1.AddOnHistory) []string { return []string{record.Name} }

	return errors.Join(
		lifecycle.Index(ctx, cache, &fleetv1.AddOnHistory{}, ByName, historyName),
		lifecycle.Index(ctx, cache, &addonv1alpha1.ManagedClusterAddOn{}, ByTemplate, addOnTemplates),
		lifecycle.Index(ctx, cache, &addonv1alpha1.ManagedClusterAddOn{}, ByName, addOnName),
		lifecycle.Index(ctx, cache, &addonv1alpha1.ManagedClusterAddOn{}, ByDependency, dependencies),
		lifecycle.Index(ctx, cache, &addonv1alpha1.ManagedClusterAddOn{}, BeingApplied, beingApplied),
		lifecycle.Index(ctx, cache, &fleetv1.Spoke{}, ByHub, spokeHub),
		lifecycle.Index(ctx, cache, &fleetv1.Spoke{}, ByName, spokeName),
	)
}
