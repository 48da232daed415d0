package applier

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// renderer renders an add-on's revision for its cluster.
type renderer struct {
	*target
	library *revision.Library
	// lastValues are the values of the last rendering, which errors may quote.
	lastValues revision.Values
}

// render returns the assigned revision, or the snapshot that a rollback restores.
func (r *renderer) render(ctx context.Context) (release.Rendering, error) {
	if r.snapshot != nil {
		return r.snapshot.Rendering(), nil
	}
	content, err := r.library.At(ctx, r.addOn, r.assignment)
	if err != nil {
		return release.Rendering{}, err
	}
	// A team may be able to write its ManagedClusterAddOns and its history, and so to name any template.
	if content.Hub.Namespace != addon.HubOf(r.spoke).Namespace && content.Hub != addon.DefaultHub {
		r.library.Forget(r.assignment.Template) // The add-on may just have moved.
		const message = "its revision is of another namespace's Hub"
		return release.Rendering{}, lifecycle.Stalled(addon.ReasonInvalid, message).
			CheckAfter(stalledRecheck)
	}
	return r.renderContent(ctx, content)
}

func (r *renderer) renderContent(ctx context.Context, content revision.Content) (release.Rendering, error) {
	// The run may be that of another add-on, with another account.
	ctx, err := r.AsAccount(ctx)
	if err != nil {
		return release.Rendering{}, err
	}

	r.lastValues = content.Values
	rendering, err := r.renderObjects(ctx, content)
	if err != nil {
		return rendering, err
	}

	rendering.Result, err = rendering.WithUpdateRules(content.Values.Ignore, content.Values.Recreate)
	if err != nil {
		return rendering, lifecycle.Stalled(addon.ReasonInvalid, "%v", err)
	}
	return rendering, nil
}

func (r *renderer) renderObjects(ctx context.Context, content revision.Content) (release.Rendering, error) {
	renderTarget := render.Target{
		Cluster:          r.clusterName,
		InstallNamespace: r.assignment.InstallNamespace,
		Variables:        content.Values.Texts(),
		Namespaced: func(kind schema.GroupVersionKind) (namespaced, served bool, err error) {
			resource, err := r.cluster.Resource(ctx, kind)
			if errors.Is(err, remote.ErrNotServed) {
				return false, false, nil
			}
			return resource.Namespaced, true, err
		},
	}
	if content.Chart {
		return r.renderChart(ctx, release.Chart{Name: r.addOn.Name, Content: content, Target: renderTarget})
	}
	return release.RenderManifests(content, renderTarget)
}

func (r *renderer) renderChart(ctx context.Context, source release.Chart) (release.Rendering, error) {
	values, err := source.Values()
	if err != nil {
		return release.Rendering{}, err
	}
	stored := r.storedInventory().Release
	key := releaseKey(source, values, stored.ClusterVersion)
	if key != stored.Key {
		key = releaseKey(source, values, r.clusterVersion)
	}
	if cached, ok := r.cluster.Renderings.Get(r.addOn.Name, key, r.clusterVersion); ok {
		return cached, nil
	}

	lookups := &chartLookups{cluster: r.cluster}
	source.Cluster, err = lookups.describeCluster(ctx, r.clusterVersion)
	if err != nil {
		return release.Rendering{}, err
	}
	rendering, err := r.renderRelease(ctx, source, stored, key)
	if lookups.firstError != nil {
		return release.Rendering{}, lookups.firstError // The cluster has failed, and not the chart.
	}
	if err != nil {
		return rendering, err
	}
	r.cluster.Renderings.Put(r.addOn.Name, r.clusterVersion, rendering)
	return rendering, nil
}

// releaseKey covers all that the objects depend on. What is not set adds nothing, so that stored keys still match.
func releaseKey(source release.Chart, values map[string]any, clusterVersion string) string {
	inputs := []any{source.Content.Bundle.Digest, values, source.Target.InstallNamespace, clusterVersion}
	settings := source.Content.Values
	if settings.ReleaseName != "" || len(settings.Patches)+len(settings.Registries) > 0 {
		inputs = append(inputs, settings.ReleaseName, settings.Patches, settings.Registries, patchVariables(source))
	}
	return objectmeta.Hash(inputs)
}

// patchVariables returns the text of each variable that the patches use.
func patchVariables(source release.Chart) map[string]string {
	texts := lifecycle.Merge(source.Target.Variables, map[string]string{"CLUSTER_NAME": source.Target.Cluster})
	used := addon.Layer{Patches: source.Content.Values.Patches}.Placeholders()
	maps.DeleteFunc(texts, func(name, _ string) bool { return !used.Has(name) })
	return texts
}

// renderRelease renders the release with a key.
// A renamed add-on continues its former release, so that its passwords stay.
func (r *renderer) renderRelease(
	ctx context.Context, source release.Chart, stored release.State, key string,
) (release.Rendering, error) {
	rendering, err := source.Render(ctx, stored.Next(key, r.clusterVersion), stored.Key != key)
	if err != nil || stored.Key != "" {
		return rendering, err
	}
	former, renamed := formerRelease(r.cluster.Inventories.All(), r.addOn.Name, rendering)
	if !renamed {
		return r.continueInstallation(ctx, source, rendering)
	}
	former.Key = ""
	return source.Render(ctx, former.Next(key, r.clusterVersion), true)
}

// formerRelease finds another add-on's release that has generated one of a new add-on's Secrets.
// That is the same chart under its former name.
func formerRelease(
	inventories map[string]*inventory.Inventory, name string, rendering release.Rendering,
) (release.State, bool) {
	for _, other := range slices.Sorted(maps.Keys(inventories)) {
		if other == name {
			continue
		}
		stored := inventories[other]
		for _, object := range slices.Concat(rendering.Objects, rendering.ChartHooks) {
			isSecret := object.ID.GroupKind() == render.SecretKind
			if isSecret && stored.Entries.Has(object.ID) && stored.Release.Generates(object.ID) {
				return stored.Release, true
			}
		}
	}
	return release.State{}, false
}
