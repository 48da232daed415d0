package template

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

// earlierDefinition is the origin of a value whose definition has changed since, and is no longer on the hub.
const earlierDefinition = "an earlier definition"

// Value is a chart's value or a variable, as a cluster has it. A secret one is masked.
type Value struct {
	Name, Text string
	// Origin says where in the add-on's definition it is set.
	Origin string
	// IsDefault is true if the value is the chart's own.
	IsDefault bool
}

// InstalledValues is Values for an add-on on a hub, which has the fields of the files and not their lines.
func InstalledValues(installed diff.Installed) ([]Value, error) {
	if !installed.Content.Chart {
		return nil, nil
	}
	masker := revision.Masker(installed.Content.Values)
	defaults, err := defaultsOf(installed.Content)
	if err != nil {
		return nil, err
	}
	given, err := givenValues(installed.Wanted, installed.Cluster)
	if err != nil {
		return nil, errors.New(masker.Replace(err.Error()))
	}

	p := &printer{origins: storedOrigins(installed, defaults), masker: masker}
	return p.flatten(helmvalues.Merge(p.origins[0].values, given), nil), nil
}

func (p *printer) flatten(values map[string]any, parent []string) []Value {
	var all []Value
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clip(parent), key)
		if child, _ := values[key].(map[string]any); len(child) > 0 {
			all = append(all, p.flatten(child, path)...)
			continue
		}
		text, place := p.describe(path, values[key])
		name := p.masker.Replace(strings.Join(path, "."))
		all = append(all, Value{Name: name, Text: text, Origin: place, IsDefault: place == defaultsName})
	}
	return all
}

// storedOrigins returns the layers that the hub has stored, starting with the chart's defaults.
func storedOrigins(installed diff.Installed, defaults []byte) []origin {
	layers := installed.Content.Values.Files
	if own := installed.Content.Values.Chart; own != nil {
		layers = slices.Insert(slices.Clone(layers), 0, revision.ValuesFile{Values: own})
	}
	names := layerNames(installed.Desired)
	if len(names) != len(layers) {
		names = slices.Repeat([]string{earlierDefinition}, len(layers))
	}

	origins := []origin{named(defaultsName, revision.ValuesFile{Values: defaults})}
	for i, layer := range layers {
		origins = append(origins, named(names[i], layer))
	}
	return origins
}

func named(name string, layer revision.ValuesFile) origin {
	values, _ := helmvalues.Parse(layer.Values) // It was parsed before it was stored.
	return origin{values: values, secret: layer.Secret, place: func([]string) string { return name }}
}

// namedLayer is a definition, one of its overrides, or a spoke's entry.
type namedLayer struct {
	addon.Layer
	name string
}

// layersOf returns the layers of an add-on, the weakest first. It returns none for nil.
func layersOf(wanted *desired.AddOn) []namedLayer {
	if wanted == nil {
		return nil
	}
	layers := []namedLayer{{addon.DefinitionLayer(wanted.Definition), "the add-on"}}
	for _, layer := range wanted.Layers {
		name := "the spoke's entry"
		if layer.InHub {
			selector := metav1.FormatLabelSelector(wanted.Definition.Overrides[layer.Override].ClusterSelector)
			name = fmt.Sprintf("overrides[%d] (%s)", layer.Override, selector)
		}
		layers = append(layers, namedLayer{layer.Layer, name})
	}
	return layers
}

// layerNames names the layers of values in the order in which a revision stores them.
func layerNames(wanted *desired.AddOn) []string {
	var names []string
	for _, layer := range layersOf(wanted) {
		settings := layer.Chart()
		for i := range settings.ValuesFiles {
			names = append(names, fmt.Sprintf("valuesFiles[%d] of %s", i, layer.name))
		}
		for _, from := range settings.ValuesFrom {
			holder, _ := addon.SourceOfValues(from)
			names = append(names, fmt.Sprintf("%s %s, in valuesFrom of %s", holder.Kind, holder.Name, layer.name))
		}
		if settings.Values != nil {
			names = append(names, "values of "+layer.name)
		}
	}
	return names
}

// InstalledVariables returns the variables that an add-on has on a cluster.
func InstalledVariables(installed diff.Installed) []Value {
	stored := installed.Content.Values.Variables
	masker := revision.Masker(installed.Content.Values)
	origins := variableOrigins(installed.Desired)

	var all []Value
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		value := Value{Name: name, Text: masker.Replace(stored[name].Text), Origin: origins[name]}
		if stored[name].Secret {
			value.Text = revision.Masked
		}
		if value.Origin == "" {
			value.Origin = earlierDefinition
		}
		all = append(all, value)
	}
	return all
}

// variableOrigins says, by name, where the strongest declaration of each variable is.
func variableOrigins(wanted *desired.AddOn) map[string]string {
	layers := layersOf(wanted)
	if wanted != nil {
		// These hold the entry's variables too, which the last layer then names again.
		ofSpoke := namedLayer{addon.Layer{Variables: wanted.Variables}, "the spoke"}
		layers = slices.Insert(layers, len(layers)-1, ofSpoke)
	}

	origins := map[string]string{}
	for _, layer := range layers {
		for _, variable := range layer.Variables {
			origins[variable.Name] = layer.name + sourceOf(variable)
		}
	}
	return origins
}

func sourceOf(variable fleetv1.Variable) string {
	if label := addon.LabelOf(variable); label != "" {
		return ", from the label " + label
	}
	if holder, _ := addon.SourceOf(variable); holder.Name != "" {
		return ", from " + holder.Kind + " " + holder.Name
	}
	return ""
}
