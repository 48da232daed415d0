package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/api/meta"
)

// Hub holds a fleet's add-on definitions. Its controller fetches and stores the content of each definition, so that
// Spokes can enable the add-on.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=slipway
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Delivery",type=string,JSONPath=`.status.delivery`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name may have at most 63 characters"
type Hub struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state of the hub.
	// +optional
	Spec HubSpec `json:"spec"`
	// Status lists the add-on revisions that Spokes can use.
	// +optional
	Status HubStatus `json:"status,omitzero"`
}

// HubSpec is the desired state of the hub.
//
// +kubebuilder:validation:XValidation:rule="(has(self.delivery) ? self.delivery == 'Klusterlet' : has(self.clusterManager)) || (!has(self.addOns) || self.addOns.all(a, !a.?hubRegistration.orValue(false))) && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, !a.?hubRegistration.orValue(false)))",message="an add-on's hubRegistration needs Klusterlet delivery"
// +kubebuilder:validation:XValidation:rule="(has(self.delivery) ? self.delivery == 'Klusterlet' : has(self.clusterManager)) || (!has(self.addOns) || self.addOns.all(a, a.?clusterRoleBinding.orValue(\"\") == \"\")) && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, a.?clusterRoleBinding.orValue(\"\") == \"\"))",message="an add-on's clusterRoleBinding needs Klusterlet delivery"
// +kubebuilder:validation:XValidation:rule="(has(self.delivery) ? self.delivery == 'Klusterlet' : has(self.clusterManager)) || (!has(self.addOns) || self.addOns.all(a, !has(a.placementRef))) && (!has(self.addOnConfigs) || self.addOnConfigs.all(a, !has(a.placementRef)))",message="an add-on's placementRef needs Klusterlet delivery"
type HubSpec struct {
	HubCluster    `json:",inline"`
	FleetSettings `json:",inline"`
}

// Delivery is the way in which add-ons reach spokes.
//
// +kubebuilder:validation:Enum=Direct;Klusterlet
type Delivery string

// The deliveries.
const (
	// DeliveryDirect has the hub apply add-ons to the spokes, with no agent there.
	DeliveryDirect Delivery = "Direct"
	// DeliveryKlusterlet has Open Cluster Management's agent on each spoke apply them.
	DeliveryKlusterlet Delivery = "Klusterlet"
)

// HubCluster describes the hub cluster.
//
// +kubebuilder:validation:XValidation:rule="(has(self.delivery) ? self.delivery == 'Klusterlet' : has(self.clusterManager)) || self.?apiServer.orValue(\"\") == \"\" && self.?ca.orValue(\"\") == \"\" && self.?createNamespace.orValue(true) == true && self.?clusterManager.?featureGates.orValue('AddonManagement=true') == 'AddonManagement=true' && self.?clusterManager.?purgeOperator.orValue(true) == true && self.?clusterManager.?resources.?qosClass.orValue('Default') == 'Default' && self.?clusterManager.?source.?bundleVersion.orValue('default') == 'default' && self.?clusterManager.?source.?registry.orValue('quay.io/open-cluster-management') == 'quay.io/open-cluster-management' && !self.?clusterManager.?resources.?limits.hasValue() && !self.?clusterManager.?resources.?requests.hasValue()",message="each of apiServer, ca, createNamespace and clusterManager needs Klusterlet delivery, unless it holds its default"
type HubCluster struct {
	// Delivery is how add-ons reach spokes. With Direct the hub applies them, and with Klusterlet an agent on each
	// spoke does. Defaults to Klusterlet if clusterManager is set, and otherwise to Direct. It cannot change while
	// there are spokes.
	// +optional
	Delivery Delivery `json:"delivery,omitempty"`

	// Kubeconfig accepts only `inCluster: true`, which is the default, because the hub is always the cluster that holds
	// this object.
	// +kubebuilder:validation:XValidation:rule="!has(self.secretReference)",fieldPath=".secretReference",message="a remote hub is not supported; apply this object to the hub itself"
	// +optional
	Kubeconfig *Kubeconfig `json:"kubeconfig,omitempty"`

	HubKlusterletSettings `json:",inline"`
}

// FleetSettings are the settings that a FleetConfig passes to its Hub.
//
// +kubebuilder:validation:XValidation:rule="!has(self.addOns) || !has(self.addOnConfigs)",fieldPath=".addOnConfigs",message="addOns and addOnConfigs are two spellings of one list; give only one"
type FleetSettings struct {
	// AddOns defines the add-ons that spokes can enable. If several entries have the same name, the last is the
	// default.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	// +optional
	AddOns []AddOn `json:"addOns,omitempty"`

	// AddOnConfigs is an older spelling of addOns. Setting both is refused.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	// +optional
	AddOnConfigs []AddOn `json:"addOnConfigs,omitempty"`

	// DeletionPolicy is the policy for add-ons that do not set their own. It applies when a change would uninstall an
	// add-on, or prune an object that holds data. Confirm, the default, waits for an approval. Delete goes ahead.
	// Orphan leaves the add-on or the object on the cluster.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// ServiceAccountName is who the add-ons act as on their clusters, unless they name an account of their own. If it
	// is unset, they have the rights of the cluster's kubeconfig.
	// +optional
	ServiceAccountName ServiceAccountName `json:"serviceAccountName,omitempty"`

	// Notifications are the receivers of messages about rollouts, approvals and health.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Notifications []Notification `json:"notifications,omitempty"`

	DeliverySettings `json:",inline"`

	// RegistrationAuth says how agents authenticate to the hub. It applies only to Klusterlet delivery.
	// +optional
	RegistrationAuth *RegistrationAuth `json:"registrationAuth,omitempty"`

	// HubAddOns are installed on the hub, and spokes can then enable them. They need Klusterlet delivery.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=2
	// +optional
	HubAddOns []HubAddOn `json:"hubAddOns,omitempty"`
}

// DeliverySettings tune the delivery of add-ons. A Spoke's settings override its Hub's.
type DeliverySettings struct {
	// Timeout is how many seconds one attempt to apply or remove an add-on on a cluster may take. After that, Slipway
	// starts another attempt. Unset or 0 means 300.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Timeout int32 `json:"timeout,omitempty"`

	// LogVerbosity, if above 0, makes the manager log each object that it applies to a spoke or deletes from one.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10
	// +optional
	LogVerbosity int32 `json:"logVerbosity,omitempty"`
}

// Phase is a one-word summary of an object's conditions.
type Phase string

// The phases of a FleetConfig, Hub or Spoke.
const (
	PhaseInitializing Phase = "Initializing"
	PhaseJoining      Phase = "Joining"
	PhaseRunning      Phase = "Running"
	PhaseUnhealthy    Phase = "Unhealthy"
	PhaseDeleting     Phase = "Deleting"
)

// HubStatus lists the add-on revisions that Spokes can use.
type HubStatus struct {
	meta.Status `json:",inline"`

	// Phase is Initializing, Running, Unhealthy or Deleting.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Delivery is the delivery in use.
	// +optional
	Delivery Delivery `json:"delivery,omitempty"`

	// AddOns holds the last good revision of each version of each add-on.
	// +listType=atomic
	// +optional
	AddOns []AddOnRevision `json:"addOns,omitempty"`
}

// HubList is a list of Hubs.
//
// +kubebuilder:object:root=true
type HubList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Hub `json:"items"`
}
