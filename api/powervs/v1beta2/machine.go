package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// IBMPowerVSMachine is a VM on IBM Power Virtual Server. The VM gets this object's name, with dots replaced by dashes.
// A name over 47 characters is shortened, and ends in a hash.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1beta2"
// +kubebuilder:resource:categories=cluster-api;slipway
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.instanceState`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.addresses[?(@.type=="InternalIP")].address`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstance) ? has(oldSelf.spec.serviceInstance) && self.spec.serviceInstance == oldSelf.spec.serviceInstance : !has(oldSelf.spec.serviceInstance))",fieldPath=".spec.serviceInstance",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.image) ? has(oldSelf.spec.image) && self.spec.image == oldSelf.spec.image : !has(oldSelf.spec.image))",fieldPath=".spec.image",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.imageRef) ? has(oldSelf.spec.imageRef) && self.spec.imageRef == oldSelf.spec.imageRef : !has(oldSelf.spec.imageRef))",fieldPath=".spec.imageRef",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.network) ? has(oldSelf.spec.network) && self.spec.network == oldSelf.spec.network : !has(oldSelf.spec.network))",fieldPath=".spec.network",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.sshKey) ? has(oldSelf.spec.sshKey) && self.spec.sshKey == oldSelf.spec.sshKey : !has(oldSelf.spec.sshKey))",fieldPath=".spec.sshKey",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.systemType) ? has(oldSelf.spec.systemType) && self.spec.systemType == oldSelf.spec.systemType : !has(oldSelf.spec.systemType))",fieldPath=".spec.systemType",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processorType) ? has(oldSelf.spec.processorType) && self.spec.processorType == oldSelf.spec.processorType : !has(oldSelf.spec.processorType))",fieldPath=".spec.processorType",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.processors) ? has(oldSelf.spec.processors) && self.spec.processors == oldSelf.spec.processors : !has(oldSelf.spec.processors))",fieldPath=".spec.processors",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.memoryGiB) ? has(oldSelf.spec.memoryGiB) && self.spec.memoryGiB == oldSelf.spec.memoryGiB : !has(oldSelf.spec.memoryGiB))",fieldPath=".spec.memoryGiB",message="cannot change once the VM exists; replace the machine"
// +kubebuilder:validation:XValidation:rule="!oldSelf.?status.?instanceID.hasValue() || (has(self.spec.serviceInstanceID) ? self.spec.serviceInstanceID : \"\") == (has(oldSelf.spec.serviceInstanceID) ? oldSelf.spec.serviceInstanceID : \"\")",fieldPath=".spec.serviceInstanceID",message="cannot change once the VM exists; replace the machine"
type IBMPowerVSMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec IBMPowerVSMachineSpec `json:"spec"`
	// Status is the last observed state.
	// +optional
	Status IBMPowerVSMachineStatus `json:"status,omitzero"`
}

// IBMPowerVSMachineList is a list of IBMPowerVSMachine objects.
//
// +kubebuilder:object:root=true
type IBMPowerVSMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IBMPowerVSMachine `json:"items"`
}

// IBMPowerVSMachineSpec describes a VM. It cannot change once the VM exists.
//
// +kubebuilder:validation:XValidation:rule="!has(self.serviceInstanceID) || self.serviceInstanceID == \"\" || !has(self.serviceInstance) || !has(self.serviceInstance.name) && !has(self.serviceInstance.regex) && (!has(self.serviceInstance.id) || self.serviceInstance.id == self.serviceInstanceID)",fieldPath=".serviceInstanceID",message="give either this or serviceInstance"
// +kubebuilder:validation:XValidation:rule="has(self.imageRef) != (has(self.image) && (has(self.image.id) || has(self.image.name) || has(self.image.regex)))",fieldPath=".image",message="give either this or imageRef"
// +kubebuilder:validation:XValidation:rule="!has(self.processors) || self.?processorType.orValue(\"\") != 'Dedicated' || string(self.processors).matches('^[0-9]+([.]0+)?$')",fieldPath=".processors",message="must be a whole number for Dedicated"
type IBMPowerVSMachineSpec struct {
	Workspace `json:",inline"`

	// Image is an existing image in the workspace.
	// +optional
	Image Reference `json:"image,omitzero"`

	// ImageRef names an IBMPowerVSImage. Use it in place of image.
	// +optional
	ImageRef *ImageReference `json:"imageRef,omitempty"`

	// Network is the network that the VM joins. Defaults to the cluster's network.
	// +optional
	Network Reference `json:"network,omitzero"`

	// SSHKey names an SSH key in the account.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	SSHKey string `json:"sshKey,omitempty"`

	// SystemType is a type of host that the zone offers. Defaults to the first of s1022, s1122 and s922 that the zone
	// offers.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^([a-z][0-9]+)?$`
	// +optional
	SystemType string `json:"systemType,omitempty"`

	// ProcessorType says how cores are shared. Defaults to Shared.
	// +kubebuilder:validation:Enum=Dedicated;Shared;Capped;""
	// +optional
	ProcessorType string `json:"processorType,omitempty"`

	// Processors is the number of cores. Put a fraction in quotes. Defaults to "0.25", or to 1 for Dedicated.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 : self.matches('^[0-9]{1,3}([.][0-9]{1,4})?$') && double(self) >= 0.25",message="must be a number of at least 0.25"
	// +optional
	Processors *intstr.IntOrString `json:"processors,omitempty"`

	// MemoryGiB is the VM's memory in GiB. Defaults to 2.
	// +kubebuilder:validation:Minimum=2
	// +optional
	MemoryGiB int32 `json:"memoryGiB,omitempty"`

	// ProviderID is set by Slipway, to `ibmpowervs://<region>/<zone>/<workspace>/<VM>`. A machine that has a provider
	// ID never gets a new VM.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	ProviderID string `json:"providerID,omitempty"`
}

// ImageReference names an IBMPowerVSImage in the same namespace.
type ImageReference struct {
	// Name is the IBMPowerVSImage's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// IBMPowerVSMachineStatus is the state of the VM.
type IBMPowerVSMachineStatus struct {
	CommonStatus `json:",inline"`

	// Initialization tells Cluster API whether the VM has been provisioned.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// InstanceID is the VM's ID.
	// +optional
	InstanceID string `json:"instanceID,omitempty"`

	// InstanceState is the VM's state, as IBM Cloud reports it.
	// +optional
	InstanceState string `json:"instanceState,omitempty"`

	// Health is the VM's health, as IBM Cloud reports it.
	// +optional
	Health string `json:"health,omitempty"`

	// Addresses lists the VM's name and its IP addresses, which are read from the VM or from its DHCP lease.
	// +listType=atomic
	// +optional
	Addresses []corev1.NodeAddress `json:"addresses,omitempty"`

	// Region is the workspace's region.
	// +optional
	Region string `json:"region,omitempty"`

	// Zone is the workspace's zone.
	// +optional
	Zone string `json:"zone,omitempty"`

	// Fault is the error that IBM Cloud reports for the VM.
	// +optional
	Fault string `json:"fault,omitempty"`

	// FailureReason is UpdateError while the VM is in an error state.
	// +optional
	FailureReason string `json:"failureReason,omitempty"`

	// FailureMessage explains failureReason.
	// +optional
	FailureMessage string `json:"failureMessage,omitempty"`
}
