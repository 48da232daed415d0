package ibm

import (
	"cmp"
	"fmt"
)

// Prerequisite is a resource that exists before Slipway runs. It has an ID, a Name or both.
type Prerequisite struct {
	Kind  string `json:"kind"`
	ID    string `json:"id,omitempty"`
	Name  string `json:"name,omitempty"`
	Place string `json:"place,omitempty"`
	// Address is the content of a DNS record.
	Address string `json:"address,omitempty"`
	// Ports are those of a load balancer's listeners, or those that a VPC's default security group has open.
	Ports []int64 `json:"ports,omitempty"`
	// Bootable is for a volume.
	Bootable bool `json:"bootable,omitempty"`
	// Children are the resources inside this one.
	Children []Prerequisite `json:"holds,omitempty"`
}

// matches reports whether a resource in the right parent fulfils the prerequisite.
func (p Prerequisite) matches(r *resource) bool {
	if r.Kind != p.Kind {
		return false
	}
	if p.ID != "" {
		return r.ID == p.ID
	}
	named := r.Name == p.Name || r.Kind == kindNetwork && r.Name == dhcpNetworkName(p.Name)
	return named && (p.Place == "" || p.Place == r.Place)
}

// Seed adds those of the prerequisites that an account does not have.
func (s *Service) Seed(id string, prerequisites []Prerequisite) error {
	return s.withAccount(id, func(a *account) { a.seed(&resource{}, prerequisites) })
}

// seed adds prerequisites to a parent, which is empty for the top level.
func (a *account) seed(parent *resource, prerequisites []Prerequisite) {
	for _, wanted := range prerequisites {
		seeded := a.first(func(r *resource) bool { return r.Parent == parent.ID && wanted.matches(r) })
		if seeded == nil {
			seeded = a.addSeeded(parent, wanted)
		}
		if seeded.Kind == kindVPC && seeded.Seeded {
			a.openPorts(a.defaultGroup(seeded), wanted.Ports)
		}
		a.seed(seeded, wanted.Children)
	}
}

// addSeeded adds a prerequisite, and the resources that come with one of its kind.
func (a *account) addSeeded(parent *resource, wanted Prerequisite) *resource {
	r := a.add(&resource{
		Kind:     wanted.Kind,
		ID:       wanted.ID,
		Name:     cmp.Or(wanted.Name, wanted.ID),
		Place:    cmp.Or(wanted.Place, parent.Place, zones[0]),
		Parent:   parent.ID,
		Address:  wanted.Address,
		Bootable: wanted.Bootable,
		Seeded:   true,
	})
	switch r.Kind {
	case kindBalancer:
		for _, port := range wanted.Ports {
			a.addPool(r, r.Name, port)
		}
	case kindVPC:
		a.addVPCDefaults(r)
	case kindDHCP:
		a.addDHCPNetwork(r)
	}
	return r
}

func (a *account) openPorts(group *resource, ports []int64) {
	for _, port := range ports {
		name := fmt.Sprint("open-", port)
		if a.byName(kindRule, group.ID, name) != nil {
			continue
		}
		request := toJSON(ruleDocument{
			Direction: "inbound",
			Protocol:  "tcp",
			MinPort:   port,
			MaxPort:   port,
			Remote:    map[string]string{"cidr_block": "0.0.0.0/0"},
		})
		a.add(&resource{
			Kind:    kindRule,
			Name:    name,
			Place:   group.Place,
			Parent:  group.ID,
			Seeded:  true,
			Request: request,
		})
	}
}
