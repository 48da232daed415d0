package apply

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// DefaultSet is the apply set of everything on an embedded hub, and of any object that names no set.
const DefaultSet = "default"

func setOf(object metav1.Object) string {
	return cmp.Or(object.GetAnnotations()[objectmeta.SetOwner], DefaultSet)
}

// existedBefore reports whether an object was on the hub before `up` first applied it. Such an object is never pruned.
func existedBefore(object metav1.Object) bool {
	return object.GetAnnotations()[objectmeta.Existed] != ""
}

// appliedObjects returns the metadata of every object that `up` has applied, in any apply set.
func (h Hub) appliedObjects(ctx context.Context) (map[manifest.Ref]metav1.Object, error) {
	return h.findObjects(ctx, manifest.Namespaces, appliedDirectly, client.HasLabels{objectmeta.Applied})
}

// ApplySets returns the names of the apply sets for which `up` has created objects.
func (h Hub) ApplySets(ctx context.Context) ([]string, error) {
	applied, err := h.appliedObjects(ctx)
	if err != nil {
		return nil, err
	}
	names := sets.New[string]()
	for _, object := range applied {
		if _, isFromGit := objectmeta.GitSyncOf(object); !isFromGit && !existedBefore(object) {
			names.Insert(setOf(object))
		}
	}
	return sets.List(names), nil
}

// ChooseApplySet returns the apply set for files when the user names none, on a hub that several teams may share.
func (h Hub) ChooseApplySet(ctx context.Context, files manifest.Set) (string, error) {
	applied, err := h.appliedObjects(ctx)
	if err != nil {
		return "", err
	}
	members := map[manifest.Ref]string{}
	for ref, object := range applied {
		if _, isFromGit := objectmeta.GitSyncOf(object); !isFromGit {
			members[ref] = object.GetAnnotations()[objectmeta.SetOwner]
		}
	}
	return SetFor(files.Refs(), members), nil
}

// SetFor returns the apply set that the files' fleets and clusters are in already, or else a new one, named after the
// first of them. members has the set of each object on the hub. Teams may share Namespaces and Secrets, so those count
// only if the files have nothing else.
func SetFor(files []manifest.Ref, members map[manifest.Ref]string) string {
	refs := inDeletionOrder(slices.Clone(files))
	if len(refs) == 0 {
		return DefaultSet
	}
	first := refs[0]
	onlyShareable := isShareable(first.Kind) // Shareable kinds sort last.
	for _, ref := range refs {
		if members[ref] != "" && (onlyShareable || !isShareable(ref.Kind)) {
			return members[ref]
		}
	}
	return strings.TrimPrefix(first.Namespace+"/"+first.Name, "/")
}

// isShareable reports whether several teams may have the same object of a kind in their files.
func isShareable(kind string) bool { return stageOf(kind) <= manifest.Settings }

// markOrigin annotates an object from the files with its apply set, and with whether it existed before `up` first
// applied it. live is nil if the object is not on the hub.
func (h Hub) markOrigin(object, live *unstructured.Unstructured) {
	set := cmp.Or(h.ApplySet, DefaultSet)
	// A shared object stays in the set of the team that applied it first.
	if live != nil && isShareable(object.GetKind()) && !h.movesSet(live) {
		set = cmp.Or(live.GetAnnotations()[objectmeta.SetOwner], set)
	}
	if set != DefaultSet {
		setAnnotation(object, objectmeta.SetOwner, set)
	}

	if live == nil {
		return
	}
	if !appliedDirectly(live) || existedBefore(live) || h.isOfUnknownOrigin(object.GetKind(), live) {
		setAnnotation(object, objectmeta.Existed, "true")
	}
}

// movesSet reports whether an object passes to or from a GitSync, which shares nothing but Namespaces.
func (h Hub) movesSet(live *unstructured.Unstructured) bool {
	_, isFromGit := objectmeta.GitSyncOf(live)
	return (isFromGit || h.isGitSync()) && live.GetKind() != manifest.KindNamespace
}

// isOfUnknownOrigin reports whether, on a hub with apply sets, an object is a Namespace that Slipway's first release
// applied. That release did not record whether it had created the Namespace.
func (h Hub) isOfUnknownOrigin(kind string, live metav1.Object) bool {
	return h.ApplySet != "" && kind == manifest.KindNamespace && live.GetAnnotations()[objectmeta.SetOwner] == ""
}

func setAnnotation(object *unstructured.Unstructured, key, value string) {
	existing, _, _ := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", "annotations")
	merged := lifecycle.Merge(existing, map[string]string{key: value})
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
	object.SetAnnotations(merged)
}
