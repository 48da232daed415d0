package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Row sums up the groups of an add-on whose changes differ only in detail.
type Row struct {
	AddOn    string
	Clusters []string
	Note     string
	// Counts counts the changes on each of the clusters by action.
	Counts  string
	Version VersionChange
	Images  []string
	// Groups holds the details.
	Groups []Group
}

// Rows returns the changes of the add-ons, with those that delete anything first.
func (r Report) Rows() []Row {
	var rows []Row
	index := map[string]int{}
	for _, group := range r.AddOns {
		counts := map[plan.Action]int{}
		for _, change := range group.Changes {
			counts[change.Action]++
		}
		row := Row{
			AddOn:   group.Name,
			Note:    group.Note,
			Counts:  cmp.Or(describeCounts(counts), "no changes"),
			Version: group.Version,
			Images:  imageChanges(group.Changes),
		}

		key := fmt.Sprintf("%#v", row)
		i, found := index[key]
		if !found {
			i = len(rows)
			index[key] = i
			rows = append(rows, row)
		}
		rows[i].Clusters = append(rows[i].Clusters, group.Clusters...)
		rows[i].Groups = append(rows[i].Groups, group)
	}

	rank := map[bool]int{false: 1}
	slices.SortStableFunc(rows, func(a, b Row) int { return rank[a.deletes()] - rank[b.deletes()] })
	return rows
}

func (r Row) deletes() bool { return slices.ContainsFunc(r.Groups[0].Changes, isDeletion) }

func isDeletion(change Change) bool { return change.Action == plan.Delete }

// Versions spells out the changes of the chart's version and of the images.
func (r Row) Versions() []string {
	if r.Version == (VersionChange{}) {
		return r.Images
	}
	return append([]string{r.Version.String()}, r.Images...)
}

func versionChange(before, after revision.Content) VersionChange {
	switch {
	case before.ChartVersion != after.ChartVersion:
		return VersionChange{From: before.ChartVersion, To: after.ChartVersion, Chart: true}
	case before.Version() != after.Version():
		return VersionChange{From: before.Version(), To: after.Version()}
	}
	return VersionChange{}
}

func (v VersionChange) String() string {
	if v.FromUnknown {
		v.From = "(unknown)"
	}
	if v.Chart {
		return describeStepOf("chart", v.From, v.To)
	}
	return describeStepOf("version", v.From, v.To)
}

func describeStepOf(subject, from, to string) string {
	switch {
	case from == "":
		return subject + " " + to + " (new)"
	case to == "":
		return subject + " " + from + " (removed)"
	}
	return subject + " " + from + " → " + to
}

// otherDeletions returns the deletions on clusters that need no approval, by group.
func (r Report) otherDeletions() []string {
	type clusterAddOn struct{ cluster, addOn string }
	listed := map[clusterAddOn]bool{}
	for _, deletion := range r.Deletions {
		listed[clusterAddOn{deletion.Cluster, deletion.AddOn}] = deletion.Uninstall
	}

	var deletions []Deletion
	for _, group := range r.AddOns {
		var objects []string
		for _, change := range group.Changes {
			if isDeletion(change) {
				objects = append(objects, change.Subject())
			}
		}
		for _, cluster := range group.Clusters {
			if len(objects) > 0 && !listed[clusterAddOn{cluster, group.Name}] {
				deletions = append(deletions, Deletion{Cluster: cluster, AddOn: group.Name, Objects: objects})
			}
		}
	}
	return describe(deletions, lifecycle.FirstFew)
}

// Summary is Text with a table in the place of the changed objects and their fields.
func (r Report) Summary(colour bool) string {
	p := &printer{colour: colour}
	p.deletions(r)
	if other := r.otherDeletions(); len(other) > 0 {
		p.alert("These objects would be pruned:")
		for _, line := range other {
			p.alert("  " + line)
		}
		p.line("")
	}

	if len(r.Hub) > 0 {
		p.line("On the hub:")
		for _, change := range r.Hub {
			p.heading(change)
		}
		p.line("")
	}
	if len(r.AddOns) > 0 {
		p.table(r.Rows())
	}
	p.ending(r)
	return p.String()
}

func (p *printer) table(rows []Row) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "ADD-ON\tCLUSTERS\tON EACH\tVERSIONS")
	for _, row := range rows {
		cells := []string{row.AddOn, lifecycle.FirstFew(row.Clusters), row.Counts, "-"}
		last := row.Versions()
		if row.Note != "" {
			last = append(slices.Clip(last), "("+row.Note+")")
		}
		for i := range max(1, len(last)) {
			if len(last) > 0 {
				cells[3] = last[i]
			}
			for j, cell := range cells {
				cells[j] = status.Printable(cell)
			}
			fmt.Fprintln(table, strings.Join(cells, "\t"))
			clear(cells)
		}
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.
	p.WriteString(text.String() + "\n")
}
