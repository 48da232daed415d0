package lifecycle

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// progressDelay is how long an object that is not ready batches the events of its children.
const progressDelay = 100 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// OnProgress enqueues the parents that sum up a child's status. A ready parent is enqueued at once. Any other is
// delayed, so that on a busy hub its status updates do not slow down the work that they report on.
func (l *Loop[T]) OnProgress(parents handler.MapFunc) handler.EventHandler {
	return EnqueueAfter(parents, func(parent ctrl.Request) time.Duration {
		return l.tracker.get(parent.NamespacedName).eventDelay
	})
}

// EnqueueAfter enqueues the requests for an object after a delay, in which further events are batched.
func EnqueueAfter(requests handler.MapFunc, delay func(ctrl.Request) time.Duration) handler.EventHandler {
	add := func(ctx context.Context, object client.Object, q queue) {
		for _, request := range requests(ctx, object) {
			q.AddAfter(request, delay(request))
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, e.ObjectNew, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, e.Object, q) },
	}
}

func (t *tracker) setEventDelay(obj client.Object, outcome Outcome) {
	t.update(client.ObjectKeyFromObject(obj), func(state *objectState) {
		state.eventDelay = progressDelay
		if outcome.State == StateReady {
			state.eventDelay = 0
		}
	})
}
