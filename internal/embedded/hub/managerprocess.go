package hub

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/embedded/clusterapi"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
)

// What the manager serves beside its webhooks.
const (
	// CurrentPath says whether it has reconciled every object since it started.
	CurrentPath     = "/current"
	MetricsPath     = "/metrics"
	CPUProfilePath  = "/debug/pprof/profile"
	HeapProfilePath = "/debug/pprof/heap"
)

// managerProcess is the child that runs the controllers. It is separate from the supervisor, so that a crash or a new
// environment restarts no API server.
type managerProcess struct {
	home     home.Home
	launcher process.Launcher

	mu                 sync.Mutex
	env                []string
	webhooks           clusterapi.Webhooks
	child              *process.Child
	stoppedPermanently bool
}

func (m *managerProcess) start(webhooks clusterapi.Webhooks) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.webhooks = webhooks
	m.launch()
}

func (m *managerProcess) launch() {
	if m.stoppedPermanently {
		return
	}
	m.child = m.launcher.Start(process.Spec{
		Server: ManagerServer,
		Args:   []string{m.home.Dir},
		Env:    m.env,
		Dir:    m.home.HubDir(),
	})
}

func (m *managerProcess) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.child.Stop()
	m.child = nil
}

// stopPermanently stops the manager, and keeps it from being started again.
func (m *managerProcess) stopPermanently() {
	m.mu.Lock()
	m.stoppedPermanently = true
	m.mu.Unlock()
	m.stop()
}

func (m *managerProcess) setEnvironment(env []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Equal(env, m.env) {
		return
	}
	m.env = env
	if m.child != nil {
		m.child.Stop()
		m.launch()
	}
}

// check returns an error unless the manager serves and is current. failed is true if it is in a crash loop.
func (m *managerProcess) check(ctx context.Context) (failed bool, err error) {
	m.mu.Lock()
	child := m.child
	webhooks := m.webhooks
	m.mu.Unlock()
	if child == nil {
		return false, clusterapi.ErrNotServing
	}

	err = webhooks.Get(ctx, CurrentPath)
	if err == nil {
		child.MarkHealthy()
	}
	if problem, crashLooping := child.Problem(); crashLooping {
		return true, errors.New(problem)
	}
	return false, err
}
