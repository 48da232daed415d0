package release

import (
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// NumberAnnotation holds the release's number in the pod template of a Job that is to run at every upgrade.
const NumberAnnotation = "slipway.dev/release"

// renewRandomJobs changes each Job that has a random name, so that an upgrade replaces it. A chart names a Job so to
// have it run at every upgrade, and the release's seed would keep that name the same.
func (r chartRun) renewRandomJobs(ctx context.Context, generated []*unstructured.Unstructured) {
	isJob := func(object *unstructured.Unstructured) bool {
		return render.IDOf(object).GroupKind() == render.JobKind && !chart.IsHook(object)
	}
	if r.options.Number <= 1 || !slices.ContainsFunc(generated, isJob) {
		return
	}
	others, err := r.withNewSeed().render(ctx)
	if err != nil {
		return
	}

	names := objectNames(others)
	for _, object := range generated {
		if !isJob(object) || slices.Contains(names, ObjectName(render.IDOf(object))) {
			continue
		}
		// A chart may leave a null where the metadata or the annotations would be.
		fields := object.Object
		for _, name := range []string{"spec", "template", "metadata", "annotations"} {
			if fields[name] == nil {
				fields[name] = map[string]any{}
			}
			fields, _ = fields[name].(map[string]any)
			if fields == nil {
				break
			}
		}
		if fields != nil {
			fields[NumberAnnotation] = strconv.Itoa(r.options.Number)
		}
	}
}
