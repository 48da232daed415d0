package chart

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
)

// At most this many results of at most this size are kept.
const (
	sharedResults  = 64
	maxSharedBytes = 4 << 20
)

// RenderBundle is Render for a stored chart. Releases with the same inputs share one result, if that depends on nothing
// else: no lookup, no random value, no certificate and no time.
func RenderBundle(ctx context.Context, chart *bundle.Bundle, release Release) ([]*unstructured.Unstructured, error) {
	return workers.renderBundle(ctx, chart, release)
}

func (p *pool) renderBundle(
	ctx context.Context, chart *bundle.Bundle, r Release,
) ([]*unstructured.Unstructured, error) {
	shared, err := p.sharedResult(ctx, chart, r)
	if err != nil {
		return nil, err
	}
	if shared != nil {
		return r.decode(*shared)
	}

	files, err := chart.ChartFiles()
	if err != nil {
		return nil, err
	}
	return p.render(ctx, files, r)
}

// sharedCache holds a *sharedEntry for each distinct input.
type sharedCache struct {
	mu      sync.Mutex
	entries *lru.Cache
}

type sharedEntry struct {
	// lock guards the other fields. It is a channel, so that a wait for it ends with its context.
	lock  chan struct{}
	tried bool
	// result is nil if it cannot be shared.
	result *fromWorker
}

func (c *sharedCache) entry(key string) *sharedEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, _ := c.entries.Get(key)
	entry, found := cached.(*sharedEntry)
	if !found {
		entry = &sharedEntry{lock: make(chan struct{}, 1)}
		c.entries.Add(key, entry)
	}
	return entry
}

// sharedResult returns nil if each release has to be rendered by itself.
func (p *pool) sharedResult(ctx context.Context, chart *bundle.Bundle, r Release) (*fromWorker, error) {
	task, err := newRenderTask(r)
	if err != nil {
		return nil, err
	}
	entry := p.shared.entry(sharedKey(chart.Digest, *task))
	select {
	case entry.lock <- struct{}{}:
	case <-ctx.Done():
		return nil, interrupted(ctx.Err())
	}
	defer func() { <-entry.lock }()

	if !entry.tried {
		entry.result, err = p.renderToShare(ctx, chart, task)
		entry.tried = err == nil
	}
	return entry.result, err
}

// sharedKey covers all of a task but what a shared result never depends on.
func sharedKey(chart bundle.Digest, task renderTask) string {
	task.Seed = ""
	task.KeptValues = nil
	task.Time = time.Time{}
	task.CanLookUp = false
	task.APIs = slices.Sorted(slices.Values(task.APIs))
	return fmt.Sprintf("%s %x", chart, sha256.Sum256(fmt.Appendf(nil, "%#v", task)))
}

// renderToShare renders without any cluster, so that a slow one holds up no other. It renders twice, because only a
// comparison shows what functions such as genCA generate, and two clusters must never get the same key.
func (p *pool) renderToShare(ctx context.Context, chart *bundle.Bundle, task *renderTask) (*fromWorker, error) {
	var err error
	task.Files, err = chart.ChartFiles()
	if err != nil {
		return nil, err
	}
	task.ToShare = true

	first, err := p.run(ctx, task.job(nil))
	if err != nil || first.Error != "" || first.size() > maxSharedBytes {
		return nil, err
	}
	second, err := p.run(ctx, task.job(nil))
	if err != nil || second.Error != "" || !slices.EqualFunc(first.Objects, second.Objects, bytes.Equal) {
		return nil, err
	}
	return &first, nil
}

func (r fromWorker) size() int {
	size := 0
	for _, object := range r.Objects {
		size += len(object)
	}
	return size
}

// refuseUnshared makes the functions fail whose results differ from one release to the next.
func refuseUnshared(functions template.FuncMap) {
	refuse := func(...any) (string, error) { return "", errors.New("it depends on the release") }
	for name := range functions {
		functions[name] = refuse
	}
	functions["lookup"] = refuse
}
