package plan

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/slipway-fleet/slipway/internal/fleet/patch"
)

// KeepIgnored gives a manifest what the live object has in some fields, so that applying it changes none of them.
// Leaving the fields out would not do, since an apply replaces many lists and mappings as a whole.
func KeepIgnored(wanted, live *unstructured.Unstructured, ignored []patch.Pointer) {
	for _, pointer := range ignored {
		withLiveValue(wanted.Object, live.Object, pointer)
	}
}

// withLiveValue returns a part of a manifest, with the live value at a pointer within it. Nil stands for no value.
func withLiveValue(wanted, live any, pointer patch.Pointer) any {
	if len(pointer) == 0 {
		return runtime.DeepCopyJSONValue(live)
	}
	if items, isList := wanted.([]any); isList {
		return listWithLiveValue(items, live, pointer)
	}

	fields, isMapping := wanted.(map[string]any)
	if !isMapping && wanted != nil {
		return wanted
	}
	liveFields, _ := live.(map[string]any)
	key := pointer[0]
	value := withLiveValue(fields[key], liveFields[key], pointer[1:])

	switch {
	case value == nil:
		delete(fields, key)
	case fields == nil:
		return map[string]any{key: value}
	default:
		fields[key] = value
	}
	return wanted
}

// listWithLiveValue leaves an item as it is if the live list lacks it, since that item is only now being created.
func listWithLiveValue(items []any, live any, pointer patch.Pointer) []any {
	index, isItem := indexIn(items, pointer[0])
	if !isItem {
		return items
	}

	// Somebody may have put other items in front, as a sidecar's injector does.
	liveItems, _ := live.([]any)
	liveIndex := index
	if name := nameOf(items[index]); name != "" {
		liveIndex = slices.IndexFunc(liveItems, func(item any) bool { return nameOf(item) == name })
	}
	if liveIndex >= 0 && liveIndex < len(liveItems) {
		items[index] = withLiveValue(items[index], liveItems[liveIndex], pointer[1:])
	}
	return items
}

func indexIn(items []any, step string) (int, bool) {
	index, err := strconv.Atoi(step)
	return index, err == nil && index >= 0 && index < len(items)
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// DisownIgnored gives up some fields of a manifest that has been applied, so that a change to them is neither drift
// nor a conflict. A field cannot be given up if it is within a list or a mapping that is owned as a whole.
func (o *FieldOwners) DisownIgnored(applied *unstructured.Unstructured, ignored []patch.Pointer) {
	for _, pointer := range ignored {
		path, found := pathOf(o.owners[0].fields, applied.Object, pointer)
		if found {
			o.Disown(path)
		}
	}
}

// pathOf returns the path by which a set of fields refers to a field of a value.
func pathOf(fields *fieldpath.Set, value any, pointer patch.Pointer) (fieldpath.Path, bool) {
	var path fieldpath.Path
	for _, step := range pointer {
		element := fieldpath.PathElement{FieldName: &step}
		if items, isList := value.([]any); isList {
			index, found := indexIn(items, step)
			if found {
				element, found = elementOf(fields, index, items[index])
			}
			if !found {
				return nil, false
			}
		}
		path = append(path, element)
		value = childAt(value, element)
		fields = fields.WithPrefix(element)
	}
	return path, true
}
