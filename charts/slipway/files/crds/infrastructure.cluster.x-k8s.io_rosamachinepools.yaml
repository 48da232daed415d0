---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: rosamachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: ROSAMachinePool
    listKind: ROSAMachinePoolList
    plural: rosamachinepools
    shortNames:
    - rosamp
    singular: rosamachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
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
          ROSAMachinePool is a node pool of a ROSA cluster. The MachinePool that refers to it sets its size. A field that is
          described as immutable cannot change once the pool exists in the service.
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
              additionalSecurityGroups:
                description: AdditionalSecurityGroups are IDs of security groups for
                  the instances. Immutable.
                items:
                  type: string
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              additionalTags:
                additionalProperties:
                  description: TagValue is the value of an AWS tag.
                  maxLength: 256
                  pattern: ^[A-Za-z0-9 _.:=+@/-]*$
                  type: string
                description: AdditionalTags are put on the instances. There may be
                  at most 22. Immutable.
                maxProperties: 50
                type: object
                x-kubernetes-validations:
                - message: 'may have at most 22 tags: a pool takes 25, and Slipway
                    adds three that name its owner'
                  rule: size(self) <= 22
                - message: 'a key has at most 128 characters, and does not start with
                    aws:'
                  rule: self.all(key, size(key) <= 128 && !key.startsWith('aws:'))
              autoRepair:
                default: true
                description: AutoRepair makes the service replace unhealthy nodes.
                type: boolean
              autoscaling:
                description: Autoscaling lets the service choose the pool's size.
                  Slipway writes that size to the MachinePool's replicas.
                properties:
                  maxReplicas:
                    description: MaxReplicas is the highest number of nodes, and must
                      be at least 1.
                    format: int32
                    minimum: 1
                    type: integer
                  minReplicas:
                    description: MinReplicas is the lowest number of nodes, and may
                      be 0.
                    format: int32
                    minimum: 0
                    type: integer
                required:
                - maxReplicas
                type: object
                x-kubernetes-validations:
                - message: minReplicas may not be above maxReplicas
                  rule: '!has(self.maxReplicas) || self.?minReplicas.orValue(0) <=
                    self.maxReplicas'
              availabilityZone:
                description: AvailabilityZone is the zone of the nodes. Without subnet,
                  they get that of another pool in the zone. Immutable.
                type: string
              capacityReservationID:
                description: CapacityReservationID is an EC2 capacity reservation
                  to use. Immutable.
                type: string
              imageType:
                description: ImageType is Default or Windows. Immutable.
                enum:
                - Default
                - Windows
                type: string
              instanceType:
                description: InstanceType is the EC2 instance type. Immutable.
                minLength: 1
                type: string
              labels:
                additionalProperties:
                  type: string
                description: Labels are put on the nodes.
                type: object
              nodeDrainGracePeriod:
                description: NodeDrainGracePeriod is how long PodDisruptionBudgets
                  may delay an upgrade, in whole minutes. 0 means no limit.
                type: string
                x-kubernetes-validations:
                - message: must be whole minutes, up to 168h
                  rule: duration(self) >= duration('0s') && duration(self) <= duration('168h')
                    && duration(self).getSeconds() % 60 == 0
              nodePoolName:
                description: NodePoolName is the pool's name. The names `workers`,
                  `workers-0` and so on take over a default pool. Immutable.
                maxLength: 15
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
              providerIDList:
                description: ProviderIDList lists the provider IDs of the pool's Nodes.
                  Slipway sets it.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              subnet:
                description: Subnet is the private subnet of the nodes. Immutable.
                type: string
              taints:
                description: Taints are put on the nodes.
                items:
                  description: Taint keeps pods off a node.
                  properties:
                    effect:
                      description: Effect is NoSchedule, PreferNoSchedule or NoExecute.
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is the taint's key.
                      minLength: 1
                      type: string
                    value:
                      description: Value is the taint's value.
                      pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              tuningConfigs:
                description: TuningConfigs names tuning configurations that exist
                  in the service.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              updateConfig:
                description: UpdateConfig sets how quickly nodes are replaced.
                properties:
                  rollingUpdate:
                    description: RollingUpdate replaces a few nodes at a time.
                    properties:
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 1
                        description: MaxSurge is how many extra nodes may exist during
                          an update, as a number or a percentage.
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 0
                        description: MaxUnavailable is how many nodes may be missing
                          during an update, in the same unit as maxSurge.
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: maxSurge and maxUnavailable cannot both be 0
                      rule: '!(string(self.maxSurge) in [''0'', ''0%'']) || !(string(self.maxUnavailable)
                        in [''0'', ''0%''])'
                type: object
              version:
                description: |-
                  Version is the OpenShift version. It may not be newer than the control plane's, or more than two minor versions
                  older. If unset, the pool is created with the control plane's version and is never upgraded.
                maxLength: 64
                pattern: ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$
                type: string
              volumeSize:
                description: VolumeSize is the root volume in GiB. Immutable.
                format: int32
                maximum: 16384
                minimum: 75
                type: integer
            required:
            - instanceType
            - nodePoolName
            type: object
          status:
            description: Status is the last observed state.
            properties:
              availableUpgrades:
                description: AvailableUpgrades are the versions that the pool can
                  be upgraded to.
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
              failureMessage:
                description: FailureMessage is never set; failures are in the conditions.
                type: string
              id:
                description: ID is the pool's ID in the service.
                type: string
              initialization:
                description: Initialization says whether the pool has ever been ready.
                properties:
                  provisioned:
                    description: Provisioned becomes true when the object is first
                      ready, and then stays true.
                    type: boolean
                type: object
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              ready:
                description: Ready repeats initialization.provisioned, which Cluster
                  API reads under this name.
                type: boolean
              replicas:
                description: Replicas is the number of nodes.
                format: int32
                type: integer
              version:
                description: Version is the OpenShift version of the nodes.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.nodePoolName
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.nodePoolName)
            ? has(oldSelf.spec.nodePoolName) && self.spec.nodePoolName == oldSelf.spec.nodePoolName
            : !has(oldSelf.spec.nodePoolName))'
        - fieldPath: .spec.instanceType
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.instanceType)
            ? has(oldSelf.spec.instanceType) && self.spec.instanceType == oldSelf.spec.instanceType
            : !has(oldSelf.spec.instanceType))'
        - fieldPath: .spec.subnet
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.subnet)
            ? has(oldSelf.spec.subnet) && self.spec.subnet == oldSelf.spec.subnet
            : !has(oldSelf.spec.subnet))'
        - fieldPath: .spec.availabilityZone
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.availabilityZone)
            ? has(oldSelf.spec.availabilityZone) && self.spec.availabilityZone ==
            oldSelf.spec.availabilityZone : !has(oldSelf.spec.availabilityZone))'
        - fieldPath: .spec.additionalTags
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalTags)
            ? has(oldSelf.spec.additionalTags) && self.spec.additionalTags == oldSelf.spec.additionalTags
            : !has(oldSelf.spec.additionalTags))'
        - fieldPath: .spec.additionalSecurityGroups
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.additionalSecurityGroups)
            ? has(oldSelf.spec.additionalSecurityGroups) && self.spec.additionalSecurityGroups
            == oldSelf.spec.additionalSecurityGroups : !has(oldSelf.spec.additionalSecurityGroups))'
        - fieldPath: .spec.volumeSize
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.volumeSize)
            ? has(oldSelf.spec.volumeSize) && self.spec.volumeSize == oldSelf.spec.volumeSize
            : !has(oldSelf.spec.volumeSize))'
        - fieldPath: .spec.imageType
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.imageType)
            ? has(oldSelf.spec.imageType) && self.spec.imageType == oldSelf.spec.imageType
            : !has(oldSelf.spec.imageType))'
        - fieldPath: .spec.capacityReservationID
          message: cannot change once the pool exists
          rule: '!has(oldSelf.status) || !has(oldSelf.status.id) || (has(self.spec.capacityReservationID)
            ? has(oldSelf.spec.capacityReservationID) && self.spec.capacityReservationID
            == oldSelf.spec.capacityReservationID : !has(oldSelf.spec.capacityReservationID))'
    served: true
    storage: true
    subresources:
      status: {}
