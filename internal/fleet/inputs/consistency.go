package inputs

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// errIncomplete means that a change to a FleetConfig has not reached both its Hub and the Spoke yet. Acting on half of
// the change could remove an add-on that has only moved from a selector to an entry.
var errIncomplete = lifecycle.Waiting("Pending", "waiting for the rest of its FleetConfig's change").
	CheckAfter(time.Second)

// applyTimeout is far longer than `up` takes to write its objects.
const applyTimeout = 3 * time.Minute

// AwaitApply returns an error while `up` is in the middle of writing the objects of a FleetConfig or a Hub.
func AwaitApply(obj metav1.Object) error {
	text, applying := obj.GetAnnotations()[objectmeta.Applying]
	if !applying {
		return nil
	}
	began, err := time.Parse(time.RFC3339, text)
	if err != nil || time.Since(began) > applyTimeout {
		return lifecycle.Stalled("ApplyInterrupted",
			"an `up` has written only a part of its files, so no add-on changes; run it again, "+
				"or take the annotation %s off %s/%s", objectmeta.Applying, obj.GetNamespace(), obj.GetName()).
			CheckAfter(10 * time.Second)
	}
	return lifecycle.Waiting("Pending", "waiting for `up` to write the rest of its files").CheckAfter(time.Second)
}

// hubOf returns a Spoke's Hub with the default add-ons, and the FleetConfig that the Hub comes from, if any.
func (l Loader) hubOf(ctx context.Context, spoke *fleetv1.Spoke) (*fleetv1.Hub, *fleetv1alpha1.FleetConfig, error) {
	hub := &fleetv1.Hub{}
	name := addon.HubOf(spoke)
	err := l.Cache.Get(ctx, name, hub, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		return nil, nil, lifecycle.Waiting("NoHub", "waiting for Hub %s to be created", name)
	}
	if err != nil {
		return nil, nil, err
	}
	if hub.Status.Delivery == "" || hub.Status.ObservedGeneration != hub.Generation {
		return nil, nil, lifecycle.Waiting(addon.ReasonHubNotReady, "waiting for Hub %s", name)
	}

	fleet, err := l.FleetOf(ctx, hub)
	if err != nil {
		return nil, nil, err
	}
	if fleet != nil && lifecycle.OwnedBy(spoke, fleet) {
		member := desired.MemberNamed(fleet, addon.ClusterName(spoke))
		if !equality.Semantic.DeepEqual(&member.SpokeCluster, &spoke.Spec.SpokeCluster) {
			return nil, nil, errIncomplete
		}
	}

	defaults, err := addon.ReadDefaults(ctx, l.Cache)
	if err != nil {
		return nil, nil, err
	}
	if isCatchingUp(defaults) {
		return nil, nil, lifecycle.Waiting(addon.ReasonHubNotReady, "waiting for Hub %s", addon.DefaultHub)
	}
	return addon.WithDefaults(hub, defaults), fleet, nil
}

// isCatchingUp is true if a Hub's revisions are from before its spec, and its controller is about to update them.
func isCatchingUp(hub *fleetv1.Hub) bool {
	isReconciled := hub.DeletionTimestamp == nil && !objectmeta.Paused(hub)
	return isReconciled && len(hub.Status.AddOns) > 0 && hub.Status.ObservedGeneration != hub.Generation
}

