apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway-manager
  annotations: {{ toJson .Values.serviceAccountAnnotations }}
{{- $roles := list }}
{{- $parts := append (include "slipway.domains" . | fromYaml | keys | sortAlpha) "common" }}
{{- if and .Values.domains.fleet .Values.klusterletDelivery }}
{{- $parts = append $parts "klusterlet" }}
{{- if .Values.allowHubAddOns }}{{ $parts = append $parts "hubaddons" }}{{ end }}
{{- else if .Values.allowHubAddOns }}
{{- fail "allowHubAddOns needs domains.fleet and klusterletDelivery" }}
{{- end }}
{{- range $parts }}
{{ $.Files.Get (printf "files/rights/%s.yaml" .) }}
{{- $roles = append $roles (print "slipway-" .) }}
{{- end }}
{{- /* Impersonation in every namespace amounts to being an administrator, as Klusterlet delivery does already. */}}
{{- if and .Values.domains.fleet .Values.klusterletDelivery }}
{{- $roles = append $roles "slipway-impersonator" }}
{{- end }}
{{- range ternary (append $roles "cluster-admin") $roles .Values.hubAsSpoke }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: slipway-manager-{{ trimPrefix "slipway-" . }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ . }}}
subjects: [{kind: ServiceAccount, namespace: slipway-system, name: slipway-manager}]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: slipway-manager}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, update, patch, delete]}
- {apiGroups: [""], resources: [configmaps, events], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [slipway-hub], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: slipway-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slipway-manager}
subjects: [{kind: ServiceAccount, namespace: slipway-system, name: slipway-manager}]
{{- if .Values.domains.fleet }}
---
# The manager binds this role only in a namespace that it has created, just before it deletes that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: slipway-namespace-lister}
rules:
- {apiGroups: ["*"], resources: ["*"], verbs: [list]}
---
# A GitSync writes to the hub as a ServiceAccount of its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: slipway-impersonator}
rules:
- {apiGroups: [""], resources: [serviceaccounts], verbs: [impersonate]}
{{- end }}
{{- if .Values.domains.hosted }}
---
# Cluster API's own role covers only API groups that end in cluster.x-k8s.io, so it needs this rule for slipway.dev.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-cluster-api
  labels: {cluster.x-k8s.io/aggregate-to-manager: "true"}
rules:
- {apiGroups: [slipway.dev], resources: [hostedcontrolplanes], verbs: [get, list, watch, update, patch, delete]}
---
# The kubeadm bootstrap provider reads the control plane's version for each worker. Its own role is not aggregated.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: slipway-kubeadm-bootstrap}
rules:
- {apiGroups: [slipway.dev], resources: [hostedcontrolplanes], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: slipway-kubeadm-bootstrap}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-kubeadm-bootstrap}
subjects:
- kind: ServiceAccount
  namespace: {{ .Values.hosted.kubeadmBootstrapServiceAccount.namespace | toJson }}
  name: {{ .Values.hosted.kubeadmBootstrapServiceAccount.name | toJson }}
{{- end }}
