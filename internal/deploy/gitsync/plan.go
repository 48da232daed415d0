package gitsync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// poll asks the repository for its latest commit, and plans that unless it is applied already. A commit that may go
// ahead is left in s.approved.
func (r *reconciler) poll(ctx context.Context, sync *gitopsv1.GitSync, s *state, request source.Request) error {
	repository, err := source.OpenRepository(request)
	if err != nil {
		return sourceError(request, err)
	}
	latest, err := repository.Resolve(ctx, time.Now())
	if err != nil {
		return sourceError(request, err)
	}

	// A commit that was interrupted is finished first, since the next one may be broken or wait for an approval. The
	// two take turns, since the next one may also be the cure.
	status := &sync.Status
	isInterrupted := status.Applying != nil && !s.hasWritten(status.Applying.Commit)
	s.triedInterrupted = isInterrupted && status.Applying.Commit != latest && !s.triedInterrupted
	if s.triedInterrupted {
		err := r.consider(ctx, sync, s, repository, request, status.Applying.Commit)
		if err == nil {
			return applying(latest, "finishing the commit before")
		}
		if !lifecycle.IsStalled(err) {
			return err
		}
	}

	if s.isDoneWith(sync, latest) && !isInterrupted && !lifecycle.Requested(sync, status.Status) {
		status.Pending = nil
		s.commit = nil
		return nil
	}
	return r.consider(ctx, sync, s, repository, request, latest)
}

// isDoneWith reports whether a commit has been applied under the GitSync's current spec.
func (s *state) isDoneWith(sync *gitopsv1.GitSync, hash string) bool {
	// A commit that is still kept has failed or is waiting, even if it is the applied one.
	if s.commit != nil && s.commit.Hash == hash {
		return false
	}
	if s.written != nil {
		return hash == s.written.hash && s.written.spec == specOf(sync)
	}
	return hash == sync.Status.Commit && sync.Status.AppliedSpec == specOf(sync)
}

func specOf(sync *gitopsv1.GitSync) gitopsv1.AppliedSpec {
	return gitopsv1.AppliedSpec{
		Ref: objectmeta.Hash([]string{sync.Spec.URL, sync.Spec.Ref}),
		All: objectmeta.Hash(sync.Spec),
	}
}

func sourceError(request source.Request, err error) error {
	if errors.As(err, new(*source.RefusedError)) {
		return lifecycle.Stalled("BadSource", "%s: %v", source.Redact(request.Location), err)
	}
	return lifecycle.Retrying("SourceUnavailable", "%s: %v", source.Redact(request.Location), err)
}

// consider plans a commit, and either leaves it in s.approved or says why it does not go ahead.
func (r *reconciler) consider(
	ctx context.Context,
	sync *gitopsv1.GitSync,
	s *state,
	repository source.Repository,
	request source.Request,
	hash string,
) error {
	if s.commit == nil || s.commit.Hash != hash {
		commit, err := repository.Fetch(ctx, hash)
		if err != nil {
			return sourceError(request, err)
		}
		s.commit = commit
		s.descends = nil
	}

	planned, err := r.plan(ctx, sync, s.commit, request)
	if problems, ok := errors.AsType[document.Problems](err); ok {
		sync.Status.Pending = nil
		return lifecycle.Stalled("BadCommit", "commit %s is not applied: %v", git.Short(hash), problems)
	}
	if err != nil {
		return fmt.Errorf("commit %s: %w", git.Short(hash), err)
	}

	if s.descends == nil && mustDescend(sync, planned) {
		descends, err := repository.Descends(ctx, s.commit, sync.Status.Commit)
		if err != nil {
			return sourceError(request, err)
		}
		s.descends = &descends
	}
	forcePushed := mustDescend(sync, planned) && !*s.descends
	if err := checkApproval(sync, planned, forcePushed); err != nil {
		return err
	}
	s.approved = planned
	if planned.isEmpty() {
		return r.write(ctx, sync, s)
	}
	recordIntent(sync, planned)
	return nil
}

