package lifecycle

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// maxBatchTime bounds a Batch however many clusters there are.
const maxBatchTime = 30 * time.Second

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// Delay returns how long a request waits for further events.
type Delay func(context.Context, ctrl.Request) time.Duration

// Batch gathers the events for a reconcile that reads every cluster. The time grows with the number of clusters, so
// that such a controller uses the same share of a core in a fleet of any size.
type Batch struct {
	Min        time.Duration
	PerCluster time.Duration

	// clusters holds an int for each client.ObjectKey.
	clusters sync.Map
}

// SetClusters records how many clusters an object's reconcile reads. Zero forgets the object.
func (b *Batch) SetClusters(key client.ObjectKey, count int) {
	if count == 0 {
		b.clusters.Delete(key)
		return
	}
	b.clusters.Store(key, count)
}

// Delay is a Delay.
func (b *Batch) Delay(_ context.Context, request ctrl.Request) time.Duration {
	stored, _ := b.clusters.Load(request.NamespacedName)
	count, _ := stored.(int)
	return min(max(b.Min, time.Duration(count)*b.PerCluster), maxBatchTime)
}

// OnProgress enqueues the parents that sum up a child's status. A ready parent is enqueued at once. Any other is
// delayed, so that on a busy hub its status updates do not slow down the work that they report on.
func (l *Loop[T]) OnProgress(parents handler.MapFunc, delay Delay) handler.EventHandler {
	return EnqueueAfter(parents, func(ctx context.Context, parent ctrl.Request) time.Duration {
		if !l.tracker.get(parent.NamespacedName).unready {
			return 0
		}
		return delay(ctx, parent)
	})
}

// EnqueueAfter enqueues the requests for an object after a delay, in which further events are batched.
func EnqueueAfter(requests handler.MapFunc, delay Delay) handler.EventHandler {
	add := func(ctx context.Context, object client.Object, q queue) {
		for _, request := range requests(ctx, object) {
			q.AddAfter(request, delay(ctx, request))
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, e.ObjectNew, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, e.Object, q) },
	}
}
