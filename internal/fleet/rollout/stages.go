package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// advance runs the stages in order, and stops at the first that has not passed. It always starts from the first stage,
// so a cluster that appears in an earlier stage takes the rollout back there.
func (s *step) advance() {
	members := filter(s.in.Members, not(s.installsWantedRevision))
	if !slices.ContainsFunc(members, isBehind) && !slices.ContainsFunc(members, awaitsPromotion) {
		s.complete()
		return
	}

	stages := s.stages()
	status := &s.out.Status
	status.Phase = fleetv1.RolloutProgressing
	status.Stages = len(stages)
	if s.holdForRollback(members) {
		return
	}
	for i, stage := range stages {
		status.Stage = i + 1
		waitingFor := s.runStage(i, stage, members)
		if waitingFor != "" {
			status.Message = strings.TrimSuffix(waitingFor+"; "+s.describeSkipped(), "; ")
			return
		}
		status.Passed = max(status.Passed, i+1)
	}
	s.complete()
}

// holdForRollback keeps a revision that somebody has taken off some clusters from going to the others.
func (s *step) holdForRollback(members []Member) bool {
	rolledBack := filter(members, func(m Member) bool { return m.RolledBack })
	behind := filter(members, isBehind)
	if len(rolledBack) == 0 || len(behind) == 0 {
		return false
	}
	status := &s.out.Status
	status.Stage = max(status.Stage, 1)
	status.HeldByRollback = true
	status.WaitsWith = s.in.InputHash
	status.Message = fmt.Sprintf("waiting to update %s while %s is rolled back; change the add-on, "+
		"or run `slipway rollback %s --cancel`", names(behind), names(rolledBack), s.in.Name)
	s.out.Recheck = recheckInterval
	return true
}

// stages returns the user's stages, and an implicit last one if there are clusters that none of those selects.
func (s *step) stages() []fleetv1.Stage {
	stages := s.in.Spec.Stages
	unselected := func(m Member) bool { return m.Stage == len(stages) }
	if !slices.ContainsFunc(s.in.Members, unselected) {
		return stages
	}
	return append(slices.Clip(stages), fleetv1.Stage{Optional: true})
}

// installsWantedRevision is true for a new cluster whose wanted revision has already passed a rollout. Such a cluster
// does not wait for its stage.
func (s *step) installsWantedRevision(m Member) bool {
	admission := s.admitted[m.Name]
	return admission.Action == fleetv1.AdmitInstall && admission.Revision == m.Wanted.Template
}

// runStage returns what a stage is waiting for, or "" if it has passed.
func (s *step) runStage(index int, stage fleetv1.Stage, all []Member) string {
	status := &s.out.Status
	members := filter(all, func(m Member) bool { return m.Stage == index })

	// First, every available cluster must get the revision and become healthy.
	if slices.ContainsFunc(members, isBehind) || slices.ContainsFunc(members, s.isNotYetHealthy) {
		status.Passed = min(status.Passed, index)
		return s.updateClusters(index, stage, members)
	}

	// Then the stage must have tested what the later stages will get.
	later := filter(all, func(m Member) bool { return m.Stage > index && isBehind(m) })
	if reason := whyUntested(members, later); reason != "" && !stage.Optional {
		status.Passed = min(status.Passed, index)
		return fmt.Sprintf("stage %d has not passed: %s; it waits for a cluster that can run the revision, "+
			"unless it gets optional: true", index+1, reason)
	}

	// Last, the clusters must stay healthy for the soak time.
	return s.soak(index, stage, members)
}

func (s *step) hasPassed(stage int) bool { return stage < s.out.Status.Passed }

// isNotYetHealthy is true for an updating cluster that holds up its stage. A cluster that was paused after its stage
// had passed does not.
func (s *step) isNotYetHealthy(m Member) bool {
	pausedAfterPassing := isPaused(m) && s.hasPassed(m.Stage)
	return awaitsPromotion(m) && !isHealthy(m) && !pausedAfterPassing
}

// updateClusters admits as many of a stage's clusters as maxConcurrent allows, and returns what the stage waits for.
func (s *step) updateClusters(index int, stage fleetv1.Stage, members []Member) string {
	s.out.Recheck = recheckInterval
	unhealthy := filter(members, s.isNotYetHealthy)
	behind := filter(members, isBehind)

	next := filter(behind, func(m Member) bool { return m.Enabled && m.Undecided == nil && !m.Connecting })
	next, held := s.passGate(index, stage, next)
	if stage.MaxConcurrent > 0 {
		// Clusters that were already admitted come first, because they may be getting the revision right now.
		next = slices.Concat(filter(next, s.wasAdmitted), filter(next, not(s.wasAdmitted)))
		freeSlots := max(0, int(stage.MaxConcurrent)-len(unhealthy))
		next = next[:min(len(next), freeSlots)]
	}
	for _, m := range next {
		s.admit(m, fleetv1.AdmitUpdate, m.Wanted.Hash())
	}

	paused := filter(unhealthy, isPaused)
	unapproved := filter(unhealthy, awaitsApproval)
	inProgress := slices.Concat(unhealthy, next)
	switch {
	case len(paused) > 0:
		return "waiting for " + names(paused) + " to be resumed"
	case len(unapproved) > 0:
		return "waiting for a deletion on " + names(unapproved) + " to be approved"
	case len(inProgress) > 0:
		return "waiting for " + names(inProgress) + " to be healthy"
	}

	if waitingFor := s.waitAt(held); waitingFor != "" {
		return waitingFor
	}
	if i := slices.IndexFunc(behind, func(m Member) bool { return m.Undecided != nil }); i >= 0 {
		return fmt.Sprintf("waiting for %s: %.300s", behind[i].Name, behind[i].Undecided)
	}
	return "waiting for " + names(behind) + " to join"
}

