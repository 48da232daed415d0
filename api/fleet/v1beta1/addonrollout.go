package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AddOnRollout holds the state of the rollout of the add-on with the same name. Slipway creates one for each add-on
// that has a `rollout`. Only Slipway writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=slipway
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Stage",type=integer,JSONPath=`.status.stage`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.clusters`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AddOnRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is a copy of the add-on's `rollout`.
	// +optional
	Spec Rollout `json:"spec"`

	// Status reports the rollout's progress, and which clusters are next.
	// +optional
	Status AddOnRolloutStatus `json:"status,omitzero"`
}

// RolloutPhase is the phase of a rollout.
type RolloutPhase string

// The phases of a rollout.
const (
	RolloutProgressing RolloutPhase = "Progressing"
	RolloutComplete    RolloutPhase = "Complete"
	RolloutHalted      RolloutPhase = "Halted"
	RolloutRollingBack RolloutPhase = "RollingBack"
	RolloutRolledBack  RolloutPhase = "RolledBack"
)

// Failed reports whether the phase is one that follows a failure.
func (p RolloutPhase) Failed() bool {
	return p == RolloutHalted || p == RolloutRollingBack || p == RolloutRolledBack
}

// RolloutProgress is the part of a rollout's status that is shown to users.
type RolloutProgress struct {
	// Phase is Progressing, Complete, Halted, RollingBack or RolledBack.
	// +optional
	Phase RolloutPhase `json:"phase"`

	// Stage is the number of the stage in progress, counted from 1.
	// +optional
	Stage int `json:"stage,omitempty"`

	// Stages is the number of stages. It includes an extra last stage for the clusters that no stage selects.
	// +optional
	Stages int `json:"stages,omitempty"`

	// Updated is the number of clusters that have the desired revision.
	// +optional
	Updated int `json:"updated"`

	// Clusters is the number of clusters that get the add-on.
	// +optional
	Clusters int `json:"clusters"`

	// Skipped is the number of clusters that lack the desired revision and are paused, unreachable or not joined.
	// +optional
	Skipped int `json:"skipped,omitempty"`

	// Message says what the rollout is waiting for, which clusters it has skipped, or why it failed.
	// +optional
	Message string `json:"message,omitempty"`

	// PendingApproval is set while the stage in progress waits for an approval.
	// +optional
	PendingApproval *StageApprovalRequest `json:"pendingApproval,omitempty"`

	// NextWindow is set while the stage in progress waits for a maintenance window, and says when that opens.
	// +optional
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`

	// Approvals lists the approvals that the stages have for their current revisions.
	// +listType=atomic
	// +optional
	Approvals []GivenApproval `json:"approvals,omitempty"`
}

// StageApprovalRequest is the approval that one revision needs to enter one stage.
type StageApprovalRequest struct {
	// ID identifies the request. To approve it, set the Hub's annotation `approve.slipway.dev/<add-on>` to the ID,
	// a space and your name.
	ID string `json:"id"`
	// Stage is the number of the stage, counted from 1.
	Stage int `json:"stage"`
	// Revision is a hash of the stage's selector, and of the revisions and values that its clusters are to get.
	Revision string `json:"revision"`
}

// GivenApproval is a request that somebody has approved.
type GivenApproval struct {
	StageApprovalRequest `json:",inline"`
	// By is who has approved it, as they have stated it.
	// +optional
	By string `json:"by,omitempty"`
	// Time is when the rollout saw the approval.
	Time metav1.Time `json:"time"`
}

// AddOnRolloutStatus reports a rollout's progress, and which clusters are next.
type AddOnRolloutStatus struct {
	RolloutProgress `json:",inline"`

	// Passed is the number of stages that have passed.
	// +optional
	Passed int `json:"passed,omitempty"`

	// Admitted lists the clusters whose turn has come, and that have not been assigned their revision yet.
	// It holds up to 1,000 at a time.
	// +listType=atomic
	// +optional
	Admitted []Admission `json:"admitted,omitempty"`

	// Requested lists the approvals that have been asked for, and have neither been given nor lapsed.
	// +listType=atomic
	// +optional
	Requested []StageApprovalRequest `json:"requested,omitempty"`

	// WaitsWith is set while the rollout waits only for a person or a window. It is a hash of the add-on's revisions
	// and settings.
	// +optional
	WaitsWith string `json:"waitsWith,omitempty"`

	// HeldByRollback is true while the rollout waits because some clusters have been rolled back by hand.
	// +optional
	HeldByRollback bool `json:"heldByRollback,omitempty"`

	// Failure says why the rollout has stopped.
	// +optional
	Failure *RolloutFailure `json:"failure,omitempty"`

	// Retries counts how often the rollout has started again after a failure.
	// +optional
	Retries int `json:"retries,omitempty"`
}

// AdmissionAction is the step that a rollout allows a cluster to take.
type AdmissionAction string

// The actions of an admission.
const (
	// AdmitUpdate assigns the desired revision, and remembers the last good revision.
	AdmitUpdate AdmissionAction = "Update"
	// AdmitInstall assigns a revision that has passed an earlier rollout to a cluster that has no revision yet.
	AdmitInstall AdmissionAction = "Install"
	// AdmitRetry makes a cluster retry its assigned revision.
	AdmitRetry AdmissionAction = "Retry"
	// AdmitRollBack assigns the last good revision.
	AdmitRollBack AdmissionAction = "RollBack"
	// AdmitPromote records the assigned revision as the last good revision.
	AdmitPromote AdmissionAction = "Promote"
)

// Admission allows one cluster to take one step of a rollout.
type Admission struct {
	// Cluster is the spoke's name.
	Cluster string `json:"cluster"`

	// Action is Update, Install, Retry, RollBack or Promote.
	Action AdmissionAction `json:"action"`

	// Revision identifies the subject of the step. For Install it names an AddOnTemplate, and for Retry it is a
	// reconcile request. For any other action it is a hash of the cluster's revision and values.
	Revision string `json:"revision"`
}

// RolloutFailure says why a rollout has stopped. The failure stays in effect until one of its two hashes changes.
type RolloutFailure struct {
	// Cluster names the cluster on which the revision failed.
	Cluster string `json:"cluster"`

	// Cause says how the revision failed.
	Cause string `json:"cause"`

	// Basis is a hash of the add-on's revisions, its settings and the last retry.
	Basis string `json:"basis"`

	// Revision is a hash of the revision and the values that the failed cluster was to get.
	Revision string `json:"revision"`
}

// AddOnRolloutList is a list of AddOnRollouts.
//
// +kubebuilder:object:root=true
type AddOnRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AddOnRollout `json:"items"`
}
