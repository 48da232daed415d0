// Package v1beta1 defines Hub and Spoke, which a FleetConfig expands into.
//
// +kubebuilder:object:generate=true
// +groupName=fleetconfig.open-cluster-management.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "fleetconfig.open-cluster-management.io", Version: "v1beta1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Hub{}, &HubList{},
		&Spoke{}, &SpokeList{},
		&AddOnRollout{}, &AddOnRolloutList{},
		&AddOnHistory{}, &AddOnHistoryList{},
		&NotificationQueue{}, &NotificationQueueList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
