package diff

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

func TestASecretInAKeyIsMasked(t *testing.T) {
	secret := revision.Value{Text: "hunter2", Secret: true}
	masker := revision.Masker(revision.Values{Variables: map[string]revision.Value{"A": secret}})
	change := describeStep(applier.Step{
		Before: &unstructured.Unstructured{Object: map[string]any{"data": map[string]any{}}},
		After: &unstructured.Unstructured{Object: map[string]any{
			"data": map[string]any{"hunter2": "a"}, "list": []any{map[string]any{"hunter2": "b"}},
		}},
	}, masker)
	require.Len(t, change.Fields, 2)
	encoded, err := json.Marshal(change)
	require.NoError(t, err)
	require.NotContains(t, string(encoded), "hunter2")
}
