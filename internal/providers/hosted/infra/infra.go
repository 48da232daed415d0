// Package infra builds what a hosted cluster on PowerVS needs from an empty account: an IBMPowerVSCluster with a
// workspace, a VPC and a gateway, and a service ID with an API key for each program that calls IBM Cloud.
// The HostedCluster controller calls it. The decisions are in package rules.
package infra

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

const (
	conditionInfrastructure = "InfrastructureReady"
	conditionServiceIDs     = "ServiceIDsReady"
)

// Reconciler reconciles the infrastructure of all hosted clusters that have createInfra.
type Reconciler struct {
	HubID string
	// Hub reads from the cache, and Live from the API server.
	Hub     client.Client
	Live    client.Reader
	APIKeys *access.APIKeys
}

// infraSync is one reconcile of one cluster's infrastructure.
type infraSync struct {
	*Reconciler
	hosted *hostedv1.HostedCluster
	record Record
	// cloud has the creating key. It is set by connect.
	cloud *ibm.View
}

func (r *Reconciler) newSync(hosted *hostedv1.HostedCluster) (*infraSync, error) {
	record, err := openRecord(r.HubID, hosted)
	return &infraSync{Reconciler: r, hosted: hosted, record: record}, err
}

func (s *infraSync) owner() objectmeta.Owner { return objectmeta.OwnerFor(s.HubID, s.hosted) }

func (s *infraSync) creatingKey() client.ObjectKey {
	name := s.hosted.Spec.Platform.PowerVS.CreateInfra.SecretRef.Name
	return client.ObjectKey{Namespace: s.hosted.Namespace, Name: name}
}

func (s *infraSync) connect(ctx context.Context) error {
	view, err := s.APIKeys.View(ctx, s.creatingKey(), cloud.FreshnessOf(s.hosted, s.hosted.Status.Status))
	if err != nil {
		return err
	}
	if s.record.Account != "" && s.record.Account != view.Account {
		return lifecycle.Stalled("OtherAccount", "its service IDs are in the account %s, and the key in Secret %s "+
			"is now of %s; give it one of the first again", s.record.Account, s.creatingKey().Name, view.Account)
	}
	s.cloud = view
	return nil
}

func (s *infraSync) classify(err error) error { return cloud.Classify(s.cloud.View, err) }

func (s *infraSync) setCondition(conditionType string, err error) error {
	err = s.classify(err)
	lifecycle.SetOutcome(s.hosted, &s.hosted.Status.Conditions, conditionType, err)
	return err
}

// Sync sets status.infrastructure once a cluster can run on it, and never takes that back.
func (r *Reconciler) Sync(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	s, err := r.newSync(hosted)
	if err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	// A missing zone stalls the cluster before anything is billed.
	if err := s.findCISInstance(ctx); err != nil {
		return s.classify(err)
	}

	built, networkErr := s.ensureNetwork(ctx)
	networkErr = s.setCondition(conditionInfrastructure, networkErr)
	scope := rules.Scope{
		ResourceGroup: built.ResourceGroup.ID,
		Workspace:     built.ServiceInstance.ID,
		CISInstance:   s.record.CISInstance,
	}
	if scope.ResourceGroup == "" || scope.Workspace == "" {
		return networkErr
	}

	keysErr := s.setCondition(conditionServiceIDs, s.syncServiceIDs(ctx, scope))
	if networkErr == nil && keysErr == nil {
		hosted.Status.Infrastructure = hostedv1.InfrastructureStatus{
			AccountID:         s.cloud.Account,
			ServiceInstanceID: scope.Workspace,
			NetworkID:         built.Network.ID,
		}
	}
	return lifecycle.WorstError(networkErr, keysErr)
}

func (s *infraSync) findCISInstance(ctx context.Context) error {
	if s.record.CISInstance != "" {
		return nil
	}
	zone, err := ingress.LookUpZone(ctx, s.cloud, s.hosted)
	if err != nil {
		return err
	}
	s.record.CISInstance = zone.CRN
	return s.saveRecord(ctx)
}

// DeleteOldKeys is for a cluster that is ready, and so has been given its current keys. It returns when to come back.
func (r *Reconciler) DeleteOldKeys(ctx context.Context, hosted *hostedv1.HostedCluster) (time.Duration, error) {
	s, err := r.newSync(hosted)
	if err != nil {
		return 0, err
	}
	s.cloud, err = s.APIKeys.View(ctx, s.creatingKey(), cloud.Idle)
	if err != nil {
		return 0, err
	}

	next := cloud.RareInterval
	for consumer, identity := range s.record.Identities {
		wait, err := s.deleteOldKeys(ctx, consumer, identity)
		if err != nil {
			return 0, s.classify(err)
		}
		if wait > 0 {
			next = min(next, wait)
		}
	}
	return next, s.saveRecord(ctx)
}

// RemoveNetwork is for a cluster that has no machines and no images left. It returns nil once the network is gone.
func (r *Reconciler) RemoveNetwork(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	s, err := r.newSync(hosted)
	if err != nil {
		return err
	}
	return s.removeNetwork(ctx)
}

// RemoveServiceIDs comes last, since every other step of a deletion needs one of the keys.
func (r *Reconciler) RemoveServiceIDs(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	s, err := r.newSync(hosted)
	if err != nil {
		return err
	}
	err = s.connect(ctx)
	if err == nil {
		err = s.classify(s.removeServiceIDs(ctx))
	}
	if s.record.Account == "" && lifecycle.IsStalled(err) {
		return nil // The key has never been able to create one.
	}
	return err
}

// Orphan makes the IBMPowerVSCluster and the Secrets outlive the HostedCluster.
func (r *Reconciler) Orphan(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	s := &infraSync{Reconciler: r, hosted: hosted}
	for _, consumer := range rules.Consumers {
		secret, err := s.readSecret(ctx, consumer)
		if err != nil {
			return err
		}
		if lifecycle.OwnedBy(secret, hosted) {
			if err := lifecycle.RemoveOwnerReference(ctx, r.Hub, secret, hosted); err != nil {
				return err
			}
		}
	}
	return s.orphanNetwork(ctx)
}
