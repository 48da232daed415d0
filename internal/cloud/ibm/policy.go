package ibm

import (
	"context"
	"maps"
	"net/http"
	"slices"

	iam "github.com/IBM/platform-services-go-sdk/iampolicymanagementv1"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// The ids of IAM's roles. A platform role is about a resource as a whole, and a service role about what is in it.
const (
	RoleViewer        = "crn:v1:bluemix:public:iam::::role:Viewer"
	RoleEditor        = "crn:v1:bluemix:public:iam::::role:Editor"
	RoleAdministrator = "crn:v1:bluemix:public:iam::::role:Administrator"
	RoleManager       = "crn:v1:bluemix:public:iam::::serviceRole:Manager"
)

const accountAttribute = "accountId"

// Policy gives a service ID roles on the resources of its account that have some attributes.
type Policy struct {
	ID         string
	Roles      []string
	Attributes map[string]string
}

func readPolicy(from iam.PolicyTemplateMetaData) Policy {
	policy := Policy{ID: text(from.ID), Attributes: map[string]string{}}
	for _, role := range from.Roles {
		policy.Roles = append(policy.Roles, text(role.RoleID))
	}
	for _, resource := range from.Resources {
		for _, attribute := range resource.Attributes {
			policy.Attributes[text(attribute.Name)] = text(attribute.Value)
		}
	}
	delete(policy.Attributes, accountAttribute)
	return policy
}

// Policies returns those of a service ID, which has far fewer than fit on a page.
func (v *View) Policies(ctx context.Context, of ServiceID) ([]Policy, error) {
	return observeIAM(ctx, v, of.IAMID+"/policies", func(ctx context.Context) ([]Policy, error) {
		found, _, err := v.client.policies.ListPoliciesWithContext(ctx,
			&iam.ListPoliciesOptions{AccountID: &v.Account, IamID: &of.IAMID})
		var all []Policy
		for _, each := range orEmpty(found).Policies {
			all = append(all, readPolicy(each))
		}
		return all, err
	})
}

// CreatePolicy does nothing if the service ID has a policy for the same resources.
func (v *View) CreatePolicy(ctx context.Context, of ServiceID, policy Policy) error {
	options := &iam.CreatePolicyOptions{
		Type:     new("access"),
		Subjects: []iam.PolicySubject{{Attributes: []iam.SubjectAttribute{{Name: new("iam_id"), Value: &of.IAMID}}}},
	}
	for _, role := range policy.Roles {
		options.Roles = append(options.Roles, iam.PolicyRole{RoleID: &role})
	}
	attributes := []iam.ResourceAttribute{{Name: new(accountAttribute), Value: &v.Account}}
	for _, name := range slices.Sorted(maps.Keys(policy.Attributes)) {
		attributes = append(attributes, iam.ResourceAttribute{Name: &name, Value: new(policy.Attributes[name])})
	}
	options.Resources = []iam.PolicyResource{{Attributes: attributes}}

	return v.Write(ctx, of.IAMID, func(ctx context.Context) error {
		_, _, err := v.client.policies.CreatePolicyWithContext(ctx, options)
		if cloud.FailureOf(err).Status == http.StatusConflict {
			return nil
		}
		return unwrapSDK(err)
	})
}

// DeletePolicy deletes a policy, which may be gone already.
func (v *View) DeletePolicy(ctx context.Context, of ServiceID, id string) error {
	return cloud.IgnoreNotFound(v.Write(ctx, of.IAMID, func(ctx context.Context) error {
		_, err := v.client.policies.DeletePolicyWithContext(ctx, &iam.DeletePolicyOptions{PolicyID: &id})
		return unwrapSDK(err)
	}))
}

// deletePolicies is needed because IBM Cloud does not promise that they go with their service ID.
func (v *View) deletePolicies(ctx context.Context, of ServiceID) error {
	v.Expire(of.IAMID)
	policies, err := v.Policies(ctx, of)
	if err != nil {
		return err
	}
	for _, policy := range policies {
		if err := v.DeletePolicy(ctx, of, policy.ID); err != nil {
			return err
		}
	}
	return nil
}
