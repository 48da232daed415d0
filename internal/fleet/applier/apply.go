package applier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// crdLag is how long an API server may take to start using a CRD that it has stored.
const crdLag = 250 * time.Millisecond

// objectWriter applies objects, and records them in the working copy of the inventory.
type objectWriter struct {
	*target
	inventory workingInventory
	deleter   deleter
	report    reporter
}

// apply makes a plan's changes stage by stage, and stops after the first stage in which one fails.
func (w objectWriter) apply(ctx context.Context, changes applyPlan) error {
	due, backedOff := w.backOffRepairs(changes.changes)

	for stage := render.Containers; stage <= render.Interceptors; stage++ {
		inStage := filter(due, func(c change) bool { return stageOf(c.ID) == stage })
		if err := w.applyStage(ctx, inStage, changes); err != nil {
			return err
		}
	}
	return lifecycle.Worst(backedOff)
}

// applyStage deletes an object to replace it only once all others of its stage have been applied.
func (w objectWriter) applyStage(ctx context.Context, inStage []change, changes applyPlan) error {
	var mu sync.Mutex
	var toReplace []change
	err := inParallel(inStage, func(c change) error {
		live, err := w.applyChange(ctx, c, changes)

		mu.Lock()
		defer mu.Unlock()
		if errors.Is(err, errMustReplace) {
			toReplace = append(toReplace, c)
			return nil
		}
		if err != nil {
			return err
		}

		entry := changes.entries[c.ID]
		entry.UID = live.UID
		entry.FieldsHash = live.FieldsHash
		w.inventory.Entries[c.ID] = entry
		return nil
	})
	if err != nil {
		return err
	}
	return w.deleteToReplace(ctx, toReplace, changes)
}

func (w objectWriter) applyChange(ctx context.Context, c change, changes applyPlan) (clustercache.Object, error) {
	if c.isTerminating() {
		return clustercache.Object{}, lifecycle.Waiting("Terminating",
			"%s is being deleted, and will be made again when it has gone", c.ID).CheckAfter(2 * time.Second)
	}
	resource, err := resourceOf(ctx, w.cluster, c.Object, changes)
	if err != nil {
		return clustercache.Object{}, err
	}
	// If the kind was not served when the plan was made, nobody has checked who owns its objects.
	if _, checked := changes.served[c.ID.GroupKind()]; !checked {
		return clustercache.Object{}, waitForCRD(c.ID)
	}

	u := w.newUpdate(c, resource, changes)
	live, err := u.apply(ctx)
	switch {
	case err != nil && changes.changesCRD(c.ID):
		return clustercache.Object{}, waitForCRD(c.ID) // The API server may still have used the old CRD.
	case w.deleter.inspector.mustReplace(ctx, u, changes, err):
		return clustercache.Object{}, errMustReplace
	case err != nil:
		return clustercache.Object{}, classifyApplyError(ctx, w.cluster, resource, u.object, err)
	}
	w.report.log(ctx, "Applied", c.ID)
	w.recordRepair(c)
	return live, nil
}

// backOffRepairs returns the changes that are due, and an outcome for each repair that has to wait.
func (w objectWriter) backOffRepairs(changes []change) (due []change, backedOff []lifecycle.Outcome) {
	for _, c := range changes {
		delay := w.cluster.Repairs.Delay(c.ID, w.reconcileRequest(), time.Now())
		if !c.drifted || delay == 0 {
			due = append(due, c)
			continue
		}
		conflict := lifecycle.Retrying("Contested",
			"%s keeps being changed by %s; list the fields that it manages under the add-on's ignore",
			c.ID, cmp.Or(c.live.LastEditor, "somebody"))
		backedOff = append(backedOff, conflict.CheckAfter(delay).Outcome)
	}
	return due, backedOff
}

func (w objectWriter) recordRepair(c change) {
	if !c.drifted {
		w.cluster.Repairs.Reset(c.ID)
		return
	}
	first := w.cluster.Repairs.Record(c.ID, w.reconcileRequest(), time.Now())
	if first {
		w.report.event(c.ID, corev1.EventTypeNormal, "DriftRepaired",
			"had been changed or deleted on the cluster, and was applied again")
	}
}

// resourceOf finds an object's resource, or says what has to happen before the cluster serves it.
func resourceOf(
	ctx context.Context, cluster *clustercache.Cluster, object render.Object, changes applyPlan,
) (remote.Resource, error) {
	resource, err := cluster.Resource(ctx, object.GroupVersionKind())
	if errors.Is(err, remote.ErrNotServed) {
		return remote.Resource{}, notServedError(object, changes)
	}
	return resource, err
}

func notServedError(object render.Object, changes applyPlan) error {
	message := fmt.Sprintf("%s: the cluster does not serve %s in %s", object.ID, object.ID.Kind, object.GetAPIVersion())
	_, includesCRD := changes.crds[object.ID.GroupKind()]
	other, hasOtherVersion := changes.served[object.ID.GroupKind()]
	switch {
	case includesCRD:
		return lifecycle.Waiting("DefinitionPending", "%s yet", message).CheckAfter(2 * crdLag)
	case bundle.BuiltInGroup(object.ID.Group):
		return lifecycle.Stalled("KindNotServed", "%s; correct its apiVersion or kind", message).
			CheckAfter(stalledRecheck)
	case hasOtherVersion:
		return lifecycle.Waiting("KindNotServed", "%s, but in %s; change its apiVersion, or upgrade its "+
			"CustomResourceDefinition", message, other.GroupVersion()).CheckAfter(2 * time.Second)
	}
	return lifecycle.Waiting("KindNotServed",
		"%s; waiting for something to install its CustomResourceDefinition", message).CheckAfter(2 * time.Second)
}

func waitForCRD(id render.ID) error {
	return lifecycle.Waiting("DefinitionPending", "waiting for the cluster to serve %s", id.GroupKind()).
		CheckAfter(crdLag)
}
