package lifecycle

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// childWait limits the wait for a child, which the cache never gets if it has been deleted meanwhile.
const childWait = 5 * time.Second

// childWrite is the latest write to a child. Events come in order, so a cache that has it has the earlier ones too.
type childWrite struct {
	stored client.Object
	at     time.Time
}

type childrenKey struct{}

// TrackChild puts the next reconcile off until the cache has a write to a child. Otherwise that reconcile would repeat
// the write, only to get a conflict. The children of one Loop must be of one kind.
func TrackChild(ctx context.Context, stored client.Object) {
	if track, ok := ctx.Value(childrenKey{}).(func(client.Object)); ok {
		track(clone(stored))
	}
}

func (t *tracker) withChildTracking(ctx context.Context, parent client.ObjectKey) context.Context {
	t.update(parent, func(state *objectState) { state.child = nil })
	return context.WithValue(ctx, childrenKey{}, func(stored client.Object) {
		t.update(parent, func(state *objectState) {
			if state.child == nil || Newer(stored.GetResourceVersion(), state.child.stored.GetResourceVersion()) {
				state.child = &childWrite{stored: stored, at: time.Now()}
			}
		})
	})
}

// lacksChildWrite reports whether the cache is older than a write that TrackChild was told of.
func (l *Loop[T]) lacksChildWrite(ctx context.Context, parent client.ObjectKey) bool {
	child := l.tracker.get(parent).child
	if child == nil || time.Since(child.at) > childWait {
		return false
	}
	cached := clone(child.stored)
	err := l.client.Get(ctx, client.ObjectKeyFromObject(cached), cached)
	return err != nil || Newer(child.stored.GetResourceVersion(), cached.GetResourceVersion())
}
