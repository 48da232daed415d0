package amazon

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// resourceType is a type of resource that a template may have.
type resourceType struct {
	// kind is its name in the inventory, or "" for what only joins other resources.
	kind     string
	idPrefix string
	// creates is the action that the caller has to be allowed.
	creates            string
	required, optional string
}

// The types that other files look for.
const (
	typeVPC         = "AWS::EC2::VPC"
	typeSubnet      = "AWS::EC2::Subnet"
	typeElasticIP   = "AWS::EC2::EIP"
	typeNATGateway  = "AWS::EC2::NatGateway"
	typeRoute       = "AWS::EC2::Route"
	typeAssociation = "AWS::EC2::SubnetRouteTableAssociation"
)

var resourceTypes = map[string]resourceType{
	typeVPC:         {"vpc", "vpc", "CreateVpc", "CidrBlock", "EnableDnsSupport EnableDnsHostnames Tags"},
	typeSubnet:      {"subnet", "subnet", "CreateSubnet", "VpcId CidrBlock AvailabilityZone", "Tags"},
	typeElasticIP:   {"elastic_ip", "eipalloc", "AllocateAddress", "Domain", "Tags"},
	typeNATGateway:  {"nat_gateway", "nat", "CreateNatGateway", "SubnetId AllocationId", "Tags"},
	typeRoute:       {"", "route", "CreateRoute", "RouteTableId DestinationCidrBlock", "GatewayId NatGatewayId"},
	typeAssociation: {"", "rtbassoc", "AssociateRouteTable", "SubnetId RouteTableId", ""},

	"AWS::EC2::InternetGateway":      {"internet_gateway", "igw", "CreateInternetGateway", "", "Tags"},
	"AWS::EC2::VPCGatewayAttachment": {"", "attachment", "AttachInternetGateway", "VpcId InternetGatewayId", ""},
	"AWS::EC2::RouteTable":           {"route_table", "rtb", "CreateRouteTable", "VpcId", "Tags"},
	"AWS::EC2::VPCEndpoint": {
		"vpc_endpoint", "vpce", "CreateVpcEndpoint", "VpcId ServiceName", "VpcEndpointType RouteTableIds",
	},
}

type template struct {
	AWSTemplateFormatVersion, Description string

	Resources map[string]struct {
		Type       string
		DependsOn  values
		Properties map[string]json.RawMessage
	}
	Outputs map[string]struct{ Value json.RawMessage }
}

// expression is a value of a template that is not a literal.
type expression struct {
	Ref    string
	GetAtt []string          `json:"Fn::GetAtt"`
	Select []json.RawMessage `json:"Fn::Select"`
	GetAZs *string           `json:"Fn::GetAZs"`
}

// target returns the resource that a value names, or "".
func target(value json.RawMessage) string {
	var parsed expression
	_ = json.Unmarshal(value, &parsed)
	if len(parsed.GetAtt) > 0 {
		return parsed.GetAtt[0]
	}
	return parsed.Ref
}

// parseTemplate also returns the names of the resources, each after those that it depends on.
func parseTemplate(text string) (*template, []string, *failure) {
	var parsed template
	if err := yaml.UnmarshalStrict([]byte(text), &parsed); err != nil {
		return nil, nil, invalid("Template format error: %v", err)
	}
	left := slices.Sorted(maps.Keys(parsed.Resources))
	for _, name := range left {
		if _, known := resourceTypes[parsed.Resources[name].Type]; !known {
			return nil, nil, invalid("Template format error: Unrecognized resource type of %s", name)
		}
	}

	var order []string
	for len(left) > 0 {
		next := slices.IndexFunc(left, func(name string) bool {
			return !slices.ContainsFunc(parsed.dependencies(name), func(other string) bool {
				return !slices.Contains(order, other)
			})
		})
		if next < 0 {
			return nil, nil, invalid("Template format error: Unresolved resource dependencies of %v", left)
		}
		order = append(order, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return &parsed, order, nil
}

func (t *template) dependencies(name string) []string {
	names := slices.Clone(t.Resources[name].DependsOn)
	for _, value := range t.Resources[name].Properties {
		items := []json.RawMessage{value}
		var list []json.RawMessage
		if json.Unmarshal(value, &list) == nil {
			items = list
		}
		for _, item := range items {
			if other := target(item); other != "" {
				names = append(names, other)
			}
		}
	}
	return names
}

// zonesOf returns the three zones that each region has.
func zonesOf(region string) []string { return []string{region + "a", region + "b", region + "c"} }

// evaluate returns a value as text. A list stays JSON.
func (s *stack) evaluate(value json.RawMessage) (string, error) {
	var literal string
	if json.Unmarshal(value, &literal) == nil {
		return literal, nil
	}
	var parsed expression
	if !strings.HasPrefix(string(value), "{") {
		return string(value), nil
	}
	if err := json.Unmarshal(value, &parsed); err != nil {
		return "", err
	}

	named := s.resource(target(value))
	switch {
	case len(parsed.Select) == 2:
		return s.selectZone(parsed.Select[0], parsed.Select[1])
	case named == nil:
	case parsed.Ref != "", named.Type == typeElasticIP && slices.Contains(parsed.GetAtt, "AllocationId"):
		return named.ID, nil
	case named.Type == typeSubnet && slices.Contains(parsed.GetAtt, "AvailabilityZone"):
		return named.Properties["AvailabilityZone"], nil
	}
	return "", fmt.Errorf("%s cannot be resolved", value)
}

func (s *stack) selectZone(position, list json.RawMessage) (string, error) {
	var index int
	var from expression
	zones := zonesOf(s.Region)
	if json.Unmarshal(position, &index) != nil || json.Unmarshal(list, &from) != nil || from.GetAZs == nil ||
		index >= len(zones) {
		return "", fmt.Errorf("Fn::Select cannot select nonexistent value at index %s", position)
	}
	return zones[index], nil
}
