package applier

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// continueInstallation takes the rendering of a first install. If that adopts what another tool has installed, it
// renders the chart again with the values that the chart generated then. For a Helm release, and under takeOver, it
// renders an upgrade, so that no install hook runs on live data.
func (t *target) continueInstallation(
	ctx context.Context, source release.Chart, install release.Rendering,
) (release.Rendering, error) {
	if !t.assignment.Adopt {
		return install, nil
	}
	existing, err := t.findInstalled(ctx, install.Objects)
	if err != nil || len(existing) == 0 {
		return install, err
	}

	source.Installed = &release.Installation{}
	var previous release.State
	switch {
	case hasObjectOf(existing, install.HelmRelease):
		helm, err := t.readHelmRelease(ctx, install.HelmRelease)
		if err != nil {
			return install, err
		}
		previous = release.State{Number: max(helm.lastNumber, 1), Upgrade: true}
		source.Installed.Unchanged = isSameRelease(helm.history.Last(), source)
		if source.Installed.Unchanged {
			previous.Number-- // A chart may put the number into its pods.
		}
	case t.assignment.TakeOver && isRunning(existing, install.Objects):
		previous = release.State{Number: 1, Upgrade: true}
	}
	return source.Render(ctx, previous.Next(install.Release.Key, t.clusterVersion), true)
}

// findInstalled returns those of some objects that exist. Namespaces and CRDs say nothing about an installation.
func (t *target) findInstalled(
	ctx context.Context, objects []render.Object,
) (map[render.ID]clustercache.Object, error) {
	var mu sync.Mutex
	existing := map[render.ID]clustercache.Object{}
	err := inParallel(objects, func(object render.Object) error {
		resource, err := t.cluster.Resource(ctx, object.GroupVersionKind())
		if errors.Is(err, remote.ErrNotServed) {
			return nil
		}
		if err != nil {
			return err
		}
		found, err := t.cluster.SharedLookup(ctx, resource, object.ID)

		mu.Lock()
		defer mu.Unlock()
		if live, exists := found[object.ID]; exists && !isContainer(object.ID) {
			existing[object.ID] = live
		}
		return err
	})
	return existing, err
}

// hasObjectOf reports whether a Helm release has any of some objects. Those that ask to be kept do not count, since
// they outlive `helm uninstall`.
func hasObjectOf(existing map[render.ID]clustercache.Object, helmRelease string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(existing)), func(live clustercache.Object) bool {
		return live.HelmRelease == helmRelease && !live.HelmKeeps
	})
}

// isRunning tells an installed chart from a few objects that were made in advance: one of its workloads exists, or it
// has none.
func isRunning(existing map[render.ID]clustercache.Object, objects []render.Object) bool {
	workloads := filter(objects, func(object render.Object) bool { return stageOf(object.ID) == render.Workloads })
	return len(workloads) == 0 || slices.ContainsFunc(workloads, func(object render.Object) bool {
		_, exists := existing[object.ID]
		return exists
	})
}

// isSameRelease reports whether Helm has deployed the same version of a chart, with the same values.
func isSameRelease(record helmrecord.Record, source release.Chart) bool {
	values, err := source.Values()
	sameValues := len(values)+len(record.Values) == 0 || objectmeta.Hash(values) == objectmeta.Hash(record.Values)
	sameVersion := chart.SameVersion(record.Chart.Metadata.Version, source.Content.ChartVersion)
	return err == nil && record.IsDeployed() && sameValues && sameVersion
}
