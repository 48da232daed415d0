---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: rosanetworks.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: ROSANetwork
    listKind: ROSANetworkList
    plural: rosanetworks
    shortNames:
    - rosanet
    singular: rosanetwork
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
        description: |-
          ROSANetwork is a VPC for ROSA clusters, as one CloudFormation stack. Each zone has a public subnet with a NAT
          gateway, and a private subnet. It needs the feature gate ROSA.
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
              availabilityZoneCount:
                description: AvailabilityZoneCount takes so many of the region's first
                  zones.
                format: int32
                maximum: 4
                minimum: 1
                type: integer
              availabilityZones:
                description: AvailabilityZones names the zones.
                items:
                  maxLength: 32
                  pattern: ^[a-z0-9-]+$
                  type: string
                maxItems: 4
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              cidrBlock:
                description: |-
                  CIDRBlock is the VPC's address range, from /16 to /21. Each subnet is a /24 from its start. It cannot change
                  once the network exists, and nor can the zones.
                format: cidr
                maxLength: 18
                pattern: ^[0-9.]+/(1[6-9]|2[01])$
                type: string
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
              region:
                description: Region is the AWS region. Immutable.
                maxLength: 32
                pattern: ^[a-z0-9-]+$
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              stackName:
                description: StackName is the name of the CloudFormation stack. Immutable.
                maxLength: 128
                pattern: ^[A-Za-z][-A-Za-z0-9]*$
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              stackTags:
                additionalProperties:
                  description: TagValue is the value of an AWS tag.
                  maxLength: 256
                  pattern: ^[A-Za-z0-9 _.:=+@/-]*$
                  type: string
                description: StackTags are the tags of the stack and its resources.
                maxProperties: 50
                type: object
                x-kubernetes-validations:
                - message: 'a key has at most 128 characters, and does not start with
                    aws:'
                  rule: self.all(key, size(key) <= 128 && !key.startsWith('aws:'))
            required:
            - cidrBlock
            - region
            - stackName
            type: object
            x-kubernetes-validations:
            - message: needs either availabilityZoneCount or availabilityZones
              rule: has(self.availabilityZoneCount) != has(self.availabilityZones)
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
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              resources:
                description: Resources lists what the stack holds.
                items:
                  description: StackResource is a resource of a CloudFormation stack.
                  properties:
                    logicalId:
                      description: LogicalID is its name in the template.
                      type: string
                    physicalId:
                      description: PhysicalID is its ID in AWS.
                      type: string
                    severity:
                      type: string
                    reason:
                      description: Reason explains that state.
                      type: string
                    resource:
                      description: Resource is its type.
                      type: string
                    status:
                      description: Status is its state in the stack.
                      type: string
                  required:
                  - logicalId
                  - physicalId
                  - reason
                  - resource
                  - status
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              subnets:
                description: Subnets lists the subnets by zone.
                items:
                  description: ZoneSubnets are the subnets of one zone.
                  properties:
                    availabilityZone:
                      description: AvailabilityZone is the zone.
                      type: string
                    privateSubnet:
                      description: PrivateSubnet is the ID of its private subnet.
                      type: string
                    publicSubnet:
                      description: PublicSubnet is the ID of its public subnet.
                      type: string
                  required:
                  - availabilityZone
                  - privateSubnet
                  - publicSubnet
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.cidrBlock
          message: cannot change once the network exists
          rule: '!oldSelf.?status.?subnets.hasValue() || (has(self.spec.cidrBlock)
            ? has(oldSelf.spec.cidrBlock) && self.spec.cidrBlock == oldSelf.spec.cidrBlock
            : !has(oldSelf.spec.cidrBlock))'
        - fieldPath: .spec.availabilityZones
          message: cannot change once the network exists
          rule: '!oldSelf.?status.?subnets.hasValue() || (has(self.spec.availabilityZones)
            ? has(oldSelf.spec.availabilityZones) && self.spec.availabilityZones ==
            oldSelf.spec.availabilityZones : !has(oldSelf.spec.availabilityZones))'
        - fieldPath: .spec.availabilityZoneCount
          message: cannot change once the network exists
          rule: '!oldSelf.?status.?subnets.hasValue() || (has(self.spec.availabilityZoneCount)
            ? has(oldSelf.spec.availabilityZoneCount) && self.spec.availabilityZoneCount
            == oldSelf.spec.availabilityZoneCount : !has(oldSelf.spec.availabilityZoneCount))'
    served: true
    storage: true
    subresources:
      status: {}
