package envsubst

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// place is the context of a YAML node, which decides how a value has to be written there.
type place struct {
	// goType is the type of the field. It is nil if that is unknown, as in a chart's values.
	goType reflect.Type
	// key is the node's key, if the node is a value in a mapping.
	key string
	// inFlow is true between brackets or braces, and inFlowList for an item between brackets.
	inFlow, inFlowList bool
}

// filler copies a text, and replaces its markers with their values.
type filler struct {
	*values
	source *source
	out    strings.Builder
	// written is how many bytes of the source have been copied or replaced.
	written  int
	problems document.Problems
}

// fill replaces the markers in a text. roots are the text's parsed documents.
func (v *values) fill(marked string, roots []*yaml.Node) (string, document.Problems) {
	f := &filler{values: v, source: newSource(marked)}
	for _, root := range roots {
		f.visit(root, place{})
	}
	f.out.WriteString(v.expandBetweenScalars(marked[f.written:]))
	return f.out.String(), f.problems
}

func (f *filler) visit(node *yaml.Node, at place) {
	inFlow := node.Style&yaml.FlowStyle != 0 || at.inFlow
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			f.visit(item, place{goType: itemType(at.goType), inFlow: inFlow, inFlowList: inFlow})
		}
	case yaml.MappingNode:
		goType := at.goType
		apiVersion, kind := identity(node)
		if shapeOf(goType) == anyShape && apiVersion != "" && kind != "" {
			goType = objectType(f.expand(apiVersion), f.expand(kind))
		}
		for pair := range slices.Chunk(node.Content, 2) {
			key := f.expand(pair[0].Value)
			f.visit(pair[0], place{goType: reflect.TypeFor[mappingKey](), inFlow: inFlow})
			f.visit(pair[1], place{goType: fieldType(goType, key), key: key, inFlow: inFlow})
		}
	case yaml.ScalarNode:
		if strings.Contains(node.Value, f.prefix) {
			f.replace(node, at)
		}
	default:
	}
}

// replace writes a scalar again, on as many lines as it had.
func (f *filler) replace(node *yaml.Node, at place) {
	start, end := f.source.span(node)
	if start < f.written {
		f.refuse(node, "is in a place that cannot be found; write the scalar on a line of its own, in quotes")
		return
	}
	old := f.source.text[start:end]
	text := f.rewrite(node, at, old)
	missing := len(lineBreak.FindAllString(old, -1)) - len(lineBreak.FindAllString(text, -1))
	f.out.WriteString(f.expandBetweenScalars(f.source.text[f.written:start]))
	f.out.WriteString(text + strings.Repeat("\n", max(0, missing)))
	f.written = end
}

func (f *filler) refuse(node *yaml.Node, cause string) {
	message := "the variable " + f.first(node.Value).name + " " + cause
	f.problems = append(f.problems, document.Problem{Line: node.Line, Message: message})
}

// rewrite returns the new text of a scalar whose text was old. It changes no more than it must, because in embedded
// YAML the formatting is part of the user's data.
func (f *filler) rewrite(node *yaml.Node, at place, old string) string {
	isPlain := node.Style&^yaml.TaggedStyle == 0
	if isPlain {
		return f.rewritePlain(node, at)
	}
	if roots := embeddedYAML(node.Value, at.key); roots != nil {
		return f.rewriteEmbedded(node, roots, old)
	}
	if f.all(old, func(text string) bool { return needsNoEscaping(text, node.Style) }) {
		return f.expand(old)
	}
	return strconv.Quote(f.expand(node.Value))
}

// needsNoEscaping reports whether text can be put as it is into a quoted scalar or a block of the given style.
func needsNoEscaping(text string, style yaml.Style) bool {
	switch {
	case text == "", !isPrintable(text), text != strings.TrimSpace(text), strings.Contains(text, "---"):
		return false
	case style&yaml.DoubleQuotedStyle != 0:
		return !strings.ContainsAny(text, `"\`)
	case style&yaml.SingleQuotedStyle != 0:
		return !strings.Contains(text, "'")
	}
	return true
}

// rewriteEmbedded fills a string that holds YAML. A literal block stays a literal block, so that problems in it keep
// their line numbers.
func (f *filler) rewriteEmbedded(node *yaml.Node, roots []*yaml.Node, old string) string {
	content, problems := f.fill(node.Value, roots)
	literal := node.Style&yaml.LiteralStyle != 0
	for _, problem := range problems {
		if literal {
			problem.Line += node.Line
		} else {
			problem.Line = node.Line
		}
		f.problems = append(f.problems, problem)
	}

	// block is the source: the header line, and then the lines of before, each with its indentation.
	block := strings.Split(strings.ReplaceAll(old, "\r\n", "\n"), "\n")
	before := strings.Split(node.Value, "\n")
	after := strings.Split(content, "\n")
	if !literal || len(before) != len(after) || len(block)-1 > len(before) {
		return strconv.Quote(content)
	}

	block[0] = f.expandBetweenScalars(block[0])
	indent := ""
	for i, line := range block[1:] {
		if before[i] != "" {
			indent = strings.TrimSuffix(line, before[i])
		}
		if before[i] != after[i] {
			block[i+1] = indent + after[i]
		}
	}
	return strings.Join(block, "\n")
}

// embeddedYAML parses a string that holds Kubernetes objects, or whose key is the name of a YAML or JSON file.
// It returns nil for any other string.
func embeddedYAML(text, key string) []*yaml.Node {
	roots, err := document.ParseAll([]byte(text))
	if err != nil {
		return nil
	}
	for _, root := range roots {
		apiVersion, kind := identity(root)
		isObject := apiVersion != "" && kind != ""
		isFile := root.Kind != yaml.ScalarNode && document.IsManifest(key)
		if isObject || isFile {
			return roots
		}
	}
	return nil
}

func identity(node *yaml.Node) (apiVersion, kind string) {
	if node.Kind != yaml.MappingNode {
		return "", ""
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch pair[0].Value {
		case "apiVersion":
			apiVersion = pair[1].Value
		case "kind":
			kind = pair[1].Value
		}
	}
	return apiVersion, kind
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
