---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: ibmpowervsclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: IBMPowerVSCluster
    listKind: IBMPowerVSClusterList
    plural: ibmpowervsclusters
    singular: ibmpowervscluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: |-
          IBMPowerVSCluster is a cluster's infrastructure on IBM Power Virtual Server. Without the annotation
          `powervs.cluster.x-k8s.io/create-infra`, it names an existing workspace and network, and Slipway creates nothing.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the desired state.
            properties:
              controlPlaneEndpoint:
                description: |-
                  ControlPlaneEndpoint is the address of the API server. With create-infra, it defaults to the public load
                  balancer.
                properties:
                  host:
                    description: Host is a host name or an IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: Port is the API server's port. With create-infra,
                      it defaults to the Cluster's apiServerPort, or else to 6443.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              cosInstance:
                description: CosInstance says where the Ignition files are kept. It
                  needs ignition.
                properties:
                  bucketName:
                    description: BucketName defaults to `<cluster>-cosbucket`. It
                      has to be unique among all of IBM's customers.
                    maxLength: 63
                    pattern: ^[a-z0-9][a-z0-9.-]+[a-z0-9]$
                    type: string
                  bucketRegion:
                    description: BucketRegion defaults to the VPC's region.
                    maxLength: 32
                    pattern: ^[a-z][-a-z0-9]*$
                    type: string
                  name:
                    description: |-
                      Name defaults to `<cluster>-cosinstance`. An existing instance with a name that you give is used, and must have
                      the bucket.
                    maxLength: 63
                    minLength: 3
                    pattern: ^[a-z0-9][a-z0-9.-]+[a-z0-9]$
                    type: string
                type: object
              credentialsSecretRef:
                description: |-
                  CredentialsSecretRef names a Secret with the key `ibmcloud_api_key` or `ibm-credentials.env`. It is used for the
                  cluster, its machines and its images. If unset, the hub's own API key is used.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              dhcpServer:
                description: DHCPServer describes the DHCP server whose network the
                  machines join. It needs create-infra.
                properties:
                  cidr:
                    description: CIDR is the address range of a new network. If unset,
                      IBM Cloud chooses the range.
                    format: cidr
                    maxLength: 18
                    type: string
                  dnsServer:
                    default: 1.1.1.1
                    description: DNSServer is the DNS server that a new DHCP server
                      announces.
                    format: ipv4
                    maxLength: 15
                    type: string
                  id:
                    description: ID is the ID of an existing DHCP server.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name defaults to the cluster's name. The server's
                      network is named `DHCPSERVER<name>_Private`.
                    maxLength: 100
                    pattern: ^[-a-zA-Z0-9]+$
                    type: string
                  snat:
                    default: true
                    description: SNAT gives a new network access to the internet.
                    type: boolean
                type: object
              ignition:
                description: |-
                  Ignition puts each machine's bootstrap data into Object Storage, and gives its VM a presigned URL. It needs
                  create-infra.
                properties:
                  version:
                    default: "2.3"
                    description: Version is that of the configuration that points
                      to the file.
                    enum:
                    - "2.3"
                    - "2.4"
                    - "3.0"
                    - "3.1"
                    - "3.2"
                    - "3.3"
                    - "3.4"
                    type: string
                type: object
              loadBalancers:
                description: |-
                  LoadBalancers forward traffic to the control plane's machines. Defaults to one load balancer. It needs
                  create-infra.
                items:
                  description: |-
                    LoadBalancer listens on the API server's port, and on any additional ports. An existing load balancer must already
                    have those listeners.
                  properties:
                    additionalListeners:
                      description: AdditionalListeners are the load balancer's ports
                        other than the API server's.
                      items:
                        description: Listener is a port of a load balancer. It forwards
                          traffic to the same port on the machines.
                        properties:
                          defaultPoolName:
                            description: DefaultPoolName names the listener's backend
                              pool.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          port:
                            description: Port is the port to listen on.
                            format: int64
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            description: Protocol is the listener's protocol. Defaults
                              to tcp.
                            enum:
                            - http
                            - https
                            - tcp
                            - udp
                            type: string
                          selector:
                            description: |-
                              Selector selects the IBMPowerVSMachines that get the traffic, by their labels. Defaults to the control plane's
                              machines.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        required:
                        - port
                        type: object
                      maxItems: 9
                      type: array
                      x-kubernetes-list-map-keys:
                      - port
                      x-kubernetes-list-type: map
                    backendPools:
                      description: |-
                        BackendPools are pools with settings of their own. Any other pool uses TCP and round robin, and is named
                        `<name>-pool-<port>`.
                      items:
                        description: BackendPool is the group of machines behind a
                          listener.
                        properties:
                          algorithm:
                            description: Algorithm says how traffic is spread over
                              the machines.
                            enum:
                            - least_connections
                            - round_robin
                            - weighted_round_robin
                            type: string
                          healthMonitor:
                            description: HealthMonitor configures the health checks
                              of the machines.
                            properties:
                              delay:
                                description: Delay is the number of seconds between
                                  checks.
                                format: int64
                                maximum: 60
                                minimum: 2
                                type: integer
                              port:
                                description: Port is the port to check. Defaults to
                                  the listener's port.
                                format: int64
                                maximum: 65535
                                minimum: 1
                                type: integer
                              retries:
                                description: Retries is how many checks may fail.
                                format: int64
                                maximum: 10
                                minimum: 1
                                type: integer
                              timeout:
                                description: Timeout is the number of seconds that
                                  a check may take.
                                format: int64
                                maximum: 59
                                minimum: 1
                                type: integer
                              type:
                                description: Type is the protocol of the check.
                                enum:
                                - http
                                - https
                                - tcp
                                type: string
                              urlPath:
                                description: URLPath is the path that an HTTP check
                                  requests.
                                maxLength: 1024
                                pattern: ^/\S*$
                                type: string
                            required:
                            - delay
                            - retries
                            - timeout
                            - type
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .delay
                              message: must be greater than timeout
                              rule: self.delay > self.timeout
                          name:
                            description: Name is the name that a listener's defaultPoolName
                              refers to.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          protocol:
                            description: Protocol is the protocol that the machines
                              serve.
                            enum:
                            - http
                            - https
                            - tcp
                            - udp
                            type: string
                        required:
                        - algorithm
                        - healthMonitor
                        - protocol
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    public:
                      default: true
                      description: Public gives the load balancer addresses on the
                        internet.
                      type: boolean
                    securityGroups:
                      description: SecurityGroups are the load balancer's security
                        groups. Defaults to the VPC's default group.
                      items:
                        description: VPCResource identifies a resource of the VPC
                          service. If both fields are set, the ID is used.
                        properties:
                          id:
                            description: ID is the ID of an existing resource.
                            maxLength: 64
                            pattern: ^[-0-9a-z_]+$
                            type: string
                          name:
                            description: Name is the resource's name. Where the name
                              is optional, its default is derived from the cluster's
                              name.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      maxItems: 5
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: give each an id or a name
                        rule: self.all(one, has(one.id) || has(one.name))
                    subnets:
                      description: Subnets are the load balancer's subnets. Defaults
                        to all of vpcSubnets.
                      items:
                        description: VPCResource identifies a resource of the VPC
                          service. If both fields are set, the ID is used.
                        properties:
                          id:
                            description: ID is the ID of an existing resource.
                            maxLength: 64
                            pattern: ^[-0-9a-z_]+$
                            type: string
                          name:
                            description: Name is the resource's name. Where the name
                              is optional, its default is derived from the cluster's
                              name.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      maxItems: 15
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: give each an id or a name
                        rule: self.all(one, has(one.id) || has(one.name))
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: may have at most 52 characters, since its pools' names
                      are made from it
                    rule: has(self.id) || !has(self.name) || size(self.name) <= 52
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
                - message: one must be public
                  rule: size(self) == 0 || self.exists(balancer, balancer.public)
              network:
                description: |-
                  Network is the machines' network. With create-infra, if no network has this name, a new DHCP server gets the
                  name.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              resourceGroup:
                description: |-
                  ResourceGroup is the existing resource group in which resources are created. It needs create-infra, and is
                  required with it.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              serviceInstance:
                description: ServiceInstance is the workspace. For a machine or an
                  image, it defaults to the cluster's workspace.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              serviceInstanceID:
                description: ServiceInstanceID is the older spelling of serviceInstance.id.
                maxLength: 64
                pattern: ^[-\w]*$
                type: string
              transitGateway:
                description: TransitGateway connects the workspace to the VPC. It
                  needs create-infra.
                properties:
                  globalRouting:
                    description: |-
                      GlobalRouting routes between regions, and costs more. By default it is on if the zone is outside the VPC's
                      region.
                    type: boolean
                  id:
                    description: ID is the ID of an existing gateway.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name defaults to `<cluster>-transitgateway`. The
                      names of the gateway's connections are 8 characters longer.
                    maxLength: 55
                    pattern: ^[a-zA-Z]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$
                    type: string
                type: object
              vpc:
                description: VPC is the VPC for the load balancers. It needs create-infra,
                  and is required with it.
                properties:
                  id:
                    description: ID is the ID of an existing resource.
                    maxLength: 64
                    pattern: ^[-0-9a-z_]+$
                    type: string
                  name:
                    description: Name is the resource's name. Where the name is optional,
                      its default is derived from the cluster's name.
                    maxLength: 63
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  region:
                    description: Region is the VPC's region.
                    enum:
                    - us-south
                    - us-east
                    - ca-tor
                    - ca-mon
                    - br-sao
                    - eu-de
                    - eu-gb
                    - eu-es
                    - au-syd
                    - jp-tok
                    - jp-osa
                    - in-che
                    - in-mum
                    maxLength: 16
                    type: string
                required:
                - region
                type: object
              vpcSecurityGroups:
                description: |-
                  VPCSecurityGroups are security groups that load balancers can name. Their rules may change at any time. It needs
                  create-infra.
                items:
                  description: |-
                    SecurityGroup is a set of rules. A group that Slipway created is kept at exactly these rules. Any other group must
                    already have them.
                  properties:
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    rules:
                      description: Rules say which traffic is allowed.
                      items:
                        description: Rule allows traffic.
                        properties:
                          action:
                            description: Action must be allow.
                            enum:
                            - allow
                            - deny
                            type: string
                          destination:
                            description: Destination describes the traffic of an outbound
                              rule.
                            properties:
                              icmpCode:
                                description: ICMPCode is the ICMP code to match. Defaults
                                  to every code.
                                format: int64
                                type: integer
                              icmpType:
                                description: ICMPType is the ICMP type to match. Defaults
                                  to every type.
                                format: int64
                                type: integer
                              portRange:
                                description: PortRange is the range of ports to match.
                                  Defaults to every port.
                                properties:
                                  maximumPort:
                                    description: MaximumPort is the last port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  minimumPort:
                                    description: MinimumPort is the first port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                required:
                                - maximumPort
                                - minimumPort
                                type: object
                                x-kubernetes-validations:
                                - message: maximumPort is below minimumPort
                                  rule: self.maximumPort >= self.minimumPort
                              protocol:
                                description: Protocol is the protocol to match. The
                                  value all matches TCP, UDP and ICMP.
                                enum:
                                - all
                                - icmp
                                - tcp
                                - udp
                                type: string
                              remotes:
                                description: Remotes are the peers that the traffic
                                  comes from or goes to.
                                items:
                                  description: Remote is a peer that traffic comes
                                    from or goes to.
                                  properties:
                                    address:
                                      description: Address is a single IP address.
                                      format: ipv4
                                      type: string
                                    cidrSubnetName:
                                      description: CIDRSubnetName names a subnet of
                                        the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    remoteType:
                                      description: RemoteType says which of the other
                                        fields identifies the peer.
                                      enum:
                                      - any
                                      - cidr
                                      - address
                                      - sg
                                      type: string
                                    securityGroupName:
                                      description: SecurityGroupName names a security
                                        group of the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                  required:
                                  - remoteType
                                  type: object
                                  x-kubernetes-validations:
                                  - message: cidr needs cidrSubnetName, address needs
                                      address, sg needs securityGroupName, and none
                                      takes another
                                    rule: has(self.cidrSubnetName) == (self.remoteType
                                      == 'cidr') && has(self.address) == (self.remoteType
                                      == 'address') && has(self.securityGroupName)
                                      == (self.remoteType == 'sg')
                                maxItems: 25
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - protocol
                            - remotes
                            type: object
                            x-kubernetes-validations:
                            - message: icmpType and icmpCode need the protocol icmp
                              rule: self.protocol == 'icmp' || !has(self.icmpType)
                                && !has(self.icmpCode)
                            - fieldPath: .portRange
                              message: needs the protocol tcp or udp
                              rule: '!has(self.portRange) || self.protocol == ''tcp''
                                || self.protocol == ''udp'''
                          direction:
                            description: Direction says whether the rule is for inbound
                              or outbound traffic.
                            enum:
                            - inbound
                            - outbound
                            type: string
                          securityGroupID:
                            description: SecurityGroupID is not supported, and must
                              not be set.
                            type: string
                          source:
                            description: Source describes the traffic of an inbound
                              rule.
                            properties:
                              icmpCode:
                                description: ICMPCode is the ICMP code to match. Defaults
                                  to every code.
                                format: int64
                                type: integer
                              icmpType:
                                description: ICMPType is the ICMP type to match. Defaults
                                  to every type.
                                format: int64
                                type: integer
                              portRange:
                                description: PortRange is the range of ports to match.
                                  Defaults to every port.
                                properties:
                                  maximumPort:
                                    description: MaximumPort is the last port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  minimumPort:
                                    description: MinimumPort is the first port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                required:
                                - maximumPort
                                - minimumPort
                                type: object
                                x-kubernetes-validations:
                                - message: maximumPort is below minimumPort
                                  rule: self.maximumPort >= self.minimumPort
                              protocol:
                                description: Protocol is the protocol to match. The
                                  value all matches TCP, UDP and ICMP.
                                enum:
                                - all
                                - icmp
                                - tcp
                                - udp
                                type: string
                              remotes:
                                description: Remotes are the peers that the traffic
                                  comes from or goes to.
                                items:
                                  description: Remote is a peer that traffic comes
                                    from or goes to.
                                  properties:
                                    address:
                                      description: Address is a single IP address.
                                      format: ipv4
                                      type: string
                                    cidrSubnetName:
                                      description: CIDRSubnetName names a subnet of
                                        the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    remoteType:
                                      description: RemoteType says which of the other
                                        fields identifies the peer.
                                      enum:
                                      - any
                                      - cidr
                                      - address
                                      - sg
                                      type: string
                                    securityGroupName:
                                      description: SecurityGroupName names a security
                                        group of the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                  required:
                                  - remoteType
                                  type: object
                                  x-kubernetes-validations:
                                  - message: cidr needs cidrSubnetName, address needs
                                      address, sg needs securityGroupName, and none
                                      takes another
                                    rule: has(self.cidrSubnetName) == (self.remoteType
                                      == 'cidr') && has(self.address) == (self.remoteType
                                      == 'address') && has(self.securityGroupName)
                                      == (self.remoteType == 'sg')
                                maxItems: 25
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - protocol
                            - remotes
                            type: object
                            x-kubernetes-validations:
                            - message: icmpType and icmpCode need the protocol icmp
                              rule: self.protocol == 'icmp' || !has(self.icmpType)
                                && !has(self.icmpCode)
                            - fieldPath: .portRange
                              message: needs the protocol tcp or udp
                              rule: '!has(self.portRange) || self.protocol == ''tcp''
                                || self.protocol == ''udp'''
                        required:
                        - action
                        - direction
                        type: object
                        x-kubernetes-validations:
                        - message: an inbound rule has a source, and an outbound rule
                            a destination
                          rule: has(self.source) == (self.direction == 'inbound')
                            && has(self.destination) == (self.direction == 'outbound')
                        - fieldPath: .action
                          message: a security group can only allow
                          rule: self.action == 'allow'
                        - fieldPath: .securityGroupID
                          message: 'is not supported: a rule belongs to the group
                            that lists it'
                          rule: '!has(self.securityGroupID)'
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: atomic
                    tags:
                      description: Tags are added to the group if Slipway created
                        it.
                      items:
                        pattern: ^[-\w .:]{1,128}$
                        type: string
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: give an id or a name
                    rule: has(self.id) || has(self.name)
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              vpcSubnets:
                description: VPCSubnets are the VPC's subnets. Defaults to one in
                  each of the region's three zones. It needs create-infra.
                items:
                  description: Subnet is a subnet of the VPC.
                  properties:
                    cidr:
                      description: CIDR is the subnet's address range. If unset, the
                        subnet gets 256 addresses.
                      format: cidr
                      maxLength: 18
                      type: string
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    zone:
                      description: Zone is the subnet's zone, such as `us-south-1`.
                        If unset, the subnets take the region's zones in turn.
                      maxLength: 20
                      type: string
                  type: object
                maxItems: 15
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              zone:
                description: Zone is the workspace's zone, such as `dal10`. It is
                  required with create-infra.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: is not a PowerVS zone, such as dal10 or eu-de-1
                  rule: self.matches('^((dal|wdc|tor|mon|sao|lon|mad|syd|tok|osa|che)[0-9]{2}|(eu-de|in-mum)-[0-9]|us-south|us-east)$')
            type: object
            x-kubernetes-validations:
            - fieldPath: .serviceInstanceID
              message: give either this or serviceInstance
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
            - fieldPath: .dhcpServer
              message: a DHCP server has a network of its own, so name either this
                or network
              rule: '!(self.?network.?id.hasValue() || self.?network.?name.hasValue()
                || self.?network.?regex.hasValue()) || !(self.?dhcpServer.?id.hasValue()
                || self.?dhcpServer.?name.hasValue())'
            - fieldPath: .transitGateway.globalRouting
              message: cannot be false, since zone is not in the VPC's region
              rule: self.?transitGateway.?globalRouting.orValue(true) || !has(self.zone)
                || !has(self.vpc) || ['us-south dal', 'us-south us-south', 'us-east
                wdc', 'us-east us-east', 'ca-tor tor', 'ca-mon mon', 'br-sao sao',
                'eu-de eu-de', 'eu-gb lon', 'eu-es mad', 'au-syd syd', 'jp-tok tok',
                'jp-osa osa', 'in-che che', 'in-mum in-mum'].exists(pair, (self.vpc.region
                + ' ' + self.zone).startsWith(pair))
            - fieldPath: .vpcSubnets
              message: each zone must be in the VPC's region
              rule: '!has(self.vpc) || !has(self.vpcSubnets) || self.vpcSubnets.all(subnet,
                !has(subnet.zone) || subnet.zone.startsWith(self.vpc.region + ''-''))'
            - fieldPath: .cosInstance
              message: has no effect without ignition
              rule: '!has(self.cosInstance) || has(self.ignition)'
          status:
            description: Status is the last observed state.
            properties:
              conditions:
                description: |-
                  Conditions always includes Ready. While Ready is false, Reconciling means that Slipway is still working, and
                  Stalled means that somebody has to act.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    severity:
                      type: string
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              cosInstance:
                description: CosInstance is the Object Storage instance with the Ignition
                  files.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              cosKey:
                description: CosKey is the key of that instance that signs their URLs.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              dhcpServer:
                description: DHCPServer is the DHCP server of the machines' network.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              initialization:
                description: Initialization tells Cluster API whether the infrastructure
                  has been provisioned.
                properties:
                  provisioned:
                    description: Provisioned becomes true when the cloud resources
                      are first ready, and then stays true.
                    type: boolean
                type: object
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              loadBalancers:
                additionalProperties:
                  description: LoadBalancerStatus is a load balancer.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    hostname:
                      description: Hostname is the load balancer's DNS name.
                      type: string
                    id:
                      description: ID is the resource's ID.
                      type: string
                    state:
                      description: State is the load balancer's state, as IBM Cloud
                        reports it.
                      type: string
                  type: object
                description: LoadBalancers are the load balancers, by name, or by
                  ID if the spec gives an ID.
                type: object
              network:
                description: Network is the machines' network.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              ready:
                description: Ready is true while the cloud resources can be used.
                type: boolean
              resourceGroupID:
                description: ResourceGroup is the resource group.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              serviceInstance:
                description: ServiceInstance is the workspace, once it can be used.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              transitGateway:
                description: TransitGateway is the transit gateway.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                  powerVSConnection:
                    description: PowerVSConnection is the gateway's connection to
                      the workspace.
                    properties:
                      controllerCreated:
                        description: ControllerCreated is true if the resource is
                          deleted with the cluster.
                        type: boolean
                      id:
                        description: ID is the resource's ID.
                        type: string
                    type: object
                  vpcConnection:
                    description: VPCConnection is the gateway's connection to the
                      VPC.
                    properties:
                      controllerCreated:
                        description: ControllerCreated is true if the resource is
                          deleted with the cluster.
                        type: boolean
                      id:
                        description: ID is the resource's ID.
                        type: string
                    type: object
                type: object
              v1beta2:
                description: V1Beta2 repeats the Ready condition where the IBM Cloud
                  provider's users look for it.
                properties:
                  conditions:
                    description: Conditions holds Ready.
                    items:
                      description: Condition contains details for one aspect of the
                        current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: |-
                            lastTransitionTime is the last time the condition transitioned from one status to another.
                            This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: |-
                            message is a human readable message indicating details about the transition.
                            This may be an empty string.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: |-
                            observedGeneration represents the .metadata.generation that the condition was set based upon.
                            For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                            with respect to the current state of the instance.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: |-
                            reason contains a programmatic identifier indicating the reason for the condition's last transition.
                            Producers of specific condition types may define expected values and meanings for this field,
                            and whether the values are considered a guaranteed API.
                            The value should be a CamelCase string.
                            This field may not be empty.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: status of the condition, one of True, False,
                            Unknown.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          maxLength: 316
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
              vpc:
                description: VPC is the VPC.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              vpcSecurityGroups:
                additionalProperties:
                  description: SecurityGroupStatus is a security group.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    id:
                      description: ID is the resource's ID.
                      type: string
                    ruleIDs:
                      description: RuleIDs are the IDs of the group's rules.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                description: VPCSecurityGroups are the security groups, by name.
                type: object
              vpcSubnet:
                additionalProperties:
                  description: Part identifies one IBM Cloud resource of the cluster.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    id:
                      description: ID is the resource's ID.
                      type: string
                  type: object
                description: VPCSubnets are the subnets, by name.
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.zone
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone ==
            oldSelf.spec.zone : !has(oldSelf.spec.zone))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance)
            && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.resourceGroup
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) &&
            self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : "")
            == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID
            : "")'
        - fieldPath: .spec.zone
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone ==
            oldSelf.spec.zone : !has(oldSelf.spec.zone))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance)
            && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.resourceGroup
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) &&
            self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))'
        - fieldPath: .spec.network
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.network) ? has(oldSelf.spec.network) && self.spec.network
            == oldSelf.spec.network : !has(oldSelf.spec.network))'
        - fieldPath: .spec.dhcpServer
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.dhcpServer) ? has(oldSelf.spec.dhcpServer) && self.spec.dhcpServer
            == oldSelf.spec.dhcpServer : !has(oldSelf.spec.dhcpServer))'
        - fieldPath: .spec.vpc
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.vpc) ? has(oldSelf.spec.vpc) && self.spec.vpc == oldSelf.spec.vpc
            : !has(oldSelf.spec.vpc))'
        - fieldPath: .spec.vpcSubnets
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.vpcSubnets) ? has(oldSelf.spec.vpcSubnets) && self.spec.vpcSubnets
            == oldSelf.spec.vpcSubnets : !has(oldSelf.spec.vpcSubnets))'
        - fieldPath: .spec.transitGateway
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.transitGateway) ? has(oldSelf.spec.transitGateway) &&
            self.spec.transitGateway == oldSelf.spec.transitGateway : !has(oldSelf.spec.transitGateway))'
        - fieldPath: .spec.loadBalancers
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.loadBalancers) ? has(oldSelf.spec.loadBalancers) &&
            self.spec.loadBalancers == oldSelf.spec.loadBalancers : !has(oldSelf.spec.loadBalancers))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : "")
            == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID
            : "")'
        - fieldPath: .spec.vpcSecurityGroups
          message: a group cannot be dropped or renamed once the infrastructure is
            built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || !has(oldSelf.spec.vpcSecurityGroups) || oldSelf.spec.vpcSecurityGroups.all(old,
            has(self.spec.vpcSecurityGroups) && self.spec.vpcSecurityGroups.exists(group,
            has(old.id) ? has(group.id) && group.id == old.id : !has(group.id) &&
            group.name == old.name))'
        - message: 'metadata.name: the names of the VPC, subnets, load balancers and
            gateway are made from it, so it must begin with a letter, and have no
            dot and at most 37 characters; or give each of those a name'
          rule: '!has(self.spec.vpc) || self.metadata.name.matches(''^[a-z][-a-z0-9]{0,36}$'')
            || (has(self.spec.vpc.id) || has(self.spec.vpc.name)) && (self.spec.?transitGateway.?id.hasValue()
            || self.spec.?transitGateway.?name.hasValue()) && has(self.spec.vpcSubnets)
            && self.spec.vpcSubnets.all(s, has(s.id) || has(s.name)) && has(self.spec.loadBalancers)
            && self.spec.loadBalancers.all(l, has(l.id) || has(l.name))'
        - fieldPath: .spec.cosInstance
          message: cannot change, and ignition cannot be removed, once the infrastructure
            is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.ignition)
            || has(self.spec.ignition) && (has(self.spec.cosInstance) ? has(oldSelf.spec.cosInstance)
            && self.spec.cosInstance == oldSelf.spec.cosInstance : !has(oldSelf.spec.cosInstance))'
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta3
    schema:
      openAPIV3Schema:
        description: |-
          IBMPowerVSCluster is a cluster's infrastructure on IBM Power Virtual Server. Without the annotation
          `powervs.cluster.x-k8s.io/create-infra`, it names an existing workspace and network, and Slipway creates nothing.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the desired state.
            properties:
              controlPlaneEndpoint:
                description: |-
                  ControlPlaneEndpoint is the address of the API server. With create-infra, it defaults to the public load
                  balancer.
                properties:
                  host:
                    description: Host is a host name or an IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: Port is the API server's port. With create-infra,
                      it defaults to the Cluster's apiServerPort, or else to 6443.
                    format: int32
                    maximum: 65535
                    minimum: 0
                    type: integer
                type: object
              cosInstance:
                description: CosInstance says where the Ignition files are kept. It
                  needs ignition.
                properties:
                  bucketName:
                    description: BucketName defaults to `<cluster>-cosbucket`. It
                      has to be unique among all of IBM's customers.
                    maxLength: 63
                    pattern: ^[a-z0-9][a-z0-9.-]+[a-z0-9]$
                    type: string
                  bucketRegion:
                    description: BucketRegion defaults to the VPC's region.
                    maxLength: 32
                    pattern: ^[a-z][-a-z0-9]*$
                    type: string
                  name:
                    description: |-
                      Name defaults to `<cluster>-cosinstance`. An existing instance with a name that you give is used, and must have
                      the bucket.
                    maxLength: 63
                    minLength: 3
                    pattern: ^[a-z0-9][a-z0-9.-]+[a-z0-9]$
                    type: string
                type: object
              credentialsSecretRef:
                description: |-
                  CredentialsSecretRef names a Secret with the key `ibmcloud_api_key` or `ibm-credentials.env`. It is used for the
                  cluster, its machines and its images. If unset, the hub's own API key is used.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              dhcpServer:
                description: DHCPServer describes the DHCP server whose network the
                  machines join. It needs create-infra.
                properties:
                  cidr:
                    description: CIDR is the address range of a new network. If unset,
                      IBM Cloud chooses the range.
                    format: cidr
                    maxLength: 18
                    type: string
                  dnsServer:
                    default: 1.1.1.1
                    description: DNSServer is the DNS server that a new DHCP server
                      announces.
                    format: ipv4
                    maxLength: 15
                    type: string
                  id:
                    description: ID is the ID of an existing DHCP server.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name defaults to the cluster's name. The server's
                      network is named `DHCPSERVER<name>_Private`.
                    maxLength: 100
                    pattern: ^[-a-zA-Z0-9]+$
                    type: string
                  snat:
                    default: true
                    description: SNAT gives a new network access to the internet.
                    type: boolean
                type: object
              ignition:
                description: |-
                  Ignition puts each machine's bootstrap data into Object Storage, and gives its VM a presigned URL. It needs
                  create-infra.
                properties:
                  version:
                    default: "2.3"
                    description: Version is that of the configuration that points
                      to the file.
                    enum:
                    - "2.3"
                    - "2.4"
                    - "3.0"
                    - "3.1"
                    - "3.2"
                    - "3.3"
                    - "3.4"
                    type: string
                type: object
              loadBalancers:
                description: |-
                  LoadBalancers forward traffic to the control plane's machines. Defaults to one load balancer. It needs
                  create-infra.
                items:
                  description: |-
                    LoadBalancer listens on the API server's port, and on any additional ports. An existing load balancer must already
                    have those listeners.
                  properties:
                    additionalListeners:
                      description: AdditionalListeners are the load balancer's ports
                        other than the API server's.
                      items:
                        description: Listener is a port of a load balancer. It forwards
                          traffic to the same port on the machines.
                        properties:
                          defaultPoolName:
                            description: DefaultPoolName names the listener's backend
                              pool.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          port:
                            description: Port is the port to listen on.
                            format: int64
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            description: Protocol is the listener's protocol. Defaults
                              to tcp.
                            enum:
                            - http
                            - https
                            - tcp
                            - udp
                            type: string
                          selector:
                            description: |-
                              Selector selects the IBMPowerVSMachines that get the traffic, by their labels. Defaults to the control plane's
                              machines.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        required:
                        - port
                        type: object
                      maxItems: 9
                      type: array
                      x-kubernetes-list-map-keys:
                      - port
                      x-kubernetes-list-type: map
                    backendPools:
                      description: |-
                        BackendPools are pools with settings of their own. Any other pool uses TCP and round robin, and is named
                        `<name>-pool-<port>`.
                      items:
                        description: BackendPool is the group of machines behind a
                          listener.
                        properties:
                          algorithm:
                            description: Algorithm says how traffic is spread over
                              the machines.
                            enum:
                            - least_connections
                            - round_robin
                            - weighted_round_robin
                            type: string
                          healthMonitor:
                            description: HealthMonitor configures the health checks
                              of the machines.
                            properties:
                              delay:
                                description: Delay is the number of seconds between
                                  checks.
                                format: int64
                                maximum: 60
                                minimum: 2
                                type: integer
                              port:
                                description: Port is the port to check. Defaults to
                                  the listener's port.
                                format: int64
                                maximum: 65535
                                minimum: 1
                                type: integer
                              retries:
                                description: Retries is how many checks may fail.
                                format: int64
                                maximum: 10
                                minimum: 1
                                type: integer
                              timeout:
                                description: Timeout is the number of seconds that
                                  a check may take.
                                format: int64
                                maximum: 59
                                minimum: 1
                                type: integer
                              type:
                                description: Type is the protocol of the check.
                                enum:
                                - http
                                - https
                                - tcp
                                type: string
                              urlPath:
                                description: URLPath is the path that an HTTP check
                                  requests.
                                maxLength: 1024
                                pattern: ^/\S*$
                                type: string
                            required:
                            - delay
                            - retries
                            - timeout
                            - type
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .delay
                              message: must be greater than timeout
                              rule: self.delay > self.timeout
                          name:
                            description: Name is the name that a listener's defaultPoolName
                              refers to.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          protocol:
                            description: Protocol is the protocol that the machines
                              serve.
                            enum:
                            - http
                            - https
                            - tcp
                            - udp
                            type: string
                        required:
                        - algorithm
                        - healthMonitor
                        - protocol
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    public:
                      default: true
                      description: Public gives the load balancer addresses on the
                        internet.
                      type: boolean
                    securityGroups:
                      description: SecurityGroups are the load balancer's security
                        groups. Defaults to the VPC's default group.
                      items:
                        description: VPCResource identifies a resource of the VPC
                          service. If both fields are set, the ID is used.
                        properties:
                          id:
                            description: ID is the ID of an existing resource.
                            maxLength: 64
                            pattern: ^[-0-9a-z_]+$
                            type: string
                          name:
                            description: Name is the resource's name. Where the name
                              is optional, its default is derived from the cluster's
                              name.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      maxItems: 5
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: give each an id or a name
                        rule: self.all(one, has(one.id) || has(one.name))
                    subnets:
                      description: Subnets are the load balancer's subnets. Defaults
                        to all of vpcSubnets.
                      items:
                        description: VPCResource identifies a resource of the VPC
                          service. If both fields are set, the ID is used.
                        properties:
                          id:
                            description: ID is the ID of an existing resource.
                            maxLength: 64
                            pattern: ^[-0-9a-z_]+$
                            type: string
                          name:
                            description: Name is the resource's name. Where the name
                              is optional, its default is derived from the cluster's
                              name.
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        type: object
                      maxItems: 15
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: give each an id or a name
                        rule: self.all(one, has(one.id) || has(one.name))
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .name
                    message: may have at most 52 characters, since its pools' names
                      are made from it
                    rule: has(self.id) || !has(self.name) || size(self.name) <= 52
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
                - message: one must be public
                  rule: size(self) == 0 || self.exists(balancer, balancer.public)
              network:
                description: |-
                  Network is the machines' network. With create-infra, if no network has this name, a new DHCP server gets the
                  name.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              resourceGroup:
                description: |-
                  ResourceGroup is the existing resource group in which resources are created. It needs create-infra, and is
                  required with it.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              serviceInstance:
                description: ServiceInstance is the workspace. For a machine or an
                  image, it defaults to the cluster's workspace.
                properties:
                  id:
                    description: ID is the resource's ID.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name is the resource's name.
                    maxLength: 255
                    minLength: 1
                    type: string
                  regex:
                    description: Regex is a regular expression that matches the resource's
                      name.
                    maxLength: 255
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give only one of id, name and regex
                  rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.regex)
                    ? 1 : 0) <= 1'
              serviceInstanceID:
                description: ServiceInstanceID is the older spelling of serviceInstance.id.
                maxLength: 64
                pattern: ^[-\w]*$
                type: string
              transitGateway:
                description: TransitGateway connects the workspace to the VPC. It
                  needs create-infra.
                properties:
                  globalRouting:
                    description: |-
                      GlobalRouting routes between regions, and costs more. By default it is on if the zone is outside the VPC's
                      region.
                    type: boolean
                  id:
                    description: ID is the ID of an existing gateway.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  name:
                    description: Name defaults to `<cluster>-transitgateway`. The
                      names of the gateway's connections are 8 characters longer.
                    maxLength: 55
                    pattern: ^[a-zA-Z]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$
                    type: string
                type: object
              vpc:
                description: VPC is the VPC for the load balancers. It needs create-infra,
                  and is required with it.
                properties:
                  id:
                    description: ID is the ID of an existing resource.
                    maxLength: 64
                    pattern: ^[-0-9a-z_]+$
                    type: string
                  name:
                    description: Name is the resource's name. Where the name is optional,
                      its default is derived from the cluster's name.
                    maxLength: 63
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  region:
                    description: Region is the VPC's region.
                    enum:
                    - us-south
                    - us-east
                    - ca-tor
                    - ca-mon
                    - br-sao
                    - eu-de
                    - eu-gb
                    - eu-es
                    - au-syd
                    - jp-tok
                    - jp-osa
                    - in-che
                    - in-mum
                    maxLength: 16
                    type: string
                required:
                - region
                type: object
              vpcSecurityGroups:
                description: |-
                  VPCSecurityGroups are security groups that load balancers can name. Their rules may change at any time. It needs
                  create-infra.
                items:
                  description: |-
                    SecurityGroup is a set of rules. A group that Slipway created is kept at exactly these rules. Any other group must
                    already have them.
                  properties:
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    rules:
                      description: Rules say which traffic is allowed.
                      items:
                        description: Rule allows traffic.
                        properties:
                          action:
                            description: Action must be allow.
                            enum:
                            - allow
                            - deny
                            type: string
                          destination:
                            description: Destination describes the traffic of an outbound
                              rule.
                            properties:
                              icmpCode:
                                description: ICMPCode is the ICMP code to match. Defaults
                                  to every code.
                                format: int64
                                type: integer
                              icmpType:
                                description: ICMPType is the ICMP type to match. Defaults
                                  to every type.
                                format: int64
                                type: integer
                              portRange:
                                description: PortRange is the range of ports to match.
                                  Defaults to every port.
                                properties:
                                  maximumPort:
                                    description: MaximumPort is the last port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  minimumPort:
                                    description: MinimumPort is the first port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                required:
                                - maximumPort
                                - minimumPort
                                type: object
                                x-kubernetes-validations:
                                - message: maximumPort is below minimumPort
                                  rule: self.maximumPort >= self.minimumPort
                              protocol:
                                description: Protocol is the protocol to match. The
                                  value all matches TCP, UDP and ICMP.
                                enum:
                                - all
                                - icmp
                                - tcp
                                - udp
                                type: string
                              remotes:
                                description: Remotes are the peers that the traffic
                                  comes from or goes to.
                                items:
                                  description: Remote is a peer that traffic comes
                                    from or goes to.
                                  properties:
                                    address:
                                      description: Address is a single IP address.
                                      format: ipv4
                                      type: string
                                    cidrSubnetName:
                                      description: CIDRSubnetName names a subnet of
                                        the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    remoteType:
                                      description: RemoteType says which of the other
                                        fields identifies the peer.
                                      enum:
                                      - any
                                      - cidr
                                      - address
                                      - sg
                                      type: string
                                    securityGroupName:
                                      description: SecurityGroupName names a security
                                        group of the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                  required:
                                  - remoteType
                                  type: object
                                  x-kubernetes-validations:
                                  - message: cidr needs cidrSubnetName, address needs
                                      address, sg needs securityGroupName, and none
                                      takes another
                                    rule: has(self.cidrSubnetName) == (self.remoteType
                                      == 'cidr') && has(self.address) == (self.remoteType
                                      == 'address') && has(self.securityGroupName)
                                      == (self.remoteType == 'sg')
                                maxItems: 25
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - protocol
                            - remotes
                            type: object
                            x-kubernetes-validations:
                            - message: icmpType and icmpCode need the protocol icmp
                              rule: self.protocol == 'icmp' || !has(self.icmpType)
                                && !has(self.icmpCode)
                            - fieldPath: .portRange
                              message: needs the protocol tcp or udp
                              rule: '!has(self.portRange) || self.protocol == ''tcp''
                                || self.protocol == ''udp'''
                          direction:
                            description: Direction says whether the rule is for inbound
                              or outbound traffic.
                            enum:
                            - inbound
                            - outbound
                            type: string
                          securityGroupID:
                            description: SecurityGroupID is not supported, and must
                              not be set.
                            type: string
                          source:
                            description: Source describes the traffic of an inbound
                              rule.
                            properties:
                              icmpCode:
                                description: ICMPCode is the ICMP code to match. Defaults
                                  to every code.
                                format: int64
                                type: integer
                              icmpType:
                                description: ICMPType is the ICMP type to match. Defaults
                                  to every type.
                                format: int64
                                type: integer
                              portRange:
                                description: PortRange is the range of ports to match.
                                  Defaults to every port.
                                properties:
                                  maximumPort:
                                    description: MaximumPort is the last port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  minimumPort:
                                    description: MinimumPort is the first port.
                                    format: int64
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                required:
                                - maximumPort
                                - minimumPort
                                type: object
                                x-kubernetes-validations:
                                - message: maximumPort is below minimumPort
                                  rule: self.maximumPort >= self.minimumPort
                              protocol:
                                description: Protocol is the protocol to match. The
                                  value all matches TCP, UDP and ICMP.
                                enum:
                                - all
                                - icmp
                                - tcp
                                - udp
                                type: string
                              remotes:
                                description: Remotes are the peers that the traffic
                                  comes from or goes to.
                                items:
                                  description: Remote is a peer that traffic comes
                                    from or goes to.
                                  properties:
                                    address:
                                      description: Address is a single IP address.
                                      format: ipv4
                                      type: string
                                    cidrSubnetName:
                                      description: CIDRSubnetName names a subnet of
                                        the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    remoteType:
                                      description: RemoteType says which of the other
                                        fields identifies the peer.
                                      enum:
                                      - any
                                      - cidr
                                      - address
                                      - sg
                                      type: string
                                    securityGroupName:
                                      description: SecurityGroupName names a security
                                        group of the VPC.
                                      maxLength: 63
                                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                  required:
                                  - remoteType
                                  type: object
                                  x-kubernetes-validations:
                                  - message: cidr needs cidrSubnetName, address needs
                                      address, sg needs securityGroupName, and none
                                      takes another
                                    rule: has(self.cidrSubnetName) == (self.remoteType
                                      == 'cidr') && has(self.address) == (self.remoteType
                                      == 'address') && has(self.securityGroupName)
                                      == (self.remoteType == 'sg')
                                maxItems: 25
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - protocol
                            - remotes
                            type: object
                            x-kubernetes-validations:
                            - message: icmpType and icmpCode need the protocol icmp
                              rule: self.protocol == 'icmp' || !has(self.icmpType)
                                && !has(self.icmpCode)
                            - fieldPath: .portRange
                              message: needs the protocol tcp or udp
                              rule: '!has(self.portRange) || self.protocol == ''tcp''
                                || self.protocol == ''udp'''
                        required:
                        - action
                        - direction
                        type: object
                        x-kubernetes-validations:
                        - message: an inbound rule has a source, and an outbound rule
                            a destination
                          rule: has(self.source) == (self.direction == 'inbound')
                            && has(self.destination) == (self.direction == 'outbound')
                        - fieldPath: .action
                          message: a security group can only allow
                          rule: self.action == 'allow'
                        - fieldPath: .securityGroupID
                          message: 'is not supported: a rule belongs to the group
                            that lists it'
                          rule: '!has(self.securityGroupID)'
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: atomic
                    tags:
                      description: Tags are added to the group if Slipway created
                        it.
                      items:
                        pattern: ^[-\w .:]{1,128}$
                        type: string
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: give an id or a name
                    rule: has(self.id) || has(self.name)
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              vpcSubnets:
                description: VPCSubnets are the VPC's subnets. Defaults to one in
                  each of the region's three zones. It needs create-infra.
                items:
                  description: Subnet is a subnet of the VPC.
                  properties:
                    cidr:
                      description: CIDR is the subnet's address range. If unset, the
                        subnet gets 256 addresses.
                      format: cidr
                      maxLength: 18
                      type: string
                    id:
                      description: ID is the ID of an existing resource.
                      maxLength: 64
                      pattern: ^[-0-9a-z_]+$
                      type: string
                    name:
                      description: Name is the resource's name. Where the name is
                        optional, its default is derived from the cluster's name.
                      maxLength: 63
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    zone:
                      description: Zone is the subnet's zone, such as `us-south-1`.
                        If unset, the subnets take the region's zones in turn.
                      maxLength: 20
                      type: string
                  type: object
                maxItems: 15
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two have the same name
                  rule: self.all(a, !has(a.name) || self.exists_one(b, has(b.name)
                    && b.name == a.name))
              zone:
                description: Zone is the workspace's zone, such as `dal10`. It is
                  required with create-infra.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: is not a PowerVS zone, such as dal10 or eu-de-1
                  rule: self.matches('^((dal|wdc|tor|mon|sao|lon|mad|syd|tok|osa|che)[0-9]{2}|(eu-de|in-mum)-[0-9]|us-south|us-east)$')
            type: object
            x-kubernetes-validations:
            - fieldPath: .serviceInstanceID
              message: give either this or serviceInstance
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
            - fieldPath: .dhcpServer
              message: a DHCP server has a network of its own, so name either this
                or network
              rule: '!(self.?network.?id.hasValue() || self.?network.?name.hasValue()
                || self.?network.?regex.hasValue()) || !(self.?dhcpServer.?id.hasValue()
                || self.?dhcpServer.?name.hasValue())'
            - fieldPath: .transitGateway.globalRouting
              message: cannot be false, since zone is not in the VPC's region
              rule: self.?transitGateway.?globalRouting.orValue(true) || !has(self.zone)
                || !has(self.vpc) || ['us-south dal', 'us-south us-south', 'us-east
                wdc', 'us-east us-east', 'ca-tor tor', 'ca-mon mon', 'br-sao sao',
                'eu-de eu-de', 'eu-gb lon', 'eu-es mad', 'au-syd syd', 'jp-tok tok',
                'jp-osa osa', 'in-che che', 'in-mum in-mum'].exists(pair, (self.vpc.region
                + ' ' + self.zone).startsWith(pair))
            - fieldPath: .vpcSubnets
              message: each zone must be in the VPC's region
              rule: '!has(self.vpc) || !has(self.vpcSubnets) || self.vpcSubnets.all(subnet,
                !has(subnet.zone) || subnet.zone.startsWith(self.vpc.region + ''-''))'
            - fieldPath: .cosInstance
              message: has no effect without ignition
              rule: '!has(self.cosInstance) || has(self.ignition)'
          status:
            description: Status is the last observed state.
            properties:
              conditions:
                description: |-
                  Conditions always includes Ready. While Ready is false, Reconciling means that Slipway is still working, and
                  Stalled means that somebody has to act.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    severity:
                      type: string
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              cosInstance:
                description: CosInstance is the Object Storage instance with the Ignition
                  files.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              cosKey:
                description: CosKey is the key of that instance that signs their URLs.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              dhcpServer:
                description: DHCPServer is the DHCP server of the machines' network.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              initialization:
                description: Initialization tells Cluster API whether the infrastructure
                  has been provisioned.
                properties:
                  provisioned:
                    description: Provisioned becomes true when the cloud resources
                      are first ready, and then stays true.
                    type: boolean
                type: object
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              loadBalancers:
                additionalProperties:
                  description: LoadBalancerStatus is a load balancer.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    hostname:
                      description: Hostname is the load balancer's DNS name.
                      type: string
                    id:
                      description: ID is the resource's ID.
                      type: string
                    state:
                      description: State is the load balancer's state, as IBM Cloud
                        reports it.
                      type: string
                  type: object
                description: LoadBalancers are the load balancers, by name, or by
                  ID if the spec gives an ID.
                type: object
              network:
                description: Network is the machines' network.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              ready:
                description: Ready is true while the cloud resources can be used.
                type: boolean
              resourceGroupID:
                description: ResourceGroup is the resource group.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              serviceInstance:
                description: ServiceInstance is the workspace, once it can be used.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              transitGateway:
                description: TransitGateway is the transit gateway.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                  powerVSConnection:
                    description: PowerVSConnection is the gateway's connection to
                      the workspace.
                    properties:
                      controllerCreated:
                        description: ControllerCreated is true if the resource is
                          deleted with the cluster.
                        type: boolean
                      id:
                        description: ID is the resource's ID.
                        type: string
                    type: object
                  vpcConnection:
                    description: VPCConnection is the gateway's connection to the
                      VPC.
                    properties:
                      controllerCreated:
                        description: ControllerCreated is true if the resource is
                          deleted with the cluster.
                        type: boolean
                      id:
                        description: ID is the resource's ID.
                        type: string
                    type: object
                type: object
              v1beta2:
                description: V1Beta2 repeats the Ready condition where the IBM Cloud
                  provider's users look for it.
                properties:
                  conditions:
                    description: Conditions holds Ready.
                    items:
                      description: Condition contains details for one aspect of the
                        current state of this API Resource.
                      properties:
                        lastTransitionTime:
                          description: |-
                            lastTransitionTime is the last time the condition transitioned from one status to another.
                            This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                          format: date-time
                          type: string
                        message:
                          description: |-
                            message is a human readable message indicating details about the transition.
                            This may be an empty string.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: |-
                            observedGeneration represents the .metadata.generation that the condition was set based upon.
                            For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                            with respect to the current state of the instance.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: |-
                            reason contains a programmatic identifier indicating the reason for the condition's last transition.
                            Producers of specific condition types may define expected values and meanings for this field,
                            and whether the values are considered a guaranteed API.
                            The value should be a CamelCase string.
                            This field may not be empty.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: status of the condition, one of True, False,
                            Unknown.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: type of condition in CamelCase or in foo.example.com/CamelCase.
                          maxLength: 316
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
              vpc:
                description: VPC is the VPC.
                properties:
                  controllerCreated:
                    description: ControllerCreated is true if the resource is deleted
                      with the cluster.
                    type: boolean
                  id:
                    description: ID is the resource's ID.
                    type: string
                type: object
              vpcSecurityGroups:
                additionalProperties:
                  description: SecurityGroupStatus is a security group.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    id:
                      description: ID is the resource's ID.
                      type: string
                    ruleIDs:
                      description: RuleIDs are the IDs of the group's rules.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                description: VPCSecurityGroups are the security groups, by name.
                type: object
              vpcSubnet:
                additionalProperties:
                  description: Part identifies one IBM Cloud resource of the cluster.
                  properties:
                    controllerCreated:
                      description: ControllerCreated is true if the resource is deleted
                        with the cluster.
                      type: boolean
                    id:
                      description: ID is the resource's ID.
                      type: string
                  type: object
                description: VPCSubnets are the subnets, by name.
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.zone
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone ==
            oldSelf.spec.zone : !has(oldSelf.spec.zone))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance)
            && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.resourceGroup
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) &&
            self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the workspace is built
          rule: '!oldSelf.?status.?serviceInstance.?controllerCreated.orValue(false)
            || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : "")
            == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID
            : "")'
        - fieldPath: .spec.zone
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone ==
            oldSelf.spec.zone : !has(oldSelf.spec.zone))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance)
            && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.resourceGroup
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.resourceGroup) ? has(oldSelf.spec.resourceGroup) &&
            self.spec.resourceGroup == oldSelf.spec.resourceGroup : !has(oldSelf.spec.resourceGroup))'
        - fieldPath: .spec.network
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.network) ? has(oldSelf.spec.network) && self.spec.network
            == oldSelf.spec.network : !has(oldSelf.spec.network))'
        - fieldPath: .spec.dhcpServer
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.dhcpServer) ? has(oldSelf.spec.dhcpServer) && self.spec.dhcpServer
            == oldSelf.spec.dhcpServer : !has(oldSelf.spec.dhcpServer))'
        - fieldPath: .spec.vpc
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.vpc) ? has(oldSelf.spec.vpc) && self.spec.vpc == oldSelf.spec.vpc
            : !has(oldSelf.spec.vpc))'
        - fieldPath: .spec.vpcSubnets
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.vpcSubnets) ? has(oldSelf.spec.vpcSubnets) && self.spec.vpcSubnets
            == oldSelf.spec.vpcSubnets : !has(oldSelf.spec.vpcSubnets))'
        - fieldPath: .spec.transitGateway
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.transitGateway) ? has(oldSelf.spec.transitGateway) &&
            self.spec.transitGateway == oldSelf.spec.transitGateway : !has(oldSelf.spec.transitGateway))'
        - fieldPath: .spec.loadBalancers
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.loadBalancers) ? has(oldSelf.spec.loadBalancers) &&
            self.spec.loadBalancers == oldSelf.spec.loadBalancers : !has(oldSelf.spec.loadBalancers))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the infrastructure is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : "")
            == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID
            : "")'
        - fieldPath: .spec.vpcSecurityGroups
          message: a group cannot be dropped or renamed once the infrastructure is
            built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.vpc)
            || !has(oldSelf.spec.vpcSecurityGroups) || oldSelf.spec.vpcSecurityGroups.all(old,
            has(self.spec.vpcSecurityGroups) && self.spec.vpcSecurityGroups.exists(group,
            has(old.id) ? has(group.id) && group.id == old.id : !has(group.id) &&
            group.name == old.name))'
        - message: 'metadata.name: the names of the VPC, subnets, load balancers and
            gateway are made from it, so it must begin with a letter, and have no
            dot and at most 37 characters; or give each of those a name'
          rule: '!has(self.spec.vpc) || self.metadata.name.matches(''^[a-z][-a-z0-9]{0,36}$'')
            || (has(self.spec.vpc.id) || has(self.spec.vpc.name)) && (self.spec.?transitGateway.?id.hasValue()
            || self.spec.?transitGateway.?name.hasValue()) && has(self.spec.vpcSubnets)
            && self.spec.vpcSubnets.all(s, has(s.id) || has(s.name)) && has(self.spec.loadBalancers)
            && self.spec.loadBalancers.all(l, has(l.id) || has(l.name))'
        - fieldPath: .spec.cosInstance
          message: cannot change, and ignition cannot be removed, once the infrastructure
            is built
          rule: '!oldSelf.?status.?initialization.?provisioned.orValue(false) || !has(oldSelf.spec.ignition)
            || has(self.spec.ignition) && (has(self.spec.cosInstance) ? has(oldSelf.spec.cosInstance)
            && self.spec.cosInstance == oldSelf.spec.cosInstance : !has(oldSelf.spec.cosInstance))'
    served: true
    storage: false
    subresources:
      status: {}
