package ibm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	gatewayPath    = "/v1/transit_gateways/{transit_gateway}"
	connectionPath = gatewayPath + "/connections/{connection}"
)

var transitRoutes = []route{
	{"GET", "/v1/transit_gateways", listGateways},
	{"POST", "/v1/transit_gateways", createGateway},
	{"GET", gatewayPath, withResource(kindGateway, show(describeGateway))},
	{"DELETE", gatewayPath, withResource(kindGateway, deleteUnused(http.StatusNoContent))},
	{"GET", gatewayPath + "/connections", withResource(kindGateway, listConnections)},
	{"POST", gatewayPath + "/connections", withResource(kindGateway, createConnection)},
	{"GET", connectionPath, withChild(kindGateway, kindConnection, show(describeConnection))},
	{"DELETE", connectionPath, withChild(kindGateway, kindConnection, deleteUnused(http.StatusNoContent))},
}

// maxGateways is the limit for an account. That for a region is in Behavior.Quotas.
const maxGateways = 10

// maxConnections holds how many networks of each kind a gateway takes.
var maxConnections = map[string]int{kindWorkspace: 5, kindVPC: 10}

var transitName = regexp.MustCompile(`^[a-zA-Z]([-_a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$`)

type gatewayDocument struct {
	commonDocument
	Location string `json:"location"`
}

func describeGateway(c *call, gateway *resource) gatewayDocument {
	return gatewayDocument{commonDocument: describeCommon(c, gateway), Location: gateway.Place}
}

func listGateways(c *call) reply {
	return pageReply(c, "transit_gateways", c.children(kindGateway, ""), describeGateway)
}

type gatewayRequest struct {
	Name, Location string
	Global         bool
	Group          reference `json:"resource_group"`
}

func createGateway(c *call) reply {
	var body gatewayRequest
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	switch {
	case !transitName.MatchString(body.Name), body.Location == "", c.byID(kindResourceGroup, body.Group.ID) == nil:
		return c.invalid("a gateway needs a valid name, a location and a resource group")
	case c.byName(kindGateway, "", body.Name) != nil:
		return c.fail(http.StatusConflict, "name_in_use", "the name %s is in use", body.Name)
	case len(c.children(kindGateway, "")) >= maxGateways:
		return c.invalid("an account can have at most %d gateways", maxGateways)
	}

	gateway := &resource{Kind: kindGateway, Name: body.Name, Place: body.Location}
	return create(c, http.StatusCreated, gateway, describeGateway)
}

type connectionDocument struct {
	commonDocument
	Network string `json:"network_id"`
	Type    string `json:"network_type,omitempty"`
}

func describeConnection(c *call, connection *resource) connectionDocument {
	document := connectionDocument{commonDocument: describeCommon(c, connection), Network: connection.Address}
	document.CRN = "" // A connection has none, and so takes no tags.
	return document
}

func listConnections(c *call, gateway *resource) reply {
	return pageReply(c, "connections", c.children(kindConnection, gateway.ID), describeConnection)
}

// networkKinds holds the kind of each type of network that a connection can lead to.
var networkKinds = map[string]string{"vpc": kindVPC, "power_virtual_server": kindWorkspace}

// localZonePrefixes holds, for each location, the prefix of the zones that a gateway with local routing reaches.
var localZonePrefixes = map[string]string{
	"au-syd":   "syd",
	"br-sao":   "sao",
	"ca-mon":   "mon",
	"ca-tor":   "tor",
	"eu-de":    "eu-de",
	"eu-es":    "mad",
	"eu-gb":    "lon",
	"in-che":   "che",
	"in-mum":   "in-mum",
	"jp-osa":   "osa",
	"jp-tok":   "tok",
	"us-east":  "wdc",
	"us-south": "dal",
}

func isGlobal(gateway *resource) bool {
	request := gatewayRequest{Global: true} // A seeded gateway has no request, and is global.
	_ = json.Unmarshal(gateway.Request, &request)
	return request.Global
}

// reaches reports whether a gateway's routing reaches a region or a zone.
func reaches(gateway *resource, place string) bool {
	return isGlobal(gateway) || place == gateway.Place || strings.HasPrefix(place, localZonePrefixes[gateway.Place])
}

// checkMayConnect applies the limits on a gateway's connections.
func (c *call) checkMayConnect(gateway, network *resource) reply {
	ofKind := slices.DeleteFunc(c.children(kindConnection, gateway.ID), func(connection *resource) bool {
		other := c.byCRN(connection.Address)
		return other == nil || other.Kind != network.Kind
	})
	toGlobalGateway := c.first(func(r *resource) bool {
		return r.Kind == kindConnection && r.Address == c.crn(network) && isGlobal(c.byID(kindGateway, r.Parent))
	})
	switch {
	case len(ofKind) >= maxConnections[network.Kind]:
		return c.invalid("a gateway takes at most %d connections of this type", maxConnections[network.Kind])
	case network.Kind != kindWorkspace:
	case c.routerState(network) != "active":
		return c.invalid("the network %s was not found", network.ID)
	case isGlobal(gateway) && toGlobalGateway != nil:
		return c.invalid("the workspace is connected to a global gateway already")
	}
	return reply{}
}

func createConnection(c *call, gateway *resource) reply {
	var body connectionDocument
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	network := c.byCRN(body.Network)
	switch {
	case !transitName.MatchString(body.Name) || c.byName(kindConnection, gateway.ID, body.Name) != nil:
		return c.invalid("the name %s is not valid, or is in use", body.Name)
	case network == nil || network.Kind != networkKinds[body.Type]:
		return c.invalid("%s is not a network of the type %s", body.Network, body.Type)
	case !gateway.isReady() || network.isChanging():
		return c.fail(http.StatusConflict, "not_ready", "the gateway or the network is not ready")
	case !reaches(gateway, network.Place):
		return c.invalid("a gateway with local routing cannot reach %s", network.Place)
	}
	if refusal := c.checkMayConnect(gateway, network); refusal.failed() {
		return refusal
	}

	connection := &resource{
		Kind:    kindConnection,
		Name:    body.Name,
		Place:   gateway.Place,
		Parent:  gateway.ID,
		Uses:    []string{gateway.ID, network.ID},
		Address: body.Network,
	}
	return create(c, http.StatusCreated, connection, describeConnection)
}
