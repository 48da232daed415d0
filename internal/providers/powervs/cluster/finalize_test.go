package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func permutations(items []string) [][]string {
	if len(items) == 1 {
		return [][]string{items}
	}
	var all [][]string
	for i, first := range items {
		for _, rest := range permutations(slices.Delete(slices.Clone(items), i, i+1)) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

// deletionCase is a cluster with an image and a machine, and the order in which its objects are deleted.
type deletionCase struct {
	*testenv.PowerVS
	order []string
}

// objectAt returns the object to delete in a step. A short order repeats its last object.
func (c deletionCase) objectAt(step int) string { return c.Text(c.order[min(step, len(c.order)-1)]) }

// newDeletionCases returns a running cluster for each order of its four objects, and one for deleting the namespace.
func newDeletionCases(t *testing.T, external bool) []deletionCase {
	t.Helper()
	objects := []string{"Cluster $ID/c", "IBMPowerVSCluster $ID/c", "IBMPowerVSImage $ID/i", "IBMPowerVSMachine $ID/m"}
	orders := append(permutations(objects), []string{"Namespace $ID"})
	require.Len(t, orders, 25)

	var cases []deletionCase
	for _, order := range orders {
		p := testenv.NewPowerVS(t)
		if external {
			p.DeclareExternal(testenv.Unmanaged)
		} else {
			p.Put(testenv.PowerVSCluster(testenv.Built + ", vpcSubnets: [{}]"))
		}
		p.Put(imageAndMachine)
		cases = append(cases, deletionCase{PowerVS: p, order: order})
	}
	for _, c := range cases {
		c.Await(c.Machine, ready)
		require.Subset(t, c.Inventory(), []string{"image i", "instance m"})
	}
	return cases
}

func TestDeletionInEveryOrderLeavesNothing(t *testing.T) {
	for _, external := range []bool{false, true} {
		t.Run(fmt.Sprint("external=", external), func(t *testing.T) {
			t.Parallel()
			cases := newDeletionCases(t, external)

			// All the clusters take each step together, and each step ends before the next begins.
			for step := range 4 {
				for _, c := range cases {
					c.Hub.Remove(t, c.objectAt(step))
				}
				for _, c := range cases {
					if c.objectAt(step) == c.Infra && !external && c.Hub.Find(t, c.Machine) != nil {
						c.Await(c.Infra, waiting, "waiting for its machines to be deleted: m")
					} else {
						c.Hub.AwaitGone(t, c.objectAt(step))
					}
				}
			}

			for _, c := range cases {
				c.Hub.AwaitGone(t, c.Cluster, c.Infra, c.Image, c.Machine, c.Text("Machine $ID/m"))
				require.Empty(t, c.Inventory(), "%v", c.order)
				c.Hub.Remove(t, c.Text("Secret $ID/key"))
				c.Hub.AwaitGone(t, c.Text("Secret $ID/key"))
			}
		})
	}
}

func TestDeletionFinishesFromEachStageOfBuilding(t *testing.T) {
	t.Parallel()
	stages := map[string]*testenv.PowerVS{}
	for _, kind := range []string{
		"workspace", "dhcp_server", "vpc", "subnet", "load_balancer", "transit_gateway", "connection",
		"job", "image", "instance", "load_balancer_member",
	} {
		p := testenv.NewPowerVS(t)
		p.Freeze(kind, true)
		p.Put(fullCluster)
		stages[kind] = p
	}
	for kind, p := range stages {
		testenv.Eventually(t, func(t testenv.T) {
			isOfKind := func(resource ibm.Resource) bool { return resource.Kind == kind }
			require.True(t, slices.ContainsFunc(p.Resources(), isOfKind), kind)
		})
		p.Hub.Remove(t, "Namespace "+p.ID)
	}
	for kind, p := range stages {
		testenv.Eventually(t, func(t testenv.T) {
			infra := p.Hub.Find(t, p.Infra)
			require.True(t, infra == nil || infra.GetDeletionTimestamp() != nil)
		})
		p.Freeze(kind, false)
	}
	for kind, p := range stages {
		p.Hub.AwaitGone(t, "Namespace "+p.ID)
		require.Empty(t, p.Inventory(), kind)
	}
}

func TestWhatOthersHavePutInTheWorkspaceIsNotDeleted(t *testing.T) {
	p := start(t)
	p.Put(testenv.PowerVSCluster(testenv.Built))
	p.Await(p.Infra, ready)
	theirs := []ibm.Prerequisite{{Kind: "instance", Name: "theirs"}, {Kind: "volume", Name: "data"}}
	p.Seed(ibm.Prerequisite{Kind: "workspace", Name: "c-serviceInstance", Children: theirs})
	p.SetState("workspace", "c-serviceInstance", "inactive")
	p.Ask(p.Infra)
	p.Await(p.Infra, waiting, "is in the state inactive")
	p.Changes()
	p.Hub.Remove(t, p.Cluster)
	p.Await(p.Infra, stalled, "VMs that are not this hub's: theirs")
	require.Empty(t, p.Changes())

	p.SetState("instance", "theirs", "")
	p.Hub.AwaitGone(t, p.Cluster)
	require.Equal(t, []string{"workspace c-serviceInstance"}, p.Inventory())
	p.Hub.AwaitEvent(t, p.ID, "workspace c-serviceInstance stays in IBM Cloud: it holds volume data")
}

func TestABootableVolumeKeepsTheWorkspace(t *testing.T) {
	p := start(t)
	p.Put(testenv.PowerVSCluster(testenv.Built))
	p.Await(p.Infra, ready)
	clone := []ibm.Prerequisite{{Kind: "volume", Name: "clone", Bootable: true}}
	p.Seed(ibm.Prerequisite{Kind: "workspace", Name: "c-serviceInstance", Children: clone})

	p.Hub.Remove(t, p.Cluster)
	onlyWorkspace := []string{"workspace c-serviceInstance"}
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, onlyWorkspace, p.Inventory()) })
	p.Await(p.Infra, waiting, "waiting for volume clone")
	p.GiveUpWaiting(p.Infra)
	p.Hub.AwaitGone(t, p.Cluster)
	require.Equal(t, onlyWorkspace, p.Inventory())
	p.Hub.AwaitEvent(t, p.ID, "stays in IBM Cloud: it holds volume clone")
}

