package discover

import (
	"maps"
	"reflect"
	"slices"
)

// values are Helm values, as a user gives them.
type values = map[string]any

// splitCommon returns what all of some values have in common, and the rest of each.
// Merging a rest over the common part, as Helm merges, gives back the original.
func splitCommon(all []values) (common values, rests []values) {
	common = values{}
	for _, each := range all {
		rests = append(rests, maps.Clone(each))
	}

	for key, first := range all[0] {
		differs := func(other values) bool {
			value, isSet := other[key]
			return !isSet || !reflect.DeepEqual(value, first)
		}
		if !slices.ContainsFunc(all, differs) {
			common[key] = first
			setEach(rests, key, make([]values, len(all)))
			continue
		}

		mappings := mappingsAt(all, key)
		if mappings == nil {
			continue
		}
		if within, restsWithin := splitCommon(mappings); len(within) > 0 {
			common[key] = within
			setEach(rests, key, restsWithin)
		}
	}
	return common, rests
}

// mappingsAt returns the mapping that each of some values has under a key, or nil unless all have one.
func mappingsAt(all []values, key string) []values {
	var mappings []values
	for _, each := range all {
		mapping, isMapping := each[key].(values)
		if !isMapping {
			return nil
		}
		mappings = append(mappings, mapping)
	}
	return mappings
}

// setEach sets a key in each of some values, or deletes it where its new mapping is empty.
func setEach(all []values, key string, mappings []values) {
	for i, mapping := range mappings {
		if len(mapping) == 0 {
			delete(all[i], key)
		} else {
			all[i][key] = mapping
		}
	}
}
