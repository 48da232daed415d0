package history

import (
	"fmt"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// DefinitionOf identifies the state of an add-on's definition in the Hub that has it.
//
// Neither hash alone could end a rollback. An edit that changes no content would bring the bad revision back, and so
// would a rotated Secret.
func DefinitionOf(hub *fleetv1.Hub, name string) fleetv1.DefinitionHashes {
	var fields, bundles, content []string
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for _, definition := range definitions {
		if definition.Name != name {
			continue
		}
		stored, _ := addon.Revision(hub.Status.AddOns, definition)
		// These say where and when the add-on goes, and not what it is.
		definition.ClusterSelector = nil
		definition.Rollout = nil
		fields = append(fields, objectmeta.Hash(definition))
		bundles = append(bundles, stored.Bundle)
		content = append(content, objectmeta.Hash(definition.Overrides), stored.Template)
	}
	return fleetv1.DefinitionHashes{
		Fields:  objectmeta.Hash(fields),
		Spec:    objectmeta.Hash(slices.Concat(fields, bundles)),
		Content: objectmeta.Hash(content),
	}
}

// InEffect returns the rollbacks of an add-on whose definition has not changed since. They come with the present
// hashes, which the controller stores, so that two harmless changes do not add up to one that ends them.
func InEffect(record *fleetv1.AddOnHistory, hub *fleetv1.Hub) []fleetv1.ManualRollback {
	if len(record.Spec.Rollbacks) == 0 {
		return nil
	}
	// Until the Hub has stored new content, it offers the revision that was rolled back.
	isOutdated := slices.ContainsFunc(hub.Status.AddOns, func(revision fleetv1.AddOnRevision) bool {
		return revision.Name == record.Name && revision.Outdated
	})
	isUnknown := isOutdated || len(hub.Status.AddOns) == 0 || hub.Status.ObservedGeneration != hub.Generation
	if isUnknown {
		return slices.Clone(record.Spec.Rollbacks)
	}

	var holding []fleetv1.ManualRollback
	now := DefinitionOf(hub, record.Name)
	for _, rollback := range record.Spec.Rollbacks {
		if rollback.From.Spec == now.Spec || rollback.From.Content == now.Content {
			rollback.From = now
			holding = append(holding, rollback)
		}
	}
	return holding
}

// Find returns the entry with a number.
func Find(record *fleetv1.AddOnHistory, number int32) (fleetv1.HistoryEntry, bool) {
	for _, entry := range record.Status.Revisions {
		if entry.Number == number {
			return entry, true
		}
	}
	return fleetv1.HistoryEntry{}, false
}

// Target returns the entry to roll back to. With no number, that is the last one that succeeded before the current
// one, or else the one to which the add-on is rolled back already, so that repeating a rollback goes no further back.
func Target(record *fleetv1.AddOnHistory, number int32) (fleetv1.HistoryEntry, error) {
	entries := record.Status.Revisions
	if number == 0 && len(entries) > 0 {
		number = defaultTarget(entries, len(record.Spec.Rollbacks) > 0)
	}

	entry, found := Find(record, number)
	switch {
	case number == 0:
		return entry, fmt.Errorf("add-on %s has no earlier revision that has succeeded; choose one with --to",
			record.Name)
	case !found:
		return entry, fmt.Errorf("add-on %s has no revision %d; `slipway history %[1]s` lists those that are kept",
			record.Name, number)
	case entry.Snapshot == "":
		return entry, fmt.Errorf("revision %d was not stored, since its clusters' values are over %d KiB compressed",
			number, maxSnapshotBytes>>10)
	}
	return entry, nil
}

func defaultTarget(entries []fleetv1.HistoryEntry, isRolledBack bool) int32 {
	current := entries[len(entries)-1]
	if isRolledBack && current.RollbackTo != 0 {
		return current.RollbackTo
	}
	for _, entry := range slices.Backward(entries[:len(entries)-1]) {
		if entry.Outcome == fleetv1.RevisionSucceeded {
			return entry.Number
		}
	}
	return 0
}
