package plan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// HelmManagers are the field managers of Helm 3's updates and Helm 4's applies, and of Flux's Helm controller.
var HelmManagers = []string{"helm", "helm-controller"}

// otherAppliers are the field managers of the other tools that apply whole objects: kubectl, Flux and Argo CD.
var otherAppliers = []string{
	"kubectl",
	"kubectl-client-side-apply",
	"kubectl-create",
	"kubectl-last-applied",
	"kubectl-replace",
	"kustomize-controller",
	"argocd-application-controller",
	"argocd-controller",
}

// Succession says whose fields of an object Slipway inherits.
type Succession int

// The successions.
const (
	// InheritNothing leaves every field to its owner.
	InheritNothing Succession = iota
	// InheritFromHelm inherits Helm's fields, except for the labels and annotations by which Helm knows its objects.
	InheritFromHelm
	// InheritFromInstaller inherits the fields of whichever tool has installed the object, with its labels and
	// annotations.
	InheritFromInstaller
)

var helmReleaseName = fieldpath.MakePathOrDie("metadata", "annotations", "meta.helm.sh/release-name")

// marks are the labels and annotations by which other tools know their objects.
var marks = fieldpath.NewSet(
	fieldpath.MakePathOrDie("metadata", "labels", "app.kubernetes.io/managed-by"),
	fieldpath.MakePathOrDie("metadata", "labels", "helm.toolkit.fluxcd.io/name"),
	fieldpath.MakePathOrDie("metadata", "labels", "helm.toolkit.fluxcd.io/namespace"),
	fieldpath.MakePathOrDie("metadata", "labels", "kustomize.toolkit.fluxcd.io/name"),
	fieldpath.MakePathOrDie("metadata", "labels", "kustomize.toolkit.fluxcd.io/namespace"),
	helmReleaseName,
	fieldpath.MakePathOrDie("metadata", "annotations", "meta.helm.sh/release-namespace"),
	fieldpath.MakePathOrDie("metadata", "annotations", "argocd.argoproj.io/tracking-id"),
	fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation),
)

// sharedMappings hold everybody's keys. An update that creates one owns the mapping itself, and an apply that gave up
// that ownership would remove the keys that have no owner.
var sharedMappings = fieldpath.NewSet(
	fieldpath.MakePathOrDie("metadata", "labels"),
	fieldpath.MakePathOrDie("metadata", "annotations"),
	fieldpath.MakePathOrDie("metadata", "finalizers"),
)

// FieldOwners are an object's managedFields, in a form that can be edited. An apply removes the fields that Slipway
// alone owns and no longer sets, so editing their owners decides what the next apply removes.
type FieldOwners struct {
	// owners begins with the entry of Slipway's applies, which may have no fields.
	owners []fieldOwner
	// Changed is true once an edit has had an effect.
	Changed bool
}

type fieldOwner struct {
	metav1.ManagedFieldsEntry
	fields *fieldpath.Set
}

// FieldOwnersOf reads the managedFields of a live object.
func FieldOwnersOf(live *unstructured.Unstructured) (*FieldOwners, error) {
	own := metav1.ManagedFieldsEntry{
		Manager:    objectmeta.FieldManager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: live.GetAPIVersion(),
		FieldsType: "FieldsV1",
	}
	result := &FieldOwners{owners: []fieldOwner{{own, fieldpath.NewSet()}}}
	for _, entry := range live.GetManagedFields() {
		owner := fieldOwner{entry, fieldpath.NewSet()}
		if entry.FieldsV1 != nil {
			if err := owner.fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
				return nil, fmt.Errorf("reading the fields of %s: %w", entry.Manager, err)
			}
		}
		if entry.Manager == own.Manager && entry.Operation == own.Operation && entry.Subresource == "" {
			result.owners[0] = owner
		} else {
			result.owners = append(result.owners, owner)
		}
	}
	return result, nil
}

// Entries returns the managedFields to write.
func (o *FieldOwners) Entries() ([]metav1.ManagedFieldsEntry, error) {
	var entries []metav1.ManagedFieldsEntry
	for _, owner := range o.owners {
		if owner.fields.Empty() {
			continue
		}
		content, err := owner.fields.ToJSON()
		if err != nil {
			return nil, err
		}
		owner.FieldsV1 = &metav1.FieldsV1{}
		owner.FieldsV1.SetRawBytes(content)
		entries = append(entries, owner.ManagedFieldsEntry)
	}
	return entries, nil
}

// Inherit makes Slipway the owner of the fields of its predecessors. Other managers keep their share in those fields.
func (o *FieldOwners) Inherit(from Succession) {
	ofHelm := slices.ContainsFunc(o.owners, func(owner fieldOwner) bool { return owner.fields.Has(helmReleaseName) })

	for i := 1; i < len(o.owners); i++ {
		inherited := o.owners[i].inheritable(from, ofHelm)
		if !inherited.Empty() {
			o.owners[i].fields = o.owners[i].fields.Difference(inherited)
			o.owners[0].fields = o.owners[0].fields.Union(withStoredKeys(inherited))
			o.Changed = true
		}
	}
}

