package cloud

import (
	"context"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// How often a service is read for an object that is Idle.
const (
	// IdleInterval, with its jitter, shows an outside change within 10 minutes.
	IdleInterval = 8*time.Minute + 30*time.Second
	// DetailInterval is for details that cost a call of their own.
	DetailInterval = 30 * time.Minute
	// RareInterval is for what takes dozens of calls, and hardly ever changes.
	RareInterval = 12 * time.Hour
)

const pollJitter = 0.1

// Freshness is how recent a cached response has to be for a reconcile to use it.
type Freshness int

const (
	// Idle is for an object that was ready.
	Idle Freshness = iota
	// Busy is for an object that is waiting for the service.
	Busy
	// Fresh is for an object that somebody has just changed. It uses nothing cached earlier, not even a refusal.
	Fresh
)

// View is a service as one reconcile sees it, through the Cache.
type View struct {
	cache     *Cache
	freshness Freshness
	began     time.Time
	// nextRead holds, for Idle and for Busy, the earliest time at which something that was observed is due again.
	nextRead [Fresh]time.Time
}

// View begins a reconcile.
func (c *Cache) View(freshness Freshness) *View {
	return &View{cache: c, freshness: freshness, began: time.Now()}
}

// Fresh reports whether somebody has just changed the object, or asked for another try.
func (v *View) Fresh() bool { return v.freshness == Fresh }

// Busy reports whether the object is waiting for the service.
func (v *View) Busy() bool { return v.freshness == Busy }

// Next returns the delay until the next reconcile of an object that is now Idle or Busy.
func (v *View) Next(freshness Freshness) time.Duration {
	if v.nextRead[freshness].IsZero() {
		return wait.Jitter(maxPollInterval, pollJitter)
	}
	return wait.Jitter(max(time.Until(v.nextRead[freshness]), minPollInterval), pollJitter)
}

// Context passes the view's freshness to the Transport. Observe and Write call it; other requests have to.
func (v *View) Context(ctx context.Context) context.Context {
	if v.Fresh() {
		return context.WithValue(ctx, freshKey{}, true)
	}
	return ctx
}

// Forget drops what is cached about a scope, after a write, and has a Busy object reconciled again soon.
func (v *View) Forget(scope string) {
	v.cache.remove(scope)
	v.nextRead[Busy] = time.Now()
}

// Expire has the next read in a scope call the service. Unlike Forget, it does not bring that read forward.
func (v *View) Expire(scope string) { v.cache.expire(scope) }

// Observe returns the cached value for a key if that is recent enough, and otherwise calls read.
// The caller must not change the value.
func Observe[T any](
	ctx context.Context, v *View, key string, idleInterval time.Duration, read func(context.Context) (T, error),
) (T, error) {
	entry := v.cache.entry(key)
	entry.mu.Lock()
	defer entry.mu.Unlock()

	now := time.Now()
	if v.isStale(ctx, entry, idleInterval, now) {
		value, err := read(v.Context(ctx))
		if err != nil {
			return value, err
		}
		if v.Fresh() || !reflect.DeepEqual(entry.value, value) {
			entry.changedAt = now
		}
		entry.value = value
		entry.readAt = now
		entry.expired.Store(false)
	}

	for _, freshness := range []Freshness{Idle, Busy} {
		next := entry.nextRead(freshness, idleInterval)
		if earliest := v.nextRead[freshness]; earliest.IsZero() || next.Before(earliest) {
			v.nextRead[freshness] = next
		}
	}
	value, _ := entry.value.(T)
	return value, nil
}

func (v *View) isStale(ctx context.Context, entry *cacheEntry, idleInterval time.Duration, now time.Time) bool {
	switch {
	case entry.expired.Load():
		return true
	case entry.readAt.Before(lifecycle.LastRequestTime(ctx)):
		return true
	case v.Fresh() && entry.readAt.Before(v.began):
		return true
	}
	// Within one reconcile, Fresh counts as Busy.
	return !now.Before(entry.nextRead(min(v.freshness, Busy), idleInterval))
}

// Write sends a request that changes a scope, and drops what is cached about the scope if that may now be stale.
func (v *View) Write(ctx context.Context, scope string, send func(context.Context) error) error {
	err := send(v.Context(ctx))

	// Even a request that fails may have been carried out. And "not found" or "busy" shows that the cache was wrong.
	failure := FailureOf(err)
	cacheWasWrong := (failure.NotFound || failure.Busy) && !failure.NotSent
	if !NotCarriedOut(err) || cacheWasWrong {
		v.Forget(scope)
	}
	return err
}
