package amazon

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

type iamState struct {
	// Roles are by their names in lower case, since IAM does not tell names apart by case. The others are by ARN.
	Roles     map[string]*Role     `json:"roles"`
	Policies  map[string]*policy   `json:"policies"`
	Providers map[string]*provider `json:"providers"`
}

// Role is an IAM role.
type Role struct {
	Name     string            `json:"name"`
	Path     string            `json:"path"`
	ARN      string            `json:"arn"`
	Trust    Document          `json:"trust"`
	Boundary string            `json:"boundary,omitempty"`
	Policies []string          `json:"policies,omitempty"`
	Inline   []string          `json:"inline,omitempty"`
	Tags     map[string]string `json:"tags,omitempty"`
}

const serviceRolePath = "/aws-service-role/"

var (
	iamName  = regexp.MustCompile(`^[\w+=,.@-]+$`)
	iamPath  = regexp.MustCompile(`^/([!-~]+/)?$`)
	tagKey   = regexp.MustCompile(`^[\pL\pZ\pN_.:/=+@-]{1,128}$`)
	tagValue = regexp.MustCompile(`^[\pL\pZ\pN_.:/=+@-]{0,256}$`)
)

var iamActions = map[string]action{
	"GetRole":                     readRole(describeRole),
	"ListAttachedRolePolicies":    readRole(listAttached),
	"ListRolePolicies":            readRole(listInline),
	"CreateRole":                  createRole,
	"CreateServiceLinkedRole":     createServiceRole,
	"UpdateAssumeRolePolicy":      changeRole(setTrust),
	"PutRolePermissionsBoundary":  changeRole(setBoundary),
	"AttachRolePolicy":            changeRole(attachPolicy),
	"DetachRolePolicy":            changeRole(detachPolicy),
	"PutRolePolicy":               changeRole(putInline),
	"DeleteRolePolicy":            changeRole(deleteInline),
	"DeleteRole":                  changeRole(deleteRole),
	"GetPolicy":                   getPolicy,
	"CreatePolicy":                createPolicy,
	"DeletePolicy":                deletePolicy,
	"GetOpenIDConnectProvider":    getProvider,
	"ListOpenIDConnectProviders":  listProviders,
	"CreateOpenIDConnectProvider": createProvider,
	"DeleteOpenIDConnectProvider": deleteProvider,
	"GetAccountSummary":           getSummary,
	"SimulatePrincipalPolicy":     simulatePolicy,
}

func noSuchEntity(format string, args ...any) *failure {
	return refuse(http.StatusNotFound, "NoSuchEntity", format, args...)
}

func exists(format string, args ...any) *failure {
	return refuse(http.StatusConflict, "EntityAlreadyExists", format, args...)
}

func (a *Account) arn(resource string) string { return "arn:aws:iam::" + a.ID + ":" + resource }

// visible is what reads see. Writes act on the present.
func (c *call) visible() iamState { return c.iamAsOf(c.behavior.Lag) }

func (c *call) roleIn(state iamState) (*Role, *failure) {
	role := state.Roles[strings.ToLower(c.get("RoleName"))]
	if role == nil {
		return nil, noSuchEntity("The role with name %s cannot be found.", c.get("RoleName"))
	}
	return role, nil
}

func readRole(describe func(*Role) node) action {
	return func(c *call) (node, *failure) {
		role, failed := c.roleIn(c.visible())
		if failed != nil {
			return "", failed
		}
		return describe(role), nil
	}
}

func changeRole(change func(*call, *Role) *failure) action {
	return func(c *call) (node, *failure) {
		role, failed := c.roleIn(c.IAM)
		if failed != nil {
			return "", failed
		}
		c.changeIAM()
		return "", change(c, role)
	}
}

func describeRole(role *Role) node {
	var boundary node
	if role.Boundary != "" {
		boundary = element("PermissionsBoundary", text("PermissionsBoundaryArn", role.Boundary))
	}
	return element("Role", text("RoleName", role.Name), text("Path", role.Path), text("Arn", role.ARN),
		text("AssumeRolePolicyDocument", url.PathEscape(role.Trust.String())), boundary, tagList(role.Tags))
}

func listAttached(role *Role) node {
	var members []node
	for _, arn := range role.Policies {
		members = append(members, element("member", text("PolicyArn", arn)))
	}
	return element("AttachedPolicies", members...)
}

func listInline(role *Role) node {
	var members []node
	for _, name := range role.Inline {
		members = append(members, text("member", name))
	}
	return element("PolicyNames", members...)
}

func checkNameAndPath(name, path string, longest int) *failure {
	if !iamName.MatchString(name) || len(name) > longest || !iamPath.MatchString(path) {
		return invalid("The name '%s' or the path '%s' is not valid", name, path)
	}
	return nil
}

