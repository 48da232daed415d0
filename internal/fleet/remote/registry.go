// Package remote keeps one connection to each spoke, and finds out in the background whether it works,
// so that no reconcile ever waits for a dead cluster.
package remote

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Phase says whether a cluster can be reached.
type Phase int

// The phases of a cluster.
const (
	// Unknown means that the first attempt has not ended, or not begun.
	Unknown Phase = iota
	Reachable
	// Unreachable means that the cluster may well exist, with add-ons on it.
	Unreachable
	// Absent means that the cluster does not exist, so there is nothing on it to clean up.
	Absent
)

// State is the latest that is known of a cluster.
type State struct {
	Phase Phase
	// Cause says why the cluster is not reachable.
	Cause string
	// Refused is true if retrying cannot help, as with rejected credentials.
	Refused bool
	// Misdirected is true if the credentials work, but for another cluster than Target.WantID.
	Misdirected bool

	// The other fields are set while the cluster is reachable.
	Session *Session
	// ID is the UID of the namespace kube-system.
	ID       string
	Version  string
	HasNodes bool
	// ExpectsNodes and KubeconfigNamespace are those of the Target.
	ExpectsNodes        bool
	KubeconfigNamespace string
}

// RunsPods reports whether it makes sense to wait for a pod on the cluster.
func (s State) RunsPods() bool { return s.HasNodes || s.ExpectsNodes }

// Target is a cluster to connect to.
type Target struct {
	Config *rest.Config
	// Fingerprint changes when Config does.
	Fingerprint string
	// KubeconfigNamespace is the namespace of the Secret from which Config comes.
	KubeconfigNamespace string
	// WantID, if set, is the ID of the only cluster that Config may lead to.
	WantID string
	// ExpectsNodes is true if the cluster will get nodes while it has none, as one that scales from zero does.
	ExpectsNodes bool
	// A change of Hint suggests that a failed attempt is worth repeating now.
	Hint string
	// A change of Request discards the result of a failed attempt, and repeats it.
	Request string
}

// Route changes where a connection goes. A nil Route changes nothing.
type Route func(context.Context, *rest.Config) (*rest.Config, error)

// Registry holds the connections, by the names of the clusters.
type Registry struct {
	ctx   context.Context //nolint:containedctx // Connections outlive the reconciles that ask for them.
	route Route

	mu          sync.Mutex
	connections map[string]*connection
	listeners   []func(cluster string)
}

// NewRegistry returns a registry whose connections end with ctx.
func NewRegistry(ctx context.Context, route Route) *Registry {
	return &Registry{ctx: ctx, route: route, connections: map[string]*connection{}}
}

// OnChange has listener called whenever a cluster's State has changed. Listeners are added before any connection.
func (r *Registry) OnChange(listener func(cluster string)) {
	r.listeners = append(r.listeners, listener)
}

// Connect starts or keeps the connection to a cluster, and returns what is known so far.
func (r *Registry) Connect(cluster string, target Target) State {
	r.update(cluster, func(current *connection) *connection {
		if current != nil && current.cancel != nil && current.target.Fingerprint == target.Fingerprint {
			current.updateTarget(target)
			return current
		}

		ctx, cancel := context.WithCancel(r.ctx)
		started := &connection{
			target:        target,
			cancel:        cancel,
			probeNow:      make(chan struct{}, 1),
			probeInterval: r.probeInterval,
		}
		publish := func(state State) {
			r.update(cluster, func(current *connection) *connection {
				started.probed = state
				return current
			})
		}
		go started.run(ctx, r.route, target.Config, publish)
		return started
	})
	return r.State(cluster)
}

// Withhold ends any connection to a cluster, and sets the State that says why there is none.
func (r *Registry) Withhold(cluster string, state State) {
	r.update(cluster, func(*connection) *connection { return &connection{probed: state} })
}

// Forget ends any connection to a cluster that has left.
func (r *Registry) Forget(cluster string) {
	r.update(cluster, func(*connection) *connection { return nil })
}

// ForgetAll is Forget for each cluster that matches.
func (r *Registry) ForgetAll(matches func(cluster string) bool) {
	r.mu.Lock()
	clusters := slices.Collect(maps.Keys(r.connections))
	r.mu.Unlock()
	for _, cluster := range clusters {
		if matches(cluster) {
			r.Forget(cluster)
		}
	}
}

// probeInterval grows in a fleet of thousands, whose probes would otherwise keep a core busy. A failed request or a
// broken watch has a cluster probed at once anyway.
func (r *Registry) probeInterval() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(minProbeInterval, time.Duration(len(r.connections))*time.Second/probesPerSecond)
}

// State returns what is known of a cluster.
func (r *Registry) State(cluster string) State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.connections[cluster].state()
}

// update replaces a cluster's connection, and tells the listeners if its State has changed.
// replace runs under the lock, which also guards each connection's target and state.
func (r *Registry) update(cluster string, replace func(*connection) *connection) {
	r.mu.Lock()
	old := r.connections[cluster]
	before := old.state()
	updated := replace(old)
	if old != nil && old != updated && old.cancel != nil {
		old.cancel()
	}
	if updated == nil {
		delete(r.connections, cluster)
	} else {
		r.connections[cluster] = updated
	}
	changed := updated.state() != before
	r.mu.Unlock()

	if changed {
		for _, listener := range r.listeners {
			listener(cluster)
		}
	}
}
