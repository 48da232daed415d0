package testenv

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv/models"
)

// adminAt returns the admin config of the hosted cluster whose API server has that URL, in either runtime, or nil.
func (h *Hub) adminAt(server string) *rest.Config {
	if h.RealWorkers.Load() {
		return nil
	}
	if config := h.Runtime.AdminAt(server); config != nil {
		return config
	}
	config, _ := h.filesAt(server)
	return config
}

// filesAt returns the admin config and the files of the control plane in pods whose API server has that URL.
func (h *Hub) filesAt(server string) (*rest.Config, controlplane.Files) {
	var files corev1.SecretList
	_ = h.List(context.Background(), &files, client.HasLabels{workloads.Label})
	for _, secret := range files.Items {
		config, err := kubeconfig.Parse(secret.Data[controlplane.AdminKubeconfigFile], "")
		if err == nil && config.Host == server {
			return config, secret.Data
		}
	}
	return nil, nil
}

func (h *Hub) cloudConfigAt(server string) []byte {
	if h.Runtime.AdminAt(server) != nil {
		return nil
	}
	_, files := h.filesAt(server)
	return files["cloud.conf"]
}

// WithClouds returns a hub that has simulated clouds, and whose controllers the test runs itself.
func WithClouds(t testing.TB, cluster *Cluster) *Hub {
	t.Helper()
	h := &Hub{Cluster: cluster, Version: cluster.ServerVersion(t)}
	h.Runtime = local.NewRuntime(cluster.Dir, h.Version, Launcher(t), &ports)
	h.startSimulator(t, cluster.Dir)
	return h
}

// startSimulator starts the simulated clouds, which run until the package's tests end.
func (h *Hub) startSimulator(t testing.TB, dir string) {
	t.Helper()
	h.SimDir = filepath.Join(dir, "sim")
	options := clusters.Options{
		Dir:      h.SimDir,
		Launcher: Launcher(t),
		Ports:    &ports,
		Version:  h.Version,
		Hosted:   h.adminAt,
	}
	var err error
	h.Simulator, err = simulator.Open(options, func(string) bool { return false })
	require.NoError(t, err)
	h.Simulator.ROSA.OrganizationOf = organizationOf
	h.Simulator.IBM.AccountOf = organizationOf
	h.Simulator.IBM.CloudConfigOf = h.cloudConfigAt

	server := httptest.NewServer(h.checkedClouds())
	atExit(h.Simulator.Close)
	atExit(server.Close)

	base := url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/"}
	h.Cloud, err = simulator.NewClient(base, server.Client().Transport).Environment(context.Background())
	require.NoError(t, err)
	h.Cloud.Getenv = func(string) string { return "" }
}

// organizationOf lets each test have an organization of its own: the part of a credential before the first dot.
func organizationOf(credential string) string {
	if organization, _, found := strings.Cut(credential, "."); found {
		return organization
	}
	return ibm.DefaultAccount
}

// checkedClouds returns the simulator. A request or a reply that the vendor's model does not allow fails the tests.
func (h *Hub) checkedClouds() http.Handler {
	return models.Check(h.Simulator, func(violation string) { shared.violations.Store(violation, true) })
}
