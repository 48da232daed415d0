package desired

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ClusterInputs is everything that decides which add-ons one cluster gets.
type ClusterInputs struct {
	// Hub includes the default add-ons and the stored revisions. See addon.WithDefaults.
	Hub   *fleetv1.Hub
	Spoke *fleetv1.Spoke
	// Labels holds the labels of the Cluster, or of the imported cluster.
	Labels Labels
	// Placed names the add-ons that a Placement has enabled on the cluster.
	Placed []string
	// Placeholders holds the {{NAME}} placeholders of each revision whose content is known, by template name.
	Placeholders map[string]sets.Set[string]
	// Rollbacks holds those that are in effect, by add-on.
	Rollbacks map[string][]Rollback
	Tenancy   tenancy.Policy
	// Only, if set, leaves all other add-ons out of the result.
	Only string
}

// Cluster is the desired state of one cluster. The zero Cluster has no add-ons, which suits a spoke that is leaving.
type Cluster struct {
	// AddOns holds the listed add-ons, then the selected ones, then the placed ones.
	AddOns []AddOn
	// HubAddOns holds the entries for hub add-ons, which Open Cluster Management delivers.
	HubAddOns []fleetv1.SpokeAddOn
	// Undecided names the add-ons whose selectors need unknown labels. They are neither installed nor removed.
	Undecided []string
	// Refusals lists every invalid field.
	Refusals []Refusal
	// Blocked is set if none of the cluster's add-ons may be changed or removed, and says why.
	Blocked error
	// Labels is what selectors are matched against: the cluster's labels, overridden by the Spoke's.
	Labels Labels

	hub *fleetv1.Hub
}

// AddOn is one add-on that a cluster gets.
type AddOn struct {
	Name       string
	Definition fleetv1.AddOn
	Entry      fleetv1.SpokeAddOn
	// Listed is true if the Spoke lists the add-on by name.
	Listed bool
	// Layers holds the overrides that match the cluster, in order, and then the entry.
	Layers []Layer
	// Overrides is a hash of the overrides and the labels that apply, or empty.
	Overrides  string
	Registries []fleetv1.RegistryMirror
	// Labels are the cluster's, for the variables that read them.
	Labels Labels

	// Revision is the latest stored revision, which may be outdated. It is zero until the Hub has stored one.
	Revision fleetv1.AddOnRevision
	// Assignment is complete except for the digest of the cluster's own values.
	Assignment addon.Assignment
	// Variables holds the cluster's own variables. If a name occurs twice, the first wins.
	Variables fleetv1.Variables
	// HubVariables come after Variables: those of the overrides, and those of the definition that read a label.
	HubVariables fleetv1.Variables
	// Namespace is the hub namespace of the Secrets and ConfigMaps that Variables and the entry refer to.
	Namespace string
	// HubNamespace is the hub namespace of those that HubVariables and the overrides refer to.
	HubNamespace string
	// HasRollout is true if a rollout decides when the cluster gets a revision.
	HasRollout bool
	// Rollback is set if Assignment is that of an earlier revision.
	Rollback Held
	// Variant is the Key of the variant that the cluster gets.
	Variant string
	// Blocked is set if the add-on must stay as it is, and says why.
	Blocked error
}

// Refusal is a field that has to be corrected.
type Refusal struct {
	// InHub is true if Field is in the Hub's spec, and false if it is in the Spoke's.
	InHub bool
	addon.FieldError
}

