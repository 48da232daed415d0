package v1beta2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VPCName is a name that the VPC service accepts.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
type VPCName string

// VPCResource identifies a resource of the VPC service. If both fields are set, the ID is used.
type VPCResource struct {
	// ID is the ID of an existing resource.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[-0-9a-z_]+$`
	// +optional
	ID string `json:"id,omitempty"`

	// Name is the resource's name. Where the name is optional, its default is derived from the cluster's name.
	// +optional
	Name VPCName `json:"name,omitempty"`
}

// VPC is a virtual private cloud.
type VPC struct {
	VPCResource `json:",inline"`

	// Region is the VPC's region.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Enum=us-south;us-east;ca-tor;ca-mon;br-sao;eu-de;eu-gb;eu-es;au-syd;jp-tok;jp-osa;in-che;in-mum
	Region string `json:"region"`
}

// Subnet is a subnet of the VPC.
type Subnet struct {
	VPCResource `json:",inline"`

	// CIDR is the subnet's address range. If unset, the subnet gets 256 addresses.
	// +kubebuilder:validation:MaxLength=18
	// +kubebuilder:validation:Format=cidr
	// +optional
	CIDR string `json:"cidr,omitempty"`

	// Zone is the subnet's zone, such as `us-south-1`. If unset, the subnets take the region's zones in turn.
	// +kubebuilder:validation:MaxLength=20
	// +optional
	Zone string `json:"zone,omitempty"`
}

// SecurityGroup is a set of rules. A group that Slipway created is kept at exactly these rules. Any other group must
// already have them.
//
// +kubebuilder:validation:XValidation:rule="has(self.id) || has(self.name)",message="give an id or a name"
type SecurityGroup struct {
	VPCResource `json:",inline"`

	// Rules say which traffic is allowed.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	// +optional
	Rules []Rule `json:"rules,omitempty"`

	// Tags are added to the group if Slipway created it.
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:items:Pattern=`^[-\w .:]{1,128}$`
	// +listType=atomic
	// +optional
	Tags []string `json:"tags,omitempty"`
}

// Rule allows traffic.
//
// +kubebuilder:validation:XValidation:rule="has(self.source) == (self.direction == 'inbound') && has(self.destination) == (self.direction == 'outbound')",message="an inbound rule has a source, and an outbound rule a destination"
// +kubebuilder:validation:XValidation:rule="self.action == 'allow'",fieldPath=".action",message="a security group can only allow"
// +kubebuilder:validation:XValidation:rule="!has(self.securityGroupID)",fieldPath=".securityGroupID",message="is not supported: a rule belongs to the group that lists it"
type Rule struct {
	// Action must be allow.
	// +kubebuilder:validation:Enum=allow;deny
	Action string `json:"action"`

	// Direction says whether the rule is for inbound or outbound traffic.
	// +kubebuilder:validation:Enum=inbound;outbound
	Direction string `json:"direction"`

	// Source describes the traffic of an inbound rule.
	// +optional
	Source *Traffic `json:"source,omitempty"`

	// Destination describes the traffic of an outbound rule.
	// +optional
	Destination *Traffic `json:"destination,omitempty"`

	// SecurityGroupID is not supported, and must not be set.
	// +optional
	SecurityGroupID string `json:"securityGroupID,omitempty"`
}

// Traffic describes the traffic that a rule matches.
//
// +kubebuilder:validation:XValidation:rule="self.protocol == 'icmp' || !has(self.icmpType) && !has(self.icmpCode)",message="icmpType and icmpCode need the protocol icmp"
// +kubebuilder:validation:XValidation:rule="!has(self.portRange) || self.protocol == 'tcp' || self.protocol == 'udp'",fieldPath=".portRange",message="needs the protocol tcp or udp"
type Traffic struct {
	// Protocol is the protocol to match. The value all matches TCP, UDP and ICMP.
	// +kubebuilder:validation:Enum=all;icmp;tcp;udp
	Protocol string `json:"protocol"`

	// PortRange is the range of ports to match. Defaults to every port.
	// +optional
	PortRange PortRange `json:"portRange,omitzero"`

	// ICMPType is the ICMP type to match. Defaults to every type.
	// +optional
	ICMPType *int64 `json:"icmpType,omitempty"`

	// ICMPCode is the ICMP code to match. Defaults to every code.
	// +optional
	ICMPCode *int64 `json:"icmpCode,omitempty"`

	// Remotes are the peers that the traffic comes from or goes to.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=25
	// +listType=atomic
	Remotes []Remote `json:"remotes"`
}

// PortRange is a range of ports that includes both ends.
//
// +kubebuilder:validation:XValidation:rule="self.maximumPort >= self.minimumPort",message="maximumPort is below minimumPort"
type PortRange struct {
	// MinimumPort is the first port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	MinimumPort int64 `json:"minimumPort"`

	// MaximumPort is the last port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	MaximumPort int64 `json:"maximumPort"`
}

