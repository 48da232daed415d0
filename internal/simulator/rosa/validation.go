package rosa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Each check returns the service's reason for rejecting a request, or "" if the request is valid.

func (c *call) checkCluster(d clusterDocument) string {
	for _, other := range c.state.Clusters {
		if other.Organization == c.Organization && other.Document.Name == d.Name {
			return fmt.Sprintf("There is already a cluster with the name '%s' in this organization", d.Name)
		}
	}
	switch {
	case !clusterName.MatchString(d.Name):
		return fmt.Sprintf("Cluster name '%s' is not valid", d.Name)
	case d.Product.ID != "rosa" || !d.Hypershift.Enabled || !d.MultiAZ:
		return "Only multi-zone ROSA clusters with hosted control planes are simulated"
	case d.AutoNode != nil || d.AWS.AutoNode != nil:
		return "Attribute 'auto_node' can be set only on a cluster that is ready"
	case d.FIPS && !d.Encrypted, d.Encrypted && d.AWS.Encryption == nil:
		return "FIPS needs etcd encryption, and that needs a KMS key"
	case (d.API.Listening == "internal") != d.AWS.PrivateLink:
		return "A private cluster needs PrivateLink, and only a private one may have it"
	}
	return checkRegistries(d.Registries)
}

func checkRegistries(config registries) string {
	if len(config.Sources.Allowed) > 0 && len(config.Sources.Blocked) > 0 {
		return "Allowed and blocked registries are mutually exclusive"
	}
	return ""
}

func (c *call) checkAWS(d clusterDocument) string {
	if reason := c.checkRoles(c.Organization, d.AWS); reason != "" {
		return reason
	}
	sts := d.AWS.STS
	roles := []string{sts.Installer, sts.Support}
	for _, operator := range sts.Operators {
		roles = append(roles, operator.RoleARN)
	}
	for _, arn := range append(roles, d.Properties[creatorProperty]) {
		if !strings.Contains(arn, ":iam::"+d.AWS.Account+":") {
			return fmt.Sprintf("'%s' is not in the cluster's account '%s'", arn, d.AWS.Account)
		}
	}

	switch {
	case !c.hasOCMRole(d.AWS.Account):
		return "The organization is not authorized to create clusters in this account"
	case !slices.Contains(c.billingAccounts(), d.AWS.Billing):
		return fmt.Sprintf("The billing account '%s' is not linked to the organization", d.AWS.Billing)
	case len(sts.Operators) != 8:
		return "Hosted control planes need 8 operator roles"
	case c.oidcConfig(sts.OIDC.ID) == nil:
		return fmt.Sprintf("OIDC configuration '%s' not found", sts.OIDC.ID)
	}
	return ""
}

// checkSubnets wants a private subnet in each zone, and public ones if and only if the cluster is public.
func (c *call) checkSubnets(d clusterDocument) string {
	known := c.subnets(c.Organization)
	var mayBePrivate int
	for _, subnet := range d.AWS.Subnets {
		if reason := checkSubnetOfStack(subnet, known[subnet], d); reason != "" {
			return reason
		}
		zone := known[subnet].Zone
		isPublic := known[subnet].Public
		switch {
		case !slices.Contains(d.Nodes.Zones, zone) || !strings.HasPrefix(zone, d.Region.ID):
			return fmt.Sprintf("Subnet '%s' was not found in the zones %v of the region '%s'",
				subnet, d.Nodes.Zones, d.Region.ID)
		case isPublic && d.AWS.PrivateLink:
			return fmt.Sprintf("Subnet '%s' is public, and the cluster is private", subnet)
		case !isPublic:
			mayBePrivate++
		}
	}

	switch {
	case mayBePrivate < len(d.Nodes.Zones):
		return "Each availability zone needs a private subnet"
	case !d.AWS.PrivateLink && len(d.AWS.Subnets) == len(d.Nodes.Zones):
		return "A public cluster needs a public subnet, beside the private subnet of each availability zone"
	}
	return ""
}

func checkNodes(nodes nodesDocument) string {
	zones := len(nodes.Zones)
	least := cmp.Or(nodes.Compute, 2)
	most := 0
	if nodes.Autoscale != nil {
		least = nodes.Autoscale.Min
		most = nodes.Autoscale.Max
	}
	switch {
	case zones == 0 || least%zones != 0 || most%zones != 0:
		return "The number of compute nodes must be a multiple of the number of availability zones"
	case max(least, most) < 2:
		return "A cluster needs at least 2 compute nodes"
	}
	return ""
}

func (c *call) checkPatch(patch clusterPatch) string {
	d := &c.cluster.Document
	channels := c.describeCluster(c.cluster).Version.AvailableChannels
	switch {
	case patch.Properties != nil && patch.Properties[creatorProperty] != d.Properties[creatorProperty]:
		return "Property 'rosa_creator_arn' cannot be changed"
	case patch.Properties == nil && !c.cluster.isServing():
		return fmt.Sprintf("Cluster '%s' is in '%s' state, and has to be ready", d.ID, d.State)
	case patch.Channel != "" && !slices.Contains(channels, patch.Channel):
		return fmt.Sprintf("Channel '%s' is not available for version '%s'", patch.Channel, d.Version.RawID)
	}
	return cmp.Or(checkAutoNode(patch, d), checkRegistries(patch.Registries))
}

func checkAutoNode(patch clusterPatch, d *clusterDocument) string {
	mode := cmp.Or(patch.AutoNode, d.AutoNode, &autoNode{}).Mode
	switch {
	case patch.AutoNode != nil && mode != "enabled":
		return "AutoNode can only be enabled"
	case patch.AWS.AutoNode != nil && mode != "enabled":
		return "An AutoNode role needs AutoNode to be enabled"
	case mode == "enabled" && patch.AWS.AutoNode == nil && d.AWS.AutoNode == nil:
		return "AutoNode needs a role"
	}
	return ""
}

// maxPoolTags counts only the tags of the request.
const maxPoolTags = 25

func checkPoolTags(tags map[string]string) string {
	if len(tags) > maxPoolTags {
		return fmt.Sprintf("A node pool can have at most %d tags", maxPoolTags)
	}
	for key := range tags {
		if strings.HasPrefix(key, "api.openshift.com/") || strings.HasPrefix(key, "red-hat-") {
			return fmt.Sprintf("'%s' is a system tag, and cannot be set", key)
		}
	}
	return ""
}

func checkPoolSettings(settings poolSettings) string {
	surge := settings.Upgrade.MaxSurge
	unavailable := settings.Upgrade.MaxUnavailable
	switch {
	case (settings.Replicas == nil) == (settings.Autoscaling == nil):
		return "Exactly one of 'replicas' and 'autoscaling' must be given"
	case settings.Autoscaling != nil && (settings.Autoscaling.Max < max(1, settings.Autoscaling.Min)):
		return "'max_replica' must be at least 1, and at least 'min_replica'"
	case settings.Replicas != nil && *settings.Replicas > 500:
		return "A cluster can have at most 500 nodes"
	case surge != "" && unavailable != "" && strings.HasSuffix(surge, "%") != strings.HasSuffix(unavailable, "%"):
		return "'max_surge' and 'max_unavailable' must be in the same unit"
	case settings.DrainGrace != nil && settings.DrainGrace.Unit != "minutes":
		return "The unit of 'node_drain_grace_period' must be 'minutes'"
	}
	return ""
}
