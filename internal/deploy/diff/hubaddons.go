package diff

import (
	"cmp"
	"context"
	"slices"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const noteHubAddOn = "Open Cluster Management delivers it, so its objects cannot be listed"

func (f *fleetDiff) readHubAddOns(ctx context.Context) error {
	var enabled addonv1alpha1.ManagedClusterAddOnList
	err := f.List(ctx, &enabled, client.MatchingLabels{addon.HubAddOnLabel: f.HubID})
	for i, item := range enabled.Items {
		f.hubAddOns[item.Namespace] = append(f.hubAddOns[item.Namespace], &enabled.Items[i])
	}
	return err
}

// previewHubAddOns lists the hub add-ons that a cluster would gain or lose. A renamed spoke loses all that it has,
// since its cluster joins anew.
func (f *fleetDiff) previewHubAddOns(v *clusterDiff) {
	owner := v
	if v.currentSpoke != v.spoke {
		owner = &clusterDiff{spoke: v.currentSpoke, currentSpoke: v.currentSpoke, leaving: true}
	}

	var kept []string
	for _, current := range f.hubAddOns[owner.spoke.Name] {
		if addon.Enables(owner.state.HubAddOns, current.Name) {
			kept = append(kept, current.Name)
		} else {
			v.addHubAddOnChange(f.dropHubAddOn(owner, current), owner.spoke.Name, current.Name)
		}
	}
	for _, entry := range v.state.HubAddOns {
		// The status also lists one that somebody else has enabled.
		isListed := func(status fleetv1.SpokeAddOnStatus) bool { return status.Name == addon.Name(entry) }
		if !slices.Contains(kept, addon.Name(entry)) && !slices.ContainsFunc(v.spoke.Status.AddOns, isListed) {
			v.addHubAddOnChange(plan.Create, v.spoke.Name, addon.Name(entry))
		}
	}
	if owner != v {
		v.deletions = append(v.deletions, owner.deletions...)
		v.dropped = append(v.dropped, owner.dropped...)
	}
}

// dropHubAddOn records the approval that a removal needs, and returns what happens to the ManagedClusterAddOn.
func (f *fleetDiff) dropHubAddOn(v *clusterDiff, current *addonv1alpha1.ManagedClusterAddOn) plan.Action {
	v.dropped = append(v.dropped, current)
	policy := desired.HubAddOnDeletionPolicy(cmp.Or(f.HubOf(v.spoke), &fleetv1.Hub{}), v.spoke, current)
	if policy == fleetv1.DeletionOrphan || f.Policy.Orphan || f.fleetOrphans(v.spoke) {
		return plan.Release
	}
	if policy == fleetv1.DeletionConfirm && current.DeletionTimestamp == nil && !objectmeta.ApprovesAll(v.spoke) {
		f.addDeletion(v, Deletion{
			ID:        plan.UninstallID(current.UID),
			AddOn:     current.Name,
			Uninstall: true,
			Objects:   []string{},
			Note:      noteHubAddOn,
		})
	}
	return plan.Delete
}

func (v *clusterDiff) addHubAddOnChange(action plan.Action, cluster, name string) {
	change := noteOnlyChange(action, manifest.Ref{Kind: "ManagedClusterAddOn", Name: name}, "")
	group := Group{Name: name, Clusters: []string{cluster}, Note: noteHubAddOn, Changes: []Change{change}}
	v.groups = append(v.groups, group)
}
