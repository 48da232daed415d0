// Package notification keeps a NotificationQueue for each Hub that has receivers, and delivers its messages.
package notification

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/notification"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// batchTime is how long a small fleet's changes are gathered, and also the delay after a conflict.
	batchTime   = 250 * time.Millisecond
	maxQueued   = 50
	maxTextSize = 1200
)

// Options configure the controller.
type Options struct {
	HubID string
	// Delay is how long a change of health has to last before it is reported.
	Delay      time.Duration
	NoLoopback bool
}

type reconciler struct {
	Options
	client    client.Client
	apiReader client.Reader
	waker     *lifecycle.Waker
	batch     lifecycle.Batch
	// managerContext bounds the deliveries, which outlive a reconcile.
	managerContext context.Context //nolint:containedctx // It is the manager's lifetime.

	mu     sync.Mutex
	fleets map[client.ObjectKey]*fleetState
}

// fleetState is what is kept in memory for one Hub. Only that Hub's reconciles use it.
type fleetState struct {
	seen    map[string]time.Time
	senders map[string]*sender
}

// Setup adds the controller to mgr, which must have the indexes of package addon.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	r := &reconciler{
		Options:        options,
		client:         mgr.GetClient(),
		apiReader:      mgr.GetAPIReader(),
		waker:          &lifecycle.Waker{},
		batch:          lifecycle.Batch{Min: batchTime, PerCluster: time.Millisecond},
		managerContext: ctx,
		fleets:         map[client.ObjectKey]*fleetState{},
	}
	anyNamespace := r.batchIn(func(client.Object) string { return metav1.NamespaceAll })
	ownNamespace := r.batchIn(client.Object.GetNamespace)
	ownersNamespace := r.batchIn(func(obj client.Object) string { return objectmeta.OwnerOf(obj).Namespace })
	return ctrl.NewControllerManagedBy(mgr).Named("notification").
		WithOptions(controller.Options{MaxConcurrentReconciles: 2}).
		For(&fleetv1.Hub{}).
		Watches(&fleetv1.NotificationQueue{}, &handler.EnqueueRequestForObject{}).
		Watches(&fleetv1.Spoke{}, anyNamespace).
		Watches(&addonv1alpha1.ManagedClusterAddOn{}, anyNamespace).
		Watches(&fleetv1.AddOnHistory{}, ownNamespace).
		Watches(&fleetv1.AddOnRollout{}, ownersNamespace).
		Watches(&gitopsv1.GitSync{}, ownNamespace).
		Watches(&corev1.Secret{}, ownNamespace).
		WatchesRawSource(r.waker).
		Complete(r)
}

// batchIn enqueues, after their batch time, the Hubs with receivers in the namespace that an object concerns.
func (r *reconciler) batchIn(namespaceOf func(client.Object) string) handler.EventHandler {
	hubs := func(_ context.Context, obj client.Object) []ctrl.Request {
		r.mu.Lock()
		defer r.mu.Unlock()
		namespace := namespaceOf(obj)
		var requests []ctrl.Request
		for key := range r.fleets {
			if namespace == metav1.NamespaceAll || namespace == key.Namespace {
				requests = append(requests, ctrl.Request{NamespacedName: key})
			}
		}
		return requests
	}
	return lifecycle.EnqueueAfter(hubs, r.batch.Delay)
}

// Reconcile implements reconcile.Reconciler.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	recheck, err := r.sync(ctx, request.NamespacedName)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return ctrl.Result{RequeueAfter: batchTime}, nil
	}
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

// sync queues a Hub's new messages, drops those that have been sent, and starts to send the next.
func (r *reconciler) sync(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
	hub := &fleetv1.Hub{}
	if err := r.client.Get(ctx, key, hub, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return 0, err
	}
	if len(hub.Spec.Notifications) == 0 || hub.DeletionTimestamp != nil {
		return 0, r.remove(ctx, key)
	}

	state := r.stateOf(key)
	queue, err := r.ensureQueue(ctx, hub)
	if err != nil {
		return 0, err
	}
	input, err := r.observe(ctx, hub, queue)
	if err != nil {
		return 0, err
	}
	input.Seen = state.seen
	next := notification.Next(input)
	state.seen = next.Seen

	status := withMessages(queue, hub.Spec.Notifications, next)
	deliveries, err := r.updateReceivers(ctx, hub, state, &status)
	if err != nil {
		return 0, err
	}
	if !equality.Semantic.DeepEqual(status, queue.Status) {
		patch := client.MergeFromWithOptions(queue.DeepCopy(), client.MergeFromWithOptimisticLock{})
		queue.Status = status
		if err := r.client.Status().Patch(ctx, queue, patch); err != nil {
			return 0, err
		}
	}

	// Only stored messages are sent, so that each keeps its ID whatever happens next.
	for _, start := range deliveries {
		start()
	}
	return next.Recheck, nil
}

func (r *reconciler) stateOf(key client.ObjectKey) *fleetState {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fleets[key] == nil {
		r.fleets[key] = &fleetState{senders: map[string]*sender{}}
	}
	return r.fleets[key]
}

func (r *reconciler) remove(ctx context.Context, key client.ObjectKey) error {
	r.mu.Lock()
	delete(r.fleets, key)
	r.mu.Unlock()
	r.batch.SetClusters(key, 0)

	var queue fleetv1.NotificationQueue
	if err := r.client.Get(ctx, key, &queue); err != nil {
		return client.IgnoreNotFound(err)
	}
	return lifecycle.Delete(ctx, r.client, &queue)
}

// ensureQueue reads past the cache, because an earlier status would send a message again.
func (r *reconciler) ensureQueue(ctx context.Context, hub *fleetv1.Hub) (*fleetv1.NotificationQueue, error) {
	queue := &fleetv1.NotificationQueue{ObjectMeta: metav1.ObjectMeta{Namespace: hub.Namespace, Name: hub.Name}}
	if err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(queue), queue); !apierrors.IsNotFound(err) {
		return queue, err
	}
	queue.Labels = objectmeta.OwnerFor(r.HubID, hub).Labels()
	return queue, r.client.Create(ctx, queue)
}

func nameOf(receiver fleetv1.Notification) string {
	return string(receiver.Type) + " " + receiver.SecretRef.Name
}

// withMessages returns a queue's status with an entry for each receiver, in their order, and with the new messages.
func withMessages(
	queue *fleetv1.NotificationQueue, receivers []fleetv1.Notification, next notification.Result,
) fleetv1.NotificationQueueStatus {
	status := fleetv1.NotificationQueueStatus{Reported: next.Reported}
	for i := range next.Messages {
		status.Reported.Messages++
		message := &next.Messages[i]
		message.ID = fmt.Sprintf("msg_%s_%d", queue.UID, status.Reported.Messages)
		message.Time = metav1.Now().Rfc3339Copy()
		message.Text = fmt.Sprintf("%.*s", maxTextSize, message.Text)
	}

	for _, receiver := range receivers {
		entry := fleetv1.ReceiverQueue{Name: nameOf(receiver)}
		for _, stored := range queue.Status.Receivers {
			if stored.Name == entry.Name {
				entry = *stored.DeepCopy()
			}
		}
		for _, message := range next.Messages {
			if len(receiver.Events) == 0 || slices.Contains(receiver.Events, message.Type) {
				entry.Messages = append(entry.Messages, message)
			}
		}
		entry.Messages = entry.Messages[max(0, len(entry.Messages)-maxQueued):]
		status.Receivers = append(status.Receivers, entry)
	}
	return status
}
