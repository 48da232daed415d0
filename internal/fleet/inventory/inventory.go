// Package inventory defines the record of what an add-on has put on a cluster, and how that record is stored:
// in a Secret on the cluster, and as a snapshot on the hub during a rollout.
package inventory

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// Inventory is all that is needed to upgrade or remove one add-on on one cluster. It is stored on that cluster,
// so that a new home with the same hub id finds it, and so that it is deleted with the cluster.
type Inventory struct {
	// Hub is the namespace and name of the Hub that installed the add-on.
	Hub      string `json:"hub"`
	Revision string `json:"revision"`
	// Complete means that all of Revision has been applied, and everything else pruned.
	Complete  bool   `json:"complete,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Template is the AddOnTemplate from which the agent applies the add-on, under Klusterlet delivery.
	Template string `json:"template,omitempty"`
	// Orphaned means that the add-on's objects stay, whatever happens to other add-ons.
	Orphaned bool `json:"released,omitempty"`
	// PreDeleteHooks are the pre-delete hooks that have not succeeded yet.
	PreDeleteHooks []*unstructured.Unstructured `json:"hooks,omitempty"`
	// PostDeleteHooks are a chart's post-delete hooks that have not succeeded yet.
	PostDeleteHooks []*unstructured.Unstructured `json:"lastHooks,omitempty"`
	Release         release.State                `json:"release,omitzero"`
	Entries         Entries                      `json:"entries"`
	// Policy is the add-on's own deletionPolicy, which is still needed after the add-on has left the Hub's spec.
	Policy fleetv1.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// Account is the ServiceAccount as which the add-on was applied, and as which it is removed.
	Account fleetv1.ServiceAccountName `json:"serviceAccountName,omitempty"`
	// Grant holds the approved deletions of a removal that is under way.
	Grant plan.Grant `json:"approved,omitzero"`
	// RepeatDryRun is true while the dry run of Revision has only passed on the assumption that its hooks or its own
	// admission rules will remove a refusal.
	RepeatDryRun bool `json:"repeatDryRun,omitempty"`
	// ReappliedUnder holds the reconcile requests of the add-on and of its Spoke from when another tool was found
	// to have applied its objects again. Only a further request takes them over again.
	ReappliedUnder []string `json:"reappliedUnder,omitempty"`
	// Uninstalling is true once the uninstall has begun to delete.
	Uninstalling bool `json:"uninstalling,omitempty"`

	// Writer is the ManagedClusterAddOn that wrote the inventory last. It is stored in WriterAnnotation.
	Writer types.UID `json:"-"`
}

// New returns the inventory of an add-on that has not been installed.
func New() *Inventory {
	return &Inventory{Entries: Entries{}}
}

// Clone returns a copy with its own Entries. The slices are shared, and must not be changed in place.
func (i *Inventory) Clone() *Inventory {
	clone := *i
	clone.Entries = maps.Clone(i.Entries)
	return &clone
}

// HandsOver reports whether any object is waiting for another add-on to take it over.
func (i *Inventory) HandsOver() bool {
	for _, entry := range i.Entries {
		if entry.HandOver != "" {
			return true
		}
	}
	return false
}

// IsAt reports whether the inventory lists exactly the objects of a revision, all of them applied.
func (i *Inventory) IsAt(revision string) bool {
	return i.Complete && i.Revision == revision && !i.HandsOver()
}

// IsGenerated reports whether an entry is a Secret whose content this release or an earlier one has generated.
func (i *Inventory) IsGenerated(entry Entry) bool {
	return entry.Generated || entry.GroupKind() == render.SecretKind && i.Release.Generates(entry.ID)
}

// DeleteHooks returns the hooks that an uninstall has yet to run, in order.
func (i *Inventory) DeleteHooks() []*unstructured.Unstructured {
	return slices.Concat(i.PreDeleteHooks, i.PostDeleteHooks)
}

// Intent is a revision that is about to be applied.
type Intent struct {
	Hub            string
	Revision       string
	Namespace      string
	ClusterVersion string
	Policy         fleetv1.DeletionPolicy
	Account        fleetv1.ServiceAccountName
	Release        release.State
	Entries        Entries
}

// Begin lists the objects that are about to be applied, beside those that have yet to be pruned.
func (i *Inventory) Begin(intent Intent) {
	maps.Copy(i.Entries, intent.Entries)
	if i.Revision != intent.Revision {
		i.Revision = intent.Revision
		i.Complete = false
	}
	if i.Release.Key != intent.Release.Key {
		// Only the old release knows which Secrets it has generated.
		for id, entry := range i.Entries {
			entry.Generated = i.IsGenerated(entry)
			i.Entries[id] = entry
		}
		i.Release = intent.Release
		i.Complete = false
	}
	if !slices.Equal(i.Release.MissingAPIs, intent.Release.MissingAPIs) {
		i.Release.MissingAPIs = intent.Release.MissingAPIs
		i.Release.Objects = intent.Release.Objects
		i.Release.Generated = intent.Release.Generated
		i.Complete = false
	}
	if i.Release.ClusterVersionChanged(intent.ClusterVersion) {
		i.Release.AppliedFor = intent.ClusterVersion
		i.Complete = false
	}
	if i.Grant.For != intent.Revision {
		i.Grant = plan.Grant{}
	}

	i.Hub = intent.Hub
	i.Namespace = intent.Namespace
	i.Policy = intent.Policy
	i.Account = intent.Account
	i.Orphaned = false
	i.Uninstalling = false
}

// Dropped returns the entries that a revision no longer has, given the entries that it needs and its rendering.
func (i *Inventory) Dropped(needed Entries, rendering release.Rendering) Entries {
	rendered := sets.New[string]()
	for _, object := range slices.Concat(rendering.Objects, rendering.Hooks, rendering.ChartHooks) {
		rendered.Insert(release.ObjectName(object.ID))
	}
	chartHooks := sets.New[render.ID]()
	for _, hook := range rendering.ChartHooks {
		chartHooks.Insert(hook.ID)
	}

	dropped := Entries{}
	for id, entry := range i.Entries {
		// In a repair, a chart may leave out an object because its lookup finds that the object exists.
		omitted := rendering.Release.Has(id) && !rendered.Has(release.ObjectName(id))
		// The add-on may rely on what hooks have created. Only Jobs and Pods that the chart has lost are dropped.
		keptHook := entry.IsHook() && (!id.Runs() || chartHooks.Has(id))
		if !needed.Has(id) && !omitted && !keptHook {
			dropped[id] = entry
		}
	}
	return dropped
}
