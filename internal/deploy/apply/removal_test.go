package apply

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestObjectsAreDeletedBeforeWhatTheyNeed(t *testing.T) {
	want := refsOf(
		"FleetConfig a/fleet",
		"Spoke a/one",
		"Spoke a/two",
		"Hub a/fleet",
		"Cluster a/prod",
		"MachinePool a/workers",
		"ROSAControlPlane a/prod",
		"Secret a/credentials",
		"Namespace a",
	)
	withDuplicates := slices.Concat(want, want)
	slices.Reverse(withDuplicates)
	assert.Equal(t, want, inDeletionOrder(withDuplicates))
}

func TestWhichObjectsAreDeletedAndAnnotatedNext(t *testing.T) {
	all := []string{
		"FleetConfig a/fleet", "Cluster a/prod", "HostedCluster a/dev", "ROSAControlPlane a/prod", "Secret a/key",
	}
	tests := map[string]struct {
		policy Policy
		// gone is how many of all the objects, from the first, have been deleted.
		gone               int
		deleted, annotated []string
	}{
		"a hosted cluster does not wait for its add-ons": {
			deleted:   []string{"FleetConfig a/fleet", "HostedCluster a/dev"},
			annotated: []string{"FleetConfig a/fleet", "HostedCluster a/dev"},
		},
		"an orphaned hosted cluster waits, and has no annotations meanwhile": {
			policy:    Policy{Orphan: true},
			deleted:   []string{"FleetConfig a/fleet"},
			annotated: []string{"FleetConfig a/fleet"},
		},
		"everything is annotated before a Cluster is deleted": {
			gone:      1,
			deleted:   []string{"Cluster a/prod", "HostedCluster a/dev"},
			annotated: all[1:],
		},
		"a Secret waits for the provider that needs it": {
			gone:      3,
			deleted:   []string{"ROSAControlPlane a/prod"},
			annotated: all[3:],
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			removal := &Removal{policy: test.policy}
			for _, name := range all {
				removal.objects = append(removal.objects, newItem(t, name, ""))
			}
			for _, object := range removal.objects[:test.gone] {
				object.live = nil
			}

			var deleted, annotated []string
			for _, object := range removal.objects {
				if object.live != nil && !removal.isQueued(object, removal.dueStage()) {
					deleted = append(deleted, object.String())
				}
				if removal.needsAnnotations(object, removal.dueStage()) {
					annotated = append(annotated, object.String())
				}
			}
			assert.Equal(t, test.deleted, deleted)
			assert.Equal(t, test.annotated, annotated)
		})
	}
}

func TestWhichObjectsInheritTheOrphanPolicy(t *testing.T) {
	tests := map[string]struct {
		child           string
		parentInRemoval bool
		orphaned        bool
	}{
		"a VM whose Cluster is deleted":   {child: "IBMPowerVSMachine a/vm", parentInRemoval: true, orphaned: true},
		"a VM whose Cluster stays":        {child: "IBMPowerVSMachine a/vm"},
		"a ROSA pool whose Cluster stays": {child: "ROSAMachinePool a/pool", orphaned: true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			parent := newItem(t, "Cluster a/prod", annotated(objectmeta.DeletionPolicy, objectmeta.Orphan))
			child := newItem(t, test.child, "")
			removal := &Removal{objects: []*removalItem{child}}
			if test.parentInRemoval {
				removal.objects = append(removal.objects, parent)
			}
			removal.inheritFrom(child, parent.live)
			assert.Equal(t, test.orphaned, Policy{}.orphans(child))
		})
	}
}

func TestWhatASpokeKeepsFromBeingDeleted(t *testing.T) {
	const spec = "spec: {hubRef: {namespace: central, name: hub}, clusterRef: {name: prod}}"
	staying := manifest.As[fleetv1.Spoke](newObject(t, "Spoke team/one", spec))
	leaving := manifest.As[fleetv1.Spoke](newObject(t, "Spoke team/one", spec+", "+terminating))

	needed := refsOf(
		"Hub central/hub", "Namespace central", "Secret team/prod-kubeconfig", "Namespace team", "Namespace one",
	)
	for _, ref := range needed {
		for want, spoke := range map[lifecycle.State]*fleetv1.Spoke{
			lifecycle.StateStalled: staying,
			lifecycle.StateWaiting: leaving,
		} {
			var inUse *lifecycle.Error
			require.ErrorAs(t, checkUnusedBySpokes(ref, []fleetv1.Spoke{*spoke}), &inUse, ref)
			assert.Equal(t, want, inUse.State, ref)
		}
	}
	for _, ref := range refsOf("Hub team/hub", "Secret central/prod-kubeconfig", "Namespace other") {
		assert.NoError(t, checkUnusedBySpokes(ref, []fleetv1.Spoke{*staying}), ref)
	}
}
