// Package importer gives a hub credentials of its own for a cluster that already exists, and revokes them.
package importer

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// clusterAnnotation holds the UID of the imported cluster's kube-system namespace.
const clusterAnnotation = "slipway.dev/cluster-id"

// Import is one imported cluster of one hub.
type Import struct {
	Hub   client.Client
	Owner objectmeta.Owner
}

// List returns a hub's imports.
func List(ctx context.Context, hub client.Client, hubID string) ([]Import, error) {
	var secrets corev1.SecretList
	if err := hub.List(ctx, &secrets, client.HasLabels{objectmeta.Imported}); err != nil {
		return nil, err
	}
	var all []Import
	for _, secret := range secrets.Items {
		name := strings.TrimSuffix(secret.Name, "-kubeconfig")
		owner := objectmeta.Owner{HubID: hubID, Namespace: secret.Namespace, Name: name}
		all = append(all, Import{Hub: hub, Owner: owner})
	}
	return all, nil
}

func (i Import) location() addon.KubeconfigLocation {
	return addon.ClusterKubeconfig(i.Owner.Namespace, i.Owner.Name)
}

// readSecret returns the import's kubeconfig Secret, with only a name if it does not exist yet. It fails if another
// Secret has that name.
func (i Import) readSecret(ctx context.Context) (*corev1.Secret, error) {
	at := i.location().Secret
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name}}
	if err := i.Hub.Get(ctx, at, secret); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if lifecycle.Exists(secret) && secret.Labels[objectmeta.Imported] == "" {
		return nil, fmt.Errorf("the Secret %s is not from an import, so the name %s is taken", at, i.Owner.Name)
	}
	return secret, nil
}

// Access returns the hub's access to the cluster, and the labels that the cluster was imported with.
func (i Import) Access(ctx context.Context) (*rest.Config, map[string]string, error) {
	secret, err := i.readSecret(ctx)
	if err != nil {
		return nil, nil, err
	}
	if !lifecycle.Exists(secret) {
		return nil, nil, ErrNotImported
	}

	own, err := accountFrom(secret.Data[i.location().Key], i.Owner)
	return own.config, objectmeta.UserLabels(secret), err
}

// Create uses the user's access to a cluster to create a cluster-admin ServiceAccount there, and stores its kubeconfig
// on the hub. If it is run again, it finds the same account and only sets the labels.
func (i Import) Create(ctx context.Context, user *rest.Config, labels map[string]string) error {
	secret, err := i.readSecret(ctx)
	if err != nil {
		return err
	}
	if err := i.checkNoClusterHasName(ctx); err != nil {
		return err
	}

	cluster, err := newAccount(user, i.Owner)
	if err != nil {
		return err
	}
	id, err := cluster.clusterID(ctx)
	if err != nil {
		return err
	}
	earlierID := secret.Annotations[clusterAnnotation]
	if earlierID != "" && earlierID != id && !i.revoked(ctx, secret) {
		return fmt.Errorf("%s is another cluster, whose account would be left behind; "+
			"run `slipway import %[1]s --remove` first, or choose another name", i.Owner.Name)
	}

	// The kubeconfig is stored before the account gets permissions, so that a crash cannot leave an administrator
	// account of which there is no record.
	return cluster.ensure(ctx, func(kubeconfig []byte) error {
		_, err := controllerutil.CreateOrUpdate(ctx, i.Hub, secret, func() error {
			i.fillSecret(secret, id, kubeconfig, labels)
			return nil
		})
		return err
	})
}

func (i Import) fillSecret(secret *corev1.Secret, clusterID string, kubeconfig []byte, labels map[string]string) {
	// Selectors match these labels, so an import that only renews the token must not remove them.
	if len(labels) > 0 {
		lifecycle.CopyMetadata(secret, labels, nil)
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, objectmeta.Imported, "true")
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, clusterAnnotation, clusterID)
	secret.Data = map[string][]byte{i.location().Key: kubeconfig}
}

// checkNoClusterHasName refuses the name of a Cluster, whose kubeconfig Secret would have the same name.
func (i Import) checkNoClusterHasName(ctx context.Context) error {
	err := i.Hub.Get(ctx, i.Owner.Key(), &clusterv1.Cluster{})
	switch {
	case err == nil:
		return fmt.Errorf("the hub has a Cluster named %s; choose another name", i.Owner.Name)
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil
	}
	return err
}
