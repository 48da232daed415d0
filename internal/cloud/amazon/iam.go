package amazon

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// Everything is read by its name, because to list an account's roles with their tags gets throttled.

// Role is an IAM role.
type Role struct {
	Name, Path string
	// ARN is set by AWS.
	ARN string
	// Trust is the trust policy, as JSON.
	Trust    string
	Boundary string
	// Policies holds the ARNs of the attached policies.
	Policies []string
	Tags     map[string]string
}

func toTags(plain map[string]string) []types.Tag {
	var tags []types.Tag
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		tags = append(tags, types.Tag{Key: &key, Value: new(plain[key])})
	}
	return tags
}

func fromTags(tags []types.Tag) map[string]string {
	plain := map[string]string{}
	for _, tag := range tags {
		plain[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return plain
}

// Role returns the role with a name, or nil. A new role may be missing for a while.
func (v *View) Role(ctx context.Context, name string) (*Role, error) {
	return observe(ctx, v, "role:"+name+"/", func(ctx context.Context) (*Role, error) {
		role, err := v.readRole(ctx, name)
		return role, cloud.IgnoreNotFound(err)
	})
}

func (v *View) readRole(ctx context.Context, name string) (*Role, error) {
	found, err := v.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &name})
	if err != nil {
		return nil, err
	}
	role := &Role{
		Name: name,
		Path: aws.ToString(found.Role.Path),
		ARN:  aws.ToString(found.Role.Arn),
		Tags: fromTags(found.Role.Tags),
	}
	role.Trust, _ = url.PathUnescape(aws.ToString(found.Role.AssumeRolePolicyDocument))
	if boundary := found.Role.PermissionsBoundary; boundary != nil {
		role.Boundary = aws.ToString(boundary.PermissionsBoundaryArn)
	}

	// A role has far fewer policies than fit on a page.
	attached, err := v.iam.ListAttachedRolePolicies(ctx, &iam.ListAttachedRolePoliciesInput{RoleName: &name})
	if err != nil {
		return nil, err
	}
	for _, policy := range attached.AttachedPolicies {
		role.Policies = append(role.Policies, aws.ToString(policy.PolicyArn))
	}
	return role, nil
}

// ExpireRole makes the next read of a role call IAM.
func (v *View) ExpireRole(name string) { v.Expire("role:" + name) }

// CreateRole creates a role with its tags, and without its policies.
func (v *View) CreateRole(ctx context.Context, role Role) error {
	return write(ctx, v, "role:"+role.Name, v.iam.CreateRole, &iam.CreateRoleInput{
		RoleName:                 &role.Name,
		Path:                     &role.Path,
		AssumeRolePolicyDocument: &role.Trust,
		PermissionsBoundary:      nilIfEmpty(role.Boundary),
		Tags:                     toTags(role.Tags),
	})
}

// SetTrust replaces a role's trust policy.
func (v *View) SetTrust(ctx context.Context, role, trust string) error {
	return write(ctx, v, "role:"+role, v.iam.UpdateAssumeRolePolicy,
		&iam.UpdateAssumeRolePolicyInput{RoleName: &role, PolicyDocument: &trust})
}

// SetBoundary replaces a role's permissions boundary.
func (v *View) SetBoundary(ctx context.Context, role, policy string) error {
	return write(ctx, v, "role:"+role, v.iam.PutRolePermissionsBoundary,
		&iam.PutRolePermissionsBoundaryInput{RoleName: &role, PermissionsBoundary: &policy})
}

// AttachPolicy attaches a managed policy to a role.
func (v *View) AttachPolicy(ctx context.Context, role, policy string) error {
	return write(ctx, v, "role:"+role, v.iam.AttachRolePolicy,
		&iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: &policy})
}

// DeleteRole takes all policies off a role, as IAM requires, and deletes it.
func (v *View) DeleteRole(ctx context.Context, role *Role) error {
	scope := "role:" + role.Name
	for _, policy := range role.Policies {
		input := &iam.DetachRolePolicyInput{RoleName: &role.Name, PolicyArn: &policy}
		if err := remove(ctx, v, scope, v.iam.DetachRolePolicy, input); err != nil {
			return err
		}
	}
	inline, err := v.iam.ListRolePolicies(v.reading(ctx), &iam.ListRolePoliciesInput{RoleName: &role.Name})
	if err != nil {
		return cloud.IgnoreNotFound(plain(err))
	}
	for _, policy := range inline.PolicyNames {
		input := &iam.DeleteRolePolicyInput{RoleName: &role.Name, PolicyName: &policy}
		if err := remove(ctx, v, scope, v.iam.DeleteRolePolicy, input); err != nil {
			return err
		}
	}
	return remove(ctx, v, scope, v.iam.DeleteRole, &iam.DeleteRoleInput{RoleName: &role.Name})
}

// Policy is a customer managed policy.
type Policy struct {
	Name, Path, Document string
	Tags                 map[string]string
}

// PolicyARN returns the ARN that a policy has in the caller's account.
func (c *Client) PolicyARN(policy Policy) string { return c.ARN("policy" + policy.Path + policy.Name) }

