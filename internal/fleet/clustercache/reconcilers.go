package clustercache

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Reconciler is an object that has Flux or Argo CD apply other objects.
type Reconciler struct {
	Kind schema.GroupKind
	// Namespace is empty for an application in Argo CD's own namespace.
	Namespace, Name string
}

const argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"

var (
	argoApplication = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	// Each of these labels its objects with its name and namespace, under its group.
	fluxKinds = []schema.GroupKind{
		{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"},
		{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"},
	}
)

// reconcilerOf leaves out a label or an annotation that Slipway has applied itself, as from an exported manifest.
func reconcilerOf(object metav1.Object) Reconciler {
	labels := object.GetLabels()
	for _, kind := range fluxKinds {
		key := kind.Group + "/name"
		if labels[key] != "" && !isAppliedBySlipway(object, key) {
			return Reconciler{Kind: kind, Namespace: labels[kind.Group+"/namespace"], Name: labels[key]}
		}
	}

	application, _, _ := strings.Cut(object.GetAnnotations()[argoTrackingAnnotation], ":")
	if application != "" && isAppliedBySlipway(object, argoTrackingAnnotation) {
		return Reconciler{}
	}

	// Before version 3, Argo CD used a label, which many charts set too.
	isArgo := func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd-") }
	if application == "" && labels[objectmeta.HubID] == "" && slices.ContainsFunc(object.GetManagedFields(), isArgo) {
		application = cmp.Or(labels["argocd.argoproj.io/instance"], labels["app.kubernetes.io/instance"])
	}
	if application == "" {
		return Reconciler{}
	}

	if namespace, name, found := strings.Cut(application, "_"); found {
		return Reconciler{Kind: argoApplication, Namespace: namespace, Name: name}
	}
	return Reconciler{Kind: argoApplication, Name: application}
}

func isAppliedBySlipway(object metav1.Object, key string) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == objectmeta.FieldManager && entry.FieldsV1 != nil &&
			bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+key+`"`))
	})
}

func (r Reconciler) String() string {
	name := strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
	if r.Kind == argoApplication {
		return "the Argo CD application " + name
	}
	return "the Flux " + r.Kind.Kind + " " + name
}

// HowToStop tells users how to end the reconciliation so that the objects stay.
func (r Reconciler) HowToStop() string {
	if r.Kind == argoApplication {
		return "delete that application with --cascade=false"
	}
	return "suspend that " + r.Kind.Kind
}

// IsActive reports whether this cluster has a reconciler, and that is not suspended.
func (c *Cluster) IsActive(ctx context.Context, reconciler Reconciler) (bool, error) {
	ctx = remote.AsHub(ctx)
	resource, err := c.AnyResource(ctx, reconciler.Kind)
	if errors.Is(err, remote.ErrNotServed) {
		return false, nil
	}
	if err != nil {
		return false, err
	}

	byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", reconciler.Name).String()}
	list, err := c.Client(resource, reconciler.Namespace).List(ctx, byName)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(list.Items, func(item unstructured.Unstructured) bool {
		suspended, _, _ := unstructured.NestedBool(item.Object, "spec", "suspend")
		return !suspended
	}), nil
}
