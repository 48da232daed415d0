package models

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// openAPI is the part of an OpenAPI document that says which routes and fields exist.
type openAPI struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	RequestBody body
	Responses   map[string]body
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

func (b body) schema() *schema { return b.Content["application/json"].Schema }

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 string
	Enum                 []string
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties json.RawMessage
}

// redHatDocuments reads the documents of the two services from the SDK's module.
var redHatDocuments = sync.OnceValues(func() (map[string]*openAPI, error) {
	const module = "github.com/openshift-online/ocm-sdk-go"
	dir, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f={{.Dir}}", module).Output()
	if err != nil {
		return nil, fmt.Errorf("finding %s: %w", module, err)
	}
	documents := map[string]*openAPI{"clusters_mgmt": {}, "accounts_mgmt": {}}
	for service, document := range documents {
		file := filepath.Join(strings.TrimSpace(string(dir)), "openapi", service, "v1", "openapi.json")
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(content, document); err != nil {
			return nil, err
		}
	}
	return documents, nil
})

func (e exchange) redHatViolations() []string {
	documents, err := redHatDocuments()
	if err != nil {
		return []string{err.Error()}
	}
	document := documents[strings.Split(e.path, "/")[2]]
	template, found := document.find(e.method, e.path)
	if template == "" {
		return []string{"Red Hat's API has no " + e.method + " " + e.path}
	}

	route := e.method + " " + template
	var violations []string
	if len(e.request) > 0 {
		violations = prefixed(route+", request", document.check(decode(e.request), found.RequestBody.schema(), ""))
	}
	for status, response := range found.Responses {
		if strings.HasPrefix(status, "2") && len(e.reply) > 0 {
			inReply := document.check(decode(e.reply), response.schema(), "")
			violations = append(violations, prefixed(route+", reply", inReply)...)
		}
	}
	return violations
}

// find prefers a literal segment to a parameter, which sorts after it.
func (d *openAPI) find(method, requestPath string) (template string, found operation) {
	for candidate, operations := range d.Paths {
		each, exists := operations[strings.ToLower(method)]
		if exists && (template == "" || candidate < template) && matchesTemplate(requestPath, candidate) {
			template = candidate
			found = each
		}
	}
	return template, found
}

// check returns the fields of a JSON value that a schema lacks, or gives another type or other values.
func (d *openAPI) check(value any, wanted *schema, at string) []string {
	if wanted == nil {
		return []string{at + " is not in the model"}
	}
	if wanted.Ref != "" {
		wanted = d.Components.Schemas[path.Base(wanted.Ref)]
	}

	var hasType bool
	switch typed := value.(type) {
	case nil:
		hasType = true
	case map[string]any:
		return d.checkObject(typed, wanted, at)
	case []any:
		var violations []string
		for _, item := range typed {
			violations = append(violations, d.check(item, wanted.Items, at+"[]")...)
		}
		return violations
	case string:
		hasType = wanted.Type == "string" && (wanted.Enum == nil || slices.Contains(wanted.Enum, typed))
	case float64:
		hasType = wanted.Type == "integer" || wanted.Type == "number"
	case bool:
		hasType = wanted.Type == "boolean"
	}
	if !hasType {
		return []string{fmt.Sprintf("%s is %#v, and the model has %s %v", at, value, wanted.Type, wanted.Enum)}
	}
	return nil
}

func (d *openAPI) checkObject(object map[string]any, wanted *schema, at string) []string {
	if wanted.AdditionalProperties != nil {
		return nil
	}
	// A field that the document shows as an array of objects with ids is on the wire a list, as the SDK writes it.
	if wanted.Type == "array" && object["items"] != nil {
		return d.check(object["items"], wanted, at)
	}

	var violations []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		violations = append(violations, d.check(object[name], wanted.Properties[name], at+"."+name)...)
	}
	return violations
}
