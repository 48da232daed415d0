package applier

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// applyPlan is what it takes to get from the objects on the cluster to those of a revision.
type applyPlan struct {
	// entries are the inventory entries that the revision needs.
	entries inventory.Entries
	// changes are the objects to apply, in order.
	changes []change
	// crds has each kind whose CRD the revision includes. The value is true if that CRD is among the changes.
	crds map[schema.GroupKind]bool
	// served are the kinds that the cluster served when the plan was made.
	served servedKinds
	// autoscaled are the objects whose replicas are left to an autoscaler.
	autoscaled sets.Set[render.ID]
	// yielded are the changes whose replicas stay as they are until an autoscaler sets them.
	yielded sets.Set[render.ID]
	// helmRelease is the rendering's HelmRelease.
	helmRelease string
	// formerRelease is the Helm release that the add-on takes over, if Helm still has records of it.
	formerRelease helmRelease
	// leftovers are the objects of that release which the revision does not have.
	leftovers inventory.Entries
}

// only returns the plan with just some of its changes.
func (p applyPlan) only(keep func(change) bool) applyPlan {
	p.changes = filter(p.changes, keep)
	return p
}

// changesCRD reports whether the plan creates or updates the CRD of an object's kind.
func (p applyPlan) changesCRD(id render.ID) bool { return p.crds[id.GroupKind()] }

// change is an object to apply.
type change struct {
	render.Object
	// live is the object on the cluster, if exists is true.
	live   clustercache.Object
	exists bool
	// drifted means that this content was applied before, and that somebody has changed or deleted it since.
	drifted bool
	// takesOver means that the object is another tool's, and becomes the add-on's own.
	takesOver bool
}

func (c change) isTerminating() bool { return c.exists && c.live.Terminating }

// planner compares a rendering with the cluster. It writes nothing.
type planner struct {
	*target
	inventory *inventory.Inventory
}

// plan returns an error for whatever would stop a rendering from being applied, as far as that needs no dry run.
func (p planner) plan(ctx context.Context, rendered render.Result) (applyPlan, error) {
	changes, err := p.compare(ctx, rendered)
	if err != nil {
		return changes, err
	}
	if err := checkDuplicates(rendered, changes.entries); err != nil {
		return changes, err
	}
	changes.yielded, err = p.findYielded(ctx, changes.changes, rendered.Objects)
	if err != nil {
		return changes, err
	}
	if err := p.keepAdditions(ctx, changes); err != nil {
		return changes, err
	}

	changes, err = p.acceptIgnoredChanges(ctx, changes)
	if err != nil {
		return changes, err
	}
	return p.planTakeOver(ctx, rendered, changes)
}

func (p planner) compare(ctx context.Context, rendered render.Result) (applyPlan, error) {
	objects := withNamespace(rendered)
	var agentKinds sets.Set[schema.GroupKind]
	if p.assignment.Agent {
		role, kinds, err := p.agentRole(ctx, rendered.Objects)
		if err != nil {
			return applyPlan{}, err
		}
		objects = append(slices.Clip(objects), role)
		agentKinds = kinds
	}

	kinds := sets.New[schema.GroupVersionKind]()
	for _, object := range objects {
		kinds.Insert(object.GroupVersionKind())
	}
	served, err := watchKinds(ctx, p.cluster, kinds)
	if err != nil {
		return applyPlan{}, err
	}
	unlabeled, err := findUnlabeled(ctx, p.cluster, objects, served)
	if err != nil {
		return applyPlan{}, err
	}
	autoscaled, reclaimed, err := p.findAutoscaled(ctx, objects, unlabeled)
	if err != nil {
		return applyPlan{}, err
	}

	result := applyPlan{
		entries:     inventory.Entries{},
		crds:        map[schema.GroupKind]bool{},
		served:      served,
		autoscaled:  autoscaled,
		helmRelease: rendered.HelmRelease,
	}
	var refusals []error
	for _, object := range objects {
		byAgent := agentKinds.Has(object.ID.GroupKind()) && object.Hash != "" && object.ID != p.agentRoleID()
		entry, needed, err := p.planObject(object, byAgent, reclaimed.Has(object.ID), unlabeled)
		refusals = append(refusals, err)
		result.entries[object.ID] = entry
		if needed != nil {
			result.changes = append(result.changes, *needed)
		}
		if kind, _ := bundle.Defines(object.Unstructured); !kind.Empty() {
			result.crds[kind] = needed != nil
		}
	}
	addPrerequisites(result.entries, served, slices.Concat(objects, rendered.Hooks, rendered.ChartHooks))
	return result, lifecycle.WorstError(refusals...)
}

