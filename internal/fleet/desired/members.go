package desired

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Candidates holds the labels of each cluster in one namespace that a clusterRef can name, by cluster name.
type Candidates map[string]map[string]string

// AddCluster adds a Cluster, unless it is terminating.
func (c Candidates) AddCluster(cluster metav1.Object) {
	if cluster.GetDeletionTimestamp() == nil {
		c[cluster.GetName()] = objectmeta.UserLabels(cluster)
	}
}

// AddImport adds the imported cluster of a kubeconfig Secret, unless the Secret is terminating.
func (c Candidates) AddImport(secret metav1.Object) {
	if secret.GetDeletionTimestamp() == nil {
		c[strings.TrimSuffix(secret.GetName(), "-kubeconfig")] = objectmeta.UserLabels(secret)
	}
}

// Members returns the spokes that a fleet lists, and then those that it selects. A deleted fleet has none.
func Members(fleet *fleetv1alpha1.FleetConfig, candidates Candidates) []fleetv1alpha1.FleetSpoke {
	if fleet.DeletionTimestamp != nil {
		return nil
	}
	members := slices.Clip(fleet.Spec.Spokes)
	if fleet.Spec.SpokeSelector == nil {
		return members
	}

	// A cluster that is already listed, under whatever name, is not selected a second time.
	listed := sets.New[types.NamespacedName]()
	for _, entry := range members {
		location, _ := addon.LocateKubeconfig(fleet.Namespace, addon.AccessOf(entry.SpokeCluster))
		listed.Insert(location.Secret, addon.ClusterKubeconfig(fleet.Namespace, entry.Name).Secret)
	}
	selector, err := metav1.LabelSelectorAsSelector(fleet.Spec.SpokeSelector)
	if err != nil {
		return members
	}
	members = slices.Grow(members, len(candidates))
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		secret := addon.ClusterKubeconfig(fleet.Namespace, name).Secret
		if !listed.Has(secret) && selector.Matches(labels.Set(candidates[name])) {
			members = append(members, selectedEntry(name))
		}
	}
	return members
}

// MemberNamed returns the entry that a fleet lists under a name, or else the entry that its selector would produce.
func MemberNamed(fleet *fleetv1alpha1.FleetConfig, name string) fleetv1alpha1.FleetSpoke {
	for i := range fleet.Spec.Spokes {
		if fleet.Spec.Spokes[i].Name == name {
			return fleet.Spec.Spokes[i]
		}
	}
	return selectedEntry(name)
}

func selectedEntry(name string) fleetv1alpha1.FleetSpoke {
	entry := fleetv1alpha1.FleetSpoke{Name: name}
	entry.ClusterRef = &fleetv1.LocalReference{Name: name}
	return entry
}

// HubSpecOf returns the spec of a fleet's Hub.
func HubSpecOf(fleet *fleetv1alpha1.FleetConfig) fleetv1.HubSpec {
	return fleetv1.HubSpec{
		HubCluster:    *fleet.Spec.Hub.DeepCopy(),
		FleetSettings: *fleet.Spec.FleetSettings.DeepCopy(),
	}
}

// SpokeSpecOf returns the spec of the Spoke with some name, for one of a fleet's members.
func SpokeSpecOf(fleet *fleetv1alpha1.FleetConfig, entry fleetv1alpha1.FleetSpoke, name string) fleetv1.SpokeSpec {
	spec := fleetv1.SpokeSpec{
		HubRef:       fleetv1.HubReference{LocalReference: fleetv1.LocalReference{Name: fleet.Name}},
		SpokeCluster: *entry.SpokeCluster.DeepCopy(),
	}
	if name != entry.Name {
		spec.ClusterName = entry.Name
	}
	return spec
}
