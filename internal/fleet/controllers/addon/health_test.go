package addon_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func available(t *testing.T, f *testenv.Fleet, spoke *testenv.Spoke) metav1.Condition {
	t.Helper()
	addOn := manifest.As[addonv1alpha1.ManagedClusterAddOn](f.Hub.Object(t, spoke.AddOn("app")))
	return *meta.FindStatusCondition(addOn.Status.Conditions, addonv1alpha1.ManagedClusterAddOnConditionAvailable)
}

func TestAvailableMeansHealthyAtThisRevision(t *testing.T) {
	f, spoke := spokeWithNode(t)
	f.Define("app", configMap("settings", "1")+deployment("app", "replicas: 1"))
	spoke.Enable("app")
	f.Expect(lifecycle.StateWaiting, "Deployment $ID/app")
	require.Equal(t, metav1.ConditionFalse, available(t, f, spoke).Status)
	spoke.Cluster.FinishPods(t, f.ID, corev1.PodRunning)
	f.Ready()
	require.Equal(t, metav1.ConditionTrue, available(t, f, spoke).Status)

	f.Define("app", configMap("settings", "1")+deployment("app", "replicas: 2"))
	f.Expect(lifecycle.StateWaiting, "Deployment $ID/app", "1/2")
}

func TestADeploymentScaledToZeroIsHealthy(t *testing.T) {
	f, spoke := spokeWithNode(t)
	f.Define("app", deployment("app", "replicas: 0"))
	spoke.Enable("app")
	f.Ready()
	require.Equal(t, metav1.ConditionTrue, available(t, f, spoke).Status)
}

func TestAFailedWorkloadStalls(t *testing.T) {
	f, spoke := spokeWithNode(t)
	f.Define("app", deployment("app", "progressDeadlineSeconds: 1"))
	spoke.Enable("app")
	f.Expect(lifecycle.StateStalled, "Deployment $ID/app", "deadline")
}

func TestWorkloadsWithNoNodesAreDoneButNotAvailable(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.SharedCluster(t, "gets-a-node"))
	f.Define("app", deployment("app", ""))
	spoke.Enable("app")
	f.Ready()
	condition := available(t, f, spoke)
	require.Equal(t, []string{"Unknown", "NoNodes"}, []string{string(condition.Status), condition.Reason})

	spoke.Put("{apiVersion: v1, kind: Node, metadata: {name: first}}")
	f.Expect(lifecycle.StateWaiting, "Deployment $ID/app")
}
