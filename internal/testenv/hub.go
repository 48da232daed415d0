package testenv

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/embedded/clusterapi"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/manager"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/nodepool"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/simulator"
)

// HubID is the id of every test hub.
const HubID = "test-hub"

// Hub is a cluster with Cluster API's controllers and Slipway's.
type Hub struct {
	*Cluster
	// Runtime runs the hosted control planes, whose folders are in ControlPlanesDir.
	Runtime          *local.Runtime
	ControlPlanesDir string
	// Version is the Kubernetes version that the binary links.
	Version string
	// Traffic holds the writes of Slipway's controllers to the hub.
	Traffic *Traffic
	// MachineLag delays the Machine events on their way to Cluster API's cache.
	MachineLag *Lag

	// Simulator simulates the clouds, and keeps its state in SimDir. The controllers reach it through
	// Cloud, and can dial no real cloud.
	Simulator *simulator.Simulator
	SimDir    string
	Cloud     access.Environment

	// RealWorkers keeps the simulator from acting as the kubelets and the cloud controllers of hosted clusters.
	RealWorkers atomic.Bool

	// WrapTransport, if set when a manager starts, wraps its transports to the hub, the spokes and the clouds.
	WrapTransport TransportWrapper

	stopManager func()
}

// TransportWrapper wraps one of a manager's transports.
type TransportWrapper = func(to Peer, next http.RoundTripper) http.RoundTripper

// Peer is a destination of a manager's requests.
type Peer string

// The peers of a manager.
const (
	ToHub   Peer = "hub"
	ToSpoke Peer = "spoke"
	ToCloud Peer = "cloud"
)

// SharedHub returns the package's hub.
func SharedHub(t testing.TB) *Hub {
	t.Helper()
	return sharedHub(t, features.Gates{ROSA: true})
}

// ManagementCluster returns the package's hub as a plain management cluster: it has Cluster API, but neither Slipway's
// CRDs nor its controllers.
func ManagementCluster(t testing.TB) *Hub {
	t.Helper()
	h := sharedHub(t, withoutSlipway)
	h.removeSlipwayCRDs(t)
	return h
}

// SecondManagementCluster starts another such cluster, which has no clouds of its own.
func SecondManagementCluster(t testing.TB) *Cluster {
	t.Helper()
	h := &Hub{MachineLag: &Lag{}}
	h.startWithClusterAPI(t, "second-hub", withoutSlipway)
	h.removeSlipwayCRDs(t)
	return h.Cluster
}

var withoutSlipway = features.Gates{Without: features.Fleet | features.PowerVS}

func (h *Hub) removeSlipwayCRDs(t T) {
	for _, name := range []string{
		"hostedclusters.slipway.dev",
		"hostedcontrolplanes.slipway.dev",
		"nodepools.slipway.dev",
		"managedclusters.cluster.open-cluster-management.io",
		"managedclusteraddons.addon.open-cluster-management.io",
	} {
		h.Remove(t, "CustomResourceDefinition "+name)
		h.AwaitGone(t, "CustomResourceDefinition "+name)
	}
}

func sharedHub(t testing.TB, gates features.Gates) *Hub {
	t.Helper()
	return startOnce(t, "hub", func() *Hub { return startHub(t, gates) })
}

func startHub(t testing.TB, gates features.Gates) *Hub {
	t.Helper()
	log, err := os.Create(filepath.Join(shared.dir, "controllers.log"))
	require.NoError(t, err)
	logger := textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(log)))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	h := &Hub{
		ControlPlanesDir: filepath.Join(shared.dir, "clusters"),
		Traffic:          &Traffic{},
		MachineLag:       &Lag{resource: "machines"},
		stopManager:      func() {},
	}
	h.startWithClusterAPI(t, "hub", gates)
	h.Version = h.ServerVersion(t)

	h.Runtime = local.NewRuntime(h.ControlPlanesDir, h.Version, Launcher(t), &ports)
	h.Runtime.Simulated = true
	atExit(h.Runtime.Stop)

	h.startSimulator(t, shared.dir)
	if gates.Without == 0 {
		h.StartManager(t)
	}
	atExit(h.StopManager)
	return h
}

// startWithClusterAPI starts the cluster and Cluster API's controllers, and waits until its webhooks serve.
func (h *Hub) startWithClusterAPI(t testing.TB, name string, gates features.Gates) {
	t.Helper()
	var webhooks clusterapi.Webhooks
	h.Cluster = startCluster(t, name, func(ctx context.Context, config *rest.Config) error {
		var err error
		webhooks, err = hub.EnsureWebhooks(filepath.Join(shared.dir, name), &ports)
		if err != nil {
			return err
		}
		return hub.Install(ctx, config, webhooks, gates)
	})

	stop := startManager(t, func(ctx context.Context) (ctrl.Manager, error) {
		config := rest.CopyConfig(h.Config)
		config.Wrap(h.MachineLag.wrap)
		return clusterapi.NewManager(ctx, config, webhooks.Server(), true)
	})
	atExit(stop)
	Eventually(t, func(t T) {
		require.NotErrorIs(t, webhooks.Get(context.Background(), "/"), clusterapi.ErrNotServing)
	})
}

// StartManager starts Slipway's controllers afresh, and waits until they have reconciled every object.
func (h *Hub) StartManager(t T) { h.StartManagerAs(t, "", features.Gates{ROSA: true}) }

// StartManagerAs is like StartManager, but runs only the controllers that gates allows, and impersonates user.
func (h *Hub) StartManagerAs(t T, user string, gates features.Gates) {
	config, options := h.managerOptions(gates, h.WrapTransport)
	config.Impersonate.UserName = user

	var started *manager.Manager
	h.stopManager = startManager(t, func(ctx context.Context) (ctrl.Manager, error) {
		var err error
		started, err = manager.New(ctx, config, options)
		return started, err
	})
	Eventually(t, func(t T) { require.NoError(t, started.Current(context.Background())) })
}

func (h *Hub) managerOptions(gates features.Gates, between TransportWrapper) (*rest.Config, manager.Options) {
	config := rest.CopyConfig(h.Config)
	config.Wrap(h.Traffic.record)
	options := manager.Options{
		HubID:             HubID,
		Runtime:           h.Runtime,
		KubernetesVersion: h.Version,
		RefreshInterval:   500 * time.Millisecond,
		NotificationDelay: 5 * time.Second,
		Gates:             gates,
		Cloud:             h.Cloud,
		Pools:             nodepool.Options{SetNodes: simulator.Nodes},
	}
	if between != nil {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return between(ToHub, next) })
		options.Cloud.Network = between(ToCloud, h.Cloud.Network)
		options.Cloud.AWS = func(ctx context.Context, region string) (aws.Config, error) {
			config, err := h.Cloud.AWS(ctx, region)
			config.HTTPClient = &http.Client{Transport: options.Cloud.Network}
			return config, err
		}
		options.Route = func(_ context.Context, spoke *rest.Config) (*rest.Config, error) {
			spoke = rest.CopyConfig(spoke)
			spoke.Wrap(func(next http.RoundTripper) http.RoundTripper { return between(ToSpoke, next) })
			return spoke, nil
		}
	}
	return config, options
}

// StopManager stops Slipway's controllers. A test that calls it must not be parallel.
func (h *Hub) StopManager() { h.stopManager() }

// startManager builds a manager and runs it in the background, until stop is called.
func startManager(t T, build func(context.Context) (ctrl.Manager, error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	stop = func() {
		cancel()
		running.Wait()
	}

	mgr, err := build(ctx)
	require.NoError(t, err)
	running.Go(func() {
		if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
			panic(err)
		}
	})
	return stop
}
