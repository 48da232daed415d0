package controlplane

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// The keys that are read from the ConfigMap and the Secrets that an OIDC provider names.
const (
	caBundleKey     = "ca-bundle.crt"
	clientSecretKey = "clientSecret"
)

// syncExternalAuth makes the cluster have the spec's OIDC provider, and no other.
func (s *controlPlaneSync) syncExternalAuth(ctx context.Context, live *redhat.Cluster) error {
	if !live.Spec.EnableExternalAuthProviders {
		return nil
	}
	managed := s.record.Managed.Track("externalAuthProviders", s.object.Spec.ExternalAuthProviders != nil)
	if !managed {
		return nil
	}

	want, err := wantedExternalAuth(ctx, s.live, s.object)
	if err != nil {
		return err
	}
	existing, listErr := s.api.ExternalAuths(ctx, live.ID)
	saveErr := s.record.Save(ctx)
	if err := errors.Join(listErr, saveErr); err != nil {
		return err
	}

	plan := rules.PlanExternalAuth(want, existing, s.record.ExternalAuthHash, s.object.UID)
	for _, name := range plan.Delete {
		if err := s.api.DeleteExternalAuth(ctx, live.ID, name); err != nil {
			return fmt.Errorf("deleting the external auth provider %s: %w", name, err)
		}
	}
	if !plan.Send {
		return nil
	}
	if err := s.api.SetExternalAuth(ctx, live.ID, want, plan.Live); err != nil {
		return fmt.Errorf("setting the external auth provider %s: %w", want.Name, err)
	}
	s.record.ExternalAuthHash = plan.Hash
	return s.record.Save(ctx)
}

// wantedExternalAuth returns the spec's provider, if it has one, with its references replaced by their content.
func wantedExternalAuth(
	ctx context.Context,
	hub client.Reader,
	object *rosav1.ROSAControlPlane,
) (redhat.ExternalAuth, error) {
	if len(object.Spec.ExternalAuthProviders) == 0 {
		return redhat.ExternalAuth{}, nil
	}
	provider := object.Spec.ExternalAuthProviders[0]
	want := redhat.ExternalAuth{ExternalAuthProvider: *provider.DeepCopy()}

	if reference := provider.Issuer.IssuerCertificateAuthority; reference != nil {
		var configMap corev1.ConfigMap
		key := client.ObjectKey{Namespace: object.Namespace, Name: reference.Name}
		if err := hub.Get(ctx, key, &configMap); client.IgnoreNotFound(err) != nil {
			return want, err
		}
		want.IssuerCA = configMap.Data[caBundleKey]
		if want.IssuerCA == "" {
			return want, missingInput("ConfigMap", key, caBundleKey)
		}
		want.Issuer.IssuerCertificateAuthority = nil
	}

	for i, oidc := range provider.OIDCClients {
		var secret corev1.Secret
		key := client.ObjectKey{Namespace: object.Namespace, Name: oidc.ClientSecret.Name}
		if err := hub.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
			return want, err
		}
		clientSecret := strings.TrimSpace(string(secret.Data[clientSecretKey]))
		if clientSecret == "" {
			return want, missingInput("Secret", key, clientSecretKey)
		}
		want.ClientSecrets = append(want.ClientSecrets, clientSecret)
		want.OIDCClients[i].ClientSecret = rosav1.Reference{}
	}
	return want, nil
}

func missingInput(kind string, name client.ObjectKey, dataKey string) error {
	return lifecycle.Stalled("MissingInput",
		"%s %s, which externalAuthProviders names, must exist and have the key %s", kind, name, dataKey)
}
