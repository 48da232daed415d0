package doctor

import (
	"testing"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
)

func TestWhichSubnetsFitACluster(t *testing.T) {
	region := []redhat.Subnet{
		{ID: "private-a", VPC: "one", Zone: "a", CIDR: "10.0.1.0/24", Private: true},
		{ID: "private-b", VPC: "one", Zone: "b", CIDR: "10.0.2.0/24", Private: true},
		{ID: "public-a", VPC: "one", Zone: "a", CIDR: "10.0.3.0/24", Public: true},
		{ID: "unknown-a", VPC: "one", Zone: "a"},
		{ID: "far", VPC: "one", Zone: "a", CIDR: "172.16.0.0/24", Public: true},
		{ID: "other", VPC: "two", Zone: "a", CIDR: "10.0.4.0/24", Public: true},
	}
	for _, test := range []struct {
		access  string
		zones   []string
		subnets []string
		problem string
	}{
		{"Public", []string{"a", "b"}, []string{"private-a", "private-b", "public-a"}, ""},
		{"Public", []string{"a"}, []string{"private-a", "unknown-a"}, ""},
		{"Private", []string{"a"}, []string{"unknown-a"}, ""},
		{"Public", []string{"a"}, []string{"unknown-a"}, "needs a public subnet"},
		{"Public", []string{"a"}, []string{"private-a", "private-b"}, "needs a public subnet"},
		{"Public", []string{"a", "b"}, []string{"private-b", "public-a"}, "the zone a has no private subnet"},
		{"Private", []string{"a"}, []string{"private-a", "public-a"}, "public-a is public"},
		{"Public", []string{"a"}, []string{"private-a", "other"}, "one VPC"},
		{"Public", []string{"a"}, []string{"private-a", "far"}, "outside the machine CIDR 10.0.0.0/16"},
	} {
		spec := rosav1.ROSAControlPlaneSpec{
			EndpointAccess: test.access, AvailabilityZones: test.zones, Subnets: test.subnets,
		}
		err := checkSubnets(spec, region)
		if test.problem == "" {
			require.NoError(t, err, test)
			continue
		}
		require.ErrorContains(t, err, test.problem, test)
	}
}

func TestOnlyStandardInstancesCountAgainstTheQuota(t *testing.T) {
	for instanceType, vCPUs := range map[string]int{
		"m5.xlarge": 4, "c5n.9xlarge": 36, "m7i-flex.2xlarge": 8,
		"g4dn.xlarge": 0, "inf2.xlarge": 0, "dl1.24xlarge": 0, "hpc6a.48xlarge": 0, "m5.metal": 0,
	} {
		require.Equal(t, vCPUs, standardVCPUs(instanceType), instanceType)
	}

	spec := rosav1.ROSAControlPlaneSpec{AvailabilityZones: []string{"a", "b", "c"}}
	require.Equal(t, 12, neededVCPUs(spec, nil))
	pool := func(name string, replicas int, scaling *infrav1.Autoscaling) rosaPool {
		return rosaPool{
			infrav1.ROSAMachinePoolSpec{NodePoolName: name, InstanceType: "m5.2xlarge", Autoscaling: scaling}, replicas,
		}
	}
	require.Equal(t, 12+16+8, neededVCPUs(spec, []rosaPool{
		pool("fixed", 2, nil),
		pool("scaled", 5, &infrav1.Autoscaling{MinReplicas: 1, MaxReplicas: 9}),
		pool("workers-0", 1, nil),
	}))
}
