package rules

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
)

// ReasonUpgrading is the reason of the wait for an upgrade that is scheduled or under way.
const ReasonUpgrading = "Upgrading"

// versionLag is how long the API may take to show the new version, once it has deleted a finished upgrade's policy.
const versionLag = 5 * time.Minute

// maxVersionSkew is how many minor versions a pool may be behind its control plane.
const maxVersionSkew = 2

// Upgrade is what is known about the version of a control plane or a pool.
type Upgrade struct {
	Running string
	// Wanted is spec.version. It is empty for a pool that asks for no version.
	Wanted string
	// Accepted is spec.version as of its last edit that was not refused. It is empty for a new object.
	Accepted string
	// Scheduled is the version that Slipway last scheduled an upgrade to, if any.
	Scheduled string
	// MayHaveFinished is true if the policy of that upgrade has disappeared a moment ago.
	MayHaveFinished bool
	// RetriedPolicy is the id of the failed policy that the scheduled upgrade tries again, if it does.
	RetriedPolicy string
	// RetryRequested is true if the user has just edited the object or run `slipway up`.
	RetryRequested bool
}

// UpgradeAction is the next step of an upgrade.
type UpgradeAction string

const (
	// FinishUpgrade means that the wanted version runs, and that no upgrade is under way.
	FinishUpgrade UpgradeAction = "Finish"
	// ScheduleUpgrade means that an upgrade policy for the wanted version has to be created.
	ScheduleUpgrade UpgradeAction = "Schedule"
	// CancelUpgrade means that Slipway has scheduled a version that is no longer wanted, and that it has not started.
	CancelUpgrade UpgradeAction = "Cancel"
)

// UpgradeStep is the result of NextUpgradeStep.
type UpgradeStep struct {
	Action UpgradeAction
	// Policy is the policy to cancel, or the failed one to try again.
	Policy redhat.UpgradePolicy
}

// runsWantedVersion is also true of a later version. Red Hat upgrades by itself for a grave vulnerability, and at a
// version's end of life.
func (u Upgrade) runsWantedVersion() bool { return !isNewer(u.Wanted, u.Running) }

// UpToDate reports whether the wanted version runs, and Slipway has scheduled no other. It refuses an edit to a version
// below the running one. It needs no upgrade policies, so that an idle cluster costs no call for them.
func UpToDate(u Upgrade) (bool, error) {
	isEdit := u.Accepted != "" && u.Accepted != u.Wanted
	if isEdit && isNewer(u.Running, u.Wanted) {
		return false, lifecycle.Stalled("CannotDowngrade",
			"it runs %s, and cannot go back to %s; set spec.version to %[1]s", u.Running, u.Wanted)
	}
	return u.runsWantedVersion() && !isNewer(u.Scheduled, u.Running), nil
}

// AheadOfSpec returns the words to add to a ready message if a later version runs than the spec has.
func AheadOfSpec(running, wanted string) string {
	if !isNewer(running, wanted) {
		return ""
	}
	return ", ahead of spec.version " + wanted
}

// TrackPolicy notes in a record whether the API lists the policy of the upgrade that Slipway has scheduled.
func TrackPolicy(stored record.Record, policies []redhat.UpgradePolicy, now time.Time) record.Record {
	isListed := slices.ContainsFunc(policies, func(policy redhat.UpgradePolicy) bool {
		return isActive(policy) && policy.Version == stored.ScheduledVersion
	})
	switch {
	case isListed:
		stored.PolicySeen = true
		stored.PolicyGoneAt = time.Time{}
	case stored.PolicySeen && stored.PolicyGoneAt.IsZero():
		stored.PolicyGoneAt = now.Truncate(time.Second)
	}
	return stored
}

// MayHaveFinished reports whether the scheduled upgrade may be over, although its version is not shown yet.
func MayHaveFinished(stored record.Record, now time.Time) bool {
	return now.Sub(stored.PolicyGoneAt) < versionLag
}

// NextUpgradeStep decides what to do for a target that is not UpToDate, given its upgrade policies, oldest first.
func NextUpgradeStep(u Upgrade, policies []redhat.UpgradePolicy) (UpgradeStep, error) {
	// Only one upgrade runs at a time, whoever scheduled it.
	if i := slices.IndexFunc(policies, isActive); i >= 0 {
		active := policies[i]
		if u.shouldCancel(active) {
			return UpgradeStep{Action: CancelUpgrade, Policy: active}, nil
		}
		return UpgradeStep{}, Upgrading(active.Version, withDetail(active.State, active.Description))
	}

	if u.runsWantedVersion() {
		return UpgradeStep{Action: FinishUpgrade}, nil
	}

	for _, policy := range slices.Backward(policies) {
		if policy.ID != "" && policy.ID == u.RetriedPolicy {
			break // The policy of the next try is deleted when it succeeds, which leaves this one last.
		}
		if policy.Version != u.Wanted {
			continue
		}
		if policy.State == redhat.UpgradeCompleted {
			// The cluster does not report its new version yet.
			return UpgradeStep{}, Upgrading(u.Wanted, policy.State)
		}
		if policy.State == redhat.UpgradeFailed {
			return u.afterFailure(policy)
		}
	}
	if u.MayHaveFinished && u.Scheduled == u.Wanted {
		return UpgradeStep{}, Upgrading(u.Wanted, "its policy is gone; waiting for the new version to show")
	}
	return UpgradeStep{Action: ScheduleUpgrade}, nil
}

