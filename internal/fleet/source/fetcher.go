package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
)

const (
	firstRetry = time.Second
	// refusedRetry is needed because even a refused source can recover, for example if the file is published late.
	refusedRetry = 30 * time.Second
	// Parsing takes much memory, so few sources are fetched at a time.
	parallelFetches = 4
)

// Fetcher fetches sources in the background, so that no reconcile waits for one, and remembers the results.
type Fetcher struct {
	interval time.Duration
	slots    chan struct{}

	mu      sync.Mutex
	entries map[fingerprint]*entry
}

// fingerprint is a hash of a request. It includes the credentials, so that no request gets a result that was fetched
// with somebody else's.
type fingerprint [sha256.Size]byte

// entry is the state of one request.
type entry struct {
	result   Result
	fetching bool
	failures int
	// unreadLifetime is how long a new result stays current. It starts to count only once the result is read, so that
	// a source that nobody reads is not fetched again.
	unreadLifetime time.Duration
	nextFetch      time.Time
	lastRead       time.Time
	// subscribers holds each subscriber's Wake function, by name.
	subscribers map[string]func()
}

// Result is the latest outcome of fetching a source. With neither a bundle nor an error, a fetch is still running.
type Result struct {
	Bundle *bundle.Bundle
	Err    error
	// Origin is set for a source in Git, once its commit has been read.
	Origin Origin
	// Requested is true while a fetch that was asked for with Refresh is under way.
	Requested bool
	// Next is when to call Get again. It is zero while a fetch is running, because its end wakes the subscribers.
	Next time.Duration

	// cause is Err without the location.
	cause error
}

// Subscriber identifies a caller of Get.
type Subscriber struct {
	Name string
	// Wake is called when a fetch has ended.
	Wake func()
	// Refresh discards the cached result, and fetches again.
	Refresh bool
}

// NewFetcher returns a Fetcher whose results stay current for an interval.
func NewFetcher(interval time.Duration) *Fetcher {
	return &Fetcher{
		interval: interval,
		slots:    make(chan struct{}, parallelFetches),
		entries:  map[fingerprint]*entry{},
	}
}

// Get returns the latest result for a request, and starts a fetch if one is due. Canceling ctx ends that fetch.
func (f *Fetcher) Get(ctx context.Context, request Request, subscriber Subscriber) Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	f.evictUnused(now)

	e := f.entryFor(request)
	e.lastRead = now
	e.subscribers[subscriber.Name] = subscriber.Wake
	if e.unreadLifetime > 0 {
		e.nextFetch = now.Add(e.unreadLifetime)
		e.unreadLifetime = 0
	}
	if subscriber.Refresh {
		e.result = Result{Requested: true}
		e.nextFetch = now
	}

	if !e.fetching && !now.Before(e.nextFetch) {
		e.fetching = true
		if e.result.Bundle != nil {
			// The add-ons of a repository become due at nearly the same time, and then share one listing.
			request.ListedAfter = now.Add(-f.interval / 2)
		}
		go f.fetch(ctx, request, e, e.result)
	}

	result := e.result
	if !e.fetching {
		result.Next = e.nextFetch.Sub(now)
	}
	return result
}

// evictUnused drops the entries that nobody has read for several intervals. The caller holds f.mu.
func (f *Fetcher) evictUnused(now time.Time) {
	for key, e := range f.entries {
		if !e.fetching && now.Sub(e.lastRead) > 3*max(f.interval, refusedRetry) {
			delete(f.entries, key)
		}
	}
}

// entryFor returns a request's entry, and creates it if needed. The caller holds f.mu.
func (f *Fetcher) entryFor(request Request) *entry {
	request.ListedAfter = time.Time{}
	key := fingerprint(sha256.Sum256(fmt.Appendf(nil, "%#v", request)))
	if f.entries[key] == nil {
		f.entries[key] = &entry{subscribers: map[string]func(){}}
	}
	return f.entries[key]
}

func (f *Fetcher) fetch(ctx context.Context, request Request, e *entry, previous Result) {
	f.slots <- struct{}{}
	result := fetchAgain(ctx, request, previous)
	<-f.slots
	err := result.Err

	f.mu.Lock()
	defer f.mu.Unlock()
	lifetime := f.interval
	switch {
	case err == nil:
		e.failures = 0
	case errors.As(err, new(*RefusedError)):
		lifetime = min(lifetime, refusedRetry)
	default:
		backoff := firstRetry << min(e.failures, 10)
		lifetime = min(lifetime, refusedRetry, backoff)
		e.failures++
	}

	e.result = result
	e.fetching = false
	e.unreadLifetime = lifetime
	for _, wake := range e.subscribers {
		wake()
	}
}
