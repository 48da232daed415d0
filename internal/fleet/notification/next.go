// Package notification decides which messages a fleet's receivers get, and sends them.
//
// [Next] compares the fleet with what has been reported of it. It does no I/O. Its caller stores the new messages and
// the new report in one write, so that no event is queued twice, even across a restart.
package notification

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Health is the health of a cluster, an add-on or a GitSync. If neither field is set, it is not known now.
type Health struct {
	Healthy bool
	// Cause says why it is unhealthy.
	Cause string
}

// Approval is an approval that is wanted.
type Approval struct{ AddOn, Text string }

// Input is everything that decides the next messages.
type Input struct {
	Reported fleetv1.Reported
	// Since is when the fleet got its first receiver. Revisions from before are not reported.
	Since time.Time
	// Revisions holds the history of each add-on.
	Revisions map[string][]fleetv1.HistoryEntry
	// Approvals are by a key that stays the same while they are wanted.
	Approvals map[string]Approval
	// Health is by subject, such as "cluster prod".
	Health map[string]Health

	// Delay is how long a change of health has to last. Other changes wait a tenth of it, to gather their clusters.
	Delay time.Duration
	// Seen holds when each change that has not been reported yet was first seen.
	Seen map[string]time.Time
	Now  time.Time
}

// Result is the next messages, with the report that includes them. The messages have no ID and no time yet.
type Result struct {
	Messages []fleetv1.Message
	Reported fleetv1.Reported
	// Seen is to be passed to the following call of Next.
	Seen map[string]time.Time
	// Recheck is when to call Next again even if nothing changes. Zero means only after a change.
	Recheck time.Duration
}

type step struct {
	in Input
	Result
}

// Next returns the messages that are due.
func Next(in Input) Result {
	s := &step{in: in, Result: Result{Reported: *in.Reported.DeepCopy(), Seen: map[string]time.Time{}}}
	s.Reported.Revisions = nil
	for _, name := range slices.Sorted(maps.Keys(in.Revisions)) {
		s.reportRevisions(name)
	}
	s.reportApprovals()
	s.reportHealth()
	return s.Result
}

// hasLasted reports whether a change has been seen for some time without a break.
func (s *step) hasLasted(change string, delay time.Duration) bool {
	s.Seen[change] = cmp.Or(s.in.Seen[change], s.in.Now)
	left := delay - s.in.Now.Sub(s.Seen[change])
	if left > 0 {
		s.Recheck = min(left, cmp.Or(s.Recheck, left))
	}
	return left <= 0
}

func (s *step) shortDelay() time.Duration { return s.in.Delay / 10 }

func (s *step) reportRevisions(addOn string) {
	entries := s.in.Revisions[addOn]
	if len(entries) == 0 {
		return
	}
	last := s.in.Reported.Revisions[addOn]
	if last.Number > entries[len(entries)-1].Number {
		last = fleetv1.ReportedRevision{} // The history has started again.
	}

	for i, entry := range entries {
		switch {
		case entry.Number < last.Number:
			continue
		case entry.Number > last.Number && entry.Time.Time.Before(s.in.Since):
			last = fleetv1.ReportedRevision{Number: entry.Number, Outcome: entry.Outcome}
		case entry.Number > last.Number:
			s.add(startOf(addOn, entry))
			last = fleetv1.ReportedRevision{Number: entry.Number, Outcome: fleetv1.RevisionProgressing}
		}
		if entry.Outcome == last.Outcome || last.Outcome == fleetv1.RevisionSucceeded {
			continue
		}
		isFinal := i < len(entries)-1
		if isFinal || s.hasLasted(fmt.Sprint(addOn, entry.Number, entry.Outcome), s.shortDelay()) {
			s.add(endsOf(addOn, entry, last.Outcome)...)
			last.Outcome = entry.Outcome
		}
	}

	if s.Reported.Revisions == nil {
		s.Reported.Revisions = map[string]fleetv1.ReportedRevision{}
	}
	s.Reported.Revisions[addOn] = last
}

func (s *step) add(messages ...fleetv1.Message) { s.Messages = append(s.Messages, messages...) }

func about(addOn string, entry fleetv1.HistoryEntry, event fleetv1.EventType, text string) fleetv1.Message {
	subject := fmt.Sprintf("add-on %s, revision %d (%s)", addOn, entry.Number, lifecycle.FirstFew(entry.Versions))
	return fleetv1.Message{
		Type:     event,
		Text:     subject + ": " + text,
		AddOn:    addOn,
		Revision: entry.Number,
		Commit:   entry.Commit,
	}
}

