package clusterctl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader"
	"helm.sh/helm/v4/pkg/engine"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// chartValues has placeholders, because the chart's schema would refuse clusterctl's variables. Roles cannot depend on
// a variable, so Klusterlet delivery, whose role amounts to an administrator's, is left to the chart.
const chartValues = `
image: placeholder-image
hubID: placeholder-hub-id
adminNamespaces: [placeholder-admin-namespaces]
domains: {fleet: true, powervs: true, hosted: true}
featureGates: {ROSA: true}
klusterletDelivery: false
envFrom: [{secretRef: {name: slipway-environment, optional: true}}]
`

const systemNamespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + objectmeta.SystemNamespace + "}"

var hubIDFlag = regexp.MustCompile(`(?m)^( *- )--hub-id=`)

// movedKinds belong to no Cluster, so `clusterctl move` takes them along only if their CRDs say so.
var movedKinds = []string{
	"ROSARoleConfig", "ROSAOCMRoleConfig", "ROSANetwork",
	"AWSClusterControllerIdentity", "AWSClusterRoleIdentity", "AWSClusterStaticIdentity",
}

// convertedUpstream has one kind each of the AWS and IBM Cloud providers, whose CRDs there have a conversion webhook.
// They are installed first, so that adapt's check for those providers precedes every other write.
var convertedUpstream = []string{"AWSClusterControllerIdentity", "IBMPowerVSCluster"}

func (r Release) components() ([]byte, error) {
	rendered, err := renderChart(r.Chart)
	if err != nil {
		return nil, err
	}

	var first, rest []unstructured.Unstructured
	for _, object := range rendered {
		// The chart's ConfigMaps hold only the fleet in its values.
		if object.GetKind() == "ConfigMap" {
			continue
		}
		if err := adapt(&object); err != nil {
			return nil, err
		}
		if object.GetKind() == "Namespace" || slices.Contains(convertedUpstream, definedKind(&object)) {
			first = append(first, object)
		} else {
			rest = append(rest, object)
		}
	}
	text, err := utilyaml.FromUnstructured(append(first, rest...))
	if err != nil {
		return nil, err
	}
	return []byte(r.variables().Replace(string(text)) + "\n"), nil
}

func (r Release) variables() *strings.Replacer {
	image := "${SLIPWAY_IMAGE}"
	if r.Image != "" {
		image = "${SLIPWAY_IMAGE:=" + r.Image + "}"
	}
	return strings.NewReplacer(
		"${", "$${",
		"placeholder-image", image,
		"placeholder-hub-id", `${SLIPWAY_HUB_ID:=""}`,
		"placeholder-admin-namespaces", "${SLIPWAY_ADMIN_NAMESPACES:=default}",
		"--feature-gates=ROSA=true", "--feature-gates=ROSA=${EXP_ROSA:=false}",
	)
}

// renderChart returns the chart's objects, after its namespace.
func renderChart(dir string) ([]unstructured.Unstructured, error) {
	chart, err := loader.Load(dir)
	if err != nil {
		return nil, err
	}
	given, err := common.ReadValues([]byte(chartValues))
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion.Version = "v1.32.0"
	release := common.ReleaseOptions{Namespace: objectmeta.SystemNamespace}
	values, err := chartutil.ToRenderValues(chart, given, release, capabilities)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(chart, values)
	if err != nil {
		return nil, err
	}

	documents := []string{systemNamespace}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		documents = append(documents, files[name])
	}
	// clusterctl takes an empty default for none. The default "" is empty only as a YAML value of its own.
	text := hubIDFlag.ReplaceAllString(strings.Join(documents, "\n---\n"), "${1}--hub-id\n${1}")
	return utilyaml.ToUnstructured([]byte(text))
}

// definedKind returns the kind that a CRD defines, or "" for any other object.
func definedKind(object *unstructured.Unstructured) string {
	kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
	return kind
}

func adapt(object *unstructured.Unstructured) error {
	labels := lifecycle.Merge(object.GetLabels(), map[string]string{clusterv1.ProviderNameLabel: Provider})
	if slices.Contains(movedKinds, definedKind(object)) {
		labels[clusterctlv1.ClusterctlMoveLabel] = ""
	}
	object.SetLabels(labels)

	switch object.GetKind() {
	case "CustomResourceDefinition":
		// clusterctl merges this into a CRD that exists. Beside another provider's webhook it is invalid, so the
		// installation fails before it has replaced anything.
		return unstructured.SetNestedField(object.Object, "None", "spec", "conversion", "strategy")
	case "ClusterRoleBinding":
		nameForeignAccountsAsUsers(object)
	case "Deployment", "Service", "ServiceAccount", "Role", "RoleBinding":
		object.SetNamespace(objectmeta.SystemNamespace)
	}
	return nil
}

// nameForeignAccountsAsUsers keeps clusterctl from moving a subject of another namespace to the provider's.
func nameForeignAccountsAsUsers(binding *unstructured.Unstructured) {
	subjects, _ := binding.Object["subjects"].([]any)
	for i, each := range subjects {
		subject, _ := each.(map[string]any)
		namespace, _ := subject["namespace"].(string)
		name, _ := subject["name"].(string)
		if namespace != objectmeta.SystemNamespace {
			subjects[i] = map[string]any{
				"apiGroup": rbacv1.GroupName,
				"kind":     rbacv1.UserKind,
				"name":     serviceaccount.MakeUsername(namespace, name),
			}
		}
	}
}
