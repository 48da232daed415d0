package rosa

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// caller is the account that a request comes from.
type caller struct {
	Organization string `json:"organization"`
	// Account is empty in a cluster that was stored before the simulator had accounts.
	Account string `json:"account,omitempty"`
}

// callerOf gives each credential an account of its own.
func (s *Service) callerOf(credential string) caller {
	account := fmt.Sprintf("%.12x", sha256.Sum256([]byte(credential)))
	return caller{Organization: s.OrganizationOf(credential), Account: account}
}

// canSee reports whether the caller sees a cluster, or a subscription, that creator has made.
func (c *call) canSee(creator caller) bool {
	isViewer := !c.behavior(c.Organization).NoClusterViewer
	return creator.Organization == c.Organization && (isViewer || creator.Account == c.Account)
}

func getAccount(c *call) reply {
	return jsonReply(http.StatusOK, struct {
		link
		Organization link `json:"organization"`
	}{link{"Account", c.Account}, link{"Organization", c.Organization}})
}

// linkedOCMRoles has a role for each AWS account that has any role.
func (c *call) linkedOCMRoles() []string {
	if c.behavior(c.Organization).NoOCMRole {
		return nil
	}
	var roles []string
	for _, role := range c.state.Prerequisites.Roles {
		if account, _, isRole := strings.Cut(role, ":role/"); isRole {
			roles = append(roles, account+":role/ManagedOpenShift-OCM-Role")
		}
	}
	return slices.Compact(roles)
}

func getOCMRoleLabel(c *call) reply {
	roles := c.linkedOCMRoles()
	if c.request.PathValue("organization") != c.Organization || len(roles) == 0 {
		return notFound("Label", "sts_ocm_role")
	}
	label := map[string]string{"kind": "Label", "key": "sts_ocm_role", "value": strings.Join(roles, ",")}
	return jsonReply(http.StatusOK, label)
}

type subscriptionDocument struct {
	link
	ClusterID string `json:"cluster_id"`
	Status    string `json:"status"`
}

// listSubscriptions also lists those of clusters that have been uninstalled.
func listSubscriptions(c *call) reply {
	var all []subscriptionDocument
	add := func(clusterID, status string, creator caller) {
		if c.canSee(creator) {
			all = append(all, subscriptionDocument{link{"Subscription", "of-" + clusterID}, clusterID, status})
		}
	}
	for id, each := range c.state.Clusters {
		add(id, "Active", each.caller)
	}
	for id, creator := range c.state.Uninstalled {
		add(id, "Deprovisioned", creator)
	}

	slices.SortFunc(all, func(a, b subscriptionDocument) int { return strings.Compare(a.ID, b.ID) })
	return search(c, all, func(d subscriptionDocument) map[string]string {
		return map[string]string{"cluster_id": d.ClusterID, "status": d.Status}
	})
}
