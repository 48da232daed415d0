// Package hubaddons holds the RBAC markers for the ClusterRole with which hub add-ons are installed.
package hubaddons

// The names of their objects come from their sources, so the rules cannot be limited by name.
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=policies.policy.open-cluster-management.io;policysets.policy.open-cluster-management.io;placementbindings.policy.open-cluster-management.io;policyautomations.policy.open-cluster-management.io;placementrules.apps.open-cluster-management.io,verbs=create;patch
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps;namespaces;serviceaccounts,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles;roles,verbs=get;list;create;patch;delete;escalate;bind
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterrolebindings;rolebindings,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=placements;managedclustersetbindings,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/bind,verbs=create
