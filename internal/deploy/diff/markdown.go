package diff

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// GitHub takes a comment of 65,536 characters. Counting bytes is on the safe side of that, and what is left over is
// for the list of what was left out, and for a few lines of the user's own.
const (
	maxMarkdown = 63_000
	// Each of these ends a section, so that a long one leaves room for those after it.
	endOfApprovals = 25_000
	endOfDeletions = 32_000
	endOfProblems  = 40_000
	endOfTable     = 55_000

	maxLineBytes = 1_000
	// maxLinesOfObject keeps one large object, such as a CRD, from taking the room of all others.
	maxLinesOfObject = 60
)

// markdown writes a comment of limited size. Text from files and clusters appears only as code, where it can neither
// format anything, nor link, nor mention anybody.
type markdown struct {
	strings.Builder
	leftOut []string
}

// Markdown formats the report for a comment on a pull request.
func (r Report) Markdown(withDetails bool) string {
	m := &markdown{}
	m.title(r)
	if len(r.Deletions) > 0 {
		m.lines("Deletions that need an approval (plan `"+r.Plan+"`)", "the deletions that need an approval",
			describe(r.Deletions, lifecycle.FirstFew), endOfApprovals)
	}
	m.lines("Objects that would be pruned", "the pruned objects", r.otherDeletions(), endOfDeletions)
	m.lines("Problems and warnings", "the problems and warnings", r.problemLines(), endOfProblems)

	rows := r.Rows()
	m.table(r.Hub, rows)
	if withDetails {
		m.details(r.Hub, rows)
	}
	if len(m.leftOut) > 0 {
		fmt.Fprintf(m, "**Left out, to fit one comment:** %s. `slipway diff` prints them.\n",
			strings.Join(m.leftOut, "; "))
	}
	return m.String()
}

func (m *markdown) title(r Report) {
	outcome := "No differences."
	switch {
	case r.Differs:
		outcome = r.Totals()
	case len(r.Problems) > 0:
		outcome = "The diff is incomplete."
	}
	fmt.Fprintf(m, "### Slipway: %s\n\n", outcome)
	if len(r.Billable) > 0 {
		m.WriteString(r.Billable.Sentence() + "\n\n")
	}
	if r.Simulated {
		m.WriteString("This is a simulated hub.\n\n")
	}
}

func (r Report) problemLines() []string {
	var lines []string
	for _, problem := range r.Problems {
		if len(problem.Clusters) > 0 {
			problem.Clusters = []string{lifecycle.FirstFew(problem.Clusters)}
		}
		lines = append(lines, "problem: "+problem.String())
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}

// lines writes a section with as many lines as fit before end.
func (m *markdown) lines(heading, subject string, lines []string, end int) {
	if len(lines) == 0 {
		return
	}
	room := end - m.Len()
	var shown []string
	for _, line := range lines {
		line = oneLine(line)
		room -= len(line) + 1
		if room < 0 {
			break
		}
		shown = append(shown, line)
	}
	if missing := len(lines) - len(shown); missing > 0 {
		shown = append(shown, fmt.Sprintf("(%d more lines)", missing))
		m.leaveOut(missing, "line", "of "+subject)
	}
	fmt.Fprintf(m, "#### %s\n\n%s\n", heading, codeBlock("text", shown))
}

func (m *markdown) leaveOut(count int, noun, ofWhat string) {
	if count > 0 {
		m.leftOut = append(m.leftOut, lifecycle.Count(count, noun)+" "+ofWhat)
	}
}

func (m *markdown) table(onHub []Change, rows []Row) {
	if len(onHub)+len(rows) == 0 {
		return
	}
	m.WriteString("| Add-on | Clusters | Changes on each | Versions |\n|---|---|---|---|\n")
	if len(onHub) > 0 {
		fmt.Fprintf(m, "| | the hub | %s | |\n", describeCounts(Report{Hub: onHub}.count()))
	}

	missing := 0
	for _, row := range rows {
		changes := row.Counts
		if row.Note != "" {
			changes += "<br>" + cell(row.Note)
		}
		var versions []string
		for _, version := range row.Versions() {
			versions = append(versions, cell(version))
		}
		line := fmt.Sprintf("| %s | %s | %s | %s |\n",
			cell(row.AddOn), cell(lifecycle.FirstFew(row.Clusters)), changes, strings.Join(versions, "<br>"))
		if m.Len()+len(line) > endOfTable {
			missing++
			continue
		}
		m.WriteString(line)
	}
	m.leaveOut(missing, "row", "of the table")
	m.WriteString("\n")
}

// details writes the changed fields, folded. Each row gets its first group before any gets a second, and a group may
// take only its share of the room that is left.
func (m *markdown) details(onHub []Change, rows []Row) {
	var first, further []Group
	for _, row := range rows {
		first = append(first, row.Groups[0])
		further = append(further, row.Groups[1:]...)
	}
	if len(onHub) > 0 {
		first = append(first, Group{Changes: onHub})
	}

	const minShare = 4_000
	var omitted omissions
	for i, group := range append(first, further...) {
		left := maxMarkdown - m.Len()
		share := min(left, max(minShare, left/max(1, len(first)-i)))
		m.WriteString(folded(group, share, &omitted))
	}
	m.leaveOut(omitted.objects, "changed object", "in the details")
	m.leaveOut(omitted.lines, "line", "of long changes")
}

// omissions counts what the details lack.
type omissions struct{ objects, lines int }

// folded returns as many of a group's changes as fit into size bytes, or "" if none does.
func folded(group Group, size int, omitted *omissions) string {
	title := "On the hub"
	if group.Name != "" {
		title = "<code>" + html.EscapeString(oneLine(group.Name+" on "+lifecycle.FirstFew(group.Clusters))) + "</code>"
	}
	const frame = 2*maxLineBytes + 100 // The tags, and two fences that are longer than any line.
	room := size - len(title) - frame

	var lines []string
	missing := 0
	for _, change := range group.Changes {
		block, cut := markdownLines(change)
		needed := len(strings.Join(block, "\n")) + 1
		if needed > room {
			missing++
			continue
		}
		room -= needed
		omitted.lines += cut
		lines = append(lines, block...)
	}
	omitted.objects += missing
	if len(lines) == 0 {
		return ""
	}
	if missing > 0 {
		lines = append(lines, "# and "+lifecycle.Count(missing, "more object"))
	}
	return "<details><summary>" + title + "</summary>\n\n" + codeBlock("diff", lines) + "\n</details>\n\n"
}

// markdownLines returns the lines of a change, and how many more it has.
func markdownLines(change Change) (lines []string, cut int) {
	lines = append([]string{"@@ " + change.Verb() + " " + change.Subject() + " @@"}, change.Lines()...)
	cut = max(0, len(lines)-maxLinesOfObject)
	if cut > 0 {
		lines = append(lines[:maxLinesOfObject], fmt.Sprintf("  (%d more lines)", cut))
	}
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines, cut
}

func oneLine(text string) string {
	text = status.Printable(text)
	if len(text) <= maxLineBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineBytes], "") + "…"
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns more backticks than a text has in a row.
func fenceFor(text string, atLeast int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}

func codeBlock(language string, lines []string) string {
	text := strings.Join(lines, "\n")
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// cell returns text as code in a table.
func cell(text string) string {
	text = strings.ReplaceAll(oneLine(text), "|", `\|`)
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
