package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CreateInfraAnnotation set to "true" makes Slipway create any missing infrastructure of an IBMPowerVSCluster.
const CreateInfraAnnotation = "powervs.cluster.x-k8s.io/create-infra"

// AdoptResourcesAnnotation lists existing resources that an IBMPowerVSCluster adopts, as KIND/NAME separated by commas.
// The spec must give each resource by name. Adopted resources are deleted with the cluster.
const AdoptResourcesAnnotation = "slipway.dev/adopt-resources"

// IBMPowerVSCluster is a cluster's infrastructure on IBM Power Virtual Server. Without the annotation
// `powervs.cluster.x-k8s.io/create-infra`, it names an existing workspace and network, and Slipway creates nothing.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:resource:categories=cluster-api;slipway
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.spec.controlPlaneEndpoint.host`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false) || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone == oldSelf.spec.zone : !has(oldSelf.spec.zone))",fieldPath=".spec.zone",message="cannot change once the workspace is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false) || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))",fieldPath=".spec.serviceInstance",message="cannot change once the workspace is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false) || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) && self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))",fieldPath=".spec.resourceGroup",message="cannot change once the workspace is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false) || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : \"\") == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID : \"\")",fieldPath=".spec.serviceInstanceID",message="cannot change once the workspace is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone == oldSelf.spec.zone : !has(oldSelf.spec.zone))",fieldPath=".spec.zone",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))",fieldPath=".spec.serviceInstance",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) && self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))",fieldPath=".spec.resourceGroup",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.network) ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network : !has(oldSelf.spec.network))",fieldPath=".spec.network",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.dhcpServer) ? has(oldSelf.spec.dhcpServer) && self.spec.dhcpServer == oldSelf.spec.dhcpServer : !has(oldSelf.spec.dhcpServer))",fieldPath=".spec.dhcpServer",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.vpc) ? has(oldSelf.spec.vpc) && self.spec.vpc == oldSelf.spec.vpc : !has(oldSelf.spec.vpc))",fieldPath=".spec.vpc",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.vpcSubnets) ? has(oldSelf.spec.vpcSubnets) && self.spec.vpcSubnets == oldSelf.spec.vpcSubnets : !has(oldSelf.spec.vpcSubnets))",fieldPath=".spec.vpcSubnets",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.transitGateway) ? has(oldSelf.spec.transitGateway) && self.spec.transitGateway == oldSelf.spec.transitGateway : !has(oldSelf.spec.transitGateway))",fieldPath=".spec.transitGateway",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.loadBalancers) ? has(oldSelf.spec.loadBalancers) && self.spec.loadBalancers == oldSelf.spec.loadBalancers : !has(oldSelf.spec.loadBalancers))",fieldPath=".spec.loadBalancers",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : \"\") == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID : \"\")",fieldPath=".spec.serviceInstanceID",message="cannot change once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc) || !has(oldSelf.spec.vpcSecurityGroups) || oldSelf.spec.vpcSecurityGroups.all(old, has(self.spec.vpcSecurityGroups) && self.spec.vpcSecurityGroups.exists(group, has(old.id) ? has(group.id) && group.id == old.id : !has(group.id) && group.name == old.name))",fieldPath=".spec.vpcSecurityGroups",message="a group cannot be dropped or renamed once the infrastructure is built"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.vpc) || self.metadata.name.matches('^[a-z][-a-z0-9]{0,36}$') || (has(self.spec.vpc.id) || has(self.spec.vpc.name)) && (self.spec.?transitGateway.?id.hasValue() || self.spec.?transitGateway.?name.hasValue()) && has(self.spec.vpcSubnets) && self.spec.vpcSubnets.all(s, has(s.id) || has(s.name)) && has(self.spec.loadBalancers) && self.spec.loadBalancers.all(l, has(l.id) || has(l.name))",message="metadata.name: the names of the VPC, subnets, load balancers and gateway are made from it, so it must begin with a letter, and have no dot and at most 37 characters; or give each of those a name"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.ignition) || has(self.spec.ignition) && (has(self.spec.cosInstance) ? has(oldSelf.spec.cosInstance) && self.spec.cosInstance == oldSelf.spec.cosInstance : !has(oldSelf.spec.cosInstance))",fieldPath=".spec.cosInstance",message="cannot change, and ignition cannot be removed, once the infrastructure is built"
type IBMPowerVSCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec IBMPowerVSClusterSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status IBMPowerVSClusterStatus `json:"status,omitzero"`
}

// IBMPowerVSClusterList is a list of IBMPowerVSCluster objects.
//
// +kubebuilder:object:root=true
type IBMPowerVSClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IBMPowerVSCluster `json:"items"`
}

// IBMPowerVSClusterSpec describes the infrastructure. A resource that is given by ID is used and never deleted. A
// resource that is given by name is used if it exists, and created otherwise.
//
// +kubebuilder:validation:XValidation:rule="!has(self.serviceInstanceID) || self.serviceInstanceID == \"\" || !has(self.serviceInstance) || !has(self.serviceInstance.name) && !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id) || self.serviceInstance.id == self.serviceInstanceID)",fieldPath=".serviceInstanceID",message="give either this or serviceInstance"
// +kubebuilder:validation:XValidation:rule="!(self.?network.?id.hasValue() || self.?network.?name.hasValue() || self.?network.?regex.hasValue()) || !(self.?dhcpServer.?id.hasValue() || self.?dhcpServer.?name.hasValue())",fieldPath=".dhcpServer",message="a DHCP server has a network of its own, so name either this or network"
// +kubebuilder:validation:XValidation:rule="self.?transitGateway.?globalRouting.orValue(true) || !has(self.zone) || !has(self.vpc) || ['us-south dal', 'us-south us-south', 'us-east wdc', 'us-east us-east', 'ca-tor tor', 'ca-mon mon', 'br-sao sao', 'eu-de eu-de', 'eu-gb lon', 'eu-es mad', 'au-syd syd', 'jp-tok tok', 'jp-osa osa', 'in-che che', 'in-mum in-mum'].exists(pair, (self.vpc.region + ' ' + self.zone).startsWith(pair))",fieldPath=".transitGateway.globalRouting",message="cannot be false, since zone is not in the VPC's region"
// +kubebuilder:validation:XValidation:rule="!has(self.vpc) || !has(self.vpcSubnets) || self.vpcSubnets.all(subnet, !has(subnet.zone) || subnet.zone.startsWith(self.vpc.region + '-'))",fieldPath=".vpcSubnets",message="each zone must be in the VPC's region"
// +kubebuilder:validation:XValidation:rule="!has(self.cosInstance) || has(self.ignition)",fieldPath=".cosInstance",message="has no effect without ignition"
type IBMPowerVSClusterSpec struct {
	// CredentialsSecretRef names a Secret with the key `ibmcloud_api_key` or `ibm-credentials.env`. It is used for the
	// cluster, its machines and its images. If unset, the hub's own API key is used.
	// +optional
	CredentialsSecretRef *SecretReference `json:"credentialsSecretRef,omitempty"`

	// ControlPlaneEndpoint is the address of the API server. With create-infra, it defaults to the public load
	// balancer.
	// +optional
	ControlPlaneEndpoint Endpoint `json:"controlPlaneEndpoint,omitzero"`

	Workspace `json:",inline"`

	// Zone is the workspace's zone, such as `dal10`. It is required with create-infra.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^((dal|wdc|tor|mon|sao|lon|mad|syd|tok|osa|che)[0-9]{2}|(eu-de|in-mum)-[0-9]|us-south|us-east)$')",message="is not a PowerVS zone, such as dal10 or eu-de-1"
	// +optional
	Zone string `json:"zone,omitempty"`

	// Network is the machines' network. With create-infra, if no network has this name, a new DHCP server gets the
	// name.
	// +optional
	Network Reference `json:"network,omitzero"`

	// DHCPServer describes the DHCP server whose network the machines join. It needs create-infra.
	// +optional
	DHCPServer *DHCPServer `json:"dhcpServer,omitempty"`

	// ResourceGroup is the existing resource group in which resources are created. It needs create-infra, and is
	// required with it.
	// +optional
	ResourceGroup Reference `json:"resourceGroup,omitzero"`

	// VPC is the VPC for the load balancers. It needs create-infra, and is required with it.
	// +optional
	VPC *VPC `json:"vpc,omitempty"`

	// VPCSubnets are the VPC's subnets. Defaults to one in each of the region's three zones. It needs create-infra.
	// +kubebuilder:validation:MaxItems=15
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.name) || self.exists_one(b, has(b.name) && b.name == a.name))",message="two have the same name"
	// +listType=atomic
	// +optional
	VPCSubnets []Subnet `json:"vpcSubnets,omitempty"`

	// VPCSecurityGroups are security groups that load balancers can name. Their rules may change at any time. It needs
	// create-infra.
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.name) || self.exists_one(b, has(b.name) && b.name == a.name))",message="two have the same name"
	// +listType=atomic
	// +optional
	VPCSecurityGroups []SecurityGroup `json:"vpcSecurityGroups,omitempty"`

	// TransitGateway connects the workspace to the VPC. It needs create-infra.
	// +optional
	TransitGateway TransitGateway `json:"transitGateway,omitzero"`

	// LoadBalancers forward traffic to the control plane's machines. Defaults to one load balancer. It needs
	// create-infra.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.name) || self.exists_one(b, has(b.name) && b.name == a.name))",message="two have the same name"
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.exists(balancer, balancer.public)",message="one must be public"
	// +listType=atomic
	// +optional
	LoadBalancers []LoadBalancer `json:"loadBalancers,omitempty"`

	// CosInstance says where the Ignition files are kept. It needs ignition.
	// +optional
	CosInstance *CosInstance `json:"cosInstance,omitempty"`

	// Ignition puts each machine's bootstrap data into Object Storage, and gives its VM a presigned URL. It needs
	// create-infra.
	// +optional
	Ignition *Ignition `json:"ignition,omitempty"`
}

// Endpoint is where an API server listens.
type Endpoint struct {
	// Host is a host name or an IP address.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Host string `json:"host,omitempty"`

	// Port is the API server's port. With create-infra, it defaults to the Cluster's apiServerPort, or else to 6443.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`
}

