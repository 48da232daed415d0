package doctor

import (
	"context"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// objects is the hub as it will be once the files are applied.
type objects struct {
	files []*unstructured.Unstructured
	// typed has an entry for each object of the files. It is nil for a kind that Slipway has no type for.
	typed []client.Object
	hub   client.Reader
}

func newObjects(files []*unstructured.Unstructured, hub client.Reader) *objects {
	all := &objects{files: files, hub: hub}
	for _, file := range files {
		all.typed = append(all.typed, convert(file))
	}
	return all
}

func convert(file *unstructured.Unstructured) client.Object {
	empty, _ := scheme.Hub().New(file.GroupVersionKind())
	object, ok := empty.(client.Object)
	if !ok || runtime.DefaultUnstructuredConverter.FromUnstructured(file.Object, object) != nil {
		return nil
	}
	// The API server would do this.
	if secret, isSecret := object.(*corev1.Secret); isSecret {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for key, value := range secret.StringData {
			secret.Data[key] = []byte(value)
		}
	}
	return object
}

// Get implements client.Reader.
func (o *objects) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, object := range o.typed {
		if reflect.TypeOf(object) == reflect.TypeOf(into) && client.ObjectKeyFromObject(object) == key {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(object.DeepCopyObject()).Elem())
			return nil
		}
	}
	if o.hub == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return o.hub.Get(ctx, key, into)
}

// List implements client.Reader. It lists only what is on the hub; inFiles lists the rest.
func (o *objects) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if o.hub == nil {
		return meta.SetList(into, nil)
	}
	return o.hub.List(ctx, into, options...)
}

// inFiles returns the files' objects of one type in a namespace.
func inFiles[T client.Object](o *objects, namespace string) []T {
	var found []T
	for _, object := range o.typed {
		if typed, ok := object.(T); ok && typed.GetNamespace() == namespace {
			found = append(found, typed)
		}
	}
	return found
}

// reference is one of Cluster API's objects in the files, of whichever API version, and the name that it refers to.
type reference struct {
	*unstructured.Unstructured
	target string
}

// references returns the objects of a kind in a namespace, each with the reference at a path below its spec.
func (o *objects) references(namespace, kind, path string) []reference {
	var found []reference
	for _, file := range o.files {
		if file.GetNamespace() == namespace && file.GetKind() == kind {
			target, _, _ := unstructured.NestedString(file.Object, strings.Split("spec."+path+".name", ".")...)
			found = append(found, reference{Unstructured: file, target: target})
		}
	}
	return found
}

// clusterWith returns the name of the Cluster that refers to an object in one of its fields, or "".
func (o *objects) clusterWith(field string, object client.Object) string {
	for _, cluster := range o.references(object.GetNamespace(), "Cluster", field) {
		if cluster.target == object.GetName() {
			return cluster.GetName()
		}
	}
	return ""
}

func (r reference) clusterName() string {
	name, _, _ := unstructured.NestedString(r.Object, "spec", "clusterName")
	return name
}

// replicas is 0 if the field is left out.
func (r reference) replicas() int {
	replicas, _, _ := unstructured.NestedInt64(r.Object, "spec", "replicas")
	return int(replicas)
}
