package rosa

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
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
	var withRoles []string
	for _, role := range c.state.Prerequisites.Roles {
		if strings.Contains(role, ":role/") {
			withRoles = append(withRoles, accountOf(role))
		}
	}
	return sortedUnion(withRoles, c.state.Prerequisites.BillingAccounts)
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

func getOIDCConfig(c *call) reply {
	id := c.request.PathValue("id")
	if !slices.Contains(c.state.Prerequisites.OIDCConfigs, id) {
		return notFound("OIDC configuration", id)
	}
	return jsonReply(http.StatusOK, map[string]string{"id": id})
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

// searchVPCs shows all subnets of a region as those of one VPC.
func searchVPCs(c *call) reply {
	var request struct {
		AWS    awsDocument `json:"aws"`
		Region link        `json:"region"`
	}
	if rejection := decode(c, &request); rejection != nil {
		return *rejection
	}
	known := c.state.Prerequisites
	if !slices.Contains(known.Roles, request.AWS.STS.Installer) {
		return badRequest("Failed to assume the role '%s': it does not exist", request.AWS.STS.Installer)
	}

	vpc := vpcDocument{ID: "vpc-simulated", Subnets: []subnetDocument{}}
	for _, id := range slices.Sorted(maps.Keys(known.Subnets)) {
		if strings.HasPrefix(known.Subnets[id], request.Region.ID) {
			subnet := subnetDocument{ID: id, Zone: known.Subnets[id], Public: slices.Contains(known.PublicSubnets, id)}
			vpc.Subnets = append(vpc.Subnets, subnet)
		}
	}
	return page(c, []vpcDocument{vpc})
}

// serveQuotas serves GetServiceQuota of AWS Service Quotas, for the vCPUs of standard instances.
func (s *Service) serveQuotas(w http.ResponseWriter, r *http.Request) {
	var request struct{ ServiceCode, QuotaCode string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	if request.ServiceCode != "ec2" || request.QuotaCode != "L-1216C47A" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"__type": "NoSuchResourceException", "Message": "That quota is not simulated"}`)
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(w, `{"Quota": {"Value": %d}}`, s.behavior(s.OrganizationOf(accessKey(r))).VCPUQuota)
}
