package fleetconfig

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// deleteHub returns nil once the fleet's Hub is gone.
func (r *reconciler) deleteHub(ctx context.Context, fleet *fleetConfig) error {
	hub := &fleetv1.Hub{}
	if err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(fleet), hub); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !lifecycle.OwnedBy(hub, fleet) {
		return nil
	}

	if err := r.copyDeletionPolicy(ctx, fleet, hub); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := lifecycle.Delete(ctx, r.client, hub); err != nil {
		return err
	}
	return lifecycle.Worst([]lifecycle.Outcome{lifecycle.Terminating(hub, hub.Status.Conditions).Of("its Hub")})
}

func (r *reconciler) copyDeletionPolicy(ctx context.Context, fleet *fleetConfig, child client.Object) error {
	return lifecycle.Patch(ctx, r.client, child, func() {
		lifecycle.CopyMetadata(child, nil, objectmeta.DeletionAnnotations(fleet))
	})
}

// pruneSpokes deletes the fleet's Spokes that are not in keep, and returns an outcome for each of them.
func (r *reconciler) pruneSpokes(
	ctx context.Context, reader client.Reader, fleet *fleetConfig, keep []fleetv1alpha1.FleetSpoke,
) ([]lifecycle.Outcome, error) {
	var spokes fleetv1.SpokeList
	owned := client.MatchingLabels(objectmeta.OwnerFor(r.hubID, fleet).Labels())
	err := reader.List(ctx, &spokes, client.InNamespace(fleet.Namespace), owned, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}

	kept := sets.New[string]()
	for _, entry := range keep {
		kept.Insert(entry.Name)
	}
	var dropped []*fleetv1.Spoke
	for i := range spokes.Items {
		spoke := &spokes.Items[i]
		if !kept.Has(addon.ClusterName(spoke)) && lifecycle.OwnedBy(spoke, fleet) {
			dropped = append(dropped, spoke.DeepCopy())
		}
	}
	slices.SortFunc(dropped, func(a, b *fleetv1.Spoke) int { return strings.Compare(a.Name, b.Name) })

	var leaving []lifecycle.Outcome
	for _, spoke := range dropped {
		outcome, err := r.deleteSpoke(ctx, fleet, spoke)
		if err != nil {
			return nil, err
		}
		leaving = append(leaving, outcome.Of("spoke "+spoke.Name))
	}
	return leaving, nil
}

func (r *reconciler) deleteSpoke(
	ctx context.Context, fleet *fleetConfig, spoke *fleetv1.Spoke,
) (lifecycle.Outcome, error) {
	// A deletion cannot be undone, so none starts during a pause, in which the user may still correct a mistake.
	if objectmeta.Paused(spoke) && spoke.DeletionTimestamp.IsZero() {
		return lifecycle.PausedBy("the annotation " + objectmeta.Pause), nil
	}
	if spoke.DeletionTimestamp.IsZero() && fleet.DeletionTimestamp.IsZero() {
		kept, err := r.reasonToKeep(ctx, fleet, spoke)
		if err != nil || kept != (lifecycle.Outcome{}) {
			return kept, err
		}
	}

	if err := r.copyDeletionPolicy(ctx, fleet, spoke); err != nil {
		return lifecycle.Terminating(spoke, spoke.Status.Conditions), client.IgnoreNotFound(err)
	}
	err := lifecycle.Delete(ctx, r.client, spoke)
	return lifecycle.Terminating(spoke, spoke.Status.Conditions), err
}

// reasonToKeep says why a Spoke must not be deleted yet. It is zero if the Spoke has certainly left the fleet.
func (r *reconciler) reasonToKeep(
	ctx context.Context, fleet *fleetConfig, spoke *fleetv1.Spoke,
) (lifecycle.Outcome, error) {
	member, err := r.confirmMember(ctx, fleet, addon.ClusterName(spoke))
	if err != nil || member {
		return lifecycle.NotObserved, err
	}
	selected := desired.MemberNamed(fleet, addon.ClusterName(spoke))
	matchesSelected := equality.Semantic.DeepEqual(&selected.SpokeCluster, &spoke.Spec.SpokeCluster)
	if fleet.Spec.SpokeSelector == nil || !matchesSelected {
		return lifecycle.Outcome{}, nil
	}

	// A kubeconfig without its Cluster means that a restore is under way. If both are missing, the cluster is gone.
	labels, err := r.loader.Labels(ctx, r.apiReader, spoke)
	if err != nil || !labels.Unknown {
		return lifecycle.Outcome{}, err
	}
	kubeconfig := addon.ClusterKubeconfig(spoke.Namespace, selected.Name)
	err = r.apiReader.Get(ctx, kubeconfig.Secret, &corev1.Secret{})
	if err != nil {
		return lifecycle.Outcome{}, client.IgnoreNotFound(err)
	}
	waiting := desired.ErrLabelsUnknown.Outcome
	waiting.After = 5 * time.Second
	return waiting, nil
}

// confirmMember asks the API server whether a spoke is in the fleet, since the cache may show half of a change.
func (r *reconciler) confirmMember(ctx context.Context, fleet *fleetConfig, name string) (bool, error) {
	var candidates desired.Candidates
	if fleet.Spec.SpokeSelector != nil {
		var err error
		candidates, err = r.loader.Candidates(ctx, r.apiReader, fleet.Namespace)
		if err != nil {
			return false, err
		}
	}

	// Read the FleetConfig after the cluster labels. If `up` has changed the labels, the FleetConfig then has the
	// applying annotation or a newer generation.
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(fleetv1alpha1.GroupVersion.WithKind(desired.KindFleetConfig))
	if err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(fleet), live); err != nil {
		return false, err
	}
	if live.Generation != fleet.Generation || metav1.HasAnnotation(live.ObjectMeta, objectmeta.Applying) {
		return false, lifecycle.ErrUndecided // The change triggers a reconcile when it reaches the cache.
	}

	named := func(member fleetv1alpha1.FleetSpoke) bool { return member.Name == name }
	return slices.ContainsFunc(desired.Members(fleet, candidates), named), nil
}

// clearOneTime removes the annotations of a one-time --orphan or --force from a Spoke that is wanted again.
func (r *reconciler) clearOneTime(ctx context.Context, fleet *fleetConfig, spoke *fleetv1.Spoke) error {
	stays, err := r.confirmMember(ctx, fleet, addon.ClusterName(spoke))
	if err != nil || !stays {
		return err
	}
	return lifecycle.Patch(ctx, r.client, spoke, func() { objectmeta.ClearOneTime(spoke) })
}
