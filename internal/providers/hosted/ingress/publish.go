package ingress

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/inuse"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

// syncService publishes the Service that spec.ingress names, and checks its ports.
func (s *ingressSync) syncService(ctx context.Context, cluster *workload.Client) []error {
	service, err := s.readService(ctx, cluster)
	if err != nil {
		return []error{s.setCondition(conditionPublished, err)}
	}
	return []error{s.setCondition(conditionPublished, s.publish(ctx, service)), s.checkPorts(ctx, service)}
}

// publish makes one write towards the wildcard record, and returns nil once the zone shows the record.
func (s *ingressSync) publish(ctx context.Context, service *corev1.Service) error {
	wanted, noLoadBalancer := rules.WildcardRecord(s.hosted, service)
	if noLoadBalancer != nil {
		// A record for a deleted load balancer would lead to whoever gets its name or address next.
		if err := s.unpublish(ctx); err != nil {
			return err
		}
		return noLoadBalancer
	}

	if err := s.connect(ctx); err != nil {
		return err
	}
	previousTarget := s.hosted.Status.DNS.Target
	if previousTarget != "" && previousTarget != wanted.Content {
		s.cis.Expire(s.record.Zone.ID) // Read past the cache before overwriting.
	}
	s.setPublishedStatus(ibm.Record{})
	records, err := s.readDNSRecords(ctx)
	if err != nil {
		return err
	}

	write, err := records.NextWrite(s.hosted, wanted, s.record.Published)
	if err != nil {
		return err
	}
	if err := s.recordIntent(ctx); err != nil {
		return err
	}
	if write == nil {
		s.setPublishedStatus(wanted)
		return nil
	}
	if err := s.cis.PutRecord(ctx, s.record.Zone, *write); err != nil {
		return err
	}
	return lifecycle.Waiting("Publishing", "publishing %s", wanted.Name)
}

// unpublish deletes one of the cluster's DNS records, and returns nil once the zone shows none.
func (s *ingressSync) unpublish(ctx context.Context) error {
	if !s.record.Published {
		return nil
	}
	if err := s.connectUnchecked(ctx); err != nil {
		return err
	}

	s.cis.Expire(s.record.Zone.ID) // Read past the cache before deleting.
	records, err := s.readDNSRecords(ctx)
	zoneIsGone := cloud.IsNotFound(err)
	if err != nil && !zoneIsGone {
		return err
	}
	s.setPublishedStatus(ibm.Record{})

	next := records.NextDelete()
	if zoneIsGone || next == nil {
		s.record.Published = false
		return s.saveRecord(ctx)
	}
	if err := s.cis.DeleteRecord(ctx, s.record.Zone, *next); err != nil {
		return err
	}
	return lifecycle.Waiting("Deleting", "deleting the record %s", rules.WildcardName(s.hosted))
}

// searchForOwnRecords sets record.Published if the zone has DNS records of this cluster.
func (s *ingressSync) searchForOwnRecords(ctx context.Context) error {
	if err := s.findZone(ctx); err != nil {
		return err
	}
	if err := s.connectUnchecked(ctx); err != nil {
		return err
	}
	records, err := s.readDNSRecords(ctx)
	s.record.Published = records.HasOwn()
	return cloud.IgnoreNotFound(err)
}

// readService reads and watches the Service that spec.ingress names. If that does not exist, it has only its name.
func (s *ingressSync) readService(ctx context.Context, cluster *workload.Client) (*corev1.Service, error) {
	reference := s.hosted.Spec.Ingress.Service
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: reference.Namespace, Name: reference.Name}}
	if err := cluster.WatchObject(service); err != nil {
		return nil, err
	}
	err := cluster.Get(ctx, client.ObjectKeyFromObject(service), service)
	return service, client.IgnoreNotFound(err)
}

// readDNSRecords returns the TXT records even if reading the wildcard records fails.
func (s *ingressSync) readDNSRecords(ctx context.Context) (rules.DNSRecords, error) {
	txts, err := s.cis.Records(ctx, s.record.Zone, rules.OwnerRecordName(s.hosted))
	if err != nil {
		return rules.DNSRecords{}, err
	}
	wildcards, err := s.cis.Records(ctx, s.record.Zone, rules.WildcardName(s.hosted))
	return rules.ClassifyDNSRecords(s.owner(), txts, wildcards), err
}

// recordIntent runs before the first write to the zone. It also protects the Secret that deleting the records needs.
func (s *ingressSync) recordIntent(ctx context.Context) error {
	if s.record.Published {
		return nil
	}
	secret := s.secretName(s.platform.IngressOperatorCloudCreds)
	if err := inuse.AddFinalizer(ctx, s.Hub, s.APIKeys.Live, secret, InUseFinalizer); err != nil {
		return err
	}
	s.record.Published = true
	if err := s.saveRecord(ctx); err != nil {
		return err
	}
	// Add it again: the in-use controller may have removed the finalizer before the record showed that it is needed.
	return inuse.AddFinalizer(ctx, s.Hub, s.APIKeys.Live, secret, InUseFinalizer)
}

func (s *ingressSync) setPublishedStatus(wildcard ibm.Record) {
	s.hosted.Status.DNS.Record = wildcard.Name
	s.hosted.Status.DNS.Target = wildcard.Content
}
