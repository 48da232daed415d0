package billable_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/billable"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/features"
)

// example reads an example without its FleetConfig, after some replacements of old text with new.
func example(t *testing.T, name string, replacements ...string) manifest.Set {
	t.Helper()
	content, err := os.ReadFile("../../../examples/" + name + ".yaml")
	require.NoError(t, err)
	text, _, _ := strings.Cut(string(content), "apiVersion: fleetconfig.")
	for i := 0; i < len(replacements); i += 2 {
		require.Contains(t, text, replacements[i])
	}
	text = strings.NewReplacer(replacements...).Replace(text)

	set, err := manifest.Read(manifest.Input{
		Paths:     []string{"-"},
		Stdin:     strings.NewReader(text),
		Namespace: "default",
		Gates:     features.Gates{ROSA: true},
	})
	require.NoError(t, err)
	return set
}

func TestWhatNewFilesAdd(t *testing.T) {
	for _, test := range []struct {
		example string
		edits   []string
		want    string
	}{
		{"local", nil, ""},
		{"rosa", nil, "1 ROSA cluster, 5 EC2 instances, 1 load balancer"},
		{"rosa-account", nil, "1 ROSA cluster, 2 EC2 instances, 2 NAT gateways, 1 load balancer"},
		{
			"rosa-account", []string{"availabilityZoneCount: 2", "availabilityZoneCount: 3"},
			"1 ROSA cluster, 3 EC2 instances, 3 NAT gateways, 1 load balancer",
		},
		{
			"rosa", []string{"nodePoolName: checkout", "nodePoolName: workers"},
			"1 ROSA cluster, 3 EC2 instances, 1 load balancer",
		},
		{"powervs", nil, "3 PowerVS VMs, 1 load balancer, 1 transit gateway"},
		{"powervs", []string{"dal10", "dal10\n  transitGateway: {id: given}"}, "3 PowerVS VMs, 1 load balancer"},
		{"hosted-powervs-account", nil, "1 hosted cluster, 1 PowerVS VM, 1 load balancer, 1 transit gateway"},
	} {
		set := example(t, test.example, test.edits...)
		got := billable.Added(set, apply.FirstPlan(set).Changes)
		assert.Equal(t, test.want, listed(got), "%s %v", test.example, test.edits)
		assert.Empty(t, billable.Added(set, nil), "an unchanged %s", test.example)
	}
}

func TestWhatAnEditAdds(t *testing.T) {
	for _, test := range []struct{ example, old, edited, want string }{
		{"powervs", "replicas: 2", "replicas: 5", "3 PowerVS VMs"},
		{"powervs", "replicas: 2", "replicas: 1", ""},
		{"powervs", "memoryGiB: 16", "memoryGiB: 32", ""},
		{"rosa", "replicas: 3", "replicas: 4", "1 EC2 instance"},
		{
			"rosa", "nodePoolName: checkout", "nodePoolName: checkout\n  autoscaling: {minReplicas: 4, maxReplicas: 9}",
			"1 EC2 instance (autoscaling: up to 6)",
		},
		{
			"hosted-powervs-account", "replicas: 1", "autoScaling: {min: 0, max: 3}",
			"0 PowerVS VMs (autoscaling: up to 2)",
		},
	} {
		before := example(t, test.example)
		after := example(t, test.example, test.old, test.edited)
		changes := apply.FirstPlan(after).Changes
		for i := range changes {
			changes[i].Before = before.Objects[i].Unstructured
		}
		assert.Equal(t, test.want, listed(billable.Added(after, changes)), test.edited)
	}
}

func listed(items billable.Items) string {
	return strings.TrimSuffix(strings.TrimPrefix(items.Sentence(), "New and billable: "), ".")
}
