package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// For returns the Hub as a GitSync applies to it.
func (h Hub) For(sync *gitopsv1.GitSync) Hub {
	h.ApplySet = objectmeta.GitSyncSet(sync)
	h.takesOver = sync.Spec.TakeOver
	return h
}

func (h Hub) isGitSync() bool {
	_, isGitSync := objectmeta.GitSyncOfSet(h.ApplySet)
	return isGitSync
}

// otherGitSync names the GitSync that a live object belongs to, unless that is h's own or no longer exists.
func (h Hub) otherGitSync(ctx context.Context, live *unstructured.Unstructured) (manifest.Ref, bool, error) {
	key, isFromGit := objectmeta.GitSyncOf(live)
	if !isFromGit || setOf(live) == h.ApplySet || !appliedDirectly(live) {
		return manifest.Ref{}, false, nil
	}
	owner := manifest.RefAt(manifest.KindGitSync, key)
	_, err := h.getLive(ctx, owner)
	if apierrors.IsNotFound(err) {
		return manifest.Ref{}, false, nil
	}
	return owner, true, err
}

// ownerConflict says why a live object is not h's to write, or returns "". Anybody may list a Namespace.
func (h Hub) ownerConflict(ctx context.Context, live *unstructured.Unstructured) (string, error) {
	if live == nil || h.takesOver || live.GetKind() == manifest.KindNamespace {
		return "", nil
	}
	owner, hasOwner, err := h.otherGitSync(ctx, live)
	_, isFromGit := objectmeta.GitSyncOf(live)
	switch {
	case err != nil:
		return "", err
	case hasOwner && h.isGitSync():
		return fmt.Sprintf("it belongs to %s; to move it here, set takeOver: true on this GitSync", owner), nil
	case hasOwner:
		return fmt.Sprintf("it belongs to %s; change it in that repository, or delete the GitSync with --orphan. "+
			"`slipway diff --git-sync %s` shows what a commit would do", owner, owner.ShortName()), nil
	case h.isGitSync() && !isFromGit && appliedDirectly(live):
		return "it was applied with `slipway up`; to move it to Git, set takeOver: true on this GitSync", nil
	}
	return "", nil
}

// objectsOfGitSync returns the objects that a GitSync has created and still owns, or none if they are to stay.
func (h Hub) objectsOfGitSync(
	ctx context.Context, live *unstructured.Unstructured, policy Policy,
) ([]manifest.Ref, error) {
	if live.GetKind() != manifest.KindGitSync || policy.Orphan || objectmeta.Orphans(live) {
		return nil, nil
	}
	return h.For(manifest.As[gitopsv1.GitSync](live)).PruneCandidates(ctx, manifest.Set{})
}

// checkNotFromGit refuses to delete an object that a GitSync would write again.
func (h Hub) checkNotFromGit(ctx context.Context, refs []manifest.Ref, found map[manifest.Ref]*removalItem) error {
	for _, ref := range refs {
		if found[ref] == nil {
			continue
		}
		owner, hasOwner, err := h.otherGitSync(ctx, found[ref].live)
		if err != nil {
			return err
		}
		if hasOwner && found[owner] == nil {
			return fmt.Errorf("%s belongs to %s, so nothing was deleted; remove it from that repository", ref, owner)
		}
	}
	return nil
}

// ApproveCommit approves the commit that waits in a GitSync.
func (h Hub) ApproveCommit(ctx context.Context, sync status.GitSync) error {
	ref := manifest.Ref{Kind: manifest.KindGitSync, Namespace: sync.Namespace, Name: sync.Name}
	return h.annotate(ctx, objectFor(ref), map[string]string{objectmeta.ApproveDeletion: sync.Pending.ID})
}

// Applied returns the objects that a GitSync has applied, as they are on the hub.
func (h Hub) Applied(ctx context.Context, sync status.GitSync) (manifest.Set, error) {
	var set manifest.Set
	for _, ref := range sync.Objects() {
		live, err := h.getLive(ctx, ref)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return set, err
		}
		object := manifest.Object{Document: document.Document{Unstructured: live}, Kind: manifest.Kinds[ref.Kind]}
		set.Objects = append(set.Objects, object)
	}
	return set, nil
}
