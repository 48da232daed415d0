package desired

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// SpokeNames returns the name of the Spoke of each member of a fleet, by the member's name.
//
// That is the member's name, unless another fleet has the same cluster under that name with other add-ons. The name
// then goes to the fleet that has the Spoke already, or else to the first by name, and the other's Spoke has its
// fleet's name appended. A Spoke keeps the name that it has.
func SpokeNames(fleets Fleets, fleet *fleetv1alpha1.FleetConfig, members []fleetv1alpha1.FleetSpoke) map[string]string {
	self := Key{Namespace: fleet.Namespace, Name: fleet.Name}
	others := membersOfOthers(fleets, fleet)
	hasSpoke := func(owner Key, name, clusterName string) bool {
		spoke := fleets.Spokes[Key{Namespace: owner.Namespace, Name: name}]
		return spoke != nil && fleetOf(spoke) == owner && spoke.Spec.ClusterName == clusterName
	}

	names := map[string]string{}
	for _, member := range members {
		qualified := qualifiedName(member.Name, fleet.Name)
		hasFirstClaim := func(other Key) bool {
			isFirst := SortedKeys(map[Key]bool{self: true, other: true})[0] == other
			hasNone := !hasSpoke(other, qualifiedName(member.Name, other.Name), member.Name)
			return hasSpoke(other, member.Name, "") || (isFirst && hasNone)
		}

		names[member.Name] = member.Name
		isShared := slices.ContainsFunc(others[identify(fleet, member)], hasFirstClaim)
		if hasSpoke(self, qualified, member.Name) || (isShared && !hasSpoke(self, member.Name, "")) {
			names[member.Name] = qualified
		}
	}
	return names
}

func qualifiedName(member, fleet string) string {
	name := member + "-" + fleet
	if len(validation.IsDNS1123Label(name)) > 0 {
		const longestPrefix = 52
		return member[:min(len(member), longestPrefix)] + "-" + objectmeta.Hash(name)
	}
	return name
}

// namedCluster is a cluster under one name.
type namedCluster struct {
	name       string
	kubeconfig addon.KubeconfigLocation
}

func identify(fleet *fleetv1alpha1.FleetConfig, member fleetv1alpha1.FleetSpoke) namedCluster {
	location, _ := addon.LocateKubeconfig(fleet.Namespace, addon.AccessOf(member.SpokeCluster))
	return namedCluster{name: member.Name, kubeconfig: location}
}

// membersOfOthers returns, for each cluster, the fleets that have it and may share it with a given fleet.
func membersOfOthers(fleets Fleets, fleet *fleetv1alpha1.FleetConfig) map[namedCluster][]Key {
	others := map[namedCluster][]Key{}
	for key, other := range fleets.Configs {
		if !mayShareClusters(fleet, other) {
			continue
		}
		for _, member := range Members(other, fleets.Candidates[key.Namespace]) {
			cluster := identify(other, member)
			others[cluster] = append(others[cluster], key)
		}
	}
	return others
}

// mayShareClusters is false for a fleet and itself, also under another name, since those have the same add-ons.
// It is false under Klusterlet delivery too, where a Spoke's name is that of the cluster's agent.
func mayShareClusters(a, b *fleetv1alpha1.FleetConfig) bool {
	first, _ := addon.DefinedIn(a.Spec.FleetSettings)
	second, _ := addon.DefinedIn(b.Spec.FleetSettings)
	overlap := slices.ContainsFunc(first, func(definition fleetv1.AddOn) bool {
		_, found := second.Find(definition.Name, "")
		return found
	})
	direct := addon.DeliveryOf(a.Spec.Hub) == fleetv1.DeliveryDirect
	sameFleet := a.Namespace == b.Namespace && a.Name == b.Name
	return direct && !sameFleet && !overlap && len(first) > 0 && len(second) > 0
}
