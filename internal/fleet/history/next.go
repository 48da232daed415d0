package history

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// Limit is how many revisions are kept.
	Limit         = 10
	namedClusters = 20
	// spreadTime is far longer than one edit takes to reach every cluster that does not wait for something.
	spreadTime = time.Minute
	// healthTimeout is how long a revision with no rollout may stay unhealthy before it counts as failed.
	healthTimeout = 10 * time.Minute
)

// Cluster is the add-on on one cluster, as it is now.
type Cluster struct {
	Name       string
	Assignment addon.Assignment
	// Values is the stored form of the cluster's own values, if it has any.
	Values  []byte
	Version string
	Health  lifecycle.Outcome
	// Reverted is true if a failed rollout has returned the cluster to its last good revision.
	Reverted bool
	// Behind is true if the cluster has yet to be assigned one of the add-on's current templates.
	Behind bool
}

// Input is everything that decides an add-on's history.
type Input struct {
	Entries []fleetv1.HistoryEntry
	// Snapshot is that of the last entry.
	Snapshot Snapshot
	// Clusters is sorted by name.
	Clusters []Cluster

	Definition fleetv1.DefinitionHashes
	Generation int64
	// Rollbacks are those in effect, and Target is the snapshot of the last of them.
	Rollbacks []fleetv1.ManualRollback
	Target    Snapshot
	// Rollout is zero for an add-on that has none.
	Rollout fleetv1.RolloutProgress
	Now     time.Time
}

// Result is an add-on's history, with the snapshot of its last entry.
type Result struct {
	Entries  []fleetv1.HistoryEntry
	Snapshot Snapshot
	// Started is true if the last entry is new. The caller fills in who made it, unless it is a rollback.
	Started bool
	// Recheck is when to call Next again even if nothing changes. Zero means only after a change.
	Recheck time.Duration
}

// Next returns the history with what has happened since. It does not modify its input.
func Next(in Input) Result {
	out := Result{Entries: slices.Clone(in.Entries), Snapshot: in.Snapshot.clone()}
	changed := slices.DeleteFunc(slices.Clone(in.Clusters), func(c Cluster) bool {
		return c.Reverted || in.Snapshot.Clusters[c.Name] == c.Assignment
	})
	if slices.ContainsFunc(changed, in.startsRevision) {
		out.start(in, changed)
	}
	if len(out.Entries) == 0 {
		return out
	}

	entry := &out.Entries[len(out.Entries)-1]
	isOpen := entry.Outcome != fleetv1.RevisionSucceeded || in.Now.Sub(entry.Time.Time) < spreadTime
	for _, c := range changed {
		// A cluster that joins long after a revision is no part of that change, but can be rolled back to it.
		_, isKnown := in.Snapshot.Clusters[c.Name]
		out.Snapshot.record(c, isOpen || isKnown)
		if isOpen || isKnown {
			entry.Versions = sets.List(sets.New(entry.Versions...).Insert(c.Version))
		}
	}
	out.Snapshot.dropUnusedValues()
	entry.Templates = out.Snapshot.templates()
	entry.ClusterCount = int32(len(out.Snapshot.Changed))
	entry.Clusters = out.Snapshot.Changed[:min(namedClusters, len(out.Snapshot.Changed))]

	if entry.Outcome != fleetv1.RevisionSucceeded || (isOpen && len(changed) > 0) {
		out.conclude(in, entry)
	}
	return out
}

// startsRevision reports whether a cluster's new assignment is not a part of the last revision.
func (in Input) startsRevision(c Cluster) bool {
	if len(in.Entries) == 0 {
		return true
	}
	last := in.Entries[len(in.Entries)-1]
	sameInputs := last.Definition.Content == in.Definition.Content && last.Rollbacks == rollbacksHash(in.Rollbacks)
	before, isKnown := in.Snapshot.Clusters[c.Name]
	switch {
	case !isKnown:
		return !sameInputs && !slices.Contains(last.Templates, c.Assignment.Template)
	case !sameInputs, isAmong(in.Snapshot.Changed, c.Name):
		return true
	}

	// Only the cluster's turn has come, or else its own values or version have changed.
	catchesUp := before.Template != c.Assignment.Template && isAmong(in.Snapshot.Behind, c.Name)
	isRollingOut := in.Rollout.Phase == fleetv1.RolloutProgressing && last.Outcome != fleetv1.RevisionSucceeded
	sameEdit := last.Generation == in.Generation && in.Now.Sub(last.Time.Time) < spreadTime
	return !catchesUp && !isRollingOut && !sameEdit
}

