package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
)

func newKubeconfig(target *hubFlags) *cobra.Command {
	var namespace dnsLabel
	cmd := &cobra.Command{
		Use:   "kubeconfig [NAME]",
		Short: "Print a cluster's kubeconfig, or the hub's",
		Long:  "Prints an administrator's kubeconfig. Slipway never changes your own kubeconfig or current context.",
		Example: `  slipway kubeconfig dev > dev.kubeconfig
  slipway kubeconfig > hub.kubeconfig
  kubectl --kubeconfig hub.kubeconfig get clusters,managedclusters,managedclusteraddons -A`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeClusters(target),
		RunE: func(cmd *cobra.Command, args []string) error {
			var content []byte
			var err error
			if len(args) > 0 {
				content, err = clusterKubeconfig(cmd.Context(), target, string(namespace), args[0])
			} else {
				content, err = hubKubeconfig(target, cmd.ErrOrStderr())
			}
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(content)
			return err
		},
	}
	addClusterNamespace(cmd, &namespace)
	return cmd
}

func hubKubeconfig(target *hubFlags, warnings io.Writer) ([]byte, error) {
	if target.isManagementCluster() {
		return target.managementKubeconfig()
	}
	h, err := target.openHome()
	if err != nil {
		return nil, err
	}
	if !h.Held(home.HubLock) {
		fmt.Fprintln(warnings, "warning:", hub.ErrStopped)
	}
	return os.ReadFile(local.FilePath(h.HubDir(), controlplane.AdminKubeconfigFile))
}

func clusterKubeconfig(ctx context.Context, target *hubFlags, namespace, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	s, err := target.connect(ctx)
	if err != nil {
		return nil, err
	}
	all, err := status.Read(ctx, s.client, s.hub)
	if err != nil {
		return nil, err
	}
	cluster, err := findCluster(all, namespace, name)
	if err != nil {
		return nil, err
	}
	if cluster.Kubeconfig.Secret.Name == "" {
		return hubKubeconfig(target, io.Discard) // The spoke is the hub itself.
	}

	content, err := storedKubeconfig(ctx, s.client, cluster)
	if err != nil {
		return nil, err
	}
	if s.hub.Simulated {
		return simulatedKubeconfig(ctx, *s.home, content)
	}
	return content, nil
}

// storedKubeconfig reads a cluster's kubeconfig from its Secret, and reduces it to the spoke's context, if it has one.
func storedKubeconfig(ctx context.Context, from client.Reader, cluster status.Cluster) ([]byte, error) {
	location := cluster.Kubeconfig
	var secret corev1.Secret
	if err := from.Get(ctx, location.Secret, &secret); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	content := secret.Data[location.Key]
	if content == nil {
		return nil, fmt.Errorf("%s has no kubeconfig yet: %s", cluster.Name, cluster.Message)
	}
	if location.Context == "" {
		return content, nil
	}

	file, err := clientcmd.Load(content)
	if err != nil {
		return nil, fmt.Errorf("the Secret %s does not hold a kubeconfig", location.Secret)
	}
	file.CurrentContext = location.Context
	if err := clientcmdapi.MinifyConfig(file); err != nil {
		return nil, err
	}
	return clientcmd.Write(*file)
}
