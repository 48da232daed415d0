package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

const (
	requestTimeout = 20 * time.Second
	// settleTimeout is how long a cluster's controllers get to issue a token, or to garbage-collect an account.
	settleTimeout = time.Minute
	pollInterval  = 100 * time.Millisecond
)

// account is a hub's cluster-admin access to one cluster: a ClusterRoleBinding that owns a ServiceAccount and its
// token Secret, and their namespace unless that is kube-system. So the account can delete itself with one request.
type account struct {
	cluster client.Client
	config  *rest.Config
	owner   objectmeta.Owner
}

func newAccount(config *rest.Config, owner objectmeta.Owner) (account, error) {
	config = rest.CopyConfig(config)
	config.Timeout = requestTimeout
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	cluster, err := client.New(config, client.Options{Scheme: scheme.Hub()})
	return account{cluster: cluster, config: config, owner: owner}, err
}

// accountName returns the name of all three objects of an account. The hash keeps the accounts of several hubs apart.
func accountName(owner objectmeta.Owner) string {
	hash := sha256.Sum256([]byte(owner.HubID + "/" + owner.Key().String()))
	return fmt.Sprintf("slipway-%s-%.5x", owner.Name, hash)
}

func (a account) explainError(err error) error {
	cause, _ := unreachable.Explain(err)
	return fmt.Errorf("%s: %s", a.config.Host, cause)
}

// clusterID returns the UID of the kube-system namespace, which identifies a cluster.
func (a account) clusterID(ctx context.Context) (string, error) {
	var system corev1.Namespace
	if err := a.cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return "", a.explainError(err)
	}
	return string(system.UID), nil
}

// ensure creates the account, and calls store with its kubeconfig. Only then does it give the account permissions.
func (a account) ensure(ctx context.Context, store func(kubeconfig []byte) error) error {
	name := accountName(a.owner)
	namespace, err := a.chooseNamespace(ctx)
	if err != nil {
		return err
	}

	inNamespace := metav1.ObjectMeta{Namespace: namespace, Name: name}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
	}
	serviceAccount := &corev1.ServiceAccount{ObjectMeta: inNamespace}
	secret := &corev1.Secret{ObjectMeta: inNamespace, Type: corev1.SecretTypeServiceAccountToken}
	secret.Annotations = map[string]string{corev1.ServiceAccountNameKey: name}
	objects := []client.Object{binding}
	if namespace != metav1.NamespaceSystem {
		objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	}
	for _, object := range append(objects, serviceAccount, secret) {
		if err := a.createOrUpdate(ctx, object, binding); err != nil {
			return err
		}
	}

	token, err := a.waitForToken(ctx, secret)
	if err != nil {
		return err
	}
	kubeconfig, err := a.kubeconfig(token)
	if err != nil {
		return err
	}
	if err := store(kubeconfig); err != nil {
		return err
	}

	subject := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
	err = lifecycle.Patch(ctx, a.cluster, binding, func() { binding.Subjects = []rbacv1.Subject{subject} })
	if err != nil {
		return a.explainError(err)
	}
	return a.verify(ctx, kubeconfig)
}

// chooseNamespace returns kube-system, or a namespace of the account's own if the cluster allows nothing there, as GKE
// Autopilot does not. It writes nothing, so that a user who may do neither leaves nothing behind.
func (a account) chooseNamespace(ctx context.Context) (string, error) {
	name := accountName(a.owner)
	probe := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}}
	probe.Labels = a.owner.Labels()
	err := a.cluster.Create(ctx, probe, client.DryRunAll)
	if !lifecycle.IsDenied(err) {
		return metav1.NamespaceSystem, nil // The real request reports any other failure.
	}

	own := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "slipway-account-" + objectmeta.Hash(name)}}
	err = a.cluster.Create(ctx, own, client.DryRunAll)
	if client.IgnoreAlreadyExists(err) != nil {
		return "", a.explainError(err)
	}
	return own.Name, nil
}

