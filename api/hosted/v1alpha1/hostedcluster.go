package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// HostedCluster is a cluster whose control plane the hub runs. It runs upstream Kubernetes, not OpenShift. Slipway
// creates a HostedControlPlane for it, and a Cluster API Cluster with the same name, namespace and labels.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Platform",type=string,JSONPath=`.spec.platform.type`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name may have at most 63 characters"
type HostedCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state of the cluster.
	// +required
	Spec HostedClusterSpec `json:"spec"`
	// Status reports the cluster.
	// +optional
	Status HostedClusterStatus `json:"status,omitzero"`
}

// HostedClusterSpec is the desired state of the cluster.
//
// +kubebuilder:validation:XValidation:rule="has(self.dns) == (self.platform.type == 'PowerVS')",fieldPath=".dns",message="is required on the platform PowerVS, and has no effect on None"
// +kubebuilder:validation:XValidation:rule="!has(self.ingress) || self.platform.type == 'PowerVS'",fieldPath=".ingress",message="needs the platform PowerVS"
// +kubebuilder:validation:XValidation:rule="self.?controlPlane.?replicas.orValue(1) == oldSelf.?controlPlane.?replicas.orValue(1)",fieldPath=".controlPlane",message="its replicas cannot change"
// +kubebuilder:validation:XValidation:rule="self.?controlPlane.?storage.hasValue() == oldSelf.?controlPlane.?storage.hasValue()",fieldPath=".controlPlane",message="its storage cannot change"
type HostedClusterSpec struct {
	// Platform says where the cluster's workers run.
	// +required
	Platform Platform `json:"platform"`

	// DNS configures the cluster's DNS names. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	DNS *DNS `json:"dns,omitempty"`

	// Ingress makes Slipway publish `*.apps.<baseDomainPrefix>.<baseDomain>`. If unset, publishing that record is left
	// to an ingress operator.
	// +optional
	Ingress *Ingress `json:"ingress,omitempty"`

	// Version is the Kubernetes version, such as v1.36.3. The embedded hub runs only the version that `slipway version`
	// prints, and a cluster with no version follows the binary. A management cluster runs any version from v1.34 on,
	// and upgrades by one minor version at a time. There, a cluster with no version keeps the version that it was
	// created with.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^v[0-9]+\.[0-9]+\.[0-9]+$`
	// +optional
	Version string `json:"version,omitempty"`

	// ControlPlane configures the control plane's workloads in a management cluster. The embedded hub refuses it.
	// +optional
	ControlPlane Workloads `json:"controlPlane,omitzero"`
}

// PlatformType names a place where workers run.
//
// +kubebuilder:validation:Enum=None;PowerVS
type PlatformType string

// The platforms.
const (
	// PlatformNone is a control plane with no machines.
	PlatformNone    PlatformType = "None"
	PlatformPowerVS PlatformType = "PowerVS"
)

// Platform says where a cluster's workers run.
//
// +kubebuilder:validation:XValidation:rule="has(self.powervs) == (self.type == 'PowerVS')",fieldPath=".powervs",message="goes with the type PowerVS, and with no other"
type Platform struct {
	// Type is None for a control plane with no machines, or PowerVS for a cluster whose NodePools are VMs.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +required
	Type PlatformType `json:"type"`

	// PowerVS names the IBM Cloud resources that the cluster uses, or has Slipway build them.
	// +optional
	PowerVS *PowerVSPlatform `json:"powervs,omitempty"`
}

// HostedClusterStatus reports a cluster.
type HostedClusterStatus struct {
	meta.Status `json:",inline"`

	// Version is the Kubernetes version that the control plane runs.
	// +optional
	Version string `json:"version,omitempty"`

	// LastSnapshot names the latest snapshot of etcd that was saved.
	// +optional
	LastSnapshot string `json:"lastSnapshot,omitempty"`

	// ControlPlaneEndpoint is where the API server listens.
	// +optional
	ControlPlaneEndpoint Endpoint `json:"controlPlaneEndpoint,omitzero"`

	// Infrastructure reports what createInfra has built, once that is complete.
	// +optional
	Infrastructure InfrastructureStatus `json:"infrastructure,omitzero"`

	// DNS reports the cluster's DNS zone and wildcard record.
	// +optional
	DNS DNSStatus `json:"dns,omitzero"`
}

// HostedClusterList is a list of HostedClusters.
//
// +kubebuilder:object:root=true
type HostedClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HostedCluster `json:"items"`
}
