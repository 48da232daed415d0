// Package addon is the controller of ManagedClusterAddOns. It reads an add-on's Spoke, Hub and connection, has package
// applier install or remove the add-on, and writes the result to the add-on's status.
package addon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/ordering"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	workers        = 128
	defaultTimeout = 300 * time.Second
)

type managedAddOn = addonv1alpha1.ManagedClusterAddOn

// Options configure the controller.
type Options struct {
	HubID    string
	Clusters *remote.Registry
	Replica  *shard.Replica
	Loader   inputs.Loader
}

// Controller delivers the add-ons of one hub.
type Controller struct {
	*lifecycle.Loop[*managedAddOn]

	hub client.Client
	// live reads past the cache.
	live     client.Reader
	clusters *remote.Registry
	caches   *clustercache.Registry
	loader   inputs.Loader
	applier  *applier.Applier
	agent    agent.Client
	gate     ordering.Gate
	events   applier.EventRecorder
	waker    *lifecycle.Waker
	waiters  *waiters
}

// Setup adds the controller to mgr, which must have the indexes of package fleet/addon.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) (*Controller, error) {
	hub := mgr.GetClient()
	live := mgr.GetAPIReader()
	reachability := shard.Reachability{Replica: options.Replica, Local: options.Clusters, Cache: hub}
	c := &Controller{
		hub:      hub,
		live:     live,
		clusters: options.Clusters,
		loader:   options.Loader,
		agent:    agent.Client{HubID: options.HubID, Hub: hub, Live: live, Clusters: options.Clusters},
		gate:     ordering.Gate{Hub: hub, Clusters: reachability, Loader: options.Loader},
		events:   applier.EventRecorder{Hub: hub, Recorder: mgr.GetEventRecorder("slipway")},
		waker:    &lifecycle.Waker{},
		waiters:  newWaiters(),
	}
	c.caches = clustercache.NewRegistry(options.HubID, c.wakeAddOn)
	c.applier = applier.New(applier.Options{
		Hub:               hub,
		Loader:            options.Loader,
		Agent:             c.agent,
		Gate:              c.gate,
		Snapshots:         inventory.SnapshotStore{Hub: hub, Live: live},
		Events:            c.events,
		WatchDesiredState: c.waiters.add,
	})
	isOfAnother := func(addOn *managedAddOn) bool {
		return objectmeta.OwnerOf(addOn).HubID != options.HubID || !options.Replica.Serves(addOn.Namespace)
	}
	c.Loop = &lifecycle.Loop[*managedAddOn]{
		Object:       &managedAddOn{},
		List:         &addonv1alpha1.ManagedClusterAddOnList{},
		Conditions:   func(addOn *managedAddOn) *[]metav1.Condition { return &addOn.Status.Conditions },
		Ignore:       isOfAnother,
		Shared:       func(addOn *managedAddOn) bool { return addon.AssignmentOf(addOn).Agent },
		Sync:         c.sync,
		Finalize:     c.finalize,
		PausedBy:     c.pausedBy,
		Conclude:     setConditions,
		HighVolume:   true,
		EveryReplica: true,
	}

	options.Clusters.OnChange(func(cluster string) { c.wakeCluster(ctx, cluster) })
	options.Replica.OnChange(func(moved func(string) bool) { c.wakeMoved(ctx, moved) })
	clusterOf := func(request ctrl.Request) string { return request.Namespace }
	return c, c.addWatches(c.Builder(mgr, "delivery", workers)).Complete(options.Replica.Track(c.Loop, clusterOf))
}

// sync installs, upgrades or repairs an add-on, and returns its health.
func (c *Controller) sync(ctx context.Context, addOn *managedAddOn) (lifecycle.Outcome, error) {
	if addon.AssignmentOf(addOn).Template == "" {
		return lifecycle.Outcome{}, lifecycle.Waiting("NoRevision", "waiting for its first revision")
	}

	var outcome lifecycle.Outcome
	var recheck time.Duration
	err := c.onCluster(ctx, addOn, func(ctx context.Context, run *applier.Run) error {
		if err := run.Sync(ctx); err != nil {
			return err
		}
		recheck = run.RecheckAfter()
		var unhealthy error
		outcome, unhealthy = run.Health(ctx)
		return unhealthy
	})
	recheckWithin(recheck, &outcome, err)
	return outcome, err
}

