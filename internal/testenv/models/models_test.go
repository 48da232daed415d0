package models

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatAModelDoesNotAllowIsReported(t *testing.T) {
	const (
		cluster = "/api/clusters_mgmt/v1/clusters/1"
		vms     = "/pcloud/v1/cloud-instances/1/pvm-instances"
	)
	for name, test := range map[string]struct{ route, request, reply, violation string }{
		"a cluster":       {"GET " + cluster, "", `{"id": "1", "state": "ready", "properties": {"a": "b"}}`, ""},
		"a made-up field": {"GET " + cluster, "", `{"aws": {"vpc": "1"}}`, ".aws.vpc is not in the model"},
		"a made-up state": {"GET " + cluster, "", `{"state": "serving"}`, `.state is "serving"`},
		"another type":    {"PATCH " + cluster, `{"fips": "yes"}`, "{}", `request: .fips is "yes"`},
		"a made-up route": {"GET " + cluster + "/workers", "", "{}", "has no GET"},
		"a VPC":           {"GET /v1/vpcs/1", "", `{"id": "1", "default_security_group": {"id": "2"}}`, ""},
		"a VPC's owner":   {"GET /v1/vpcs", "", `{"vpcs": [{"owner": "me"}]}`, ".vpcs[].owner is not in the model"},
		"a short reply":   {"GET " + vms + "/1", "", `{"serverName": "vm"}`, ""},
		"a made-up value": {"GET " + vms + "/1", "", `{"procType": "borrowed"}`, "procType in body should be one of"},
		"a short request": {"POST " + vms, `{"serverName": "vm"}`, "[]", "imageID in body is required"},
		"a new route":     {"GET /v1/keys", "", "{}", "no model is listed"},
	} {
		method, path, _ := strings.Cut(test.route, " ")
		seen := exchange{method: method, path: path, request: []byte(test.request), reply: []byte(test.reply)}
		violations := strings.Join(seen.violations(), "\n")
		require.Equal(t, test.violation == "", violations == "", "%s: %s", name, violations)
		require.Contains(t, violations, test.violation, name)
	}
}
