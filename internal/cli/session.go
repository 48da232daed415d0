package cli

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// session is a connection to a running hub.
type session struct {
	// home is nil for a management cluster.
	home *home.Home
	hub  status.Hub
	// defaults are the add-ons that a management cluster defines for every fleet.
	defaults addon.Definitions
	tenancy  tenancy.Policy
	config   *rest.Config
	client   client.WithWatch
	// leftoversSince is the time after which the events about leftovers have not been printed yet.
	leftoversSince time.Time
}

const userAgent = "slipway-cli"

func (s *session) applier() apply.Hub {
	return apply.Hub{Client: s.client, Gates: s.hub.Gates, Tenancy: s.tenancy}
}

// actions returns the hub for actions, which show their waiting on a display. That may be nil if none waits.
func (s *session) actions(display *progress.Display) (action.Hub, error) {
	hub := action.Hub{
		User:     s.userName,
		Overview: s.overview,
		Await:    func(ctx context.Context, poll action.Poll) error { return s.await(ctx, display, poll) },
	}
	err := s.fillDiffOptions(&hub.Options)
	return hub, err
}

// userName returns who runs the command: the user of a management cluster, or else of this machine. It is empty if
// that cannot be found out, which stops no command.
func (s *session) userName(ctx context.Context) string {
	if s.home == nil {
		var self authenticationv1.SelfSubjectReview
		_ = s.client.Create(ctx, &self)
		return self.Status.UserInfo.Username
	}
	current, err := user.Current()
	if err != nil {
		return ""
	}
	return current.Username
}

// hubStatus returns what the home alone tells about an embedded hub.
func hubStatus(h home.Home) status.Hub {
	return status.Hub{
		ID:        h.HubID,
		Home:      h.Dir,
		Running:   h.Held(home.HubLock),
		Simulated: h.Simulated,
		Gates:     h.Gates,
	}
}

// connectEmbedded connects to an embedded hub that is running already.
func connectEmbedded(h home.Home) (*session, error) {
	if !h.Held(home.HubLock) {
		return nil, hub.ErrStopped
	}
	config, err := local.AdminConfig(h.HubDir())
	if err != nil {
		return nil, fmt.Errorf("the hub is still starting: %w", err)
	}
	config.UserAgent = userAgent
	config.WarningHandler = rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme.Hub()})
	if err != nil {
		return nil, err
	}
	return &session{home: &h, hub: hubStatus(h), config: config, client: c, leftoversSince: time.Now()}, nil
}

// startEmbedded connects to an embedded hub, and starts it first if needed.
func startEmbedded(
	ctx context.Context, h home.Home, environment hub.Environment, display *progress.Display,
) (*session, error) {
	var waitingFor string
	_, err := hub.Start(ctx, h, environment, func(cause string) {
		waitingFor = cause
		display.Show(status.Waiting("hub", cause))
	})
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w: hub: %s", context.Cause(ctx), waitingFor)
	case errors.As(err, new(*home.UnusableError)):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; `slipway logs` has more", err)
	}
	display.Show(status.Step{Name: "hub", State: lifecycle.StateReady})
	display.Clear()

	s, err := connectEmbedded(h)
	if err != nil {
		return nil, err
	}
	printOrphans(ctx, s, display)
	return s, nil
}

// overview reads the state of the hub and of everything on it.
func (s *session) overview(ctx context.Context) (status.Overview, error) {
	// Ask the hub first: once it reports no problems, the statuses read afterwards are from this run of the hub.
	state, err := s.hubState(ctx)
	if err != nil {
		return status.Unavailable(state), err
	}
	return status.Read(ctx, s.client, state)
}

// hubState returns the state of the hub itself. It also returns an error if the hub cannot be read.
func (s *session) hubState(ctx context.Context) (status.Hub, error) {
	if s.home == nil {
		return s.clusterState(ctx)
	}
	state := hubStatus(*s.home)
	var err error
	state.Problems, err = s.health(ctx)
	return state, err
}
