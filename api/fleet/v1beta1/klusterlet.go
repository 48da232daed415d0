package v1beta1

import "k8s.io/apimachinery/pkg/runtime"

// The fields in this file configure Open Cluster Management's own operators and agents. Direct delivery runs none of
// those, and accepts each of these fields only with its default value.

// HubKlusterletSettings are the settings of a hub that apply only to Klusterlet delivery.
type HubKlusterletSettings struct {
	// APIServer is the URL at which agents reach the hub. Defaults to the URL in `kube-public/cluster-info`.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(https://[^\s/]+(/\S*)?)?$`
	// +optional
	APIServer string `json:"apiServer,omitempty"`

	// CA holds the CA certificates, in PEM, that agents trust for the hub's URL. Defaults to the CAs that the manager
	// trusts.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:Pattern=`^$|-----BEGIN CERTIFICATE-----`
	// +optional
	CA string `json:"ca,omitempty"`

	// CreateNamespace, if false, makes Slipway use an existing namespace `open-cluster-management`.
	// +optional
	CreateNamespace *bool `json:"createNamespace,omitempty"`

	// Force takes over a cluster manager that Slipway did not install. The cluster manager then follows clusterManager,
	// and is deleted with the Hub.
	// +optional
	Force bool `json:"force,omitempty"`

	// ClusterManager configures the cluster manager that Slipway installs. Setting it selects Klusterlet delivery,
	// unless delivery is Direct.
	// +optional
	ClusterManager *ClusterManager `json:"clusterManager,omitempty"`

	// Singleton is not supported, and must not be set.
	// +kubebuilder:validation:XValidation:rule="false",message="is not supported"
	// +optional
	Singleton *SingletonControlPlane `json:"singleton,omitempty"`
}

// ClusterManager configures Open Cluster Management's hub.
type ClusterManager struct {
	// FeatureGates is a list such as `ManifestWorkReplicaSet=true,DefaultClusterSet=false`.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	FeatureGates string `json:"featureGates,omitempty"`

	// PurgeOperator, if false, leaves the operator installed when the Hub is deleted.
	// +optional
	PurgeOperator *bool `json:"purgeOperator,omitempty"`

	// Resources sets the CPU and memory of the cluster manager's pods.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// Source says where the cluster manager's images come from.
	// +optional
	Source *ImageSource `json:"source,omitempty"`

	// UseBootstrapToken is not supported, and must be false.
	// +kubebuilder:validation:XValidation:rule="!self",message="is not supported, since such a token never expires; each spoke gets a short-lived one of its own"
	// +optional
	UseBootstrapToken bool `json:"useBootstrapToken,omitempty"`
}

// SingletonControlPlane configures the multicluster-controlplane chart.
type SingletonControlPlane struct {
	// Name is the release's name.
	// +optional
	Name string `json:"name,omitempty"`

	// Helm holds the chart's values.
	// +optional
	Helm *runtime.RawExtension `json:"helm,omitempty"`
}

// HubAddOn is one of Open Cluster Management's own add-ons, whose controllers run on the hub.
//
// +kubebuilder:validation:XValidation:rule="self.name != 'argocd' || !has(self.installNamespace) || self.installNamespace.matches('^(argocd)?$')",fieldPath=".installNamespace",message="must be argocd for this add-on"
type HubAddOn struct {
	// Name is `argocd` or `governance-policy-framework`.
	// +kubebuilder:validation:Enum=argocd;governance-policy-framework
	// +required
	Name string `json:"name"`

	// InstallNamespace is where the controllers run. Defaults to `argocd` for argocd, and to `open-cluster-management`
	// otherwise.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	// +optional
	InstallNamespace string `json:"installNamespace,omitempty"`

	// CreateNamespace creates the install namespace.
	// +optional
	CreateNamespace bool `json:"createNamespace,omitempty"`

	// Source replaces the Git repository that the add-on is fetched from, for example with a mirror.
	// +optional
	Source *HubAddOnSource `json:"source,omitempty"`
}

// HubAddOnSource is a copy of a hub add-on's Git repository.
type HubAddOnSource struct {
	// URL is the repository's address, for HTTPS or SSH.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +required
	URL string `json:"url"`

	// Commit replaces the commit that this release of Slipway has pinned.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{40}$`
	// +optional
	Commit string `json:"commit,omitempty"`

	// SecretRef names a Secret in this object's namespace, with the same keys as for an add-on from Git.
	// +optional
	SecretRef *LocalReference `json:"secretRef,omitempty"`
}

// DriverAWSIRSA is the registration driver for a hub on EKS.
const DriverAWSIRSA = "awsirsa"

