package redhat

import (
	"cmp"
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Creator is the AWS identity in whose account a cluster is built.
type Creator struct{ Account, ARN string }

// KnownRefusal returns the error with which the API has recently refused a create, or nil, so that the caller does
// not prepare for the same create in vain. attempt is the key that was given to CreateCluster.
func (v *View) KnownRefusal(attempt string) error { return v.client.transport.Refusal(v.View, attempt) }

// CreateCluster returns the new cluster's id. The call is not idempotent: the API cannot tell a repeated request from
// a new one. attempt is a key that identifies the owner and the relevant parts of the spec.
func (v *View) CreateCluster(
	ctx context.Context,
	attempt string,
	spec rosav1.ROSAControlPlaneSpec,
	creator Creator,
	owner objectmeta.Owner,
) (string, error) {
	body, err := newCluster(spec, creator, owner).Build()
	if err != nil {
		return "", err
	}

	var id string
	err = v.Write(ctx, "name:"+spec.RosaClusterName, func(ctx context.Context) error {
		response, err := v.client.api.Clusters().Add().Body(body).SendContext(cloud.WithAttempt(ctx, attempt))
		id = response.Body().ID()
		return err
	})
	return id, err
}

func newCluster(spec rosav1.ROSAControlPlaneSpec, creator Creator, owner objectmeta.Owner) *cmv1.ClusterBuilder {
	properties := map[string]string{"rosa_creator_arn": creator.ARN}
	if spec.ProvisionShardID != "" {
		properties["provision_shard_id"] = spec.ProvisionShardID
	}
	if certificates := spec.ClusterRegistryConfig.AdditionalTrustedCAs; len(certificates) > 0 {
		properties[trustedCAsProperty] = TrustedCAsHash(certificates)
	}
	version := cmv1.NewVersion().ID(versionID(spec.Version, ChannelGroup(spec)))
	if spec.Channel == "" {
		version.ChannelGroup(ChannelGroup(spec))
	}
	listening := cmv1.ListeningMethodExternal
	if spec.EndpointAccess == "Private" {
		listening = cmv1.ListeningMethodInternal
	}
	defaultIngress := cmv1.NewIngress().Default(true).Listening(listening)

	cluster := cmv1.NewCluster().
		Name(spec.RosaClusterName).
		Properties(withOwner(properties, owner)).
		Product(cmv1.NewProduct().ID("rosa")).
		Hypershift(cmv1.NewHypershift().Enabled(true)).
		MultiAZ(true).
		Region(cmv1.NewCloudRegion().ID(spec.Region)).
		AWS(newAWS(spec, creator)).
		Nodes(newNodes(spec)).
		Version(version).
		API(cmv1.NewClusterAPI().Listening(listening)).
		Ingresses(cmv1.NewIngressList().Items(defaultIngress))

	setIfNotZero(spec.DomainPrefix, cluster.DomainPrefix)
	setIfNotZero(spec.FIPS == rosav1.Enabled, cluster.FIPS)
	setIfNotZero(spec.EtcdEncryptionKMSARN != "", cluster.EtcdEncryption)
	setIfNotZero(spec.Channel, cluster.Channel)
	if spec.Network != nil {
		cluster.Network(newNetwork(*spec.Network))
	}
	if spec.EnableExternalAuthProviders {
		cluster.ExternalAuthConfig(cmv1.NewExternalAuthConfig().Enabled(true))
	}
	registries := initialRegistries(spec.ClusterRegistryConfig)
	if registries != (RegistryChange{}) {
		cluster.RegistryConfig(registries.build())
	}
	return cluster
}

// operatorRole ties a field of the spec to the namespace and name of the Secret by which the API knows that role.
type operatorRole struct {
	namespace, name string
	arn             *string
}

func operatorRoles(roles *rosav1.OperatorRoles) []operatorRole {
	return []operatorRole{
		{"openshift-ingress-operator", "cloud-credentials", &roles.IngressARN},
		{"openshift-image-registry", "installer-cloud-credentials", &roles.ImageRegistryARN},
		{"openshift-cluster-csi-drivers", "ebs-cloud-credentials", &roles.StorageARN},
		{"openshift-cloud-network-config-controller", "cloud-credentials", &roles.NetworkARN},
		{"kube-system", "kube-controller-manager", &roles.KubeCloudControllerARN},
		{"kube-system", "capa-controller-manager", &roles.NodePoolManagementARN},
		{"kube-system", "control-plane-operator", &roles.ControlPlaneOperatorARN},
		{"kube-system", "kms-provider", &roles.KMSProviderARN},
	}
}

func newOperatorRole(role operatorRole) *cmv1.OperatorIAMRoleBuilder {
	return cmv1.NewOperatorIAMRole().Namespace(role.namespace).Name(role.name).RoleARN(*role.arn)
}

func newAWS(spec rosav1.ROSAControlPlaneSpec, creator Creator) *cmv1.AWSBuilder {
	sts := cmv1.NewSTS().
		AutoMode(true).
		RoleARN(spec.InstallerRoleARN).
		SupportRoleARN(spec.SupportRoleARN).
		InstanceIAMRoles(cmv1.NewInstanceIAMRoles().WorkerRoleARN(spec.WorkerRoleARN)).
		OidcConfig(cmv1.NewOidcConfig().ID(spec.OIDCID)).
		OperatorIAMRoles(convertAll(operatorRoles(&spec.RolesRef), newOperatorRole)...)
	setIfNotZero(spec.TrustPolicyExternalID, sts.ExternalID)

	aws := cmv1.NewAWS().
		STS(sts).
		AccountID(creator.Account).
		BillingAccountID(cmp.Or(spec.BillingAccount, creator.Account)).
		SubnetIDs(spec.Subnets...)
	setIfNotZero(spec.EndpointAccess == "Private", aws.PrivateLink)
	if len(spec.AdditionalTags) > 0 {
		aws.Tags(plainTags(spec.AdditionalTags))
	}
	if spec.EtcdEncryptionKMSARN != "" {
		aws.EtcdEncryption(cmv1.NewAwsEtcdEncryption().KMSKeyARN(spec.EtcdEncryptionKMSARN))
	}
	if spec.AuditLogRoleARN != "" {
		aws.AuditLog(cmv1.NewAuditLog().RoleArn(spec.AuditLogRoleARN))
	}
	return aws
}

func plainTags(tags infrav1.Tags) map[string]string {
	plain := map[string]string{}
	for key, value := range tags {
		plain[key] = string(value)
	}
	return plain
}

// newNodes describes the default pools, which are created along with the cluster.
func newNodes(spec rosav1.ROSAControlPlaneSpec) *cmv1.ClusterNodesBuilder {
	nodes := cmv1.NewClusterNodes().AvailabilityZones(spec.AvailabilityZones...)
	pools := spec.DefaultMachinePoolSpec
	if pools.InstanceType != "" {
		nodes.ComputeMachineType(cmv1.NewMachineType().ID(pools.InstanceType))
	}
	if pools.VolumeSize != 0 {
		volume := cmv1.NewAWSVolume().Size(int(pools.VolumeSize))
		nodes.ComputeRootVolume(cmv1.NewRootVolume().AWS(volume))
	}

	zones := len(spec.AvailabilityZones)
	switch {
	case pools.Autoscaling != nil:
		nodes.AutoscaleCompute(cmv1.NewMachinePoolAutoscaling().
			MinReplicas(int(pools.Autoscaling.MinReplicas)).
			MaxReplicas(int(pools.Autoscaling.MaxReplicas)))
	case zones > 1:
		nodes.Compute(zones) // The default of 2 nodes cannot be spread over 3 zones.
	}
	return nodes
}

func newNetwork(spec rosav1.Network) *cmv1.NetworkBuilder {
	network := cmv1.NewNetwork()
	setIfNotZero(spec.MachineCIDR, network.MachineCIDR)
	setIfNotZero(spec.PodCIDR, network.PodCIDR)
	setIfNotZero(spec.ServiceCIDR, network.ServiceCIDR)
	setIfNotZero(int(spec.HostPrefix), network.HostPrefix)
	setIfNotZero(spec.NetworkType, network.Type)
	return network
}
