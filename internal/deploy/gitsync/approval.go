package gitsync

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const maxListedLines = 200

func isApproved(sync *gitopsv1.GitSync, id string) bool {
	return sync.Annotations[objectmeta.ApproveDeletion] == id
}

// checkApproval returns nil if a commit may be applied. Otherwise it records in the status what has to be approved.
func checkApproval(sync *gitopsv1.GitSync, planned *plannedCommit, forcePushed bool) error {
	// An approval lasts until its deletions have ended, even if a later commit comes meanwhile.
	granted := sets.New[string]()
	if sync.Status.Applying != nil {
		granted.Insert(sync.Status.Applying.Approved...)
	}
	deletions := planned.Report.Deletions
	deletes := slices.ContainsFunc(deletions, func(each diff.Deletion) bool {
		return !each.Approved && !granted.Has(each.ID)
	})

	pending := describe(planned, forcePushed)
	if (!deletes && !forcePushed) || isApproved(sync, pending.ID) {
		sync.Status.Pending = nil
		return nil
	}
	sync.Status.Pending = pending

	cause := "needs " + lifecycle.Count(len(deletions), "deletion")
	if len(pending.AddOns) > 0 {
		cause += ", from add-on " + lifecycle.FirstFew(pending.AddOns)
	}
	if forcePushed {
		cause = "does not descend from the applied commit " + git.Short(sync.Status.Commit) + ", as after a force-push"
	}
	return lifecycle.Stalled(addon.ReasonPendingApproval,
		"commit %s %s, so none of it is applied; run `slipway approve %s`, or undo it in Git",
		git.Short(planned.hash), cause, sync.Name)
}

func describe(planned *plannedCommit, forcePushed bool) *gitopsv1.PendingCommit {
	deletions := planned.Report.Deletions
	pending := &gitopsv1.PendingCommit{
		Commit:      planned.hash,
		ID:          diff.PlanID(deletions),
		ForcePushed: forcePushed,
		Deletions:   diff.Describe(deletions),
	}
	if forcePushed {
		pending.ID = plan.ID(pending.ID, planned.hash)
	}
	if unlisted := len(pending.Deletions) - maxListedLines; unlisted > 0 {
		more := fmt.Sprintf("and %d more lines, which `diff --git-sync` lists", unlisted)
		pending.Deletions = append(pending.Deletions[:maxListedLines], more)
	}
	for i, line := range pending.Deletions {
		pending.Deletions[i] = fmt.Sprintf("%.2000s", line)
	}

	addOns := sets.New[string]()
	clusters := sets.New[string]()
	for _, each := range deletions {
		addOns.Insert(each.AddOn)
		clusters.Insert(each.Cluster)
	}
	pending.AddOns = sets.List(addOns.Delete(""))
	pending.Clusters = sets.List(clusters.Delete(""))
	return pending
}
