package fleetconfig

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// spokeCheck is the result of writing and assessing one Spoke, with what that result depends on.
type spokeCheck struct {
	outcome lifecycle.Outcome
	// failure is that of a rollout which has stopped because of another cluster.
	failure lifecycle.Outcome

	// inputVersion is empty if the result must not be used again.
	inputVersion string
	spokeVersion string
	labels       desired.Labels
}

// inputVersion changes with anything of a fleet and its Hubs that a spokeCheck depends on.
func inputVersion(fleet *fleetConfig, hub, defaults *fleetv1.Hub) string {
	requested := lifecycle.Requested(fleet, fleet.Status.Status)
	return fmt.Sprintln(fleet.Generation, fleet.Annotations, requested, hub.ResourceVersion, defaults.ResourceVersion)
}

// isCurrent reports whether a check would have the same result now. spoke is nil if it does not exist.
func (r *reconciler) isCurrent(ctx context.Context, check spokeCheck, version string, spoke *fleetv1.Spoke) bool {
	if spoke == nil || check.inputVersion != version || check.spokeVersion != spoke.ResourceVersion {
		return false
	}
	labels, err := r.loader.Labels(ctx, r.client, spoke)
	return err == nil && labels.Unknown == check.labels.Unknown && maps.Equal(labels.Values, check.labels.Values)
}

// checkedSpokes holds the last checks of each fleet, by the members' names.
type checkedSpokes struct{ byFleet sync.Map }

func (c *checkedSpokes) of(fleet types.UID) map[string]spokeCheck {
	stored, _ := c.byFleet.Load(fleet)
	checks, _ := stored.(map[string]spokeCheck)
	return checks
}

func (c *checkedSpokes) replace(fleet types.UID, checks map[string]spokeCheck) {
	if len(checks) == 0 {
		c.byFleet.Delete(fleet)
		return
	}
	c.byFleet.Store(fleet, checks)
}
