package hubaddon

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const retryInterval = 30 * time.Second

// Fetcher fetches releases in the background, and keeps their files. The zero value is ready for use.
type Fetcher struct {
	mu      sync.Mutex
	results map[string]fetchResult
}

type fetchResult struct {
	files Files
	err   error
	// retryAt is zero unless the fetch has failed.
	retryAt time.Time
}

// Get returns a release's files, or the reason why they are not there yet. Canceling ctx ends the fetch.
func (f *Fetcher) Get(ctx context.Context, release Release, access source.Request) (Files, error) {
	access.Location = release.URL
	key := objectmeta.Hash([]string{release.URL, release.Commit, release.Folder, objectmeta.Hash(access.Credentials)})

	f.mu.Lock()
	defer f.mu.Unlock()
	result, known := f.results[key]
	if !known {
		fetching := lifecycle.Waiting("Fetching", "fetching commit %s", git.Short(release.Commit))
		result.err = fetching.CheckAfter(time.Second)
	}
	if !known || !result.retryAt.IsZero() && time.Now().After(result.retryAt) {
		if f.results == nil {
			f.results = map[string]fetchResult{}
		}
		f.results[key] = fetchResult{err: result.err}
		go f.fetch(ctx, key, release, access)
	}
	return result.files, result.err
}

func (f *Fetcher) fetch(ctx context.Context, key string, release Release, access source.Request) {
	files, err := download(ctx, release, access)
	result := fetchResult{files: files}
	if err != nil {
		outcome := lifecycle.Retrying
		if errors.As(err, new(*source.RefusedError)) {
			outcome = lifecycle.Stalled
		}
		result.err = outcome("FetchFailed", "cannot fetch commit %s: %v; `source` can name a mirror",
			git.Short(release.Commit), err).CheckAfter(retryInterval)
		result.retryAt = time.Now().Add(retryInterval)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.results[key] = result
}

func download(ctx context.Context, release Release, access source.Request) (Files, error) {
	repository, err := source.OpenRepository(access)
	if err != nil {
		return nil, err
	}
	commit, err := repository.Fetch(ctx, release.Commit)
	if err != nil {
		return nil, err
	}
	return release.Read(commit)
}