func (a account) waitForToken(ctx context.Context, secret *corev1.Secret) (string, error) {
	hasToken := func(ctx context.Context) (bool, error) {
		err := a.cluster.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		return len(secret.Data[corev1.ServiceAccountTokenKey]) > 0, err
	}
	if err := wait.PollUntilContextTimeout(ctx, pollInterval, settleTimeout, true, hasToken); err != nil {
		return "", fmt.Errorf("waiting for the cluster to put a token in Secret %s/%s: %w",
			secret.Namespace, secret.Name, err)
	}
	return string(secret.Data[corev1.ServiceAccountTokenKey]), nil
}

// createOrUpdate writes one of the account's objects.
func (a account) createOrUpdate(ctx context.Context, object client.Object, binding *rbacv1.ClusterRoleBinding) error {
	_, err := controllerutil.CreateOrUpdate(ctx, a.cluster, object, func() error { return a.claim(object, binding) })
	if err != nil {
		return a.explainError(err)
	}
	return nil
}

// claim gives one of the account's objects the hub's owner labels, and the binding as its owner.
func (a account) claim(object client.Object, binding *rbacv1.ClusterRoleBinding) error {
	switch {
	case lifecycle.Exists(object) && objectmeta.OwnerOf(object) != a.owner:
		return fmt.Errorf("%s exists, and this hub did not create it; import the cluster under another name",
			object.GetName())
	case object.GetDeletionTimestamp() != nil:
		return fmt.Errorf("the earlier account %s is still being deleted; try again shortly", object.GetName())
	}

	object.SetLabels(lifecycle.Merge(object.GetLabels(), a.owner.Labels()))
	if object == client.Object(binding) {
		return nil
	}
	blockDeletion := controllerutil.WithBlockOwnerDeletion(true)
	return controllerutil.SetOwnerReference(binding, object, a.cluster.Scheme(), blockDeletion)
}

// kubeconfig returns a kubeconfig with the address, CA and proxy of the user's own. It needs no other file and no
// login plugin.
func (a account) kubeconfig(token string) ([]byte, error) {
	trust := &rest.Config{TLSClientConfig: rest.TLSClientConfig{CAFile: a.config.CAFile, CAData: a.config.CAData}}
	if err := rest.LoadTLSFiles(trust); err != nil {
		return nil, err
	}
	cluster := &clientcmdapi.Cluster{
		Server:                   a.config.Host,
		CertificateAuthorityData: trust.CAData,
		TLSServerName:            a.config.ServerName,
		InsecureSkipTLSVerify:    a.config.Insecure,
	}
	if a.config.Proxy != nil {
		proxy, err := a.config.Proxy(nil)
		if err != nil {
			return nil, err
		}
		cluster.ProxyURL = proxy.String()
	}

	name := a.owner.Name
	user := accountName(a.owner)
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user}},
		CurrentContext: name,
	})
}

// verify tries the new kubeconfig, because a proxy in front of a cluster may accept only its own tokens.
func (a account) verify(ctx context.Context, kubeconfig []byte) error {
	own, err := accountFrom(kubeconfig, a.owner)
	if err != nil {
		return err
	}
	var lastErr error
	works := func(context.Context) (bool, error) {
		// With the outer context, so that the end of the polling does not replace the cause with "deadline exceeded".
		_, lastErr = own.clusterID(ctx)
		return lastErr == nil, nil
	}
	if err := wait.PollUntilContextTimeout(ctx, pollInterval, requestTimeout/2, true, works); err != nil {
		advice := errors.New("the new account does not work; " +
			"if a proxy stands in front of the cluster, import a context with the API server's own address")
		return errors.Join(advice, lastErr)
	}
	return nil
}

// accountFrom returns an account that acts with its own credentials, from its stored kubeconfig.
func accountFrom(stored []byte, owner objectmeta.Owner) (account, error) {
	config, err := kubeconfig.Parse(stored, "")
	if err != nil {
		return account{}, fmt.Errorf("its stored kubeconfig %w", err)
	}
	return newAccount(config, owner)
}
