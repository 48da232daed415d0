package lifecycle

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// IntentChanged accepts every event except an update that changes only the status.
var IntentChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old := e.ObjectOld
	updated := e.ObjectNew
	return old.GetGeneration() != updated.GetGeneration() ||
		old.GetUID() != updated.GetUID() ||
		!old.GetDeletionTimestamp().Equal(updated.GetDeletionTimestamp()) ||
		!reflect.DeepEqual(old.GetOwnerReferences(), updated.GetOwnerReferences()) ||
		!maps.Equal(old.GetAnnotations(), updated.GetAnnotations()) ||
		!maps.Equal(old.GetLabels(), updated.GetLabels()) ||
		!slices.Equal(old.GetFinalizers(), updated.GetFinalizers())
}}

// Requests lists objects from a cache, and returns a reconcile request for each. It only logs an error, because
// an event handler cannot return one.
func Requests(
	ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption,
) []ctrl.Request {
	requests, err := listRequests(ctx, cache, list, append(options, client.UnsafeDisableDeepCopy))
	if err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list the objects that an event affects")
	}
	return requests
}

func listRequests(
	ctx context.Context, cache client.Reader, list client.ObjectList, options []client.ListOption,
) ([]ctrl.Request, error) {
	if err := cache.List(ctx, list, options...); err != nil {
		return nil, err
	}

	var requests []ctrl.Request
	err := meta.EachListItem(list, func(item runtime.Object) error {
		if obj, ok := item.(client.Object); ok {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
		}
		return nil
	})
	return requests, err
}

// Waker is a source of events that do not come from the hub. Waking never blocks.
type Waker struct {
	mu    sync.Mutex
	queue priorityqueue.PriorityQueue[ctrl.Request]
}

// Start implements source.Source.
func (w *Waker) Start(_ context.Context, queue queue) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var ok bool
	w.queue, ok = queue.(priorityqueue.PriorityQueue[ctrl.Request])
	if !ok {
		return errors.New("the controller has no priority queue")
	}
	return nil
}

// Wake enqueues requests. Before the controller starts it does nothing, because the start reconciles every object.
func (w *Waker) Wake(requests ...ctrl.Request) { w.add(priorityqueue.AddOpts{}, requests...) }

// WakeFirst is Wake for requests that go ahead of all others.
func (w *Waker) WakeFirst(requests ...ctrl.Request) {
	w.add(priorityqueue.AddOpts{Priority: new(-handler.LowPriority)}, requests...)
}

// WakeAfter is Wake with a delay for each request.
func (w *Waker) WakeAfter(ctx context.Context, delay Delay, requests ...ctrl.Request) {
	for _, request := range requests {
		w.add(priorityqueue.AddOpts{After: delay(ctx, request)}, request)
	}
}

func (w *Waker) add(options priorityqueue.AddOpts, requests ...ctrl.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue != nil {
		w.queue.AddWithOpts(options, requests...)
	}
}

// Index adds an index of one kind to a cache.
func Index[T client.Object](
	ctx context.Context, cache client.FieldIndexer, kind T, name string, keys func(T) []string,
) error {
	return cache.IndexField(ctx, kind, name, func(obj client.Object) []string {
		if typed, ok := obj.(T); ok {
			return keys(typed)
		}
		return nil
	})
}

// The reasons of the events that say what a deletion has left in place. The command line shows them.
const (
	// EventKept reports something that is kept on purpose.
	EventKept = "Kept"
	// EventLeftBehind reports something that could not be removed.
	EventLeftBehind = "LeftBehind"
)
