package cli

import (
	"context"
	"fmt"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// pendingApprovals is everything that waits for an approval.
type pendingApprovals struct {
	deletions []diff.Deletion
	commits   []status.GitSync
	stages    []pendingStage
}

type pendingStage struct {
	fleet status.Fleet
	status.Rollout
}

// findPending returns what waits for a subject. A stage is about a whole add-on, so it is never a cluster's.
func findPending(all status.Overview, subject apply.Subject) pendingApprovals {
	var p pendingApprovals
	ofSubject := filterBySubject(all, subject)
	p.deletions = diff.Pending(ofSubject.Clusters, subject.AddOn)
	for _, fleet := range ofSubject.Fleets {
		for _, each := range fleet.Rollouts {
			if each.PendingApproval != nil && (subject.AddOn == "" || subject.AddOn == each.AddOn) {
				p.stages = append(p.stages, pendingStage{fleet: fleet, Rollout: each})
			}
		}
	}
	for _, sync := range all.GitSyncs {
		if sync.Pending != nil && isAbout(sync, subject) {
			p.commits = append(p.commits, sync)
		}
	}
	return p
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

func (p pendingApprovals) onlyDeletions() bool { return len(p.commits)+len(p.stages) == 0 }

// id identifies all of it. For a single commit or stage, it is the ID in that one's status.
func (p pendingApprovals) id() string {
	var ids []string
	for _, sync := range p.commits {
		ids = append(ids, sync.Pending.ID)
	}
	for _, stage := range p.stages {
		ids = append(ids, stage.PendingApproval.ID)
	}
	if len(ids) == 1 && len(p.deletions) == 0 {
		return ids[0]
	}
	return plan.ID(append(ids, diff.PlanID(p.deletions))...)
}

func (p pendingApprovals) describe() []string {
	lines := diff.Describe(p.deletions)
	for _, sync := range p.commits {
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
	for _, stage := range p.stages {
		line := fmt.Sprintf("the new revision of add-on %s enters stage %d of %d; %d of %s have it so far",
			stage.AddOn, stage.Stage, stage.Stages, stage.Updated, lifecycle.Count(stage.Clusters, "cluster"))
		lines = append(lines, line)
	}
	return lines
}

// summary counts what has been approved.
func (p pendingApprovals) summary() string {
	var parts []string
	counts := map[string]int{"deletion": len(p.deletions), "commit": len(p.commits), "stage": len(p.stages)}
	for noun, n := range counts {
		if n > 0 {
			parts = append(parts, lifecycle.Count(n, noun))
		}
	}
	slices.Sort(parts)
	return lifecycle.FirstFew(parts)
}

func (p pendingApprovals) send(ctx context.Context, s *session, display *progress.Display) error {
	hub := s.applier()
	hub.Author.By = s.userName(ctx)
	for _, sync := range p.commits {
		if err := hub.ApproveCommit(ctx, sync); err != nil {
			return err
		}
	}
	for _, stage := range p.stages {
		if err := hub.ApproveStage(ctx, stage.fleet, stage.Rollout); err != nil {
			return err
		}
	}
	if err := sendApprovals(ctx, s, display, p.deletions); err != nil {
		return err
	}
	return p.awaitStagesSeen(ctx, s, display)
}

// awaitStagesSeen waits until no rollout asks for an approval that has been sent.
func (p pendingApprovals) awaitStagesSeen(ctx context.Context, s *session, display *progress.Display) error {
	if len(p.stages) == 0 {
		return nil
	}
	return s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		now, err := s.overview(ctx)
		var steps []status.Step
		for _, asked := range findPending(now, apply.Subject{}).stages {
			isSent := func(sent pendingStage) bool { return sent.PendingApproval.ID == asked.PendingApproval.ID }
			if slices.ContainsFunc(p.stages, isSent) {
				steps = append(steps, waiting("rollout of "+asked.AddOn, "approved, and waiting to be picked up"))
			}
		}
		return steps, err
	})
}

// steps returns the progress of everything that has been approved.
func (p pendingApprovals) steps(now status.Overview) []status.Step {
	steps := approvedSteps(now, p.deletions)
	for _, sync := range p.commits {
		steps = append(steps, now.DependingOn([]manifest.Ref{sync.Ref()}).Steps()...)
	}
	for _, stage := range p.stages {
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
	step := status.Step{
		Name:     addOn.Name + " on " + cluster.Label(),
		State:    lifecycle.State(addOn.State),
		Message:  addOn.Message,
		LongWait: addon.IsLongWait(cluster.Reason),
	}
	switch addOn.State {
	case fleetv1.AddOnAvailable, fleetv1.AddOnNoNodes:
		step.State = lifecycle.StateReady
	case fleetv1.AddOnRemoving:
		step.State = lifecycle.StateWaiting
	case fleetv1.AddOnPendingApproval:
		if addOn.PendingDeletion == nil || addOn.PendingDeletion.ID == approvedID {
			return waiting(step.Name, "approved") // The controller has not seen the approval yet.
		}
		step.State = lifecycle.StateStalled // Another deletion is pending now.
	}
	return step
}