func (u Upgrade) afterFailure(policy redhat.UpgradePolicy) (UpgradeStep, error) {
	if u.RetryRequested {
		return UpgradeStep{Action: ScheduleUpgrade, Policy: policy}, nil
	}
	return UpgradeStep{}, lifecycle.Stalled("UpgradeFailed",
		"the upgrade to %s has failed: %s; `slipway up` tries it again", u.Wanted, policy.Description)
}

// Upgrading returns the error that reports the progress of an upgrade.
func Upgrading(toVersion, progress string) error {
	return lifecycle.Waiting(ReasonUpgrading, "upgrading to %s: %s", toVersion, progress)
}

func isActive(policy redhat.UpgradePolicy) bool {
	// A recurring policy that has no version to upgrade to is always pending.
	if policy.Version == "" {
		return false
	}
	return hasNotStarted(policy) || policy.State == redhat.UpgradeStarted || policy.State == redhat.UpgradeDelayed
}

func hasNotStarted(policy redhat.UpgradePolicy) bool {
	return policy.State == redhat.UpgradePending || policy.State == redhat.UpgradeScheduled
}

func (u Upgrade) shouldCancel(policy redhat.UpgradePolicy) bool {
	scheduledBySlipway := policy.Version == u.Scheduled && !policy.Recurring && !policy.Forced
	return scheduledBySlipway && policy.Version != u.Wanted && hasNotStarted(policy)
}

// GatesForUser returns the gates that only the user can agree to. Red Hat's own tools agree to the others unasked.
func GatesForUser(gates []redhat.Gate) []redhat.Gate {
	return slices.DeleteFunc(slices.Clone(gates), func(gate redhat.Gate) bool { return gate.STSOnly })
}

// CheckGates returns nil if spec.versionGate lets Slipway acknowledge an upgrade's gates. Otherwise its error shows
// the gates to the user.
func CheckGates(setting rosav1.VersionGate, gates []redhat.Gate) error {
	if setting == rosav1.Acknowledge || setting == rosav1.AlwaysAcknowledge {
		return nil
	}
	var warnings []string
	for _, gate := range gates {
		words := strings.Fields(gate.Description + " " + gate.Warning + " " + gate.Documentation)
		warnings = append(warnings, strings.Join(words, " "))
	}
	return lifecycle.Stalled("VersionGate",
		"set the control plane's versionGate to Acknowledge, to agree to this: %s", strings.Join(warnings, "; "))
}

// IsStaleAcknowledgement reports whether versionGate: Acknowledge may be left in a file from an earlier upgrade.
// It would then acknowledge gates that the user has never seen.
func IsStaleAcknowledgement(spec rosav1.ROSAControlPlaneSpec, running string, stored record.Record) bool {
	if spec.VersionGate != rosav1.Acknowledge || !isNewer(spec.Version, running) {
		return false
	}
	return stored.AcknowledgeUsedUp && stored.GatesShownFor != spec.Version
}

// CheckPoolVersion refuses a pool version that the control plane does not support. If the control plane is on its way
// to that version, the pool waits.
func CheckPoolVersion(poolWants, controlPlaneRuns, controlPlaneWants string) error {
	pool, poolErr := version.ParseSemantic(poolWants)
	controlPlane, controlPlaneErr := version.ParseSemantic(controlPlaneRuns)
	if poolErr != nil || controlPlaneErr != nil {
		return nil
	}

	isAhead := pool.GreaterThan(controlPlane)
	switch {
	case isAhead && isNewer(poolWants, controlPlaneWants):
		return lifecycle.Stalled("BadVersion",
			"its version %s is newer than the control plane's %s; upgrade that first", poolWants, controlPlaneRuns)
	case isAhead:
		return lifecycle.Waiting("WaitingForRosaControlPlane", "waiting for the control plane to reach %s", poolWants)
	case pool.Major() == controlPlane.Major() && pool.Minor()+maxVersionSkew < controlPlane.Minor():
		return lifecycle.Stalled("BadVersion",
			"its version %s is more than %d minor versions behind the control plane's %s",
			poolWants, maxVersionSkew, controlPlaneRuns)
	}
	return nil
}

// LaterVersion returns running if it is later than wanted, and otherwise wanted.
func LaterVersion(wanted, running string) string {
	if isNewer(running, wanted) {
		return running
	}
	return wanted
}

// isNewer reports whether a and b are both versions, and a is the later one.
func isNewer(a, b string) bool {
	first, firstErr := version.ParseSemantic(a)
	second, secondErr := version.ParseSemantic(b)
	return firstErr == nil && secondErr == nil && first.GreaterThan(second)
}
