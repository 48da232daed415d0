---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: notificationqueues.fleetconfig.open-cluster-management.io
spec:
  group: fleetconfig.open-cluster-management.io
  names:
    categories:
    - slipway
    kind: NotificationQueue
    listKind: NotificationQueueList
    plural: notificationqueues
    singular: notificationqueue
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          NotificationQueue records what has been reported about the Hub with the same name, and the messages that have not
          been delivered yet. Slipway creates one for each Hub that has `notifications`. Only Slipway writes it.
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
          status:
            description: Status is the queue.
            properties:
              receivers:
                description: Receivers has an entry for each receiver with messages
                  to send, or with an error.
                items:
                  description: ReceiverQueue holds the messages that one receiver
                    has not got yet.
                  properties:
                    error:
                      description: Error says why the last attempt to send has failed.
                      type: string
                    messages:
                      description: Messages holds up to 50 messages, the oldest first.
                      items:
                        description: Message is one event of a fleet.
                        properties:
                          addOn:
                            description: AddOn names the add-on, if the event is about
                              one.
                            type: string
                          commit:
                            description: Commit is the commit that brought that revision.
                            type: string
                          id:
                            description: ID is the same for each attempt to send the
                              message.
                            type: string
                          revision:
                            description: Revision is the number of the add-on's revision,
                              if the event is about one.
                            format: int32
                            type: integer
                          text:
                            description: Text describes the event.
                            type: string
                          time:
                            description: Time is when the message was queued.
                            format: date-time
                            type: string
                          type:
                            description: Type is the type of the event.
                            enum:
                            - RolloutStarted
                            - RolloutSucceeded
                            - RolloutFailed
                            - RolledBack
                            - ApprovalWanted
                            - Unhealthy
                            - Recovered
                            type: string
                        required:
                        - id
                        - text
                        - time
                        - type
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is the receiver's type and the name of its
                        Secret.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              reported:
                description: Reported is the state of the fleet as the messages so
                  far have described it.
                properties:
                  approvals:
                    description: Approvals identifies the approvals that are wanted.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  messages:
                    description: Messages counts them.
                    format: int64
                    type: integer
                  revisions:
                    additionalProperties:
                      description: ReportedRevision is a revision with its last reported
                        outcome.
                      properties:
                        number:
                          description: Number is the revision's number.
                          format: int32
                          type: integer
                        outcome:
                          description: Outcome is the outcome.
                          type: string
                      required:
                      - number
                      - outcome
                      type: object
                    description: Revisions holds the last revision of each add-on,
                      by the add-on's name.
                    type: object
                  unhealthy:
                    description: Unhealthy names the clusters, add-ons and GitSyncs
                      that are unhealthy.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
