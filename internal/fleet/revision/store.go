package revision

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// SecretType is the type of the Secrets that store values, keyed by digest. Such a Secret is deleted with its owner.
const SecretType corev1.SecretType = "slipway.dev/values"

// revisionSecretKey names the Secret that stores the values of a definition.
func revisionSecretKey(namespace, template string) client.ObjectKey {
	return client.ObjectKey{Namespace: namespace, Name: "revision-" + template}
}

// clusterSecretKey names the Secret that stores a cluster's own values for an add-on.
func clusterSecretKey(addOn *addonv1alpha1.ManagedClusterAddOn) client.ObjectKey {
	return client.ObjectKey{Namespace: addOn.Namespace, Name: "slipway-values-" + addOn.Name}
}

// HoldsValues reports whether an object is a Secret of SecretType.
func HoldsValues(obj client.Object) bool {
	secret, ok := obj.(*corev1.Secret)
	return ok && secret.Type == SecretType
}

// StoreDefined stores a revision's values in its Hub's namespace.
func StoreDefined(
	ctx context.Context, hub client.Client, namespace string, template *addonv1alpha1.AddOnTemplate, values Values,
) error {
	if values.Digest() == "" {
		return nil
	}
	return storeValues(ctx, hub, revisionSecretKey(namespace, template.Name), template, values)
}

// StoreOwn stores a cluster's own values. It keeps the earlier values that the ManagedClusterAddOn still refers to, and
// deletes the Secret once there are none.
func StoreOwn(ctx context.Context, hub client.Client, addOn *addonv1alpha1.ManagedClusterAddOn, values Values) error {
	inUse := []string{addon.AssignmentOf(addOn).Values, addon.LastGood(addOn).Values, addon.Previous(addOn).Values}
	anyInUse := slices.ContainsFunc(inUse, func(digest string) bool { return digest != "" })
	if values.Digest() != "" || anyInUse {
		return storeValues(ctx, hub, clusterSecretKey(addOn), addOn, values, inUse...)
	}

	var unused corev1.Secret
	if err := hub.Get(ctx, clusterSecretKey(addOn), &unused); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !HoldsValues(&unused) {
		return nil
	}
	return lifecycle.Delete(ctx, hub, &unused)
}

// storeValues adds values to a Secret, and drops all others except those with the digests to keep.
func storeValues(
	ctx context.Context, hub client.Client, key client.ObjectKey, owner client.Object, values Values, keep ...string,
) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Type: SecretType}
	_, err := controllerutil.CreateOrUpdate(ctx, hub, secret, func() error {
		if !HoldsValues(secret) {
			return lifecycle.Stalled("NameTaken",
				"Secret %s is needed for its values, and is somebody else's; rename that", key)
		}

		data := map[string][]byte{}
		for digest, content := range secret.Data {
			if slices.Contains(keep, digest) {
				data[digest] = content
			}
		}
		if digest := values.Digest(); digest != "" {
			data[digest] = values.encode()
		}
		secret.Data = data
		return controllerutil.SetOwnerReference(owner, secret, hub.Scheme())
	})
	return err
}

// OwnValues returns the stored form of a cluster's own values for its assigned revision.
func (l *Library) OwnValues(ctx context.Context, addOn *addonv1alpha1.ManagedClusterAddOn) (json.RawMessage, error) {
	values, err := loadValues(ctx, l.cache, clusterSecretKey(addOn), addon.AssignmentOf(addOn).Values)
	return values.encode(), err
}

func loadValues(ctx context.Context, hub client.Reader, key client.ObjectKey, digest string) (Values, error) {
	if digest == "" {
		return Values{}, nil
	}

	var secret corev1.Secret
	if err := hub.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
		return Values{}, err
	}
	if secret.Data[digest] == nil {
		return Values{}, lifecycle.Waiting("NoValues", "waiting for its values to be stored in Secret %s", key).
			CheckAfter(storeRecheck)
	}

	var values Values
	err := json.Unmarshal(secret.Data[digest], &values)
	return values, err
}
