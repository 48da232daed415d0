// Package network reconciles ROSANetworks, each of which is one CloudFormation stack. The decisions and the template
// are in package rules.
package network

import (
	"context"
	"fmt"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

const stackTitle = "the stack"

type reconciler struct {
	hubID string
	// hub reads from the cache, and live from the API server.
	hub         client.Client
	live        client.Reader
	credentials *access.Credentials
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, hubID string, credentials *access.Credentials) (lifecycle.Checker, error) {
	r := &reconciler{hubID: hubID, hub: mgr.GetClient(), live: mgr.GetAPIReader(), credentials: credentials}
	loop := &lifecycle.Loop[*infrav1.ROSANetwork]{
		Object:   &infrav1.ROSANetwork{},
		List:     &infrav1.ROSANetworkList{},
		Status:   func(object *infrav1.ROSANetwork) *apimeta.Status { return &object.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		Conclude: func(object *infrav1.ROSANetwork, outcome lifecycle.Outcome) {
			ready := lifecycle.ConditionStatus(outcome.State == lifecycle.StateReady)
			lifecycle.SetCondition(object, &object.Status.Conditions, "ROSANetworkReady", ready,
				outcome.Reason, outcome.Message)
		},
	}
	builder := loop.Builder(mgr, "rosanetwork", 4)
	return loop, access.WatchInputs(builder, r.hub, loop.List).Complete(loop)
}

// networkSync is one reconcile of one ROSANetwork.
type networkSync struct {
	object *infrav1.ROSANetwork
	owner  objectmeta.Owner
	record *record.AWSTracker
	aws    *amazon.View
}

func (r *reconciler) newSync(object *infrav1.ROSANetwork) (*networkSync, error) {
	tracker, err := record.OpenAWS(r.hub, r.hubID, object)
	return &networkSync{object: object, owner: objectmeta.OwnerFor(r.hubID, object), record: tracker}, err
}

func (s *networkSync) connect(ctx context.Context, credentials *access.Credentials) error {
	spec := s.object.Spec
	var err error
	s.aws, err = credentials.Amazon(ctx, s.object, spec.IdentityRef, spec.Region,
		cloud.FreshnessOf(s.object, s.object.Status.Status))
	if err != nil {
		return err
	}
	return rules.CheckSameAccount(s.record.AWS, s.aws.Caller.AccountID, "")
}

func (r *reconciler) sync(ctx context.Context, object *infrav1.ROSANetwork) (lifecycle.Outcome, error) {
	s, err := r.newSync(object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := s.connect(ctx, r.credentials); err != nil {
		return lifecycle.Outcome{}, err
	}
	ready := lifecycle.Ready("a VPC in " + lifecycle.Count(rules.ZoneCount(object.Spec), "zone"))
	return cloud.Conclude(s.aws.View, ready, s.run(ctx))
}

func (s *networkSync) run(ctx context.Context) error {
	stack, err := s.observe(ctx)
	if err != nil {
		return err
	}
	tags := rules.StackTags(s.object.Spec, s.owner)
	if stack == nil {
		return s.create(ctx, tags)
	}
	if err := rules.CheckOwner(s.owner, stackTitle+" "+stack.Name, stack.Tags, "stackName"); err != nil {
		return err
	}

	if stack.Phase != amazon.StackChanging {
		s.object.Status.Resources = stack.Resources
		s.object.Status.Subnets = rules.SubnetsOf(stack)
	}
	action, err := rules.NextForStack(stack, tags, s.aws.Fresh())
	switch action {
	case rules.ReplaceStack:
		err = s.aws.DeleteStack(ctx, stack)
	case rules.RetagStack:
		err = s.aws.SetStackTags(ctx, stack, tags)
	default:
		return err
	}
	if err != nil {
		return fmt.Errorf("changing %s: %w", stackTitle, err)
	}
	return lifecycle.Waiting("Changing", "changing %s", stackTitle)
}

// observe returns the stack with the spec's name, whoever owns it, or nil.
func (s *networkSync) observe(ctx context.Context) (*amazon.Stack, error) {
	stack, err := s.aws.Stack(ctx, s.object.Spec.StackName)
	if stack == nil || err != nil {
		return nil, err
	}
	delete(s.record.Unseen, stackTitle)
	if rules.Owns(s.owner, stack.Tags) {
		s.record.Account = s.aws.Caller.AccountID
	}
	return stack, s.record.Save(ctx)
}

func (s *networkSync) create(ctx context.Context, tags map[string]string) error {
	s.object.Status.Subnets = nil
	s.object.Status.Resources = nil
	template, err := rules.NetworkTemplate(s.object.Spec)
	if err != nil {
		return err
	}
	s.record.Account = s.aws.Caller.AccountID
	send := func(ctx context.Context) error {
		return s.aws.CreateStack(ctx, s.object.Spec.StackName, template, tags)
	}
	if err := s.record.Create(ctx, record.Create{Name: stackTitle, Send: send}); err != nil {
		return err
	}
	return lifecycle.Waiting("Creating", "creating %s", stackTitle)
}

func (r *reconciler) finalize(ctx context.Context, object *infrav1.ROSANetwork) error {
	if objectmeta.Orphans(object) {
		return nil
	}
	usesIt := func(controlPlane *rosav1.ROSAControlPlane) bool { return rules.UsesNetwork(controlPlane, object) }
	if err := access.CheckNoControlPlane(ctx, r.live, usesIt); err != nil {
		return err
	}
	s, err := r.newSync(object)
	if err != nil {
		return err
	}
	err = s.connect(ctx, r.credentials)
	if err == nil {
		err = cloud.Classify(s.aws.View, s.delete(ctx))
	}
	if s.record.Account == "" && lifecycle.IsStalled(err) {
		return nil // Its identity has never worked, so nothing was created.
	}
	return err
}

func (s *networkSync) delete(ctx context.Context) error {
	stack, err := s.observe(ctx)
	switch {
	case err != nil:
		return err
	case stack == nil:
		return rules.AwaitUnseen(s.record.AWS, time.Now())
	case !rules.Owns(s.owner, stack.Tags):
		return nil
	case stack.Phase == amazon.StackChanging:
		return lifecycle.Waiting("Deleting", "%s is in the state %s", stackTitle, stack.State)
	}

	if err := s.emptyVPC(ctx, stack); err != nil {
		return err
	}
	if err := s.aws.DeleteStack(ctx, stack); err != nil {
		return fmt.Errorf("deleting %s: %w", stackTitle, err)
	}
	if stack.Phase == amazon.StackNotDeleted {
		return lifecycle.Retrying("DeleteFailed", "CloudFormation could not delete %s: %s", stackTitle, stack.Failure).
			CheckAfter(30 * time.Second)
	}
	return lifecycle.Waiting("Deleting", "deleting %s", stackTitle)
}

// emptyVPC waits until nothing runs in the VPC, and then deletes what an uninstall has left there.
func (s *networkSync) emptyVPC(ctx context.Context, stack *amazon.Stack) error {
	vpc := rules.VPCOf(stack)
	if vpc == "" {
		return nil
	}
	interfaces, err := s.aws.Interfaces(ctx, vpc)
	if err != nil {
		return fmt.Errorf("looking for what is in the VPC: %w", err)
	}
	if err := rules.CheckNoInterfaces(stack, interfaces); err != nil {
		return err
	}

	groups, err := s.aws.SecurityGroups(ctx, vpc)
	if err != nil {
		return fmt.Errorf("looking for security groups in the VPC: %w", err)
	}
	for _, group := range groups {
		if !rules.IsLeftByUninstall(group) {
			continue
		}
		if err := s.aws.DeleteSecurityGroup(ctx, group.ID); err != nil {
			return fmt.Errorf("deleting the security group %s: %w", group.Name, err)
		}
	}
	return nil
}
