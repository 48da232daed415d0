package desired

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// StageOf returns the first stage that selects a cluster, or else the implicit last stage.
func StageOf(settings fleetv1.Rollout, clusterLabels map[string]string) addon.Stage {
	for i, stage := range settings.Stages {
		if stage.ClusterSelector == nil || Selects(stage.ClusterSelector, clusterLabels) {
			return addon.Stage{Index: i, MaxConcurrent: stage.MaxConcurrent, Soak: stage.Soak, Windows: stage.Windows}
		}
	}
	return addon.Stage{Index: len(settings.Stages)}
}

// KnowsStage reports whether the known labels are enough to tell the cluster's stage in a rollout.
func (c Cluster) KnowsStage(settings fleetv1.Rollout) bool {
	return !slices.ContainsFunc(settings.Stages, func(stage fleetv1.Stage) bool {
		return !c.Labels.canEvaluate(stage.ClusterSelector)
	})
}

// EmptyStages returns, by add-on, the index of the first stage that is not optional and has none of the clusters.
// A rollout waits at such a stage.
func EmptyStages(clusters []Cluster) map[string]int {
	rollouts := map[string]fleetv1.Rollout{}
	for _, cluster := range clusters {
		for _, addOn := range cluster.AddOns {
			last, _ := definitionsOf(cluster.hub).Find(addOn.Name, "")
			if last.Rollout != nil {
				rollouts[addOn.Name] = *last.Rollout
			}
		}
	}

	empty := map[string]int{}
	for name, settings := range rollouts {
		if index, found := firstEmptyStage(clusters, name, settings); found {
			empty[name] = index
		}
	}
	return empty
}

// firstEmptyStage finds nothing if the labels of a cluster are not known well enough to tell its stage.
func firstEmptyStage(clusters []Cluster, name string, settings fleetv1.Rollout) (int, bool) {
	used := sets.New[int]()
	for _, cluster := range clusters {
		if cluster.Removes(name) {
			continue
		}
		if !cluster.KnowsStage(settings) {
			return 0, false
		}
		used.Insert(StageOf(settings, cluster.Labels.Values).Index)
	}

	for i, stage := range settings.Stages {
		if !stage.Optional && !used.Has(i) {
			return i, true
		}
	}
	return 0, false
}
