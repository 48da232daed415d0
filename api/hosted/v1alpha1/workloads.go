package v1alpha1

// Workloads configures a control plane that runs in a management cluster.
type Workloads struct {
	// Replicas is the number of replicas of each component, including etcd: 1 or 3. Defaults to 1, and cannot change.
	// +kubebuilder:validation:Enum=1;3
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// Service says how the API server is reached.
	// +optional
	Service PublishedService `json:"service,omitzero"`

	// Storage is the volume of each etcd member. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	Storage Storage `json:"storage,omitzero"`

	// Snapshots saves etcd's data in a bucket on a schedule, and restores it.
	// +optional
	Snapshots *Snapshots `json:"snapshots,omitempty"`
}

// SnapshotToRestore returns snapshots.restore, or "".
func (w Workloads) SnapshotToRestore() string {
	if w.Snapshots == nil {
		return ""
	}
	return w.Snapshots.Restore
}

// PublishedService is the Service that exposes an API server. Its address must not change once workers use it.
//
// +kubebuilder:validation:XValidation:rule="self.?type.orValue(\"\") != 'NodePort' || has(self.address)",fieldPath=".address",message="is required with the type NodePort"
type PublishedService struct {
	// Type is LoadBalancer, which is the default, or NodePort.
	// +kubebuilder:validation:Enum=LoadBalancer;NodePort
	// +optional
	Type string `json:"type,omitempty"`

	// Address is the host name or IP address of the nodes or of the load balancer. Defaults to the load balancer's own
	// address.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|[0-9a-f:]+)$`
	// +optional
	Address string `json:"address,omitempty"`

	// Annotations are put on the Service, for the controller of its load balancer.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Storage is a persistent volume.
type Storage struct {
	// ClassName names a StorageClass. Defaults to the management cluster's default class.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ClassName string `json:"className,omitempty"`

	// Size is an amount such as `20Gi`. Defaults to `8Gi`.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]*[GT]i?$`
	// +optional
	Size string `json:"size,omitempty"`
}

// CloudController configures IBM's cloud controller manager. A HostedCluster on PowerVS sets it.
type CloudController struct {
	// Provider holds the lines of the section `[provider]` of the cloud controller manager's configuration, except for
	// the path of the API key.
	// +kubebuilder:validation:MaxLength=4096
	Provider string `json:"provider"`

	// Credentials names the Secret with the cloud controller manager's API key.
	Credentials SecretReference `json:"credentials"`
}