// FleetOf returns a Hub's FleetConfig, or an error until the Hub has that FleetConfig's latest settings. It returns nil
// if the Hub was written directly, or if the FleetConfig is invalid, paused or terminating and so no longer updates it.
func (l Loader) FleetOf(ctx context.Context, hub *fleetv1.Hub) (*fleetv1alpha1.FleetConfig, error) {
	if err := AwaitApply(hub); err != nil {
		return nil, err
	}
	owner := metav1.GetControllerOf(hub)
	if owner == nil {
		return nil, nil
	}

	fleet := &fleetv1alpha1.FleetConfig{}
	key := client.ObjectKey{Namespace: hub.Namespace, Name: owner.Name}
	if err := l.Cache.Get(ctx, key, fleet, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if fleet.UID != owner.UID {
		return nil, nil
	}
	if err := AwaitApply(fleet); err != nil {
		return nil, err
	}

	invalid := lifecycle.AssessConditions(fleet, fleet.Status.Conditions).Reason == addon.ReasonInvalid
	if invalid || fleet.DeletionTimestamp != nil || lifecycle.Paused(fleet.Status.Conditions) {
		return nil, nil
	}
	if !hasSettingsOf(hub, fleet) {
		return nil, errIncomplete
	}
	return fleet, nil
}

// matchingSettings remembers the specs that hasSettingsOf has found equal, since every Spoke asks about the same.
var matchingSettings = lru.New(1024)

func hasSettingsOf(hub *fleetv1.Hub, fleet *fleetv1alpha1.FleetConfig) bool {
	type spec struct {
		uid        types.UID
		generation int64
	}
	key := [2]spec{{hub.UID, hub.Generation}, {fleet.UID, fleet.Generation}}
	if _, known := matchingSettings.Get(key); known {
		return true
	}
	if !equality.Semantic.DeepEqual(&fleet.Spec.FleetSettings, &hub.Spec.FleetSettings) {
		return false
	}
	matchingSettings.Add(key, nil)
	return true
}

// errStale means that the cache is behind the API server. It catches up quickly.
var errStale = lifecycle.Waiting("Pending", "waiting for the rest of a change").CheckAfter(100 * time.Millisecond)

// Confirm returns nil if the inputs of a desired state are still current on the API server. Call it before each
// removal, because the cache may show one part of a change without the other.
func (l Loader) Confirm(ctx context.Context, cluster Cluster) error {
	// Read the labels first. If `up` has changed them, the objects read afterwards are newer or marked as applying.
	labels, err := l.Labels(ctx, l.Live, cluster.spoke)
	if err != nil {
		return err
	}
	if labels.Unknown != cluster.labels.Unknown || !maps.Equal(labels.Values, cluster.labels.Values) {
		return errStale
	}

	if cluster.fleet != nil {
		live, err := l.liveMetadata(ctx, fleetv1alpha1.GroupVersion.WithKind(desired.KindFleetConfig), cluster.fleet)
		if err != nil {
			return err
		}
		if live.Generation != cluster.fleet.Generation || metav1.HasAnnotation(live.ObjectMeta, objectmeta.Applying) {
			return errStale
		}
	}

	live, err := l.liveMetadata(ctx, fleetv1.GroupVersion.WithKind(desired.KindHub), cluster.Hub)
	if err != nil {
		return err
	}
	reconcilePending := lifecycle.Requested(cluster.Hub, cluster.Hub.Status.Status) && !objectmeta.Paused(cluster.Hub)
	if live.ResourceVersion != cluster.Hub.ResourceVersion || reconcilePending {
		return errStale
	}

	live, err = l.liveMetadata(ctx, fleetv1.GroupVersion.WithKind(desired.KindSpoke), cluster.spoke)
	if err != nil {
		return err
	}
	if live.Generation != cluster.spoke.Generation {
		return errStale
	}
	return nil
}

// ConfirmChoice is Confirm before an update of an add-on with values from Secrets or ConfigMaps. The cache may show a
// change of those without the change of the add-on that came with it, or the other way round.
func (l Loader) ConfirmChoice(
	ctx context.Context, cluster Cluster, wanted desired.AddOn, choice revision.Choice,
) error {
	sources := append(addon.Definitions{wanted.Definition}.Sources(), addon.SpokeSources(cluster.spoke)...)
	if len(sources) == 0 || wanted.Rollback.Revision != 0 {
		return nil
	}
	live, err := l.Library.Choose(lifecycle.WithoutCached(ctx), wanted, choice.Template)
	if err != nil {
		return err
	}
	if live.Values != choice.Values {
		return errStale
	}
	return l.Confirm(ctx, cluster)
}

// liveMetadata reads an object's metadata from the API server. The result is empty if the object is gone.
func (l Loader) liveMetadata(
	ctx context.Context, kind schema.GroupVersionKind, obj client.Object,
) (*metav1.PartialObjectMetadata, error) {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(kind)
	err := l.Live.Get(ctx, client.ObjectKeyFromObject(obj), live)
	return live, client.IgnoreNotFound(err)
}
