package ibm

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

const workspacePath = "/pcloud/v1/cloud-instances/{workspace}"

var powerRoutes = []route{
	{"GET", "/v1/datacenters/{zone}", getDatacenter},
	{"GET", "/v1/workspaces/{workspace}", withResource(kindWorkspace, showRouter)},
	{"GET", workspacePath + "/networks", listInWorkspace("networks", kindNetwork, describeNetwork)},
	{"GET", workspacePath + "/networks/{network}", withWorkspaceChild(kindNetwork, show(describeNetwork))},
	{"GET", workspacePath + "/volumes", listInWorkspace("volumes", kindVolume, describeVolume)},
}

var zones = strings.Fields(`dal10 dal12 dal14 us-south wdc06 wdc07 us-east tor01 mon01 sao01 sao04 sao05
	eu-de-1 eu-de-2 lon04 lon06 mad02 mad04 syd04 syd05 tok04 osa21 che01 che02 che03 in-mum-1 in-mum-2`)

// Power9Types are still listed, and are refused to an account without kindPower9.
var Power9Types = []string{"s922", "e980"}

func systemTypesOf(zone string) []string {
	switch zone {
	case "che01", "mon01", "us-east":
		return Power9Types
	case "che02", "in-mum-1", "in-mum-2":
		return []string{"s1022"}
	case "che03":
		return []string{"s1022", "s1122"}
	case "dal14":
		return []string{"s1022", "s1122", "e1080", "e1050"}
	case "mad04":
		return []string{"s1022", "e1080", "e1050", "e980"}
	case "sao05":
		return []string{"s1022", "e1080", "e1050"}
	case "dal10":
		return []string{"s922", "e980", "s1022", "e1080"}
	case "sao01":
		return []string{"s922", "e980", "s1022", "e1050"}
	case "eu-de-2", "wdc07":
		return []string{"s922", "e980", "s1022", "e1080", "e1050"}
	case "dal12", "eu-de-1", "mad02", "wdc06":
		return []string{"s922", "e980", "s1022", "s1122", "e1080", "e1050"}
	}
	return []string{"s922", "e980", "s1022"}
}

const routerAbsent = "absent"

// routerState is that of a workspace's Power Edge Router, which turns active later than the workspace.
func (a *account) routerState(workspace *resource) string {
	isNew := !workspace.Seeded && time.Since(workspace.Since) < a.behavior.Lag
	switch {
	case a.behavior.Router != "":
		return a.behavior.Router
	case !workspace.isReady():
		return "inactive"
	case isNew || a.behavior.Frozen["router"]:
		return "configuring"
	}
	return "active"
}

func showRouter(c *call, workspace *resource) reply {
	state := c.routerState(workspace)
	details := map[string]any{}
	if state != routerAbsent {
		details["powerEdgeRouter"] = map[string]string{"state": state, "type": "automated"}
	}
	return jsonReply(http.StatusOK, map[string]any{
		"id":           workspace.ID,
		"capabilities": map[string]bool{"power-edge-router": state != routerAbsent},
		"details":      details,
	})
}

// withWorkspace finds the workspace in the path, and checks the CRN header, by which PowerVS authorizes a call.
func withWorkspace(handle resourceHandler) handler {
	return func(c *call) reply {
		workspace := c.byID(kindWorkspace, c.PathValue(kindWorkspace))
		switch {
		case workspace == nil || c.Header.Get("CRN") != c.crn(workspace):
			return c.fail(http.StatusForbidden, "", "the CRN %s gives no access", c.Header.Get("CRN"))
		case strings.HasSuffix(c.Host, ".ibm.com") && !strings.HasPrefix(workspace.Place, c.region()):
			return c.invalid("the workspace is not in the region %s", c.region())
		case workspace.isPending() || workspace.isFailed():
			return c.invalid("the workspace is not active")
		}
		return handle(c, workspace)
	}
}

// withWorkspaceChild is withWorkspace, and then finds a resource in the workspace.
func withWorkspaceChild(kind string, handle resourceHandler) handler {
	handleChild := withChild(kindWorkspace, kind, handle)
	return withWorkspace(func(c *call, _ *resource) reply { return handleChild(c) })
}

func listInWorkspace[Document any](key, kind string, describe describer[Document]) handler {
	return withWorkspace(func(c *call, workspace *resource) reply {
		return listReply(c, key, c.children(kind, workspace.ID), describe)
	})
}

func getDatacenter(c *call) reply {
	zone := c.PathValue("zone")
	if !slices.Contains(zones, zone) {
		return c.notFound("the datacenter", zone)
	}
	return jsonReply(http.StatusOK, map[string]any{
		"capabilities":        map[string]bool{"power-edge-router": zone != "che01"},
		"capabilitiesDetails": map[string]any{"supportedSystems": map[string]any{"general": systemTypesOf(zone)}},
	})
}

func describeNetwork(c *call, network *resource) map[string]string {
	return map[string]string{"networkID": network.ID, "name": network.Name, "crn": c.crn(network)}
}

func describeVolume(_ *call, volume *resource) map[string]any {
	return map[string]any{
		"volumeID": volume.ID,
		"name":     volume.Name,
		"state":    volume.State,
		"bootable": volume.Bootable,
	}
}
