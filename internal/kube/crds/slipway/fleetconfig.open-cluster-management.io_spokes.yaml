---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: spokes.fleetconfig.open-cluster-management.io
spec:
  group: fleetconfig.open-cluster-management.io
  names:
    categories:
    - slipway
    kind: Spoke
    listKind: SpokeList
    plural: spokes
    singular: spoke
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Spoke joins one cluster to a Hub and enables add-ons on it. Its
          name is the cluster's name in the fleet.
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
            description: Spec says how to reach the cluster, and which add-ons it
              gets.
            properties:
              addOns:
                description: AddOns are the add-ons that this cluster gets, in addition
                  to those whose clusterSelector matches it.
                items:
                  description: SpokeAddOn enables an add-on on one cluster.
                  properties:
                    adopt:
                      description: Adopt takes over objects that already exist on
                        this cluster. Adopted objects are updated, and never deleted.
                      type: boolean
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations are put on the ManagedClusterAddOn.
                      type: object
                    configName:
                      description: ConfigName is an older spelling of name. Setting
                        both is refused.
                      maxLength: 63
                      minLength: 1
                      type: string
                    deploymentConfig:
                      description: DeploymentConfig is not supported. Use installNamespace.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-validations:
                      - message: is not supported; use installNamespace
                        rule: "false"
                    helm:
                      description: Helm sets the chart's version and values for this
                        cluster. It applies after the add-on's overrides.
                      properties:
                        values:
                          description: Values override valuesFrom.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFiles:
                          description: |-
                            ValuesFiles override the values so far, in order. With the slipway command, each is a path. On the hub, each is
                            the text of a file.
                          items:
                            pattern: ^\{|\n
                            type: string
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        valuesFrom:
                          description: ValuesFrom override valuesFiles, in order.
                          items:
                            description: ValuesSource says where to read a Helm values
                              file.
                            maxProperties: 1
                            minProperties: 1
                            properties:
                              configMapKeyRef:
                                description: ConfigMapKeyRef is a key of a ConfigMap.
                                properties:
                                  key:
                                    description: Key is the key in the object's data.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              secretKeyRef:
                                description: SecretKeyRef is a key of a Secret. It
                                  needs Direct delivery.
                                properties:
                                  key:
                                    description: Key is the key in the object's data.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                            type: object
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        version:
                          description: Version takes the place of the chart's version.
                          maxLength: 128
                          type: string
                      type: object
                    installNamespace:
                      description: |-
                        InstallNamespace is the namespace to install into. Slipway creates it, and moves into it the objects that are in
                        the add-on's main namespace or that name no namespace.
                      maxLength: 63
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are put on the ManagedClusterAddOn.
                      type: object
                    manifests:
                      description: Manifests takes the place of the add-on's manifests
                        on this cluster.
                      type: string
                      x-kubernetes-validations:
                      - message: a local path works only through slipway up, which
                          uploads it
                        rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                          && !self.startsWith(''/'')'
                    name:
                      description: Name is the name of an add-on that the hub defines.
                      maxLength: 63
                      minLength: 1
                      type: string
                    patches:
                      description: Patches apply after those of the add-on and its
                        overrides.
                      items:
                        description: Patch is a patch as Kustomize takes it. It has
                          to match an object on each cluster that it applies to.
                        properties:
                          patch:
                            description: Patch is a strategic merge patch or a JSON
                              patch, as YAML or JSON text. Variables are replaced
                              in its strings.
                            minLength: 1
                            type: string
                          target:
                            description: Target selects the objects. If it is unset,
                              a strategic merge patch applies to the object that it
                              names.
                            properties:
                              annotationSelector:
                                description: AnnotationSelector is a selector of the
                                  same form for annotations.
                                type: string
                              group:
                                description: Group is a regular expression for the
                                  whole API group.
                                type: string
                              kind:
                                description: Kind is a regular expression for the
                                  whole kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a selector such as `app=web,tier!=cache`.
                                type: string
                              name:
                                description: Name is a regular expression for the
                                  whole name.
                                type: string
                              namespace:
                                description: Namespace is a regular expression for
                                  the whole namespace in which the object is installed.
                                type: string
                              version:
                                description: Version is a regular expression for the
                                  whole API version.
                                type: string
                            type: object
                        required:
                        - patch
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    takeOver:
                      description: TakeOver makes objects that already exist on this
                        cluster the add-on's own. It needs Direct delivery.
                      type: boolean
                    variables:
                      description: Variables override the variables of the spoke and
                        of the add-on.
                      items:
                        description: Variable gives a value to one `{{NAME}}` placeholder.
                        properties:
                          name:
                            description: Name is the text between the braces.
                            maxLength: 63
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                          value:
                            description: Value is a string, a number or a boolean.
                            x-kubernetes-preserve-unknown-fields: true
                          valueFrom:
                            description: |-
                              ValueFrom reads the value, as a string, from an object in the same namespace or from a label of the cluster. Use
                              it in place of value.
                            maxProperties: 1
                            minProperties: 1
                            properties:
                              clusterLabel:
                                description: ClusterLabel is the key of a label. Each
                                  cluster gets the value that it has for that label.
                                maxLength: 317
                                minLength: 1
                                type: string
                              configMapKeyRef:
                                description: ConfigMapKeyRef is a key of a ConfigMap.
                                properties:
                                  key:
                                    description: Key is the key in the object's data.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              secretKeyRef:
                                description: SecretKeyRef is a key of a Secret. It
                                  needs Direct delivery.
                                properties:
                                  key:
                                    description: Key is the key in the object's data.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Name is the object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: atomic
                    version:
                      description: Version chooses one of the add-on's defined versions.
                        Defaults to the add-on's last definition.
                      maxLength: 63
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: name and configName are two spellings of one field; give
                      exactly one
                    rule: has(self.name) != has(self.configName)
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              ca:
                description: CA overrides the hub's `ca` for this spoke.
                maxLength: 65536
                pattern: ^$|-----BEGIN CERTIFICATE-----
                type: string
              cleanupConfig:
                description: CleanupConfig says what is deleted when the spoke is
                  removed. It applies only to Klusterlet delivery.
                properties:
                  forceClusterDrain:
                    description: |-
                      ForceClusterDrain deletes the ManifestWorks that others created for the cluster. Without it, those ManifestWorks
                      block the spoke's removal.
                    type: boolean
                  purgeAgentNamespace:
                    description: PurgeAgentNamespace is not supported, and must be
                      false.
                    type: boolean
                    x-kubernetes-validations:
                    - message: is not supported; Slipway runs no agent of its own,
                        and the klusterlet's namespace always goes with it
                      rule: '!self'
                  purgeKlusterletOperator:
                    description: PurgeKlusterletOperator, if false, leaves the operator
                      installed.
                    type: boolean
                  purgeKubeconfigSecret:
                    description: PurgeKubeconfigSecret is not supported, and must
                      be false.
                    type: boolean
                    x-kubernetes-validations:
                    - message: is not supported, since the hub needs the Secret for
                        as long as there is a Spoke
                      rule: '!self'
                type: object
              clusterARN:
                description: ClusterARN is the ARN of the spoke's EKS cluster, for
                  the driver awsirsa. It cannot change.
                maxLength: 200
                pattern: ^(arn:aws:eks:[a-z0-9-]+:\d{12}:cluster/[a-zA-Z0-9-]+)?$
                type: string
              clusterName:
                description: |-
                  ClusterName is the value of `{{CLUSTER_NAME}}`. Defaults to the Spoke's name. A FleetConfig sets it if another
                  FleetConfig has a Spoke of that name for the same cluster.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: cannot change; delete the Spoke and create it again
                  rule: self == oldSelf
              clusterRef:
                description: ClusterRef names a Cluster API Cluster or an imported
                  cluster in the same namespace.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              createNamespace:
                description: CreateNamespace, if false, makes Slipway use an existing
                  namespace `open-cluster-management`.
                type: boolean
              hubRef:
                description: HubRef names the Hub to join. It cannot change.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: Namespace is the Hub's namespace. Defaults to the
                      Spoke's namespace.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: cannot change; delete the Spoke and create it again
                  rule: self == oldSelf
              klusterlet:
                description: Klusterlet configures the agent that Slipway installs.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are put on the ManagedCluster, with the
                      prefix `agent.open-cluster-management.io/`.
                    type: object
                  featureGates:
                    description: FeatureGates is a list such as `ClusterClaim=false,RawFeedbackJsonString=true`.
                    maxLength: 1024
                    type: string
                  forceInternalEndpointLookup:
                    description: |-
                      ForceInternalEndpointLookup makes this agent reach the hub at the URL in `kube-public/cluster-info`, even if
                      `apiServer` is set.
                    type: boolean
                  forceInternalEndpointLookupManaged:
                    description: |-
                      ForceInternalEndpointLookupManaged makes a hosted agent reach its managed cluster at the URL in that cluster's
                      `kube-public/cluster-info`.
                    type: boolean
                  managedClusterKubeconfig:
                    description: |-
                      ManagedClusterKubeconfig gives the credentials of the cluster that joins in the mode Hosted. Slipway copies them
                      to the cluster that runs the agent.
                    properties:
                      context:
                        description: Context chooses a context of the kubeconfig.
                          Defaults to its current context.
                        maxLength: 512
                        type: string
                      inCluster:
                        description: InCluster is not supported, and must be false.
                        type: boolean
                        x-kubernetes-validations:
                        - message: would hand the manager's own credentials to another
                            cluster; use secretReference
                          rule: '!self'
                      secretReference:
                        description: SecretReference names a Secret that holds a kubeconfig.
                          The kubeconfig may not run a program or refer to a file.
                        properties:
                          kubeconfigKey:
                            description: KubeconfigKey is the key that holds the kubeconfig.
                              Defaults to `kubeconfig`.
                            maxLength: 253
                            type: string
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace is the Secret's namespace. Defaults
                              to this object's namespace.
                            maxLength: 63
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .context
                      message: has no meaning without secretReference
                      rule: has(self.secretReference) || !has(self.context) || size(self.context)
                        == 0
                  mode:
                    description: |-
                      Mode is Default or Hosted, and cannot change. With Hosted, the spoke's clusterRef or kubeconfig names the cluster
                      that runs the agent, and managedClusterKubeconfig names the cluster that joins.
                    enum:
                    - Default
                    - Hosted
                    type: string
                  purgeOperator:
                    description: PurgeOperator, if false, leaves the operator installed
                      when the spoke is removed.
                    type: boolean
                  resources:
                    description: Resources sets the CPU and memory of the agent's
                      pods.
                    properties:
                      limits:
                        description: Limits are the pods' limits.
                        properties:
                          cpu:
                            description: CPU is an amount such as `500m`.
                            maxLength: 32
                            pattern: ^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$
                            type: string
                          memory:
                            description: Memory is an amount such as `256Mi`.
                            maxLength: 32
                            pattern: ^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$
                            type: string
                        type: object
                      qosClass:
                        description: QOSClass is Default, BestEffort or ResourceRequirement.
                          Setting limits or requests implies ResourceRequirement.
                        enum:
                        - Default
                        - BestEffort
                        - ResourceRequirement
                        type: string
                      requests:
                        description: Requests are the pods' requests.
                        properties:
                          cpu:
                            description: CPU is an amount such as `500m`.
                            maxLength: 32
                            pattern: ^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$
                            type: string
                          memory:
                            description: Memory is an amount such as `256Mi`.
                            maxLength: 32
                            pattern: ^([0-9]+(\.[0-9]+)?(m|k|[MGT]|[KMGT]i)?)?$
                            type: string
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .qosClass
                      message: BestEffort goes with neither limits nor requests
                      rule: self.?qosClass.orValue("") != 'BestEffort' || !has(self.limits)
                        && !has(self.requests)
                  singleton:
                    description: Singleton runs the two agents as one Deployment.
                    type: boolean
                  source:
                    description: Source says where the agent's images come from. Defaults
                      to the cluster manager's source.
                    properties:
                      bundleVersion:
                        description: BundleVersion is a release of Open Cluster Management
                          from 1.0 on, `latest`, or `default`, which is v1.3.1.
                        maxLength: 64
                        pattern: ^(default|latest|v?[1-9][0-9]*\.[0-9]+\.[0-9]+(-[-.a-z0-9]+)?)$
                        type: string
                      registry:
                        description: Registry is the registry with the images. Defaults
                          to `quay.io/open-cluster-management`.
                        maxLength: 255
                        pattern: ^[a-z0-9]([-a-zA-Z0-9._:/]*[a-z0-9])?$
                        type: string
                    type: object
                  values:
                    description: |-
                      Values are values of Open Cluster Management's klusterlet chart. They override valuesFrom, and both override the
                      klusterlet's other fields.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFrom:
                    description: ValuesFrom names a key of a ConfigMap in the same
                      namespace that holds values of the klusterlet chart.
                    properties:
                      key:
                        description: Key is the key in the ConfigMap's data.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .mode
                  message: Hosted and managedClusterKubeconfig.secretReference go
                    together
                  rule: (has(self.mode) && self.mode == 'Hosted') == (has(self.managedClusterKubeconfig)
                    && has(self.managedClusterKubeconfig.secretReference))
                - fieldPath: .forceInternalEndpointLookupManaged
                  message: has no effect unless mode is Hosted
                  rule: has(self.mode) && self.mode == 'Hosted' || !self.?forceInternalEndpointLookupManaged.orValue(false)
              kubeconfig:
                description: Kubeconfig gives the cluster's credentials directly.
                properties:
                  context:
                    description: Context chooses a context of the kubeconfig. Defaults
                      to its current context.
                    maxLength: 512
                    type: string
                  inCluster:
                    description: InCluster, if true, means that the cluster is the
                      hub itself.
                    type: boolean
                  secretReference:
                    description: SecretReference names a Secret that holds a kubeconfig.
                      The kubeconfig may not run a program or refer to a file.
                    properties:
                      kubeconfigKey:
                        description: KubeconfigKey is the key that holds the kubeconfig.
                          Defaults to `kubeconfig`.
                        maxLength: 253
                        type: string
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: Namespace is the Secret's namespace. Defaults
                          to this object's namespace.
                        maxLength: 63
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'give exactly one of inCluster: true and secretReference'
                  rule: (has(self.inCluster) && self.inCluster) != has(self.secretReference)
                - fieldPath: .context
                  message: has no meaning with inCluster
                  rule: has(self.secretReference) || !has(self.context) || size(self.context)
                    == 0
              labels:
                additionalProperties:
                  type: string
                description: |-
                  Labels are added to the labels of the cluster that clusterRef names, and override them. Selectors match the
                  result, and the ManagedCluster gets these labels too.
                type: object
              logVerbosity:
                description: LogVerbosity, if above 0, makes the manager log each
                  object that it applies to a spoke or deletes from one.
                format: int32
                maximum: 10
                minimum: 0
                type: integer
              noNodes:
                description: |-
                  NoNodes says that the cluster gets no nodes on demand. While it has none, workloads are applied and not waited
                  for, and hooks that run pods are skipped. A Cluster API Cluster with no workers does not need it.
                type: boolean
              proxyCa:
                description: ProxyCA holds the proxy's CA certificates, in PEM.
                maxLength: 65536
                pattern: ^$|-----BEGIN CERTIFICATE-----
                type: string
              proxyUrl:
                description: ProxyURL is a proxy through which the agent reaches the
                  hub.
                maxLength: 2048
                pattern: ^((https?|socks5)://\S+)?$
                type: string
              registries:
                description: |-
                  Registries replace the prefixes of container images in all of this cluster's add-ons. If several sources match an
                  image, the longest applies.
                items:
                  description: RegistryMirror replaces a prefix of container images.
                  properties:
                    mirror:
                      description: Mirror takes the place of source, such as `mirror.example.com/k8s`.
                      maxLength: 255
                      minLength: 1
                      type: string
                    source:
                      description: Source is a registry, with or without a path, such
                        as `registry.k8s.io` or `docker.io/library`.
                      maxLength: 255
                      minLength: 1
                      type: string
                  required:
                  - mirror
                  - source
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - source
                x-kubernetes-list-type: map
              syncLabels:
                description: SyncLabels puts the spoke's labels on the agent's objects.
                type: boolean
              timeout:
                description: |-
                  Timeout is how many seconds one attempt to apply or remove an add-on on a cluster may take. After that, Slipway
                  starts another attempt. Unset or 0 means 300.
                format: int32
                minimum: 0
                type: integer
              variables:
                description: Variables apply to all of this cluster's add-ons, and
                  override the values in the add-ons' definitions.
                items:
                  description: Variable gives a value to one `{{NAME}}` placeholder.
                  properties:
                    name:
                      description: Name is the text between the braces.
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    value:
                      description: Value is a string, a number or a boolean.
                      x-kubernetes-preserve-unknown-fields: true
                    valueFrom:
                      description: |-
                        ValueFrom reads the value, as a string, from an object in the same namespace or from a label of the cluster. Use
                        it in place of value.
                      maxProperties: 1
                      minProperties: 1
                      properties:
                        clusterLabel:
                          description: ClusterLabel is the key of a label. Each cluster
                            gets the value that it has for that label.
                          maxLength: 317
                          minLength: 1
                          type: string
                        configMapKeyRef:
                          description: ConfigMapKeyRef is a key of a ConfigMap.
                          properties:
                            key:
                              description: Key is the key in the object's data.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name is the object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        secretKeyRef:
                          description: SecretKeyRef is a key of a Secret. It needs
                            Direct delivery.
                          properties:
                            key:
                              description: Key is the key in the object's data.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: Name is the object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              windows:
                description: |-
                  Windows are the times at which add-ons may be installed, upgraded or removed on this cluster. If there are none,
                  any time is. Repairs and rollbacks do not wait.
                items:
                  description: Window is a maintenance window that opens on a schedule.
                  properties:
                    duration:
                      description: Duration is how long the window stays open, in
                        elapsed time.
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
                      description: TimeZone is the zone of the schedule, such as `Europe/Berlin`.
                        Defaults to UTC.
                      maxLength: 64
                      type: string
                  required:
                  - duration
                  - schedule
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
            required:
            - hubRef
            type: object
            x-kubernetes-validations:
            - message: give exactly one of clusterRef and kubeconfig
              rule: has(self.clusterRef) != has(self.kubeconfig)
          status:
            description: Status reports the cluster and each of its add-ons.
            properties:
              addOns:
                description: AddOns reports each add-on that the cluster should have,
                  or that is still being removed.
                items:
                  description: SpokeAddOnStatus is the status of an add-on on one
                    cluster.
                  properties:
                    currentVersion:
                      description: CurrentVersion is set while the cluster waits for
                        its turn to get Version, and is the version that it has.
                      type: string
                    message:
                      description: Message gives the cause of any state other than
                        Available, or says why the cluster has an earlier revision.
                      type: string
                    name:
                      description: Name is the add-on's name.
                      type: string
                    namespace:
                      description: Namespace is the add-on's main namespace on the
                        cluster.
                      type: string
                    overrides:
                      description: Overrides is a hash of the overrides and the cluster
                        labels that the desired revision is combined with.
                      type: string
                    pendingDeletion:
                      description: PendingDeletion is the deletion that is waiting
                        for an approval.
                      properties:
                        count:
                          description: Count is the total number of objects that would
                            be deleted.
                          format: int32
                          type: integer
                        id:
                          description: |-
                            ID identifies exactly these deletions. To approve them, put the ID in the Spoke's annotation
                            `slipway.dev/approve-deletion`.
                          type: string
                        objects:
                          description: Objects names the first 50 objects that would
                            be deleted. Objects that hold data come first.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        uninstall:
                          description: Uninstall is true if the whole add-on would
                            be uninstalled.
                          type: boolean
                      required:
                      - id
                      type: object
                    rolledBackTo:
                      description: RolledBackTo is the number of the revision at which
                        `slipway rollback` holds the cluster.
                      format: int32
                      type: integer
                    rolloutFailure:
                      description: RolloutFailure is set while the add-on's rollout
                        has stopped because of another cluster, and gives the cause.
                      type: string
                    state:
                      description: State is Available, NoNodes, Waiting, Retrying,
                        Stalled, Paused, Removing or PendingApproval.
                      type: string
                    template:
                      description: Template names the AddOnTemplate of the desired
                        revision.
                      type: string
                    version:
                      description: |-
                        Version is the add-on's version, or else its chart's. If a failed rollout keeps the cluster at an earlier
                        revision, it is the version of that one.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              clusterLabels:
                additionalProperties:
                  type: string
                description: ClusterLabels are the labels that the Cluster or the
                  imported cluster had when it was last seen.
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
              connection:
                description: Connection is the result of the last attempt to reach
                  the cluster.
                properties:
                  message:
                    description: Message says why the cluster cannot be reached.
                    type: string
                  runsPods:
                    description: RunsPods is true if the cluster has nodes, or gets
                      them on demand.
                    type: boolean
                  state:
                    description: State is Reachable, Unreachable, or Absent for a
                      cluster that does not exist.
                    type: string
                required:
                - state
                type: object
              host:
                description: Host identifies the cluster that runs this Spoke's agent,
                  in the klusterlet mode Hosted.
                properties:
                  cluster:
                    description: Cluster is the Cluster API Cluster whose kubeconfig
                      was used, if any.
                    type: string
                  clusterRef:
                    description: ClusterRef names a Cluster API Cluster or an imported
                      cluster in the same namespace.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  id:
                    description: ID is the UID of the cluster's kube-system namespace.
                    type: string
                  kubeconfig:
                    description: Kubeconfig gives the cluster's credentials directly.
                    properties:
                      context:
                        description: Context chooses a context of the kubeconfig.
                          Defaults to its current context.
                        maxLength: 512
                        type: string
                      inCluster:
                        description: InCluster, if true, means that the cluster is
                          the hub itself.
                        type: boolean
                      secretReference:
                        description: SecretReference names a Secret that holds a kubeconfig.
                          The kubeconfig may not run a program or refer to a file.
                        properties:
                          kubeconfigKey:
                            description: KubeconfigKey is the key that holds the kubeconfig.
                              Defaults to `kubeconfig`.
                            maxLength: 253
                            type: string
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace is the Secret's namespace. Defaults
                              to this object's namespace.
                            maxLength: 63
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'give exactly one of inCluster: true and secretReference'
                      rule: (has(self.inCluster) && self.inCluster) != has(self.secretReference)
                    - fieldPath: .context
                      message: has no meaning with inCluster
                      rule: has(self.secretReference) || !has(self.context) || size(self.context)
                        == 0
                required:
                - id
                type: object
              joined:
                description: Joined identifies the cluster that holds this Spoke's
                  add-ons.
                properties:
                  cluster:
                    description: Cluster is the Cluster API Cluster whose kubeconfig
                      was used, if any.
                    type: string
                  clusterRef:
                    description: ClusterRef names a Cluster API Cluster or an imported
                      cluster in the same namespace.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  id:
                    description: ID is the UID of the cluster's kube-system namespace.
                    type: string
                  kubeconfig:
                    description: Kubeconfig gives the cluster's credentials directly.
                    properties:
                      context:
                        description: Context chooses a context of the kubeconfig.
                          Defaults to its current context.
                        maxLength: 512
                        type: string
                      inCluster:
                        description: InCluster, if true, means that the cluster is
                          the hub itself.
                        type: boolean
                      secretReference:
                        description: SecretReference names a Secret that holds a kubeconfig.
                          The kubeconfig may not run a program or refer to a file.
                        properties:
                          kubeconfigKey:
                            description: KubeconfigKey is the key that holds the kubeconfig.
                              Defaults to `kubeconfig`.
                            maxLength: 253
                            type: string
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace is the Secret's namespace. Defaults
                              to this object's namespace.
                            maxLength: 63
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'give exactly one of inCluster: true and secretReference'
                      rule: (has(self.inCluster) && self.inCluster) != has(self.secretReference)
                    - fieldPath: .context
                      message: has no meaning with inCluster
                      rule: has(self.secretReference) || !has(self.context) || size(self.context)
                        == 0
                required:
                - id
                type: object
              lastHandledRequest:
                description: LastHandledRequest is the last value of the annotation
                  `slipway.dev/reconcile-request` that was acted on.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              phase:
                description: Phase is Joining, Running, Unhealthy or Deleting.
                type: string
              server:
                description: Server is the address of the cluster's API server.
                type: string
              version:
                description: Version is the cluster's Kubernetes version.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name becomes a namespace: at most 63 characters, and
            no dots'
          rule: size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
