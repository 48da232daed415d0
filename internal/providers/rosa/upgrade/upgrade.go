// Package upgrade schedules ROSA upgrades, of control planes and of machine pools alike.
//
// Red Hat runs an upgrade; Slipway only creates an upgrade policy for it. When spec.version is newer than the running
// version, a reconcile:
//
//  1. waits for any active policy, or cancels Slipway's own if that is for a version that is no longer wanted;
//  2. sends the new policy as a dry run, to which the API answers with the version gates, if there are any;
//  3. acknowledges those gates if spec.versionGate allows it, and stalls otherwise;
//  4. records the version, and creates the policy.
//
// Later reconciles report the policy's state until the new version runs. The API deletes a finished policy, and may
// show the new version only later. The decisions are in rules/upgrade.go.
package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// Upgrader takes one control plane or pool to the wanted version.
type Upgrader struct {
	API    *redhat.View
	Record *record.Tracker
	Target redhat.UpgradeTarget
	// Running is the version that runs, and Wanted the one in the spec, if any.
	Running, Wanted string
	// Available are the versions that the API offers as upgrades. They are only used to explain a refusal.
	Available []string
	// VersionGate is the control plane's spec.versionGate.
	VersionGate rosav1.VersionGate
}

// Reconcile takes the next step. It returns nil once the wanted version runs, and nothing that Slipway has scheduled
// would change that.
func (u Upgrader) Reconcile(ctx context.Context) error {
	state := rules.Upgrade{
		Running:        u.Running,
		Wanted:         u.Wanted,
		Accepted:       u.Record.AcceptedVersion,
		Scheduled:      u.Record.ScheduledVersion,
		RetriedPolicy:  u.Record.RetriedPolicy,
		RetryRequested: u.API.Fresh(),
	}
	upToDate, err := rules.UpToDate(state)
	if err != nil {
		return err
	}
	u.Record.AcceptedVersion = u.Wanted
	if upToDate {
		return u.finish(ctx)
	}

	policies, err := u.API.UpgradePolicies(ctx, u.Target)
	if err != nil {
		return err
	}
	u.Record.Record = rules.TrackPolicy(u.Record.Record, policies, time.Now())
	state.MayHaveFinished = rules.MayHaveFinished(u.Record.Record, time.Now())
	step, err := rules.NextUpgradeStep(state, policies)
	if err != nil {
		return u.saveAndReturn(ctx, err)
	}

	switch step.Action {
	case rules.ScheduleUpgrade:
		return u.schedule(ctx, step.Policy)
	case rules.CancelUpgrade:
		return u.cancel(ctx, step.Policy)
	default:
		return u.finish(ctx)
	}
}

func (u Upgrader) saveAndReturn(ctx context.Context, outcome error) error {
	if err := u.Record.Save(ctx); err != nil {
		return err
	}
	return outcome
}

// schedule creates a policy. failed is the policy that it tries again, if any.
func (u Upgrader) schedule(ctx context.Context, failed redhat.UpgradePolicy) error {
	if err := u.dryRun(ctx); err != nil {
		return err
	}

	// Record the version first, so that the policy is known to be Slipway's even if the reply is lost.
	u.forgetPolicy()
	u.Record.ScheduledVersion = u.Wanted
	u.Record.RetriedPolicy = cmp.Or(failed.ID, u.Record.RetriedPolicy)
	if err := u.Record.Save(ctx); err != nil {
		return u.wrap(err)
	}
	if err := u.API.ScheduleUpgrade(ctx, u.Target, u.Wanted); err != nil {
		return u.wrap(err)
	}
	return rules.Upgrading(u.Wanted, redhat.UpgradePending)
}

func (u Upgrader) forgetPolicy() {
	u.Record.PolicySeen = false
	u.Record.PolicyGoneAt = time.Time{}
}

// dryRun returns nil if the API would accept the upgrade, once any gates that it names have been acknowledged.
func (u Upgrader) dryRun(ctx context.Context) error {
	err := u.API.DryRunUpgrade(ctx, u.Target, u.Wanted)
	if gates := redhat.GatesOf(err); len(gates) > 0 {
		return u.wrap(u.acknowledge(ctx, gates))
	}
	if cloud.FailureOf(err).Refused() && !slices.Contains(u.Available, u.Wanted) {
		return fmt.Errorf("upgrading to %s, where the choices are %v: %w", u.Wanted, u.Available, err)
	}
	return u.wrap(err)
}

func (u Upgrader) acknowledge(ctx context.Context, gates []redhat.Gate) error {
	if forUser := rules.GatesForUser(gates); len(forUser) > 0 {
		if refusal := rules.CheckGates(u.VersionGate, forUser); refusal != nil {
			u.Record.GatesShownFor = u.Wanted
			return u.saveAndReturn(ctx, refusal)
		}

		// Record this first: the API never names an acknowledged gate again, and Acknowledge would not be used up.
		u.Record.GatesAcknowledged = true
		if err := u.Record.Save(ctx); err != nil {
			return err
		}
	}

	for _, gate := range gates {
		if err := u.API.AcknowledgeGate(ctx, u.Target.ClusterID, gate); err != nil {
			return err
		}
	}
	return nil
}

func (u Upgrader) cancel(ctx context.Context, policy redhat.UpgradePolicy) error {
	u.forgetPolicy()
	if err := u.Record.Save(ctx); err != nil {
		return err
	}
	if err := u.API.CancelUpgrade(ctx, u.Target, policy.ID); err != nil {
		return fmt.Errorf("cancelling the upgrade to %s: %w", policy.Version, err)
	}
	return lifecycle.Waiting(rules.ReasonUpgrading, "the upgrade to %s has been cancelled", policy.Version)
}

func (u Upgrader) finish(ctx context.Context) error {
	u.forgetPolicy()
	u.Record.ScheduledVersion = ""
	u.Record.RetriedPolicy = ""
	return u.Record.Save(ctx)
}

// wrap adds the wanted version to an error, if there is one.
func (u Upgrader) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("upgrading to %s: %w", u.Wanted, err)
}
