package render

import (
	"fmt"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/patch"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// WithUpdateRules returns the result with an add-on's ignore and recreate noted in the objects that they select.
// The error is an InvalidError.
func (r Result) WithUpdateRules(ignore []fleetv1.IgnoredFields, recreate []fleetv1.Target) (Result, error) {
	if len(ignore)+len(recreate) == 0 {
		return r, nil
	}
	r.Objects = slices.Clone(r.Objects) // The rendering may be cached.

	for i, ignored := range ignore {
		selected, err := r.selectFor(fmt.Sprintf("ignore[%d]", i), ignored.Target)
		if err != nil {
			return r, err
		}
		for _, text := range ignored.Paths {
			pointer, err := patch.ParsePointer(text)
			if err != nil {
				return r, invalidf("the path %q of ignore[%d] %w", text, i, err)
			}
			for _, object := range selected {
				object.ignore(pointer)
			}
		}
	}

	for i, target := range recreate {
		selected, err := r.selectFor(fmt.Sprintf("recreate[%d]", i), target)
		if err != nil {
			return r, err
		}
		for _, object := range selected {
			object.Recreate = true
		}
	}
	return r, nil
}

// selectFor returns the objects that a rule selects. If there are none, it adds the rule to Unmatched.
func (r *Result) selectFor(rule string, target fleetv1.Target) ([]*Object, error) {
	matches, err := patch.Target(target).Matcher()
	if err != nil {
		return nil, invalidf("the target of %s is invalid: %w", rule, err)
	}

	var selected []*Object
	for i := range r.Objects {
		if matches(r.Objects[i].Unstructured) {
			selected = append(selected, &r.Objects[i])
		}
	}
	if len(selected) == 0 {
		r.Unmatched = append(r.Unmatched, fmt.Sprintf("%s (target %s)", rule, patch.Target(target)))
	}
	return selected, nil
}

// ignore also changes the hash, so that the object is applied again when a field is no longer ignored.
func (o *Object) ignore(pointer patch.Pointer) {
	if o.ID.GroupKind() == SecretKind && pointer[0] == "stringData" {
		pointer = slices.Concat(patch.Pointer{"data"}, pointer[1:])
	}
	o.Ignored = append(o.Ignored, pointer)
	o.Hash = objectmeta.Hash(append([]string{o.Hash}, pointer...))
}
