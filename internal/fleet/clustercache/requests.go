package clustercache

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/ssa"
)

// Secrets is the resource of Secrets, which every cluster serves.
var Secrets = remote.Resource{
	GroupVersionResource: corev1.SchemeGroupVersion.WithResource("secrets"),
	Kind:                 "Secret",
	Namespaced:           true,
}

// applyOptions are those of a server-side apply, which refuses an unknown field whatever FieldValidation says. That
// option would only make the server parse the body a second time for repeated keys, which an encoded map cannot have.
func applyOptions() metav1.PatchOptions {
	return metav1.PatchOptions{
		FieldManager:    objectmeta.FieldManager,
		Force:           new(true),
		FieldValidation: metav1.FieldValidationIgnore,
	}
}

// PatchOptions returns the options of Slipway's other patches.
func PatchOptions() metav1.PatchOptions {
	return metav1.PatchOptions{FieldManager: objectmeta.FieldManager}
}

// Client returns a client for one resource in one namespace. It does not use the cache.
func (c *Cluster) Client(resource remote.Resource, namespace string) dynamic.ResourceInterface {
	return c.Dynamic.Resource(resource.GroupVersionResource).Namespace(namespace)
}

// ResourceOrOtherVersion finds a kind in the given version, or else in any version that the cluster serves.
func (c *Cluster) ResourceOrOtherVersion(ctx context.Context, kind schema.GroupVersionKind) (remote.Resource, error) {
	resource, err := c.Resource(ctx, kind)
	if errors.Is(err, remote.ErrNotServed) {
		return c.AnyResource(ctx, kind.GroupKind())
	}
	return resource, err
}

// Apply applies an object, and updates the cache from the response.
func (c *Cluster) Apply(
	ctx context.Context, resource remote.Resource, object *unstructured.Unstructured,
) (Object, error) {
	summaries := summaryClient{session: c.Session, resource: resource}
	stored, err := summaries.apply(ctx, object)
	if cleaned := ssa.WithoutRefusedNulls(object, err); cleaned != nil {
		object = cleaned
		stored, err = summaries.apply(ctx, object)
	}
	if patch := ssa.Patch(object, err); patch != nil {
		objects := c.Client(resource, object.GetNamespace())
		if _, err := objects.Patch(ctx, object.GetName(), types.JSONPatchType, patch, PatchOptions()); err != nil {
			return Object{}, err
		}
		stored, err = summaries.apply(ctx, object)
	}
	if err != nil {
		return Object{}, err
	}
	return c.record(render.IDOf(object), stored), nil
}

// MergePatch patches an object, and updates the cache from the response.
func (c *Cluster) MergePatch(
	ctx context.Context, resource remote.Resource, id render.ID, patch []byte,
) (Object, error) {
	summaries := summaryClient{session: c.Session, resource: resource}
	stored, err := summaries.patch(ctx, id, types.MergePatchType, patch, PatchOptions())
	if err != nil {
		return Object{}, err
	}
	return c.record(id, stored), nil
}

// record puts the response to a write into the cache. An object that lacks this spoke's owner labels is left out.
func (c *Cluster) record(id render.ID, stored metav1.Object) Object {
	live := Summarize(stored)
	if !c.Owns(live) {
		return live
	}
	changed := c.Live.record(id, live)
	if changed {
		c.wakeUsers(id) // The watch event will look like no change, and so will wake nobody.
	}
	return live
}

// ErrNeedsPatch means that Apply would patch an object first, which a dry run cannot try.
var ErrNeedsPatch = errors.New("it has to be patched before it is applied")

// DryRunApply returns an object as it would be after an apply.
func (c *Cluster) DryRunApply(
	ctx context.Context, resource remote.Resource, object *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	applied, err := c.dryRun(ctx, resource, object)
	if cleaned := ssa.WithoutRefusedNulls(object, err); cleaned != nil {
		object = cleaned
		applied, err = c.dryRun(ctx, resource, object)
	}
	if ssa.Patch(object, err) != nil {
		return nil, ErrNeedsPatch
	}
	return applied, err
}

func (c *Cluster) dryRun(
	ctx context.Context, resource remote.Resource, object *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	content, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	options := applyOptions()
	options.DryRun = []string{metav1.DryRunAll}
	objects := c.Client(resource, object.GetNamespace())
	return objects.Patch(ctx, object.GetName(), types.ApplyPatchType, content, options)
}

// Lookup reads an object's metadata past the cache, and so also finds an object without this spoke's owner labels.
// An id with no name lists all objects of the kind in the namespace.
func (c *Cluster) Lookup(ctx context.Context, resource remote.Resource, id render.ID) (map[render.ID]Object, error) {
	ctx = remote.AsHub(ctx)
	objects := c.Metadata.Resource(resource.GroupVersionResource).Namespace(id.Namespace)
	found := map[render.ID]Object{}
	if id.Name != "" {
		object, err := objects.Get(ctx, id.Name, metav1.GetOptions{})
		switch {
		case err == nil:
			found[id] = Summarize(object)
		case !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("%s: %w", id, err)
		}
		return found, nil
	}

	options := metav1.ListOptions{Limit: PageSize}
	for {
		page, err := objects.List(ctx, options)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		for i := range page.Items {
			id.Name = page.Items[i].Name
			found[id] = Summarize(&page.Items[i])
		}
		if page.Continue == "" {
			return found, nil
		}
		options.Continue = page.Continue
	}
}

// SharedLookup is Lookup, but joins an identical request that is under way: the add-ons of a new cluster all ask for
// the same objects at once. The result must not be changed.
func (c *Cluster) SharedLookup(
	ctx context.Context, resource remote.Resource, id render.ID,
) (map[render.ID]Object, error) {
	result, err, _ := c.lookups.Do(fmt.Sprintf("%#v", id), func() (any, error) {
		return c.Lookup(ctx, resource, id)
	})
	found, _ := result.(map[render.ID]Object)
	return found, err
}