// stuckDHCPServer deletes a cluster whose DHCP server refuses that, and lets the time for which that may pass run out.
func stuckDHCPServer(t *testing.T, spec string) *testenv.PowerVS {
	t.Helper()
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) {
		behavior.Failing["dhcp_deletion"] = "the network still has instances attached"
		behavior.ListsDHCPServersAsVMs = true
	})
	p.Put(testenv.PowerVSCluster(spec))
	p.Await(p.Infra, ready)

	p.Hub.Remove(t, p.Cluster)
	testenv.Eventually(t, func(t testenv.T) { require.NotContains(t, p.Inventory(), "vpc c-vpc") })
	p.GiveUpWaiting(p.Infra)
	return p
}

func TestADHCPServerThatCannotBeDeletedGoesWithItsWorkspace(t *testing.T) {
	p := stuckDHCPServer(t, testenv.Built)
	p.Hub.AwaitGone(t, p.Cluster)
	require.Empty(t, p.Inventory())
}

func TestADHCPServerThatCannotBeDeletedIsLeftOnlyByForce(t *testing.T) {
	p := stuckDHCPServer(t, testenv.Built+", serviceInstance: {id: theirs}")
	p.Await(p.Infra, stalled, "still has instances attached", "--force")
	p.Hub.Edit(t, p.Infra, `{"metadata":{"annotations":{"`+objectmeta.ForceDelete+`":"true"}}}`)
	p.Hub.AwaitGone(t, p.Cluster)
	require.Equal(t, []string{"dhcp_server c"}, p.Inventory())
	p.Hub.AwaitEvent(t, p.ID, "stays in IBM Cloud: deleting DHCP server")
}

func TestADHCPServerThatNeverGetsANetworkHoldsNothingUpForEver(t *testing.T) {
	p := start(t)
	stranger := []ibm.Prerequisite{{Kind: "dhcp_server", ID: "stranger"}}
	p.Seed(ibm.Prerequisite{Kind: "workspace", ID: "theirs", Children: stranger})
	p.SetState("dhcp_server", "stranger", "BUILD")
	p.Put(testenv.PowerVSCluster(testenv.Built + ", serviceInstance: {id: theirs}"))
	p.Await(p.Infra, lifecycle.StateRetrying, "the name of the new DHCP server stranger")

	p.GiveUpWaiting(p.Infra)
	p.Await(p.Infra, ready)
	p.Teardown()
}

