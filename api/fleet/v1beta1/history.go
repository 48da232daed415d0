package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AddOnHistory records the revisions of the add-on with the same name, in the namespace of the add-on's Hub. Slipway
// creates it. `slipway rollback` writes its spec.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.revisions[-1:].number`
// +kubebuilder:printcolumn:name="Outcome",type=string,JSONPath=`.status.revisions[-1:].outcome`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AddOnHistory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the rollbacks that are in effect.
	// +optional
	Spec AddOnHistorySpec `json:"spec"`
	// Status lists the revisions.
	// +optional
	Status AddOnHistoryStatus `json:"status,omitzero"`
}

// AddOnHistorySpec holds the rollbacks that are in effect.
type AddOnHistorySpec struct {
	// Rollbacks hold clusters at earlier revisions. If several select a cluster, the last applies. Slipway removes them
	// when the add-on's definition changes.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Rollbacks []ManualRollback `json:"rollbacks,omitempty"`
}

// ManualRollback holds clusters at an earlier revision.
type ManualRollback struct {
	// Revision is the number of that revision.
	// +kubebuilder:validation:Minimum=1
	Revision int32 `json:"revision"`
	// ClusterSelector selects the clusters. If it is unset, all are held.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// From identifies the definition against which the rollback holds.
	From DefinitionHashes `json:"from"`
	// By says who asked for the rollback.
	// +optional
	By string `json:"by,omitempty"`
}

// DefinitionHashes identify the state of an add-on's definition. It has changed if both spec and content have.
type DefinitionHashes struct {
	// Fields is a hash of the add-on's fields.
	// +optional
	Fields string `json:"fields,omitempty"`
	// Spec is a hash of those and of the content of its source.
	Spec string `json:"spec"`
	// Content is a hash of the stored revisions and the overrides.
	Content string `json:"content"`
}

// AddOnHistoryStatus lists the revisions.
type AddOnHistoryStatus struct {
	// Revisions holds the last 10 revisions, the oldest first, and any that a rollback holds.
	// +listType=atomic
	// +optional
	Revisions []HistoryEntry `json:"revisions,omitempty"`
}

// RevisionOutcome says how a revision has ended.
type RevisionOutcome string

// The outcomes of a revision.
const (
	RevisionProgressing RevisionOutcome = "Progressing"
	RevisionSucceeded   RevisionOutcome = "Succeeded"
	RevisionFailed      RevisionOutcome = "Failed"
	RevisionRolledBack  RevisionOutcome = "RolledBack"
	// RevisionSuperseded means that the next revision began while this one was in progress.
	RevisionSuperseded RevisionOutcome = "Superseded"
)

// HistoryEntry is one change of an add-on on its clusters.
type HistoryEntry struct {
	RevisionSummary `json:",inline"`

	// Templates names the AddOnTemplates that the clusters had.
	// +listType=atomic
	// +optional
	Templates []string `json:"templates,omitempty"`
	// Snapshot is the digest of the record of what each cluster had. It is empty if that was too large to store.
	// +optional
	Snapshot string `json:"snapshot,omitempty"`
	// Definition identifies the definition from which the revision came.
	// +optional
	Definition DefinitionHashes `json:"definition,omitzero"`
	// Rollbacks is a hash of the rollbacks that were in effect.
	// +optional
	Rollbacks string `json:"rollbacks,omitempty"`
	// Generation is the generation that the FleetConfig or the Hub had.
	// +optional
	Generation int64 `json:"generation,omitempty"`
}

// RevisionSummary is the part of a history entry that is shown to users.
type RevisionSummary struct {
	// Number counts the add-on's revisions from 1.
	Number int32 `json:"number"`
	// Time is when the first cluster got the revision.
	Time metav1.Time `json:"time"`
	// By is the user or the commit's author, as they have stated it, or else the tool that made the change.
	// +optional
	By string `json:"by,omitempty"`
	// Commit is the commit that brought the revision.
	// +optional
	Commit string `json:"commit,omitempty"`
	// Versions lists the versions of the add-on, or of its chart, that the changed clusters got.
	// +listType=atomic
	// +optional
	Versions []string `json:"versions,omitempty"`
	// RollbackTo is the number of the revision that this one returns to.
	// +optional
	RollbackTo int32 `json:"rollbackTo,omitempty"`
	// ClusterCount is the number of clusters that the revision has changed.
	// +optional
	ClusterCount int32 `json:"clusterCount"`
	// Clusters names the first 20 of them.
	// +listType=atomic
	// +optional
	Clusters []string `json:"clusters,omitempty"`
	// Approvals lists who has approved which stage.
	// +listType=atomic
	// +optional
	Approvals []GivenApproval `json:"approvals,omitempty"`
	// Outcome is Progressing, Succeeded, Failed, RolledBack or Superseded.
	Outcome RevisionOutcome `json:"outcome"`
	// Message gives the cause of a failure.
	// +optional
	Message string `json:"message,omitempty"`
}

// AddOnHistoryList is a list of AddOnHistories.
//
// +kubebuilder:object:root=true
type AddOnHistoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AddOnHistory `json:"items"`
}
