package rosa

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
)

type pool struct {
	Document poolDocument `json:"document"`
	// Instances are the ids of the pool's machines.
	Instances []string `json:"instances"`
	Deleting  bool     `json:"deleting"`
	// FormerVersion is still shown for a moment after an upgrade.
	FormerVersion formerValue `json:"formerVersion,omitzero"`
}

var (
	poolName     = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`)
	instanceType = regexp.MustCompile(`^[a-z][-a-z0-9]*\.(metal.*|[0-9]*xlarge)$`)
)

func (c *cluster) defaultPoolNames() []string {
	zones := c.Document.Nodes.Zones
	if len(zones) == 1 {
		return []string{"workers"}
	}
	var names []string
	for i := range zones {
		names = append(names, fmt.Sprint("workers-", i))
	}
	return names
}

// addDefaultPools spreads a new cluster's compute nodes over one pool for each zone.
func (c *call) addDefaultPools(to *cluster) {
	nodes := to.Document.Nodes
	zones := len(nodes.Zones)
	for i, zone := range nodes.Zones {
		d := poolDocument{link: link{ID: to.defaultPoolNames()[i]}, Zone: zone}
		d.AWS.InstanceType = cmp.Or(nodes.MachineType, &link{ID: "m5.xlarge"}).ID
		if nodes.RootVolume != nil {
			d.AWS.RootVolume = nodes.RootVolume.AWS
		}
		if nodes.Autoscale != nil {
			d.Autoscaling = &poolAutoscaling{Min: nodes.Autoscale.Min / zones, Max: nodes.Autoscale.Max / zones}
		} else {
			d.Replicas = new(cmp.Or(nodes.Compute, 2) / zones)
		}
		c.addPool(to, d, to.Document.Version.RawID)
	}
}

// addPool adds a pool with the defaults and tags that the service sets, which a client must not mistake for drift.
func (c *call) addPool(to *cluster, d poolDocument, version string) *pool {
	known := c.subnets(c.Organization)
	for _, subnet := range to.Document.AWS.Subnets {
		if d.Subnet == "" && !known[subnet].Public && (d.Zone == "" || d.Zone == known[subnet].Zone) {
			d.Subnet = subnet
		}
	}
	d.Zone = cmp.Or(d.Zone, known[d.Subnet].Zone, to.Document.Nodes.Zones[0])

	d.Kind = "NodePool"
	d.Version = versionDocument{RawID: version}
	d.AutoRepair = cmp.Or(d.AutoRepair, new(true))
	d.AWS.RootVolume.Size = cmp.Or(d.AWS.RootVolume.Size, 300)
	d.Upgrade.MaxSurge = cmp.Or(d.Upgrade.MaxSurge, "1")
	d.Upgrade.MaxUnavailable = cmp.Or(d.Upgrade.MaxUnavailable, "0")
	d.Status.Message = waitingForMachines

	tags := map[string]string{
		"api.openshift.com/id":           to.Document.ID,
		"api.openshift.com/nodepool-ocm": d.ID,
		"red-hat-managed":                "true",
	}
	maps.Copy(tags, to.Document.AWS.Tags)
	maps.Copy(tags, d.AWS.Tags)
	d.AWS.Tags = tags

	to.Pools[d.ID] = &pool{Document: d}
	return to.Pools[d.ID]
}

func (c *call) describePool(p *pool) poolDocument {
	d := p.Document
	full := c.describeVersion(p.FormerVersion.or(d.Version.RawID), c.cluster.Document.Version.ChannelGroup)
	// The service returns only a link to a pool's version, without the raw id.
	d.Version = versionDocument{link: link{"VersionLink", full.ID}, AvailableUpgrades: c.poolUpgrades(p)}
	return d
}

// poolUpgrades returns the versions that are newer than the pool's, and not newer than the control plane's.
func (c *call) poolUpgrades(p *pool) []string {
	return slices.DeleteFunc(slices.Clone(c.state.Prerequisites.Versions), func(other string) bool {
		return !isNewer(other, p.Document.Version.RawID) || isNewer(other, c.cluster.Document.Version.RawID)
	})
}

func listPools(c *call) reply {
	var all []poolDocument
	for _, name := range slices.Sorted(maps.Keys(c.cluster.Pools)) {
		all = append(all, c.describePool(c.cluster.Pools[name]))
	}
	return page(c, all)
}

func createPool(c *call) reply {
	var d poolDocument
	if rejection := decode(c, &d); rejection != nil {
		return *rejection
	}

	version, _, offered := c.findVersion(d.Version.ID)
	controlPlane := c.cluster.Document.Version.RawID
	switch {
	case !poolName.MatchString(d.ID):
		return badRequest("Node pool name '%s' is not valid", d.ID)
	case c.cluster.Pools[d.ID] != nil:
		return conflict("Node pool '%s' already exists", d.ID)
	case slices.Contains(c.cluster.defaultPoolNames(), d.ID):
		return badRequest("Node pool name '%s' is reserved", d.ID)
	case !offered || isNewer(version, controlPlane) || minorOf(version)+2 < minorOf(controlPlane):
		return badRequest("Version '%s' cannot be used with a control plane of version '%s'",
			d.Version.ID, controlPlane)
	case !instanceType.MatchString(d.AWS.InstanceType):
		return badRequest("Machine type '%s' is not supported", d.AWS.InstanceType)
	}
	reason := cmp.Or(c.checkPlacement(d), checkPoolTags(d.AWS.Tags), checkPoolSettings(d.poolSettings))
	if reason != "" {
		return badRequest("%s", reason)
	}

	created := c.addPool(c.cluster, d, version)
	return jsonReply(http.StatusCreated, c.describePool(created))
}

func (c *call) checkPlacement(d poolDocument) string {
	subnet, exists := c.subnets(c.Organization)[d.Subnet]
	switch {
	case d.Zone != "":
		return "Attribute 'availability_zone' is read-only"
	case d.Subnet != "" && !exists:
		return fmt.Sprintf("Subnet '%s' was not found", d.Subnet)
	case subnet.Public:
		return fmt.Sprintf("Subnet '%s' is public", d.Subnet)
	}
	return ""
}

func updatePool(c *call) reply {
	p := c.cluster.Pools[c.request.PathValue("pool")]
	before := p.Document.poolSettings
	patch := struct {
		link
		poolSettings
	}{poolSettings: deepCopy(before)}
	// These fields are replaced, not merged.
	patch.Replicas = nil
	patch.Autoscaling = nil
	patch.Labels = nil
	if rejection := decode(c, &patch); rejection != nil {
		return *rejection
	}

	if patch.ID != p.Document.ID {
		return badRequest("Attribute 'id' must be '%s'", p.Document.ID)
	}
	if patch.Replicas == nil && patch.Autoscaling == nil {
		patch.Replicas = before.Replicas
		patch.Autoscaling = before.Autoscaling
	}
	if patch.Labels == nil {
		patch.Labels = before.Labels
	}
	if reason := checkPoolSettings(patch.poolSettings); reason != "" {
		return badRequest("%s", reason)
	}
	p.Document.poolSettings = patch.poolSettings
	return jsonReply(http.StatusOK, c.describePool(p))
}

func deletePool(c *call) reply {
	name := c.request.PathValue("pool")
	for other, p := range c.cluster.Pools {
		if other != name && !p.Deleting {
			c.cluster.Pools[name].Deleting = true
			return noContent
		}
	}
	return badRequest("The last node pool of a cluster cannot be deleted")
}
