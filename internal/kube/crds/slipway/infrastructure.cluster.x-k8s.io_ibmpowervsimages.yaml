---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: ibmpowervsimages.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: IBMPowerVSImage
    listKind: IBMPowerVSImageList
    plural: ibmpowervsimages
    singular: ibmpowervsimage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.imageState
      name: State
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
          IBMPowerVSImage imports a boot image from a public bucket into a workspace. The image gets this object's name, with
          dots replaced by dashes.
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
              bucket:
                description: 'Bucket is a public Cloud Object Storage bucket, optionally
                  with a folder. Example: `images/power`.'
                maxLength: 1024
                minLength: 1
                type: string
              clusterName:
                description: ClusterName names the IBMPowerVSCluster whose credentials
                  the image uses. The image is deleted with that cluster.
                maxLength: 63
                minLength: 1
                type: string
              deletePolicy:
                default: delete
                description: DeletePolicy says whether the image is deleted with this
                  object.
                enum:
                - delete
                - retain
                type: string
              object:
                description: 'Object is the name of the image file in the bucket.
                  Example: `centos-9.ova.gz`.'
                maxLength: 1024
                minLength: 1
                type: string
              region:
                description: 'Region is the bucket''s region. Example: `us-south`.'
                maxLength: 32
                pattern: ^[a-z][-a-z0-9]*$
                type: string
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
              storageType:
                default: tier1
                description: StorageType is the image's storage tier.
                enum:
                - tier0
                - tier1
                - tier3
                type: string
            required:
            - bucket
            - clusterName
            - object
            - region
            type: object
            x-kubernetes-validations:
            - fieldPath: .serviceInstanceID
              message: give either this or serviceInstance
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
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
              imageID:
                description: ImageID is set once the image can be used.
                type: string
              imageState:
                description: ImageState is the image's state, as IBM Cloud reports
                  it.
                type: string
              jobID:
                description: JobID is the ID of the import job that is running or
                  has failed.
                type: string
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
                description: Ready is true while the cloud resources can be used.
                type: boolean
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
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.clusterName
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.clusterName)
            ? has(oldSelf.spec.clusterName) && self.spec.clusterName == oldSelf.spec.clusterName
            : !has(oldSelf.spec.clusterName))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.serviceInstance)
            ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance
            : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.bucket
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.bucket) ?
            has(oldSelf.spec.bucket) && self.spec.bucket == oldSelf.spec.bucket :
            !has(oldSelf.spec.bucket))'
        - fieldPath: .spec.object
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.object) ?
            has(oldSelf.spec.object) && self.spec.object == oldSelf.spec.object :
            !has(oldSelf.spec.object))'
        - fieldPath: .spec.region
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.region) ?
            has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region :
            !has(oldSelf.spec.region))'
        - fieldPath: .spec.storageType
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.storageType)
            ? has(oldSelf.spec.storageType) && self.spec.storageType == oldSelf.spec.storageType
            : !has(oldSelf.spec.storageType))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.serviceInstanceID)
            ? self.spec.serviceInstanceID : "") == (has(oldSelf.spec.serviceInstanceID)
            ? oldSelf.spec.serviceInstanceID : "")'
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.imageState
      name: State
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
          IBMPowerVSImage imports a boot image from a public bucket into a workspace. The image gets this object's name, with
          dots replaced by dashes.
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
              bucket:
                description: 'Bucket is a public Cloud Object Storage bucket, optionally
                  with a folder. Example: `images/power`.'
                maxLength: 1024
                minLength: 1
                type: string
              clusterName:
                description: ClusterName names the IBMPowerVSCluster whose credentials
                  the image uses. The image is deleted with that cluster.
                maxLength: 63
                minLength: 1
                type: string
              deletePolicy:
                default: delete
                description: DeletePolicy says whether the image is deleted with this
                  object.
                enum:
                - delete
                - retain
                type: string
              object:
                description: 'Object is the name of the image file in the bucket.
                  Example: `centos-9.ova.gz`.'
                maxLength: 1024
                minLength: 1
                type: string
              region:
                description: 'Region is the bucket''s region. Example: `us-south`.'
                maxLength: 32
                pattern: ^[a-z][-a-z0-9]*$
                type: string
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
              storageType:
                default: tier1
                description: StorageType is the image's storage tier.
                enum:
                - tier0
                - tier1
                - tier3
                type: string
            required:
            - bucket
            - clusterName
            - object
            - region
            type: object
            x-kubernetes-validations:
            - fieldPath: .serviceInstanceID
              message: give either this or serviceInstance
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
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
              imageID:
                description: ImageID is set once the image can be used.
                type: string
              imageState:
                description: ImageState is the image's state, as IBM Cloud reports
                  it.
                type: string
              jobID:
                description: JobID is the ID of the import job that is running or
                  has failed.
                type: string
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
                description: Ready is true while the cloud resources can be used.
                type: boolean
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
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.clusterName
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.clusterName)
            ? has(oldSelf.spec.clusterName) && self.spec.clusterName == oldSelf.spec.clusterName
            : !has(oldSelf.spec.clusterName))'
        - fieldPath: .spec.serviceInstance
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.serviceInstance)
            ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance
            : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.bucket
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.bucket) ?
            has(oldSelf.spec.bucket) && self.spec.bucket == oldSelf.spec.bucket :
            !has(oldSelf.spec.bucket))'
        - fieldPath: .spec.object
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.object) ?
            has(oldSelf.spec.object) && self.spec.object == oldSelf.spec.object :
            !has(oldSelf.spec.object))'
        - fieldPath: .spec.region
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.region) ?
            has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region :
            !has(oldSelf.spec.region))'
        - fieldPath: .spec.storageType
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.storageType)
            ? has(oldSelf.spec.storageType) && self.spec.storageType == oldSelf.spec.storageType
            : !has(oldSelf.spec.storageType))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the image exists
          rule: '!oldSelf.?status.?imageID.hasValue() || (has(self.spec.serviceInstanceID)
            ? self.spec.serviceInstanceID : "") == (has(oldSelf.spec.serviceInstanceID)
            ? oldSelf.spec.serviceInstanceID : "")'
    served: true
    storage: false
    subresources:
      status: {}
