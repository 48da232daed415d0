package servers

import (
	"context"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/embedded/clusterapi"
	"github.com/slipway-fleet/slipway/internal/embedded/control"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/version"
	"github.com/slipway-fleet/slipway/internal/manager"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/nodepool"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/simulator"
)

// runManager runs Cluster API's controllers and Slipway's against the hub in h.
func runManager(ctx context.Context, h home.Home) error {
	ctrl.SetLogger(klog.Background())
	config, err := local.AdminConfig(h.HubDir())
	if err != nil {
		return err
	}
	supervisor, err := control.NewClient(h.ControlFile())
	if err != nil {
		return err
	}
	webhooks, err := hub.ReadWebhooks(h.HubDir())
	if err != nil {
		return err
	}

	server := webhooks.Server()
	clusterAPIManager, err := clusterapi.NewManager(ctx, config, server, h.Simulated)
	if err != nil {
		return err
	}
	options, err := managerOptions(ctx, h, supervisor)
	if err != nil {
		return err
	}
	slipwayManager, err := manager.New(ctx, config, options)
	if err != nil {
		return err
	}
	server.Register(hub.CurrentPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := slipwayManager.Current(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	}))

	server.Register(hub.MetricsPath, promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	server.Register(hub.CPUProfilePath, http.HandlerFunc(pprof.Profile))
	server.Register(hub.HeapProfilePath, pprof.Handler("heap"))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return clusterAPIManager.Start(ctx) })
	group.Go(func() error { return slipwayManager.Start(ctx) })
	return group.Wait()
}

// managerOptions points Slipway's controllers at the real clouds, or at the simulator if the home is simulated.
func managerOptions(ctx context.Context, h home.Home, supervisor *control.Client) (manager.Options, error) {
	options := manager.Options{
		HubID:             h.HubID,
		Runtime:           supervisor,
		KubernetesVersion: version.Kubernetes(),
		Gates:             h.Gates,
		Cloud:             access.RealEnvironment(),
	}
	options.Pools.UnreachableReason = rules.EmbeddedHubIsUnreachable
	options.Pools.NoNodesAdvice = "remove the NodePool, or get simulated nodes with --simulate, in a new --home"
	options.NoKlusterlet = "Klusterlet delivery needs a management cluster, since the embedded hub runs no pods; " +
		"remove clusterManager, and set no delivery"
	if !h.Simulated {
		return options, nil
	}

	client := simulator.NewClient(supervisor.Simulator())
	environment, err := client.Environment(ctx)
	if err != nil {
		return manager.Options{}, err
	}
	options.Cloud = environment
	options.Pools = nodepool.Options{SetNodes: simulator.Nodes}
	options.Route = client.Reroute
	return options, nil
}
