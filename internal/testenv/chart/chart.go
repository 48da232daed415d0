// Package chart installs Slipway's Helm chart in a test's cluster, with Helm's own library.
package chart

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/loader"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// Image is the manager's image.
const Image = "registry.invalid/slipway"

const releaseName = "slipway"

// Dir is the chart's folder.
var Dir = filepath.Join(testenv.Root(), "charts", "slipway")

const restrictedNamespace = `
apiVersion: v1
kind: Namespace
metadata:
  name: slipway-system
  labels: {pod-security.kubernetes.io/enforce: restricted}
`

// Release is the chart's release in one cluster.
type Release struct {
	t    testing.TB
	helm *action.Configuration
}

// NewRelease creates the release's namespace. kubeconfig is the path of an administrator's kubeconfig.
func NewRelease(t testing.TB, cluster *testenv.API, kubeconfig string) *Release {
	t.Helper()
	cluster.Put(t, restrictedNamespace)
	flags := &genericclioptions.ConfigFlags{
		KubeConfig: &kubeconfig,
		Namespace:  new(objectmeta.SystemNamespace),
		CacheDir:   new(t.TempDir()),
	}
	r := &Release{t: t, helm: action.NewConfiguration()}
	require.NoError(t, r.helm.Init(flags, objectmeta.SystemNamespace, "secret"))
	return r
}

// Apply installs or upgrades the chart with the given values.
func (r *Release) Apply(valuesYAML string) error {
	chart, err := loader.Load(Dir)
	require.NoError(r.t, err)
	var values map[string]any
	require.NoError(r.t, yaml.Unmarshal([]byte("image: "+Image+"\n"+valuesYAML), &values))

	if _, err := r.helm.Releases.Last(releaseName); err != nil {
		install := action.NewInstall(r.helm)
		install.ReleaseName = releaseName
		install.Namespace = objectmeta.SystemNamespace
		install.WaitStrategy = kube.HookOnlyStrategy
		_, err = install.Run(chart, values)
		return err
	}

	upgrade := action.NewUpgrade(r.helm)
	upgrade.Namespace = objectmeta.SystemNamespace
	upgrade.WaitStrategy = kube.HookOnlyStrategy
	_, err = upgrade.Run(releaseName, chart, values)
	return err
}

// Uninstall uninstalls the chart.
func (r *Release) Uninstall() {
	uninstall := action.NewUninstall(r.helm)
	uninstall.WaitStrategy = kube.HookOnlyStrategy
	_, err := uninstall.Run(releaseName)
	require.NoError(r.t, err)
}
