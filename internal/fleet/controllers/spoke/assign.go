package spoke

import (
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/assignment"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// assign moves the ManagedClusterAddOn towards the wanted revision, as far as its dependencies and its rollout allow.
func (r *reconciler) assign(ctx context.Context, job *addOnJob, status fleetv1.SpokeAddOnStatus) (addOnResult, error) {
	choice, err := r.Loader.Library.Choose(ctx, job.wanted, job.wanted.Assignment.Template)
	if err != nil {
		return addOnResult{}, err
	}
	staged, err := r.readRollout(ctx, job)
	if err != nil {
		return addOnResult{}, err
	}
	input, err := r.prepareAssignment(ctx, job, choice, staged)
	if err != nil {
		return addOnResult{}, err
	}
	if job.isAboutToUpdate(input) {
		if err := r.Loader.ConfirmChoice(ctx, job.state, job.wanted, choice); err != nil {
			return addOnResult{}, err
		}
	}

	written, err := r.writeAddOn(ctx, job, input)
	if err != nil {
		return addOnResult{}, err
	}
	behind := addon.AssignmentOf(written) != choice.Assignment
	if !behind {
		err = revision.StoreOwn(ctx, r.client, written, choice.Own)
	}
	result := job.assess(status, written, staged, behind)
	if !behind {
		return result, err
	}
	current := r.versionOf(ctx, addon.AssignmentOf(written).Template, result.Version)
	if rollout.Failed(staged.object.Status, staged.inputHash) {
		result.Version = current
	} else if current != result.Version {
		result.CurrentVersion = current
	}
	return result, err
}

// isAboutToUpdate reports whether the cluster has a revision, and is about to be assigned the wanted one in its place.
func (job *addOnJob) isAboutToUpdate(input assignment.Input) bool {
	if job.current == nil {
		return false
	}
	input.Current = assignment.State{Assignment: addon.AssignmentOf(job.current)}
	before := input.Current.Assignment
	after := assignment.Next(input).Assignment
	return before.Template != "" && after == input.Wanted && after.Revision() != before.Revision()
}

// assess combines the health of the ManagedClusterAddOn with the reason, if any, why its new revision has to wait.
func (job *addOnJob) assess(
	status fleetv1.SpokeAddOnStatus, written *addOn, staged rolloutState, behind bool,
) addOnResult {
	health := addon.Assess(written)
	report := job.report(written, staged, behind)
	outcome := report.Outcome
	status.RolloutFailure = report.Failure
	if addon.IsLongWait(outcome.Reason) && addon.IsFailing(health) {
		// The wait may last for days, and must not hide that.
		outcome.Message += "; meanwhile, its current revision is not healthy: " + health.Message
	}

	result := newAddOnResult(status, written, outcome)
	if !behind && health.State == lifecycle.StateReady && outcome.State == lifecycle.StateWaiting {
		// Show the add-on as available on this cluster, although the Spoke is not ready until the rollout is.
		result.SpokeAddOnStatus = newAddOnResult(status, written, health).SpokeAddOnStatus
	}
	if status.RolloutFailure != "" && outcome.State == lifecycle.StateReady {
		result.Message = outcome.Message
	}
	if status.RolledBackTo != 0 && outcome.State == lifecycle.StateReady {
		result.Message = fmt.Sprintf("is rolled back to revision %d, until its definition changes or you run "+
			"`slipway rollback %s --cancel`", status.RolledBackTo, status.Name)
	}
	result.behind = behind || job.wanted.Revision.Outdated
	result.applied = isApplied(health)
	return result
}

// report returns the reason why the add-on's new revision has to wait, or else the add-on's health.
func (job *addOnJob) report(written *addOn, staged rolloutState, behind bool) rollout.Report {
	outcome := addon.Assess(written)
	switch {
	case job.longWait.Reason != "" && ((behind && job.waitsFor != "") || outcome.Reason == addon.ReasonDependency):
		outcome = job.longWait
	case job.wanted.HasRollout && (behind || addon.IsUpdating(written)):
		return rollout.ClusterReport(staged.object, staged.inputHash, rollout.ClusterState{
			Name:     job.spoke.Name,
			Behind:   behind,
			Updating: addon.IsUpdating(written),
			Health:   outcome,
		})
	case behind && job.window.Closed:
		outcome = lifecycle.Waiting(addon.ReasonWindowClosed, "its new revision waits for %s", job.window).Outcome
		outcome.After = max(job.window.Recheck(time.Now()), time.Millisecond)
	case behind && job.waitsFor != "":
		outcome = lifecycle.Waiting(addon.ReasonDependency,
			"waiting for add-on %s to get its new revision", job.waitsFor).Outcome
	case behind:
		outcome = lifecycle.Waiting("NoRevision",
			"waiting for Hub %s to store its new revision", job.state.Hub.Name).Outcome
	}
	return rollout.Report{Outcome: outcome}
}

// rolloutState is the state of an add-on's rollout. object is empty until the AddOnRollout has been created.
type rolloutState struct {
	object    *fleetv1.AddOnRollout
	inputHash string
	paused    bool
}

func (r *reconciler) readRollout(ctx context.Context, job *addOnJob) (rolloutState, error) {
	s := rolloutState{object: &fleetv1.AddOnRollout{}}
	if !job.wanted.HasRollout {
		return s, nil
	}

	name := client.ObjectKey{Name: job.wanted.Name}
	var registered addonv1alpha1.ClusterManagementAddOn
	for _, object := range []client.Object{&registered, s.object} {
		err := r.client.Get(ctx, name, object, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil {
			return s, err
		}
	}

	s.inputHash = rollout.InputHash(job.state.Hub, &registered)
	s.paused = objectmeta.Paused(&registered)
	return s, nil
}

// prepareAssignment gathers the input of assignment.Next.
func (r *reconciler) prepareAssignment(
	ctx context.Context, job *addOnJob, choice revision.Choice, s rolloutState,
) (assignment.Input, error) {
	input := assignment.Input{Wanted: choice.Assignment, HasRollout: job.wanted.HasRollout}
	if job.wanted.Rollback.Revision == 0 && job.installed[job.wanted.Name] != choice.Revision() {
		job.window = window.For(time.Now(), job.spoke.Spec.Windows)
	}
	input.Held = job.window.Closed
	if job.current == nil {
		return input, nil
	}

	// The cluster's new values may be meant for content that the Hub has not stored yet.
	valuesAreEarly := job.wanted.Revision.Outdated && addon.AssignmentOf(job.current).Values != choice.Values
	awaitsDependency := job.waitsFor != "" && job.wanted.Rollback.Revision == 0
	input.Held = input.Held || valuesAreEarly || awaitsDependency
	if !s.paused {
		input.Admission = rollout.AdmissionOf(s.object.Status, job.spoke.Name)
	}
	if s.object.Spec.OnFailure == fleetv1.Rollback && !choice.Agent {
		input.Installed = job.installed[job.wanted.Name]
	}
	if input.Admission.Action != fleetv1.AdmitInstall || addon.AssignmentOf(job.current).Template != "" {
		return input, nil
	}
	return r.withInitialRevision(ctx, job, input)
}

// withInitialRevision adds the revision that a rollout has admitted as a cluster's first, and stores its values.
func (r *reconciler) withInitialRevision(
	ctx context.Context, job *addOnJob, input assignment.Input,
) (assignment.Input, error) {
	initial, err := r.Loader.Library.Choose(ctx, job.wanted, input.Admission.Revision)
	if err != nil {
		return input, err
	}
	content, err := r.Loader.Library.Chosen(ctx, initial)
	if err != nil {
		return input, err
	}
	if !content.HasValues(job.wanted.Definition.Literals) {
		// The earlier revision needs a variable that no longer exists, so the cluster waits for its stage.
		return input, nil
	}

	input.Initial = initial.Assignment
	return input, revision.StoreOwn(ctx, r.client, job.current, initial.Own)
}

// writeAddOn creates or updates the ManagedClusterAddOn.
func (r *reconciler) writeAddOn(ctx context.Context, job *addOnJob, input assignment.Input) (*addOn, error) {
	stored := &addOn{ObjectMeta: metav1.ObjectMeta{
		Namespace:  job.spoke.Name,
		Name:       job.wanted.Name,
		Finalizers: []string{lifecycle.Finalizer},
	}}
	err := r.client.Get(ctx, client.ObjectKeyFromObject(stored), stored, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	// For an add-on with a Placement, OCM's add-on manager creates the object, without owner labels.
	placed := job.wanted.Definition.PlacementRef != nil && objectmeta.OwnerOf(stored).HubID == ""
	if err := r.checkOwner(job.spoke, "ManagedClusterAddOn", stored); err != nil && !placed {
		return nil, err
	}

	written := stored.DeepCopy()
	// The --orphan or --force of a cancelled removal must not apply to a later removal.
	if objectmeta.HasOneTime(written) {
		if err := r.Loader.Confirm(ctx, job.state); err == nil {
			objectmeta.ClearOneTime(written)
		}
	}
	mutateAddOn(written, job, input)
	written.Labels = lifecycle.Merge(written.Labels, objectmeta.OwnerFor(r.HubID, job.spoke).Labels())

	switch {
	case !lifecycle.Exists(stored):
		err = r.client.Create(ctx, written)
	case isUnchanged(stored, written):
		return written, nil
	default:
		err = r.client.Update(ctx, written)
	}
	if err != nil {
		return nil, err
	}
	lifecycle.TrackChild(ctx, written)
	return written, nil
}

// isUnchanged compares only what writeAddOn sets, because it runs for every add-on whenever a Spoke is reconciled.
func isUnchanged(stored, written *addOn) bool {
	return maps.Equal(stored.Labels, written.Labels) &&
		maps.Equal(stored.Annotations, written.Annotations) &&
		equality.Semantic.DeepEqual(stored.Spec, written.Spec)
}

func isApplied(outcome lifecycle.Outcome) bool {
	return outcome.State == lifecycle.StateReady || outcome.Reason == addon.ReasonUnhealthy
}

func mutateAddOn(written *addOn, job *addOnJob, input assignment.Input) {
	outcome := addon.Assess(written)
	input.Current = assignment.Of(written)
	input.Applied = isApplied(outcome)
	next := assignment.Next(input)

	// Pass a reconcile request only to a failing add-on, so that it does not cost a write for each healthy one.
	request := job.spoke.Annotations[objectmeta.ReconcileRequest]
	if request != "" && isFailing(outcome) && !addon.IsUpdating(written) {
		next.Request = request
	}

	lifecycle.CopyMetadata(written, job.wanted.Entry.Labels, job.wanted.Entry.Annotations)
	next.WriteTo(written)
	if job.reachable {
		addon.SetFound(written, job.installed[job.wanted.Name])
	}

	changing := job.wanted.Revision.Outdated || next.Assignment != input.Wanted || addon.IsUpdating(written)
	addon.SetDependencies(&written.ObjectMeta, job.wanted.Definition.DependsOn, changing)
	removal, _ := job.state.Removal(job.wanted.Name)
	removal.WriteTo(&written.ObjectMeta)
}