func startOf(addOn string, entry fleetv1.HistoryEntry) fleetv1.Message {
	var origin string
	if entry.By != "" {
		origin += ", by " + entry.By
	}
	if entry.Commit != "" {
		origin += fmt.Sprintf(", from commit %.8s", entry.Commit)
	}
	if entry.RollbackTo != 0 {
		text := fmt.Sprintf("a rollback to revision %d has started%s", entry.RollbackTo, origin)
		return about(addOn, entry, fleetv1.EventRolledBack, text)
	}
	return about(addOn, entry, fleetv1.EventRolloutStarted, "the rollout has started"+origin)
}

// endsOf returns the messages for an entry's outcome. A quick rollback still reports the failure that caused it.
func endsOf(addOn string, entry fleetv1.HistoryEntry, reported fleetv1.RevisionOutcome) []fleetv1.Message {
	failed := about(addOn, entry, fleetv1.EventRolloutFailed, entry.Message)
	rolledBack := about(addOn, entry, fleetv1.EventRolledBack, entry.Message)
	switch {
	case entry.Outcome == fleetv1.RevisionSucceeded:
		text := "is available on " + lifecycle.Count(int(entry.ClusterCount), "cluster")
		return []fleetv1.Message{about(addOn, entry, fleetv1.EventRolloutSucceeded, text)}
	case entry.Outcome == fleetv1.RevisionFailed:
		return []fleetv1.Message{failed}
	case entry.Outcome == fleetv1.RevisionRolledBack && reported == fleetv1.RevisionFailed:
		return []fleetv1.Message{rolledBack}
	case entry.Outcome == fleetv1.RevisionRolledBack:
		return []fleetv1.Message{failed, rolledBack}
	}
	return nil
}

func (s *step) reportApprovals() {
	reported := sets.New(s.in.Reported.Approvals...)
	for _, key := range sets.List(reported.Union(sets.KeySet(s.in.Approvals))) {
		wanted, isWanted := s.in.Approvals[key]
		switch {
		case isWanted == reported.Has(key), !s.hasLasted(fmt.Sprint(key, isWanted), s.shortDelay()):
		case isWanted:
			s.add(fleetv1.Message{Type: fleetv1.EventApprovalWanted, Text: wanted.Text, AddOn: wanted.AddOn})
			reported.Insert(key)
		default:
			reported.Delete(key)
		}
	}
	s.Reported.Approvals = sets.List(reported)
}

// reportHealth sends one message for all that has turned unhealthy, once any of it has lasted, and one for all that has
// recovered. Whatever has left the fleet is dropped in silence.
func (s *step) reportHealth() {
	reported := sets.New(s.in.Reported.Unhealthy...).Intersection(sets.KeySet(s.in.Health))
	var failing, recovered []string
	var failingIsDue, recoveredIsDue bool
	for _, subject := range slices.Sorted(maps.Keys(s.in.Health)) {
		health := s.in.Health[subject]
		switch {
		case health.Cause != "" && !reported.Has(subject):
			failing = append(failing, subject)
			failingIsDue = s.hasLasted(subject+" fails", s.in.Delay) || failingIsDue
		case health.Healthy && reported.Has(subject):
			recovered = append(recovered, subject)
			recoveredIsDue = s.hasLasted(subject+" recovers", s.in.Delay) || recoveredIsDue
		}
	}

	if failingIsDue {
		s.add(fleetv1.Message{Type: fleetv1.EventUnhealthy, Text: "unhealthy: " + s.describe(failing)})
		reported.Insert(failing...)
	}
	if recoveredIsDue {
		s.add(fleetv1.Message{Type: fleetv1.EventRecovered, Text: "recovered: " + s.describe(recovered)})
		reported.Delete(recovered...)
	}
	s.Reported.Unhealthy = sets.List(reported)
}

// describe names the first few subjects, with their causes.
func (s *step) describe(subjects []string) string {
	const shown = 5
	var parts []string
	for _, subject := range subjects[:min(shown, len(subjects))] {
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s: %.200s", subject, s.in.Health[subject].Cause), ": "))
	}
	if len(subjects) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(subjects)-shown))
	}
	return strings.Join(parts, "; ")
}
