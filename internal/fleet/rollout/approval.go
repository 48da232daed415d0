package rollout

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ApprovalAnnotation returns the annotation of a Hub that approves a stage of an add-on. Its value is the ID of the
// request, a space, and who approves it.
func ApprovalAnnotation(addOn string) string { return "approve.slipway.dev/" + addOn }

// updateApprovals drops the requests and approvals whose revision or stage has changed, and takes in a new approval.
func (s *step) updateApprovals() {
	status := &s.out.Status
	status.Requested = slices.DeleteFunc(status.Requested, s.hasLapsed)
	status.Approvals = slices.DeleteFunc(status.Approvals, func(given fleetv1.GivenApproval) bool {
		return s.hasLapsed(given.StageApprovalRequest)
	})

	id, by, _ := strings.Cut(strings.TrimSpace(s.in.Approval), " ")
	i := slices.IndexFunc(status.Requested, func(request fleetv1.StageApprovalRequest) bool { return request.ID == id })
	if i < 0 {
		return
	}
	status.Approvals = append(status.Approvals, fleetv1.GivenApproval{
		StageApprovalRequest: status.Requested[i],
		By:                   fmt.Sprintf("%.200s", by),
		Time:                 metav1.NewTime(s.in.Now).Rfc3339Copy(),
	})
	status.Requested = slices.Delete(status.Requested, i, i+1)
}

func (s *step) hasLapsed(request fleetv1.StageApprovalRequest) bool {
	index := request.Stage - 1
	if index < 0 || index >= len(s.in.Spec.Stages) || s.in.Spec.Stages[index].Approval != fleetv1.ApprovalManual {
		return true
	}
	revision, known := s.revisionOf(index)
	return known && revision != request.Revision
}

// revisionOf identifies what a stage's clusters are to get. One more cluster that gets the same does not change it.
func (s *step) revisionOf(index int) (revision string, known bool) {
	wanted := sets.New[string]()
	for _, m := range s.in.Members {
		switch {
		case m.Stage != index:
		case m.Undecided == nil:
			wanted.Insert(m.Wanted.Hash())
		case isAvailable(m):
			return "", false
		}
	}
	selector := objectmeta.Hash(s.in.Spec.Stages[index].ClusterSelector)
	return objectmeta.Hash(append(sets.List(wanted), selector)), len(wanted) > 0
}

// gate is why clusters whose turn has come are not admitted. It is zero if nothing holds them.
type gate struct {
	request *fleetv1.StageApprovalRequest
	closed  []Member
	// wait is the shortest of the closed clusters' waits.
	wait window.Wait
}

// passGate returns those of a stage's next clusters that need no approval and no window, and what holds the others.
func (s *step) passGate(index int, stage fleetv1.Stage, next []Member) ([]Member, gate) {
	isInstalled := func(m Member) bool { return m.Installed }
	changing := filter(next, not(isInstalled))
	if stage.Approval == fleetv1.ApprovalManual && len(changing) > 0 && !s.isApproved(index) {
		return filter(next, isInstalled), gate{request: s.requestApproval(index)}
	}

	var open []Member
	var g gate
	for _, m := range next {
		wait := window.For(s.in.Now, stage.Windows, m.Windows)
		if m.Installed || !wait.Closed {
			open = append(open, m)
			continue
		}
		g.closed = append(g.closed, m)
		if g.wait.Until.IsZero() || (!wait.Until.IsZero() && wait.Until.Before(g.wait.Until)) {
			g.wait = wait
		}
	}
	return open, g
}

func (s *step) isApproved(index int) bool {
	revision, known := s.revisionOf(index)
	return known && slices.ContainsFunc(s.out.Status.Approvals, func(given fleetv1.GivenApproval) bool {
		return given.Stage == index+1 && given.Revision == revision
	})
}

// requestApproval returns a stage's request, and makes one if needed. It returns nil until the revision is known.
func (s *step) requestApproval(index int) *fleetv1.StageApprovalRequest {
	status := &s.out.Status
	revision, known := s.revisionOf(index)
	if !known {
		return nil
	}
	for _, request := range status.Requested {
		if request.Stage == index+1 {
			return &request
		}
	}

	// The time keeps an old approval from covering the same revision when that comes again.
	id := objectmeta.Hash(fmt.Sprint(revision, index, s.in.Now.UnixNano()))
	request := fleetv1.StageApprovalRequest{ID: id, Stage: index + 1, Revision: revision}
	status.Requested = append(status.Requested, request)
	return &request
}

// waitAt records that the rollout stands at a gate, and returns what it waits for. It returns "" if it does not.
func (s *step) waitAt(g gate) string {
	status := &s.out.Status
	switch {
	case g.request != nil:
		status.PendingApproval = g.request
		status.WaitsWith = s.in.InputHash
		s.out.Recheck = 0
		return fmt.Sprintf("waiting for stage %d to be approved; run `slipway approve %s`", g.request.Stage, s.in.Name)
	case len(g.closed) == 0:
		return ""
	case !g.wait.Until.IsZero():
		status.NextWindow = new(metav1.NewTime(g.wait.Until))
	}
	status.WaitsWith = s.in.InputHash
	s.out.Recheck = g.wait.Recheck(s.in.Now)
	return fmt.Sprintf("waiting to update %s in %s", names(g.closed), g.wait)
}
