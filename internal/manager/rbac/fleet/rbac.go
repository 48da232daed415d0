// Package fleet holds the RBAC markers for the fleet domain's ClusterRole.
package fleet

// +kubebuilder:rbac:groups=fleetconfig.open-cluster-management.io,resources=fleetconfigs;hubs;spokes;addonrollouts;addonhistories;notificationqueues,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=fleetconfig.open-cluster-management.io,resources=fleetconfigs/status;hubs/status;spokes/status;addonrollouts/status;addonhistories/status;notificationqueues/status,verbs=patch
// +kubebuilder:rbac:groups=fleetconfig.open-cluster-management.io,resources=fleetconfigs/finalizers;hubs/finalizers;spokes/finalizers,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclusters/status,verbs=update;patch
// +kubebuilder:rbac:groups=addon.open-cluster-management.io,resources=addontemplates;clustermanagementaddons;managedclusteraddons,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=addon.open-cluster-management.io,resources=managedclusteraddons/status,verbs=patch
// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters;machinedeployments;machinepools;machines,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=managedclusters.cluster.open-cluster-management.io;manifestworks.work.open-cluster-management.io;addontemplates.addon.open-cluster-management.io;clustermanagementaddons.addon.open-cluster-management.io;managedclusteraddons.addon.open-cluster-management.io,verbs=create;patch

// The right to act as a GitSync's ServiceAccount is in the chart's role slipway-impersonator.
// +kubebuilder:rbac:groups=slipway.dev,resources=gitsyncs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=slipway.dev,resources=gitsyncs/status,verbs=patch

// A namespace that the manager has created is deleted only if it has no foreign objects. To see that, it binds a role
// that can list every kind, in that namespace alone.
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings,verbs=create
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings,resourceNames=slipway-namespace-lister,verbs=get;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=slipway-namespace-lister,verbs=bind
