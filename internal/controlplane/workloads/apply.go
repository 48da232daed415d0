package workloads

import (
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// applyAll applies every object, even after one has failed, and returns the first error.
func (r *Runtime) applyAll(ctx context.Context, objects ...client.Object) error {
	var firstErr error
	for _, object := range objects {
		if err := r.apply(ctx, object); err != nil && firstErr == nil {
			firstErr = err
		}
	}
	return firstErr
}

// apply applies an object, unless the same content was applied before and nobody has edited it since.
// Either way, object holds the live state afterwards.
func (r *Runtime) apply(ctx context.Context, object client.Object) error {
	key := client.ObjectKeyFromObject(object)
	hash := objectmeta.Hash(object)
	live, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	if err := r.hub.Get(ctx, key, live); client.IgnoreNotFound(err) != nil {
		return err
	}

	if live.GetAnnotations()[objectmeta.Installed] == hash {
		appliedGeneration, _ := r.generations.LoadOrStore(live.GetUID(), live.GetGeneration())
		if appliedGeneration == live.GetGeneration() {
			return r.hub.Get(ctx, key, object)
		}
	}

	err := lifecycle.Install(ctx, r.hub, object, hash)
	if apierrors.IsInvalid(err) {
		return &notServingError{message: fmt.Sprintf("the cluster rejects its workloads: %v", err), terminal: true}
	}
	if err != nil {
		return err
	}
	r.generations.Store(object.GetUID(), object.GetGeneration())
	return nil
}

// putSecret writes a Secret in the control plane's namespace, and returns its resource version.
func (s *controlPlaneSync) putSecret(
	ctx context.Context,
	name string,
	secretType corev1.SecretType,
	data map[string][]byte,
) (string, error) {
	secret := &corev1.Secret{ObjectMeta: s.build.objectMeta(name)}
	_, err := controllerutil.CreateOrUpdate(ctx, s.hub, secret, func() error {
		secret.Labels = s.build.labels()
		secret.Type = secretType
		secret.Data = data
		return nil
	})
	return secret.ResourceVersion, err
}

// deleteIfExists deletes the object of empty's kind with that name from the control plane's namespace.
func (s *controlPlaneSync) deleteIfExists(ctx context.Context, empty client.Object, name string) error {
	if err := s.hub.Get(ctx, client.ObjectKey{Namespace: s.namespace.Name, Name: name}, empty); err != nil {
		return client.IgnoreNotFound(err)
	}
	return lifecycle.Delete(ctx, s.hub, empty)
}
