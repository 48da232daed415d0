package redhat

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
)

const stableGroup = "stable"

// versionAffixes matches what a version's id has before and after the version number.
var versionAffixes = regexp.MustCompile(`^openshift-v|-(eus|fast|candidate|nightly)$`)

// ChannelGroup returns the channel group that a cluster's versions come from.
func ChannelGroup(spec rosav1.ROSAControlPlaneSpec) string {
	group, _, _ := strings.Cut(spec.Channel, "-")
	return cmp.Or(group, spec.ChannelGroup, stableGroup)
}

// versionID returns the API's id for a version: "openshift-v4.18.1-fast", or "openshift-v4.18.1" if it is stable.
func versionID(version, group string) string {
	return strings.TrimSuffix("openshift-v"+version+"-"+group, "-"+stableGroup)
}

// rawVersion returns the version number. A pool's version may be only a link, which has just the id.
func rawVersion(version *cmv1.Version) string {
	return cmp.Or(version.RawID(), versionAffixes.ReplaceAllString(version.ID(), ""))
}

// Version is a version of OpenShift for hosted control planes.
type Version struct {
	// Withdrawn is true if no new cluster can have it.
	Withdrawn bool
	Channels  []string
}

// Version returns a version from a channel group, or nil if there is none.
func (v *View) Version(ctx context.Context, version, group string) (*Version, error) {
	search := func(ctx context.Context) (*Version, error) {
		byVersion, err := searchEquals("raw_id", version)
		if err != nil {
			return nil, err
		}
		byGroup, err := searchEquals("channel_group", group)
		if err != nil {
			return nil, err
		}

		response, err := v.client.api.Versions().List().
			Search(byVersion+" AND "+byGroup).
			Parameter("product", "hcp").
			Size(1).
			SendContext(ctx)
		found := response.Items().Get(0)
		if err != nil || !found.HostedControlPlaneEnabled() {
			return nil, err
		}
		enabled, saysEnabled := found.GetEnabled()
		forROSA, saysForROSA := found.GetROSAEnabled()
		withdrawn := saysEnabled && !enabled || saysForROSA && !forROSA
		return &Version{Withdrawn: withdrawn, Channels: found.AvailableChannels()}, nil
	}
	return cloud.Observe(ctx, v.View, "version:"+versionID(version, group), cloud.IdleInterval, search)
}
