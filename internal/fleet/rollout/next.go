package rollout

import (
	"cmp"
	"slices"
	"time"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

const (
	defaultTimeout = 10 * time.Minute
	// recheckInterval is how often a waiting rollout checks its timers.
	recheckInterval = time.Second
	// maxAdmissions keeps the status of a rollout to thousands of clusters far from etcd's limit on size.
	maxAdmissions = 1000
)

// Timers holds the start of each soak and timeout. The caller keeps it in memory, so that only time during which the
// controller was watching counts.
type Timers map[string]time.Time

// Input is everything that decides a rollout's next step.
type Input struct {
	// Name is the add-on's name.
	Name   string
	Spec   fleetv1.Rollout
	Status fleetv1.AddOnRolloutStatus
	// InputHash is the add-on's current InputHash. A failure that was recorded under another hash is cleared.
	InputHash string
	// Approval is the value of the ApprovalAnnotation.
	Approval string
	// Members is sorted by name.
	Members []Member
	Timers  Timers
	Now     time.Time
}

// Result is a rollout's next step.
type Result struct {
	Status fleetv1.AddOnRolloutStatus
	// Timers is to be passed to the following call of Next.
	Timers Timers
	// Recheck is when to call Next again even if nothing changes. Zero means only after a change.
	Recheck time.Duration
}

// Next returns a rollout's next status.
func Next(in Input) Result {
	s := newStep(in)

	s.updateApprovals()
	s.admitNewClusters()
	s.updateFailure()
	if s.out.Status.Failure != nil {
		s.haltOrRollBack()
	} else {
		s.advance()
	}

	return s.result()
}

// step holds the state of one call of Next.
type step struct {
	in  Input
	out Result
	// admitted holds at most one admission for each cluster, by name.
	admitted map[string]fleetv1.Admission
}

func newStep(in Input) *step {
	// A retry overwrites a member's health, which must not affect the caller's slice.
	in.Members = slices.Clone(in.Members)
	status := in.Status.DeepCopy()
	status.PendingApproval = nil
	status.NextWindow = nil
	status.WaitsWith = ""
	status.HeldByRollback = false
	return &step{
		in:       in,
		out:      Result{Status: *status, Timers: Timers{}},
		admitted: map[string]fleetv1.Admission{},
	}
}

// result completes the status with the cluster counts and the admissions.
func (s *step) result() Result {
	status := &s.out.Status
	status.Clusters = len(s.in.Members)
	status.Updated = len(filter(s.in.Members, hasWantedRevision))
	status.Skipped = len(filter(s.in.Members, isSkipped))

	// After a restart, a cluster's first check changes no object if all is well, and so sends no event.
	if status.Phase != fleetv1.RolloutComplete && slices.ContainsFunc(s.in.Members, awaitsCheck) {
		s.out.Recheck = recheckInterval
	}

	status.Admitted = s.admissions()
	return s.out
}

// admissions returns the admissions that the status has room for, by name. The others follow in later steps, so those
// of available clusters come first. A retry is decided only once, and so is always listed.
func (s *step) admissions() []fleetv1.Admission {
	var listed, later []fleetv1.Admission
	for _, m := range s.in.Members {
		admission, admitted := s.admitted[m.Name]
		switch {
		case !admitted:
		case admission.Action == fleetv1.AdmitRetry, isAvailable(m) && len(listed) < maxAdmissions:
			listed = append(listed, admission)
		default:
			later = append(later, admission)
		}
	}
	room := max(0, maxAdmissions-len(listed))
	listed = append(listed, later[:min(room, len(later))]...)
	slices.SortFunc(listed, func(a, b fleetv1.Admission) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return listed
}

func (s *step) admit(m Member, action fleetv1.AdmissionAction, revision string) {
	s.admitted[m.Name] = fleetv1.Admission{Cluster: m.Name, Action: action, Revision: revision}
}

// runTimer starts a timer or keeps it running, and returns its elapsed time. A step that does not run a timer thereby
// resets it.
func (s *step) runTimer(name string) time.Duration {
	started, running := s.in.Timers[name]
	if !running {
		started = s.in.Now
	}
	s.out.Timers[name] = started
	return s.in.Now.Sub(started)
}

func (s *step) timeout() time.Duration {
	return cmp.Or(addon.ParseDuration(s.in.Spec.Timeout), defaultTimeout)
}
