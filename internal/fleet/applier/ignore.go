package applier

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
)

// send applies the object without changing its ignored fields, and then gives those up.
func (u update) send(ctx context.Context) (clustercache.Object, error) {
	if len(u.Ignored) == 0 {
		return u.cluster.Apply(ctx, u.resource, u.object)
	}

	var applied clustercache.Object
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		object, err := u.withIgnoredValues(ctx)
		if err != nil {
			return err
		}
		applied, err = u.cluster.Apply(ctx, u.resource, object)
		return err
	})
	if err != nil {
		return applied, err
	}

	u.live = applied
	edited, err := u.editOwners(ctx, func(owners *plan.FieldOwners, _ *unstructured.Unstructured) {
		owners.DisownIgnored(u.object, u.Ignored)
	})
	if edited != nil {
		return *edited, nil
	}
	return applied, err
}

// withIgnoredValues returns the object to send, with the live values of its ignored fields. The cluster refuses it if
// the live object changes in between.
func (u update) withIgnoredValues(ctx context.Context) (*unstructured.Unstructured, error) {
	if len(u.Ignored) == 0 || !u.exists {
		return u.object, nil
	}
	live, err := u.client().Get(ctx, u.ID.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}

	object := u.object.DeepCopy()
	plan.KeepIgnored(object, live, u.Ignored)
	object.SetResourceVersion(live.GetResourceVersion())
	return object, nil
}

// acceptIgnoredChanges finds the objects in which only an ignored field has changed. That looks like drift if the field
// is in a list that has a single owner. Such an object is applied again only to own the rest of that list.
func (p planner) acceptIgnoredChanges(ctx context.Context, changes applyPlan) (applyPlan, error) {
	var kept []change
	for _, c := range changes.changes {
		if !c.drifted || !c.exists || len(c.Ignored) == 0 {
			kept = append(kept, c)
			continue
		}

		unchanged, err := p.newUpdate(c, changes.served[c.ID.GroupKind()], changes).changesNothing(ctx)
		if err != nil {
			return changes, objectError(c.ID, err)
		}
		c.drifted = !unchanged
		// If two add-ons share the object, each would otherwise answer the other's apply with one of its own.
		if !unchanged || c.live.Owner.Name == p.addOn.Name {
			kept = append(kept, c)
		}
	}
	changes.changes = kept
	return changes, nil
}

// changesNothing reports whether the update would change only the owners of fields.
func (u update) changesNothing(ctx context.Context) (bool, error) {
	tried, refusal := u.dryRun(ctx)
	live, err := u.client().Get(ctx, u.ID.Name, metav1.GetOptions{})
	if err != nil || refusal != nil {
		return false, client.IgnoreNotFound(err) // The real apply reports the refusal.
	}

	for _, object := range []*unstructured.Unstructured{live, tried.after} {
		object.SetManagedFields(nil)
		object.SetResourceVersion("")
		delete(object.Object, "status")
	}
	return reflect.DeepEqual(live, tried.after), nil
}
