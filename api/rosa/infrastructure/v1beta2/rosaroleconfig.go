package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// ROSARoleConfig is the IAM roles and the OIDC provider that a ROSA cluster needs. It needs the feature gate ROSA.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=cluster-api;slipway,shortName=rosarole
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ROSARoleConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	// +required
	Spec ROSARoleConfigSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status ROSARoleConfigStatus `json:"status,omitzero"`
}

// ROSARoleConfigList is a list of ROSARoleConfig objects.
//
// +kubebuilder:object:root=true
type ROSARoleConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ROSARoleConfig `json:"items"`
}

// ROSARoleConfigSpec is the desired state of the roles.
//
// +kubebuilder:validation:XValidation:rule="(self.oidcProviderType == 'Unmanaged') == has(self.operatorRoleConfig.oidcID)",fieldPath=".operatorRoleConfig.oidcID",message="is needed if oidcProviderType is Unmanaged, and only then"
type ROSARoleConfigSpec struct {
	// AccountRoleConfig describes the installer, support and worker roles.
	// +required
	AccountRoleConfig AccountRoleConfig `json:"accountRoleConfig"`

	// OperatorRoleConfig describes the roles of the cluster's operators.
	// +required
	OperatorRoleConfig OperatorRoleConfig `json:"operatorRoleConfig"`

	// OIDCProviderType is Managed for an OIDC configuration that Slipway creates and Red Hat hosts, or Unmanaged for
	// one that you have registered. Immutable.
	// +kubebuilder:validation:Enum=Managed;Unmanaged
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +kubebuilder:default=Managed
	// +optional
	OIDCProviderType string `json:"oidcProviderType,omitempty"`

	// CredentialsSecretRef names the Secret with the Red Hat credentials, as in a ROSAControlPlane.
	// +optional
	CredentialsSecretRef *LocalReference `json:"credentialsSecretRef,omitempty"`

	// IdentityRef names the AWS identity to use. Defaults to the hub's own.
	// +optional
	IdentityRef *IdentityReference `json:"identityRef,omitempty"`
}

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// Name is the object's name.
	// +kubebuilder:validation:MinLength=1
	// +required
	Name string `json:"name"`
}

// AccountRoleConfig describes the installer, support and worker roles.
//
// +kubebuilder:validation:XValidation:rule="(has(self.path) ? has(oldSelf.path) && self.path == oldSelf.path : !has(oldSelf.path))",fieldPath=".path",message="cannot change"
// +kubebuilder:validation:XValidation:rule="(has(self.trustPolicyExternalID) ? has(oldSelf.trustPolicyExternalID) && self.trustPolicyExternalID == oldSelf.trustPolicyExternalID : !has(oldSelf.trustPolicyExternalID))",fieldPath=".trustPolicyExternalID",message="cannot change"
type AccountRoleConfig struct {
	// Prefix starts the names, as in `<prefix>-HCP-ROSA-Installer-Role`. Immutable.
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	Prefix string `json:"prefix"`

	// Version is the OpenShift version that the roles are tagged with. Immutable.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[0-9]+\.[0-9]+(\.[0-9]+(-[0-9A-Za-z.-]+)?)?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	Version string `json:"version"`

	// Path is the IAM path of all the roles, such as /rosa/. Immutable.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/([A-Za-z0-9]+/)*$`
	// +optional
	Path string `json:"path,omitempty"`

	// PermissionsBoundaryARN is a policy that limits what the roles may do.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$`
	// +optional
	PermissionsBoundaryARN string `json:"permissionsBoundaryARN,omitempty"`

	// TrustPolicyExternalID is an external ID that Red Hat has to give for the installer and support roles. Immutable.
	// +kubebuilder:validation:MinLength=2
	// +kubebuilder:validation:MaxLength=1224
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9=,.@:/-]+$`
	// +optional
	TrustPolicyExternalID string `json:"trustPolicyExternalID,omitempty"`

	// SharedVPCConfig is not supported, and must not be set.
	// +kubebuilder:validation:XValidation:rule="false",message="is not supported, since a ROSAControlPlane cannot name the hosted zones of a shared VPC"
	// +optional
	SharedVPCConfig *SharedVPCConfig `json:"sharedVPCConfig,omitempty"`
}

// OperatorRoleConfig describes the roles of a cluster's operators.
type OperatorRoleConfig struct {
	// Prefix starts the names, as in `<prefix>-kube-system-kms-provider`. Immutable.
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	Prefix string `json:"prefix"`

	// OIDCID is the ID of your own OIDC configuration, which Slipway never deletes. Immutable.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	OIDCID string `json:"oidcID,omitempty"`

	// PermissionsBoundaryARN is a policy that limits what the roles may do.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$`
	// +optional
	PermissionsBoundaryARN string `json:"permissionsBoundaryARN,omitempty"`

	// SharedVPCConfig is not supported, and must not be set.
	// +kubebuilder:validation:XValidation:rule="false",message="is not supported, since a ROSAControlPlane cannot name the hosted zones of a shared VPC"
	// +optional
	SharedVPCConfig *SharedVPCConfig `json:"sharedVPCConfig,omitempty"`
}

