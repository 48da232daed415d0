package redhat

import (
	"context"
	"net/url"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
)

// This file reads what a new cluster needs. Nothing here is cached, since no controller polls it.

// hostedQuota is the id of an organization's quota of clusters with hosted control planes.
const hostedQuota = "cluster|byoc|moa|marketplace"

// Billing is how an organization pays for clusters with hosted control planes.
type Billing struct {
	// Accounts are the AWS accounts that are linked for billing.
	Accounts                  []string
	Clusters, AllowedClusters int
}

// Billing returns that of the credentials' organization.
func (v *View) Billing(ctx context.Context) (Billing, error) {
	account, err := v.Account(ctx)
	if err != nil {
		return Billing{}, err
	}
	type quotaCost struct {
		Allowed, Consumed int
		Accounts          []struct {
			ID       string `json:"cloud_account_id"`
			Provider string `json:"cloud_provider_id"`
		} `json:"cloud_accounts"`
	}
	query := url.Values{"fetchCloudAccounts": {"true"}, "search": {"quota_id='" + hostedQuota + "'"}}
	path := "/organizations/" + url.PathEscape(account.Organization) + "/quota_cost?" + query.Encode()
	found, err := getFromAccounts[struct{ Items []quotaCost }](v.Context(ctx), v.client, path)

	var billing Billing
	for _, quota := range found.Items {
		billing.Clusters += quota.Consumed
		billing.AllowedClusters += quota.Allowed
		for _, linked := range quota.Accounts {
			if linked.Provider == "aws" {
				billing.Accounts = append(billing.Accounts, linked.ID)
			}
		}
	}
	return billing, err
}

// Subnet is a subnet in AWS. It is neither public nor private if the API does not say.
type Subnet struct {
	ID, VPC, Zone, CIDR string
	Public, Private     bool
}

// Subnets returns those of a cluster's region, which Red Hat reads with its installer role.
// The request is a POST, and changes nothing.
func (v *View) Subnets(ctx context.Context, spec rosav1.ROSAControlPlaneSpec, awsAccount string) ([]Subnet, error) {
	sts := cmv1.NewSTS().RoleARN(spec.InstallerRoleARN)
	setIfNotZero(spec.TrustPolicyExternalID, sts.ExternalID)
	body, err := cmv1.NewCloudProviderData().
		AWS(cmv1.NewAWS().AccountID(awsAccount).STS(sts)).
		Region(cmv1.NewCloudRegion().ID(spec.Region)).
		Build()
	if err != nil {
		return nil, err
	}

	response, err := v.client.api.AWSInquiries().Vpcs().Search().Body(body).SendContext(v.Context(ctx))
	var subnets []Subnet
	for _, vpc := range response.Items().Slice() {
		for _, from := range vpc.AWSSubnets() {
			public, known := from.GetPublic()
			subnets = append(subnets, Subnet{
				ID:      from.SubnetID(),
				VPC:     vpc.ID(),
				Zone:    from.AvailabilityZone(),
				CIDR:    from.CIDRBlock(),
				Public:  public,
				Private: known && !public,
			})
		}
	}
	return subnets, err
}
