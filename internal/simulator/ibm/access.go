package ibm

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The roles that allow each kind of action. Each list has the weakest role first.
var (
	toView  = []string{"role:Viewer", "role:Operator", "role:Editor", "role:Administrator"}
	toEdit  = []string{"role:Editor", "role:Administrator"}
	toRead  = []string{"serviceRole:Reader", "serviceRole:Writer", "serviceRole:Manager"}
	toWrite = []string{"serviceRole:Manager"}
)

// isAllowed holds a call of a service ID against its policies. A user may do anything.
func (c *call) isAllowed() bool {
	platformRoles, serviceRoles := toEdit, toWrite
	if c.Method == http.MethodGet {
		platformRoles, serviceRoles = toView, toRead
	}
	workspace := c.byID(kindWorkspace, c.PathValue(kindWorkspace))
	switch {
	case c.iamID == "", strings.HasPrefix(c.URL.Path, "/v1/datacenters/"):
		return true
	case c.service == servicePower:
		return c.may(serviceRoles, workspace)
	case c.service == serviceCIS:
		return c.may(serviceRoles, c.byID(kindCIS, c.PathValue(kindCIS)))
	case c.service == serviceVPC:
		mayUse := func(vpc *resource) bool { return c.may(platformRoles, vpc) }
		return slices.ContainsFunc(c.children(kindVPC, ""), mayUse)
	case c.service == serviceTagging:
		return c.Method == http.MethodGet || c.mayTag()
	case c.service != serviceController:
		return false
	case c.PathValue(kindResourceGroup) != "":
		return c.may(platformRoles, c.byID(kindResourceGroup, c.PathValue(kindResourceGroup)))
	case c.PathValue(kindWorkspace) != "":
		return workspace == nil || c.may(platformRoles, workspace)
	}
	return c.Method == http.MethodGet // Its lists have only what the caller may see.
}

func (c *call) mayTag() bool {
	var body struct{ Resources []taggedResource }
	_ = json.Unmarshal(c.body, &body)
	return !slices.ContainsFunc(body.Resources, func(named taggedResource) bool {
		r := c.byCRN(named.CRN)
		if r != nil && kinds[r.Kind].service == servicePower {
			r = c.byID(kindWorkspace, r.Parent)
		}
		return r != nil && !c.may(toEdit, r)
	})
}

// visible returns those of some resources that the caller may see.
func (c *call) visible(resources []*resource) []*resource {
	return slices.DeleteFunc(resources, func(r *resource) bool { return c.iamID != "" && !c.may(toView, r) })
}

// may reports whether a policy gives the caller one of some roles on a resource. A new policy does not count yet.
func (c *call) may(roles []string, r *resource) bool {
	if r == nil {
		return false
	}
	has := c.accessAttributes(r)
	return slices.ContainsFunc(c.policiesOf(c.iamID), func(policy *resource) bool {
		document := describePolicy(c, policy)
		for name, value := range attributesOf(document.Resources) {
			if has[name] != value {
				return false
			}
		}
		for _, role := range document.Roles {
			if slices.Contains(roles, strings.TrimPrefix(role.ID, "crn:v1:bluemix:public:iam::::")) {
				return time.Since(policy.Created) >= c.behavior.Lag
			}
		}
		return false
	})
}

// accessAttributes returns what a policy can select a resource by.
func (a *account) accessAttributes(r *resource) attributes {
	has := attributes{"accountId": a.ID}
	switch r.Kind {
	case kindResourceGroup:
		has["resourceType"] = "resource-group"
		has["resource"] = r.ID
	case kindWorkspace:
		var request workspaceRequest
		_ = json.Unmarshal(r.Request, &request)
		has["serviceName"] = "power-iaas"
		has["serviceInstance"] = r.ID
		has["resourceGroupId"] = request.Group
	case kindCIS:
		const instanceField = 7
		has["serviceName"] = "internet-svcs"
		has["serviceInstance"] = strings.Split(r.ID, ":")[instanceField]
	case kindVPC:
		var request struct {
			Group reference `json:"resource_group"`
		}
		_ = json.Unmarshal(r.Request, &request)
		has["serviceName"] = "is"
		has["resourceGroupId"] = request.Group.ID
	}
	return has
}
