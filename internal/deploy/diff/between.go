package diff

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

// Comparison names two revisions of an add-on, and the cluster whose values they are rendered with.
type Comparison struct {
	From, To int32
	// Spoke is empty for the first cluster that the revision To has changed.
	Spoke string
	// ClusterName returns the name under which templates know a Spoke.
	ClusterName func(spoke string) string
}

// Between compares what a cluster had at two revisions. It renders the stored content as for a new cluster, and so
// needs no source and no cluster. The report has one group.
func Between(ctx context.Context, record *fleetv1.AddOnHistory, c Comparison, options Options) (Report, error) {
	library := revision.NewLibrary(options.Hub.Client, options.Hub.Client)
	var snapshots [2]history.Snapshot
	for i, number := range []int32{c.From, c.To} {
		var err error
		snapshots[i], err = storedSnapshot(ctx, library, record, number, options)
		if err != nil {
			return Report{}, err
		}
	}
	if c.Spoke == "" {
		c.Spoke = firstChanged(snapshots[0], snapshots[1])
	}

	var sides [2]applier.Wanted
	for i, snapshot := range snapshots {
		if slices.Contains(snapshot.Behind, c.Spoke) && !slices.Contains(snapshot.Changed, c.Spoke) {
			return Report{}, fmt.Errorf("revision %d has not reached %s", []int32{c.From, c.To}[i], c.Spoke)
		}
		var err error
		sides[i], err = wantedIn(ctx, library, snapshot, record.Name, c.Spoke)
		if err != nil {
			return Report{}, err
		}
	}
	if sides[0].Content.Bundle == nil && sides[1].Content.Bundle == nil {
		return Report{}, fmt.Errorf("%s had add-on %s at neither revision", c.Spoke, record.Name)
	}

	group, err := compareRendered(ctx, c.ClusterName(c.Spoke), sides[0], sides[1])
	if err != nil {
		return Report{}, err
	}
	group.Clusters = []string{c.Spoke}
	report := newReport(options)
	report.AddOns = []Group{group}
	report.finish()
	return report, nil
}

func storedSnapshot(
	ctx context.Context, library *revision.Library, record *fleetv1.AddOnHistory, number int32, options Options,
) (history.Snapshot, error) {
	entry, found := history.Find(record, number)
	if !found {
		return history.Snapshot{}, fmt.Errorf("the history of add-on %s has no revision %d", record.Name, number)
	}
	snapshot, err := library.Snapshots.Get(ctx, options.Hub.Client, record, number)
	if err == nil && (entry.Snapshot == "" || len(snapshot.Clusters) == 0) {
		err = fmt.Errorf("the hub has no record of the values that the clusters had at revision %d", number)
	}
	return snapshot, err
}

// firstChanged prefers a cluster that had the add-on at both revisions.
func firstChanged(from, to history.Snapshot) string {
	candidates := slices.Concat(to.Changed, from.Changed)
	for _, name := range candidates {
		before, hadIt := from.Clusters[name]
		after, hasIt := to.Clusters[name]
		if hadIt && hasIt && before != after {
			return name
		}
	}
	return append(candidates, "")[0]
}

// wantedIn returns an add-on as a cluster had it. It has no content if the cluster did not have it.
func wantedIn(
	ctx context.Context, library *revision.Library, snapshot history.Snapshot, addOn, spoke string,
) (applier.Wanted, error) {
	wanted := applier.Wanted{Name: addOn, Assignment: snapshot.Clusters[spoke]}
	if wanted.Assignment.Template == "" {
		return wanted, nil
	}
	choice := revision.Choice{Assignment: wanted.Assignment}
	if choice.Values != "" {
		if err := json.Unmarshal(snapshot.Values[choice.Values], &choice.Own); err != nil {
			return wanted, fmt.Errorf("the stored values of %s cannot be read", spoke)
		}
	}
	var err error
	wanted.Content, err = library.Chosen(ctx, choice)
	return wanted, err
}

func compareRendered(ctx context.Context, cluster string, before, after applier.Wanted) (Group, error) {
	masker := revision.Masker(before.Content.Values, after.Content.Values)
	// An upgrade keeps a chart's random values, so both sides draw the same.
	first := release.State{}.Next("new", "")
	var rendered [2][]render.Object
	for i, side := range []applier.Wanted{before, after} {
		if side.Content.Bundle == nil {
			continue
		}
		var err error
		rendered[i], err = side.RenderAs(ctx, cluster, first)
		if err != nil {
			return Group{}, fmt.Errorf("rendering a revision: %s", masker.Replace(err.Error()))
		}
	}

	group := Group{Name: after.Name, Version: versionChange(before.Content, after.Content), Changes: []Change{}}
	for _, step := range stepsBetween(rendered[0], rendered[1]) {
		change := describeStep(step, masker)
		if change.Action != plan.Update || len(change.Fields) > 0 {
			group.Changes = append(group.Changes, change)
		}
	}
	return group, nil
}

// stepsBetween returns the deletions, and then a step for each object that remains or is new.
func stepsBetween(before, after []render.Object) []applier.Step {
	old := map[render.ID]render.Object{}
	for _, object := range before {
		old[object.ID] = object
	}

	var written []applier.Step
	for _, object := range after {
		step := applier.Step{Action: plan.Create, ID: object.ID, After: object.Unstructured}
		if previous, existed := old[object.ID]; existed {
			step.Action = plan.Update
			step.Before = previous.Unstructured
		}
		delete(old, object.ID)
		written = append(written, step)
	}

	var deleted []applier.Step
	for _, object := range before {
		if _, dropped := old[object.ID]; dropped {
			deleted = append(deleted, applier.Step{Action: plan.Delete, ID: object.ID})
		}
	}
	return append(deleted, written...)
}
