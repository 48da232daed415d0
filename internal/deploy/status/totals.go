package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// Counts holds how often each state or version occurs.
type Counts map[string]int

// Count is one entry of Counts.
type Count struct {
	Name  string
	Count int
}

// Total is the sum of the counts.
func (c Counts) Total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}

// Problems is the sum of the counts of states that are not ready.
func (c Counts) Problems() int {
	total := 0
	for state, n := range c {
		if IsProblem(state) {
			total += n
		}
	}
	return total
}

// ByState lists the counts of states, those that most need a person first.
func (c Counts) ByState() []Count { return c.sorted(CompareStates[string]) }

// ByFrequency lists the counts, the highest first.
func (c Counts) ByFrequency() []Count {
	return c.sorted(func(a, b string) int { return cmp.Or(cmp.Compare(c[b], c[a]), cmp.Compare(a, b)) })
}

func (c Counts) sorted(compare func(a, b string) int) []Count {
	var counts []Count
	for _, name := range slices.SortedFunc(maps.Keys(c), compare) {
		counts = append(counts, Count{Name: name, Count: c[name]})
	}
	return counts
}

// describeStates returns, for example, "1 Stalled, 9 Ready".
func (c Counts) describeStates() string {
	var parts []string
	for _, each := range c.ByState() {
		parts = append(parts, fmt.Sprintf("%d %s", each.Count, each.Name))
	}
	return strings.Join(parts, ", ")
}

// Totals counts by state. An add-on counts once for each cluster that has it.
type Totals struct {
	Clusters Counts `json:"clusters"`
	AddOns   Counts `json:"addOns"`
}

// Totals counts the clusters and their add-ons.
func (o Overview) Totals() Totals {
	totals := Totals{Clusters: Counts{}, AddOns: Counts{}}
	for _, cluster := range o.Clusters {
		totals.Clusters[string(cluster.State)]++
		for _, addOn := range cluster.AddOns {
			totals.AddOns[string(addOn.State)]++
		}
	}
	return totals
}

// AddOnSummary counts the clusters that have an add-on.
type AddOnSummary struct {
	Name   string `json:"name"`
	States Counts `json:"states"`
	// Versions counts the versions that the clusters have, and not those that they wait for.
	Versions Counts `json:"versions"`
}

// ByAddOn sums up each add-on, in the order of their names.
func (o Overview) ByAddOn() []AddOnSummary {
	byName := map[string]AddOnSummary{}
	for _, cluster := range o.Clusters {
		for _, addOn := range cluster.AddOns {
			summary, known := byName[addOn.Name]
			if !known {
				summary = AddOnSummary{Name: addOn.Name, States: Counts{}, Versions: Counts{}}
				byName[addOn.Name] = summary
			}
			summary.States[string(addOn.State)]++
			if addOn.Version != "" {
				summary.Versions[cmp.Or(addOn.CurrentVersion, addOn.Version)]++
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b AddOnSummary) int { return cmp.Compare(a.Name, b.Name) })
}

// WorstState returns the state that most needs a person.
func (s AddOnSummary) WorstState() string { return s.States.ByState()[0].Name }

// ProblemsFirst returns the add-ons that are not ready everywhere, and then the others.
func ProblemsFirst(addOns []AddOnSummary) []AddOnSummary {
	return slices.SortedStableFunc(slices.Values(addOns), func(a, b AddOnSummary) int {
		return compareProblems(a.WorstState(), b.WorstState())
	})
}

// ProblemsFirst returns the clusters that are not ready, and then the others.
func (o Overview) ProblemsFirst() []Cluster {
	clusters := slices.Clone(o.Clusters)
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return compareProblems(a.State, b.State) })
	return clusters
}

// AddOnsProblemsFirst returns the cluster's add-ons that are not ready, and then the others.
func (c Cluster) AddOnsProblemsFirst() []fleetv1.SpokeAddOnStatus {
	return slices.SortedStableFunc(slices.Values(c.AddOns), func(a, b fleetv1.SpokeAddOnStatus) int {
		return compareProblems(a.State, b.State)
	})
}

// compareProblems is CompareStates, except that all states without a problem are equal.
func compareProblems[State ~string](a, b State) int {
	if !IsProblem(a) && !IsProblem(b) {
		return 0
	}
	return CompareStates(a, b)
}
