package controlplane

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/kubernetes/cmd/kubeadm/app/images"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

func TestTheWorkersImagesComeFromTheMirror(t *testing.T) {
	state := controlplane.State{Host: "api.example.com", Port: 6443, Version: "v1.36.3"}
	settings, err := Options{ImageRegistry: "mirror.example.com/k8s"}.kubeadmSettings("dev", state)
	require.NoError(t, err)
	cluster := &settings.ClusterConfiguration
	require.Regexp(t, "^mirror.example.com/k8s/coredns/coredns:", images.GetDNSImage(cluster))
	require.Equal(t, "mirror.example.com/k8s/kube-proxy:v1.36.3", images.GetKubernetesImage("kube-proxy", cluster))
}
