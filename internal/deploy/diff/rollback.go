package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// RollbackPlan is what a change of an add-on's rollbacks would do.
type RollbackPlan struct {
	Report
	// Revisions holds, for each cluster that has the add-on, the revision at which it would be held, or zero.
	Revisions map[string]int32
}

// Rollback works out what would happen if an AddOnHistory of a Hub had some spec. It fetches no source.
func Rollback(
	ctx context.Context, hub client.ObjectKey, record *fleetv1.AddOnHistory, options Options,
) (RollbackPlan, error) {
	plan := RollbackPlan{Report: newReport(options), Revisions: map[string]int32{}}
	projection, err := options.Hub.Project(ctx, apply.Plan{}, nil)
	if err != nil {
		return plan, err
	}
	projection.SetHistory(record)

	options.onlyAddOn = record.Name
	options.storedOnly = true
	s := newScope(manifest.Set{}, nil)
	s.objects[manifest.RefAt(manifest.KindHub, hub)] = manifest.Object{}
	f, err := loadFleet(ctx, projection, s, options)
	if err != nil {
		return plan, err
	}
	clusters, err := f.compareClusters(ctx)
	if err != nil {
		return plan, err
	}

	for _, cluster := range clusters {
		if addOn, has := cluster.state.Find(record.Name); has {
			plan.Revisions[cluster.spoke.Name] = addOn.Rollback.Revision
			cluster.keepOnly(record.Name)
			plan.addCluster(cluster)
		}
	}
	plan.finish()
	return plan, ctx.Err()
}

// keepOnly drops what the diff of a cluster says about other add-ons.
func (v *clusterDiff) keepOnly(addOn string) {
	v.groups = slices.DeleteFunc(v.groups, func(group Group) bool { return group.Name != addOn })
	v.deletions = slices.DeleteFunc(v.deletions, func(deletion Deletion) bool { return deletion.AddOn != addOn })
	v.problems = slices.DeleteFunc(v.problems, func(p Problem) bool { return p.AddOn != "" && p.AddOn != addOn })
}

// heldByRollbacks names the add-ons that stay at earlier revisions, whatever the files say.
func heldByRollbacks(clusters []*clusterDiff) []string {
	held := map[string][]string{}
	for _, cluster := range clusters {
		for _, addOn := range cluster.state.AddOns {
			if cluster.affected && addOn.Rollback.Revision != 0 {
				subject := fmt.Sprintf("add-on %s is rolled back to revision %d", addOn.Name, addOn.Rollback.Revision)
				held[subject] = append(held[subject], cluster.spoke.Name)
			}
		}
	}

	var warnings []string
	for _, subject := range slices.Sorted(maps.Keys(held)) {
		warnings = append(warnings,
			subject+" on "+lifecycle.FirstFew(held[subject])+", and stays there until its definition changes")
	}
	return warnings
}
