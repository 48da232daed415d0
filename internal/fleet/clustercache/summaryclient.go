package clustercache

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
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
	if s.metadataOnly() {
		return s.metadataClient().List(ctx, options)
	}
	return s.dynamicClient().List(ctx, options)
}

func (s summaryClient) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if s.metadataOnly() {
		return s.metadataClient().Watch(ctx, options)
	}
	return s.dynamicClient().Watch(ctx, options)
}

func (s summaryClient) apply(ctx context.Context, object *unstructured.Unstructured) (metav1.Object, error) {
	options := ApplyOptions()
	if !s.metadataOnly() {
		return s.dynamicClient().Namespace(object.GetNamespace()).Apply(ctx, object.GetName(), object, options)
	}
	content, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	objects := s.metadataClient().Namespace(object.GetNamespace())
	return objects.Patch(ctx, object.GetName(), types.ApplyPatchType, content, options.ToPatchOptions())
}

func (s summaryClient) mergePatch(ctx context.Context, id render.ID, patch []byte) (metav1.Object, error) {
	if s.metadataOnly() {
		objects := s.metadataClient().Namespace(id.Namespace)
		return objects.Patch(ctx, id.Name, types.MergePatchType, patch, PatchOptions())
	}
	return s.dynamicClient().Namespace(id.Namespace).Patch(ctx, id.Name, types.MergePatchType, patch, PatchOptions())
}
