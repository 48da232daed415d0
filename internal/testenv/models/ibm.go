package models

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	power "github.com/IBM-Cloud/power-go-client/power/models"
	"github.com/IBM/platform-services-go-sdk/globaltaggingv1"
	"github.com/IBM/platform-services-go-sdk/iamidentityv1"
	iam "github.com/IBM/platform-services-go-sdk/iampolicymanagementv1"
	"github.com/IBM/platform-services-go-sdk/resourcecontrollerv2"
	"github.com/IBM/platform-services-go-sdk/resourcemanagerv2"
	"github.com/IBM/vpc-go-sdk/vpcv1"
	openapierrors "github.com/go-openapi/errors"
	"github.com/go-openapi/strfmt"
)

// model reads a document into one of an SDK's types.
type model func(document []byte) (any, error)

// swagger is for the types of PowerVS, which validate their values.
func swagger[T any, P interface {
	*T
	Validate(strfmt.Registry) error
}](document []byte) (any, error) {
	value := P(new(T))
	if err := json.Unmarshal(document, value); err != nil {
		return nil, err
	}
	return value, value.Validate(strfmt.Default)
}

// generated is for the types of the other SDKs, each of which has a function to read it.
func generated[T any](unmarshal func(map[string]json.RawMessage, any) error) model {
	return func(document []byte) (any, error) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(document, &fields); err != nil {
			return nil, err
		}
		var value T
		err := unmarshal(fields, &value)
		return value, err
	}
}

// ibmRoute has the model of a reply. That of a request is only for PowerVS: the other SDKs validate what they send.
type ibmRoute struct{ reply, request model }

const (
	workspace = "/pcloud/v1/cloud-instances/{workspace}"
	members   = "/v1/load_balancers/{id}/pools/{pool}/members"
)

var (
	instance    = generated[*resourcecontrollerv2.ResourceInstance](resourcecontrollerv2.UnmarshalResourceInstance)
	tagged      = generated[*globaltaggingv1.TagResults](globaltaggingv1.UnmarshalTagResults)
	resourceKey = generated[*resourcecontrollerv2.ResourceKey](resourcecontrollerv2.UnmarshalResourceKey)
	identity    = generated[*iamidentityv1.ServiceID](iamidentityv1.UnmarshalServiceID)
	apiKey      = generated[*iamidentityv1.APIKey](iamidentityv1.UnmarshalAPIKey)
	vpc         = generated[*vpcv1.VPC](vpcv1.UnmarshalVPC)
	subnet      = generated[*vpcv1.Subnet](vpcv1.UnmarshalSubnet)
	group       = generated[*vpcv1.SecurityGroup](vpcv1.UnmarshalSecurityGroup)
	balancer    = generated[*vpcv1.LoadBalancer](vpcv1.UnmarshalLoadBalancer)
	member      = generated[*vpcv1.LoadBalancerPoolMember](vpcv1.UnmarshalLoadBalancerPoolMember)
)

