package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/crds"
)

func outputOf(t *testing.T, run func()) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	require.NoError(t, err)
	defer file.Close()

	stdout := os.Stdout
	defer func() { os.Stdout = stdout }()
	os.Stdout = file
	run()

	content, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return string(content)
}

const widgetCRD = `
spec:
  group: example.test
  names: {kind: Widget}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Widget is an example.
        properties:
          spec:
            required: [size]
            properties:
              size: {type: integer, description: "Size is wrapped\nover  two lines."}
              parts:
                type: array
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, size: {type: integer}}
              limits:
                type: object
                properties: {surge: {x-kubernetes-int-or-string: true}}
              labels: {type: object, additionalProperties: {type: string}}
              value: {x-kubernetes-preserve-unknown-fields: true}
              conditions:
                type: array
                items: {type: object, properties: {reason: {type: string}}}
          status: {type: object}
`

func TestAKindListsEachFieldByItsPath(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.Unmarshal([]byte(widgetCRD), &crd))

	output := outputOf(t, func() { printKind(&crd) })
	require.Equal(t, []string{
		"## Widget",
		"",
		"`apiVersion: example.test/v1`",
		"",
		"Widget is an example.",
		"",
		"| `spec` | Type | Meaning |",
		"|---|---|---|",
		"| `conditions` | list of objects |  |",
		"| `labels` | map of strings |  |",
		"| `limits` | object |  |",
		"| `limits.surge` | integer or string |  |",
		"| `parts` | list of objects |  |",
		"| **`parts[].name`** | string |  |",
		"| `parts[].size` | integer |  |",
		"| **`size`** | integer | Size is wrapped over two lines. |",
		"| `value` | string, number or boolean |  |",
	}, strings.Split(strings.TrimSpace(output), "\n"))
}

func TestEveryKindHasALinkToItsSection(t *testing.T) {
	all, err := crds.Own()
	require.NoError(t, err)
	require.NotEmpty(t, all)

	page := outputOf(t, main)
	for _, crd := range all {
		kind := crd.Spec.Names.Kind
		link := "\n- [" + kind + "](#" + strings.ToLower(kind) + ")\n"
		require.Equal(t, 1, strings.Count(page, link), kind)
		require.Equal(t, 1, strings.Count(page, "\n## "+kind+"\n"), kind)
	}
}

func TestNoDescriptionBreaksItsTable(t *testing.T) {
	rows := regexp.MustCompile(`(?m)^\|.*$`).FindAllString(outputOf(t, main), -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		require.Equal(t, 4, strings.Count(row, "|")-strings.Count(row, `\|`), row)
	}
}

func TestTheIntroductionIsRightAboutWhichKindsAreNamespaced(t *testing.T) {
	all, err := crds.Own()
	require.NoError(t, err)
	for _, crd := range all {
		kind := crd.Spec.Names.Kind
		isIdentity := strings.HasPrefix(kind, "AWS") && strings.HasSuffix(kind, "Identity")
		isException := kind == "AddOnRollout" || kind == "ROSAOCMRoleConfig" || isIdentity
		require.Equal(t, isException, crd.Spec.Scope == apiextensionsv1.ClusterScoped, kind)
	}
}
