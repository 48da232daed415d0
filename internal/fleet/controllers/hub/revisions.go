package hub

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func (r *reconciler) ownTemplates(
	ctx context.Context, reader client.Reader, hub *fleetv1.Hub,
) ([]addonv1alpha1.AddOnTemplate, error) {
	var templates addonv1alpha1.AddOnTemplateList
	err := reader.List(ctx, &templates, r.ownedBy(hub))
	return templates.Items, err
}

// knownRevisions returns the last good revision of each version. Revisions from the status come first, and so take
// precedence. The templates cover a status that was lost, or was not written before a crash.
func (r *reconciler) knownRevisions(
	ctx context.Context, hub *fleetv1.Hub, templates []addonv1alpha1.AddOnTemplate,
) ([]fleetv1.AddOnRevision, error) {
	inHistory, err := r.templatesInHistory(ctx, hub)
	if err != nil {
		return nil, err
	}
	newestFirst := slices.SortedFunc(slices.Values(templates), func(a, b addonv1alpha1.AddOnTemplate) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
	known := slices.Clone(hub.Status.AddOns)
	for _, template := range newestFirst {
		assigned, err := r.isAssigned(ctx, template.Name)
		if err != nil {
			return nil, err
		}
		// A template that is kept only for a rollback says nothing about the current definitions.
		if assigned || !inHistory.Has(template.Name) {
			known = append(known, addon.RevisionOf(&template))
		}
	}
	return known, nil
}

// checkRemovals refuses a spec that removes an add-on definition which a Spoke still enables.
func (r *reconciler) checkRemovals(ctx context.Context, hub *fleetv1.Hub, known []fleetv1.AddOnRevision) error {
	spokes, err := r.spokesOf(ctx, hub)
	if err != nil {
		return err
	}

	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for i := range spokes {
		spoke := &spokes[i]
		// A FleetConfig has validated its own Spokes, and is about to update them.
		if !spoke.DeletionTimestamp.IsZero() || haveSameController(hub, spoke) {
			continue
		}
		for _, entry := range spoke.Spec.AddOns {
			_, defined := definitions.Find(addon.Name(entry), entry.Version)
			if !defined && hasRevision(known, entry) {
				return lifecycle.Stalled("DefinitionInUse",
					"add-on %s cannot be removed while Spoke %s/%s enables it; disable it there first, or put it back",
					strings.TrimSpace(addon.Name(entry)+" "+entry.Version), spoke.Namespace, spoke.Name)
			}
		}
	}
	return nil
}

func haveSameController(a, b metav1.Object) bool {
	ownerA := metav1.GetControllerOf(a)
	ownerB := metav1.GetControllerOf(b)
	return ownerA != nil && ownerB != nil && ownerA.UID == ownerB.UID
}

func hasRevision(revisions []fleetv1.AddOnRevision, entry fleetv1.SpokeAddOn) bool {
	return slices.ContainsFunc(revisions, func(revision fleetv1.AddOnRevision) bool {
		return revision.Name == addon.Name(entry) && (entry.Version == "" || entry.Version == revision.Version)
	})
}

func enablesAny(spoke fleetv1.Spoke, revisions []fleetv1.AddOnRevision) bool {
	for _, revision := range revisions {
		for _, entry := range spoke.Spec.AddOns {
			if addon.Name(entry) == revision.Name {
				return true
			}
		}
	}
	return false
}

// spokesOf returns the Spokes that use a Hub, sorted by name. They are the cache's own objects: do not modify them.
func (r *reconciler) spokesOf(ctx context.Context, hub *fleetv1.Hub) ([]fleetv1.Spoke, error) {
	var spokes fleetv1.SpokeList
	key := client.ObjectKeyFromObject(hub)
	options := []client.ListOption{client.UnsafeDisableDeepCopy}
	if key != addon.DefaultHub {
		options = append(options, client.MatchingFields{addon.ByHub: key.String()})
	}
	if err := r.client.List(ctx, &spokes, options...); err != nil {
		return nil, err
	}

	spokes.Items = slices.DeleteFunc(spokes.Items, func(spoke fleetv1.Spoke) bool {
		return len(r.Tenancy.CheckSpoke(&spoke)) > 0
	})
	if key == addon.DefaultHub {
		spokes.Items = slices.DeleteFunc(spokes.Items, func(spoke fleetv1.Spoke) bool {
			return !enablesAny(spoke, hub.Status.AddOns)
		})
	}
	slices.SortFunc(spokes.Items, func(a, b fleetv1.Spoke) int { return strings.Compare(a.Name, b.Name) })
	return spokes.Items, nil
}
