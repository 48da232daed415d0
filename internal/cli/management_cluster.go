package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

func (f *hubFlags) clientConfig() clientcmd.ClientConfig {
	overrides := &clientcmd.ConfigOverrides{CurrentContext: f.context}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loadingRules(f.kubeconfig), overrides)
}

// loadingRules find a kubeconfig as kubectl does, but never move or write the user's files.
func loadingRules(explicitPath string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = explicitPath
	rules.MigrationRules = nil
	return rules
}

// connectToCluster connects to the management cluster, and reads its feature gates, kinds and default add-ons.
// Later calls return the same session.
func (f *hubFlags) connectToCluster(ctx context.Context) (*session, error) {
	if f.clusterSession != nil {
		return f.clusterSession, nil
	}
	config, err := f.clientConfig().ClientConfig()
	if err != nil {
		return nil, usageError{err}
	}
	config.QPS = -1
	config.UserAgent = userAgent
	config.WarningHandler = rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme.Hub()})
	if err != nil {
		return nil, err
	}
	s := &session{config: config, client: c, leftoversSince: time.Now()}

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	// This request comes first because it has a timeout, which the discovery of the client above lacks.
	served, err := manifest.DiscoverProviders(config)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the hub at %s: %w", config.Host, err)
	}
	var stored corev1.ConfigMap
	err = c.Get(ctx, managerinfo.ConfigMapKey, &stored)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("slipway-manager has never run in the cluster at %s; install its chart there",
			config.Host)
	}
	if err != nil {
		return nil, err
	}
	manager := managerinfo.Of(&stored)
	s.hub = status.Hub{ID: manager.HubID, Server: config.Host, Gates: manager.Gates}
	s.tenancy = tenancy.Policy{Enforced: manager.AdminNamespaces != nil, AdminNamespaces: manager.AdminNamespaces}
	manifest.AddForeign(served, manager.Gates)

	if manager.Gates.Has(features.Fleet) {
		defaults, err := addon.ReadDefaults(ctx, c)
		if err != nil {
			return nil, err
		}
		s.defaults, _ = addon.DefinedIn(defaults.Spec.FleetSettings)
	}
	f.clusterSession = s
	return s, nil
}

var errNoLeader = errors.New(
	"no slipway-manager is running; look at its pods in the namespace " + managerinfo.ConfigMapKey.Namespace)

// leadingManager returns the identity of the slipway-manager replica that leads, or errNoLeader.
func leadingManager(ctx context.Context, c client.Client) (string, error) {
	leader, err := managerinfo.Leader(ctx, c)
	if err != nil {
		return "", err
	}
	if leader == "" {
		return "", errNoLeader
	}
	return leader, nil
}

// clusterState returns the state of a management cluster. Its statuses can be read even if no manager is running to
// keep them current.
func (s *session) clusterState(ctx context.Context) (status.Hub, error) {
	state := s.hub
	_, err := leadingManager(ctx, s.client)
	switch {
	case errors.Is(err, errNoLeader):
		state.Problems = []string{err.Error()}
	case err != nil:
		return state, err
	default:
		state.Running = true
	}
	return state, nil
}

// managementKubeconfig returns the user's kubeconfig, reduced to the context of the management cluster.
func (f *hubFlags) managementKubeconfig() ([]byte, error) {
	file, err := f.clientConfig().RawConfig()
	if err != nil {
		return nil, err
	}
	file.CurrentContext = cmp.Or(f.context, file.CurrentContext)
	if err := clientcmdapi.MinifyConfig(&file); err != nil {
		return nil, err
	}
	return clientcmd.Write(file)
}
