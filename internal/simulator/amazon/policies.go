package amazon

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// values is a list, which IAM also takes as its only item. It returns it in that form, and in an order of its own.
type values []string

func (v *values) UnmarshalJSON(content []byte) error {
	var only string
	if json.Unmarshal(content, &only) == nil {
		*v = values{only}
		return nil
	}
	return json.Unmarshal(content, (*[]string)(v))
}

func (v values) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	reordered := slices.Sorted(slices.Values(v))
	slices.Reverse(reordered)
	return json.Marshal(reordered)
}

// Document is a policy.
type Document struct {
	Version   string
	Statement []statement
}

type statement struct {
	Effect    string
	Principal map[string]values            `json:",omitempty"`
	Action    values                       `json:",omitempty"`
	Resource  values                       `json:",omitempty"`
	Condition map[string]map[string]values `json:",omitempty"`
}

func (d Document) String() string {
	content, _ := json.Marshal(d)
	return string(content)
}

// Allows reports whether a trust policy lets in a principal whose request has some condition keys.
func (d Document) Allows(principal string, keys map[string]string) bool {
	return slices.ContainsFunc(d.Statement, func(s statement) bool {
		for key, allowed := range s.Condition["StringEquals"] {
			if !slices.Contains(allowed, keys[key]) {
				return false
			}
		}
		principals := slices.Concat(s.Principal["AWS"], s.Principal["Service"], s.Principal["Federated"])
		return s.Effect == "Allow" && slices.Contains(principals, principal)
	})
}

func malformed(message string) *failure {
	return refuse(http.StatusBadRequest, "MalformedPolicyDocument", "%s", message)
}

func parseDocument(text string) (Document, *failure) {
	var document Document
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&document) != nil || len(document.Statement) == 0 {
		return document, malformed("Syntax errors in policy.")
	}
	return document, nil
}

func parseTrust(text string) (Document, *failure) {
	const maxTrust = 2048
	document, failed := parseDocument(text)
	if failed != nil {
		return document, failed
	}
	if len(document.String()) > maxTrust {
		return document, refuse(http.StatusConflict, "LimitExceeded", "Cannot exceed quota for ACLSizePerRole: 2048")
	}
	for _, each := range document.Statement {
		isNoARN := func(principal string) bool { return !strings.HasPrefix(principal, "arn:aws:iam::") }
		if len(each.Principal) == 0 || slices.ContainsFunc(each.Principal["AWS"], isNoARN) {
			return document, malformed("Invalid principal in policy.")
		}
	}
	return document, nil
}

// policy is a customer managed policy.
type policy struct {
	Name     string            `json:"name"`
	Document Document          `json:"document"`
	Tags     map[string]string `json:"tags,omitempty"`
}

func getPolicy(c *call) (node, *failure) {
	arn := c.get("PolicyArn")
	found := c.visible().Policies[arn]
	if found == nil {
		return "", noSuchEntity("Policy %s was not found.", arn)
	}
	return element("Policy", text("Arn", arn), text("PolicyName", found.Name), tagList(found.Tags)), nil
}

func createPolicy(c *call) (node, *failure) {
	const maxPolicyName = 128
	name := c.get("PolicyName")
	path := cmp.Or(c.get("Path"), "/")
	tags, badTags := c.tags()
	document, badDocument := parseDocument(c.get("PolicyDocument"))
	if failed := cmp.Or(badTags, badDocument, checkNameAndPath(name, path, maxPolicyName)); failed != nil {
		return "", failed
	}
	for _, other := range c.IAM.Policies {
		if strings.EqualFold(other.Name, name) {
			return "", exists("A policy called %s already exists. Duplicate names are not allowed.", name)
		}
	}
	arn := c.arn("policy" + path + name)
	c.changeIAM()
	c.IAM.Policies[arn] = &policy{Name: name, Document: document, Tags: tags}
	return element("Policy", text("Arn", arn)), nil
}

func deletePolicy(c *call) (node, *failure) {
	arn := c.get("PolicyArn")
	if c.IAM.Policies[arn] == nil {
		return "", noSuchEntity("Policy %s was not found.", arn)
	}
	for _, role := range c.IAM.Roles {
		if slices.Contains(role.Policies, arn) || role.Boundary == arn {
			return "", refuse(http.StatusConflict, "DeleteConflict", "Cannot delete a policy attached to entities.")
		}
	}
	c.changeIAM()
	delete(c.IAM.Policies, arn)
	return "", nil
}
