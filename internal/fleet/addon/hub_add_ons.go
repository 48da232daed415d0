package addon

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// The hub add-ons.
const (
	ArgoCD          = "argocd"
	PolicyFramework = "governance-policy-framework"
)

// HubAddOnLabel holds the hub's ID, on the ManagedClusterAddOn of a hub add-on. That has no owner labels, because
// Open Cluster Management delivers it and Slipway does not.
const HubAddOnLabel = "slipway.dev/hub-add-on"

// AgentsOfHubAddOn maps each hub add-on to the names that it lets spokes enable. The first is its own.
var AgentsOfHubAddOn = map[string][]string{
	ArgoCD:          {ArgoCD},
	PolicyFramework: {PolicyFramework, "config-policy-controller"},
}

// HubAddOns are the hub add-ons of one fleet.
type HubAddOns []fleetv1.HubAddOn

// Provide reports whether a spoke's entry with this name is for one of the hub add-ons.
func (h HubAddOns) Provide(name string) bool {
	return slices.ContainsFunc(h, func(each fleetv1.HubAddOn) bool {
		return slices.Contains(AgentsOfHubAddOn[each.Name], name)
	})
}

func (h HubAddOns) check(definitions Definitions, delivery fleetv1.Delivery) FieldErrors {
	var errs FieldErrors
	path := field.NewPath("spec", "hubAddOns")
	if len(h) > 0 && delivery == fleetv1.DeliveryDirect {
		errs.add(path, needsKlusterlet)
	}
	for _, definition := range definitions {
		if h.Provide(definition.Name) {
			errs.add(path, fmt.Sprintf("provides %q, so no other add-on can have that name", definition.Name))
		}
	}
	return errs
}

// checkHubAddOnEntry refuses the fields that only Slipway's own delivery could honor.
func checkHubAddOnEntry(entry fleetv1.SpokeAddOn, path *field.Path) FieldErrors {
	entry.Name = ""
	entry.ConfigName = ""
	entry.InstallNamespace = ""
	entry.Labels = nil
	entry.Annotations = nil
	return RefuseKlusterletSettings(&entry, path, "has no effect on a hub add-on")
}