// mustDescend is true for a commit that changes something, and that the same branch has brought as the applied one.
func mustDescend(sync *gitopsv1.GitSync, planned *plannedCommit) bool {
	status := sync.Status
	isResumed := status.Applying != nil && status.Applying.Commit == planned.hash
	return status.Commit != "" && status.AppliedSpec.Ref == planned.spec.Ref && !isResumed && !planned.isEmpty()
}

func (p *plannedCommit) isEmpty() bool { return len(p.Writes.Changes)+len(p.Report.Deletions) == 0 }

// plan takes the steps of `up --prune` up to its question. It writes nothing.
func (r *reconciler) plan(
	ctx context.Context, sync *gitopsv1.GitSync, commit *git.Commit, request source.Request,
) (*plannedCommit, error) {
	hub, err := r.hubFor(sync)
	if err != nil {
		return nil, err
	}
	hub.Author = objectmeta.Author{By: commit.Author, Commit: commit.Hash}
	set, err := r.read(ctx, sync, commit, request)
	if err != nil {
		return nil, err
	}

	writes, err := hub.Plan(ctx, set)
	if err != nil {
		return nil, err
	}
	if len(writes.Terminating) > 0 {
		return nil, lifecycle.Waiting(gitopsv1.ReasonApplying, "an earlier deletion of %s has to end first",
			writes.Terminating[0])
	}
	pruning, err := planPruning(ctx, hub, sync, set)
	if err != nil {
		return nil, err
	}

	prepared, err := diff.Prepare(ctx, set, writes, pruning, diff.Options{
		Hub:          hub,
		HubID:        r.HubID,
		HubAccess:    r.config,
		Reroute:      r.Route,
		NoKlusterlet: r.NoKlusterlet,
		NoLoopback:   r.NoLoopback,
	})
	planned := &plannedCommit{Prepared: prepared, hash: commit.Hash, spec: specOf(sync)}
	for _, ref := range set.Refs() {
		planned.objects = append(planned.objects, gitopsv1.ObjectReference(ref))
	}
	return planned, err
}

func (r *reconciler) read(
	ctx context.Context, sync *gitopsv1.GitSync, commit *git.Commit, request source.Request,
) (manifest.Set, error) {
	defaults, err := addon.ReadDefaults(ctx, r.client)
	if err != nil {
		return manifest.Set{}, err
	}
	input := manifest.Input{
		// The prefix keeps a file named - from meaning the standard input.
		Paths:     []string{"./" + request.Git.CleanPath()},
		Commit:    commit,
		Keys:      request.Keys,
		Namespace: sync.Namespace,
		Gates:     r.Gates,
	}
	input.Defaults, _ = addon.DefinedIn(defaults.Spec.FleetSettings)
	set, err := manifest.Read(input)
	if err != nil || sync.Spec.ServiceAccountName == "" {
		return set, err
	}

	for _, object := range set.Objects {
		isGitSync := object.Kind.Kind == manifest.KindGitSync
		if isGitSync && manifest.As[gitopsv1.GitSync](object.Unstructured).Spec.ServiceAccountName == "" {
			const message = "is required, or this GitSync would have more rights than the one that applies it"
			return set, document.Problems{object.Problem("spec.serviceAccountName", message)}
		}
	}
	return set, nil
}

// planPruning returns nil if there is nothing to prune. A GitSync that its own repository has dropped stays.
func planPruning(
	ctx context.Context, hub apply.Hub, sync *gitopsv1.GitSync, set manifest.Set,
) (*apply.Removal, error) {
	candidates, err := hub.PruneCandidates(ctx, set)
	candidates = slices.DeleteFunc(candidates, func(ref manifest.Ref) bool {
		isOwnNamespace := ref.Kind == manifest.KindNamespace && ref.Name == sync.Namespace
		return isOwnNamespace || ref == manifest.RefTo(manifest.KindGitSync, sync)
	})
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	return hub.PlanRemoval(ctx, candidates, apply.Policy{})
}
