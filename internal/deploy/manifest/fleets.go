package manifest

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// definitionsOf returns the add-ons of a FleetConfig or Hub, and the field of the spec that holds them.
func definitionsOf(object Object) (addon.Definitions, string) {
	switch object.Kind.Kind {
	case KindFleetConfig:
		return addon.DefinedIn(As[fleetv1alpha1.FleetConfig](object.Unstructured).Spec.FleetSettings)
	case KindHub:
		return addon.DefinedIn(As[fleetv1.Hub](object.Unstructured).Spec.FleetSettings)
	}
	return nil, ""
}

// checkFleets applies the rules that span several fields or objects.
func checkFleets(objects []Object, defaults addon.Definitions) document.Problems {
	check := &fleetCheck{
		defaults:   defaults,
		fleets:     desired.Fleets{Configs: map[desired.Key]*fleetv1alpha1.FleetConfig{}},
		settings:   map[types.NamespacedName]fleetv1.FleetSettings{},
		nameOwners: map[uniqueName]Ref{},
	}
	for _, object := range objects {
		check.addHub(object)
	}
	for _, object := range objects {
		for _, invalid := range check.checkSpec(object) {
			check.problems = append(check.problems, object.Problem(invalid.Field, invalid.Message))
		}
	}
	return check.problems
}

// fleetCheck collects the problems of the FleetConfigs, Hubs and Spokes in one input.
type fleetCheck struct {
	defaults addon.Definitions
	// fleets has only the FleetConfigs.
	fleets desired.Fleets
	// settings holds those of each FleetConfig and Hub.
	settings map[types.NamespacedName]fleetv1.FleetSettings
	// nameOwners holds the object that was first to use each name.
	nameOwners map[uniqueName]Ref
	problems   document.Problems
}

// uniqueName is a name that only one object on a hub may use: that of a Hub, an add-on or a cluster.
type uniqueName struct{ of, name string }

// addHub records the add-ons of a FleetConfig or a Hub, and ignores other kinds.
func (c *fleetCheck) addHub(object Object) {
	definitions, listField := definitionsOf(object)
	if listField == "" {
		return
	}
	key := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
	if object.Kind.Kind == KindFleetConfig {
		c.fleets.Configs[key] = As[fleetv1alpha1.FleetConfig](object.Unstructured)
		c.settings[key] = c.fleets.Configs[key].Spec.FleetSettings
	} else {
		c.settings[key] = As[fleetv1.Hub](object.Unstructured).Spec.FleetSettings
	}

	c.claim(object, "metadata.name", uniqueName{"Hub", object.Ref().ShortName()})
	for i, definition := range definitions {
		c.claim(object, fmt.Sprintf("spec.%s[%d].name", listField, i), uniqueName{"add-on", definition.Name})
	}
}

// checkSpec claims the cluster names that an object uses, and returns its invalid fields.
func (c *fleetCheck) checkSpec(object Object) addon.FieldErrors {
	switch object.Kind.Kind {
	case KindFleetConfig:
		fleet := As[fleetv1alpha1.FleetConfig](object.Unstructured)
		names := desired.SpokeNames(c.fleets, fleet, fleet.Spec.Spokes)
		for i, spoke := range fleet.Spec.Spokes {
			c.claim(object, fmt.Sprintf("spec.spokes[%d].name", i), uniqueName{"cluster", names[spoke.Name]})
		}
		return addon.CheckFleet(fleet.Spec, c.defaults)
	case KindHub:
		return addon.CheckHub(As[fleetv1.Hub](object.Unstructured).Spec, c.defaults)
	case KindSpoke:
		spoke := As[fleetv1.Spoke](object.Unstructured)
		c.claim(object, "metadata.name", uniqueName{"cluster", spoke.Name})
		return c.checkSpoke(spoke)
	}
	return nil
}

func (c *fleetCheck) checkSpoke(spoke *fleetv1.Spoke) addon.FieldErrors {
	path := field.NewPath("spec")
	invalid := addon.CheckSpoke(spoke.Spec.SpokeCluster, path)
	invalid = append(invalid, addon.CheckValues(spoke.Name, spoke.Spec.SpokeCluster, path)...)
	// A Hub that is not in the files is no error: it may have been applied earlier.
	settings, inFiles := c.settings[addon.HubOf(spoke)]
	if !inFiles {
		return invalid
	}
	own, _ := addon.DefinedIn(settings)
	return slices.Concat(
		invalid,
		slices.Concat(c.defaults, own).CheckEntries(spoke.Spec.AddOns, settings.HubAddOns, path),
		addon.CheckClusterARN(spoke.Spec.SpokeCluster, settings, path),
	)
}

// claim gives a name to an object, or adds a problem at path if another object has the name.
func (c *fleetCheck) claim(object Object, path string, name uniqueName) {
	owner, taken := c.nameOwners[name]
	if taken && owner != object.Ref() && name.name != "" {
		message := fmt.Sprintf("the %s name %s belongs to %s", name.of, name.name, owner)
		c.problems = append(c.problems, object.Problem(path, message))
		return
	}
	c.nameOwners[name] = object.Ref()
}
