package rosa

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

var channelGroups = []string{"stable", "eus", "fast", "candidate", "nightly"}

// isPlausible reports whether a version could exist. It keeps a typo in a manifest from being seeded as a version.
func isPlausible(raw string) bool {
	parsed, err := version.ParseSemantic(raw)
	return err == nil && parsed.Major() == 4 && parsed.Minor() >= 14 && parsed.Minor() <= 30 && parsed.Patch() < 100
}

func minorOf(raw string) int { return int(version.MustParseSemantic(raw).Minor()) }

func isNewer(a, b string) bool {
	return version.MustParseSemantic(a).GreaterThan(version.MustParseSemantic(b))
}

var versionID = regexp.MustCompile(`^openshift-v(.+?)(?:-(eus|fast|candidate|nightly))?$`)

// findVersion parses a version id, and reports whether the version exists. Every version is in every channel group.
func (s *Service) findVersion(id string) (raw, group string, known bool) {
	if parts := versionID.FindStringSubmatch(id); parts != nil {
		raw = parts[1]
		group = cmp.Or(parts[2], "stable")
	}
	return raw, group, slices.Contains(s.state.Prerequisites.Versions, raw)
}

func (s *Service) describeVersion(raw, group string) versionDocument {
	id := strings.TrimSuffix("openshift-v"+raw+"-"+group, "-stable")
	document := versionDocument{link: link{"Version", id}, RawID: raw, ChannelGroup: group, HostedEnabled: true}
	for _, each := range channelGroups {
		channels := []string{channelName(each, minorOf(raw)), channelName(each, minorOf(raw)+1)}
		document.AvailableChannels = append(document.AvailableChannels, channels...)
	}
	return document
}

func channelName(group string, minor int) string { return fmt.Sprintf("%s-4.%d", group, minor) }

func channelMinor(channel string) int {
	_, number, _ := strings.Cut(channel, ".")
	minor, _ := strconv.Atoi(number)
	return minor
}

// upgradesIn returns the versions that a channel offers to a cluster that runs raw.
func (s *Service) upgradesIn(channel, raw string) []string {
	highest := min(channelMinor(channel), minorOf(raw)+1)
	return slices.DeleteFunc(slices.Clone(s.state.Prerequisites.Versions), func(other string) bool {
		return !isNewer(other, raw) || minorOf(other) > highest
	})
}

// formerValue is what the service goes on showing for a moment after a change.
type formerValue struct {
	Value string    `json:"value"`
	Until time.Time `json:"until"`
}

func former(value string, lag time.Duration) formerValue {
	return formerValue{Value: value, Until: time.Now().Add(lag)}
}

// or returns the former value while it is shown, and the current one afterwards.
func (f formerValue) or(current string) string {
	if time.Now().Before(f.Until) {
		return f.Value
	}
	return current
}

func (c *call) isWithdrawn(raw string) bool {
	return slices.Contains(c.behavior(c.Organization).WithdrawnVersions, raw)
}

func listVersions(c *call) reply {
	var all []versionDocument
	for _, raw := range c.state.Prerequisites.Versions {
		for _, group := range channelGroups {
			document := c.describeVersion(raw, group)
			document.Enabled = new(!c.isWithdrawn(raw))
			all = append(all, document)
		}
	}
	return search(c, all, func(v versionDocument) map[string]string {
		return map[string]string{"raw_id": v.RawID, "channel_group": v.ChannelGroup}
	})
}
