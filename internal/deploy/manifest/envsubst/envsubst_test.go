package envsubst_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/yamlprocessor"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest/envsubst"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

const (
	secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
	pod    = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	fleet  = "apiVersion: fleetconfig.open-cluster-management.io/v1alpha1\nkind: FleetConfig\nmetadata: {name: f}\n"
	custom = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n"
)

// substitute sets the variable V, and no other.
func substitute(text, value string) (document.File, document.Problems) {
	return envsubst.Substitute(document.File{Name: "f.yaml", Content: []byte(text)}, func(name string) (string, bool) {
		if name == "V" {
			return value, true
		}
		return "", false
	})
}

func read(t require.TestingT, file document.File) []document.Document {
	var reader document.Reader
	reader.Read(file)
	require.Empty(t, reader.Problems, "%s", file.Content)
	return reader.Documents
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
}

// forms are ways to write a Secret's stringData, each with the string that its key a is to have.
var forms = map[string]string{
	"\n  a: ${V}\n":                           "${V}",
	"\n  a: ${V} # about ${V}\n":              "${V}",
	"\n  a: é${V}:${V}#x\n":                   "é${V}:${V}#x",
	"\n  a: one\n    ${V}\n\n    two ${V}\n":  "one ${V}\ntwo ${V}",
	"\n  a: &anchor !!str ${V}\n":             "${V}",
	"\n  a: ${UNSET:=\"<${V}>\"}\n":           "<${V}>",
	" {a: \"${V}\"}\n":                        "${V}",
	" {a: ${V}}\n":                            "${V}",
	"\n  a: \"\\t\\\"${V}\n    ${V}.\"\n":     "\t\"${V} ${V}.",
	"\n  a: 'it''s ${V}'\n":                   "it's ${V}",
	"\n  a: |\n    ${V}\n      x = ${V} \n\n": "${V}\n  x = ${V} \n",
	"\n  a: |+ # ${V}\n    x ${V}\n\n":        "x ${V}\n\n",
	"\n  a: >-\n    one\n    x${V}\n":         "one x${V}",
}

// requireStaysIntact checks each form in a file, and in the inline manifests of an add-on. Lines keep their numbers.
func requireStaysIntact(t require.TestingT, value, lineEnd string) {
	for form, want := range forms {
		text := secret + "stringData:" + form + "type: Opaque\n"
		inline := fleet + "spec:\n  addOns:\n  - manifests: |\n" + indent(indent(text)) + "    name: a\n"
		quoted := fmt.Sprintf("%sspec: {addOns: [{manifests: %q}]}\n", fleet,
			strings.ReplaceAll(text, `:="<${V}>"}`, `:=}"<${V}>"`))
		for _, whole := range []string{text, inline, strings.ReplaceAll(quoted, "${UNSET:=}", "")} {
			file, problems := substitute(strings.ReplaceAll(whole, "\n", lineEnd), value)
			require.Empty(t, problems, whole)
			documents := read(t, file)
			require.Len(t, documents, 1)
			object := documents[0]
			if whole != text {
				spec, _ := object.Object["spec"].(map[string]any)
				addOns, _ := spec["addOns"].([]any)
				addOn, _ := addOns[0].(map[string]any)
				manifests, _ := addOn["manifests"].(string)
				documents = read(t, object.Embedded("spec.addOns[0].manifests", manifests))
				require.Len(t, documents, 1)
				object = documents[0]
			}
			require.Equal(t, map[string]any{
				"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "s"}, "type": "Opaque",
				"stringData": map[string]any{"a": strings.ReplaceAll(want, "${V}", value)},
			}, object.Object, "%s\n%s", whole, file.Content)
			if whole == text || whole == inline {
				before, _, _ := strings.Cut(whole, "type: Opaque")
				require.Equal(t, 1+strings.Count(before, "\n"), object.Problem("type", "").Line, "%s", file.Content)
			}
		}
	}
}

