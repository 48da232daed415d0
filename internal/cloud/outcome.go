package cloud

import (
	"cmp"
	"errors"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// ReasonBadCredentials is for credentials that are malformed, or were rejected.
	ReasonBadCredentials = "BadCredentials"
	// ReasonNoCredentials is for credentials that are missing.
	ReasonNoCredentials = "NoCredentials"
	// ReasonUnconfirmed is for a create request that may have been carried out, but whose result is not visible yet.
	ReasonUnconfirmed = "Unconfirmed"
)

// FreshnessOf says how recent the cached responses have to be for the reconcile of an object.
func FreshnessOf(obj metav1.Object, status apimeta.Status) Freshness {
	outcome := lifecycle.Assess(obj, status)
	switch {
	case outcome == lifecycle.NotObserved, outcome.State == lifecycle.StatePaused:
		return Fresh
	case outcome.State == lifecycle.StateReady:
		return Idle
	}
	return Busy
}

// Classify turns a step's error into an outcome that says when to reconcile again.
// It returns an error that is neither an *Error nor an outcome as it is.
func Classify(view *View, err error) error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return classifyFailure(view, failure, err)
	}
	if !errors.As(err, new(*lifecycle.Error)) {
		return err
	}
	outcome, _ := lifecycle.OutcomeOf(err)
	outcome.After = cmp.Or(outcome.After, view.Next(Busy))
	return &lifecycle.Error{Outcome: outcome}
}

// classifyFailure classifies a failed request. The message is that of err, which wraps failure.
func classifyFailure(view *View, failure *Error, err error) error {
	nextPoll := view.Next(Busy)
	switch {
	case failure.Status == http.StatusUnauthorized:
		return lifecycle.Stalled(ReasonBadCredentials, "%v", err).CheckAfter(failure.After)
	case failure.Busy:
		return lifecycle.Waiting("Busy", "%v", err).CheckAfter(min(failure.After, nextPoll))
	case failure.Refused() && (!failure.NotFound || failure.NotSent):
		// Check before the refusal expires, since a change in the service may make the request needless.
		return lifecycle.Stalled("Refused", "%v", err).CheckAfter(min(failure.After, nextPoll))
	}
	return lifecycle.Retrying("ServiceUnavailable", "%v", err).CheckAfter(cmp.Or(failure.After, nextPoll))
}

// Conclude ends a reconcile. An object that is ready is reconciled again when its next read is due.
func Conclude(view *View, ready lifecycle.Outcome, err error) (lifecycle.Outcome, error) {
	ready.After = view.Next(Idle)
	return ready, Classify(view, err)
}
