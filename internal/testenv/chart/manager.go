package chart

import (
	"os/exec"
	"path/filepath"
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
)

// ManagerCommand prepares a run of the manager, with the arguments and the ServiceAccount of its Deployment.
func ManagerCommand(t testing.TB, cluster *testenv.API, env []string, extraArgs ...string) *exec.Cmd {
	t.Helper()
	var deployment appsv1.Deployment
	key := client.ObjectKey{Namespace: objectmeta.SystemNamespace, Name: "slipway-manager"}
	require.NoError(t, cluster.Get(t.Context(), key, &deployment))
	pod := deployment.Spec.Template.Spec

	kubeconfig := KubeconfigOf(t, cluster, pod.ServiceAccountName)
	args := slices.Concat(pod.Containers[0].Args,
		[]string{"--kubeconfig=" + kubeconfig, "--webhook-bind-address=127.0.0.1:0"}, extraArgs)
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t)+"-manager", args...)
	cmd.Env = env
	return cmd
}

// KubeconfigOf writes a kubeconfig with a new token of a ServiceAccount, and returns its path.
func KubeconfigOf(t testing.TB, cluster *testenv.API, serviceAccount string) string {
	t.Helper()
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: objectmeta.SystemNamespace, Name: serviceAccount},
	}
	token := &authenticationv1.TokenRequest{}
	require.NoError(t, cluster.SubResource("token").Create(t.Context(), account, token))

	server := &clientcmdapi.Cluster{Server: cluster.Config.Host, CertificateAuthorityData: cluster.Config.CAData}
	config := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod"}},
		CurrentContext: "pod",
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(config, path))
	return path
}
