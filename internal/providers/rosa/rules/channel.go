package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// channelLag is how long the API may take to offer the upgrades of a new channel.
const channelLag = 5 * time.Minute

// minorVersion returns 4.19 for the version 4.19.3 and for the channel stable-4.19. It returns 0.0 for other text.
func minorVersion(text string) *version.Version {
	parsed, err := version.ParseGeneric(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz-"))
	if err != nil {
		return version.MajorMinor(0, 0)
	}
	return version.MajorMinor(parsed.Major(), parsed.Minor())
}

// hasOutgrown reports whether a version is too new for a channel.
func hasOutgrown(running, channel string) bool {
	return minorVersion(running).GreaterThan(minorVersion(channel))
}

// NeedsChannel reports whether a control plane is offered the wanted version only in another channel.
func NeedsChannel(wanted string, live *redhat.Cluster) bool {
	return hasOutgrown(wanted, live.Spec.Version) &&
		hasOutgrown(wanted, live.Spec.Channel) &&
		!slices.Contains(live.AvailableUpgrades, wanted)
}

// ChooseChannel returns the channel for a control plane that NeedsChannel. specChannel is spec.channel, if that is set.
func ChooseChannel(wanted, specChannel string, live *redhat.Cluster) (string, error) {
	prefix := redhat.ChannelGroup(live.Spec) + "-"
	// The group eus has only every other minor version, and that channel also offers the one before.
	candidates := slices.DeleteFunc(slices.Clone(live.AvailableChannels), func(channel string) bool {
		return !strings.HasPrefix(channel, prefix) || hasOutgrown(wanted, channel)
	})
	if len(candidates) == 0 {
		return "", lifecycle.Stalled("NoChannel",
			"%s is in the channel %s, to which %s cannot move; "+
				"upgrade one minor version at a time, from a recent patch",
			wanted, fmt.Sprint(prefix, minorVersion(wanted)), live.Spec.Version)
	}

	lowest := slices.MinFunc(candidates, func(a, b string) int {
		order, _ := minorVersion(a).Compare(minorVersion(b).String())
		return order
	})
	if specChannel != "" {
		return "", lifecycle.Stalled("NoChannel",
			"the channel %s does not offer %s; set spec.channel to %s, or remove it", specChannel, wanted, lowest)
	}
	return lowest, nil
}

// IsChannelNew reports whether the API may still offer the upgrades of the channel before.
func IsChannelNew(changedAt, now time.Time) bool { return now.Sub(changedAt) < channelLag }

// AwaitChannel returns an error while a channel that was set a moment ago may yet offer the wanted version.
func AwaitChannel(wanted string, live *redhat.Cluster, changedAt, now time.Time) error {
	isOffered := !isNewer(wanted, live.Spec.Version) || slices.Contains(live.AvailableUpgrades, wanted)
	if isOffered || !IsChannelNew(changedAt, now) {
		return nil
	}
	return Upgrading(wanted, "waiting for the new channel to offer it")
}
