package controlplane

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// newRoleRetry is how often a create is tried while its roles may not have reached all of AWS.
const newRoleRetry = 5 * time.Second

// resolved is a control plane with the roles and the subnets of the objects that it refers to.
type resolved struct {
	*rosav1.ROSAControlPlane
	// newestRole is when the last of the roles that Slipway has created for it became ready.
	newestRole time.Time
}

// hasNewRoles reports whether a refusal may only mean that Red Hat cannot assume a role yet.
func (r *resolved) hasNewRoles() bool { return time.Since(r.newestRole) < rules.SettleTime }

// attempt identifies a create, whose refusal is remembered. With new roles that lasts only for a moment.
func (r *resolved) attempt() string {
	attempt := string(r.UID) + rules.CreateSpecHash(r.Spec)
	if r.hasNewRoles() {
		attempt += fmt.Sprint(int(time.Since(r.newestRole) / newRoleRetry))
	}
	return attempt
}

// resolve reads past the cache, since a cluster must not be created on something that is being deleted.
func (s *controlPlaneSync) resolve(ctx context.Context) (*resolved, error) {
	r := &resolved{ROSAControlPlane: s.object.DeepCopy()}
	return r, lifecycle.WorstError(s.resolveRoles(ctx, r), s.resolveNetwork(ctx, r), s.awaitOCMRole(ctx, r))
}

func (s *controlPlaneSync) resolveRoles(ctx context.Context, r *resolved) error {
	if r.Spec.ROSARoleConfigRef == nil {
		return nil
	}
	var config infrav1.ROSARoleConfig
	if err := s.readReady(ctx, "ROSARoleConfig", r.Spec.ROSARoleConfigRef, &config, &config.Status.Status); err != nil {
		return err
	}
	rules.WithRoles(&r.Spec, &config)
	r.noteRole(config.Status.Status)
	return nil
}

func (r *resolved) noteRole(status apimeta.Status) {
	ready := meta.FindStatusCondition(status.Conditions, lifecycle.ConditionReady)
	if ready != nil && ready.LastTransitionTime.After(r.newestRole) {
		r.newestRole = ready.LastTransitionTime.Time
	}
}

func (s *controlPlaneSync) resolveNetwork(ctx context.Context, r *resolved) error {
	if r.Spec.ROSANetworkRef == nil {
		return nil
	}
	var network infrav1.ROSANetwork
	if err := s.readReady(ctx, "ROSANetwork", r.Spec.ROSANetworkRef, &network, &network.Status.Status); err != nil {
		return err
	}
	return rules.WithNetwork(&r.Spec, &network)
}

// readReady reads an object, of which status is a part, and waits until it is ready. Its own status has any cause.
func (s *controlPlaneSync) readReady(
	ctx context.Context, kind string, reference *rosav1.Reference, into client.Object, status *apimeta.Status,
) error {
	err := s.live.Get(ctx, client.ObjectKey{Namespace: s.object.Namespace, Name: reference.Name}, into)
	switch {
	case apierrors.IsNotFound(err):
		return lifecycle.Stalled("NotFound", "%s %s does not exist; create it", kind, reference.Name)
	case err != nil:
		return err
	case into.GetDeletionTimestamp() != nil:
		return lifecycle.Stalled("NotFound", "%s %s is being deleted", kind, reference.Name)
	}
	outcome := lifecycle.Assess(into, *status)
	switch outcome.State {
	case lifecycle.StateReady:
		return nil
	case lifecycle.StateStalled:
		return lifecycle.Stalled("Prerequisite", "%s %s: %s", kind, reference.Name, outcome.Message)
	}
	return lifecycle.Waiting("Prerequisite", "waiting for %s %s", kind, reference.Name)
}

// awaitOCMRole waits for any OCM role of the organization that is on its way, since no control plane names one.
func (s *controlPlaneSync) awaitOCMRole(ctx context.Context, r *resolved) error {
	var all infrav1.ROSAOCMRoleConfigList
	if err := s.live.List(ctx, &all); err != nil || len(all.Items) == 0 {
		return err
	}
	account, err := s.api.Account(ctx)
	if err != nil {
		return s.classify(err)
	}
	for i := range all.Items {
		config := &all.Items[i]
		organization := config.Status.OrganizationID
		if organization != "" && organization != account.Organization || config.DeletionTimestamp != nil {
			continue
		}
		switch lifecycle.Assess(config, config.Status.Status).State {
		case lifecycle.StateReady:
			r.noteRole(config.Status.Status)
		case lifecycle.StateWaiting:
			return lifecycle.Waiting("Prerequisite", "waiting for ROSAOCMRoleConfig %s", config.Name)
		}
	}
	return nil
}