// RegistrationAuth says how agents authenticate to the hub.
//
// +kubebuilder:validation:XValidation:rule="(self.?driver.orValue('csr') == 'awsirsa') == (has(self.hubClusterARN) && size(self.hubClusterARN) > 0)",fieldPath=".hubClusterARN",message="and the driver awsirsa go together"
// +kubebuilder:validation:XValidation:rule="self.?driver.orValue('csr') == 'awsirsa' || size(self.?autoApprovedARNPatterns.orValue([])) == 0",fieldPath=".autoApprovedARNPatterns",message="needs the driver awsirsa"
type RegistrationAuth struct {
	// Driver is `csr`, the default, for client certificates. With `awsirsa`, agents on EKS log in with IAM roles.
	// +kubebuilder:validation:Enum=csr;awsirsa
	// +optional
	Driver string `json:"driver,omitempty"`

	// HubClusterARN is the ARN of the hub's EKS cluster.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^(arn:aws:eks:[a-z0-9-]+:\d{12}:cluster/[a-zA-Z0-9-]+)?$`
	// +optional
	HubClusterARN string `json:"hubClusterARN,omitempty"`

	// AutoApprovedARNPatterns are regular expressions for the ARNs of clusters that may join without being a spoke.
	// They need the cluster manager's feature gate ManagedClusterAutoApproval.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	AutoApprovedARNPatterns []string `json:"autoApprovedARNPatterns,omitempty"`
}

// SpokeKlusterletSettings are the settings of a spoke that apply only to Klusterlet delivery.
type SpokeKlusterletSettings struct {
	// CreateNamespace, if false, makes Slipway use an existing namespace `open-cluster-management`.
	// +optional
	CreateNamespace *bool `json:"createNamespace,omitempty"`

	// SyncLabels puts the spoke's labels on the agent's objects.
	// +optional
	SyncLabels bool `json:"syncLabels,omitempty"`

	// CA overrides the hub's `ca` for this spoke.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:Pattern=`^$|-----BEGIN CERTIFICATE-----`
	// +optional
	CA string `json:"ca,omitempty"`

	// ProxyCA holds the proxy's CA certificates, in PEM.
	// +kubebuilder:validation:MaxLength=65536
	// +kubebuilder:validation:Pattern=`^$|-----BEGIN CERTIFICATE-----`
	// +optional
	ProxyCA string `json:"proxyCa,omitempty"`

	// ProxyURL is a proxy through which the agent reaches the hub.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^((https?|socks5)://\S+)?$`
	// +optional
	ProxyURL string `json:"proxyUrl,omitempty"`

	// ClusterARN is the ARN of the spoke's EKS cluster, for the driver awsirsa. It cannot change.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^(arn:aws:eks:[a-z0-9-]+:\d{12}:cluster/[a-zA-Z0-9-]+)?$`
	// +optional
	ClusterARN string `json:"clusterARN,omitempty"`

	// Klusterlet configures the agent that Slipway installs.
	// +optional
	Klusterlet *Klusterlet `json:"klusterlet,omitempty"`
}

// Klusterlet configures Open Cluster Management's agent.
//
// +kubebuilder:validation:XValidation:rule="(has(self.mode) && self.mode == 'Hosted') == (has(self.managedClusterKubeconfig) && has(self.managedClusterKubeconfig.secretReference))",fieldPath=".mode",message="Hosted and managedClusterKubeconfig.secretReference go together"
// +kubebuilder:validation:XValidation:rule="has(self.mode) && self.mode == 'Hosted' || !self.?forceInternalEndpointLookupManaged.orValue(false)",fieldPath=".forceInternalEndpointLookupManaged",message="has no effect unless mode is Hosted"
type Klusterlet struct {
	// Annotations are put on the ManagedCluster, with the prefix `agent.open-cluster-management.io/`.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// FeatureGates is a list such as `ClusterClaim=false,RawFeedbackJsonString=true`.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	FeatureGates string `json:"featureGates,omitempty"`

	// Mode is Default or Hosted, and cannot change. With Hosted, the spoke's clusterRef or kubeconfig names the cluster
	// that runs the agent, and managedClusterKubeconfig names the cluster that joins.
	// +kubebuilder:validation:Enum=Default;Hosted
	// +optional
	Mode string `json:"mode,omitempty"`

	// Singleton runs the two agents as one Deployment.
	// +optional
	Singleton bool `json:"singleton,omitempty"`

	// PurgeOperator, if false, leaves the operator installed when the spoke is removed.
	// +optional
	PurgeOperator *bool `json:"purgeOperator,omitempty"`

	// ForceInternalEndpointLookup makes this agent reach the hub at the URL in `kube-public/cluster-info`, even if
	// `apiServer` is set.
	// +optional
	ForceInternalEndpointLookup bool `json:"forceInternalEndpointLookup,omitempty"`

	// ForceInternalEndpointLookupManaged makes a hosted agent reach its managed cluster at the URL in that cluster's
	// `kube-public/cluster-info`.
	// +optional
	ForceInternalEndpointLookupManaged bool `json:"forceInternalEndpointLookupManaged,omitempty"`

	// ManagedClusterKubeconfig gives the credentials of the cluster that joins in the mode Hosted. Slipway copies them
	// to the cluster that runs the agent.
	// +optional
	ManagedClusterKubeconfig *ManagedKubeconfig `json:"managedClusterKubeconfig,omitempty"`

	// Resources sets the CPU and memory of the agent's pods.
	// +optional
	Resources *Resources `json:"resources,omitempty"`

	// Source says where the agent's images come from. Defaults to the cluster manager's source.
	// +optional
	Source *ImageSource `json:"source,omitempty"`

	// Values are values of Open Cluster Management's klusterlet chart. They override valuesFrom, and both override the
	// klusterlet's other fields.
	// +optional
	Values *runtime.RawExtension `json:"values,omitempty"`

	// ValuesFrom names a key of a ConfigMap in the same namespace that holds values of the klusterlet chart.
	// +optional
	ValuesFrom *ConfigMapKey `json:"valuesFrom,omitempty"`
}