// PolicyTags returns the tags of a customer managed policy, or nil if there is no such policy.
func (v *View) PolicyTags(ctx context.Context, arn string) (map[string]string, error) {
	return observe(ctx, v, arn+"/", func(ctx context.Context) (map[string]string, error) {
		found, err := v.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
		if err != nil {
			return nil, cloud.IgnoreNotFound(err)
		}
		return fromTags(found.Policy.Tags), nil
	})
}

// CreatePolicy creates a customer managed policy.
func (v *View) CreatePolicy(ctx context.Context, policy Policy) error {
	return write(ctx, v, v.PolicyARN(policy), v.iam.CreatePolicy, &iam.CreatePolicyInput{
		PolicyName:     &policy.Name,
		Path:           &policy.Path,
		PolicyDocument: &policy.Document,
		Tags:           toTags(policy.Tags),
	})
}

// DeletePolicy deletes a customer managed policy that nothing is attached to.
func (v *View) DeletePolicy(ctx context.Context, arn string) error {
	return remove(ctx, v, arn, v.iam.DeletePolicy, &iam.DeletePolicyInput{PolicyArn: &arn})
}

// ProviderARN returns the ARN of the OIDC provider of an issuer in the caller's account.
func (c *Client) ProviderARN(issuerURL string) string {
	return c.ARN("oidc-provider/" + strings.TrimPrefix(issuerURL, "https://"))
}

// ProviderTags returns the tags of an OIDC provider, or nil if there is no such provider.
func (v *View) ProviderTags(ctx context.Context, arn string) (map[string]string, error) {
	return observe(ctx, v, arn+"/", func(ctx context.Context) (map[string]string, error) {
		input := &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn}
		found, err := v.iam.GetOpenIDConnectProvider(ctx, input)
		if err != nil {
			return nil, cloud.IgnoreNotFound(err)
		}
		return fromTags(found.Tags), nil
	})
}

// CreateProvider lets IAM trust the tokens of a cluster's issuer.
func (v *View) CreateProvider(ctx context.Context, issuerURL, thumbprint string, tags map[string]string) error {
	return write(ctx, v, v.ProviderARN(issuerURL), v.iam.CreateOpenIDConnectProvider,
		&iam.CreateOpenIDConnectProviderInput{
			Url:            &issuerURL,
			ClientIDList:   []string{"openshift", "sts.amazonaws.com"},
			ThumbprintList: []string{thumbprint},
			Tags:           toTags(tags),
		})
}

// DeleteProvider deletes an OIDC provider.
func (v *View) DeleteProvider(ctx context.Context, arn string) error {
	return remove(ctx, v, arn, v.iam.DeleteOpenIDConnectProvider,
		&iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
}

// loadBalancingRole is the service-linked role that Red Hat lists as a prerequisite.
const loadBalancingRole = "AWSServiceRoleForElasticLoadBalancing"

// EnsureLoadBalancingRole creates that role if the account has none. It is the account's, and is never deleted.
func (v *View) EnsureLoadBalancingRole(ctx context.Context) error {
	role, err := v.Role(ctx, loadBalancingRole)
	if role != nil || err != nil {
		return err
	}
	err = write(ctx, v, "role:"+loadBalancingRole, v.iam.CreateServiceLinkedRole,
		&iam.CreateServiceLinkedRoleInput{AWSServiceName: new("elasticloadbalancing.amazonaws.com")})
	if code := cloud.FailureOf(err).Code; code == "InvalidInput" || code == "EntityAlreadyExists" {
		return nil // It exists.
	}
	return err
}

// Denied returns those of some actions that the caller's policies forbid, and those that they do not allow on every
// resource. It is not cached.
func (v *View) Denied(ctx context.Context, actions []string) (forbidden, notAllowed []string, _ error) {
	input := &iam.SimulatePrincipalPolicyInput{PolicySourceArn: new(v.Caller.String()), ActionNames: actions}
	found, err := v.iam.SimulatePrincipalPolicy(v.reading(ctx), input)
	if err != nil {
		return nil, nil, plain(err)
	}
	for _, result := range found.EvaluationResults {
		switch result.EvalDecision {
		case types.PolicyEvaluationDecisionTypeExplicitDeny:
			forbidden = append(forbidden, aws.ToString(result.EvalActionName))
		case types.PolicyEvaluationDecisionTypeImplicitDeny:
			notAllowed = append(notAllowed, aws.ToString(result.EvalActionName))
		}
	}
	return forbidden, notAllowed, nil
}

// Room returns how many more roles and OIDC providers the account may have. It is not cached.
func (v *View) Room(ctx context.Context) (roles, providers int, _ error) {
	const maxProviders = 100
	summary, err := v.iam.GetAccountSummary(v.reading(ctx), &iam.GetAccountSummaryInput{})
	if err != nil {
		return 0, 0, plain(err)
	}
	existing, err := v.iam.ListOpenIDConnectProviders(v.reading(ctx), &iam.ListOpenIDConnectProvidersInput{})
	if err != nil {
		return 0, 0, plain(err)
	}
	roles = int(summary.SummaryMap["RolesQuota"] - summary.SummaryMap["Roles"])
	return roles, maxProviders - len(existing.OpenIDConnectProviderList), nil
}
