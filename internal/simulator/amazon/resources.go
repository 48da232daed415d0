package amazon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// createResources reports whether all of a stack's resources could be created.
func (c *call) createResources(s *stack) bool {
	parsed, order, _ := parseTemplate(s.Template)
	for i, name := range order {
		created := &resource{Name: name, Type: parsed.Resources[name].Type, Properties: map[string]string{}}
		err := c.createResource(s, created, parsed.Resources[name].Properties)
		s.Resources = append(s.Resources, created)
		if err == nil {
			s.report(created, "CREATE_COMPLETE", "")
			continue
		}
		s.report(created, "CREATE_FAILED", err.Error())
		if i+1 < len(order) {
			s.report(&resource{Name: order[i+1]}, "CREATE_FAILED", "Resource creation cancelled")
		}
		return false
	}

	s.Outputs = map[string]string{}
	for name, output := range parsed.Outputs {
		value, err := s.evaluate(output.Value)
		if err != nil {
			s.report(&resource{Name: name}, "CREATE_FAILED", err.Error())
			return false
		}
		s.Outputs[name] = value
	}
	return true
}

func (c *call) createResource(s *stack, r *resource, properties map[string]json.RawMessage) error {
	kind := resourceTypes[r.Type]
	for name, given := range properties {
		if !slices.Contains(strings.Fields(kind.required+" "+kind.optional), name) {
			return fmt.Errorf("extraneous key [%s] is not permitted", name)
		}
		value, err := s.evaluate(given)
		if err != nil {
			return err
		}
		r.Properties[name] = value
	}
	for name := range strings.FieldsSeq(kind.required) {
		if r.Properties[name] == "" {
			return fmt.Errorf("required key [%s] not found", name)
		}
	}
	if action := "ec2:" + kind.creates; slices.Contains(c.behavior.Denied, action) {
		return errors.New(c.denied(action).message)
	}
	if reason := c.checkResource(s, r); reason != "" {
		return errors.New(reason)
	}
	r.ID = newID(kind.idPrefix)
	return nil
}

// checkResource returns EC2's reason for refusing a resource, or "".
func (c *call) checkResource(s *stack, r *resource) string {
	switch {
	case r.Type == typeVPC && len(c.existing(s.Region, typeVPC)) >= c.behavior.VPCs:
		return "The maximum number of VPCs has been reached."
	case r.Type == typeElasticIP && len(c.existing(s.Region, typeElasticIP)) >= c.behavior.ElasticIPs:
		return "The maximum number of addresses has been reached."
	case r.Type != typeSubnet:
		return ""
	case !slices.Contains(zonesOf(s.Region), r.Properties["AvailabilityZone"]):
		return fmt.Sprintf("Value (%s) for parameter availabilityZone is invalid.", r.Properties["AvailabilityZone"])
	}

	block, err := netip.ParsePrefix(r.Properties["CidrBlock"])
	for _, other := range s.Resources {
		taken, _ := netip.ParsePrefix(other.Properties["CidrBlock"])
		isOutside := other.Type == typeVPC && !taken.Contains(block.Addr())
		if err != nil || isOutside || other.Type == typeSubnet && taken.Overlaps(block) {
			return fmt.Sprintf("The CIDR '%s' is invalid.", r.Properties["CidrBlock"])
		}
	}
	return ""
}

// deleteResources deletes whatever nothing depends on, even if that cuts off what runs in the VPC. It reports whether
// nothing is left.
func (c *call) deleteResources(s *stack) bool {
	isEmpty := true
	for _, r := range slices.Backward(s.Resources) {
		inSubnet := func(each networkInterface) bool { return each.Subnet == r.ID }
		inVPC := func(each securityGroup) bool { return each.VPC == r.ID }
		switch {
		case !r.exists():
		case slices.ContainsFunc(c.Interfaces, inSubnet), slices.ContainsFunc(c.Groups, inVPC):
			s.report(r, "DELETE_FAILED", fmt.Sprintf("'%s' has dependencies and cannot be deleted.", r.ID))
			isEmpty = false
		case r.Type == typeVPC && !isEmpty:
		default:
			s.report(r, deleteComplete, "")
		}
	}
	return isEmpty
}

// existing returns the resources of one type in a region.
func (a *Account) existing(region, resourceType string) []*resource {
	var found []*resource
	for _, s := range a.Stacks {
		for _, r := range s.Resources {
			if s.Region == region && r.Type == resourceType && r.exists() {
				found = append(found, r)
			}
		}
	}
	return found
}
