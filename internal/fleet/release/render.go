package release

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// invalidChartRecheck is how soon a chart that cannot be rendered is tried again. Its lookups may succeed by then.
const invalidChartRecheck = 30 * time.Second

// Rendering is what a revision puts on one cluster.
type Rendering struct {
	render.Result
	// Release is zero unless the revision is a chart.
	Release State
}

// RenderManifests renders a revision that is not a chart.
func RenderManifests(content revision.Content, target render.Target) (Rendering, error) {
	objects, err := content.Bundle.Objects()
	if err != nil {
		return Rendering{}, err
	}
	result, err := renderObjects(objects, target)
	if err != nil {
		return Rendering{}, err
	}
	result, err = customize(result, content.Values, target, true)
	return Rendering{Result: result}, err
}

func renderObjects(objects []*unstructured.Unstructured, target render.Target) (render.Result, error) {
	result, err := render.Render(objects, target)
	if errors.As(err, new(*render.InvalidError)) {
		err = lifecycle.Stalled("InvalidBundle", "%v", err)
	}
	return result, err
}

// customize applies the patches and the mirrors. If complete is false, the result may lack objects to patch.
func customize(
	result render.Result, values revision.Values, target render.Target, complete bool,
) (render.Result, error) {
	changes := render.Customization{Patches: values.Patches, Registries: values.Registries, AllowUnmatched: !complete}
	result, err := result.Customize(changes, target)
	if errors.As(err, new(*render.InvalidError)) {
		err = lifecycle.Stalled("InvalidPatch", "%v", err)
	}
	return result, err
}

// Chart is a revision that is a chart, and where it is to be installed.
type Chart struct {
	// Name is the add-on's name, which is the release's unless the values name another.
	Name    string
	Content revision.Content
	Target  render.Target
	Cluster chart.Cluster
	// Installed is set if the cluster has the chart's objects from another tool.
	Installed *Installation
}

// HelmRelease returns the namespace and the name that the chart sees.
func (c Chart) HelmRelease() types.NamespacedName {
	return types.NamespacedName{
		Namespace: cmp.Or(c.Target.InstallNamespace, addon.DefaultNamespace),
		Name:      cmp.Or(c.Content.Values.ReleaseName, c.Name),
	}
}

// Values returns the chart's values, with the target's variables filled in.
func (c Chart) Values() (map[string]any, error) {
	for _, name := range slices.Sorted(maps.Keys(c.Target.Variables)) {
		if c.Content.Uses(name) && strings.Contains(c.Target.Variables[name], "{{") {
			return nil, lifecycle.Stalled("InvalidValue",
				"the value of variable %s holds {{, which a chart may run as a template", name)
		}
	}

	values, err := c.Content.Values.ChartValues()
	if err != nil {
		return nil, err
	}
	if err := c.Target.Values(values, c.Content.Values.Types()); err != nil {
		return nil, lifecycle.Stalled("InvalidValue", "in its values, %v", err)
	}
	return values, nil
}

// Render renders the chart as the given release. For a new release it also checks that the variables stay plain text,
// and records in the result which objects the chart has and which of them it generates.
func (c Chart) Render(ctx context.Context, state State, isNew bool) (Rendering, error) {
	run := newChartRun(c, state)
	state, err := run.chooseRandomValues(ctx, state, isNew)
	if err != nil {
		return Rendering{}, err
	}
	run.options.Seed = state.Seed
	run.options.KeptValues = state.KeptValues

	objects, err := run.render(ctx)
	if run.engine.fatal != nil {
		return Rendering{}, run.engine.fatal
	}
	if err != nil {
		return Rendering{}, invalidChart(err).CheckAfter(invalidChartRecheck)
	}

	state, objects = run.followAPIs(ctx, state, objects, isNew)
	if isNew {
		if err := run.checkStructure(ctx, objects); err != nil {
			return Rendering{}, err
		}
	}
	if c.Installed != nil {
		state.KeptFields = run.findInstalledFields(ctx, objects)
	}
	restoreFields(objects, state.KeptFields)
	if isNew {
		state.Generated = run.generatedObjects(ctx, objects)
		state.Objects = objectNames(objects)
	}
	if run.engine.fatal != nil {
		return Rendering{}, run.engine.fatal
	}
	return c.finish(state.restoreFirstRendering(objects), state, isNew)
}

// chooseRandomValues returns the state with the seed and the kept values that a release is to have.
func (r chartRun) chooseRandomValues(ctx context.Context, state State, isNew bool) (State, error) {
	var err error
	switch {
	case r.source.Installed != nil:
		state.KeptValues, err = r.findInstalledValues(ctx)
	case isNew && state.Number > 1 && r.looksUpGeneratedValues(ctx):
		// With the old seed, a new password would get the random value of one that is now looked up.
		state.Seed = rand.Text()
		state.KeptValues = nil
		state.KeptFields = nil
	}
	return state, err
}

// finish turns the chart's objects into those that the cluster gets. The state holds generated objects as the chart
// made them, so that each rendering patches them once.
func (c Chart) finish(objects []*unstructured.Unstructured, state State, isNew bool) (Rendering, error) {
	target := c.Target
	target.Chart = true
	target.Variables = nil
	result, err := renderObjects(objects, target)
	if err != nil {
		return Rendering{}, err
	}

	result.HelmRelease = c.HelmRelease().String()

	target.Variables = c.Target.Variables
	result, err = customize(result, c.Content.Values, target, isNew)
	if err != nil {
		return Rendering{}, err
	}

	// An object that a patch deletes must not count as one of the release's, or it would never be pruned.
	if isNew && len(c.Content.Values.Patches) > 0 {
		var kept []*unstructured.Unstructured
		for _, object := range slices.Concat(result.Objects, result.Hooks, result.ChartHooks) {
			kept = append(kept, object.Unstructured)
		}
		state.Objects = objectNames(kept)
	}
	return Rendering{Result: result, Release: state}, nil
}

func invalidChart(cause error) *lifecycle.Error {
	return lifecycle.Stalled("InvalidChart", "the chart cannot be rendered: %v", cause)
}

// restoreFirstRendering undoes the effect of changes on the cluster since the release was first rendered,
// such as that a lookup now finds the chart's own Secret.
func (s State) restoreFirstRendering(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return !s.Has(render.IDOf(object))
	})
	for _, generated := range s.Generated {
		i := slices.IndexFunc(objects, func(object *unstructured.Unstructured) bool {
			return sameObject(generated, object)
		})
		if i >= 0 {
			objects[i] = generated.DeepCopy()
		} else {
			objects = append(objects, generated.DeepCopy())
		}
	}
	return objects
}

// sameObject also compares hook events, since a chart may have an object of one name for several events.
func sameObject(a, b *unstructured.Unstructured) bool {
	hookA, _ := chart.HookOf(a)
	hookB, _ := chart.HookOf(b)
	return render.IDOf(a) == render.IDOf(b) && slices.Equal(hookA.Events, hookB.Events)
}
