package rules

import (
	"slices"
	"strings"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// CheckOffered stalls unless a new cluster can have its version and its channel. offered is nil if the API has no such
// version.
func CheckOffered(spec rosav1.ROSAControlPlaneSpec, offered *redhat.Version) error {
	const reason = "UnknownVersion"
	const advice = "`rosa list versions --hosted-cp` shows those that it has"
	switch {
	case offered == nil:
		return lifecycle.Stalled(reason,
			"the Red Hat API has no version %s for hosted control planes in the channel group %s; %s",
			spec.Version, redhat.ChannelGroup(spec), advice)
	case offered.Withdrawn:
		return lifecycle.Stalled(reason, "the Red Hat API no longer installs the version %s; %s", spec.Version, advice)
	case spec.Channel != "" && len(offered.Channels) > 0 && !slices.Contains(offered.Channels, spec.Channel):
		return lifecycle.Stalled(reason, "the version %s is not in the channel %s; set spec.channel to one of %s",
			spec.Version, spec.Channel, strings.Join(offered.Channels, ", "))
	}
	return nil
}

// NoOCMRole says that an AWS account lacks its OCM role, and what to do.
func NoOCMRole(awsAccount string) string {
	return "the AWS account " + awsAccount + " has no OCM role that is linked to the organization, " +
		"which a ROSAOCMRoleConfig or `rosa create ocm-role --no-console` makes"
}
