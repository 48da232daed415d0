---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: gitsyncs.slipway.dev
spec:
  group: slipway.dev
  names:
    categories:
    - slipway
    kind: GitSync
    listKind: GitSyncList
    plural: gitsyncs
    singular: gitsync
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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          GitSync makes the hub do what `slipway up -f PATH --prune` does, at each commit of a repository. A commit that
          deletes anything waits for an approval.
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
            description: Spec says which files to follow.
            properties:
              decryption:
                description: Decryption gives the keys for files that are encrypted
                  with SOPS.
                properties:
                  secretRef:
                    description: |-
                      SecretRef names a Secret in this object's namespace. Each of its entries whose name ends in `.agekey` holds age
                      keys.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              interval:
                description: Interval is how often the repository is asked for a new
                  commit. Defaults to 1m.
                maxLength: 24
                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: must be at least 1s
                  rule: duration(self) >= duration('1s')
              path:
                description: Path is the file or the folder. Defaults to the top of
                  the repository.
                maxLength: 1024
                type: string
              ref:
                description: Ref is a branch, a tag or a full commit hash. Defaults
                  to the repository's default branch.
                maxLength: 255
                type: string
              secretRef:
                description: |-
                  SecretRef names a Secret in this namespace with the login. For HTTPS it holds `username` and `password`, or
                  `token`, or `bearerToken`, and may add `ca.crt`. For SSH it holds `identity` and `known_hosts`.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                description: |-
                  ServiceAccountName names a ServiceAccount in this namespace, with whose rights the files are applied to the hub.
                  It is required in a management cluster.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              takeOver:
                description: TakeOver lets the files have objects that `up` or another
                  GitSync has applied, and makes those this GitSync's.
                type: boolean
              url:
                description: 'URL is the repository''s address: `https://HOST/PATH`,
                  `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.'
                maxLength: 2048
                minLength: 1
                type: string
              webhook:
                description: Webhook lets the Git server report a push, so that the
                  commit does not wait for the next interval.
                properties:
                  secretRef:
                    description: SecretRef names a Secret in this namespace whose
                      key `token` holds the webhook's secret.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
            required:
            - url
            type: object
          status:
            description: Status says which commit is applied, and what keeps a later
              one back.
            properties:
              appliedSpec:
                description: AppliedSpec is the spec with which that commit was applied,
                  as hashes.
                properties:
                  all:
                    description: All is a hash of the whole spec.
                    type: string
                  ref:
                    description: Ref is a hash of url and ref. While it stays the
                      same, each commit has to descend from the one before.
                    type: string
                type: object
              applying:
                description: Applying is set from before the first write of a commit
                  until its last deletion has ended.
                properties:
                  approved:
                    description: Approved holds the IDs of its approved deletions.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  commit:
                    description: Commit is the commit.
                    type: string
                required:
                - commit
                type: object
              commit:
                description: Commit is the last commit whose objects have all been
                  written.
                type: string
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
              objects:
                description: Objects lists the objects on the hub that come from the
                  repository.
                items:
                  description: ObjectReference names an object on the hub.
                  properties:
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is empty for a cluster-scoped object.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              pending:
                description: Pending is the commit that waits for an approval.
                properties:
                  addOns:
                    description: AddOns names the add-ons that lose objects.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  clusters:
                    description: Clusters names the clusters on which they do.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  commit:
                    description: Commit is the commit.
                    type: string
                  deletions:
                    description: Deletions holds the first 200 lines of the list of
                      what the commit deletes.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  forcePushed:
                    description: ForcePushed is true if the commit does not descend
                      from the applied one.
                    type: boolean
                  id:
                    description: ID identifies what is to be approved. To approve
                      it, put the ID in the annotation `slipway.dev/approve-deletion`.
                    type: string
                required:
                - commit
                - id
                type: object
              webhookURL:
                description: WebhookURL is where the hub takes the webhook's requests.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