func createRole(c *call) (node, *failure) {
	const maxRoleName = 64
	role := &Role{Name: c.get("RoleName"), Path: cmp.Or(c.get("Path"), "/")}
	role.ARN = c.arn("role" + role.Path + role.Name)
	var failed *failure
	role.Tags, failed = c.tags()
	failed = cmp.Or(failed, checkNameAndPath(role.Name, role.Path, maxRoleName), setTrust(c, role))
	if c.Form.Has("PermissionsBoundary") {
		failed = cmp.Or(failed, setBoundary(c, role))
	}
	if failed != nil {
		return "", failed
	}
	return c.addRole(role)
}

func (c *call) addRole(role *Role) (node, *failure) {
	key := strings.ToLower(role.Name)
	if c.IAM.Roles[key] != nil {
		return "", exists("Role with name %s already exists.", role.Name)
	}
	if len(c.IAM.Roles) >= c.behavior.Roles {
		return "", refuse(http.StatusConflict, "LimitExceeded",
			"Cannot exceed quota for RolesPerAccount: %d", c.behavior.Roles)
	}
	c.changeIAM()
	c.IAM.Roles[key] = role
	return describeRole(role), nil
}

func createServiceRole(c *call) (node, *failure) {
	const name = "AWSServiceRoleForElasticLoadBalancing"
	service := c.get("AWSServiceName")
	if service != "elasticloadbalancing.amazonaws.com" || c.IAM.Roles[strings.ToLower(name)] != nil {
		return "", refuse(http.StatusBadRequest, "InvalidInput", "The role of the service %s is taken", service)
	}
	path := serviceRolePath + service + "/"
	return c.addRole(&Role{Name: name, Path: path, ARN: c.arn("role" + path + name)})
}

func setTrust(c *call, role *Role) *failure {
	trust, failed := parseTrust(cmp.Or(c.get("AssumeRolePolicyDocument"), c.get("PolicyDocument")))
	if failed == nil {
		role.Trust = trust
	}
	return failed
}

// checkPolicyExists takes every policy of AWS's own for one that exists.
func (c *call) checkPolicyExists(arn string) *failure {
	if c.IAM.Policies[arn] == nil && !strings.HasPrefix(arn, "arn:aws:iam::aws:policy/") {
		return noSuchEntity("Policy %s does not exist or is not attachable.", arn)
	}
	return nil
}

func setBoundary(c *call, role *Role) *failure {
	failed := c.checkPolicyExists(c.get("PermissionsBoundary"))
	if failed == nil {
		role.Boundary = c.get("PermissionsBoundary")
	}
	return failed
}

func attachPolicy(c *call, role *Role) *failure {
	arn := c.get("PolicyArn")
	failed := c.checkPolicyExists(arn)
	if failed == nil && !slices.Contains(role.Policies, arn) {
		role.Policies = append(role.Policies, arn)
	}
	return failed
}

func removeFrom(list *[]string, item string) *failure {
	i := slices.Index(*list, item)
	if i < 0 {
		return noSuchEntity("Policy %s was not found.", item)
	}
	*list = slices.Delete(*list, i, i+1)
	return nil
}

func detachPolicy(c *call, role *Role) *failure {
	return removeFrom(&role.Policies, c.get("PolicyArn"))
}

func putInline(c *call, role *Role) *failure {
	if !slices.Contains(role.Inline, c.get("PolicyName")) {
		role.Inline = append(role.Inline, c.get("PolicyName"))
	}
	return nil
}

func deleteInline(c *call, role *Role) *failure { return removeFrom(&role.Inline, c.get("PolicyName")) }

func deleteRole(c *call, role *Role) *failure {
	if len(role.Policies)+len(role.Inline) > 0 {
		return refuse(http.StatusConflict, "DeleteConflict", "Cannot delete entity, must detach all policies first.")
	}
	delete(c.IAM.Roles, strings.ToLower(role.Name))
	return nil
}

func getSummary(c *call) (node, *failure) {
	entry := func(key string, value int) node {
		return element("entry", text("key", key), text("value", fmt.Sprint(value)))
	}
	return element("SummaryMap", entry("Roles", len(c.IAM.Roles)), entry("RolesQuota", c.behavior.Roles)), nil
}

// simulatePolicy takes a user, a group or a role, and no session of a role.
func simulatePolicy(c *call) (node, *failure) {
	if source := c.get("PolicySourceArn"); !strings.HasPrefix(source, c.arn("")) {
		return "", refuse(http.StatusBadRequest, "InvalidInput", "Invalid Entity Arn: %s", source)
	}
	decisions := map[string]string{}
	for _, name := range c.members("ActionNames", "") {
		decisions[name] = "allowed"
		if slices.Contains(c.behavior.Denied, name) {
			decisions[name] = "explicitDeny"
		}
	}
	return pairs("EvaluationResults", "EvalActionName", "EvalDecision", decisions), nil
}

// Assumable returns the roles as those who assume them see them, by ARN.
func (a *Account) Assumable(behavior Behavior) map[string]*Role {
	roles := map[string]*Role{}
	for role := range maps.Values(a.iamAsOf(behavior.Lag + behavior.AssumeLag).Roles) {
		roles[role.ARN] = role
	}
	return roles
}
