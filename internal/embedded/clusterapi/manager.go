// Package clusterapi runs Cluster API's own core and kubeadm bootstrap controllers and webhooks in an embedded hub.
package clusterapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/reconcilers/kubeadmconfig"
	bootstrapadmission "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/reconcilers/cluster"
	"sigs.k8s.io/cluster-api/core/reconcilers/machine"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinehealthcheck"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinepool"
	"sigs.k8s.io/cluster-api/core/reconcilers/machineset"
	"sigs.k8s.io/cluster-api/core/setup"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/cluster-api/util/index"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// These are the defaults of Cluster API's own manager.
const (
	name                  = "cluster-api-controller-manager"
	syncPeriod            = 10 * time.Minute
	connectionGracePeriod = 50 * time.Second
	conditionsGracePeriod = 5 * time.Minute
	workloadClusterQPS    = 20
	workloadClusterBurst  = 30
	workers               = 10
)

// NewManager returns a manager that runs the core controllers, and serves the webhooks on server. It has a cache of its
// own, because Cluster API's cache drops the content of most Secrets.
// With providedOnly, it connects only to clusters that a control plane provider has created.
func NewManager(
	ctx context.Context,
	config *rest.Config,
	server webhook.Server,
	providedOnly bool,
) (ctrl.Manager, error) {
	// The limit of one reconcile a second for each object only slows down a hub of this size. See uncachedMachineClient
	// for what replaces it.
	gates := map[string]bool{string(feature.ReconcilerRateLimiting): false}
	if err := feature.MutableGates.SetFromMap(gates); err != nil {
		return nil, err
	}

	config = rest.CopyConfig(config)
	config.UserAgent = name
	// Names have to be unique in a process, and a test runs a manager for each of two hubs.
	cacheName := name + "@" + config.Host
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Controller:    ctrlconfig.Controller{SkipNameValidation: new(true)},
		Scheme:        scheme.Hub(),
		Cache:         setup.ManagerCacheOptions(scheme.Hub(), cacheName, "", syncPeriod),
		Client:        setup.ManagerClientOptions(),
		Metrics:       metricsserver.Options{BindAddress: "0"},
		WebhookServer: server,
	})
	if err != nil {
		return nil, err
	}

	if err := index.AddDefaultIndexes(ctx, mgr); err != nil {
		return nil, err
	}
	clusterCache, err := newClusterCache(ctx, mgr, providedOnly)
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(addControllers(ctx, mgr, clusterCache), addWebhooks(mgr, clusterCache))
}

func newClusterCache(ctx context.Context, mgr ctrl.Manager, providedOnly bool) (clustercache.ClusterCache, error) {
	secrets, err := setup.CreateSecretCachingClient(mgr)
	if err != nil {
		return nil, err
	}
	return clustercache.SetupWithManager(ctx, mgr, clustercache.Options{
		SecretClient: secrets,
		Cache:        setup.ClusterCacheCacheOptions(),
		Client:       setup.ClusterCacheClientOptions(name, workloadClusterQPS, workloadClusterBurst),
		// Wait for the control plane to be initialized: a connection that fails is not retried for 30 seconds.
		ClusterFilter: func(c *clusterv1.Cluster) bool {
			if !c.Spec.ControlPlaneRef.IsDefined() {
				return !providedOnly
			}
			return ptr.Deref(c.Status.Initialization.ControlPlaneInitialized, false)
		},
	}, controller.Options{MaxConcurrentReconciles: workers})
}

// uncachedMachineClient reads Machines, MachineSets and MachineDeployments past the cache. It is for the controllers
// that create and delete objects by counting them. Upstream, their wait for the cache is part of the rate limit, which
// is off here. With a stale cache they would create a Machine twice, and delete the parts of the first.
func uncachedMachineClient(mgr ctrl.Manager) (client.Client, error) {
	options := setup.ManagerClientOptions()
	options.Scheme = mgr.GetScheme()
	options.Mapper = mgr.GetRESTMapper()
	options.HTTPClient = mgr.GetHTTPClient()
	options.Cache.Reader = mgr.GetCache()
	options.Cache.DisableFor = append(options.Cache.DisableFor,
		&clusterv1.Machine{},
		&clusterv1.MachineSet{},
		&clusterv1.MachineDeployment{},
	)
	return client.New(mgr.GetConfig(), options)
}

