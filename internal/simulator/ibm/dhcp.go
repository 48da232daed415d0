package ibm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
)

const dhcpPath = workspacePath + "/services/dhcp"

var dhcpRoutes = []route{
	{"GET", dhcpPath, withWorkspace(listDHCPServers)},
	{"POST", dhcpPath, withWorkspace(createDHCPServer)},
	{"GET", dhcpPath + "/{dhcp_server}", withWorkspaceChild(kindDHCP, show(describeDHCPServerWithLeases))},
	{"DELETE", dhcpPath + "/{dhcp_server}", withWorkspaceChild(kindDHCP, deleteDHCPServer)},
}

type dhcpDocument struct {
	ID      string              `json:"id"`
	Status  string              `json:"status"`
	Network *reference          `json:"network,omitempty"`
	Leases  []map[string]string `json:"leases,omitempty"`
}

// describeDHCPServer leaves out the network of a server that is being built, as the real service has been seen to.
func describeDHCPServer(c *call, server *resource) dhcpDocument {
	document := dhcpDocument{ID: server.ID, Status: server.State}
	if !server.isPending() {
		network := c.byID(kindNetwork, server.Address)
		document.Network = &reference{ID: network.ID, Name: network.Name}
	}
	return document
}

func describeDHCPServerWithLeases(c *call, server *resource) dhcpDocument {
	document := describeDHCPServer(c, server)
	if c.behavior.Frozen["lease"] {
		return document
	}
	for _, vm := range c.children(kindVM, server.Parent) {
		if slices.Contains(vm.Uses, server.Address) && !vm.isPending() {
			lease := map[string]string{"instanceIP": vm.Address, "instanceMacAddress": macOf(vm)}
			document.Leases = append(document.Leases, lease)
		}
	}
	return document
}

func listDHCPServers(c *call, workspace *resource) reply {
	return jsonReply(http.StatusOK, describeListed(c, c.children(kindDHCP, workspace.ID), describeDHCPServer))
}

var dhcpName = regexp.MustCompile(`^[A-Za-z0-9-]+$`)

func createDHCPServer(c *call, workspace *resource) reply {
	var body struct{ Name string }
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	if !dhcpName.MatchString(body.Name) {
		return c.invalid("the name of a DHCP server may hold only letters, digits and dashes")
	}
	if c.routerState(workspace) != "active" {
		return c.fail(http.StatusInternalServerError, "", "the network could not be created")
	}

	server := &resource{Kind: kindDHCP, Name: body.Name, Place: workspace.Place, Parent: workspace.ID}
	if refusal := c.addWithinQuota(server); refusal.failed() {
		return refusal
	}
	c.addDHCPNetwork(server)
	return jsonReply(http.StatusAccepted, describeDHCPServer(c, server))
}

func deleteDHCPServer(c *call, server *resource) reply {
	if message := c.behavior.Failing["dhcp_deletion"]; message != "" {
		return c.invalid("%s", message)
	}
	if user := c.userOf(server.Address); user != nil {
		return c.invalid("the network of the DHCP server still has the instance %s attached", user.Name)
	}
	return deleteUnused(http.StatusAccepted)(c, server)
}

func dhcpNetworkName(server string) string { return "DHCPSERVER" + server + "_Private" }

// addDHCPNetwork gives a new DHCP server its network.
func (a *account) addDHCPNetwork(server *resource) {
	network := a.add(&resource{
		Kind:     kindNetwork,
		Name:     dhcpNetworkName(server.Name),
		Place:    server.Place,
		Parent:   server.Parent,
		Implicit: true,
	})
	server.Address = network.ID
}

func (a *account) hasDHCPServer(networkID string) bool {
	return a.first(func(r *resource) bool { return r.Kind == kindDHCP && r.Address == networkID }) != nil
}
