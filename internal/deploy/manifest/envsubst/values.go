package envsubst

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/yamlprocessor"
)

// value is the result of one ${...} expression, with the name of its variable.
type value struct{ name, text string }

// values holds what the markers of one file stand for.
type values struct {
	lookup Lookup
	list   []value
	// size is the total length of the values.
	size int
	// A marker is the prefix, an index in the list, and a z.
	prefix string
	marker *regexp.Regexp
}

func newValues(text string, lookup Lookup) *values {
	// No YAML escape starts with z, so a backslash before a marker is an error, and takes nothing from the value.
	prefix := "zenv"
	for i := 0; strings.Contains(text, prefix); i++ {
		prefix = fmt.Sprintf("zenv%dx", i)
	}
	return &values{lookup: lookup, prefix: prefix, marker: regexp.MustCompile(prefix + `\d+z`)}
}

var (
	nameInExpression = regexp.MustCompile(`^\$\{[#\s]*([\pL\pN_]*)`)
	withDefault      = regexp.MustCompile(`(?s)^\$\{[\pL\pN_]+(?:=|:[-=?+])(.*)\}$`)
)

// mark replaces each expression with a marker. A default that applies is the author's own YAML, so it is inserted as
// it is.
func (v *values) mark(text string) (string, error) {
	var marked strings.Builder
	for at := 0; at < len(text); {
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, "$$"):
			marked.WriteByte('$')
			at += len("$$")
		case strings.HasPrefix(rest, "${"):
			end := at + expressionLength(rest)
			replacement, err := v.markExpression(text[at:end], isAloneOnLine(text, at, end))
			if err != nil {
				return "", err
			}
			marked.WriteString(replacement)
			at = end
		default:
			marked.WriteByte(text[at])
			at++
		}
	}
	return marked.String(), nil
}

func (v *values) markExpression(expression string, alone bool) (string, error) {
	// clusterctl's own processor, so that its templates mean the same here.
	result, err := yamlprocessor.NewSimpleProcessor().Process([]byte(expression), func(name string) (string, error) {
		given, _ := v.lookup(name)
		return given, nil
	})
	if err != nil {
		return "", err
	}
	name := nameInExpression.FindStringSubmatch(expression)[1]
	given, _ := v.lookup(name)
	fallback := withDefault.FindStringSubmatch(expression)
	usesDefault := given == "" && fallback != nil
	switch {
	case usesDefault && strings.Contains(fallback[1], "${"):
		return v.mark(fallback[1])
	case usesDefault, alone && len(result) == 0:
		return string(result), nil
	}
	v.list = append(v.list, value{name: name, text: string(result)})
	v.size += len(result)
	return fmt.Sprintf("%s%dz", v.prefix, len(v.list)-1), nil
}

// expressionLength returns the length of the expression at the start of a text. Expressions may be nested.
func expressionLength(text string) int {
	depth := 0
	for i := range len(text) {
		switch {
		case strings.HasPrefix(text[i:], "${"):
			depth++
		case text[i] == '}' && depth == 1:
			return i + 1
		case text[i] == '}':
			depth--
		}
	}
	return len(text)
}

func isAloneOnLine(text string, start, end int) bool {
	before := strings.TrimRight(text[:start], " \t")
	after := strings.TrimLeft(text[end:], " \t\r")
	return (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n')
}

// first returns the value of the first marker in a text.
func (v *values) first(text string) value { return v.of(v.marker.FindString(text)) }

// of returns the value that a marker stands for.
func (v *values) of(marker string) value {
	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(marker, v.prefix), "z"))
	if err != nil || index >= len(v.list) {
		return value{text: marker} // This is the user's own text, which escapes have made look like a marker.
	}
	return v.list[index]
}

// expand replaces each marker with its value, as it is.
func (v *values) expand(text string) string {
	return v.marker.ReplaceAllStringFunc(text, func(marker string) string { return v.of(marker).text })
}

// expandBetweenScalars replaces the markers in comments and anchors, which a value must not break out of.
func (v *values) expandBetweenScalars(text string) string {
	return v.marker.ReplaceAllStringFunc(text, func(marker string) string {
		given := v.of(marker).text
		if word.MatchString(given) {
			return given
		}
		// Quoted, the value stays on one line in a comment, and is a syntax error anywhere else.
		return strconv.Quote(given)
	})
}

// all reports whether each value in a text passes a test.
func (v *values) all(text string, test func(string) bool) bool {
	for _, marker := range v.marker.FindAllString(text, -1) {
		if !test(v.of(marker).text) {
			return false
		}
	}
	return true
}
