package workloads

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

func TestKonnectivityOutlivesTheAPIServerAndDoesNotThrottleItself(t *testing.T) {
	b := builder{spec: controlplane.Spec{Workers: true}}
	pod := b.apiServer("v1.36.0").Spec.Template.Spec
	require.Len(t, pod.Containers, 1)
	require.Len(t, pod.InitContainers, 1)

	server := pod.InitContainers[0]
	require.Equal(t, new(corev1.ContainerRestartPolicyAlways), server.RestartPolicy)
	require.Equal(t, pod.Containers[0].VolumeMounts, server.VolumeMounts)
	require.Subset(t, server.Args, []string{"--kubeconfig-qps=75", "--kubeconfig-burst=150"})
	require.Contains(t, b.konnectivityAgentPod().Containers[0].Args, "--sync-interval=5s")
}
