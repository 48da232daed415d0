package ibm

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// serviceKeyMark is in the value of each API key of a service ID, so that a deleted one is not taken for a user's.
const serviceKeyMark = ".service-"

var identityRoutes = []route{
	{"GET", "/v1/serviceids/{$}", listServiceIDs},
	{"POST", "/v1/serviceids/{$}", createServiceID},
	{"GET", "/v1/serviceids/{service_id}", withResource(kindServiceID, show(describeServiceID))},
	{"PUT", "/v1/serviceids/{service_id}", withResource(kindServiceID, updateServiceID)},
	{"DELETE", "/v1/serviceids/{service_id}", withResource(kindServiceID, deleteUnused(http.StatusNoContent))},
	{"GET", "/v1/apikeys", listAPIKeys},
	{"POST", "/v1/apikeys", createAPIKey},
	{"GET", "/v1/apikeys/{api_key}", withResource(kindAPIKey, show(describeAPIKey))},
	{"DELETE", "/v1/apikeys/{api_key}", withResource(kindAPIKey, deleteUnused(http.StatusNoContent))},
}

var policyRoutes = []route{
	{"GET", "/v1/policies", listPolicies},
	{"POST", "/v1/policies", createPolicy},
	{"DELETE", "/v1/policies/{policy}", withResource(kindPolicy, deleteUnused(http.StatusNoContent))},
}

// identityDocument is a service ID or an API key.
type identityDocument struct {
	ID          string `json:"id,omitempty"`
	IAMID       string `json:"iam_id,omitempty"`
	Account     string `json:"account_id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Value       string `json:"apikey,omitempty"`
}

const iamIDPrefix = "iam-"

func describeServiceID(c *call, r *resource) identityDocument {
	return identityDocument{ID: r.ID, IAMID: iamIDPrefix + r.ID, Account: c.ID, Name: r.Name, Description: r.Address}
}

func describeAPIKey(c *call, r *resource) identityDocument {
	return identityDocument{ID: r.ID, IAMID: iamIDPrefix + r.Parent, Account: c.ID, Name: r.Name}
}

// identityPage replies with one page of a list, under a key.
func identityPage(c *call, key string, resources []*resource, describe describer[identityDocument]) reply {
	all := describeListed(c, resources, describe)
	start := min(c.queryInt("pagetoken"), len(all))
	end := min(start+c.behavior.PageSize, len(all))
	page := map[string]any{key: all[start:end]}
	if end < len(all) {
		page["next"] = "https://" + c.Host + c.URL.Path + "?pagetoken=" + strconv.Itoa(end)
	}
	return jsonReply(http.StatusOK, page)
}

func listServiceIDs(c *call) reply {
	named := c.all(func(r *resource) bool {
		return r.Kind == kindServiceID && (c.query("name") == "" || c.query("name") == r.Name)
	})
	return identityPage(c, "serviceids", named, describeServiceID)
}

// createServiceID accepts a name that another service ID has, as the real service does.
func createServiceID(c *call) reply {
	var body identityDocument
	if err := json.Unmarshal(c.body, &body); err != nil || body.Name == "" || body.Account != c.ID {
		return c.invalid("a service ID needs a name, and the caller's account")
	}
	id := "ServiceId-" + rand.Text()
	created := &resource{Kind: kindServiceID, ID: id, Name: body.Name, Address: body.Description}
	return create(c, http.StatusCreated, created, describeServiceID)
}

func updateServiceID(c *call, r *resource) reply {
	var body identityDocument
	if err := json.Unmarshal(c.body, &body); err != nil || c.Header.Get("If-Match") == "" {
		return c.invalid("an update needs a body, and the header If-Match")
	}
	r.Address = body.Description
	c.changed = true
	return jsonReply(http.StatusOK, describeServiceID(c, r))
}

func listAPIKeys(c *call) reply {
	owner := strings.TrimPrefix(c.query("iam_id"), iamIDPrefix)
	return identityPage(c, "apikeys", c.children(kindAPIKey, owner), describeAPIKey)
}

// createAPIKey shows the key's value once, and keeps only its fingerprint.
func createAPIKey(c *call) reply {
	const maxKeys = 20
	var body identityDocument
	_ = json.Unmarshal(c.body, &body)
	owner := c.byID(kindServiceID, strings.TrimPrefix(body.IAMID, iamIDPrefix))
	switch {
	case owner == nil || body.Name == "":
		return c.invalid("an API key needs a name, and the iam_id of a service ID")
	case len(c.children(kindAPIKey, owner.ID)) >= maxKeys:
		return c.invalid("an identity can have at most %d API keys", maxKeys)
	}

	value := c.ID + serviceKeyMark + rand.Text()
	key := &resource{Kind: kindAPIKey, Name: body.Name, Parent: owner.ID, Address: Fingerprint(value)}
	return create(c, http.StatusCreated, key, func(c *call, r *resource) identityDocument {
		document := describeAPIKey(c, r)
		document.Value = value
		return document
	})
}

type attributeList struct {
	Attributes []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"attributes"`
}

type policyDocument struct {
	ID        string          `json:"id,omitempty"`
	Type      string          `json:"type"`
	Subjects  []attributeList `json:"subjects"`
	Resources []attributeList `json:"resources"`
	Roles     []struct {
		ID string `json:"role_id"`
	} `json:"roles"`
}

// attributes are those of a subject or of a resource.
type attributes map[string]string

func attributesOf(lists []attributeList) attributes {
	all := attributes{}
	for _, list := range lists {
		for _, each := range list.Attributes {
			all[each.Name] = each.Value
		}
	}
	return all
}

func describePolicy(_ *call, r *resource) policyDocument {
	var document policyDocument
	_ = json.Unmarshal(r.Request, &document)
	document.ID = r.ID
	return document
}

// policiesOf returns the policies whose subject has an IAM id. They do not go with their service ID.
func (a *account) policiesOf(iamID string) []*resource {
	return a.all(func(r *resource) bool { return r.Kind == kindPolicy && r.Address == iamID })
}

func listPolicies(c *call) reply {
	return listReply(c, "policies", c.policiesOf(c.query("iam_id")), describePolicy)
}

func createPolicy(c *call) reply {
	var body policyDocument
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	subject := attributesOf(body.Subjects)["iam_id"]
	owner := c.byID(kindServiceID, strings.TrimPrefix(subject, iamIDPrefix))
	target := attributesOf(body.Resources)
	isSame := func(other *resource) bool {
		return maps.Equal(attributesOf(describePolicy(c, other).Resources), target)
	}
	switch {
	case body.Type != "access" || owner == nil || target["accountId"] != c.ID || len(body.Roles) == 0:
		return c.invalid("a policy needs the type access, a subject, a role, and a resource in the caller's account")
	case slices.Contains(slices.Collect(maps.Values(target)), ""):
		return c.invalid("an attribute has no value")
	case slices.ContainsFunc(c.policiesOf(subject), isSame):
		return c.fail(http.StatusConflict, "policy_conflict_error", "a policy with the same attributes exists")
	}
	created := &resource{Kind: kindPolicy, Name: owner.Name, Address: subject}
	return create(c, http.StatusCreated, created, describePolicy)
}
