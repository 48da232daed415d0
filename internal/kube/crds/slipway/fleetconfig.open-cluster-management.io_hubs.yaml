---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: hubs.fleetconfig.open-cluster-management.io
spec:
  group: fleetconfig.open-cluster-management.io
  names:
    categories:
    - slipway
    kind: Hub
    listKind: HubList
    plural: hubs
    singular: hub
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.delivery
      name: Delivery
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
        description: |-
          Hub holds a fleet's add-on definitions. Its controller fetches and stores the content of each definition, so that
          Spokes can enable the add-on.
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
            description: Spec is the desired state of the hub.
            properties:
              addOnConfigs:
                description: AddOnConfigs is an older spelling of addOns. Setting
                  both is refused.
                items:
                  description: AddOn defines one version of an add-on.
                  properties:
                    adopt:
                      description: Adopt takes over objects that already exist on
                        a spoke. Adopted objects are updated, and never deleted.
                      type: boolean
                    clusterRoleBinding:
                      description: |-
                        ClusterRoleBinding names a ClusterRole on the hub. The kubeconfig from hubRegistration gets that role in its own
                        cluster's namespace on the hub.
                      maxLength: 253
                      type: string
                    clusterSelector:
                      description: |-
                        ClusterSelector enables the add-on on every spoke whose labels match, unless the spoke lists the add-on itself.
                        If the selectors of several versions match a spoke, the last of those versions applies.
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
                    decryption:
                      description: Decryption gives the keys for the SOPS files among
                        manifests that the hub fetches.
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
                    deletionPolicy:
                      description: |-
                        DeletionPolicy is Confirm, Delete or Orphan, and defaults to the fleet's policy. If the add-on has several
                        definitions, the policy of the last one applies. The policy still applies after the definition has been removed.
                      enum:
                      - Confirm
                      - Delete
                      - Orphan
                      type: string
                    dependsOn:
                      description: |-
                        DependsOn names add-ons that must be available on a cluster before this add-on is installed or upgraded there.
                        This add-on is removed before its dependencies.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: set
                    digest:
                      description: Digest is checked against the downloaded bytes
                        of a URL or a chart, or against an OCI artifact's manifest.
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                    git:
                      description: Git is a file, a folder or a Kustomize folder in
                        a Git repository, to install in place of manifests.
                      properties:
                        path:
                          description: Path is the file or the folder. Defaults to
                            the top of the repository.
                          maxLength: 1024
                          type: string
                        ref:
                          description: Ref is a branch, a tag or a full commit hash.
                            Defaults to the repository's default branch.
                          maxLength: 255
                          type: string
                        url:
                          description: 'URL is the repository''s address: `https://HOST/PATH`,
                            `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.'
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    helm:
                      description: Helm is a Helm chart to install in place of manifests.
                      properties:
                        chart:
                          description: |-
                            Chart is a repository's URL followed by the chart's name, the URL of a `.tgz`, or an `oci://` reference. With the
                            slipway command, it can also be a folder or a file, such as `./charts/app`.
                          maxLength: 2048
                          minLength: 1
                          type: string
                          x-kubernetes-validations:
                          - message: a local path works only through slipway up, which
                              uploads it
                            rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                              && !self.startsWith(''/'')'
                        git:
                          description: Git is a chart's folder or archive in a Git
                            repository, in place of chart.
                          properties:
                            path:
                              description: Path is the file or the folder. Defaults
                                to the top of the repository.
                              maxLength: 1024
                              type: string
                            ref:
                              description: Ref is a branch, a tag or a full commit
                                hash. Defaults to the repository's default branch.
                              maxLength: 255
                              type: string
                            url:
                              description: 'URL is the repository''s address: `https://HOST/PATH`,
                                `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.'
                              maxLength: 2048
                              minLength: 1
                              type: string
                          required:
                          - url
                          type: object
                        releaseName:
                          description: ReleaseName is what the chart sees as `.Release.Name`.
                            Defaults to the add-on's name.
                          maxLength: 53
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        values:
                          description: Values override valuesFrom. Variables are replaced
                            in the strings of all values.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFiles:
                          description: |-
                            ValuesFiles override the chart's default values, in order. With the slipway command, each is a path such as
                            `./values/prod.yaml`. On the hub, each is the text of such a file.
                          items:
                            pattern: ^\{|\n
                            type: string
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        valuesFrom:
                          description: ValuesFrom override valuesFiles, in order,
                            with values files that are kept in Secrets or ConfigMaps.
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
                          description: |-
                            Version is the chart's exact version. It is required for a repository, and for an `oci://` reference with no tag
                            or digest.
                          maxLength: 128
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .valuesFiles
                        message: a local path works only through slipway up, which
                          uploads it
                        rule: '!has(self.valuesFiles) || self.valuesFiles.all(f, !f.startsWith(''./'')
                          && !f.startsWith(''../'') && !f.startsWith(''/''))'
                      - message: give exactly one of chart and git
                        rule: has(self.chart) != has(self.git)
                    hubRegistration:
                      description: |-
                        HubRegistration gives the add-on's Deployments and DaemonSets a kubeconfig for the hub, at `$HUB_KUBECONFIG`.
                        It needs Klusterlet delivery.
                      type: boolean
                    ignore:
                      description: |-
                        Ignore lists fields that are set when their object is created, and are then left to others. It needs Direct
                        delivery.
                      items:
                        description: IgnoredFields are fields that Slipway neither
                          updates nor repairs.
                        properties:
                          paths:
                            description: Paths are JSON pointers, such as `/spec/replicas`.
                              In a key, `~1` stands for a slash.
                            items:
                              type: string
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          target:
                            description: Target selects the objects. If it is unset,
                              the paths apply to all of the add-on's objects.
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
                        - paths
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    installNamespace:
                      description: InstallNamespace is the namespace to install into,
                        on spokes that do not set their own.
                      maxLength: 63
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are put on the add-on's ClusterManagementAddOn
                        and AddOnTemplate.
                      type: object
                    literals:
                      description: |-
                        Literals lists upper-case names whose `{{NAME}}` reaches the cluster unchanged. Every other upper-case `{{NAME}}`
                        needs a variable.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: set
                    manifests:
                      description: |-
                        Manifests is the add-on's source: YAML or JSON text, an http(s) URL, or an `oci://` reference. With the slipway
                        command, it can also be a file or a folder, such as `./addons/rbac`. A folder or an archive with a kustomization
                        is built with Kustomize. If unset, the source is read from the ConfigMap `fleet-addon-<name>-<version>` (key
                        `manifestsRaw` or `manifestsURL`), or else from the key `<name>` of the ConfigMap `fleet-add-ons`.
                      type: string
                      x-kubernetes-validations:
                      - message: a local path works only through slipway up, which
                          uploads it
                        rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                          && !self.startsWith(''/'')'
                    name:
                      description: Name is the name by which spokes enable the add-on.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    overrides:
                      description: Overrides change the add-on on the clusters that
                        they select. Every one that matches applies, in order.
                      items:
                        description: Override changes an add-on on the clusters that
                          it selects.
                        properties:
                          clusterSelector:
                            description: ClusterSelector selects among the clusters
                              that get the add-on.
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
                          helm:
                            description: Helm sets the chart's version and values.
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
                                  description: ValuesSource says where to read a Helm
                                    values file.
                                  maxProperties: 1
                                  minProperties: 1
                                  properties:
                                    configMapKeyRef:
                                      description: ConfigMapKeyRef is a key of a ConfigMap.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                      description: SecretKeyRef is a key of a Secret.
                                        It needs Direct delivery.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                description: Version takes the place of the chart's
                                  version.
                                maxLength: 128
                                type: string
                            type: object
                          manifests:
                            description: Manifests takes the place of the add-on's
                              manifests.
                            type: string
                            x-kubernetes-validations:
                            - message: a local path works only through slipway up,
                                which uploads it
                              rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                                && !self.startsWith(''/'')'
                          patches:
                            description: Patches apply after those of the add-on.
                            items:
                              description: Patch is a patch as Kustomize takes it.
                                It has to match an object on each cluster that it
                                applies to.
                              properties:
                                patch:
                                  description: Patch is a strategic merge patch or
                                    a JSON patch, as YAML or JSON text. Variables
                                    are replaced in its strings.
                                  minLength: 1
                                  type: string
                                target:
                                  description: Target selects the objects. If it is
                                    unset, a strategic merge patch applies to the
                                    object that it names.
                                  properties:
                                    annotationSelector:
                                      description: AnnotationSelector is a selector
                                        of the same form for annotations.
                                      type: string
                                    group:
                                      description: Group is a regular expression for
                                        the whole API group.
                                      type: string
                                    kind:
                                      description: Kind is a regular expression for
                                        the whole kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a selector such
                                        as `app=web,tier!=cache`.
                                      type: string
                                    name:
                                      description: Name is a regular expression for
                                        the whole name.
                                      type: string
                                    namespace:
                                      description: Namespace is a regular expression
                                        for the whole namespace in which the object
                                        is installed.
                                      type: string
                                    version:
                                      description: Version is a regular expression
                                        for the whole API version.
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-list-type: atomic
                          variables:
                            description: Variables override those of the add-on. A
                              spoke can override them in turn.
                            items:
                              description: Variable gives a value to one `{{NAME}}`
                                placeholder.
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
                                      description: ClusterLabel is the key of a label.
                                        Each cluster gets the value that it has for
                                        that label.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    configMapKeyRef:
                                      description: ConfigMapKeyRef is a key of a ConfigMap.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                      description: SecretKeyRef is a key of a Secret.
                                        It needs Direct delivery.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                        required:
                        - clusterSelector
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    overwrite:
                      description: Overwrite allows the content to change while version
                        stays the same.
                      type: boolean
                    patches:
                      description: Patches change the rendered objects, in order.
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
                    placementRef:
                      description: |-
                        PlacementRef enables the add-on on the spokes that a Placement selects. No spoke may then list the add-on. It
                        needs Klusterlet delivery.
                      properties:
                        name:
                          description: Name is the object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        namespace:
                          description: Namespace is the Placement's namespace. Defaults
                            to this object's namespace.
                          maxLength: 63
                          type: string
                      required:
                      - name
                      type: object
                    recreate:
                      description: Recreate selects the objects that are deleted and
                        created again when an immutable field changes. A Job always
                        is.
                      items:
                        description: Target selects the objects of an add-on that
                          match all of its fields.
                        properties:
                          annotationSelector:
                            description: AnnotationSelector is a selector of the same
                              form for annotations.
                            type: string
                          group:
                            description: Group is a regular expression for the whole
                              API group.
                            type: string
                          kind:
                            description: Kind is a regular expression for the whole
                              kind.
                            type: string
                          labelSelector:
                            description: LabelSelector is a selector such as `app=web,tier!=cache`.
                            type: string
                          name:
                            description: Name is a regular expression for the whole
                              name.
                            type: string
                          namespace:
                            description: Namespace is a regular expression for the
                              whole namespace in which the object is installed.
                            type: string
                          version:
                            description: Version is a regular expression for the whole
                              API version.
                            type: string
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    rollout:
                      description: |-
                        Rollout sends each new revision to the clusters in stages. If the add-on has several definitions, the rollout of
                        the last one applies. If unset, all clusters get a new revision at once.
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
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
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
                                description: Soak is how long all of the stage's clusters
                                  must stay healthy before the rollout continues.
                                maxLength: 24
                                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                                type: string
                              windows:
                                description: Windows are the times at which the stage's
                                  clusters may get a new revision. If there are none,
                                  any time is.
                                items:
                                  description: Window is a maintenance window that
                                    opens on a schedule.
                                  properties:
                                    duration:
                                      description: Duration is how long the window
                                        stays open, in elapsed time.
                                      maxLength: 24
                                      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                                      type: string
                                    schedule:
                                      description: Schedule says when the window opens,
                                        in cron's five fields, such as `0 22 * * 1-4`.
                                      maxLength: 200
                                      minLength: 1
                                      type: string
                                    timeZone:
                                      description: TimeZone is the zone of the schedule,
                                        such as `Europe/Berlin`. Defaults to UTC.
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
                          description: Timeout is how long a cluster has to become
                            healthy with the new revision. Defaults to 10m.
                          maxLength: 24
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                          type: string
                      type: object
                    secretRef:
                      description: |-
                        SecretRef names a Secret in this object's namespace with the credentials for a private URL or registry. The
                        Secret holds `username` and `password`, or `token`, or `.dockerconfigjson`. It may add `ca.crt` for a private CA.
                        For a Git repository over SSH, it holds `identity` and `known_hosts`.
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
                        ServiceAccountName is who the add-on acts as on its clusters. Defaults to the fleet's. If the add-on has several
                        definitions, that of the last one applies.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*$
                      type: string
                    takeOver:
                      description: |-
                        TakeOver makes objects that already exist on a spoke the add-on's own, as if Slipway had created them. For a
                        chart, it also ends the Helm release of the same name and namespace. It needs Direct delivery.
                      type: boolean
                    variables:
                      description: Variables are the default values of the add-on's
                        variables. A spoke can override them.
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
                      description: |-
                        Version names this content of the add-on. If it is set, changed manifests need a new version, or overwrite. If it
                        is unset, every edit is rolled out, and the version is shown as the chart's, or else as v0.0.1.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9][-A-Za-z0-9._+]*)?$
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .clusterRoleBinding
                    message: 'has no effect without hubRegistration: true'
                    rule: self.?clusterRoleBinding.orValue("") == "" || self.?hubRegistration.orValue(false)
                  - fieldPath: .helm
                    message: takes the place of manifests; give only one
                    rule: '!has(self.helm) || !has(self.manifests)'
                  - fieldPath: .git
                    message: takes the place of manifests; give only one, and give
                      a chart as helm.git
                    rule: '!has(self.git) || !has(self.manifests) && !has(self.helm)'
                  - fieldPath: .placementRef
                    message: does not go with clusterSelector or rollout
                    rule: '!has(self.placementRef) || !has(self.clusterSelector) &&
                      !has(self.rollout)'
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              addOns:
                description: |-
                  AddOns defines the add-ons that spokes can enable. If several entries have the same name, the last is the
                  default.
                items:
                  description: AddOn defines one version of an add-on.
                  properties:
                    adopt:
                      description: Adopt takes over objects that already exist on
                        a spoke. Adopted objects are updated, and never deleted.
                      type: boolean
                    clusterRoleBinding:
                      description: |-
                        ClusterRoleBinding names a ClusterRole on the hub. The kubeconfig from hubRegistration gets that role in its own
                        cluster's namespace on the hub.
                      maxLength: 253
                      type: string
                    clusterSelector:
                      description: |-
                        ClusterSelector enables the add-on on every spoke whose labels match, unless the spoke lists the add-on itself.
                        If the selectors of several versions match a spoke, the last of those versions applies.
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
                    decryption:
                      description: Decryption gives the keys for the SOPS files among
                        manifests that the hub fetches.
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
                    deletionPolicy:
                      description: |-
                        DeletionPolicy is Confirm, Delete or Orphan, and defaults to the fleet's policy. If the add-on has several
                        definitions, the policy of the last one applies. The policy still applies after the definition has been removed.
                      enum:
                      - Confirm
                      - Delete
                      - Orphan
                      type: string
                    dependsOn:
                      description: |-
                        DependsOn names add-ons that must be available on a cluster before this add-on is installed or upgraded there.
                        This add-on is removed before its dependencies.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: set
                    digest:
                      description: Digest is checked against the downloaded bytes
                        of a URL or a chart, or against an OCI artifact's manifest.
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                    git:
                      description: Git is a file, a folder or a Kustomize folder in
                        a Git repository, to install in place of manifests.
                      properties:
                        path:
                          description: Path is the file or the folder. Defaults to
                            the top of the repository.
                          maxLength: 1024
                          type: string
                        ref:
                          description: Ref is a branch, a tag or a full commit hash.
                            Defaults to the repository's default branch.
                          maxLength: 255
                          type: string
                        url:
                          description: 'URL is the repository''s address: `https://HOST/PATH`,
                            `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.'
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    helm:
                      description: Helm is a Helm chart to install in place of manifests.
                      properties:
                        chart:
                          description: |-
                            Chart is a repository's URL followed by the chart's name, the URL of a `.tgz`, or an `oci://` reference. With the
                            slipway command, it can also be a folder or a file, such as `./charts/app`.
                          maxLength: 2048
                          minLength: 1
                          type: string
                          x-kubernetes-validations:
                          - message: a local path works only through slipway up, which
                              uploads it
                            rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                              && !self.startsWith(''/'')'
                        git:
                          description: Git is a chart's folder or archive in a Git
                            repository, in place of chart.
                          properties:
                            path:
                              description: Path is the file or the folder. Defaults
                                to the top of the repository.
                              maxLength: 1024
                              type: string
                            ref:
                              description: Ref is a branch, a tag or a full commit
                                hash. Defaults to the repository's default branch.
                              maxLength: 255
                              type: string
                            url:
                              description: 'URL is the repository''s address: `https://HOST/PATH`,
                                `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.'
                              maxLength: 2048
                              minLength: 1
                              type: string
                          required:
                          - url
                          type: object
                        releaseName:
                          description: ReleaseName is what the chart sees as `.Release.Name`.
                            Defaults to the add-on's name.
                          maxLength: 53
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        values:
                          description: Values override valuesFrom. Variables are replaced
                            in the strings of all values.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFiles:
                          description: |-
                            ValuesFiles override the chart's default values, in order. With the slipway command, each is a path such as
                            `./values/prod.yaml`. On the hub, each is the text of such a file.
                          items:
                            pattern: ^\{|\n
                            type: string
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        valuesFrom:
                          description: ValuesFrom override valuesFiles, in order,
                            with values files that are kept in Secrets or ConfigMaps.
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
                          description: |-
                            Version is the chart's exact version. It is required for a repository, and for an `oci://` reference with no tag
                            or digest.
                          maxLength: 128
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .valuesFiles
                        message: a local path works only through slipway up, which
                          uploads it
                        rule: '!has(self.valuesFiles) || self.valuesFiles.all(f, !f.startsWith(''./'')
                          && !f.startsWith(''../'') && !f.startsWith(''/''))'
                      - message: give exactly one of chart and git
                        rule: has(self.chart) != has(self.git)
                    hubRegistration:
                      description: |-
                        HubRegistration gives the add-on's Deployments and DaemonSets a kubeconfig for the hub, at `$HUB_KUBECONFIG`.
                        It needs Klusterlet delivery.
                      type: boolean
                    ignore:
                      description: |-
                        Ignore lists fields that are set when their object is created, and are then left to others. It needs Direct
                        delivery.
                      items:
                        description: IgnoredFields are fields that Slipway neither
                          updates nor repairs.
                        properties:
                          paths:
                            description: Paths are JSON pointers, such as `/spec/replicas`.
                              In a key, `~1` stands for a slash.
                            items:
                              type: string
                            maxItems: 100
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                          target:
                            description: Target selects the objects. If it is unset,
                              the paths apply to all of the add-on's objects.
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
                        - paths
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    installNamespace:
                      description: InstallNamespace is the namespace to install into,
                        on spokes that do not set their own.
                      maxLength: 63
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are put on the add-on's ClusterManagementAddOn
                        and AddOnTemplate.
                      type: object
                    literals:
                      description: |-
                        Literals lists upper-case names whose `{{NAME}}` reaches the cluster unchanged. Every other upper-case `{{NAME}}`
                        needs a variable.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: set
                    manifests:
                      description: |-
                        Manifests is the add-on's source: YAML or JSON text, an http(s) URL, or an `oci://` reference. With the slipway
                        command, it can also be a file or a folder, such as `./addons/rbac`. A folder or an archive with a kustomization
                        is built with Kustomize. If unset, the source is read from the ConfigMap `fleet-addon-<name>-<version>` (key
                        `manifestsRaw` or `manifestsURL`), or else from the key `<name>` of the ConfigMap `fleet-add-ons`.
                      type: string
                      x-kubernetes-validations:
                      - message: a local path works only through slipway up, which
                          uploads it
                        rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                          && !self.startsWith(''/'')'
                    name:
                      description: Name is the name by which spokes enable the add-on.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    overrides:
                      description: Overrides change the add-on on the clusters that
                        they select. Every one that matches applies, in order.
                      items:
                        description: Override changes an add-on on the clusters that
                          it selects.
                        properties:
                          clusterSelector:
                            description: ClusterSelector selects among the clusters
                              that get the add-on.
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
                          helm:
                            description: Helm sets the chart's version and values.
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
                                  description: ValuesSource says where to read a Helm
                                    values file.
                                  maxProperties: 1
                                  minProperties: 1
                                  properties:
                                    configMapKeyRef:
                                      description: ConfigMapKeyRef is a key of a ConfigMap.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                      description: SecretKeyRef is a key of a Secret.
                                        It needs Direct delivery.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                description: Version takes the place of the chart's
                                  version.
                                maxLength: 128
                                type: string
                            type: object
                          manifests:
                            description: Manifests takes the place of the add-on's
                              manifests.
                            type: string
                            x-kubernetes-validations:
                            - message: a local path works only through slipway up,
                                which uploads it
                              rule: '!self.startsWith(''./'') && !self.startsWith(''../'')
                                && !self.startsWith(''/'')'
                          patches:
                            description: Patches apply after those of the add-on.
                            items:
                              description: Patch is a patch as Kustomize takes it.
                                It has to match an object on each cluster that it
                                applies to.
                              properties:
                                patch:
                                  description: Patch is a strategic merge patch or
                                    a JSON patch, as YAML or JSON text. Variables
                                    are replaced in its strings.
                                  minLength: 1
                                  type: string
                                target:
                                  description: Target selects the objects. If it is
                                    unset, a strategic merge patch applies to the
                                    object that it names.
                                  properties:
                                    annotationSelector:
                                      description: AnnotationSelector is a selector
                                        of the same form for annotations.
                                      type: string
                                    group:
                                      description: Group is a regular expression for
                                        the whole API group.
                                      type: string
                                    kind:
                                      description: Kind is a regular expression for
                                        the whole kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a selector such
                                        as `app=web,tier!=cache`.
                                      type: string
                                    name:
                                      description: Name is a regular expression for
                                        the whole name.
                                      type: string
                                    namespace:
                                      description: Namespace is a regular expression
                                        for the whole namespace in which the object
                                        is installed.
                                      type: string
                                    version:
                                      description: Version is a regular expression
                                        for the whole API version.
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            maxItems: 100
                            type: array
                            x-kubernetes-list-type: atomic
                          variables:
                            description: Variables override those of the add-on. A
                              spoke can override them in turn.
                            items:
                              description: Variable gives a value to one `{{NAME}}`
                                placeholder.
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
                                      description: ClusterLabel is the key of a label.
                                        Each cluster gets the value that it has for
                                        that label.
                                      maxLength: 317
                                      minLength: 1
                                      type: string
                                    configMapKeyRef:
                                      description: ConfigMapKeyRef is a key of a ConfigMap.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                                      description: SecretKeyRef is a key of a Secret.
                                        It needs Direct delivery.
                                      properties:
                                        key:
                                          description: Key is the key in the object's
                                            data.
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
                        required:
                        - clusterSelector
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    overwrite:
                      description: Overwrite allows the content to change while version
                        stays the same.
                      type: boolean
                    patches:
                      description: Patches change the rendered objects, in order.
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
                    placementRef:
                      description: |-
                        PlacementRef enables the add-on on the spokes that a Placement selects. No spoke may then list the add-on. It
                        needs Klusterlet delivery.
                      properties:
                        name:
                          description: Name is the object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        namespace:
                          description: Namespace is the Placement's namespace. Defaults
                            to this object's namespace.
                          maxLength: 63
                          type: string
                      required:
                      - name
                      type: object
                    recreate:
                      description: Recreate selects the objects that are deleted and
                        created again when an immutable field changes. A Job always
                        is.
                      items:
                        description: Target selects the objects of an add-on that
                          match all of its fields.
                        properties:
                          annotationSelector:
                            description: AnnotationSelector is a selector of the same
                              form for annotations.
                            type: string
                          group:
                            description: Group is a regular expression for the whole
                              API group.
                            type: string
                          kind:
                            description: Kind is a regular expression for the whole
                              kind.
                            type: string
                          labelSelector:
                            description: LabelSelector is a selector such as `app=web,tier!=cache`.
                            type: string
                          name:
                            description: Name is a regular expression for the whole
                              name.
                            type: string
                          namespace:
                            description: Namespace is a regular expression for the
                              whole namespace in which the object is installed.
                            type: string
                          version:
                            description: Version is a regular expression for the whole
                              API version.
                            type: string
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    rollout:
                      description: |-
                        Rollout sends each new revision to the clusters in stages. If the add-on has several definitions, the rollout of
                        the last one applies. If unset, all clusters get a new revision at once.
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
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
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
                                description: Soak is how long all of the stage's clusters
                                  must stay healthy before the rollout continues.
                                maxLength: 24
                                pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                                type: string
                              windows:
                                description: Windows are the times at which the stage's
                                  clusters may get a new revision. If there are none,
                                  any time is.
                                items:
                                  description: Window is a maintenance window that
                                    opens on a schedule.
                                  properties:
                                    duration:
                                      description: Duration is how long the window
                                        stays open, in elapsed time.
                                      maxLength: 24
                                      pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                                      type: string
                                    schedule:
                                      description: Schedule says when the window opens,
                                        in cron's five fields, such as `0 22 * * 1-4`.
                                      maxLength: 200
                                      minLength: 1
                                      type: string
                                    timeZone:
                                      description: TimeZone is the zone of the schedule,
                                        such as `Europe/Berlin`. Defaults to UTC.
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
                          description: Timeout is how long a cluster has to become
                            healthy with the new revision. Defaults to 10m.
                          maxLength: 24
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$
                          type: string
                      type: object
                    secretRef:
                      description: |-
                        SecretRef names a Secret in this object's namespace with the credentials for a private URL or registry. The
                        Secret holds `username` and `password`, or `token`, or `.dockerconfigjson`. It may add `ca.crt` for a private CA.
                        For a Git repository over SSH, it holds `identity` and `known_hosts`.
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
                        ServiceAccountName is who the add-on acts as on its clusters. Defaults to the fleet's. If the add-on has several
                        definitions, that of the last one applies.
                      maxLength: 317
                      pattern: ^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*$
                      type: string
                    takeOver:
                      description: |-
                        TakeOver makes objects that already exist on a spoke the add-on's own, as if Slipway had created them. For a
                        chart, it also ends the Helm release of the same name and namespace. It needs Direct delivery.
                      type: boolean
                    variables:
                      description: Variables are the default values of the add-on's
                        variables. A spoke can override them.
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
                      description: |-
                        Version names this content of the add-on. If it is set, changed manifests need a new version, or overwrite. If it
                        is unset, every edit is rolled out, and the version is shown as the chart's, or else as v0.0.1.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9][-A-Za-z0-9._+]*)?$
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .clusterRoleBinding
                    message: 'has no effect without hubRegistration: true'
                    rule: self.?clusterRoleBinding.orValue("") == "" || self.?hubRegistration.orValue(false)
                  - fieldPath: .helm
                    message: takes the place of manifests; give only one
                    rule: '!has(self.helm) || !has(self.manifests)'
                  - fieldPath: .git
                    message: takes the place of manifests; give only one, and give
                      a chart as helm.git
                    rule: '!has(self.git) || !has(self.manifests) && !has(self.helm)'
                  - fieldPath: .placementRef
                    message: does not go with clusterSelector or rollout
                    rule: '!has(self.placementRef) || !has(self.clusterSelector) &&
                      !has(self.rollout)'
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              apiServer:
                description: APIServer is the URL at which agents reach the hub. Defaults
                  to the URL in `kube-public/cluster-info`.
                maxLength: 2048
                pattern: ^(https://[^\s/]+(/\S*)?)?$
                type: string
              ca:
                description: |-
                  CA holds the CA certificates, in PEM, that agents trust for the hub's URL. Defaults to the CAs that the manager
                  trusts.
                maxLength: 65536
                pattern: ^$|-----BEGIN CERTIFICATE-----
                type: string
              clusterManager:
                description: |-
                  ClusterManager configures the cluster manager that Slipway installs. Setting it selects Klusterlet delivery,
                  unless delivery is Direct.
                properties:
                  featureGates:
                    description: FeatureGates is a list such as `ManifestWorkReplicaSet=true,DefaultClusterSet=false`.
                    maxLength: 1024
                    type: string
                  purgeOperator:
                    description: PurgeOperator, if false, leaves the operator installed
                      when the Hub is deleted.
                    type: boolean
                  resources:
                    description: Resources sets the CPU and memory of the cluster
                      manager's pods.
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
                  source:
                    description: Source says where the cluster manager's images come
                      from.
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
                  useBootstrapToken:
                    description: UseBootstrapToken is not supported, and must be false.
                    type: boolean
                    x-kubernetes-validations:
                    - message: is not supported, since such a token never expires;
                        each spoke gets a short-lived one of its own
                      rule: '!self'
                type: object
              createNamespace:
                description: CreateNamespace, if false, makes Slipway use an existing
                  namespace `open-cluster-management`.
                type: boolean
              deletionPolicy:
                description: |-
                  DeletionPolicy is the policy for add-ons that do not set their own. It applies when a change would uninstall an
                  add-on, or prune an object that holds data. Confirm, the default, waits for an approval. Delete goes ahead.
                  Orphan leaves the add-on or the object on the cluster.
                enum:
                - Confirm
                - Delete
                - Orphan
                type: string
              delivery:
                description: |-
                  Delivery is how add-ons reach spokes. With Direct the hub applies them, and with Klusterlet an agent on each
                  spoke does. Defaults to Klusterlet if clusterManager is set, and otherwise to Direct. It cannot change while
                  there are spokes.
                enum:
                - Direct
                - Klusterlet
                type: string
              force:
                description: |-
                  Force takes over a cluster manager that Slipway did not install. The cluster manager then follows clusterManager,
                  and is deleted with the Hub.
                type: boolean
              hubAddOns:
                description: HubAddOns are installed on the hub, and spokes can then
                  enable them. They need Klusterlet delivery.
                items:
                  description: HubAddOn is one of Open Cluster Management's own add-ons,
                    whose controllers run on the hub.
                  properties:
                    createNamespace:
                      description: CreateNamespace creates the install namespace.
                      type: boolean
                    installNamespace:
                      description: |-
                        InstallNamespace is where the controllers run. Defaults to `argocd` for argocd, and to `open-cluster-management`
                        otherwise.
                      maxLength: 63
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                    name:
                      description: Name is `argocd` or `governance-policy-framework`.
                      enum:
                      - argocd
                      - governance-policy-framework
                      type: string
                    source:
                      description: Source replaces the Git repository that the add-on
                        is fetched from, for example with a mirror.
                      properties:
                        commit:
                          description: Commit replaces the commit that this release
                            of Slipway has pinned.
                          pattern: ^[0-9a-f]{40}$
                          type: string
                        secretRef:
                          description: SecretRef names a Secret in this object's namespace,
                            with the same keys as for an add-on from Git.
                          properties:
                            name:
                              description: Name is the object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          description: URL is the repository's address, for HTTPS
                            or SSH.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .installNamespace
                    message: must be argocd for this add-on
                    rule: self.name != 'argocd' || !has(self.installNamespace) ||
                      self.installNamespace.matches('^(argocd)?$')
                maxItems: 2
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              kubeconfig:
                description: |-
                  Kubeconfig accepts only `inCluster: true`, which is the default, because the hub is always the cluster that holds
                  this object.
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
                - fieldPath: .secretReference
                  message: a remote hub is not supported; apply this object to the
                    hub itself
                  rule: '!has(self.secretReference)'
                - message: 'give exactly one of inCluster: true and secretReference'
                  rule: (has(self.inCluster) && self.inCluster) != has(self.secretReference)
                - fieldPath: .context
                  message: has no meaning with inCluster
                  rule: has(self.secretReference) || !has(self.context) || size(self.context)
                    == 0
              logVerbosity:
                description: LogVerbosity, if above 0, makes the manager log each
                  object that it applies to a spoke or deletes from one.
                format: int32
                maximum: 10
                minimum: 0
                type: integer
              notifications:
                description: Notifications are the receivers of messages about rollouts,
                  approvals and health.
                items:
                  description: Notification is a receiver of messages about a fleet.
                  properties:
                    events:
                      description: Events lists the events to send. If it is unset,
                        all are sent.
                      items:
                        description: EventType is what a message is about.
                        enum:
                        - RolloutStarted
                        - RolloutSucceeded
                        - RolloutFailed
                        - RolledBack
                        - ApprovalWanted
                        - Unhealthy
                        - Recovered
                        type: string
                      maxItems: 7
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: set
                    secretRef:
                      description: |-
                        SecretRef names a Secret in this object's namespace. Its key `url` holds the receiver's address. For a Webhook,
                        its key `signingKey` holds the Standard Webhooks secret. It may add `ca.crt` for a private CA.
                      properties:
                        name:
                          description: Name is the object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    type:
                      description: Type is Webhook or Slack.
                      enum:
                      - Webhook
                      - Slack
                      type: string
                  required:
                  - secretRef
                  - type
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              registrationAuth:
                description: RegistrationAuth says how agents authenticate to the
                  hub. It applies only to Klusterlet delivery.
                properties:
                  autoApprovedARNPatterns:
                    description: |-
                      AutoApprovedARNPatterns are regular expressions for the ARNs of clusters that may join without being a spoke.
                      They need the cluster manager's feature gate ManagedClusterAutoApproval.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  driver:
                    description: Driver is `csr`, the default, for client certificates.
                      With `awsirsa`, agents on EKS log in with IAM roles.
                    enum:
                    - csr
                    - awsirsa
                    type: string
                  hubClusterARN:
                    description: HubClusterARN is the ARN of the hub's EKS cluster.
                    maxLength: 200
                    pattern: ^(arn:aws:eks:[a-z0-9-]+:\d{12}:cluster/[a-zA-Z0-9-]+)?$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .hubClusterARN
                  message: and the driver awsirsa go together
                  rule: (self.?driver.orValue('csr') == 'awsirsa') == (has(self.hubClusterARN)
                    && size(self.hubClusterARN) > 0)
                - fieldPath: .autoApprovedARNPatterns
                  message: needs the driver awsirsa
                  rule: self.?driver.orValue('csr') == 'awsirsa' || size(self.?autoApprovedARNPatterns.orValue([]))
                    == 0
              serviceAccountName:
                description: |-
                  ServiceAccountName is who the add-ons act as on their clusters, unless they name an account of their own. If it
                  is unset, they have the rights of the cluster's kubeconfig.
                maxLength: 317
                pattern: ^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*$
                type: string
              singleton:
                description: Singleton is not supported, and must not be set.
                properties:
                  helm:
                    description: Helm holds the chart's values.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  name:
                    description: Name is the release's name.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: is not supported
                  rule: "false"
              timeout:
                description: |-
                  Timeout is how many seconds one attempt to apply or remove an add-on on a cluster may take. After that, Slipway
                  starts another attempt. Unset or 0 means 300.
                format: int32
                minimum: 0
                type: integer
            type: object
            x-kubernetes-validations:
            - message: an add-on's hubRegistration needs Klusterlet delivery
              rule: '(has(self.delivery) ? self.delivery == ''Klusterlet'' : has(self.clusterManager))
                || (!has(self.addOns) || self.addOns.all(a, !a.?hubRegistration.orValue(false)))
                && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, !a.?hubRegistration.orValue(false)))'
            - message: an add-on's clusterRoleBinding needs Klusterlet delivery
              rule: '(has(self.delivery) ? self.delivery == ''Klusterlet'' : has(self.clusterManager))
                || (!has(self.addOns) || self.addOns.all(a, a.?clusterRoleBinding.orValue("")
                == "")) && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, a.?clusterRoleBinding.orValue("")
                == ""))'
            - message: an add-on's placementRef needs Klusterlet delivery
              rule: '(has(self.delivery) ? self.delivery == ''Klusterlet'' : has(self.clusterManager))
                || (!has(self.addOns) || self.addOns.all(a, !has(a.placementRef)))
                && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, !has(a.placementRef)))'
            - fieldPath: .addOnConfigs
              message: addOns and addOnConfigs are two spellings of one list; give
                only one
              rule: '!has(self.addOns) || !has(self.addOnConfigs)'
            - message: each of apiServer, ca, createNamespace and clusterManager needs
                Klusterlet delivery, unless it holds its default
              rule: '(has(self.delivery) ? self.delivery == ''Klusterlet'' : has(self.clusterManager))
                || self.?apiServer.orValue("") == "" && self.?ca.orValue("") == ""
                && self.?createNamespace.orValue(true) == true && self.?clusterManager.?featureGates.orValue(''AddonManagement=true'')
                == ''AddonManagement=true'' && self.?clusterManager.?purgeOperator.orValue(true)
                == true && self.?clusterManager.?resources.?qosClass.orValue(''Default'')
                == ''Default'' && self.?clusterManager.?source.?bundleVersion.orValue(''default'')
                == ''default'' && self.?clusterManager.?source.?registry.orValue(''quay.io/open-cluster-management'')
                == ''quay.io/open-cluster-management'' && !self.?clusterManager.?resources.?limits.hasValue()
                && !self.?clusterManager.?resources.?requests.hasValue()'
          status:
            description: Status lists the add-on revisions that Spokes can use.
            properties:
              addOns:
                description: AddOns holds the last good revision of each version of
                  each add-on.
                items:
                  description: AddOnRevision is the stored content of one version
                    of an add-on.
                  properties:
                    bundle:
                      description: Bundle is the digest of the parsed manifests.
                      type: string
                    name:
                      description: Name is the add-on's name.
                      type: string
                    outdated:
                      description: Outdated is true while the definition asks for
                        newer content that the hub has not stored yet.
                      type: boolean
                    source:
                      description: Source is a hash of where the bundle came from.
                        The hub uses it to avoid fetching fixed content again.
                      type: string
                    stated:
                      description: Stated is true if the definition sets a version,
                        so that the content cannot change.
                      type: boolean
                    template:
                      description: Template is the name of this revision's AddOnTemplate.
                      type: string
                    variant:
                      description: |-
                        Variant identifies the chart version or the manifests that an override or a spoke's entry asks for. It is empty
                        for the definition's own source.
                      type: string
                    version:
                      description: Version is the add-on's version.
                      type: string
                  required:
                  - bundle
                  - name
                  - template
                  - version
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
              delivery:
                description: Delivery is the delivery in use.
                enum:
                - Direct
                - Klusterlet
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
              phase:
                description: Phase is Initializing, Running, Unhealthy or Deleting.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
