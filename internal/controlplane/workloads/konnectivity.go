package workloads

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

// socketMount is where the API server and konnectivity share a socket.
var socketMount = corev1.VolumeMount{Name: "socket", MountPath: socketDir}

// konnectivityServer tunnels the API server's connections to the workers. As a native sidecar, it stops last.
func (b builder) konnectivityServer() corev1.Container {
	return corev1.Container{
		Name:          "konnectivity-server",
		Image:         b.image(fmt.Sprintf(konnectivityImage, "server")),
		Command:       []string{"/proxy-server"},
		RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		VolumeMounts:  []corev1.VolumeMount{socketMount},
		Resources:     pods.Requests("10m", "32Mi"),
		Args: []string{
			"--mode=grpc",
			"--uds-name=" + socket,
			"--delete-existing-uds-file",
			"--server-port=0",
			fmt.Sprint("--agent-port=", agentPort),
			"--admin-port=8133",
			"--health-port=8134",
			"--cluster-cert=" + mountedPath(controlplane.ServingCertFile),
			"--cluster-key=" + mountedPath(controlplane.ServingKeyFile),
			"--kubeconfig=" + mountedPath(controlplane.KonnectivityKubeconfigFile),
			"--agent-namespace=" + metav1.NamespaceSystem,
			"--agent-service-account=" + agentName,
			"--authentication-audience=" + controlplane.KonnectivityUser,
			fmt.Sprint("--server-count=", b.replicas()),
			// Each dial of an agent costs a TokenReview, and six agents would use up the default of five a second.
			"--kubeconfig-qps=75",
			"--kubeconfig-burst=150",
		},
	}
}

// konnectivityAgent returns the agent's objects for the hosted cluster. The agent dials out from each worker, because
// the control plane cannot dial in.
func (b builder) konnectivityAgent() []client.Object {
	meta := metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: agentName}
	labels := map[string]string{"k8s-app": agentName}
	server := rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: controlplane.KonnectivityUser}

	return []client.Object{
		&corev1.ServiceAccount{ObjectMeta: meta},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: controlplane.KonnectivityUser},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "system:auth-delegator"},
			Subjects:   []rbacv1.Subject{server},
		},
		&appsv1.DaemonSet{
			ObjectMeta: meta,
			Spec: appsv1.DaemonSetSpec{
				Selector: &metav1.LabelSelector{MatchLabels: labels},
				Template: corev1.PodTemplateSpec{
					ObjectMeta: metav1.ObjectMeta{Labels: labels},
					Spec:       b.konnectivityAgentPod(),
				},
			},
		},
	}
}

func (b builder) konnectivityAgentPod() corev1.PodSpec {
	const tokenDir = "/var/run/secrets/konnectivity"
	pod := pods.Restricted(corev1.Container{
		Name:      agentName,
		Image:     b.image(fmt.Sprintf(konnectivityImage, "agent")),
		Command:   []string{"/proxy-agent"},
		Resources: pods.Requests("10m", "32Mi"),
		Args: []string{
			"--proxy-server-host=" + b.public.Host,
			fmt.Sprint("--proxy-server-port=", b.publicAgentPort),
			"--sync-forever",
			"--sync-interval=5s",
			"--ca-cert=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt",
			"--service-account-token-path=" + tokenDir + "/token",
		},
		VolumeMounts: []corev1.VolumeMount{{Name: "token", MountPath: tokenDir, ReadOnly: true}},
	})
	pod.ServiceAccountName = agentName
	pod.PriorityClassName = "system-cluster-critical"
	pod.SecurityContext.RunAsUser = new(int64(nonRootID))

	// On the host network, `kubectl logs` works even while the network plugin is missing or broken.
	pod.HostNetwork = true
	pod.DNSPolicy = corev1.DNSDefault
	pod.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}

	token := &corev1.ServiceAccountTokenProjection{Audience: controlplane.KonnectivityUser, Path: "token"}
	projected := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}}
	pod.Volumes = []corev1.Volume{{Name: "token", VolumeSource: corev1.VolumeSource{Projected: projected}}}
	return pod
}