func TestAForeignVMKeepsTheImagesToo(t *testing.T) {
	for _, deleted := range []string{"Cluster $ID/c", "Namespace $ID"} {
		t.Run(deleted, func(t *testing.T) {
			p := start(t)
			p.Put(testenv.PowerVSCluster(testenv.Built) + testenv.PowerVSImage("i"))
			p.Await(p.Image, ready)
			p.Await(p.Infra, ready)
			theirs := []ibm.Prerequisite{{Kind: "instance", Name: "theirs"}}
			p.Seed(ibm.Prerequisite{Kind: "workspace", Name: "c-serviceInstance", Children: theirs})
			p.Changes()
			p.Hub.Remove(t, p.Text(deleted))
			p.Await(p.Infra, stalled, "VMs that are not this hub's: theirs")
			if deleted == "Namespace $ID" {
				p.Await(p.Image, stalled, "VMs that are not this hub's: theirs")
			} else {
				p.Hub.Has(t, p.Image)
			}
			require.Empty(t, p.Changes())
			p.SetState("instance", "theirs", "")
			p.Teardown()
		})
	}
}

func TestADeletionNoticesAnImageThatIsRemovedDuringItsFirstReconcile(t *testing.T) {
	p := start(t)
	p.Put(testenv.PowerVSCluster(testenv.Built) + testenv.PowerVSImage("i", "deletePolicy: retain"))
	p.Await(p.Image, ready)
	// Wait for the Cluster's last change, which would otherwise trigger another reconcile by chance.
	testenv.Eventually(t, func(t testenv.T) {
		require.NotNil(t, p.Hub.Field(t, p.Cluster, "spec", "controlPlaneEndpoint"))
	})
	p.Ask(p.Infra)
	p.Await(p.Infra, ready)
	p.Hub.Edit(t, p.Image, `{"metadata":{"finalizers":["example.com/held"]}}`)

	var reached atomic.Bool
	resumed, resume := context.WithCancel(t.Context())
	defer resume()
	p.Inject(http.MethodGet, "pvm-instances$", simulator.Fault{Stall: func() {
		reached.Store(true)
		<-resumed.Done()
	}})
	p.Hub.Remove(t, p.Infra)
	testenv.Eventually(t, func(t testenv.T) { require.True(t, reached.Load()) })

	p.Hub.Remove(t, p.Image)
	p.Hub.Edit(t, p.Image, `{"metadata":{"finalizers":null}}`)
	p.Hub.AwaitGone(t, p.Image)
	require.Equal(t, true, p.Hub.Field(t, p.Infra, "status", "ready"))
	resume()
	p.Hub.AwaitGone(t, p.Infra)
}

func TestAnExternallyManagedClusterIsNeverChanged(t *testing.T) {
	p := start(t)
	p.DeclareExternal(testenv.Built + ", " + testenv.Unmanaged)
	network := []ibm.Prerequisite{{Kind: "network", Name: "net"}}
	p.Seed(ibm.Prerequisite{Kind: "workspace", Name: "workspace", Children: network})
	// Both of these trigger a reconcile of the IBMPowerVSCluster.
	p.Put(imageAndMachine)
	p.Await(p.Machine, ready)
	require.Empty(t, p.Hub.Object(t, p.Infra).GetFinalizers())
	require.Empty(t, p.Hub.Traffic.WritesAbout(p.ID+"/ibmpowervsclusters"))
	require.Equal(t, []string{"POST cos-images", "POST pvm-instances"}, p.Changes())
	p.Teardown()
}

func TestHandingAClusterOverReleasesItAndDeletesNothing(t *testing.T) {
	p := start(t)
	p.Put(testenv.PowerVSCluster(testenv.Built))
	p.Await(p.Infra, ready)
	p.Hub.Edit(t, p.Infra, `{"metadata":{"annotations":{"cluster.x-k8s.io/managed-by":"false"}}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, p.Hub.Object(t, p.Infra).GetFinalizers()) })
	p.Calls()
	p.Hub.Remove(t, "Namespace "+p.ID)
	p.Hub.AwaitGone(t, "Namespace "+p.ID)
	require.Empty(t, p.Calls())
	require.ElementsMatch(t, built, p.Inventory())
}
