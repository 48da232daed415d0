package amazon

import (
	"net/http"
	"slices"
	"strings"
)

type securityGroup struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	VPC  string `json:"vpc"`
}

type networkInterface struct {
	ID       string `json:"id"`
	Subnet   string `json:"subnet"`
	VPC      string `json:"vpc"`
	Instance string `json:"instance"`
	// Cluster is the id of the instance's cluster.
	Cluster string `json:"cluster"`
}

var ec2Actions = map[string]action{
	"DescribeVpcs":              describeAll(typeVPC, "vpcSet", "vpcId"),
	"DescribeAddresses":         describeAll(typeElasticIP, "addressesSet", "allocationId"),
	"DescribeNetworkInterfaces": describeInterfaces,
	"DescribeSecurityGroups":    describeGroups,
	"CreateSecurityGroup":       createGroup,
	"DeleteSecurityGroup":       deleteGroup,
}

func describeAll(resourceType, listName, idName string) action {
	return func(c *call) (node, *failure) {
		var items []node
		for _, each := range c.existing(c.Region, resourceType) {
			items = append(items, element("item", text(idName, each.ID)))
		}
		return element(listName, items...), nil
	}
}

// selects reports whether the request's filter, if it has one, lets a VPC through.
func (c *call) selects(vpc string) bool {
	return c.get("Filter.1.Name") != "vpc-id" || c.get("Filter.1.Value.1") == vpc
}

func describeInterfaces(c *call) (node, *failure) {
	var items []node
	subnets := c.Subnets()
	for _, gateway := range c.existing(c.Region, typeNATGateway) {
		if c.selects(subnets[gateway.Properties["SubnetId"]].VPC) {
			items = append(items, element("item", text("networkInterfaceId", "eni"+gateway.ID[len("nat"):]),
				text("interfaceType", "nat_gateway"), text("description", "Interface for NAT Gateway "+gateway.ID)))
		}
	}
	for _, each := range c.Interfaces {
		if c.selects(each.VPC) {
			items = append(items, element("item", text("networkInterfaceId", each.ID),
				text("interfaceType", "interface"), element("attachment", text("instanceId", each.Instance))))
		}
	}
	return element("networkInterfaceSet", items...), nil
}

func describeGroups(c *call) (node, *failure) {
	groups := slices.Clone(c.Groups)
	for _, vpc := range c.existing(c.Region, typeVPC) {
		groups = append(groups, securityGroup{ID: "sg" + vpc.ID[len("vpc"):], Name: "default", VPC: vpc.ID})
	}
	var items []node
	for _, each := range groups {
		if c.selects(each.VPC) {
			items = append(items, element("item", text("groupId", each.ID), text("groupName", each.Name)))
		}
	}
	return element("securityGroupInfo", items...), nil
}

func createGroup(c *call) (node, *failure) {
	group := securityGroup{ID: newID("sg"), Name: c.get("GroupName"), VPC: c.get("VpcId")}
	c.Groups = append(c.Groups, group)
	return text("groupId", group.ID), nil
}

func deleteGroup(c *call) (node, *failure) {
	id := c.get("GroupId")
	i := slices.IndexFunc(c.Groups, func(each securityGroup) bool { return each.ID == id })
	if i < 0 {
		return "", refuse(http.StatusBadRequest, "InvalidGroup.NotFound", "The security group '%s' does not exist", id)
	}
	uses := func(each networkInterface) bool { return strings.HasPrefix(c.Groups[i].Name, each.Cluster) }
	if slices.ContainsFunc(c.Interfaces, uses) {
		return "", refuse(http.StatusBadRequest, "DependencyViolation", "resource %s has a dependent object", id)
	}
	c.Groups = slices.Delete(c.Groups, i, i+1)
	return text("return", "true"), nil
}

// Subnet is a subnet of a stack.
type Subnet struct {
	VPC, Zone, CIDR string
	// Public subnets have a route to an internet gateway.
	Public bool
	// Unfit says why a cluster cannot use it, or is "".
	Unfit string
}

// Subnets returns the subnets of all regions by id.
func (a *Account) Subnets() map[string]Subnet {
	subnets := map[string]Subnet{}
	for _, s := range a.Stacks {
		for _, r := range s.Resources {
			if r.Type == typeSubnet && r.exists() {
				subnets[r.ID] = s.subnet(r)
			}
		}
	}
	return subnets
}

// with returns the properties of a resource that has a type and a value for one property, or nil.
func (s *stack) with(resourceType, property, value string) map[string]string {
	for _, r := range s.Resources {
		if r.Type == resourceType && r.exists() && r.Properties[property] == value {
			return r.Properties
		}
	}
	return nil
}

func (s *stack) subnet(r *resource) Subnet {
	table := s.with(typeAssociation, "SubnetId", r.ID)["RouteTableId"]
	route := s.with(typeRoute, "RouteTableId", table)
	subnet := Subnet{
		VPC:    r.Properties["VpcId"],
		Zone:   r.Properties["AvailabilityZone"],
		CIDR:   r.Properties["CidrBlock"],
		Public: route["GatewayId"] != "",
	}
	role := `"kubernetes.io/role/internal-elb"`
	if subnet.Public {
		role = `"kubernetes.io/role/elb"`
	}
	switch {
	case route["DestinationCidrBlock"] != "0.0.0.0/0":
		subnet.Unfit = "has no route to the internet"
	case !strings.Contains(r.Properties["Tags"], role):
		subnet.Unfit = "lacks the tag " + role
	case s.with(typeVPC, "EnableDnsHostnames", "true") == nil:
		subnet.Unfit = "is in a VPC without DNS host names"
	}
	return subnet
}

// Install puts a cluster's instances and its security group into the network, if that is a stack's.
func (a *Account) Install(cluster string, subnetIDs []string) {
	subnets := a.Subnets()
	var vpc string
	for _, id := range subnetIDs {
		if subnet, found := subnets[id]; found && !subnet.Public {
			vpc = subnet.VPC
			a.Interfaces = append(a.Interfaces, networkInterface{newID("eni"), id, vpc, newID("i"), cluster})
		}
	}
	if vpc != "" {
		a.Groups = append(a.Groups, securityGroup{ID: newID("sg"), Name: cluster + "-vpce-private-router", VPC: vpc})
	}
}

// Uninstall removes a cluster's instances. It leaves the security group behind, as Red Hat's service can.
func (a *Account) Uninstall(cluster string) {
	a.Interfaces = slices.DeleteFunc(a.Interfaces, func(each networkInterface) bool { return each.Cluster == cluster })
}
