package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// OIDCTag is on the operator roles. It lets a new home find the OIDC configuration, which has no name and no tags.
const OIDCTag = "slipway_oidc_id"

const maxRoleName = 64

// accountRole is one of the three roles that do not belong to an operator.
type accountRole struct {
	title, roleType string
	// assumedByRedHat is false for the role of the workers.
	assumedByRedHat bool
}

var accountRoles = []accountRole{
	{"Installer", "installer", true},
	{"Support", "support", true},
	{"Worker", "instance_worker", false},
}

func cutName(name string) string { return name[:min(len(name), maxRoleName)] }

// AccountRoleNames returns those of the installer, the support and the worker role.
func AccountRoleNames(spec infrav1.ROSARoleConfigSpec) []string {
	var names []string
	for _, role := range accountRoles {
		names = append(names, spec.AccountRoleConfig.Prefix+"-HCP-ROSA-"+role.title+"-Role")
	}
	return names
}

// OperatorRoleName returns the name of an operator's role.
func OperatorRoleName(spec infrav1.ROSARoleConfigSpec, operator redhat.Operator) string {
	return cutName(spec.OperatorRoleConfig.Prefix + "-" + operator.Namespace + "-" + operator.Name)
}

// OperatorRoleNames returns the names of all operators' roles.
func OperatorRoleNames(spec infrav1.ROSARoleConfigSpec) []string {
	var names []string
	for _, operator := range redhat.KnownOperators() {
		names = append(names, OperatorRoleName(spec, operator))
	}
	return names
}

// Documents fills in Red Hat's documents for one account.
type Documents struct {
	redhat.RoleCatalog
	Caller       arn.ARN
	Organization string
	Owner        objectmeta.Owner

	// missing holds the ids that were asked for in vain, and the placeholders that have no value.
	missing []string
}

// policy returns an ARN or a document. values are further placeholders and their values, in turns.
func (d *Documents) policy(id string, values ...string) string {
	values = append(values,
		"%{aws_account_id}", d.RedHatAccount,
		"%{partition}", d.Caller.Partition,
		"%{ocm_organization_id}", d.Organization,
		"arn:aws:", "arn:"+d.Caller.Partition+":",
	)
	text := strings.NewReplacer(values...).Replace(d.Policies[id])
	if text == "" || strings.Contains(text, "%{") {
		d.missing = append(d.missing, id)
	}
	return text
}

func (d *Documents) check() error {
	if len(d.missing) == 0 {
		return nil
	}
	return lifecycle.Stalled("UnknownPolicy", "the Red Hat API has no policy %s that this version of Slipway can use",
		lifecycle.FirstFew(d.missing)).CheckAfter(stalledRecheck)
}

func (d *Documents) tags(more map[string]string) map[string]string {
	tags := OwnerTags(d.Owner)
	tags["red-hat-managed"] = "true"
	maps.Copy(tags, more)
	return tags
}

// ClusterRoles returns the account roles, and then the operator roles, for an OIDC configuration.
func (d *Documents) ClusterRoles(spec infrav1.ROSARoleConfigSpec, oidc redhat.OIDCConfig) ([]amazon.Role, error) {
	if known := len(redhat.KnownOperators()); len(d.Operators) != known {
		d.missing = append(d.missing, fmt.Sprintf("for %d of the operators", known-len(d.Operators)))
	}
	roles := slices.Concat(d.accountRoles(spec), d.operatorRoles(spec, oidc))
	for i := range roles {
		roles[i].Path = cmp.Or(spec.AccountRoleConfig.Path, "/")
		roles[i].Tags["rosa_managed_policies"] = "true"
		roles[i].Tags["rosa_hcp_policies"] = "true"
	}
	return roles, d.check()
}

func (d *Documents) accountRoles(spec infrav1.ROSARoleConfigSpec) []amazon.Role {
	config := spec.AccountRoleConfig
	var roles []amazon.Role
	for i, name := range AccountRoleNames(spec) {
		kind := accountRoles[i]
		trustID := "sts_" + kind.roleType + "_trust_policy"
		trust := d.policy(trustID)
		if kind.assumedByRedHat && config.TrustPolicyExternalID != "" {
			var isValid bool
			trust, isValid = withExternalID(trust, config.TrustPolicyExternalID)
			if !isValid {
				d.missing = append(d.missing, trustID)
			}
		}
		roles = append(roles, amazon.Role{
			Name:     name,
			Trust:    trust,
			Boundary: config.PermissionsBoundaryARN,
			Policies: []string{d.policy("sts_hcp_" + kind.roleType + "_permission_policy")},
			Tags: d.tags(map[string]string{
				"rosa_role_prefix":       config.Prefix,
				"rosa_role_type":         kind.roleType,
				"rosa_openshift_version": config.Version,
			}),
		})
	}
	return roles
}

func (d *Documents) operatorRoles(spec infrav1.ROSARoleConfigSpec, oidc redhat.OIDCConfig) []amazon.Role {
	issuer := strings.TrimPrefix(oidc.IssuerURL, "https://")
	provider := fmt.Sprintf("arn:%s:iam::%s:oidc-provider/%s", d.Caller.Partition, d.Caller.AccountID, issuer)
	var roles []amazon.Role
	for _, operator := range d.Operators {
		var subjects []string
		for _, account := range operator.ServiceAccounts {
			subjects = append(subjects, "system:serviceaccount:"+operator.Namespace+":"+account)
		}
		roles = append(roles, amazon.Role{
			Name: OperatorRoleName(spec, operator),
			Trust: d.policy("operator_iam_role_policy",
				"%{oidc_provider_arn}", provider,
				"%{issuer_url}", issuer,
				"%{service_accounts}", strings.Join(subjects, `","`)),
			Boundary: spec.OperatorRoleConfig.PermissionsBoundaryARN,
			Policies: []string{d.policy("openshift_hcp_" + operator.Request + "_policy")},
			Tags: d.tags(map[string]string{
				"operator_namespace": operator.Namespace,
				"operator_name":      operator.Name,
				OIDCTag:              oidc.ID,
			}),
		})
	}
	return roles
}

