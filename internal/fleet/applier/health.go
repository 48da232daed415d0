package applier

import (
	"context"
	"slices"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/health"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const awaitingNodes = "the cluster has no nodes yet; if it is not going to get any, set noNodes: true on its spoke"

// Health returns the health of an add-on after a successful Sync, and records the add-on's namespace in its status.
// The error is nil if all objects are healthy.
func (r *Run) Health(ctx context.Context) (lifecycle.Outcome, error) {
	addon.SetNamespace(r.addOn, r.inventory.Namespace)

	roleID := r.agentRoleID()
	applied := filter(r.inventory.Entries.Sorted(), func(entry inventory.Entry) bool {
		return entry.IsApplied() && entry.ID != roleID
	})
	isWorkload := func(entry inventory.Entry) bool { return stageOf(entry.ID) == render.Workloads }
	cannotRun := !r.runsPods && slices.ContainsFunc(applied, isWorkload)

	var parts []lifecycle.Outcome
	var unhealthy []unhealthyObject
	for _, entry := range applied {
		// Without pods, no object that depends on them can become healthy either.
		if entry.Expires || cannotRun && !isContainer(entry.ID) {
			continue
		}
		live, exists := r.cluster.Live.Get(entry.ID)
		switch {
		case !exists:
			parts = append(parts, lifecycle.Waiting(addon.ReasonUnhealthy, "%s has been deleted", entry.ID).Outcome)
		case live.Health.Problem != "":
			unhealthy = append(unhealthy, unhealthyObject{id: entry.ID, uid: live.UID, status: live.Health})
		}
	}
	parts = append(parts, r.explain(ctx, r.withoutUnusedClaims(ctx, unhealthy))...)
	parts = append(parts, agent.RegistrationOutcome(r.addOn, r.assignment))

	outcome := lifecycle.Ready(lifecycle.Count(len(applied), "object") + " applied and healthy")
	if cannotRun {
		outcome.Reason = addon.ReasonNoNodes
		outcome.Message = "applied; the cluster has no nodes to run its workloads"
	}
	if r.inventory.HandsOver() {
		outcome.After = stalledRecheck
	}
	return outcome, lifecycle.Worst(parts)
}

// withoutUnusedClaims drops the claims that get no volume until a pod uses them, such as that of a CronJob. If a pod
// is stuck on such a claim, its workload is unhealthy.
func (t *target) withoutUnusedClaims(ctx context.Context, objects []unhealthyObject) []unhealthyObject {
	waits := map[string]bool{"": false}
	for _, object := range objects {
		class := object.status.UnusedClass
		if _, known := waits[class]; !known {
			waits[class] = t.waitsForConsumer(ctx, class)
		}
	}
	return filter(objects, func(object unhealthyObject) bool { return !waits[object.status.UnusedClass] })
}

// waitsForConsumer is false of a StorageClass that cannot be read, whose claims are then checked again.
func (t *target) waitsForConsumer(ctx context.Context, name string) bool {
	ctx = remote.AsHub(ctx)
	classes := t.cluster.Dynamic.Resource(storagev1.SchemeGroupVersion.WithResource("storageclasses"))
	class, err := classes.Get(ctx, name, metav1.GetOptions{})
	return err == nil && class.Object["volumeBindingMode"] == string(storagev1.VolumeBindingWaitForFirstConsumer)
}

// explain returns the outcome of each object. The one whose cause is known comes first, so that the status shows it.
func (t *target) explain(ctx context.Context, objects []unhealthyObject) []lifecycle.Outcome {
	var outcomes []lifecycle.Outcome
	for _, object := range objects {
		outcomes = append(outcomes, unhealthyOutcome(object.id, object.status))
	}

	// If any object has failed, the status shows one that has.
	anyFailed := slices.ContainsFunc(objects, func(object unhealthyObject) bool { return object.status.Failed })
	examined := filter(objects, func(object unhealthyObject) bool {
		return object.mayHaveCause() && object.status.Failed == anyFailed
	})
	if len(examined) == 0 {
		t.cluster.Causes.Delete(t.addOn.Name)
		return outcomes
	}

	if !t.hasNodes {
		outcomes[0].Message += "; " + awaitingNodes
		return outcomes
	}

	diagnosis := t.diagnose(ctx, examined)
	i := slices.IndexFunc(objects, func(object unhealthyObject) bool { return object.id == diagnosis.Object })
	if i >= 0 {
		explained := outcomes[i]
		explained.Message += "; " + diagnosis.Cause.Text
		outcomes = slices.Insert(slices.Delete(outcomes, i, i+1), 0, explained)
	}
	outcomes[0].After = max(time.Until(diagnosis.Expires), time.Second)
	return outcomes
}

func unhealthyOutcome(id render.ID, status health.Status) lifecycle.Outcome {
	if status.Failed {
		return lifecycle.Stalled(addon.ReasonUnhealthy, "%s: %s", id, status.Problem).Outcome
	}
	return lifecycle.Waiting(addon.ReasonUnhealthy, "%s: %s", id, status.Problem).Outcome
}