// ForCluster works out which add-ons one cluster gets. A missing input blocks what depends on it, and removes nothing.
func ForCluster(in ClusterInputs) Cluster {
	cluster := Cluster{Labels: in.Labels.withSpokeLabels(in.Spoke.Spec.Labels), hub: in.Hub}
	definitions := definitionsOf(in.Hub)
	spec := field.NewPath("spec")

	// An invalid Spoke blocks everything. Otherwise a misspelt name would uninstall the add-on that was meant.
	invalid := slices.Concat(
		in.Tenancy.CheckSpoke(in.Spoke),
		addon.CheckSpoke(in.Spoke.Spec.SpokeCluster, spec),
		addon.CheckSpokeSettings(in.Spoke.Spec, in.Hub.Status.Delivery, spec),
		addon.CheckClusterARN(in.Spoke.Spec.SpokeCluster, in.Hub.Spec.FleetSettings, spec),
		definitions.CheckEntries(in.Spoke.Spec.AddOns, in.Hub.Spec.HubAddOns, spec),
	)
	if len(invalid) > 0 {
		cluster.refuseInSpoke(invalid...)
		cluster.Blocked = invalid.Stall()
		return cluster
	}
	if len(definitions.CheckSelectorsAndDependencies(nil, spec)) > 0 {
		cluster.Blocked = lifecycle.Waiting("HubInvalid",
			"waiting for the spec of Hub %s to be corrected", addon.HubOf(in.Spoke))
		return cluster
	}

	entries, undecided := enabledEntries(definitions, in.Spoke, cluster.Labels)
	for _, name := range in.Placed {
		entries = append(entries, fleetv1.SpokeAddOn{Name: name})
	}
	cluster.Undecided = undecided

	for i, entry := range entries {
		if in.Only != "" && in.Only != addon.Name(entry) {
			continue
		}
		if addon.HubAddOns(in.Hub.Spec.HubAddOns).Provide(addon.Name(entry)) {
			cluster.HubAddOns = append(cluster.HubAddOns, entry)
			continue
		}
		addOn := newAddOn(in, entry, cluster.Labels)
		addOn.Listed = i < len(in.Spoke.Spec.AddOns)
		if addOn.Blocked == nil {
			addOn.Blocked = cluster.checkAddOn(in, addOn, i, entries)
		}
		addOn.holdBack(in.Spoke.Name, in.Rollbacks[addOn.Name])
		if _, err := in.Tenancy.User(in.Spoke, "", tenancy.Account(in.Hub, addOn.Name, "")); err != nil {
			cluster.refuseInHub(addon.FieldError{Field: "spec.serviceAccountName", Message: err.Error()})
			addOn.Blocked = lifecycle.Stalled(addon.ReasonInvalid, "%v", err)
		}
		cluster.AddOns = append(cluster.AddOns, addOn)
	}

	unused := unusedSpokeVariables(in)
	cluster.refuseInSpoke(unused...)
	cluster.Blocked = unused.Stall()
	return cluster
}

func newAddOn(in ClusterInputs, entry fleetv1.SpokeAddOn, known Labels) AddOn {
	definitions := definitionsOf(in.Hub)
	definition, _ := definitions.Find(addon.Name(entry), entry.Version)
	last, _ := definitions.Find(definition.Name, "")
	selected := selectLayers(definition, entry, in.Spoke, known)
	stored, _ := selected.variant.Revision(in.Hub.Status.AddOns)
	adopts := definition.Adopt || entry.Adopt || entry.Annotations[objectmeta.Adopt] == "true"
	takesOver := definition.TakeOver || entry.TakeOver

	addOn := AddOn{
		Name:         definition.Name,
		Definition:   definition,
		Entry:        entry,
		Layers:       selected.layers,
		Overrides:    selected.hash,
		Registries:   in.Spoke.Spec.Registries,
		Labels:       known,
		Revision:     stored,
		Variant:      selected.variant.Key,
		Variables:    slices.Concat(entry.Variables, in.Spoke.Spec.Variables),
		HubVariables: hubVariables(definition, selected.layers),
		Namespace:    in.Spoke.Namespace,
		HubNamespace: in.Hub.Namespace,
		HasRollout:   last.Rollout != nil,
		Assignment: addon.Assignment{
			Template:         stored.Template,
			InstallNamespace: cmp.Or(entry.InstallNamespace, definition.InstallNamespace),
			Registration:     addon.RegistrationOf(definition),
			Agent:            in.Hub.Status.Delivery == fleetv1.DeliveryKlusterlet,
			Adopt:            adopts || takesOver,
			TakeOver:         takesOver,
		},
	}
	if stored.Default {
		addOn.HubNamespace = addon.DefaultHub.Namespace
	}
	if selected.undecided {
		addOn.Blocked = ErrLabelsUnknown
	}
	return addOn
}