// awkward are values that a textual replacement would break or change.
var awkward = []string{
	"plain", "abc #def", "a: b", "a:", ":a", "- a", "-", "? a", "'", `"`, `"quoted"`, "it's", `back\slash\n`,
	"a\nb: c", "a\n", "\n---\nkind: Namespace", "---", "...", "a\r\nb", " padded ", "\ttab",
	"0755", "1.10", "1e3", "12345", "0x1F", "1_000", "yes", "false", "null", "~", "2024-01-01",
	"*alias", "&anchor", "!tag", "{", "}", "{a: b}", "[a, b]", "a,b", "|", ">", "%", "@", "`", "<<", "=",
	"${V}", "$$", "zenv0z", "\x1b\x7f", "\u0085\u2028\uFEFF", "ü😀", "https://example.com:443/a?b=c&d#e",
}

func TestAValueStaysIntact(t *testing.T) {
	for _, value := range awkward {
		t.Run(value, func(t *testing.T) {
			requireStaysIntact(t, value, "\n")
			requireStaysIntact(t, value, "\r\n")
		})
	}
}

// A failure prints its seed, which -rapid.seed repeats.
func TestAnyValueStaysIntact(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringN(1, 3, -1), rapid.StringMatching(`[ -~]{1,3}`))
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pieces"), "")
		requireStaysIntact(t, value, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
	})
}

func TestAValueTakesTheTypeOfItsField(t *testing.T) {
	variable := func(value string) string { return fleet + "spec: {addOns: [{variables: [{value: " + value + "}]}]}" }
	values := func(value string) string { return fleet + "spec: {addOns: [{helm: {values: {a: " + value + "}}}]}" }
	for _, each := range []struct{ text, value, want string }{
		{pod + "spec: {priority: ${V}}", "3", pod + "spec: {priority: 3}"},
		{pod + "spec: {priority: ${V}0}", "3", pod + "spec: {priority: 30}"},
		{pod + "spec: {priority: ${V:=7}}", "", pod + "spec: {priority: 7}"},
		{pod + "spec: {hostPID: ${V}}", "False", pod + "spec: {hostPID: false}"},
		{pod + "spec: {hostname: ${V}}", "3", pod + "spec: {hostname: '3'}"},
		{pod + "spec: {hostname: ${V}}", "", pod + "spec: {hostname: null}"},
		{pod + "spec: {hostname: '${V}'}", "", pod + "spec: {hostname: ''}"},
		{pod + "spec: {hostname: ${V:0:3}}", "a #bcd", pod + "spec: {hostname: 'a #'}"},
		{pod + "spec: {hostname: ${ V }}", "a: b", pod + "spec: {hostname: 'a: b'}"},
		{pod + `spec: {hostname: ${V:="0.25"}}`, "", pod + "spec: {hostname: '0.25'}"},
		{pod + "spec: {hostname: '$${V} $V $$${V}'}", "a", pod + "spec: {hostname: '${V} $V $a'}"},
		{pod + "spec:\n  ${V}\n  hostname: a", "", pod + "spec: {hostname: a}"},
		{pod + "spec: {nodeSelector: {${V}: a}}", "no", pod + "spec: {nodeSelector: {'no': a}}"},
		{pod + "spec: {nodeSelector: ${V}}", "{a: b}", pod + "spec: {nodeSelector: {a: b}}"},
		{
			pod + "spec: {containers: [{args: ${V}}]}", `[a, "b\u0085"]`,
			pod + `spec: {containers: [{args: [a, "b\N"]}]}`,
		},
		{pod + "spec: {containers: [{args: ${V:=[a]}}]}", "", pod + "spec: {containers: [{args: [a]}]}"},
		{pod + "spec: {containers: [{args: [${V}]}]}", "1", pod + "spec: {containers: [{args: ['1']}]}"},
		{pod + "spec: {overhead: {cpu: ${V}}}", "0.50", pod + "spec: {overhead: {cpu: '0.50'}}"},
		{variable("${V}"), "false", variable("false")},
		{variable("${V}"), "no", variable("'no'")},
		{variable("${V}"), "[a]", variable("'[a]'")},
		{values("${V}"), "2.5", values("2.5")},
		{values("${V}"), "1.10", values("'1.10'")},
		{values("${V}"), "{x", values("'{x'")},
		{values(`"${V}"`), "true", values("'true'")},
		{values("!!seq ${V}"), "[a, 1]", values("[a, 1]")},
		{
			secret + "stringData:\n  app.yaml: |\n    a: ${V}\n  app.ini: |\n    a: ${V}\n", "b #c",
			secret + `stringData: {app.yaml: "a: \"b #c\"\n", app.ini: "a: b #c\n"}`,
		},
		{
			`{"apiVersion": "v1", "kind": "Pod", "spec": {"priority": ${V}}}`, "1",
			"{apiVersion: v1, kind: Pod, spec: {priority: 1}}",
		},
	} {
		file, problems := substitute(each.text, each.value)
		require.Empty(t, problems, each.text)
		got, err := yaml.YAMLToJSON(file.Content)
		require.NoError(t, err, "%s", file.Content)
		want, err := yaml.YAMLToJSON([]byte(each.want))
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got), each.text)
	}
}

