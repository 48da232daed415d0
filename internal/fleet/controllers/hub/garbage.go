package hub

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// uploadGrace is how long an unused bundle is kept, because the object that refers to it may not be applied yet.
const uploadGrace = 10 * time.Minute

// collectGarbage deletes the AddOnTemplates, ClusterManagementAddOns and bundles that are no longer used.
// It returns the add-ons for which a cluster is still assigned a revision that is no longer in the Hub's status.
func (r *reconciler) collectGarbage(
	ctx context.Context, hub *fleetv1.Hub, templates []addonv1alpha1.AddOnTemplate,
) ([]string, error) {
	inHistory, err := r.templatesInHistory(ctx, hub)
	if err != nil {
		return nil, err
	}
	assigned := sets.New[string]()
	var unused []*addonv1alpha1.AddOnTemplate
	keptBundles := sets.New[bundle.Digest]()
	for i := range templates {
		template := &templates[i]
		if isCurrent(hub, template.Name) {
			continue
		}

		isAssigned, err := r.isAssigned(ctx, template.Name)
		if err != nil {
			return nil, err
		}
		if isAssigned {
			assigned.Insert(template.Spec.AddonName)
		}
		if isAssigned || inHistory.Has(template.Name) {
			keptBundles.Insert(bundle.Digest(template.Annotations[addon.BundleAnnotation]))
		} else {
			unused = append(unused, template)
		}
	}

	// Delete the bundles first: once its template is gone, a bundle looks like a fresh upload.
	if err := r.deleteUnusedBundles(ctx, hub, unused, keptBundles); err != nil {
		return nil, err
	}
	for _, template := range unused {
		if err := lifecycle.Delete(ctx, r.client, template); err != nil {
			return nil, err
		}
		r.Library.Forget(template.Name)
	}
	return sets.List(assigned), r.deleteUnusedRegistrations(ctx, hub, assigned)
}

func (r *reconciler) isAssigned(ctx context.Context, template string) (bool, error) {
	var users addonv1alpha1.ManagedClusterAddOnList
	byTemplate := client.MatchingFields{addon.ByTemplate: template}
	err := r.client.List(ctx, &users, byTemplate, client.Limit(1), client.UnsafeDisableDeepCopy)
	return len(users.Items) > 0, err
}

// templatesInHistory returns the templates to which the Hub's add-ons can be rolled back.
func (r *reconciler) templatesInHistory(ctx context.Context, hub *fleetv1.Hub) (sets.Set[string], error) {
	var records fleetv1.AddOnHistoryList
	inNamespace := client.InNamespace(hub.Namespace)
	if err := r.client.List(ctx, &records, inNamespace, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}

	names := sets.New[string]()
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for i := range records.Items {
		if _, defined := definitions.Find(records.Items[i].Name, ""); !defined || hub.DeletionTimestamp != nil {
			continue
		}
		for _, entry := range records.Items[i].Status.Revisions {
			names.Insert(entry.Templates...)
		}
	}
	return names, nil
}

// readerFor returns the cache, or the API server for a terminating Hub, which would leak what the cache misses.
func (r *reconciler) readerFor(hub *fleetv1.Hub) client.Reader {
	if hub.DeletionTimestamp.IsZero() {
		return r.client
	}
	return r.apiReader
}

// deleteUnusedRegistrations deletes the ClusterManagementAddOn of each add-on that is neither defined nor assigned.
func (r *reconciler) deleteUnusedRegistrations(ctx context.Context, hub *fleetv1.Hub, assigned sets.Set[string]) error {
	var registered addonv1alpha1.ClusterManagementAddOnList
	if err := r.readerFor(hub).List(ctx, &registered, r.ownedBy(hub)); err != nil {
		return err
	}

	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for i := range registered.Items {
		name := registered.Items[i].Name
		_, defined := definitions.Find(name, "")
		if assigned.Has(name) || (defined && hub.DeletionTimestamp.IsZero()) {
			continue
		}
		if err := lifecycle.Delete(ctx, r.client, &registered.Items[i]); err != nil {
			return err
		}
	}
	return nil
}

