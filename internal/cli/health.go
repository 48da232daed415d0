package cli

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
)

// hubFailedError means that the hub has failed and will not recover by itself, so that waiting is pointless.
type hubFailedError struct{ error }

// health returns the problems of an embedded hub. It also returns an error if they keep the hub from serving.
func (s *session) health(ctx context.Context) ([]string, error) {
	supervisor, err := hub.Connect(*s.home)
	if err != nil {
		return nil, err
	}
	health, err := supervisor.Health(ctx)
	switch {
	case err != nil:
		return health.Problems, err
	case health.Failed:
		return health.Problems, hubFailedError{errors.New("the hub has failed: " + health.Problems[0])}
	case !health.Serving:
		return health.Problems, errors.New(health.Problems[0])
	}
	return health.Problems, nil
}

// unlessHubFails runs work, and cancels it with the cause if an embedded hub fails, as on a full disk. Otherwise the
// user would wait a minute for an API server that has lost its etcd, and that does not know why.
func (s *session) unlessHubFails(
	ctx context.Context, display *progress.Display, work func(context.Context) error,
) error {
	if s.home == nil {
		return explainTimeout(ctx, work(ctx))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if _, err := s.health(ctx); errors.As(err, &hubFailedError{}) {
			cancel(err)
		}
	}, time.Second)

	err := work(ctx)
	if apierrors.IsInternalError(err) {
		// The supervisor may know the cause behind the API server's error.
		cause := s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
			_, err := s.health(ctx)
			return nil, err
		})
		if cause != nil {
			err = cause
		}
	}
	return explainTimeout(ctx, err)
}
