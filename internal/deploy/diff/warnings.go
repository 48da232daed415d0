package diff

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// warnings names the overrides and the rules that match nothing, and the add-ons that would wait for labels.
func (f *fleetDiff) warnings(clusters []*clusterDiff) []string {
	warnings := slices.Concat(f.unmatchedOverrides(clusters), unmatchedRules(clusters), heldByRollbacks(clusters))
	for _, cluster := range clusters {
		for _, wanted := range cluster.wanted {
			_, selected := cluster.state.Find(wanted.Name)
			if selected && cluster.affected && errors.Is(wanted.Unknown, desired.ErrLabelsUnknown) {
				warnings = append(warnings,
					fmt.Sprintf("%s: add-on %s: %v", cluster.spoke.Name, wanted.Name, wanted.Unknown))
			}
		}
	}
	return warnings
}

// unmatchedRules names the items of ignore and recreate that select no object on some clusters.
func unmatchedRules(clusters []*clusterDiff) []string {
	clustersByRule := map[string][]string{}
	for _, cluster := range clusters {
		for addOn, rules := range cluster.unmatched {
			for _, rule := range rules {
				key := "add-on " + addOn + ": " + rule
				clustersByRule[key] = append(clustersByRule[key], cluster.spoke.Name)
			}
		}
	}

	var warnings []string
	for _, rule := range slices.Sorted(maps.Keys(clustersByRule)) {
		warnings = append(warnings, rule+" matches no object on "+lifecycle.FirstFew(clustersByRule[rule]))
	}
	return warnings
}

func (f *fleetDiff) unmatchedOverrides(clusters []*clusterDiff) []string {
	var warnings []string
	for _, at := range desired.SortedKeys(f.Hubs) {
		if !f.affectedHubs.Has(at) || !f.knowsAllSpokes(at) {
			continue
		}
		var spokes []desired.LabelledSpoke
		for _, cluster := range clusters {
			if !cluster.leaving && addon.HubOf(cluster.spoke) == at {
				spokes = append(spokes, desired.LabelledSpoke{Spoke: cluster.spoke, Labels: cluster.labels})
			}
		}
		warnings = append(warnings, desired.UnmatchedOverrides(f.Hubs[at], spokes)...)
	}
	return warnings
}

// knowsAllSpokes is false for the default add-ons, and for a fleet that may have more spokes than the files show.
func (f *fleetDiff) knowsAllSpokes(at desired.Key) bool {
	config := f.Fleets.Configs[at]
	listsAll := config != nil && config.Spec.SpokeSelector == nil
	return at != addon.DefaultHub && (f.Hub.Client != nil || listsAll)
}
