package rosa

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckNodes(t *testing.T) {
	const zones = `"availability_zones": ["a", "b", "c"]`
	for _, tc := range []struct{ name, nodes, reason string }{
		{"the default in one zone", `{"availability_zones": ["a"]}`, ""},
		{"one node", `{"availability_zones": ["a"], "compute": 1}`, "at least 2"},
		{"no zone", `{"compute": 2}`, "multiple"},
		{"one node in each zone", `{` + zones + `, "compute": 3}`, ""},
		{"an uneven count", `{` + zones + `, "compute": 4}`, "multiple"},
		{"an uneven limit", `{` + zones + `, "autoscale_compute": {"min_replicas": 3, "max_replicas": 4}}`, "multiple"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var nodes nodesDocument
			require.NoError(t, json.Unmarshal([]byte(tc.nodes), &nodes))
			requireReason(t, tc.reason, checkNodes(nodes))
		})
	}
}

func TestCheckPoolSettings(t *testing.T) {
	for _, tc := range []struct{ name, settings, reason string }{
		{"replicas", `{"replicas": 0}`, ""},
		{"autoscaling", `{"autoscaling": {"max_replica": 1}}`, ""},
		{"neither", `{}`, "Exactly one"},
		{"both", `{"replicas": 1, "autoscaling": {"max_replica": 1}}`, "Exactly one"},
		{"inverted bounds", `{"autoscaling": {"min_replica": 2, "max_replica": 1}}`, "at least 'min_replica'"},
		{"too many", `{"replicas": 501}`, "at most 500"},
		{"mixed units", `{"replicas": 1, "management_upgrade": {"max_surge": "1", "max_unavailable": "5%"}}`, "unit"},
		{"hours", `{"replicas": 1, "node_drain_grace_period": {"value": 1, "unit": "hours"}}`, "'minutes'"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var settings poolSettings
			require.NoError(t, json.Unmarshal([]byte(tc.settings), &settings))
			requireReason(t, tc.reason, checkPoolSettings(settings))
		})
	}
}

func TestCheckSubnets(t *testing.T) {
	c := &call{Service: &Service{}}
	c.state.Prerequisites.Subnets = map[string]string{"one": "eu-a", "two": "eu-a", "public": "eu-a"}
	c.state.Prerequisites.PublicSubnets = []string{"public"}
	for _, tc := range []struct {
		subnets []string
		private bool
		reason  string
	}{
		{subnets: []string{"one", "public"}},
		{subnets: []string{"one", "two"}},
		{subnets: []string{"one"}, private: true},
		{subnets: []string{"one"}, reason: "needs a public subnet"},
		{subnets: []string{"public"}, reason: "needs a private subnet"},
		{subnets: []string{"one", "public"}, private: true, reason: "the cluster is private"},
		{subnets: []string{"one", "other"}, reason: "not found"},
	} {
		var d clusterDocument
		d.Nodes.Zones = []string{"eu-a"}
		d.AWS.Subnets = tc.subnets
		d.AWS.PrivateLink = tc.private
		requireReason(t, tc.reason, c.checkSubnets(d))
	}
}

func TestCheckPoolTags(t *testing.T) {
	tags := map[string]string{}
	for i := range 25 {
		tags[strconv.Itoa(i)] = "x"
	}
	requireReason(t, "", checkPoolTags(tags))
	tags["more"] = "x"
	requireReason(t, "at most 25", checkPoolTags(tags))
	requireReason(t, "system tag", checkPoolTags(map[string]string{"api.openshift.com/id": "x"}))
}

// requireReason requires that a check's reason contains want, or is empty if want is.
func requireReason(t *testing.T, want, reason string) {
	t.Helper()
	if want == "" {
		require.Empty(t, reason)
		return
	}
	require.Contains(t, reason, want)
}
