package v1alpha1

// PowerVSPlatform names the IBM Cloud resources that a cluster uses, with HyperShift's field names. Only the names of
// the Secrets, and the fields of createInfra, can change.
//
// +kubebuilder:validation:XValidation:rule="!has(self.region) || self.zone.startsWith(self.region) && self.zone.substring(size(self.region)).matches('^-?[0-9]*$')",fieldPath=".zone",message="is not in the region"
// +kubebuilder:validation:XValidation:rule="!has(self.cisInstanceCRN) || !has(self.accountID) || self.cisInstanceCRN.contains(':a/' + self.accountID + ':')",fieldPath=".cisInstanceCRN",message="does not belong to accountID"
// +kubebuilder:validation:XValidation:rule="has(self.cisInstanceCRN) ? has(oldSelf.cisInstanceCRN) && self.cisInstanceCRN == oldSelf.cisInstanceCRN : !has(oldSelf.cisInstanceCRN)",fieldPath=".cisInstanceCRN",message="cannot change"
// +kubebuilder:validation:XValidation:rule="!has(self.ingressOperatorCloudCreds) || !has(self.kubeCloudControllerCreds) || !has(self.nodePoolManagementCreds) || self.ingressOperatorCloudCreds.name != self.kubeCloudControllerCreds.name && self.ingressOperatorCloudCreds.name != self.nodePoolManagementCreds.name",fieldPath=".ingressOperatorCloudCreds",message="must be a Secret of its own, since the cluster's administrators can read it"
// +kubebuilder:validation:XValidation:rule="has(self.accountID) != has(self.createInfra)",fieldPath=".accountID",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.region) != has(self.createInfra)",fieldPath=".region",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.serviceInstanceID) != has(self.createInfra)",fieldPath=".serviceInstanceID",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.subnet) != has(self.createInfra)",fieldPath=".subnet",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.vpc) != has(self.createInfra)",fieldPath=".vpc",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.kubeCloudControllerCreds) != has(self.createInfra)",fieldPath=".kubeCloudControllerCreds",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.nodePoolManagementCreds) != has(self.createInfra)",fieldPath=".nodePoolManagementCreds",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="has(self.ingressOperatorCloudCreds) != has(self.createInfra)",fieldPath=".ingressOperatorCloudCreds",message="is required without createInfra, and not allowed with it"
// +kubebuilder:validation:XValidation:rule="!has(self.storageOperatorCloudCreds) || !has(self.createInfra)",fieldPath=".storageOperatorCloudCreds",message="is not allowed with createInfra"
// +kubebuilder:validation:XValidation:rule="!has(self.imageRegistryOperatorCloudCreds) || !has(self.createInfra)",fieldPath=".imageRegistryOperatorCloudCreds",message="is not allowed with createInfra"
// +kubebuilder:validation:XValidation:rule="has(self.createInfra) == has(oldSelf.createInfra)",fieldPath=".createInfra",message="cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="!has(self.createInfra) || self.zone.matches('^(dal|wdc|tor|mon|sao|lon|mad|syd|tok|osa|che|in-mum|eu-de|us-south|us-east)')",fieldPath=".zone",message="is not a PowerVS zone, such as dal10 or eu-de-1"
type PowerVSPlatform struct {
	// CreateInfra has Slipway build the workspace, the network, the VPC and the API keys. Only resourceGroup, zone and
	// cisInstanceCRN go with it. Example: `{secretRef: {name: ibm-admin}}`.
	// +optional
	CreateInfra *CreateInfra `json:"createInfra,omitempty"`

	// AccountID is the IBM Cloud account. Example: `0123456789abcdef0123456789abcdef`.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{32}$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	AccountID string `json:"accountID,omitempty"`

	// ResourceGroup is the name of the resource group. Example: `Default`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_ -]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	ResourceGroup string `json:"resourceGroup"`

	// CISInstanceCRN is the Cloud Internet Services instance that has the base domain's zone. If unset, Slipway
	// searches for it. Example: `crn:v1:bluemix:public:internet-svcs:global:a/<accountID>:<GUID>::`.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^crn:v1:bluemix:public:internet-svcs:global:a/[0-9a-f]{32}:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}::$')",message="must be of the form crn:v1:bluemix:public:internet-svcs:global:a/<account>:<GUID>::"
	// +optional
	CISInstanceCRN string `json:"cisInstanceCRN,omitempty"`

	// Region is the PowerVS region. Example: `dal`.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Enum=dal;wdc;tor;mon;sao;lon;mad;syd;tok;osa;che;in-mum;eu-de;us-south;us-east
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	Region string `json:"region,omitempty"`

	// Zone is the workspace's zone. Example: `dal10`.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^([a-z]{3}[0-9]{2}|(eu-de|in-mum)-[0-9]|us-south|us-east)$')",message="is not a PowerVS zone, such as dal10 or eu-de-1"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	Zone string `json:"zone"`

	// ServiceInstanceID is the GUID of the workspace for the workers. Example: `3229a94c-af54-4212-bf60-6202b6fd0a07`.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-\w]+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	ServiceInstanceID string `json:"serviceInstanceID,omitempty"`

	// Subnet is the workers' network in that workspace. Example: `{name: workers}`.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change"
	// +optional
	Subnet PowerVSReference `json:"subnet,omitzero"`

	// VPC is where the cloud controller puts the load balancers of Services.
	// Example: `{name: power, region: us-south, subnet: power-1}`.
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.subnet) ? self == oldSelf : self.name == oldSelf.name && self.region == oldSelf.region",message="cannot change"
	// +optional
	VPC PowerVSVPC `json:"vpc,omitzero"`

	// KubeCloudControllerCreds names the Secret with the cloud controller's API key. The key is never copied into the
	// cluster. Example: `{name: power-cloud-controller}`.
	// +optional
	KubeCloudControllerCreds SecretReference `json:"kubeCloudControllerCreds,omitzero"`

	// NodePoolManagementCreds names the Secret with the API key for VMs and images. The key is never copied into the
	// cluster. Example: `{name: power-node-pools}`.
	// +optional
	NodePoolManagementCreds SecretReference `json:"nodePoolManagementCreds,omitzero"`

	// IngressOperatorCloudCreds names the Secret with the API key that is used for DNS, and for nothing else. The key
	// is copied to `openshift-ingress-operator/cloud-credentials`. Example: `{name: power-ingress}`.
	// +optional
	IngressOperatorCloudCreds SecretReference `json:"ingressOperatorCloudCreds,omitzero"`

	// StorageOperatorCloudCreds names the Secret with an API key that is copied to
	// `openshift-cluster-csi-drivers/ibm-powervs-cloud-credentials`. Example: `{name: power-storage}`.
	// +optional
	StorageOperatorCloudCreds SecretReference `json:"storageOperatorCloudCreds,omitzero"`

	// ImageRegistryOperatorCloudCreds names the Secret with an API key that is copied to
	// `openshift-image-registry/installer-cloud-credentials`. Example: `{name: power-registry}`.
	// +optional
	ImageRegistryOperatorCloudCreds SecretReference `json:"imageRegistryOperatorCloudCreds,omitzero"`
}

