package desired

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Key names an object on the hub.
type Key = types.NamespacedName

// Fleets are the objects that describe a hub's fleets.
type Fleets struct {
	Configs map[Key]*fleetv1alpha1.FleetConfig
	Hubs    map[Key]*fleetv1.Hub
	Spokes  map[Key]*fleetv1.Spoke
	// Candidates holds the clusters of each namespace.
	Candidates map[string]Candidates
}

// Expansion holds the Hubs and Spokes that exist once every FleetConfig has been expanded.
type Expansion struct {
	Hubs   map[Key]*fleetv1.Hub
	Spokes map[Key]*fleetv1.Spoke
	// Leaving holds the existing Spokes that are deleted or change their Hub, sorted by name.
	Leaving []*fleetv1.Spoke
	// Origins maps each Spoke that comes from a FleetConfig to that FleetConfig.
	Origins  map[Key]Key
	Refusals []FleetRefusal
}

// FleetRefusal is a field of a FleetConfig, Hub or Spoke that has to be corrected.
type FleetRefusal struct {
	Kind   string
	Object Key
	addon.FieldError
}

// The kinds that a refusal may be about.
const (
	KindFleetConfig = "FleetConfig"
	KindHub         = "Hub"
	KindSpoke       = "Spoke"
)

// Expand works out the Hubs and Spokes as the FleetConfig controller would. A terminating object counts as deleted.
// Expand does not modify its input.
func Expand(fleets Fleets) Expansion {
	e := Expansion{Hubs: map[Key]*fleetv1.Hub{}, Spokes: map[Key]*fleetv1.Spoke{}, Origins: map[Key]Key{}}
	for key, hub := range fleets.Hubs {
		e.Hubs[key] = hub.DeepCopy()
	}
	for key, spoke := range fleets.Spokes {
		_, fromFleetConfig := fleets.Configs[fleetOf(spoke)]
		if !fromFleetConfig && spoke.DeletionTimestamp == nil {
			e.Spokes[key] = spoke.DeepCopy()
		}
	}

	for _, key := range SortedKeys(fleets.Configs) {
		e.addFleet(fleets, key)
	}
	for _, key := range SortedKeys(fleets.Spokes) {
		if !e.keeps(fleets.Spokes[key]) {
			e.Leaving = append(e.Leaving, fleets.Spokes[key])
		}
	}

	e.checkNames(fleets)
	e.checkDeliveries(fleets)
	return e
}

// fleetOf returns the FleetConfig that created a Hub or a Spoke, or the zero Key if it was written directly.
func fleetOf(obj metav1.Object) Key { return objectmeta.OwnerOf(obj).Key() }

// keeps reports whether an existing Spoke is part of the expansion, with the same Hub.
func (e *Expansion) keeps(spoke *fleetv1.Spoke) bool {
	expanded := e.Spokes[Key{Namespace: spoke.Namespace, Name: spoke.Name}]
	return spoke.DeletionTimestamp == nil && expanded != nil && addon.HubOf(expanded) == addon.HubOf(spoke)
}

// addFleet adds the Hub and the Spokes of one FleetConfig. The Hub has the FleetConfig's name.
func (e *Expansion) addFleet(fleets Fleets, fleetKey Key) {
	fleet := fleets.Configs[fleetKey]
	hub := e.Hubs[fleetKey]
	if hub == nil {
		hub = &fleetv1.Hub{ObjectMeta: metav1.ObjectMeta{Namespace: fleetKey.Namespace, Name: fleetKey.Name}}
		e.Hubs[fleetKey] = hub
	} else if fleetOf(hub) != fleetKey {
		e.refuse(objectRef{KindFleetConfig, fleetKey}, "metadata.name",
			"Hub %s exists and was written directly; choose another name", fleetKey.Name)
		return
	}
	hub.Spec = HubSpecOf(fleet)
	hub.DeletionTimestamp = fleet.DeletionTimestamp

	members := Members(fleet, fleets.Candidates[fleetKey.Namespace])
	names := SpokeNames(fleets, fleet, members)
	for i, member := range members {
		key := Key{Namespace: fleetKey.Namespace, Name: names[member.Name]}
		if e.Spokes[key] != nil {
			e.refuseSpokeName(fleet, i, e.originOfSpoke(key), key.Name)
			continue
		}

		spoke := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		existing := fleets.Spokes[key]
		if existing != nil && existing.DeletionTimestamp == nil && fleetOf(existing) == fleetKey {
			spoke = existing.DeepCopy()
		}
		spoke.Spec = SpokeSpecOf(fleet, member, key.Name)
		e.Spokes[key] = spoke
		e.Origins[key] = fleetKey
	}
}

// HubOf returns a Spoke's Hub with the default add-ons, or nil.
func (e *Expansion) HubOf(spoke *fleetv1.Spoke) *fleetv1.Hub {
	return addon.WithDefaults(e.Hubs[addon.HubOf(spoke)], e.Hubs[addon.DefaultHub])
}

// SortedKeys returns the keys of a map, sorted by name and then by namespace.
func SortedKeys[T any](objects map[Key]T) []Key {
	return slices.SortedFunc(maps.Keys(objects), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
}
