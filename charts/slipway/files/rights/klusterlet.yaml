---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-klusterlet
rules:
- apiGroups:
  - ""
  resourceNames:
  - open-cluster-management
  - slipway-bootstrap
  resources:
  - namespaces
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - addondeploymentconfigs.addon.open-cluster-management.io
  resources:
  - customresourcedefinitions
  verbs:
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - clustermanagers.operator.open-cluster-management.io
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - delete
  - patch
- apiGroups:
  - apps
  resourceNames:
  - cluster-manager
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - delete
  - get
  - list
  - watch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests/approval
  verbs:
  - update
- apiGroups:
  - certificates.k8s.io
  resourceNames:
  - kubernetes.io/kube-apiserver-client
  resources:
  - signers
  verbs:
  - approve
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclustersets/join
  verbs:
  - create
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - placementdecisions
  - placements
  verbs:
  - get
  - list
- apiGroups:
  - operator.open-cluster-management.io
  resources:
  - clustermanagers
  verbs:
  - list
- apiGroups:
  - operator.open-cluster-management.io
  resourceNames:
  - cluster-manager
  resources:
  - clustermanagers
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - cluster-manager
  - slipway-add-on-roles
  - slipway-bootstrap
  resources:
  - clusterrolebindings
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - cluster-manager
  - slipway-add-on-roles
  - slipway-bootstrap
  resources:
  - clusterroles
  verbs:
  - bind
  - create
  - delete
  - escalate
  - get
  - patch
- apiGroups:
  - register.open-cluster-management.io
  resources:
  - managedclusters/accept
  verbs:
  - update
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworks
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
