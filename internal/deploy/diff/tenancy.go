package diff

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// checkAccess returns an error if a Spoke may not use the credentials that it names.
func (c connector) checkAccess(ctx context.Context, spoke *fleetv1.Spoke) error {
	location, inSecret := addon.LocateKubeconfig(spoke.Namespace, addon.AccessOf(spoke.Spec.SpokeCluster))
	if !inSecret {
		return c.Hub.Tenancy.CheckInCluster(spoke.Namespace)
	}
	if location.Secret.Namespace == spoke.Namespace {
		return nil
	}

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: location.Secret.Namespace}}
	if err := c.from.Get(ctx, location.Secret, secret); client.IgnoreNotFound(err) != nil {
		return err
	}
	return c.Hub.Tenancy.CheckKubeconfig(spoke.Namespace, secret)
}
