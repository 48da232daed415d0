---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: rosacontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: ROSAControlPlane
    listKind: ROSAControlPlaneList
    plural: rosacontrolplanes
    shortNames:
    - rosacp
    singular: rosacontrolplane
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.version
      name: Version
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
          ROSAControlPlane is a cluster of Red Hat OpenShift Service on AWS, with a hosted control plane. It needs the feature
          gate ROSA. A field that is described as immutable can change only while the cluster does not exist in the service.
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
              additionalTags:
                additionalProperties:
                  description: TagValue is the value of an AWS tag.
                  maxLength: 256
                  pattern: ^[A-Za-z0-9 _.:=+@/-]*$
                  type: string
                description: AdditionalTags are put on the cluster's AWS resources.
                  Immutable.
                maxProperties: 50
                type: object
                x-kubernetes-validations:
                - message: 'a key has at most 128 characters, and does not start with
                    aws:'
                  rule: self.all(key, size(key) <= 128 && !key.startsWith('aws:'))
              auditLogRoleARN:
                description: AuditLogRoleARN is a role with which audit logs are sent
                  to CloudWatch.
                pattern: ^(arn:aws[-a-z]*:iam::[0-9]{12}:role/.+)?$
                type: string
              autoNode:
                description: AutoNode turns Karpenter on. It cannot be turned off
                  again.
                properties:
                  mode:
                    default: Disabled
                    description: Mode is Enabled or Disabled.
                    enum:
                    - Enabled
                    - Disabled
                    type: string
                  roleARN:
                    description: RoleARN is Karpenter's role.
                    maxLength: 2048
                    pattern: ^(arn:aws[-a-z]*:iam::[0-9]{12}:role/.+)?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: needs roleARN
                  rule: self.mode != 'Enabled' || has(self.roleARN) && size(self.roleARN)
                    > 0
              availabilityZones:
                description: AvailabilityZones are the zones of the subnets. Each
                  zone gets a default pool. Immutable.
                items:
                  type: string
                maxItems: 8
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              billingAccount:
                description: BillingAccount is the AWS account that pays for the service.
                  Defaults to the cluster's own account. Immutable.
                pattern: ^[0-9]{12}$
                type: string
              channel:
                description: Channel is a channel group with a minor version, such
                  as stable-4.19.
                maxLength: 32
                pattern: ^(stable|eus|fast|candidate|nightly)-[0-9]+\.[0-9]+$
                type: string
              channelGroup:
                description: ChannelGroup is the channel group that versions come
                  from. Defaults to stable when the cluster is created.
                enum:
                - stable
                - eus
                - fast
                - candidate
                - nightly
                type: string
              cloudWatchlogForwarder:
                description: CloudWatchLogForwarder sends the control plane's logs
                  to CloudWatch.
                properties:
                  applications:
                    description: Applications names components.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  cloudWatchLogGroupName:
                    description: CloudWatchLogGroupName is the log group.
                    type: string
                  cloudWatchLogRoleArn:
                    description: CloudWatchLogRoleArn is the role that writes the
                      logs.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  groupLogIDs:
                    description: GroupLogIDs names groups of components.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - cloudWatchLogGroupName
                - cloudWatchLogRoleArn
                type: object
              clusterRegistryConfig:
                description: ClusterRegistryConfig says which image registries may
                  be used.
                properties:
                  additionalTrustedCAs:
                    additionalProperties:
                      type: string
                    description: AdditionalTrustedCAs maps a registry's host name
                      to its CA certificate, in PEM.
                    type: object
                  allowedRegistriesForImport:
                    description: AllowedRegistriesForImport limits where users may
                      import images from.
                    items:
                      description: RegistryLocation is a registry.
                      properties:
                        domainName:
                          description: DomainName is the registry's host name, which
                            may contain wildcards.
                          type: string
                        insecure:
                          description: Insecure allows plain HTTP.
                          type: boolean
                      required:
                      - domainName
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  registrySources:
                    description: RegistrySources limits where nodes may pull from.
                    properties:
                      allowedRegistries:
                        description: AllowedRegistries lists the allowed registries.
                          All others are blocked.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      blockedRegistries:
                        description: BlockedRegistries lists the blocked registries.
                          All others are allowed.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      insecureRegistries:
                        description: InsecureRegistries lists the registries that
                          do not need a valid certificate.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                    x-kubernetes-validations:
                    - message: give allowedRegistries or blockedRegistries, not both
                      rule: size(self.?allowedRegistries.orValue([])) == 0 || size(self.?blockedRegistries.orValue([]))
                        == 0
                type: object
              controlPlaneEndpoint:
                description: ControlPlaneEndpoint is the address of the API server.
                  Slipway sets it.
                properties:
                  host:
                    description: Host is a host name or an IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: Port is the API server's port.
                    format: int32
                    type: integer
                type: object
              credentialsSecretRef:
                description: |-
                  CredentialsSecretRef names a Secret with `ocmClientID` and `ocmClientSecret`, or with `ocmToken`. The Secret may
                  also have `ocmApiUrl` and `ocmTokenUrl`. If unset, Slipway uses the Secret `rosa-creds-secret` in this namespace,
                  or else in `slipway-system`, or else `$OCM_TOKEN`.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              defaultMachinePoolSpec:
                description: |-
                  DefaultMachinePoolSpec describes the pools that are created with the cluster. Immutable, but a ROSAMachinePool
                  can take over each of those pools.
                properties:
                  autoscaling:
                    description: Autoscaling limits the total size of the default
                      pools. The limits are multiples of the number of zones.
                    properties:
                      maxReplicas:
                        description: MaxReplicas is the highest number of nodes, and
                          must be at least 1.
                        format: int32
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: MinReplicas is the lowest number of nodes, and
                          may be 0.
                        format: int32
                        minimum: 0
                        type: integer
                    required:
                    - maxReplicas
                    type: object
                    x-kubernetes-validations:
                    - message: minReplicas may not be above maxReplicas
                      rule: '!has(self.maxReplicas) || self.?minReplicas.orValue(0)
                        <= self.maxReplicas'
                  instanceType:
                    description: InstanceType is the EC2 instance type.
                    type: string
                  volumeSize:
                    description: VolumeSize is the root volume in GiB.
                    format: int32
                    maximum: 16384
                    minimum: 75
                    type: integer
                type: object
              deleteProtection:
                description: DeleteProtection makes the service refuse to delete the
                  cluster. If unset, the service's setting is not changed.
                enum:
                - Enabled
                - Disabled
                type: string
              domainPrefix:
                description: DomainPrefix is the prefix of the cluster's DNS names.
                  Immutable.
                maxLength: 15
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
              enableExternalAuthProviders:
                default: false
                description: EnableExternalAuthProviders replaces OpenShift's own
                  login with externalAuthProviders. Immutable.
                type: boolean
              endpointAccess:
                default: Public
                description: EndpointAccess is Public or Private. The hub has to be
                  able to reach a private cluster. Immutable.
                enum:
                - Public
                - Private
                type: string
              etcdEncryptionKMSARN:
                description: EtcdEncryptionKMSARN is a KMS key, with the tag `red-hat:true`,
                  that encrypts etcd. Immutable.
                type: string
              externalAuthProviders:
                description: ExternalAuthProviders holds at most one OIDC provider.
                items:
                  description: ExternalAuthProvider is an OIDC provider whose tokens
                    the cluster accepts.
                  properties:
                    claimMappings:
                      description: ClaimMappings turn a token into a user.
                      properties:
                        groups:
                          description: Groups gives the user's groups.
                          properties:
                            claim:
                              description: Claim names the claim that holds the user's
                                groups.
                              type: string
                            prefix:
                              description: Prefix is put before each group's name.
                              type: string
                          required:
                          - claim
                          type: object
                        username:
                          description: Username gives the user's name.
                          properties:
                            claim:
                              description: Claim names the claim that holds the user's
                                name.
                              type: string
                            prefix:
                              description: Prefix is put before the name.
                              minLength: 1
                              type: string
                            prefixPolicy:
                              description: PrefixPolicy is empty, NoPrefix or Prefix.
                              enum:
                              - ""
                              - NoPrefix
                              - Prefix
                              type: string
                          required:
                          - claim
                          type: object
                          x-kubernetes-validations:
                          - message: 'prefix goes with prefixPolicy: Prefix, and only
                              with that'
                            rule: has(self.prefix) == (has(self.prefixPolicy) && self.prefixPolicy
                              == 'Prefix')
                      type: object
                    claimValidationRules:
                      description: ClaimValidationRules are rules that every token
                        must satisfy.
                      items:
                        description: ClaimValidationRule is a rule that every token
                          must satisfy.
                        properties:
                          requiredClaim:
                            description: RequiredClaim is the claim that a token must
                              have.
                            properties:
                              claim:
                                description: Claim is the claim's name.
                                minLength: 1
                                type: string
                              requiredValue:
                                description: RequiredValue is the value that the claim
                                  must have.
                                minLength: 1
                                type: string
                            required:
                            - claim
                            - requiredValue
                            type: object
                          type:
                            default: RequiredClaim
                            description: Type is RequiredClaim.
                            enum:
                            - RequiredClaim
                            type: string
                        required:
                        - requiredClaim
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    issuer:
                      description: Issuer identifies the issuer of the tokens.
                      properties:
                        audiences:
                          description: Audiences are the audiences that a token may
                            be issued for.
                          items:
                            type: string
                          maxItems: 10
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        issuerCertificateAuthority:
                          description: IssuerCertificateAuthority names a ConfigMap
                            whose key `ca-bundle.crt` holds the provider's CA certificates.
                          properties:
                            name:
                              description: Name is the object's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        issuerURL:
                          description: IssuerURL is the provider's address.
                          pattern: ^https://[^\s]+$
                          type: string
                      required:
                      - audiences
                      - issuerURL
                      type: object
                    name:
                      description: Name is the provider's name.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.]*$
                      type: string
                    oidcClients:
                      description: OIDCClients are the cluster's own components that
                        log users in.
                      items:
                        description: OIDCClient is a component that logs users in.
                        properties:
                          clientID:
                            description: ClientID is the component's client ID at
                              the provider.
                            minLength: 1
                            type: string
                          clientSecret:
                            description: ClientSecret names a Secret with the key
                              `clientSecret`.
                            properties:
                              name:
                                description: Name is the object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          componentName:
                            description: ComponentName is the component's name, such
                              as console.
                            maxLength: 256
                            minLength: 1
                            type: string
                          componentNamespace:
                            description: ComponentNamespace is the component's namespace.
                            maxLength: 63
                            minLength: 1
                            type: string
                          extraScopes:
                            description: ExtraScopes are additional scopes to request.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - clientID
                        - clientSecret
                        - componentName
                        - componentNamespace
                        type: object
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - issuer
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .oidcClients
                    message: each clientID must be among issuer.audiences
                    rule: '!has(self.oidcClients) || self.oidcClients.all(client,
                      client.clientID in self.issuer.audiences)'
                maxItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              fips:
                default: Disabled
                description: FIPS restricts the cluster to validated cryptography.
                  Immutable.
                enum:
                - Enabled
                - Disabled
                type: string
              identityRef:
                description: IdentityRef is the AWS identity that creates the cluster.
                  Defaults to the hub's own identity.
                properties:
                  kind:
                    description: Kind is one of the three kinds of identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: Name is the identity's name.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              installerRoleARN:
                description: InstallerRoleARN is the role with which the service builds
                  the cluster. Immutable.
                pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                type: string
              network:
                description: Network holds the cluster's address ranges. Immutable.
                properties:
                  hostPrefix:
                    default: 23
                    description: HostPrefix is the prefix length of each node's share
                      of podCIDR.
                    format: int32
                    type: integer
                  machineCIDR:
                    description: MachineCIDR is the address range that contains the
                      subnets.
                    format: cidr
                    type: string
                  networkType:
                    default: OVNKubernetes
                    description: NetworkType is OVNKubernetes, or Other if an add-on
                      installs the network plugin.
                    enum:
                    - OVNKubernetes
                    - Other
                    type: string
                  podCIDR:
                    description: PodCIDR is the address range of pods.
                    format: cidr
                    type: string
                  serviceCIDR:
                    description: ServiceCIDR is the address range of Services.
                    format: cidr
                    type: string
                type: object
              oidcID:
                description: OIDCID is the ID of an OIDC configuration. Immutable.
                minLength: 1
                type: string
              provisionShardID:
                description: ProvisionShardID chooses where Red Hat runs the control
                  plane. Immutable.
                type: string
              region:
                description: Region is the AWS region. Immutable.
                pattern: ^[a-z0-9-]+$
                type: string
              rolesRef:
                description: RolesRef are the roles of the cluster's operators. Immutable.
                properties:
                  controlPlaneOperatorARN:
                    description: ControlPlaneOperatorARN is the role of the control
                      plane operator.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  imageRegistryARN:
                    description: ImageRegistryARN is the role of the image registry.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  ingressARN:
                    description: IngressARN is the role of the ingress operator.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  kmsProviderARN:
                    description: KMSProviderARN is the role for the encryption of
                      etcd.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  kubeCloudControllerARN:
                    description: KubeCloudControllerARN is the role of the cloud controller
                      manager.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  networkARN:
                    description: NetworkARN is the role of the network controller.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  nodePoolManagementARN:
                    description: NodePoolManagementARN is the role of the controller
                      that creates nodes.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                  storageARN:
                    description: StorageARN is the role of the EBS driver.
                    pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                    type: string
                required:
                - controlPlaneOperatorARN
                - imageRegistryARN
                - ingressARN
                - kmsProviderARN
                - kubeCloudControllerARN
                - networkARN
                - nodePoolManagementARN
                - storageARN
                type: object
              rosaClusterName:
                description: RosaClusterName is the cluster's name in the service.
                  Immutable.
                maxLength: 54
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
              rosaNetworkRef:
                description: ROSANetworkRef names a ROSANetwork, in the place of subnets
                  and availabilityZones. Immutable.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              rosaRoleConfigRef:
                description: ROSARoleConfigRef names a ROSARoleConfig, in the place
                  of the role ARNs, rolesRef and oidcID. Immutable.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              s3LogForwarder:
                description: S3LogForwarder sends the control plane's logs to S3.
                properties:
                  applications:
                    description: Applications names components.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  groupLogIDs:
                    description: GroupLogIDs names groups of components.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  s3ConfigBucketName:
                    description: S3ConfigBucketName is the bucket.
                    type: string
                  s3ConfigBucketPrefix:
                    description: S3ConfigBucketPrefix is the prefix of the names of
                      the log objects.
                    type: string
                required:
                - s3ConfigBucketName
                type: object
              subnets:
                description: |-
                  Subnets are subnet IDs: a private subnet for each zone, and public subnets unless the cluster is private.
                  Immutable.
                items:
                  type: string
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              supportRoleARN:
                description: SupportRoleARN is the role of Red Hat's support. Immutable.
                pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                type: string
              trustPolicyExternalID:
                description: TrustPolicyExternalID is the external ID that the trust
                  policies of the account roles require. Immutable.
                maxLength: 1224
                minLength: 2
                pattern: ^[a-zA-Z0-9=,.@:/-]+$
                type: string
              version:
                description: Version is the OpenShift version, such as 4.19.3. Raising
                  it upgrades the control plane.
                maxLength: 64
                pattern: ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$
                type: string
              versionGate:
                default: WaitForAcknowledge
                description: VersionGate says whether to agree to the service's warnings
                  about an upgrade.
                enum:
                - WaitForAcknowledge
                - Acknowledge
                - AlwaysAcknowledge
                type: string
              workerRoleARN:
                description: WorkerRoleARN is the role of the nodes. Immutable.
                pattern: ^arn:aws[-a-z]*:iam::[0-9]{12}:role/.+$
                type: string
            required:
            - region
            - rosaClusterName
            - version
            type: object
            x-kubernetes-validations:
            - fieldPath: .fips
              message: needs etcdEncryptionKMSARN
              rule: self.fips != 'Enabled' || has(self.etcdEncryptionKMSARN) && size(self.etcdEncryptionKMSARN)
                > 0
            - fieldPath: .externalAuthProviders
              message: needs enableExternalAuthProviders
              rule: self.enableExternalAuthProviders || !has(self.externalAuthProviders)
                || size(self.externalAuthProviders) == 0
            - fieldPath: .channelGroup
              message: contradicts channel; give only one of them
              rule: '!has(self.channel) || !has(self.channelGroup) || self.channel.startsWith(self.channelGroup
                + ''-'')'
            - fieldPath: .subnets
              message: is required without rosaNetworkRef, and not allowed with it
              rule: has(self.subnets) != has(self.rosaNetworkRef)
            - fieldPath: .availabilityZones
              message: is required without rosaNetworkRef, and not allowed with it
              rule: has(self.availabilityZones) != has(self.rosaNetworkRef)
            - fieldPath: .installerRoleARN
              message: is required without rosaRoleConfigRef, and not allowed with
                it
              rule: has(self.installerRoleARN) != has(self.rosaRoleConfigRef)
            - fieldPath: .supportRoleARN
              message: is required without rosaRoleConfigRef, and not allowed with
                it
              rule: has(self.supportRoleARN) != has(self.rosaRoleConfigRef)
            - fieldPath: .workerRoleARN
              message: is required without rosaRoleConfigRef, and not allowed with
                it
              rule: has(self.workerRoleARN) != has(self.rosaRoleConfigRef)
            - fieldPath: .oidcID
              message: is required without rosaRoleConfigRef, and not allowed with
                it
              rule: has(self.oidcID) != has(self.rosaRoleConfigRef)
            - fieldPath: .rolesRef
              message: is required without rosaRoleConfigRef, and not allowed with
                it
              rule: has(self.rolesRef) != has(self.rosaRoleConfigRef)
          status:
            description: Status is the last observed state.
            properties:
              autoNodeEnabled:
                description: AutoNodeEnabled is true once AutoNode is on.
                type: boolean
              availableChannels:
                description: AvailableChannels are the channels that offer the control
                  plane's version.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              availableUpgrades:
                description: AvailableUpgrades are the versions that the control plane
                  can be upgraded to.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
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
              consoleURL:
                description: ConsoleURL is the URL of the web console.
                type: string
              externalManagedControlPlane:
                description: ExternalManagedControlPlane tells Cluster API that the
                  control plane has no machines.
                type: boolean
              failureMessage:
                description: FailureMessage is never set; failures are in the conditions.
                type: string
              id:
                description: ID is the cluster's ID in the service. It is empty after
                  a failed install, so that any field can be corrected.
                type: string
              initialization:
                description: Initialization says whether the cluster has ever been
                  usable.
                properties:
                  controlPlaneInitialized:
                    description: ControlPlaneInitialized becomes true when the control
                      plane is first usable, and then stays true.
                    type: boolean
                type: object
              initialized:
                description: Initialized repeats initialization.controlPlaneInitialized,
                  for older clients.
                type: boolean
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              oidcEndpointURL:
                description: OIDCEndpointURL is the issuer of the cluster's service
                  account tokens.
                type: string
              ready:
                description: Ready is true while the cluster can be used. It matches
                  the condition Available.
                type: boolean
              version:
                description: Version is the OpenShift version that the control plane
                  runs.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.rosaClusterName
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.rosaClusterName)
            ? has(oldSelf.spec.rosaClusterName) && self.spec.rosaClusterName == oldSelf.spec.rosaClusterName
            : !has(oldSelf.spec.rosaClusterName))'
        - fieldPath: .spec.domainPrefix
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.domainPrefix)
            ? has(oldSelf.spec.domainPrefix) && self.spec.domainPrefix == oldSelf.spec.domainPrefix
            : !has(oldSelf.spec.domainPrefix))'
        - fieldPath: .spec.region
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.region)
            ? has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region
            : !has(oldSelf.spec.region))'
        - fieldPath: .spec.subnets
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.subnets)
            ? has(oldSelf.spec.subnets) && self.spec.subnets == oldSelf.spec.subnets
            : !has(oldSelf.spec.subnets))'
        - fieldPath: .spec.availabilityZones
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.availabilityZones)
            ? has(oldSelf.spec.availabilityZones) && self.spec.availabilityZones ==
            oldSelf.spec.availabilityZones : !has(oldSelf.spec.availabilityZones))'
        - fieldPath: .spec.installerRoleARN
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.installerRoleARN)
            ? has(oldSelf.spec.installerRoleARN) && self.spec.installerRoleARN ==
            oldSelf.spec.installerRoleARN : !has(oldSelf.spec.installerRoleARN))'
        - fieldPath: .spec.supportRoleARN
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.supportRoleARN)
            ? has(oldSelf.spec.supportRoleARN) && self.spec.supportRoleARN == oldSelf.spec.supportRoleARN
            : !has(oldSelf.spec.supportRoleARN))'
        - fieldPath: .spec.workerRoleARN
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.workerRoleARN)
            ? has(oldSelf.spec.workerRoleARN) && self.spec.workerRoleARN == oldSelf.spec.workerRoleARN
            : !has(oldSelf.spec.workerRoleARN))'
        - fieldPath: .spec.oidcID
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.oidcID)
            ? has(oldSelf.spec.oidcID) && self.spec.oidcID == oldSelf.spec.oidcID
            : !has(oldSelf.spec.oidcID))'
        - fieldPath: .spec.rolesRef
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.rolesRef)
            ? has(oldSelf.spec.rolesRef) && self.spec.rolesRef == oldSelf.spec.rolesRef
            : !has(oldSelf.spec.rolesRef))'
        - fieldPath: .spec.trustPolicyExternalID
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.trustPolicyExternalID)
            ? has(oldSelf.spec.trustPolicyExternalID) && self.spec.trustPolicyExternalID
            == oldSelf.spec.trustPolicyExternalID : !has(oldSelf.spec.trustPolicyExternalID))'
        - fieldPath: .spec.billingAccount
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.billingAccount)
            ? has(oldSelf.spec.billingAccount) && self.spec.billingAccount == oldSelf.spec.billingAccount
            : !has(oldSelf.spec.billingAccount))'
        - fieldPath: .spec.fips
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.fips)
            ? has(oldSelf.spec.fips) && self.spec.fips == oldSelf.spec.fips : !has(oldSelf.spec.fips))'
        - fieldPath: .spec.etcdEncryptionKMSARN
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.etcdEncryptionKMSARN)
            ? has(oldSelf.spec.etcdEncryptionKMSARN) && self.spec.etcdEncryptionKMSARN
            == oldSelf.spec.etcdEncryptionKMSARN : !has(oldSelf.spec.etcdEncryptionKMSARN))'
        - fieldPath: .spec.endpointAccess
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.endpointAccess)
            ? has(oldSelf.spec.endpointAccess) && self.spec.endpointAccess == oldSelf.spec.endpointAccess
            : !has(oldSelf.spec.endpointAccess))'
        - fieldPath: .spec.network
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.network)
            ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network
            : !has(oldSelf.spec.network))'
        - fieldPath: .spec.defaultMachinePoolSpec
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.defaultMachinePoolSpec)
            ? has(oldSelf.spec.defaultMachinePoolSpec) && self.spec.defaultMachinePoolSpec
            == oldSelf.spec.defaultMachinePoolSpec : !has(oldSelf.spec.defaultMachinePoolSpec))'
        - fieldPath: .spec.additionalTags
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalTags)
            ? has(oldSelf.spec.additionalTags) && self.spec.additionalTags == oldSelf.spec.additionalTags
            : !has(oldSelf.spec.additionalTags))'
        - fieldPath: .spec.provisionShardID
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.provisionShardID)
            ? has(oldSelf.spec.provisionShardID) && self.spec.provisionShardID ==
            oldSelf.spec.provisionShardID : !has(oldSelf.spec.provisionShardID))'
        - fieldPath: .spec.enableExternalAuthProviders
          message: cannot change once the cluster exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.enableExternalAuthProviders)
            ? has(oldSelf.spec.enableExternalAuthProviders) && self.spec.enableExternalAuthProviders
            == oldSelf.spec.enableExternalAuthProviders : !has(oldSelf.spec.enableExternalAuthProviders))'
        - fieldPath: .spec.autoNode
          message: cannot be turned off once it is on
          rule: '!oldSelf.?status.?autoNodeEnabled.orValue(false) || oldSelf.spec.?autoNode.?mode.orValue("")
            != ''Enabled'' || self.spec.?autoNode.?mode.orValue("") == ''Enabled'''
        - fieldPath: .spec.rosaNetworkRef
          message: cannot change once the cluster exists
          rule: '!oldSelf.?status.?id.hasValue() || (has(self.spec.rosaNetworkRef)
            ? has(oldSelf.spec.rosaNetworkRef) && self.spec.rosaNetworkRef == oldSelf.spec.rosaNetworkRef
            : !has(oldSelf.spec.rosaNetworkRef))'
        - fieldPath: .spec.rosaRoleConfigRef
          message: cannot change once the cluster exists
          rule: '!oldSelf.?status.?id.hasValue() || (has(self.spec.rosaRoleConfigRef)
            ? has(oldSelf.spec.rosaRoleConfigRef) && self.spec.rosaRoleConfigRef ==
            oldSelf.spec.rosaRoleConfigRef : !has(oldSelf.spec.rosaRoleConfigRef))'
    served: true
    storage: true
    subresources:
      status: {}
