package rosa

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const ocmRoleLabel = "sts_ocm_role"

var roleARNPattern = regexp.MustCompile(`^arn:aws:iam::[0-9]{12}:role/.+$`)

type labelDocument struct {
	Kind  string `json:"kind,omitempty"`
	Key   string `json:"key"`
	Value string `json:"value"`
}

// seededOCMRoles has a role for each AWS account that has any seeded role, or that was seeded as linked.
func (c *call) seededOCMRoles() []string {
	if c.behavior(c.Organization).NoOCMRole {
		return nil
	}
	known := c.state.Prerequisites
	var roles []string
	for _, account := range sortedUnion(known.accountsWithRoles(), known.LinkedAccounts) {
		roles = append(roles, "arn:aws:iam::"+account+":role/ManagedOpenShift-OCM-Role")
	}
	return roles
}

func (c *call) linkedOCMRoles() []string {
	return slices.Concat(c.state.OCMRoles[c.Organization], c.seededOCMRoles())
}

// hasOCMRole reports whether an AWS account has a role that is linked, and that Red Hat can assume.
func (c *call) hasOCMRole(account string) bool {
	keys := map[string]string{"sts:ExternalId": c.Organization}
	return slices.ContainsFunc(c.linkedOCMRoles(), func(role string) bool {
		use := roleUse{arn: role, principal: redHatRole(installerPrincipal), keys: keys}
		works := slices.Contains(c.seededOCMRoles(), role) || c.checkRole(c.Organization, use) == ""
		return accountOf(role) == account && works
	})
}

func getOCMRoleLabel(c *call) reply {
	roles := c.linkedOCMRoles()
	if c.request.PathValue("organization") != c.Organization || len(roles) == 0 {
		return notFound("Label", ocmRoleLabel)
	}
	return jsonReply(http.StatusOK, labelDocument{"Label", ocmRoleLabel, strings.Join(roles, ",")})
}

// setOCMRoleLabel replaces the whole value, or deletes it.
func setOCMRoleLabel(c *call) reply {
	if c.request.PathValue("organization") != c.Organization || c.behavior(c.Organization).NoAdministrator {
		return errorReply(http.StatusForbidden, "Account is not an administrator of the organization")
	}
	if c.request.Method == http.MethodDelete {
		delete(c.state.OCMRoles, c.Organization)
		return noContent
	}
	var label labelDocument
	if rejection := decode(c, &label); rejection != nil {
		return *rejection
	}

	roles := strings.Split(label.Value, ",")
	accounts := map[string]bool{}
	for _, role := range roles {
		if label.Key != ocmRoleLabel || !roleARNPattern.MatchString(role) || accounts[accountOf(role)] {
			return badRequest("The label '%s' takes the ARN of at most one role for each account", ocmRoleLabel)
		}
		accounts[accountOf(role)] = true
	}
	isSeeded := func(role string) bool { return slices.Contains(c.seededOCMRoles(), role) }
	c.state.OCMRoles[c.Organization] = slices.DeleteFunc(roles, isSeeded)
	return jsonReply(http.StatusOK, label)
}
