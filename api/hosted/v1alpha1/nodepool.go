package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway-fleet/slipway/api/meta"
)

// NodePool is a group of identical workers of a HostedCluster. An edit of the workers' image, size, labels or taints
// replaces them, a few at a time.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Wanted",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 50",message="metadata.name may have at most 50 characters"
type NodePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state of the pool.
	Spec NodePoolSpec `json:"spec"`
	// Status reports the pool.
	// +optional
	Status NodePoolStatus `json:"status,omitzero"`
}

// NodePoolList is a list of NodePools.
//
// +kubebuilder:object:root=true
type NodePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []NodePool `json:"items"`
}

// NodePoolSpec is the desired state of the pool.
//
// +kubebuilder:validation:XValidation:rule="!has(self.arch) || self.platform.type != 'PowerVS' || self.arch == 'ppc64le'",fieldPath=".arch",message="must be ppc64le on PowerVS"
// +kubebuilder:validation:XValidation:rule="self.platform.type != 'None' || !has(self.management) && !has(self.nodeDrainTimeoutSeconds)",fieldPath=".management",message="this and nodeDrainTimeoutSeconds have no effect on the platform None, which has no machines"
// +kubebuilder:validation:XValidation:rule="self.platform.type != 'None' || !has(self.version) && !has(self.autoScaling)",fieldPath=".version",message="this and autoScaling have no effect on the platform None, which has no machines"
// +kubebuilder:validation:XValidation:rule="!has(self.autoScaling) || self.replicas == 1",fieldPath=".replicas",message="give either this or autoScaling"
type NodePoolSpec struct {
	// ClusterName names a HostedCluster in the same namespace. Example: `power`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	ClusterName string `json:"clusterName"`

	// Replicas is the number of workers. Example: `2`.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +kubebuilder:default=1
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// AutoScaling lets a cluster autoscaler choose the number of workers. Use it in place of replicas.
	// +optional
	AutoScaling *AutoScaling `json:"autoScaling,omitempty"`

	// Version is the version of the kubelet in the workers' image. Change the two together. If unset, it is the control
	// plane's version at the time when the workers are replaced. Example: `v1.36.3`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^v1\.[0-9]+\.[0-9]+$`
	// +optional
	Version string `json:"version,omitempty"`

	// Arch is the workers' architecture. PowerVS has only `ppc64le`.
	// +kubebuilder:validation:Enum=amd64;arm64;ppc64le;s390x
	// +optional
	Arch string `json:"arch,omitempty"`

	// Platform describes the workers' machines.
	Platform NodePoolPlatform `json:"platform"`

	// NodeLabels are put on each Node. Example: `{tier: web}`.
	// +kubebuilder:validation:MaxProperties=50
	// +kubebuilder:validation:XValidation:rule="self.all(key, !format.qualifiedName().validate(key).hasValue())",message="a key is not the name of a label"
	// +kubebuilder:validation:XValidation:rule="self.all(key, !key.matches('(^|[.])(kubernetes|k8s)[.]io/') || key.matches('(^|[.])node[.]kubernetes[.]io/'))",message="of Kubernetes' own labels, a kubelet may set only those under node.kubernetes.io"
	// +optional
	NodeLabels map[string]LabelValue `json:"nodeLabels,omitempty"`

	// Taints are put on each Node. Example: `[{key: only, value: web, effect: NoSchedule}]`.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	// +optional
	Taints []Taint `json:"taints,omitempty"`

	// Management says how workers are replaced.
	// +optional
	Management Management `json:"management,omitzero"`

	// NodeDrainTimeoutSeconds limits how long draining a worker may take. If unset, there is no limit. Example: `600`.
	// +kubebuilder:validation:Minimum=1
	// +optional
	NodeDrainTimeoutSeconds *int32 `json:"nodeDrainTimeoutSeconds,omitempty"`
}

// AutoScaling bounds the number of workers.
//
// +kubebuilder:validation:XValidation:rule="self.min <= self.max",fieldPath=".min",message="may not be above max"
type AutoScaling struct {
	// Min is the lowest number of workers, and may be 0. Example: `1`.
	// +kubebuilder:validation:Minimum=0
	Min int32 `json:"min"`

	// Max is the highest number of workers. Example: `5`.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Max int32 `json:"max"`
}

// LabelValue is the value of a label or a taint.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$`
type LabelValue string

// Taint keeps pods off a Node.
type Taint struct {
	// Key is the taint's key. Example: `only`.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="!format.qualifiedName().validate(self).hasValue()",message="is not the key of a taint"
	Key string `json:"key"`

	// Value is the taint's value. Example: `web`.
	// +optional
	Value LabelValue `json:"value,omitempty"`

	// Effect is the taint's effect on pods. Example: `NoSchedule`.
	// +kubebuilder:validation:Enum=NoSchedule;PreferNoSchedule;NoExecute
	Effect corev1.TaintEffect `json:"effect"`
}

