package access

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
)

// InUseFinalizer keeps a credentials Secret for as long as an object needs it to delete what it has created.
const InUseFinalizer = "slipway.dev/in-use-by-rosa"

// SetupInUseFinalizer adds the controller that adds and removes InUseFinalizer.
func SetupInUseFinalizer(mgr ctrl.Manager) error {
	return inuse.Controller[client.Object]{
		Name:      "rosacredentialshold",
		Finalizer: InUseFinalizer,
		Objects:   []client.Object{&rosav1.ROSAControlPlane{}, &infrav1.ROSARoleConfig{}, &infrav1.ROSAOCMRoleConfig{}},
		Secrets:   Secrets,
		User: func(ctx context.Context, from client.Reader, secret *corev1.Secret) (string, error) {
			return UserOf(ctx, from, client.ObjectKeyFromObject(secret))
		},
	}.Setup(mgr)
}

// UserOf names an object that takes its credentials from a Secret, or returns "".
func UserOf(ctx context.Context, hub client.Reader, secret client.ObjectKey) (string, error) {
	for _, kind := range []struct {
		name string
		list client.ObjectList
	}{
		{"ROSAControlPlane", &rosav1.ROSAControlPlaneList{}},
		{"ROSARoleConfig", &infrav1.ROSARoleConfigList{}},
		{"ROSAOCMRoleConfig", &infrav1.ROSAOCMRoleConfigList{}},
	} {
		// A hub that an earlier release has started serves only the first.
		if err := hub.List(ctx, kind.list); err != nil && !meta.IsNoMatchError(err) {
			return "", err
		}
		items, _ := meta.ExtractList(kind.list)
		for _, item := range items {
			user, _ := item.(client.Object)
			uses, err := usesSecret(ctx, hub, user, secret)
			if uses || err != nil {
				return kind.name + " " + strings.TrimPrefix(client.ObjectKeyFromObject(user).String(), "/"), err
			}
		}
	}
	return "", nil
}

func usesSecret(ctx context.Context, hub client.Reader, user client.Object, secret client.ObjectKey) (bool, error) {
	if !slices.Contains(Secrets(user), secret) {
		return false, nil
	}
	used, err := SecretInUse(ctx, hub, user)
	return used != nil && client.ObjectKeyFromObject(used) == secret, err
}
