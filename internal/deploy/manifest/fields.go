package manifest

import (
	"cmp"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
)

// placeInNamespace sets an object's namespace: its own, else the fallback, else "default".
func placeInNamespace(object Object, fallback string) document.Problems {
	given, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "namespace")
	if message := document.NotAString(given); message != "" {
		return document.Problems{object.Problem("metadata.namespace", message)}
	}
	if _, isText := given.(string); given != nil && !isText {
		return document.Problems{object.Problem("metadata.namespace", "must be a string")}
	}

	namespace := cmp.Or(object.GetNamespace(), fallback, metav1.NamespaceDefault)
	if object.Kind.ClusterScoped {
		namespace = ""
	}
	object.SetNamespace(namespace)
	return nil
}

// checkFields checks an object's fields and metadata. It removes the fields that a user may not set or that are
// wrong, so that the object fits its Go type afterwards.
func checkFields(object Object) document.Problems {
	bundle.DropServerFields(object.Unstructured)
	delete(object.Object, "status")

	var problems document.Problems
	if !object.Kind.Foreign {
		goType := scheme.Hub().AllKnownTypes()[object.Kind.GroupVersionKind]
		problems = object.CheckFields(goType, document.RefuseUnknown)
	}
	if object.Kind.Kind == KindSecret {
		render.EncodeStringData(object.Unstructured)
	}

	namespaced := !object.Kind.ClusterScoped
	checkName := nameValidator(object.Kind.Kind)
	invalid := apivalidation.ValidateObjectMetaAccessor(object, namespaced, checkName, field.NewPath("metadata"))
	return append(problems, problemsOf(object, invalid)...)
}

func nameValidator(kind string) apivalidation.ValidateNameFunc {
	switch {
	case kind == KindNamespace:
		return apivalidation.NameIsDNSLabel
	case Kinds[kind].Group == rbacv1.GroupName:
		return func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	return apivalidation.NameIsDNSSubdomain
}

// checkReferences refuses a Cluster API object that would wait forever for a provider that the hub does not have.
func checkReferences(object Object, gates features.Gates) document.Problems {
	if object.Kind.Group != clusterv1.GroupVersion.Group || object.Kind.Foreign {
		return nil
	}

	var problems document.Problems
	for _, spec := range []string{"spec.", "spec.template.spec."} {
		for _, reference := range []string{"controlPlaneRef", "infrastructureRef", "bootstrap.configRef"} {
			path := spec + reference + ".kind"
			kind, _, _ := unstructured.NestedString(object.Object, strings.Split(path, ".")...)
			switch {
			case kind != "" && Kinds[kind].Stage != Providers:
				problems = append(problems, object.Problem(path, "the hub does not serve "+kind+" as a provider"))
			case !Serves(gates, kind):
				problems = append(problems, object.Problem(path, gates.Refusal(kind)))
			}
		}
	}
	return problems
}

func checkPowerVS(object Object) document.Problems {
	if object.Kind.Kind != KindPowerVSCluster || object.Kind.Foreign {
		return nil
	}
	return problemsOf(object, layout.Check(As[powervsv1.IBMPowerVSCluster](object.Unstructured)))
}

// As converts an object to its Go type. It returns no error, because an object that Read has checked fits its type.
func As[T any](object *unstructured.Unstructured) *T {
	typed := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
	return typed
}
