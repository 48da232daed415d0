package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// ROSANetwork is a VPC for ROSA clusters, as one CloudFormation stack. Each zone has a public subnet with a NAT
// gateway, and a private subnet. It needs the feature gate ROSA.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=cluster-api;slipway,shortName=rosanet
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?subnets.hasValue() || (has(self.spec.cidrBlock) ? has(oldSelf.spec.cidrBlock) && self.spec.cidrBlock == oldSelf.spec.cidrBlock : !has(oldSelf.spec.cidrBlock))",fieldPath=".spec.cidrBlock",message="cannot change once the network exists"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?subnets.hasValue() || (has(self.spec.availabilityZones) ? has(oldSelf.spec.availabilityZones) && self.spec.availabilityZones == oldSelf.spec.availabilityZones : !has(oldSelf.spec.availabilityZones))",fieldPath=".spec.availabilityZones",message="cannot change once the network exists"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?subnets.hasValue() || (has(self.spec.availabilityZoneCount) ? has(oldSelf.spec.availabilityZoneCount) && self.spec.availabilityZoneCount == oldSelf.spec.availabilityZoneCount : !has(oldSelf.spec.availabilityZoneCount))",fieldPath=".spec.availabilityZoneCount",message="cannot change once the network exists"
type ROSANetwork struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	// +required
	Spec ROSANetworkSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status ROSANetworkStatus `json:"status,omitzero"`
}

// ROSANetworkList is a list of ROSANetwork objects.
//
// +kubebuilder:object:root=true
type ROSANetworkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ROSANetwork `json:"items"`
}

// ROSANetworkSpec is the desired state of the network.
//
// +kubebuilder:validation:XValidation:rule="has(self.availabilityZoneCount) != has(self.availabilityZones)",message="needs either availabilityZoneCount or availabilityZones"
type ROSANetworkSpec struct {
	// StackName is the name of the CloudFormation stack. Immutable.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z][-A-Za-z0-9]*$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	StackName string `json:"stackName"`

	// Region is the AWS region. Immutable.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z0-9-]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	Region string `json:"region"`

	// CIDRBlock is the VPC's address range, from /16 to /21. Each subnet is a /24 from its start. It cannot change
	// once the network exists, and nor can the zones.
	// +kubebuilder:validation:MaxLength=18
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:Pattern=`^[0-9.]+/(1[6-9]|2[01])$`
	// +required
	CIDRBlock string `json:"cidrBlock"`

	// AvailabilityZoneCount takes so many of the region's first zones.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4
	// +optional
	AvailabilityZoneCount int32 `json:"availabilityZoneCount,omitempty"`

	// AvailabilityZones names the zones.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:MaxLength=32
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9-]+$`
	// +optional
	AvailabilityZones []string `json:"availabilityZones,omitempty"`

	// StackTags are the tags of the stack and its resources.
	// +optional
	StackTags Tags `json:"stackTags,omitempty"`

	// IdentityRef names the AWS identity to use. Defaults to the hub's own.
	// +optional
	IdentityRef *IdentityReference `json:"identityRef,omitempty"`
}

// ROSANetworkStatus reports the network, once it exists.
type ROSANetworkStatus struct {
	meta.Status `json:",inline"`

	// Subnets lists the subnets by zone.
	// +listType=atomic
	// +optional
	Subnets []ZoneSubnets `json:"subnets,omitempty"`
	// Resources lists what the stack holds.
	// +listType=atomic
	// +optional
	Resources []StackResource `json:"resources,omitempty"`
}

// ZoneSubnets are the subnets of one zone.
type ZoneSubnets struct {
	// AvailabilityZone is the zone.
	AvailabilityZone string `json:"availabilityZone"`
	// PublicSubnet is the ID of its public subnet.
	PublicSubnet string `json:"publicSubnet"`
	// PrivateSubnet is the ID of its private subnet.
	PrivateSubnet string `json:"privateSubnet"`
}

// StackResource is a resource of a CloudFormation stack.
type StackResource struct {
	// Resource is its type.
	Resource string `json:"resource"`
	// LogicalID is its name in the template.
	LogicalID string `json:"logicalId"`
	// PhysicalID is its ID in AWS.
	PhysicalID string `json:"physicalId"`
	// Status is its state in the stack.
	Status string `json:"status"`
	// Reason explains that state.
	Reason string `json:"reason"`
}