func isAmong(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func rollbacksHash(rollbacks []fleetv1.ManualRollback) string {
	if len(rollbacks) == 0 {
		return ""
	}
	return objectmeta.Hash(rollbacks)
}

// start adds an entry, and drops the oldest ones that no rollback holds.
func (out *Result) start(in Input, changed []Cluster) {
	entry := fleetv1.HistoryEntry{
		Definition: in.Definition,
		Generation: in.Generation,
		Rollbacks:  rollbacksHash(in.Rollbacks),
	}
	entry.Number = 1
	entry.Time = metav1.NewTime(in.Now).Rfc3339Copy()
	if len(out.Entries) > 0 {
		last := &out.Entries[len(out.Entries)-1]
		entry.Number = last.Number + 1
		if last.Outcome == fleetv1.RevisionProgressing {
			last.Outcome = fleetv1.RevisionSuperseded
		}
	}
	if slices.ContainsFunc(changed, func(c Cluster) bool { return in.Target.Clusters[c.Name] == c.Assignment }) {
		rollback := in.Rollbacks[len(in.Rollbacks)-1]
		entry.RollbackTo = rollback.Revision
		entry.By = rollback.By
	}

	out.Entries = slices.DeleteFunc(append(out.Entries, entry), func(old fleetv1.HistoryEntry) bool {
		holds := func(rollback fleetv1.ManualRollback) bool { return rollback.Revision == old.Number }
		return old.Number <= entry.Number-Limit && !slices.ContainsFunc(in.Rollbacks, holds)
	})
	out.Started = true
	out.Snapshot = Snapshot{}.clone()
	for _, c := range in.Clusters {
		out.Snapshot.record(c, false)
		if c.Behind {
			out.Snapshot.Behind = append(out.Snapshot.Behind, c.Name)
		}
	}
}

// conclude sets the outcome of the last entry.
func (out *Result) conclude(in Input, entry *fleetv1.HistoryEntry) {
	entry.Outcome = fleetv1.RevisionProgressing
	entry.Message = ""
	if entry.RollbackTo == 0 && in.Rollout.Phase != "" {
		concludeRollout(in.Rollout, entry)
		return
	}

	healthy := 0
	var waiting []Cluster
	changed := sets.New(out.Snapshot.Changed...)
	for _, c := range in.Clusters {
		switch {
		case c.Health.State == lifecycle.StatePaused, c.Health.Reason == addon.ReasonUnreachable:
		case c.Behind, changed.Has(c.Name) && c.Health.State != lifecycle.StateReady:
			waiting = append(waiting, c)
		case changed.Has(c.Name):
			healthy++
		}
	}
	if len(waiting) == 0 && healthy > 0 {
		entry.Outcome = fleetv1.RevisionSucceeded
		return
	}

	left := healthTimeout - in.Now.Sub(entry.Time.Time)
	out.Recheck = max(left, 0)
	for _, c := range waiting {
		if hasFailed(c, left <= 0) {
			entry.Outcome = fleetv1.RevisionFailed
			entry.Message = fmt.Sprintf("the new revision failed on %s: %.500s", c.Name, c.Health.Message)
			return
		}
	}
}

func hasFailed(c Cluster, timedOut bool) bool {
	isUnhealthy := c.Health.Reason == addon.ReasonUnhealthy || c.Health.State == lifecycle.StateRetrying
	isStalled := c.Health.State == lifecycle.StateStalled && c.Health.Reason != addon.ReasonPendingApproval
	return !c.Behind && (isStalled || (timedOut && isUnhealthy))
}

func concludeRollout(rollout fleetv1.RolloutProgress, entry *fleetv1.HistoryEntry) {
	outcomes := map[fleetv1.RolloutPhase]fleetv1.RevisionOutcome{
		fleetv1.RolloutProgressing: fleetv1.RevisionProgressing,
		fleetv1.RolloutComplete:    fleetv1.RevisionSucceeded,
		fleetv1.RolloutHalted:      fleetv1.RevisionFailed,
		fleetv1.RolloutRollingBack: fleetv1.RevisionFailed,
		fleetv1.RolloutRolledBack:  fleetv1.RevisionRolledBack,
	}
	entry.Outcome = outcomes[rollout.Phase]
	if rollout.Phase.Failed() {
		entry.Message = rollout.Message
	}

	byStage := map[int]fleetv1.GivenApproval{}
	for _, given := range slices.Concat(entry.Approvals, rollout.Approvals) {
		byStage[given.Stage] = given
	}
	entry.Approvals = slices.SortedFunc(maps.Values(byStage), func(a, b fleetv1.GivenApproval) int {
		return a.Stage - b.Stage
	})
}
