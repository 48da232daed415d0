package roles

import (
	"context"
	"fmt"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// SetupOCMRole adds the controller of ROSAOCMRoleConfigs to mgr.
func SetupOCMRole(mgr ctrl.Manager, hubID string, credentials *access.Credentials) (lifecycle.Checker, error) {
	r := newReconciler(mgr, hubID, credentials)
	loop := &lifecycle.Loop[*infrav1.ROSAOCMRoleConfig]{
		Object:   &infrav1.ROSAOCMRoleConfig{},
		List:     &infrav1.ROSAOCMRoleConfigList{},
		Status:   func(object *infrav1.ROSAOCMRoleConfig) *apimeta.Status { return &object.Status.Status },
		Sync:     r.syncOCMRole,
		Finalize: r.finalizeOCMRole,
	}
	builder := loop.Builder(mgr, "rosaocmroleconfig", 2)
	return loop, access.WatchInputs(builder, r.hub, loop.List).Complete(loop)
}

// ocmRoleSync is one reconcile of one ROSAOCMRoleConfig.
type ocmRoleSync struct {
	*session
	config *infrav1.ROSAOCMRoleConfig
	name   string
	// roles holds the role with that name if it exists, whoever owns it.
	roles map[string]*amazon.Role
	// linked is the ARN of the account's role that is linked, or "".
	linked string
}

func (r *reconciler) syncOCMRole(ctx context.Context, config *infrav1.ROSAOCMRoleConfig) (lifecycle.Outcome, error) {
	connected, err := r.connect(ctx, config, config.Status.Status, config.Spec.IdentityRef)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	s := &ocmRoleSync{session: connected, config: config}
	err = s.run(ctx)
	config.Status.RoleARN = s.linked
	config.Status.OrganizationID = s.account.Organization
	return cloud.Conclude(s.redHat.View, lifecycle.Ready(s.linked+" is linked"), s.classify(err))
}

// classify waits at the pace of IAM, whose changes are what is waited for.
func (s *ocmRoleSync) classify(err error) error { return cloud.Classify(s.aws.View, err) }

func (s *ocmRoleSync) observe(ctx context.Context) error {
	s.name = rules.OCMRoleName(s.config.Spec, s.account)
	var err error
	s.linked, err = s.redHat.OCMRole(ctx, s.aws.Caller.AccountID)
	if err != nil {
		return err
	}
	s.roles, err = s.readRoles(ctx, s.name)
	return err
}

// own returns the role if the object has created it, or nil.
func (s *ocmRoleSync) own() *amazon.Role {
	if role := s.roles[s.name]; role != nil && rules.Owns(s.owner, role.Tags) {
		return role
	}
	return nil
}

func (s *ocmRoleSync) run(ctx context.Context) error {
	if err := s.observe(ctx); err != nil {
		return err
	}
	// A role that was deleted by hand stays linked, and is then created again.
	wasOwn := s.record.Account != "" && s.roles[s.name] == nil && s.linked == s.wantedARN()
	isOwn := s.own() != nil && s.own().ARN == s.linked
	if s.linked != "" && !isOwn && !wasOwn {
		return nil
	}
	if role := s.roles[s.name]; role != nil {
		if err := rules.CheckOwner(s.owner, roleTitle(s.name), role.Tags, "rolePrefix"); err != nil {
			return err
		}
	}

	if err := s.ensureRole(ctx); err != nil || s.linked != "" {
		return err
	}
	if err := s.redHat.SetOCMRoleLinked(ctx, s.own().ARN, true); err != nil {
		return fmt.Errorf("linking the role, which takes an administrator of the organization: %w", err)
	}
	return lifecycle.Waiting("Linking", "linking the role").CheckAfter(time.Second / 2)
}

func (s *ocmRoleSync) wantedARN() string {
	return s.aws.ARN("role" + rules.OCMPolicies(s.config.Spec, s.name)[0].Path + s.name)
}

func (s *ocmRoleSync) ensureRole(ctx context.Context) error {
	documents, err := s.documents(ctx)
	if err != nil {
		return err
	}
	role, policies, err := documents.OCMRole(s.config.Spec, s.name)
	if err != nil {
		return err
	}

	var creates []record.Create
	for _, policy := range policies {
		role.Policies = append(role.Policies, s.aws.PolicyARN(policy))
		tags, err := s.readPolicy(ctx, policy)
		if tags != nil {
			err = rules.CheckOwner(s.owner, policyTitle(policy), tags, "rolePrefix")
		}
		if err != nil {
			return err
		}
		if tags == nil {
			send := func(ctx context.Context) error { return s.aws.CreatePolicy(ctx, policy) }
			creates = append(creates, record.Create{Name: policyTitle(policy), Send: send})
		}
	}

	if err := s.recordAccount(ctx); err != nil {
		return err
	}
	if err := s.record.Create(ctx, creates...); err != nil {
		return err
	}
	if len(creates) > 0 {
		return lifecycle.Waiting("Creating", "creating %s", creates[0].Name)
	}
	return s.ensureRoles(ctx, []amazon.Role{role}, s.roles)
}

func policyTitle(policy amazon.Policy) string { return "the policy " + policy.Name }

func (s *ocmRoleSync) readPolicy(ctx context.Context, policy amazon.Policy) (map[string]string, error) {
	tags, err := s.aws.PolicyTags(ctx, s.aws.PolicyARN(policy))
	if tags != nil {
		delete(s.record.Unseen, policyTitle(policy))
	}
	return tags, err
}

func (r *reconciler) finalizeOCMRole(ctx context.Context, config *infrav1.ROSAOCMRoleConfig) error {
	if objectmeta.Orphans(config) || !config.Spec.DeletesRole() {
		return nil
	}
	// Only the API knows the account of a cluster, so those that stay are left to the search below.
	isLeaving := func(controlPlane *rosav1.ROSAControlPlane) bool {
		return controlPlane.DeletionTimestamp != nil && controlPlane.Status.ID == ""
	}
	if err := access.CheckNoControlPlane(ctx, r.live, isLeaving); err != nil {
		return err
	}
	connected, err := r.connect(ctx, config, config.Status.Status, config.Spec.IdentityRef)
	if err != nil {
		return connected.unlessNothingCreated(err)
	}
	s := &ocmRoleSync{session: connected, config: config}
	return s.unlessNothingCreated(s.classify(s.delete(ctx)))
}

func (s *ocmRoleSync) delete(ctx context.Context) error {
	if err := s.observe(ctx); err != nil {
		return err
	}
	if s.own() != nil {
		s.record.Account = s.aws.Caller.AccountID
		s.record.Organization = s.account.Organization
	}
	if err := s.record.Save(ctx); err != nil {
		return err
	}
	isForeign := s.roles[s.name] != nil && s.own() == nil
	if s.record.Account != "" && s.linked == s.wantedARN() && !isForeign {
		return s.unlink(ctx)
	}
	if err := s.deleteRoles(ctx, []string{s.name}, s.roles); err != nil {
		return err
	}
	if err := s.deletePolicies(ctx); err != nil {
		return err
	}
	return rules.AwaitUnseen(s.record.AWS, time.Now())
}

func (s *ocmRoleSync) unlink(ctx context.Context) error {
	clusters, err := s.redHat.ClustersUsing(ctx, redhat.ByAWSAccount, s.aws.Caller.AccountID)
	if err != nil {
		return fmt.Errorf("looking for clusters in the account: %w", err)
	}
	if err := rules.CheckUnused(rules.UsersAmong(clusters)); err != nil {
		return err
	}
	if err := s.redHat.SetOCMRoleLinked(ctx, s.linked, false); err != nil {
		return fmt.Errorf("unlinking the role, which takes an administrator of the organization: %w", err)
	}
	return lifecycle.Waiting("Deleting", "unlinking the role").CheckAfter(time.Second / 2)
}

func (s *ocmRoleSync) deletePolicies(ctx context.Context) error {
	var waiting error
	for _, policy := range rules.OCMPolicies(s.config.Spec, s.name) {
		tags, err := s.readPolicy(ctx, policy)
		if err != nil {
			return err
		}
		if !rules.Owns(s.owner, tags) {
			continue
		}
		if err := s.record.Save(ctx); err != nil {
			return err
		}
		if err := s.aws.DeletePolicy(ctx, s.aws.PolicyARN(policy)); err != nil {
			return fmt.Errorf("deleting %s: %w", policyTitle(policy), err)
		}
		waiting = lifecycle.Waiting("Deleting", "deleting %s", policyTitle(policy))
	}
	return waiting
}
