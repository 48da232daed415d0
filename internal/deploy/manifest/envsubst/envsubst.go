// Package envsubst replaces ${VAR} in YAML, with clusterctl's syntax. Unlike a textual replacement, it keeps each value
// intact: a value cannot change the structure of the document.
//
// Each expression is first replaced by a marker, a word that means nothing to YAML. The text is then parsed, and each
// scalar with a marker is written again with its value, quoted if it has to be. Every line keeps its number.
package envsubst

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/yamlprocessor"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// Lookup returns a variable's value, and whether it is set.
type Lookup func(name string) (string, bool)

// Substitute returns the file with its variables replaced, or else its problems.
func Substitute(file document.File, lookup Lookup) (document.File, document.Problems) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Content)
	if err != nil {
		return file, document.Problems{{File: file.Name, Message: err.Error()}}
	}
	content, problems := substitute(text, lookup)
	for i := range problems {
		problems[i].File = file.Name
	}
	if len(problems) == 0 {
		file.Content = []byte(content)
	}
	return file, problems
}

func substitute(text []byte, lookup Lookup) (string, document.Problems) {
	if problems := checkVariables(text, lookup); len(problems) > 0 {
		return "", problems
	}
	values := newValues(string(text), lookup)
	marked, err := values.mark(string(text))
	if err != nil {
		return "", badExpression(err)
	}
	if len(values.list) == 0 {
		return marked, nil
	}
	if len(marked)+values.size > document.MaxBytes {
		return "", document.Problems{{Message: "with its variables replaced, it " + document.ErrTooLarge.Error()}}
	}

	roots, err := document.ParseAll([]byte(marked))
	if err == nil {
		return values.fill(marked, roots)
	}
	// If every value is a simple word, a textual replacement is safe. The reader then reports any syntax error, along
	// with the file's other problems.
	if !slices.ContainsFunc(values.list, func(v value) bool { return !word.MatchString(v.text) }) {
		return values.expand(marked), nil
	}
	message := document.ExplainSyntax([]byte(marked), err) + "; with --envsubst, a variable can stand only for a value"
	return "", document.Problems{{Message: message}}
}

// word matches a value that cannot change the structure of a document, wherever it is put.
var word = regexp.MustCompile(`^(\w[\w./-]*)?$`)

func badExpression(err error) document.Problems {
	return document.Problems{{Message: "--envsubst: " + err.Error() + "; write $$ for a $ that is to stay"}}
}

func checkVariables(text []byte, lookup Lookup) document.Problems {
	defaults, err := yamlprocessor.NewSimpleProcessor().GetVariableMap(text)
	if err != nil {
		return badExpression(err)
	}

	var problems document.Problems
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		value, isSet := lookup(name)
		var cause string
		switch {
		case !isSet && defaults[name] == nil:
			cause = "is not set, and has no default"
		case !utf8.ValidString(value):
			cause = "is not UTF-8 text"
		default:
			continue
		}
		message := "the variable " + name + " " + cause
		problems = append(problems, document.Problem{Line: firstUse(text, name), Message: message})
	}
	return problems
}

// firstUse returns the number of the first line that uses a variable, or 0.
func firstUse(text []byte, name string) int {
	match := regexp.MustCompile(`\$\{\s*` + regexp.QuoteMeta(name) + `\b`).FindIndex(text)
	if match == nil {
		return 0
	}
	return 1 + bytes.Count(text[:match[0]], []byte("\n"))
}
