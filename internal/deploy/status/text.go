package status

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Layout chooses the table of a status.
type Layout string

// The layouts.
const (
	// BySize is ByCluster for up to maxListedClusters, and else ByAddOn.
	BySize    Layout = ""
	ByCluster Layout = "cluster"
	ByAddOn   Layout = "add-on"
)

const maxListedClusters = 12

// Text shows the totals, the cause of everything that is not ready, the rollouts, and then a table.
func (o Overview) Text(layout Layout) string {
	return paragraphs(o.totalsLine(), lines(o.problemLines()), o.table(layout), lines(o.notes()))
}

// ProblemsText is Text without what is ready. With BySize, it has no table.
func (o Overview) ProblemsText(layout Layout) string {
	problems := lines(o.problemLines())
	if len(o.Problems()) == 0 {
		problems = "No problems.\n" + problems
	}
	table := ""
	if layout != BySize {
		table = o.OnlyProblems().table(layout)
	}
	return paragraphs(o.totalsLine(), problems, table, lines(o.SimulationNotes()))
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func lines(texts []string) string {
	var all strings.Builder
	for _, text := range texts {
		all.WriteString(Printable(text) + "\n")
	}
	return all.String()
}

func (o Overview) totalsLine() string {
	if len(o.Clusters) == 0 && o.Hub.Running {
		return "No clusters to show.\n"
	}
	if len(o.Clusters) == 0 {
		return ""
	}
	totals := o.Totals()
	line := lifecycle.Count(len(o.Clusters), "cluster") + ": " + totals.Clusters.describeStates() + "."
	if len(totals.AddOns) > 0 {
		line += fmt.Sprintf(" %s in all: %s.",
			lifecycle.Count(totals.AddOns.Total(), "add-on"), totals.AddOns.describeStates())
	}
	return Printable(line) + "\n"
}

// problemLines has the problems, and then the rollouts that are not complete.
func (o Overview) problemLines() []string {
	var all []string
	for _, problem := range o.Problems() {
		all = append(all, problem.String())
		for _, detail := range problem.Details {
			all = append(all, "  "+detail)
		}
	}
	clustersPending := o.hasPendingClusters()
	for _, fleet := range o.Fleets {
		for _, each := range fleet.Rollouts {
			if each.Phase.Failed() && (clustersPending || fleet.showsRolloutFailure()) {
				each.Message = "" // The problem of a cluster or of the fleet has the cause already.
			}
			if each.IsOpen() {
				all = append(all, "rollout of "+each.AddOn+": "+rollout.Describe(each.RolloutProgress))
			}
		}
	}
	return all
}

func (o Overview) table(layout Layout) string {
	if len(o.Clusters) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	switch {
	case layout == ByAddOn:
		o.writeAddOns(table)
	case layout == ByCluster, len(o.Clusters) <= maxListedClusters:
		writeRow(table, "NAME", "TYPE", "VERSION", "NAMESPACE", "STATE")
		for _, cluster := range o.ProblemsFirst() {
			cluster.writeRows(table)
		}
	default:
		o.writeTypes(table)
		o.writeAddOns(table)
		fmt.Fprintln(table, "\n`status --by cluster` lists each cluster, and `status NAME` or -l only some.")
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.
	return text.String()
}

func (c Cluster) writeRows(table io.Writer) {
	writeRow(table, c.Label(), c.Type, orDash(c.Version), "", string(c.State))
	for _, pool := range c.Pools {
		size := fmt.Sprintf("pool of %d", pool.Nodes)
		writeRow(table, "  "+pool.Name, size, orDash(pool.Version), "", string(pool.State))
	}
	for _, addOn := range c.AddOnsProblemsFirst() {
		version := orDash(DescribeVersion(addOn))
		writeRow(table, "  "+addOn.Name, "add-on", version, orDash(addOn.Namespace), string(addOn.State))
	}
}

// DescribeVersion returns an add-on's version, after the one that the cluster still has.
func DescribeVersion(addOn fleetv1.SpokeAddOnStatus) string {
	if addOn.CurrentVersion == "" {
		return addOn.Version
	}
	return addOn.CurrentVersion + " → " + addOn.Version
}

// writeTypes writes a row for each type of cluster, and an empty line.
func (o Overview) writeTypes(table io.Writer) {
	types := Counts{}
	for _, cluster := range o.Clusters {
		types[cluster.Type]++
	}
	writeRow(table, "TYPE", "CLUSTERS", "VERSIONS", "STATES")
	for _, each := range types.ByFrequency() {
		versions := Counts{}
		states := Counts{}
		for _, cluster := range o.Clusters {
			if cluster.Type == each.Name {
				versions[orDash(cluster.Version)]++
				states[string(cluster.State)]++
			}
		}
		writeRow(table, each.Name, strconv.Itoa(each.Count), describeVersions(versions), states.describeStates())
	}
	fmt.Fprintln(table)
}

func (o Overview) writeAddOns(table io.Writer) {
	writeRow(table, "ADD-ON", "CLUSTERS", "VERSIONS", "STATES")
	for _, addOn := range ProblemsFirst(o.ByAddOn()) {
		clusters := strconv.Itoa(addOn.States.Total())
		writeRow(table, addOn.Name, clusters, describeVersions(addOn.Versions), addOn.States.describeStates())
	}
}

// describeVersions gives the number of clusters only if there are several versions.
func describeVersions(versions Counts) string {
	var parts []string
	for _, each := range versions.ByFrequency() {
		if len(versions) == 1 {
			return each.Name
		}
		parts = append(parts, fmt.Sprintf("%s (%d)", each.Name, each.Count))
	}
	return orDash(lifecycle.FirstFew(parts))
}

func writeRow(table io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = Printable(cell)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func orDash(cell string) string { return cmp.Or(cell, "-") }

// SimulationNotes says what a simulated hub has not done. It is empty for a real one.
func (o Overview) SimulationNotes() []string {
	if !o.Hub.Simulated {
		return nil
	}
	notes := []string{"This is a simulated hub: no real cloud or cluster has been touched."}
	if slices.ContainsFunc(o.Clusters, func(c Cluster) bool { return len(c.AddOns) > 0 }) {
		notes = append(notes, "No container has run: pods only report success, webhooks allow everything, "+
			"APIServices serve no resources, and volumes hold no data.")
	}
	return notes
}

func (o Overview) notes() []string {
	notes := append(o.SimulationNotes(), o.Remarks()...)
	othersPending := o.hasPendingClustersOrFleets()
	for _, sync := range o.GitSyncs {
		if !sync.needsOwnLine(othersPending) {
			notes = append(notes, sync.root.String()+": commit "+sync.Commit+" is applied")
		}
	}
	return notes
}

// Remarks returns what is worth knowing, and keeps nothing from being ready.
func (o Overview) Remarks() []string {
	var remarks []string
	for _, message := range o.clusterMessages() {
		if !IsProblem(message.State) {
			remarks = append(remarks, message.String())
		}
	}
	for _, fleet := range o.Fleets {
		if fleet.Warning != "" {
			remarks = append(remarks, fleet.title()+": warning: "+fleet.Warning)
		}
	}
	var ready []string
	for _, each := range o.Prerequisites {
		if each.isReadyOrIdle() {
			ready = append(ready, each.root.String())
		}
		if each.Warning != "" {
			remarks = append(remarks, each.root.String()+": warning: "+each.Warning)
		}
	}
	if len(ready) > 0 {
		remarks = append(remarks, lifecycle.FirstFew(ready)+": ready")
	}
	if o.Totals().AddOns[string(fleetv1.AddOnNoNodes)] > 0 {
		remarks = append(remarks, "NoNodes: the add-on is applied, and the cluster has no nodes to run its workloads.")
	}
	return remarks
}

// Printable replaces control characters with spaces, so that text from a cluster stays on one line and cannot send
// commands to a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
