package addon

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
)

// SecretNeedsDirect is why Klusterlet delivery refuses a variable or values from a Secret.
const SecretNeedsDirect = "needs Direct delivery: Klusterlet delivery would show the value in an AddOnTemplate"

func checkVariables(declared fleetv1.Variables, parent *field.Path) FieldErrors {
	errs := checkLabelKeys(declared, parent)
	seen := map[string]bool{}
	for i, variable := range declared {
		path := parent.Child("variables").Index(i)
		switch {
		case variables.BuiltIn(variable.Name):
			errs.add(path.Child("name"), variable.Name+" is set by Slipway")
		case seen[variable.Name]:
			errs.add(path.Child("name"), fmt.Sprintf("variable %q is given twice", variable.Name))
		case variable.Value.Type == fleetv1.VariableCollection:
			errs.add(path.Child("value"), "must be a string, a number or a boolean; quote it")
		case variable.Value.Text != "" && variable.ValueFrom != nil:
			errs.add(path, "give value or valueFrom, not both")
		}
		seen[variable.Name] = true
	}
	return errs
}

// FromSecret reports whether a variable's value comes from a Secret.
func FromSecret(variable fleetv1.Variable) bool {
	return variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil
}

func checkNoSecrets(declared fleetv1.Variables, parent *field.Path) FieldErrors {
	i := slices.IndexFunc(declared, FromSecret)
	if i < 0 {
		return nil
	}
	path := parent.Child("variables").Index(i).Child("valueFrom", "secretKeyRef")
	return FieldErrors{{path.String(), SecretNeedsDirect}}
}

// Source is a Secret or a ConfigMap in the namespace of the object that refers to it.
type Source struct{ Kind, Name string }

// SourceOf returns the object and the key that hold a variable's value. Both are zero for an inline value.
func SourceOf(variable fleetv1.Variable) (source Source, key string) {
	from := variable.ValueFrom
	switch {
	case FromSecret(variable):
		return Source{"Secret", from.SecretKeyRef.Name}, from.SecretKeyRef.Key
	case from != nil && from.ConfigMapKeyRef != nil:
		return Source{"ConfigMap", from.ConfigMapKeyRef.Name}, from.ConfigMapKeyRef.Key
	}
	return Source{}, ""
}

// Sources returns the Secrets and ConfigMaps that the definitions name.
func (d Definitions) Sources() []Source {
	sources := d.ClusterSources()
	for _, definition := range d {
		sources = append(sources, DefinitionLayer(definition).sources()...)
		if definition.SecretRef != nil {
			sources = append(sources, Source{"Secret", definition.SecretRef.Name})
		}
		if definition.Decryption != nil {
			sources = append(sources, Source{"Secret", definition.Decryption.SecretRef.Name})
		}
	}
	return sources
}

func sourcesOf(declared fleetv1.Variables) []Source {
	var sources []Source
	for _, variable := range declared {
		if source, _ := SourceOf(variable); source.Name != "" {
			sources = append(sources, source)
		}
	}
	return sources
}

// SpokeSources returns the Secrets and ConfigMaps from which a Spoke reads values.
func SpokeSources(spoke *fleetv1.Spoke) []Source {
	sources := sourcesOf(spoke.Spec.Variables)
	for _, entry := range spoke.Spec.AddOns {
		sources = append(sources, EntryLayer(entry).sources()...)
	}
	if agent := spoke.Spec.Klusterlet; agent != nil && agent.ValuesFrom != nil {
		sources = append(sources, Source{"ConfigMap", agent.ValuesFrom.Name})
	}
	return sources
}