// checkAddOn returns the reason why the add-on of entries[index] is blocked, or nil. It records any refusals.
func (c *Cluster) checkAddOn(in ClusterInputs, addOn AddOn, index int, entries []fleetv1.SpokeAddOn) error {
	missing := definitionsOf(in.Hub).MissingDependency(addOn.Definition, entries, addon.HasPlacement)
	if slices.Contains(c.Undecided, missing) {
		return ErrLabelsUnknown
	}
	if missing != "" {
		explanation := addon.ExplainMissingDependency(missing)
		c.refuseInHub(addon.FieldError{
			Field:   definitionPath(in.Hub, addOn.Definition).String(),
			Message: fmt.Sprintf("on %s, add-on %s %s", in.Spoke.Name, addOn.Name, explanation),
		})
		return lifecycle.Stalled("MissingDependency", "%s", explanation)
	}

	base, _ := addon.Revision(in.Hub.Status.AddOns, addOn.Definition)
	if problem := manifestsProblem(in, addOn.Entry, base); problem != "" {
		refusal := addon.FieldErrors{{
			Field:   field.NewPath("spec", "addOns").Index(index).Child("manifests").String(),
			Message: problem,
		}}
		c.refuseInSpoke(refusal...)
		return refusal.Stall()
	}

	if addOn.Revision.Template == "" {
		return lifecycle.Waiting("NoRevision", "waiting for Hub %s to store it", in.Hub.Name)
	}

	return c.checkVariables(in, addOn, index)
}

// manifestsProblem says why an entry may not replace the manifests of a default add-on, or returns "".
func manifestsProblem(in ClusterInputs, entry fleetv1.SpokeAddOn, base fleetv1.AddOnRevision) string {
	isDefault := base.Default || addon.HubOf(in.Spoke) == addon.DefaultHub
	switch {
	case isDefault && entry.Manifests != "" && !in.Tenancy.MayReplaceManifests(in.Spoke, addon.DefaultHub.Namespace):
		return "cannot be given by a team for a default add-on; define an add-on of your own"
	case base.Default && addon.IsUploaded(entry):
		return "cannot be local for a default add-on; give the text or a URL, or define the add-on in the fleet"
	}
	return ""
}

func (c *Cluster) refuseInHub(errs ...addon.FieldError) {
	for _, err := range errs {
		c.Refusals = append(c.Refusals, Refusal{InHub: true, FieldError: err})
	}
}

func (c *Cluster) refuseInSpoke(errs ...addon.FieldError) {
	for _, err := range errs {
		c.Refusals = append(c.Refusals, Refusal{FieldError: err})
	}
}

// Find returns the named add-on, if the cluster gets it.
func (c Cluster) Find(name string) (AddOn, bool) {
	for _, addOn := range c.AddOns {
		if addOn.Name == name {
			return addOn, true
		}
	}
	return AddOn{}, false
}

// Removes reports whether it is certain that the cluster should not have an add-on.
func (c Cluster) Removes(name string) bool {
	_, wanted := c.Find(name)
	return c.Blocked == nil && !wanted && !slices.Contains(c.Undecided, name)
}

// Removal says how an add-on would be removed from the cluster, and whether the Hub still defines it.
func (c Cluster) Removal(name string) (addon.Removal, bool) {
	last, defined := definitionsOf(c.hub).Find(name, "")
	removal := addon.Removal{Policy: last.DeletionPolicy}
	if last.Rollout != nil {
		removal.Stage = new(StageOf(*last.Rollout, c.Labels.Values))
	}
	return removal, defined
}

// DeletionPolicy returns the effective policy of an add-on: its own, else the Hub's, else Confirm. Once the add-on's
// definition is gone, the policy that was last applied counts as its own. So a single edit cannot drop both an add-on
// and its protection.
func DeletionPolicy(hub *fleetv1.Hub, name string, lastApplied fleetv1.DeletionPolicy) fleetv1.DeletionPolicy {
	own := lastApplied
	if last, defined := definitionsOf(hub).Find(name, ""); defined {
		own = last.DeletionPolicy
	}
	return cmp.Or(own, hub.Spec.DeletionPolicy, fleetv1.DeletionConfirm)
}

func definitionsOf(hub *fleetv1.Hub) addon.Definitions {
	if hub == nil {
		return nil
	}
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	return definitions
}

// definitionPath returns the path of a definition in the Hub's spec.
func definitionPath(hub *fleetv1.Hub, definition fleetv1.AddOn) *field.Path {
	definitions, fieldName := addon.DefinedIn(hub.Spec.FleetSettings)
	index := 0
	for i, other := range definitions {
		if other.Name == definition.Name && addon.Version(other) == addon.Version(definition) {
			index = i
		}
	}
	return field.NewPath("spec", fieldName).Index(index)
}