var ibmRoutes = map[string]ibmRoute{
	"GET /v1/datacenters/{zone}":               {reply: swagger[power.Datacenter]},
	"GET /v1/workspaces/{id}":                  {reply: swagger[power.Workspace]},
	"GET " + workspace + "/networks":           {reply: swagger[power.Networks]},
	"GET " + workspace + "/networks/{id}":      {reply: swagger[power.Network]},
	"GET " + workspace + "/volumes":            {reply: swagger[power.Volumes]},
	"GET " + workspace + "/images":             {reply: swagger[power.Images]},
	"GET " + workspace + "/images/{id}":        {reply: swagger[power.Image]},
	"GET " + workspace + "/cos-images":         {reply: swagger[power.Job]},
	"POST " + workspace + "/cos-images":        {swagger[power.JobReference], swagger[power.CreateCosImageImportJob]},
	"GET " + workspace + "/jobs/{id}":          {reply: swagger[power.Job]},
	"GET " + workspace + "/services/dhcp":      {reply: swagger[power.DHCPServers]},
	"POST " + workspace + "/services/dhcp":     {swagger[power.DHCPServer], swagger[power.DHCPServerCreate]},
	"GET " + workspace + "/services/dhcp/{id}": {reply: swagger[power.DHCPServerDetail]},
	"GET " + workspace + "/pvm-instances":      {reply: swagger[power.PVMInstances]},
	"POST " + workspace + "/pvm-instances":     {swagger[power.PVMInstanceList], swagger[power.PVMInstanceCreate]},
	"GET " + workspace + "/pvm-instances/{id}": {reply: swagger[power.PVMInstance]},

	"GET /v2/resource_groups": {
		reply: generated[*resourcemanagerv2.ResourceGroupList](resourcemanagerv2.UnmarshalResourceGroupList),
	},
	"GET /v2/resource_groups/{id}": {
		reply: generated[*resourcemanagerv2.ResourceGroup](resourcemanagerv2.UnmarshalResourceGroup),
	},
	"GET /v2/resource_instances": {
		reply: generated[*resourcecontrollerv2.ResourceInstancesList](
			resourcecontrollerv2.UnmarshalResourceInstancesList),
	},
	"POST /v2/resource_instances":     {reply: instance},
	"GET /v2/resource_instances/{id}": {reply: instance},

	"POST /v2/resource_keys":     {reply: resourceKey},
	"GET /v2/resource_keys/{id}": {reply: resourceKey},
	"GET /v2/resource_instances/{id}/resource_keys": {
		reply: generated[*resourcecontrollerv2.ResourceKeysList](resourcecontrollerv2.UnmarshalResourceKeysList),
	},

	"GET /v1/serviceids/":     {reply: generated[*iamidentityv1.ServiceIDList](iamidentityv1.UnmarshalServiceIDList)},
	"POST /v1/serviceids/":    {reply: identity},
	"PUT /v1/serviceids/{id}": {reply: identity},
	"GET /v1/serviceids/{id}": {reply: identity},
	"GET /v1/apikeys":         {reply: generated[*iamidentityv1.APIKeyList](iamidentityv1.UnmarshalAPIKeyList)},
	"POST /v1/apikeys":        {reply: apiKey},
	"GET /v1/apikeys/{id}":    {reply: apiKey},
	"GET /v1/policies":        {reply: generated[*iam.PolicyCollection](iam.UnmarshalPolicyCollection)},
	"POST /v1/policies":       {reply: generated[*iam.Policy](iam.UnmarshalPolicy)},

	"GET /v3/tags":         {reply: generated[*globaltaggingv1.TagList](globaltaggingv1.UnmarshalTagList)},
	"POST /v3/tags/attach": {reply: tagged},
	"POST /v3/tags/detach": {reply: tagged},

	"GET /v1/vpcs":      {reply: generated[*vpcv1.VPCCollection](vpcv1.UnmarshalVPCCollection)},
	"POST /v1/vpcs":     {reply: vpc},
	"GET /v1/vpcs/{id}": {reply: vpc},
	"GET /v1/vpcs/{id}/address_prefixes": {
		reply: generated[*vpcv1.AddressPrefixCollection](vpcv1.UnmarshalAddressPrefixCollection),
	},
	"POST /v1/vpcs/{id}/address_prefixes": {reply: generated[*vpcv1.AddressPrefix](vpcv1.UnmarshalAddressPrefix)},

	"GET /v1/subnets":      {reply: generated[*vpcv1.SubnetCollection](vpcv1.UnmarshalSubnetCollection)},
	"POST /v1/subnets":     {reply: subnet},
	"GET /v1/subnets/{id}": {reply: subnet},

	"GET /v1/security_groups": {
		reply: generated[*vpcv1.SecurityGroupCollection](vpcv1.UnmarshalSecurityGroupCollection),
	},
	"POST /v1/security_groups":     {reply: group},
	"GET /v1/security_groups/{id}": {reply: group},
	"POST /v1/security_groups/{id}/rules": {
		reply: generated[vpcv1.SecurityGroupRuleIntf](vpcv1.UnmarshalSecurityGroupRule),
	},

	"GET /v1/load_balancers": {
		reply: generated[*vpcv1.LoadBalancerCollection](vpcv1.UnmarshalLoadBalancerCollection),
	},
	"POST /v1/load_balancers":     {reply: balancer},
	"GET /v1/load_balancers/{id}": {reply: balancer},
	"GET /v1/load_balancers/{id}/listeners": {
		reply: generated[*vpcv1.LoadBalancerListenerCollection](vpcv1.UnmarshalLoadBalancerListenerCollection),
	},
	"GET " + members: {
		reply: generated[*vpcv1.LoadBalancerPoolMemberCollection](vpcv1.UnmarshalLoadBalancerPoolMemberCollection),
	},
	"POST " + members:          {reply: member},
	"GET " + members + "/{id}": {reply: member},
}

// withoutModel are the starts of the paths that no module describes.
var withoutModel = []string{"/v1/transit_gateways", "/v1/crn:"}

func (e exchange) ibmViolations() []string {
	for template, route := range ibmRoutes {
		if !matchesTemplate(e.method+" "+e.path, template) {
			continue
		}
		violations := prefixed(template+", reply", route.reply.check(e.reply, false))
		if route.request != nil {
			violations = append(violations, prefixed(template+", request", route.request.check(e.request, true))...)
		}
		return violations
	}

	isIBM := strings.HasPrefix(e.path, "/pcloud/") || strings.HasPrefix(e.path, "/v")
	starts := func(prefix string) bool { return strings.HasPrefix(e.path, prefix) }
	if isIBM && e.method != "DELETE" && !slices.ContainsFunc(withoutModel, starts) {
		return []string{"no model is listed for " + e.method + " " + e.path}
	}
	return nil
}

// check returns what a document has that the model loses or refuses. A reply may lack required fields, since those of
// the real services do too, and so the clients must not rely on them.
func (m model) check(document []byte, isRequest bool) []string {
	value, err := m(document)
	violations := refusals(err, isRequest)
	if value == nil {
		return violations
	}
	again, _ := json.Marshal(value)
	return append(violations, lostFields(decode(document), decode(again), "")...)
}

func refusals(err error, isRequest bool) []string {
	if composite, ok := errors.AsType[*openapierrors.CompositeError](err); ok {
		var all []string
		for _, each := range composite.Errors {
			all = append(all, refusals(each, isRequest)...)
		}
		return all
	}
	invalid, ok := errors.AsType[*openapierrors.Validation](err)
	if err == nil || ok && !isRequest && invalid.Code() == openapierrors.RequiredFailCode {
		return nil
	}
	return []string{err.Error()}
}

// lostFields returns the paths of the values that are in a document, and no longer in what a model has made of it.
func lostFields(document, kept any, at string) []string {
	var lost []string
	switch typed := document.(type) {
	case map[string]any:
		fields, _ := kept.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			lost = append(lost, lostFields(typed[name], fields[name], at+"."+name)...)
		}
	case []any:
		items, _ := kept.([]any)
		items = append(items, make([]any, len(typed))...)
		for i, item := range typed {
			lost = append(lost, lostFields(item, items[i], at+"[]")...)
		}
	case nil:
	default:
		// A model may leave out a zero value.
		isZero := document == "" || document == false || document == 0.0
		if kept == nil && !isZero {
			lost = append(lost, at+" is not in the model")
		}
	}
	return lost
}
