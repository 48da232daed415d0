package action

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Approvals is everything that waits for an approval.
type Approvals struct {
	Deletions []diff.Deletion
	Commits   []status.GitSync
	Stages    []Stage
}

// Stage is a rollout that waits for the approval of a stage.
type Stage struct {
	fleet status.Fleet
	status.Rollout
	// names holds the stage's clusters, by the change of version that they wait for.
	names map[string][]string
}

func newStage(all status.Overview, fleet status.Fleet, rollout status.Rollout) Stage {
	stage := Stage{fleet: fleet, Rollout: rollout, names: map[string][]string{}}
	for _, cluster := range all.Clusters {
		addOn, has := cluster.AddOn(rollout.AddOn)
		if has && desired.StageOf(rollout.Settings, cluster.Labels).Index+1 == rollout.Stage {
			version := status.DescribeVersion(addOn)
			stage.names[version] = append(stage.names[version], cluster.Label())
		}
	}
	return stage
}

// FindPending returns what waits for a subject. A stage is about a whole add-on, so it is never a cluster's.
func FindPending(all status.Overview, subject apply.Subject) Approvals {
	var p Approvals
	ofSubject := Filter(all, subject)
	p.Deletions = diff.Pending(ofSubject.Clusters, subject.AddOn)
	for _, fleet := range ofSubject.Fleets {
		for _, each := range fleet.Rollouts {
			if each.PendingApproval != nil && (subject.AddOn == "" || subject.AddOn == each.AddOn) {
				p.Stages = append(p.Stages, newStage(all, fleet, each))
			}
		}
	}
	for _, sync := range all.GitSyncs {
		if sync.Pending != nil && isAbout(sync, subject) {
			p.Commits = append(p.Commits, sync)
		}
	}
	return p
}

// Pending is FindPending for the hub as it is now. It also lists the objects for which a status has no room.
func (h Hub) Pending(ctx context.Context, subject apply.Subject) (Approvals, error) {
	all, err := h.Overview(ctx)
	if err != nil {
		return Approvals{}, err
	}
	pending := FindPending(all, subject)
	// That takes more rights than to approve. Without them, a deletion counts the objects that it does not list.
	_ = diff.ListAllObjects(ctx, pending.Deletions, h.Options)
	return pending, ctx.Err()
}

// isAbout reports whether a GitSync's pending commit concerns a subject, or has the subject's name.
func isAbout(sync status.GitSync, subject apply.Subject) bool {
	if subject.GitSync != nil {
		return subject.GitSync.Ref() == sync.Ref()
	}
	concerns := func(names []string, name string) bool { return name == sync.Name || slices.Contains(names, name) }
	addOnMatches := subject.AddOn == "" || concerns(sync.Pending.AddOns, subject.AddOn)
	return addOnMatches && (subject.Cluster == nil || concerns(sync.Pending.Clusters, subject.Cluster.Name))
}

// Count is the number of approvals.
func (p Approvals) Count() int { return len(p.Deletions) + len(p.Commits) + len(p.Stages) }

// OnlyDeletions reports whether no commit and no stage waits.
func (p Approvals) OnlyDeletions() bool { return len(p.Commits)+len(p.Stages) == 0 }

// ID identifies all of it. For a single commit or stage, it is the ID in that one's status.
func (p Approvals) ID() string {
	var ids []string
	for _, sync := range p.Commits {
		ids = append(ids, sync.Pending.ID)
	}
	for _, stage := range p.Stages {
		ids = append(ids, stage.PendingApproval.ID)
	}
	if len(ids) == 1 && len(p.Deletions) == 0 {
		return ids[0]
	}
	return plan.ID(append(ids, diff.PlanID(p.Deletions))...)
}

// Describe lists what the approvals lead to.
func (p Approvals) Describe() []string {
	lines := diff.Describe(p.Deletions)
	for _, sync := range p.Commits {
		line := fmt.Sprintf("commit %s of %s is applied", git.Short(sync.Pending.Commit), sync.Ref())
		if sync.Pending.ForcePushed {
			line += ", although it does not descend from " + git.Short(sync.Commit)
		}
		if len(sync.Pending.Deletions) > 0 {
			line += ", and deletes:"
		}
		lines = append(lines, line)
		for _, deletion := range sync.Pending.Deletions {
			lines = append(lines, "  "+status.Printable(deletion))
		}
	}
	for _, stage := range p.Stages {
		line := fmt.Sprintf("the new revision of add-on %s enters stage %d of %d; %d of %s have it so far",
			stage.AddOn, stage.Stage, stage.Stages, stage.Updated, lifecycle.Count(stage.Clusters, "cluster"))
		lines = append(lines, line)
		for _, version := range slices.Sorted(maps.Keys(stage.names)) {
			lines = append(lines, status.Printable("  "+version+" on "+lifecycle.FirstFew(stage.names[version])))
		}
	}
	return lines
}

