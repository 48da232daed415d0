package revision

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// WithSecrets adds to a request the login and the age keys that an object in a namespace names. Either may be nil.
func WithSecrets(
	ctx context.Context,
	hub client.Reader,
	namespace string,
	request source.Request,
	login *fleetv1.LocalReference,
	decryption *fleetv1.Decryption,
) (source.Request, error) {
	request.Keys = sops.KeysFromSecret("", nil)
	if decryption != nil {
		data, err := ReadSecret(ctx, hub, namespace, decryption.SecretRef, "decryption.secretRef")
		if err != nil {
			return request, err
		}
		request.Keys = sops.KeysFromSecret(decryption.SecretRef.Name, data)
	}
	if login == nil {
		return request, nil
	}

	data, err := ReadSecret(ctx, hub, namespace, *login, "secretRef")
	if err != nil {
		return request, err
	}
	if request.Git.Wanted {
		request.Credentials, err = source.GitCredentials(data)
	} else {
		request.Credentials, err = source.CredentialsFor(request.Location, data)
	}
	if err != nil {
		return request, lifecycle.Stalled("BadCredentials", "Secret %s cannot be used: %v", login.Name, err)
	}
	return request, nil
}

// ReadSecret returns the data of the Secret that a field names. A missing Secret stalls.
func ReadSecret(
	ctx context.Context, hub client.Reader, namespace string, reference fleetv1.LocalReference, field string,
) (map[string][]byte, error) {
	var secret corev1.Secret
	err := hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: reference.Name}, &secret)
	if apierrors.IsNotFound(err) {
		return nil, lifecycle.Stalled("NoCredentials",
			"Secret %s/%s, which %s names, does not exist; create it", namespace, reference.Name, field)
	}
	return secret.Data, err
}
