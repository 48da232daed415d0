package rules

import (
	"slices"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// CreatesInfra reports whether Slipway builds a cluster's workspace, network and API keys.
func CreatesInfra(hosted *hostedv1.HostedCluster) bool {
	return hosted.Spec.Platform.PowerVS != nil && hosted.Spec.Platform.PowerVS.CreateInfra != nil
}

// InfraName starts the names of all that is built for a cluster, and so must never change. It is a valid name for a
// VPC, and differs between namespaces, which may share an account.
func InfraName(hosted *hostedv1.HostedCluster) string {
	const longestPart = 26
	hash := objectmeta.Hash([]string{hosted.Namespace, hosted.Name})
	return "hc-" + ibm.NameFor(hosted.Name, longestPart) + "-" + hash[:6]
}

// InfraSpec returns the spec of the IBMPowerVSCluster that builds a cluster's workspace, VPC and gateway.
func InfraSpec(hosted *hostedv1.HostedCluster) powervsv1.IBMPowerVSClusterSpec {
	platform := hosted.Spec.Platform.PowerVS
	return powervsv1.IBMPowerVSClusterSpec{
		CredentialsSecretRef: &powervsv1.SecretReference{Name: platform.CreateInfra.SecretRef.Name},
		Zone:                 platform.Zone,
		ResourceGroup:        powervsv1.Reference{Name: platform.ResourceGroup},
		VPC:                  &powervsv1.VPC{Region: ibm.VPCRegionOf(platform.Zone)},
		VPCSubnets:           []powervsv1.Subnet{{}},
	}
}

// Platform returns what a cluster runs on: its spec, or what Slipway builds for it. The ids of that are empty until
// the status has them. It is nil on the platform None.
func Platform(hosted *hostedv1.HostedCluster) *hostedv1.PowerVSPlatform {
	if !CreatesInfra(hosted) {
		return hosted.Spec.Platform.PowerVS
	}
	platform := *hosted.Spec.Platform.PowerVS
	built := hosted.Status.Infrastructure
	platform.AccountID = built.AccountID
	platform.Region = ibm.RegionOf(platform.Zone)
	platform.ServiceInstanceID = built.ServiceInstanceID
	platform.Subnet.ID = built.NetworkID
	platform.VPC = hostedv1.PowerVSVPC{
		Name:   InfraName(hosted) + "-vpc",
		Region: ibm.VPCRegionOf(platform.Zone),
		Subnet: InfraName(hosted) + "-vpcsubnet-0",
	}

	secret := func(consumer Consumer) hostedv1.SecretReference {
		if !consumer.IsWantedBy(hosted) {
			return hostedv1.SecretReference{}
		}
		return hostedv1.SecretReference{Name: consumer.SecretName(hosted)}
	}
	platform.KubeCloudControllerCreds = secret(CloudController)
	platform.NodePoolManagementCreds = secret(NodePools)
	platform.IngressOperatorCloudCreds = secret(Ingress)
	platform.StorageOperatorCloudCreds = secret(Storage)
	platform.ImageRegistryOperatorCloudCreds = secret(ImageRegistry)
	return &platform
}

// Consumer is a program that gets a service ID of its own. Its value is stored, and is part of names.
type Consumer string

// The consumers.
const (
	CloudController Consumer = "cloud-controller"
	NodePools       Consumer = "node-management"
	Ingress         Consumer = "ingress"
	Storage         Consumer = "storage"
	ImageRegistry   Consumer = "image-registry"
)

// Consumers lists them all.
var Consumers = []Consumer{CloudController, NodePools, Ingress, Storage, ImageRegistry}

// IsWantedBy is false of an operator that the spec does without.
func (c Consumer) IsWantedBy(hosted *hostedv1.HostedCluster) bool {
	return !slices.Contains(hosted.Spec.Platform.PowerVS.CreateInfra.SkipKeys, string(c))
}

// SecretName returns the name of the Secret with the consumer's key.
func (c Consumer) SecretName(hosted *hostedv1.HostedCluster) string {
	return hosted.Name + "-" + string(c) + "-creds"
}

// ServiceIDName returns the name of the consumer's service ID.
func (c Consumer) ServiceIDName(hosted *hostedv1.HostedCluster) string {
	return InfraName(hosted) + "-" + string(c)
}
