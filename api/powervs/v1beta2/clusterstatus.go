package v1beta2

// IBMPowerVSClusterStatus lists the cloud resources that make up the infrastructure.
type IBMPowerVSClusterStatus struct {
	CommonStatus `json:",inline"`

	// Initialization tells Cluster API whether the infrastructure has been provisioned.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// ResourceGroup is the resource group.
	// +optional
	ResourceGroup Part `json:"resourceGroupID,omitzero"`

	// ServiceInstance is the workspace, once it can be used.
	// +optional
	ServiceInstance Part `json:"serviceInstance,omitzero"`

	// Network is the machines' network.
	// +optional
	Network Part `json:"network,omitzero"`

	// DHCPServer is the DHCP server of the machines' network.
	// +optional
	DHCPServer Part `json:"dhcpServer,omitzero"`

	// VPC is the VPC.
	// +optional
	VPC Part `json:"vpc,omitzero"`

	// VPCSubnets are the subnets, by name.
	// +optional
	VPCSubnets map[string]Part `json:"vpcSubnet,omitempty"`

	// VPCSecurityGroups are the security groups, by name.
	// +optional
	VPCSecurityGroups map[string]SecurityGroupStatus `json:"vpcSecurityGroups,omitempty"`

	// TransitGateway is the transit gateway.
	// +optional
	TransitGateway TransitGatewayStatus `json:"transitGateway,omitzero"`

	// LoadBalancers are the load balancers, by name, or by ID if the spec gives an ID.
	// +optional
	LoadBalancers map[string]LoadBalancerStatus `json:"loadBalancers,omitempty"`

	// CosInstance is the Object Storage instance with the Ignition files.
	// +optional
	CosInstance Part `json:"cosInstance,omitzero"`

	// CosKey is the key of that instance that signs their URLs.
	// +optional
	CosKey Part `json:"cosKey,omitzero"`
}

// Part identifies one IBM Cloud resource of the cluster.
type Part struct {
	// ID is the resource's ID.
	// +optional
	ID string `json:"id,omitempty"`

	// ControllerCreated is true if the resource is deleted with the cluster.
	// +optional
	ControllerCreated bool `json:"controllerCreated,omitempty"`
}

// SecurityGroupStatus is a security group.
type SecurityGroupStatus struct {
	Part `json:",inline"`

	// RuleIDs are the IDs of the group's rules.
	// +listType=atomic
	// +optional
	RuleIDs []string `json:"ruleIDs,omitempty"`
}

// TransitGatewayStatus is a gateway with its connections.
type TransitGatewayStatus struct {
	Part `json:",inline"`

	// VPCConnection is the gateway's connection to the VPC.
	// +optional
	VPCConnection Part `json:"vpcConnection,omitzero"`

	// PowerVSConnection is the gateway's connection to the workspace.
	// +optional
	PowerVSConnection Part `json:"powerVSConnection,omitzero"`
}

// LoadBalancerStatus is a load balancer.
type LoadBalancerStatus struct {
	Part `json:",inline"`

	// State is the load balancer's state, as IBM Cloud reports it.
	// +optional
	State string `json:"state,omitempty"`

	// Hostname is the load balancer's DNS name.
	// +optional
	Hostname string `json:"hostname,omitempty"`
}
