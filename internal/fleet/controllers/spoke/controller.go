// Package spoke joins a cluster to its Hub: it records the cluster and its add-ons as Open Cluster Management
// objects, and keeps the connection through which they are delivered.
package spoke

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/foreign"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Delivery is what this controller needs from the controller that applies its ManagedClusterAddOns.
type Delivery interface {
	// Installed returns the Hub's add-ons that are in the cluster's inventory. Each maps to its revision if that
	// revision is fully applied.
	Installed(
		ctx context.Context, cluster string, session *remote.Session, hub types.NamespacedName,
	) (map[string]string, error)
	// Pending returns the deletion for which an add-on awaits approval. It is nil if there is none, and just after
	// a restart.
	Pending(cluster, addOn string) *fleetv1.PendingDeletion
	// OnChange sets the function that is called when Pending or Installed may have something new for a cluster.
	OnChange(changed func(cluster string))
}

// Options configure the controller.
type Options struct {
	HubID    string
	Clusters *remote.Registry
	Replica  *shard.Replica
	Loader   inputs.Loader
	Delivery Delivery
	OCM      *klusterlet.Hub
	// NoKlusterlet is true if Klusterlet delivery is turned off.
	NoKlusterlet bool
	// NoClusterAPI is true if Cluster API is not installed.
	NoClusterAPI bool
}

type reconciler struct {
	Options
	client    client.Client
	apiReader client.Reader
	// inCluster is the manager's own config, for a spoke that is the hub itself.
	inCluster      *rest.Config
	foreignObjects foreign.Finder
	events         events.EventRecorder
}

// Setup adds the controller to mgr, which must have the indexes of package addon.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) (lifecycle.Checker, error) {
	foreignObjects, err := foreign.NewFinder(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	if err := addIndexes(ctx, mgr); err != nil {
		return nil, err
	}
	if err := setupInUseFinalizer(mgr, options); err != nil {
		return nil, err
	}

	r := &reconciler{
		Options:        options,
		client:         mgr.GetClient(),
		apiReader:      mgr.GetAPIReader(),
		inCluster:      mgr.GetConfig(),
		foreignObjects: foreignObjects,
		events:         mgr.GetEventRecorder("slipway"),
	}
	loop := &lifecycle.Loop[*fleetv1.Spoke]{
		Object:       &fleetv1.Spoke{},
		List:         &fleetv1.SpokeList{},
		Status:       func(spoke *fleetv1.Spoke) *apimeta.Status { return &spoke.Status.Status },
		Sync:         r.sync,
		Finalize:     r.finalize,
		Ignore:       func(spoke *fleetv1.Spoke) bool { return !options.Replica.Serves(spoke.Name) },
		EveryReplica: true,
		Conclude: func(spoke *fleetv1.Spoke, outcome lifecycle.Outcome) {
			spoke.Status.Phase = addon.Phase(spoke, outcome, fleetv1.PhaseJoining)
		},
	}
	controller := loop.Builder(mgr, "spoke", 16)
	r.addWatches(ctx, controller, loop)
	clusterOf := func(request ctrl.Request) string { return request.Name }
	return loop, controller.Complete(options.Replica.Track(loop, clusterOf))
}

// sync registers the cluster, connects to it, joins its agent if it has one, and syncs its add-ons.
func (r *reconciler) sync(ctx context.Context, spoke *fleetv1.Spoke) (lifecycle.Outcome, error) {
	// A problem with the inputs is reported only after connecting, so that a joined cluster stays monitored.
	state, inputErr := r.loadInputs(ctx, spoke)

	managed, creds, err := r.observe(ctx, spoke)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.checkCanRegister(spoke, state.Hub, managed, inputErr); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.ensureManagedCluster(ctx, spoke, state.Hub, managed, creds); err != nil {
		return lifecycle.Outcome{}, err
	}

	cluster, err := r.connect(ctx, spoke, managed, creds)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if inputErr != nil {
		return lifecycle.Outcome{}, inputErr
	}

	joinErr := r.join(
		ctx,
		klusterlet.Member{
			Spoke:      spoke,
			Hub:        state.Hub,
			Managed:    managed,
			Cluster:    cluster,
			Host:       cluster,
			Kubeconfig: creds.kubeconfig,
		},
	)
	// A temporary problem with an agent that has joined before does not block changes to the add-ons.
	if joinErr != nil && (!klusterlet.Joined(managed) || lifecycle.IsStalled(joinErr)) {
		return lifecycle.Outcome{}, joinErr
	}

	addOns, err := r.syncAddOns(ctx, spoke, state, cluster)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if hasAgent(managed) {
		hubAddOns, err := r.syncHubAddOns(ctx, spoke, state, cluster)
		if err != nil {
			return lifecycle.Outcome{}, err
		}
		addOns = append(addOns, hubAddOns...)
	}
	if err := r.dropApprovals(ctx, spoke, state, addOns); err != nil {
		return lifecycle.Outcome{}, err
	}

	outcome, err := summarize(spoke, creds, cluster, addOns)
	if hasAgent(managed) {
		outcome.After = klusterlet.Recheck
	}
	return outcome, lifecycle.WorstError(joinErr, err)
}

// loadInputs works out what the cluster should have, and validates the Spoke against its Hub.
func (r *reconciler) loadInputs(ctx context.Context, spoke *fleetv1.Spoke) (inputs.Cluster, error) {
	state, err := r.Loader.Load(ctx, spoke)
	if err != nil {
		return state, err
	}
	path := field.NewPath("spec")
	return state, slices.Concat(
		addon.CheckSpokeSettings(spoke.Spec, state.Hub.Status.Delivery, path),
		addon.CheckClusterARN(spoke.Spec.SpokeCluster, state.Hub.Spec.FleetSettings, path),
	).Stall()
}

// observe reads the Spoke's ManagedCluster and credentials, and records the cluster's labels in the status.
func (r *reconciler) observe(ctx context.Context, spoke *fleetv1.Spoke) (*ocmv1.ManagedCluster, credentials, error) {
	managed, err := r.observeManagedCluster(ctx, r.client, spoke)
	if err != nil {
		return nil, credentials{}, err
	}
	if err := klusterlet.CheckMode(spoke, managed); err != nil {
		return nil, credentials{}, err
	}

	creds, err := r.resolveCredentials(ctx, spoke, clusterConnection(spoke).access)
	if err != nil {
		return nil, credentials{}, err
	}

	labels, err := r.Loader.Labels(ctx, r.client, spoke)
	if err != nil {
		return nil, credentials{}, err
	}
	spoke.Status.ClusterLabels = labels.Values
	return managed, creds, nil
}
