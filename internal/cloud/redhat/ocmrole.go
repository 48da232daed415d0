package redhat

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// ocmRoleLabel is the label of an organization that lists its OCM roles, at most one for each AWS account.
const ocmRoleLabel = "sts_ocm_role"

func labelsPath(account Account) string {
	return "/organizations/" + url.PathEscape(account.Organization) + "/labels"
}

func (v *View) readOCMRoles(ctx context.Context, account Account) ([]string, error) {
	label, err := getFromAccounts[struct{ Value string }](ctx, v.client, labelsPath(account)+"/"+ocmRoleLabel)
	return strings.FieldsFunc(label.Value, func(r rune) bool { return r == ',' || r == ' ' }), cloud.IgnoreNotFound(err)
}

// OCMRole returns the ARN of the OCM role that links an AWS account to the credentials' organization, or "".
func (v *View) OCMRole(ctx context.Context, awsAccount string) (string, error) {
	return v.ocmRole(ctx, awsAccount, cloud.RareInterval)
}

func (v *View) ocmRole(ctx context.Context, awsAccount string, idleInterval time.Duration) (string, error) {
	account, err := v.Account(ctx)
	if err != nil {
		return "", err
	}
	read := func(ctx context.Context) ([]string, error) { return v.readOCMRoles(ctx, account) }
	roles, err := cloud.Observe(ctx, v.View, "organization/ocmroles", idleInterval, read)
	for _, role := range roles {
		if parsed, _ := arn.Parse(role); parsed.AccountID == awsAccount {
			return role, nil
		}
	}
	return "", err
}

// HasOCMRole reports whether an OCM role in an AWS account is linked to the credentials' organization.
func (v *View) HasOCMRole(ctx context.Context, awsAccount string) (bool, error) {
	role, err := v.ocmRole(ctx, awsAccount, cloud.IdleInterval)
	return role != "", err
}

// SetOCMRoleLinked adds a role to the organization's label, or takes it out. The API has no conditional write, so the
// label is read just before, and the caller has to read it back.
func (v *View) SetOCMRoleLinked(ctx context.Context, role string, linked bool) error {
	account, err := v.Account(ctx)
	if err != nil {
		return err
	}
	v.client.labelMu.Lock()
	defer v.client.labelMu.Unlock()
	return v.Write(ctx, "organization", func(ctx context.Context) error {
		roles, err := v.readOCMRoles(ctx, account)
		if err != nil || slices.Contains(roles, role) == linked {
			return err
		}
		others := slices.DeleteFunc(roles, func(other string) bool { return other == role })
		path := labelsPath(account)
		switch {
		case linked:
			return v.client.writeLabel(ctx, http.MethodPost, path, append(others, role))
		case len(others) > 0:
			return v.client.writeLabel(ctx, http.MethodPatch, path+"/"+ocmRoleLabel, others)
		}
		return cloud.IgnoreNotFound(v.client.writeLabel(ctx, http.MethodDelete, path+"/"+ocmRoleLabel, nil))
	})
}

func (c *Client) writeLabel(ctx context.Context, method, path string, roles []string) error {
	var body []byte
	if roles != nil {
		body, _ = json.Marshal(map[string]string{"key": ocmRoleLabel, "value": strings.Join(roles, ",")})
	}
	request, err := http.NewRequestWithContext(ctx, method, "/api/accounts_mgmt/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
