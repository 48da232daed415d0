package release

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// overLimitRecheck is long, since each attempt at such a chart uses all the time or memory that it is allowed.
const overLimitRecheck = 10 * time.Minute

// engine renders all variations of one release. A variation's error is often ignored, since it only tells something
// about the chart. An interruption or an exceeded limit tells nothing, and so fails this and all later variations.
type engine struct {
	fatal error
	// missingAPIs are those that the last rendering asked for in vain.
	missingAPIs []string
}

func (e *engine) render(
	ctx context.Context, stored *bundle.Bundle, options chart.Release,
) ([]*unstructured.Unstructured, error) {
	if e.fatal != nil {
		return nil, e.fatal
	}
	options.OnMissingAPIs = func(apis []string) { e.missingAPIs = apis }
	objects, err := chart.RenderBundle(ctx, stored, options)
	switch {
	case errors.Is(err, chart.ErrInterrupted):
		e.fatal = err
	case errors.As(err, new(*chart.LimitError)):
		e.fatal = invalidChart(err).CheckAfter(overLimitRecheck)
	}
	return objects, err
}

// chartRun is one way to render a chart. Its methods render changed copies of it, to find out what the chart's
// objects depend on.
type chartRun struct {
	source  Chart
	options chart.Release
	engine  *engine
}

func newChartRun(source Chart, state State) chartRun {
	source.Cluster.Version = state.versionToRender(source.Cluster.Version)
	return chartRun{
		source: source,
		engine: &engine{},
		options: chart.Release{
			Name:       source.HelmRelease().Name,
			Namespace:  source.HelmRelease().Namespace,
			Number:     state.Number,
			Upgrade:    state.Upgrade,
			Seed:       state.Seed,
			KeptValues: state.KeptValues,
			Time:       time.Unix(state.Time, 0),
			Cluster:    source.Cluster,
		},
	}
}

func (r chartRun) render(ctx context.Context) ([]*unstructured.Unstructured, error) {
	var err error
	r.options.Values, err = r.source.Values()
	if err != nil {
		return nil, err
	}
	return r.engine.render(ctx, r.source.Content.Bundle, r.options)
}

// onEmptyCluster returns a run whose lookups find nothing.
func (r chartRun) onEmptyCluster() chartRun {
	r.options.Lookup = nil
	return r
}

// renderWithoutLookups renders the chart on an empty cluster, unless it requires a lookup to succeed.
func (r chartRun) renderWithoutLookups(ctx context.Context) []*unstructured.Unstructured {
	objects, err := r.onEmptyCluster().render(ctx)
	if err != nil {
		objects, _ = r.render(ctx) // The real rendering reports any failure.
	}
	return objects
}

// withNewSeed returns a run in which every random value is another.
func (r chartRun) withNewSeed() chartRun {
	r.options.Seed = rand.Text()
	r.options.KeptValues = nil
	return r
}

// looksUpGeneratedValues reports whether the chart draws fewer random values than it would on an empty cluster.
func (r chartRun) looksUpGeneratedValues(ctx context.Context) bool {
	return r.onEmptyCluster().countRandomValues(ctx) > r.countRandomValues(ctx)
}

func (r chartRun) countRandomValues(ctx context.Context) int {
	count := 0
	r.options.OnRandomValue = func(chart.RandomValue) { count++ }
	_, _ = r.render(ctx) // The real rendering reports any failure.
	return count
}

// generatedObjects returns copies of the objects that would differ with another seed, or on an empty cluster.
func (r chartRun) generatedObjects(
	ctx context.Context, objects []*unstructured.Unstructured,
) []*unstructured.Unstructured {
	others := r.withNewSeed().renderWithoutLookups(ctx)

	var generated []*unstructured.Unstructured
	for _, object := range objects {
		unchanged := slices.ContainsFunc(others, func(other *unstructured.Unstructured) bool {
			return other.GetName() == object.GetName() && reflect.DeepEqual(other, object)
		})
		if !unchanged {
			generated = append(generated, object.DeepCopy())
		}
	}
	r.renewRandomJobs(ctx, generated)
	return generated
}

// checkStructure refuses a variable's value that a template writes without quotes, and that YAML then parses as more
// than a string.
func (r chartRun) checkStructure(ctx context.Context, objects []*unstructured.Unstructured) error {
	values := r.source.Target.Variables
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := values[name]
		harmless := chart.WithoutTemplateSyntax(text)
		if !r.source.Content.Uses(name) || harmless == text {
			continue
		}

		variation := r
		variation.source.Target.Variables = lifecycle.Merge(values, map[string]string{name: harmless})
		expected, err := variation.render(ctx)
		// A chart that refuses the harmless text has examined the value, and so parses it on purpose.
		if err == nil && !chart.StaysText(text, objects, expected) {
			return lifecycle.Stalled("InvalidValue", "the value of variable %s would change the structure of the "+
				"chart's objects, since the chart does not quote it", name)
		}
	}
	return nil
}
