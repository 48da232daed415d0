package workloads

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

const (
	filesSecret = "files"
	filesDir    = "/etc/slipway"
	dataDir     = "/var/lib/etcd"
	scratchDir  = "/var/tmp"
	socketDir   = "/run/konnectivity"
	socket      = socketDir + "/server.socket"

	egressFile      = "egress.yaml"
	cloudConfigFile = "cloud.conf"
	cloudKeyFile    = "ibmcloud_api_key"
)

// egressConfig sends the API server's traffic for Services, pods and nodes through konnectivity to the workers, and
// never into the management cluster's network.
const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: GRPC, transport: {uds: {udsName: ` + socket + `}}}
`

// cloudConfigFormat is the cloud controller's configuration. It takes the path of the kubeconfig, the provider
// section, and the path of the API key.
const cloudConfigFormat = `[global]
version = 1.1.0
[kubernetes]
config-file = %s
[provider]
%s
g2Credentials = %s
`

// mountedPath is the path at which a pod sees a file of the Secret.
func mountedPath(name string) string { return filesDir + "/" + name }

func (r *Runtime) readFiles(ctx context.Context, namespace string) (controlplane.Files, error) {
	var secret corev1.Secret
	err := r.hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: filesSecret}, &secret)
	return secret.Data, client.IgnoreNotFound(err)
}

// ensureFiles stores the control plane's files in its Secret, renewing the certificates that are due.
func (s *controlPlaneSync) ensureFiles(ctx context.Context) error {
	secret := &corev1.Secret{ObjectMeta: s.build.objectMeta(filesSecret)}
	_, err := controllerutil.CreateOrUpdate(ctx, s.hub, secret, func() error {
		files, err := s.build.deriveFiles(secret.Data, time.Now())
		if err != nil {
			return err
		}
		secret.Labels = s.build.labels()
		secret.Data = files
		s.build.files = files
		return nil
	})
	return err
}

// deriveFiles returns the credential and configuration files, given those that the Secret has now.
func (b builder) deriveFiles(current controlplane.Files, now time.Time) (controlplane.Files, error) {
	files, err := controlplane.DeriveFiles(b.spec, b.placement(), current, now)
	if err != nil {
		return nil, err
	}
	files[egressFile] = []byte(egressConfig)

	cloud := b.spec.Cloud
	if cloud == nil {
		return files, nil
	}
	files[cloudKeyFile] = []byte(cloud.Key)
	if cloud.Key == "" {
		// Keep the last API key while its Secret is missing, since only the cloud controller can delete load balancers.
		files[cloudKeyFile] = append([]byte{}, current[cloudKeyFile]...)
	}
	provider := withClusterID(strings.TrimSpace(cloud.Provider), string(current[cloudConfigFile]), b.owner)
	files[cloudConfigFile] = fmt.Appendf(nil, cloudConfigFormat,
		mountedPath(controlplane.CloudKubeconfigFile), provider, mountedPath(cloudKeyFile))
	return files, nil
}
