package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// ObjectState is the health of one object in a word.
type ObjectState string

// The states of an object.
const (
	ObjectHealthy     ObjectState = "Healthy"
	ObjectProgressing ObjectState = "Progressing"
	ObjectFailed      ObjectState = "Failed"
	ObjectMissing     ObjectState = "Missing"
)

// ObjectHealth is one of an add-on's objects.
type ObjectHealth struct {
	ID      render.ID
	State   ObjectState
	Message string
}

// Observe returns the objects in an add-on's inventory, without its hooks. It writes nothing.
func Observe(ctx context.Context, state remote.State, hubID, spoke, addOn string) ([]ObjectHealth, error) {
	wakeNobody := func(_, _ string) {}
	cluster, err := clustercache.NewRegistry(hubID, wakeNobody).Get(ctx, spoke, state.Session)
	if err != nil {
		return nil, err
	}
	if err := cluster.Inventories.CheckReadable(addOn); err != nil {
		return nil, err
	}
	entries := filter(cluster.Inventories.WorkingCopy(addOn).Entries.Sorted(), func(entry inventory.Entry) bool {
		return !entry.IsHook()
	})

	kinds := sets.New[schema.GroupVersionKind]()
	for _, entry := range entries {
		kinds.Insert(entry.GroupVersionKind())
	}
	if _, err := watchKinds(ctx, cluster, kinds); err != nil {
		return nil, err
	}

	var objects []ObjectHealth
	for _, entry := range entries {
		live, exists := cluster.Live.Get(entry.ID)
		object := ObjectHealth{ID: entry.ID, State: ObjectHealthy, Message: live.Health.Problem}
		switch {
		case !exists && (entry.Expires || !entry.IsApplied()):
			continue // It is a Job that has finished, or a namespace that the add-on only uses.
		case !exists:
			object.State = ObjectMissing
		case live.Health.Failed:
			object.State = ObjectFailed
		case live.Health.Problem != "":
			object.State = ObjectProgressing
		}
		objects = append(objects, object)
	}
	return objects, nil
}
