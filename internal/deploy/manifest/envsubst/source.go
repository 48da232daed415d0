package envsubst

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	lineBreaks = "\r\n\u0085\u2028\u2029"
	whitespace = " \t" + lineBreaks
)

var (
	lineBreak = regexp.MustCompile("\r\n|[" + lineBreaks + "]")
	// properties matches the anchor and the tag with which a node may start.
	properties   = regexp.MustCompile(`^(?:[&!]\S*\s+(?:#.*\n\s*)*)*`)
	doubleQuoted = regexp.MustCompile(`(?s)^"(?:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
)

// source finds the text of scalars, for which the parser gives only a line and a column. It can only move forwards.
type source struct {
	text string
	// at is the offset in text of the position that line and column describe.
	at     int
	line   int
	column int
}

func newSource(text string) *source { return &source{text: text, line: 1, column: 1} }

// span returns where a scalar starts and ends, with its quotes or its block header.
func (s *source) span(node *yaml.Node) (start, end int) {
	s.seek(node.Line, node.Column)
	start = s.at + len(properties.FindString(s.text[s.at:]))
	rest := s.text[start:]
	switch {
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return start, start + len(doubleQuoted.FindString(rest))
	case node.Style&yaml.SingleQuotedStyle != 0:
		return start, start + len(singleQuoted.FindString(rest))
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		header := lineLength(rest)
		end = header + foldedLength(rest[header:], node.Value)
		return start, start + end + lineLength(rest[end:])
	}
	return start, start + foldedLength(rest, node.Value)
}

func (s *source) seek(line, column int) {
	for s.at < len(s.text) && (s.line < line || s.column < column) {
		r, size := utf8.DecodeRuneInString(s.text[s.at:])
		s.at += size
		s.column++
		startsCRLF := r == '\r' && strings.HasPrefix(s.text[s.at:], "\n")
		if strings.ContainsRune(lineBreaks, r) && !startsCRLF {
			s.line++
			s.column = 1
		}
	}
}

func lineLength(text string) int {
	if end := strings.IndexAny(text, lineBreaks); end >= 0 {
		return end
	}
	return len(text)
}

// foldedLength returns how many bytes at the start of text hold an unquoted scalar. The text and the scalar's value
// differ only in white space.
func foldedLength(text, scalar string) int {
	rest := text
	for _, part := range strings.FieldsFunc(scalar, func(r rune) bool { return strings.ContainsRune(whitespace, r) }) {
		rest = strings.TrimPrefix(strings.TrimLeft(rest, whitespace), part)
	}
	return len(text) - len(rest)
}
