package ingress

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// findZone looks the zone up only once, since the domain and the CIS instance are immutable.
func (s *ingressSync) findZone(ctx context.Context) error {
	if !s.record.ZoneActive {
		if err := s.lookUpZone(ctx); err != nil {
			return err
		}
	}
	s.hosted.Status.DNS.CISInstanceCRN = s.record.Zone.CRN
	s.hosted.Status.DNS.ZoneID = s.record.Zone.ID
	return s.saveRecord(ctx)
}

func (s *ingressSync) lookUpZone(ctx context.Context) error {
	if !NeedsZoneLookup(s.hosted) {
		s.record.Zone = ibm.ZoneRef{CRN: s.platform.CISInstanceCRN, ID: s.hosted.Spec.DNS.PublicZoneID}
		return nil
	}

	if err := s.connect(ctx); err != nil {
		return err
	}
	zone, err := LookUpZone(ctx, s.cis, s.hosted)
	if err != nil {
		return err
	}
	s.record.Zone = zone
	s.record.ZoneActive = true
	return nil
}

// NeedsZoneLookup is false if the spec names the zone, and Slipway only passes that on to the cluster.
func NeedsZoneLookup(hosted *hostedv1.HostedCluster) bool {
	spec := hosted.Spec
	return spec.Platform.PowerVS.CISInstanceCRN == "" || spec.DNS.PublicZoneID == "" || spec.Ingress != nil
}

// LookUpZone returns the active zone of a cluster's base domain. cis has the ingress key.
func LookUpZone(ctx context.Context, cis *ibm.View, hosted *hostedv1.HostedCluster) (ibm.ZoneRef, error) {
	crns, err := instanceCRNs(ctx, cis, hosted.Spec.Platform.PowerVS)
	if err != nil {
		return ibm.ZoneRef{}, err
	}

	var instances []rules.CISInstance
	for _, crn := range crns {
		zones, err := cis.Zones(ctx, crn)
		if err != nil && cloud.FailureOf(err).Status != http.StatusForbidden {
			return ibm.ZoneRef{}, fmt.Errorf("listing the zones of %s: %w", crn, err)
		}
		instances = append(instances, rules.CISInstance{CRN: crn, Zones: zones, Forbidden: err})
	}
	return rules.ChooseZone(hosted.Spec.DNS.BaseDomain, hosted.Spec.DNS.PublicZoneID, instances)
}

// instanceCRNs returns the CIS instance that the spec names, or else all the ready instances of the account.
func instanceCRNs(ctx context.Context, cis *ibm.View, platform *hostedv1.PowerVSPlatform) ([]string, error) {
	if platform.CISInstanceCRN != "" {
		return []string{platform.CISInstanceCRN}, nil
	}
	instances, err := cis.CISInstances(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the CIS instances: %w", err)
	}

	var crns []string
	for _, instance := range instances {
		inAccount := platform.CreateInfra != nil || strings.Contains(instance.CRN, ":a/"+platform.AccountID+":")
		if instance.Phase == ibm.Ready && inAccount {
			crns = append(crns, instance.CRN)
		}
	}
	return crns, nil
}
