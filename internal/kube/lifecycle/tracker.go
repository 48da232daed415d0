package lifecycle

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tracker holds what a loop remembers about its objects since the process started.
type tracker struct {
	mu      sync.Mutex
	objects map[client.ObjectKey]objectState
}

type objectState struct {
	// reconciledVersion is the resource version at the end of the last reconcile that reached an outcome.
	reconciledVersion string
	// writtenVersion is the resource version of the loop's last write to the metadata or spec.
	writtenVersion string
	// conflicts counts the reconciles in a row that ended in a conflict.
	conflicts int
	// requestedAt is when the loop last picked up a spec change or a reconcile request.
	requestedAt time.Time
	// unready is true if the last outcome was not Ready.
	unready bool
	// awaitsCache is true if a reconcile was put off, because the cache lacked the loop's own write.
	awaitsCache bool
	// deletedUID is the object whose last finalizer the loop has removed.
	deletedUID types.UID
	// child is nil unless the last reconcile has called TrackChild.
	child *childWrite
}

func (t *tracker) get(key client.ObjectKey) objectState {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.objects[key]
}

func (t *tracker) update(key client.ObjectKey, change func(*objectState)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.objects == nil {
		t.objects = map[client.ObjectKey]objectState{}
	}
	state := t.objects[key]
	change(&state)
	t.objects[key] = state
}

func (t *tracker) forget(key client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.objects, key)
}

func (t *tracker) markReconciled(obj client.Object) {
	t.update(client.ObjectKeyFromObject(obj), func(state *objectState) {
		state.reconciledVersion = obj.GetResourceVersion()
		state.conflicts = 0
	})
}

func (t *tracker) markOutcome(obj client.Object, outcome Outcome) {
	t.markReconciled(obj)
	t.update(client.ObjectKeyFromObject(obj), func(state *objectState) { state.unready = outcome.State != StateReady })
}

// markDeleted records that an object is gone. isStale cannot tell, because removing the last finalizer does not return
// a new resource version.
func (t *tracker) markDeleted(obj client.Object) {
	t.update(client.ObjectKeyFromObject(obj), func(state *objectState) { state.deletedUID = obj.GetUID() })
}

func (t *tracker) isDeleted(obj client.Object) bool {
	return t.get(client.ObjectKeyFromObject(obj)).deletedUID == obj.GetUID()
}

// awaitCache has the next update of an object reconciled, even if that changes only the status.
func (t *tracker) awaitCache(key client.ObjectKey) {
	t.update(key, func(state *objectState) { state.awaitsCache = true })
}

// isAwaited reports whether an update is the one for awaitCache.
func (t *tracker) isAwaited(updated client.Object) bool {
	key := client.ObjectKeyFromObject(updated)
	if !t.get(key).awaitsCache || t.isStale(updated) {
		return false
	}
	t.update(key, func(state *objectState) { state.awaitsCache = false })
	return true
}

// countConflict records a conflict, and returns how many there have been in a row.
func (t *tracker) countConflict(key client.ObjectKey) int {
	t.update(key, func(state *objectState) { state.conflicts++ })
	return t.get(key).conflicts
}

// isStale reports whether obj is older than the loop's own last write to it.
func (t *tracker) isStale(obj client.Object) bool {
	state := t.get(client.ObjectKeyFromObject(obj))
	version := obj.GetResourceVersion()
	return Newer(state.reconciledVersion, version) || Newer(state.writtenVersion, version)
}

// Newer reports whether resource version a is known to be later than b.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

type requestTimeKey struct{}

// LastRequestTime returns when the object being reconciled was last changed or asked to reconcile. Anything cached
// before that time is out of date. The time is kept for later reconciles, because the first may end before the step
// that needs it.
func LastRequestTime(ctx context.Context) time.Time {
	requestedAt, _ := ctx.Value(requestTimeKey{}).(time.Time)
	return requestedAt
}

// WithoutCached returns a context for which everything that has been cached so far is out of date.
func WithoutCached(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestTimeKey{}, time.Now())
}

func (t *tracker) withRequestTime(ctx context.Context, key client.ObjectKey, newRequest bool) context.Context {
	if newRequest {
		t.update(key, func(state *objectState) { state.requestedAt = time.Now() })
	}
	return context.WithValue(ctx, requestTimeKey{}, t.get(key).requestedAt)
}

type writesKey struct{}

// withWriteTracking returns a context in which Patch and Record tell the tracker of their writes to obj.
func (t *tracker) withWriteTracking(ctx context.Context, obj client.Object) context.Context {
	key := client.ObjectKeyFromObject(obj)
	uid := obj.GetUID()
	return context.WithValue(ctx, writesKey{}, func(stored client.Object) {
		if stored.GetUID() == uid {
			t.update(key, func(state *objectState) { state.writtenVersion = stored.GetResourceVersion() })
		}
	})
}

// trackWrite does nothing outside a Loop.
func trackWrite(ctx context.Context, stored client.Object) {
	if track, ok := ctx.Value(writesKey{}).(func(client.Object)); ok {
		track(stored)
	}
}
