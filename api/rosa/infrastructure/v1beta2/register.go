// Package v1beta2 holds the infrastructure kinds of ROSA, and the AWS identities. They have the names and fields that
// Cluster API's AWS provider gives them.
//
// +kubebuilder:object:generate=true
// +groupName=infrastructure.cluster.x-k8s.io
package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta2"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ROSACluster{}, &ROSAClusterList{}, &ROSAMachinePool{}, &ROSAMachinePoolList{},
		&ROSARoleConfig{}, &ROSARoleConfigList{}, &ROSANetwork{}, &ROSANetworkList{},
		&ROSAOCMRoleConfig{}, &ROSAOCMRoleConfigList{},
		&AWSClusterControllerIdentity{}, &AWSClusterControllerIdentityList{},
		&AWSClusterRoleIdentity{}, &AWSClusterRoleIdentityList{},
		&AWSClusterStaticIdentity{}, &AWSClusterStaticIdentityList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
