package spoke_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	ocmv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestAnUnreachableClusterIsNamedAndBlocksNoOther(t *testing.T) {
	f, alive := testenv.OneAddOn(t)
	dead := f.Join("dead", testenv.SharedCluster(t, "second"))
	dead.Enable("app")
	f.Ready()
	isAvailable := func(spoke *testenv.Spoke) bool {
		managed := manifest.As[ocmv1.ManagedCluster](f.Hub.Object(t, "ManagedCluster "+spoke.Name))
		return meta.IsStatusConditionTrue(managed.Status.Conditions, ocmv1.ManagedClusterConditionAvailable)
	}

	dead.Cut()
	f.Define("app", testenv.ConfigMap("settings", "2"))
	f.Expect(lifecycle.StateRetrying, "spoke $ID-dead: cannot reach https://127.0.0.1:")
	alive.AwaitValue("2")
	require.Equal(t, []bool{true, false}, []bool{isAvailable(alive), isAvailable(dead)})

	dead.Restore()
	f.Ready()
	require.Equal(t, "2", dead.Value(t, "settings"))
	require.True(t, isAvailable(dead))
}

func TestASpokeCannotBePointedAtAnotherCluster(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	other := f.Join("other", testenv.SharedCluster(t, "second"))
	other.Drop()
	f.Ready()
	spoke.Entry().Kubeconfig.SecretReference.Name = other.Name
	f.Expect(lifecycle.StateStalled, "lead to another cluster")
	require.Empty(t, other.Writes())
	f.Delete()
	spoke.Lacks("Namespace $ID")
}
