package crds_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/crds"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestEveryFieldOfTheProvidersKindsExists(t *testing.T) {
	for _, provider := range []string{"rosa", "powervs"} {
		files, err := filepath.Glob(filepath.Join(testenv.Compat(t, provider+"/crds"), "*.yaml"))
		require.NoError(t, err)
		compared := 0
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			var theirs apiextensionsv1.CustomResourceDefinition
			require.NoError(t, yaml.Unmarshal(content, &theirs))
			if _, served := manifest.Kinds[theirs.Spec.Names.Kind]; !served {
				continue
			}
			versioned, err := apihelpers.GetSchemaForVersion(&theirs, "v1beta2")
			require.NoError(t, err)
			ours := testenv.Schema(t, schema.GroupKind{Group: theirs.Spec.Group, Kind: theirs.Spec.Names.Kind})
			missing := testenv.Leaves(*versioned.OpenAPIV3Schema, "").Difference(testenv.Leaves(ours, ""))
			require.Empty(t, missing, file)
			compared++
		}
		require.Equal(t, map[string]int{"rosa": 8, "powervs": 4}[provider], compared)
	}
}

// Validation includes the estimated cost of the CEL rules, for which an API server refuses a CRD.
func TestAnAPIServerWouldAcceptEachCRD(t *testing.T) {
	loaded, err := crds.Own()
	require.NoError(t, err)
	guest, err := crds.OpenShift()
	require.NoError(t, err)
	for _, crd := range append(loaded, guest...) {
		var internal apiextensions.CustomResourceDefinition
		apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
		convert := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition
		require.NoError(t, convert(crd, &internal, nil))
		for _, problem := range validation.ValidateCustomResourceDefinition(t.Context(), &internal) {
			t.Errorf("%s: %s: %s", crd.Name, problem.Field, problem.Detail)
		}
	}
}

// An API server takes a feature of CEL in a new rule one release after the one that has added it.
func TestTheOldestSupportedKubernetesCompilesEachRule(t *testing.T) {
	loaded, err := crds.Own()
	require.NoError(t, err)
	for _, crd := range loaded {
		oldest := uint(29)
		if crd.Spec.Group == "slipway.dev" {
			oldest = 32
		}
		available := environment.MustBaseEnvSet(version.MajorMinor(1, oldest-1))

		for _, served := range crd.Spec.Versions {
			var internal apiextensions.JSONSchemaProps
			convert := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
			require.NoError(t, convert(served.Schema.OpenAPIV3Schema, &internal, nil))
			root, err := structuralschema.NewStructural(&internal)
			require.NoError(t, err)

			visitor := structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
				declared := model.SchemaDeclType(node, node == root)
				asNew := cel.NewExpressionsEnvLoader()
				rules, err := cel.Compile(node, declared, celconfig.PerCallLimit, available, asNew)
				require.NoError(t, err, crd.Name)
				for _, rule := range rules {
					require.Nil(t, rule.Error, crd.Name)
				}
				return false
			}}
			visitor.Visit(root)
		}
	}
}
