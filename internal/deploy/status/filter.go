package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// DependingOn keeps the clusters, fleets and GitSyncs that depend on any of the objects, or on what a GitSync among
// those has applied.
func (o Overview) DependingOn(objects []manifest.Ref) Overview {
	objects = o.withObjectsOfGitSyncs(objects)
	return o.filter(func(s Status) bool { return s.dependsOn(objects) })
}

// Named keeps the clusters and fleets of a namespace or, given a name, only the clusters with that name. An empty
// argument matches everything. If no spoke has the name, a spoke whose clusterRef has it matches.
func (o Overview) Named(namespace, name string) Overview {
	o = o.filter(func(s Status) bool { return namespace == "" || s.Namespace == namespace })
	if name == "" {
		return o
	}

	o.Fleets = nil
	o.GitSyncs = nil
	o.Prerequisites = nil
	named := o.filter(func(s Status) bool { return s.Name == name })
	if len(named.Clusters) > 0 {
		return named
	}
	return o.filter(func(s Status) bool {
		kubeconfig := addon.ClusterKubeconfig(s.Namespace, name)
		return s.dependencies.Has(manifest.RefAt(manifest.KindSecret, kubeconfig.Secret))
	})
}

// WithAddOn keeps the clusters that have an add-on, and the fleets that have a rollout of it.
func (o Overview) WithAddOn(name string) Overview {
	o.Clusters = slices.DeleteFunc(slices.Clone(o.Clusters), func(c Cluster) bool {
		_, has := c.AddOn(name)
		return !has
	})
	o.Fleets = slices.DeleteFunc(slices.Clone(o.Fleets), func(f Fleet) bool {
		return !slices.ContainsFunc(f.Rollouts, func(each Rollout) bool { return each.AddOn == name })
	})
	o.GitSyncs = nil
	o.Prerequisites = nil
	return o.filter(keepAll)
}

// Selecting keeps the clusters whose labels match. Like Named, it drops the fleets and the GitSyncs, whose state may
// be that of other clusters.
func (o Overview) Selecting(selector labels.Selector) Overview {
	o.Clusters = slices.DeleteFunc(slices.Clone(o.Clusters), func(c Cluster) bool {
		return !selector.Matches(labels.Set(c.Labels))
	})
	o.Fleets = nil
	o.GitSyncs = nil
	o.Prerequisites = nil
	return o.filter(keepAll)
}

// OnlyProblems keeps the clusters, fleets and GitSyncs that are not ready, and of their add-ons and pools those that
// are not ready either. Ready stays as it is.
func (o Overview) OnlyProblems() Overview {
	problems := o.filter(func(s Status) bool { return !s.isReadyOrIdle() })
	problems.Ready = o.Ready
	for i := range problems.Clusters {
		cluster := &problems.Clusters[i]
		cluster.AddOns = slices.DeleteFunc(slices.Clone(cluster.AddOns), func(addOn fleetv1.SpokeAddOnStatus) bool {
			return !IsProblem(addOn.State)
		})
		cluster.Pools = slices.DeleteFunc(slices.Clone(cluster.Pools), func(p Pool) bool { return !IsProblem(p.State) })
	}
	return problems
}

func keepAll(Status) bool { return true }

// filter keeps the matching clusters and fleets, and works out Ready for them. The lists are never nil, so that they
// appear in JSON as [].
func (o Overview) filter(keep func(Status) bool) Overview {
	o.Clusters = slices.DeleteFunc(append([]Cluster{}, o.Clusters...), func(c Cluster) bool { return !keep(c.Status) })
	o.Fleets = slices.DeleteFunc(append([]Fleet{}, o.Fleets...), func(f Fleet) bool { return !keep(f.Status) })
	o.GitSyncs = slices.DeleteFunc(slices.Clone(o.GitSyncs), func(g GitSync) bool { return !keep(g.Status) })
	o.Prerequisites = slices.DeleteFunc(slices.Clone(o.Prerequisites), func(p Prerequisite) bool {
		return !keep(p.Status)
	})
	o.Ready = o.isReady()
	return o
}
