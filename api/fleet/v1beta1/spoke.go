package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// Spoke joins one cluster to a Hub and enables add-ons on it. Its name is the cluster's name in the fleet.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')",message="metadata.name becomes a namespace: at most 63 characters, and no dots"
type Spoke struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach the cluster, and which add-ons it gets.
	// +required
	Spec SpokeSpec `json:"spec"`
	// Status reports the cluster and each of its add-ons.
	// +optional
	Status SpokeStatus `json:"status,omitzero"`
}

// SpokeSpec says how to reach a cluster, and which add-ons it gets.
type SpokeSpec struct {
	// HubRef names the Hub to join. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; delete the Spoke and create it again"
	// +required
	HubRef HubReference `json:"hubRef"`

	// ClusterName is the value of `{{CLUSTER_NAME}}`. Defaults to the Spoke's name. A FleetConfig sets it if another
	// FleetConfig has a Spoke of that name for the same cluster.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; delete the Spoke and create it again"
	// +optional
	ClusterName string `json:"clusterName,omitempty"`

	SpokeCluster     `json:",inline"`
	DeliverySettings `json:",inline"`

	// CleanupConfig says what is deleted when the spoke is removed. It applies only to Klusterlet delivery.
	// +optional
	CleanupConfig *CleanupConfig `json:"cleanupConfig,omitempty"`
}

// HubReference names a Hub.
type HubReference struct {
	LocalReference `json:",inline"`

	// Namespace is the Hub's namespace. Defaults to the Spoke's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// SpokeCluster holds the fields that a Spoke shares with an entry of a FleetConfig's spokes.
//
// +kubebuilder:validation:XValidation:rule="has(self.clusterRef) != has(self.kubeconfig)",message="give exactly one of clusterRef and kubeconfig"
type SpokeCluster struct {
	Access `json:",inline"`

	// Labels are added to the labels of the cluster that clusterRef names, and override them. Selectors match the
	// result, and the ManagedCluster gets these labels too.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Variables apply to all of this cluster's add-ons, and override the values in the add-ons' definitions.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// AddOns are the add-ons that this cluster gets, in addition to those whose clusterSelector matches it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	AddOns []SpokeAddOn `json:"addOns,omitempty"`

	// Registries replace the prefixes of container images in all of this cluster's add-ons. If several sources match an
	// image, the longest applies.
	// +listType=map
	// +listMapKey=source
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Registries []RegistryMirror `json:"registries,omitempty"`

	// NoNodes says that the cluster gets no nodes on demand. While it has none, workloads are applied and not waited
	// for, and hooks that run pods are skipped. A Cluster API Cluster with no workers does not need it.
	// +optional
	NoNodes bool `json:"noNodes,omitempty"`

	// Windows are the times at which add-ons may be installed, upgraded or removed on this cluster. If there are none,
	// any time is. Repairs and rollbacks do not wait.
	// +optional
	Windows Windows `json:"windows,omitempty"`

	SpokeKlusterletSettings `json:",inline"`
}

// Access says where a cluster's credentials are.
type Access struct {
	// ClusterRef names a Cluster API Cluster or an imported cluster in the same namespace.
	// +optional
	ClusterRef *LocalReference `json:"clusterRef,omitempty"`

	// Kubeconfig gives the cluster's credentials directly.
	// +optional
	Kubeconfig *Kubeconfig `json:"kubeconfig,omitempty"`
}

// Kubeconfig gives a cluster's credentials.
//
// +kubebuilder:validation:XValidation:rule="(has(self.inCluster) && self.inCluster) != has(self.secretReference)",message="give exactly one of inCluster: true and secretReference"
// +kubebuilder:validation:XValidation:rule="has(self.secretReference) || !has(self.context) || size(self.context) == 0",fieldPath=".context",message="has no meaning with inCluster"
type Kubeconfig struct {
	// InCluster, if true, means that the cluster is the hub itself.
	// +optional
	InCluster bool `json:"inCluster,omitempty"`

	// SecretReference names a Secret that holds a kubeconfig. The kubeconfig may not run a program or refer to a file.
	// +optional
	SecretReference *SecretReference `json:"secretReference,omitempty"`

	// Context chooses a context of the kubeconfig. Defaults to its current context.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Context string `json:"context,omitempty"`
}

// SecretReference names a key of a Secret.
type SecretReference struct {
	LocalReference `json:",inline"`

	// Namespace is the Secret's namespace. Defaults to this object's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// KubeconfigKey is the key that holds the kubeconfig. Defaults to `kubeconfig`.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	KubeconfigKey string `json:"kubeconfigKey,omitempty"`
}

// SpokeStatus reports a cluster and each of its add-ons.
type SpokeStatus struct {
	meta.Status `json:",inline"`

	// Phase is Joining, Running, Unhealthy or Deleting.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Server is the address of the cluster's API server.
	// +optional
	Server string `json:"server,omitempty"`

	// Version is the cluster's Kubernetes version.
	// +optional
	Version string `json:"version,omitempty"`

	// Connection is the result of the last attempt to reach the cluster.
	// +optional
	Connection *Connection `json:"connection,omitempty"`

	// ClusterLabels are the labels that the Cluster or the imported cluster had when it was last seen.
	// +optional
	ClusterLabels map[string]string `json:"clusterLabels,omitempty"`

	// Joined identifies the cluster that holds this Spoke's add-ons.
	// +optional
	Joined *JoinedCluster `json:"joined,omitempty"`

	// Host identifies the cluster that runs this Spoke's agent, in the klusterlet mode Hosted.
	// +optional
	Host *JoinedCluster `json:"host,omitempty"`

	// AddOns reports each add-on that the cluster should have, or that is still being removed.
	// +listType=atomic
	// +optional
	AddOns []SpokeAddOnStatus `json:"addOns,omitempty"`
}

// Connection says whether a cluster can be reached.
type Connection struct {
	// State is Reachable, Unreachable, or Absent for a cluster that does not exist.
	State ConnectionState `json:"state"`

	// Message says why the cluster cannot be reached.
	// +optional
	Message string `json:"message,omitempty"`

	// RunsPods is true if the cluster has nodes, or gets them on demand.
	// +optional
	RunsPods bool `json:"runsPods,omitempty"`
}

// ConnectionState is the state of a Connection.
type ConnectionState string

// The states of a Connection.
const (
	ConnectionReachable   ConnectionState = "Reachable"
	ConnectionUnreachable ConnectionState = "Unreachable"
	ConnectionAbsent      ConnectionState = "Absent"
)

// JoinedCluster identifies a cluster, and the credentials that last reached it.
type JoinedCluster struct {
	// ID is the UID of the cluster's kube-system namespace.
	ID string `json:"id"`

	// Cluster is the Cluster API Cluster whose kubeconfig was used, if any.
	// +optional
	Cluster string `json:"cluster,omitempty"`

	Access `json:",inline"`
}

// SpokeList is a list of Spokes.
//
// +kubebuilder:object:root=true
type SpokeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Spoke `json:"items"`
}
