---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: hostedclusters.slipway.dev
spec:
  group: slipway.dev
  names:
    categories:
    - slipway
    kind: HostedCluster
    listKind: HostedClusterList
    plural: hostedclusters
    singular: hostedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.platform.type
      name: Platform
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
          HostedCluster is a cluster whose control plane the hub runs. It runs upstream Kubernetes, not OpenShift. Slipway
          creates a HostedControlPlane for it, and a Cluster API Cluster with the same name, namespace and labels.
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
            description: Spec is the desired state of the cluster.
            properties:
              controlPlane:
                description: ControlPlane configures the control plane's workloads
                  in a management cluster. The embedded hub refuses it.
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
              dns:
                description: DNS configures the cluster's DNS names. It cannot change.
                properties:
                  baseDomain:
                    description: 'BaseDomain is a zone in Cloud Internet Services,
                      or a subdomain of one. Example: `example.com`.'
                    maxLength: 170
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$
                    type: string
                  baseDomainPrefix:
                    description: |-
                      BaseDomainPrefix is put before baseDomain, so `shop` gives `*.apps.shop.example.com`. Defaults to the cluster's
                      name. Set it to `""` for no prefix.
                    maxLength: 63
                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                    type: string
                  privateZoneID:
                    description: |-
                      PrivateZoneID is passed on to the cluster. Defaults to the public zone's ID.
                      Example: `5d41402abc4b2a76b9719d911017c592`.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                  publicZoneID:
                    description: |-
                      PublicZoneID is the zone's ID. If unset, Slipway searches for the zone.
                      Example: `5d41402abc4b2a76b9719d911017c592`.
                    maxLength: 64
                    pattern: ^[-\w]+$
                    type: string
                required:
                - baseDomain
                type: object
                x-kubernetes-validations:
                - message: cannot change
                  rule: self == oldSelf
              ingress:
                description: |-
                  Ingress makes Slipway publish `*.apps.<baseDomainPrefix>.<baseDomain>`. If unset, publishing that record is left
                  to an ingress operator.
                properties:
                  service:
                    description: |-
                      Service names the Service in the cluster whose load balancer the record points to.
                      Example: `{namespace: ingress, name: router}`.
                    properties:
                      name:
                        description: 'Name is the Service''s name. Example: `router`.'
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: 'Namespace is the Service''s namespace. Example:
                          `ingress`.'
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                required:
                - service
                type: object
              platform:
                description: Platform says where the cluster's workers run.
                properties:
                  powervs:
                    description: PowerVS names the IBM Cloud resources that the cluster
                      uses, or has Slipway build them.
                    properties:
                      accountID:
                        description: 'AccountID is the IBM Cloud account. Example:
                          `0123456789abcdef0123456789abcdef`.'
                        maxLength: 32
                        pattern: ^[0-9a-f]{32}$
                        type: string
                        x-kubernetes-validations:
                        - message: cannot change
                          rule: self == oldSelf
                      cisInstanceCRN:
                        description: |-
                          CISInstanceCRN is the Cloud Internet Services instance that has the base domain's zone. If unset, Slipway
                          searches for it. Example: `crn:v1:bluemix:public:internet-svcs:global:a/<accountID>:<GUID>::`.
                        maxLength: 255
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be of the form crn:v1:bluemix:public:internet-svcs:global:a/<account>:<GUID>::'
                          rule: self.matches('^crn:v1:bluemix:public:internet-svcs:global:a/[0-9a-f]{32}:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}::$')
                      createInfra:
                        description: |-
                          CreateInfra has Slipway build the workspace, the network, the VPC and the API keys. Only resourceGroup, zone and
                          cisInstanceCRN go with it. Example: `{secretRef: {name: ibm-admin}}`.
                        properties:
                          keyRotation:
                            description: |-
                              KeyRotation is any text. Whenever it changes, Slipway replaces all the API keys that it has created.
                              Example: `2027-q1`.
                            maxLength: 64
                            type: string
                          secretRef:
                            description: |-
                              SecretRef names the Secret with the API key that creates and deletes everything. The key is never copied into the
                              cluster. Example: `{name: ibm-admin}`.
                            properties:
                              name:
                                description: 'Name is the Secret''s name. Example:
                                  `power-ingress`.'
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          skipKeys:
                            description: 'SkipKeys names the operators that get no
                              service ID. Example: `[image-registry]`.'
                            items:
                              enum:
                              - storage
                              - image-registry
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - secretRef
                        type: object
                      imageRegistryOperatorCloudCreds:
                        description: |-
                          ImageRegistryOperatorCloudCreds names the Secret with an API key that is copied to
                          `openshift-image-registry/installer-cloud-credentials`. Example: `{name: power-registry}`.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      ingressOperatorCloudCreds:
                        description: |-
                          IngressOperatorCloudCreds names the Secret with the API key that is used for DNS, and for nothing else. The key
                          is copied to `openshift-ingress-operator/cloud-credentials`. Example: `{name: power-ingress}`.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      kubeCloudControllerCreds:
                        description: |-
                          KubeCloudControllerCreds names the Secret with the cloud controller's API key. The key is never copied into the
                          cluster. Example: `{name: power-cloud-controller}`.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      nodePoolManagementCreds:
                        description: |-
                          NodePoolManagementCreds names the Secret with the API key for VMs and images. The key is never copied into the
                          cluster. Example: `{name: power-node-pools}`.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      region:
                        description: 'Region is the PowerVS region. Example: `dal`.'
                        enum:
                        - dal
                        - wdc
                        - tor
                        - mon
                        - sao
                        - lon
                        - mad
                        - syd
                        - tok
                        - osa
                        - che
                        - in-mum
                        - eu-de
                        - us-south
                        - us-east
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: cannot change
                          rule: self == oldSelf
                      resourceGroup:
                        description: 'ResourceGroup is the name of the resource group.
                          Example: `Default`.'
                        maxLength: 40
                        minLength: 1
                        pattern: ^[a-zA-Z0-9_ -]+$
                        type: string
                        x-kubernetes-validations:
                        - message: cannot change
                          rule: self == oldSelf
                      serviceInstanceID:
                        description: 'ServiceInstanceID is the GUID of the workspace
                          for the workers. Example: `3229a94c-af54-4212-bf60-6202b6fd0a07`.'
                        maxLength: 64
                        pattern: ^[-\w]+$
                        type: string
                        x-kubernetes-validations:
                        - message: cannot change
                          rule: self == oldSelf
                      storageOperatorCloudCreds:
                        description: |-
                          StorageOperatorCloudCreds names the Secret with an API key that is copied to
                          `openshift-cluster-csi-drivers/ibm-powervs-cloud-credentials`. Example: `{name: power-storage}`.
                        properties:
                          name:
                            description: 'Name is the Secret''s name. Example: `power-ingress`.'
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      subnet:
                        description: 'Subnet is the workers'' network in that workspace.
                          Example: `{name: workers}`.'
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
                        - message: cannot change
                          rule: self == oldSelf
                        - message: give an id or a name
                          rule: has(self.id) || has(self.name)
                      vpc:
                        description: |-
                          VPC is where the cloud controller puts the load balancers of Services.
                          Example: `{name: power, region: us-south, subnet: power-1}`.
                        properties:
                          name:
                            description: 'Name is the VPC''s name. Example: `power`.'
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          region:
                            description: 'Region is the VPC''s region. Example: `us-south`.'
                            enum:
                            - us-south
                            - us-east
                            - ca-tor
                            - ca-mon
                            - br-sao
                            - eu-de
                            - eu-gb
                            - eu-es
                            - au-syd
                            - jp-tok
                            - jp-osa
                            - in-che
                            - in-mum
                            maxLength: 16
                            type: string
                          subnet:
                            description: 'Subnet names the subnet for load balancers,
                              and is required. Example: `power-1`.'
                            maxLength: 63
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          zone:
                            description: 'Zone is the subnet''s zone. Example: `us-south-1`.'
                            maxLength: 20
                            type: string
                        required:
                        - name
                        - region
                        type: object
                        x-kubernetes-validations:
                        - message: cannot change
                          rule: 'has(oldSelf.subnet) ? self == oldSelf : self.name
                            == oldSelf.name && self.region == oldSelf.region'
                        - fieldPath: .zone
                          message: is not in the VPC's region
                          rule: '!has(self.zone) || self.zone.startsWith(self.region
                            + ''-'')'
                        - fieldPath: .subnet
                          message: is required; without it no Service gets a load
                            balancer
                          rule: has(self.subnet)
                      zone:
                        description: 'Zone is the workspace''s zone. Example: `dal10`.'
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: is not a PowerVS zone, such as dal10 or eu-de-1
                          rule: self.matches('^([a-z]{3}[0-9]{2}|(eu-de|in-mum)-[0-9]|us-south|us-east)$')
                        - message: cannot change
                          rule: self == oldSelf
                    required:
                    - resourceGroup
                    - zone
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .zone
                      message: is not in the region
                      rule: '!has(self.region) || self.zone.startsWith(self.region)
                        && self.zone.substring(size(self.region)).matches(''^-?[0-9]*$'')'
                    - fieldPath: .cisInstanceCRN
                      message: does not belong to accountID
                      rule: '!has(self.cisInstanceCRN) || !has(self.accountID) ||
                        self.cisInstanceCRN.contains('':a/'' + self.accountID + '':'')'
                    - fieldPath: .cisInstanceCRN
                      message: cannot change
                      rule: 'has(self.cisInstanceCRN) ? has(oldSelf.cisInstanceCRN)
                        && self.cisInstanceCRN == oldSelf.cisInstanceCRN : !has(oldSelf.cisInstanceCRN)'
                    - fieldPath: .ingressOperatorCloudCreds
                      message: must be a Secret of its own, since the cluster's administrators
                        can read it
                      rule: '!has(self.ingressOperatorCloudCreds) || !has(self.kubeCloudControllerCreds)
                        || !has(self.nodePoolManagementCreds) || self.ingressOperatorCloudCreds.name
                        != self.kubeCloudControllerCreds.name && self.ingressOperatorCloudCreds.name
                        != self.nodePoolManagementCreds.name'
                    - fieldPath: .accountID
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.accountID) != has(self.createInfra)
                    - fieldPath: .region
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.region) != has(self.createInfra)
                    - fieldPath: .serviceInstanceID
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.serviceInstanceID) != has(self.createInfra)
                    - fieldPath: .subnet
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.subnet) != has(self.createInfra)
                    - fieldPath: .vpc
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.vpc) != has(self.createInfra)
                    - fieldPath: .kubeCloudControllerCreds
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.kubeCloudControllerCreds) != has(self.createInfra)
                    - fieldPath: .nodePoolManagementCreds
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.nodePoolManagementCreds) != has(self.createInfra)
                    - fieldPath: .ingressOperatorCloudCreds
                      message: is required without createInfra, and not allowed with
                        it
                      rule: has(self.ingressOperatorCloudCreds) != has(self.createInfra)
                    - fieldPath: .storageOperatorCloudCreds
                      message: is not allowed with createInfra
                      rule: '!has(self.storageOperatorCloudCreds) || !has(self.createInfra)'
                    - fieldPath: .imageRegistryOperatorCloudCreds
                      message: is not allowed with createInfra
                      rule: '!has(self.imageRegistryOperatorCloudCreds) || !has(self.createInfra)'
                    - fieldPath: .createInfra
                      message: cannot be added or removed
                      rule: has(self.createInfra) == has(oldSelf.createInfra)
                    - fieldPath: .zone
                      message: is not a PowerVS zone, such as dal10 or eu-de-1
                      rule: '!has(self.createInfra) || self.zone.matches(''^(dal|wdc|tor|mon|sao|lon|mad|syd|tok|osa|che|in-mum|eu-de|us-south|us-east)'')'
                  type:
                    description: Type is None for a control plane with no machines,
                      or PowerVS for a cluster whose NodePools are VMs.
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
              version:
                description: |-
                  Version is the Kubernetes version, such as v1.36.3. The embedded hub runs only the version that `slipway version`
                  prints, and a cluster with no version follows the binary. A management cluster runs any version from v1.34 on,
                  and upgrades by one minor version at a time. There, a cluster with no version keeps the version that it was
                  created with.
                maxLength: 32
                pattern: ^v[0-9]+\.[0-9]+\.[0-9]+$
                type: string
            required:
            - platform
            type: object
            x-kubernetes-validations:
            - fieldPath: .dns
              message: is required on the platform PowerVS, and has no effect on None
              rule: has(self.dns) == (self.platform.type == 'PowerVS')
            - fieldPath: .ingress
              message: needs the platform PowerVS
              rule: '!has(self.ingress) || self.platform.type == ''PowerVS'''
            - fieldPath: .controlPlane
              message: its replicas cannot change
              rule: self.?controlPlane.?replicas.orValue(1) == oldSelf.?controlPlane.?replicas.orValue(1)
            - fieldPath: .controlPlane
              message: its storage cannot change
              rule: self.?controlPlane.?storage.hasValue() == oldSelf.?controlPlane.?storage.hasValue()
          status:
            description: Status reports the cluster.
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
              controlPlaneEndpoint:
                description: ControlPlaneEndpoint is where the API server listens.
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
              dns:
                description: DNS reports the cluster's DNS zone and wildcard record.
                properties:
                  cisInstanceCRN:
                    description: CISInstanceCRN is the Cloud Internet Services instance
                      that has the zone.
                    type: string
                  record:
                    description: Record is the wildcard name, once Slipway has published
                      it.
                    type: string
                  target:
                    description: Target is the host name or the address that the record
                      points to.
                    type: string
                  zoneID:
                    description: ZoneID is the zone's ID.
                    type: string
                type: object
              infrastructure:
                description: Infrastructure reports what createInfra has built, once
                  that is complete.
                properties:
                  accountID:
                    description: AccountID is the account of the creating key.
                    type: string
                  networkID:
                    description: NetworkID is the ID of the workers' network.
                    type: string
                  serviceInstanceID:
                    description: ServiceInstanceID is the GUID of the workspace.
                    type: string
                required:
                - accountID
                - networkID
                - serviceInstanceID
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
