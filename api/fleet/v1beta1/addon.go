package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// AddOn defines one version of an add-on.
//
// +kubebuilder:validation:XValidation:rule="self.?clusterRoleBinding.orValue(\"\") == \"\" || self.?hubRegistration.orValue(false)",fieldPath=".clusterRoleBinding",message="has no effect without hubRegistration: true"
// +kubebuilder:validation:XValidation:rule="!has(self.helm) || !has(self.manifests)",fieldPath=".helm",message="takes the place of manifests; give only one"
// +kubebuilder:validation:XValidation:rule="!has(self.git) || !has(self.manifests) && !has(self.helm)",fieldPath=".git",message="takes the place of manifests; give only one, and give a chart as helm.git"
// +kubebuilder:validation:XValidation:rule="!has(self.placementRef) || !has(self.clusterSelector) && !has(self.rollout)",fieldPath=".placementRef",message="does not go with clusterSelector or rollout"
type AddOn struct {
	// Name is the name by which spokes enable the add-on.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +required
	Name string `json:"name"`

	// Version names this content of the add-on. If it is set, changed manifests need a new version, or overwrite. If it
	// is unset, every edit is rolled out, and the version is shown as the chart's, or else as v0.0.1.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([A-Za-z0-9][-A-Za-z0-9._+]*)?$`
	// +optional
	Version string `json:"version,omitempty"`

	// Manifests is the add-on's source: YAML or JSON text, an http(s) URL, or an `oci://` reference. With the slipway
	// command, it can also be a file or a folder, such as `./addons/rbac`. A folder or an archive with a kustomization
	// is built with Kustomize. If unset, the source is read from the ConfigMap `fleet-addon-<name>-<version>` (key
	// `manifestsRaw` or `manifestsURL`), or else from the key `<name>` of the ConfigMap `fleet-add-ons`.
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('./') && !self.startsWith('../') && !self.startsWith('/')",message="a local path works only through slipway up, which uploads it"
	// +optional
	Manifests string `json:"manifests,omitempty"`

	// Git is a file, a folder or a Kustomize folder in a Git repository, to install in place of manifests.
	// +optional
	Git *GitSource `json:"git,omitempty"`

	// Helm is a Helm chart to install in place of manifests.
	// +optional
	Helm *Helm `json:"helm,omitempty"`

	// Digest is checked against the downloaded bytes of a URL or a chart, or against an OCI artifact's manifest.
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`

	// SecretRef names a Secret in this object's namespace with the credentials for a private URL or registry. The
	// Secret holds `username` and `password`, or `token`, or `.dockerconfigjson`. It may add `ca.crt` for a private CA.
	// For a Git repository over SSH, it holds `identity` and `known_hosts`.
	// +optional
	SecretRef *LocalReference `json:"secretRef,omitempty"`

	// Decryption gives the keys for the SOPS files among manifests that the hub fetches.
	// +optional
	Decryption *Decryption `json:"decryption,omitempty"`

	// ServiceAccountName is who the add-on acts as on its clusters. Defaults to the fleet's. If the add-on has several
	// definitions, that of the last one applies.
	// +optional
	ServiceAccountName ServiceAccountName `json:"serviceAccountName,omitempty"`

	// Overwrite allows the content to change while version stays the same.
	// +optional
	Overwrite bool `json:"overwrite,omitempty"`

	// Adopt takes over objects that already exist on a spoke. Adopted objects are updated, and never deleted.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// TakeOver makes objects that already exist on a spoke the add-on's own, as if Slipway had created them. For a
	// chart, it also ends the Helm release of the same name and namespace. It needs Direct delivery.
	// +optional
	TakeOver bool `json:"takeOver,omitempty"`

	// Labels are put on the add-on's ClusterManagementAddOn and AddOnTemplate.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// ClusterSelector enables the add-on on every spoke whose labels match, unless the spoke lists the add-on itself.
	// If the selectors of several versions match a spoke, the last of those versions applies.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// InstallNamespace is the namespace to install into, on spokes that do not set their own.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	// +optional
	InstallNamespace string `json:"installNamespace,omitempty"`

	// Variables are the default values of the add-on's variables. A spoke can override them.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// Patches change the rendered objects, in order.
	// +optional
	Patches Patches `json:"patches,omitempty"`

	// Ignore lists fields that are set when their object is created, and are then left to others. It needs Direct
	// delivery.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Ignore []IgnoredFields `json:"ignore,omitempty"`

	// Recreate selects the objects that are deleted and created again when an immutable field changes. A Job always is.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Recreate []Target `json:"recreate,omitempty"`

	// Overrides change the add-on on the clusters that they select. Every one that matches applies, in order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Overrides []Override `json:"overrides,omitempty"`

	// Literals lists upper-case names whose `{{NAME}}` reaches the cluster unchanged. Every other upper-case `{{NAME}}`
	// needs a variable.
	// +listType=set
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	Literals []string `json:"literals,omitempty"`

	// DependsOn names add-ons that must be available on a cluster before this add-on is installed or upgraded there.
	// This add-on is removed before its dependencies.
	// +listType=set
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	DependsOn []string `json:"dependsOn,omitempty"`

	// Rollout sends each new revision to the clusters in stages. If the add-on has several definitions, the rollout of
	// the last one applies. If unset, all clusters get a new revision at once.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`

	// DeletionPolicy is Confirm, Delete or Orphan, and defaults to the fleet's policy. If the add-on has several
	// definitions, the policy of the last one applies. The policy still applies after the definition has been removed.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// HubRegistration gives the add-on's Deployments and DaemonSets a kubeconfig for the hub, at `$HUB_KUBECONFIG`.
	// It needs Klusterlet delivery.
	// +optional
	HubRegistration bool `json:"hubRegistration,omitempty"`

	// ClusterRoleBinding names a ClusterRole on the hub. The kubeconfig from hubRegistration gets that role in its own
	// cluster's namespace on the hub.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ClusterRoleBinding string `json:"clusterRoleBinding,omitempty"`

	// PlacementRef enables the add-on on the spokes that a Placement selects. No spoke may then list the add-on. It
	// needs Klusterlet delivery.
	// +optional
	PlacementRef *PlacementReference `json:"placementRef,omitempty"`
}

