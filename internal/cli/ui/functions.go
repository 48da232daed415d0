package ui

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// functions are what the templates can call.
var functions = template.FuncMap{
	"addOnPath":        addOnPath,
	"bar":              bar,
	"clusterPath":      clusterPath,
	"clustersOf":       action.ClustersOf,
	"count":            lifecycle.Count,
	"firstFew":         lifecycle.FirstFew,
	"installationPath": installationPath,
	"lineKind":         lineKind,
	"notesOf":          action.NotesOf,
	"shortCommit":      git.Short,
	"spans":            spans,
	"versionOf":        status.DescribeVersion,
	"time":             func(t time.Time) string { return t.Local().Format(time.DateTime) },
	"tone":             func(state any) string { return toneOf(fmt.Sprint(state)) },
}

func addOnPath(name string) string { return "/add-ons/" + url.PathEscape(name) }

func clusterPath(cluster status.ClusterName) string {
	return "/clusters/" + url.PathEscape(cluster.Namespace) + "/" + url.PathEscape(cluster.Name)
}

func installationPath(cluster status.ClusterName, addOn string) string {
	return clusterPath(cluster) + "/" + url.PathEscape(addOn)
}

// withQuery returns a path with the values that are not empty.
func withQuery(path string, values map[string]string) string {
	query := url.Values{}
	for key, value := range values {
		if value != "" {
			query.Set(key, value)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// toneOf returns the colour and the icon of a state. Each tone has an icon of its own.
func toneOf(state string) string {
	switch state {
	case "Ready", "Available", "Healthy", "Succeeded", "Complete", stagePassed:
		return "good"
	case "Stalled", "Failed", "Halted", "RolledBack", "Missing":
		return "bad"
	case "Retrying", "RollingBack":
		return "warn"
	case "Waiting", "Progressing", "Removing":
		return "busy"
	case "PendingApproval":
		return "ask"
	case "Paused":
		return "pause"
	}
	return "idle"
}

// segment is a part of a bar, in percent.
type segment struct {
	Tone         string
	Start, Width float64
}

// bar divides a bar among states. Even one among thousands is wide enough to see.
func bar(counts status.Counts) []segment {
	const minWidth = 1.5
	shared := 100 - minWidth*float64(len(counts))
	var segments []segment
	start := 0.0
	for _, each := range counts.ByState() {
		width := minWidth + shared*float64(each.Count)/float64(counts.Total())
		segments = append(segments, segment{Tone: toneOf(each.Name), Start: start, Width: width})
		start += width
	}
	return segments
}

// span is a part of a message.
type span struct {
	Text   string
	IsCode bool
}

// spans splits a message at the backticks around commands.
func spans(message string) []span {
	parts := strings.Split(message, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: message}}
	}
	var all []span
	for i, part := range parts {
		all = append(all, span{Text: part, IsCode: i%2 == 1})
	}
	return all
}

func lineKind(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return "added"
	case strings.HasPrefix(line, "-"):
		return "removed"
	}
	return "same"
}
