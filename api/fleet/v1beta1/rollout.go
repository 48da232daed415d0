package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rollout says how a new revision of an add-on reaches the clusters.
type Rollout struct {
	// Stages run one after the other. A cluster belongs to the first stage that selects it. Clusters that no stage
	// selects are updated last, all at once.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Stages []Stage `json:"stages,omitempty"`

	// Timeout is how long a cluster has to become healthy with the new revision. Defaults to 10m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`

	// OnFailure is Halt or Rollback. Halt, the default, leaves every cluster as it is. Rollback returns the clusters
	// that have the new revision to their last good revision.
	// +optional
	OnFailure FailurePolicy `json:"onFailure,omitempty"`
}

// Stage is a group of clusters in a rollout.
type Stage struct {
	// ClusterSelector selects the stage's clusters by their labels. If unset, the stage takes all clusters that no
	// earlier stage has.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// MaxConcurrent is how many of the stage's clusters may have the new revision and not yet be healthy. If unset,
	// there is no limit.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxConcurrent int32 `json:"maxConcurrent,omitempty"`

	// Soak is how long all of the stage's clusters must stay healthy before the rollout continues.
	// +optional
	Soak Duration `json:"soak,omitempty"`

	// Optional lets the rollout skip this stage if none of its clusters can run the revision. By default the rollout
	// waits.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// Approval is Automatic or Manual. With Manual, each revision waits for `slipway approve` before it enters the
	// stage. Defaults to Automatic.
	// +optional
	Approval StageApproval `json:"approval,omitempty"`

	// Windows are the times at which the stage's clusters may get a new revision. If there are none, any time is.
	// +optional
	Windows Windows `json:"windows,omitempty"`
}

// StageApproval says whether a stage waits for a person.
//
// +kubebuilder:validation:Enum=Automatic;Manual
type StageApproval string

// ApprovalManual makes a stage wait for a person.
const ApprovalManual StageApproval = "Manual"

// Windows are maintenance windows. A change may begin while any of them is open.
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=20
type Windows []Window

// Window is a maintenance window that opens on a schedule.
type Window struct {
	// Schedule says when the window opens, in cron's five fields, such as `0 22 * * 1-4`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	// +required
	Schedule string `json:"schedule"`

	// Duration is how long the window stays open, in elapsed time.
	// +required
	Duration Duration `json:"duration"`

	// TimeZone is the zone of the schedule, such as `Europe/Berlin`. Defaults to UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// Duration is a length of time with its units, such as 90s or 1h30m.
//
// +kubebuilder:validation:MaxLength=24
// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h))+$`
type Duration string

// FailurePolicy is what a rollout does when a cluster fails.
//
// +kubebuilder:validation:Enum=Halt;Rollback
type FailurePolicy string

// The failure policies.
const (
	Halt     FailurePolicy = "Halt"
	Rollback FailurePolicy = "Rollback"
)