// recheckWithin has an add-on reconciled again within some time, whatever its health. Zero changes nothing.
func recheckWithin(after time.Duration, outcome *lifecycle.Outcome, unhealthy error) {
	if after == 0 {
		return
	}
	if known, ok := errors.AsType[*lifecycle.Error](unhealthy); ok {
		outcome = &known.Outcome
	}
	outcome.After = min(after, cmp.Or(outcome.After, after))
}

// step is something to do with an add-on on its cluster.
type step func(context.Context, *applier.Run) error

// onCluster runs a step within the Spoke's timeout, or says why it cannot. It never waits for a connection.
func (c *Controller) onCluster(ctx context.Context, addOn *managedAddOn, do step) error {
	destination, err := c.readDestination(ctx, addOn)
	if err != nil {
		return err
	}

	seconds := cmp.Or(destination.Spoke.Spec.Timeout, destination.Hub.Spec.Timeout)
	timeout := cmp.Or(time.Duration(seconds)*time.Second, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session := destination.State.Session
	stop := context.AfterFunc(session.Context, cancel)
	defer stop()

	err = c.runStep(ctx, addOn, destination, do)
	switch {
	case err != nil && session.Context.Err() != nil:
		return lifecycle.ErrUndecided // The end of the session wakes the add-on, which then reports the real cause.
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the attempt took longer than the timeout of %s", timeout)
	}
	return err
}

func (c *Controller) runStep(ctx context.Context, addOn *managedAddOn, destination applier.Destination, do step) error {
	cache, err := c.caches.Get(ctx, addOn.Namespace, destination.State.Session)
	if err != nil {
		return err
	}
	run := c.applier.NewRun(addOn, destination, cache)
	ctx, err = run.AsAccount(ctx)
	if err != nil {
		return err
	}
	err = run.Mask(ctx, do(ctx, run))

	if pending := run.PendingDeletion(); pending != nil || run.UsedDesiredState() {
		c.waiters.set(addOn, pending)
	} else {
		c.waiters.remove(client.ObjectKeyFromObject(addOn))
	}
	return err
}

// errNoSpoke means that the add-on's Spoke is gone, and with it any way to reach the cluster.
var errNoSpoke = lifecycle.Stalled(addon.ReasonUnreachable,
	"its Spoke no longer exists; create that again, or delete this object")

// readDestination returns an error unless the add-on's cluster is reachable.
func (c *Controller) readDestination(ctx context.Context, addOn *managedAddOn) (applier.Destination, error) {
	spoke := &fleetv1.Spoke{}
	err := c.hub.Get(ctx, objectmeta.OwnerOf(addOn).Key(), spoke, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		return applier.Destination{}, errNoSpoke
	}
	if err != nil {
		return applier.Destination{}, err
	}
	// Whoever can write a ManagedClusterAddOn chooses its owner labels.
	if spoke.Name != addOn.Namespace || len(c.loader.Tenancy.CheckSpoke(spoke)) > 0 {
		return applier.Destination{}, errNoSpoke
	}
	hub, err := c.readHub(ctx, spoke)
	if err != nil {
		return applier.Destination{}, err
	}

	state := c.clusters.State(addOn.Namespace)
	switch state.Phase {
	case remote.Reachable:
		return applier.Destination{State: state, Spoke: spoke, Hub: hub}, nil
	case remote.Unknown:
		return applier.Destination{}, lifecycle.ErrUndecided
	}
	return applier.Destination{}, lifecycle.Waiting(addon.ReasonUnreachable, "%s", state.Cause)
}

// readHub returns a Spoke's Hub with the default add-ons, or an empty Hub if there is none. It must not be changed.
func (c *Controller) readHub(ctx context.Context, spoke *fleetv1.Spoke) (*fleetv1.Hub, error) {
	hub := &fleetv1.Hub{}
	err := c.hub.Get(ctx, addon.HubOf(spoke), hub, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	defaults, err := addon.ReadDefaults(ctx, c.hub)
	if err != nil {
		return nil, err
	}
	return addon.WithDefaults(hub, defaults), nil
}

func (c *Controller) pausedBy(ctx context.Context, addOn *managedAddOn) string {
	if cause := addon.PausedBy(ctx, c.hub, addOn); cause != "" {
		return cause
	}
	var spoke fleetv1.Spoke
	if err := c.hub.Get(ctx, objectmeta.OwnerOf(addOn).Key(), &spoke, client.UnsafeDisableDeepCopy); err != nil {
		return ""
	}
	for _, annotation := range []string{objectmeta.Pause, clusterv1.ManagedByAnnotation} {
		if metav1.HasAnnotation(spoke.ObjectMeta, annotation) {
			return "the annotation " + annotation + " on its Spoke"
		}
	}
	return ""
}