func TestWhatIsAmbiguousOrWrongIsRefusedWithItsLine(t *testing.T) {
	for _, each := range []struct{ text, value, says string }{
		{
			custom + "spec: ${V}", "[hunter2]",
			"f.yaml:4: the variable V could be text, or a list or a mapping; quote it",
		},
		{custom + "spec: ${V}", "False", "f.yaml:4: the variable V could be text, or a boolean or null"},
		{custom + "spec: !!map ${V}", "hunter2", "f.yaml:4: the variable V must give a list or a mapping"},
		{custom + "spec: [${V}]", "hunter2,b", "f.yaml:4: the variable V is empty or holds a comma"},
		{pod + "spec:\n  priority: ${V}", "010", "f.yaml:5: the variable V must give a decimal number"},
		{pod + "spec:\n  hostPID: ${V}", "hunter2", "f.yaml:5: the variable V must give true or false"},
		{
			secret + "stringData:\n  a: |\n" + indent(pod+"spec: {priority: ${V}}"), "x",
			"f.yaml:9: the variable V must give",
		},
		{pod + "spec:\n  a: b\n  ${V}\n  c: d", "e: hunter2", "line 6"},
		{pod + "spec:\n\ta: ${V}", "hunter2 #", "indented with spaces, not tabs"},
		{pod + "spec: ${V}", "hunter2\xff", "f.yaml:4: the variable V is not UTF-8 text"},
		{pod + "spec: ${W}", "", "f.yaml:4: the variable W is not set"},
		{pod + "spec: ${V", "", "write $$ for a $ that is to stay"},
		{pod + "spec: " + strings.Repeat("${V}", 40), strings.Repeat("x", 1<<20), "larger than the limit"},
	} {
		_, problems := substitute(each.text, each.value)
		require.Len(t, problems, 1, each.text)
		assert.Contains(t, problems.Error(), each.says)
		assert.NotContains(t, problems.Error(), "hunter2")
	}
}

func TestUpstreamsTemplatesGiveWhatClusterctlGives(t *testing.T) {
	dir := os.Getenv("SLIPWAY_COMPAT_DIR")
	if dir == "" {
		t.Skip("SLIPWAY_COMPAT_DIR is not set")
	}
	templates, err := filepath.Glob(filepath.Join(dir, "*", "cluster-template*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, templates)
	for _, template := range templates {
		content, err := os.ReadFile(template)
		require.NoError(t, err)
		processor := yamlprocessor.NewSimpleProcessor()
		defaults, err := processor.GetVariableMap(content)
		require.NoError(t, err)
		lookup := func(name string) (string, bool) {
			switch {
			case strings.HasSuffix(name, "_COUNT"):
				return "3", true
			case strings.Contains(name, "_VIP"):
				return "192.0.2.1", true
			case defaults[name] != nil:
				return "", false
			}
			return strings.ToLower(name) + "-1.2/a+b==", true
		}
		want, err := processor.Process(content, func(name string) (string, error) {
			value, _ := lookup(name)
			return value, nil
		})
		require.NoError(t, err)
		file, problems := envsubst.Substitute(document.File{Content: content}, lookup)
		require.Empty(t, problems, template)
		assert.Equal(t, string(want), string(file.Content), template)
	}
}