// withExternalID adds the condition to each statement of a trust policy, and keeps all else.
func withExternalID(trust, id string) (string, bool) {
	type object = map[string]json.RawMessage
	var document struct {
		Version   string
		Statement []object
	}
	if json.Unmarshal([]byte(trust), &document) != nil || len(document.Statement) == 0 {
		return trust, false
	}
	for _, statement := range document.Statement {
		conditions := map[string]object{}
		if given := statement["Condition"]; given != nil && json.Unmarshal(given, &conditions) != nil {
			return trust, false
		}
		if conditions["StringEquals"] == nil {
			conditions["StringEquals"] = object{}
		}
		conditions["StringEquals"]["sts:ExternalId"], _ = json.Marshal(id)
		statement["Condition"], _ = json.Marshal(conditions)
	}
	encoded, _ := json.Marshal(document)
	return string(encoded), true
}

// OCMRoleName returns the name of an organization's OCM role.
func OCMRoleName(spec infrav1.ROSAOCMRoleConfigSpec, account redhat.Account) string {
	return cutName(spec.RolePrefix + "-OCM-Role-" + account.ExternalID)
}

// ocmPolicy is a policy of an OCM role: the end of its name, and its id in the catalog.
type ocmPolicy struct{ suffix, id string }

var ocmPolicies = map[string][]ocmPolicy{
	"NoConsole": {{"-NoConsole-Policy", "sts_ocm_no_console_permission_policy"}},
	"Standard":  {{"-Policy", "sts_ocm_permission_policy"}},
	"Admin":     {{"-Policy", "sts_ocm_permission_policy"}, {"-Admin-Policy", "sts_ocm_admin_permission_policy"}},
}

// OCMPolicies returns the names and the paths of an OCM role's policies.
func OCMPolicies(spec infrav1.ROSAOCMRoleConfigSpec, roleName string) []amazon.Policy {
	var policies []amazon.Policy
	for _, policy := range ocmPolicies[spec.Profile] {
		policies = append(policies, amazon.Policy{Name: roleName + policy.suffix, Path: cmp.Or(spec.Path, "/")})
	}
	return policies
}

// OCMRole returns an OCM role, without the ARNs of its policies, and those policies.
func (d *Documents) OCMRole(spec infrav1.ROSAOCMRoleConfigSpec, name string) (amazon.Role, []amazon.Policy, error) {
	tags := d.tags(map[string]string{
		"rosa_role_type":   "OCM",
		"rosa_role_prefix": spec.RolePrefix,
		"rosa_environment": "production",
	})
	policies := OCMPolicies(spec, name)
	for i, policy := range ocmPolicies[spec.Profile] {
		policies[i].Document = d.policy(policy.id)
		policies[i].Tags = maps.Clone(tags)
	}
	switch spec.Profile {
	case "Admin":
		tags["rosa_admin_role"] = "true"
	case "NoConsole":
		tags["rosa_no_console_role"] = "true"
	}
	role := amazon.Role{
		Name:     name,
		Path:     cmp.Or(spec.Path, "/"),
		Trust:    d.policy("sts_ocm_trust_policy"),
		Boundary: spec.PermissionsBoundaryARN,
		Tags:     tags,
	}
	return role, policies, d.check()
}

// RoleChanges is what a role lacks. Policies that somebody else has attached are left alone.
type RoleChanges struct {
	Attach          []string
	Trust, Boundary bool
}

// None reports whether the role is complete.
func (c RoleChanges) None() bool { return len(c.Attach) == 0 && !c.Trust && !c.Boundary }

// CompareRole returns what a live role lacks. A boundary is never removed: an administrator may have set it.
func CompareRole(want amazon.Role, live *amazon.Role) RoleChanges {
	changes := RoleChanges{
		Trust:    !samePolicy(want.Trust, live.Trust),
		Boundary: want.Boundary != "" && want.Boundary != live.Boundary,
	}
	for _, policy := range want.Policies {
		if !slices.Contains(live.Policies, policy) {
			changes.Attach = append(changes.Attach, policy)
		}
	}
	return changes
}

// samePolicy compares as IAM does, which reformats a document, reorders lists and unwraps those of one item.
func samePolicy(a, b string) bool {
	var first, second any
	if json.Unmarshal([]byte(a), &first) != nil || json.Unmarshal([]byte(b), &second) != nil {
		return false
	}
	return reflect.DeepEqual(canonical(first), canonical(second))
}

func canonical(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = canonical(child)
		}
	case []any:
		for i, item := range value {
			value[i] = canonical(item)
		}
		if len(value) == 1 {
			return value[0]
		}
		slices.SortFunc(value, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	return value
}

// UnclaimedOIDCConfigs returns those that a create which was sent at some time may have made. claimed holds the ids
// that objects on the hub have recorded.
func UnclaimedOIDCConfigs(all []redhat.OIDCConfig, sentAt time.Time, claimed []string) []string {
	const clockSkew = time.Minute
	var ids []string
	for _, config := range all {
		inTime := config.CreatedAt.After(sentAt.Add(-clockSkew)) && config.CreatedAt.Before(sentAt.Add(SettleTime))
		if config.Unused && inTime && !slices.Contains(claimed, config.ID) {
			ids = append(ids, config.ID)
		}
	}
	return ids
}
