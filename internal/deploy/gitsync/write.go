package gitsync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// recheck is how often deletions, and objects that are not healthy yet, are looked at.
	recheck = time.Second
	// approvalTimeout limits the wait for an approval's Spoke. After it, the deletion stays pending on that Spoke.
	approvalTimeout = time.Minute
)

// recordIntent puts a commit into the status before any of it is written, so that a restart finishes it.
func recordIntent(sync *gitopsv1.GitSync, planned *plannedCommit) {
	sync.Status.Applying = &gitopsv1.Applying{Commit: planned.hash}
	for _, deletion := range planned.Report.Deletions {
		sync.Status.Applying.Approved = append(sync.Status.Applying.Approved, deletion.ID)
	}
	sync.Status.Objects = withObjects(planned.objects, sync.Status.Objects)
}

func withObjects(objects, more []gitopsv1.ObjectReference) []gitopsv1.ObjectReference {
	listed := map[gitopsv1.ObjectReference]bool{}
	return slices.DeleteFunc(slices.Concat(objects, more), func(object gitopsv1.ObjectReference) bool {
		repeated := listed[object]
		listed[object] = true
		return repeated
	})
}

// writeApproved writes the commit that the last reconcile has approved, if the status has recorded that.
func (r *reconciler) writeApproved(ctx context.Context, sync *gitopsv1.GitSync, s *state) error {
	if s.approved == nil {
		return nil
	}
	intent := sync.Status.Applying
	if intent == nil || intent.Commit != s.approved.hash || s.approved.spec != specOf(sync) {
		s.approved = nil
		s.nextPoll = time.Time{}
		return nil
	}
	return r.write(ctx, sync, s)
}

// write writes the objects of s.approved, and starts its deletions.
func (r *reconciler) write(ctx context.Context, sync *gitopsv1.GitSync, s *state) error {
	planned := s.approved
	s.approved = nil
	// The approval is spent, so that the same mistake asks again. The status has what it covers.
	err := lifecycle.Patch(ctx, r.direct, sync, func() { delete(sync.Annotations, objectmeta.ApproveDeletion) })
	if err == nil {
		err = planned.Write(ctx)
	}
	if err == nil {
		err = r.requestReconciles(ctx, planned)
	}
	if err == nil {
		beforePruning, _ := planned.SplitDeletions()
		err = r.approve(ctx, beforePruning)
	}
	s.writeFailed = err != nil
	if err != nil {
		return fmt.Errorf("commit %s: %w", git.Short(planned.hash), err)
	}

	// If the commit had failed before, or a later one is waiting, the next poll is due now.
	if s.problem != nil {
		s.nextPoll = time.Time{}
	}
	s.written = planned
	s.commit = nil
	return nil
}

// requestReconciles has the controllers look again at what has failed, and at what reads a Secret or the like that has
// changed. Until they have, none of that counts as healthy.
func (r *reconciler) requestReconciles(ctx context.Context, planned *plannedCommit) error {
	changed := slices.Concat(planned.Writes.Created, planned.Writes.Updated)
	if len(changed) == 0 {
		return nil
	}
	var objects []manifest.Ref
	for _, object := range planned.objects {
		objects = append(objects, manifest.Ref(object))
	}
	overview, err := r.overview(ctx, r.direct, objects)
	if err != nil {
		return err
	}
	overview.GitSyncs = nil
	stale := overview.NeedingReconcile(manifest.SettingsAmong(changed), false)
	return apply.Hub{Client: r.direct}.RequestReconcile(ctx, stale)
}

func (r *reconciler) approve(ctx context.Context, deletions []diff.Deletion) error {
	const pollInterval = 100 * time.Millisecond
	unsent := diff.Approvals(deletions)
	sendAll := func(ctx context.Context) (done bool, err error) {
		unsent, err = apply.Hub{Client: r.direct}.Approve(ctx, unsent)
		return len(unsent) == 0, err
	}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, approvalTimeout, true, sendAll)
	if wait.Interrupted(err) {
		return ctx.Err()
	}
	return err
}

// finishDeletions records the commit that has been written, and returns nil once it has nothing left to delete.
func (r *reconciler) finishDeletions(ctx context.Context, sync *gitopsv1.GitSync, s *state) error {
	planned := s.written
	if planned == nil {
		return nil
	}
	// This is repeated until the status shows it, in case a write of the status fails.
	isRecorded := sync.Status.Commit == planned.hash && sync.Status.AppliedSpec == planned.spec
	sync.Status.Commit = planned.hash
	sync.Status.AppliedSpec = planned.spec
	if planned.Pruning != nil {
		if err := advance(ctx, planned); err != nil {
			return err
		}
		_, afterPruning := planned.SplitDeletions()
		if err := r.approve(ctx, afterPruning); err != nil {
			return err
		}
		planned.Pruning = nil
	}

	intent := sync.Status.Applying
	if intent != nil && intent.Commit != planned.hash && !planned.isEmpty() {
		return nil // A later commit has been interrupted.
	}
	if isRecorded && intent == nil {
		s.written = nil
	}
	sync.Status.Applying = nil
	sync.Status.Objects = planned.objects
	return nil
}

func advance(ctx context.Context, planned *plannedCommit) error {
	steps, err := planned.Pruning.Advance(ctx)
	if err != nil {
		return err
	}
	unfinished, isUnfinished := errors.AsType[*lifecycle.Error](status.Worst(steps))
	if !isUnfinished {
		return nil
	}
	unfinished.Message = applying(planned.hash, "deleting "+unfinished.Message).Message
	if unfinished.State == lifecycle.StateWaiting {
		unfinished.Reason = gitopsv1.ReasonApplying
	}
	return unfinished.CheckAfter(recheck)
}

func (r *reconciler) overview(
	ctx context.Context, from client.Reader, objects []manifest.Ref,
) (status.Overview, error) {
	all, err := status.Read(ctx, from, status.Hub{Running: true, Gates: r.Gates})
	return all.DependingOn(objects), err
}

// checkHealth returns nil if everything that comes from the repository is ready.
func (r *reconciler) checkHealth(ctx context.Context, sync *gitopsv1.GitSync) error {
	self := manifest.RefTo(manifest.KindGitSync, sync)
	check := func(from client.Reader) error {
		overview, err := r.overview(ctx, from, status.ObjectsOf(sync))
		if err != nil {
			return err
		}
		overview.GitSyncs = slices.DeleteFunc(overview.GitSyncs, func(g status.GitSync) bool { return g.Ref() == self })
		return status.Worst(overview.Steps())
	}

	err := check(r.client)
	// The cache may not show yet what has just been written, so only the API server can make a GitSync ready.
	if err == nil && !meta.IsStatusConditionTrue(sync.Status.Conditions, lifecycle.ConditionReady) {
		err = check(r.direct)
	}
	unhealthy, isUnhealthy := errors.AsType[*lifecycle.Error](err)
	if !isUnhealthy {
		return err
	}
	unhealthy.Message = "commit " + git.Short(sync.Status.Commit) + " is applied; " + unhealthy.Message
	return unhealthy.CheckAfter(recheck)
}
