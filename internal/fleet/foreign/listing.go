package foreign

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// listerRole is the chart's ClusterRole that can list every kind. It is bound in one namespace at a time.
	listerRole = "slipway-namespace-lister"
	// bindingDelay is far longer than a new RoleBinding takes to have an effect.
	bindingDelay = 30 * time.Second
)

// OwnNamespace is a namespace that the manager has created, and is about to delete.
type OwnNamespace struct {
	Name   string
	Finder Finder
	Client client.Client
	// Reader reads past any cache.
	Reader client.Reader
}

// MustStay reports whether the namespace holds a foreign object. It also stays if its content cannot be listed: that is
// safe, and retrying might never end. The error is a wait while the manager gets the right to list.
func (n OwnNamespace) MustStay(ctx context.Context) (bool, error) {
	n.Finder.Except = func(kind schema.GroupKind, name string) bool {
		return kind == schema.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"} && name == listerRole
	}
	found, err := n.Finder.In(ctx, n.Name)
	if found == "" && err == nil {
		return false, nil
	}
	if found == "" && apierrors.IsForbidden(err) {
		if err := n.allowListing(ctx); err != nil {
			return true, err
		}
	}
	ctrl.LoggerFrom(ctx).Info("Keeping a namespace", "namespace", n.Name, "holds", found, "error", err)
	return true, n.endListing(ctx)
}

func (n OwnNamespace) binding() *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.Name, Name: listerRole},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: listerRole},
	}
}

// allowListing returns a wait while the binding may still take effect, and nil once there is nothing more to try.
func (n OwnNamespace) allowListing(ctx context.Context) error {
	binding := n.binding()
	err := n.Reader.Get(ctx, client.ObjectKeyFromObject(binding), binding)
	if apierrors.IsNotFound(err) {
		err = n.bindToSelf(ctx, binding)
	}
	switch {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return err
	case time.Since(binding.CreationTimestamp.Time) > bindingDelay:
		return nil
	}
	return lifecycle.Waiting("Deleting", "checking what the namespace %s holds", n.Name).
		CheckAfter(100 * time.Millisecond)
}

func (n OwnNamespace) bindToSelf(ctx context.Context, binding *rbacv1.RoleBinding) error {
	var self authenticationv1.SelfSubjectReview
	if err := n.Client.Create(ctx, &self); err != nil {
		return err
	}
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: self.Status.UserInfo.Username}}
	return n.Client.Create(ctx, binding)
}

// endListing takes the right to list back from a namespace that stays.
func (n OwnNamespace) endListing(ctx context.Context) error {
	binding := n.binding()
	err := n.Reader.Get(ctx, client.ObjectKeyFromObject(binding), binding)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return lifecycle.Delete(ctx, n.Client, binding)
}
