package clustercache

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// summaryClient asks a cluster for only as much of one kind as Summarize needs. For a kind with no status that is the
// metadata, which is far cheaper to decode, and keeps the content of Secrets and ConfigMaps on the cluster.
type summaryClient struct {
	session  *remote.Session
	resource remote.Resource
}

var coreKindsWithoutStatus = []string{"ConfigMap", "Secret", "ServiceAccount"}

func (s summaryClient) metadataOnly() bool {
	return s.resource.Group == rbacv1.GroupName ||
		s.resource.Group == corev1.GroupName && slices.Contains(coreKindsWithoutStatus, s.resource.Kind)
}

func (s summaryClient) isCRD() bool {
	return s.resource.GroupVersion() == apiextensionsv1.SchemeGroupVersion && s.resource.Kind == render.CRDKind.Kind
}

func (s summaryClient) metadataClient() metadata.Getter {
	return s.session.Metadata.Resource(s.resource.GroupVersionResource)
}

func (s summaryClient) dynamicClient() dynamic.NamespaceableResourceInterface {
	return s.session.Dynamic.Resource(s.resource.GroupVersionResource)
}

func (s summaryClient) idOf(object metav1.Object) render.ID {
	return render.ID{
		Group:     s.resource.Group,
		Kind:      s.resource.Kind,
		Namespace: object.GetNamespace(),
		Name:      object.GetName(),
	}
}

// list returns the objects that match a label selector, and the list's resource version.
func (s summaryClient) list(ctx context.Context, selector string) (map[render.ID]Object, string, error) {
	objects := map[render.ID]Object{}
	add := func(item runtime.Object) error {
		object, err := meta.Accessor(item)
		if err != nil {
			return err
		}
		objects[s.idOf(object)] = Summarize(object)
		return nil
	}

	options := metav1.ListOptions{LabelSelector: selector, Limit: PageSize}
	for {
		page, err := s.listPage(ctx, options)
		if err != nil {
			return nil, "", err
		}
		if err := meta.EachListItem(page, add); err != nil {
			return nil, "", err
		}
		if page.GetContinue() == "" {
			return objects, page.GetResourceVersion(), nil
		}
		options.Continue = page.GetContinue()
	}
}

func (s summaryClient) listPage(ctx context.Context, options metav1.ListOptions) (client.ObjectList, error) {
	switch {
	case s.metadataOnly():
		return s.metadataClient().List(ctx, options)
	case s.isCRD():
		return s.session.CRDs.List(ctx, options)
	}
	return s.dynamicClient().List(ctx, options)
}

func (s summaryClient) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	switch {
	case s.metadataOnly():
		return s.metadataClient().Watch(ctx, options)
	case s.isCRD():
		return s.session.CRDs.Watch(ctx, options)
	}
	return s.dynamicClient().Watch(ctx, options)
}

func (s summaryClient) apply(ctx context.Context, object *unstructured.Unstructured) (metav1.Object, error) {
	content, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return s.patch(ctx, render.IDOf(object), types.ApplyPatchType, content, applyOptions())
}

func (s summaryClient) patch(
	ctx context.Context, id render.ID, patchType types.PatchType, patch []byte, options metav1.PatchOptions,
) (metav1.Object, error) {
	switch {
	case s.metadataOnly():
		return s.metadataClient().Namespace(id.Namespace).Patch(ctx, id.Name, patchType, patch, options)
	case s.isCRD():
		return s.session.CRDs.Patch(ctx, id.Name, patchType, patch, options)
	}
	return s.dynamicClient().Namespace(id.Namespace).Patch(ctx, id.Name, patchType, patch, options)
}
