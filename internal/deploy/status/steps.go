package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Step is one line of progress.
type Step struct {
	Name    string
	State   lifecycle.State
	Message string
	// LongWait is true if the step waits for a person or for a maintenance window.
	LongWait bool

	// cluster holds what the message may call the step's cluster. It is nil if the step is about something else.
	cluster []string
	// prefix is the part of the name before that of the cluster.
	prefix string
}

// Waiting returns a step that waits.
func Waiting(name, message string) Step {
	return Step{Name: name, State: lifecycle.StateWaiting, Message: message}
}

// Step returns a step about the cluster, which GroupSteps may merge with those of others.
func (c Cluster) Step(state lifecycle.State, message string) Step {
	return Step{
		Name:     c.Label(),
		State:    state,
		Message:  message,
		LongWait: addon.IsLongWait(c.Reason),
		cluster:  c.namesInMessages(),
	}
}

// AddOnStep is Step for one of the cluster's add-ons.
func (c Cluster) AddOnStep(name string, state lifecycle.State, message string) Step {
	step := c.Step(state, message)
	step.prefix = name + " on "
	step.Name = step.prefix + step.Name
	return step
}

func (s Status) step(name string) Step {
	return Step{Name: name, State: s.State, Message: s.Message, LongWait: addon.IsLongWait(s.Reason)}
}

// Worst sums steps up as a lifecycle.Error, or returns nil if all are ready.
func Worst(steps []Step) error {
	var outcomes []lifecycle.Outcome
	for _, step := range steps {
		outcomes = append(outcomes, lifecycle.Outcome{State: step.State, Reason: "NotReady", Message: step.Message}.
			Of(step.Name))
	}
	return lifecycle.Worst(outcomes)
}

// Steps returns a step for each cluster, and for each rollout, fleet or hub problem that adds something to those.
// If every step is ready, so is the overview.
func (o Overview) Steps() []Step {
	var steps []Step
	for _, each := range o.Prerequisites {
		steps = append(steps, each.step(each.root.String()))
	}
	for _, cluster := range o.Clusters {
		if cluster.State != StateIdle {
			steps = append(steps, cluster.Step(cluster.State, cluster.Message))
		}
	}

	clustersPending := o.hasPendingClusters()
	for _, fleet := range o.Fleets {
		if clustersPending {
			steps = append(steps, fleet.rolloutSteps()...)
		}
		if fleet.needsOwnLine(clustersPending) {
			steps = append(steps, fleet.step(fleet.title()))
		}
	}

	if step, found := o.unshownRolloutFailure(); found {
		steps = append(steps, step)
	}

	steps = append(steps, o.gitSyncSteps(o.hasPendingClustersOrFleets())...)

	if len(o.Hub.Problems) > 0 && (!clustersPending || !o.Hub.Running) {
		steps = append(steps, Step{Name: "hub", State: lifecycle.StateWaiting, Message: o.Hub.Problems[0]})
	}
	return steps
}

// unshownRolloutFailure returns a step for a failed rollout that holds a cluster back, if neither the cluster on which
// it has failed nor a fleet shows the failure.
func (o Overview) unshownRolloutFailure() (Step, bool) {
	shownByCluster := slices.ContainsFunc(o.Clusters, Cluster.showsRolloutFailure)
	shownByFleet := slices.ContainsFunc(o.Fleets, func(f Fleet) bool {
		return f.showsRolloutFailure() && f.needsOwnLine(o.hasPendingClusters())
	})
	if shownByCluster || shownByFleet {
		return Step{}, false
	}
	for _, cluster := range o.Clusters {
		if failure, found := cluster.rolloutFailure(); found {
			return Step{Name: "rollout", State: failure.State, Message: failure.Message}, true
		}
	}
	return Step{}, false
}

func (c Cluster) rolloutFailure() (lifecycle.Outcome, bool) {
	return desired.RolloutFailure(lifecycle.Outcome{State: c.State, Reason: c.Reason}, c.AddOns)
}

func (s Status) showsRolloutFailure() bool { return s.Reason == addon.ReasonRolloutFailed }

// rolloutSteps returns a step for each rollout that is in progress.
func (f Fleet) rolloutSteps() []Step {
	var steps []Step
	for _, each := range f.Rollouts {
		if each.Phase == fleetv1.RolloutProgressing || each.Phase == fleetv1.RolloutRollingBack {
			steps = append(steps, Step{
				Name:     "rollout of " + each.AddOn,
				State:    lifecycle.StateWaiting,
				Message:  rollout.Describe(each.RolloutProgress),
				LongWait: each.waits,
			})
		}
	}
	return steps
}

// NeedingReconcile returns the objects whose status may be from before the user's fix: those that have failed, and
// those that depend on a changed object. With all, it returns every fleet and provider object too.
func (o Overview) NeedingReconcile(changed []manifest.Ref, all bool) []manifest.Ref {
	refs := sets.New[manifest.Ref]()
	for _, cluster := range o.Clusters {
		_, heldBack := cluster.rolloutFailure()
		if HasFailed(cluster.State) || heldBack || cluster.dependsOn(changed) {
			refs.Insert(cluster.root)
		}
		refs.Insert(cluster.partsNeedingReconcile(changed, all)...)
	}
	var others []Status
	for _, fleet := range o.Fleets {
		others = append(others, fleet.Status)
	}
	for _, each := range o.Prerequisites {
		others = append(others, each.Status)
	}
	for _, each := range others {
		if all || HasFailed(each.State) || each.dependsOn(changed) {
			refs.Insert(each.root)
		}
	}
	for _, sync := range o.GitSyncs {
		if all || HasFailed(sync.State) {
			refs.Insert(sync.root)
		}
	}
	refs.Delete(manifest.Ref{}) // A cluster without a Spoke has no root.
	return refs.UnsortedList()
}

func (c Cluster) partsNeedingReconcile(changed []manifest.Ref, all bool) []manifest.Ref {
	var refs []manifest.Ref
	for _, p := range c.reconcilableParts {
		if all || HasFailed(p.outcome.State) || sets.New(p.inputs...).HasAny(changed...) {
			refs = append(refs, p.ref)
		}
	}
	return refs
}

// HasFailed reports whether a state of a cluster or an add-on follows a failure.
func HasFailed[State ~string](state State) bool {
	return state == State(lifecycle.StateStalled) || state == State(lifecycle.StateRetrying)
}
