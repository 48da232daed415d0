// Package ingress gives a hosted cluster on PowerVS what its ingress needs: API keys and OpenShift's configuration
// objects in the cluster, and a wildcard DNS record in IBM Cloud Internet Services (CIS).
// The HostedCluster controller calls it. Package rules decides who owns a DNS record, and what is written next.
package ingress

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

// The conditions that the steps set on a HostedCluster. Each copied API key has one too; see keys.go.
const (
	conditionZoneFound  = "DNSZoneFound"
	conditionConfigured = "GuestConfigured"
	conditionPublished  = "IngressDNSPublished"
	conditionPortsOpen  = "IngressPortsOpen"
)

// Reconciler reconciles the ingress of all hosted clusters.
type Reconciler struct {
	HubID   string
	Hub     client.Client
	APIKeys *access.APIKeys
}

// Sync runs every step that it can, so that one missing Secret does not hold up the other steps. cluster is nil while
// the control plane does not serve. The duration says when to check the zone again, if there is no error.
func (r *Reconciler) Sync(
	ctx context.Context,
	hosted *hostedv1.HostedCluster,
	cluster *workload.Client,
) (time.Duration, error) {
	s, err := r.newSync(hosted)
	if err != nil {
		return 0, err
	}

	errs := []error{
		s.syncAPIKeys(ctx, cluster),
		s.setCondition(conditionZoneFound, s.findZone(ctx)),
	}
	if cluster != nil {
		errs = append(errs, s.setCondition(conditionConfigured, s.configure(ctx, cluster)))
	}
	switch {
	case hosted.Spec.Ingress == nil:
		meta.RemoveStatusCondition(&hosted.Status.Conditions, conditionPublished)
		meta.RemoveStatusCondition(&hosted.Status.Conditions, conditionPortsOpen)
		errs = append(errs, s.classify(s.unpublish(ctx)))
	case cluster != nil && s.record.ZoneActive:
		errs = append(errs, s.syncService(ctx, cluster)...)
	}

	var recheck time.Duration
	if s.cis != nil && s.record.Published {
		recheck = s.cis.Next(cloud.Idle)
	}
	return recheck, lifecycle.WorstError(errs...)
}

// Remove returns nil once the cluster has no records in its zone.
func (r *Reconciler) Remove(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	s, err := r.newSync(hosted)
	if err != nil {
		return err
	}

	// An earlier home with the same hub id may have published records that this object has no record of.
	if hosted.Spec.Ingress != nil && !s.record.Published && !s.record.Searched {
		// Since that is only a guess, a refusal such as a bad API key must not block the deletion.
		if err := s.classify(s.searchForOwnRecords(ctx)); err != nil && !lifecycle.IsStalled(err) {
			return err
		}
		s.record.Searched = true
		if err := s.saveRecord(ctx); err != nil {
			return err
		}
	}
	return s.classify(s.unpublish(ctx))
}

// ingressSync is one reconcile of one cluster's ingress.
type ingressSync struct {
	*Reconciler
	hosted    *hostedv1.HostedCluster
	platform  *hostedv1.PowerVSPlatform
	record    record
	freshness cloud.Freshness
	// cis is nil until a step needs it. It always uses the ingress API key.
	cis *ibm.View
}

func (r *Reconciler) newSync(hosted *hostedv1.HostedCluster) (*ingressSync, error) {
	stored, err := openRecord(r.HubID, hosted)
	if err != nil {
		return nil, err
	}
	return &ingressSync{
		Reconciler: r,
		hosted:     hosted,
		platform:   rules.Platform(hosted),
		record:     stored,
		freshness:  cloud.FreshnessOf(hosted, hosted.Status.Status),
	}, nil
}

func (s *ingressSync) owner() objectmeta.Owner { return objectmeta.OwnerFor(s.HubID, s.hosted) }

func (s *ingressSync) secretName(reference hostedv1.SecretReference) client.ObjectKey {
	return client.ObjectKey{Namespace: s.hosted.Namespace, Name: reference.Name}
}

// connect connects to CIS, unless the ingress API key is one that must not be copied into the cluster.
func (s *ingressSync) connect(ctx context.Context) error {
	if _, err := s.readKeyToCopy(ctx, s.platform.IngressOperatorCloudCreds); err != nil {
		return err
	}
	return s.connectUnchecked(ctx)
}

// connectUnchecked is for deleting records, which an objection to the API key must not block.
func (s *ingressSync) connectUnchecked(ctx context.Context) error {
	if s.cis != nil {
		return nil
	}
	cis, err := s.APIKeys.View(ctx, s.secretName(s.platform.IngressOperatorCloudCreds), s.freshness)
	s.cis = cis
	return err
}

func (s *ingressSync) classify(err error) error {
	if s.cis == nil {
		return err
	}
	return cloud.Classify(s.cis.View, err)
}

// setCondition sets a step's condition from its error, and returns the classified error.
func (s *ingressSync) setCondition(conditionType string, err error) error {
	err = s.classify(err)
	lifecycle.SetOutcome(s.hosted, &s.hosted.Status.Conditions, conditionType, err)
	return err
}
