package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway-fleet/slipway/api/meta"
)

// ROSAMachinePool is a node pool of a ROSA cluster. The MachinePool that refers to it sets its size. A field that is
// described as immutable cannot change once the pool exists in the service.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:resource:categories=cluster-api;slipway,shortName=rosamp
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels['cluster\.x-k8s\.io/cluster-name']`
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.status.replicas`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.nodePoolName) ? has(oldSelf.spec.nodePoolName) && self.spec.nodePoolName == oldSelf.spec.nodePoolName : !has(oldSelf.spec.nodePoolName))",fieldPath=".spec.nodePoolName",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.instanceType) ? has(oldSelf.spec.instanceType) && self.spec.instanceType == oldSelf.spec.instanceType : !has(oldSelf.spec.instanceType))",fieldPath=".spec.instanceType",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.subnet) ? has(oldSelf.spec.subnet) && self.spec.subnet == oldSelf.spec.subnet : !has(oldSelf.spec.subnet))",fieldPath=".spec.subnet",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.availabilityZone) ? has(oldSelf.spec.availabilityZone) && self.spec.availabilityZone == oldSelf.spec.availabilityZone : !has(oldSelf.spec.availabilityZone))",fieldPath=".spec.availabilityZone",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalTags) ? has(oldSelf.spec.additionalTags) && self.spec.additionalTags == oldSelf.spec.additionalTags : !has(oldSelf.spec.additionalTags))",fieldPath=".spec.additionalTags",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalSecurityGroups) ? has(oldSelf.spec.additionalSecurityGroups) && self.spec.additionalSecurityGroups == oldSelf.spec.additionalSecurityGroups : !has(oldSelf.spec.additionalSecurityGroups))",fieldPath=".spec.additionalSecurityGroups",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.volumeSize) ? has(oldSelf.spec.volumeSize) && self.spec.volumeSize == oldSelf.spec.volumeSize : !has(oldSelf.spec.volumeSize))",fieldPath=".spec.volumeSize",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.imageType) ? has(oldSelf.spec.imageType) && self.spec.imageType == oldSelf.spec.imageType : !has(oldSelf.spec.imageType))",fieldPath=".spec.imageType",message="cannot change once the pool exists"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.capacityReservationID) ? has(oldSelf.spec.capacityReservationID) && self.spec.capacityReservationID == oldSelf.spec.capacityReservationID : !has(oldSelf.spec.capacityReservationID))",fieldPath=".spec.capacityReservationID",message="cannot change once the pool exists"
type ROSAMachinePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	// +required
	Spec ROSAMachinePoolSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status ROSAMachinePoolStatus `json:"status,omitzero"`
}

// ROSAMachinePoolList is a list of ROSAMachinePool objects.
//
// +kubebuilder:object:root=true
type ROSAMachinePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ROSAMachinePool `json:"items"`
}

