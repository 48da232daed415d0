package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// GitSync is a repository that the hub follows.
type GitSync struct {
	Status
	// Commit is the last commit that has been applied.
	Commit  string                  `json:"commit,omitempty"`
	Pending *gitopsv1.PendingCommit `json:"pending,omitempty"`

	objects []manifest.Ref
	// synced is true if the latest commit is applied, so that the state only repeats that of its objects.
	synced bool
}

// Ref names the GitSync.
func (g GitSync) Ref() manifest.Ref { return g.root }

// Objects names what the GitSync has applied.
func (g GitSync) Objects() []manifest.Ref { return g.objects }

// ObjectsOf names the objects that a GitSync has applied.
func ObjectsOf(sync *gitopsv1.GitSync) []manifest.Ref {
	var refs []manifest.Ref
	for _, object := range sync.Status.Objects {
		refs = append(refs, manifest.Ref(object))
	}
	return refs
}

func (o hubObjects) gitSyncRows() []GitSync {
	var rows []GitSync
	for _, sync := range sortedByKey(o.gitSyncs) {
		ref := manifest.RefTo(manifest.KindGitSync, sync)
		row := GitSync{
			Status:  Status{Name: sync.Name, Namespace: sync.Namespace, root: ref, dependencies: sets.New(ref)},
			Commit:  sync.Status.Commit,
			Pending: sync.Status.Pending,
			objects: ObjectsOf(sync),
		}
		outcome := assess(sync, sync.Status.Status)
		if row.Pending != nil && sync.Annotations[objectmeta.ApproveDeletion] == row.Pending.ID {
			outcome = lifecycle.NotObserved
			row.Pending = nil
		}
		isCurrent := outcome != lifecycle.NotObserved && outcome.State != lifecycle.StatePaused
		row.synced = isCurrent && meta.IsStatusConditionTrue(sync.Status.Conditions, gitopsv1.ConditionSynced)
		if row.synced && outcome.State != lifecycle.StateReady {
			// The objects' own rows are newer, and say whether anything has stalled.
			outcome.State = lifecycle.StateWaiting
		}
		row.setOutcome(outcome)
		rows = append(rows, row)
	}
	return rows
}

// withObjectsOfGitSyncs adds the objects that the GitSyncs among some objects have applied, and so on.
func (o Overview) withObjectsOfGitSyncs(objects []manifest.Ref) []manifest.Ref {
	all := sets.New(objects...)
	for before := 0; before < all.Len(); {
		before = all.Len()
		for _, sync := range o.GitSyncs {
			if all.Has(sync.root) {
				all.Insert(sync.objects...)
			}
		}
	}
	return all.UnsortedList()
}

func (o Overview) gitSyncSteps(othersPending bool) []Step {
	var steps []Step
	for _, sync := range o.GitSyncs {
		if sync.needsOwnLine(othersPending) {
			steps = append(steps, Step{Name: sync.root.String(), State: sync.State, Message: sync.Message})
		}
	}
	return steps
}

// needsOwnLine reports whether a GitSync has a problem that no pending cluster or fleet shows already.
func (g GitSync) needsOwnLine(othersPending bool) bool {
	return g.State != lifecycle.StateReady && (!g.synced || !othersPending)
}

func (g GitSync) problem() Problem {
	problem := Problem{State: string(g.State), Object: g.root.String(), Message: g.Message}
	if g.Pending != nil && g.Reason == addon.ReasonPendingApproval {
		problem.State = string(fleetv1.AddOnPendingApproval)
		problem.Message = "PendingApproval: " + g.Message
		problem.Details = g.Pending.Deletions
	}
	return problem
}
