package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
)

// ROSAControlPlane is a cluster of Red Hat OpenShift Service on AWS, with a hosted control plane. It needs the feature
// gate ROSA. A field that is described as immutable can change only while the cluster does not exist in the service.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:resource:categories=cluster-api;slipway,shortName=rosacp
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels['cluster\.x-k8s\.io/cluster-name']`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.rosaClusterName) ? has(oldSelf.spec.rosaClusterName) && self.spec.rosaClusterName == oldSelf.spec.rosaClusterName : !has(oldSelf.spec.rosaClusterName))",fieldPath=".spec.rosaClusterName",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.domainPrefix) ? has(oldSelf.spec.domainPrefix) && self.spec.domainPrefix == oldSelf.spec.domainPrefix : !has(oldSelf.spec.domainPrefix))",fieldPath=".spec.domainPrefix",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.region) ? has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region : !has(oldSelf.spec.region))",fieldPath=".spec.region",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.subnets) ? has(oldSelf.spec.subnets) && self.spec.subnets == oldSelf.spec.subnets : !has(oldSelf.spec.subnets))",fieldPath=".spec.subnets",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.availabilityZones) ? has(oldSelf.spec.availabilityZones) && self.spec.availabilityZones == oldSelf.spec.availabilityZones : !has(oldSelf.spec.availabilityZones))",fieldPath=".spec.availabilityZones",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.installerRoleARN) ? has(oldSelf.spec.installerRoleARN) && self.spec.installerRoleARN == oldSelf.spec.installerRoleARN : !has(oldSelf.spec.installerRoleARN))",fieldPath=".spec.installerRoleARN",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.supportRoleARN) ? has(oldSelf.spec.supportRoleARN) && self.spec.supportRoleARN == oldSelf.spec.supportRoleARN : !has(oldSelf.spec.supportRoleARN))",fieldPath=".spec.supportRoleARN",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.workerRoleARN) ? has(oldSelf.spec.workerRoleARN) && self.spec.workerRoleARN == oldSelf.spec.workerRoleARN : !has(oldSelf.spec.workerRoleARN))",fieldPath=".spec.workerRoleARN",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.oidcID) ? has(oldSelf.spec.oidcID) && self.spec.oidcID == oldSelf.spec.oidcID : !has(oldSelf.spec.oidcID))",fieldPath=".spec.oidcID",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.rolesRef) ? has(oldSelf.spec.rolesRef) && self.spec.rolesRef == oldSelf.spec.rolesRef : !has(oldSelf.spec.rolesRef))",fieldPath=".spec.rolesRef",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.trustPolicyExternalID) ? has(oldSelf.spec.trustPolicyExternalID) && self.spec.trustPolicyExternalID == oldSelf.spec.trustPolicyExternalID : !has(oldSelf.spec.trustPolicyExternalID))",fieldPath=".spec.trustPolicyExternalID",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.billingAccount) ? has(oldSelf.spec.billingAccount) && self.spec.billingAccount == oldSelf.spec.billingAccount : !has(oldSelf.spec.billingAccount))",fieldPath=".spec.billingAccount",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.fips) ? has(oldSelf.spec.fips) && self.spec.fips == oldSelf.spec.fips : !has(oldSelf.spec.fips))",fieldPath=".spec.fips",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.etcdEncryptionKMSARN) ? has(oldSelf.spec.etcdEncryptionKMSARN) && self.spec.etcdEncryptionKMSARN == oldSelf.spec.etcdEncryptionKMSARN : !has(oldSelf.spec.etcdEncryptionKMSARN))",fieldPath=".spec.etcdEncryptionKMSARN",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.endpointAccess) ? has(oldSelf.spec.endpointAccess) && self.spec.endpointAccess == oldSelf.spec.endpointAccess : !has(oldSelf.spec.endpointAccess))",fieldPath=".spec.endpointAccess",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.network) ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network : !has(oldSelf.spec.network))",fieldPath=".spec.network",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.defaultMachinePoolSpec) ? has(oldSelf.spec.defaultMachinePoolSpec) && self.spec.defaultMachinePoolSpec == oldSelf.spec.defaultMachinePoolSpec : !has(oldSelf.spec.defaultMachinePoolSpec))",fieldPath=".spec.defaultMachinePoolSpec",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalTags) ? has(oldSelf.spec.additionalTags) && self.spec.additionalTags == oldSelf.spec.additionalTags : !has(oldSelf.spec.additionalTags))",fieldPath=".spec.additionalTags",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.provisionShardID) ? has(oldSelf.spec.provisionShardID) && self.spec.provisionShardID == oldSelf.spec.provisionShardID : !has(oldSelf.spec.provisionShardID))",fieldPath=".spec.provisionShardID",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.enableExternalAuthProviders) ? has(oldSelf.spec.enableExternalAuthProviders) && self.spec.enableExternalAuthProviders == oldSelf.spec.enableExternalAuthProviders : !has(oldSelf.spec.enableExternalAuthProviders))",fieldPath=".spec.enableExternalAuthProviders",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?autoNodeEnabled.orValue(false) || oldSelf.spec.?autoNode.?mode.orValue(\"\") != 'Enabled' || self.spec.?autoNode.?mode.orValue(\"\") == 'Enabled'",fieldPath=".spec.autoNode",message="cannot be turned off once it is on"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?id.hasValue() || (has(self.spec.rosaNetworkRef) ? has(oldSelf.spec.rosaNetworkRef) && self.spec.rosaNetworkRef == oldSelf.spec.rosaNetworkRef : !has(oldSelf.spec.rosaNetworkRef))",fieldPath=".spec.rosaNetworkRef",message="cannot change once the cluster exists"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?id.hasValue() || (has(self.spec.rosaRoleConfigRef) ? has(oldSelf.spec.rosaRoleConfigRef) && self.spec.rosaRoleConfigRef == oldSelf.spec.rosaRoleConfigRef : !has(oldSelf.spec.rosaRoleConfigRef))",fieldPath=".spec.rosaRoleConfigRef",message="cannot change once the cluster exists"
type ROSAControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	// +required
	Spec ROSAControlPlaneSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status ROSAControlPlaneStatus `json:"status,omitzero"`
}

// ROSAControlPlaneList is a list of ROSAControlPlane objects.
//
// +kubebuilder:object:root=true
type ROSAControlPlaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ROSAControlPlane `json:"items"`
}

// ROSAControlPlaneSpec is the desired state of the cluster.
//
// +kubebuilder:validation:XValidation:rule="self.fips != 'Enabled' || has(self.etcdEncryptionKMSARN) && size(self.etcdEncryptionKMSARN) > 0",fieldPath=".fips",message="needs etcdEncryptionKMSARN"
// +kubebuilder:validation:XValidation:rule="self.enableExternalAuthProviders || !has(self.externalAuthProviders) || size(self.externalAuthProviders) == 0",fieldPath=".externalAuthProviders",message="needs enableExternalAuthProviders"
// +kubebuilder:validation:XValidation:rule="!has(self.channel) || !has(self.channelGroup) || self.channel.startsWith(self.channelGroup + '-')",fieldPath=".channelGroup",message="contradicts channel; give only one of them"
// +kubebuilder:validation:XValidation:rule="has(self.subnets) != has(self.rosaNetworkRef)",fieldPath=".subnets",message="is required without rosaNetworkRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.availabilityZones) != has(self.rosaNetworkRef)",fieldPath=".availabilityZones",message="is required without rosaNetworkRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.installerRoleARN) != has(self.rosaRoleConfigRef)",fieldPath=".installerRoleARN",message="is required without rosaRoleConfigRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.supportRoleARN) != has(self.rosaRoleConfigRef)",fieldPath=".supportRoleARN",message="is required without rosaRoleConfigRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.workerRoleARN) != has(self.rosaRoleConfigRef)",fieldPath=".workerRoleARN",message="is required without rosaRoleConfigRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.oidcID) != has(self.rosaRoleConfigRef)",fieldPath=".oidcID",message="is required without rosaRoleConfigRef, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.rolesRef) != has(self.rosaRoleConfigRef)",fieldPath=".rolesRef",message="is required without rosaRoleConfigRef, and not allowed with it"
type ROSAControlPlaneSpec struct {
	// RosaClusterName is the cluster's name in the service. Immutable.
	// +kubebuilder:validation:MaxLength=54
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +required
	RosaClusterName string `json:"rosaClusterName"`

	// DomainPrefix is the prefix of the cluster's DNS names. Immutable.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	DomainPrefix string `json:"domainPrefix,omitempty"`

	// Region is the AWS region. Immutable.
	// +kubebuilder:validation:Pattern=`^[a-z0-9-]+$`
	// +required
	Region string `json:"region"`

	// Version is the OpenShift version, such as 4.19.3. Raising it upgrades the control plane.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$`
	// +required
	Version string `json:"version"`

	// ChannelGroup is the channel group that versions come from. Defaults to stable when the cluster is created.
	// +kubebuilder:validation:Enum=stable;eus;fast;candidate;nightly
	// +optional
	ChannelGroup string `json:"channelGroup,omitempty"`

	// Channel is a channel group with a minor version, such as stable-4.19.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^(stable|eus|fast|candidate|nightly)-[0-9]+\.[0-9]+$`
	// +optional
	Channel string `json:"channel,omitempty"`

	// VersionGate says whether to agree to the service's warnings about an upgrade.
	// +kubebuilder:default=WaitForAcknowledge
	// +optional
	VersionGate VersionGate `json:"versionGate,omitempty"`

	// Subnets are subnet IDs: a private subnet for each zone, and public subnets unless the cluster is private.
	// Immutable.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Subnets []string `json:"subnets,omitempty"`

	// AvailabilityZones are the zones of the subnets. Each zone gets a default pool. Immutable.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +optional
	AvailabilityZones []string `json:"availabilityZones,omitempty"`

	// InstallerRoleARN is the role with which the service builds the cluster. Immutable.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$`
	// +optional
	InstallerRoleARN string `json:"installerRoleARN,omitempty"`

	// SupportRoleARN is the role of Red Hat's support. Immutable.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$`
	// +optional
	SupportRoleARN string `json:"supportRoleARN,omitempty"`

	// WorkerRoleARN is the role of the nodes. Immutable.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$`
	// +optional
	WorkerRoleARN string `json:"workerRoleARN,omitempty"`

	// OIDCID is the ID of an OIDC configuration. Immutable.
	// +kubebuilder:validation:MinLength=1
	// +optional
	OIDCID string `json:"oidcID,omitempty"`

	// RolesRef are the roles of the cluster's operators. Immutable.
	// +optional
	RolesRef OperatorRoles `json:"rolesRef,omitzero"`

	// TrustPolicyExternalID is the external ID that the trust policies of the account roles require. Immutable.
	// +kubebuilder:validation:MinLength=2
	// +kubebuilder:validation:MaxLength=1224
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9=,.@:/-]+$`
	// +optional
	TrustPolicyExternalID string `json:"trustPolicyExternalID,omitempty"`

	// BillingAccount is the AWS account that pays for the service. Defaults to the cluster's own account. Immutable.
	// +kubebuilder:validation:Pattern=`^[0-9]{12}$`
	// +optional
	BillingAccount string `json:"billingAccount,omitempty"`

	// FIPS restricts the cluster to validated cryptography. Immutable.
	// +kubebuilder:default=Disabled
	// +optional
	FIPS Switch `json:"fips,omitempty"`

	// EtcdEncryptionKMSARN is a KMS key, with the tag `red-hat:true`, that encrypts etcd. Immutable.
	// +optional
	EtcdEncryptionKMSARN string `json:"etcdEncryptionKMSARN,omitempty"`

	// EndpointAccess is Public or Private. The hub has to be able to reach a private cluster. Immutable.
	// +kubebuilder:default=Public
	// +kubebuilder:validation:Enum=Public;Private
	// +optional
	EndpointAccess string `json:"endpointAccess,omitempty"`

	// Network holds the cluster's address ranges. Immutable.
	// +optional
	Network *Network `json:"network,omitempty"`

	// DefaultMachinePoolSpec describes the pools that are created with the cluster. Immutable, but a ROSAMachinePool
	// can take over each of those pools.
	// +optional
	DefaultMachinePoolSpec DefaultPools `json:"defaultMachinePoolSpec,omitzero"`

	// AdditionalTags are put on the cluster's AWS resources. Immutable.
	// +optional
	AdditionalTags infrav1.Tags `json:"additionalTags,omitempty"`

	// ProvisionShardID chooses where Red Hat runs the control plane. Immutable.
	// +optional
	ProvisionShardID string `json:"provisionShardID,omitempty"`

	// AuditLogRoleARN is a role with which audit logs are sent to CloudWatch.
	// +kubebuilder:validation:Pattern=`^(arn:aws[-a-z]*:iam::[0-9]{12}:role/.+)?$`
	// +optional
	AuditLogRoleARN string `json:"auditLogRoleARN,omitempty"`

	// ClusterRegistryConfig says which image registries may be used.
	// +optional
	ClusterRegistryConfig RegistryConfig `json:"clusterRegistryConfig,omitzero"`

	// AutoNode turns Karpenter on. It cannot be turned off again.
	// +optional
	AutoNode *AutoNode `json:"autoNode,omitempty"`

	// CloudWatchLogForwarder sends the control plane's logs to CloudWatch.
	// +optional
	CloudWatchLogForwarder *CloudWatchForwarder `json:"cloudWatchlogForwarder,omitempty"`

	// S3LogForwarder sends the control plane's logs to S3.
	// +optional
	S3LogForwarder *S3Forwarder `json:"s3LogForwarder,omitempty"`

	// EnableExternalAuthProviders replaces OpenShift's own login with externalAuthProviders. Immutable.
	// +kubebuilder:default=false
	// +optional
	EnableExternalAuthProviders bool `json:"enableExternalAuthProviders,omitempty"`

	// ExternalAuthProviders holds at most one OIDC provider.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1
	// +optional
	ExternalAuthProviders []ExternalAuthProvider `json:"externalAuthProviders,omitempty"`

	// DeleteProtection makes the service refuse to delete the cluster. If unset, the service's setting is not changed.
	// +optional
	DeleteProtection Switch `json:"deleteProtection,omitempty"`

	// CredentialsSecretRef names a Secret with `ocmClientID` and `ocmClientSecret`, or with `ocmToken`. The Secret may
	// also have `ocmApiUrl` and `ocmTokenUrl`. If unset, Slipway uses the Secret `rosa-creds-secret` in this namespace,
	// or else in `slipway-system`, or else `$OCM_TOKEN`.
	// +optional
	CredentialsSecretRef *Reference `json:"credentialsSecretRef,omitempty"`

	// IdentityRef is the AWS identity that creates the cluster. Defaults to the hub's own identity.
	// +optional
	IdentityRef *infrav1.IdentityReference `json:"identityRef,omitempty"`

	// ControlPlaneEndpoint is the address of the API server. Slipway sets it.
	// +optional
	ControlPlaneEndpoint infrav1.Endpoint `json:"controlPlaneEndpoint,omitzero"`

	// ROSANetworkRef names a ROSANetwork, in the place of subnets and availabilityZones. Immutable.
	// +optional
	ROSANetworkRef *Reference `json:"rosaNetworkRef,omitempty"`

	// ROSARoleConfigRef names a ROSARoleConfig, in the place of the role ARNs, rolesRef and oidcID. Immutable.
	// +optional
	ROSARoleConfigRef *Reference `json:"rosaRoleConfigRef,omitempty"`
}

// ROSAControlPlaneStatus reports the cluster.
type ROSAControlPlaneStatus struct {
	meta.Status `json:",inline"`

	// Ready is true while the cluster can be used. It matches the condition Available.
	// +optional
	Ready bool `json:"ready,omitempty"`

	// Initialized repeats initialization.controlPlaneInitialized, for older clients.
	// +optional
	Initialized bool `json:"initialized,omitempty"`

	// Initialization says whether the cluster has ever been usable.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// ExternalManagedControlPlane tells Cluster API that the control plane has no machines.
	// +optional
	ExternalManagedControlPlane bool `json:"externalManagedControlPlane,omitempty"`

	// ID is the cluster's ID in the service. It is empty after a failed install, so that any field can be corrected.
	// +optional
	ID string `json:"id,omitempty"`

	// Version is the OpenShift version that the control plane runs.
	// +optional
	Version string `json:"version,omitempty"`

	// ConsoleURL is the URL of the web console.
	// +optional
	ConsoleURL string `json:"consoleURL,omitempty"`

	// OIDCEndpointURL is the issuer of the cluster's service account tokens.
	// +optional
	OIDCEndpointURL string `json:"oidcEndpointURL,omitempty"`

	// AvailableUpgrades are the versions that the control plane can be upgraded to.
	// +listType=atomic
	// +optional
	AvailableUpgrades []string `json:"availableUpgrades,omitempty"`

	// AvailableChannels are the channels that offer the control plane's version.
	// +listType=atomic
	// +optional
	AvailableChannels []string `json:"availableChannels,omitempty"`

	// AutoNodeEnabled is true once AutoNode is on.
	// +optional
	AutoNodeEnabled bool `json:"autoNodeEnabled,omitempty"`

	// FailureMessage is never set; failures are in the conditions.
	// +optional
	FailureMessage string `json:"failureMessage,omitempty"`
}

// Initialization tells Cluster API whether the control plane has ever been usable.
type Initialization struct {
	// ControlPlaneInitialized becomes true when the control plane is first usable, and then stays true.
	// +optional
	ControlPlaneInitialized bool `json:"controlPlaneInitialized,omitempty"`
}
