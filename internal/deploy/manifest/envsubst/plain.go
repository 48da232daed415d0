package envsubst

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// booleanWords are what Kubernetes reads as booleans, also in upper case.
var booleanWords = []string{"true", "false", "y", "n", "yes", "no", "on", "off"}

// rewritePlain writes an unquoted scalar so that it has the type of its field. If that type is unknown, it refuses a
// value that YAML could read in two ways.
func (f *filler) rewritePlain(node *yaml.Node, at place) string {
	text := f.expand(node.Value)
	want := wantedShape(node, at)
	switch {
	case at.inFlowList && (text == "" || !f.all(node.Value, hasNoComma)):
		f.refuse(node, "is empty or holds a comma, between brackets; "+
			"quote it for one item, or move the brackets into its value for a list")
		return asString(text, at)
	case text == "" && want != keyShape:
		return "" // YAML reads this as null.
	}
	return f.rewriteAs(want, node, text, at)
}

// wantedShape returns the shape that a node's tag asks for, or else that of its field.
func wantedShape(node *yaml.Node, at place) shape {
	if tagged, known := shapesByTag[node.Tag]; known && node.Style&yaml.TaggedStyle != 0 {
		return tagged
	}
	return shapeOf(at.goType)
}

func (f *filler) rewriteAs(want shape, node *yaml.Node, text string, at place) string {
	// An exact text is a number or a boolean that YAML reads without changing how it is written.
	exact, isExact := document.Exact(text)
	_, isFraction := exact.(float64)
	switch {
	case want == textShape, want == keyShape, want == intOrStringShape && isFraction:
		return asString(text, at)
	case isExact:
		return text
	case want == numberShape:
		f.refuse(node, "must give a decimal number with no extra zeros")
	case want == booleanShape:
		return f.rewriteBoolean(node, text)
	case want == collectionShape:
		return f.rewriteCollection(node, text)
	case want == anyShape:
		f.refuseAmbiguous(node, text)
	}
	return asString(text, at)
}

// asString quotes a text, unless YAML reads it as the same string without quotes.
func asString(text string, at place) string {
	if staysPlain(text, at.inFlow) {
		return text
	}
	return strconv.Quote(text)
}

func hasNoComma(text string) bool { return !strings.Contains(text, ",") }

func (f *filler) rewriteBoolean(node *yaml.Node, text string) string {
	if !slices.Contains(booleanWords, strings.ToLower(text)) {
		f.refuse(node, "must give true or false")
	}
	return strings.ToLower(text)
}

// rewriteCollection writes a list or a mapping on one line. It quotes any other value, which the reader then refuses.
func (f *filler) rewriteCollection(node *yaml.Node, text string) string {
	content, isCollection := collectionOf(text)
	if !isCollection && node.Style&yaml.TaggedStyle != 0 {
		f.refuse(node, "must give a list or a mapping")
	}
	if !isCollection {
		return strconv.Quote(text)
	}
	return content
}

// collectionOf converts a text that holds a YAML list or mapping to one line of JSON.
func collectionOf(text string) (string, bool) {
	content, problems := document.ReadSettings([]byte(text), reflect.TypeFor[any]())
	if len(problems) > 0 || !strings.ContainsAny(string(content[:1]), "[{") {
		return "", false
	}
	// A text with nothing but a comment is read as an empty mapping.
	if string(content) == "{}" && !bracketed.MatchString(text) {
		return "", false
	}
	// JSON allows characters in a string that YAML does not, or takes for a line break.
	var line strings.Builder
	for _, r := range string(content) {
		if strconv.IsPrint(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String(), true
}

// refuseAmbiguous refuses a text that might be meant as a string, or as a value of another type.
func (f *filler) refuseAmbiguous(node *yaml.Node, text string) {
	lower := strings.ToLower(text)
	if slices.Contains(booleanWords, lower) || lower == "null" || lower == "~" {
		f.refuse(node, "could be text, or a boolean or null; "+
			"quote it for text, or else set it to true, false or nothing")
		return
	}
	if !bracketed.MatchString(text) {
		return
	}
	if _, isCollection := collectionOf(text); isCollection {
		f.refuse(node, "could be text, or a list or a mapping; "+
			"quote it for text, or else write !!seq or !!map before it")
	}
}

var (
	bracketed = regexp.MustCompile(`(?s)^\s*(\[.*\]|\{.*\})\s*$`)
	// plainText matches some of what YAML reads as one scalar wherever it stands.
	plainText = regexp.MustCompile(`^(-{0,2}[\pL\pN_/.+=$(])` +
		`([\pL\pN_/.+=$()@%~^;!*&|<>'"\\-]|:[\pL\pN_/]| +[\pL\pN_/(])*$`)
)

// staysPlain reports whether YAML reads an unquoted text as that same string.
func staysPlain(text string, inFlow bool) bool {
	switch {
	case !plainText.MatchString(text),
		strings.HasPrefix(text, "..."),
		inFlow && strings.Contains(text, ":"),
		slices.Contains(booleanWords, strings.ToLower(text)):
		return false
	}
	scalar := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	return scalar.ShortTag() == "!!str"
}
