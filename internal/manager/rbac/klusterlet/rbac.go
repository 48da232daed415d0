// Package klusterlet holds the RBAC markers for the ClusterRole of Klusterlet delivery.
package klusterlet

// Installing the cluster manager's operator, and the RBAC with which agents ask to join.
// +kubebuilder:rbac:groups=operator.open-cluster-management.io,resources=clustermanagers,verbs=list
// +kubebuilder:rbac:groups=operator.open-cluster-management.io,resources=clustermanagers,resourceNames=cluster-manager,verbs=get;create;patch;delete
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=clustermanagers.operator.open-cluster-management.io,verbs=create;patch;delete
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=addondeploymentconfigs.addon.open-cluster-management.io,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=deployments,resourceNames=cluster-manager,verbs=get;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=cluster-manager;slipway-bootstrap;slipway-add-on-roles,verbs=get;create;patch;delete;escalate;bind
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterrolebindings,resourceNames=cluster-manager;slipway-bootstrap;slipway-add-on-roles,verbs=get;create;patch;delete
// +kubebuilder:rbac:groups="",resources=namespaces,resourceNames=open-cluster-management;slipway-bootstrap,verbs=patch
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=get;create;patch;delete
// +kubebuilder:rbac:groups="",resources=serviceaccounts/token,verbs=create

// Accepting clusters.
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=certificatesigningrequests,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=certificatesigningrequests/approval,verbs=update
// +kubebuilder:rbac:groups=certificates.k8s.io,resources=signers,resourceNames=kubernetes.io/kube-apiserver-client,verbs=approve
// +kubebuilder:rbac:groups=register.open-cluster-management.io,resources=managedclusters/accept,verbs=update
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets/join,verbs=create

// Tracking add-ons.
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=placements;placementdecisions,verbs=get;list
