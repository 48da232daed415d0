package template

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

// Values returns a chart's values as a YAML document, each with a comment that says where it was set. They include the
// defaults in the chart's own values.yaml. A null, which takes a default away, is shown as it is.
func Values(addOn diff.DesiredAddOn, set manifest.Set) (string, error) {
	if !addOn.Content.Chart {
		return heading(addOn) + "# It is not a chart, and has no values.\n", nil
	}

	origins, err := originsOf(addOn, set)
	if err != nil {
		return "", err
	}
	given, err := givenValues(addOn.Wanted, addOn.Cluster)
	if err != nil {
		return "", err
	}

	p := &printer{origins: origins, masker: revision.Masker(addOn.Content.Values)}
	p.WriteString(heading(addOn))
	p.mapping(helmvalues.Merge(origins[0].values, given), nil)
	return p.String(), nil
}

// givenValues returns the merged values that a chart is given on a cluster, without its own defaults.
func givenValues(addOn applier.Wanted, cluster string) (map[string]any, error) {
	target := render.Target{
		Cluster:          cluster,
		InstallNamespace: addOn.Assignment.InstallNamespace,
		Variables:        addOn.Content.Values.Texts(),
	}
	return release.Chart{Name: addOn.Name, Content: addOn.Content, Target: target}.Values()
}

type printer struct {
	strings.Builder

	origins []origin
	masker  *strings.Replacer
}

// mapping writes one line for each value that is not a mapping. A list is one value, since Helm never merges lists.
func (p *printer) mapping(values map[string]any, parent []string) {
	indent := strings.Repeat("  ", len(parent))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clip(parent), key)
		shownKey := scalar(p.masker.Replace(key))
		if child, _ := values[key].(map[string]any); len(child) > 0 {
			fmt.Fprintf(p, "%s%s:\n", indent, shownKey)
			p.mapping(child, path)
			continue
		}

		shown, comment := p.describe(path, values[key])
		fmt.Fprintf(p, "%s%s: %s  # %s\n", indent, shownKey, shown, status.Printable(comment))
	}
}

// describe returns the value at a path as it is shown, and where it was set.
func (p *printer) describe(path []string, value any) (shown, place string) {
	from, setPath := lastToSet(p.origins, path)
	shown = revision.Masked
	if !from.secret {
		shown = p.flow(value)
	}
	place = from.place(setPath)
	if variable, ok := value.(chart.Variable); ok {
		place += ", variable " + variable.Name
	}
	return shown, place
}

// flow writes a value on one line.
func (p *printer) flow(value any) string {
	if text, ok := p.plain(value).(string); ok {
		return scalar(text)
	}
	return asJSON(p.plain(value))
}

// plain returns a value with its variables replaced and its secrets masked.
func (p *printer) plain(value any) any {
	switch value := value.(type) {
	case chart.Variable:
		if value.Type != fleetv1.VariableString {
			return json.RawMessage(value.Text)
		}
		return p.masker.Replace(value.Text)
	case string:
		return p.masker.Replace(value)
	case map[string]any:
		fields := map[string]any{}
		for key, child := range value {
			fields[p.masker.Replace(key)] = p.plain(child)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = p.plain(item)
		}
		return items
	}
	return value
}

// scalar quotes a string only if YAML needs that.
func scalar(text string) string {
	encoded, _ := yaml.Marshal(text)
	if string(encoded) == text+"\n" {
		return text
	}
	return asJSON(text)
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The values were read from JSON.
	return strings.TrimSpace(text.String())
}
