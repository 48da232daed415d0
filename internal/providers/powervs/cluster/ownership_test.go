package cluster_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestANameAloneDoesNotProveOwnership(t *testing.T) {
	p := start(t)
	p.Seed(
		ibm.Prerequisite{Kind: "vpc", Name: "c-vpc", Place: "us-south"},
		ibm.Prerequisite{Kind: "workspace", ID: "one", Name: "twin"},
		ibm.Prerequisite{Kind: "workspace", ID: "two", Name: "twin"},
	)
	p.Put(testenv.PowerVSCluster(testenv.Built + ", serviceInstance: {name: twin}"))
	p.Await(p.Infra, stalled, "more than one workspace matches twin: one, two")
	p.Put(testenv.PowerVSCluster(testenv.Built + ", serviceInstance: {id: two}"))
	p.Await(p.Infra, stalled, "VPC c-vpc exists, and belongs to somebody else")
	p.Teardown()
	require.NotContains(t, p.Changes(), "DELETE vpcs")
}

// The objects have only the owner tags to go by, as in a new home with the same hub id.
func TestObjectsWithNoRecordFindAndDeleteWhatIsTheirs(t *testing.T) {
	p := start(t)
	p.Put(fullCluster)
	p.Await(p.Machine, ready)
	before := p.Inventory()
	p.Changes()
	p.Hub.Edit(t, p.Cluster, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	p.Hub.Remove(t, p.Cluster)
	p.Hub.AwaitGone(t, p.Cluster, p.Infra, p.Image, p.Machine)

	p.Put(fullCluster)
	p.Await(p.Machine, ready)
	require.Empty(t, p.Changes())
	require.Equal(t, before, p.Inventory())

	// Everything is deleted even if the records are lost just before the deletion.
	for _, name := range []string{p.Infra, p.Image, p.Machine} {
		p.Hub.Edit(t, name, `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":"","slipway.dev/powervs":null}}}`)
		p.Hub.Remove(t, name)
	}
	for _, name := range []string{p.Machine, p.Image, p.Infra} {
		p.Hub.Edit(t, name, `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":null}}}`)
		p.Hub.AwaitGone(t, name)
	}
	p.Teardown()
}

func TestAdoptionMovesEverythingAndTheFormerOwnerDeletesNothing(t *testing.T) {
	first := start(t)
	first.Put(fullCluster)
	first.Await(first.Machine, ready)
	before := first.Inventory()
	first.Changes()

	second := first.Beside()
	second.PutUnseeded(fullCluster)
	second.Await(second.Infra, stalled, first.Text("belongs to $ID/c of the Slipway hub with the id test-hub"))
	second.Hub.Edit(t, second.Cluster, `{"metadata":{"annotations":{"slipway.dev/adopt":"true"}}}`)
	second.Await(second.Machine, ready)
	require.Contains(t, first.Resource("instance", "m").Tags, "slipway-owner-namespace:"+second.ID)
	require.Len(t, first.Resource("instance", "m").Tags, 3)

	first.Ask(first.Machine)
	first.Await(first.Machine, stalled, second.Text("now belongs to $ID/m"))
	first.Hub.Remove(t, first.Cluster)
	first.Hub.AwaitGone(t, first.Cluster, first.Image)
	require.Empty(t, first.Changes())
	require.Equal(t, before, first.Inventory())

	second.Teardown()
	require.Empty(t, first.Inventory())
}

func TestAdoptingOneResourceLeavesTheRestToBeDeleted(t *testing.T) {
	first := start(t)
	first.Put(testenv.PowerVSCluster(testenv.Built))
	first.Await(first.Infra, ready)
	second := first.Beside()
	const sameWorkspace = `resourceGroup: {name: group}, zone: dal10, vpc: {name: b, region: us-south},
		vpcSubnets: [{name: b}], transitGateway: {name: b}, loadBalancers: [{name: b}]`
	second.PutUnseeded(testenv.PowerVSCluster(sameWorkspace, `slipway.dev/adopt: "true"`))
	second.Await(second.Infra, ready)
	first.Hub.Remove(t, first.Cluster)
	first.Hub.AwaitGone(t, first.Cluster)
	require.ElementsMatch(t, []string{
		"workspace c-serviceInstance",
		"dhcp_server c",
		"vpc b",
		"subnet b",
		"security_group_rule inbound-tcp",
		"load_balancer b",
		"transit_gateway b",
		"connection b-vpc-con",
		"connection b-pvs-con",
	}, first.Inventory())
	second.Teardown()
	require.Empty(t, first.Inventory())
}

func TestTagsThatLagStallNothingAndLeakNothing(t *testing.T) {
	first := start(t)
	first.SetBehavior(func(behavior *ibm.Behavior) { behavior.TagLag = 3 * time.Second })
	first.Put(testenv.PowerVSCluster(testenv.Built))
	first.Await(first.Infra, ready)
	first.Hub.Edit(t, first.Cluster, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	first.Hub.Remove(t, first.Cluster)
	first.Hub.AwaitGone(t, first.Cluster, first.Infra)

	second := first.Beside()
	second.PutUnseeded(testenv.PowerVSCluster(testenv.Built, `slipway.dev/adopt: "true"`))
	second.Await(second.Infra, lifecycle.StateRetrying, "to show its new owner tags")
	second.Await(second.Infra, ready)
	second.Teardown()
	require.Empty(t, first.Inventory())
}