// Helm is a Helm chart with its values.
//
// +kubebuilder:validation:XValidation:rule="!has(self.valuesFiles) || self.valuesFiles.all(f, !f.startsWith('./') && !f.startsWith('../') && !f.startsWith('/'))",fieldPath=".valuesFiles",message="a local path works only through slipway up, which uploads it"
// +kubebuilder:validation:XValidation:rule="has(self.chart) != has(self.git)",message="give exactly one of chart and git"
type Helm struct {
	// Chart is a repository's URL followed by the chart's name, the URL of a `.tgz`, or an `oci://` reference. With the
	// slipway command, it can also be a folder or a file, such as `./charts/app`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('./') && !self.startsWith('../') && !self.startsWith('/')",message="a local path works only through slipway up, which uploads it"
	// +optional
	Chart string `json:"chart,omitempty"`

	// Git is a chart's folder or archive in a Git repository, in place of chart.
	// +optional
	Git *GitSource `json:"git,omitempty"`

	// Version is the chart's exact version. It is required for a repository, and for an `oci://` reference with no tag
	// or digest.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Version string `json:"version,omitempty"`

	// ReleaseName is what the chart sees as `.Release.Name`. Defaults to the add-on's name.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +optional
	ReleaseName string `json:"releaseName,omitempty"`

	// ValuesFiles override the chart's default values, in order. With the slipway command, each is a path such as
	// `./values/prod.yaml`. On the hub, each is the text of such a file.
	// +optional
	ValuesFiles ValuesFiles `json:"valuesFiles,omitempty"`

	// ValuesFrom override valuesFiles, in order, with values files that are kept in Secrets or ConfigMaps.
	// +optional
	ValuesFrom ValuesSources `json:"valuesFrom,omitempty"`

	// Values override valuesFrom. Variables are replaced in the strings of all values.
	// +optional
	Values *runtime.RawExtension `json:"values,omitempty"`
}

// ServiceAccountName names a ServiceAccount on each cluster, as NAMESPACE/NAME. A plain NAME is in the namespace that
// has the name of the spoke's namespace on the hub. It needs Direct delivery.
//
// +kubebuilder:validation:MaxLength=317
// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9]*/)?[a-z0-9][-a-z0-9.]*$`
type ServiceAccountName string

// PlacementReference names one of Open Cluster Management's Placements.
type PlacementReference struct {
	LocalReference `json:",inline"`

	// Namespace is the Placement's namespace. Defaults to this object's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +required
	Name string `json:"name"`
}

// AddOnRevision is the stored content of one version of an add-on.
type AddOnRevision struct {
	// Name is the add-on's name.
	Name string `json:"name"`
	// Version is the add-on's version.
	Version string `json:"version"`
	// Variant identifies the chart version or the manifests that an override or a spoke's entry asks for. It is empty
	// for the definition's own source.
	// +optional
	Variant string `json:"variant,omitempty"`

	// Bundle is the digest of the parsed manifests.
	Bundle string `json:"bundle"`
	// Template is the name of this revision's AddOnTemplate.
	Template string `json:"template"`
	// Source is a hash of where the bundle came from. The hub uses it to avoid fetching fixed content again.
	// +optional
	Source string `json:"source,omitempty"`
	// Stated is true if the definition sets a version, so that the content cannot change.
	// +optional
	Stated bool `json:"stated,omitempty"`
	// Outdated is true while the definition asks for newer content that the hub has not stored yet.
	// +optional
	Outdated bool `json:"outdated,omitempty"`

	// Default is true for a revision of a default add-on. It is set in memory only.
	Default bool `json:"-"`
}

