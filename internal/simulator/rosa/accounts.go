package rosa

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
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
	type organization struct {
		link
		ExternalID string `json:"external_id"`
	}
	number := fmt.Sprint(crc32.ChecksumIEEE([]byte(c.Organization)))
	return jsonReply(http.StatusOK, struct {
		link
		Organization organization `json:"organization"`
	}{link{"Account", c.Account}, organization{link{"Organization", c.Organization}, number}})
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
