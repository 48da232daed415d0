package spoke

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/foreign"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// namespaceDeletionTimeout bounds the wait for an empty namespace to be deleted. Only a broken hub takes so long.
const namespaceDeletionTimeout = time.Minute

// finalize cleans up the cluster, then the hub. The ManagedCluster, which reserves the name, is deleted last.
// The Spoke's Hub may already be gone.
func (r *reconciler) finalize(ctx context.Context, spoke *fleetv1.Spoke) error {
	managed, err := r.observeManagedCluster(ctx, r.apiReader, spoke)
	nameTaken := errors.As(err, new(*lifecycle.Error))
	if nameTaken || isUnowned(managed) {
		return nil // The name belongs to somebody else, so the Spoke never joined.
	}
	if err != nil {
		return err
	}

	joined := lifecycle.Exists(managed) && spoke.Status.Joined != nil
	if err := r.removeAddOns(ctx, spoke, joined); err != nil {
		return err
	}
	if hasAgent(managed) {
		// Unjoin first: the cluster manager keeps objects in the namespace while the ManagedCluster exists.
		if err := r.unjoin(ctx, spoke, managed); err != nil {
			return err
		}
	}

	r.Clusters.Forget(clusterConnection(spoke).name)
	r.Clusters.Forget(hostConnection(spoke).name)
	if isUnowned(managed) {
		return nil // The ManagedCluster was adopted, and unjoin has released it.
	}

	if err := r.removeNamespace(ctx, spoke); err != nil {
		return err
	}
	if !lifecycle.Exists(managed) {
		return nil
	}
	return lifecycle.Delete(ctx, r.client, managed)
}

// removeAddOns returns nil once each add-on has been handed over to the spoke's successor, or uninstalled.
func (r *reconciler) removeAddOns(ctx context.Context, spoke *fleetv1.Spoke, joined bool) error {
	existing, err := r.ownAddOns(ctx, r.apiReader, spoke)
	if err != nil {
		return err
	}
	hubAddOns, err := r.ownHubAddOns(ctx, r.apiReader, spoke)
	if err != nil {
		return err
	}
	if len(existing)+len(hubAddOns) == 0 && !joined {
		return nil
	}

	cluster, err := r.redial(ctx, spoke, clusterConnection(spoke))
	if err != nil {
		return err
	}
	if err := r.chooseSuccessor(ctx, spoke); err != nil {
		return err
	}
	if err := r.recoverBeforeLeaving(ctx, spoke, cluster, existing); err != nil {
		return err
	}
	hubAddOnResults, err := r.removeHubAddOns(ctx, spoke, hubAddOns, cluster)
	if err != nil {
		return err
	}
	if len(existing)+len(hubAddOnResults) == 0 {
		spoke.Status.AddOns = nil
		return nil
	}

	results, err := r.disable(ctx, spoke, existing, map[string][]string{})
	if err != nil {
		return err
	}
	outcomes := recordAddOns(spoke, append(r.withPending(spoke, results), hubAddOnResults...))
	if err := lifecycle.Worst(outcomes); err != nil {
		return err
	}
	return lifecycle.ErrUndecided
}

// recoverBeforeLeaving adds to existing the add-ons that only the cluster's inventory lists, so that they are
// removed too.
func (r *reconciler) recoverBeforeLeaving(
	ctx context.Context, spoke *fleetv1.Spoke, cluster remote.State, existing map[string]*addOn,
) error {
	willBeRecreated := addon.SuccessorOf(spoke) == addon.Successor{Hub: addon.HubOf(spoke), Name: spoke.Name}
	switch {
	case willBeRecreated, objectmeta.Forced(spoke):
		return nil
	case cluster.Phase == remote.Unknown && len(existing) == 0:
		return lifecycle.Waiting(addon.ReasonConnecting, "connecting, to see whether it has add-ons")
	case cluster.Phase == remote.Reachable:
		_, err := r.recoverInstalled(ctx, spoke, cluster, desired.Cluster{}, existing)
		return err
	}
	return nil
}

// removeNamespace deletes the cluster's namespace on the hub, if Slipway created it and it has no foreign objects.
func (r *reconciler) removeNamespace(ctx context.Context, spoke *fleetv1.Spoke) error {
	namespace := &corev1.Namespace{}
	if err := r.apiReader.Get(ctx, client.ObjectKey{Name: spoke.Name}, namespace); err != nil {
		return client.IgnoreNotFound(err)
	}
	if objectmeta.OwnerOf(namespace) != objectmeta.OwnerFor(r.HubID, spoke) {
		return nil
	}

	waiting := lifecycle.Waiting("Deleting", "waiting for the hub's namespace %s to be deleted", spoke.Name).
		CheckAfter(namespaceDeletionTimeout)
	if !namespace.DeletionTimestamp.IsZero() {
		timedOut := time.Since(namespace.DeletionTimestamp.Time) > namespaceDeletionTimeout
		// A namespace that contains the Spoke cannot be deleted before the Spoke is.
		if timedOut || spoke.Namespace == spoke.Name {
			return nil
		}
		return waiting
	}

	own := foreign.OwnNamespace{Name: spoke.Name, Finder: r.foreignObjects, Client: r.client, Reader: r.apiReader}
	stays, err := own.MustStay(ctx)
	if stays || err != nil {
		return err
	}
	if err := lifecycle.Delete(ctx, r.client, namespace); err != nil {
		return err
	}
	return waiting
}
