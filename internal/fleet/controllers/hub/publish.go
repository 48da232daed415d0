package hub

import (
	"context"
	"time"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const reasonOutage = "SourceOutage"

// publishAll stores a revision of each add-on and lists the revisions in the status. An add-on that fails keeps its
// last good revision, and does not block the others.
func (r *reconciler) publishAll(
	ctx context.Context, hub *fleetv1.Hub, known []fleetv1.AddOnRevision,
) ([]lifecycle.Outcome, error) {
	variants, err := r.variantsOf(ctx, hub)
	if err != nil {
		return nil, err
	}

	resolver := r.resolver(hub)
	var revisions []fleetv1.AddOnRevision
	var outcomes []lifecycle.Outcome
	for _, variant := range variants {
		current, _ := variant.Revision(known)
		current.Outdated = true

		outcome, err := r.publish(ctx, hub, resolver, variant, &current)
		if err != nil {
			var expected bool
			outcome, expected = lifecycle.OutcomeOf(err)
			if !expected {
				return nil, err
			}
		}

		outcomes = append(outcomes, outcome.Of("add-on "+variant.Name))
		if current.Template != "" {
			revisions = append(revisions, current)
		}
	}

	hub.Status.AddOns = revisions
	return outcomes, nil
}

// variantsOf returns each definition, and the other chart versions and manifests that overrides and Spokes ask for.
func (r *reconciler) variantsOf(ctx context.Context, hub *fleetv1.Hub) ([]addon.Variant, error) {
	spokes, err := r.spokesOf(ctx, hub)
	if err != nil {
		return nil, err
	}
	r.batch.SetClusters(client.ObjectKeyFromObject(hub), len(spokes))

	var entries []fleetv1.SpokeAddOn
	for i := range spokes {
		if spokes[i].DeletionTimestamp.IsZero() {
			entries = append(entries, r.Tenancy.EntriesFor(client.ObjectKeyFromObject(hub), &spokes[i])...)
		}
	}

	var variants []addon.Variant
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for _, definition := range definitions {
		variants = append(variants, definitions.Variants(definition, entries)...)
	}
	return variants, nil
}

// publish stores the add-on's new revision. It updates current only after everything the revision needs is stored.
func (r *reconciler) publish(
	ctx context.Context,
	hub *fleetv1.Hub,
	resolver revision.Resolver,
	variant addon.Variant,
	current *fleetv1.AddOnRevision,
) (lifecycle.Outcome, error) {
	definition := variant.AddOn
	if err := r.checkName(ctx, hub, definition.Name); err != nil {
		return lifecycle.Outcome{}, err
	}
	found, err := resolver.Resolve(ctx, variant, *current)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.store(ctx, hub, definition, found); err != nil {
		return lifecycle.Outcome{}, err
	}
	*current = found.AddOnRevision

	outcome := lifecycle.Ready("stored")
	outcome.After = found.Refresh
	if found.Outage != nil {
		outcome.Reason = reasonOutage
		outcome.Message = found.Outage.Error()
	}
	if variant.Key != "" {
		return outcome, nil
	}
	return outcome, r.awaitPlacement(ctx, hub, definition)
}

// resolver fetches in the background, so that no reconcile waits for a source.
func (r *reconciler) resolver(hub *fleetv1.Hub) revision.Resolver {
	key := client.ObjectKeyFromObject(hub)
	began := time.Now()
	fetch := func(request source.Request) source.Result {
		request.ListedAfter = began
		request.NoLoopback = r.NoLoopbackSources
		return r.fetcher.Get(r.managerContext, request, source.Subscriber{
			Name:    key.String(),
			Refresh: lifecycle.Requested(hub, hub.Status.Status),
			Wake:    func() { r.waker.Wake(ctrl.Request{NamespacedName: key}) },
		})
	}
	return revision.Resolver{Library: r.Library, Namespace: hub.Namespace, Fetch: fetch}
}

// checkName refuses an add-on name that another Hub or another tool has registered.
func (r *reconciler) checkName(ctx context.Context, hub *fleetv1.Hub, name string) error {
	var registered addonv1alpha1.ClusterManagementAddOn
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, &registered); err != nil {
		return client.IgnoreNotFound(err)
	}
	return r.checkOwner(hub, "ClusterManagementAddOn", &registered)
}

func (r *reconciler) checkOwner(hub *fleetv1.Hub, kind string, obj client.Object) error {
	owner := objectmeta.OwnerOf(obj)
	switch {
	case !lifecycle.Exists(obj), owner == objectmeta.OwnerFor(r.HubID, hub):
		return nil
	case owner.HubID == r.HubID:
		return lifecycle.Stalled("NameTaken", "its name belongs to Hub %s; rename it, or remove it there", owner.Key())
	}
	return lifecycle.Stalled("NameTaken",
		"%s %s exists, and this hub did not create it; rename the add-on, or delete that", kind, obj.GetName())
}
