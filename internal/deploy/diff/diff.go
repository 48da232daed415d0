// Package diff works out what `up` would do, with the controllers' own code and with server-side dry runs.
// It writes nothing.
package diff

import (
	"context"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/billable"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
)

// Options describe the hub, and the flags of the `up` to predict.
type Options struct {
	// Hub has no client if there is no hub yet.
	Hub       apply.Hub
	HubID     string
	HubAccess *rest.Config
	// Reroute sends the requests for a spoke to its simulated cluster. It is nil for a real hub.
	Reroute remote.Route
	Prune   bool
	Policy  apply.Policy
	// NoKlusterlet, if set, is why the hub has no Klusterlet delivery.
	NoKlusterlet string
	// NoLoopback leaves sources on loopback addresses to the hub, whose loopback is another than the caller's.
	NoLoopback bool
	// Defaults are the add-ons that every fleet has. They are needed only if the hub is not read.
	Defaults addon.Definitions
	// Refresh fetches again the stored sources whose content may change.
	Refresh bool

	depth depth
	// onlyAddOn, if set, is the only add-on whose source is fetched.
	onlyAddOn string
	// storedOnly takes the Hubs' revisions as they are stored, whatever their sources have.
	storedOnly bool
}

// depth is how much of a change is worked out.
type depth int

const (
	// everything works out every change on every cluster, for `diff`.
	everything depth = iota
	// removals leaves out what would be created and updated on the clusters, and so needs no dry runs there, for `up`.
	removals
	// offline contacts no cluster and fetches no source, for `validate`.
	offline
)

// Make compares files with a hub and its clusters.
func Make(ctx context.Context, set manifest.Set, options Options) (Report, error) {
	writes, toPrune, err := options.plan(ctx, set)
	if err != nil {
		return Report{}, err
	}
	options.Refresh = true
	return compareFleets(ctx, set, writes, toPrune, options)
}

// Removals is a faster Make for `up`, which has planned the hub's objects already, and needs only the refusals and
// the deletions.
func Removals(
	ctx context.Context, set manifest.Set, writes apply.Plan, toPrune []apply.Deletion, options Options,
) (Report, error) {
	options.depth = removals
	return compareFleets(ctx, set, writes, toPrune, options)
}

// Validate returns the warnings and the refusals that can be found with no hub and no network. The refusals are
// document.Problems.
func Validate(ctx context.Context, set manifest.Set, input manifest.Input) (warnings []string, err error) {
	options := Options{Hub: apply.Hub{Gates: input.Gates}, Defaults: input.Defaults, depth: offline}
	report, err := compareFleets(ctx, set, apply.FirstPlan(set), nil, options)
	if err != nil {
		return nil, err
	}
	if len(report.Refusals) > 0 {
		return nil, report.Refusals
	}
	return report.Warnings, nil
}

func newReport(options Options) Report {
	return Report{
		Simulated: options.Reroute != nil,
		Deletions: []Deletion{},
		Hub:       []Change{},
		AddOns:    []Group{},
		Problems:  []Problem{},
	}
}

// compareFleets works out what the writes and deletions on the hub lead to on each cluster.
func compareFleets(
	ctx context.Context, set manifest.Set, writes apply.Plan, toPrune []apply.Deletion, options Options,
) (Report, error) {
	report := newReport(options)
	report.Billable = billable.Added(set, writes.Changes)
	pruned := report.addHubChanges(writes, toPrune)
	projection, err := options.Hub.Project(ctx, writes, pruned)
	if err != nil {
		return report, err
	}
	f, err := loadFleet(ctx, projection, newScope(set, pruned), options)
	if err != nil {
		return report, err
	}
	clusters, err := f.compareClusters(ctx)
	if err != nil {
		return report, err
	}

	report.addMembership(clusters, append(set.Refs(), pruned...))
	report.Problems = append(report.Problems, f.problems...)
	for _, cluster := range clusters {
		report.addCluster(cluster)
		if cluster.currentSpoke != cluster.spoke && f.scope.prunes(cluster.currentSpoke) {
			report.Affected.Renamed = append(report.Affected.Renamed, client.ObjectKeyFromObject(cluster.currentSpoke))
		}
	}
	report.Affected.Fleets = f.affectedFleets(clusters)
	report.Refusals = f.refusals(clusters)
	report.Warnings = f.warnings(clusters)
	for _, refusal := range report.Refusals {
		report.Problems = append(report.Problems, Problem{Message: refusal.String()})
	}
	report.finish()
	return report, ctx.Err()
}

// plan returns the objects that `up` would write to the hub, and those that it would prune.
func (o Options) plan(ctx context.Context, set manifest.Set) (apply.Plan, []apply.Deletion, error) {
	if o.Hub.Client == nil {
		return apply.FirstPlan(set), nil, nil
	}
	writes, err := o.Hub.Plan(ctx, set)
	if err != nil || !o.Prune {
		return writes, nil, err
	}

	candidates, err := o.Hub.PruneCandidates(ctx, set)
	if err != nil {
		return writes, nil, err
	}
	removal, err := o.Hub.PlanRemoval(ctx, candidates, o.Policy)
	if err != nil {
		return writes, nil, err
	}
	return writes, removal.List(), nil
}
