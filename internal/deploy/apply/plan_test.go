package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestWhatAPlanDoesWithAnObject(t *testing.T) {
	pendingApproval := terminating +
		", status: {conditions: [{type: Ready, status: 'False', reason: " + addon.ReasonPendingApproval + "}]}"
	type counts struct{ created, updated, waitedFor, cancelled int }
	tests := map[string]struct {
		object, live    string
		absent, differs bool
		want            counts
	}{
		"new":         {object: "Hub a/b", absent: true, want: counts{created: 1}},
		"unchanged":   {object: "Hub a/b"},
		"edited":      {object: "Hub a/b", differs: true, want: counts{updated: 1}},
		"terminating": {object: "Hub a/b", live: terminating, want: counts{waitedFor: 1}},
		"a terminating Secret is still updated": {
			object: "Secret a/b", live: terminating, differs: true, want: counts{updated: 1},
		},
		"a deletion that waits for approval is cancelled": {
			object: "Spoke a/b", live: pendingApproval, want: counts{created: 1, cancelled: 1},
		},
		"an interrupted removal is cancelled": {
			object: "Hub a/b", live: annotated(objectmeta.OneTime, objectmeta.ForceDelete), want: counts{cancelled: 1},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			run := &dryRun{Object: newFileObject(t, test.object, ""), differs: test.differs}
			if !test.absent {
				run.live = newObject(t, test.object, test.live)
			}
			var plan Plan
			plan.add(run)
			assert.Equal(t, test.want, counts{
				created:   len(plan.Created),
				updated:   len(plan.Updated),
				waitedFor: len(plan.Terminating),
				cancelled: len(plan.awaitingApproval) + len(plan.interruptedRemovals),
			})
			assert.Len(t, plan.Changes, test.want.created+test.want.updated+test.want.waitedFor)
		})
	}
}

func TestAFleetIsMarkedUnlessTheChangeIsOneWrite(t *testing.T) {
	dropped := []client.Object{&fleetv1.Spoke{}}
	tests := map[string]struct {
		writes      int
		affected    Affected
		policy      Policy
		interrupted bool
		marked      bool
	}{
		"one write":                 {writes: 1},
		"one write drops a spoke":   {writes: 1, affected: Affected{Dropped: dropped}},
		"two writes":                {writes: 2, marked: true},
		"one write and an approval": {writes: 1, affected: Affected{Approves: true}, marked: true},
		"one write and a rename":    {writes: 1, affected: Affected{Renamed: []client.ObjectKey{{}}}, marked: true},
		"after an interruption":     {interrupted: true, marked: true},
		"one write that orphans a spoke": {
			writes: 1, affected: Affected{Dropped: dropped}, policy: Policy{Orphan: true}, marked: true,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			test.affected.Fleets = []Fleet{{Ref: refOf("FleetConfig a/fleet"), Interrupted: test.interrupted}}
			marked := fleetsToMark(Plan{Changes: make([]Change, test.writes)}, test.affected, test.policy)
			assert.Equal(t, test.marked, len(marked) == 1)
		})
	}
}
