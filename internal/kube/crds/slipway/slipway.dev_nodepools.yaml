---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: nodepools.slipway.dev
spec:
  group: slipway.dev
  names:
    categories:
    - slipway
    kind: NodePool
    listKind: NodePoolList
    plural: nodepools
    singular: nodepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.replicas
      name: Wanted
      type: integer
    - jsonPath: .status.readyReplicas
      name: Nodes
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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodePool is a group of identical workers of a HostedCluster. An edit of the workers' image, size, labels or taints
          replaces them, a few at a time.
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
            description: Spec is the desired state of the pool.
            properties:
              arch:
                description: Arch is the workers' architecture. PowerVS has only `ppc64le`.
                enum:
                - amd64
                - arm64
                - ppc64le
                - s390x
                type: string
              autoScaling:
                description: AutoScaling lets a cluster autoscaler choose the number
                  of workers. Use it in place of replicas.
                properties:
                  max:
                    description: 'Max is the highest number of workers. Example: `5`.'
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  min:
                    description: 'Min is the lowest number of workers, and may be
                      0. Example: `1`.'
                    format: int32
                    minimum: 0
                    type: integer
                required:
                - max
                - min
                type: object
                x-kubernetes-validations:
                - fieldPath: .min
                  message: may not be above max
                  rule: self.min <= self.max
              clusterName:
                description: 'ClusterName names a HostedCluster in the same namespace.
                  Example: `power`.'
                maxLength: 63
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              management:
                description: Management says how workers are replaced.
                properties:
                  autoRepair:
                    description: |-
                      AutoRepair, if true, replaces a worker whose Node is gone, has not been ready for 8 minutes, or has not joined
                      within 30 minutes. No worker is replaced while more than two are unhealthy.
                    type: boolean
                  maxSurge:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxSurge is how many extra workers may exist during
                      a replacement, such as `1` or `25%`. Defaults to 1.
                    x-kubernetes-int-or-string: true
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxUnavailable is how many workers may be missing
                      during a replacement, such as `0` or `25%`. Defaults to 0.
                    x-kubernetes-int-or-string: true
                type: object
              nodeDrainTimeoutSeconds:
                description: 'NodeDrainTimeoutSeconds limits how long draining a worker
                  may take. If unset, there is no limit. Example: `600`.'
                format: int32
                minimum: 1
                type: integer
              nodeLabels:
                additionalProperties:
                  description: LabelValue is the value of a label or a taint.
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                  type: string
                description: 'NodeLabels are put on each Node. Example: `{tier: web}`.'
                maxProperties: 50
                type: object
                x-kubernetes-validations:
                - message: a key is not the name of a label
                  rule: self.all(key, !format.qualifiedName().validate(key).hasValue())
                - message: of Kubernetes' own labels, a kubelet may set only those
                    under node.kubernetes.io
                  rule: self.all(key, !key.matches('(^|[.])(kubernetes|k8s)[.]io/')
                    || key.matches('(^|[.])node[.]kubernetes[.]io/'))
              platform:
                description: Platform describes the workers' machines.
                properties:
                  powervs:
                    description: PowerVS describes the VMs.
                    properties:
                      image:
                        description: |-
                          Image is an existing image in the workspace. It must contain cloud-init, and the kubeadm and kubelet of the
                          pool's version. Example: `{name: node}`.
                        properties:
                          id:
                            description: 'ID is the resource''s ID. Example: `6f3a0d2e-1b7c-4c55-9a41-0d6e2f8b9c10`.'
                            maxLength: 64
                            pattern: ^[-\w]+$
                            type: string
                          name:
                            description: 'Name is the resource''s name, which must
                              be unique in the workspace. Example: `workers`.'
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give an id or a name
                          rule: has(self.id) || has(self.name)
                      imageDeletePolicy:
                        description: ImageDeletePolicy says what happens to an imported
                          image when no pool uses it any more. Defaults to `delete`.
                        enum:
                        - delete
                        - retain
                        type: string
                      imageImport:
                        description: ImageImport imports the workers' image from a
                          bucket. Use it in place of image.
                        properties:
                          bucket:
                            description: 'Bucket is the bucket''s name. Example: `my-public-images`.'
                            maxLength: 1024
                            minLength: 1
                            type: string
                          object:
                            description: 'Object is the name of the image file. Example:
                              `node.ova.gz`.'
                            maxLength: 1024
                            minLength: 1
                            type: string
                          region:
                            description: 'Region is the bucket''s region. Example:
                              `us-south`.'
                            maxLength: 32
                            pattern: ^[a-z][-a-z0-9]*$
                            type: string
                        required:
                        - bucket
                        - object
                        - region
                        type: object
                      memoryGiB:
                        default: 32
                        description: 'MemoryGiB is each worker''s memory. Example:
                          `32`.'
                        format: int32
                        minimum: 2
                        type: integer
                      processorType:
                        default: shared
                        description: 'ProcessorType says how cores are shared. Example:
                          `shared`.'
                        enum:
                        - dedicated
                        - shared
                        - capped
                        type: string
                      processors:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processors is the number of cores. Put a fraction
                          in quotes. Defaults to `"0.5"`, or to 1 for dedicated cores.
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a number of at least 0.25
                          rule: 'type(self) == int ? self >= 1 : self.matches(''^[0-9]{1,3}([.][0-9]{1,4})?$'')
                            && double(self) >= 0.25'
                      sshKey:
                        description: 'SSHKey names an SSH key in the account. Example:
                          `admin`.'
                        maxLength: 255
                        type: string
                      storageType:
                        description: StorageType is the storage tier of an imported
                          image. Defaults to `tier1`.
                        enum:
                        - tier0
                        - tier1
                        - tier3
                        type: string
                      systemType:
                        description: |-
                          SystemType is a type of host that the zone offers. Defaults to the first of s1022, s1122 and s922 that the zone
                          offers.
                        maxLength: 16
                        pattern: ^[a-z][0-9]+$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .image
                      message: give either this or imageImport
                      rule: has(self.image) != has(self.imageImport)
                    - fieldPath: .storageType
                      message: this and imageDeletePolicy have no effect without imageImport
                      rule: has(self.imageImport) || !has(self.storageType) && !has(self.imageDeletePolicy)
                    - fieldPath: .processors
                      message: must be a whole number for dedicated
                      rule: '!has(self.processors) || self.processorType != ''dedicated''
                        || string(self.processors).matches(''^[0-9]+([.]0+)?$'')'
                  type:
                    description: |-
                      Type must match the cluster's platform, such as `PowerVS`. With None, a simulation gives the pool simulated
                      nodes.
                    enum:
                    - None
                    - PowerVS
                    type: string
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                required:
                - type
                type: object
                x-kubernetes-validations:
                - fieldPath: .powervs
                  message: goes with the type PowerVS, and with no other
                  rule: has(self.powervs) == (self.type == 'PowerVS')
              replicas:
                default: 1
                description: 'Replicas is the number of workers. Example: `2`.'
                format: int32
                maximum: 1000
                minimum: 0
                type: integer
              taints:
                description: 'Taints are put on each Node. Example: `[{key: only,
                  value: web, effect: NoSchedule}]`.'
                items:
                  description: Taint keeps pods off a Node.
                  properties:
                    effect:
                      description: 'Effect is the taint''s effect on pods. Example:
                        `NoSchedule`.'
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: 'Key is the taint''s key. Example: `only`.'
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: is not the key of a taint
                        rule: '!format.qualifiedName().validate(self).hasValue()'
                    value:
                      description: 'Value is the taint''s value. Example: `web`.'
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              version:
                description: |-
                  Version is the version of the kubelet in the workers' image. Change the two together. If unset, it is the control
                  plane's version at the time when the workers are replaced. Example: `v1.36.3`.
                maxLength: 32
                pattern: ^v1\.[0-9]+\.[0-9]+$
                type: string
            required:
            - clusterName
            - platform
            type: object
            x-kubernetes-validations:
            - fieldPath: .arch
              message: must be ppc64le on PowerVS
              rule: '!has(self.arch) || self.platform.type != ''PowerVS'' || self.arch
                == ''ppc64le'''
            - fieldPath: .management
              message: this and nodeDrainTimeoutSeconds have no effect on the platform
                None, which has no machines
              rule: self.platform.type != 'None' || !has(self.management) && !has(self.nodeDrainTimeoutSeconds)
            - fieldPath: .version
              message: this and autoScaling have no effect on the platform None, which
                has no machines
              rule: self.platform.type != 'None' || !has(self.version) && !has(self.autoScaling)
            - fieldPath: .replicas
              message: give either this or autoScaling
              rule: '!has(self.autoScaling) || self.replicas == 1'
          status:
            description: Status reports the pool.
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
              readyReplicas:
                description: ReadyReplicas is the number of workers whose Nodes are
                  ready.
                format: int32
                type: integer
              replicas:
                description: Replicas is the number of workers, whatever their state.
                format: int32
                type: integer
              version:
                description: Version is that of the oldest kubelet among the workers,
                  as of when they were last all ready.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 50 characters
          rule: size(self.metadata.name) <= 50
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
