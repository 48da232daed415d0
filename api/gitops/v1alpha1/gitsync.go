package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/api/meta"
)

// GitSync makes the hub do what `slipway up -f PATH --prune` does, at each commit of a repository. A commit that
// deletes anything waits for an approval.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name may have at most 63 characters"
type GitSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which files to follow.
	// +required
	Spec GitSyncSpec `json:"spec"`
	// Status says which commit is applied, and what keeps a later one back.
	// +optional
	Status GitSyncStatus `json:"status,omitzero"`
}

// GitSyncSpec says which files to follow.
type GitSyncSpec struct {
	fleetv1.GitSource `json:",inline"`

	// Interval is how often the repository is asked for a new commit. Defaults to 1m.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	// +optional
	Interval fleetv1.Duration `json:"interval,omitempty"`

	// SecretRef names a Secret in this namespace with the login. For HTTPS it holds `username` and `password`, or
	// `token`, or `bearerToken`, and may add `ca.crt`. For SSH it holds `identity` and `known_hosts`.
	// +optional
	SecretRef *fleetv1.LocalReference `json:"secretRef,omitempty"`

	// Decryption gives the keys for files that are encrypted with SOPS.
	// +optional
	Decryption *fleetv1.Decryption `json:"decryption,omitempty"`

	// ServiceAccountName names a ServiceAccount in this namespace, with whose rights the files are applied to the hub.
	// It is required in a management cluster.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// TakeOver lets the files have objects that `up` or another GitSync has applied, and makes those this GitSync's.
	// +optional
	TakeOver bool `json:"takeOver,omitempty"`

	// Webhook lets the Git server report a push, so that the commit does not wait for the next interval.
	// +optional
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Webhook says how a Git server proves that a request is its own.
type Webhook struct {
	// SecretRef names a Secret in this namespace whose key `token` holds the webhook's secret.
	// +required
	SecretRef fleetv1.LocalReference `json:"secretRef"`
}

// GitSyncStatus says which commit is applied, and what keeps a later one back.
type GitSyncStatus struct {
	meta.Status `json:",inline"`

	// Commit is the last commit whose objects have all been written.
	// +optional
	Commit string `json:"commit,omitempty"`

	// AppliedSpec is the spec with which that commit was applied, as hashes.
	// +optional
	AppliedSpec AppliedSpec `json:"appliedSpec,omitzero"`

	// Applying is set from before the first write of a commit until its last deletion has ended.
	// +optional
	Applying *Applying `json:"applying,omitempty"`

	// Pending is the commit that waits for an approval.
	// +optional
	Pending *PendingCommit `json:"pending,omitempty"`

	// Objects lists the objects on the hub that come from the repository.
	// +listType=atomic
	// +optional
	Objects []ObjectReference `json:"objects,omitempty"`

	// WebhookURL is where the hub takes the webhook's requests.
	// +optional
	WebhookURL string `json:"webhookURL,omitempty"`
}

// AppliedSpec identifies a spec.
type AppliedSpec struct {
	// Ref is a hash of url and ref. While it stays the same, each commit has to descend from the one before.
	// +optional
	Ref string `json:"ref,omitempty"`
	// All is a hash of the whole spec.
	// +optional
	All string `json:"all,omitempty"`
}

// Applying is a commit that is being applied.
type Applying struct {
	// Commit is the commit.
	Commit string `json:"commit"`
	// Approved holds the IDs of its approved deletions.
	// +listType=atomic
	// +optional
	Approved []string `json:"approved,omitempty"`
}

// PendingCommit is a commit of which nothing is applied until somebody approves it.
type PendingCommit struct {
	// Commit is the commit.
	Commit string `json:"commit"`
	// ID identifies what is to be approved. To approve it, put the ID in the annotation `slipway.dev/approve-deletion`.
	ID string `json:"id"`
	// ForcePushed is true if the commit does not descend from the applied one.
	// +optional
	ForcePushed bool `json:"forcePushed,omitempty"`
	// Deletions holds the first 200 lines of the list of what the commit deletes.
	// +listType=atomic
	// +optional
	Deletions []string `json:"deletions,omitempty"`
	// AddOns names the add-ons that lose objects.
	// +listType=atomic
	// +optional
	AddOns []string `json:"addOns,omitempty"`
	// Clusters names the clusters on which they do.
	// +listType=atomic
	// +optional
	Clusters []string `json:"clusters,omitempty"`
}

// ObjectReference names an object on the hub.
type ObjectReference struct {
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// GitSyncList is a list of GitSyncs.
//
// +kubebuilder:object:root=true
type GitSyncList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitSync `json:"items"`
}

const (
	// ConditionSynced is true while the latest commit is applied, whether or not its objects are healthy.
	ConditionSynced = "Synced"
	// ReasonApplying means that a commit is being written, or that its deletions are under way.
	ReasonApplying = "Applying"
)