// Management says how workers are replaced.
type Management struct {
	// AutoRepair, if true, replaces a worker whose Node is gone, has not been ready for 8 minutes, or has not joined
	// within 30 minutes. No worker is replaced while more than two are unhealthy.
	// +optional
	AutoRepair bool `json:"autoRepair,omitempty"`

	// MaxSurge is how many extra workers may exist during a replacement, such as `1` or `25%`. Defaults to 1.
	// +optional
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`

	// MaxUnavailable is how many workers may be missing during a replacement, such as `0` or `25%`. Defaults to 0.
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// NodePoolPlatform describes the machines of a pool.
//
// +kubebuilder:validation:XValidation:rule="has(self.powervs) == (self.type == 'PowerVS')",fieldPath=".powervs",message="goes with the type PowerVS, and with no other"
type NodePoolPlatform struct {
	// Type must match the cluster's platform, such as `PowerVS`. With None, a simulation gives the pool simulated
	// nodes.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	Type PlatformType `json:"type"`

	// PowerVS describes the VMs.
	// +optional
	PowerVS *PowerVSWorkers `json:"powervs,omitempty"`
}

// PowerVSWorkers describes a pool's VMs. It has HyperShift's field names, plus imageImport and sshKey.
//
// +kubebuilder:validation:XValidation:rule="has(self.image) != has(self.imageImport)",fieldPath=".image",message="give either this or imageImport"
// +kubebuilder:validation:XValidation:rule="has(self.imageImport) || !has(self.storageType) && !has(self.imageDeletePolicy)",fieldPath=".storageType",message="this and imageDeletePolicy have no effect without imageImport"
// +kubebuilder:validation:XValidation:rule="!has(self.processors) || self.processorType != 'dedicated' || string(self.processors).matches('^[0-9]+([.]0+)?$')",fieldPath=".processors",message="must be a whole number for dedicated"
type PowerVSWorkers struct {
	// SystemType is a type of host that the zone offers. Defaults to the first of s1022, s1122 and s922 that the zone
	// offers.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^[a-z][0-9]+$`
	// +optional
	SystemType string `json:"systemType,omitempty"`

	// ProcessorType says how cores are shared. Example: `shared`.
	// +kubebuilder:validation:Enum=dedicated;shared;capped
	// +kubebuilder:default=shared
	// +optional
	ProcessorType string `json:"processorType,omitempty"`

	// Processors is the number of cores. Put a fraction in quotes. Defaults to `"0.5"`, or to 1 for dedicated cores.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 : self.matches('^[0-9]{1,3}([.][0-9]{1,4})?$') && double(self) >= 0.25",message="must be a number of at least 0.25"
	// +optional
	Processors *intstr.IntOrString `json:"processors,omitempty"`

	// MemoryGiB is each worker's memory. Example: `32`.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:default=32
	// +optional
	MemoryGiB int32 `json:"memoryGiB,omitempty"`

	// Image is an existing image in the workspace. It must contain cloud-init, and the kubeadm and kubelet of the
	// pool's version. Example: `{name: node}`.
	// +optional
	Image *PowerVSReference `json:"image,omitempty"`

	// ImageImport imports the workers' image from a bucket. Use it in place of image.
	// +optional
	ImageImport *ImageImport `json:"imageImport,omitempty"`

	// StorageType is the storage tier of an imported image. Defaults to `tier1`.
	// +kubebuilder:validation:Enum=tier0;tier1;tier3
	// +optional
	StorageType string `json:"storageType,omitempty"`

	// ImageDeletePolicy says what happens to an imported image when no pool uses it any more. Defaults to `delete`.
	// +kubebuilder:validation:Enum=delete;retain
	// +optional
	ImageDeletePolicy string `json:"imageDeletePolicy,omitempty"`

	// SSHKey names an SSH key in the account. Example: `admin`.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	SSHKey string `json:"sshKey,omitempty"`
}

// ImageImport is an image file in a public Cloud Object Storage bucket.
type ImageImport struct {
	// Bucket is the bucket's name. Example: `my-public-images`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Bucket string `json:"bucket"`

	// Object is the name of the image file. Example: `node.ova.gz`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Object string `json:"object"`

	// Region is the bucket's region. Example: `us-south`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	Region string `json:"region"`
}

// NodePoolStatus reports a pool.
type NodePoolStatus struct {
	meta.Status `json:",inline"`

	// Replicas is the number of workers, whatever their state.
	// +optional
	Replicas int32 `json:"replicas"`

	// ReadyReplicas is the number of workers whose Nodes are ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Version is that of the oldest kubelet among the workers, as of when they were last all ready.
	// +optional
	Version string `json:"version,omitempty"`
}
