---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: addonrollouts.fleetconfig.open-cluster-management.io
spec:
  group: fleetconfig.open-cluster-management.io
  names:
    categories:
    - slipway
    kind: AddOnRollout
    listKind: AddOnRolloutList
    plural: addonrollouts
    singular: addonrollout
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.stage
      name: Stage
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.clusters
      name: Clusters
      type: integer
    - jsonPath: .status.message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          AddOnRollout holds the state of the rollout of the add-on with the same name. Slipway creates one for each add-on
          that has a `rollout`. Only Slipway writes it.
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
            description: Spec is a copy of the add-on's `rollout`.
            properties:
              onFailure:
                description: |-
                  OnFailure is Halt or Rollback. Halt, the default, leaves every cluster as it is. Rollback returns the clusters
                  that have the new revision to their last good revision.
                enum:
                - Halt
                - Rollback
                type: string
              stages:
                description: |-
                  Stages run one after the other. A cluster belongs to the first stage that selects it. Clusters that no stage
                  selects are updated last, all at once.
                items:
                  description: Stage is a group of clusters in a rollout.
                  properties:
                    approval:
                      description: |-
                        Approval is Automatic or Manual. With Manual, each revision waits for `slipway approve` before it enters the
                        stage. Defaults to Automatic.
                      enum:
                      - Automatic
                      - Manual
                      type: string
                    clusterSelector:
                      description: |-
                        ClusterSelector selects the stage's clusters by their labels. If unset, the stage takes all clusters that no
                        earlier stage has.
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
                    maxConcurrent:
                      description: |-
                        MaxConcurrent is how many of the stage's clusters may have the new revision and not yet be healthy. If unset,
                        there is no limit.
                      format: int32
                      minimum: 1
                      type: integer
                    optional:
                      description: |-
                        Optional lets the rollout skip this stage if none of its clusters can run the revision. By default the rollout
                        waits.
                      type: boolean
                    soak:
                      description: Soak is how long all of the stage's clusters must
                        stay healthy before the rollout continues.
                      maxLength: 24
                      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                      type: string
                    windows:
                      description: Windows are the times at which the stage's clusters
                        may get a new revision. If there are none, any time is.
                      items:
                        description: Window is a maintenance window that opens on
                          a schedule.
                        properties:
                          duration:
                            description: Duration is how long the window stays open,
                              in elapsed time.
                            maxLength: 24
                            pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                            type: string
                          schedule:
                            description: Schedule says when the window opens, in cron's
                              five fields, such as `0 22 * * 1-4`.
                            maxLength: 200
                            minLength: 1
                            type: string
                          timeZone:
                            description: TimeZone is the zone of the schedule, such
                              as `Europe/Berlin`. Defaults to UTC.
                            maxLength: 64
                            type: string
                        required:
                        - duration
                        - schedule
                        type: object
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              timeout:
                description: Timeout is how long a cluster has to become healthy with
                  the new revision. Defaults to 10m.
                maxLength: 24
                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                type: string
            type: object
          status:
            description: Status reports the rollout's progress, and which clusters
              are next.
            properties:
              admitted:
                description: |-
                  Admitted lists the clusters whose turn has come, and that have not been assigned their revision yet.
                  It holds up to 1,000 at a time.
                items:
                  description: Admission allows one cluster to take one step of a
                    rollout.
                  properties:
                    action:
                      description: Action is Update, Install, Retry, RollBack or Promote.
                      type: string
                    cluster:
                      description: Cluster is the spoke's name.
                      type: string
                    revision:
                      description: |-
                        Revision identifies the subject of the step. For Install it names an AddOnTemplate, and for Retry it is a
                        reconcile request. For any other action it is a hash of the cluster's revision and values.
                      type: string
                  required:
                  - action
                  - cluster
                  - revision
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              approvals:
                description: Approvals lists the approvals that the stages have for
                  their current revisions.
                items:
                  description: GivenApproval is a request that somebody has approved.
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
                      description: Revision is a hash of the stage's selector, and
                        of the revisions and values that its clusters are to get.
                      type: string
                    stage:
                      description: Stage is the number of the stage, counted from
                        1.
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
              clusters:
                description: Clusters is the number of clusters that get the add-on.
                type: integer
              failure:
                description: Failure says why the rollout has stopped.
                properties:
                  basis:
                    description: Basis is a hash of the add-on's revisions, its settings
                      and the last retry.
                    type: string
                  cause:
                    description: Cause says how the revision failed.
                    type: string
                  cluster:
                    description: Cluster names the cluster on which the revision failed.
                    type: string
                  revision:
                    description: Revision is a hash of the revision and the values
                      that the failed cluster was to get.
                    type: string
                required:
                - basis
                - cause
                - cluster
                - revision
                type: object
              heldByRollback:
                description: HeldByRollback is true while the rollout waits because
                  some clusters have been rolled back by hand.
                type: boolean
              message:
                description: Message says what the rollout is waiting for, which clusters
                  it has skipped, or why it failed.
                type: string
              nextWindow:
                description: NextWindow is set while the stage in progress waits for
                  a maintenance window, and says when that opens.
                format: date-time
                type: string
              passed:
                description: Passed is the number of stages that have passed.
                type: integer
              pendingApproval:
                description: PendingApproval is set while the stage in progress waits
                  for an approval.
                properties:
                  id:
                    description: |-
                      ID identifies the request. To approve it, set the Hub's annotation `approve.slipway.dev/<add-on>` to the ID,
                      a space and your name.
                    type: string
                  revision:
                    description: Revision is a hash of the stage's selector, and of
                      the revisions and values that its clusters are to get.
                    type: string
                  stage:
                    description: Stage is the number of the stage, counted from 1.
                    type: integer
                required:
                - id
                - revision
                - stage
                type: object
              phase:
                description: Phase is Progressing, Complete, Halted, RollingBack or
                  RolledBack.
                type: string
              requested:
                description: Requested lists the approvals that have been asked for,
                  and have neither been given nor lapsed.
                items:
                  description: StageApprovalRequest is the approval that one revision
                    needs to enter one stage.
                  properties:
                    id:
                      description: |-
                        ID identifies the request. To approve it, set the Hub's annotation `approve.slipway.dev/<add-on>` to the ID,
                        a space and your name.
                      type: string
                    revision:
                      description: Revision is a hash of the stage's selector, and
                        of the revisions and values that its clusters are to get.
                      type: string
                    stage:
                      description: Stage is the number of the stage, counted from
                        1.
                      type: integer
                  required:
                  - id
                  - revision
                  - stage
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              retries:
                description: Retries counts how often the rollout has started again
                  after a failure.
                type: integer
              skipped:
                description: Skipped is the number of clusters that lack the desired
                  revision and are paused, unreachable or not joined.
                type: integer
              stage:
                description: Stage is the number of the stage in progress, counted
                  from 1.
                type: integer
              stages:
                description: Stages is the number of stages. It includes an extra
                  last stage for the clusters that no stage selects.
                type: integer
              updated:
                description: Updated is the number of clusters that have the desired
                  revision.
                type: integer
              waitsWith:
                description: |-
                  WaitsWith is set while the rollout waits only for a person or a window. It is a hash of the add-on's revisions
                  and settings.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