// SharedVPCConfig names roles in the account that owns a shared VPC.
type SharedVPCConfig struct {
	// RouteRoleARN is the role for Route 53.
	// +optional
	RouteRoleARN string `json:"routeRoleARN,omitempty"`
	// VPCEndpointRoleARN is the role for VPC endpoints.
	// +optional
	VPCEndpointRoleARN string `json:"vpcEndpointRoleArn,omitempty"`
}

// ROSARoleConfigStatus reports the roles, once all of them are complete.
type ROSARoleConfigStatus struct {
	meta.Status `json:",inline"`

	// OIDCID is the ID of the OIDC configuration.
	// +optional
	OIDCID string `json:"oidcID,omitempty"`
	// OIDCProviderARN is the OIDC provider in IAM.
	// +optional
	OIDCProviderARN string `json:"oidcProviderARN,omitempty"`
	// AccountRolesRef holds the account roles.
	// +optional
	AccountRolesRef AccountRoleARNs `json:"accountRolesRef,omitzero"`
	// OperatorRolesRef holds the roles of the operators.
	// +optional
	OperatorRolesRef OperatorRoleARNs `json:"operatorRolesRef,omitzero"`

	// UnclaimedOIDCIDs names the OIDC configurations that a request whose reply was lost may have created. Nothing in
	// the Red Hat API says whose they are, so Slipway neither uses nor deletes them.
	// +listType=atomic
	// +optional
	UnclaimedOIDCIDs []string `json:"unclaimedOIDCIDs,omitempty"`
}

// AccountRoleARNs are the account roles.
type AccountRoleARNs struct {
	// InstallerRoleARN is the installer role.
	// +optional
	InstallerRoleARN string `json:"installerRoleARN,omitempty"`
	// SupportRoleARN is the support role.
	// +optional
	SupportRoleARN string `json:"supportRoleARN,omitempty"`
	// WorkerRoleARN is the worker role.
	// +optional
	WorkerRoleARN string `json:"workerRoleARN,omitempty"`
}

// OperatorRoleARNs are the roles of a cluster's operators.
type OperatorRoleARNs struct {
	// IngressARN is the role of the ingress operator.
	IngressARN string `json:"ingressARN"`
	// ImageRegistryARN is the role of the image registry operator.
	ImageRegistryARN string `json:"imageRegistryARN"`
	// StorageARN is the role of the EBS CSI driver.
	StorageARN string `json:"storageARN"`
	// NetworkARN is the role of the cloud network config controller.
	NetworkARN string `json:"networkARN"`
	// KubeCloudControllerARN is the role of the cloud controller manager.
	KubeCloudControllerARN string `json:"kubeCloudControllerARN"`
	// NodePoolManagementARN is the role of the controller of the pools.
	NodePoolManagementARN string `json:"nodePoolManagementARN"`
	// ControlPlaneOperatorARN is the role of the control plane operator.
	ControlPlaneOperatorARN string `json:"controlPlaneOperatorARN"`
	// KMSProviderARN is the role of the KMS provider.
	KMSProviderARN string `json:"kmsProviderARN"`
}
