package addon_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// upload stores a bundle as the command line does, and returns the reference to it.
func upload(t *testing.T, f *testenv.Fleet, manifests string, files ...document.File) string {
	t.Helper()
	files = append(files, document.File{Name: "test", Content: []byte(f.Text(manifests))})
	parsed, err := bundle.Parse(files, document.AllowUnknown)
	require.NoError(t, err)
	require.NoError(t, bundle.Put(t.Context(), f.Hub, f.ID, parsed))
	return source.Reference(parsed.Digest)
}

func TestOtherProjectsBundlesInstallUpgradeAndUninstall(t *testing.T) {
	for name, sample := range map[string]string{
		"calico.yaml":     "DaemonSet kube-system/calico-node",
		"kwok-crd-and-cr": "Stage.v1alpha1.kwok.x-k8s.io node-initialize",
		"kind-list.yaml":  "",
	} {
		t.Run(name, func(t *testing.T) {
			files, err := new(source.Reader).ReadPath(testenv.Compat(t, "bundles/"+name))
			require.NoError(t, err)
			f, spoke := oneSpoke(t)
			old := f.Text("ConfigMap open-cluster-management-agent-addon/$ID-old=1")
			f.Define("app", upload(t, f, configMap("$ID-old", "1"), files...))
			spoke.Enable("app").InstallNamespace = ""
			f.Ready()
			if sample != "" {
				spoke.Has(sample)
			}
			require.Contains(t, ownedObjects(t, spoke), old)

			f.Define("app", upload(t, f, "", files...))
			spoke.Enable("app")
			f.Ready()
			require.NotContains(t, ownedObjects(t, spoke), old)
			require.NotEmpty(t, ownedObjects(t, spoke))

			f.Delete()
			require.Empty(t, ownedObjects(t, spoke))
		})
	}
}

// largeCRD takes a number, and the properties of its schema.
const largeCRD = `{
  "apiVersion": "apiextensions.k8s.io/v1",
  "kind": "CustomResourceDefinition",
  "metadata": {"name": "large%[1]ds.$ID.example.com"},
  "spec": {
    "group": "$ID.example.com",
    "scope": "Cluster",
    "names": {"kind": "Large%[1]d", "plural": "large%[1]ds"},
    "versions": [{
      "name": "v1",
      "served": true,
      "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object", "properties": {%[2]s "last": {"type": "string"}}}}
    }]
  }
}`

func TestTenMebibytesOfCRDs(t *testing.T) {
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.SharedCluster(t, "first"))
	// Random text does not compress, so the bundle needs many Secrets.
	crds := make([]string, 22)
	for i := range crds {
		var fields strings.Builder
		for field := 0; fields.Len() < 500<<10; field++ {
			fmt.Fprintf(&fields, `"f%d": {"type": "string", "description": "`, field)
			for range 100 {
				fields.WriteString(rand.Text())
			}
			fields.WriteString(`"}, `)
		}
		crds[i] = fmt.Sprintf(largeCRD, i, fields.String())
	}
	installed := func() int {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
		ofSpoke := client.MatchingLabels{objectmeta.OwnerNamespace: spoke.Name}
		require.NoError(t, spoke.Cluster.List(t.Context(), list, ofSpoke))
		return len(list.Items)
	}
	require.Greater(t, len(strings.Join(crds, "")), 10<<20)

	f.Define("large", upload(t, f, strings.Join(crds, "\n---\n")))
	spoke.Enable("large")
	f.Ready()
	require.Equal(t, 22, installed())

	crds[0] = strings.Replace(crds[0], `"last"`, `"added"`, 1)
	f.Define("large", upload(t, f, strings.Join(crds[:21], "\n---\n")))
	spoke.Writes()
	f.Ready()
	require.Equal(t, 21, installed())
	require.Len(t, spoke.WritesAbout("customresourcedefinitions"), 2, "only what changed is written")

	f.Delete()
	require.Zero(t, installed())
}
