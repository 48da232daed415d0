package diff

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const parallelClusters = 16

// compareClusters works out what would happen on each cluster.
func (f *fleetDiff) compareClusters(ctx context.Context) ([]*clusterDiff, error) {
	clusters, err := f.pairSpokes(ctx)
	if err != nil {
		return nil, err
	}
	if f.depth != everything {
		clusters = slices.DeleteFunc(clusters, func(cluster *clusterDiff) bool { return !cluster.affected })
	}

	inParallel(clusters, func(cluster *clusterDiff) error { return f.computeDesiredState(ctx, cluster) })
	if f.depth == offline {
		return clusters, nil
	}
	noteEmptyStages(clusters)
	skipped := f.skippedAddOns(clusters)
	inParallel(clusters, func(cluster *clusterDiff) error { return f.previewCluster(ctx, cluster, skipped) })
	return clusters, nil
}

// inParallel calls work for each cluster, and records an error as a problem of that cluster.
func inParallel(clusters []*clusterDiff, work func(*clusterDiff) error) {
	var group errgroup.Group
	group.SetLimit(parallelClusters)
	for _, cluster := range clusters {
		group.Go(func() error {
			if err := work(cluster); err != nil {
				cluster.report("", err)
			}
			return nil
		})
	}
	_ = group.Wait() // No function of the group fails.
}

// pairSpokes returns an entry for each Spoke that stays or leaves. A leaving Spoke that hands its add-ons over, as in
// a rename, shares the entry of its successor.
func (f *fleetDiff) pairSpokes(ctx context.Context) ([]*clusterDiff, error) {
	var clusters []*clusterDiff
	for _, at := range desired.SortedKeys(f.Spokes) {
		clusters = append(clusters, f.newCluster(f.Spokes[at]))
	}
	if len(f.Leaving) == 0 {
		return clusters, nil
	}

	staying, err := f.members(ctx, clusters)
	if err != nil {
		return nil, err
	}
	for _, spoke := range f.Leaving {
		member, err := f.loader.Member(ctx, spoke, nil)
		if err != nil {
			return nil, err
		}
		leaving := f.newCluster(spoke)
		leaving.leaving = true

		successor := desired.SuccessorOf(member, staying)
		i := slices.IndexFunc(staying, func(other desired.Member) bool {
			return addon.Successor{Hub: other.Hub, Name: other.Name} == successor
		})
		hasFreeSuccessor := i >= 0 && clusters[i].currentSpoke == clusters[i].spoke
		if !hasFreeSuccessor {
			clusters = append(clusters, leaving)
			continue
		}
		clusters[i].currentSpoke = spoke
		clusters[i].affected = clusters[i].affected || leaving.affected
	}
	slices.SortStableFunc(clusters, func(a, b *clusterDiff) int { return cmp.Compare(a.spoke.Name, b.spoke.Name) })
	return clusters, nil
}

func (f *fleetDiff) newCluster(spoke *fleetv1.Spoke) *clusterDiff {
	affected := f.affectedHubs.HasAny(addon.HubOf(spoke), addon.DefaultHub) || f.scope.affectsSpoke(spoke)
	return &clusterDiff{
		spoke:        spoke,
		currentSpoke: spoke,
		affected:     affected,
		notes:        map[string]string{},
		installed:    map[string]revision.Content{},
	}
}

// members describes the Spokes that stay. A new Spoke may be the renamed form of one that leaves the same fleet, so
// its cluster is asked for its ID.
func (f *fleetDiff) members(ctx context.Context, clusters []*clusterDiff) ([]desired.Member, error) {
	members := make([]desired.Member, len(clusters))
	var group errgroup.Group
	group.SetLimit(parallelClusters)
	for i, cluster := range clusters {
		group.Go(func() error {
			member, err := f.loader.Member(ctx, cluster.spoke, f.HubOf(cluster.spoke))
			if err != nil {
				return err
			}
			sameFleet := func(leaving *fleetv1.Spoke) bool { return addon.HubOf(leaving) == member.Hub }
			if !lifecycle.Exists(cluster.spoke) && slices.ContainsFunc(f.Leaving, sameFleet) {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				// An error is reported later, when the cluster is compared.
				state, _ := f.connector().connect(ctx, cluster.spoke)
				member.ClusterID = state.ID
			}
			members[i] = member
			return nil
		})
	}
	return members, group.Wait()
}
