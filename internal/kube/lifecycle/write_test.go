package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestARecordSurvivesOtherEditsAndNeverReplacesANewerOne(t *testing.T) {
	const name = "ConfigMap default/subject"
	const key = "slipway.dev/record"
	cluster := testenv.SharedCluster(t, "first")
	cluster.Put(t, `
apiVersion: v1
kind: ConfigMap
metadata: {namespace: default, name: subject, annotations: {slipway.dev/record: intent}}`)
	typed := func() *corev1.ConfigMap { return manifest.As[corev1.ConfigMap](cluster.Object(t, name)) }
	current := typed()
	stale := typed()
	cluster.Edit(t, name, `{"metadata":{"finalizers":["example.com/theirs"]}}`)

	require.NoError(t, lifecycle.Record(t.Context(), cluster, current, key, `"result"`))
	err := lifecycle.Patch(t.Context(), cluster, current, func() { current.Finalizers = []string{"example.com/ours"} })
	require.True(t, apierrors.IsConflict(err))
	for range 2 {
		require.True(t, apierrors.IsConflict(lifecycle.Record(t.Context(), cluster, stale, key, "another")))
	}
	require.Equal(t, `"result"`, typed().Annotations[key])
}
