package manager

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
)

func TestTheCacheDropsOnlyWhatNoControllerReadsFromIt(t *testing.T) {
	data := map[string][]byte{"key": []byte("value")}
	manifest := workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte("{}")}}
	manifests := workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{manifest}}}
	applied := workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied}}}
	rendered := metav1.ObjectMeta{Labels: map[string]string{agent.RenderedForLabel: "spoke"}}
	template := addonv1alpha1.AddOnTemplateSpec{AddonName: "dns", AgentSpec: manifests}

	tests := map[string]struct{ object, want client.Object }{
		"a bundle loses its data": {
			object: &corev1.Secret{Type: bundle.SecretType, Data: data},
			want:   &corev1.Secret{Type: bundle.SecretType},
		},
		"a Helm release loses its data": {
			object: &corev1.Secret{Type: "helm.sh/release.v1", Data: data},
			want:   &corev1.Secret{Type: "helm.sh/release.v1"},
		},
		"any other Secret keeps its data": {
			object: &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: data},
			want:   &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: data},
		},
		"a ManifestWork keeps its status": {
			object: &workv1.ManifestWork{Spec: manifests, Status: applied},
			want:   &workv1.ManifestWork{Status: applied},
		},
		"a rendered revision loses its manifests": {
			object: &addonv1alpha1.AddOnTemplate{ObjectMeta: rendered, Spec: template},
			want: &addonv1alpha1.AddOnTemplate{
				ObjectMeta: rendered,
				Spec:       addonv1alpha1.AddOnTemplateSpec{AddonName: "dns"},
			},
		},
		"any other AddOnTemplate keeps its manifests": {
			object: &addonv1alpha1.AddOnTemplate{Spec: template},
			want:   &addonv1alpha1.AddOnTemplate{Spec: template},
		},
		"any other kind loses only its managed fields": {
			object: &corev1.ConfigMap{BinaryData: data},
			want:   &corev1.ConfigMap{BinaryData: data},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "kubectl"}})
			cached, err := cacheOptions("").DefaultTransform(test.object)
			require.NoError(t, err)
			require.Equal(t, test.want, cached)
		})
	}
}

func TestCachedAddOnsShareTheirText(t *testing.T) {
	const stored = `{"metadata":{"labels":{"slipway.dev/hub":"the hub's id"}},
		"status":{"conditions":[{"type":"Available","reason":"Applied","message":"all objects are healthy"}]}}`
	var want, first, second addonv1alpha1.ManagedClusterAddOn
	for _, addOn := range []*addonv1alpha1.ManagedClusterAddOn{&want, &first, &second} {
		require.NoError(t, json.Unmarshal([]byte(stored), addOn))
	}

	// A collection in between would forget the first copy of each string.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, addOn := range []*addonv1alpha1.ManagedClusterAddOn{&first, &second} {
		_, err := cacheOptions("").DefaultTransform(addOn)
		require.NoError(t, err)
		require.Equal(t, &want, addOn)
	}

	requireShared := func(a, b string) { require.Same(t, unsafe.StringData(a), unsafe.StringData(b), a) }
	requireShared(slices.Collect(maps.Keys(first.Labels))[0], slices.Collect(maps.Keys(second.Labels))[0])
	requireShared(first.Labels["slipway.dev/hub"], second.Labels["slipway.dev/hub"])
	requireShared(first.Status.Conditions[0].Message, second.Status.Conditions[0].Message)
}

// A management cluster may run any number of other pods. But a Secret that a user wrote has no label of Slipway's.
func TestOnlyWorkloadsAndCertificateRequestsAreCachedByLabel(t *testing.T) {
	const controlPlane = "slipway.dev/control-plane"
	want := map[string]string{
		"*v1.CertificateSigningRequest": "open-cluster-management.io/cluster-name",
		"*v1.Deployment":                controlPlane,
		"*v1.StatefulSet":               controlPlane,
		"*v1.CronJob":                   controlPlane,
		"*v1.Job":                       controlPlane,
		"*v1.Service":                   controlPlane,
		"*v1.Pod":                       controlPlane,
		"*v1.PodDisruptionBudget":       controlPlane,
	}
	byObject := cacheOptions("").ByObject
	require.Len(t, byObject, len(want))
	for object, options := range byObject {
		kind := fmt.Sprintf("%T", object)
		require.Contains(t, want, kind)
		require.True(t, options.Label.Matches(labels.Set{want[kind]: "any"}), kind)
		require.False(t, options.Label.Matches(labels.Set{"app": "other"}), kind)
	}
}
