---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-fleet
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - addon.open-cluster-management.io
  resources:
  - addontemplates
  - clustermanagementaddons
  - managedclusteraddons
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - addon.open-cluster-management.io
  resources:
  - managedclusteraddons/status
  verbs:
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - addontemplates.addon.open-cluster-management.io
  - clustermanagementaddons.addon.open-cluster-management.io
  - managedclusteraddons.addon.open-cluster-management.io
  - managedclusters.cluster.open-cluster-management.io
  - manifestworks.work.open-cluster-management.io
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - patch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters/status
  verbs:
  - patch
  - update
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  - machinedeployments
  - machinepools
  - machines
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - fleetconfig.open-cluster-management.io
  resources:
  - addonhistories
  - addonrollouts
  - fleetconfigs
  - hubs
  - notificationqueues
  - spokes
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - fleetconfig.open-cluster-management.io
  resources:
  - addonhistories/status
  - addonrollouts/status
  - fleetconfigs/status
  - hubs/status
  - notificationqueues/status
  - spokes/status
  verbs:
  - patch
- apiGroups:
  - fleetconfig.open-cluster-management.io
  resources:
  - fleetconfigs/finalizers
  - hubs/finalizers
  - spokes/finalizers
  verbs:
  - update
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - slipway-namespace-lister
  resources:
  - clusterroles
  verbs:
  - bind
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  verbs:
  - create
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - slipway-namespace-lister
  resources:
  - rolebindings
  verbs:
  - delete
  - get
- apiGroups:
  - slipway.dev
  resources:
  - gitsyncs
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - slipway.dev
  resources:
  - gitsyncs/status
  verbs:
  - patch
