package ingress

import (
	"cmp"
	"context"
	"sync"

	configv1 "github.com/openshift/api/config/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/crds"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

var openShiftCRDs = sync.OnceValues(crds.OpenShift)

// configure maintains those of the ingress operator's inputs that describe the cluster's platform and domain.
func (s *ingressSync) configure(ctx context.Context, cluster *workload.Client) error {
	if err := s.installCRDs(ctx, cluster); err != nil {
		return err
	}

	name := metav1.ObjectMeta{Name: "cluster"}
	infrastructure := &configv1.Infrastructure{ObjectMeta: name}
	dns := &configv1.DNS{ObjectMeta: name}
	ingress := &configv1.Ingress{ObjectMeta: name}
	return lifecycle.WorstError(
		cluster.Ensure(ctx, s.owner(), infrastructure, func() { s.mutateInfrastructure(infrastructure) }),
		cluster.Ensure(ctx, s.owner(), dns, func() { s.mutateDNS(dns) }),
		cluster.Ensure(ctx, s.owner(), ingress, func() { s.defaultDomain(ingress) }),
	)
}

func (s *ingressSync) mutateInfrastructure(infrastructure *configv1.Infrastructure) {
	infrastructure.Spec.PlatformSpec = configv1.PlatformSpec{Type: configv1.PowerVSPlatformType}

	endpoint := s.hosted.Status.ControlPlaneEndpoint
	server := controlplane.State{Host: endpoint.Host, Port: endpoint.Port}.Server()
	status := &infrastructure.Status
	status.InfrastructureName = s.hosted.Name
	status.APIServerURL = server
	status.APIServerInternalURL = server
	status.ControlPlaneTopology = configv1.ExternalTopologyMode
	status.InfrastructureTopology = configv1.HighlyAvailableTopologyMode
	status.Platform = configv1.PowerVSPlatformType //nolint:staticcheck // Deprecated, and still read.
	status.PlatformStatus = &configv1.PlatformStatus{
		Type: configv1.PowerVSPlatformType,
		PowerVS: &configv1.PowerVSPlatformStatus{
			Region:         s.platform.Region,
			Zone:           s.platform.Zone,
			ResourceGroup:  s.platform.ResourceGroup,
			CISInstanceCRN: cmp.Or(s.record.Zone.CRN, s.platform.CISInstanceCRN),
		},
	}
}

func (s *ingressSync) mutateDNS(dns *configv1.DNS) {
	publicZoneID := cmp.Or(s.record.Zone.ID, s.hosted.Spec.DNS.PublicZoneID)
	privateZoneID := cmp.Or(s.hosted.Spec.DNS.PrivateZoneID, publicZoneID)
	dns.Spec.BaseDomain = rules.Domain(s.hosted)
	dns.Spec.PublicZone = zoneOrNil(publicZoneID)
	dns.Spec.PrivateZone = zoneOrNil(privateZoneID)
}

// defaultDomain leaves a domain that is set, since that cannot change.
func (s *ingressSync) defaultDomain(ingress *configv1.Ingress) {
	ingress.Spec.Domain = cmp.Or(ingress.Spec.Domain, "apps."+rules.Domain(s.hosted))
}

func zoneOrNil(id string) *configv1.DNSZone {
	if id == "" {
		return nil
	}
	return &configv1.DNSZone{ID: id}
}

// installCRDs leaves an existing CRD alone, since an add-on may have installed a newer one.
func (s *ingressSync) installCRDs(ctx context.Context, cluster *workload.Client) error {
	all, err := openShiftCRDs()
	if err != nil {
		return err
	}

	for _, original := range all {
		crd := original.DeepCopy()
		if err := cluster.WatchObject(crd); err != nil {
			return err
		}
		existing := &metav1.PartialObjectMetadata{}
		existing.SetGroupVersionKind(crd.GroupVersionKind())
		err := cluster.Get(ctx, client.ObjectKeyFromObject(crd), existing)
		if apierrors.IsNotFound(err) {
			crd.Labels = s.owner().Labels()
			err = cluster.Create(ctx, crd)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
