package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// maxLinesOfNewObject keeps one large new object, such as a CRD, from burying the rest of the diff.
const maxLinesOfNewObject = 40

// actionsInTotals is the order of the actions in the last line.
var actionsInTotals = []plan.Action{
	plan.Create, plan.Update, plan.Adopt, plan.TakeOver, plan.HandOver, plan.Run, plan.Release, plan.Keep, plan.Delete,
}

type printer struct {
	strings.Builder
	colour bool
}

// Text formats the report for people. With colour, deletions and problems are red.
func (r Report) Text(colour bool) string {
	p := &printer{colour: colour}
	p.deletions(r)
	if len(r.Hub) > 0 {
		p.section("On the hub", r.Hub)
	}
	for _, group := range r.AddOns {
		title := fmt.Sprintf("Add-on %s on %s", group.Name, strings.Join(group.Clusters, ", "))
		p.section(title+inParentheses(group.Note), group.Changes)
	}
	p.ending(r)
	return p.String()
}

func (p *printer) deletions(r Report) {
	if len(r.Deletions) == 0 {
		return
	}
	p.alert("These deletions need an approval (plan " + r.Plan + "):")
	for _, line := range Describe(r.Deletions) {
		p.alert("  " + line)
	}
	p.line("")
}

// ending writes the problems, the warnings and the totals.
func (p *printer) ending(r Report) {
	for _, problem := range r.Problems {
		p.alert("problem: " + problem.String())
	}
	for _, warning := range r.Warnings {
		p.line("warning: " + warning)
	}

	if len(r.Billable) > 0 {
		p.line(r.Billable.Sentence())
	}
	if r.Simulated {
		p.line("This is a simulated hub.")
	}
	switch {
	case r.Differs && r.Destructive:
		p.alert(r.Totals())
	case r.Differs:
		p.line(r.Totals())
	case len(r.Problems) == 0:
		p.line("No differences.")
	}
}

// Totals counts the changes by action.
func (r Report) Totals() string { return describeCounts(r.count()) + "." }

func describeCounts(counts map[plan.Action]int) string {
	var totals []string
	for _, action := range actionsInTotals {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%d to %s", counts[action], verb(action)))
		}
	}
	return strings.Join(totals, ", ")
}

func verb(action plan.Action) string {
	switch action {
	case plan.Delete:
		return "DELETE"
	case plan.HandOver:
		return "hand over"
	case plan.TakeOver:
		return "take over"
	default:
		return string(action)
	}
}

func inParentheses(note string) string {
	if note == "" {
		return ""
	}
	return " (" + note + ")"
}

func (p *printer) line(text string) {
	p.WriteString(status.Printable(text) + "\n")
}

// alert writes a line in red, if colour is on.
func (p *printer) alert(text string) {
	const boldRed, reset = "\x1b[1;31m", "\x1b[0m"
	if !p.colour {
		p.line(text)
		return
	}
	p.WriteString(boldRed + status.Printable(text) + reset + "\n")
}

func (p *printer) section(title string, changes []Change) {
	if len(changes) > 0 {
		title += ":"
	}
	p.line(title)
	for _, change := range changes {
		p.change(change)
	}
	p.line("")
}

func (p *printer) change(change Change) {
	p.heading(change)
	for _, line := range change.Lines() {
		p.line("          " + line)
	}
}

func (p *printer) heading(change Change) {
	heading := fmt.Sprintf("  %-7s %s", change.Verb(), change.Subject())
	if change.Destructive {
		p.alert(heading)
	} else {
		p.line(heading)
	}
}

// Verb is the action, as people read it.
func (c Change) Verb() string { return verb(c.Action) }

// Subject names the object, with the change's note.
func (c Change) Subject() string {
	return render.ID{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name}.String() + inParentheses(c.Note)
}

// Lines returns the changed fields as a unified diff.
func (c Change) Lines() []string {
	var lines []string
	for _, field := range c.Fields {
		lines = append(lines, field.lines()...)
	}
	hidden := len(lines) - maxLinesOfNewObject
	if hidden > 1 && c.Action == plan.Create {
		lines = append(lines[:maxLinesOfNewObject], fmt.Sprintf("  (%d more lines, which -o json has)", hidden))
	}
	return lines
}

// lines returns a unified diff of the field's YAML, with one line of context.
func (f Field) lines() []string {
	before := f.asYAML(f.Before)
	after := f.asYAML(f.After)
	if slices.Equal(before, after) {
		return []string{"~ " + before[0] + " changes"} // The values differ, but both are masked.
	}

	var lines []string
	for _, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(1) {
		if hunk[0].I1 > 0 {
			lines = append(lines, "  "+f.Path+": ...")
		}
		for _, op := range hunk {
			if op.Tag == 'e' { // The lines are equal.
				lines = append(lines, prefixed("  ", before[op.I1:op.I2])...)
				continue
			}
			lines = append(lines, prefixed("- ", before[op.I1:op.I2])...)
			lines = append(lines, prefixed("+ ", after[op.J1:op.J2])...)
		}
	}
	return lines
}

// asYAML returns the lines of "path: value". The path is put in after marshalling, so that it is never quoted.
func (f Field) asYAML(value any) []string {
	if value == nil {
		return nil
	}
	const placeholder = "k"
	encoded, _ := yaml.Marshal(map[string]any{placeholder: value})
	text := f.Path + strings.TrimPrefix(string(encoded), placeholder)
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func prefixed(prefix string, lines []string) []string {
	var result []string
	for _, line := range lines {
		result = append(result, prefix+line)
	}
	return result
}
