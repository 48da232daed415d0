package applier

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// checkHookNames refuses a new release if somebody else's object has the name of one of the hooks that it will run.
func (p planner) checkHookNames(ctx context.Context, rendering release.Rendering) error {
	if rendering.Release.Key == p.inventory.Release.Key {
		return nil
	}
	before, after := rendering.Release.Events()
	var errs []error
	for _, event := range []chart.Event{before, after} {
		errs = append(errs, inParallel(rendering.HooksAt(event), func(hook *unstructured.Unstructured) error {
			return p.checkHookName(ctx, hook, event)
		}))
	}
	return lifecycle.WorstError(errs...)
}

func (p planner) checkHookName(ctx context.Context, hook *unstructured.Unstructured, event chart.Event) error {
	id := render.IDOf(hook)
	if id.Runs() && !p.runsPods || id.GroupKind() == render.NamespaceKind {
		return nil
	}
	resource, err := p.cluster.Resource(ctx, hook.GroupVersionKind())
	if errors.Is(err, remote.ErrNotServed) {
		return nil
	}
	if err != nil {
		return objectError(id, err)
	}
	found, err := p.cluster.Lookup(ctx, resource, id)
	live, exists := found[id]
	if !exists || live.Terminating || p.cluster.Owns(live) || p.isLeftoverHook(id, event, live) {
		return err
	}
	return p.hookNameTaken(id, event, live).CheckAfter(stalledRecheck)
}

// isLeftoverHook is true of an object that the chart's hook has left before the add-on adopted the release.
// An install hook never replaces a Secret, which may hold the password of the data that is being adopted.
func (t *target) isLeftoverHook(id render.ID, event chart.Event, live clustercache.Object) bool {
	isInstall := event == chart.PreInstall || event == chart.PostInstall
	if isInstall && id.GroupKind() == render.SecretKind {
		return false
	}
	return t.assignment.Adopt && live.HelmHook && live.Owner.HubID == ""
}

func (t *target) hookNameTaken(id render.ID, event chart.Event, live clustercache.Object) *lifecycle.Error {
	advice := ""
	switch {
	case !live.HelmHook, live.Owner.HubID != "":
	case t.assignment.Adopt:
		advice = "; remove it, or give the add-on the name and the namespace of the Helm release that made it"
	default:
		advice = "; remove it, or set adopt: true to replace it"
	}
	return lifecycle.Stalled("AlreadyExists", "the %s hook %s cannot run: that name belongs to %s%s",
		event, id, describeOwner(live, t.cluster.HubID), advice)
}

// makeWayFor deletes the object that an earlier run has left of a hook which is no Job or Pod, if the hook's policy
// says so. It reports whether the object is gone. Otherwise the hook is applied over it.
func (h hookRunner) makeWayFor(
	ctx context.Context, resource remote.Resource, hook, existing *unstructured.Unstructured,
) (bool, error) {
	id := render.IDOf(hook)
	settings, _ := chart.HookOf(hook)
	if isContainer(id) || isSameRun(hook, existing) {
		return false, nil
	}

	entry := h.inventory.Entries[id]
	entry.ID = id
	entry.UID = existing.GetUID() // This makes a leftover of Helm's count as the add-on's own.
	found, err := h.deleter.inspector.inspect(ctx, resource, entry, nil)
	switch {
	case err != nil, found.live == nil:
		return err == nil, err
	case found.Terminating:
		return false, h.deleter.waitUntilGone(found.live)
	case !isReplacedByHook(plan.Decide(found.Object, fleetv1.DeletionDelete), settings):
		return false, nil
	}
	return true, h.deleter.deleteObject(ctx, resource, found)
}

// isReplacedByHook follows Helm, except that an object which holds data is only deleted if the chart says so.
func isReplacedByHook(decided plan.Decision, settings chart.Hook) bool {
	byDefault := !settings.HasPolicy && !decided.Guarded
	return decided.Action == plan.Delete && (settings.DeleteBeforeCreation || byDefault)
}

func isSameRun(hook, existing *unstructured.Unstructured) bool {
	return existing.GetAnnotations()[release.RunAnnotation] == hook.GetAnnotations()[release.RunAnnotation]
}
