package status

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
)

// Table shows the clusters with their pools and add-ons, and below them the cause of everything that is not ready.
func (o Overview) Table() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	if len(o.Clusters) > 0 {
		writeRow(table, "NAME", "TYPE", "VERSION", "NAMESPACE", "STATE")
	} else if o.Hub.Running {
		fmt.Fprintln(table, "No clusters to show.")
	}
	for _, cluster := range o.Clusters {
		cluster.writeRows(table)
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.

	notes := o.notes()
	if len(notes) > 0 && text.Len() > 0 {
		text.WriteString("\n")
	}
	for _, note := range notes {
		text.WriteString(Printable(note) + "\n")
	}
	return text.String()
}

func (c Cluster) writeRows(table io.Writer) {
	writeRow(table, c.Label(), c.Type, orDash(Printable(c.Version)), "", string(c.State))
	for _, pool := range c.Pools {
		size := fmt.Sprintf("pool of %d", pool.Nodes)
		writeRow(table, "  "+pool.Name, size, orDash(Printable(pool.Version)), "", string(pool.State))
	}
	for _, addOn := range c.AddOns {
		namespace := orDash(Printable(addOn.Namespace))
		writeRow(table, "  "+addOn.Name, "add-on", orDash(Printable(addOn.Version)), namespace, string(addOn.State))
	}
}

func writeRow(table io.Writer, cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) }

func orDash(cell string) string { return cmp.Or(cell, "-") }

// notes returns the lines below the table.
func (o Overview) notes() []string {
	var notes []string
	if o.Hub.Simulated {
		notes = append(notes, "This is a simulated hub: no real cloud or cluster has been touched.")
	}
	if o.Hub.Simulated && slices.ContainsFunc(o.Clusters, func(c Cluster) bool { return len(c.AddOns) > 0 }) {
		notes = append(notes, "No container has run: pods only report success, webhooks allow everything, "+
			"APIServices serve no resources, and volumes hold no data.")
	}
	for _, problem := range o.Hub.Problems {
		notes = append(notes, "hub: "+problem)
	}
	notes = append(notes, groupedNotes(o.Clusters)...)
	for _, fleet := range o.Fleets {
		notes = append(notes, fleet.notes(o.hasPendingClusters())...)
	}
	for _, sync := range o.GitSyncs {
		notes = append(notes, sync.notes(o.hasPendingClustersOrFleets())...)
	}
	if slices.ContainsFunc(o.Clusters, Cluster.hasAddOnWithoutNodes) {
		notes = append(notes, "NoNodes: the add-on is applied, and the cluster has no nodes to run its workloads.")
	}
	return notes
}

func (c Cluster) hasAddOnWithoutNodes() bool {
	return slices.ContainsFunc(c.AddOns, func(addOn fleetv1.SpokeAddOnStatus) bool {
		return addOn.State == fleetv1.AddOnNoNodes
	})
}

// groupedNotes returns each note once, after the names of all the clusters that have it.
func groupedNotes(clusters []Cluster) []string {
	var order []string
	names := map[string][]string{}
	for _, cluster := range clusters {
		for _, note := range cluster.notes() {
			if names[note] == nil {
				order = append(order, note)
			}
			names[note] = append(names[note], cluster.Label())
		}
	}

	var notes []string
	for _, note := range order {
		notes = append(notes, strings.Join(names[note], ", ")+": "+note)
	}
	return notes
}

func (f Fleet) notes(clustersPending bool) []string {
	var notes []string
	name := f.Kind + " " + f.Label()
	if f.needsOwnLine(clustersPending) {
		notes = append(notes, name+": "+f.Message)
	}
	for _, each := range f.Rollouts {
		if each.Phase.Failed() && (clustersPending || f.showsRolloutFailure()) {
			each.Message = "" // The notes of a cluster or of the fleet have the cause already.
		}
		if each.Phase != fleetv1.RolloutComplete || each.Skipped > 0 {
			notes = append(notes, "rollout of "+each.AddOn+": "+rollout.Describe(each.RolloutProgress))
		}
	}
	if f.Warning != "" {
		notes = append(notes, name+": warning: "+f.Warning)
	}
	return notes
}

func (c Cluster) notes() []string {
	var notes []string
	// A message that only sums up the add-ons is replaced by their own messages.
	sumsUpAddOns := strings.HasPrefix(c.Message, "add-on ") && len(c.AddOns) > 0
	if c.Message != "" && !sumsUpAddOns {
		notes = append(notes, c.Message)
	}
	if c.MachinesOnly {
		notes = append(notes, "it has no control plane provider, so Ready means that its infrastructure and VMs are, "+
			"and says nothing of Kubernetes")
	}
	for _, pool := range c.Pools {
		note := "pool " + pool.Name + ": " + pool.Message
		if pool.Message != "" && note != c.Message {
			notes = append(notes, note)
		}
	}
	for _, addOn := range c.AddOns {
		waitsForCluster := addOn.State == fleetv1.AddOnWaiting && !sumsUpAddOns
		if addOn.Message != "" && addOn.State != fleetv1.AddOnNoNodes && !waitsForCluster {
			notes = append(notes, "add-on "+addOn.Name+": "+addOn.Message)
		}
	}
	return notes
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