// deleteUnusedBundles searches for the users of a bundle only if it is not among kept, since that reads every Spoke.
func (r *reconciler) deleteUnusedBundles(
	ctx context.Context, hub *fleetv1.Hub, unused []*addonv1alpha1.AddOnTemplate, kept sets.Set[bundle.Digest],
) error {
	unusedTemplates := sets.New[types.UID]()
	freed := sets.New[bundle.Digest]()
	for _, template := range unused {
		unusedTemplates.Insert(template.UID)
		freed.Insert(bundle.Digest(template.Annotations[addon.BundleAnnotation]))
	}

	var secrets corev1.SecretList
	err := r.readerFor(hub).List(ctx, &secrets, client.InNamespace(hub.Namespace), client.HasLabels{bundle.Label})
	if err != nil {
		return err
	}
	candidates := slices.DeleteFunc(secrets.Items, func(secret corev1.Secret) bool {
		return keepsBundle(hub, &secret, kept, freed)
	})
	if len(candidates) == 0 {
		return nil
	}

	used, err := r.bundlesInUse(ctx, hub.Namespace, unusedTemplates)
	if err != nil {
		return err
	}
	for i := range candidates {
		if used.Has(bundle.DigestOf(&candidates[i])) {
			continue
		}
		if err := lifecycle.Delete(ctx, r.client, &candidates[i]); err != nil {
			return err
		}
	}
	return nil
}

// keepsBundle reports whether a Secret is kept without a search for its users: it is not a bundle, belongs to a
// revision that stays, or is a fresh upload. kept and freed hold the bundles of the earlier templates that stay, and
// of those that are being deleted.
func keepsBundle(hub *fleetv1.Hub, secret *corev1.Secret, kept, freed sets.Set[bundle.Digest]) bool {
	digest := bundle.DigestOf(secret)
	isCurrent := slices.ContainsFunc(hub.Status.AddOns, func(revision fleetv1.AddOnRevision) bool {
		return revision.Bundle == string(digest)
	})
	isRecent := time.Since(secret.CreationTimestamp.Time) < uploadGrace
	isFreshUpload := isRecent && !freed.Has(digest) && hub.DeletionTimestamp.IsZero()
	return isCurrent || kept.Has(digest) || isFreshUpload || secret.Type != bundle.SecretType
}

// bundlesInUse reads past the cache, because the hub cannot recreate an uploaded bundle that it deletes by mistake.
func (r *reconciler) bundlesInUse(
	ctx context.Context, namespace string, unusedTemplates sets.Set[types.UID],
) (sets.Set[bundle.Digest], error) {
	// List in the order in which a reference is passed on, from the FleetConfig to the template, so as to miss none.
	var fleets fleetv1alpha1.FleetConfigList
	if err := r.apiReader.List(ctx, &fleets, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var hubs fleetv1.HubList
	if err := r.apiReader.List(ctx, &hubs, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var spokes fleetv1.SpokeList
	if err := r.apiReader.List(ctx, &spokes); err != nil {
		return nil, err
	}
	var templates addonv1alpha1.AddOnTemplateList
	err := r.apiReader.List(ctx, &templates, client.MatchingLabels{objectmeta.OwnerNamespace: namespace})
	if err != nil {
		return nil, err
	}

	used := sets.New[bundle.Digest]()
	for i := range fleets.Items {
		fleet := &fleets.Items[i]
		used.Insert(uploadedBundles(fleet, definedSources(fleet.Spec.FleetSettings))...)
		for _, spoke := range fleet.Spec.Spokes {
			used.Insert(uploadedBundles(fleet, entrySources(spoke.SpokeCluster))...)
		}
	}
	for i := range spokes.Items {
		if spoke := &spokes.Items[i]; addon.HubOf(spoke).Namespace == namespace {
			used.Insert(uploadedBundles(spoke, entrySources(spoke.Spec.SpokeCluster))...)
		}
	}
	for i := range hubs.Items {
		used.Insert(uploadedBundles(&hubs.Items[i], definedSources(hubs.Items[i].Spec.FleetSettings))...)
	}
	for _, template := range templates.Items {
		if !unusedTemplates.Has(template.UID) {
			used.Insert(bundle.Digest(template.Annotations[addon.BundleAnnotation]))
		}
	}
	return used, nil
}

// uploadedBundles returns the bundles among the sources that an object names. A terminating owner needs none.
func uploadedBundles(owner metav1.Object, sources []string) []bundle.Digest {
	if !owner.GetDeletionTimestamp().IsZero() {
		return nil
	}

	var digests []bundle.Digest
	for _, text := range sources {
		kind, digest := source.Classify(text)
		if kind == source.Stored {
			digests = append(digests, bundle.Digest(digest))
		}
	}
	return digests
}

func definedSources(settings fleetv1.FleetSettings) []string {
	var sources []string
	definitions, _ := addon.DefinedIn(settings)
	for _, definition := range definitions {
		sources = append(sources, addon.SourceText(definition))
		for _, override := range definition.Overrides {
			sources = append(sources, override.Manifests)
		}
	}
	return sources
}

func entrySources(spoke fleetv1.SpokeCluster) []string {
	var sources []string
	for _, entry := range spoke.AddOns {
		sources = append(sources, entry.Manifests)
	}
	return sources
}
