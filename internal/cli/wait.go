package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// stallGrace is how long a step may be stalled before the command fails. A controller that has seen only a part of
	// a change may stall until it sees the rest.
	stallGrace = 2 * time.Second
	// readTimeout keeps a frozen hub from freezing the command.
	readTimeout = 30 * time.Second
	// pollInterval is how often the hub is read without a watch event, for the changes that send none.
	pollInterval = 500 * time.Millisecond
)

// withTimeout is like context.WithTimeout, but does not count time during which the process does not run, as after
// Ctrl-Z or on a sleeping laptop. A timeout of 0 means none.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	const (
		tick        = 50 * time.Millisecond
		longestTick = time.Second
	)
	ctx, cancel := context.WithCancelCause(ctx)
	if timeout != 0 {
		left := timeout
		lastTick := time.Now()
		go wait.UntilWithContext(ctx, func(context.Context) {
			left -= min(time.Since(lastTick), longestTick)
			lastTick = time.Now()
			if left <= 0 {
				cancel(fmt.Errorf("timed out after %s", timeout))
			}
		}, tick)
	}
	return ctx, func() { cancel(nil) }
}

// explainTimeout replaces a "context canceled" error with its cause, such as the timeout of withTimeout.
func explainTimeout(ctx context.Context, err error) error {
	cause := context.Cause(ctx)
	if errors.Is(err, context.Canceled) && cause != nil {
		return cause
	}
	return err
}

// await displays the steps that poll returns until all are ready, one stays stalled or paused, the rest wait for a
// person or a window, or ctx ends. An error from poll is displayed and retried, unless the hub has failed or stopped.
func (s *session) await(
	ctx context.Context, display *progress.Display, poll func(context.Context) ([]status.Step, error),
) error {
	defer display.Clear()
	var pending []status.Step
	var stalls, longWaits stallTimer
	err := follow(ctx, s, func(ctx context.Context) (bool, error) {
		steps, err := poll(ctx)
		switch {
		case errors.As(err, &hubFailedError{}), errors.Is(ctx.Err(), context.Canceled):
			return false, err
		case err != nil && s.home != nil && !s.home.Held(home.HubLock):
			return false, hub.ErrStopped
		case err != nil:
			steps = []status.Step{{Name: "hub", State: lifecycle.StateRetrying, Message: err.Error()}}
		}
		display.Show(steps...)
		pending = progress.Pending(steps)
		if err := stalls.check(pending, time.Now()); err != nil {
			return false, err
		}
		if err := longWaits.checkLongWaits(pending, time.Now()); err != nil {
			return false, err
		}
		return len(pending) == 0, nil
	})

	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case len(pending) == 0:
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w; %s", context.Cause(ctx), progress.Summary(pending))
}

// stallTimer measures for how long there have been stalled or paused steps without a break.
type stallTimer struct{ since time.Time }

// check returns an error that names the stalled and paused steps, once there have been such steps for stallGrace.
func (t *stallTimer) check(steps []status.Step, now time.Time) error {
	stalled := slices.DeleteFunc(slices.Clone(steps), func(step status.Step) bool {
		return step.State != lifecycle.StateStalled && step.State != lifecycle.StatePaused
	})
	switch {
	case len(stalled) == 0:
		t.since = time.Time{}
	case t.since.IsZero():
		t.since = now
	case now.Sub(t.since) > stallGrace:
		return errors.New(progress.Summary(stalled))
	}
	return nil
}

// longWaitError means that all that is left waits for a person or for a maintenance window.
type longWaitError struct{ error }

// checkLongWaits returns a longWaitError once there have been only long waits for stallGrace.
func (t *stallTimer) checkLongWaits(steps []status.Step, now time.Time) error {
	switch {
	case len(steps) == 0, slices.ContainsFunc(steps, func(step status.Step) bool { return !step.LongWait }):
		t.since = time.Time{}
	case t.since.IsZero():
		t.since = now
	case now.Sub(t.since) > stallGrace:
		return longWaitError{fmt.Errorf("not ready yet, and the hub carries on by itself: %s", progress.Summary(steps))}
	}
	return nil
}

// follow calls poll at once, and then whenever the hub may have changed, until poll is done or fails.
// s may be nil. There are then no watch events, and follow relies on pollInterval.
func follow(ctx context.Context, s *session, poll func(context.Context) (done bool, err error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var changes <-chan struct{}
	var throttle pollThrottle
	for {
		began := time.Now()
		pollCtx, cancelPoll := context.WithTimeout(ctx, readTimeout)
		done, err := poll(pollCtx)
		cancelPoll()
		if done || err != nil {
			return err
		}
		if changes == nil && s != nil {
			changes = s.watchChanges(ctx)
		}

		// Poll again after an event or after pollInterval, but not before the throttle allows it.
		allowed := time.After(throttle.pauseAfter(time.Since(began)))
		select {
		case <-changes:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
		select {
		case <-allowed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pollThrottle keeps polling to a small share of the hub's time, however large the fleet is.
type pollThrottle struct{ recent []time.Duration }

// pauseAfter returns the shortest pause after a poll that took the given time. It uses the fastest of the last three
// polls, because a single slow one says little about the size of the fleet.
func (t *pollThrottle) pauseAfter(took time.Duration) time.Duration {
	const (
		samples  = 3
		factor   = 4
		maxPause = 5 * time.Second
	)
	t.recent = append(t.recent, took)
	if len(t.recent) > samples {
		t.recent = t.recent[1:]
	}
	return min(factor*slices.Min(t.recent), maxPause)
}

// watchChanges returns a channel that receives after any event that may change the overview, until ctx ends.
func (s *session) watchChanges(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	for _, kind := range status.WatchedKinds {
		if !s.hub.Gates.Allows(kind) {
			continue
		}
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(manifest.Kinds[kind].ListKind())
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			events, err := s.client.Watch(ctx, list)
			if err != nil {
				return
			}
			defer events.Stop()
			for range events.ResultChan() {
				select {
				case changes <- struct{}{}:
				default: // A notification is pending already.
				}
			}
		}, time.Second)
	}
	return changes
}
