---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: rosaroleconfigs.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: ROSARoleConfig
    listKind: ROSARoleConfigList
    plural: rosaroleconfigs
    shortNames:
    - rosarole
    singular: rosaroleconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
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
        description: ROSARoleConfig is the IAM roles and the OIDC provider that a
          ROSA cluster needs. It needs the feature gate ROSA.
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
              accountRoleConfig:
                description: AccountRoleConfig describes the installer, support and
                  worker roles.
                properties:
                  path:
                    description: Path is the IAM path of all the roles, such as /rosa/.
                      Immutable.
                    maxLength: 512
                    pattern: ^/([A-Za-z0-9]+/)*$
                    type: string
                  permissionsBoundaryARN:
                    description: PermissionsBoundaryARN is a policy that limits what
                      the roles may do.
                    pattern: ^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$
                    type: string
                  prefix:
                    description: Prefix starts the names, as in `<prefix>-HCP-ROSA-Installer-Role`.
                      Immutable.
                    maxLength: 4
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                  sharedVPCConfig:
                    description: SharedVPCConfig is not supported, and must not be
                      set.
                    properties:
                      routeRoleARN:
                        description: RouteRoleARN is the role for Route 53.
                        type: string
                      vpcEndpointRoleArn:
                        description: VPCEndpointRoleARN is the role for VPC endpoints.
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: is not supported, since a ROSAControlPlane cannot name
                        the hosted zones of a shared VPC
                      rule: "false"
                  trustPolicyExternalID:
                    description: TrustPolicyExternalID is an external ID that Red
                      Hat has to give for the installer and support roles. Immutable.
                    maxLength: 1224
                    minLength: 2
                    pattern: ^[a-zA-Z0-9=,.@:/-]+$
                    type: string
                  version:
                    description: Version is the OpenShift version that the roles are
                      tagged with. Immutable.
                    maxLength: 64
                    pattern: ^[0-9]+\.[0-9]+(\.[0-9]+(-[0-9A-Za-z.-]+)?)?$
                    type: string
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                required:
                - prefix
                - version
                type: object
                x-kubernetes-validations:
                - fieldPath: .path
                  message: cannot change
                  rule: '(has(self.path) ? has(oldSelf.path) && self.path == oldSelf.path
                    : !has(oldSelf.path))'
                - fieldPath: .trustPolicyExternalID
                  message: cannot change
                  rule: '(has(self.trustPolicyExternalID) ? has(oldSelf.trustPolicyExternalID)
                    && self.trustPolicyExternalID == oldSelf.trustPolicyExternalID
                    : !has(oldSelf.trustPolicyExternalID))'
              credentialsSecretRef:
                description: CredentialsSecretRef names the Secret with the Red Hat
                  credentials, as in a ROSAControlPlane.
                properties:
                  name:
                    description: Name is the object's name.
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              identityRef:
                description: IdentityRef names the AWS identity to use. Defaults to
                  the hub's own.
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
              oidcProviderType:
                default: Managed
                description: |-
                  OIDCProviderType is Managed for an OIDC configuration that Slipway creates and Red Hat hosts, or Unmanaged for
                  one that you have registered. Immutable.
                enum:
                - Managed
                - Unmanaged
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              operatorRoleConfig:
                description: OperatorRoleConfig describes the roles of the cluster's
                  operators.
                properties:
                  oidcID:
                    description: OIDCID is the ID of your own OIDC configuration,
                      which Slipway never deletes. Immutable.
                    maxLength: 64
                    pattern: ^[a-zA-Z0-9]+$
                    type: string
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                  permissionsBoundaryARN:
                    description: PermissionsBoundaryARN is a policy that limits what
                      the roles may do.
                    pattern: ^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$
                    type: string
                  prefix:
                    description: Prefix starts the names, as in `<prefix>-kube-system-kms-provider`.
                      Immutable.
                    maxLength: 4
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                  sharedVPCConfig:
                    description: SharedVPCConfig is not supported, and must not be
                      set.
                    properties:
                      routeRoleARN:
                        description: RouteRoleARN is the role for Route 53.
                        type: string
                      vpcEndpointRoleArn:
                        description: VPCEndpointRoleARN is the role for VPC endpoints.
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: is not supported, since a ROSAControlPlane cannot name
                        the hosted zones of a shared VPC
                      rule: "false"
                required:
                - prefix
                type: object
            required:
            - accountRoleConfig
            - operatorRoleConfig
            type: object
            x-kubernetes-validations:
            - fieldPath: .operatorRoleConfig.oidcID
              message: is needed if oidcProviderType is Unmanaged, and only then
              rule: (self.oidcProviderType == 'Unmanaged') == has(self.operatorRoleConfig.oidcID)
          status:
            description: Status is the last observed state.
            properties:
              accountRolesRef:
                description: AccountRolesRef holds the account roles.
                properties:
                  installerRoleARN:
                    description: InstallerRoleARN is the installer role.
                    type: string
                  supportRoleARN:
                    description: SupportRoleARN is the support role.
                    type: string
                  workerRoleARN:
                    description: WorkerRoleARN is the worker role.
                    type: string
                type: object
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
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              oidcID:
                description: OIDCID is the ID of the OIDC configuration.
                type: string
              oidcProviderARN:
                description: OIDCProviderARN is the OIDC provider in IAM.
                type: string
              operatorRolesRef:
                description: OperatorRolesRef holds the roles of the operators.
                properties:
                  controlPlaneOperatorARN:
                    description: ControlPlaneOperatorARN is the role of the control
                      plane operator.
                    type: string
                  imageRegistryARN:
                    description: ImageRegistryARN is the role of the image registry
                      operator.
                    type: string
                  ingressARN:
                    description: IngressARN is the role of the ingress operator.
                    type: string
                  kmsProviderARN:
                    description: KMSProviderARN is the role of the KMS provider.
                    type: string
                  kubeCloudControllerARN:
                    description: KubeCloudControllerARN is the role of the cloud controller
                      manager.
                    type: string
                  networkARN:
                    description: NetworkARN is the role of the cloud network config
                      controller.
                    type: string
                  nodePoolManagementARN:
                    description: NodePoolManagementARN is the role of the controller
                      of the pools.
                    type: string
                  storageARN:
                    description: StorageARN is the role of the EBS CSI driver.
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
              unclaimedOIDCIDs:
                description: |-
                  UnclaimedOIDCIDs names the OIDC configurations that a request whose reply was lost may have created. Nothing in
                  the Red Hat API says whose they are, so Slipway neither uses nor deletes them.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
