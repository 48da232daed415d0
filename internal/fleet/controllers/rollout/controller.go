// Package rollout maintains an AddOnRollout for each add-on that has a rollout. Its status only admits clusters to a
// revision. The spoke controller assigns the revision, so rollouts work under either delivery.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// cacheLag is the delay before a retry after a conflict, in which the cache can catch up.
const cacheLag = 25 * time.Millisecond

// connectingRecheck is for a cluster of another replica. No event says when that replica has checked its clusters.
const connectingRecheck = 2 * time.Second

type addOn = addonv1alpha1.ManagedClusterAddOn

// Options configure the controller.
type Options struct {
	HubID    string
	Clusters shard.Reachability
	Loader   inputs.Loader
	// Reconciled reports whether a ManagedClusterAddOn's status was checked since the manager started.
	Reconciled func(*addOn) bool
}

type reconciler struct {
	Options
	client    client.Client
	apiReader client.Reader
	events    events.EventRecorder
	batch     lifecycle.Batch

	mu sync.Mutex
	// timers has an entry for each add-on with a rollout.
	timers map[string]rollout.Timers
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	r := &reconciler{
		Options:   options,
		client:    mgr.GetClient(),
		apiReader: mgr.GetAPIReader(),
		events:    mgr.GetEventRecorder("slipway"),
		batch:     lifecycle.Batch{PerCluster: 2 * time.Millisecond},
		timers:    map[string]rollout.Timers{},
	}
	everyRollout := lifecycle.EnqueueAfter(func(context.Context, client.Object) []ctrl.Request {
		return r.stagedAddOns()
	}, r.batch.Delay)
	byName := func(_ context.Context, changed client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: changed.GetName()}}}
	}
	sameName := lifecycle.EnqueueAfter(byName, r.batch.Delay)
	everyAddOn := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return lifecycle.Requests(ctx, r.client, &addonv1alpha1.ClusterManagementAddOnList{})
	})
	waker := &lifecycle.Waker{}
	r.Clusters.Local.OnChange(func(string) { waker.WakeAfter(ctx, r.batch.Delay, r.stagedAddOns()...) })

	return ctrl.NewControllerManagedBy(mgr).Named("rollout").
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		For(&addonv1alpha1.ClusterManagementAddOn{}).
		Watches(&fleetv1.AddOnRollout{}, sameName).
		Watches(&addOn{}, sameName).
		Watches(&addOn{}, handler.EnqueueRequestsFromMapFunc(byName), builder.WithPredicates(turnedUnhealthy)).
		Watches(&fleetv1.Hub{}, everyAddOn).
		Watches(&fleetv1alpha1.FleetConfig{}, everyRollout).
		Watches(&fleetv1.Spoke{}, everyRollout).
		Watches(&corev1.Secret{}, everyRollout).
		WatchesMetadata(&corev1.ConfigMap{}, everyRollout).
		WatchesRawSource(waker).
		Complete(r)
}

// turnedUnhealthy accepts the updates that interrupt a soak, which a batch could hide.
var turnedUnhealthy = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		before, _ := e.ObjectOld.(*addOn)
		after, _ := e.ObjectNew.(*addOn)
		wasReady := addon.IsUpdating(after) && addon.Assess(before).State == lifecycle.StateReady
		return wasReady && addon.IsFailing(addon.Assess(after))
	},
}

// stagedAddOns returns a request for each add-on that is known to have a rollout.
func (r *reconciler) stagedAddOns() []ctrl.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	var requests []ctrl.Request
	for name := range r.timers {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Name: name}})
	}
	return requests
}

// Reconcile implements reconcile.Reconciler.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	recheck, err := r.sync(ctx, request.Name)
	waiting, isWaiting := errors.AsType[*lifecycle.Error](err)
	switch {
	case isWaiting:
		recheck = waiting.After
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return ctrl.Result{RequeueAfter: cacheLag}, nil
	case err != nil:
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if recheck == 0 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: max(recheck, r.batch.Delay(ctx, request))}, nil
}

// stagedAddOn is an add-on that has a rollout.
type stagedAddOn struct {
	registered *addonv1alpha1.ClusterManagementAddOn
	// owner is the Hub that defines the add-on.
	owner    *fleetv1.Hub
	settings fleetv1.Rollout
}