type reconciler interface {
	SetupWithManager(context.Context, ctrl.Manager, controller.Options) error
}

func addControllers(ctx context.Context, mgr ctrl.Manager, clusterCache clustercache.ClusterCache) error {
	hub := mgr.GetClient()
	live := mgr.GetAPIReader()
	uncached, err := uncachedMachineClient(mgr)
	if err != nil {
		return err
	}

	reconcilers := []reconciler{
		&cluster.Reconciler{
			Client:                      hub,
			APIReader:                   live,
			ClusterCache:                clusterCache,
			RemoteConnectionGracePeriod: connectionGracePeriod,
		},
		&machine.Reconciler{
			Client:                      hub,
			APIReader:                   live,
			ClusterCache:                clusterCache,
			RemoteConditionsGracePeriod: conditionsGracePeriod,
		},
		&machineset.Reconciler{
			Client:          uncached,
			APIReader:       live,
			ClusterCache:    clusterCache,
			PreflightChecks: sets.New(clusterv1.MachineSetPreflightCheckAll),
		},
		&machinedeployment.Reconciler{Client: uncached, APIReader: live},
		&machinepool.Reconciler{Client: hub, APIReader: live, ClusterCache: clusterCache},
		&kubeadmconfig.Reconciler{
			Client:              hub,
			SecretCachingClient: hub,
			APIReader:           live,
			ClusterCache:        clusterCache,
			TokenTTL:            kubeadmconfig.DefaultTokenTTL,
		},
		&machinehealthcheck.Reconciler{Client: hub, ClusterCache: clusterCache},
	}
	for _, r := range reconcilers {
		if err := r.SetupWithManager(ctx, mgr, controller.Options{MaxConcurrentReconciles: workers}); err != nil {
			return err
		}
	}
	return nil
}

func addWebhooks(mgr ctrl.Manager, clusterCache clustercache.ClusterCache) error {
	conversion.SetAPIVersionGetter(func(ctx context.Context, kind schema.GroupKind) (string, error) {
		return contractAPIVersion(ctx, mgr.GetCache(), mgr.GetAPIReader(), kind)
	})
	for _, hook := range []interface{ SetupWebhookWithManager(ctrl.Manager) error }{
		&admission.Cluster{Client: mgr.GetClient(), ClusterCacheReader: clusterCache},
		&admission.Machine{},
		&admission.MachineSet{},
		&admission.MachineDeployment{},
		&admission.MachinePool{},
		&admission.MachineHealthCheck{},
		&admission.MachineDrainRule{},
		&bootstrapadmission.KubeadmConfig{},
		&bootstrapadmission.KubeadmConfigTemplate{},
	} {
		if err := hook.SetupWebhookWithManager(mgr); err != nil {
			return err
		}
	}
	return nil
}

// contractAPIVersion finds the apiVersion for converting a v1beta2 reference, which has none, to v1beta1. It comes from
// the contract labels of the kind's CRD. This runs on every write, since the API server caches each version.
func contractAPIVersion(ctx context.Context, cached, live client.Reader, kind schema.GroupKind) (string, error) {
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	key := client.ObjectKey{Name: contract.CalculateCRDName(kind.Group, kind.Kind)}
	err := cached.Get(ctx, key, crd)
	if err != nil {
		// The webhooks serve before the cache starts, and a new CRD may not be in the cache yet.
		err = live.Get(ctx, key, crd)
	}
	if client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("finding the version of %s: %w", kind, err)
	}

	for _, contractVersion := range []string{"v1beta2", "v1beta1"} {
		if versions := crd.Labels[clusterv1.GroupVersion.Group+"/"+contractVersion]; versions != "" {
			// The label lists versions as in "v1alpha1_v1beta1".
			latest := versions[strings.LastIndex(versions, "_")+1:]
			return kind.Group + "/" + latest, nil
		}
	}
	// Fall back to a guess. With an error, one Cluster whose provider is missing would make all
	// Clusters unreadable as v1beta1.
	return kind.Group + "/v1beta1", nil
}
