// Package apply writes the objects of a user's files to a hub, and deletes them from it.
//
// Both are done in two steps, so that a command can refuse or ask before anything changes: Hub.Plan and Hub.Execute
// to write, Hub.PlanRemoval and Removal.Advance to delete.
package apply

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	fieldManager     = objectmeta.ApplyManager
	parallelRequests = 16
)

// Hub is a client for the objects of one hub. It keeps no state.
type Hub struct {
	client.Client
	Gates features.Gates
	// ApplySet names the group of objects that are applied and pruned together. Empty means DefaultSet.
	ApplySet string
	Tenancy  tenancy.Policy
	// Author is recorded on the FleetConfigs and Hubs that are written, for the history of their add-ons.
	Author objectmeta.Author

	// takesOver lets a GitSync write the objects of `up` and of other GitSyncs.
	takesOver bool
}

// inParallel calls work for every item, even if some calls fail, and returns the first error.
func inParallel[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}

// objectFor returns an object that has only a kind, a namespace and a name.
func objectFor(ref manifest.Ref) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(manifest.Kinds[ref.Kind].GroupVersionKind)
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	return object
}

// getLive reads an object from the hub. On an error, the object that it returns has only the kind and name.
func (h Hub) getLive(ctx context.Context, ref manifest.Ref) (*unstructured.Unstructured, error) {
	live := objectFor(ref)
	err := h.Get(ctx, client.ObjectKeyFromObject(live), live)
	return live, err
}

func (h Hub) listMetadata(
	ctx context.Context, kind manifest.Kind, options ...client.ListOption,
) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.ListKind())
	err := h.List(ctx, list, options...)
	return list.Items, err
}

// annotate adds annotations to an object, if the object still exists.
func (h Hub) annotate(ctx context.Context, object client.Object, annotations map[string]string) error {
	if len(annotations) == 0 {
		return nil
	}
	patch, err := json.Marshal(map[string]map[string]map[string]string{"metadata": {"annotations": annotations}})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(h.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)))
}

func stageOf(kind string) manifest.Stage { return manifest.Kinds[kind].Stage }

func namespaceRef(name string) manifest.Ref {
	return manifest.Ref{Kind: manifest.KindNamespace, Name: name}
}

// inDeletionOrder sorts refs in place, with the last stage first, and drops duplicates.
func inDeletionOrder(refs []manifest.Ref) []manifest.Ref {
	slices.SortFunc(refs, func(a, b manifest.Ref) int {
		return cmp.Or(
			cmp.Compare(stageOf(b.Kind), stageOf(a.Kind)),
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name),
		)
	})
	return slices.Compact(refs)
}
