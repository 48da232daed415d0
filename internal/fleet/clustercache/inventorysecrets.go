package clustercache

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

var namespaces = remote.Resource{
	GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces"),
	Kind:                 render.NamespaceKind.Kind,
}

// inventorySecrets are the two places where an inventory can be. It is in the spoke's fallback namespace if the cluster
// has refused it in kube-system. That namespace is deleted with its last inventory.
type inventorySecrets struct {
	usual, fallback render.ID
}

func secretsFor(owner objectmeta.Owner) inventorySecrets {
	secrets := inventorySecrets{usual: inventory.SecretID(owner), fallback: inventory.SecretID(owner)}
	secrets.fallback.Namespace = inventory.FallbackNamespace(owner)
	return secrets
}

// Lookup finds the inventory Secret of any spoke's add-on, past the cache.
func (i *Inventories) Lookup(ctx context.Context, owner objectmeta.Owner) (Object, bool, error) {
	secrets := secretsFor(owner)
	for _, id := range []render.ID{secrets.usual, secrets.fallback} {
		found, err := i.cluster.Lookup(ctx, Secrets, id)
		if secret, exists := found[id]; exists || err != nil {
			return secret, exists, err
		}
	}
	return Object{}, false, nil
}

// Write stores the inventory of any spoke's add-on. Unlike Save, it does not remember the inventory.
func (i *Inventories) Write(
	ctx context.Context, owner objectmeta.Owner, writer types.UID, content *inventory.Inventory,
) error {
	ctx = remote.AsHub(ctx)
	secret, err := content.ToSecret(owner, writer)
	if err != nil {
		return err
	}

	secrets := secretsFor(owner)
	_, inUsual := i.cluster.Live.Get(secrets.usual)
	_, inFallback := i.cluster.Live.Get(secrets.fallback)
	if inUsual || !inFallback {
		_, err := i.cluster.Apply(ctx, Secrets, secret)
		if inUsual || !lifecycle.IsDenied(err) {
			return err
		}
	}

	i.fallback.Lock()
	defer i.fallback.Unlock()
	if err := i.ensureFallbackNamespace(ctx, owner); err != nil {
		return err
	}
	secret.SetNamespace(secrets.fallback.Namespace)
	if _, err := i.cluster.Apply(ctx, Secrets, secret); err != nil {
		return errors.Join(err, i.deleteFallbackNamespace(ctx, owner, ""))
	}
	return nil
}

// findFallbackNamespace returns the zero Object if there is no such namespace. It refuses one that Slipway has not
// made, since whoever can write an inventory can have Slipway run hooks.
func (i *Inventories) findFallbackNamespace(ctx context.Context, owner objectmeta.Owner) (Object, error) {
	id := render.ID{Kind: namespaces.Kind, Name: inventory.FallbackNamespace(owner)}
	found, err := i.cluster.Lookup(ctx, namespaces, id)
	namespace, exists := found[id]
	if exists && (namespace.Owner.HubID != owner.HubID || namespace.Owner.Namespace != owner.Namespace) {
		return Object{}, fmt.Errorf("%s is needed for inventories, and lacks this hub's owner labels", id)
	}
	return namespace, err
}

func (i *Inventories) ensureFallbackNamespace(ctx context.Context, owner objectmeta.Owner) error {
	existing, err := i.findFallbackNamespace(ctx, owner)
	if err != nil || existing.UID != "" {
		return err
	}

	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(namespaces.Kind))
	namespace.SetName(inventory.FallbackNamespace(owner))
	namespace.SetLabels(map[string]string{objectmeta.HubID: owner.HubID, objectmeta.OwnerNamespace: owner.Namespace})
	_, err = i.cluster.Client(namespaces, "").Create(ctx, namespace, metav1.CreateOptions{})
	return err
}

// deleteFallbackNamespace deletes the namespace unless it has an inventory, other than the named one.
func (i *Inventories) deleteFallbackNamespace(ctx context.Context, owner objectmeta.Owner, except string) error {
	name := inventory.FallbackNamespace(owner)
	secrets := i.cluster.Metadata.Resource(Secrets.GroupVersionResource).Namespace(name)
	list, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: inventory.Label})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(list.Items, func(item metav1.PartialObjectMetadata) bool { return item.Name != except }) {
		return nil
	}

	namespace, err := i.findFallbackNamespace(ctx, owner)
	if err != nil || namespace.UID == "" || namespace.Terminating {
		return err
	}
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &namespace.UID}}
	return client.IgnoreNotFound(i.cluster.Client(namespaces, "").Delete(ctx, name, options))
}

// deleteSecret deletes the fallback namespace before its last Secret, so that a crash in between leaves neither.
func (i *Inventories) deleteSecret(ctx context.Context, addOn string) error {
	ctx = remote.AsHub(ctx)
	id := i.SecretID(addOn)
	if id.Namespace != metav1.NamespaceSystem {
		i.fallback.Lock()
		defer i.fallback.Unlock()
		if err := i.deleteFallbackNamespace(ctx, i.ownerOf(addOn), id.Name); err != nil {
			return err
		}
	}

	return client.IgnoreNotFound(i.cluster.Client(Secrets, id.Namespace).Delete(ctx, id.Name, metav1.DeleteOptions{}))
}

// listSecrets returns the spoke's inventory Secrets, those in kube-system first. It leaves out copies of them.
func (i *Inventories) listSecrets(ctx context.Context) ([]unstructured.Unstructured, error) {
	ctx = remote.AsHub(ctx)
	options := metav1.ListOptions{LabelSelector: i.cluster.Selector() + "," + inventory.Label}
	list, err := i.cluster.Client(Secrets, metav1.NamespaceAll).List(ctx, options)
	if err != nil {
		return nil, err
	}

	var usual, fallback []unstructured.Unstructured
	for _, secret := range list.Items {
		secrets := i.secretsOf(objectmeta.OwnerOf(&secret).Name)
		switch render.IDOf(&secret) {
		case secrets.usual:
			usual = append(usual, secret)
		case secrets.fallback:
			fallback = append(fallback, secret)
		}
	}

	if len(fallback) > 0 {
		_, err = i.findFallbackNamespace(ctx, i.ownerOf(""))
	}
	return append(usual, fallback...), err
}
