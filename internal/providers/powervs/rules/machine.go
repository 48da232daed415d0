package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const maxVMNameLength = 47

// VMName returns the name of the VM that a machine creates.
func VMName(machine string) string { return ibm.NameFor(machine, maxVMNameLength) }

// CheckMayCreateVM returns an error if a machine that has no VM must not create one.
func CheckMayCreateVM(providerID string, parentTerminating bool) error {
	if providerID != "" {
		return lifecycle.Stalled("Vanished",
			"the VM that spec.providerID names does not exist under this machine's name; delete its Machine")
	}
	if parentTerminating {
		return lifecycle.Waiting("Deleting", "no VM is made while its Machine or IBMPowerVSCluster is being deleted")
	}
	return nil
}

// ProviderID returns the provider id of a machine with a VM. One that is already given is kept, and has to name the VM.
func ProviderID(given string, vm *ibm.Resource) (string, error) {
	id := fmt.Sprintf("ibmpowervs://%s/%s/%s/%s", ibm.RegionOf(vm.Zone), vm.Zone, vm.Parent, vm.ID)
	if given != "" && !isProviderIDOf(given, vm) {
		return "", lifecycle.Stalled("Differs", "spec.providerID is not that of its VM, which is %s", id)
	}
	return cmp.Or(given, id), nil
}

func isProviderIDOf(providerID string, vm *ibm.Resource) bool {
	return strings.HasSuffix(providerID, "/"+vm.ID)
}

// defaultSystemTypes are in order of preference. No type is available in every zone.
// Many zones still list s922, and refuse new VMs on it.
var defaultSystemTypes = []string{"s1022", "s1122", "s922"}

// ChooseSystemType returns the wanted system type, or a default if that is "", provided that the zone offers it.
// A zone that lists no types is taken to offer any.
func ChooseSystemType(wanted, zone string, offered []string) (string, error) {
	choices := defaultSystemTypes
	if wanted != "" {
		choices = []string{wanted}
	}
	for _, choice := range choices {
		if len(offered) == 0 || slices.Contains(offered, choice) {
			return choice, nil
		}
	}
	return "", lifecycle.Stalled("UnknownSystemType", "the zone %s has no %s; set systemType to one of %s",
		zone, choices[0], strings.Join(offered, ", "))
}

// ListenerSelects reports whether a load balancer's listener sends traffic to a machine. A listener with no selector
// serves the control plane.
func ListenerSelects(listener powervsv1.Listener, machineLabels map[string]string, controlPlane bool) bool {
	selector, err := metav1.LabelSelectorAsSelector(&listener.Selector)
	if err != nil {
		return false
	}
	if selector.Empty() {
		return controlPlane
	}
	return selector.Matches(labels.Set(machineLabels))
}

// UnwantedMembers returns a machine's recorded load balancer members that are not among the wanted ones.
func UnwantedMembers(record *Record, wanted []Desired) []*Entry {
	var unwanted []*Entry
	for _, entry := range record.Entries {
		isWanted := slices.ContainsFunc(wanted, func(want Desired) bool {
			return want.Place == entry.Place && want.Name == entry.Name
		})
		if entry.Kind == ibm.Member && !isWanted {
			unwanted = append(unwanted, entry)
		}
	}
	return unwanted
}

// CheckMembersMayChange returns an error unless a load balancer accepts a change to its members.
func CheckMembersMayChange(balancer *ibm.Resource, machineTerminating bool) error {
	if balancer.Phase == ibm.Failed && machineTerminating {
		// Waiting would never end: the load balancer accepts no change, and is deleted only after the machines.
		return KeepError("its load balancer has failed")
	}
	return CheckReady(balancer)
}

// IsOnNetwork reports whether a VM is attached to a network.
func IsOnNetwork(vm ibm.Resource, network string) bool {
	return slices.ContainsFunc(vm.Interfaces, func(attached ibm.Interface) bool { return attached.Network == network })
}

// Machine is the name and the record of an IBMPowerVSMachine. A record that cannot be read is empty.
type Machine struct {
	Name   string
	Record Record
}

// VMsWithoutMachine returns the VMs that none of the machines stands for, except those that are being deleted.
func VMsWithoutMachine(all []ibm.Resource, machines []Machine) []ibm.Resource {
	type key struct{ workspace, name string }
	claimed := sets.New[key]()
	for _, machine := range machines {
		if entry := machine.Record.First(ibm.VM); entry != nil {
			claimed.Insert(key{workspace: entry.Parent, name: entry.Name})
		} else {
			// The machine may still find a VM by its name, in a workspace that is not known yet.
			claimed.Insert(key{name: VMName(machine.Name)})
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(vm ibm.Resource) bool {
		return vm.Phase == ibm.Deleting || claimed.HasAny(key{workspace: vm.Parent, name: vm.Name}, key{name: vm.Name})
	})
}

// Names returns the names of some resources.
func Names(resources []ibm.Resource) []string {
	var names []string
	for _, resource := range resources {
		names = append(names, resource.Name)
	}
	return names
}
