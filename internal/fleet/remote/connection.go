package remote

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

const (
	minProbeInterval = 20 * time.Second
	// probesPerSecond bounds the routine probes of all clusters together.
	probesPerSecond = 50
	// The delay after a failed probe doubles from minRetryDelay to maxRetryDelay.
	minRetryDelay = 200 * time.Millisecond
	maxRetryDelay = 5 * time.Second
)

// connection probes one cluster in the background. The Registry's lock guards target and probed.
type connection struct {
	target Target
	// probed is the result of the last probe.
	probed State
	// cancel is nil for a cluster that is not being connected to.
	cancel context.CancelFunc
	// probeNow ends the wait for the next probe.
	probeNow chan struct{}
	// probeInterval is the time between the probes of a cluster that answers.
	probeInterval func() time.Duration
}

func (c *connection) state() State {
	switch {
	case c == nil:
		return State{}
	case c.probed.Phase == Reachable && c.target.WantID != "" && c.target.WantID != c.probed.ID:
		return State{
			Phase:       Unreachable,
			Refused:     true,
			Misdirected: true,
			Cause: "these credentials lead to another cluster than the one that joined, whose add-ons would be " +
				"left behind; change them back, or drop the spoke and add it again",
		}
	}

	state := c.probed
	state.ExpectsNodes = state.Phase == Reachable && c.target.ExpectsNodes
	if state.Phase == Reachable {
		state.KubeconfigNamespace = c.target.KubeconfigNamespace
	}
	return state
}

// updateTarget takes a target with the same credentials, and probes again if that may now succeed.
func (c *connection) updateTarget(target Target) {
	newRequest := target.Request != c.target.Request
	if c.probed.Phase == Unreachable && (newRequest || target.Hint != c.target.Hint) {
		if newRequest {
			c.probed = State{}
		}
		c.probeSoon()
	}
	c.target = target
}

func (c *connection) probeSoon() {
	select {
	case c.probeNow <- struct{}{}:
	default:
	}
}

// run probes the cluster until ctx ends, and publishes each result.
func (c *connection) run(ctx context.Context, route Route, config *rest.Config, publish func(State)) {
	config, err := awaitRoute(ctx, route, config, publish)
	if err != nil {
		return
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.UserAgent = cmp.Or(config.UserAgent, "slipway")
	config.WarningHandler = rest.NoWarnings{}

	probe, err := newProber(config)
	if err != nil {
		publish(refusedState(err))
		return
	}
	// This comes after newProber, so that a failed probe does not trigger the next one at once.
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return alertingTransport{next: impersonatingTransport{next: next}, alert: c.probeSoon}
	})

	var last State
	retryDelay := minRetryDelay
	for ctx.Err() == nil {
		state := withSession(ctx, probe.run(ctx), last, config)
		publish(state)
		if last.Session != nil && last.Session != state.Session {
			last.Session.end()
		}
		last = state

		if state.Phase == Reachable {
			retryDelay = minRetryDelay
			c.awaitNextProbe(ctx, c.probeInterval(), probe, state)
		} else {
			c.awaitNextProbe(ctx, retryDelay, probe, state)
			retryDelay = min(2*retryDelay, maxRetryDelay)
		}
	}
}

// awaitRoute retries route until it succeeds or ctx ends, and publishes each failure.
func awaitRoute(ctx context.Context, route Route, config *rest.Config, publish func(State)) (*rest.Config, error) {
	if route == nil {
		return config, nil
	}
	err := wait.PollUntilContextCancel(ctx, maxRetryDelay, true, func(ctx context.Context) (bool, error) {
		routed, err := route(ctx, config)
		if err != nil {
			publish(State{Phase: Unreachable, Cause: err.Error()})
			return false, nil
		}
		config = routed
		return true, nil
	})
	return config, err
}

// withSession gives a reachable state its session. A session lasts for as long as the same cluster keeps answering.
func withSession(ctx context.Context, state, last State, config *rest.Config) State {
	if state.Phase != Reachable {
		return state
	}
	if last.Session != nil && state.ID == last.ID {
		state.Session = last.Session
		return state
	}

	session, err := newSession(ctx, config)
	if err != nil {
		return refusedState(err)
	}
	state.Session = session
	return state
}

func refusedState(cause error) State {
	return State{Phase: Unreachable, Refused: true, Cause: cause.Error()}
}

// awaitNextProbe returns after delay, or earlier if a probe is requested or the cluster gets its first node.
func (c *connection) awaitNextProbe(ctx context.Context, delay time.Duration, probe *prober, state State) {
	ctx, cancel := context.WithTimeout(ctx, delay)
	defer cancel()
	if state.Phase == Reachable && !state.HasNodes {
		go probe.awaitNode(ctx, c.probeSoon)
	}
	select {
	case <-ctx.Done():
	case <-c.probeNow:
	}
}

// alertingTransport has the cluster probed as soon as any request suggests that it is unreachable.
type alertingTransport struct {
	next  http.RoundTripper
	alert func()
}

func (t alertingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	failed := err != nil && request.Context().Err() == nil
	unauthorized := err == nil && response.StatusCode == http.StatusUnauthorized
	if failed || unauthorized {
		t.alert()
	}
	return response, err
}
