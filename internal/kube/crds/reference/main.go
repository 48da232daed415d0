// Command reference prints the API reference, from the CRDs that are generated from the Go types.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway-fleet/slipway/internal/kube/crds"
)

const introduction = `# API reference

<!-- Generated from the types in api/ by "make generate". -->

Every kind but AddOnRollout, ROSAOCMRoleConfig and the AWS identities is namespaced. Required fields are in bold.
[Architecture](architecture.md#conditions) explains the conditions that all kinds share.
`

func main() {
	all, err := crds.Own()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(introduction, "\n")
	for _, crd := range all {
		fmt.Printf("- [%s](#%s)\n", crd.Spec.Names.Kind, crd.Spec.Names.Singular)
	}
	for _, crd := range all {
		printKind(crd)
	}
}

func printKind(crd *apiextensionsv1.CustomResourceDefinition) {
	version := crd.Spec.Versions[0]
	root := version.Schema.OpenAPIV3Schema
	fmt.Printf("\n## %s\n\n", crd.Spec.Names.Kind)
	fmt.Printf("`apiVersion: %s/%s`\n\n", crd.Spec.Group, version.Name)
	fmt.Println(root.Description)

	for _, part := range []string{"spec", "status"} {
		if len(root.Properties[part].Properties) == 0 {
			continue
		}
		fmt.Printf("\n| `%s` | Type | Meaning |\n|---|---|---|\n", part)
		printFields("", root.Properties[part])
	}
}

func printFields(prefix string, object apiextensionsv1.JSONSchemaProps) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		path := prefix + name
		label := "`" + path + "`"
		if slices.Contains(object.Required, name) {
			label = "**" + label + "**"
		}
		description := strings.Join(strings.Fields(field.Description), " ")
		fmt.Printf("| %s | %s | %s |\n", label, typeName(field), description)

		switch {
		case name == "conditions": // The introduction links to their description.
		case field.Items != nil:
			printFields(path+"[].", *field.Items.Schema)
		default:
			printFields(path+".", field)
		}
	}
}

func typeName(field apiextensionsv1.JSONSchemaProps) string {
	switch {
	case field.Items != nil:
		return "list of " + field.Items.Schema.Type + "s"
	case field.XIntOrString:
		return "integer or string"
	case field.Type == "":
		return "string, number or boolean"
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema.XIntOrString:
		return "map of integers or strings"
	case field.AdditionalProperties != nil:
		return "map of " + field.AdditionalProperties.Schema.Type + "s"
	}
	return field.Type
}
