package clustercache

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
)

func TestOnlyAUsersOrphanAnnotationKeepsAnObject(t *testing.T) {
	for value, keep := range map[string]bool{"": true, RemovedBySlipway: false} {
		object := &metav1.ObjectMeta{Annotations: map[string]string{addonv1alpha1.DeletionOrphanAnnotationKey: value}}
		require.Equal(t, keep, Summarize(object).Keep, value)
	}
	require.False(t, Summarize(&metav1.ObjectMeta{}).Keep)
}

// storedCRD has unsorted managed fields. Inventories hold the hash that those have in an unstructured object.
const storedCRD = `{
  "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
  "metadata": {"name": "widgets.example.com", "uid": "1", "resourceVersion": "7", "managedFields": [
    {"manager": "slipway", "operation": "Apply", "apiVersion": "apiextensions.k8s.io/v1", "fieldsType": "FieldsV1",
     "fieldsV1": {"f:spec": {"f:scope": {}, "f:group": {}}}}]},
  "spec": {"group": "example.com", "scope": "Cluster"},
  "status": {"conditions": [{"type": "Established", "status": %q, "reason": "Installing"}]}
}`

func TestATypedCRDHasTheSummaryOfAnUnstructuredOne(t *testing.T) {
	for _, established := range []string{"True", "False"} {
		content := fmt.Appendf(nil, storedCRD, established)
		var whole unstructured.Unstructured
		require.NoError(t, json.Unmarshal(content, &whole))
		var typed apiextensionsv1.CustomResourceDefinition
		require.NoError(t, json.Unmarshal(content, &typed))
		typed.TypeMeta = metav1.TypeMeta{} // A typed client leaves it empty.

		summary := Summarize(&typed)
		require.Equal(t, Summarize(&whole), summary)
		require.NotEmpty(t, summary.FieldsHash)
		require.Equal(t, established == "True", summary.Health.Problem == "")
	}
}
