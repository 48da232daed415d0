---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-hubaddons
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - namespaces
  - serviceaccounts
  verbs:
  - create
  - delete
  - get
  - list
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - placementbindings.policy.open-cluster-management.io
  - placementrules.apps.open-cluster-management.io
  - policies.policy.open-cluster-management.io
  - policyautomations.policy.open-cluster-management.io
  - policysets.policy.open-cluster-management.io
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - patch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - list
  - patch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclustersetbindings
  - placements
  verbs:
  - create
  - delete
  - get
  - list
  - patch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclustersets/bind
  verbs:
  - create
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterrolebindings
  - rolebindings
  verbs:
  - create
  - delete
  - get
  - list
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterroles
  - roles
  verbs:
  - bind
  - create
  - delete
  - escalate
  - get
  - list
  - patch
