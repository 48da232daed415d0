package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// PruneCandidates returns, in deletion order, the objects that an earlier `up` created for the apply set and that
// are no longer in the files.
func (h Hub) PruneCandidates(ctx context.Context, files manifest.Set) ([]manifest.Ref, error) {
	applied, err := h.appliedObjects(ctx)
	if err != nil {
		return nil, err
	}
	topLevel, err := h.findTopLevel(ctx)
	if err != nil {
		return nil, err
	}
	return notNeededBy(files, h.createdByApplySet(applied, topLevel)), nil
}

// createdByApplySet returns those of the applied objects that `up` created for the apply set. It leaves out any
// Namespace that also holds other applied or top-level objects.
func (h Hub) createdByApplySet(applied map[manifest.Ref]metav1.Object, topLevel []manifest.Ref) []manifest.Ref {
	own := sets.New[manifest.Ref]()
	for ref, object := range applied {
		inSet := setOf(object) == cmp.Or(h.ApplySet, DefaultSet)
		if inSet && !existedBefore(object) && !h.isOfUnknownOrigin(ref.Kind, object) {
			own.Insert(ref)
		}
	}
	for _, ref := range slices.Concat(topLevel, slices.Collect(maps.Keys(applied))) {
		if !own.Has(ref) {
			own.Delete(namespaceRef(ref.Namespace))
		}
	}
	return inDeletionOrder(own.UnsortedList())
}

// notNeededBy drops from refs the objects of the files, the namespaces that those need, and the system namespaces.
func notNeededBy(files manifest.Set, refs []manifest.Ref) []manifest.Ref {
	needed := sets.New[manifest.Ref]()
	for _, object := range files.Objects {
		needed.Insert(object.Ref(), namespaceRef(object.GetNamespace()))
		// The hub keeps a spoke's ManagedClusterAddOns in the namespace that has the spoke's name.
		for _, name := range spokeNames(object.Unstructured) {
			needed.Insert(namespaceRef(name))
		}
	}
	return slices.DeleteFunc(refs, func(ref manifest.Ref) bool { return needed.Has(ref) || isSystem(ref) })
}

// isSystem reports whether ref is a namespace of Kubernetes or of Slipway itself. Those are never deleted.
func isSystem(ref manifest.Ref) bool {
	if ref.Kind != manifest.KindNamespace {
		return false
	}
	return ref.Name == objectmeta.SystemNamespace || slices.Contains(objectmeta.BuiltInNamespaces, ref.Name)
}
