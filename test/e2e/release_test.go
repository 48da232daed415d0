package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
)

// release is the chart's Helm release in one cluster, whose pods the test runs as processes.
type release struct {
	*testenv.Cluster
	// kubeconfig is the path of an administrator's kubeconfig.
	kubeconfig string
	helm       *chart.Release
	// log collects the output of all replicas.
	log *os.File
	t   *testing.T
	u   *testenv.User
}

func newRelease(t *testing.T, u *testenv.User, cluster *testenv.Cluster) *release {
	t.Helper()
	r := &release{
		Cluster:    cluster,
		kubeconfig: u.Write("admin", string(cluster.Kubeconfig(t))),
		t:          t,
		u:          u,
	}
	r.helm = chart.NewRelease(t, cluster.API, r.kubeconfig)

	var err error
	r.log, err = os.Create(filepath.Join(cluster.Dir, "managers.log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.log.Close() })
	return r
}

func (r *release) requireNothingForbidden() {
	log := read(r.t, r.log.Name())
	require.Contains(r.t, log, "Starting workers")
	forbidden := regexp.MustCompile(`.*is forbidden: User.*`).FindString(log)
	require.Empty(r.t, forbidden, "the chart's roles lack a permission")
}

// replica is a process of the manager's binary, with the arguments and the ServiceAccount of the chart's pods.
type replica struct {
	*exec.Cmd
	metrics, probes string
}

// command prepares a run of the manager as the chart's Deployment describes it.
func (r *release) command(extraArgs ...string) *exec.Cmd {
	var deployment appsv1.Deployment
	key := client.ObjectKey{Namespace: objectmeta.SystemNamespace, Name: "slipway-manager"}
	require.NoError(r.t, r.Get(r.t.Context(), key, &deployment))
	pod := deployment.Spec.Template.Spec

	kubeconfig := r.writeKubeconfigFor(pod.ServiceAccountName)
	args := slices.Concat(pod.Containers[0].Args,
		[]string{"--kubeconfig=" + kubeconfig, "--webhook-bind-address=127.0.0.1:0"}, extraArgs)
	cmd := exec.CommandContext(r.t.Context(), testenv.Binary(r.t)+"-manager", args...)
	cmd.Env = r.u.Env
	return cmd
}

// writeKubeconfigFor writes a kubeconfig with a new token of a ServiceAccount, and returns its path.
func (r *release) writeKubeconfigFor(serviceAccount string) string {
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: objectmeta.SystemNamespace, Name: serviceAccount},
	}
	token := &authenticationv1.TokenRequest{}
	require.NoError(r.t, r.SubResource("token").Create(r.t.Context(), account, token))

	server := &clientcmdapi.Cluster{Server: r.Config.Host, CertificateAuthorityData: r.Config.CAData}
	config := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod"}},
		CurrentContext: "pod",
	}
	path := filepath.Join(r.t.TempDir(), "kubeconfig")
	require.NoError(r.t, clientcmd.WriteToFile(config, path))
	return path
}

// start starts a replica, and waits until it is ready.
func (r *release) start() *replica {
	started := &replica{metrics: freeAddress(r.t), probes: freeAddress(r.t)}
	started.Cmd = r.command("--metrics-bind-address="+started.metrics, "--health-probe-bind-address="+started.probes)
	started.Stderr = r.log
	require.NoError(r.t, started.Start())
	r.t.Cleanup(func() { _ = started.Wait() })
	testenv.Eventually(r.t, func(t testenv.T) { require.Equal(t, "ok", testenv.Page(t, started.probes+"/readyz")) })
	return started
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
