package spoke

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// targetCluster is the cluster on which add-ons are enabled.
type targetCluster struct {
	spoke     *fleetv1.Spoke
	state     inputs.Cluster
	reachable bool
	// installed holds the revision of each add-on in the cluster's inventory.
	installed map[string]string
}

// addOnJob is the input and the result of enabling one add-on on one cluster.
type addOnJob struct {
	targetCluster
	wanted desired.AddOn
	// current is nil if there is no ManagedClusterAddOn yet.
	current *addOn
	// waitsFor names a dependency that must get its new revision first.
	waitsFor string
	// longWait is the outcome of a dependency that waits for a person or a window, if any does.
	longWait lifecycle.Outcome
	// window says whether an add-on without a rollout has to wait for one.
	window window.Wait

	result addOnResult
	err    error
}

// isBehind reports whether the add-on lacks its wanted revision, which includes a failed write. It is false for nil,
// an add-on that the cluster should not have.
func (job *addOnJob) isBehind() bool { return job != nil && (job.result.behind || job.err != nil) }

// enableAll assigns each add-on after its dependencies, so that no add-on mistakes a dependency's old revision for
// the new one. Add-ons that do not depend on each other are assigned in parallel.
func (r *reconciler) enableAll(
	ctx context.Context, target targetCluster, existing map[string]*addOn,
) ([]addOnResult, error) {
	all := map[string]*addOnJob{}
	var names []string
	for _, wanted := range target.state.AddOns {
		all[wanted.Name] = &addOnJob{targetCluster: target, wanted: wanted, current: existing[wanted.Name]}
		names = append(names, wanted.Name)
	}

	dependencies := func(name string) []string { return all[name].wanted.Definition.DependsOn }
	for _, wave := range addon.Waves(names, dependencies) {
		for _, name := range wave {
			i := slices.IndexFunc(dependencies(name), func(other string) bool { return all[other].isBehind() })
			if i >= 0 {
				all[name].waitsFor = dependencies(name)[i]
			}
			for _, other := range dependencies(name) {
				if all[other] != nil && addon.IsLongWait(all[other].result.outcome.Reason) {
					all[name].longWait = all[other].result.outcome
				}
			}
		}

		var group sync.WaitGroup
		for _, name := range wave {
			job := all[name]
			group.Go(func() { job.result, job.err = r.enable(ctx, job) })
		}
		group.Wait()
	}

	var results []addOnResult
	var errs []error
	for _, name := range names {
		results = append(results, all[name].result)
		errs = append(errs, all[name].err)
	}
	return results, errors.Join(errs...)
}

// enable assigns one add-on. It returns a wait or a refusal as a result, not as an error, so that the others go on.
func (r *reconciler) enable(ctx context.Context, job *addOnJob) (addOnResult, error) {
	status := fleetv1.SpokeAddOnStatus{
		Name:         job.wanted.Name,
		Version:      r.versionOf(ctx, job.wanted.Revision.Template, writtenVersion(job.wanted)),
		Template:     job.wanted.Revision.Template,
		Overrides:    job.wanted.Overrides,
		RolledBackTo: job.wanted.Rollback.Revision,
	}
	if status.RolledBackTo != 0 {
		status.Version = r.versionOf(ctx, job.wanted.Assignment.Template, status.Version)
	}
	var result addOnResult
	var err error
	switch {
	case job.wanted.Blocked != nil:
		err = job.wanted.Blocked
	case job.current == nil && !job.reachable:
		// Create nothing yet, so that a spoke that is dropped before it was ever reached has no add-ons to wait for.
		err = lifecycle.Waiting(addon.ReasonUnreachable, "waiting for the cluster")
	case job.current != nil && !job.current.DeletionTimestamp.IsZero():
		err = lifecycle.Waiting("Cancelling", "its removal is being cancelled")
	default:
		result, err = r.assign(ctx, job, status)
	}

	if refusal, ok := errors.AsType[*lifecycle.Error](err); ok {
		result = newAddOnResult(status, job.current, refusal.Outcome)
		result.behind = true
		return result, nil
	}
	return result, err
}

// versionOf returns the version to show for a revision, or the fallback if that revision cannot be read.
func (r *reconciler) versionOf(ctx context.Context, template, fallback string) string {
	if template == "" || template == addon.InstalledTemplate {
		return fallback
	}
	version, _ := r.Loader.Library.Version(ctx, template) // Whatever needs the content reports the error.
	return cmp.Or(version, fallback)
}

// writtenVersion returns the version that the spec gives for an add-on, to show until its revision is stored.
func writtenVersion(wanted desired.AddOn) string {
	version := addon.DefaultVersion
	if helm := wanted.Definition.Helm; helm != nil {
		version = helm.Version
	}
	version = cmp.Or(wanted.Definition.Version, version)
	for _, layer := range wanted.Layers {
		version = cmp.Or(layer.Chart().Version, version)
	}
	return version
}
