package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestEveryUpdateButOneOfTheStatusChangesTheIntent(t *testing.T) {
	old := &corev1.Service{}
	old.OwnerReferences = []metav1.OwnerReference{{UID: "owner", Controller: new(true)}}

	tests := map[string]struct {
		change func(*corev1.Service)
		want   bool
	}{
		"spec":           {func(s *corev1.Service) { s.Generation++ }, true},
		"a new object":   {func(s *corev1.Service) { s.UID = "new" }, true},
		"label":          {func(s *corev1.Service) { s.Labels = map[string]string{"a": "b"} }, true},
		"annotation":     {func(s *corev1.Service) { s.Annotations = map[string]string{"a": "b"} }, true},
		"finalizer":      {func(s *corev1.Service) { s.Finalizers = []string{lifecycle.Finalizer} }, true},
		"deletion":       {func(s *corev1.Service) { s.DeletionTimestamp = new(metav1.Now()) }, true},
		"another owner":  {func(s *corev1.Service) { s.OwnerReferences[0].UID = "other" }, true},
		"no owner":       {func(s *corev1.Service) { s.OwnerReferences = nil }, true},
		"no controller":  {func(s *corev1.Service) { s.OwnerReferences[0].Controller = new(false) }, true},
		"status":         {func(s *corev1.Service) { s.Status.Conditions = []metav1.Condition{{}} }, false},
		"managed fields": {func(s *corev1.Service) { s.ManagedFields = []metav1.ManagedFieldsEntry{{}} }, false},
	}
	for name, test := range tests {
		updated := old.DeepCopy()
		updated.ResourceVersion = "2"
		test.change(updated)
		got := lifecycle.IntentChanged.Update(event.UpdateEvent{ObjectOld: old, ObjectNew: updated})
		require.Equal(t, test.want, got, name)
	}
}
