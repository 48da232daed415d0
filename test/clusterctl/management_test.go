package clusterctl

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterctl "sigs.k8s.io/cluster-api/cmd/clusterctl/client"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"

	provider "github.com/slipway-fleet/slipway/internal/clusterctl"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
)

// Cluster API's controllers run in the test process, so the components of its core provider are only a namespace.
const (
	coreComponents = "apiVersion: v1\nkind: Namespace\nmetadata: {name: capi-system}\n"
	coreMetadata   = `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries: [{major: 1, minor: 14, contract: v1beta2}]
`
)

// newClient returns clusterctl's own client, with local repositories that have some versions of Slipway.
func newClient(t *testing.T, variables map[string]string, versions ...string) clusterctl.Client {
	t.Helper()
	dir := t.TempDir()
	for _, each := range versions {
		release := provider.Release{Chart: chart.Dir, Version: each, Image: chart.Image + ":" + each}
		require.NoError(t, release.Write(dir))
	}
	core := filepath.Join(dir, "cluster-api", "v1.14.0")
	require.NoError(t, os.MkdirAll(core, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(core, "components.yaml"), []byte(coreComponents), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(core, "metadata.yaml"), []byte(coreMetadata), 0o600))

	reader := config.NewMemoryReader()
	_, err := reader.AddProvider("cluster-api", "CoreProvider", filepath.Join(core, "components.yaml"))
	require.NoError(t, err)
	latest := filepath.Join(dir, provider.Provider, "latest", "infrastructure-components.yaml")
	_, err = reader.AddProvider("slipway", "InfrastructureProvider", latest)
	require.NoError(t, err)
	// If clusterctl tried to install cert-manager, this would make it fail and not download it.
	reader.Set(config.CertManagerConfigKey, "url: "+filepath.Join(dir, "cert-manager", "v1.0.0", "none.yaml"))
	for name, value := range variables {
		reader.Set(name, value)
	}

	settings, err := config.New(t.Context(), "", config.InjectReader(reader))
	require.NoError(t, err)
	client, err := clusterctl.New(t.Context(), "", clusterctl.InjectConfig(settings))
	require.NoError(t, err)
	return client
}

// management is a management cluster, whose manager the test runs as a process.
type management struct {
	*testenv.Cluster
	kubeconfig clusterctl.Kubeconfig
	env        []string
}

const anyCRD = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]ss.%[3]s},
  spec: {group: %[3]s, scope: Namespaced, names: {kind: %[1]s, plural: %[2]ss},
    versions: [{name: %[4]s, served: true, storage: true,
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
`

// newManagement gives a cluster what clusterctl looks for: cert-manager's API, and its own label on Cluster API's CRDs.
func newManagement(t *testing.T, u *testenv.User, cluster *testenv.Cluster) *management {
	t.Helper()
	for _, kind := range []string{"Issuer", "Certificate"} {
		cluster.Put(t, fmt.Sprintf(anyCRD, kind, strings.ToLower(kind), "cert-manager.io", "v1"))
	}
	var crds apiextensionsv1.CustomResourceDefinitionList
	require.NoError(t, cluster.List(t.Context(), &crds))
	for _, crd := range crds.Items {
		if crd.Spec.Group == "cluster.x-k8s.io" {
			const label = `{"metadata":{"labels":{"clusterctl.cluster.x-k8s.io":""}}}`
			cluster.Edit(t, "CustomResourceDefinition "+crd.Name, label)
		}
	}
	path := u.Write(filepath.Base(cluster.Dir)+".kubeconfig", string(cluster.Kubeconfig(t)))
	return &management{Cluster: cluster, kubeconfig: clusterctl.Kubeconfig{Path: path}, env: u.Env}
}

func (m *management) init(t *testing.T, client clusterctl.Client, version string) error {
	t.Helper()
	_, err := client.Init(t.Context(), clusterctl.InitOptions{
		Kubeconfig:              m.kubeconfig,
		BootstrapProviders:      []string{clusterctl.NoopProvider},
		ControlPlaneProviders:   []string{clusterctl.NoopProvider},
		InfrastructureProviders: []string{"slipway:" + version},
	})
	return err
}

// startManager runs the manager until stop is called, which also checks that its roles have been enough.
func (m *management) startManager(t *testing.T, args ...string) (stop func()) {
	t.Helper()
	log, err := os.CreateTemp(m.Dir, "manager-*.log")
	require.NoError(t, err)
	args = append(args, "--metrics-bind-address=0", "--health-probe-bind-address=0")
	cmd := chart.ManagerCommand(t, m.API, m.env, args...)
	cmd.Stderr = log
	require.NoError(t, cmd.Start())
	require.NoError(t, log.Close())

	read := func(t testenv.T) string {
		content, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		return string(content)
	}
	testenv.Eventually(t, func(t testenv.T) { require.Contains(t, read(t), "Starting workers") })
	return func() {
		require.Empty(t, regexp.MustCompile(`.*is forbidden: User.*`).FindString(read(t)), "a role lacks a permission")
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(t, cmd.Wait())
	}
}
