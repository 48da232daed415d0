package ingress

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// InUseFinalizer keeps the Secrets with the API keys that a cluster's deletion needs, until the cluster is gone.
const InUseFinalizer = "slipway.dev/in-use-by-hosted"

// Secrets returns all the Secrets that a HostedCluster names.
func Secrets(hosted *hostedv1.HostedCluster) []client.ObjectKey {
	platform := rules.Platform(hosted)
	if platform == nil {
		return nil
	}

	var secrets []client.ObjectKey
	for _, reference := range []hostedv1.SecretReference{
		creatingKey(platform),
		platform.KubeCloudControllerCreds,
		platform.NodePoolManagementCreds,
		platform.IngressOperatorCloudCreds,
		platform.StorageOperatorCloudCreds,
		platform.ImageRegistryOperatorCloudCreds,
	} {
		if reference.Name != "" {
			secrets = append(secrets, client.ObjectKey{Namespace: hosted.Namespace, Name: reference.Name})
		}
	}
	return secrets
}

// creatingKey has no name unless the cluster has createInfra.
func creatingKey(platform *hostedv1.PowerVSPlatform) hostedv1.SecretReference {
	return cmp.Or(platform.CreateInfra, &hostedv1.CreateInfra{}).SecretRef
}

// SetupInUseFinalizer adds the controller that adds and removes the in-use finalizer on those Secrets.
func SetupInUseFinalizer(mgr ctrl.Manager) error {
	return inuse.Controller[*hostedv1.HostedCluster]{
		Name:      "hostedcredentialshold",
		Finalizer: InUseFinalizer,
		Objects:   []*hostedv1.HostedCluster{{}},
		Secrets:   Secrets,
		User: func(ctx context.Context, from client.Reader, secret *corev1.Secret) (string, error) {
			return UserOf(ctx, from, client.ObjectKeyFromObject(secret))
		},
	}.Setup(mgr)
}

// UserOf names a HostedCluster whose deletion needs a Secret, or returns "".
func UserOf(ctx context.Context, hub client.Reader, secret client.ObjectKey) (string, error) {
	var all hostedv1.HostedClusterList
	if err := hub.List(ctx, &all, client.InNamespace(secret.Namespace)); err != nil {
		return "", err
	}
	for i := range all.Items {
		if hosted := &all.Items[i]; deletionNeeds(hosted, secret.Name) {
			return "HostedCluster " + client.ObjectKeyFromObject(hosted).String(), nil
		}
	}
	return "", nil
}

// deletionNeeds is true of the API keys that delete the load balancers, the DNS records and the service IDs.
func deletionNeeds(hosted *hostedv1.HostedCluster, secretName string) bool {
	platform := rules.Platform(hosted)
	if platform == nil {
		return false
	}
	return secretName == platform.KubeCloudControllerCreds.Name || secretName == creatingKey(platform).Name ||
		(secretName == platform.IngressOperatorCloudCreds.Name && mayBePublished(hosted))
}
