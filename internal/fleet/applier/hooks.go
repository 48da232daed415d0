package applier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// deleteHookRetry is the least time from the start of a failed delete hook to its next run.
const deleteHookRetry = 10 * time.Second

// hookFailedError means that a hook's Job or Pod has run, and failed.
type hookFailedError struct {
	message string
	created time.Time
	// delete deletes the Job or Pod.
	delete func() error
}

func (e *hookFailedError) Error() string { return e.message }

// hookRunner runs hooks. Each hook joins the inventory, and so is removed with the rest of the add-on.
type hookRunner struct {
	*target
	inventory workingInventory
	deleter   deleter
	report    reporter
}

// runDeleteHooks runs hooks one after the other, and returns nil once all have succeeded.
// pending is one of the inventory's lists of hooks, from which each hook is removed when it has succeeded.
func (h hookRunner) runDeleteHooks(
	ctx context.Context, pending *[]*unstructured.Unstructured, event chart.Event,
) error {
	for len(*pending) > 0 {
		err := h.run(ctx, (*pending)[0], event)
		if failure, ok := errors.AsType[*hookFailedError](err); ok {
			return retryDeleteHook(failure)
		}
		if err != nil {
			return err
		}

		// Save at once, so that a crash does not run the hook again.
		*pending = slices.Clone((*pending)[1:])
		if err := h.inventory.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

// retryDeleteHook deletes a failed hook once its retry is due, so that the next reconcile starts it again.
func retryDeleteHook(failure *hookFailedError) error {
	if time.Since(failure.created) > deleteHookRetry {
		if err := failure.delete(); err != nil {
			return err
		}
	}
	return lifecycle.Retrying("HookFailed", "%v; it will run again, unless %s", failure, ForceAdvice).
		CheckAfter(time.Second)
}

// run returns nil once a Job or Pod has succeeded, or once any other kind of hook has been applied.
func (h hookRunner) run(ctx context.Context, hook *unstructured.Unstructured, event chart.Event) error {
	id := render.IDOf(hook)
	if id.Runs() && !h.runsPods {
		message := fmt.Sprintf("is a %s hook, and was not run: the cluster has no nodes", event)
		h.report.event(id, corev1.EventTypeWarning, "HookSkipped", message)
		return nil
	}

	resource, err := h.cluster.Resource(ctx, hook.GroupVersionKind())
	if err != nil {
		return objectError(id, err)
	}
	existing, err := h.cluster.Client(resource, id.Namespace).Get(ctx, id.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return h.start(ctx, resource, hook, event, false)
	}
	if err != nil {
		return objectError(id, err)
	}
	return h.resume(ctx, resource, hook, existing, event)
}

// resume is run for a hook whose object exists.
func (h hookRunner) resume(
	ctx context.Context, resource remote.Resource, hook, existing *unstructured.Unstructured, event chart.Event,
) error {
	id := render.IDOf(hook)
	live := clustercache.Summarize(existing)
	deleteExisting := func() error { return deleteByUID(ctx, h.cluster, resource, id, live.UID) }
	leftover := h.isLeftoverHook(id, event, live)

	switch {
	case !h.cluster.Owns(live) && id.GroupKind() == render.NamespaceKind:
		return nil
	case !leftover && (!h.cluster.Owns(live) || h.belongsToOtherAddOn(id, live)):
		return h.hookNameTaken(id, event, live).CheckAfter(h.pollInterval())
	case !id.Runs():
		gone, err := h.makeWayFor(ctx, resource, hook, existing)
		if err != nil {
			return err
		}
		return h.start(ctx, resource, hook, event, !gone && (leftover || live.Adopted))
	case leftover, !isSameRun(hook, existing):
		// The object is left from an earlier event or attempt.
		if err := deleteExisting(); err != nil {
			return err
		}
	case live.Health.Finished:
		return nil
	case live.Health.Failed:
		return &hookFailedError{
			message: h.describeFailure(ctx, existing, event, live.Health.Problem),
			created: existing.GetCreationTimestamp().Time,
			delete:  deleteExisting,
		}
	default:
		return h.waitFor(id, event, h.explainRunning(ctx, id, live))
	}
	return h.waitFor(id, event, "")
}

// explainRunning says why a hook's pod is not making progress, or returns "".
func (h hookRunner) explainRunning(ctx context.Context, id render.ID, live clustercache.Object) string {
	if !h.hasNodes {
		return awaitingNodes
	}

	diagnosis := h.diagnose(ctx, []unhealthyObject{{id: id, uid: live.UID, status: live.Health}})
	if diagnosis.Object != id || !diagnosis.Cause.Definite {
		return ""
	}
	return diagnosis.Cause.Text
}

func (h hookRunner) describeFailure(
	ctx context.Context, failed *unstructured.Unstructured, event chart.Event, problem string,
) string {
	message := fmt.Sprintf("the %s hook %s %s", event, render.IDOf(failed), problem)
	if event == chart.PreDelete || event == chart.PostDelete {
		return message // These come from the inventory, and may print secret values that the hub can no longer mask.
	}
	log := h.hookLog(ctx, failed)
	if log != "" {
		message += " (its log ends: " + log + ")"
	}
	return message
}

// belongsToOtherAddOn is false of a hook that this add-on has inherited from its former name.
func (h hookRunner) belongsToOtherAddOn(id render.ID, live clustercache.Object) bool {
	owner := live.Owner.Name
	return owner != h.addOn.Name && h.cluster.Claims.Has(owner, id) && !h.inventory.Entries[id].IsHook()
}

// start applies a hook. adopted is true if that updates an object which Slipway did not create.
func (h hookRunner) start(
	ctx context.Context, resource remote.Resource, hook *unstructured.Unstructured, event chart.Event, adopted bool,
) error {
	id := render.IDOf(hook)
	h.inventory.Entries[id] = inventory.Entry{ID: id, Version: resource.Version, Hash: inventory.HookHash}
	if err := h.inventory.save(ctx); err != nil {
		return err
	}

	changes := applyPlan{entries: inventory.Entries{id: {Adopted: adopted}}}
	object := h.objectToApply(change{Object: render.Object{ID: id, Unstructured: hook}}, changes)
	if id.Runs() {
		// A Job that deleted itself before Slipway saw it succeed would run again and again.
		unstructured.RemoveNestedField(object.Object, "spec", "ttlSecondsAfterFinished")
	}
	if _, err := h.cluster.Apply(ctx, resource, object); err != nil {
		return classifyApplyError(ctx, h.cluster, resource, object, err)
	}
	if !id.Runs() {
		return nil
	}
	return h.waitFor(id, event, "")
}

func (h hookRunner) waitFor(id render.ID, event chart.Event, cause string) error {
	message := fmt.Sprintf("waiting for the %s hook %s to finish", event, id)
	if cause != "" {
		message += "; " + cause
	}
	return lifecycle.Waiting("HookRunning", "%s", message).CheckAfter(h.pollInterval())
}
