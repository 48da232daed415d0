package applier

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Step is what would happen to one object.
type Step struct {
	Action plan.Action
	ID     render.ID
	// Before and After are nil where there is no object.
	Before, After *unstructured.Unstructured
	Note          string
	// Guarded is true of a deletion that destroys data or an address.
	Guarded bool
}

// AddOnPlan is what would happen to one add-on on one cluster.
type AddOnPlan struct {
	Steps []Step
	// Request holds the deletions that would wait for an approval.
	Request plan.Request
	// Orphaned is true of an add-on that is no longer wanted, and is left on the cluster.
	Orphaned bool
	// Unmatched names the items of ignore and recreate that select no object.
	Unmatched []string
	// Refusal, if set, is why the add-on would not be applied or removed.
	Refusal error
}

// Preview is one cluster, and all the add-ons that it is to have. Its methods write nothing.
type Preview struct {
	HubID   string
	Tenancy tenancy.Policy
	// Spoke is the cluster's Spoke as it will be, and Hub is that Spoke's Hub with the default add-ons.
	Spoke *fleetv1.Spoke
	Hub   *fleetv1.Hub
	// Current is the Spoke that has the cluster's add-ons now. It differs from Spoke only before a rename.
	Current *fleetv1.Spoke
	AddOns  []Wanted
	// Held names the add-ons that stay as they are for now, even if they are not wanted.
	Held []string
	// Orphans reports whether an add-on that is not wanted is orphaned, and not uninstalled.
	Orphans func(name string) bool
	// RemovalsOnly leaves out what would be created and updated, and so needs no dry runs.
	RemovalsOnly bool
}

// On returns a plan for each add-on. It plans as a Run does, and replaces the writes by dry runs.
func (p Preview) On(ctx context.Context, state remote.State) (map[string]*AddOnPlan, error) {
	wakeNobody := func(_, _ string) {}
	cluster, err := clustercache.NewRegistry(p.HubID, wakeNobody).Get(ctx, p.Current.Name, state.Session)
	if err != nil {
		return nil, err
	}
	inventories := cluster.Inventories.All()
	takesOver := slices.ContainsFunc(p.AddOns, func(wanted Wanted) bool { return wanted.Assignment.TakeOver })
	if p.RemovalsOnly && len(inventories) == 0 && !takesOver {
		return nil, nil
	}

	base := &target{
		cluster:             cluster,
		clusterName:         cmp.Or(addon.ClusterName(p.Spoke), cluster.Name),
		tenancy:             p.Tenancy,
		kubeconfigNamespace: state.KubeconfigNamespace,
		clusterVersion:      state.Version,
		runsPods:            state.RunsPods(),
		spoke:               p.Spoke,
		hub:                 p.Hub,
		hubName:             addon.HubOf(p.Current).String(),
		addOn:               &managedAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: p.Current.Name}},
	}
	wantedState := &desiredState{target: base, isOrphaned: p.Orphans}
	wantedState.setWanted(ctx, p.AddOns)

	plans := map[string]*AddOnPlan{}
	for _, wanted := range p.AddOns {
		plans[wanted.Name] = p.planWanted(ctx, wantedState, wanted)
	}
	for name, stored := range inventories {
		if plans[name] == nil && !slices.Contains(p.Held, name) && !stored.Orphaned && stored.Hub == base.hubName {
			plans[name] = planUnwanted(ctx, wantedState, name, stored)
		}
	}
	dropRepeatedRemovals(plans)
	return plans, nil
}

func (p Preview) planWanted(ctx context.Context, state *desiredState, wanted Wanted) *AddOnPlan {
	if wanted.Unknown != nil || wanted.Held {
		return &AddOnPlan{}
	}
	preview := newAddOnPreview(state, wanted.Name, wanted.Assignment)
	if wanted.RollsBack {
		wanted.Assignment.WriteTo(preview.addOn)
		addon.SetLastGood(preview.addOn, wanted.Assignment)
	}
	ctx, err := preview.AsAccount(ctx)
	if err != nil {
		return &AddOnPlan{Refusal: err}
	}
	preview.result.Refusal = preview.install(ctx, wanted.Content, p.RemovalsOnly)
	return preview.result
}

func planUnwanted(ctx context.Context, state *desiredState, name string, stored *inventory.Inventory) *AddOnPlan {
	if state.staysAnyway(name, stored) {
		return &AddOnPlan{Orphaned: true}
	}
	preview := newAddOnPreview(state, name, addon.Assignment{})
	ctx, err := preview.AsAccount(ctx)
	if err != nil {
		return &AddOnPlan{Refusal: err}
	}
	preview.result.Refusal = preview.uninstall(ctx)
	return preview.result
}

// dropRepeatedRemovals lists an object that several add-ons remove together only under the first of them.
func dropRepeatedRemovals(plans map[string]*AddOnPlan) {
	listed := sets.New[render.ID]()
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		plans[name].Steps = slices.DeleteFunc(plans[name].Steps, func(step Step) bool {
			if step.Action != plan.Delete && step.Action != plan.Keep && step.Action != plan.Release {
				return false
			}
			repeated := listed.Has(step.ID)
			listed.Insert(step.ID)
			return repeated
		})
	}
}

// OnNewCluster is On for a cluster that does not exist yet, and so cannot do dry runs.
func (p Preview) OnNewCluster(ctx context.Context) map[string]*AddOnPlan {
	plans := map[string]*AddOnPlan{}
	created := sets.New[render.ID]()
	for _, wanted := range p.AddOns {
		if wanted.Unknown != nil || wanted.Held {
			plans[wanted.Name] = &AddOnPlan{}
			continue
		}

		rendering, err := renderOffline(ctx, addon.ClusterName(p.Spoke), wanted, release.State{}.Next("new", ""))
		var steps []Step
		for _, object := range withNamespace(rendering.Result) {
			builtIn := object.Hash == "" && slices.Contains(objectmeta.BuiltInNamespaces, object.ID.Name)
			if created.Has(object.ID) || builtIn {
				continue
			}
			created.Insert(object.ID)
			steps = append(steps, Step{Action: plan.Create, ID: object.ID, After: object.Unstructured})
		}
		const runsPods = true
		plans[wanted.Name] = &AddOnPlan{Steps: withHookSteps(steps, rendering, runsPods), Refusal: err}
	}
	return plans
}

// renderOffline renders an add-on without a cluster to ask. Only built-in kinds have a known scope then.
func renderOffline(
	ctx context.Context, clusterName string, wanted Wanted, state release.State,
) (release.Rendering, error) {
	renderTarget := render.Target{
		Cluster:          clusterName,
		InstallNamespace: wanted.Assignment.InstallNamespace,
		Variables:        wanted.Content.Values.Texts(),
		Namespaced: func(kind schema.GroupVersionKind) (bool, bool, error) {
			typeMeta := kyaml.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}
			namespaced, known := openapi.IsNamespaceScoped(typeMeta)
			return namespaced, known, nil
		},
	}
	if !wanted.Content.Chart {
		return release.RenderManifests(wanted.Content, renderTarget)
	}
	source := release.Chart{Name: wanted.Name, Content: wanted.Content, Target: renderTarget}
	return source.Render(ctx, state, true)
}
