package rosa

import (
	"maps"
	"slices"
	"strings"
)

type quotaCostDocument struct {
	QuotaID  string         `json:"quota_id"`
	Allowed  int            `json:"allowed"`
	Consumed int            `json:"consumed"`
	Accounts []cloudAccount `json:"cloud_accounts,omitempty"`
}

type cloudAccount struct {
	ID       string `json:"cloud_account_id"`
	Provider string `json:"cloud_provider_id"`
}

// billingAccounts has each AWS account that has any role, and those that were seeded.
func (c *call) billingAccounts() []string {
	if c.behavior(c.Organization).NoBillingAccount {
		return nil
	}
	return sortedUnion(c.state.Prerequisites.accountsWithRoles(), c.state.Prerequisites.BillingAccounts)
}

func (p Prerequisites) accountsWithRoles() []string {
	var accounts []string
	for _, role := range p.Roles {
		if strings.Contains(role, ":role/") {
			accounts = append(accounts, accountOf(role))
		}
	}
	return accounts
}

func listQuotaCosts(c *call) reply {
	quota := quotaCostDocument{QuotaID: "cluster|byoc|moa|marketplace", Allowed: 1000}
	for _, each := range c.state.Clusters {
		if each.Organization == c.Organization {
			quota.Consumed++
		}
	}
	if c.request.URL.Query().Get("fetchCloudAccounts") == "true" {
		for _, id := range c.billingAccounts() {
			quota.Accounts = append(quota.Accounts, cloudAccount{ID: id, Provider: "aws"})
		}
	}
	return search(c, []quotaCostDocument{quota}, func(d quotaCostDocument) map[string]string {
		return map[string]string{"quota_id": d.QuotaID}
	})
}

type subnetDocument struct {
	ID   string `json:"subnet_id"`
	Zone string `json:"availability_zone"`
	// Public is left out for a subnet that may be of either kind.
	Public bool `json:"public,omitempty"`
}

type vpcDocument struct {
	ID      string           `json:"id"`
	Subnets []subnetDocument `json:"aws_subnets"`
}

// searchVPCs shows all seeded subnets of a region as those of one VPC.
func searchVPCs(c *call) reply {
	var request struct {
		AWS    awsDocument `json:"aws"`
		Region link        `json:"region"`
	}
	if rejection := decode(c, &request); rejection != nil {
		return *rejection
	}
	if reason := c.checkRole(c.Organization, installerUse(request.AWS)); reason != "" {
		return badRequest("%s", reason)
	}

	var vpcs []vpcDocument
	subnets := c.subnets(c.Organization)
	for _, id := range slices.Sorted(maps.Keys(subnets)) {
		subnet := subnets[id]
		if !strings.HasPrefix(subnet.Zone, request.Region.ID) {
			continue
		}
		i := slices.IndexFunc(vpcs, func(vpc vpcDocument) bool { return vpc.ID == subnet.VPC })
		if i < 0 {
			i = len(vpcs)
			vpcs = append(vpcs, vpcDocument{ID: subnet.VPC})
		}
		vpcs[i].Subnets = append(vpcs[i].Subnets, subnetDocument{ID: id, Zone: subnet.Zone, Public: subnet.Public})
	}
	return page(c, vpcs)
}
