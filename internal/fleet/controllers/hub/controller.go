// Package hub turns a Hub's add-on definitions into stored bundles, AddOnTemplates and ClusterManagementAddOns.
package hub

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/hubaddon"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Options configure the controller.
type Options struct {
	HubID string
	// RefreshInterval is how often a source whose content may change is fetched again.
	RefreshInterval time.Duration
	// NoLoopbackSources forbids fetching add-ons from the manager's own loopback addresses.
	NoLoopbackSources bool
	OCM               *klusterlet.Hub
	Library           *revision.Library
	// NoKlusterlet, if set, is the reason why Klusterlet delivery is unavailable on this hub.
	NoKlusterlet string
	Tenancy      tenancy.Policy
}

type reconciler struct {
	Options
	client    client.Client
	apiReader client.Reader
	events    events.EventRecorder
	waker     *lifecycle.Waker
	fetcher   *source.Fetcher
	batch     lifecycle.Batch

	hubAddOnFiles hubaddon.Fetcher
	// managerContext bounds the fetches, which outlive a reconcile.
	managerContext context.Context //nolint:containedctx // It is the manager's lifetime.
}

// Setup adds the controller to mgr, which must have the indexes of package addon.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) (lifecycle.Checker, error) {
	r := &reconciler{
		Options:        options,
		client:         mgr.GetClient(),
		apiReader:      mgr.GetAPIReader(),
		events:         mgr.GetEventRecorder("slipway"),
		waker:          &lifecycle.Waker{},
		fetcher:        source.NewFetcher(options.RefreshInterval),
		batch:          lifecycle.Batch{PerCluster: time.Millisecond},
		managerContext: ctx,
	}
	loop := &lifecycle.Loop[*fleetv1.Hub]{
		Object:   &fleetv1.Hub{},
		List:     &fleetv1.HubList{},
		Status:   func(hub *fleetv1.Hub) *apimeta.Status { return &hub.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		Conclude: func(hub *fleetv1.Hub, outcome lifecycle.Outcome) {
			hub.Status.Phase = addon.Phase(hub, outcome, fleetv1.PhaseInitializing)
		},
	}

	// There are few Hubs, and one may be waiting for an add-on name that another releases.
	allHubs := func(ctx context.Context, _ client.Object) []ctrl.Request {
		return lifecycle.Requests(ctx, r.client, &fleetv1.HubList{})
	}
	everyHub := handler.EnqueueRequestsFromMapFunc(allHubs)
	everyHubLater := lifecycle.EnqueueAfter(allHubs, r.batch.Delay)
	onSpecOrLabels := builder.WithPredicates(
		predicate.Or(predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{}),
	)
	onSpec := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return loop, loop.Builder(mgr, "hub", 4).
		Watches(&addonv1alpha1.ClusterManagementAddOn{}, everyHub, onSpecOrLabels).
		Watches(&fleetv1.Hub{}, everyHub, onSpec).
		Watches(&addonv1alpha1.AddOnTemplate{}, everyHub, builder.WithPredicates(isRevision)).
		Watches(&addonv1alpha1.ManagedClusterAddOn{}, everyHubLater, builder.WithPredicates(mayFreeTemplate)).
		Watches(&fleetv1.Spoke{}, everyHubLater, onSpec).
		Watches(&fleetv1.AddOnHistory{}, everyHub, builder.WithPredicates(dropsRevision)).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.hubsUsingSecret)).
		WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.hubsUsingConfigMap)).
		WatchesRawSource(r.waker).
		Complete(loop)
}

// sync sets up the delivery, stores a revision of each add-on, and deletes the revisions that are no longer used.
func (r *reconciler) sync(ctx context.Context, hub *fleetv1.Hub) (lifecycle.Outcome, error) {
	if err := inputs.AwaitApply(hub); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.Tenancy.CheckHub(hub).Stall(); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.chooseDelivery(ctx, hub); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.validate(ctx, hub); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.ensureClusterManager(ctx, hub); err != nil {
		return lifecycle.Outcome{}, err
	}

	templates, err := r.ownTemplates(ctx, r.client, hub)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	known, err := r.knownRevisions(ctx, hub, templates)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.checkRemovals(ctx, hub, known); err != nil {
		return lifecycle.Outcome{}, err
	}
	outcomes, err := r.publishAll(ctx, hub, known)
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	if _, err := r.collectGarbage(ctx, hub, templates); err != nil {
		return lifecycle.Outcome{}, err
	}

	// Last, so that a hub add-on holds up no other add-on.
	hubAddOnErr := r.syncHubAddOns(ctx, hub, false)
	outcome, err := summarize(hub, outcomes)
	return outcome, lifecycle.WorstError(err, hubAddOnErr)
}

func (r *reconciler) validate(ctx context.Context, hub *fleetv1.Hub) error {
	defaults, err := addon.ReadDefaults(ctx, r.client)
	if err != nil {
		return err
	}
	defaultAddOns, _ := addon.DefinedIn(defaults.Spec.FleetSettings)
	return addon.CheckHub(hub.Spec, defaultAddOns).Stall()
}

// ownedBy selects the objects that were created for a Hub.
func (r *reconciler) ownedBy(hub *fleetv1.Hub) client.MatchingLabels {
	return objectmeta.OwnerFor(r.HubID, hub).Labels()
}
