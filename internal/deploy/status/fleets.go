package status

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// fleetRows returns a row for each FleetConfig, and for each Hub without a FleetConfig.
func (o hubObjects) fleetRows() []Fleet {
	spokeReasons := sets.New[string]()
	for _, spoke := range o.spokes {
		spokeReasons.Insert(assess(spoke, spoke.Status.Status).Reason)
	}

	var rows []Fleet
	for at, fleet := range o.fleets {
		outcome := assess(fleet, fleet.Status.Status)
		if outcome.State == lifecycle.StateReady && !o.selectionIsCurrent(fleet) {
			outcome = lifecycle.NotObserved
		}
		row := o.fleetRow(manifest.KindFleetConfig, at, outcome)
		if fleet.Spec.SpokeSelector != nil {
			row.dependencies.Insert(o.clustersIn(at.Namespace)...)
		}
		// A FleetConfig also has these two reasons for problems of its own.
		mayBeOwnReason := row.Reason == "NameTaken" || row.Reason == "Invalid"
		row.repeatsCluster = spokeReasons.Has(row.Reason) && !mayBeOwnReason && o.hubIsReady(at)
		rows = append(rows, row)
	}

	for at, hub := range o.hubs {
		if o.rootOf(manifest.KindHub, hub).Kind == manifest.KindHub {
			rows = append(rows, o.fleetRow(manifest.KindHub, at, assess(hub, hub.Status.Status)))
		}
	}
	return rows
}

func (o hubObjects) hubIsReady(at key) bool {
	hub := o.hubs[at]
	return hub != nil && assess(hub, hub.Status.Status).State == lifecycle.StateReady
}

func (o hubObjects) fleetRow(kind string, at key, outcome lifecycle.Outcome) Fleet {
	ref := manifest.RefAt(kind, at)
	row := Fleet{
		Kind: kind,
		Status: Status{
			Name:         at.Name,
			Namespace:    at.Namespace,
			root:         ref,
			dependencies: o.hubDependencies(at).Insert(ref),
		},
	}
	row.setOutcome(outcome)

	if hub := o.hubs[at]; hub != nil {
		row.Warning = strings.Join(o.warningsOf(hub), "; ")
	}
	for _, each := range sortedByKey(o.rollouts) {
		if each.Status.Phase != "" && objectmeta.OwnerOf(each).Key() == at {
			row.Rollouts = append(row.Rollouts, Rollout{
				AddOn:           each.Name,
				RolloutProgress: each.Status.RolloutProgress,
				Settings:        each.Spec,
				waits:           each.Status.WaitsWith != "",
			})
		}
	}
	return row
}

func (o hubObjects) warningsOf(hub *fleetv1.Hub) []string {
	var warnings []string
	if outage := meta.FindStatusCondition(hub.Status.Conditions, addon.ConditionSourceOutage); outage != nil {
		warnings = append(warnings, outage.Message)
	}
	if queue := o.queues[key{Namespace: hub.Namespace, Name: hub.Name}]; queue != nil {
		for _, receiver := range queue.Status.Receivers {
			if receiver.Error != "" {
				warnings = append(warnings, "notifications to "+receiver.Name+" fail: "+receiver.Error)
			}
		}
	}
	return append(warnings, o.unmatchedOverrides(hub)...)
}

// unmatchedOverrides names the overrides that apply to none of a Hub's Spokes.
func (o hubObjects) unmatchedOverrides(hub *fleetv1.Hub) []string {
	at := key{Namespace: hub.Namespace, Name: hub.Name}
	if at == addon.DefaultHub {
		return nil
	}

	var spokes []desired.LabelledSpoke
	for _, spoke := range o.spokes {
		if addon.HubOf(spoke) == at {
			labels := desired.Labels{Values: spoke.Status.ClusterLabels, Unknown: spoke.Status.Joined == nil}
			spokes = append(spokes, desired.LabelledSpoke{Spoke: spoke, Labels: labels})
		}
	}
	return desired.UnmatchedOverrides(hub, spokes)
}

