package spoke

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
)

// setupInUseFinalizer adds the controller that keeps a kubeconfig Secret for as long as a Spoke uses it.
func setupInUseFinalizer(mgr ctrl.Manager, options Options) error {
	return inuse.Controller[*fleetv1.Spoke]{
		Name:      "kubeconfighold",
		Finalizer: addon.InUseFinalizer,
		Objects:   []*fleetv1.Spoke{{}},
		Secrets:   secretsOf,
		User: func(ctx context.Context, _ client.Reader, secret *corev1.Secret) (string, error) {
			// Only the cache has the index by Secret.
			return spokeUsing(ctx, mgr.GetClient(), secret, options)
		},
	}.Setup(mgr)
}

// spokeUsing names a Spoke that needs the Secret, or returns "".
func spokeUsing(ctx context.Context, cache client.Reader, secret *corev1.Secret, options Options) (string, error) {
	// A Cluster's own kubeconfig is deleted with the Cluster, and a finalizer would block that deletion.
	if secret.Labels[clusterv1.ClusterNameLabel] != "" && len(secret.OwnerReferences) > 0 {
		return "", nil
	}

	var users fleetv1.SpokeList
	usesSecret := client.MatchingFields{bySecret: fullName(secret)}
	if err := cache.List(ctx, &users, usesSecret, client.UnsafeDisableDeepCopy); err != nil {
		return "", err
	}
	for i := range users.Items {
		if options.Loader.Tenancy.CheckKubeconfig(users.Items[i].Namespace, secret) == nil {
			return "Spoke " + fullName(&users.Items[i]), nil
		}
	}
	return "", nil
}

// secretsOf returns the kubeconfig Secrets that a Spoke refers to.
func secretsOf(spoke *fleetv1.Spoke) []client.ObjectKey {
	var secrets []client.ObjectKey
	for _, access := range addon.Accesses(spoke) {
		if location, ok := addon.LocateKubeconfig(spoke.Namespace, access); ok {
			secrets = append(secrets, location.Secret)
		}
	}
	return secrets
}
