---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
  name: hostedcontrolplanes.slipway.dev
spec:
  group: slipway.dev
  names:
    categories:
    - slipway
    - cluster-api
    kind: HostedControlPlane
    listKind: HostedControlPlaneList
    plural: hostedcontrolplanes
    singular: hostedcontrolplane
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.version
      name: Version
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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          HostedControlPlane is a Cluster API control plane: an etcd, an API server and a controller manager, with CAs of their
          own. A Cluster with no machines may also name it as its infrastructure.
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
            description: Spec is the desired state of the control plane.
            properties:
              cloudController:
                description: CloudController adds IBM's cloud controller manager,
                  in a management cluster.
                properties:
                  credentials:
                    description: Credentials names the Secret with the cloud controller
                      manager's API key.
                    properties:
                      name:
                        description: 'Name is the Secret''s name. Example: `power-ingress`.'
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  provider:
                    description: |-
                      Provider holds the lines of the section `[provider]` of the cloud controller manager's configuration, except for
                      the path of the API key.
                    maxLength: 4096
                    type: string
                required:
                - credentials
                - provider
                type: object
              controlPlaneEndpoint:
                description: ControlPlaneEndpoint is where the API server listens.
                  The controller sets it, and refuses any other value.
                properties:
                  host:
                    description: Host is a name or an IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: Port is a TCP port.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                required:
                - host
                - port
                type: object
              version:
                description: |-
                  Version is the Kubernetes version, such as v1.36.3. If unset, it follows the binary in the embedded hub, and is
                  chosen once at creation in a management cluster.
                maxLength: 32
                pattern: ^v[0-9]+\.[0-9]+\.[0-9]+$
                type: string
              workers:
                description: Workers adds a scheduler, CoreDNS, kube-proxy, and everything
                  that a worker needs to join with kubeadm.
                type: boolean
              workloads:
                description: Workloads configures the control plane's workloads in
                  a management cluster. The embedded hub refuses it.
                properties:
                  replicas:
                    description: 'Replicas is the number of replicas of each component,
                      including etcd: 1 or 3. Defaults to 1, and cannot change.'
                    enum:
                    - 1
                    - 3
                    format: int32
                    type: integer
                  service:
                    description: Service says how the API server is reached.
                    properties:
                      address:
                        description: |-
                          Address is the host name or IP address of the nodes or of the load balancer. Defaults to the load balancer's own
                          address.
                        maxLength: 253
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?|[0-9a-f:]+)$
                        type: string
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are put on the Service, for the controller
                          of its load balancer.
                        type: object
                      type:
                        description: Type is LoadBalancer, which is the default, or
                          NodePort.
                        enum:
                        - LoadBalancer
                        - NodePort
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .address
                      message: is required with the type NodePort
                      rule: self.?type.orValue("") != 'NodePort' || has(self.address)
                  snapshots:
                    description: Snapshots saves etcd's data in a bucket on a schedule,
                      and restores it.
                    properties:
                      bucket:
                        description: Bucket is where the snapshots are kept. They
                          stay there when the cluster is deleted.
                        properties:
                          endpoint:
                            description: Endpoint is the service's URL, such as `https://s3.us-south.cloud-object-storage.appdomain.cloud`.
                            maxLength: 256
                            pattern: ^https?://[^/@?#\s]+/?$
                            type: string
                          name:
                            description: Name is the name of the bucket, which must
                              exist.
                            pattern: ^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$
                            type: string
                          prefix:
                            description: Prefix is the folder of the snapshots. Defaults
                              to `<namespace>/<name>` of the cluster.
                            maxLength: 512
                            type: string
                          region:
                            description: Region is the region that requests are signed
                              for. Defaults to `us-east-1`.
                            pattern: ^[-a-zA-Z0-9]{1,63}$
                            type: string
                        required:
                        - endpoint
                        - name
                        type: object
                      keep:
                        description: Keep is how many snapshots are kept. Defaults
                          to 28.
                        format: int32
                        maximum: 10000
                        minimum: 1
                        type: integer
                      restore:
                        description: Restore names a snapshot that replaces the cluster's
                          data, once. All that was written after it is lost.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: must be the name of a snapshot, as in status.lastSnapshot,
                            without its folder or the ending .db.age
                          rule: self.matches('^[0-9]{8}T[0-9]{6}Z-v[0-9]+[.][0-9]+[.][0-9]+-[0-9a-f]+$')
                      schedule:
                        description: Schedule is a cron expression in UTC. Defaults
                          to `0 */6 * * *`.
                        maxLength: 128
                        pattern: ^(@(hourly|daily|weekly|monthly)|[-*/,0-9]+( +[-*/,?0-9A-Za-z]+){4})$
                        type: string
                      secretRef:
                        description: |-
                          SecretRef names a Secret in the same namespace. It has the bucket's `accesskey` and `secretkey`, the `passphrase`
                          with which the snapshots are encrypted, and optionally the `ca.crt` of the endpoint.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - bucket
                    - secretRef
                    type: object
                  storage:
                    description: Storage is the volume of each etcd member. It cannot
                      change.
                    properties:
                      className:
                        description: ClassName names a StorageClass. Defaults to the
                          management cluster's default class.
                        maxLength: 253
                        type: string
                      size:
                        description: Size is an amount such as `20Gi`. Defaults to
                          `8Gi`.
                        maxLength: 8
                        pattern: ^[1-9][0-9]*[GT]i?$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: cannot change
                      rule: self == oldSelf
                type: object
            type: object
            x-kubernetes-validations:
            - fieldPath: .workloads
              message: its replicas cannot change
              rule: self.?workloads.?replicas.orValue(1) == oldSelf.?workloads.?replicas.orValue(1)
            - fieldPath: .workloads
              message: its storage cannot change
              rule: self.?workloads.?storage.hasValue() == oldSelf.?workloads.?storage.hasValue()
          status:
            description: Status reports the control plane, in the form that Cluster
              API's v1beta2 contract requires.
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
              externalManagedControlPlane:
                description: ExternalManagedControlPlane tells Cluster API that the
                  control plane has no Nodes.
                type: boolean
              initialization:
                description: Initialization reports whether the control plane has
                  ever been usable.
                properties:
                  controlPlaneInitialized:
                    description: ControlPlaneInitialized becomes true once the API
                      server has served requests.
                    type: boolean
                  provisioned:
                    description: Provisioned has the same value, for a Cluster that
                      names this object as its infrastructure.
                    type: boolean
                type: object
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              lastSnapshot:
                description: LastSnapshot names the latest snapshot of etcd that was
                  saved.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              version:
                description: Version is the Kubernetes version that the control plane
                  runs.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