// candidates returns the clusters of a namespace that selectors can choose. A hosted cluster has the labels of its
// HostedCluster, even if those have not yet reached its Cluster.
func (o hubObjects) candidates(namespace string) desired.Candidates {
	found := desired.Candidates{}
	for at, cluster := range o.clusters {
		if at.Namespace != namespace {
			continue
		}
		if hosted := o.hosted[at]; hosted != nil && lifecycle.OwnedBy(cluster, hosted) {
			cluster = cluster.DeepCopy()
			lifecycle.CopyMetadata(cluster, objectmeta.UserLabels(hosted), nil)
		}
		found.AddCluster(cluster)
	}
	for at, secret := range o.imports {
		if at.Namespace == namespace {
			found.AddImport(secret)
		}
	}
	return found
}

// clustersIn returns the objects of a namespace whose labels a spokeSelector depends on.
func (o hubObjects) clustersIn(namespace string) []manifest.Ref {
	var refs []manifest.Ref
	for at := range o.clusters {
		if at.Namespace == namespace {
			refs = append(refs, manifest.RefAt(manifest.KindCluster, at))
			refs = append(refs, manifest.RefAt(manifest.KindHostedCluster, at))
		}
	}
	return refs
}

// selectionIsCurrent reports whether a fleet's Spokes are those that its selector chooses now. The fleet's
// observedGeneration cannot tell, because a change of a cluster's labels does not change the fleet's generation.
func (o hubObjects) selectionIsCurrent(fleet *fleetv1alpha1.FleetConfig) bool {
	if fleet.Spec.SpokeSelector == nil {
		return true
	}
	wanted := sets.New[string]()
	for _, member := range desired.Members(fleet, o.candidates(fleet.Namespace)) {
		wanted.Insert(member.Name)
	}
	existing := sets.New[string]()
	for _, spoke := range o.spokes {
		if lifecycle.OwnedBy(spoke, fleet) {
			existing.Insert(addon.ClusterName(spoke))
		}
	}
	return wanted.Equal(existing)
}

// hubDependencies returns the objects that the content of a Hub's add-ons depends on.
func (o hubObjects) hubDependencies(at key) sets.Set[manifest.Ref] {
	dependencies := sets.New(manifest.RefAt(manifest.KindHub, at))
	hub := o.hubs[at]
	if hub == nil {
		return dependencies
	}
	add := func(kind, name string) {
		dependencies.Insert(manifest.Ref{Kind: kind, Namespace: at.Namespace, Name: name})
	}

	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for _, definition := range definitions {
		if addon.SourceText(definition) == "" {
			add(manifest.KindConfigMap, addon.ConfigMapName(definition))
			add(manifest.KindConfigMap, addon.SharedConfigMap)
		}
	}
	for _, source := range definitions.Sources() {
		add(source.Kind, source.Name)
	}
	return dependencies.Insert(o.rootOf(manifest.KindHub, hub))
}

// rootOf names the FleetConfig that owns a Hub or a Spoke, or else the object itself.
func (o hubObjects) rootOf(kind string, obj metav1.Object) manifest.Ref {
	if owner := metav1.GetControllerOf(obj); owner != nil {
		fleet := o.fleets[key{Namespace: obj.GetNamespace(), Name: owner.Name}]
		if fleet != nil && fleet.UID == owner.UID {
			return manifest.RefTo(manifest.KindFleetConfig, fleet)
		}
	}
	return manifest.RefTo(kind, obj)
}

// assess reads the state of one of Slipway's objects. An object that is terminating or paused is never ready.
func assess(obj metav1.Object, status apimeta.Status) lifecycle.Outcome {
	switch {
	case !obj.GetDeletionTimestamp().IsZero():
		return lifecycle.Terminating(obj, status.Conditions)
	case lifecycle.Paused(status.Conditions):
		return lifecycle.Outdated(status.Conditions)
	}
	return lifecycle.Assess(obj, status)
}
