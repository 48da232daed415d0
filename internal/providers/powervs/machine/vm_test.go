package machine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var (
	cluster      = testenv.PowerVSCluster(testenv.Unmanaged)
	stockMachine = testenv.PowerVSMachine("m", "image: {name: stock}")
)

func TestAMachineGetsItsVMAddressAndProviderID(t *testing.T) {
	p := start(t)
	// Its workspace is not its cluster's, and its network has a DHCP server.
	contents := []ibm.Prerequisite{{Kind: "dhcp_server", Name: "d"}, {Kind: "image", ID: "img"}}
	p.Seed(
		ibm.Prerequisite{Kind: "workspace", ID: "other", Place: "eu-de-1", Children: contents},
		ibm.Prerequisite{Kind: "ssh_key", Name: "mine"},
		ibm.Prerequisite{Kind: "power9"},
	)
	p.Freeze("lease", true)
	p.Put(cluster)
	p.PutUnseeded(testenv.PowerVSMachine("m", `serviceInstanceID: other, image: {id: img}, network: {regex: "^DHCP.*"},
		sshKey: mine, systemType: e980, processorType: Capped, processors: "1.5", memoryGiB: 6`))
	p.Await(p.Machine, waiting, "waiting for VM m to get an address")
	require.Nil(t, p.Hub.Field(t, p.Machine, "spec", "providerID"))
	p.Freeze("lease", false)
	p.Await(p.Machine, ready)

	vm := p.Resource("instance", "m")
	request := strings.Join(strings.Fields(string(vm.Attributes)), "")
	for _, phrase := range []string{
		`"imageID":"img"`,
		`"keyPairName":"mine"`,
		`"sysType":"e980"`,
		`"procType":"capped"`,
		`"processors":1.5`,
		`"memory":6`,
		`"userData":"aGVsbG8="`,
	} {
		require.Contains(t, request, phrase)
	}
	owner := p.Text("Machine $ID/m")
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, "ibmpowervs://eu-de/eu-de-1/other/"+vm.ID, p.Hub.Field(t, owner, "spec", "providerID"))
		address := map[string]any{"type": "InternalIP", "address": "198.18.0.3"}
		require.Contains(t, p.Hub.Field(t, owner, "status", "addresses"), address)
	})
	require.ErrorContains(t, p.Hub.TryPut(p.Text(stockMachine)), "cannot change once the VM exists")

	// The machine stays until its VM is gone.
	p.Freeze("instance", true)
	p.Hub.Remove(t, p.Cluster)
	p.Await(p.Machine, waiting, "waiting for VM m to be deleted")
	p.Freeze("instance", false)
	p.Teardown()
	require.Equal(t, []string{"POST pvm-instances", "DELETE pvm-instances"}, p.Changes())
}

// Cluster API sets the owner, but on a busy hub the event for that can come after the Machine's last one.
// Here the Machine is paused, so that the owner's event is the only one.
func TestAMachineStartsOnceItHasItsOwner(t *testing.T) {
	p := start(t)
	p.Put(cluster)
	p.Await(p.Infra, ready)
	const label = `labels: {cluster.x-k8s.io/control-plane: ""}`
	paused := strings.Replace(stockMachine, label, label+`, annotations: {cluster.x-k8s.io/paused: ""}`, 1)
	p.Put(paused)
	p.Hub.Edit(t, p.Machine, `{"metadata":{"labels":{"cluster.x-k8s.io/cluster-name":"c"}}}`)
	owner := p.Text("Machine $ID/m")
	testenv.Eventually(t, func(t testenv.T) { require.Contains(t, p.Hub.ConditionTypes(t, owner), "Paused") })
	p.Await(p.Machine, waiting, "waiting for a Machine that names it")

	const owned = `{"metadata":{"ownerReferences":[
		{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Machine","name":"m","uid":%q,"controller":true}]}}`
	p.Hub.Edit(t, p.Machine, fmt.Sprintf(owned, p.Hub.Object(t, owner).GetUID()))
	p.Await(p.Machine, ready)

	p.Hub.Edit(t, owner, `{"metadata":{"annotations":null}}`)
	p.Teardown()
}

func TestAMachineDoesNotWaitForTheTaggingService(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.TagLag = time.Hour })
	p.Put(cluster + stockMachine)
	p.Await(p.Machine, ready)
	require.Len(t, p.Resource("instance", "m").Tags, 3)

	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.TagLag = 0 })
	p.Teardown()
}

func TestLongNamesAndTheZonesSystemTypes(t *testing.T) {
	p := start(t)
	long := "a.long-name-" + strings.Repeat("x", 45)
	p.Put(testenv.PowerVSCluster(testenv.Unmanaged+", zone: dal14") +
		testenv.PowerVSMachine(long+"1", "image: {name: stock}") +
		testenv.PowerVSMachine(long+"2", "image: {name: stock}, systemType: s922"))
	p.Await("IBMPowerVSMachine $ID/"+long+"2", stalled,
		"the zone dal14 has no s922; set systemType to one of s1022, s1122, e1080, e1050")
	p.Put(testenv.PowerVSMachine(long+"2", "image: {name: stock}"))
	p.Await("IBMPowerVSMachine $ID/"+long+"1", ready)
	p.Await("IBMPowerVSMachine $ID/"+long+"2", ready)
	require.ElementsMatch(t, []string{
		"instance a-long-name-xxxxxxxxxxxxxxxxxxxxxxxxxx-52178ee6",
		"instance a-long-name-xxxxxxxxxxxxxxxxxxxxxxxxxx-9afeb120",
	}, p.Inventory())
	p.Teardown()
}

