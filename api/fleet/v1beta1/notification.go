package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Notification is a receiver of messages about a fleet.
type Notification struct {
	// Type is Webhook or Slack.
	// +required
	Type NotificationType `json:"type"`

	// SecretRef names a Secret in this object's namespace. Its key `url` holds the receiver's address. For a Webhook,
	// its key `signingKey` holds the Standard Webhooks secret. It may add `ca.crt` for a private CA.
	// +required
	SecretRef LocalReference `json:"secretRef"`

	// Events lists the events to send. If it is unset, all are sent.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +optional
	Events []EventType `json:"events,omitempty"`
}

// NotificationType is the form in which a receiver takes messages.
//
// +kubebuilder:validation:Enum=Webhook;Slack
type NotificationType string

// The types of receiver.
const (
	NotifyWebhook NotificationType = "Webhook"
	NotifySlack   NotificationType = "Slack"
)

// EventType is what a message is about.
//
// +kubebuilder:validation:Enum=RolloutStarted;RolloutSucceeded;RolloutFailed;RolledBack;ApprovalWanted;Unhealthy;Recovered
type EventType string

// The types of event.
const (
	EventRolloutStarted   EventType = "RolloutStarted"
	EventRolloutSucceeded EventType = "RolloutSucceeded"
	EventRolloutFailed    EventType = "RolloutFailed"
	EventRolledBack       EventType = "RolledBack"
	EventApprovalWanted   EventType = "ApprovalWanted"
	EventUnhealthy        EventType = "Unhealthy"
	EventRecovered        EventType = "Recovered"
)

// NotificationQueue records what has been reported about the Hub with the same name, and the messages that have not
// been delivered yet. Slipway creates one for each Hub that has `notifications`. Only Slipway writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
type NotificationQueue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is the queue.
	// +optional
	Status NotificationQueueStatus `json:"status,omitzero"`
}

// NotificationQueueStatus is what has been reported, and what is still to be sent.
type NotificationQueueStatus struct {
	// Reported is the state of the fleet as the messages so far have described it.
	// +optional
	Reported Reported `json:"reported,omitzero"`

	// Receivers has an entry for each receiver with messages to send, or with an error.
	// +listType=map
	// +listMapKey=name
	// +optional
	Receivers []ReceiverQueue `json:"receivers,omitempty"`
}

// Reported is the state of a fleet as the messages so far have described it.
type Reported struct {
	// Messages counts them.
	// +optional
	Messages int64 `json:"messages,omitempty"`
	// Revisions holds the last revision of each add-on, by the add-on's name.
	// +optional
	Revisions map[string]ReportedRevision `json:"revisions,omitempty"`
	// Approvals identifies the approvals that are wanted.
	// +listType=atomic
	// +optional
	Approvals []string `json:"approvals,omitempty"`
	// Unhealthy names the clusters, add-ons and GitSyncs that are unhealthy.
	// +listType=atomic
	// +optional
	Unhealthy []string `json:"unhealthy,omitempty"`
}

// ReportedRevision is a revision with its last reported outcome.
type ReportedRevision struct {
	// Number is the revision's number.
	Number int32 `json:"number"`
	// Outcome is the outcome.
	Outcome RevisionOutcome `json:"outcome"`
}

// ReceiverQueue holds the messages that one receiver has not got yet.
type ReceiverQueue struct {
	// Name is the receiver's type and the name of its Secret.
	Name string `json:"name"`
	// Messages holds up to 50 messages, the oldest first.
	// +listType=atomic
	// +optional
	Messages []Message `json:"messages,omitempty"`
	// Error says why the last attempt to send has failed.
	// +optional
	Error string `json:"error,omitempty"`
}

// Message is one event of a fleet.
type Message struct {
	// ID is the same for each attempt to send the message.
	ID string `json:"id"`
	// Type is the type of the event.
	Type EventType `json:"type"`
	// Time is when the message was queued.
	Time metav1.Time `json:"time"`
	// Text describes the event.
	Text string `json:"text"`
	// AddOn names the add-on, if the event is about one.
	// +optional
	AddOn string `json:"addOn,omitempty"`
	// Revision is the number of the add-on's revision, if the event is about one.
	// +optional
	Revision int32 `json:"revision,omitempty"`
	// Commit is the commit that brought that revision.
	// +optional
	Commit string `json:"commit,omitempty"`
}

// NotificationQueueList is a list of NotificationQueues.
//
// +kubebuilder:object:root=true
type NotificationQueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []NotificationQueue `json:"items"`
}
