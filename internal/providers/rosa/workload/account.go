package workload

import (
	"context"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	rbacv1apply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// accountName names the ServiceAccount in kube-system, and its ClusterRoleBinding.
	accountName = "slipway-delivery"
	// minTokenLifetime is the least that an API server accepts.
	minTokenLifetime = 10 * time.Minute
)

// WithDeliveryAccount returns an administrator's kubeconfig with a further context, in which a ServiceAccount delivers
// add-ons. ROSA lets a user create accounts and bindings in system namespaces, but lets only an account delete them.
// It also returns how long both contexts work, given the lifetime of the administrator's token.
func WithDeliveryAccount(
	ctx context.Context, file clientcmdapi.Config, lifetime time.Duration,
) ([]byte, time.Duration, error) {
	admin, err := clientcmd.Write(file)
	if err != nil {
		return nil, 0, err
	}
	cluster, err := connect(kubeconfig.Parse, admin)
	if err != nil {
		return nil, 0, err
	}

	token, err := requestToken(ctx, cluster, max(lifetime, minTokenLifetime))
	if lifecycle.IsDenied(err) {
		// A policy may forbid the binding. The administrator then delivers add-ons, and any refusal shows there.
		return admin, lifetime, nil
	}
	if err != nil {
		return nil, 0, fmt.Errorf("making the ServiceAccount that delivers add-ons: %w", classify(err))
	}

	file.AuthInfos[accountName] = &clientcmdapi.AuthInfo{Token: token.Token}
	file.Contexts[kubeconfig.DeliveryContext] = &clientcmdapi.Context{
		Cluster:  file.Contexts[file.CurrentContext].Cluster,
		AuthInfo: accountName,
	}
	content, err := clientcmd.Write(file)
	return content, min(lifetime, time.Until(token.ExpirationTimestamp.Time)), err
}

// requestToken ensures the account and its binding, and returns a token that expires.
func requestToken(
	ctx context.Context, cluster kubernetes.Interface, lifetime time.Duration,
) (*authenticationv1.TokenRequestStatus, error) {
	options := metav1.ApplyOptions{FieldManager: objectmeta.FieldManager, Force: true}
	accounts := cluster.CoreV1().ServiceAccounts(metav1.NamespaceSystem)
	account := corev1apply.ServiceAccount(accountName, metav1.NamespaceSystem)
	if _, err := accounts.Apply(ctx, account, options); err != nil {
		return nil, err
	}

	role := rbacv1apply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName("cluster-admin")
	subject := rbacv1apply.Subject().
		WithKind(rbacv1.ServiceAccountKind).
		WithNamespace(metav1.NamespaceSystem).
		WithName(accountName)
	binding := rbacv1apply.ClusterRoleBinding(accountName).WithRoleRef(role).WithSubjects(subject)
	if _, err := cluster.RbacV1().ClusterRoleBindings().Apply(ctx, binding, options); err != nil {
		return nil, err
	}

	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = new(int64(lifetime.Seconds()))
	issued, err := accounts.CreateToken(ctx, accountName, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return &issued.Status, nil
}
