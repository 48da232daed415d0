package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// agentWriter applies a plan under Klusterlet delivery.
type agentWriter struct {
	*target
	inventory workingInventory
	writer    objectWriter
	agent     agent.Client
}

// apply returns nil once the agent has applied its part of a plan. Slipway applies the rest itself: before the agent
// what that needs, and after it the objects that it cannot be given.
func (w agentWriter) apply(ctx context.Context, changes applyPlan, template *addonv1alpha1.AddOnTemplate) error {
	direct := changes.only(func(c change) bool { return !changes.entries[c.ID].ByAgent })
	before := direct.only(func(c change) bool { return stageOf(c.ID) <= render.Identities })
	after := direct.only(func(c change) bool { return stageOf(c.ID) > render.Identities })

	if err := w.writer.apply(ctx, before); err != nil {
		return err
	}
	if err := w.agent.Publish(ctx, w.addOn, template); err != nil {
		return err
	}
	w.inventory.Template = template.Name

	if err := w.replaceImmutable(ctx, changes); err != nil {
		return err
	}
	missing := w.recordApplied(changes)
	if len(missing) > 0 {
		return w.agent.ExplainMissing(ctx, w.addOn, missing)
	}
	if err := w.writer.apply(ctx, after); err != nil {
		return err
	}

	dropped := filter(w.inventory.Entries.IDs(), func(id render.ID) bool {
		return w.inventory.Entries[id].ByAgent && !changes.entries.Has(id)
	})
	if err := w.agent.AwaitRelease(ctx, w.addOn, template, dropped); err != nil {
		return err
	}
	return w.agent.DeleteOldTemplates(ctx, w.addOn, template.Name)
}

// recordApplied records the objects that the agent has applied, and returns those that it has not.
func (w agentWriter) recordApplied(changes applyPlan) []render.ID {
	var missing []render.ID
	for _, c := range changes.changes {
		entry := changes.entries[c.ID]
		if !entry.ByAgent {
			continue
		}
		live, exists := w.cluster.Live.Get(c.ID)
		if !exists || live.Terminating || live.ContentHash != entry.Hash {
			missing = append(missing, c.ID)
			continue
		}
		entry.UID = live.UID
		w.inventory.Entries[c.ID] = entry
	}
	return missing
}

// agentTemplate returns the AddOnTemplate with those of the objects that the agent is to apply.
func agentTemplate(t *target, objects []render.Object, changes applyPlan) (*addonv1alpha1.AddOnTemplate, error) {
	var manifests []render.Object
	for _, object := range objects {
		// The agent would run a Job again that has finished and deleted itself.
		entry := changes.entries[object.ID]
		if !entry.ByAgent || entry.Expires {
			continue
		}
		live, exists := t.cluster.Live.Get(object.ID)
		object.Unstructured = t.objectToApply(change{Object: object, live: live, exists: exists}, changes)
		manifests = append(manifests, object)
	}
	return agent.Template(t.cluster.HubID, t.addOn, t.assignment, manifests)
}

// agentRole chooses the kinds that the agent is to apply, and returns them with the ClusterRole that allows it.
func (p planner) agentRole(
	ctx context.Context, objects []render.Object,
) (render.Object, sets.Set[schema.GroupKind], error) {
	plurals, err := p.resourceNames(ctx, objects)
	if err != nil {
		return render.Object{}, nil, err
	}
	kinds := agent.SupportedKinds(plurals)
	role, err := agent.Role(p.agentRoleID(), kinds)
	return role, kinds, err
}

// resourceNames returns the resource name of each kind among the objects, and of each kind that the agent still has
// from an earlier revision.
func (p planner) resourceNames(ctx context.Context, objects []render.Object) (map[schema.GroupKind]string, error) {
	fromCRDs := map[schema.GroupKind]string{}
	for _, object := range objects {
		kind, _ := bundle.Defines(object.Unstructured)
		fromCRDs[kind], _, _ = unstructured.NestedString(object.Object, "spec", "names", "plural")
	}

	plurals := map[schema.GroupKind]string{}
	for _, entry := range p.inventory.Entries {
		if entry.ByAgent {
			plurals[entry.GroupKind()] = agent.GuessPlural(entry.GroupKind())
		}
	}
	for _, object := range objects {
		kind := object.ID.GroupKind()
		if plural := fromCRDs[kind]; plural != "" {
			plurals[kind] = plural
			continue
		}
		resource, err := resourceOf(ctx, p.cluster, object, applyPlan{})
		if isWaiting(err) {
			continue // One of the add-on's controllers may define the kind, so the agent gets the rest first.
		}
		if err != nil {
			return nil, err
		}
		plurals[kind] = resource.Resource
	}
	return plurals, nil
}
