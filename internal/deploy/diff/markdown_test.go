package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
)

func update(name string, fields ...diff.Field) diff.Change {
	return diff.Change{Action: plan.Update, Kind: "Deployment", Namespace: "web", Name: name, Fields: fields}
}

func imageAt(index int, before, after any) diff.Field {
	return diff.Field{Path: fmt.Sprintf("spec.template.spec.containers[%d].image", index), Before: before, After: after}
}

// upgrade is a report in which two clusters differ only in their names, and a third loses an object.
func upgrade() diff.Report {
	version := diff.VersionChange{From: "1.0.0", To: "1.1.0", Chart: true}
	on := func(cluster string) diff.Group {
		named := diff.Field{Path: "metadata.labels.cluster", After: cluster}
		changes := []diff.Change{update("web", imageAt(0, "nginx:1.27", "nginx:1.28"), named)}
		return diff.Group{Name: "web", Clusters: []string{cluster}, Version: version, Changes: changes}
	}
	pruned := diff.Change{Action: plan.Delete, Kind: "ConfigMap", Namespace: "web", Name: "old", Destructive: true}
	return diff.Report{
		Differs:   true,
		Plan:      "0123456789ab",
		Deletions: []diff.Deletion{{Objects: []string{"HostedCluster dev"}, Note: "its data is lost"}},
		AddOns: []diff.Group{
			on("a"), on("b"), {Name: "zoo", Clusters: []string{"c"}, Note: "in stages", Changes: []diff.Change{pruned}},
		},
	}
}

func TestASummaryHasARowForEachKindOfChange(t *testing.T) {
	assert.Equal(t, `These deletions need an approval (plan 0123456789ab):
  HostedCluster dev: its data is lost

These objects would be pruned:
  from add-on zoo on c:
    ConfigMap web/old

ADD-ON   CLUSTERS   ON EACH       VERSIONS
zoo      c          1 to DELETE   (in stages)
web      a, b       1 to update   chart 1.0.0 → 1.1.0
                                  nginx 1.27 → 1.28

2 to update, 1 to DELETE.
`, upgrade().Summary(false))
}

func TestImageChangesAreSpeltOut(t *testing.T) {
	const digest = "@sha256:0123456789abcdef0123456789abcdef"
	sidecar := diff.Field{Path: "spec.template.spec.initContainers", After: []any{map[string]any{"image": "busybox"}}}
	for want, fields := range map[string][]diff.Field{
		"host:5000/a 1 → 2":               {imageAt(0, "host:5000/a:1", "host:5000/a:2")},
		"a 1 → 1@sha256:0123456789ab":     {imageAt(0, "a:1", "a:1"+digest)},
		"a 1 (removed); mirror/a 1 (new)": {imageAt(0, "a:1", "mirror/a:1")},
		"busybox latest (new)":            {sidecar},
		"b 1 (new)":                       {imageAt(0, "a:1", "b:1"), imageAt(1, nil, "a:1")},
		"":                                {{Path: "data.image", Before: "cat.png", After: "dog.png"}},
	} {
		report := diff.Report{AddOns: []diff.Group{{Changes: []diff.Change{update("web", fields...)}}}}
		assert.Equal(t, want, strings.Join(report.Rows()[0].Versions(), "; "))
	}
}

func asHTML(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	require.NoError(t, github.Convert([]byte(markdown), &page))
	return page.String()
}

func TestMarkdownHasDeletionsThenATableThenDetails(t *testing.T) {
	page := asHTML(t, upgrade().Markdown(true))
	assert.Regexp(t, `(?s)0123456789ab.*HostedCluster dev.*ConfigMap web/old.*<table>.*`+
		`<code>chart 1.0.0 → 1.1.0</code><br><code>nginx 1.27 → 1.28</code>.*</table>.*`+
		`<details>.*language-diff.*\n\+ spec.template.spec.containers\[0\].image: nginx:1.28`, page)
	assert.NotContains(t, page, "Left out")
	assert.NotContains(t, upgrade().Markdown(false), "<details>")
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for _, text := range []string{
		"`<img src=x>`", "``` \n<img src=x>", "a|<img src=x>|b", `a\|<img src=x>`, "</code></summary><img src=x>",
		"\n\n![x](http://x)", "\r````\r<img src=x>", "`",
	} {
		change := update(text, diff.Field{Path: text, After: text}, imageAt(0, nil, text))
		report := diff.Report{
			Deletions: []diff.Deletion{{Objects: []string{text}}},
			Problems:  []diff.Problem{{Message: text}},
			Warnings:  []string{text},
			AddOns:    []diff.Group{{Name: text, Clusters: []string{text}, Note: text, Changes: []diff.Change{change}}},
		}
		page := asHTML(t, report.Markdown(true))
		assert.NotContains(t, page, "<img", text)
		assert.Equal(t, 3, strings.Count(page, "</pre>"), text)
		assert.Equal(t, 4, strings.Count(page, "<td>"), text)
	}
}

func TestMarkdownFitsOneCommentAndSaysWhatItLacks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func(limit int) int { return random.IntN(1 + limit>>random.IntN(12)) }
	sawWhole, sawCut := false, false
	for range 40 {
		text := strings.Repeat([]string{"x", "ü", "`", "<"}[random.IntN(4)], 1+size(2000))
		var report diff.Report
		objects := 0
		for i := range size(300) {
			report.Deletions = append(report.Deletions, diff.Deletion{Objects: []string{fmt.Sprint(i, text)}})
			report.Problems = append(report.Problems, diff.Problem{Message: text})
		}
		for i := range size(300) {
			group := diff.Group{Name: fmt.Sprint(i, text), Clusters: []string{"a"}}
			for range 1 + size(20) {
				group.Changes = append(group.Changes, update("web", imageAt(0, nil, text)))
				objects++
			}
			report.AddOns = append(report.AddOns, group)
		}

		markdown := report.Markdown(true)
		require.LessOrEqual(t, len(markdown), 65_536)
		require.True(t, utf8.ValidString(markdown))
		require.Equal(t, strings.Count(markdown, "<details>"), strings.Count(asHTML(t, markdown), "</details>"))
		missing := objects - strings.Count(markdown, "@@ update")
		if missing > 0 {
			require.Regexp(t, fmt.Sprintf(`Left out.* %d changed objects? in the details`, missing), markdown)
		}
		sawCut = sawCut || missing > 0
		sawWhole = sawWhole || objects > 0 && !strings.Contains(markdown, "Left out")
	}
	require.True(t, sawWhole && sawCut)
}
