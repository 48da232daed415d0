package release

import (
	"context"
	"crypto/rand"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Installation is a chart's objects as another tool has installed them. The release that adopts them keeps what the
// chart generated then, so that no password changes and no pod restarts.
type Installation struct {
	// Unchanged is true if that tool is known to have used the same chart version and values.
	Unchanged bool
}

// findInstalledValues returns the random values that the chart drew when it was installed, by their calls.
// With those, whatever the chart computes from a password comes out as it did then, at later upgrades too.
func (r chartRun) findInstalledValues(ctx context.Context) (map[string]string, error) {
	other := r.withNewSeed()
	var drawn []chart.RandomValue
	r.options.OnRandomValue = func(value chart.RandomValue) { drawn = append(drawn, value) }
	objects, _ := r.render(ctx) // The real rendering reports any failure.
	if len(drawn) == 0 {
		return nil, nil
	}
	others, _ := other.render(ctx)

	kept := map[string]string{}
	fields := r.differingFields(objects, others)
	for _, field := range fields {
		maps.Copy(kept, matchValues(field.decoded(field.rendered), field.decoded(field.live), drawn))
	}
	if err := checkAllFound(fields, drawn, kept); err != nil || len(kept) == 0 {
		return nil, err
	}
	return kept, nil
}

// minSecretLength is the least length of a random value that is not taken to occur in a text by chance.
const minSecretLength = 8

// checkAllFound refuses to replace a random value that the cluster has, unless that is in a label or an annotation.
func checkAllFound(fields []generatedField, drawn []chart.RandomValue, kept map[string]string) error {
	for _, field := range fields {
		text := field.decoded(field.rendered)
		isLost := func(value chart.RandomValue) bool {
			return kept[value.Call] == "" && len(value.Text) >= minSecretLength && strings.Contains(text, value.Text)
		}
		if !strings.Contains(field.path, "/metadata/") && slices.ContainsFunc(drawn, isLost) {
			return lifecycle.Stalled("GeneratedValueLost", "%s holds a value that the chart has generated, and "+
				"the text around it differs; use the chart's present version and values first, or set that value "+
				"yourself", field.object).CheckAfter(invalidChartRecheck)
		}
	}
	return nil
}

// matchValues returns what a live text has in the places of the random values of a rendered one, by their calls.
// If the texts differ elsewhere too, it goes by each value's own line.
func matchValues(rendered, live string, drawn []chart.RandomValue) map[string]string {
	if values := matchPattern(rendered, live, drawn, "(?s)"); values != nil {
		return values
	}

	values := map[string]string{}
	for line := range strings.SplitSeq(rendered, "\n") {
		maps.Copy(values, matchPattern(line, live, drawn, "(?m)"))
	}
	return values
}

// matchPattern returns nil unless the live text has exactly one match for the rendered one, with any other values.
func matchPattern(rendered, live string, drawn []chart.RandomValue, flags string) map[string]string {
	// A short value may occur within a longer one.
	drawn = slices.SortedStableFunc(slices.Values(drawn), func(a, b chart.RandomValue) int {
		return len(b.Text) - len(a.Text)
	})

	var calls []string
	pattern := flags + "^"
	start := 0
	for at := 0; at < len(rendered); at++ {
		i := slices.IndexFunc(drawn, func(value chart.RandomValue) bool {
			return value.Text != "" && strings.HasPrefix(rendered[at:], value.Text)
		})
		if i < 0 {
			continue
		}
		calls = append(calls, drawn[i].Call)
		pattern += regexp.QuoteMeta(rendered[start:at]) + "(.+?)"
		start = at + len(drawn[i].Text)
		at = start - 1
	}
	if len(calls) == 0 {
		return nil
	}

	expression, err := regexp.Compile(pattern + regexp.QuoteMeta(rendered[start:]) + "$")
	if err != nil {
		return nil // The text is not UTF-8.
	}
	matches := expression.FindAllStringSubmatch(live, 2)
	if len(matches) != 1 {
		return nil
	}

	values := map[string]string{}
	for i, call := range calls {
		values[call] = matches[0][i+1]
	}
	return values
}

// findInstalledFields returns the live values of the generated fields that the kept random values do not restore, such
// as a certificate or a password's hash. If the chart or its values may have changed, a change to such a field may be
// wanted, so only data that depends on the seed is kept.
func (r chartRun) findInstalledFields(ctx context.Context, objects []*unstructured.Unstructured) map[string]string {
	variation := r
	variation.options.Seed = rand.Text()

	var fields []generatedField
	if r.source.Installed.Unchanged {
		variation.options.Time = time.Time{}
		fields = r.differingFields(objects, variation.renderWithoutLookups(ctx))
	} else {
		others, _ := variation.render(ctx)
		again, _ := r.render(ctx)
		repeated := stringsByObject(again)
		fields = slices.DeleteFunc(r.differingFields(objects, others), func(field generatedField) bool {
			return !isData(field.path) || repeated[field.object][field.path] != field.rendered
		})
	}

	var kept map[string]string
	for _, field := range fields {
		if field.live != field.rendered {
			key := keptFieldKey(field.object, field.path, field.rendered)
			kept = lifecycle.Merge(kept, map[string]string{key: field.live})
		}
	}
	return kept
}

// differingFields returns the strings that differ between two renderings, and that the cluster has too.
func (r chartRun) differingFields(objects, others []*unstructured.Unstructured) []generatedField {
	otherStrings := stringsByObject(others)

	var fields []generatedField
	for _, object := range objects {
		id := render.IDOf(object)
		rendered := stringsOf(object.Object)
		maps.DeleteFunc(rendered, func(path, text string) bool {
			other, exists := otherStrings[id][path]
			return !exists || other == text
		})
		if len(rendered) == 0 {
			continue
		}

		live := r.liveStrings(object)
		for _, path := range slices.Sorted(maps.Keys(rendered)) {
			field := generatedField{object: id, path: path, rendered: rendered[path], live: live[path]}
			if field.live != "" {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// liveStrings returns the strings of an object on the cluster. A Secret has each value under stringData too.
func (r chartRun) liveStrings(object *unstructured.Unstructured) map[string]string {
	namespace := object.GetNamespace()
	if namespace == "" {
		namespace = r.options.Namespace
	}
	live, err := r.options.Lookup(object.GetAPIVersion(), object.GetKind(), namespace, object.GetName())
	if err != nil {
		r.engine.fatal = err
		return nil
	}

	texts := stringsOf(live)
	if render.IDOf(object).GroupKind() == render.SecretKind {
		data, _, _ := unstructured.NestedStringMap(live, "data")
		for key, encoded := range data {
			texts["/stringData/"+key] = decodeBase64(encoded)
		}
	}
	return texts
}
