package hub

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/hubaddon"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// syncHubAddOns installs the hub add-ons that a Hub lists, and uninstalls those that no Hub lists any more. A Hub that
// is leaving lists none.
func (r *reconciler) syncHubAddOns(ctx context.Context, hub *fleetv1.Hub, leaving bool) error {
	if hub.Status.Delivery != fleetv1.DeliveryKlusterlet {
		return nil
	}
	users, err := r.hubsWith(ctx, fleetv1.DeliveryKlusterlet)
	if err != nil {
		return err
	}
	users = slices.DeleteFunc(users, func(user fleetv1.Hub) bool {
		return user.DeletionTimestamp != nil || leaving && user.UID == hub.UID
	})

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(addon.AgentsOfHubAddOn)) {
		first := slices.IndexFunc(users, func(user fleetv1.Hub) bool { return findHubAddOn(&user, name) != nil })
		var err error
		switch {
		case first < 0:
			err = r.removeHubAddOn(ctx, hub, name)
		case !leaving && findHubAddOn(hub, name) != nil:
			err = r.ensureHubAddOn(ctx, hub, &users[first], name)
		}
		if apierrors.IsForbidden(err) {
			err = lifecycle.Stalled("Forbidden", "%v; set allowHubAddOns in the chart's values", err).
				CheckAfter(refusalRecheck)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("hub add-on %s: %w", name, err))
		}
	}
	return lifecycle.WorstError(errs...)
}

func findHubAddOn(hub *fleetv1.Hub, name string) *fleetv1.HubAddOn {
	for i, each := range hub.Spec.HubAddOns {
		if each.Name == name {
			return &hub.Spec.HubAddOns[i]
		}
	}
	return nil
}

// ensureHubAddOn uses the settings of oldest, the first Hub that lists the add-on.
func (r *reconciler) ensureHubAddOn(ctx context.Context, hub, oldest *fleetv1.Hub, name string) error {
	wanted := *findHubAddOn(oldest, name)
	own := *findHubAddOn(hub, name)
	release := hubaddon.ReleaseOf(wanted)
	if hubaddon.Namespace(own) != hubaddon.Namespace(wanted) || hubaddon.ReleaseOf(own).Commit != release.Commit {
		return lifecycle.Stalled("OtherSettings", "it follows Hub %s, which has another namespace or commit for it",
			client.ObjectKeyFromObject(oldest))
	}

	return r.OCM.EnsureHubAddOn(ctx, wanted, func() (hubaddon.Files, error) {
		credentials, err := r.mirrorCredentials(ctx, oldest.Namespace, wanted.Source)
		if err != nil {
			return nil, err
		}
		access := source.Request{Credentials: credentials, NoLoopback: r.NoLoopbackSources}
		return r.hubAddOnFiles.Get(r.managerContext, release, access) //nolint:contextcheck // It outlives a reconcile.
	})
}

func (r *reconciler) mirrorCredentials(
	ctx context.Context, namespace string, mirror *fleetv1.HubAddOnSource,
) (source.Credentials, error) {
	if mirror == nil || mirror.SecretRef == nil {
		return source.Credentials{}, nil
	}
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: namespace, Name: mirror.SecretRef.Name}
	err := r.client.Get(ctx, key, &secret)
	if apierrors.IsNotFound(err) {
		err = lifecycle.Waiting("NoSecret", "waiting for Secret %s", key).CheckAfter(refusalRecheck)
	}
	if err != nil {
		return source.Credentials{}, err
	}
	credentials, err := source.GitCredentials(secret.Data)
	if err != nil {
		return credentials, lifecycle.Stalled("BadSecret", "Secret %s: %v", key, err).CheckAfter(refusalRecheck)
	}
	return credentials, nil
}

func (r *reconciler) removeHubAddOn(ctx context.Context, hub *fleetv1.Hub, name string) error {
	if objectmeta.Orphans(hub) || hub.Spec.DeletionPolicy == fleetv1.DeletionOrphan {
		return nil
	}
	keptFor, err := r.OCM.RemoveHubAddOn(ctx, hub, name)
	if keptFor != "" {
		r.events.Eventf(hub, nil, corev1.EventTypeNormal, lifecycle.EventKept, "Delete",
			"hub add-on %s stays: the cluster %s still runs it", name, keptFor)
	}
	return err
}
