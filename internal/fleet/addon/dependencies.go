package addon

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

const (
	dependsOnAnnotation = "slipway.dev/depends-on"
	// stillNeedsAnnotation lists the dependencies that only an earlier revision has, for as long as the cluster runs
	// that revision or may roll back to it.
	stillNeedsAnnotation = "slipway.dev/still-needs"
)

// ReasonDependency is the reason of an add-on that is waiting for one of its dependencies.
const ReasonDependency = "WaitingForDependency"

// DependenciesOf reads what a ManagedClusterAddOn depends on.
func DependenciesOf(addOn metav1.Object) []string {
	return strings.Fields(addOn.GetAnnotations()[dependsOnAnnotation])
}

// NeedsOf returns the dependencies of a ManagedClusterAddOn, including those of its earlier revision.
func NeedsOf(addOn metav1.Object) []string {
	return append(DependenciesOf(addOn), strings.Fields(addOn.GetAnnotations()[stillNeedsAnnotation])...)
}

// SetDependencies records an add-on's dependencies. While its revision is changing, the former ones are kept too.
func SetDependencies(addOn *metav1.ObjectMeta, names []string, changing bool) {
	var former []string
	if changing {
		former = slices.DeleteFunc(NeedsOf(addOn), func(name string) bool { return slices.Contains(names, name) })
	}
	setAnnotation(addOn, stillNeedsAnnotation, strings.Join(former, " "))
	setAnnotation(addOn, dependsOnAnnotation, strings.Join(names, " "))
}

// Waves sorts names into groups, so that each name is in a later group than its dependencies. Names that are part of a
// cycle, or depend on one, form the last group.
func Waves(names []string, dependsOn func(string) []string) [][]string {
	var waves [][]string
	remaining := names
	isRemaining := func(name string) bool { return slices.Contains(remaining, name) }
	for len(remaining) > 0 {
		var ready, blocked []string
		for _, name := range remaining {
			if slices.ContainsFunc(dependsOn(name), isRemaining) {
				blocked = append(blocked, name)
			} else {
				ready = append(ready, name)
			}
		}
		if len(ready) == 0 {
			return append(waves, blocked)
		}
		waves = append(waves, ready)
		remaining = blocked
	}
	return waves
}

// checkDependencies checks that every dependency of d is defined in d or in defaults, and that none leads to a cycle.
func (d Definitions) checkDependencies(defaults Definitions, path *field.Path) FieldErrors {
	// Most fleets have few dependencies, and this runs for every spoke.
	hasDependencies := func(definition fleetv1.AddOn) bool { return len(definition.DependsOn) > 0 }
	if !slices.ContainsFunc(d, hasDependencies) && !slices.ContainsFunc(defaults, hasDependencies) {
		return nil
	}

	all := slices.Concat(defaults, d)
	graph := dependencyGraph{edges: map[string][]string{}, visited: map[string]bool{}}
	for _, definition := range all {
		graph.edges[definition.Name] = append(graph.edges[definition.Name], definition.DependsOn...)
	}

	var errs FieldErrors
	for i, definition := range d {
		dependsOn := path.Index(i).Child("dependsOn")
		for j, name := range definition.DependsOn {
			if _, defined := graph.edges[name]; !defined {
				errs.add(dependsOn.Index(j), all.Explain(name, ""))
			}
		}
		if cycle := graph.findCycle([]string{definition.Name}); cycle != nil {
			errs.add(dependsOn, "leads to a cycle: "+strings.Join(cycle, " -> "))
		}
	}
	return errs
}

type dependencyGraph struct {
	edges map[string][]string
	// visited is shared by all searches, so that each cycle is reported once.
	visited map[string]bool
}

// findCycle continues a depth-first search from the end of a trail, and returns the first cycle that it meets, or nil.
func (g dependencyGraph) findCycle(trail []string) []string {
	last := trail[len(trail)-1]
	if start := slices.Index(trail, last); start < len(trail)-1 {
		return trail[start:]
	}
	if g.visited[last] {
		return nil
	}

	g.visited[last] = true
	for _, next := range g.edges[last] {
		if cycle := g.findCycle(append(slices.Clip(trail), next)); cycle != nil {
			return cycle
		}
	}
	return nil
}

// MissingDependency returns a dependency of a definition that no entry enables, or "". A dependency is not missing if
// enabledElsewhere is true for one of its definitions.
func (d Definitions) MissingDependency(
	definition fleetv1.AddOn, entries []fleetv1.SpokeAddOn, enabledElsewhere func(fleetv1.AddOn) bool,
) string {
	for _, name := range definition.DependsOn {
		mayBeEnabled := func(other fleetv1.AddOn) bool { return other.Name == name && enabledElsewhere(other) }
		if !Enables(entries, name) && !slices.ContainsFunc(d, mayBeEnabled) {
			return name
		}
	}
	return ""
}

// HasPlacement reports whether a Placement enables the add-on, which it may do at any later time.
func HasPlacement(definition fleetv1.AddOn) bool { return definition.PlacementRef != nil }

// ExplainMissingDependency says what to do about a missing dependency.
func ExplainMissingDependency(dependency string) string {
	return fmt.Sprintf("depends on %s, which this cluster does not get; enable that too, or disable both", dependency)
}
