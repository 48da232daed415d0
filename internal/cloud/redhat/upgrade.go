package redhat

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// UpgradeTarget is what is upgraded: a pool, or the control plane if Pool is empty.
type UpgradeTarget struct{ ClusterID, Pool string }

// The states of an upgrade policy.
const (
	UpgradePending   = "pending"
	UpgradeScheduled = "scheduled"
	UpgradeStarted   = "started"
	UpgradeDelayed   = "delayed"
	UpgradeCompleted = "completed"
	UpgradeFailed    = "failed"
	UpgradeCancelled = "cancelled"
)

// UpgradePolicy is the API's object for one upgrade. Creating a policy schedules the upgrade, and Red Hat runs it.
type UpgradePolicy struct {
	ID          string
	Version     string
	State       string
	Description string
	// Recurring is true of a schedule for automatic upgrades. Slipway never creates one.
	Recurring bool
	// Forced is true of an upgrade that Red Hat has scheduled for a grave vulnerability.
	Forced bool
}

// Gate is a warning, such as one about removed APIs, that has to be acknowledged before an upgrade.
type Gate struct {
	ID            string `json:"id"`
	Description   string `json:"description"`
	Warning       string `json:"warning_message"`
	Documentation string `json:"documentation_url"`
	// STSOnly is true of a gate about role policies. Those are managed by AWS, and leave the user nothing to do.
	STSOnly bool `json:"sts_only"`
}

// GatesOf returns the unacknowledged gates that an error of ScheduleUpgrade lists, if any.
func GatesOf(err error) []Gate {
	var gates []Gate
	_ = json.Unmarshal(cloud.FailureOf(err).Details, &gates)
	return slices.DeleteFunc(gates, func(gate Gate) bool { return gate.ID == "" })
}

// UpgradePolicies returns the policies of a target.
func (v *View) UpgradePolicies(ctx context.Context, target UpgradeTarget) ([]UpgradePolicy, error) {
	list := func(ctx context.Context) ([]UpgradePolicy, error) {
		return allPages(func(page int) ([]UpgradePolicy, int, error) {
			if target.Pool != "" {
				response, err := v.poolPolicies(target).List().Page(page).Size(pageSize).SendContext(ctx)
				return convertAll(response.Items().Slice(), readUpgradePolicy), response.Total(), err
			}
			response, err := v.controlPlanePolicies(target).List().Page(page).Size(pageSize).SendContext(ctx)
			return convertAll(response.Items().Slice(), readUpgradePolicy), response.Total(), err
		})
	}
	return cloud.Observe(ctx, v.View, target.ClusterID+"/upgrades/"+target.Pool, cloud.IdleInterval, list)
}

// ScheduleUpgrade creates a policy that starts an upgrade as soon as the API allows.
func (v *View) ScheduleUpgrade(ctx context.Context, target UpgradeTarget, version string) error {
	return v.createUpgradePolicy(ctx, target, version, false)
}

// DryRunUpgrade returns the error that ScheduleUpgrade would, and creates nothing. See GatesOf.
func (v *View) DryRunUpgrade(ctx context.Context, target UpgradeTarget, version string) error {
	return v.createUpgradePolicy(ctx, target, version, true)
}

func (v *View) createUpgradePolicy(ctx context.Context, target UpgradeTarget, version string, dryRun bool) error {
	// The API wants a start at least 5 minutes ahead. Rounding keeps the request the same for a while, so that the
	// transport recognizes the repeat of a refused request.
	start := time.Now().Add(7 * time.Minute).Truncate(time.Minute)

	if target.Pool != "" {
		policy := cmv1.NewNodePoolUpgradePolicy().
			UpgradeType(cmv1.UpgradeTypeNodePool).
			NodePoolID(target.Pool).
			ScheduleType(cmv1.ScheduleTypeManual).
			EnableMinorVersionUpgrades(true).
			Version(version).
			NextRun(start)
		request := v.poolPolicies(target).Add()
		if dryRun {
			request.Parameter("dryRun", true)
		}
		return sendChange(ctx, v, target.ClusterID, policy, request)
	}

	policy := cmv1.NewControlPlaneUpgradePolicy().
		UpgradeType(cmv1.UpgradeTypeControlPlane).
		ScheduleType(cmv1.ScheduleTypeManual).
		EnableMinorVersionUpgrades(true).
		Version(version).
		NextRun(start)
	request := v.controlPlanePolicies(target).Add()
	if dryRun {
		request.Parameter("dryRun", true)
	}
	return sendChange(ctx, v, target.ClusterID, policy, request)
}

// CancelUpgrade deletes a policy whose upgrade has not started.
func (v *View) CancelUpgrade(ctx context.Context, target UpgradeTarget, id string) error {
	if target.Pool != "" {
		return sendDelete(ctx, v, target.ClusterID, v.poolPolicies(target).NodePoolUpgradePolicy(id).Delete())
	}
	return sendDelete(ctx, v, target.ClusterID, v.controlPlanePolicies(target).ControlPlaneUpgradePolicy(id).Delete())
}

// AcknowledgeGate acknowledges a gate for a cluster and all its pools.
func (v *View) AcknowledgeGate(ctx context.Context, clusterID string, gate Gate) error {
	agreement := cmv1.NewVersionGateAgreement().VersionGate(cmv1.NewVersionGate().ID(gate.ID))
	return sendChange(ctx, v, clusterID, agreement, v.cluster(clusterID).GateAgreements().Add())
}

func (v *View) controlPlanePolicies(target UpgradeTarget) *cmv1.ControlPlaneUpgradePoliciesClient {
	return v.cluster(target.ClusterID).ControlPlane().UpgradePolicies()
}

func (v *View) poolPolicies(target UpgradeTarget) *cmv1.NodePoolUpgradePoliciesClient {
	return v.cluster(target.ClusterID).NodePools().NodePool(target.Pool).UpgradePolicies()
}

// sdkPolicy is what the SDK's types for control plane policies and for pool policies have in common.
type sdkPolicy interface {
	ID() string
	Version() string
	State() *cmv1.UpgradePolicyState
	ScheduleType() cmv1.ScheduleType
	UpgradeType() cmv1.UpgradeType
}

func readUpgradePolicy[P sdkPolicy](from P) UpgradePolicy {
	return UpgradePolicy{
		ID:          from.ID(),
		Version:     from.Version(),
		State:       string(from.State().Value()),
		Description: from.State().Description(),
		Recurring:   from.ScheduleType() == cmv1.ScheduleTypeAutomatic,
		Forced:      from.UpgradeType() == cmv1.UpgradeTypeControlPlaneCVE,
	}
}
