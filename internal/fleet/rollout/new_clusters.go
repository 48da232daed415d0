package rollout

import (
	"fmt"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
)

// admitNewClusters lets each cluster that has no revision yet install one that has passed a rollout. If there is no
// such revision, the cluster waits for its stage.
func (s *step) admitNewClusters() {
	// Each answer takes a look at every cluster, and most new clusters are alike.
	templates := map[[4]string]string{}
	for _, m := range filter(s.in.Members, needsFirstRevision) {
		alike := [...]string{fmt.Sprint(m.Stage, m.Overrides, m.ReadsLabels), m.Wanted.Template, m.Version, m.Variant}
		template, known := templates[alike]
		if !known && !overridesAreChanging(m, s.in.Members) {
			template = initialTemplate(m, s.precedentsFor(m))
		}
		templates[alike] = template

		if template != "" && !s.awaitsWindow(m) {
			s.admit(m, fleetv1.AdmitInstall, template)
		}
	}
}

// precedentsFor returns the clusters whose last good revisions a new cluster may get. If its stage needs an approval,
// those are only the stage's own, since nobody has approved any other revision for it.
func (s *step) precedentsFor(m Member) []Member {
	if m.Stage >= len(s.in.Spec.Stages) || s.in.Spec.Stages[m.Stage].Approval != fleetv1.ApprovalManual {
		return s.in.Members
	}
	return filter(s.in.Members, func(other Member) bool { return other.Stage == m.Stage })
}

func (s *step) awaitsWindow(m Member) bool {
	var ofStage fleetv1.Windows
	if m.Stage < len(s.in.Spec.Stages) {
		ofStage = s.in.Spec.Stages[m.Stage].Windows
	}
	return !m.Installed && window.For(s.in.Now, ofStage, m.Windows).Closed
}

func needsFirstRevision(m Member) bool {
	return m.Enabled && m.Assigned.Template == "" && isAvailable(m) && m.Undecided == nil
}

// initialTemplate returns a new cluster's wanted template if that has passed a rollout. Otherwise it returns the most
// common last good template among the clusters with the same version and variant, or "".
func initialTemplate(newCluster Member, members []Member) string {
	votes := map[string]int{}
	best := ""
	for _, other := range members {
		lastGood := other.LastGood.Template
		if lastGood == "" || lastGood == addon.InstalledTemplate {
			continue
		}
		if lastGood == newCluster.Wanted.Template {
			return lastGood
		}
		if other.Version != newCluster.Version || other.Variant != newCluster.Variant {
			continue
		}

		votes[lastGood]++
		// Unavailable clusters may have missed rollouts, so one available cluster outvotes them all.
		if isAvailable(other) {
			votes[lastGood] += len(members)
		}
		if votes[lastGood] > votes[best] {
			best = lastGood
		}
	}
	return best
}

// overridesAreChanging is true if a cluster that shares an override or a label variable with a new one has values that
// have yet to pass a rollout. The new cluster would get those values with any template, even after they have failed.
func overridesAreChanging(newCluster Member, members []Member) bool {
	isShared := func(index int) bool { return slices.Contains(newCluster.Overrides, index) }
	return slices.ContainsFunc(members, func(other Member) bool {
		changing := other.LastGood.Template != "" && other.LastGood.Values != other.Wanted.Values
		bothReadLabels := newCluster.ReadsLabels && other.ReadsLabels
		return changing && (bothReadLabels || slices.ContainsFunc(other.Overrides, isShared))
	})
}