// sync advances an add-on's rollout by one step, and returns when to check it again.
func (r *reconciler) sync(ctx context.Context, name string) (time.Duration, error) {
	s, err := r.find(ctx, name)
	if err != nil {
		return 0, err
	}
	if s == nil {
		return 0, r.remove(ctx, name)
	}

	timers := r.trackTimers(name)
	object, err := r.ensure(ctx, s)
	if err != nil || objectmeta.Paused(s.registered) {
		// Paused time counts towards neither a soak nor a timeout.
		r.setTimers(name, rollout.Timers{})
		return 0, err
	}
	members, err := r.members(ctx, s)
	if err != nil {
		return 0, err
	}

	next := rollout.Next(rollout.Input{
		Name:      name,
		Approval:  s.owner.Annotations[rollout.ApprovalAnnotation(name)],
		Spec:      s.settings,
		Status:    object.Status,
		InputHash: rollout.InputHash(s.owner, s.registered),
		Members:   members,
		Timers:    timers,
		Now:       time.Now(),
	})
	r.setTimers(name, next.Timers)
	if slices.ContainsFunc(members, func(m rollout.Member) bool { return m.Connecting }) {
		next.Recheck = min(cmp.Or(next.Recheck, connectingRecheck), connectingRecheck)
	}
	return next.Recheck, r.updateStatus(ctx, s, object, next.Status)
}

// trackTimers returns an add-on's timers. It adds an entry for the add-on, so that stagedAddOns lists it.
func (r *reconciler) trackTimers(name string) rollout.Timers {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, ok := r.timers[name]; !ok {
		r.timers[name] = nil
	}
	return r.timers[name]
}

// setTimers replaces an add-on's timers, unless timers is nil.
func (r *reconciler) setTimers(name string, timers rollout.Timers) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if timers != nil {
		r.timers[name] = timers
	}
}

// find returns nil for an add-on that does not belong to this hub or has no rollout.
func (r *reconciler) find(ctx context.Context, name string) (*stagedAddOn, error) {
	s := &stagedAddOn{registered: &addonv1alpha1.ClusterManagementAddOn{}, owner: &fleetv1.Hub{}}
	err := r.client.Get(ctx, client.ObjectKey{Name: name}, s.registered)
	owner := objectmeta.OwnerOf(s.registered)
	isHubAddOn := owner.Namespace == ""
	if err != nil || owner.HubID != r.HubID || isHubAddOn {
		return nil, client.IgnoreNotFound(err)
	}

	err = r.client.Get(ctx, owner.Key(), s.owner, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}

	definitions, _ := addon.DefinedIn(s.owner.Spec.FleetSettings)
	last, _ := definitions.Find(name, "")
	if last.Rollout == nil {
		return nil, r.removeLegacyStatus(ctx, s.registered)
	}

	s.settings = *last.Rollout.DeepCopy()
	return s, nil
}

// remove deletes the AddOnRollout of an add-on that no longer has a rollout.
func (r *reconciler) remove(ctx context.Context, name string) error {
	r.mu.Lock()
	delete(r.timers, name)
	r.mu.Unlock()
	r.batch.SetClusters(client.ObjectKey{Name: name}, 0)

	var object fleetv1.AddOnRollout
	err := r.client.Get(ctx, client.ObjectKey{Name: name}, &object)
	if err != nil || objectmeta.OwnerOf(&object).HubID != r.HubID {
		return client.IgnoreNotFound(err)
	}
	return lifecycle.Delete(ctx, r.client, &object)
}

// ensure creates or updates the AddOnRollout. It reads past the cache, because a status from before a failure would
// admit the bad revision again.
func (r *reconciler) ensure(ctx context.Context, s *stagedAddOn) (*fleetv1.AddOnRollout, error) {
	object := &fleetv1.AddOnRollout{ObjectMeta: metav1.ObjectMeta{Name: s.registered.Name}}
	err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(object), object)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}

	mutate := func() {
		object.Labels = lifecycle.Merge(object.Labels, objectmeta.OwnerFor(r.HubID, s.owner).Labels())
		object.Spec = s.settings
	}
	if lifecycle.Exists(object) {
		err = lifecycle.Patch(ctx, r.client, object, mutate)
	} else {
		mutate()
		err = r.client.Create(ctx, object)
	}
	if err != nil {
		return nil, err
	}
	return object, r.migrate(ctx, s.registered, object)
}

// updateStatus writes the status, and emits an event if the phase has changed.
func (r *reconciler) updateStatus(
	ctx context.Context, s *stagedAddOn, object *fleetv1.AddOnRollout, status fleetv1.AddOnRolloutStatus,
) error {
	before := object.Status.Phase
	err := r.writeStatus(ctx, object, status)
	if err != nil || before == status.Phase {
		return err
	}

	eventType := corev1.EventTypeNormal
	if status.Failure != nil {
		eventType = corev1.EventTypeWarning
	}
	r.events.Eventf(s.owner, object, eventType, "Rollout"+string(status.Phase), "Rollout",
		"add-on %s: %.900s", object.Name, rollout.Describe(status.RolloutProgress))
	return nil
}

func (r *reconciler) writeStatus(
	ctx context.Context, object *fleetv1.AddOnRollout, to fleetv1.AddOnRolloutStatus,
) error {
	if equality.Semantic.DeepEqual(object.Status, to) {
		return nil
	}
	patch := client.MergeFromWithOptions(object.DeepCopy(), client.MergeFromWithOptimisticLock{})
	object.Status = to
	return r.client.Status().Patch(ctx, object, patch)
}
