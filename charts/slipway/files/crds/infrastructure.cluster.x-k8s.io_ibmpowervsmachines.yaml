---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: ibmpowervsmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: IBMPowerVSMachine
    listKind: IBMPowerVSMachineList
    plural: ibmpowervsmachines
    singular: ibmpowervsmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.instanceState
      name: State
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: Address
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
          IBMPowerVSMachine is a VM on IBM Power Virtual Server. The VM gets this object's name, with dots replaced by dashes.
          A name over 47 characters is shortened, and ends in a hash.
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
              imageRef:
                description: ImageRef names an IBMPowerVSImage. Use it in place of
                  image.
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
                description: MemoryGiB is the VM's memory in GiB. Defaults to 2.
                format: int32
                minimum: 2
                type: integer
              network:
                description: Network is the network that the VM joins. Defaults to
                  the cluster's network.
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
              processorType:
                description: ProcessorType says how cores are shared. Defaults to
                  Shared.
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
                description: Processors is the number of cores. Put a fraction in
                  quotes. Defaults to "0.25", or to 1 for Dedicated.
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
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
            - fieldPath: .image
              message: give either this or imageRef
              rule: has(self.imageRef) != (has(self.image) && (has(self.image.id)
                || has(self.image.name) || has(self.image.regex)))
            - fieldPath: .processors
              message: must be a whole number for Dedicated
              rule: '!has(self.processors) || self.?processorType.orValue("") != ''Dedicated''
                || string(self.processors).matches(''^[0-9]+([.]0+)?$'')'
          status:
            description: Status is the last observed state.
            properties:
              addresses:
                description: Addresses lists the VM's name and its IP addresses, which
                  are read from the VM or from its DHCP lease.
                items:
                  description: NodeAddress contains information for the node's address.
                  properties:
                    address:
                      description: The node address.
                      type: string
                    type:
                      description: Node address type, one of Hostname, ExternalIP
                        or InternalIP.
                      type: string
                  required:
                  - address
                  - type
                  type: object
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
                description: FailureMessage explains failureReason.
                type: string
              failureReason:
                description: FailureReason is UpdateError while the VM is in an error
                  state.
                type: string
              fault:
                description: Fault is the error that IBM Cloud reports for the VM.
                type: string
              health:
                description: Health is the VM's health, as IBM Cloud reports it.
                type: string
              initialization:
                description: Initialization tells Cluster API whether the VM has been
                  provisioned.
                properties:
                  provisioned:
                    description: Provisioned becomes true when the cloud resources
                      are first ready, and then stays true.
                    type: boolean
                type: object
              instanceID:
                description: InstanceID is the VM's ID.
                type: string
              instanceState:
                description: InstanceState is the VM's state, as IBM Cloud reports
                  it.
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
              region:
                description: Region is the workspace's region.
                type: string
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
              zone:
                description: Zone is the workspace's zone.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.serviceInstance
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstance)
            ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance
            : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.image
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.image)
            ? has(oldSelf.spec.image) && self.spec.image == oldSelf.spec.image : !has(oldSelf.spec.image))'
        - fieldPath: .spec.imageRef
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.imageRef)
            ? has(oldSelf.spec.imageRef) && self.spec.imageRef == oldSelf.spec.imageRef
            : !has(oldSelf.spec.imageRef))'
        - fieldPath: .spec.network
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.network)
            ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network
            : !has(oldSelf.spec.network))'
        - fieldPath: .spec.sshKey
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.sshKey)
            ? has(oldSelf.spec.sshKey) && self.spec.sshKey == oldSelf.spec.sshKey
            : !has(oldSelf.spec.sshKey))'
        - fieldPath: .spec.systemType
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.systemType)
            ? has(oldSelf.spec.systemType) && self.spec.systemType == oldSelf.spec.systemType
            : !has(oldSelf.spec.systemType))'
        - fieldPath: .spec.processorType
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processorType)
            ? has(oldSelf.spec.processorType) && self.spec.processorType == oldSelf.spec.processorType
            : !has(oldSelf.spec.processorType))'
        - fieldPath: .spec.processors
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processors)
            ? has(oldSelf.spec.processors) && self.spec.processors == oldSelf.spec.processors
            : !has(oldSelf.spec.processors))'
        - fieldPath: .spec.memoryGiB
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.memoryGiB)
            ? has(oldSelf.spec.memoryGiB) && self.spec.memoryGiB == oldSelf.spec.memoryGiB
            : !has(oldSelf.spec.memoryGiB))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstanceID)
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
    - jsonPath: .status.instanceState
      name: State
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: Address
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
          IBMPowerVSMachine is a VM on IBM Power Virtual Server. The VM gets this object's name, with dots replaced by dashes.
          A name over 47 characters is shortened, and ends in a hash.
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
              imageRef:
                description: ImageRef names an IBMPowerVSImage. Use it in place of
                  image.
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
                description: MemoryGiB is the VM's memory in GiB. Defaults to 2.
                format: int32
                minimum: 2
                type: integer
              network:
                description: Network is the network that the VM joins. Defaults to
                  the cluster's network.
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
              processorType:
                description: ProcessorType says how cores are shared. Defaults to
                  Shared.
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
                description: Processors is the number of cores. Put a fraction in
                  quotes. Defaults to "0.25", or to 1 for Dedicated.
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
              rule: '!has(self.serviceInstanceID) || self.serviceInstanceID == ""
                || !has(self.serviceInstance) || !has(self.serviceInstance.name) &&
                !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id)
                || self.serviceInstance.id == self.serviceInstanceID)'
            - fieldPath: .image
              message: give either this or imageRef
              rule: has(self.imageRef) != (has(self.image) && (has(self.image.id)
                || has(self.image.name) || has(self.image.regex)))
            - fieldPath: .processors
              message: must be a whole number for Dedicated
              rule: '!has(self.processors) || self.?processorType.orValue("") != ''Dedicated''
                || string(self.processors).matches(''^[0-9]+([.]0+)?$'')'
          status:
            description: Status is the last observed state.
            properties:
              addresses:
                description: Addresses lists the VM's name and its IP addresses, which
                  are read from the VM or from its DHCP lease.
                items:
                  description: NodeAddress contains information for the node's address.
                  properties:
                    address:
                      description: The node address.
                      type: string
                    type:
                      description: Node address type, one of Hostname, ExternalIP
                        or InternalIP.
                      type: string
                  required:
                  - address
                  - type
                  type: object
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
                description: FailureMessage explains failureReason.
                type: string
              failureReason:
                description: FailureReason is UpdateError while the VM is in an error
                  state.
                type: string
              fault:
                description: Fault is the error that IBM Cloud reports for the VM.
                type: string
              health:
                description: Health is the VM's health, as IBM Cloud reports it.
                type: string
              initialization:
                description: Initialization tells Cluster API whether the VM has been
                  provisioned.
                properties:
                  provisioned:
                    description: Provisioned becomes true when the cloud resources
                      are first ready, and then stays true.
                    type: boolean
                type: object
              instanceID:
                description: InstanceID is the VM's ID.
                type: string
              instanceState:
                description: InstanceState is the VM's state, as IBM Cloud reports
                  it.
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
              region:
                description: Region is the workspace's region.
                type: string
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
              zone:
                description: Zone is the workspace's zone.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.serviceInstance
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstance)
            ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance
            : !has(oldSelf.spec.serviceInstance))'
        - fieldPath: .spec.image
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.image)
            ? has(oldSelf.spec.image) && self.spec.image == oldSelf.spec.image : !has(oldSelf.spec.image))'
        - fieldPath: .spec.imageRef
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.imageRef)
            ? has(oldSelf.spec.imageRef) && self.spec.imageRef == oldSelf.spec.imageRef
            : !has(oldSelf.spec.imageRef))'
        - fieldPath: .spec.network
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.network)
            ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network
            : !has(oldSelf.spec.network))'
        - fieldPath: .spec.sshKey
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.sshKey)
            ? has(oldSelf.spec.sshKey) && self.spec.sshKey == oldSelf.spec.sshKey
            : !has(oldSelf.spec.sshKey))'
        - fieldPath: .spec.systemType
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.systemType)
            ? has(oldSelf.spec.systemType) && self.spec.systemType == oldSelf.spec.systemType
            : !has(oldSelf.spec.systemType))'
        - fieldPath: .spec.processorType
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processorType)
            ? has(oldSelf.spec.processorType) && self.spec.processorType == oldSelf.spec.processorType
            : !has(oldSelf.spec.processorType))'
        - fieldPath: .spec.processors
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processors)
            ? has(oldSelf.spec.processors) && self.spec.processors == oldSelf.spec.processors
            : !has(oldSelf.spec.processors))'
        - fieldPath: .spec.memoryGiB
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.memoryGiB)
            ? has(oldSelf.spec.memoryGiB) && self.spec.memoryGiB == oldSelf.spec.memoryGiB
            : !has(oldSelf.spec.memoryGiB))'
        - fieldPath: .spec.serviceInstanceID
          message: cannot change once the VM exists; replace the machine
          rule: '!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstanceID)
            ? self.spec.serviceInstanceID : "") == (has(oldSelf.spec.serviceInstanceID)
            ? oldSelf.spec.serviceInstanceID : "")'
    served: true
    storage: false
    subresources:
      status: {}
