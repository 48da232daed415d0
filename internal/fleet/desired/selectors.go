package desired

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Labels holds a cluster's labels, and says whether they are known.
type Labels struct {
	Values map[string]string
	// Unknown is true while the object that carries the labels is missing, for example during a restore. Values then
	// holds the labels that were last seen.
	Unknown bool

	// fromSpoke holds the labels in the Spoke's spec, which are always known.
	fromSpoke map[string]string
}

// ErrLabelsUnknown blocks an add-on that depends on unknown labels.
var ErrLabelsUnknown = lifecycle.Waiting("LabelsUnknown",
	"stays as it is until the Cluster or the imported cluster, which holds the labels, exists")

// withSpokeLabels returns the labels, overridden by those in the Spoke's spec.
func (l Labels) withSpokeLabels(fromSpoke map[string]string) Labels {
	return Labels{Values: lifecycle.Merge(l.Values, fromSpoke), Unknown: l.Unknown, fromSpoke: fromSpoke}
}

// canEvaluate reports whether the known labels are enough to tell if a selector matches. They are enough if they cover
// every requirement, or if they already fail one.
func (l Labels) canEvaluate(selector *metav1.LabelSelector) bool {
	if !l.Unknown || selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return false
	}

	requirements, _ := parsed.Requirements()
	allKnown := true
	for _, requirement := range requirements {
		if _, known := l.fromSpoke[requirement.Key()]; !known {
			allKnown = false
		} else if !requirement.Matches(labels.Set(l.fromSpoke)) {
			return true
		}
	}
	return allKnown
}

// Selects reports whether a selector matches labels. A nil selector matches nothing, and an empty one everything.
func Selects(selector *metav1.LabelSelector, clusterLabels map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(clusterLabels))
}

// enabledEntries returns the add-ons that a Spoke lists, followed by those whose selectors match it. It also returns
// the names of the add-ons whose selectors cannot be evaluated.
func enabledEntries(
	definitions addon.Definitions, spoke *fleetv1.Spoke, clusterLabels Labels,
) (entries []fleetv1.SpokeAddOn, undecided []string) {
	entries = make([]fleetv1.SpokeAddOn, 0, len(spoke.Spec.AddOns)+len(definitions))
	entries = append(entries, spoke.Spec.AddOns...)

	// Go backward, because the last of several matching versions wins.
	for _, definition := range slices.Backward(definitions) {
		handled := addon.Enables(entries, definition.Name) || slices.Contains(undecided, definition.Name)
		if definition.ClusterSelector == nil || handled {
			continue
		}
		if !clusterLabels.canEvaluate(definition.ClusterSelector) {
			undecided = append(undecided, definition.Name)
		} else if Selects(definition.ClusterSelector, clusterLabels.Values) {
			entries = append(entries, fleetv1.SpokeAddOn{Name: definition.Name, Version: addon.Version(definition)})
		}
	}

	// Put the selected add-ons back in the order of their definitions.
	slices.Reverse(entries[len(spoke.Spec.AddOns):])
	return entries, undecided
}

// LabelsOf returns the labels of the cluster that a Spoke refers to, if that cluster is a candidate.
func (c Candidates) LabelsOf(spoke *fleetv1.Spoke) (Labels, bool) {
	reference := addon.AccessOf(spoke.Spec.SpokeCluster).ClusterRef
	if reference == nil {
		return Labels{}, false
	}
	values, known := c[reference.Name]
	return Labels{Values: values}, known
}