// ManagedKubeconfig gives the credentials of a cluster whose agent runs on another cluster. It may be empty.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretReference) || !has(self.context) || size(self.context) == 0",fieldPath=".context",message="has no meaning without secretReference"
type ManagedKubeconfig struct {
	// InCluster is not supported, and must be false.
	// +kubebuilder:validation:XValidation:rule="!self",message="would hand the manager's own credentials to another cluster; use secretReference"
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

// ConfigMapKey names a key of a ConfigMap.
type ConfigMapKey struct {
	LocalReference `json:",inline"`

	// Key is the key in the ConfigMap's data.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Key string `json:"key"`
}

// Resources sets the CPU and memory of an operator's or an agent's pods.
//
// +kubebuilder:validation:XValidation:rule="self.?qosClass.orValue(\"\") != 'BestEffort' || !has(self.limits) && !has(self.requests)",fieldPath=".qosClass",message="BestEffort goes with neither limits nor requests"
type Resources struct {
	// Limits are the pods' limits.
	// +optional
	Limits *ResourceValues `json:"limits,omitempty"`

	// Requests are the pods' requests.
	// +optional
	Requests *ResourceValues `json:"requests,omitempty"`

	// QOSClass is Default, BestEffort or ResourceRequirement. Setting limits or requests implies ResourceRequirement.
	// +kubebuilder:validation:Enum=Default;BestEffort;ResourceRequirement
	// +optional
	QOSClass string `json:"qosClass,omitempty"`
}

// ResourceValues are amounts of CPU and memory.
type ResourceValues struct {
	// CPU is an amount such as `500m`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$`
	// +optional
	CPU string `json:"cpu,omitempty"`

	// Memory is an amount such as `256Mi`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$`
	// +optional
	Memory string `json:"memory,omitempty"`
}

// ImageSource says where Open Cluster Management's images come from.
type ImageSource struct {
	// BundleVersion is a release of Open Cluster Management from 1.0 on, `latest`, or `default`, which is v1.3.1.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^(default|latest|v?[1-9][0-9]*\.[0-9]+\.[0-9]+(-[-.a-z0-9]+)?)$`
	// +optional
	BundleVersion string `json:"bundleVersion,omitempty"`

	// Registry is the registry with the images. Defaults to `quay.io/open-cluster-management`.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-zA-Z0-9._:/]*[a-z0-9])?$`
	// +optional
	Registry string `json:"registry,omitempty"`
}

// CleanupConfig says what is deleted when a spoke with a klusterlet is removed.
type CleanupConfig struct {
	// PurgeKlusterletOperator, if false, leaves the operator installed.
	// +optional
	PurgeKlusterletOperator *bool `json:"purgeKlusterletOperator,omitempty"`

	// PurgeAgentNamespace is not supported, and must be false.
	// +kubebuilder:validation:XValidation:rule="!self",message="is not supported; Slipway runs no agent of its own, and the klusterlet's namespace always goes with it"
	// +optional
	PurgeAgentNamespace bool `json:"purgeAgentNamespace,omitempty"`

	// PurgeKubeconfigSecret is not supported, and must be false.
	// +kubebuilder:validation:XValidation:rule="!self",message="is not supported, since the hub needs the Secret for as long as there is a Spoke"
	// +optional
	PurgeKubeconfigSecret bool `json:"purgeKubeconfigSecret,omitempty"`

	// ForceClusterDrain deletes the ManifestWorks that others created for the cluster. Without it, those ManifestWorks
	// block the spoke's removal.
	// +optional
	ForceClusterDrain bool `json:"forceClusterDrain,omitempty"`
}
