package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// objects are all objects of a cluster.
type objects map[render.ID]*unstructured.Unstructured

// madeByKubernetes are the kinds whose objects differ between any two clusters.
var madeByKubernetes = []string{
	"CertificateSigningRequest", "ComponentStatus", "Endpoints", "Event", "IPAddress", "Lease", "Node",
	"PersistentVolume",
}

func (c cluster) objects(t *testing.T) objects {
	t.Helper()
	groups, err := discovery.NewDiscoveryClientForConfigOrDie(c.Config).ServerPreferredResources()
	require.NoError(t, err)

	found := objects{}
	for _, group := range groups {
		for _, resource := range group.APIResources {
			if !slices.Contains(resource.Verbs, "list") || slices.Contains(madeByKubernetes, resource.Kind) {
				continue
			}
			var list unstructured.UnstructuredList
			list.SetGroupVersionKind(schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind+"List"))
			require.NoError(t, c.List(t.Context(), &list))
			for i := range list.Items {
				if object := &list.Items[i]; isFromAChart(object) {
					found[render.IDOf(object)] = object
				}
			}
		}
	}
	return found
}

// isFromAChart is false of what a controller has made or is about to delete, and of the two tools' own records.
func isFromAChart(object *unstructured.Unstructured) bool {
	labels := object.GetLabels()
	isRecord := labels["owner"] == "helm" || labels[inventory.Label] != "" ||
		strings.HasPrefix(object.GetName(), "slipway.helm-release.")
	isSystem := labels["kube-aggregator.kubernetes.io/automanaged"] != "" || object.GetName() == "kube-root-ca.crt"
	_, expires, _ := unstructured.NestedInt64(object.Object, "spec", "ttlSecondsAfterFinished")
	isGoing := expires || object.GetDeletionTimestamp() != nil
	return !isRecord && !isSystem && !isGoing && len(object.GetOwnerReferences()) == 0
}

func (o objects) without(others objects) objects {
	maps.DeleteFunc(o, func(id render.ID, _ *unstructured.Unstructured) bool { return others[id] != nil })
	return o
}

// fieldsOf returns each value of an object's content, by its path.
func fieldsOf(object *unstructured.Unstructured) map[string]string {
	fields := map[string]string{}
	for key, value := range object.Object {
		if key != "metadata" && key != "status" {
			addFields(fields, key, value)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		value, _, _ := unstructured.NestedMap(object.Object, "metadata", key)
		if len(value) > 0 {
			addFields(fields, "metadata."+key, value)
		}
	}
	return fields
}

func addFields(fields map[string]string, path string, value any) {
	mapping, _ := value.(map[string]any)
	list, _ := value.([]any)
	for key, field := range mapping {
		addFields(fields, path+"."+key, field)
	}
	for i, item := range list {
		addFields(fields, fmt.Sprint(path, ".", i), item)
	}
	if len(mapping)+len(list) == 0 {
		fields[path] = fmt.Sprintf("%#v", value)
	}
}

// isOwnership is true of the labels and annotations by which Helm and Slipway know their objects.
func isOwnership(path string) bool {
	prefixes := []string{
		"metadata.labels.slipway.dev/",
		"metadata.labels.app.kubernetes.io/managed-by",
		"metadata.annotations.slipway.dev/",
		"metadata.annotations.meta.helm.sh/",
		"metadata.annotations.addon.open-cluster-management.io/deletion-orphan",
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// differences returns the paths at which two objects differ, ownership aside.
func differences(a, b *unstructured.Unstructured) []string {
	first := fieldsOf(a)
	second := fieldsOf(b)
	paths := sets.List(sets.KeySet(first).Union(sets.KeySet(second)))
	return slices.DeleteFunc(paths, func(path string) bool { return first[path] == second[path] || isOwnership(path) })
}

// assertUntouched checks that a takeover has changed no UID, and no field except those of ownership. Hooks run again.
func assertUntouched(t *testing.T, before, after objects, except func(render.ID) bool) {
	t.Helper()
	for id, old := range before {
		if old.GetAnnotations()["helm.sh/hook"] != "" || !assert.NotNil(t, after[id], "%s is gone", id) {
			continue
		}
		assert.Equal(t, old.GetUID(), after[id].GetUID(), id)
		assert.NotContains(t, after[id].GetAnnotations(), "meta.helm.sh/release-name", id)

		if !except(id) {
			assert.Empty(t, differences(old, after[id]), id)
		}
	}
}
