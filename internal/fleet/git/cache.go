package git

import (
	"context"
	"strings"
	"sync"
	"time"
)

// keepFor is how long a listing or a commit stays in memory. That is enough for everything that reads one repository.
const keepFor = time.Minute

// parallelFetches bounds the memory that packs take while they are read.
const parallelFetches = 8

// Cache lets all readers of a repository share one listing and one fetch. Its zero value is ready to use.
type Cache struct {
	listings shared[Refs]
	commits  shared[*Commit]

	once  sync.Once
	slots chan struct{}
}

// Resolve returns the commit that a ref had at some time after listedAfter. key identifies the repository and the
// login, so that nobody gets what another's login has read.
func (c *Cache) Resolve(
	ctx context.Context, key string, remote Remote, ref string, listedAfter time.Time,
) (string, error) {
	if IsCommit(ref) {
		return strings.ToLower(ref), nil
	}
	refs, err := c.listings.get(ctx, key, listedAfter, func() (Refs, error) { return remote.ListRefs(ctx) })
	if err != nil {
		return "", err
	}
	return refs.Resolve(ref)
}

// Fetch returns a commit. key is as for Resolve.
func (c *Cache) Fetch(ctx context.Context, key string, remote Remote, commit string) (*Commit, error) {
	c.once.Do(func() { c.slots = make(chan struct{}, parallelFetches) })
	return c.commits.get(ctx, key+commit, time.Time{}, func() (*Commit, error) {
		select {
		case c.slots <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		defer func() { <-c.slots }()
		return remote.Fetch(ctx, commit)
	})
}

// shared holds results by key. A failure goes only to those who are waiting for it.
type shared[T any] struct {
	mu    sync.Mutex
	calls map[string]*call[T]
}

type call[T any] struct {
	began time.Time
	done  chan struct{}
	value T
	err   error
}

// get returns the result of a call that began after some time, and makes that call if there is none.
func (s *shared[T]) get(ctx context.Context, key string, after time.Time, load func() (T, error)) (T, error) {
	c, isNew := s.join(key, after)
	if isNew {
		c.value, c.err = load()
		if c.err != nil {
			s.drop(key, c)
		}
		time.AfterFunc(keepFor, func() { s.drop(key, c) })
		close(c.done)
	}

	select {
	case <-c.done:
		return c.value, c.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

func (s *shared[T]) join(key string, after time.Time) (c *call[T], isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.calls[key]; c != nil && !c.began.Before(after) {
		return c, false
	}
	if s.calls == nil {
		s.calls = map[string]*call[T]{}
	}
	s.calls[key] = &call[T]{began: time.Now(), done: make(chan struct{})}
	return s.calls[key], true
}

func (s *shared[T]) drop(key string, c *call[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls[key] == c {
		delete(s.calls, key)
	}
}
