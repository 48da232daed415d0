// Package status reads a hub's objects and reports the state of each cluster, add-on and fleet.
package status

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Overview is the output of `slipway status`. Its JSON form may only ever gain fields.
type Overview struct {
	// Ready is true if the hub runs and everything listed is ready.
	Ready         bool           `json:"ready"`
	Hub           Hub            `json:"hub"`
	Clusters      []Cluster      `json:"clusters"`
	Fleets        []Fleet        `json:"fleets"`
	GitSyncs      []GitSync      `json:"gitSyncs,omitempty"`
	Prerequisites []Prerequisite `json:"prerequisites,omitempty"`
}

// Hub is the state of the hub itself.
type Hub struct {
	ID   string `json:"id"`
	Home string `json:"home"`
	// Server is set, and Home empty, for a management cluster.
	Server  string `json:"server,omitempty"`
	Running bool   `json:"running"`
	// Simulated is true for a hub that was created with --simulate.
	Simulated bool           `json:"simulated,omitempty"`
	Gates     features.Gates `json:"gates,omitzero"`
	Problems  []string       `json:"problems,omitempty"`
}

// Status is the name and state of a cluster or a fleet.
type Status struct {
	Name      string          `json:"name"`
	Namespace string          `json:"namespace"`
	State     lifecycle.State `json:"state"`
	Reason    string          `json:"reason,omitempty"`
	Message   string          `json:"message,omitempty"`

	// dependencies are the objects that the state depends on.
	dependencies sets.Set[manifest.Ref]
	// root is the FleetConfig, Hub or Spoke that takes reconcile requests for this row.
	root manifest.Ref
}

// StateIdle is the state of an imported cluster that is in no fleet, so that no controller looks at it.
const StateIdle lifecycle.State = "Idle"

// Cluster is a cluster that the hub runs, has imported, or delivers add-ons to.
type Cluster struct {
	Status
	// Type is Hosted, ROSA, PowerVS, ClusterAPI, Imported, Kubeconfig, Hub or Unknown.
	Type    string                     `json:"type"`
	Version string                     `json:"version,omitempty"`
	Server  string                     `json:"server,omitempty"`
	AddOns  []fleetv1.SpokeAddOnStatus `json:"addOns"`
	Pools   []Pool                     `json:"pools,omitempty"`
	// Labels are what the selectors of add-ons and stages are matched against.
	Labels map[string]string `json:"labels,omitempty"`
	// MachinesOnly is true if the cluster has no control plane provider. Ready then means only that its machines run.
	MachinesOnly bool `json:"machinesOnly,omitempty"`
	// Kubeconfig is zero for the hub itself.
	Kubeconfig addon.KubeconfigLocation `json:"-"`
	Machines   []Machine                `json:"-"`
	// Objects are those on the hub that describe the cluster as a whole.
	Objects []Object `json:"-"`

	// nameInTemplates differs from the name for the Spoke of a second fleet on a cluster.
	nameInTemplates string
	// reconcilableParts take reconcile requests for the cluster itself, as root does for its Spoke.
	reconcilableParts []part
}

// Pool is a pool of a cluster's nodes that a NodePool, a MachinePool or a MachineDeployment describes.
type Pool struct {
	Name    string          `json:"name"`
	Version string          `json:"version,omitempty"`
	Nodes   int32           `json:"nodes"`
	State   lifecycle.State `json:"state"`
	Message string          `json:"message,omitempty"`
}

// Machine is one of a cluster's Cluster API Machines.
type Machine struct {
	Name, Pool, Version string
	State               lifecycle.State
	Message             string
}

// Object is an object on the hub, with its conditions.
type Object struct {
	manifest.Ref
	Conditions []metav1.Condition
}

