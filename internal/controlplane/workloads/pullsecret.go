package workloads

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// pullSecret is the name of the copy in a control plane's namespace.
const pullSecret = "pull-secret"

// copyPullSecret returns what is wrong with the original, if anything. The control plane then keeps its last copy.
func (s *controlPlaneSync) copyPullSecret(ctx context.Context) (problem string, err error) {
	if s.PullSecret == "" {
		return "", nil
	}
	var original corev1.Secret
	key := client.ObjectKey{Namespace: objectmeta.SystemNamespace, Name: s.PullSecret}
	err = s.hub.Get(ctx, key, &original)
	if apierrors.IsNotFound(err) || err == nil && original.Type != corev1.SecretTypeDockerConfigJson {
		const format = "the pull Secret %s must exist, with the type %s"
		return fmt.Sprintf(format, key, corev1.SecretTypeDockerConfigJson), nil
	}
	if err != nil {
		return "", err
	}

	secret := &corev1.Secret{ObjectMeta: s.build.objectMeta(pullSecret)}
	_, err = controllerutil.CreateOrUpdate(ctx, s.hub, secret, func() error {
		secret.Labels = s.build.labels()
		secret.Type = original.Type
		secret.Data = original.Data
		return nil
	})
	return "", err
}

func (r *Runtime) isPullSecret(object client.Object) bool {
	_, isSecret := object.(*corev1.Secret)
	return isSecret && object.GetNamespace() == objectmeta.SystemNamespace && object.GetName() == r.PullSecret
}