// CreateInfra says how a cluster's infrastructure is built.
type CreateInfra struct {
	// SecretRef names the Secret with the API key that creates and deletes everything. The key is never copied into the
	// cluster. Example: `{name: ibm-admin}`.
	SecretRef SecretReference `json:"secretRef"`

	// KeyRotation is any text. Whenever it changes, Slipway replaces all the API keys that it has created.
	// Example: `2027-q1`.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	KeyRotation string `json:"keyRotation,omitempty"`

	// SkipKeys names the operators that get no service ID. Example: `[image-registry]`.
	// +listType=set
	// +kubebuilder:validation:items:Enum=storage;image-registry
	// +optional
	SkipKeys []string `json:"skipKeys,omitempty"`
}

// InfrastructureStatus reports what createInfra has built.
type InfrastructureStatus struct {
	// AccountID is the account of the creating key.
	AccountID string `json:"accountID"`
	// ServiceInstanceID is the GUID of the workspace.
	ServiceInstanceID string `json:"serviceInstanceID"`
	// NetworkID is the ID of the workers' network.
	NetworkID string `json:"networkID"`
}

// SecretReference names a Secret in the same namespace, with the key `ibmcloud_api_key` or `ibm-credentials.env`.
type SecretReference struct {
	// Name is the Secret's name. Example: `power-ingress`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// PowerVSReference identifies a resource in the workspace. If both fields are set, the ID is used.
//
// +kubebuilder:validation:XValidation:rule="has(self.id) || has(self.name)",message="give an id or a name"
type PowerVSReference struct {
	// ID is the resource's ID. Example: `6f3a0d2e-1b7c-4c55-9a41-0d6e2f8b9c10`.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-\w]+$`
	// +optional
	ID string `json:"id,omitempty"`

	// Name is the resource's name, which must be unique in the workspace. Example: `workers`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Name string `json:"name,omitempty"`
}

// PowerVSVPC identifies an existing VPC.
//
// +kubebuilder:validation:XValidation:rule="!has(self.zone) || self.zone.startsWith(self.region + '-')",fieldPath=".zone",message="is not in the VPC's region"
// +kubebuilder:validation:XValidation:rule="has(self.subnet)",fieldPath=".subnet",message="is required; without it no Service gets a load balancer"
type PowerVSVPC struct {
	// Name is the VPC's name. Example: `power`.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Region is the VPC's region. Example: `us-south`.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Enum=us-south;us-east;ca-tor;ca-mon;br-sao;eu-de;eu-gb;eu-es;au-syd;jp-tok;jp-osa;in-che;in-mum
	Region string `json:"region"`

	// Zone is the subnet's zone. Example: `us-south-1`.
	// +kubebuilder:validation:MaxLength=20
	// +optional
	Zone string `json:"zone,omitempty"`

	// Subnet names the subnet for load balancers, and is required. Example: `power-1`.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Subnet string `json:"subnet,omitempty"`
}