// SpokeAddOn enables an add-on on one cluster.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) != has(self.configName)",message="name and configName are two spellings of one field; give exactly one"
type SpokeAddOn struct {
	// Name is the name of an add-on that the hub defines.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Name string `json:"name,omitempty"`

	// ConfigName is an older spelling of name. Setting both is refused.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ConfigName string `json:"configName,omitempty"`

	// Version chooses one of the add-on's defined versions. Defaults to the add-on's last definition.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Version string `json:"version,omitempty"`

	// InstallNamespace is the namespace to install into. Slipway creates it, and moves into it the objects that are in
	// the add-on's main namespace or that name no namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	// +optional
	InstallNamespace string `json:"installNamespace,omitempty"`

	// Variables override the variables of the spoke and of the add-on.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// Helm sets the chart's version and values for this cluster. It applies after the add-on's overrides.
	// +optional
	Helm *HelmOverride `json:"helm,omitempty"`

	// Manifests takes the place of the add-on's manifests on this cluster.
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('./') && !self.startsWith('../') && !self.startsWith('/')",message="a local path works only through slipway up, which uploads it"
	// +optional
	Manifests string `json:"manifests,omitempty"`

	// Patches apply after those of the add-on and its overrides.
	// +optional
	Patches Patches `json:"patches,omitempty"`

	// Annotations are put on the ManagedClusterAddOn.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// Labels are put on the ManagedClusterAddOn.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Adopt takes over objects that already exist on this cluster. Adopted objects are updated, and never deleted.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// TakeOver makes objects that already exist on this cluster the add-on's own. It needs Direct delivery.
	// +optional
	TakeOver bool `json:"takeOver,omitempty"`

	// DeploymentConfig is not supported. Use installNamespace.
	// +kubebuilder:validation:XValidation:rule="false",message="is not supported; use installNamespace"
	// +optional
	DeploymentConfig *runtime.RawExtension `json:"deploymentConfig,omitempty"`
}

// AddOnState is the state of an add-on on one cluster.
type AddOnState string

// The states of an add-on on a cluster.
const (
	// AddOnAvailable means that the desired revision is applied and healthy.
	AddOnAvailable AddOnState = "Available"
	// AddOnNoNodes means that the add-on is applied to a cluster with no nodes for its workloads. It counts as done.
	AddOnNoNodes AddOnState = "NoNodes"
	// AddOnWaiting means that the add-on is not yet applied, or not yet healthy.
	AddOnWaiting AddOnState = "Waiting"
	// AddOnRetrying means that an attempt failed and will be repeated.
	AddOnRetrying AddOnState = "Retrying"
	// AddOnStalled means that the add-on cannot make progress until somebody acts.
	AddOnStalled AddOnState = "Stalled"
	// AddOnPaused means that Slipway does not apply, repair or remove the add-on.
	AddOnPaused AddOnState = "Paused"
	// AddOnRemoving means that the add-on is being removed.
	AddOnRemoving AddOnState = "Removing"
	// AddOnPendingApproval means that the add-on keeps its revision until somebody approves a deletion.
	AddOnPendingApproval AddOnState = "PendingApproval"
)

// SpokeAddOnStatus is the status of an add-on on one cluster.
type SpokeAddOnStatus struct {
	// Name is the add-on's name.
	Name string `json:"name"`
	// Version is the add-on's version, or else its chart's. If a failed rollout keeps the cluster at an earlier
	// revision, it is the version of that one.
	// +optional
	Version string `json:"version,omitempty"`
	// CurrentVersion is set while the cluster waits for its turn to get Version, and is the version that it has.
	// +optional
	CurrentVersion string `json:"currentVersion,omitempty"`
	// Template names the AddOnTemplate of the desired revision.
	// +optional
	Template string `json:"template,omitempty"`
	// Overrides is a hash of the overrides and the cluster labels that the desired revision is combined with.
	// +optional
	Overrides string `json:"overrides,omitempty"`

	// Namespace is the add-on's main namespace on the cluster.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// State is Available, NoNodes, Waiting, Retrying, Stalled, Paused, Removing or PendingApproval.
	State AddOnState `json:"state"`
	// Message gives the cause of any state other than Available, or says why the cluster has an earlier revision.
	// +optional
	Message string `json:"message,omitempty"`

	// RolloutFailure is set while the add-on's rollout has stopped because of another cluster, and gives the cause.
	// +optional
	RolloutFailure string `json:"rolloutFailure,omitempty"`

	// RolledBackTo is the number of the revision at which `slipway rollback` holds the cluster.
	// +optional
	RolledBackTo int32 `json:"rolledBackTo,omitempty"`

	// PendingDeletion is the deletion that is waiting for an approval.
	// +optional
	PendingDeletion *PendingDeletion `json:"pendingDeletion,omitempty"`
}
