package workloads

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// pullSecret is the name of the copy of Options.PullSecret in a control plane's namespace.
const pullSecret = "pull-secret"

// managerPullSecret is the name of the copy of one of Options.ManagerPullSecrets.
func managerPullSecret(index int) string { return fmt.Sprint("manager-pull-secret-", index) }

// copyPullSecret returns what is wrong with the original, if anything. The control plane then keeps its last copy.
func (s *controlPlaneSync) copyPullSecret(ctx context.Context, from, to string) (problem string, err error) {
	if from == "" {
		return "", nil
	}
	var original corev1.Secret
	key := client.ObjectKey{Namespace: objectmeta.SystemNamespace, Name: from}
	err = s.hub.Get(ctx, key, &original)
	if apierrors.IsNotFound(err) || err == nil && original.Type != corev1.SecretTypeDockerConfigJson {
		const format = "the pull Secret %s must exist, with the type %s"
		return fmt.Sprintf(format, key, corev1.SecretTypeDockerConfigJson), nil
	}
	if err != nil {
		return "", err
	}
	_, err = s.putSecret(ctx, to, original.Type, original.Data)
	return "", err
}

func (r *Runtime) isPullSecret(object client.Object) bool {
	_, isSecret := object.(*corev1.Secret)
	isNamed := object.GetName() == r.PullSecret || slices.Contains(r.ManagerPullSecrets, object.GetName())
	return isSecret && isNamed && object.GetNamespace() == objectmeta.SystemNamespace
}
