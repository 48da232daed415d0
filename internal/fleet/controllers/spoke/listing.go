package spoke

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// listerRole is the chart's ClusterRole that can list every kind. It is bound in one namespace at a time.
	listerRole = "slipway-namespace-lister"
	// bindingDelay is far longer than a new RoleBinding takes to have an effect.
	bindingDelay = 30 * time.Second
)

func isListerBinding(kind schema.GroupKind, name string) bool {
	return kind == schema.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"} && name == listerRole
}

func listerBinding(namespace string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: listerRole},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: listerRole},
	}
}

// allowListing lets the manager list everything in a namespace that it has created and is about to delete. It returns
// a wait while that may still take effect, and nil once there is nothing more to try.
func (r *reconciler) allowListing(ctx context.Context, namespace string) error {
	binding := listerBinding(namespace)
	err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(binding), binding)
	if apierrors.IsNotFound(err) {
		err = r.bindToSelf(ctx, binding)
	}
	switch {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return err
	case time.Since(binding.CreationTimestamp.Time) > bindingDelay:
		return nil
	}
	return lifecycle.Waiting("Deleting", "checking what the hub's namespace %s holds", namespace).
		CheckAfter(100 * time.Millisecond)
}

func (r *reconciler) bindToSelf(ctx context.Context, binding *rbacv1.RoleBinding) error {
	var self authenticationv1.SelfSubjectReview
	if err := r.client.Create(ctx, &self); err != nil {
		return err
	}
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: self.Status.UserInfo.Username}}
	return r.client.Create(ctx, binding)
}

// endListing takes the right to list back from a namespace that stays.
func (r *reconciler) endListing(ctx context.Context, namespace string) error {
	binding := listerBinding(namespace)
	err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(binding), binding)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return lifecycle.Delete(ctx, r.client, binding)
}
