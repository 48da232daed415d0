// Package manager puts Slipway's controllers together.
package manager

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	ibmaccess "github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/deploy/gitsync"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	addoncontroller "github.com/slipway-fleet/slipway/internal/fleet/controllers/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/fleetconfig"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/history"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/hub"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/notification"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/rollout"
	"github.com/slipway-fleet/slipway/internal/fleet/controllers/spoke"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/cluster"
	hostedcontrolplane "github.com/slipway-fleet/slipway/internal/providers/hosted/controlplane"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/nodepool"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
	powervscluster "github.com/slipway-fleet/slipway/internal/providers/powervs/cluster"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/image"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/machine"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/template"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	rosacluster "github.com/slipway-fleet/slipway/internal/providers/rosa/cluster"
	rosacontrolplane "github.com/slipway-fleet/slipway/internal/providers/rosa/controlplane"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/machinepool"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/network"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/roles"
)

const (
	defaultRefreshInterval   = 5 * time.Minute
	defaultNotificationDelay = 30 * time.Second
)

// Options configure a manager.
type Options struct {
	HubID string
	// Namespace, if set, is the only one that is watched, besides Slipway's own.
	Namespace string
	// Runtime runs hosted control planes. If it is nil they run in pods, as Workloads configures.
	Runtime   controlplane.Runtime
	Workloads workloads.Options
	// KubernetesVersion is the version of hosted control planes that name none.
	KubernetesVersion string
	// NoKlusterlet, if set, is why this hub has no Klusterlet delivery.
	NoKlusterlet string
	// RefreshInterval is how often an add-on source whose content may change is fetched again. Zero means 5 minutes.
	RefreshInterval time.Duration
	// NotificationDelay is how long a change of health has to last before it is reported. Zero means 30 seconds.
	NotificationDelay time.Duration
	Gates             features.Gates
	// Cloud says how to reach the clouds.
	Cloud access.Environment
	// Route, if set, redirects connections to spokes from the address in their kubeconfigs.
	Route remote.Route
	// Pools says which worker nodes hosted clusters can have.
	Pools  nodepool.Options
	Limits Limits
	Pod    Pod
}

// Limits restrict a hub that several teams share.
type Limits struct {
	Tenancy           tenancy.Policy
	NoLoopbackSources bool
}

// Pod configures a manager that runs in a cluster. An empty field turns its feature off.
type Pod struct {
	// Identity names this process among the replicas, which elect a leader and share the spokes.
	Identity string
	// Timing is that of their Leases. Zero means the default.
	Timing shard.Timing

	MetricsAddress string
	ProbeAddress   string
	// WebhookAddress, if it is empty, is a loopback port.
	WebhookAddress string
}

// Manager runs Slipway's controllers.
type Manager struct {
	ctrl.Manager
	loops []lifecycle.Checker
	// sharded are those of the loops that every replica runs for its share of the spokes.
	sharded []lifecycle.Checker
	// replica is nil if the manager serves every spoke.
	replica *shard.Replica
}

// New returns a manager for the hub that hubConfig leads to. Its connections to spokes end with ctx.
func New(ctx context.Context, hubConfig *rest.Config, options Options) (*Manager, error) {
	hubConfig = rest.CopyConfig(hubConfig)
	hubConfig.UserAgent = "slipway"
	hubConfig.WarningHandler = rest.NoWarnings{}

	settings := ctrl.Options{
		Scheme:                 scheme.Hub(),
		Metrics:                metricsserver.Options{BindAddress: cmp.Or(options.Pod.MetricsAddress, "0")},
		HealthProbeBindAddress: options.Pod.ProbeAddress,
		// Controller names are unique within a manager, but a process may start several managers in turn.
		Controller: config.Controller{SkipNameValidation: new(true)},
		Cache:      cacheOptions(options.Namespace),
	}
	m := &Manager{}
	if options.Pod.Identity != "" {
		if err := m.joinReplicas(hubConfig, &settings, options); err != nil {
			return nil, err
		}
	}
	var err error
	m.Manager, err = ctrl.NewManager(hubConfig, settings)
	if err != nil {
		return nil, err
	}

	keys := &ibmaccess.APIKeys{Environment: options.Cloud.Environment, Hub: m.GetClient(), Live: m.GetAPIReader()}
	return m, errors.Join(
		m.addHosted(ctx, options, keys),
		m.addROSA(options),
		m.addPowerVS(options, keys),
		m.addFleet(ctx, options),
	)
}

// add takes the results of a controller's Setup, and remembers its loop for Current.
func (m *Manager) add(loop lifecycle.Checker, err error) error {
	m.loops = append(m.loops, loop)
	return err
}

func (m *Manager) addHosted(ctx context.Context, options Options, keys *ibmaccess.APIKeys) error {
	if !options.Gates.Has(features.Hosted) {
		return nil
	}
	inPods := options.Runtime == nil
	if inPods {
		runtime, err := workloads.Setup(ctx, m, options.HubID, options.Workloads)
		if err != nil {
			return err
		}
		options.Runtime = runtime
	}

	clients := workload.NewClients(ctx, options.Runtime)
	return errors.Join(
		m.add(cluster.Setup(m, cluster.Options{
			HubID:          options.HubID,
			DefaultVersion: options.KubernetesVersion,
			InPods:         inPods,
			Clients:        clients,
			APIKeys:        keys,
		})),
		m.add(nodepool.Setup(m, options.HubID, clients, options.Pools)),
		m.add(hostedcontrolplane.Setup(m, hostedcontrolplane.Options{
			Runtime:        options.Runtime,
			ImageRegistry:  options.Workloads.Registry,
			DefaultVersion: options.KubernetesVersion,
			InPods:         inPods,
		})),
	)
}

