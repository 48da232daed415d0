package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
)

// Scope limits Desired to one cluster, one add-on, or both. An empty name stands for all.
type Scope struct{ Cluster, AddOn string }

// DesiredState is what files say that each of their clusters gets.
type DesiredState struct {
	AddOns   []DesiredAddOn
	Problems []Problem
	Warnings []string
	// KnownClusters and KnownAddOns hold the names in the files, also those outside the scope.
	KnownClusters, KnownAddOns []string
}

// DesiredAddOn is one add-on on one cluster.
type DesiredAddOn struct {
	applier.Wanted

	Cluster string
	// Layers holds the definition, and then the overrides and the entry that set something of a chart.
	Layers []PlacedLayer
}

// PlacedLayer is a layer, with the field of the user's object that holds it.
type PlacedLayer struct {
	addon.Layer
	manifest.FieldRef
}

// Desired works out each cluster's add-ons from the files alone. It fetches the sources that are in scope, and
// contacts no hub and no cluster. What the hub would refuse is returned as document.Problems.
func Desired(ctx context.Context, set manifest.Set, input manifest.Input, limit Scope) (DesiredState, error) {
	options := Options{Hub: apply.Hub{Gates: input.Gates}, Defaults: input.Defaults, onlyAddOn: limit.AddOn}
	projection, err := options.Hub.Project(ctx, apply.FirstPlan(set), nil)
	if err != nil {
		return DesiredState{}, err
	}
	f, err := loadFleet(ctx, projection, newScope(set, nil), options)
	if err != nil {
		return DesiredState{}, err
	}
	clusters, err := f.pairSpokes(ctx)
	if err != nil {
		return DesiredState{}, err
	}

	state := DesiredState{KnownAddOns: f.addOnNames()}
	var inScope []*clusterDiff
	for _, cluster := range clusters {
		state.KnownClusters = append(state.KnownClusters, addon.ClusterName(cluster.spoke))
		cluster.labels, err = f.labelsOf(ctx, cluster.spoke)
		if err != nil {
			return DesiredState{}, err
		}
		if limit.Cluster == "" || limit.Cluster == addon.ClusterName(cluster.spoke) {
			inScope = append(inScope, cluster)
		}
	}
	state.Warnings = f.unmatchedOverrides(clusters)

	for _, cluster := range inScope {
		if err := f.addDesired(ctx, &state, cluster); err != nil {
			cluster.report("", err)
		}
		state.Problems = append(state.Problems, cluster.problems...)
	}
	if refusals := f.refusals(inScope); len(refusals) > 0 {
		return DesiredState{}, refusals
	}
	state.Problems = slices.DeleteFunc(slices.Concat(f.problems, state.Problems), func(problem Problem) bool {
		return problem.AddOn != "" && !f.includes(problem.AddOn)
	})
	return state, nil
}

func (o Options) includes(addOn string) bool { return o.onlyAddOn == "" || o.onlyAddOn == addOn }

func (f *fleetDiff) addOnNames() []string {
	names := sets.New[string]()
	for _, hub := range f.Hubs {
		definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
		for _, definition := range definitions {
			names.Insert(definition.Name)
		}
	}
	return sets.List(names)
}

// addDesired adds a cluster's add-ons. If they depend on labels that only a hub knows, it goes by those in the files,
// and says so.
func (f *fleetDiff) addDesired(ctx context.Context, state *DesiredState, v *clusterDiff) error {
	if err := f.computeWithLabels(ctx, v); err != nil {
		return err
	}
	needsLabels := slices.ContainsFunc(v.wanted, func(wanted applier.Wanted) bool {
		return f.includes(wanted.Name) && errors.Is(wanted.Unknown, desired.ErrLabelsUnknown)
	})
	if needsLabels {
		state.Warnings = append(state.Warnings, fmt.Sprintf(
			"%s: the cluster is not in the files, so only the labels of its spoke are used", v.spoke.Name))
		v.labels = desired.Labels{}
		v.problems = nil
		if err := f.computeWithLabels(ctx, v); err != nil {
			return err
		}
	}

	for _, wanted := range v.wanted {
		if wanted.Unknown == nil && f.includes(wanted.Name) {
			layers := f.placeLayers(v, wanted.Name)
			cluster := addon.ClusterName(v.spoke)
			state.AddOns = append(state.AddOns, DesiredAddOn{Wanted: wanted, Cluster: cluster, Layers: layers})
		}
	}
	return nil
}

func (f *fleetDiff) placeLayers(v *clusterDiff, name string) []PlacedLayer {
	hub := f.rootOf(addon.HubOf(v.spoke))
	spoke := manifest.RefTo(manifest.KindSpoke, v.spoke)
	if _, fromFleetConfig := f.Origins[client.ObjectKeyFromObject(v.spoke)]; fromFleetConfig {
		spoke = hub
	}
	place := func(layer addon.Layer, inHub bool, path *field.Path) PlacedLayer {
		at := manifest.FieldRef{Object: spoke}
		if inHub {
			at.Object = hub
		}
		inSpec := desired.Refusal{InHub: inHub, FieldError: addon.FieldError{Field: path.String()}}
		at.Field = f.locateRefusal(v.spoke, inSpec).Field
		return PlacedLayer{Layer: layer, FieldRef: at}
	}

	addOn, _ := v.state.Find(name)
	layers := []PlacedLayer{place(addon.DefinitionLayer(addOn.Definition), true, v.state.DefinitionField(addOn))}
	for _, layer := range addOn.Layers {
		if layer.Helm != nil {
			layers = append(layers, place(layer.Layer, layer.InHub, v.state.FieldOf(addOn, layer)))
		}
	}
	return layers
}
