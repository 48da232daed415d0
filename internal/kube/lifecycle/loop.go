// Package lifecycle is the reconcile loop that Slipway's controllers share. It handles finalizers and pausing, turns
// outcomes into conditions, and patches the status once on every exit.
package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Finalizer keeps an object until everything that was created for it is gone.
const Finalizer = "slipway.dev/cleanup"

const (
	// cacheLag is how long to wait for a cache that has not seen a write yet.
	cacheLag = 25 * time.Millisecond
	// maxCacheLag is the longest of those waits.
	maxCacheLag = time.Second
	// quietConflicts is the number of conflicts in a row after which they are reported, and not blamed on the cache.
	quietConflicts = 8

	minBackoff = 100 * time.Millisecond
	maxBackoff = 30 * time.Second
)

// errReleased ends the reconcile of an object that Slipway no longer manages, without a status update.
var errReleased = errors.New("released")

// Loop reconciles the objects of one kind.
type Loop[T client.Object] struct {
	// Object and List are empty values of the kind.
	Object T
	List   client.ObjectList

	// Sync makes the world match the object.
	Sync func(context.Context, T) (Outcome, error)
	// Finalize undoes Sync, and returns nil once it is done. If it is nil, objects get no finalizer.
	Finalize func(context.Context, T) error

	// Status returns the common status of one of Slipway's kinds. For other kinds, set Conditions instead.
	Status     func(T) *apimeta.Status
	Conditions func(T) *[]metav1.Condition

	// Conclude, if set, derives further status fields from the outcome.
	Conclude func(T, Outcome)
	// PausedBy, if set, names what pauses the object besides its own annotation, or returns "".
	PausedBy func(context.Context, T) string
	// Ignore, if set, selects the objects that another controller reconciles.
	Ignore func(T) bool
	// Shared, if set, selects the objects whose status other controllers write too.
	Shared func(T) bool
	// HighVolume suppresses the event for an object that goes from waiting to ready.
	HighVolume bool
	// EveryReplica runs the controller on the replicas that are not the leader too. Ignore then divides the objects.
	EveryReplica bool

	client  client.Client
	events  events.EventRecorder
	tracker tracker
}

// Builder starts building the loop's controller. The caller adds its watches and completes it with the loop.
func (l *Loop[T]) Builder(mgr ctrl.Manager, name string, workers int) *builder.Builder {
	l.client = mgr.GetClient()
	l.events = mgr.GetEventRecorder("slipway")

	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](minBackoff, maxBackoff)
	needsReconcile := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return l.tracker.isAwaited(e.ObjectNew) || IntentChanged.Update(e)
	}}
	return ctrl.NewControllerManagedBy(mgr).Named(name).
		For(l.Object, builder.WithPredicates(needsReconcile)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             backoff,
			NeedLeaderElection:      new(!l.EveryReplica),
		})
}

// Reconcile implements reconcile.Reconciler.
func (l *Loop[T]) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	obj := clone(l.Object)
	if err := l.client.Get(ctx, key, obj); err != nil {
		l.tracker.forget(key)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if l.ignores(obj) {
		l.tracker.forget(key)
		return ctrl.Result{}, nil
	}
	if l.tracker.isDeleted(obj) {
		return ctrl.Result{}, nil
	}
	if l.tracker.isStale(obj) {
		return l.awaitCache(ctx, key), nil
	}
	if l.lacksChildWrite(ctx, key) {
		return ctrl.Result{RequeueAfter: cacheLag}, nil
	}

	before := clone(obj)
	ctx = l.tracker.withChildTracking(ctx, key)
	ctx = l.tracker.withWriteTracking(ctx, obj)
	ctx = l.tracker.withRequestTime(ctx, key, l.hasUnobservedChange(obj))
	outcome, err := l.syncOrFinalize(ctx, obj)

	if errors.Is(err, errReleased) || errors.Is(err, ErrUndecided) || ctx.Err() != nil {
		return ctrl.Result{}, nil
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		conflicts := l.tracker.countConflict(key)
		if conflicts < quietConflicts {
			return ctrl.Result{RequeueAfter: min(cacheLag<<(conflicts-1), maxCacheLag)}, nil
		}
	}
	return l.finish(ctx, before, obj, outcome, err)
}

// awaitCache puts a reconcile off until the cache has the loop's own write. On a busy hub, polling for that would take
// the time that the cache needs to catch up.
func (l *Loop[T]) awaitCache(ctx context.Context, key client.ObjectKey) ctrl.Result {
	l.tracker.awaitCache(key)

	// The update may have arrived just before it was awaited.
	cached := clone(l.Object)
	if err := l.client.Get(ctx, key, cached); err != nil || !l.tracker.isStale(cached) {
		return ctrl.Result{RequeueAfter: time.Millisecond}
	}
	return ctrl.Result{RequeueAfter: maxCacheLag}
}

