// Package models holds what the clients send, and what the simulators answer, against the vendors' own descriptions of
// their APIs. A client and a simulator that share a wrong belief pass every other test.
//
// Red Hat's SDK carries OpenAPI documents. IBM's carry Go types, and for PowerVS their validation. No Go module here
// describes IBM's token service, Transit Gateway or Internet Services, nor AWS's wire formats.
package models

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

// exchange is a request that has succeeded, and its reply.
type exchange struct {
	method, path   string
	request, reply []byte
}

// Check wraps the simulator. It calls report for each violation, with a text that has no ids in it.
func Check(simulator http.Handler, report func(string)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		recorded := httptest.NewRecorder()
		simulator.ServeHTTP(recorded, r)

		if recorded.Code < http.StatusMultipleChoices {
			seen := exchange{method: r.Method, path: r.URL.Path, request: body, reply: recorded.Body.Bytes()}
			for _, violation := range seen.violations() {
				report(violation)
			}
		}
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(recorded.Body.Bytes())
	})
}

func (e exchange) violations() []string {
	if strings.HasPrefix(e.path, "/api/") {
		return e.redHatViolations()
	}
	return e.ibmViolations()
}

// matchesTemplate compares a path with one such as /clusters/{id}.
func matchesTemplate(path, template string) bool {
	parts := strings.Split(path, "/")
	wanted := strings.Split(template, "/")
	if len(parts) != len(wanted) {
		return false
	}
	for i := range parts {
		if parts[i] != wanted[i] && (!strings.HasPrefix(wanted[i], "{") || parts[i] == "") {
			return false
		}
	}
	return true
}

func decode(content []byte) any {
	var document any
	_ = json.Unmarshal(content, &document)
	return document
}

func prefixed(prefix string, violations []string) []string {
	for i, violation := range violations {
		violations[i] = fmt.Sprint(prefix, ": ", violation)
	}
	return violations
}
