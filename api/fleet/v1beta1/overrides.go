package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Override changes an add-on on the clusters that it selects.
type Override struct {
	// ClusterSelector selects among the clusters that get the add-on.
	// +required
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector"`

	// Helm sets the chart's version and values.
	// +optional
	Helm *HelmOverride `json:"helm,omitempty"`

	// Manifests takes the place of the add-on's manifests.
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('./') && !self.startsWith('../') && !self.startsWith('/')",message="a local path works only through slipway up, which uploads it"
	// +optional
	Manifests string `json:"manifests,omitempty"`

	// Variables override those of the add-on. A spoke can override them in turn.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// Patches apply after those of the add-on.
	// +optional
	Patches Patches `json:"patches,omitempty"`
}

// HelmOverride changes a chart's version and values for some clusters.
type HelmOverride struct {
	// Version takes the place of the chart's version.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Version string `json:"version,omitempty"`

	// ValuesFiles override the values so far, in order. With the slipway command, each is a path. On the hub, each is
	// the text of a file.
	// +optional
	ValuesFiles ValuesFiles `json:"valuesFiles,omitempty"`

	// ValuesFrom override valuesFiles, in order.
	// +optional
	ValuesFrom ValuesSources `json:"valuesFrom,omitempty"`

	// Values override valuesFrom.
	// +optional
	Values *runtime.RawExtension `json:"values,omitempty"`
}

// ValuesFiles are the texts of Helm values files. A text starts with a brace or has a line break, unlike a path.
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=50
// +kubebuilder:validation:items:Pattern=`^\{|\n`
type ValuesFiles []string

// ValuesSources are Helm values files that are kept in objects of the same namespace.
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=50
type ValuesSources []ValuesSource

// ValuesSource says where to read a Helm values file.
//
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ValuesSource struct {
	// SecretKeyRef is a key of a Secret. It needs Direct delivery.
	// +optional
	SecretKeyRef *KeyReference `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef is a key of a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyReference `json:"configMapKeyRef,omitempty"`
}

// Patches change an add-on's objects after they have been rendered.
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=100
type Patches []Patch

// Patch is a patch as Kustomize takes it. It has to match an object on each cluster that it applies to.
type Patch struct {
	// Target selects the objects. If it is unset, a strategic merge patch applies to the object that it names.
	// +optional
	Target *Target `json:"target,omitempty"`

	// Patch is a strategic merge patch or a JSON patch, as YAML or JSON text. Variables are replaced in its strings.
	// +kubebuilder:validation:MinLength=1
	// +required
	Patch string `json:"patch"`
}

// IgnoredFields are fields that Slipway neither updates nor repairs.
type IgnoredFields struct {
	// Target selects the objects. If it is unset, the paths apply to all of the add-on's objects.
	// +optional
	Target Target `json:"target,omitzero"`

	// Paths are JSON pointers, such as `/spec/replicas`. In a key, `~1` stands for a slash.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +required
	Paths []string `json:"paths"`
}

// Target selects the objects of an add-on that match all of its fields.
type Target struct {
	// Group is a regular expression for the whole API group.
	// +optional
	Group string `json:"group,omitempty"`

	// Version is a regular expression for the whole API version.
	// +optional
	Version string `json:"version,omitempty"`

	// Kind is a regular expression for the whole kind.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Name is a regular expression for the whole name.
	// +optional
	Name string `json:"name,omitempty"`

	// Namespace is a regular expression for the whole namespace in which the object is installed.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// LabelSelector is a selector such as `app=web,tier!=cache`.
	// +optional
	LabelSelector string `json:"labelSelector,omitempty"`

	// AnnotationSelector is a selector of the same form for annotations.
	// +optional
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// RegistryMirror replaces a prefix of container images.
type RegistryMirror struct {
	// Source is a registry, with or without a path, such as `registry.k8s.io` or `docker.io/library`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +required
	Source string `json:"source"`

	// Mirror takes the place of source, such as `mirror.example.com/k8s`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +required
	Mirror string `json:"mirror"`
}
