package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// ROSAOCMRoleConfig is the OCM role of an AWS account, and its link to a Red Hat organization. All clusters of that
// account share the role. If one is linked already, Slipway creates none. It needs the feature gate ROSA.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=cluster-api;slipway
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ROSAOCMRoleConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	// +required
	Spec ROSAOCMRoleConfigSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status ROSAOCMRoleConfigStatus `json:"status,omitzero"`
}

// ROSAOCMRoleConfigList is a list of ROSAOCMRoleConfig objects.
//
// +kubebuilder:object:root=true
type ROSAOCMRoleConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ROSAOCMRoleConfig `json:"items"`
}

// ROSAOCMRoleConfigSpec is the desired state of the role.
//
// +kubebuilder:validation:XValidation:rule="(has(self.path) ? has(oldSelf.path) && self.path == oldSelf.path : !has(oldSelf.path))",fieldPath=".path",message="cannot change"
type ROSAOCMRoleConfigSpec struct {
	// RolePrefix starts the role's name. Immutable.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9+=,.@_-]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +kubebuilder:default=ManagedOpenShift
	// +optional
	RolePrefix string `json:"rolePrefix,omitempty"`

	// Profile is Standard, Admin, or NoConsole, which is enough unless you use Red Hat's web console. Immutable.
	// +kubebuilder:validation:Enum=Standard;Admin;NoConsole
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +kubebuilder:default=Standard
	// +optional
	Profile string `json:"profile,omitempty"`

	// Path is the IAM path of the role and its policies. Immutable.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^/([A-Za-z0-9]+/)*$`
	// +optional
	Path string `json:"path,omitempty"`

	// PermissionsBoundaryARN is a policy that limits what the role may do.
	// +kubebuilder:validation:Pattern=`^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$`
	// +optional
	PermissionsBoundaryARN string `json:"permissionsBoundaryARN,omitempty"`

	// DeletionPolicy is Retain, which keeps the role and its link when this object is deleted, or Delete.
	// +kubebuilder:validation:Enum=Retain;Delete
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy string `json:"deletionPolicy,omitempty"`

	// CredentialsSecretRef names the Secret with the Red Hat credentials. Defaults to slipway-system/rosa-creds-secret.
	// +optional
	CredentialsSecretRef *SecretReference `json:"credentialsSecretRef,omitempty"`

	// IdentityRef names the AWS identity to use. Defaults to the hub's own.
	// +optional
	IdentityRef *IdentityReference `json:"identityRef,omitempty"`
}

// DeletesRole reports whether the role goes with the object.
func (s ROSAOCMRoleConfigSpec) DeletesRole() bool { return s.DeletionPolicy == "Delete" }

// SecretReference names a Secret.
type SecretReference struct {
	LocalReference `json:",inline"`

	// Namespace is the Secret's namespace. Defaults to slipway-system.
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// ROSAOCMRoleConfigStatus reports the role that is linked.
type ROSAOCMRoleConfigStatus struct {
	meta.Status `json:",inline"`

	// RoleARN is the linked role.
	// +optional
	RoleARN string `json:"roleARN,omitempty"`
	// OrganizationID is the organization that it is linked to.
	// +optional
	OrganizationID string `json:"organizationID,omitempty"`
}
