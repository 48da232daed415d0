// Package release renders an add-on's revision for one cluster, and holds what Helm calls a release: the state that
// makes a chart render the same way each time, and the order and progress of its hooks.
package release

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// State is what an inventory stores about a chart. It is zero for an add-on that is not a chart.
// Copies share their slices and maps, so those are never changed in place.
type State struct {
	// Key is a hash of the chart, its values, its namespace and ClusterVersion. A new key is an install or an upgrade.
	Key string `json:"key"`
	// ClusterVersion is the cluster's Kubernetes version when the release began.
	ClusterVersion string `json:"clusterVersion"`
	// AppliedFor is the cluster's version since then, if it has changed. A new minor version renders the chart again,
	// but is not a new release: no hook runs, and Key stays.
	AppliedFor string `json:"appliedFor,omitempty"`
	Number     int    `json:"number"`
	Upgrade    bool   `json:"upgrade,omitempty"`
	// Seed feeds the chart's random functions. Upgrades keep it, unless the chart looks up what it has generated.
	Seed string `json:"seed"`
	Time int64  `json:"time"`
	// KeptValues are the random values that the cluster had before the add-on adopted it, by the call that draws each.
	// They last as long as Seed.
	KeptValues map[string]string `json:"keptValues,omitempty"`
	// KeptFields are what the cluster had then in other generated fields, by a hash of what the chart puts there now.
	KeptFields map[string]string `json:"keptFields,omitempty"`
	// Generated holds the objects that a second rendering could change, such as those with a certificate or a lookup.
	Generated []*unstructured.Unstructured `json:"generated,omitempty"`
	// Objects holds the sorted ObjectName of each object of the first rendering. Later renderings keep to this list.
	Objects []string `json:"objects,omitempty"`
	// MissingAPIs are the APIs that the chart has asked for in vain. When one appears, Objects may grow.
	MissingAPIs []string `json:"missingAPIs,omitempty"`

	// Done holds "<event> <object>" for each hook that has succeeded, and "<event>" once all of an event's hooks have.
	Done []string `json:"done,omitempty"`
	// Skipped holds the events whose Jobs and Pods had no node to run on.
	Skipped []string `json:"skipped,omitempty"`
	// Failure is the message of a failed hook, which does not run again until there is a new reconcile request.
	Failure string `json:"failure,omitempty"`
	// FailedUnder is the add-on's reconcile request when the hook failed.
	FailedUnder string `json:"failedUnder,omitempty"`
	// FailedUnderSpoke is the Spoke's reconcile request when the hook failed.
	FailedUnderSpoke string `json:"failedUnderSpoke,omitempty"`
	// Attempt counts how often a failed hook has been run again.
	Attempt int `json:"attempt,omitempty"`
}

// Next returns the release with the given key: this one, or else its successor.
func (s State) Next(key, clusterVersion string) State {
	if s.Key == key {
		return s
	}
	installed := s.EventDone(chart.PostInstall) && len(s.Skipped) == 0
	return State{
		Key:            key,
		ClusterVersion: clusterVersion,
		Number:         s.Number + 1,
		Upgrade:        s.Upgrade || installed,
		Seed:           cmp.Or(s.Seed, rand.Text()),
		Time:           time.Now().Unix(),
		KeptValues:     s.KeptValues,
		KeptFields:     keptData(s.KeptFields),
	}
}

// ClusterVersionChanged reports whether the chart was last rendered for another minor version of Kubernetes.
func (s State) ClusterVersionChanged(current string) bool {
	return s.Key != "" && minorVersion(cmp.Or(s.AppliedFor, s.ClusterVersion)) != minorVersion(current)
}

// versionToRender hides the patch releases that providers install unasked, since those must not restart any pod.
func (s State) versionToRender(current string) string {
	if s.Key == "" || s.ClusterVersionChanged(current) {
		return current
	}
	return cmp.Or(s.AppliedFor, s.ClusterVersion)
}

func minorVersion(text string) string {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return text
	}
	return version.MajorMinor(parsed.Major(), parsed.Minor()).String()
}

// Generates reports whether the chart has generated or looked up some of an object's content.
func (s State) Generates(id render.ID) bool {
	return slices.ContainsFunc(s.Generated, func(object *unstructured.Unstructured) bool {
		return ObjectName(render.IDOf(object)) == ObjectName(id)
	})
}

// Has reports whether the release's first rendering had an object.
func (s State) Has(id render.ID) bool {
	_, found := slices.BinarySearch(s.Objects, ObjectName(id))
	return found
}

// ObjectName identifies an object within a release. It has no namespace, since a chart may leave that out.
func ObjectName(id render.ID) string {
	return id.GroupKind().String() + " " + id.Name
}

func objectNames(objects []*unstructured.Unstructured) []string {
	var names []string
	for _, object := range objects {
		names = append(names, ObjectName(render.IDOf(object)))
	}
	slices.Sort(names)
	return names
}
