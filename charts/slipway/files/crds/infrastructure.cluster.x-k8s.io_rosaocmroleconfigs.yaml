---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: rosaocmroleconfigs.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    - slipway
    kind: ROSAOCMRoleConfig
    listKind: ROSAOCMRoleConfigList
    plural: rosaocmroleconfigs
    singular: rosaocmroleconfig
  scope: Cluster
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
          ROSAOCMRoleConfig is the OCM role of an AWS account, and its link to a Red Hat organization. All clusters of that
          account share the role. If one is linked already, Slipway creates none. It needs the feature gate ROSA.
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
              credentialsSecretRef:
                description: CredentialsSecretRef names the Secret with the Red Hat
                  credentials. Defaults to slipway-system/rosa-creds-secret.
                properties:
                  name:
                    description: Name is the object's name.
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace is the Secret's namespace. Defaults to
                      slipway-system.
                    type: string
                required:
                - name
                type: object
              deletionPolicy:
                default: Retain
                description: DeletionPolicy is Retain, which keeps the role and its
                  link when this object is deleted, or Delete.
                enum:
                - Retain
                - Delete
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
              path:
                description: Path is the IAM path of the role and its policies. Immutable.
                maxLength: 512
                pattern: ^/([A-Za-z0-9]+/)*$
                type: string
              permissionsBoundaryARN:
                description: PermissionsBoundaryARN is a policy that limits what the
                  role may do.
                pattern: ^arn:aws[-a-z]*:iam::([0-9]{12}|aws):policy/.+$
                type: string
              profile:
                default: Standard
                description: Profile is Standard, Admin, or NoConsole, which is enough
                  unless you use Red Hat's web console. Immutable.
                enum:
                - Standard
                - Admin
                - NoConsole
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              rolePrefix:
                default: ManagedOpenShift
                description: RolePrefix starts the role's name. Immutable.
                maxLength: 32
                pattern: ^[A-Za-z0-9+=,.@_-]+$
                type: string
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
            type: object
            x-kubernetes-validations:
            - fieldPath: .path
              message: cannot change
              rule: '(has(self.path) ? has(oldSelf.path) && self.path == oldSelf.path
                : !has(oldSelf.path))'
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
              organizationID:
                description: OrganizationID is the organization that it is linked
                  to.
                type: string
              roleARN:
                description: RoleARN is the linked role.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
