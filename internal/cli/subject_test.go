package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

func clusterWith(namespace, name string, addOns ...string) status.Cluster {
	cluster := status.Cluster{Status: status.Status{Namespace: namespace, Name: name}}
	for _, addOn := range addOns {
		cluster.AddOns = append(cluster.AddOns, fleetv1.SpokeAddOnStatus{Name: addOn})
	}
	return cluster
}

func TestWhatANameMeans(t *testing.T) {
	all := status.Overview{Clusters: []status.Cluster{
		clusterWith("default", "dev"),
		clusterWith("default", "edge"),
		clusterWith("default", "prod", "ingress", "edge"),
		clusterWith("team", "dev"),
	}}
	tests := []struct {
		flags         subjectFlags
		name          string
		want, refusal string
	}{
		{name: "prod", want: "cluster prod"},
		{name: "ingress", want: "add-on ingress"},
		{name: "prod", flags: subjectFlags{addOn: "edge"}, want: "add-on edge on prod"},
		{name: "edge", flags: subjectFlags{cluster: "prod"}, want: "add-on edge on prod"},
		{flags: subjectFlags{cluster: "edge"}, want: "cluster edge"},
		{name: "dev", flags: subjectFlags{namespace: "team"}, want: "cluster team/dev"},
		{name: "dev", refusal: "choose with -n"},
		{name: "edge", refusal: "both a cluster and an add-on"},
		{name: "ingres", refusal: "did you mean ingress?"},
		{name: "edge", flags: subjectFlags{addOn: "ingress"}, refusal: "there is no add-on ingress on edge"},
	}
	for _, test := range tests {
		subject, err := test.flags.resolve(all, test.name)
		if test.refusal != "" {
			require.ErrorContains(t, err, test.refusal)
			continue
		}
		require.NoError(t, err, test.want)
		assert.Equal(t, test.want, subject.String())
	}
}
