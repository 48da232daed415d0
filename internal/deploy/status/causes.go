package status

import (
	"regexp"
	"strings"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// incidental matches what differs between two clusters that fail for the same reason.
var incidental = regexp.MustCompile(strings.Join([]string{
	`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?`,                // A time.
	`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,              // A UID.
	`\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b`,                           // An IPv4 address.
	`\[[0-9a-f:]*:[0-9a-f:]*\](:\d+)?`,                           // An IPv6 address.
	`(-[b-df-hj-np-tv-xz2-9]{8,10})?-[b-df-hj-np-tv-xz2-9]{5}\b`, // What Kubernetes adds to the name of a pod.
}, "|"))

// cause is a message about one cluster, or about something else that has a name.
type cause struct {
	// kind keeps messages apart that must not be merged, such as those of two states.
	kind    string
	message string
	// names are what the message may call its cluster: the name, and the host of the API server.
	names []string
}

// general returns the cause without what is particular to its cluster.
func (c cause) general() string {
	message := c.message
	for _, name := range c.names {
		message = withoutWord(message, name)
	}
	return c.kind + "\n" + incidental.ReplaceAllString(message, "\x00")
}

// withoutWord blanks a word out wherever it is not a part of a longer one.
func withoutWord(text, word string) string {
	if word == "" {
		return text
	}
	isInWord := func(i int) bool {
		return i >= 0 && i < len(text) && strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789", text[i]) >= 0
	}
	var result strings.Builder
	for i := 0; i < len(text); {
		if strings.HasPrefix(text[i:], word) && !isInWord(i-1) && !isInWord(i+len(word)) {
			result.WriteByte(0)
			i += len(word)
			continue
		}
		result.WriteByte(text[i])
		i++
	}
	return result.String()
}

// groupByCause returns the items in groups that have one cause, in the order of their first items.
func groupByCause[T any](items []T, causeOf func(T) cause) [][]T {
	var groups [][]T
	// Equal messages belong together even if one of them happens to hold its own cluster's name.
	byText := map[string]int{}
	byGeneral := map[string]int{}
	for _, item := range items {
		c := causeOf(item)
		text := c.kind + "\n" + c.message
		i, found := byText[text]
		if !found {
			general := c.general()
			i, found = byGeneral[general]
			if !found {
				i = len(groups)
				groups = append(groups, nil)
				byGeneral[general] = i
			}
			byText[text] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// asOn marks a message as the example of several that differ only in names and addresses.
func asOn(message, cluster string) string { return message + " (as on " + cluster + ")" }

// GroupSteps merges the steps of clusters that are in one state for one cause.
func GroupSteps(steps []Step) []Step {
	causeOf := func(step Step) cause {
		if step.cluster == nil {
			return cause{kind: step.Name + "\n" + string(step.State), message: step.Message}
		}
		return cause{kind: step.prefix + string(step.State), message: step.Message, names: step.cluster}
	}

	var merged []Step
	for _, group := range groupByCause(steps, causeOf) {
		first := group[0]
		var names []string
		varies := false
		for _, step := range group {
			names = append(names, strings.TrimPrefix(step.Name, step.prefix))
			varies = varies || step.Message != first.Message
		}
		if varies {
			first.Message = asOn(first.Message, names[0])
		}
		first.Name = first.prefix + lifecycle.FirstFew(names)
		merged = append(merged, first)
	}
	return merged
}
