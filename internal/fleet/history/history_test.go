package history_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// fleet feeds each result back into the input, as the controller does.
type fleet struct {
	history.Input
	snapshots map[int32]history.Snapshot
}

func newFleet(clusters ...string) *fleet {
	f := &fleet{snapshots: map[int32]history.Snapshot{}}
	f.Now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range clusters {
		f.Clusters = append(f.Clusters, history.Cluster{Name: name, Health: lifecycle.Ready("")})
	}
	f.ship("v1")
	return f
}

func (f *fleet) step() {
	next := history.Next(f.Input)
	f.Entries = next.Entries
	f.Snapshot = next.Snapshot
	f.snapshots[f.Entries[len(f.Entries)-1].Number] = next.Snapshot
}

// edit changes the definition an hour later. No cluster has the change yet.
func (f *fleet) edit(template string) {
	f.Now = f.Now.Add(time.Hour)
	f.Generation++
	f.Definition.Content = template
	for i := range f.Clusters {
		f.Clusters[i].Behind = true
	}
}

func (f *fleet) assign(i int, template string) {
	f.Clusters[i].Assignment.Template = template
	f.Clusters[i].Behind = false
}

func (f *fleet) ship(template string) {
	f.edit(template)
	for i := range f.Clusters {
		f.assign(i, template)
	}
	f.step()
}

func (f *fleet) setValues(i int, digest string) {
	f.Clusters[i].Assignment.Values = digest
	f.Clusters[i].Values = []byte(`"` + digest + `"`)
	f.step()
}

func (f *fleet) String() string {
	var lines []string
	for _, entry := range f.Entries {
		lines = append(lines, fmt.Sprint(entry.Number, " ", entry.Outcome, " ", strings.Join(entry.Clusters, ",")))
	}
	return strings.Join(lines, "; ")
}

func TestNext(t *testing.T) {
	const first = "1 Succeeded a,b"
	for name, tc := range map[string]struct {
		then func(*fleet)
		want string
	}{
		"later ill health is not the revision's": {func(f *fleet) {
			f.Clusters[0].Health = lifecycle.Stalled("Rejected", "no").Outcome
		}, first},
		"a cluster that joins makes no revision": {func(f *fleet) {
			f.Now = f.Now.Add(time.Hour)
			f.Clusters = append(f.Clusters, history.Cluster{Name: "c", Assignment: addon.Assignment{Template: "v1"}})
		}, first},
		"a revision is in progress until the last cluster has it": {func(f *fleet) {
			f.edit("v2")
			f.assign(0, "v2")
		}, first + "; 2 Progressing a"},
		"a cluster that catches up is part of it": {func(f *fleet) {
			f.edit("v2")
			f.assign(0, "v2")
			f.step()
			f.Now = f.Now.Add(48 * time.Hour)
			f.Generation++
			f.assign(1, "v2")
		}, first + "; 2 Succeeded a,b"},
		"one edit of two clusters' values is one revision, and a later one is another": {func(f *fleet) {
			f.Now = f.Now.Add(time.Hour)
			f.setValues(0, "x")
			f.setValues(1, "y")
			f.Generation++
			f.setValues(1, "z")
		}, first + "; 2 Succeeded a,b; 3 Succeeded b"},
		"so is each spoke's own change of version": {func(f *fleet) {
			for i := range f.Clusters {
				f.Now = f.Now.Add(time.Hour)
				f.assign(i, "v2")
				f.step()
			}
		}, first + "; 2 Succeeded a; 3 Succeeded b"},
		"a stall is a failure": {func(f *fleet) {
			f.Clusters[1].Health = lifecycle.Stalled("Rejected", "no").Outcome
			f.ship("v2")
		}, first + "; 2 Failed a,b"},
		"so is staying unhealthy": {func(f *fleet) {
			f.Clusters[1].Health = lifecycle.Waiting(addon.ReasonUnhealthy, "no pod").Outcome
			f.ship("v2")
			f.ship("v3")
			f.Now = f.Now.Add(11 * time.Minute)
		}, first + "; 2 Superseded a,b; 3 Failed a,b"},
		"a rollout's own rollback is an outcome, and no revision": {func(f *fleet) {
			f.edit("v2")
			f.assign(0, "v2")
			f.Rollout.Phase = fleetv1.RolloutProgressing
			f.step()
			f.assign(0, "v1")
			f.Clusters[0].Reverted = true
			f.Rollout.Phase = fleetv1.RolloutRolledBack
		}, first + "; 2 RolledBack a"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet("a", "b")
			tc.then(f)
			f.step()
			require.Equal(t, tc.want, f.String())
		})
	}
}

