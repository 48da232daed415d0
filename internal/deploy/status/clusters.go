package status

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// clusterRows returns a row for each Spoke, and one for each cluster that no Spoke refers to.
func (o hubObjects) clusterRows() []Cluster {
	var rows []Cluster
	provided := o.providedClusters()
	usedBySpoke := sets.New[key]()
	candidates := map[string]desired.Candidates{}
	candidatesIn := func(namespace string) desired.Candidates {
		if candidates[namespace] == nil {
			candidates[namespace] = o.candidates(namespace)
		}
		return candidates[namespace]
	}
	for _, spoke := range o.spokes {
		// Prefer the cluster's current labels: a change that the Spoke has not yet seen may change its add-ons.
		labels, known := candidatesIn(spoke.Namespace).LabelsOf(spoke)
		if !known {
			labels.Values = spoke.Status.ClusterLabels
		}

		location, _ := addon.LocateKubeconfig(spoke.Namespace, addon.AccessOf(spoke.Spec.SpokeCluster))
		row, isProvided := provided[location.Secret]
		if isProvided {
			usedBySpoke.Insert(location.Secret)
		} else {
			row = Cluster{Type: externalClusterType(spoke), Status: Status{State: lifecycle.StateReady}}
		}
		row.Kubeconfig = location
		rows = append(rows, o.withSpoke(row, spoke, labels))
	}

	for secret, row := range provided {
		if !usedBySpoke.Has(secret) {
			row.Labels = candidatesIn(row.Namespace)[row.Name]
			rows = append(rows, row)
		}
	}
	return rows
}

// externalClusterType returns the Type for a spoke whose cluster the hub has neither created nor imported.
func externalClusterType(spoke *fleetv1.Spoke) string {
	access := addon.AccessOf(spoke.Spec.SpokeCluster)
	_, hasKubeconfig := addon.LocateKubeconfig(spoke.Namespace, access)
	joinedWithoutCluster := spoke.Status.Joined != nil && spoke.Status.Joined.Cluster == ""
	switch {
	case !hasKubeconfig:
		return "Hub"
	case access.ClusterRef == nil, joinedWithoutCluster:
		return "Kubeconfig"
	}
	return "Unknown"
}

// withSpoke returns a cluster's row with the name, add-ons and state of its Spoke.
func (o hubObjects) withSpoke(row Cluster, spoke *fleetv1.Spoke, labels desired.Labels) Cluster {
	row.Name = spoke.Name
	row.Namespace = spoke.Namespace
	row.nameInTemplates = addon.ClusterName(spoke)
	row.Version = cmp.Or(row.Version, spoke.Status.Version)
	row.Server = cmp.Or(spoke.Status.Server, row.Server)
	row.root = o.rootOf(manifest.KindSpoke, spoke)
	row.Labels = lifecycle.Merge(labels.Values, spoke.Spec.Labels)
	asObject := Object{Ref: manifest.RefTo(manifest.KindSpoke, spoke), Conditions: spoke.Status.Conditions}
	row.Objects = append([]Object{asObject}, row.Objects...)

	// Union makes a copy, which matters because several Spokes may refer to one cluster.
	row.dependencies = row.dependencies.Union(o.hubDependencies(addon.HubOf(spoke))).Insert(
		row.root,
		manifest.RefTo(manifest.KindSpoke, spoke),
		manifest.RefAt(manifest.KindSecret, row.Kubeconfig.Secret),
	)
	for _, source := range addon.SpokeSources(spoke) {
		row.dependencies.Insert(manifest.Ref{Kind: source.Kind, Namespace: spoke.Namespace, Name: source.Name})
	}

	row.AddOns = append([]fleetv1.SpokeAddOnStatus{}, spoke.Status.AddOns...)
	if lifecycle.Paused(spoke.Status.Conditions) {
		for i := range row.AddOns {
			row.AddOns[i].State = fleetv1.AddOnPaused
			row.AddOns[i].Message = ""
		}
	}

	// A cluster that is not ready explains why its Spoke waits, so the cluster's state wins, unless only the Spoke has
	// stalled.
	hub := addon.WithDefaults(o.hubs[addon.HubOf(spoke)], o.hubs[addon.DefaultHub])
	outcome := desired.AssessSpoke(spoke, hub, labels)
	onlySpokeStalled := outcome.State == lifecycle.StateStalled && row.State != lifecycle.StateStalled
	if row.isReadyOrIdle() || onlySpokeStalled {
		row.setOutcome(outcome)
	}
	return row
}

// providedClusters returns a row for each cluster that the hub has created or imported, by its kubeconfig Secret.
func (o hubObjects) providedClusters() map[key]Cluster {
	rows := map[key]Cluster{}
	for _, p := range o.parts() {
		location := addon.ClusterKubeconfig(p.ref.Namespace, p.cluster)
		row, known := rows[location.Secret]
		if !known {
			row = Cluster{
				Status:     Status{Name: p.cluster, Namespace: p.ref.Namespace, dependencies: sets.New[manifest.Ref]()},
				Type:       p.clusterType,
				Kubeconfig: location,
				AddOns:     []fleetv1.SpokeAddOnStatus{},
			}
		}
		if !known || p.explainsBetterThan(row.Status) {
			row.setOutcome(p.outcome)
		}
		row.addPart(p)
		rows[location.Secret] = row
	}

	for _, machine := range sortedByKey(o.powerVS.capiMachines) {
		secret := addon.ClusterKubeconfig(machine.Namespace, machine.Spec.ClusterName).Secret
		if row, known := rows[secret]; known {
			row.Machines = append(row.Machines, o.describeMachine(machine))
			rows[secret] = row
		}
	}
	return rows
}

func (c *Cluster) addPart(p part) {
	c.Version = cmp.Or(c.Version, p.version)
	c.MachinesOnly = c.MachinesOnly || p.machinesOnly
	c.dependencies.Insert(p.ref).Insert(p.inputs...)
	if p.reconcilable {
		c.reconcilableParts = append(c.reconcilableParts, p)
	}
	if len(p.conditions) > 0 {
		c.Objects = append(c.Objects, Object{Ref: p.ref, Conditions: p.conditions})
	}
	if p.pool != nil {
		c.Pools = append(c.Pools, *p.pool)
	}
}