func TestAVMThatIsNotListedYetIsNotCreatedTwice(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.ListLag = time.Hour })
	p.Put(cluster + stockMachine)
	p.Await(p.Machine, ready)
	require.Equal(t, []string{"POST pvm-instances"}, p.Changes())

	// If the response is lost too, and the wait is over, only the service's refusal of the name prevents a duplicate.
	p.Inject(http.MethodPost, "pvm-instances", simulator.Fault{Status: http.StatusGatewayTimeout, CarriedOut: true})
	p.Put(testenv.PowerVSMachine("n2", "image: {name: stock}"))
	second := p.Text("IBMPowerVSMachine $ID/n2")
	p.Await(second, waiting, "waiting to see whether VM n2 was created")
	p.GiveUpWaiting(second)
	p.Await(second, waiting, "the server name n2 is in use")
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.ListLag = 0 })
	p.Await(second, ready)
	require.ElementsMatch(t, []string{"instance m", "instance n2"}, p.Inventory())
	p.Teardown()
}

func TestAMachineThatIsDeletedBeforeItKnowsItsVMLeaksNothing(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.ListLag = time.Hour })
	p.Inject(http.MethodPost, "pvm-instances", simulator.Fault{Status: http.StatusGatewayTimeout, CarriedOut: true})
	p.Put(cluster + stockMachine)
	p.Await(p.Machine, waiting, "waiting to see whether")
	p.Hub.Remove(t, "Namespace "+p.ID)
	testenv.Eventually(t, func(t testenv.T) { require.NotNil(t, p.Hub.Object(t, p.Machine).GetDeletionTimestamp()) })
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.ListLag = 0 })
	p.Hub.AwaitGone(t, "Namespace "+p.ID)
	require.Empty(t, p.Inventory())
}

func TestFailuresReachTheCondition(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) {
		behavior.Quotas["instance"] = 0
		behavior.Failing["instance"] = "No valid host was found"
	})
	twins := []ibm.Prerequisite{{Kind: "image", ID: "a", Name: "twin"}, {Kind: "image", ID: "b", Name: "twin"}}
	p.Seed(ibm.Prerequisite{Kind: "workspace", Name: "workspace", Children: twins})
	p.Put(cluster + testenv.PowerVSMachine("m", "image: {name: twin}"))
	p.Await(p.Machine, stalled, "more than one image matches twin: a, b")
	p.Put(stockMachine)
	p.Await(p.Machine, stalled, "creating VM m: the quota of 0")
	p.SetBehavior(func(behavior *ibm.Behavior) { delete(behavior.Quotas, "instance") })
	p.Ask(p.Machine)
	p.Await(p.Machine, stalled, "VM m is in the state ERROR: No valid host was found")
	require.Equal(t, "UpdateError", p.Hub.Field(t, p.Machine, "status", "failureReason"))
	p.Changes()
	for _, step := range []struct{ state, message string }{
		{state: "SHUTOFF", message: "VM m is shut off"},
		{state: "", message: "VM m was deleted outside Slipway"},
	} {
		p.SetState("instance", "m", step.state)
		p.Ask(p.Machine)
		p.Await(p.Machine, stalled, step.message)
	}
	p.Teardown()
	require.Empty(t, p.Changes())
}

func TestOnlyTheRightCredentialsSayThatAVMIsGone(t *testing.T) {
	p := start(t)
	setKey := func(value string) {
		p.Hub.Edit(t, p.Text("Secret $ID/key"), p.Text(`{"stringData":{"ibmcloud_api_key":"`+value+`"}}`))
	}
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.Permissions[p.ID+".revoked"] = nil })
	setKey("$ID.revoked")
	p.Put(cluster + stockMachine)
	p.Await(p.Infra, stalled, "the credentials were rejected: Provided API key could not be found")
	setKey("$ID.good")
	p.Await(p.Machine, ready)

	setKey("other.good")
	p.Hub.Remove(t, "Namespace "+p.ID)
	p.Await(p.Machine, stalled, "are in the account $ID, and these credentials are of other")
	setKey("$ID.better")
	p.Hub.AwaitGone(t, "Namespace "+p.ID)
	require.Empty(t, p.Inventory())
}

func TestAClustersOrphanPolicyKeepsNoVMThatIsMerelyScaledAway(t *testing.T) {
	p := start(t)
	p.Put(cluster + stockMachine)
	p.Await(p.Machine, ready)
	p.Hub.Edit(t, p.Cluster, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	p.Hub.Remove(t, p.Text("Machine $ID/m"))
	p.Hub.AwaitGone(t, p.Machine)
	require.Empty(t, p.Inventory())
}

func TestATemplateHasItsMachinesCapacity(t *testing.T) {
	p := start(t)
	const spec = `template: {spec: {image: {name: a}, processors: "1.25", memoryGiB: 32}}`
	p.Put(testenv.PowerVSObject("MachineTemplate", "name: t", spec))
	p.Await("IBMPowerVSMachineTemplate $ID/t", ready)
	capacity := p.Hub.Field(t, p.Text("IBMPowerVSMachineTemplate $ID/t"), "status", "capacity")
	require.Equal(t, map[string]any{"cpu": "16", "memory": "32Gi"}, capacity)
}
