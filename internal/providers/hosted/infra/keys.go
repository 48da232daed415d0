package infra

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// The fields of a consumer's Secret, beside the key that it reads. A new key is kept apart until it is seen to work.
const (
	idField       = "id"
	rotationField = "rotation"
	nextField     = "next"
	nextIDField   = "next-id"
)

// readSecret reads past the cache: a key that the Secret does not name is deleted. One that is missing has its name.
func (s *infraSync) readSecret(ctx context.Context, consumer rules.Consumer) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	secret.Namespace = s.hosted.Namespace
	secret.Name = consumer.SecretName(s.hosted)
	return secret, client.IgnoreNotFound(s.Live.Get(ctx, client.ObjectKeyFromObject(secret), secret))
}

// keySync is one reconcile of one consumer's API key.
type keySync struct {
	*infraSync
	consumer rules.Consumer
	scope    rules.Scope
	identity *Identity
	secret   *corev1.Secret
}

func (k *keySync) field(name string) string { return string(k.secret.Data[name]) }

// exists reports whether the Secret has a key in a field, and IBM Cloud still has that key.
func (k *keySync) exists(ctx context.Context, valueField, idField string) (bool, error) {
	if k.field(valueField) == "" || k.field(idField) == "" {
		return false, nil
	}
	return k.cloud.HasAPIKey(ctx, k.identity.serviceID(), k.field(idField))
}

func (k *keySync) run(ctx context.Context) error {
	rotation := k.hosted.Spec.Platform.PowerVS.CreateInfra.KeyRotation
	hasCurrent, err := k.exists(ctx, access.KeyField, idField)
	if err != nil {
		return err
	}
	if hasCurrent && k.field(rotationField) == rotation {
		return k.write(ctx, map[string]string{nextField: "", nextIDField: ""})
	}

	if err := k.ensureNext(ctx); err != nil {
		return err
	}
	if err := k.checkNextWorks(ctx); err != nil {
		return err
	}
	if err := k.recordReplacement(ctx); err != nil {
		return err
	}
	return k.write(ctx, map[string]string{
		access.KeyField: k.field(nextField),
		idField:         k.field(nextIDField),
		rotationField:   rotation,
		nextField:       "",
		nextIDField:     "",
	})
}

func (k *keySync) ensureNext(ctx context.Context) error {
	hasNext, err := k.exists(ctx, nextField, nextIDField)
	if hasNext || err != nil {
		return err
	}
	// Writing first shows that the key can be stored. Otherwise each try would leave one.
	if err := k.write(ctx, nil); err != nil {
		return err
	}
	created, err := k.cloud.CreateAPIKey(ctx, k.identity.serviceID(), rules.KeyName)
	if err != nil {
		return fmt.Errorf("creating it: %w", err)
	}
	return k.write(ctx, map[string]string{nextField: created.Value, nextIDField: created.ID})
}

// checkNextWorks waits, since a new key and new policies take a while to reach all services.
func (k *keySync) checkNextWorks(ctx context.Context) error {
	trial := k.secret.DeepCopy()
	trial.Data[access.KeyField] = trial.Data[nextField]
	credentials, err := access.FromSecret(trial)
	if err != nil {
		return err
	}
	view, err := k.APIKeys.LogIn(ctx, credentials, cloud.Fresh)
	if err == nil {
		err = k.readAsConsumer(ctx, view)
	}
	if err != nil {
		return lifecycle.Waiting("NewKey", "waiting until the new key works: %v", err).CheckAfter(2 * time.Second)
	}
	return nil
}

func (k *keySync) readAsConsumer(ctx context.Context, view *ibm.View) (err error) {
	switch k.consumer {
	case rules.Ingress:
		_, err = view.Zones(ctx, k.scope.CISInstance)
	case rules.ImageRegistry:
		_, err = view.Get(ctx, ibm.Ref{Kind: ibm.ResourceGroup, ID: k.scope.ResourceGroup})
	default:
		_, err = view.List(ctx, ibm.VM, ibm.Place{Zone: k.hosted.Spec.Platform.PowerVS.Zone, Parent: k.scope.Workspace})
	}
	return err
}

// recordReplacement comes before the Secret changes. It keeps the old key from being deleted while it is in use.
func (k *keySync) recordReplacement(ctx context.Context) error {
	if k.identity.Replaced == nil {
		k.identity.Replaced = map[string]time.Time{}
	}
	for _, old := range []string{k.identity.Key, k.field(idField)} {
		if old != "" && old != k.field(nextIDField) {
			k.identity.Replaced[old] = time.Now().Truncate(time.Second)
		}
	}
	k.identity.Key = k.field(nextIDField)
	return k.saveRecord(ctx)
}

// write sets some of the Secret's fields, and removes those that are "". It passes on the creating key's endpoints.
func (k *keySync) write(ctx context.Context, fields map[string]string) error {
	creating, err := k.APIKeys.Read(ctx, k.creatingKey(), cloud.Idle)
	if err != nil {
		return err
	}
	all := creating.Endpoints.Overrides()
	maps.Copy(all, fields)

	before := k.secret.DeepCopy()
	k.secret.Labels = lifecycle.Merge(k.secret.Labels, k.owner().Labels())
	if err := controllerutil.SetControllerReference(k.hosted, k.secret, k.Hub.Scheme()); err != nil {
		return err
	}
	if k.secret.Data == nil {
		k.secret.Data = map[string][]byte{}
	}
	for name, value := range all {
		k.secret.Data[name] = []byte(value)
		if value == "" {
			delete(k.secret.Data, name)
		}
	}

	switch {
	case !lifecycle.Exists(before):
		return k.Hub.Create(ctx, k.secret)
	case equality.Semantic.DeepEqual(before, k.secret):
		return nil
	}
	return k.Hub.Update(ctx, k.secret)
}

// deleteOldKeys returns how long it is until another is due, or zero.
func (s *infraSync) deleteOldKeys(
	ctx context.Context, consumer rules.Consumer, identity *Identity,
) (time.Duration, error) {
	secret, err := s.readSecret(ctx, consumer)
	if err != nil || identity.ID == "" {
		return 0, err
	}
	listed, err := s.cloud.APIKeys(ctx, identity.serviceID())
	if err != nil {
		return 0, err
	}
	inUse := []string{identity.Key, string(secret.Data[idField]), string(secret.Data[nextIDField])}
	ids, wait := rules.KeysToDelete(listed, inUse, identity.Replaced, time.Now())
	for _, id := range ids {
		if err := s.cloud.DeleteAPIKey(ctx, identity.serviceID(), id); err != nil {
			return 0, fmt.Errorf("deleting an old %s key: %w", consumer, err)
		}
		delete(identity.Replaced, id)
	}
	return wait, nil
}