func (s *step) wasAdmitted(m Member) bool {
	return AdmissionOf(s.in.Status, m.Name).Action == fleetv1.AdmitUpdate
}

// whyUntested says why a stage does not show that the revision will work on the later clusters, or returns "" if it
// does. The caller has checked that no member is behind or not yet healthy.
func whyUntested(members, later []Member) string {
	if len(members) == 0 {
		return "it selects no cluster"
	}

	updated := filter(members, hasWantedRevision)
	if len(updated) == 0 {
		return "none of its clusters has run the revision: " + namesWithCause(members)
	}

	// An updated cluster that is unavailable now was healthy when its stage passed.
	tested := filter(updated, func(m Member) bool { return isHealthy(m) || !isAvailable(m) })
	if len(tested) == 0 {
		return "the add-on is not healthy on " + names(updated)
	}

	// Spokes may ask for different versions, and one version says nothing about an upgrade to another.
	onOtherVersion := filter(later, func(m Member) bool {
		return changesTemplate(m) && !anyHasDefinitionOf(tested, m)
	})
	if len(onOtherVersion) > 0 {
		return fmt.Sprintf("%s runs another version than %s is to get", names(tested), names(onOtherVersion))
	}

	// A cluster without nodes is healthy without ever starting a pod.
	ranWorkloads := slices.ContainsFunc(tested, func(m Member) bool { return m.Health.Reason != addon.ReasonNoNodes })
	withNodes := filter(later, func(m Member) bool { return m.HasNodes || m.Connecting })
	if !ranWorkloads && len(withNodes) > 0 {
		return fmt.Sprintf("there are no nodes to run its workloads on %s, and there are on %s",
			names(tested), names(withNodes))
	}
	return ""
}

// changesTemplate is true for an upgrade, and false for a first install or a change of the cluster's own values.
func changesTemplate(m Member) bool {
	return m.Undecided == nil && m.Assigned.Template != "" && m.Assigned.Template != m.Wanted.Template
}

// anyHasDefinitionOf compares definitions, because an override may keep a chart version away from the earlier stages.
func anyHasDefinitionOf(updated []Member, later Member) bool {
	definition := func(m Member) string { return cmp.Or(m.Base, m.Wanted.Template) }
	return slices.ContainsFunc(updated, func(m Member) bool {
		// A cluster whose own source has kept it as it was says nothing about the definition's new source.
		keptAsItWas := m.Variant != "" && later.Variant == "" && !awaitsPromotion(m)
		return definition(m) == definition(later) && !keptAsItWas
	})
}

// soak returns what a healthy stage is waiting for, or "" once its soak time is over.
func (s *step) soak(index int, stage fleetv1.Stage, members []Member) string {
	updating := filter(members, awaitsPromotion)
	if s.hasPassed(index) || len(updating) == 0 {
		return ""
	}

	remaining := addon.ParseDuration(stage.Soak) - s.runTimer(fmt.Sprint("soak ", index))
	if remaining <= 0 {
		return ""
	}
	s.out.Recheck = remaining
	return fmt.Sprintf("%s must stay healthy for %s", names(updating), stage.Soak)
}

// complete promotes the new revision to each cluster's last good one, which lets the Hub delete the old revision. The
// rollout is complete once every available cluster has been promoted.
func (s *step) complete() {
	toPromote := filter(s.in.Members, func(m Member) bool { return hasWantedRevision(m) && m.InUnfinishedRollout })
	for _, m := range toPromote {
		s.admit(m, fleetv1.AdmitPromote, m.Assigned.Hash())
	}

	status := &s.out.Status
	if slices.ContainsFunc(toPromote, isAvailable) {
		status.Phase = fleetv1.RolloutProgressing
		status.Message = "finishing"
		return
	}
	status.RolloutProgress = fleetv1.RolloutProgress{
		Phase:     fleetv1.RolloutComplete,
		Message:   s.describeSkipped(),
		Approvals: status.Approvals,
	}
}

func (s *step) describeSkipped() string {
	skipped := filter(s.in.Members, isSkipped)
	if len(skipped) == 0 {
		return ""
	}
	return "skipped, to be caught up later: " + namesWithCause(skipped)
}
