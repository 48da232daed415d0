package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Field is a part of an object that would change. Before or After is nil where it is not set.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before,omitempty"`
	After  any    `json:"after,omitempty"`
}

// ofHub describes a write to the hub.
func ofHub(written apply.Change) Change {
	step := applier.Step{
		Action: plan.Update,
		ID:     render.IDOf(written.After),
		Before: withoutManifests(written.Before),
		After:  withoutManifests(written.After),
	}
	if written.Before == nil {
		step.Action = plan.Create
	}

	change := describeStep(step, strings.NewReplacer())
	change.Note = written.Replaces()
	change.Destructive = change.Note != ""
	return change
}

// withoutManifests replaces the inline manifests, the values files and the patches of add-ons by their hashes.
// They may hold Secrets, and their effect is shown for each cluster anyway.
func withoutManifests(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	inConfigMap := isAddOnConfigMap(object)
	hashManifests := func(path, text string) string {
		inAddOn := strings.HasPrefix(path, "spec.addOn") || strings.HasPrefix(path, "spec.spokes[")
		if inAddOn && strings.Contains(path, "].helm.valuesFiles[") {
			return fmt.Sprintf("(values %s)", objectmeta.Hash(text))
		}
		if inAddOn && strings.Contains(path, "].patches[") && strings.HasSuffix(path, "].patch") {
			return fmt.Sprintf("(patch %s)", objectmeta.Hash(text))
		}
		inSpec := inAddOn && strings.HasSuffix(path, "].manifests")
		isSource := inSpec || inConfigMap && isData(path)
		if kind, _ := source.Classify(text); isSource && kind == source.Inline {
			return fmt.Sprintf("(manifests %s)", objectmeta.Hash(text))
		}
		return text
	}

	object = object.DeepCopy()
	for key, value := range object.Object {
		object.Object[key] = rewriteStrings(key, value, hashManifests)
	}
	return object
}

func isAddOnConfigMap(object *unstructured.Unstructured) bool {
	name := object.GetName()
	return object.GetKind() == manifest.KindConfigMap &&
		(name == addon.SharedConfigMap || strings.HasPrefix(name, addon.ConfigMapPrefix))
}

// isData reports whether a path leads into the data of a Secret or ConfigMap.
func isData(path string) bool {
	return slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(field string) bool {
		return strings.HasPrefix(path, field)
	})
}

// describeStep lists the fields that a step changes. It compares before it masks, so that a changed secret value still
// shows as a change.
func describeStep(step applier.Step, masker *strings.Replacer) Change {
	change := Change{
		Action:      step.Action,
		Kind:        step.ID.Kind,
		Namespace:   masker.Replace(step.ID.Namespace),
		Name:        masker.Replace(step.ID.Name),
		Destructive: step.Action == plan.Delete,
		Note:        step.Note,
	}
	if step.After == nil {
		return change
	}

	mask := stringMask(step.ID, masker)
	for _, field := range changedFields("", comparableFields(step.Before), comparableFields(step.After)) {
		before := rewriteStrings(field.Path, field.Before, mask)
		after := rewriteStrings(field.Path, field.After, mask)
		change.Fields = append(change.Fields, Field{
			Path:   masker.Replace(field.Path),
			Before: maskKeys(before, masker),
			After:  maskKeys(after, masker),
		})
	}
	return change
}

// stringMask returns the function that masks the string at a path of an object.
func stringMask(id render.ID, masker *strings.Replacer) func(path, text string) string {
	return func(path, text string) string {
		isSecretData := id.GroupKind() == render.SecretKind && isData(path)
		if isSecretData || strings.Contains(path, ".imageCredentials") {
			return revision.Masked
		}
		return masker.Replace(text)
	}
}

// Mask returns a copy of an object's fields, with the secrets masked as they are in a diff.
func Mask(object render.Object, masker *strings.Replacer) map[string]any {
	masked := object.DeepCopy().Object
	mask := stringMask(object.ID, masker)
	for key, value := range masked {
		if key != "apiVersion" && key != "kind" {
			masked[key] = maskKeys(rewriteStrings(key, value, mask), masker)
		}
	}
	return masked
}

// maskOldValues masks every string that the change would replace.
func (c Change) maskOldValues() {
	maskAll := func(_, _ string) string { return revision.Masked }
	for i, field := range c.Fields {
		c.Fields[i].Before = rewriteStrings(field.Path, field.Before, maskAll)
	}
}

// ignoredKeys are the labels and annotations that a diff leaves out: Slipway's own, and kubectl's copy of the object,
// which for a Secret holds its data.
var ignoredKeys = []string{
	objectmeta.HubID,
	objectmeta.OwnerNamespace,
	objectmeta.OwnerName,
	objectmeta.Applied,
	objectmeta.Applying,
	objectmeta.SetOwner,
	objectmeta.Existed,
	clustercache.AdoptedAnnotation,
	corev1.LastAppliedConfigAnnotation,
}

// comparableFields returns an object without its identity, its status, the API server's metadata and ignoredKeys.
func comparableFields(object *unstructured.Unstructured) map[string]any {
	if object == nil {
		return map[string]any{}
	}
	fields := object.DeepCopy().Object

	metadata := map[string]any{}
	for _, field := range []string{"labels", "annotations"} {
		entries, _, _ := unstructured.NestedMap(fields, "metadata", field)
		maps.DeleteFunc(entries, func(key string, _ any) bool { return slices.Contains(ignoredKeys, key) })
		if len(entries) > 0 {
			metadata[field] = entries
		}
	}
	if finalizers, found, _ := unstructured.NestedSlice(fields, "metadata", "finalizers"); found {
		metadata["finalizers"] = finalizers
	}

	for _, field := range []string{"apiVersion", "kind", "status", "metadata"} {
		delete(fields, field)
	}
	if len(metadata) > 0 {
		fields["metadata"] = metadata
	}
	return fields
}

// changedFields compares two values. It compares maps by key, and lists by index.
func changedFields(path string, before, after any) []Field {
	mapBefore, wasMap := before.(map[string]any)
	mapAfter, isMap := after.(map[string]any)
	listBefore, wasList := before.([]any)
	listAfter, isList := after.([]any)

	var fields []Field
	switch {
	case wasMap && isMap:
		for _, key := range sets.List(sets.KeySet(mapBefore).Union(sets.KeySet(mapAfter))) {
			fields = append(fields, changedFields(childPath(path, key), mapBefore[key], mapAfter[key])...)
		}
	case wasList && isList:
		for i := range max(len(listBefore), len(listAfter)) {
			fields = append(fields, changedFields(itemPath(path, i), itemAt(listBefore, i), itemAt(listAfter, i))...)
		}
	case !reflect.DeepEqual(before, after):
		fields = []Field{{Path: path, Before: before, After: after}}
	}
	return fields
}

// itemAt returns nil beyond the end of a list.
func itemAt(list []any, index int) any {
	if index >= len(list) {
		return nil
	}
	return list[index]
}

func itemPath(path string, index int) string {
	return fmt.Sprintf("%s[%d]", path, index)
}

func childPath(path, key string) string {
	if strings.ContainsAny(key, ".[ ") {
		return fmt.Sprintf("%s[%q]", path, key)
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// rewriteStrings changes each string in a value, in place.
func rewriteStrings(path string, value any, with func(path, text string) string) any {
	switch value := value.(type) {
	case string:
		return with(path, value)
	case map[string]any:
		for key, field := range value {
			value[key] = rewriteStrings(childPath(path, key), field, with)
		}
	case []any:
		for i, item := range value {
			value[i] = rewriteStrings(itemPath(path, i), item, with)
		}
	}
	return value
}
