package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// IBMPowerVSClusterTemplate is the template from which a ClusterClass creates IBMPowerVSClusters.
//
// +kubebuilder:object:root=true
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:resource:categories=cluster-api;slipway
type IBMPowerVSClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the template.
	Spec IBMPowerVSClusterTemplateSpec `json:"spec"`
}

// IBMPowerVSClusterTemplateList is a list of IBMPowerVSClusterTemplate objects.
//
// +kubebuilder:object:root=true
type IBMPowerVSClusterTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IBMPowerVSClusterTemplate `json:"items"`
}

// IBMPowerVSClusterTemplateSpec holds the template.
type IBMPowerVSClusterTemplateSpec struct {
	// Template is copied for each cluster.
	Template ClusterTemplate `json:"template"`
}

// ClusterTemplate holds the metadata and the spec of each new cluster.
type ClusterTemplate struct {
	// Metadata holds each cluster's labels and annotations, such as create-infra.
	// +optional
	Metadata clusterv1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is each cluster's spec.
	Spec IBMPowerVSClusterSpec `json:"spec"`
}
