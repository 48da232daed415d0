---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
    release.openshift.io/bootstrap-required: "true"
  name: ingresses.config.openshift.io
spec:
  group: config.openshift.io
  names:
    kind: Ingress
    listKind: IngressList
    plural: ingresses
    singular: ingress
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              appsDomain:
                type: string
              componentRoutes:
                items:
                  properties:
                    hostname:
                      pattern: ^([a-zA-Z0-9\p{S}\p{L}]((-?[a-zA-Z0-9\p{S}\p{L}]{0,62})?)|([a-zA-Z0-9\p{S}\p{L}](([a-zA-Z0-9-\p{S}\p{L}]{0,61}[a-zA-Z0-9\p{S}\p{L}])?)(\.)){1,}([a-zA-Z\p{L}]){2,63})$|^(([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})[\.]){0,}([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})$
                      type: string
                    labels:
                      additionalProperties:
                        maxLength: 63
                        minLength: 0
                        type: string
                        x-kubernetes-validations:
                        - message: label values must be valid Kubernetes label values
                            (at most 63 characters, alphanumeric, '-', '_', or '.',
                            must start and end with alphanumeric)
                          rule: self == "" || self.matches('^[a-zA-Z0-9]([a-zA-Z0-9._-]*[a-zA-Z0-9])?$')
                      maxProperties: 8
                      minProperties: 1
                      type: object
                      x-kubernetes-map-type: granular
                      x-kubernetes-validations:
                      - message: label keys must be between 1 and 63 characters in
                          length
                        rule: self.all(key, key.size() <= 63 && key.size() > 0)
                      - message: label keys must be valid qualified names, consisting
                          of an optional DNS subdomain prefix of up to 253 characters
                          followed by a slash and a name segment of 1-63 characters,
                          that consists only of alphanumeric characters, dashes, underscores,
                          and dots, and must start and end with an alphanumeric character
                        rule: self.all(key, key.matches('^([a-z0-9]([a-z0-9\\-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9\\-]*[a-z0-9])?)*\\/)?[a-zA-Z0-9]([a-zA-Z0-9._-]*[a-zA-Z0-9])?$')
                          && key.size() <= 253)
                      - message: kubernetes.io/, k8s.io/, and openshift.io/ prefixed
                          label keys are reserved and may not be used
                        rule: self.all(key, !key.startsWith('kubernetes.io/') && !key.startsWith('k8s.io/')
                          && !key.startsWith('openshift.io/'))
                    name:
                      maxLength: 256
                      minLength: 1
                      type: string
                    namespace:
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    servingCertKeyPairSecret:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                  required:
                  - hostname
                  - name
                  - namespace
                  type: object
                maxItems: 250
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - name
                x-kubernetes-list-type: map
              domain:
                type: string
                x-kubernetes-validations:
                - message: domain is immutable once set
                  rule: self == oldSelf
              loadBalancer:
                properties:
                  platform:
                    properties:
                      aws:
                        properties:
                          type:
                            enum:
                            - NLB
                            - Classic
                            type: string
                        required:
                        - type
                        type: object
                      type:
                        enum:
                        - ""
                        - AWS
                        - Azure
                        - BareMetal
                        - GCP
                        - Libvirt
                        - OpenStack
                        - None
                        - VSphere
                        - oVirt
                        - IBMCloud
                        - KubeVirt
                        - EquinixMetal
                        - PowerVS
                        - AlibabaCloud
                        - Nutanix
                        - External
                        type: string
                    type: object
                type: object
              requiredHSTSPolicies:
                items:
                  properties:
                    domainPatterns:
                      items:
                        type: string
                      minItems: 1
                      type: array
                    includeSubDomainsPolicy:
                      enum:
                      - RequireIncludeSubDomains
                      - RequireNoIncludeSubDomains
                      - NoOpinion
                      type: string
                    maxAge:
                      properties:
                        largestMaxAge:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        smallestMaxAge:
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      type: object
                    namespaceSelector:
                      properties:
                        matchExpressions:
                          items:
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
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
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    preloadPolicy:
                      enum:
                      - RequirePreload
                      - RequireNoPreload
                      - NoOpinion
                      type: string
                  required:
                  - domainPatterns
                  type: object
                type: array
            type: object
          status:
            properties:
              componentRoutes:
                items:
                  properties:
                    conditions:
                      items:
                        properties:
                          lastTransitionTime:
                            format: date-time
                            type: string
                          message:
                            maxLength: 32768
                            type: string
                          observedGeneration:
                            format: int64
                            minimum: 0
                            type: integer
                          reason:
                            maxLength: 1024
                            minLength: 1
                            pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                            type: string
                          status:
                            enum:
                            - "True"
                            - "False"
                            - Unknown
                            type: string
                          type:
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
                    consumingUsers:
                      items:
                        maxLength: 512
                        minLength: 1
                        pattern: ^system:serviceaccount:[a-z0-9]([-a-z0-9]*[a-z0-9])?:[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      maxItems: 5
                      type: array
                    currentHostnames:
                      items:
                        pattern: ^([a-zA-Z0-9\p{S}\p{L}]((-?[a-zA-Z0-9\p{S}\p{L}]{0,62})?)|([a-zA-Z0-9\p{S}\p{L}](([a-zA-Z0-9-\p{S}\p{L}]{0,61}[a-zA-Z0-9\p{S}\p{L}])?)(\.)){1,}([a-zA-Z\p{L}]){2,63})$|^(([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})[\.]){0,}([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})$
                        type: string
                      minItems: 1
                      type: array
                    defaultHostname:
                      pattern: ^([a-zA-Z0-9\p{S}\p{L}]((-?[a-zA-Z0-9\p{S}\p{L}]{0,62})?)|([a-zA-Z0-9\p{S}\p{L}](([a-zA-Z0-9-\p{S}\p{L}]{0,61}[a-zA-Z0-9\p{S}\p{L}])?)(\.)){1,}([a-zA-Z\p{L}]){2,63})$|^(([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})[\.]){0,}([a-z0-9][-a-z0-9]{0,61}[a-z0-9]|[a-z0-9]{1,63})$
                      type: string
                    name:
                      maxLength: 256
                      minLength: 1
                      type: string
                    namespace:
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    relatedObjects:
                      items:
                        properties:
                          group:
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                          resource:
                            type: string
                        required:
                        - group
                        - name
                        - resource
                        type: object
                      minItems: 1
                      type: array
                  required:
                  - defaultHostname
                  - name
                  - namespace
                  - relatedObjects
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - name
                x-kubernetes-list-type: map
              defaultPlacement:
                enum:
                - ControlPlane
                - Workers
                - ""
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
