package network_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ready    = lifecycle.StateReady
	stalled  = lifecycle.StateStalled
	retrying = lifecycle.StateRetrying
)

func TestANetworkIsCreatedRetaggedAndDeleted(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.Put(testenv.Network("availabilityZoneCount: 3, stackTags: {team: a}"))
	a.Hub.Await(t, a.Network, ready, "a VPC in 3 zones")
	require.Equal(t, map[string]int{
		"stack": 1, "vpc": 1, "internet_gateway": 1, "vpc_endpoint": 1,
		"subnet": 6, "route_table": 4, "nat_gateway": 3, "elastic_ip": 3,
	}, a.Kinds())
	require.Regexp(t, `eu-west-1a privateSubnet:subnet-.*eu-west-1b .*eu-west-1c `,
		fmt.Sprint(a.Hub.Field(t, a.Network, "status", "subnets")))
	require.Equal(t, []string{"CreateStack"}, a.AWSWrites())

	err := a.Hub.TryPut(a.Text(testenv.Network("availabilityZoneCount: 2")))
	require.ErrorContains(t, err, "cannot change once the network exists")

	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = []string{"ec2:CreateTags"} })
	a.Put(testenv.Network("availabilityZoneCount: 3, stackTags: {team: b}"))
	a.Hub.Await(t, a.Network, stalled, "could not change the tags", "ec2:CreateTags")
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = nil })
	a.Ask(a.Network)
	a.Hub.Await(t, a.Network, ready)
	require.Contains(t, a.AsSomebody("cloudformation", "DescribeStacks", "StackName", "test"),
		"<Key>team</Key><Value>b</Value>")

	a.Delete(a.Network)
	require.Empty(t, a.Inventory())
}

func TestAFailedCreateGivesItsCauseAndIsTriedAgainOnRequest(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.ElasticIPs = 2 })
	a.Put(testenv.Network("availabilityZones: [eu-west-1z]"))
	a.Hub.Await(t, a.Network, stalled, "Value (eu-west-1z) for parameter availabilityZone is invalid")
	a.Put(testenv.Network("availabilityZoneCount: 3"))
	a.Hub.Await(t, a.Network, stalled, "ElasticIP3: The maximum number of addresses has been reached")
	require.Equal(t, []string{"CreateStack", "DeleteStack", "CreateStack"}, a.AWSWrites())
	require.Equal(t, []string{"stack test"}, a.Inventory())

	a.SetAWS(func(behavior *amazon.Behavior) { behavior.ElasticIPs = 3 })
	a.Ask(a.Network)
	a.Hub.Await(t, a.Network, ready)
	a.Delete(a.Network)
	require.Empty(t, a.Inventory())
}

func TestAStackOfSomebodyElseIsNeitherUsedNorDeleted(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.AsSomebody("cloudformation", "CreateStack", "StackName", "test",
		"TemplateBody", "Resources: {Gateway: {Type: AWS::EC2::InternetGateway}}")
	a.Put(testenv.Network("availabilityZoneCount: 1"))
	a.Hub.Await(t, a.Network, stalled, "the stack test exists and was not created by Slipway")
	a.Delete(a.Network)
	require.Empty(t, a.AWSWrites())
	require.Contains(t, a.Inventory(), "stack test")
}

func TestAFailedDeletionGivesItsCauseAndIsTriedAgain(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.Put(testenv.Network("availabilityZoneCount: 1"))
	a.Hub.Await(t, a.Network, ready)
	vpc := regexp.MustCompile(`vpc-\w+`).FindString(a.AsSomebody("ec2", "DescribeVpcs"))
	created := a.AsSomebody("ec2", "CreateSecurityGroup", "GroupName", "theirs", "VpcId", vpc)

	a.Hub.Remove(t, a.Network)
	a.Hub.Await(t, a.Network, retrying, "VPC: '"+vpc+"' has dependencies")
	require.Equal(t, map[string]int{"stack": 1, "vpc": 1, "security_group": 1}, a.Kinds())
	a.AsSomebody("ec2", "DeleteSecurityGroup", "GroupId", regexp.MustCompile(`sg-\w+`).FindString(created))
	a.Hub.AwaitGone(t, a.Network)
	require.Empty(t, a.Inventory())
}

func TestANetworkThatWasNeverAllowedCanBeDeleted(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = []string{"cloudformation:DescribeStacks"} })
	a.Put(testenv.Network("availabilityZoneCount: 1"))
	a.Hub.Await(t, a.Network, stalled, "not authorized to perform: cloudformation:DescribeStacks")
	a.Delete(a.Network)
}