// Summary counts what has been approved.
func (p Approvals) Summary() string {
	var parts []string
	counts := map[string]int{"deletion": len(p.Deletions), "commit": len(p.Commits), "stage": len(p.Stages)}
	for noun, n := range counts {
		if n > 0 {
			parts = append(parts, lifecycle.Count(n, noun))
		}
	}
	slices.Sort(parts)
	return lifecycle.FirstFew(parts)
}

// Send gives the approvals, and returns once the rollouts have seen theirs.
func (p Approvals) Send(ctx context.Context, h Hub) error {
	hub := h.Hub
	hub.Author.By = h.User(ctx)
	for _, sync := range p.Commits {
		if err := hub.ApproveCommit(ctx, sync); err != nil {
			return err
		}
	}
	for _, stage := range p.Stages {
		if err := hub.ApproveStage(ctx, stage.fleet, stage.Rollout); err != nil {
			return err
		}
	}
	if err := h.ApproveDeletions(ctx, p.Deletions); err != nil {
		return err
	}
	return p.awaitStagesSeen(ctx, h)
}

// approvalTimeout limits the wait for an approval's Spoke. After it, the deletion stays pending.
const approvalTimeout = time.Minute

// ApproveDeletions puts the approvals for deletions on their Spokes. It waits for the Spokes that the controllers have
// yet to create or delete.
func (h Hub) ApproveDeletions(ctx context.Context, deletions []diff.Deletion) error {
	unsent := diff.Approvals(deletions)
	if len(unsent) == 0 {
		return nil
	}
	began := time.Now()
	return h.Await(ctx, func(ctx context.Context) ([]status.Step, error) {
		remaining, err := h.Hub.Approve(ctx, unsent)
		if err != nil {
			return nil, err
		}
		unsent = remaining
		if len(unsent) == 0 || time.Since(began) > approvalTimeout {
			return nil, nil
		}
		const message = "waiting for its Spoke, to approve its deletions"
		return []status.Step{status.Waiting(unsent[0].Spoke.Name, message)}, nil
	})
}

// awaitStagesSeen waits until no rollout asks for an approval that has been sent.
func (p Approvals) awaitStagesSeen(ctx context.Context, h Hub) error {
	if len(p.Stages) == 0 {
		return nil
	}
	return h.Await(ctx, func(ctx context.Context) ([]status.Step, error) {
		now, err := h.Overview(ctx)
		var steps []status.Step
		for _, asked := range FindPending(now, apply.Subject{}).Stages {
			isSent := func(sent Stage) bool { return sent.PendingApproval.ID == asked.PendingApproval.ID }
			if slices.ContainsFunc(p.Stages, isSent) {
				const message = "approved, and waiting to be picked up"
				steps = append(steps, status.Waiting("rollout of "+asked.AddOn, message))
			}
		}
		return steps, err
	})
}

// Steps returns the progress of everything that has been approved.
func (p Approvals) Steps(now status.Overview) []status.Step {
	steps := approvedSteps(now, p.Deletions)
	for _, sync := range p.Commits {
		steps = append(steps, now.DependingOn([]manifest.Ref{sync.Ref()}).Steps()...)
	}
	for _, stage := range p.Stages {
		steps = append(steps, now.WithAddOn(stage.AddOn).Steps()...)
	}
	return steps
}

// approvedSteps returns a step for the add-on of each approved deletion. An add-on that is gone has none.
func approvedSteps(now status.Overview, approved []diff.Deletion) []status.Step {
	type clusterAddOn struct{ cluster, addOn string }
	ids := map[clusterAddOn]string{}
	for _, deletion := range approved {
		ids[clusterAddOn{deletion.Cluster, deletion.AddOn}] = deletion.ID
	}

	var steps []status.Step
	for _, cluster := range now.Clusters {
		for _, addOn := range cluster.AddOns {
			if id, ok := ids[clusterAddOn{cluster.Name, addOn.Name}]; ok {
				steps = append(steps, approvedStep(cluster, addOn, id))
			}
		}
	}
	return steps
}

func approvedStep(cluster status.Cluster, addOn fleetv1.SpokeAddOnStatus, approvedID string) status.Step {
	step := cluster.AddOnStep(addOn.Name, lifecycle.State(addOn.State), addOn.Message)
	switch addOn.State {
	case fleetv1.AddOnAvailable, fleetv1.AddOnNoNodes:
		step.State = lifecycle.StateReady
	case fleetv1.AddOnRemoving:
		step.State = lifecycle.StateWaiting
	case fleetv1.AddOnPendingApproval:
		if addOn.PendingDeletion == nil || addOn.PendingDeletion.ID == approvedID {
			// The controller has not seen the approval yet.
			step = cluster.AddOnStep(addOn.Name, lifecycle.StateWaiting, "approved")
			step.LongWait = false
			return step
		}
		step.State = lifecycle.StateStalled // Another deletion is pending now.
	}
	return step
}
