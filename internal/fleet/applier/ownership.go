package applier

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/unstructuredmeta"
)

// isOurs goes by an object's owner labels, or by its UID if somebody has removed the labels. A name proves nothing.
func (t *target) isOurs(live clustercache.Object, entry inventory.Entry) bool {
	lostLabels := live.Owner.HubID == "" && entry.UID != "" && live.UID == entry.UID
	return t.cluster.Owns(live) || lostLabels
}

// wasAdopted goes by an object's annotation, or by the inventory if somebody has removed the annotation.
func wasAdopted(live clustercache.Object, entry inventory.Entry) bool {
	return live.Adopted || entry.Adopted && live.UID == entry.UID
}

// checkAdoption refuses an object that belongs to somebody else, unless the add-on may adopt it.
func (p planner) checkAdoption(id render.ID, live clustercache.Object, old inventory.Entry) error {
	owner := describeOwner(live, p.cluster.HubID)
	switch {
	case live.Owner.HubID != "" && live.UID == old.UID:
		// If adopt allowed taking the object back, two hubs would fight over it.
		return lifecycle.Stalled("TakenOver",
			"%s has been taken over by %s; disable the add-on here, which will leave it alone", id, owner).
			CheckAfter(stalledRecheck)
	case p.assignment.Adopt:
		return nil
	}
	return lifecycle.Stalled(addon.ReasonAlreadyExists,
		"%s already exists and belongs to %s; remove it, or set takeOver: true to make it the add-on's own, or "+
			"adopt: true to only update it", id, owner).
		CheckAfter(stalledRecheck)
}

func describeOwner(live clustercache.Object, ownHubID string) string {
	switch {
	case live.Owner.HubID == ownHubID:
		return fmt.Sprintf("add-on %s of spoke %s, which is the same cluster", live.Owner.Name, live.Owner.Namespace)
	case live.Owner.HubID != "":
		return "the Slipway hub with the id " + live.Owner.HubID
	case live.Installer != "":
		return live.Installer
	case live.LastEditor != "":
		return "somebody else (last written by " + live.LastEditor + ")"
	}
	return "somebody else"
}

// objectToApply returns the object to send for a change: the rendered content with the owner labels.
func (t *target) objectToApply(c change, changes applyPlan) *unstructured.Unstructured {
	object := c.DeepCopy()
	if !changes.entries[c.ID].ByAgent {
		_ = render.MergeDuplicates(object) // The planner has refused what cannot be merged.
	}
	owner := t.owner()
	if c.exists {
		// With the UID, the write fails if somebody has replaced the object since it was checked.
		object.SetUID(c.live.UID)
		// A shared object keeps one add-on's owner labels, or the add-ons would keep overwriting each other's.
		if t.cluster.Owns(c.live) && t.cluster.Claims.HasWithHash(c.live.Owner.Name, c.ID, c.Hash) {
			owner = c.live.Owner
		}
		if changes.autoscaled.Has(c.ID) {
			unstructured.RemoveNestedField(object.Object, "spec", "replicas")
		}
	}

	unstructuredmeta.AddLabels(object, owner.Labels())
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", clustercache.AdoptedAnnotation)
	if changes.entries[c.ID].Adopted {
		unstructuredmeta.AddAnnotations(object, map[string]string{clustercache.AdoptedAnnotation: "true"})
	}
	return object
}
