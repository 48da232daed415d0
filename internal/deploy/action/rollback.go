package action

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Rollback is a change of an add-on's rollbacks that has been worked out, and not yet been sent.
type Rollback struct {
	diff.RollbackPlan
	// Revision is the number of the revision to return to. It is zero if the add-on's rollbacks are cancelled.
	Revision int32

	record *fleetv1.AddOnHistory
}

// PlanRollback works out a return to a revision or, given 0, to the last one that succeeded. A nil selector selects
// all clusters. It fails if the rollback would reach no cluster.
func (h Hub) PlanRollback(
	ctx context.Context, from History, revision int32, selector *metav1.LabelSelector,
) (Rollback, error) {
	entry, err := history.Target(from.AddOnHistory, revision)
	if err != nil {
		return Rollback{}, err
	}
	if err := h.checkStored(ctx, entry); err != nil {
		return Rollback{}, err
	}

	wanted := fleetv1.ManualRollback{
		Revision:        entry.Number,
		ClusterSelector: selector,
		From:            history.DefinitionOf(from.hub, from.Name),
		By:              h.User(ctx),
	}
	replaced := func(other fleetv1.ManualRollback) bool {
		same := metav1.FormatLabelSelector(other.ClusterSelector) == metav1.FormatLabelSelector(selector)
		return same || selector == nil
	}
	rollback, err := h.plan(ctx, from, append(slices.DeleteFunc(slices.Clone(from.Spec.Rollbacks), replaced), wanted))
	if err != nil {
		return Rollback{}, err
	}

	rollback.Revision = entry.Number
	maps.DeleteFunc(rollback.Revisions, func(_ string, held int32) bool { return held != entry.Number })
	if len(rollback.Revisions) == 0 {
		return Rollback{}, fmt.Errorf("the rollback reaches no cluster that has add-on %s, so nothing was changed",
			from.Name)
	}
	return rollback, nil
}

// PlanCancel works out the end of an add-on's rollbacks.
func (h Hub) PlanCancel(ctx context.Context, from History) (Rollback, error) {
	return h.plan(ctx, from, nil)
}

func (h Hub) plan(ctx context.Context, from History, rollbacks []fleetv1.ManualRollback) (Rollback, error) {
	record := from.DeepCopy()
	record.Spec.Rollbacks = rollbacks
	planned, err := diff.Rollback(ctx, client.ObjectKeyFromObject(from.hub), record, h.Options)
	return Rollback{RollbackPlan: planned, record: record}, err
}

func (h Hub) checkStored(ctx context.Context, entry fleetv1.HistoryEntry) error {
	for _, template := range entry.Templates {
		err := h.Hub.Get(ctx, client.ObjectKey{Name: template}, &addonv1alpha1.AddOnTemplate{})
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("the content of revision %d is no longer on the hub; choose another", entry.Number)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ID identifies which clusters go to which revision, and what happens to which of their objects. It leaves out the
// values of fields, since a chart may render a new time or certificate for each plan.
func (r Rollback) ID() string {
	parts := []string{r.Plan, fmt.Sprint(r.Revision, r.Revisions)}
	for _, group := range r.AddOns {
		for _, change := range group.Changes {
			for _, cluster := range group.Clusters {
				parts = append(parts, cluster+" "+change.Verb()+" "+change.Subject())
			}
		}
	}
	return plan.ID(parts...)
}

// Outcome says how things stand after the rollback.
func (r Rollback) Outcome() string {
	if r.Revision == 0 {
		return fmt.Sprintf("Add-on %s follows its definition again.", r.record.Name)
	}
	return fmt.Sprintf("Add-on %s is held at revision %d on %s, until its definition changes.",
		r.record.Name, r.Revision, lifecycle.FirstFew(slices.Sorted(maps.Keys(r.Revisions))))
}

// Send requests the rollback, and approves its deletions.
func (r Rollback) Send(ctx context.Context, h Hub) error {
	// The patch has no resource version, since the status changes while a rollout runs.
	other := r.record.DeepCopy()
	other.Spec.Rollbacks = []fleetv1.ManualRollback{{}}
	if err := h.Hub.Patch(ctx, r.record, client.MergeFrom(other)); err != nil {
		return err
	}
	if len(r.Deletions) == 0 {
		return nil
	}

	// A Spoke drops an approval while it has nothing to do, so each has to see the rollback first.
	deleting := map[string]int32{}
	for _, deletion := range r.Deletions {
		deleting[deletion.Cluster] = r.Revisions[deletion.Cluster]
	}
	if err := r.awaitRevisions(ctx, h, deleting, false); err != nil {
		return err
	}
	return h.ApproveDeletions(ctx, r.Deletions)
}

// Await waits until the add-on is ready on each cluster of the rollback.
func (r Rollback) Await(ctx context.Context, h Hub) error {
	return r.awaitRevisions(ctx, h, r.Revisions, true)
}

// awaitRevisions waits until clusters are held at their revisions.
func (r Rollback) awaitRevisions(ctx context.Context, h Hub, revisions map[string]int32, untilReady bool) error {
	approved := map[string]string{}
	for _, deletion := range r.Deletions {
		approved[deletion.Cluster] = deletion.ID
	}
	return h.Await(ctx, func(ctx context.Context) ([]status.Step, error) {
		now, err := h.Overview(ctx)
		var steps []status.Step
		for _, cluster := range now.Clusters {
			revision, isWanted := revisions[cluster.Name]
			addOn, has := cluster.AddOn(r.record.Name)
			switch {
			case !isWanted || !has:
			case cluster.State == lifecycle.StatePaused:
				steps = append(steps, cluster.Step(cluster.State, cluster.Message))
			case addOn.RolledBackTo != revision:
				step := cluster.AddOnStep(addOn.Name, lifecycle.StateWaiting, "waiting to be picked up")
				step.LongWait = false // The cluster's reason is from before the rollback.
				steps = append(steps, step)
			case untilReady:
				steps = append(steps, approvedStep(cluster, addOn, approved[cluster.Name]))
			}
		}
		return steps, err
	})
}
