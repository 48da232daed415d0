package addon

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// finalize returns nil once a deleted ManagedClusterAddOn has nothing left to do on its cluster.
func (c *Controller) finalize(ctx context.Context, addOn *managedAddOn) error {
	if err := c.remove(ctx, addOn); err != nil {
		return err
	}
	c.waiters.remove(client.ObjectKeyFromObject(addOn))
	return nil
}

func (c *Controller) remove(ctx context.Context, addOn *managedAddOn) error {
	// Read past the cache, which may not show yet that the Spoke is being deleted, or who takes over its add-ons.
	spoke := &fleetv1.Spoke{}
	err := c.live.Get(ctx, objectmeta.OwnerOf(addOn).Key(), spoke)
	if apierrors.IsNotFound(err) {
		return c.agent.Withdraw(ctx, addOn)
	}
	if err != nil {
		return err
	}

	c.waiters.add(addOn)
	cluster := c.clusters.State(addOn.Namespace)
	switch {
	case cluster.Phase == remote.Absent:
		return c.agent.Withdraw(ctx, addOn)
	case c.isWantedAgain(ctx, addOn, spoke):
		return c.cancelRemoval(ctx, addOn, cluster)
	case cluster.Phase == remote.Unreachable:
		return c.removeFromUnreachable(ctx, addOn, spoke, cluster)
	}
	return c.onCluster(ctx, addOn, func(ctx context.Context, run *applier.Run) error {
		return run.Remove(ctx, spoke)
	})
}

// isWantedAgain reports whether the cause of a removal has been undone.
func (c *Controller) isWantedAgain(ctx context.Context, addOn *managedAddOn, spoke *fleetv1.Spoke) bool {
	if spoke.DeletionTimestamp != nil {
		return addon.SuccessorOf(spoke) == addon.Successor{Hub: addon.HubOf(spoke), Name: spoke.Name}
	}
	state, err := c.loader.Load(ctx, spoke)
	if err != nil {
		return false
	}
	_, wanted := state.Find(addOn.Name)
	return wanted || c.loader.IsPlaced(ctx, state.Hub, spoke, addOn.Name)
}

// cancelRemoval lets the ManagedClusterAddOn be deleted while its objects stay. The next ManagedClusterAddOn of this
// name continues from the inventory.
func (c *Controller) cancelRemoval(ctx context.Context, addOn *managedAddOn, cluster remote.State) error {
	if cluster.Phase != remote.Unreachable {
		err := c.onCluster(ctx, addOn, func(ctx context.Context, run *applier.Run) error {
			return run.RevokeApproval(ctx)
		})
		if err != nil {
			return err
		}
	}
	return c.agent.Withdraw(ctx, addOn)
}

// removeFromUnreachable leaves an add-on behind if it was to be orphaned anyway, or if its removal is forced.
func (c *Controller) removeFromUnreachable(
	ctx context.Context, addOn *managedAddOn, spoke *fleetv1.Spoke, cluster remote.State,
) error {
	hub, err := c.readHub(ctx, spoke)
	if err != nil {
		return err
	}
	policy := desired.DeletionPolicy(hub, addOn.Name, addon.RemovalOf(addOn).Policy)
	if policy != fleetv1.DeletionOrphan && !objectmeta.Orphans(addOn) && !objectmeta.Forced(addOn) {
		return lifecycle.Retrying(addon.ReasonUnreachable,
			"cannot be removed: %s; it will be tried until %s", cluster.Cause, applier.ForceAdvice)
	}

	if err := c.agent.Withdraw(ctx, addOn); err != nil {
		return err
	}
	c.events.LeftBehind(addOn, "stays on the cluster, which cannot be reached")
	return nil
}
