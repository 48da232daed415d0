package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// HostedControlPlane is a Cluster API control plane: an etcd, an API server and a controller manager, with CAs of their
// own. A Cluster with no machines may also name it as its infrastructure.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway;cluster-api
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels['cluster\.x-k8s\.io/cluster-name']`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type HostedControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state of the control plane.
	// +optional
	Spec HostedControlPlaneSpec `json:"spec"`
	// Status reports the control plane, in the form that Cluster API's v1beta2 contract requires.
	// +optional
	Status HostedControlPlaneStatus `json:"status,omitzero"`
}

// HostedControlPlaneSpec is the desired state of the control plane.
//
// +kubebuilder:validation:XValidation:rule="self.?workloads.?replicas.orValue(1) == oldSelf.?workloads.?replicas.orValue(1)",fieldPath=".workloads",message="its replicas cannot change"
// +kubebuilder:validation:XValidation:rule="self.?workloads.?storage.hasValue() == oldSelf.?workloads.?storage.hasValue()",fieldPath=".workloads",message="its storage cannot change"
type HostedControlPlaneSpec struct {
	// Version is the Kubernetes version, such as v1.36.3. If unset, it follows the binary in the embedded hub, and is
	// chosen once at creation in a management cluster.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^v[0-9]+\.[0-9]+\.[0-9]+$`
	// +optional
	Version string `json:"version,omitempty"`

	// Workers adds a scheduler, CoreDNS, kube-proxy, and everything that a worker needs to join with kubeadm.
	// +optional
	Workers bool `json:"workers,omitempty"`

	// Workloads configures the control plane's workloads in a management cluster. The embedded hub refuses it.
	// +optional
	Workloads Workloads `json:"workloads,omitzero"`

	// CloudController adds IBM's cloud controller manager, in a management cluster.
	// +optional
	CloudController *CloudController `json:"cloudController,omitempty"`

	// ControlPlaneEndpoint is where the API server listens. The controller sets it, and refuses any other value.
	// +optional
	ControlPlaneEndpoint Endpoint `json:"controlPlaneEndpoint,omitzero"`
}

// Endpoint is the address of an API server.
type Endpoint struct {
	// Host is a name or an IP address.
	// +kubebuilder:validation:MaxLength=512
	Host string `json:"host"`
	// Port is a TCP port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`
}

// HostedControlPlaneStatus reports a control plane.
type HostedControlPlaneStatus struct {
	meta.Status `json:",inline"`

	// Version is the Kubernetes version that the control plane runs.
	// +optional
	Version string `json:"version,omitempty"`

	// LastSnapshot names the latest snapshot of etcd that was saved.
	// +optional
	LastSnapshot string `json:"lastSnapshot,omitempty"`

	// Initialization reports whether the control plane has ever been usable.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// ExternalManagedControlPlane tells Cluster API that the control plane has no Nodes.
	// +optional
	ExternalManagedControlPlane bool `json:"externalManagedControlPlane,omitempty"`
}

// Initialization reports whether a control plane has ever been usable.
type Initialization struct {
	// ControlPlaneInitialized becomes true once the API server has served requests.
	// +optional
	ControlPlaneInitialized bool `json:"controlPlaneInitialized,omitempty"`
	// Provisioned has the same value, for a Cluster that names this object as its infrastructure.
	// +optional
	Provisioned bool `json:"provisioned,omitempty"`
}

// HostedControlPlaneList is a list of HostedControlPlanes.
//
// +kubebuilder:object:root=true
type HostedControlPlaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HostedControlPlane `json:"items"`
}
