//go:build linux

package management

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// variable matches a variable of clusterctl, and its default.
var variable = regexp.MustCompile(`\$\{\w+:=([^}]*)\}`)

// installClusterAPI applies the manifests that Cluster API's module has for its core and kubeadm bootstrap providers.
// It does the work of clusterctl and of cert-manager itself.
func installClusterAPI(t *testing.T, cluster *testenv.API) {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f={{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	require.NoError(t, err)
	ca, err := pki.NewCA("webhooks", time.Now())
	require.NoError(t, err)

	for _, provider := range []string{"core", "bootstrap/kubeadm"} {
		kustomization := filepath.Join(strings.TrimSpace(string(dir)), provider, "config", "default")
		objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), kustomization)
		require.NoError(t, err)

		for _, object := range objects.Resources() {
			switch object.GetKind() {
			case "Issuer":
			case "Certificate":
				cluster.Put(t, issue(t, ca, object))
			default:
				injectCA(t, ca, object)
				cluster.Put(t, variable.ReplaceAllString(object.MustYaml(), "$1"))
			}
		}
	}
}

// issue returns the Secret for a Certificate.
func issue(t *testing.T, ca pki.Pair, certificate *resource.Resource) string {
	t.Helper()
	host, err := certificate.GetString("spec.dnsNames.0")
	require.NoError(t, err)
	secret, err := certificate.GetString("spec.secretName")
	require.NoError(t, err)
	pair, err := pki.Issue(ca, pki.Profile{Name: "webhook", Hosts: []string{host}}, pki.Pair{}, time.Now())
	require.NoError(t, err)
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s},
  stringData: {tls.crt: %q, tls.key: %q}}`, certificate.GetNamespace(), secret, pair.Cert, pair.Key)
}

func injectCA(t *testing.T, ca pki.Pair, object *resource.Resource) {
	t.Helper()
	bundle := yaml.SetField("caBundle", yaml.NewStringRNode(base64.StdEncoding.EncodeToString(ca.Cert)))
	require.NoError(t, object.PipeE(yaml.Lookup("spec", "conversion", "webhook", "clientConfig"), bundle))

	webhooks := object.Field("webhooks")
	if webhooks == nil {
		return
	}
	require.NoError(t, webhooks.Value.VisitElements(func(webhook *yaml.RNode) error {
		return webhook.PipeE(yaml.Lookup("clientConfig"), bundle)
	}))
}
