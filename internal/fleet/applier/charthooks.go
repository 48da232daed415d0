package applier

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/unstructuredmeta"
)

// chartHooks runs a chart's install and upgrade hooks, once for each release.
type chartHooks struct {
	*target
	inventory workingInventory
	runner    hookRunner
	writer    objectWriter
	deleter   deleter
}

// around calls apply between the release's hooks. As in Helm, the hooks after it do not wait for health.
func (c chartHooks) around(
	ctx context.Context, rendering release.Rendering, changes applyPlan, apply func() error,
) error {
	if rendering.Release.Key == "" {
		return apply() // The add-on is not a chart.
	}
	if c.runsPods {
		c.inventory.Release = c.inventory.Release.WithSkippedHooksDue()
	}

	before, after := rendering.Release.Events()
	if !c.inventory.Release.EventDone(before) && len(rendering.HooksAt(before)) > 0 {
		// The hooks need their namespaces and CRDs.
		containers := changes.only(func(planned change) bool { return isContainer(planned.ID) })
		err := c.writer.apply(ctx, containers)
		leftToHooks := c.inventory.RepeatDryRun && lifecycle.IsStalled(err)
		if err != nil && !leftToHooks {
			return err
		}
	}
	if err := c.runEvent(ctx, rendering, before); err != nil {
		return err
	}
	if err := apply(); err != nil {
		return err
	}
	return c.runEvent(ctx, rendering, after)
}

// runEvent returns nil once an event's hooks have all succeeded, and have been cleaned up.
func (c chartHooks) runEvent(ctx context.Context, rendering release.Rendering, event chart.Event) error {
	if c.inventory.Release.EventDone(event) {
		return nil
	}

	hooks := rendering.HooksAt(event)
	for _, hook := range hooks {
		id := render.IDOf(hook)
		if !c.inventory.Release.HookDone(event, id) {
			if err := c.runHook(ctx, hook, event); err != nil {
				return err
			}
			skipped := id.Runs() && !c.runsPods
			c.inventory.Release = c.inventory.Release.WithHookDone(event, id, skipped)
		}
	}

	if err := c.cleanUp(ctx, hooks); err != nil {
		return err
	}
	c.inventory.Release = c.inventory.Release.WithEventDone(event)
	return nil
}

// cleanUp deletes the hooks with a hook-succeeded policy, and gives the other Jobs the TTL that start has held back.
func (c chartHooks) cleanUp(ctx context.Context, succeeded []*unstructured.Unstructured) error {
	toDelete := inventory.Entries{}
	var toExpire []*unstructured.Unstructured
	for _, hook := range succeeded {
		id := render.IDOf(hook)
		entry := c.inventory.Entries[id]
		settings, _ := chart.HookOf(hook)
		_, hasTTL := ttlOf(hook)
		switch {
		case !entry.IsHook(), id.GroupKind() == render.CRDKind:
		case settings.DeleteOnSuccess:
			toDelete[id] = entry
		case hasTTL:
			toExpire = append(toExpire, hook)
		}
	}
	if len(toDelete)+len(toExpire) == 0 {
		return nil
	}

	// Save first, or a crash would make a deleted hook run again.
	if err := c.inventory.save(ctx); err != nil {
		return err
	}
	for _, job := range toExpire {
		if err := c.setTTL(ctx, job); err != nil {
			return objectError(render.IDOf(job), err)
		}
	}
	if len(toDelete) == 0 {
		return nil
	}
	return c.deleter.remove(ctx, toDelete, deleteOptions{policy: fleetv1.DeletionDelete})
}

func ttlOf(hook *unstructured.Unstructured) (seconds int64, found bool) {
	seconds, found, _ = unstructured.NestedInt64(hook.Object, "spec", "ttlSecondsAfterFinished")
	return seconds, found && render.IDOf(hook).GroupKind() == render.JobKind
}

// setTTL sends a merge patch, since applying a Job that has expired already would run it again.
func (c chartHooks) setTTL(ctx context.Context, job *unstructured.Unstructured) error {
	resource, err := c.cluster.Resource(ctx, job.GroupVersionKind())
	if err != nil {
		return err
	}
	seconds, _ := ttlOf(job)
	patch := fmt.Appendf(nil, `{"spec": {"ttlSecondsAfterFinished": %d}}`, seconds)

	jobs := c.cluster.Client(resource, job.GetNamespace())
	_, err = jobs.Patch(ctx, job.GetName(), types.MergePatchType, patch, clustercache.PatchOptions())
	return client.IgnoreNotFound(err)
}

// runHook does not repeat a failed hook, which may be a migration, until somebody asks for a retry.
func (c chartHooks) runHook(ctx context.Context, hook *unstructured.Unstructured, event chart.Event) error {
	state := &c.inventory.Release
	request := c.reconcileRequest()
	if state.Failure != "" {
		// The Spoke copies its own request, however old, to a failing add-on. That does not count as a retry.
		if request == state.FailedUnder || request == state.FailedUnderSpoke {
			return c.stalledByFailure()
		}
		// A new attempt changes the run annotation, and so replaces the failed object.
		state.Failure = ""
		state.Attempt++
	}

	run := fmt.Sprintf("%s-%d-%d", hook.GetAnnotations()[release.RunAnnotation], state.Number, state.Attempt)
	unstructuredmeta.AddAnnotations(hook, map[string]string{release.RunAnnotation: run})
	err := c.runner.run(ctx, hook, event)
	failure, failed := errors.AsType[*hookFailedError](err)
	if !failed {
		return err
	}

	state.Failure = failure.Error()
	state.FailedUnder = request
	state.FailedUnderSpoke = c.spoke.Annotations[objectmeta.ReconcileRequest]
	if settings, _ := chart.HookOf(hook); settings.DeleteOnFailure {
		if err := c.inventory.save(ctx); err != nil {
			return err
		}
		if err := failure.delete(); err != nil {
			return err
		}
	}
	return c.stalledByFailure()
}

func (c chartHooks) stalledByFailure() error {
	return lifecycle.Stalled("HookFailed",
		"%s; `slipway retry %s` runs it again", c.inventory.Release.Failure, c.addOn.Name)
}
