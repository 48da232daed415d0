package ibm

import (
	"encoding/json"
	"net/http"
	"slices"
)

const (
	groupPath = "/v1/security_groups/{security_group}"
	rulePath  = groupPath + "/rules/{security_group_rule}"
)

var securityGroupRoutes = []route{
	{"GET", "/v1/security_groups", listInRegion("security_groups", kindGroup, describeGroup)},
	{"POST", "/v1/security_groups", createGroup},
	{"GET", groupPath, withResource(kindGroup, show(describeGroup))},
	{"DELETE", groupPath, withResource(kindGroup, deleteGroup)},
	{"POST", groupPath + "/rules", withResource(kindGroup, createRule)},
	{"DELETE", rulePath, withChild(kindGroup, kindRule, deleteUnused(http.StatusNoContent))},
}

type groupDocument struct {
	commonDocument
	VPC   reference      `json:"vpc"`
	Rules []ruleDocument `json:"rules"`
}

func describeGroup(c *call, group *resource) groupDocument {
	return groupDocument{
		commonDocument: describeCommon(c, group),
		VPC:            reference{ID: group.Parent},
		Rules:          describeListed(c, c.children(kindRule, group.ID), describeRule),
	}
}

func createGroup(c *call) reply {
	var body vpcRequest
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	if refusal := body.validate(c, kindGroup); refusal.failed() {
		return refusal
	}

	group := &resource{
		Kind:   kindGroup,
		Name:   body.Name,
		Place:  c.region(),
		Parent: body.VPC.ID,
		Uses:   []string{body.VPC.ID},
	}
	return create(c, http.StatusCreated, group, describeGroup)
}

func deleteGroup(c *call, group *resource) reply {
	if group.Implicit {
		return c.fail(http.StatusConflict, "security_group_vpc_default", "a VPC's default group cannot be deleted")
	}
	return deleteUnused(http.StatusNoContent)(c, group)
}

type ruleDocument struct {
	ID        string            `json:"id"`
	Direction string            `json:"direction"`
	Protocol  string            `json:"protocol"`
	MinPort   int64             `json:"port_min,omitempty"`
	MaxPort   int64             `json:"port_max,omitempty"`
	Type      *int64            `json:"type,omitempty"`
	Code      *int64            `json:"code,omitempty"`
	Remote    map[string]string `json:"remote"`
}

func describeRule(_ *call, rule *resource) ruleDocument {
	var document ruleDocument
	_ = json.Unmarshal(rule.Request, &document)
	document.ID = rule.ID
	return document
}

var ruleProtocols = []string{"any", "icmp_tcp_udp", "icmp", "tcp", "udp"}

func createRule(c *call, group *resource) reply {
	var body ruleDocument
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	hasPorts := body.Protocol == "tcp" || body.Protocol == "udp"
	remoteGroup := body.Remote["id"]
	switch {
	case !slices.Contains(ruleProtocols, body.Protocol) || len(body.Remote) != 1:
		return c.invalid("the protocol %q, or the remote, is not valid", body.Protocol)
	case body.MinPort != 0 && !hasPorts, body.Code != nil && body.Type == nil:
		return c.invalid("the rule has a field that its protocol does not")
	case remoteGroup != "" && c.byID(kindGroup, remoteGroup) == nil:
		return c.notFound(kindGroup, remoteGroup)
	}

	rule := &resource{Kind: kindRule, Name: body.Direction + "-" + body.Protocol, Place: group.Place, Parent: group.ID}
	if remoteGroup != "" && remoteGroup != group.ID {
		rule.Uses = []string{remoteGroup}
	}
	return create(c, http.StatusCreated, rule, describeRule)
}
