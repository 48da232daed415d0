package ui

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

const (
	// checkInterval is how often the hub is asked for its own state, and how soon a lost one is tried again.
	checkInterval = 2 * time.Second
	checkTimeout  = 10 * time.Second
	// minPause gathers the changes that come together.
	minPause = 200 * time.Millisecond
)

// watcher keeps a snapshot of the hub up to date, so that the pages of the whole fleet read nothing.
type watcher struct {
	options  Options
	latest   atomic.Pointer[snapshot]
	hasFirst chan struct{}
	onFirst  func()
}

func newWatcher(options Options) *watcher {
	w := &watcher{options: options, hasFirst: make(chan struct{})}
	w.onFirst = sync.OnceFunc(func() { close(w.hasFirst) })
	return w
}

func (w *watcher) publish(s *snapshot) {
	w.latest.Store(s)
	w.onFirst()
}

// snapshot returns the latest snapshot. It waits only for the first.
func (w *watcher) snapshot(ctx context.Context) (*snapshot, error) {
	select {
	case <-w.hasFirst:
		return w.latest.Load(), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// run connects again after every failure, since the hub may have come back with other certificates.
func (w *watcher) run(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := w.follow(ctx)
		w.publish(&snapshot{Overview: status.Unavailable(w.options.Known()), lost: err})
	}, checkInterval)
}

// follow publishes a snapshot whenever the hub changes, and returns why it cannot go on.
func (w *watcher) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	connection, err := w.options.Connect(ctx)
	if err != nil {
		return err
	}
	state, err := check(ctx, connection)
	if err != nil {
		return err
	}
	// The first read is direct, which is quicker than to start the watches one by one.
	if err := w.read(ctx, connection, connection.Hub.Hub.Client, state); err != nil {
		return err
	}

	changed := make(chan struct{}, 1)
	watched, err := startCache(ctx, connection, changed, cancel)
	if err != nil {
		return err
	}
	states := make(chan status.Hub)
	go func() { cancel(checkUntilLost(ctx, connection, state, states)) }()

	for ctx.Err() == nil {
		began := time.Now()
		if err := w.read(ctx, connection, watched, state); err != nil {
			cancel(err)
		}
		// A large fleet that changes all the time gets at most half of a core.
		pause := time.After(min(max(minPause, time.Since(began)), checkInterval))
		select {
		case <-changed:
		case state = <-states:
		case <-ctx.Done():
		}
		<-pause
	}
	return context.Cause(ctx)
}

func (w *watcher) read(ctx context.Context, connection Connection, from client.Reader, state status.Hub) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	overview, err := status.Read(ctx, from, state)
	if err != nil {
		return err
	}
	w.publish(newSnapshot(overview, connection.Hub))
	return nil
}

func check(ctx context.Context, connection Connection) (status.Hub, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return connection.State(ctx)
}

// checkUntilLost sends each new state of the hub. A watch alone cannot tell a quiet hub from one that is gone.
func checkUntilLost(ctx context.Context, connection Connection, last status.Hub, states chan<- status.Hub) error {
	return wait.PollUntilContextCancel(ctx, checkInterval, false, func(ctx context.Context) (bool, error) {
		state, err := check(ctx, connection)
		if err != nil || reflect.DeepEqual(state, last) {
			return false, err
		}
		last = state
		select {
		case states <- state:
		case <-ctx.Done():
		}
		return false, nil
	})
}

// startCache returns a reader that watches each kind from its first read on, and signals each change.
func startCache(
	ctx context.Context, connection Connection, changed chan<- struct{}, fail context.CancelCauseFunc,
) (client.Reader, error) {
	signal := func() {
		select {
		case changed <- struct{}{}:
		default: // A signal is pending already.
		}
	}
	handler := toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { signal() },
		UpdateFunc: func(_, _ any) { signal() },
		DeleteFunc: func(any) { signal() },
	}
	newInformer := func(
		source toolscache.ListerWatcher, object runtime.Object, _ time.Duration, indexers toolscache.Indexers,
	) toolscache.SharedIndexInformer {
		informer := toolscache.NewSharedIndexInformer(source, object, 0, indexers)
		_, _ = informer.AddEventHandler(handler) // It fails only on an informer that has stopped.
		return informer
	}

	imported, err := labels.Parse(objectmeta.Imported)
	if err != nil {
		return nil, err
	}
	watched, err := cache.New(connection.HubAccess, cache.Options{
		Scheme:                       scheme.Hub(),
		ByObject:                     map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: imported}},
		DefaultTransform:             cache.TransformStripManagedFields(),
		DefaultUnsafeDisableDeepCopy: ptr.To(true),
		NewInformer:                  newInformer,
		DefaultWatchErrorHandler: func(_ context.Context, _ *toolscache.Reflector, err error) {
			if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
				fail(err)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	go func() { fail(watched.Start(ctx)) }()
	if !watched.WaitForCacheSync(ctx) {
		return nil, errors.Join(errors.New("the watches have not started"), context.Cause(ctx))
	}
	return watched, nil
}