// DHCPServer gives machines their addresses.
type DHCPServer struct {
	// ID is the ID of an existing DHCP server.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-\w]+$`
	// +optional
	ID string `json:"id,omitempty"`

	// Name defaults to the cluster's name. The server's network is named `DHCPSERVER<name>_Private`.
	// +kubebuilder:validation:MaxLength=100
	// +kubebuilder:validation:Pattern=`^[-a-zA-Z0-9]+$`
	// +optional
	Name string `json:"name,omitempty"`

	// CIDR is the address range of a new network. If unset, IBM Cloud chooses the range.
	// +kubebuilder:validation:MaxLength=18
	// +kubebuilder:validation:Format=cidr
	// +optional
	CIDR string `json:"cidr,omitempty"`

	// DNSServer is the DNS server that a new DHCP server announces.
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:Format=ipv4
	// +kubebuilder:default="1.1.1.1"
	// +optional
	DNSServer string `json:"dnsServer,omitempty"`

	// SNAT gives a new network access to the internet.
	// +kubebuilder:default=true
	// +optional
	SNAT *bool `json:"snat,omitempty"`
}

// TransitGateway connects networks.
type TransitGateway struct {
	// ID is the ID of an existing gateway.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-\w]+$`
	// +optional
	ID string `json:"id,omitempty"`

	// Name defaults to `<cluster>-transitgateway`. The names of the gateway's connections are 8 characters longer.
	// +kubebuilder:validation:MaxLength=55
	// +kubebuilder:validation:Pattern=`^[a-zA-Z]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$`
	// +optional
	Name string `json:"name,omitempty"`

	// GlobalRouting routes between regions, and costs more. By default it is on if the zone is outside the VPC's
	// region.
	// +optional
	GlobalRouting *bool `json:"globalRouting,omitempty"`
}

// CosInstance is an instance of Cloud Object Storage, with a bucket.
type CosInstance struct {
	// Name defaults to `<cluster>-cosinstance`. An existing instance with a name that you give is used, and must have
	// the bucket.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9.-]+[a-z0-9]$`
	// +optional
	Name string `json:"name,omitempty"`

	// BucketName defaults to `<cluster>-cosbucket`. It has to be unique among all of IBM's customers.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9.-]+[a-z0-9]$`
	// +optional
	BucketName string `json:"bucketName,omitempty"`

	// BucketRegion defaults to the VPC's region.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`
	// +optional
	BucketRegion string `json:"bucketRegion,omitempty"`
}

// Ignition describes the machines' Ignition.
type Ignition struct {
	// Version is that of the configuration that points to the file.
	// +kubebuilder:validation:Enum="2.3";"2.4";"3.0";"3.1";"3.2";"3.3";"3.4"
	// +kubebuilder:default="2.3"
	// +optional
	Version string `json:"version,omitempty"`
}
