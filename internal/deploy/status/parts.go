package status

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// reasonClusterUnavailable is the reason of a HostedCluster that waits for its Cluster.
const reasonClusterUnavailable = "ClusterUnavailable"

// part is one of the objects that make up a cluster, such as its control plane or a pool.
type part struct {
	ref manifest.Ref
	// inputs are the other objects that its state depends on.
	inputs []manifest.Ref
	// reconcilable is true if its controller acts on reconcile requests.
	reconcilable bool
	outcome      lifecycle.Outcome

	// The rest goes into the row of its cluster.
	cluster      string
	clusterType  string
	version      string
	pool         *Pool
	machinesOnly bool
	// conditions are set for a part that describes the cluster as a whole.
	conditions []metav1.Condition
}

// asPool returns the part with an entry for its cluster's list of pools.
func (p part) asPool(pool Pool, outcome lifecycle.Outcome) part {
	pool.State = outcome.State
	if pool.State != lifecycle.StateReady {
		pool.Message = outcome.Message
	}
	p.pool = &pool
	p.outcome = outcome.Of("pool " + pool.Name)
	return p
}

// explainsBetterThan reports whether a cluster's row should show the part's state instead of the one that it has.
func (p part) explainsBetterThan(row Status) bool {
	switch {
	case row.isReadyOrIdle():
		return true
	case needsUser(p.outcome.State) && !needsUser(row.State):
		return true
	}
	// A pool that is not ready says why a hosted cluster is unavailable.
	return row.Reason == reasonClusterUnavailable && p.pool != nil && p.outcome.State != lifecycle.StateReady
}

// needsUser reports whether a state lasts until the user does something.
func needsUser(state lifecycle.State) bool {
	return state == lifecycle.StateStalled || state == lifecycle.StatePaused
}

// parts returns the parts of all clusters. Those that best explain why a cluster is not ready come first.
func (o hubObjects) parts() []part {
	return slices.Concat(
		o.hostedParts(),
		o.rosaParts(),
		o.powerVSParts(),
		o.machineParts(),
		o.clusterParts(),
		o.importParts(),
	)
}

func (o hubObjects) clusterParts() []part {
	var parts []part
	for at, cluster := range o.clusters {
		parts = append(parts, part{
			ref:          manifest.RefAt(manifest.KindCluster, at),
			outcome:      assessCluster(cluster),
			cluster:      at.Name,
			clusterType:  "ClusterAPI",
			machinesOnly: isMachinesOnly(cluster),
			conditions:   cluster.Status.Conditions,
		})
	}
	return parts
}

func (o hubObjects) importParts() []part {
	var parts []part
	for at := range o.imports {
		parts = append(parts, part{
			ref:         manifest.RefAt(manifest.KindSecret, at),
			outcome:     lifecycle.Outcome{State: StateIdle, Reason: "NoSpoke", Message: "no spoke refers to it"},
			cluster:     strings.TrimSuffix(at.Name, "-kubeconfig"),
			clusterType: "Imported",
		})
	}
	return parts
}

// clusterOf names the cluster of a provider object, even before Cluster API has labelled the object.
func (o hubObjects) clusterOf(kind string, obj metav1.Object) string {
	if name := obj.GetLabels()[clusterv1.ClusterNameLabel]; name != "" {
		return name
	}
	isObj := func(reference clusterv1.ContractVersionedObjectReference) bool {
		return reference.Kind == kind && reference.Name == obj.GetName()
	}
	for at, cluster := range o.clusters {
		refersToObj := isObj(cluster.Spec.ControlPlaneRef) || isObj(cluster.Spec.InfrastructureRef)
		if at.Namespace == obj.GetNamespace() && refersToObj {
			return at.Name
		}
	}
	return obj.GetName()
}

func assessCluster(cluster *clusterv1.Cluster) lifecycle.Outcome {
	available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ClusterAvailableCondition)
	observed := available != nil && available.ObservedGeneration == cluster.Generation
	switch {
	case !cluster.DeletionTimestamp.IsZero():
		return lifecycle.Terminating(cluster, cluster.Status.Conditions)
	case observed && available.Status == metav1.ConditionTrue:
		return lifecycle.Ready("")
	case meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.PausedCondition):
		return lifecycle.Outcome{
			State:   lifecycle.StatePaused,
			Reason:  lifecycle.ConditionPaused,
			Message: "its Cluster is paused",
		}
	case isMachinesOnly(cluster) && ptr.Deref(cluster.Status.Initialization.InfrastructureProvisioned, false):
		return lifecycle.Ready("")
	case !observed:
		return lifecycle.NotObserved
	}
	return lifecycle.Waiting(available.Reason, "%s", oneLine(available.Message)).Outcome
}

// oneLine joins the lines of a Cluster API condition message, which is often a list.
func oneLine(message string) string { return strings.Join(strings.Fields(message), " ") }
