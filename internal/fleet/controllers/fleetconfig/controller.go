// Package fleetconfig expands a FleetConfig into one Hub and a Spoke for each cluster.
package fleetconfig

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

type fleetConfig = fleetv1alpha1.FleetConfig

type reconciler struct {
	hubID     string
	loader    inputs.Loader
	client    client.Client
	apiReader client.Reader
	batch     lifecycle.Batch
	checked   checkedSpokes
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, hubID string, loader inputs.Loader) (lifecycle.Checker, error) {
	r := &reconciler{hubID: hubID, loader: loader, client: mgr.GetClient(), apiReader: mgr.GetAPIReader()}
	r.batch = lifecycle.Batch{Min: 100 * time.Millisecond, PerCluster: 400 * time.Microsecond}
	loop := &lifecycle.Loop[*fleetConfig]{
		Object:   &fleetConfig{},
		List:     &fleetv1alpha1.FleetConfigList{},
		Status:   func(fleet *fleetConfig) *apimeta.Status { return &fleet.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		Conclude: func(fleet *fleetConfig, outcome lifecycle.Outcome) {
			fleet.Status.Phase = addon.Phase(fleet, outcome, fleetv1.PhaseInitializing)
		},
	}

	enqueueFleets := handler.EnqueueRequestsFromMapFunc(r.affectedFleets)
	onProgress := loop.OnProgress(r.affectedFleets, r.batch.Delay)
	isImported := predicate.NewPredicateFuncs(func(secret client.Object) bool {
		return secret.GetLabels()[objectmeta.Imported] != ""
	})
	controller := loop.Builder(mgr, "fleetconfig", 4)
	if loader.HasClusterAPI {
		controller.Watches(&clusterv1.Cluster{}, onProgress, builder.WithPredicates(lifecycle.IntentChanged))
	}
	return loop, controller.
		Watches(&corev1.Secret{}, onProgress, builder.WithPredicates(isImported)).
		Watches(&fleetv1.Hub{}, enqueueFleets).
		Watches(&fleetv1.Spoke{}, onProgress).
		Complete(loop)
}

// affectedFleets returns every FleetConfig in the object's namespace, not only its owner, because one fleet may be
// waiting for a name that another releases. The default Hub affects all namespaces.
func (r *reconciler) affectedFleets(ctx context.Context, changed client.Object) []ctrl.Request {
	fleets := &fleetv1alpha1.FleetConfigList{}
	if client.ObjectKeyFromObject(changed) == addon.DefaultHub {
		return lifecycle.Requests(ctx, r.client, fleets)
	}
	return lifecycle.Requests(ctx, r.client, fleets, client.InNamespace(changed.GetNamespace()))
}

// sync validates the fleet, writes its Hub and Spokes, and sums up their status.
func (r *reconciler) sync(ctx context.Context, fleet *fleetConfig) (lifecycle.Outcome, error) {
	if err := inputs.AwaitApply(fleet); err != nil {
		return lifecycle.Outcome{}, err
	}
	defaults, err := addon.ReadDefaults(ctx, r.client)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	defaultAddOns, _ := addon.DefinedIn(defaults.Spec.FleetSettings)
	if err := addon.CheckFleet(fleet.Spec, defaultAddOns).Stall(); err != nil {
		return lifecycle.Outcome{}, err
	}

	fleets, err := r.loader.Fleets(ctx, r.client)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	candidates, found := fleets.Candidates[fleet.Namespace]
	if !found && fleet.Spec.SpokeSelector != nil {
		return lifecycle.Outcome{}, lifecycle.ErrUndecided // The fleet has just changed, and is reconciled again.
	}
	members := desired.Members(fleet, candidates)
	r.batch.SetClusters(client.ObjectKeyFromObject(fleet), len(members))
	names := desired.SpokeNames(fleets, fleet, members)

	hub, err := r.ensureHub(ctx, fleet)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	// Prune first, so that a renamed spoke finds the terminating Spoke whose add-ons it takes over.
	leaving, err := r.pruneSpokes(ctx, r.client, fleet, members)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	joining, err := r.ensureSpokes(ctx, expansion{
		fleet:    fleet,
		hub:      addon.WithDefaults(hub, defaults),
		names:    names,
		existing: fleets.Spokes,
		version:  inputVersion(fleet, hub, defaults),
	}, members)
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	hubOutcome := lifecycle.Assess(hub, hub.Status.Status)
	outcomes := slices.Concat([]lifecycle.Outcome{hubOutcome}, joining, leaving)
	ready := lifecycle.Ready(lifecycle.Count(len(members), "cluster") + " ready")
	return ready, lifecycle.Worst(addon.LongWaitsLast(outcomes))
}

// finalize deletes the fleet's Spokes and, once they are gone, its Hub.
func (r *reconciler) finalize(ctx context.Context, fleet *fleetConfig) error {
	leaving, err := r.pruneSpokes(ctx, r.apiReader, fleet, nil)
	if err != nil {
		return err
	}
	if len(leaving) > 0 {
		return lifecycle.Worst(leaving)
	}
	r.checked.replace(fleet.UID, nil)
	r.batch.SetClusters(client.ObjectKeyFromObject(fleet), 0)
	return r.deleteHub(ctx, fleet)
}
