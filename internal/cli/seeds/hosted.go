package seeds

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

// hostedSeeds returns the seeds of a HostedCluster, and of those of the objects that are its NodePools.
func hostedSeeds(hosted *hostedv1.HostedCluster, objects []*unstructured.Unstructured) prerequisites {
	platform := hosted.Spec.Platform.PowerVS
	if platform == nil || hosted.Spec.DNS == nil {
		return nil
	}

	var seeds prerequisites
	inWorkspace := byReference("network", powervsv1.Reference{ID: platform.Subnet.ID, Name: platform.Subnet.Name}, "")
	for _, object := range objects {
		if object.GetKind() != manifest.KindNodePool || object.GetNamespace() != hosted.Namespace {
			continue
		}
		pool := manifest.As[hostedv1.NodePool](object).Spec
		workers := pool.Platform.PowerVS
		if workers == nil || pool.ClusterName != hosted.Name {
			continue
		}

		seeds = slices.Concat(seeds, sshKey(workers.SSHKey), systemType(workers.SystemType))
		switch {
		case workers.ImageImport != nil:
			from := workers.ImageImport
			seeds = append(seeds, bucketObject(from.Region, from.Bucket, from.Object))
		case workers.Image != nil:
			image := powervsv1.Reference{ID: workers.Image.ID, Name: workers.Image.Name}
			inWorkspace = append(inWorkspace, byReference("image", image, "")...)
		}
	}
	group := prerequisites{{Kind: "resource_group", Name: platform.ResourceGroup}}
	if platform.CreateInfra != nil {
		return slices.Concat(seeds, group, dnsSeeds(hosted))
	}
	workspace := byID("workspace", platform.ServiceInstanceID, platform.Zone, inWorkspace...)
	forLoadBalancers := prerequisites{
		{
			Kind:     "vpc",
			Name:     platform.VPC.Name,
			Place:    platform.VPC.Region,
			Ports:    []int64{80, 443},
			Children: byReference("subnet", powervsv1.Reference{Name: platform.VPC.Subnet}, ""),
		},
	}
	return slices.Concat(seeds, workspace, group, forLoadBalancers, dnsSeeds(hosted))
}

// dnsSeeds returns the CIS instance with the cluster's DNS zone. It makes up the IDs that the cluster does not give.
func dnsSeeds(hosted *hostedv1.HostedCluster) prerequisites {
	const crnFormat = "crn:v1:bluemix:public:internet-svcs:global:a/%s:00000000-0000-4000-8000-000000000000::"
	platform := hosted.Spec.Platform.PowerVS
	dns := hosted.Spec.DNS

	crn := cmp.Or(platform.CISInstanceCRN, fmt.Sprintf(crnFormat, cmp.Or(platform.AccountID, ibm.DefaultAccount)))
	madeUpZoneID := fmt.Sprintf("%.16x", sha256.Sum256([]byte(crn+dns.BaseDomain)))
	zone := ibm.Prerequisite{Kind: "dns_zone", Name: dns.BaseDomain, ID: cmp.Or(dns.PublicZoneID, madeUpZoneID)}
	return byID("cis_instance", crn, "global", zone)
}
