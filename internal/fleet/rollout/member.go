package rollout

import (
	"fmt"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Member is a cluster that gets the add-on.
type Member struct {
	Name string
	// Stage is the index of the cluster's stage.
	Stage int
	// Wanted is the assignment that the cluster should end up with.
	Wanted addon.Assignment
	// Undecided is set if Wanted could not be worked out, and says why.
	Undecided error
	// Version is the version that the spoke asks for, if any.
	Version string
	// Variant is the key of the chart version or the manifests that the cluster gets in place of the definition's.
	Variant string
	// Base is the template of the definition's own source, if the cluster gets a variant.
	Base string
	// Overrides holds the indexes of the overrides that match the cluster.
	Overrides []int
	// ReadsLabels is true if the cluster's definition has a variable that reads a label.
	ReadsLabels bool
	// Windows are those of the spoke.
	Windows fleetv1.Windows
	// RolledBack is true if a manual rollback holds the cluster, which is then unavailable.
	RolledBack bool
	// Installed is true if the cluster runs the wanted revision already, from an earlier home. Assigning that changes
	// nothing, and so needs no approval and no window.
	Installed bool

	// Enabled is true once the cluster has a ManagedClusterAddOn. The rest of this group is read from that object.
	Enabled  bool
	Assigned addon.Assignment
	LastGood addon.Assignment
	// InUnfinishedRollout is true if such a rollout has changed the assignment, even if it was rolled back since.
	InUnfinishedRollout bool
	// Request is the latest reconcile request.
	Request string
	// Health is the health of the assigned revision.
	Health lifecycle.Outcome

	// Unavailable says why the cluster is unavailable: it is paused, unreachable or not joined. It is empty otherwise.
	Unavailable string
	// Connecting is true until it is known whether the cluster is reachable.
	Connecting bool
	HasNodes   bool
}

func isAvailable(m Member) bool { return m.Unavailable == "" }

// hasWantedRevision is true once the wanted revision is assigned to the cluster, healthy or not.
func hasWantedRevision(m Member) bool {
	return m.Enabled && m.Undecided == nil && m.Assigned.WithRevisionOf(m.Wanted) == m.Assigned
}

// isSkipped is true if the cluster lacks the wanted revision and cannot get it now.
func isSkipped(m Member) bool { return !hasWantedRevision(m) && !isAvailable(m) }

// isBehind is true if the cluster lacks the wanted revision and the rollout has to update it.
func isBehind(m Member) bool { return !hasWantedRevision(m) && isAvailable(m) }

// awaitsPromotion is true from when a cluster gets the wanted revision until the whole rollout has succeeded.
func awaitsPromotion(m Member) bool { return hasWantedRevision(m) && !isAtLastGood(m) }

func isAtLastGood(m Member) bool { return m.LastGood == m.Assigned }

func isHealthy(m Member) bool { return m.Health.State == lifecycle.StateReady }

func isPaused(m Member) bool { return m.Health.State == lifecycle.StatePaused }

func isStalled(m Member) bool { return m.Health.State == lifecycle.StateStalled }

func awaitsCheck(m Member) bool { return m.Enabled && m.Health == lifecycle.NotObserved }

func awaitsApproval(m Member) bool { return m.Health.Reason == addon.ReasonPendingApproval }

func awaitsDependency(m Member) bool { return m.Health.Reason == addon.ReasonDependency }

func not(is func(Member) bool) func(Member) bool {
	return func(m Member) bool { return !is(m) }
}

func filter(members []Member, keep func(Member) bool) []Member {
	// Members are large, and growing a slice of thousands would copy them many times.
	count := 0
	for _, m := range members {
		if keep(m) {
			count++
		}
	}

	kept := make([]Member, 0, count)
	for _, m := range members {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

func names(members []Member) string {
	all := make([]string, len(members))
	for i, m := range members {
		all[i] = m.Name
	}
	return lifecycle.FirstFew(all)
}

func namesWithCause(unavailable []Member) string {
	all := make([]string, len(unavailable))
	for i, m := range unavailable {
		all[i] = fmt.Sprintf("%s (%s)", m.Name, m.Unavailable)
	}
	return lifecycle.FirstFew(all)
}