// finish writes the result of a reconcile to the status, and decides when to reconcile again. Only an unexpected error
// is returned, for the work queue to retry with back-off.
func (l *Loop[T]) finish(ctx context.Context, before, obj T, outcome Outcome, err error) (ctrl.Result, error) {
	var unexpectedErr error
	if err != nil {
		var expected bool
		outcome, expected = OutcomeOf(err)
		if !expected {
			unexpectedErr = err
		}
	}

	statusErr := l.updateStatus(ctx, before, obj, outcome)
	if apierrors.IsConflict(statusErr) {
		return ctrl.Result{RequeueAfter: cacheLag}, nil
	}
	if err := errors.Join(unexpectedErr, statusErr); err != nil {
		return ctrl.Result{}, err
	}

	if l.isReady(before) && !l.isReady(obj) {
		// Some watches skip ready objects. Until the cache shows that this object is no longer ready, such a watch
		// may drop the event that the object now waits for.
		return ctrl.Result{RequeueAfter: cacheLag}, nil
	}
	return ctrl.Result{RequeueAfter: outcome.After}, nil
}

// ignores is true for an externally managed object only after its finalizer has been removed.
func (l *Loop[T]) ignores(obj T) bool {
	if isExternallyManaged(obj) && !controllerutil.ContainsFinalizer(obj, Finalizer) {
		return true
	}
	return l.Ignore != nil && l.Ignore(obj)
}

func isExternallyManaged(obj client.Object) bool {
	_, external := obj.GetAnnotations()[clusterv1.ManagedByAnnotation]
	return external
}

func (l *Loop[T]) hasUnobservedChange(obj T) bool {
	return l.Status != nil && Assess(obj, *l.Status(obj)) == NotObserved
}

func (l *Loop[T]) syncOrFinalize(ctx context.Context, obj T) (Outcome, error) {
	if isExternallyManaged(obj) {
		return Outcome{}, l.release(ctx, obj)
	}
	if cause := l.pausedBy(ctx, obj); cause != "" {
		return PausedBy(cause), nil
	}
	if !obj.GetDeletionTimestamp().IsZero() {
		return Outcome{}, l.finalize(ctx, obj)
	}

	if l.Finalize != nil {
		if err := Patch(ctx, l.client, obj, func() { controllerutil.AddFinalizer(obj, Finalizer) }); err != nil {
			return Outcome{}, err
		}
	}
	return l.Sync(ctx, obj)
}

func (l *Loop[T]) pausedBy(ctx context.Context, obj T) string {
	if objectmeta.Paused(obj) {
		return "the annotation " + objectmeta.Pause
	}
	// The object lives on in another cluster, and clusterctl removes its finalizers here.
	_, moved := obj.GetAnnotations()[clusterctlv1.DeleteForMoveAnnotation]
	if moved {
		return "the annotation " + clusterctlv1.DeleteForMoveAnnotation
	}
	if l.PausedBy != nil {
		return l.PausedBy(ctx, obj)
	}
	return ""
}

func (l *Loop[T]) finalize(ctx context.Context, obj T) error {
	if controllerutil.ContainsFinalizer(obj, Finalizer) && l.Finalize != nil {
		if err := l.Finalize(ctx, obj); err != nil {
			return err
		}
	}
	return l.release(ctx, obj)
}

// release removes the finalizer. It returns errReleased on success.
func (l *Loop[T]) release(ctx context.Context, obj T) error {
	err := Patch(ctx, l.client, obj, func() { controllerutil.RemoveFinalizer(obj, Finalizer) })
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	l.tracker.markReconciled(obj)
	if !obj.GetDeletionTimestamp().IsZero() && len(obj.GetFinalizers()) == 0 {
		l.tracker.markDeleted(obj)
	}
	return errReleased
}

// Checker is a Loop of any kind, as a readiness check sees it.
type Checker interface {
	Current(context.Context) error
}

// Reconciled reports whether an object has been reconciled since the process started.
func (l *Loop[T]) Reconciled(obj T) bool {
	return l.tracker.get(client.ObjectKeyFromObject(obj)).reconciledVersion != ""
}

// Current returns an error until every object has been reconciled since the process started.
// Until then a status may describe the world as it was before a restart.
func (l *Loop[T]) Current(ctx context.Context) error {
	list, _ := l.List.DeepCopyObject().(client.ObjectList)
	if err := l.client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		if obj, ok := item.(T); ok && !l.ignores(obj) && !l.Reconciled(obj) {
			return fmt.Errorf("the manager has not checked %s yet", client.ObjectKeyFromObject(obj))
		}
		return nil
	})
}

func clone[T client.Object](obj T) T {
	return obj.DeepCopyObject().(T) //nolint:forcetypeassert // A deep copy has its original's type.
}
