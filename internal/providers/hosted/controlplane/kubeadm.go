package controlplane

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kubeadmapi "k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm"
	"k8s.io/kubernetes/cmd/kubeadm/app/componentconfigs"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/addons/dns"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/addons/proxy"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/bootstraptoken/clusterinfo"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/bootstraptoken/node"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/kubelet"
	"k8s.io/kubernetes/cmd/kubeadm/app/phases/uploadconfig"
	kubeadmconfig "k8s.io/kubernetes/cmd/kubeadm/app/util/config"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// preparedAnnotation holds a hash of the inputs that kubeadm's phases last ran with. The phases write every time
	// they run, so they run only when the hash changes.
	preparedAnnotation = "slipway.dev/prepared-for-workers"
	phaseTimeout       = 10 * time.Second
)

// setPhaseTimeout is needed because the phases take no context, and would retry each request for a minute.
var setPhaseTimeout = sync.OnceFunc(func() {
	timeouts := kubeadmapi.GetActiveTimeouts().DeepCopy()
	timeouts.KubernetesAPICall = &metav1.Duration{Duration: phaseTimeout}
	kubeadmapi.SetActiveTimeouts(timeouts)
})

// prepareForWorkers runs those phases of `kubeadm init` that a joining worker relies on.
func (r *reconciler) prepareForWorkers(
	ctx context.Context,
	hcp *hostedv1.HostedControlPlane,
	cas controlplane.CAs,
	state controlplane.State,
) error {
	inputs := []string{string(hcp.UID) + state.Instance, state.Version, state.Server(), string(cas.Cluster.Cert)}
	if r.ImageRegistry != "" {
		inputs = append(inputs, r.ImageRegistry)
	}
	hash := objectmeta.Hash(inputs)
	if !hcp.Spec.Workers || hcp.Annotations[preparedAnnotation] == hash {
		return nil
	}

	admin, err := r.Runtime.Admin(ctx, string(hcp.UID))
	if err != nil {
		return err
	}
	config, err := kubeconfig.Parse(admin, "")
	if err != nil {
		return fmt.Errorf("the control plane's own kubeconfig %w", err)
	}
	config.Timeout = phaseTimeout
	config.QPS = -1
	if err := r.runPhases(config, hcp.Name, state, cas.Cluster.Cert); err != nil {
		return fmt.Errorf("preparing for workers: %w", err)
	}

	return lifecycle.Patch(ctx, r.hub, hcp, func() {
		metav1.SetMetaDataAnnotation(&hcp.ObjectMeta, preparedAnnotation, hash)
	})
}

func (o Options) runPhases(config *rest.Config, clusterName string, state controlplane.State, caCert []byte) error {
	cluster, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	settings, err := o.kubeadmSettings(clusterName, state)
	if err != nil {
		return err
	}
	// A joining worker reads the address and the CA from the cluster-info ConfigMap.
	clusterInfo := &clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"": {Server: state.Server(), CertificateAuthorityData: caCert}},
		Contexts: map[string]*clientcmdapi.Context{"": {}},
	}

	setPhaseTimeout()
	clusterSettings := &settings.ClusterConfiguration
	for _, phase := range []func() error{
		func() error { return node.AllowBootstrapTokensToGetNodes(cluster) },
		func() error { return node.AllowBootstrapTokensToPostCSRs(cluster) },
		func() error { return node.AllowAPIServerToAccessKubeletAPI(cluster) },
		func() error { return node.AutoApproveNodeBootstrapTokens(cluster) },
		func() error { return node.AutoApproveNodeCertificateRotation(cluster) },
		func() error { return clusterinfo.CreateClusterInfoRBACRules(cluster) },
		func() error { return clusterinfo.CreateBootstrapConfigMapIfNotExists(cluster, clusterInfo) },
		func() error { return uploadconfig.UploadConfiguration(settings, cluster) },
		func() error { return kubelet.CreateConfigMap(clusterSettings, cluster) },
		func() error { return dns.EnsureDNSAddon(clusterSettings, cluster, "", io.Discard, false) },
		func() error {
			return proxy.EnsureProxyAddon(clusterSettings, &settings.LocalAPIEndpoint, cluster, io.Discard, false)
		},
	} {
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) kubeadmSettings(clusterName string, state controlplane.State) (*kubeadmapi.InitConfiguration, error) {
	// Unlike kubeadm's other ways to get defaults, this one looks at neither this machine nor the internet.
	settings, err := kubeadmconfig.DefaultedStaticInitConfiguration()
	if err != nil {
		return nil, err
	}
	settings.ClusterName = clusterName
	settings.KubernetesVersion = state.Version
	settings.ControlPlaneEndpoint = net.JoinHostPort(state.Host, strconv.Itoa(int(state.Port)))
	settings.LocalAPIEndpoint.BindPort = state.Port
	settings.Networking.ServiceSubnet = controlplane.ServiceRange
	settings.Networking.PodSubnet = controlplane.PodRange
	if o.ImageRegistry != "" {
		settings.ImageRepository = o.ImageRegistry
		// kubeadm adds this folder only to its default repository.
		settings.DNS.ImageRepository = o.ImageRegistry + "/coredns"
	}

	// Derive the defaults of the kubelet and of kube-proxy again, from these values.
	settings.ComponentConfigs = nil
	componentconfigs.Default(&settings.ClusterConfiguration, &settings.LocalAPIEndpoint, &settings.NodeRegistration)
	return settings, nil
}
