package testenv

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
)

// Cluster is a real control plane.
type Cluster struct {
	*API
	// Dir holds the cluster's data and logs.
	Dir string
}

var (
	ports   local.Ports
	started sync.Map
)

// SharedCluster returns the package's cluster of that name, which has no nodes.
func SharedCluster(t testing.TB, name string) *Cluster {
	t.Helper()
	return startOnce(t, name, func() *Cluster { return startCluster(t, name, nil) })
}

// ClusterWithNode returns the package's cluster that has a Node object. The Node has no kubelet, so tests set the
// status of pods themselves.
func ClusterWithNode(t testing.TB) *Cluster {
	t.Helper()
	return startOnce(t, "with-node", func() *Cluster {
		cluster := startCluster(t, "with-node", nil)
		require.NoError(t, cluster.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}}))
		return cluster
	})
}

// startOnce calls start at most once for each name in a test binary, and returns its result to every caller.
func startOnce[V any](t testing.TB, name string, start func() *V) *V {
	t.Helper()
	type slot struct {
		sync.Once
		value *V
	}
	stored, _ := started.LoadOrStore(name, &slot{})
	entry, _ := stored.(*slot)
	entry.Do(func() { entry.value = start() })
	require.NotNil(t, entry.value, "%s did not start", name)
	return entry.value
}

func startCluster(t testing.TB, name string, prepare func(context.Context, *rest.Config) error) *Cluster {
	t.Helper()
	require.NotEmpty(t, shared.dir, "TestMain must call testenv.Main")
	p := &local.ControlPlane{
		Dir:      filepath.Join(shared.dir, name),
		Launcher: Launcher(t),
		Ports:    &ports,
		Prepare:  prepare,
	}
	spec := controlplane.Spec{ID: name, Name: name}
	require.NoError(t, spec.CAs.Renew(time.Now()))
	_, err := p.Ensure(spec)
	require.NoError(t, err)
	atExit(p.Stop)

	Eventually(t, func(t T) { require.Empty(t, p.State().Problem) })
	cluster := &Cluster{Dir: p.Dir}
	cluster.API = Connect(t, cluster.Kubeconfig(t))
	return cluster
}

// Kubeconfig returns the admin kubeconfig.
func (c *Cluster) Kubeconfig(t T) []byte {
	content, err := os.ReadFile(local.FilePath(c.Dir, controlplane.AdminKubeconfigFile))
	require.NoError(t, err)
	return content
}

// FinishPods waits until a namespace has a pending pod, and sets the phase of all pending pods, as a kubelet would.
func (c *Cluster) FinishPods(t T, namespace string, phase corev1.PodPhase) {
	Eventually(t, func(t T) {
		var pods corev1.PodList
		pending := client.MatchingFields{"status.phase": "Pending"}
		require.NoError(t, c.List(context.Background(), &pods, client.InNamespace(namespace), pending))
		require.NotEmpty(t, pods.Items)
		for i := range pods.Items {
			setPodPhase(&pods.Items[i], phase)
			require.NoError(t, c.Status().Update(context.Background(), &pods.Items[i]))
		}
	})
}

// setPodPhase sets a pod's phase, and marks a running pod as ready.
func setPodPhase(pod *corev1.Pod, phase corev1.PodPhase) {
	pod.Status.Phase = phase
	if phase == corev1.PodRunning {
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()},
		}
	}
}