func (m *Manager) addROSA(options Options) error {
	if !options.Gates.ROSA {
		return nil
	}
	credentials := &access.Credentials{Environment: options.Cloud, Hub: m.GetClient(), Live: m.GetAPIReader()}
	return errors.Join(
		m.add(rosacluster.Setup(m)),
		m.add(rosacontrolplane.Setup(m, options.HubID, credentials)),
		m.add(roles.SetupRoleConfig(m, options.HubID, credentials)),
		m.add(roles.SetupOCMRole(m, options.HubID, credentials)),
		m.add(network.Setup(m, options.HubID, credentials)),
		m.add(machinepool.Setup(m, options.HubID, credentials)),
	)
}

func (m *Manager) addPowerVS(options Options, keys *ibmaccess.APIKeys) error {
	if !options.Gates.Has(features.PowerVS) {
		return nil
	}
	trackers := &tracker.Factory{
		HubID:  options.HubID,
		Hub:    m.GetClient(),
		Keys:   keys,
		Events: m.GetEventRecorder("slipway"),
	}
	return errors.Join(
		tracker.SetupInUseFinalizer(m),
		m.add(powervscluster.Setup(m, trackers)),
		m.add(image.Setup(m, trackers)),
		m.add(machine.Setup(m, trackers)),
		m.add(template.Setup(m)),
	)
}

func (m *Manager) addFleet(ctx context.Context, options Options) error {
	if !options.Gates.Has(features.Fleet) {
		return nil
	}
	if err := addon.AddIndexes(ctx, m.GetFieldIndexer()); err != nil {
		return err
	}
	ocm, err := klusterlet.NewHub(m.GetConfig(), m.GetClient(), options.HubID)
	if err != nil {
		return err
	}

	if m.replica != nil {
		ocm.LockAcrossReplicas = m.replica.Lock
		if err := m.Add(m.replica); err != nil {
			return err
		}
	}

	clusters := remote.NewRegistry(ctx, m.guardRoute(options.Route))
	library := revision.NewLibrary(m.GetClient(), m.GetAPIReader())
	loader := inputs.Loader{
		Cache:         m.GetClient(),
		Live:          m.GetAPIReader(),
		Library:       library,
		HasClusterAPI: options.Gates.Has(features.ClusterAPI),
		Tenancy:       options.Limits.Tenancy,
	}

	addOns, err := addoncontroller.Setup(ctx, m, addoncontroller.Options{
		HubID:    options.HubID,
		Clusters: clusters,
		Replica:  m.replica,
		Loader:   loader,
	})
	return errors.Join(
		m.addSharded(addOns, err),
		rollout.Setup(ctx, m, rollout.Options{
			HubID:      options.HubID,
			Clusters:   shard.Reachability{Replica: m.replica, Local: clusters, Cache: m.GetClient()},
			Loader:     loader,
			Reconciled: addOns.Reconciled,
		}),
		m.addSharded(spoke.Setup(ctx, m, spoke.Options{
			HubID:        options.HubID,
			Clusters:     clusters,
			Replica:      m.replica,
			Loader:       loader,
			Delivery:     addOns,
			OCM:          ocm,
			NoKlusterlet: options.NoKlusterlet != "",
			NoClusterAPI: !options.Gates.Has(features.ClusterAPI),
		})),
		m.add(hub.Setup(ctx, m, hub.Options{
			HubID:             options.HubID,
			RefreshInterval:   cmp.Or(options.RefreshInterval, defaultRefreshInterval),
			NoLoopbackSources: options.Limits.NoLoopbackSources,
			OCM:               ocm,
			Library:           library,
			NoKlusterlet:      options.NoKlusterlet,
			Tenancy:           options.Limits.Tenancy,
		})),
		m.add(fleetconfig.Setup(m, options.HubID, loader)),
		m.addOperations(ctx, options, library),
	)
}

// addOperations adds the controllers that need the fleet's, and that none of those needs. Current waits for none of
// them, so that a Git server that is down does not keep the hub from starting.
func (m *Manager) addOperations(ctx context.Context, options Options, library *revision.Library) error {
	return errors.Join(
		history.Setup(m, options.HubID, library),
		notification.Setup(ctx, m, notification.Options{
			HubID:      options.HubID,
			Delay:      cmp.Or(options.NotificationDelay, defaultNotificationDelay),
			NoLoopback: options.Limits.NoLoopbackSources,
		}),
		gitsync.Setup(ctx, m, gitsync.Options{
			HubID:          options.HubID,
			Gates:          options.Gates,
			Tenancy:        options.Limits.Tenancy,
			Route:          options.Route,
			NoKlusterlet:   options.NoKlusterlet,
			NoLoopback:     options.Limits.NoLoopbackSources,
			WebhookAddress: options.Pod.WebhookAddress,
		}),
	)
}

// Current returns an error until every object has been reconciled since the manager started.
func (m *Manager) Current(ctx context.Context) error { return checkAll(ctx, m.loops) }

func checkAll(ctx context.Context, loops []lifecycle.Checker) error {
	for _, loop := range loops {
		err := loop.Current(ctx)
		if errors.As(err, new(*cache.ErrCacheNotStarted)) {
			return errors.New("the manager is starting")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
