package rules

import (
	"regexp"
	"strings"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const reasonOrphanedVMs = "OrphanedVMs"

// generatedSuffix is what Cluster API adds to a MachineDeployment's name: first for a MachineSet, then for a Machine.
var generatedSuffix = regexp.MustCompile(`^(-[bcdfghjklmnpqrstvwxz2456789]{5}){2}$`)

// Replica is a machine of a MachineDeployment. Replicas get random names, so those in a new home do not find their VMs
// by name. They reclaim the VMs of the earlier MachineDeployment instead of creating more.
type Replica struct {
	Tags ibm.OwnerTags
	// Adopts is true if the machine may take VMs of another hub or namespace.
	Adopts     bool
	ProviderID string
	// Deployment and Set are the names of its MachineDeployment and MachineSet.
	Deployment, Set string
	// DeploymentCreated is when the MachineDeployment was created.
	DeploymentCreated time.Time
	// HasBootstrapConfig is true if a bootstrap provider writes its user data, which then fits only one control plane.
	HasBootstrapConfig bool
}

// MayBeSibling reports whether a VM's name fits the MachineDeployment. That saves reading the tags of other VMs.
func (r Replica) MayBeSibling(vm ibm.Resource) bool {
	// A long name ends in a hash, which leaves this many characters as they were.
	const unhashedLength = 38
	prefix := strings.ReplaceAll(r.Deployment, ".", "-") + "-"
	return strings.HasPrefix(vm.Name, prefix[:min(len(prefix), unhashedLength)])
}

// Had reports whether a VM was this very machine's before: it has the machine's tags, or the machine was exported from
// another hub with the VM's provider id.
func (r Replica) Had(vm ibm.Resource, owner ibm.OwnerTags) bool {
	return owner == r.Tags || r.Adopts && isProviderIDOf(r.ProviderID, &vm)
}

// Inherits reports whether a VM was created for an earlier MachineDeployment of the same name, as in a lost home.
// A VM that was orphaned from the present MachineDeployment is meant to stay out of it.
func (r Replica) Inherits(vm ibm.Resource, owner ibm.OwnerTags) bool {
	suffix, ofDeployment := strings.CutPrefix(owner.Name, r.Deployment)
	if !ofDeployment || !generatedSuffix.MatchString(suffix) {
		return false
	}
	if !r.Adopts && (owner.HubID != r.Tags.HubID || owner.Namespace != r.Tags.Namespace) {
		return false
	}
	// An object's creation time is truncated to the second.
	return !strings.HasPrefix(owner.Name, r.Set+"-") && vm.Created.Before(r.DeploymentCreated.Add(time.Second))
}

// CheckMayReuse returns an error if inherited VMs are of no use to the replica, whatever their settings.
func (r Replica) CheckMayReuse(inherited []ibm.Resource) error {
	if r.HasBootstrapConfig {
		return lifecycle.Stalled(reasonOrphanedVMs, "an earlier MachineDeployment %s has left VMs that were set "+
			"up to join its control plane: %s; delete them in IBM Cloud, and new ones are built",
			r.Deployment, lifecycle.FirstFew(Names(inherited)))
	}
	return nil
}

// ChooseVM returns the first of one or more inherited VMs that has the wanted settings. If none has, it returns an
// error, since creating another VM would double the bill.
func (r Replica) ChooseVM(inherited []ibm.Resource, want ibm.VMSettings) (*ibm.Resource, error) {
	for _, vm := range inherited {
		if firstDifference(vm, want) == "" {
			return &vm, nil
		}
	}
	return nil, lifecycle.Stalled(reasonOrphanedVMs, "an earlier MachineDeployment %s has left VMs that differ in "+
		"their %s: %s; apply the template that they were built from, and then this one, or delete them in IBM Cloud",
		r.Deployment, firstDifference(inherited[0], want), lifecycle.FirstFew(Names(inherited)))
}

// firstDifference names a setting in which a VM differs from the wanted ones, or returns "".
func firstDifference(vm ibm.Resource, want ibm.VMSettings) string {
	have := vm.Settings
	switch {
	case have.Image != want.Image:
		return "image"
	case have.MemoryGiB != want.MemoryGiB:
		return "memory"
	case have.Processors != want.Processors || !strings.EqualFold(have.ProcessorType, want.ProcessorType):
		return "processors"
	case want.SystemType != "" && have.SystemType != want.SystemType:
		return "system type"
	case !IsOnNetwork(vm, want.Network):
		return "network"
	}
	return ""
}
