package amazon

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Resource is something that was created in an account, and still exists.
type Resource struct {
	Service, Kind, ID, Name string
	Attributes              json.RawMessage
}

// Inventory leaves out the roles of AWS's own services, which AWS manages and all users of the account share.
func (a *Account) Inventory() []Resource {
	var all []Resource
	add := func(service, kind, id, name string, document any) {
		attributes, _ := json.Marshal(document)
		all = append(all, Resource{service, kind, id, name, attributes})
	}

	for _, key := range slices.Sorted(maps.Keys(a.IAM.Roles)) {
		if role := a.IAM.Roles[key]; !strings.HasPrefix(role.Path, serviceRolePath) {
			add("iam", "role", role.ARN, role.Name, role)
		}
	}
	for _, arn := range slices.Sorted(maps.Keys(a.IAM.Policies)) {
		add("iam", "policy", arn, a.IAM.Policies[arn].Name, a.IAM.Policies[arn])
	}
	for _, arn := range slices.Sorted(maps.Keys(a.IAM.Providers)) {
		add("iam", "oidc_provider", arn, a.IAM.Providers[arn].Issuer, a.IAM.Providers[arn])
	}
	for _, s := range a.Stacks {
		if s.Status != deleteComplete {
			add("cloudformation", "stack", s.ID, s.Name,
				stack{ID: s.ID, Name: s.Name, Region: s.Region, Status: s.Status, Since: s.Since, Tags: s.Tags})
		}
		for _, r := range s.Resources {
			if kind := resourceTypes[r.Type].kind; kind != "" && r.exists() {
				add("ec2", kind, r.ID, s.Name+"/"+r.Name, r.Properties)
			}
		}
	}
	for _, group := range a.Groups {
		add("ec2", "security_group", group.ID, group.Name, group)
	}
	return all
}
