package clustercache

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// PageSize is the number of objects that one list request asks for.
const PageSize = 250

const (
	// tombstoneTTL is how long a deleted object is remembered, so that a late response cannot bring it back.
	tombstoneTTL = time.Minute
	// minWatchInterval protects a server that ends every watch at once.
	minWatchInterval = time.Second
	// crdWatchRenewal is how soon a watch that has received a CRD is resumed with a new request. Its buffers would
	// otherwise hold the largest CRD for good.
	crdWatchRenewal = 5 * time.Second
)

// Watcher watches the objects with one spoke's owner labels, and keeps a summary of each.
// Unlike an informer it also records the responses to Slipway's own writes, so it never lags behind those.
type Watcher struct {
	session  *remote.Session
	selector string
	// onChange is called with an object that has changed, or with a zero id when any object may have.
	onChange func(render.ID)

	mu    sync.Mutex
	kinds map[schema.GroupKind]*watchedKind
}

type watchedKind struct {
	// starting guards watching, and is held while the kind is listed.
	starting sync.Mutex
	watching bool

	// listVersion is the resource version of the last list, which takes precedence over any older response.
	listVersion string
	objects     map[render.ID]Object
	// lastSweep is when expired tombstones were last removed.
	lastSweep time.Time
}

func newWatcher(session *remote.Session, selector string, onChange func(render.ID)) *Watcher {
	return &Watcher{
		session:  session,
		selector: selector,
		onChange: onChange,
		kinds:    map[schema.GroupKind]*watchedKind{},
	}
}

// Get returns the last summary of an object, and whether the object exists with this spoke's owner labels.
// It returns the summary of an object that was deleted a short while ago, too.
func (w *Watcher) Get(id render.ID) (Object, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	kind := w.kinds[id.GroupKind()]
	if kind == nil {
		return Object{}, false
	}
	last, known := kind.objects[id]
	return last, known && last.deletedAt.IsZero()
}

// Clear drops the objects of a kind that the cluster no longer serves.
func (w *Watcher) Clear(groupKind schema.GroupKind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if kind := w.kinds[groupKind]; kind != nil {
		clear(kind.objects)
	}
}

// Watch lists a kind and starts to watch it, unless it is being watched already.
func (w *Watcher) Watch(ctx context.Context, resource remote.Resource) error {
	ctx = remote.AsHub(ctx)
	groupKind := schema.GroupKind{Group: resource.Group, Kind: resource.Kind}
	kind := w.addKind(groupKind)
	kind.starting.Lock()
	defer kind.starting.Unlock()
	if kind.watching {
		return nil
	}

	summaries := summaryClient{session: w.session, resource: resource}
	objects, version, err := summaries.list(ctx, w.selector)
	if err != nil {
		w.session.ForgetKind(groupKind)
		return fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	w.recordList(kind, objects, version)

	kind.watching = true
	go func() {
		w.follow(summaries, version)
		// The next reconcile that needs the kind lists it again.
		w.session.ForgetKind(groupKind)
		kind.starting.Lock()
		kind.watching = false
		kind.starting.Unlock()
		w.onChange(render.ID{})
	}()
	return nil
}

func (w *Watcher) addKind(groupKind schema.GroupKind) *watchedKind {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kinds[groupKind] == nil {
		w.kinds[groupKind] = &watchedKind{objects: map[render.ID]Object{}}
	}
	return w.kinds[groupKind]
}

// recordList replaces the objects of a kind, except those that are newer than the list.
func (w *Watcher) recordList(kind *watchedKind, listed map[render.ID]Object, version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, known := range kind.objects {
		if lifecycle.Newer(known.resourceVersion, version) {
			listed[id] = known
		}
	}
	kind.objects = listed
	kind.listVersion = version
}

// follow records events until the session ends or the watch cannot be resumed.
func (w *Watcher) follow(summaries summaryClient, version string) {
	ctx := w.session.Context
	resumable := true
	for resumable && ctx.Err() == nil {
		interval := time.After(minWatchInterval)
		version, resumable = w.watchOnce(ctx, summaries, version)
		select {
		case <-ctx.Done():
		case <-interval:
		}
	}
}

// watchOnce records the events of one watch request.
func (w *Watcher) watchOnce(
	ctx context.Context, summaries summaryClient, version string,
) (last string, resumable bool) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	stream, err := summaries.watch(ctx, metav1.ListOptions{
		LabelSelector:       w.selector,
		ResourceVersion:     version,
		AllowWatchBookmarks: true,
	})
	if err != nil {
		return version, false
	}
	defer stream.Stop()
	var renewal *time.Timer

	for received := range stream.ResultChan() {
		object, ok := received.Object.(metav1.Object)
		if !ok || received.Type == watch.Error {
			return version, ctx.Err() != nil
		}
		version = object.GetResourceVersion()
		if received.Type == watch.Bookmark {
			continue
		}

		if renewal == nil && summaries.idOf(object).GroupKind() == render.CRDKind {
			renewal = time.AfterFunc(crdWatchRenewal, end)
		}
		summary := Summarize(object)
		if received.Type == watch.Deleted {
			summary.deletedAt = time.Now()
		}
		id := summaries.idOf(object)
		changed := w.record(id, summary)
		if changed {
			w.onChange(id)
		}
	}
	return version, true
}

// record stores a summary unless a newer one is known. It reports whether more than the resource version has changed.
func (w *Watcher) record(id render.ID, summary Object) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	kind := w.kinds[id.GroupKind()]
	if kind == nil {
		return false
	}
	known := kind.objects[id]
	version := summary.resourceVersion
	if lifecycle.Newer(known.resourceVersion, version) || lifecycle.Newer(kind.listVersion, version) {
		return false
	}

	kind.objects[id] = summary
	kind.sweepTombstones()
	known.resourceVersion = version
	return known != summary
}

func (k *watchedKind) sweepTombstones() {
	if time.Since(k.lastSweep) <= tombstoneTTL {
		return
	}
	k.lastSweep = time.Now()
	maps.DeleteFunc(k.objects, func(_ render.ID, object Object) bool {
		return !object.deletedAt.IsZero() && time.Since(object.deletedAt) > tombstoneTTL
	})
}
