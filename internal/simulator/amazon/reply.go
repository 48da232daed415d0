package amazon

import (
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// node is a piece of XML.
type node string

func element(name string, children ...node) node {
	content := node("<" + name + ">")
	for _, child := range children {
		content += child
	}
	return content + node("</"+name+">")
}

// text returns an element with text, or nothing if that is empty.
func text(name, value string) node {
	if value == "" {
		return ""
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value))
	return element(name, node(escaped.String()))
}

// pairs returns a map as a list with a key and a value in each member.
func pairs(name, keyName, valueName string, values map[string]string) node {
	var members []node
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members = append(members, element("member", text(keyName, key), text(valueName, values[key])))
	}
	return element(name, members...)
}

func tagList(tags map[string]string) node { return pairs("Tags", "Key", "Value", tags) }

type failure struct {
	status        int
	code, message string
}

func refuse(status int, code, format string, args ...any) *failure {
	return &failure{status, code, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *failure {
	return refuse(http.StatusBadRequest, "ValidationError", format, args...)
}

// Failure returns the body of a service's error response.
func Failure(service, code, message string) []byte {
	detail := element("Error", text("Code", code), text("Message", message))
	if service == "ec2" {
		return []byte(element("Response", element("Errors", detail), text("RequestID", newID("request"))))
	}
	return []byte(element("ErrorResponse", detail, text("RequestId", newID("request"))))
}