func TestEachSnapshotHoldsWhatItsClustersHad(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := newFleet("a", "b", "c", "d")
		f.Rollbacks = []fleetv1.ManualRollback{{Revision: 1}}
		for round := 2; round <= 15; round++ {
			f.edit(fmt.Sprint("v", round))
			for _, i := range random.Perm(len(f.Clusters)) {
				f.Clusters[i].Assignment.Values = fmt.Sprint(round, i)
				f.Clusters[i].Values = []byte("{}")
				f.assign(i, f.Definition.Content)
				if random.IntN(2) == 0 {
					f.step()
				}
			}
			f.step()
			settled := f.Entries
			f.step()
			require.Equal(t, settled, f.Entries)
		}

		require.Len(t, f.Entries, history.Limit+1, "the revision that a rollback holds stays too")
		require.EqualValues(t, 1, f.Entries[0].Number)
		for _, entry := range f.Entries[1:] {
			require.Equal(t, []string{fmt.Sprint("v", entry.Number)}, entry.Templates, "seed %d", seed)
			require.Len(t, f.snapshots[entry.Number].Values, len(f.Clusters))
		}
	}
}

func TestARollbackHoldsUntilTheDefinitionChanges(t *testing.T) {
	newContent := func(hub *fleetv1.Hub) { hub.Status.AddOns[0].Template = "app-new" }
	for name, tc := range map[string]struct {
		change func(*fleetv1.Hub)
		holds  bool
	}{
		"another add-on changes": {func(hub *fleetv1.Hub) { hub.Spec.AddOns[1].Manifests = "new" }, true},
		"a Secret is rotated":    {newContent, true},
		"an edit leaves the content as it is": {
			func(hub *fleetv1.Hub) { hub.Spec.AddOns[0].DependsOn = []string{"other"} }, true,
		},
		"the new source cannot be read": {func(hub *fleetv1.Hub) {
			hub.Spec.AddOns[0].Manifests = "new"
			hub.Spec.AddOns[0].Overrides = []fleetv1.Override{{}}
			hub.Status.AddOns[0].Outdated = true
		}, true},
		"its fields change": {func(hub *fleetv1.Hub) {
			hub.Spec.AddOns[0].Manifests = "new"
			newContent(hub)
		}, false},
		"its repository has new content": {func(hub *fleetv1.Hub) {
			hub.Status.AddOns[0].Bundle = "new"
			newContent(hub)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			hub := &fleetv1.Hub{}
			hub.Spec.AddOns = []fleetv1.AddOn{{Name: "app"}, {Name: "other"}}
			hub.Status.AddOns = []fleetv1.AddOnRevision{
				{Name: "app", Version: addon.DefaultVersion, Template: "app-bad"},
			}
			record := &fleetv1.AddOnHistory{}
			record.Name = "app"
			record.Spec.Rollbacks = []fleetv1.ManualRollback{{Revision: 1, From: history.DefinitionOf(hub, "app")}}
			tc.change(hub)
			record.Spec.Rollbacks = history.InEffect(record, hub)
			require.Equal(t, tc.holds, len(record.Spec.Rollbacks) == 1)

			// Changes that are harmless one by one do not add up.
			hub.Status.AddOns[0].Template = "app-rotated"
			record.Spec.Rollbacks = history.InEffect(record, hub)
			hub.Spec.AddOns[0].DependsOn = []string{"third"}
			require.Equal(t, tc.holds, len(history.InEffect(record, hub)) == 1)
		})
	}
}

func TestTheDefaultTarget(t *testing.T) {
	record := &fleetv1.AddOnHistory{}
	add := func(outcome fleetv1.RevisionOutcome, rollbackTo int32) {
		number := int32(len(record.Status.Revisions) + 1)
		summary := fleetv1.RevisionSummary{Number: number, Outcome: outcome, RollbackTo: rollbackTo}
		record.Status.Revisions = append(record.Status.Revisions,
			fleetv1.HistoryEntry{RevisionSummary: summary, Snapshot: "a"})
	}
	requireTarget := func(want int32) {
		entry, err := history.Target(record, 0)
		require.NoError(t, err)
		require.Equal(t, want, entry.Number)
	}

	add(fleetv1.RevisionSucceeded, 0)
	_, err := history.Target(record, 0)
	require.ErrorContains(t, err, "no earlier revision")
	add(fleetv1.RevisionFailed, 0)
	add(fleetv1.RevisionSucceeded, 0)
	requireTarget(1)
	add(fleetv1.RevisionSucceeded, 1)
	record.Spec.Rollbacks = []fleetv1.ManualRollback{{Revision: 1}}
	requireTarget(1)
	_, err = history.Target(record, 9)
	require.ErrorContains(t, err, "has no revision 9")
}
