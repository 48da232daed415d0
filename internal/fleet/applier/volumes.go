package applier

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

const (
	// maxOwnerDepth is far more levels than any operator puts between its custom resource and a PersistentVolumeClaim.
	maxOwnerDepth = 8

	reasonToKeepPVC = "volumes are never deleted"
)

var pvcResource = corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")

func pvcID(pvc metav1.Object) render.ID {
	return render.ID{Kind: render.ClaimKind.Kind, Namespace: pvc.GetNamespace(), Name: pvc.GetName()}
}

// findOwnedPVCs returns the PersistentVolumeClaims that the garbage collector would delete along with an object.
func findOwnedPVCs(
	ctx context.Context, cluster *clustercache.Cluster, owner *unstructured.Unstructured,
) ([]metav1.PartialObjectMetadata, error) {
	ctx = remote.AsHub(ctx)
	kind := owner.GroupVersionKind().GroupKind()
	if render.StageOf(kind) != render.CustomResources && kind.Kind != "StatefulSet" {
		return nil, nil
	}
	list, err := cluster.Metadata.Resource(pvcResource).Namespace(owner.GetNamespace()).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the PersistentVolumeClaims that it may own: %w", err)
	}

	var owned []metav1.PartialObjectMetadata
	for i := range list.Items {
		isOwned, err := isOwnedBy(ctx, cluster, &list.Items[i], owner.GetUID(), maxOwnerDepth)
		if err != nil {
			return nil, err
		}
		if isOwned {
			owned = append(owned, list.Items[i])
		}
	}
	return owned, nil
}

// isOwnedBy follows an object's owner references, through at most depth other objects.
func isOwnedBy(
	ctx context.Context, cluster *clustercache.Cluster, object metav1.Object, ancestor types.UID, depth int,
) (bool, error) {
	for _, reference := range object.GetOwnerReferences() {
		if reference.UID == ancestor {
			return true, nil
		}
		// A PersistentVolumeClaim that a Pod owns is an ephemeral volume, and may be deleted.
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
		if depth == 0 || kind.GroupKind() == render.PodKind {
			continue
		}

		parent, err := readOwner(ctx, cluster, kind, object.GetNamespace(), reference.Name)
		if err != nil {
			return false, err
		}
		owned, err := isOwnedBy(ctx, cluster, parent, ancestor, depth-1)
		if owned || err != nil {
			return owned, err
		}
	}
	return false, nil
}

// readOwner returns an empty object for an owner that is gone.
func readOwner(
	ctx context.Context, cluster *clustercache.Cluster, kind schema.GroupVersionKind, namespace, name string,
) (metav1.Object, error) {
	resource, err := cluster.ResourceOrOtherVersion(ctx, kind)
	if errors.Is(err, remote.ErrNotServed) {
		return &metav1.ObjectMeta{}, nil
	}
	if err != nil {
		return nil, err
	}
	if !resource.Namespaced {
		namespace = ""
	}

	objects := cluster.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace)
	owner, err := objects.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return &metav1.ObjectMeta{}, client.IgnoreNotFound(err)
	}
	return owner, nil
}
