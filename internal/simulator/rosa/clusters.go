package rosa

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// creatorProperty is the cluster property that holds the ARN of its creator.
const creatorProperty = "rosa_creator_arn"

var clusterName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,52}[a-z0-9])?$`)

func (c *cluster) isServing() bool {
	return c.Document.State == "ready" || c.Document.State == "updating"
}

func (c *cluster) setState(state string) {
	c.Document.State = state
	c.Document.Status.State = state
	c.Since = time.Now()
}

func (s *Service) describeCluster(c *cluster) clusterDocument {
	document := c.Document
	document.Channel = c.channel()
	shown := c.FormerVersion.or(document.Version.RawID)
	document.Version = s.describeVersion(shown, document.Version.ChannelGroup)
	document.Version.AvailableUpgrades = s.upgradesIn(c.FormerChannel.or(document.Channel), shown)

	document.Registries.TrustedCAs = map[string]string{}
	for registry := range c.Document.Registries.TrustedCAs {
		document.Registries.TrustedCAs[registry] = "REDACTED"
	}
	return document
}

// channel is that of the cluster's own minor version, until it is set to another.
func (c *cluster) channel() string {
	running := c.Document.Version
	return cmp.Or(c.Document.Channel, channelName(running.ChannelGroup, minorOf(running.RawID)))
}

func listClusters(c *call) reply {
	var all []clusterDocument
	for _, id := range slices.Sorted(maps.Keys(c.state.Clusters)) {
		each := c.state.Clusters[id]
		if c.canSee(each.caller) {
			all = append(all, c.describeCluster(each))
		}
	}
	return search(c, all, func(d clusterDocument) map[string]string {
		attributes := map[string]string{
			"id":                        d.ID,
			"name":                      d.Name,
			"product.id":                d.Product.ID,
			"aws.account_id":            d.AWS.Account,
			"aws.sts.role_arn":          d.AWS.STS.Installer,
			"aws.sts.oidc_endpoint_url": d.AWS.STS.Issuer,
		}
		// A list matches if any of its items does.
		for _, operator := range d.AWS.STS.Operators {
			if strings.Contains(c.request.URL.Query().Get("search"), "'"+operator.RoleARN+"'") {
				attributes["aws.sts.operator_iam_roles.role_arn"] = operator.RoleARN
			}
		}
		return attributes
	})
}

func getCluster(c *call) reply { return jsonReply(http.StatusOK, c.describeCluster(c.cluster)) }

func createCluster(c *call) reply {
	var d clusterDocument
	if rejection := decode(c, &d); rejection != nil {
		return *rejection
	}

	raw, group, offered := c.findVersion(d.Version.ID)
	otherGroup := d.Version.ChannelGroup != "" && d.Version.ChannelGroup != group
	otherChannel := d.Channel != "" && !strings.HasPrefix(d.Channel, group+"-")
	if !offered || c.isWithdrawn(raw) || otherGroup || otherChannel {
		return badRequest("Version '%s' is not available in the channel that was asked for", d.Version.ID)
	}
	if reason := cmp.Or(c.checkCluster(d), c.checkAWS(d), c.checkSubnets(d), checkNodes(d.Nodes)); reason != "" {
		return badRequest("%s", reason)
	}

	d.link = link{"Cluster", newID()}
	d.Version = versionDocument{RawID: raw, ChannelGroup: group}
	d.setDefaults()
	created := &cluster{
		Document: d,
		caller:   c.caller,
		Pools:    map[string]*pool{},
		Tokens:   map[string]time.Time{},
	}
	created.setState("validating")
	c.addDefaultPools(created)
	c.state.Clusters[d.ID] = created
	c.oidcConfig(d.AWS.STS.OIDC.ID).LastUsedAt = time.Now().UTC()
	c.awsAccount(c.Organization, d.AWS.Account).Install(d.ID, d.AWS.Subnets)
	return jsonReply(http.StatusCreated, c.describeCluster(created))
}

// setDefaults fills in the fields that the service sets on a new cluster.
func (d *clusterDocument) setDefaults() {
	d.DomainPrefix = cmp.Or(d.DomainPrefix, d.Name)
	if len(d.DomainPrefix) > 15 {
		d.DomainPrefix = "d" + newID()[:14]
	}

	network := &d.Network
	network.Machines = cmp.Or(network.Machines, "10.0.0.0/16")
	network.Pods = cmp.Or(network.Pods, "10.128.0.0/14")
	network.Services = cmp.Or(network.Services, "172.30.0.0/16")
	network.HostPrefix = cmp.Or(network.HostPrefix, 23)
	network.Type = cmp.Or(network.Type, "OVNKubernetes")

	d.AWS.STS.Issuer = issuerOf(d.AWS.STS.OIDC.ID)
}

// clusterPatch holds the fields of a cluster that can be changed.
type clusterPatch struct {
	Kind       string            `json:"kind"`
	Properties map[string]string `json:"properties"`
	Channel    string            `json:"channel"`
	AutoNode   *autoNode         `json:"auto_node"`
	Registries registries        `json:"registry_config"`
	Version    struct {
		Kind  string `json:"kind"`
		Group string `json:"channel_group"`
	} `json:"version"`
	AWS struct {
		AuditLog *roleARN `json:"audit_log"`
		AutoNode *roleARN `json:"auto_node"`
	} `json:"aws"`
}

func (p clusterPatch) applyTo(c *cluster, lag time.Duration) {
	d := &c.Document
	if p.Properties != nil {
		d.Properties = p.Properties
	}
	if p.Registries.TrustedCAs == nil {
		p.Registries.TrustedCAs = d.Registries.TrustedCAs
	}
	d.Registries = p.Registries

	before := c.channel()
	group, _, _ := strings.Cut(p.Channel, "-")
	d.Version.ChannelGroup = cmp.Or(group, p.Version.Group, d.Version.ChannelGroup)
	d.Channel = cmp.Or(p.Channel, channelName(d.Version.ChannelGroup, channelMinor(before)))
	if d.Channel != before {
		c.FormerChannel = former(before, lag)
	}

	d.AutoNode = cmp.Or(p.AutoNode, d.AutoNode)
	d.AWS.AutoNode = cmp.Or(p.AWS.AutoNode, d.AWS.AutoNode)
	d.AWS.AuditLog = cmp.Or(p.AWS.AuditLog, d.AWS.AuditLog)
}

func updateCluster(c *call) reply {
	patch := clusterPatch{Registries: deepCopy(c.cluster.Document.Registries)}
	patch.Registries.TrustedCAs = nil // A map is replaced, not merged.
	if rejection := decode(c, &patch); rejection != nil {
		return *rejection
	}
	if reason := c.checkPatch(patch); reason != "" {
		return badRequest("%s", reason)
	}
	patch.applyTo(c.cluster, c.behavior(c.Organization).Lag)
	return getCluster(c)
}

func setDeleteProtection(c *call) reply {
	if rejection := decode(c, &c.cluster.Document.Protection); rejection != nil {
		return *rejection
	}
	return jsonReply(http.StatusOK, c.cluster.Document.Protection)
}

func deleteCluster(c *call) reply {
	d := c.cluster.Document
	switch {
	case d.Protection.Enabled:
		return badRequest("Delete protection is enabled for cluster '%s'", d.ID)
	case d.State == "uninstalling":
		return badRequest("Cluster '%s' is already being uninstalled", d.ID)
	}
	c.cluster.setState("uninstalling")
	return noContent
}
