// Package v1beta2 holds the PowerVS kinds. They have the names and fields that Cluster API's IBM Cloud provider gives
// them.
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

// V1Beta3 is served with the same schemas, so that no conversion is needed and none can lose a field.
var V1Beta3 = schema.GroupVersion{Group: GroupVersion.Group, Version: "v1beta3"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&IBMPowerVSCluster{}, &IBMPowerVSClusterList{}, &IBMPowerVSImage{}, &IBMPowerVSImageList{},
		&IBMPowerVSMachine{}, &IBMPowerVSMachineList{}, &IBMPowerVSMachineTemplate{}, &IBMPowerVSMachineTemplateList{},
		&IBMPowerVSClusterTemplate{}, &IBMPowerVSClusterTemplateList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
