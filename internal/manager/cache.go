package manager

import (
	"slices"
	"unique"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// cacheOptions keep out of memory the objects and fields that no controller reads from the cache.
func cacheOptions(namespace string) cache.Options {
	byObject := map[client.Object]cache.ByObject{
		&certificatesv1.CertificateSigningRequest{}: onlyWithLabel(ocmv1.ClusterNameLabelKey),
	}
	for _, kind := range workloads.Kinds() {
		byObject[kind] = onlyWithLabel(workloads.Label)
	}
	options := cache.Options{DefaultTransform: shrink, ByObject: byObject}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}, objectmeta.SystemNamespace: {}}
	}
	return options
}

func onlyWithLabel(label string) cache.ByObject {
	selector, _ := labels.Parse(label)
	return cache.ByObject{Label: selector}
}

// shrink drops manifests and managed fields before an object is cached.
func shrink(item any) (any, error) {
	switch object := item.(type) {
	case *corev1.Secret:
		if object.Type == bundle.SecretType || object.Type == "helm.sh/release.v1" {
			object.Data = nil
		}
	case *workv1.ManifestWork:
		object.Spec = workv1.ManifestWorkSpec{}
	case *addonv1alpha1.AddOnTemplate:
		if object.Labels[agent.RenderedForLabel] != "" {
			object.Spec.AgentSpec = workv1.ManifestWorkSpec{}
		}
	case *addonv1alpha1.ManagedClusterAddOn:
		shareStrings(object)
	}
	return cache.TransformStripManagedFields()(item)
}

// shareStrings saves memory in a large fleet, whose ManagedClusterAddOns have mostly the same text.
func shareStrings(addOn *addonv1alpha1.ManagedClusterAddOn) {
	shared := func(text string) string { return unique.Make(text).Value() }
	for _, metadata := range []map[string]string{addOn.Labels, addOn.Annotations} {
		for key, value := range metadata {
			metadata[shared(key)] = shared(value) // This replaces the map's copy of the key, too.
		}
	}

	// Decoding leaves unused capacity behind.
	addOn.Status.Conditions = slices.Clone(addOn.Status.Conditions)
	for i := range addOn.Status.Conditions {
		condition := &addOn.Status.Conditions[i]
		condition.Type = shared(condition.Type)
		condition.Reason = shared(condition.Reason)
		condition.Message = shared(condition.Message)
	}
}
