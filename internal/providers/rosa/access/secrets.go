package access

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
)

// namedSecret returns the Secret with Red Hat credentials that an object names, if it does.
func namedSecret(user client.Object) (key client.ObjectKey, isNamed bool) {
	key.Namespace = user.GetNamespace()
	switch user := user.(type) {
	case *rosav1.ROSAControlPlane:
		key.Name = cmp.Or(user.Spec.CredentialsSecretRef, &rosav1.Reference{}).Name
	case *infrav1.ROSARoleConfig:
		key.Name = cmp.Or(user.Spec.CredentialsSecretRef, &infrav1.LocalReference{}).Name
	case *infrav1.ROSAOCMRoleConfig:
		reference := cmp.Or(user.Spec.CredentialsSecretRef, &infrav1.SecretReference{})
		key = client.ObjectKey{Namespace: cmp.Or(reference.Namespace, Namespace), Name: reference.Name}
	}
	return key, key.Name != ""
}

// Secrets returns the Secrets that may hold an object's Red Hat credentials, in the order in which they are tried.
func Secrets(user client.Object) []client.ObjectKey {
	key, isNamed := namedSecret(user)
	if isNamed {
		return []client.ObjectKey{key}
	}
	return []client.ObjectKey{
		{Namespace: key.Namespace, Name: defaultSecret},
		{Namespace: Namespace, Name: defaultSecret},
	}
}

// SecretInUse returns the first of an object's Secrets that exists, or nil.
func SecretInUse(ctx context.Context, hub client.Reader, user client.Object) (*corev1.Secret, error) {
	for _, key := range Secrets(user) {
		secret := &corev1.Secret{}
		err := hub.Get(ctx, key, secret)
		if err == nil {
			return secret, nil
		}
		if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return nil, nil
}

// Inputs returns all the Secrets and ConfigMaps that a control plane reads, by kind.
func Inputs(controlPlane *rosav1.ROSAControlPlane) map[string][]client.ObjectKey {
	inputs := map[string][]client.ObjectKey{"Secret": Secrets(controlPlane)}
	add := func(kind, name string) {
		inputs[kind] = append(inputs[kind], client.ObjectKey{Namespace: controlPlane.Namespace, Name: name})
	}

	for _, provider := range controlPlane.Spec.ExternalAuthProviders {
		if ca := provider.Issuer.IssuerCertificateAuthority; ca != nil {
			add("ConfigMap", ca.Name)
		}
		for _, oidc := range provider.OIDCClients {
			add("Secret", oidc.ClientSecret.Name)
		}
	}
	return inputs
}
