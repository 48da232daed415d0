package controlplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// cloudController returns the cloud controller's settings, if the spec asks for one. If the API key cannot be read, it
// returns the other settings along with the error.
func (r *reconciler) cloudController(
	ctx context.Context,
	hcp *hostedv1.HostedControlPlane,
) (*controlplane.Cloud, error) {
	wanted := hcp.Spec.CloudController
	if wanted == nil {
		return nil, nil
	}
	if !r.InPods {
		return nil, lifecycle.Stalled(reasonCannotUpdate,
			"the embedded hub runs no cloud controller; remove spec.cloudController")
	}

	settings := &controlplane.Cloud{Provider: wanted.Provider}
	var secret corev1.Secret
	err := r.hub.Get(ctx, client.ObjectKey{Namespace: hcp.Namespace, Name: wanted.Credentials.Name}, &secret)
	if apierrors.IsNotFound(err) {
		return settings, cannotUpdate("there is no Secret %s for the cloud controller; create it with the key %s",
			wanted.Credentials.Name, access.KeyField)
	}
	if err != nil {
		return settings, err
	}

	credentials, err := access.FromSecret(&secret)
	settings.Key = credentials.APIKey
	if err != nil {
		return settings, cannotUpdate("%v", err)
	}
	return settings, nil
}
