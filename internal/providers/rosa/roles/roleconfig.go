package roles

import (
	"context"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// SetupRoleConfig adds the controller of ROSARoleConfigs to mgr.
func SetupRoleConfig(mgr ctrl.Manager, hubID string, credentials *access.Credentials) (lifecycle.Checker, error) {
	r := newReconciler(mgr, hubID, credentials)
	loop := &lifecycle.Loop[*infrav1.ROSARoleConfig]{
		Object:   &infrav1.ROSARoleConfig{},
		List:     &infrav1.ROSARoleConfigList{},
		Status:   func(object *infrav1.ROSARoleConfig) *apimeta.Status { return &object.Status.Status },
		Sync:     r.syncRoleConfig,
		Finalize: r.finalizeRoleConfig,
		Conclude: func(object *infrav1.ROSARoleConfig, outcome lifecycle.Outcome) {
			ready := lifecycle.ConditionStatus(outcome.State == lifecycle.StateReady)
			lifecycle.SetCondition(object, &object.Status.Conditions, "RosaRoleConfigReady", ready,
				outcome.Reason, outcome.Message)
		},
	}
	builder := loop.Builder(mgr, "rosaroleconfig", 4)
	return loop, access.WatchInputs(builder, r.hub, loop.List).Complete(loop)
}

// roleConfigSync is one reconcile of one ROSARoleConfig.
type roleConfigSync struct {
	*session
	config *infrav1.ROSARoleConfig
	// roles holds those of the wanted names that exist in IAM, whoever owns them.
	roles map[string]*amazon.Role
}

func (r *reconciler) syncRoleConfig(ctx context.Context, config *infrav1.ROSARoleConfig) (lifecycle.Outcome, error) {
	connected, err := r.connect(ctx, config, config.Status.Status, config.Spec.IdentityRef)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	s := &roleConfigSync{session: connected, config: config}
	err = s.run(ctx)

	config.Status.UnclaimedOIDCIDs = s.record.Unclaimed
	message := "its roles and its OIDC provider exist"
	if len(s.record.Unclaimed) > 0 {
		message += "; " + access.DescribeUnclaimed(s.record.Unclaimed)
	}
	return cloud.Conclude(s.aws.View, lifecycle.Ready(message), err)
}

func (s *roleConfigSync) run(ctx context.Context) error {
	if err := s.observe(ctx); err != nil {
		return err
	}
	if err := s.checkNames(); err != nil {
		return err
	}
	documents, err := s.documents(ctx)
	if err != nil {
		return err
	}
	if err := s.recordAccount(ctx); err != nil {
		return err
	}
	if err := s.aws.Settled().EnsureLoadBalancingRole(ctx); err != nil {
		return err
	}
	oidc, err := s.ensureOIDCConfig(ctx)
	if err != nil {
		return err
	}
	wanted, err := documents.ClusterRoles(s.config.Spec, oidc)
	if err != nil {
		return err
	}
	if err := s.ensureProvider(ctx, oidc); err != nil {
		return err
	}
	if err := s.ensureRoles(ctx, wanted, s.roles); err != nil {
		return err
	}
	s.setStatus(oidc)
	return nil
}

// observe reads the roles, and takes the OIDC configuration from them if the record has been lost.
func (s *roleConfigSync) observe(ctx context.Context) error {
	spec := s.config.Spec
	var err error
	s.roles, err = s.readRoles(ctx, slices.Concat(rules.AccountRoleNames(spec), rules.OperatorRoleNames(spec))...)
	if err != nil || s.record.OIDCID != "" || !s.managesOIDC() {
		return err
	}
	for _, role := range s.roles {
		if id := role.Tags[rules.OIDCTag]; id != "" && rules.Owns(s.owner, role.Tags) {
			s.record.OIDCID = id
		}
	}
	return nil
}

func (s *roleConfigSync) managesOIDC() bool { return s.config.Spec.OperatorRoleConfig.OIDCID == "" }

// checkNames comes before anything is created, so that a taken name leaves nothing behind.
func (s *roleConfigSync) checkNames() error {
	spec := s.config.Spec
	for i, name := range slices.Concat(rules.AccountRoleNames(spec), rules.OperatorRoleNames(spec)) {
		field := "operatorRoleConfig.prefix"
		if i < len(rules.AccountRoleNames(spec)) {
			field = "accountRoleConfig.prefix"
		}
		if role := s.roles[name]; role != nil {
			if err := rules.CheckOwner(s.owner, roleTitle(name), role.Tags, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *roleConfigSync) setStatus(oidc redhat.OIDCConfig) {
	spec := s.config.Spec
	var operators rosav1.OperatorRoles
	for _, operator := range redhat.KnownOperators() {
		role := s.roles[rules.OperatorRoleName(spec, operator)]
		*redhat.OperatorField(&operators, operator.Namespace, operator.Name) = role.ARN
	}
	names := rules.AccountRoleNames(spec)
	status := &s.config.Status
	status.OIDCID = oidc.ID
	status.OIDCProviderARN = s.aws.ProviderARN(oidc.IssuerURL)
	status.OperatorRolesRef = infrav1.OperatorRoleARNs(operators)
	status.AccountRolesRef = infrav1.AccountRoleARNs{
		InstallerRoleARN: s.roles[names[0]].ARN,
		SupportRoleARN:   s.roles[names[1]].ARN,
		WorkerRoleARN:    s.roles[names[2]].ARN,
	}
}
