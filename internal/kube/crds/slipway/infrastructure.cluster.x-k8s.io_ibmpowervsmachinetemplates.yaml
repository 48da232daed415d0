---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: ibmpowervsmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: IBMPowerVSMachineTemplate
    listKind: IBMPowerVSMachineTemplateList
    plural: ibmpowervsmachinetemplates
    singular: ibmpowervsmachinetemplate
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
          IBMPowerVSMachineTemplate is the template from which Cluster API creates IBMPowerVSMachines. An edit affects only
          machines that are created later.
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
              template:
                description: Template is copied for each machine.
                properties:
                  metadata:
                    description: Metadata holds each machine's labels and annotations.
                    minProperties: 1
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: |-
                          annotations is an unstructured key value map stored with a resource that may be
                          set by external tools to store and retrieve arbitrary metadata. They are not
                          queryable and should be preserved when modifying objects.
                          More info: http://kubernetes.io/docs/user-guide/annotations
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: |-
                          labels is a map of string keys and values that can be used to organize and categorize
                          (scope and select) objects. May match selectors of replication controllers
                          and services.
                          More info: http://kubernetes.io/docs/user-guide/labels
                        type: object
                    type: object
                  spec:
                    description: Spec is each machine's spec.
                    properties:
                      image:
                        description: Image is an existing image in the workspace.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      imageRef:
                        description: ImageRef names an IBMPowerVSImage. Use it in
                          place of image.
                        properties:
                          name:
                            description: Name is the IBMPowerVSImage's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      memoryGiB:
                        description: MemoryGiB is the VM's memory in GiB. Defaults
                          to 2.
                        format: int32
                        minimum: 2
                        type: integer
                      network:
                        description: Network is the network that the VM joins. Defaults
                          to the cluster's network.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      processorType:
                        description: ProcessorType says how cores are shared. Defaults
                          to Shared.
                        enum:
                        - Dedicated
                        - Shared
                        - Capped
                        - ""
                        type: string
                      processors:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processors is the number of cores. Put a fraction
                          in quotes. Defaults to "0.25", or to 1 for Dedicated.
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a number of at least 0.25
                          rule: 'type(self) == int ? self >= 1 : self.matches(''^[0-9]{1,3}([.][0-9]{1,4})?$'')
                            && double(self) >= 0.25'
                      providerID:
                        description: |-
                          ProviderID is set by Slipway, to `ibmpowervs://<region>/<zone>/<workspace>/<VM>`. A machine that has a provider
                          ID never gets a new VM.
                        maxLength: 512
                        type: string
                      serviceInstance:
                        description: ServiceInstance is the workspace. For a machine
                          or an image, it defaults to the cluster's workspace.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      serviceInstanceID:
                        description: ServiceInstanceID is the older spelling of serviceInstance.id.
                        maxLength: 64
                        pattern: ^[-\w]*$
                        type: string
                      sshKey:
                        description: SSHKey names an SSH key in the account.
                        maxLength: 255
                        type: string
                      systemType:
                        description: |-
                          SystemType is a type of host that the zone offers. Defaults to the first of s1022, s1122 and s922 that the zone
                          offers.
                        maxLength: 16
                        pattern: ^([a-z][0-9]+)?$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .serviceInstanceID
                      message: give either this or serviceInstance
                      rule: '!has(self.serviceInstanceID) || self.serviceInstanceID
                        == "" || !has(self.serviceInstance) || !has(self.serviceInstance.name)
                        && !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                        || self.serviceInstance.id == self.serviceInstanceID)'
                    - fieldPath: .image
                      message: give either this or imageRef
                      rule: has(self.imageRef) != (has(self.image) && (has(self.image.id)
                        || has(self.image.name) || has(self.image.regex)))
                    - fieldPath: .processors
                      message: must be a whole number for Dedicated
                      rule: '!has(self.processors) || self.?processorType.orValue("")
                        != ''Dedicated'' || string(self.processors).matches(''^[0-9]+([.]0+)?$'')'
                required:
                - spec
                type: object
                x-kubernetes-validations:
                - fieldPath: .spec.providerID
                  message: belongs to one VM, and not in a template
                  rule: self.spec.?providerID.orValue("") == ""
            required:
            - template
            type: object
          status:
            description: Status is the last observed state.
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: Capacity is each machine's memory and CPU. The CPU is
                  eight threads for each core, with the cores rounded up.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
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
    name: v1beta3
    schema:
      openAPIV3Schema:
        description: |-
          IBMPowerVSMachineTemplate is the template from which Cluster API creates IBMPowerVSMachines. An edit affects only
          machines that are created later.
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
              template:
                description: Template is copied for each machine.
                properties:
                  metadata:
                    description: Metadata holds each machine's labels and annotations.
                    minProperties: 1
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: |-
                          annotations is an unstructured key value map stored with a resource that may be
                          set by external tools to store and retrieve arbitrary metadata. They are not
                          queryable and should be preserved when modifying objects.
                          More info: http://kubernetes.io/docs/user-guide/annotations
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: |-
                          labels is a map of string keys and values that can be used to organize and categorize
                          (scope and select) objects. May match selectors of replication controllers
                          and services.
                          More info: http://kubernetes.io/docs/user-guide/labels
                        type: object
                    type: object
                  spec:
                    description: Spec is each machine's spec.
                    properties:
                      image:
                        description: Image is an existing image in the workspace.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      imageRef:
                        description: ImageRef names an IBMPowerVSImage. Use it in
                          place of image.
                        properties:
                          name:
                            description: Name is the IBMPowerVSImage's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      memoryGiB:
                        description: MemoryGiB is the VM's memory in GiB. Defaults
                          to 2.
                        format: int32
                        minimum: 2
                        type: integer
                      network:
                        description: Network is the network that the VM joins. Defaults
                          to the cluster's network.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      processorType:
                        description: ProcessorType says how cores are shared. Defaults
                          to Shared.
                        enum:
                        - Dedicated
                        - Shared
                        - Capped
                        - ""
                        type: string
                      processors:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processors is the number of cores. Put a fraction
                          in quotes. Defaults to "0.25", or to 1 for Dedicated.
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a number of at least 0.25
                          rule: 'type(self) == int ? self >= 1 : self.matches(''^[0-9]{1,3}([.][0-9]{1,4})?$'')
                            && double(self) >= 0.25'
                      providerID:
                        description: |-
                          ProviderID is set by Slipway, to `ibmpowervs://<region>/<zone>/<workspace>/<VM>`. A machine that has a provider
                          ID never gets a new VM.
                        maxLength: 512
                        type: string
                      serviceInstance:
                        description: ServiceInstance is the workspace. For a machine
                          or an image, it defaults to the cluster's workspace.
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
                            description: Regex is a regular expression that matches
                              the resource's name.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give only one of id, name and regex
                          rule: '(has(self.id) ? 1 : 0) + (has(self.name) ? 1 : 0)
                            + (has(self.regex) ? 1 : 0) <= 1'
                      serviceInstanceID:
                        description: ServiceInstanceID is the older spelling of serviceInstance.id.
                        maxLength: 64
                        pattern: ^[-\w]*$
                        type: string
                      sshKey:
                        description: SSHKey names an SSH key in the account.
                        maxLength: 255
                        type: string
                      systemType:
                        description: |-
                          SystemType is a type of host that the zone offers. Defaults to the first of s1022, s1122 and s922 that the zone
                          offers.
                        maxLength: 16
                        pattern: ^([a-z][0-9]+)?$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .serviceInstanceID
                      message: give either this or serviceInstance
                      rule: '!has(self.serviceInstanceID) || self.serviceInstanceID
                        == "" || !has(self.serviceInstance) || !has(self.serviceInstance.name)
                        && !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                        || self.serviceInstance.id == self.serviceInstanceID)'
                    - fieldPath: .image
                      message: give either this or imageRef
                      rule: has(self.imageRef) != (has(self.image) && (has(self.image.id)
                        || has(self.image.name) || has(self.image.regex)))
                    - fieldPath: .processors
                      message: must be a whole number for Dedicated
                      rule: '!has(self.processors) || self.?processorType.orValue("")
                        != ''Dedicated'' || string(self.processors).matches(''^[0-9]+([.]0+)?$'')'
                required:
                - spec
                type: object
                x-kubernetes-validations:
                - fieldPath: .spec.providerID
                  message: belongs to one VM, and not in a template
                  rule: self.spec.?providerID.orValue("") == ""
            required:
            - template
            type: object
          status:
            description: Status is the last observed state.
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: Capacity is each machine's memory and CPU. The CPU is
                  eight threads for each core, with the cores rounded up.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
