package desired

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// HubAddOnDeletionPolicy says how a hub add-on is removed from a spoke, given its ManagedClusterAddOn.
func HubAddOnDeletionPolicy(hub *fleetv1.Hub, spoke *fleetv1.Spoke, addOn metav1.Object) fleetv1.DeletionPolicy {
	if objectmeta.Orphans(spoke) || objectmeta.Orphans(addOn) {
		return fleetv1.DeletionOrphan
	}
	return DeletionPolicy(hub, addOn.GetName(), "")
}