// Fleet is a FleetConfig, or a Hub without a FleetConfig.
type Fleet struct {
	Status
	Kind    string `json:"kind"`
	Warning string `json:"warning,omitempty"`
	// Rollouts has an entry for each add-on that is rolled out in stages.
	Rollouts []Rollout `json:"rollouts,omitempty"`

	// repeatsCluster is true if the fleet's status only repeats the problem of one of its clusters.
	repeatsCluster bool
}

func (f Fleet) title() string { return f.Kind + " " + f.Label() }

// needsOwnLine reports whether a fleet has a problem that the line of a pending cluster does not show already.
func (f Fleet) needsOwnLine(clustersPending bool) bool {
	shownByCluster := f.repeatsCluster && clustersPending
	return !f.isReadyOrIdle() && !shownByCluster
}

// Rollout is the latest rollout of an add-on.
type Rollout struct {
	AddOn string `json:"addOn"`
	fleetv1.RolloutProgress
	// Settings holds the stages.
	Settings fleetv1.Rollout `json:"-"`

	// waits is true if the rollout waits only for an approval or a window.
	waits bool
}

// IsOpen reports whether the rollout is not complete, or has skipped clusters.
func (r Rollout) IsOpen() bool { return r.Phase != fleetv1.RolloutComplete || r.Skipped > 0 }

// AddOn returns the status of one of the cluster's add-ons.
func (c Cluster) AddOn(name string) (fleetv1.SpokeAddOnStatus, bool) {
	for _, addOn := range c.AddOns {
		if addOn.Name == name {
			return addOn, true
		}
	}
	return fleetv1.SpokeAddOnStatus{}, false
}

// NameInTemplates returns the name under which the add-ons of a Spoke know its cluster.
func (o Overview) NameInTemplates(spoke string) string {
	for _, cluster := range o.Clusters {
		if cluster.Name == spoke && cluster.nameInTemplates != "" {
			return cluster.nameInTemplates
		}
	}
	return spoke
}

// Pausable returns the objects to pause so that no controller changes the cluster.
func (c Cluster) Pausable() []manifest.Ref {
	var pausable []manifest.Ref
	for ref := range c.dependencies {
		switch ref.Kind {
		case manifest.KindSpoke, manifest.KindCluster, manifest.KindHostedCluster, manifest.KindNodePool:
			pausable = append(pausable, ref)
		}
	}
	return pausable
}

func (s *Status) setOutcome(outcome lifecycle.Outcome) {
	if outcome.State == lifecycle.StateReady {
		outcome = lifecycle.Outcome{State: lifecycle.StateReady} // Ready needs no explanation.
	}
	s.State = outcome.State
	s.Reason = outcome.Reason
	s.Message = outcome.Message
}

// Label is the name to show: namespace/name, or only the name in the default namespace.
func (s Status) Label() string {
	return manifest.Ref{Namespace: s.Namespace, Name: s.Name}.ShortName()
}

func (s Status) isReadyOrIdle() bool { return s.State == lifecycle.StateReady || s.State == StateIdle }

func (s Status) dependsOn(objects []manifest.Ref) bool { return s.dependencies.HasAny(objects...) }

func (o Overview) hasPendingClusters() bool {
	return slices.ContainsFunc(o.Clusters, func(c Cluster) bool { return !c.isReadyOrIdle() })
}

func (o Overview) hasPendingClustersOrFleets() bool {
	return o.hasPendingClusters() ||
		slices.ContainsFunc(o.Fleets, func(f Fleet) bool { return !f.isReadyOrIdle() }) ||
		slices.ContainsFunc(o.Prerequisites, func(p Prerequisite) bool { return !p.isReadyOrIdle() })
}

func (o Overview) isReady() bool {
	hasPendingSyncs := slices.ContainsFunc(o.GitSyncs, func(g GitSync) bool { return !g.isReadyOrIdle() })
	_, rolloutFailed := o.unshownRolloutFailure()
	isPending := o.hasPendingClustersOrFleets() || hasPendingSyncs || rolloutFailed
	return o.Hub.Running && len(o.Hub.Problems) == 0 && !isPending
}