// planObject returns an object's new entry, and the change that the object needs, if any.
// reclaimed means that the object has to be applied even if it is intact.
func (p planner) planObject(
	object render.Object, byAgent, reclaimed bool, unlabeled map[render.ID]clustercache.Object,
) (inventory.Entry, *change, error) {
	old, wasListed := p.inventory.Entries[object.ID]
	old.ID = object.ID
	live, exists := p.cluster.Live.Get(object.ID)
	entry := nextEntry(old, object, live)
	entry.ByAgent = byAgent
	if object.Hash != "" && p.isIntact(entry) && !reclaimed {
		return entry, nil, nil
	}

	if !exists {
		live, exists = unlabeled[object.ID]
	}
	needed := &change{
		Object:  object,
		live:    live,
		exists:  exists,
		drifted: entry.FieldsHash != "" && (!exists || live.FieldsHash != entry.FieldsHash),
	}
	if exists && !live.Terminating {
		return p.planExisting(entry, old, needed)
	}

	entry.Adopted = false
	if !wasListed {
		entry.AddedAfter = p.rolloutMark()
	}
	return entry, needed, nil
}

// nextEntry returns the entry for a rendered object, with what still holds of its old entry.
func nextEntry(old inventory.Entry, object render.Object, live clustercache.Object) inventory.Entry {
	entry := inventory.Entry{
		ID:             object.ID,
		Version:        object.GroupVersionKind().Version,
		Hash:           object.Hash,
		Ignored:        object.Ignored,
		UID:            old.UID,
		Adopted:        old.Adopted,
		Generated:      old.Generated,
		AddedAfter:     old.AddedAfter,
		TakenOverAfter: old.TakenOverAfter,
		Additions:      old.Additions,
	}
	if old.Hash == object.Hash {
		entry.FieldsHash = old.FieldsHash
		entry.Expires = old.Expires || live.Health.Expires && live.UID == old.UID
	}
	return entry
}

// planExisting plans an object that exists, and may belong to somebody else.
func (p planner) planExisting(entry, old inventory.Entry, needed *change) (inventory.Entry, *change, error) {
	live := needed.live
	ours := p.isOurs(live, old)
	isNamespace := needed.ID.GroupKind() == render.NamespaceKind
	ofAnotherSpoke := !ours && live.Owner.HubID != ""
	if isNamespace && (needed.Hash == "" || ofAnotherSpoke) {
		// An existing namespace is used as it is, whoever owns it.
		entry = inventory.Entry{ID: needed.ID, Version: "v1", AddedAfter: old.AddedAfter}
		if p.cluster.Owns(live) {
			entry.UID = live.UID
		}
		return entry, nil, nil
	}

	needed.takesOver = p.needsTakeOver(live, old)
	entry.Adopted = (!ours || wasAdopted(live, old)) && !needed.takesOver
	if needed.takesOver && !ours {
		entry.TakenOverAfter = p.rolloutMark()
	}
	if ours || isNamespace {
		return entry, needed, nil
	}
	return entry, needed, p.checkAdoption(needed.ID, live, old)
}

// checkDuplicates refuses an object with a list that server-side apply cannot take, and that cannot be rewritten.
// The agent does not use server-side apply.
func checkDuplicates(rendered render.Result, entries inventory.Entries) error {
	for _, object := range slices.Concat(rendered.Objects, rendered.Hooks, rendered.ChartHooks) {
		if stageOf(object.ID) != render.Workloads || entries[object.ID].ByAgent {
			continue
		}
		if err := render.MergeDuplicates(object.DeepCopy()); err != nil {
			return lifecycle.Stalled("InvalidBundle", "%s: %v", object.ID, err)
		}
	}
	return nil
}

// withNamespace returns the rendered objects, preceded by the namespace that Slipway creates for them, if any.
func withNamespace(rendered render.Result) []render.Object {
	id := namespaceID(rendered.Create)
	included := slices.ContainsFunc(rendered.Objects, func(object render.Object) bool { return object.ID == id })
	if rendered.Create == "" || included {
		return rendered.Objects
	}
	namespace := render.Object{ID: id, Unstructured: inventory.Entry{ID: id, Version: "v1"}.Stub()}
	return append([]render.Object{namespace}, rendered.Objects...)
}

// addPrerequisites adds entries for the namespaces and CRDs that the objects need and do not include.
func addPrerequisites(entries inventory.Entries, served servedKinds, objects []render.Object) {
	add := func(id render.ID) {
		if !entries.Has(id) {
			entries[id] = inventory.Entry{ID: id, Version: "v1"}
		}
	}
	for _, object := range objects {
		if object.ID.Namespace != "" {
			add(namespaceID(object.ID.Namespace))
		}
		resource, isServed := served[object.ID.GroupKind()]
		if isServed && stageOf(object.ID) == render.CustomResources {
			name := resource.GroupResource().String()
			add(render.ID{Group: render.CRDKind.Group, Kind: render.CRDKind.Kind, Name: name})
		}
	}
}

func namespaceID(name string) render.ID {
	return render.ID{Kind: render.NamespaceKind.Kind, Name: name}
}

func stageOf(id render.ID) render.Stage { return render.StageOf(id.GroupKind()) }

// isContainer is true of a namespace and of a CRD, whose deletion deletes other objects.
func isContainer(id render.ID) bool { return stageOf(id) == render.Containers }
