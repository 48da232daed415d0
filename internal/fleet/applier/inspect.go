package applier

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/foreign"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

var serviceKind = schema.GroupKind{Kind: "Service"}

// inspected is an unwanted object, with the facts that plan.Decide needs.
type inspected struct {
	plan.Object
	// live is nil if the object does not exist.
	live *unstructured.Unstructured
}

// inspector reads unwanted objects past the cache. It writes nothing.
type inspector struct {
	*target
	inventory *inventory.Inventory
}

// inspect reads an object. When planning, deletedBefore holds the objects that would be deleted before this one, which
// do not count as its content. In the real removal it is nil.
func (i inspector) inspect(
	ctx context.Context, resource remote.Resource, entry inventory.Entry, deletedBefore sets.Set[render.ID],
) (inspected, error) {
	if entry.GroupKind() == render.NamespaceKind {
		ctx = remote.AsHub(ctx) // Every add-on lists its namespace, which its account may be unable to read.
	}
	object, err := i.cluster.Client(resource, entry.Namespace).Get(ctx, entry.Name, metav1.GetOptions{})
	if err != nil {
		return inspected{}, objectError(entry.ID, client.IgnoreNotFound(err))
	}
	live := clustercache.Summarize(object)
	found := inspected{live: object, Object: plan.Object{
		ID:                 entry.ID,
		UID:                live.UID,
		Ours:               i.isOurs(live, entry),
		Adopted:            wasAdopted(live, entry) || i.isRollingBackFrom(entry.TakenOverAfter),
		Terminating:        live.Terminating,
		OrphanAnnotated:    live.Keep,
		FromFailedRevision: i.isFromFailedRevision(entry),
	}}
	if !found.Ours || found.Adopted || found.Terminating || found.OrphanAnnotated {
		return found, nil
	}

	switch entry.GroupKind() {
	case render.VolumeKind:
		found.Claim, _, _ = unstructured.NestedString(object.Object, "spec", "claimRef", "name")
	case render.SecretKind:
		found.Generated = i.inventory.IsGenerated(entry) || !entry.ByAgent && hasForeignData(object)
	case serviceKind:
		serviceType, _, _ := unstructured.NestedString(object.Object, "spec", "type")
		found.LoadBalancer = serviceType == string(corev1.ServiceTypeLoadBalancer)
	case render.NamespaceKind, render.CRDKind:
		found.ForeignObject, err = i.findContent(ctx, entry.ID, object, deletedBefore)
	}
	return found, err
}

// hasForeignData reports whether somebody other than Slipway, such as an operator, has put data into a Secret.
func hasForeignData(secret *unstructured.Unstructured) bool {
	theirs, err := plan.OwnedFields(secret, func(fields metav1.ManagedFieldsEntry) bool {
		return fields.Manager != objectmeta.FieldManager
	})
	if err != nil {
		return true
	}
	data, _, _ := unstructured.NestedMap(theirs.Object, "data")
	return len(data) > 0
}

// findContent names one object that would be deleted along with a namespace or CRD, or returns "".
func (i inspector) findContent(
	ctx context.Context, id render.ID, container *unstructured.Unstructured, deletedBefore sets.Set[render.ID],
) (string, error) {
	var content string
	var err error
	if id.GroupKind() == render.NamespaceKind {
		content, err = i.findInNamespace(ctx, container.GetName(), deletedBefore)
	} else {
		content, err = i.findCustomResource(ctx, container, deletedBefore)
	}

	switch {
	case err == nil:
		return content, nil
	case ctx.Err() == nil && i.removalIsSlow():
		// An aggregated API may be down for good. Keeping the container is safe, and ends the wait.
		return fmt.Sprintf("what cannot be listed (%.500v)", err), nil
	}
	return "", fmt.Errorf("%s: checking what it holds: %w", id, err)
}

func (i inspector) findInNamespace(
	ctx context.Context, namespace string, deletedBefore sets.Set[render.ID],
) (string, error) {
	ctx = remote.AsHub(ctx)
	planning := deletedBefore != nil
	finder := foreign.Finder{Discovery: i.cluster.Discovery, Metadata: i.cluster.Metadata}
	finder.Except = func(kind schema.GroupKind, name string) bool {
		// The agent deletes an add-on's hub kubeconfig Secret only after the add-on is gone.
		addOn, isKubeconfig := strings.CutSuffix(name, "-hub-kubeconfig")
		if isKubeconfig && kind == render.SecretKind && i.cluster.Inventories.WorkingCopy(addOn).Template != "" {
			return addOn == i.addOn.Name || planning
		}
		return deletedBefore.Has(render.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name})
	}
	return finder.In(ctx, namespace)
}

func (i inspector) findCustomResource(
	ctx context.Context, crd *unstructured.Unstructured, deletedBefore sets.Set[render.ID],
) (string, error) {
	ctx = remote.AsHub(ctx)
	kind, _ := bundle.Defines(crd)
	resource, err := i.cluster.AnyResource(ctx, kind)
	if errors.Is(err, remote.ErrNotServed) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	options := metav1.ListOptions{Limit: int64(len(deletedBefore) + clustercache.PageSize)}
	list, err := i.cluster.Metadata.Resource(resource.GroupVersionResource).List(ctx, options)
	if err != nil {
		return "", err
	}

	planning := deletedBefore != nil
	for _, item := range list.Items {
		id := render.ID{Group: kind.Group, Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name}
		// A plan counts a terminating object as gone. The real removal does not, and would keep the CRD.
		gone := deletedBefore.Has(id) || planning && item.DeletionTimestamp != nil
		if !gone {
			return id.String(), nil
		}
	}
	return "", nil
}