// ROSAMachinePoolSpec is the desired state of the pool.
type ROSAMachinePoolSpec struct {
	// NodePoolName is the pool's name. The names `workers`, `workers-0` and so on take over a default pool. Immutable.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +required
	NodePoolName string `json:"nodePoolName"`

	// InstanceType is the EC2 instance type. Immutable.
	// +kubebuilder:validation:MinLength=1
	// +required
	InstanceType string `json:"instanceType"`

	// Version is the OpenShift version. It may not be newer than the control plane's, or more than two minor versions
	// older. If unset, the pool is created with the control plane's version and is never upgraded.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$`
	// +optional
	Version string `json:"version,omitempty"`

	// Subnet is the private subnet of the nodes. Immutable.
	// +optional
	Subnet string `json:"subnet,omitempty"`

	// AvailabilityZone is the zone of the nodes. Without subnet, they get that of another pool in the zone. Immutable.
	// +optional
	AvailabilityZone string `json:"availabilityZone,omitempty"`

	// Labels are put on the nodes.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Taints are put on the nodes.
	// +listType=atomic
	// +optional
	Taints []Taint `json:"taints,omitempty"`

	// TuningConfigs names tuning configurations that exist in the service.
	// +listType=atomic
	// +optional
	TuningConfigs []string `json:"tuningConfigs,omitempty"`

	// AutoRepair makes the service replace unhealthy nodes.
	// +kubebuilder:default=true
	// +optional
	AutoRepair *bool `json:"autoRepair,omitempty"`

	// Autoscaling lets the service choose the pool's size. Slipway writes that size to the MachinePool's replicas.
	// +optional
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`

	// AdditionalTags are put on the instances. There may be at most 22. Immutable.
	// +kubebuilder:validation:XValidation:rule="size(self) <= 22",message="may have at most 22 tags: a pool takes 25, and Slipway adds three that name its owner"
	// +optional
	AdditionalTags Tags `json:"additionalTags,omitempty"`

	// AdditionalSecurityGroups are IDs of security groups for the instances. Immutable.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +optional
	AdditionalSecurityGroups []string `json:"additionalSecurityGroups,omitempty"`

	// VolumeSize is the root volume in GiB. Immutable.
	// +kubebuilder:validation:Minimum=75
	// +kubebuilder:validation:Maximum=16384
	// +optional
	VolumeSize int32 `json:"volumeSize,omitempty"`

	// ImageType is Default or Windows. Immutable.
	// +kubebuilder:validation:Enum=Default;Windows
	// +optional
	ImageType string `json:"imageType,omitempty"`

	// CapacityReservationID is an EC2 capacity reservation to use. Immutable.
	// +optional
	CapacityReservationID string `json:"capacityReservationID,omitempty"`

	// NodeDrainGracePeriod is how long PodDisruptionBudgets may delay an upgrade, in whole minutes. 0 means no limit.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s') && duration(self) <= duration('168h') && duration(self).getSeconds() % 60 == 0",message="must be whole minutes, up to 168h"
	// +optional
	NodeDrainGracePeriod *metav1.Duration `json:"nodeDrainGracePeriod,omitempty"`

	// UpdateConfig sets how quickly nodes are replaced.
	// +optional
	UpdateConfig *UpdateConfig `json:"updateConfig,omitempty"`

	// ProviderIDList lists the provider IDs of the pool's Nodes. Slipway sets it.
	// +listType=atomic
	// +optional
	ProviderIDList []string `json:"providerIDList,omitempty"`
}

// Taint keeps pods off a node.
type Taint struct {
	// Key is the taint's key.
	// +kubebuilder:validation:MinLength=1
	// +required
	Key string `json:"key"`

	// Value is the taint's value.
	// +kubebuilder:validation:Pattern=`^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$`
	// +optional
	Value string `json:"value,omitempty"`

	// Effect is NoSchedule, PreferNoSchedule or NoExecute.
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	// +required
	Effect corev1.TaintEffect `json:"effect"`
}

// Autoscaling bounds the number of nodes.
//
// +kubebuilder:validation:XValidation:rule="!has(self.maxReplicas) || self.?minReplicas.orValue(0) <= self.maxReplicas",message="minReplicas may not be above maxReplicas"
type Autoscaling struct {
	// MinReplicas is the lowest number of nodes, and may be 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MinReplicas int32 `json:"minReplicas,omitempty"`

	// MaxReplicas is the highest number of nodes, and must be at least 1.
	// +kubebuilder:validation:Minimum=1
	// +required
	MaxReplicas int32 `json:"maxReplicas"`
}

// Tags are AWS tags.
//
// +kubebuilder:validation:MaxProperties=50
// +kubebuilder:validation:XValidation:rule="self.all(key, size(key) <= 128 && !key.startsWith('aws:'))",message="a key has at most 128 characters, and does not start with aws:"
type Tags map[string]TagValue

// TagValue is the value of an AWS tag.
//
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9 _.:=+@/-]*$`
type TagValue string

// UpdateConfig sets how quickly nodes are replaced.
type UpdateConfig struct {
	// RollingUpdate replaces a few nodes at a time.
	// +optional
	RollingUpdate *RollingUpdate `json:"rollingUpdate,omitempty"`
}

// RollingUpdate replaces a few nodes at a time.
//
// +kubebuilder:validation:XValidation:rule="!(string(self.maxSurge) in ['0', '0%']) || !(string(self.maxUnavailable) in ['0', '0%'])",message="maxSurge and maxUnavailable cannot both be 0"
type RollingUpdate struct {
	// MaxSurge is how many extra nodes may exist during an update, as a number or a percentage.
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^((100|[0-9]{1,2})%|[0-9]+)$`
	// +optional
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`

	// MaxUnavailable is how many nodes may be missing during an update, in the same unit as maxSurge.
	// +kubebuilder:default=0
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^((100|[0-9]{1,2})%|[0-9]+)$`
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// ROSAMachinePoolStatus reports the pool.
type ROSAMachinePoolStatus struct {
	meta.Status `json:",inline"`

	// Ready repeats initialization.provisioned, which Cluster API reads under this name.
	// +optional
	Ready bool `json:"ready,omitempty"`

	// Initialization says whether the pool has ever been ready.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// ID is the pool's ID in the service.
	// +optional
	ID string `json:"id,omitempty"`

	// Replicas is the number of nodes.
	// +optional
	Replicas int32 `json:"replicas"`

	// Version is the OpenShift version of the nodes.
	// +optional
	Version string `json:"version,omitempty"`

	// AvailableUpgrades are the versions that the pool can be upgraded to.
	// +listType=atomic
	// +optional
	AvailableUpgrades []string `json:"availableUpgrades,omitempty"`

	// FailureMessage is never set; failures are in the conditions.
	// +optional
	FailureMessage string `json:"failureMessage,omitempty"`
}
