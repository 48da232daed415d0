package hub

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ensureClusterManager returns nil once the cluster manager that Klusterlet delivery needs is running.
func (r *reconciler) ensureClusterManager(ctx context.Context, hub *fleetv1.Hub) error {
	if hub.Status.Delivery != fleetv1.DeliveryKlusterlet {
		return nil
	}
	err := r.installClusterManager(ctx, hub)
	lifecycle.SetOutcome(hub, &hub.Status.Conditions, addon.ConditionInitialized, err)
	return err
}

// installClusterManager uses the settings of the oldest Hub with Klusterlet delivery.
func (r *reconciler) installClusterManager(ctx context.Context, hub *fleetv1.Hub) error {
	users, err := r.hubsWith(ctx, fleetv1.DeliveryKlusterlet)
	if err != nil {
		return err
	}
	return r.OCM.Init(ctx, hub, append(users, *hub))
}

// removeClusterManager uninstalls the cluster manager if hub is the last Hub that uses it.
func (r *reconciler) removeClusterManager(ctx context.Context, hub *fleetv1.Hub) error {
	if hub.Status.Delivery == "" || hub.Status.Delivery == fleetv1.DeliveryDirect || objectmeta.Orphans(hub) {
		return nil
	}
	if err := r.syncHubAddOns(ctx, hub, true); err != nil {
		return err
	}
	users, err := r.hubsWith(ctx, fleetv1.DeliveryKlusterlet)
	if err != nil {
		return err
	}

	others := withoutHub(users, hub)
	if len(others) > 0 {
		// If all users are terminating, the oldest waits for the others and then uninstalls.
		isActive := func(user fleetv1.Hub) bool { return user.DeletionTimestamp == nil }
		if slices.ContainsFunc(others, isActive) || users[0].UID != hub.UID {
			return nil
		}
		return lifecycle.Waiting("Deleting",
			"waiting for Hub %s, which uses its cluster manager",
			client.ObjectKeyFromObject(&others[0])).CheckAfter(time.Second)
	}

	keptFor, err := r.OCM.Clean(ctx, hub)
	if keptFor != "" {
		r.events.Eventf(hub, nil, corev1.EventTypeNormal, lifecycle.EventKept, "Delete",
			"the cluster manager stays: ManagedCluster %s is still joined to it", keptFor)
	}
	return err
}
