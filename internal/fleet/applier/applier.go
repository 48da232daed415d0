package applier

import (
	"cmp"
	"time"

	"golang.org/x/sync/semaphore"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/ordering"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
)

// heavyAddOns is how many charts and large bundles are worked on at once. Each takes many times its size in memory.
const heavyAddOns = 32

type managedAddOn = addonv1alpha1.ManagedClusterAddOn

// Options are the dependencies of an Applier.
type Options struct {
	Hub       client.Reader
	Loader    inputs.Loader
	Agent     agent.Client
	Gate      ordering.Gate
	Snapshots inventory.SnapshotStore
	Events    EventRecorder

	// WatchDesiredState is called just before a run reads its cluster's desired state.
	WatchDesiredState func(*addonv1alpha1.ManagedClusterAddOn)
}

// Applier starts the runs of one hub's add-ons.
type Applier struct {
	options Options
	heavy   *semaphore.Weighted
}

// New returns an Applier.
func New(options Options) *Applier {
	return &Applier{options: options, heavy: semaphore.NewWeighted(heavyAddOns)}
}

// Destination is a reachable cluster, with its Spoke and that Spoke's Hub.
type Destination struct {
	State remote.State
	Spoke *fleetv1.Spoke
	Hub   *fleetv1.Hub
}

// NewRun prepares one reconcile of an add-on.
func (a *Applier) NewRun(addOn *addonv1alpha1.ManagedClusterAddOn, to Destination, cache *clustercache.Cluster) *Run {
	assignment := addon.AssignmentOf(addOn)
	t := &target{
		cluster:             cache,
		clusterName:         addon.ClusterName(to.Spoke),
		tenancy:             a.options.Loader.Tenancy,
		kubeconfigNamespace: to.State.KubeconfigNamespace,
		clusterVersion:      to.State.Version,
		runsPods:            to.State.RunsPods(),
		hasNodes:            to.State.HasNodes,
		spoke:               to.Spoke,
		hub:                 to.Hub,
		hubName:             addon.HubOf(to.Spoke).String(),
		addOn:               addOn,
		assignment:          assignment,
		revision:            assignment.Revision(),
	}
	state := &desiredState{
		target:     t,
		hubClient:  a.options.Hub,
		loader:     a.options.Loader,
		beforeLoad: a.options.WatchDesiredState,
	}
	report := reporter{
		events:  a.options.Events,
		addOn:   addOn,
		verbose: cmp.Or(to.Spoke.Spec.LogVerbosity, to.Hub.Spec.LogVerbosity) > 0,
	}
	return a.wire(t, state, report)
}

// wire builds the parts of a run around one working copy of the add-on's inventory.
// A part that only reads gets the plain inventory, and so cannot save it.
func (a *Applier) wire(t *target, state *desiredState, report reporter) *Run {
	inv := t.storedInventory()
	working := workingInventory{Inventory: inv, store: t.cluster.Inventories, addOn: t.addOn}

	renders := &renderer{target: t, library: a.options.Loader.Library}
	removals := removalPlanner{target: t, inventory: inv, desired: state}
	deletes := deleter{target: t, inventory: working, inspector: inspector{target: t, inventory: inv}, report: report}
	writer := objectWriter{target: t, inventory: working, deleter: deletes, report: report}
	hooks := hookRunner{target: t, inventory: working, deleter: deletes, report: report}
	approvals := &approver{target: t, inventory: working, removals: removals, renderer: renders}
	snapshots := snapshotter{target: t, inventory: inv, store: a.options.Snapshots}
	prunes := pruner{
		target:    t,
		inventory: working,
		desired:   state,
		removals:  removals,
		approver:  approvals,
		deleter:   deletes,
	}

	return &Run{
		target:    t,
		applier:   a,
		inventory: working,
		desired:   state,
		renderer:  renders,
		approver:  approvals,
		snapshots: snapshots,
		report:    report,
		started:   time.Now(),
		handOver:  spokeHandOver{target: t, inventory: working},
		installer: installer{
			target:      t,
			inventory:   working,
			gate:        a.options.Gate,
			heavy:       a.heavy,
			renderer:    renders,
			planner:     planner{target: t, inventory: inv},
			dryRunner:   dryRunner{target: t, inventory: inv},
			approver:    approvals,
			snapshots:   snapshots,
			claimer:     claimer{target: t, inventory: working, desired: state},
			writer:      writer,
			agentWriter: agentWriter{target: t, inventory: working, writer: writer, agent: a.options.Agent},
			hooks:       chartHooks{target: t, inventory: working, runner: hooks, writer: writer, deleter: deletes},
			pruner:      prunes,
		},
		uninstaller: uninstaller{
			target:    t,
			inventory: working,
			gate:      a.options.Gate,
			agent:     a.options.Agent,
			desired:   state,
			removals:  removals,
			approver:  approvals,
			hooks:     hooks,
			pruner:    prunes,
			deleter:   deletes,
			report:    report,
		},
	}
}
