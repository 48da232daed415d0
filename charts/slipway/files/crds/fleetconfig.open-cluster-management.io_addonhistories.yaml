---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: addonhistories.fleetconfig.open-cluster-management.io
spec:
  group: fleetconfig.open-cluster-management.io
  names:
    categories:
    - slipway
    kind: AddOnHistory
    listKind: AddOnHistoryList
    plural: addonhistories
    singular: addonhistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.revisions[-1:].number
      name: Revision
      type: integer
    - jsonPath: .status.revisions[-1:].outcome
      name: Outcome
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          AddOnHistory records the revisions of the add-on with the same name, in the namespace of the add-on's Hub. Slipway
          creates it. `slipway rollback` writes its spec.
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
            description: Spec holds the rollbacks that are in effect.
            properties:
              rollbacks:
                description: |-
                  Rollbacks hold clusters at earlier revisions. If several select a cluster, the last applies. Slipway removes them
                  when the add-on's definition changes.
                items:
                  description: ManualRollback holds clusters at an earlier revision.
                  properties:
                    by:
                      description: By says who asked for the rollback.
                      type: string
                    clusterSelector:
                      description: ClusterSelector selects the clusters. If it is
                        unset, all are held.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    from:
                      description: From identifies the definition against which the
                        rollback holds.
                      properties:
                        content:
                          description: Content is a hash of the stored revisions and
                            the overrides.
                          type: string
                        fields:
                          description: Fields is a hash of the add-on's fields.
                          type: string
                        spec:
                          description: Spec is a hash of those and of the content
                            of its source.
                          type: string
                      required:
                      - content
                      - spec
                      type: object
                    revision:
                      description: Revision is the number of that revision.
                      format: int32
                      minimum: 1
                      type: integer
                  required:
                  - from
                  - revision
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            description: Status lists the revisions.
            properties:
              revisions:
                description: Revisions holds the last 10 revisions, the oldest first,
                  and any that a rollback holds.
                items:
                  description: HistoryEntry is one change of an add-on on its clusters.
                  properties:
                    approvals:
                      description: Approvals lists who has approved which stage.
                      items:
                        description: GivenApproval is a request that somebody has
                          approved.
                        properties:
                          by:
                            description: By is who has approved it, as they have stated
                              it.
                            type: string
                          id:
                            description: |-
                              ID identifies the request. To approve it, set the Hub's annotation `approve.slipway.dev/<add-on>` to the ID,
                              a space and your name.
                            type: string
                          revision:
                            description: Revision is a hash of the stage's selector,
                              and of the revisions and values that its clusters are
                              to get.
                            type: string
                          stage:
                            description: Stage is the number of the stage, counted
                              from 1.
                            type: integer
                          time:
                            description: Time is when the rollout saw the approval.
                            format: date-time
                            type: string
                        required:
                        - id
                        - revision
                        - stage
                        - time
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    by:
                      description: By is the user or the commit's author, as they
                        have stated it, or else the tool that made the change.
                      type: string
                    clusterCount:
                      description: ClusterCount is the number of clusters that the
                        revision has changed.
                      format: int32
                      type: integer
                    clusters:
                      description: Clusters names the first 20 of them.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    commit:
                      description: Commit is the commit that brought the revision.
                      type: string
                    definition:
                      description: Definition identifies the definition from which
                        the revision came.
                      properties:
                        content:
                          description: Content is a hash of the stored revisions and
                            the overrides.
                          type: string
                        fields:
                          description: Fields is a hash of the add-on's fields.
                          type: string
                        spec:
                          description: Spec is a hash of those and of the content
                            of its source.
                          type: string
                      required:
                      - content
                      - spec
                      type: object
                    generation:
                      description: Generation is the generation that the FleetConfig
                        or the Hub had.
                      format: int64
                      type: integer
                    message:
                      description: Message gives the cause of a failure.
                      type: string
                    number:
                      description: Number counts the add-on's revisions from 1.
                      format: int32
                      type: integer
                    outcome:
                      description: Outcome is Progressing, Succeeded, Failed, RolledBack
                        or Superseded.
                      type: string
                    rollbackTo:
                      description: RollbackTo is the number of the revision that this
                        one returns to.
                      format: int32
                      type: integer
                    rollbacks:
                      description: Rollbacks is a hash of the rollbacks that were
                        in effect.
                      type: string
                    snapshot:
                      description: Snapshot is the digest of the record of what each
                        cluster had. It is empty if that was too large to store.
                      type: string
                    templates:
                      description: Templates names the AddOnTemplates that the clusters
                        had.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    time:
                      description: Time is when the first cluster got the revision.
                      format: date-time
                      type: string
                    versions:
                      description: Versions lists the versions of the add-on, or of
                        its chart, that the changed clusters got.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - number
                  - outcome
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