// Remote is a peer that traffic comes from or goes to.
//
// +kubebuilder:validation:XValidation:rule="has(self.cidrSubnetName) == (self.remoteType == 'cidr') && has(self.address) == (self.remoteType == 'address') && has(self.securityGroupName) == (self.remoteType == 'sg')",message="cidr needs cidrSubnetName, address needs address, sg needs securityGroupName, and none takes another"
type Remote struct {
	// RemoteType says which of the other fields identifies the peer.
	// +kubebuilder:validation:Enum=any;cidr;address;sg
	RemoteType string `json:"remoteType"`

	// CIDRSubnetName names a subnet of the VPC.
	// +optional
	CIDRSubnetName VPCName `json:"cidrSubnetName,omitempty"`

	// Address is a single IP address.
	// +kubebuilder:validation:Format=ipv4
	// +optional
	Address string `json:"address,omitempty"`

	// SecurityGroupName names a security group of the VPC.
	// +optional
	SecurityGroupName VPCName `json:"securityGroupName,omitempty"`
}

// LoadBalancer listens on the API server's port, and on any additional ports. An existing load balancer must already
// have those listeners.
//
// +kubebuilder:validation:XValidation:rule="has(self.id) || !has(self.name) || size(self.name) <= 52",fieldPath=".name",message="may have at most 52 characters, since its pools' names are made from it"
type LoadBalancer struct {
	VPCResource `json:",inline"`

	// Public gives the load balancer addresses on the internet.
	// +kubebuilder:default=true
	// +optional
	Public *bool `json:"public,omitempty"`

	// AdditionalListeners are the load balancer's ports other than the API server's.
	// +kubebuilder:validation:MaxItems=9
	// +listType=map
	// +listMapKey=port
	// +optional
	AdditionalListeners []Listener `json:"additionalListeners,omitempty"`

	// BackendPools are pools with settings of their own. Any other pool uses TCP and round robin, and is named
	// `<name>-pool-<port>`.
	// +kubebuilder:validation:MaxItems=10
	// +listType=atomic
	// +optional
	BackendPools []BackendPool `json:"backendPools,omitempty"`

	// SecurityGroups are the load balancer's security groups. Defaults to the VPC's default group.
	// +kubebuilder:validation:MaxItems=5
	// +kubebuilder:validation:XValidation:rule="self.all(one, has(one.id) || has(one.name))",message="give each an id or a name"
	// +listType=atomic
	// +optional
	SecurityGroups []VPCResource `json:"securityGroups,omitempty"`

	// Subnets are the load balancer's subnets. Defaults to all of vpcSubnets.
	// +kubebuilder:validation:MaxItems=15
	// +kubebuilder:validation:XValidation:rule="self.all(one, has(one.id) || has(one.name))",message="give each an id or a name"
	// +listType=atomic
	// +optional
	Subnets []VPCResource `json:"subnets,omitempty"`
}

// Listener is a port of a load balancer. It forwards traffic to the same port on the machines.
type Listener struct {
	// Port is the port to listen on.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int64 `json:"port"`

	// Protocol is the listener's protocol. Defaults to tcp.
	// +kubebuilder:validation:Enum=http;https;tcp;udp
	// +optional
	Protocol string `json:"protocol,omitempty"`

	// DefaultPoolName names the listener's backend pool.
	// +optional
	DefaultPoolName VPCName `json:"defaultPoolName,omitempty"`

	// Selector selects the IBMPowerVSMachines that get the traffic, by their labels. Defaults to the control plane's
	// machines.
	// +optional
	Selector metav1.LabelSelector `json:"selector,omitzero"`
}

// BackendPool is the group of machines behind a listener.
type BackendPool struct {
	// Name is the name that a listener's defaultPoolName refers to.
	// +optional
	Name VPCName `json:"name,omitempty"`

	// Algorithm says how traffic is spread over the machines.
	// +kubebuilder:validation:Enum=least_connections;round_robin;weighted_round_robin
	Algorithm string `json:"algorithm"`

	// Protocol is the protocol that the machines serve.
	// +kubebuilder:validation:Enum=http;https;tcp;udp
	Protocol string `json:"protocol"`

	// HealthMonitor configures the health checks of the machines.
	HealthMonitor HealthMonitor `json:"healthMonitor"`
}

// HealthMonitor checks the machines of a pool.
//
// +kubebuilder:validation:XValidation:rule="self.delay > self.timeout",fieldPath=".delay",message="must be greater than timeout"
type HealthMonitor struct {
	// Type is the protocol of the check.
	// +kubebuilder:validation:Enum=http;https;tcp
	Type string `json:"type"`

	// Delay is the number of seconds between checks.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=60
	Delay int64 `json:"delay"`

	// Timeout is the number of seconds that a check may take.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=59
	Timeout int64 `json:"timeout"`

	// Retries is how many checks may fail.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	Retries int64 `json:"retries"`

	// Port is the port to check. Defaults to the listener's port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int64 `json:"port,omitempty"`

	// URLPath is the path that an HTTP check requests.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/\S*$`
	// +optional
	URLPath string `json:"urlPath,omitempty"`
}