// inheritable returns those of an owner's fields that Slipway inherits. ofHelm is true of an object of a Helm release.
func (owner fieldOwner) inheritable(from Succession, ofHelm bool) *fieldpath.Set {
	switch {
	case from == InheritFromHelm && owner.isHelm():
		return owner.fields.Difference(sharedMappings).Difference(marks)
	case from != InheritFromInstaller || owner.Subresource != "":
		return fieldpath.NewSet()
	case owner.isHelm(), !ofHelm && slices.Contains(otherAppliers, owner.Manager):
		return owner.fields.Difference(sharedMappings)
	}
	return owner.fields.Intersection(marks)
}

// isHelm is also true of a program that has Helm built in, such as Terraform, and writes under its own name.
func (owner fieldOwner) isHelm() bool {
	setsRelease := owner.fields.Has(helmReleaseName) && !strings.HasPrefix(owner.Manager, "kubectl")
	return owner.Subresource == "" && (setsRelease || slices.Contains(HelmManagers, owner.Manager))
}

// withStoredKeys adds the keys under data that the API server made of those that an apply wrote under stringData.
func withStoredKeys(fields *fieldpath.Set) *fieldpath.Set {
	stored := fieldpath.NewSet()
	for path := range fields.All() {
		if len(path) == 2 && path[0].String() == ".stringData" {
			stored.Insert(append(fieldpath.MakePathOrDie("data"), path[1]))
		}
	}
	return fields.Union(stored)
}

// Take makes Slipway the only owner of some fields, and of all that is within them.
func (o *FieldOwners) Take(fields *fieldpath.Set) {
	taken := fields
	for i, owner := range o.owners {
		remaining := owner.fields.RecursiveDifference(fields)
		taken = taken.Union(owner.fields.Difference(remaining))
		o.owners[i].fields = remaining
	}
	o.owners[0].fields = o.owners[0].fields.Union(taken)
	o.Changed = o.Changed || !fields.Empty()
}

// Disown gives up a field and all that is within it, which then keeps its value when Slipway no longer sets it.
func (o *FieldOwners) Disown(path fieldpath.Path) {
	remaining := o.owners[0].fields.RecursiveDifference(fieldpath.NewSet(path))
	if !remaining.Equals(o.owners[0].fields) {
		o.owners[0].fields = remaining
		o.Changed = true
	}
}

// APIVersions returns the versions in which the object's managers have written it.
func (o *FieldOwners) APIVersions() []string {
	var versions []string
	for _, owner := range o.owners {
		versions = append(versions, owner.APIVersion)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// ReplaceAPIVersion moves entries out of a version that is no longer served. An API server cannot convert the object
// to that version, and so either forgets who owns those fields or fails every apply.
func (o *FieldOwners) ReplaceAPIVersion(removed, served string) {
	var kept []fieldOwner
	for _, owner := range o.owners {
		if owner.APIVersion == removed {
			owner.APIVersion = served
			o.Changed = true
		}
		i := slices.IndexFunc(kept, func(other fieldOwner) bool {
			return other.Manager == owner.Manager && other.Operation == owner.Operation &&
				other.Subresource == owner.Subresource && other.APIVersion == owner.APIVersion
		})
		if i < 0 {
			kept = append(kept, owner)
		} else {
			kept[i].fields = kept[i].fields.Union(owner.fields)
		}
	}
	o.owners = kept
}

// WithoutInherited returns the result of a dry run as it would be if Slipway had inherited its predecessors' fields
// first: without those that nobody else owns. It lacks the defaults that the API server would put back.
func WithoutInherited(applied *unstructured.Unstructured, from Succession) (*unstructured.Unstructured, error) {
	owners, err := FieldOwnersOf(applied)
	if err != nil {
		return nil, err
	}
	kept := owners.owners[0].fields
	owners.Inherit(from)
	inherited := owners.owners[0].fields
	for _, owner := range owners.owners[1:] {
		kept = kept.Union(owner.fields)
	}

	result := applied.DeepCopy()
	removeFields(result.Object, inherited, kept)
	return result, nil
}

// removeFields returns a value without those of some fields that are not kept, and have nothing kept within them.
func removeFields(value any, fields, kept *fieldpath.Set) any {
	isRemoved := func(element fieldpath.PathElement) bool {
		return reaches(fields, element) && !reaches(kept, element)
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			element := fieldpath.PathElement{FieldName: &name}
			if isRemoved(element) {
				delete(value, name)
			} else if within := fields.WithPrefix(element); !within.Empty() {
				value[name] = removeFields(field, within, kept.WithPrefix(element))
			}
		}
	case []any:
		items := []any{}
		for index, item := range value {
			element, found := elementOf(fields, index, item)
			if !found {
				items = append(items, item)
			} else if !isRemoved(element) {
				items = append(items, removeFields(item, fields.WithPrefix(element), kept.WithPrefix(element)))
			}
		}
		return items
	}
	return value
}

// reaches reports whether a set has a field, or anything within it.
func reaches(fields *fieldpath.Set, element fieldpath.PathElement) bool {
	return fields.Members.Has(element) || !fields.WithPrefix(element).Empty()
}

// elementOf finds the path element by which a set refers to a list item.
func elementOf(fields *fieldpath.Set, index int, item any) (element fieldpath.PathElement, found bool) {
	fields.Iterate(func(path fieldpath.Path) {
		if !found && selects(path[0], index, item) {
			element = path[0]
			found = true
		}
	})
	return element, found
}
