package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// built is the inventory of the smallest cluster that builds its infrastructure.
var built = []string{
	"workspace c-serviceInstance",
	"dhcp_server c",
	"vpc c-vpc",
	"subnet c-vpcsubnet-us-south-1",
	"subnet c-vpcsubnet-us-south-2",
	"subnet c-vpcsubnet-us-south-3",
	"security_group_rule inbound-tcp",
	"load_balancer c-loadbalancer",
	"transit_gateway c-transitgateway",
	"connection c-transitgateway-vpc-con",
	"connection c-transitgateway-pvs-con",
}

func TestIndependentResourcesAreBuiltInParallelAndAllMustBeReady(t *testing.T) {
	p := start(t)
	p.Freeze("workspace", true)
	p.Freeze("load_balancer", true)
	p.Put(testenv.PowerVSCluster(testenv.Built))
	testenv.Eventually(t, func(t testenv.T) {
		vpcSide := []string{"load_balancer c-loadbalancer", "connection c-transitgateway-vpc-con"}
		require.Subset(t, p.Inventory(), vpcSide)
	})
	p.Freeze("workspace", false)
	testenv.Eventually(t, func(t testenv.T) {
		conditions := p.Hub.ConditionTypes(t, p.Infra)
		require.Subset(t, conditions, []string{"NetworkReady", "TransitGatewayReady", "VPCSubnetReady"})
	})
	p.Await(p.Infra, waiting, "load balancer c-loadbalancer is in the state create_pending")
	require.Nil(t, p.Hub.Field(t, p.Infra, "status", "initialization"))

	p.Freeze("load_balancer", false)
	p.Await(p.Infra, ready)
	require.ElementsMatch(t, built, p.Inventory())
	require.Len(t, p.Changes(), len(built), "nothing is asked for twice")

	groupID := p.Hub.Field(t, p.Infra, "status", "resourceGroupID", "id")
	const gateway = `{"name":"c-transitgateway","location":"us-south","global":false,"resource_group":{"id":%q}}`
	sent := p.Resource("transit_gateway", "c-transitgateway").Attributes
	require.JSONEq(t, fmt.Sprintf(gateway, groupID), string(sent))
	ownerTags := []string{"slipway-hub-id:test-hub", "slipway-owner-namespace:" + p.ID, "slipway-owner-name:c"}
	require.ElementsMatch(t, ownerTags, p.Resource("vpc", "c-vpc").Tags)
	testenv.Eventually(t, func(t testenv.T) {
		host := p.Hub.Field(t, p.Cluster, "spec", "controlPlaneEndpoint", "host")
		require.Equal(t, "c-loadbalancer.us-south.lb.simulated.invalid", host)
		require.Equal(t, true, p.Hub.Field(t, p.Cluster, "status", "initialization", "infrastructureProvisioned"))
	})

	p.Ask(p.Infra)
	p.Await(p.Infra, ready)
	require.Empty(t, p.Changes())
	renamed := testenv.PowerVSCluster(testenv.Built + ", transitGateway: {name: other}")
	require.ErrorContains(t, p.Hub.TryPut(p.Text(renamed)), "spec.transitGateway: Invalid value: cannot change")

	// A resource that holds no data is built again. One that does stalls the cluster.
	p.SetState("connection", "c-transitgateway-vpc-con", "")
	p.Ask(p.Infra)
	p.Await(p.Infra, ready)
	require.Equal(t, []string{"POST connections"}, p.Changes())
	p.SetState("load_balancer", "c-loadbalancer", "")
	p.Ask(p.Infra)
	p.Await(p.Infra, stalled, "load balancer c-loadbalancer was deleted outside Slipway")
	p.Teardown()
}

// everyField sets every field of the spec of a cluster that builds its infrastructure.
const everyField = `resourceGroup: {name: group},
	zone: osa21,
	serviceInstance: {name: space},
	controlPlaneEndpoint: {host: api.example.com, port: 443},
	dhcpServer: {name: leases, cidr: 192.168.8.0/24, dnsServer: 9.9.9.9, snat: false},
	vpc: {name: cloud, region: eu-de},
	transitGateway: {name: Gate_way},
	vpcSubnets: [{name: own, cidr: 172.20.0.0/24, zone: eu-de-3}, {}],
	vpcSecurityGroups: [
	  {name: front, tags: ["team:a"], rules: [
	    {action: allow, direction: inbound, source: {
	      protocol: tcp, portRange: {minimumPort: 443, maximumPort: 444},
	      remotes: [{remoteType: any}, {remoteType: sg, securityGroupName: back}]}},
	    {action: allow, direction: outbound, destination: {
	      protocol: all,
	      remotes: [{remoteType: cidr, cidrSubnetName: own}]}}]},
	  {name: back, rules: [
	    {action: allow, direction: inbound, source: {
	      protocol: icmp, icmpType: 0, icmpCode: 0,
	      remotes: [{remoteType: sg, securityGroupName: front}, {remoteType: address, address: 10.1.1.1}]}}]}],
	loadBalancers: [
	  {name: inner, public: false, subnets: [{name: own}], securityGroups: [{name: front}],
	    additionalListeners: [{port: 80, protocol: http, defaultPoolName: web, selector: {matchLabels: {web: "yes"}}}],
	    backendPools: [{name: web, algorithm: least_connections, protocol: http,
	      healthMonitor: {type: http, delay: 9, timeout: 3, retries: 4, port: 81, urlPath: /ok}}]},
	  {}]`

func TestEveryFieldTakesEffect(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.PageSize = 1 })
	p.Put(testenv.PowerVSCluster(everyField) + imageAndMachine)
	p.Await(p.Machine, ready)
	p.Await(p.Infra, ready)
	for resource, phrases := range map[string][]string{
		"workspace space": {`"target":"osa21"`},
		"dhcp_server leases": {
			`"cidr":"192.168.8.0/24"`, `"dnsServer":"9.9.9.9"`, `"snatEnabled":false`,
		},
		"transit_gateway Gate_way":                  {`"location":"eu-de"`, `"global":true`},
		"subnet own":                                {`"ipv4_cidr_block":"172.20.0.0/24"`, `"zone":{"name":"eu-de-3"}`},
		"subnet c-vpcsubnet-1":                      {`"total_ipv4_address_count":256`, `"zone":{"name":"eu-de-2"}`},
		"load_balancer c-loadbalancer-1":            {`"is_public":true`, `"name":"c-loadbalancer-1-pool-443"`},
		"security_group_rule outbound-icmp_tcp_udp": {`"cidr_block":"172.20.0.0/24"`},
		"load_balancer inner": {
			`"is_public":false`,
			`"security_groups":[{"id":"` + p.Resource("security_group", "front").ID,
			`"subnets":[{"id":"` + p.Resource("subnet", "own").ID + `"}]`,
			`{"default_pool":{"name":"web"},"port":80,"protocol":"http"}`,
			`"algorithm":"least_connections"`,
			`{"delay":9,"max_retries":4,"port":81,"timeout":3,"type":"http","url_path":"/ok"}`,
		},
	} {
		kind, name, _ := strings.Cut(resource, " ")
		compact := strings.Join(strings.Fields(string(p.Resource(kind, name).Attributes)), "")
		for _, phrase := range phrases {
			require.Contains(t, compact, phrase)
		}
	}
	require.Contains(t, p.Resource("security_group", "front").Tags, "team:a")
	require.Len(t, p.Hub.Field(t, p.Infra, "status", "vpcSecurityGroups", "front", "ruleIDs"), 3)
	require.Equal(t, "api.example.com", p.Hub.Field(t, p.Infra, "spec", "controlPlaneEndpoint", "host"))
	members := func() int { return strings.Count(strings.Join(p.Inventory(), " "), "load_balancer_member") }
	require.Equal(t, 2, members())

	p.Changes()
	p.Hub.Edit(t, p.Machine, `{"metadata":{"labels":{"web":"yes"}}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, 3, members()) })
	p.Hub.Edit(t, p.Machine, `{"metadata":{"labels":{"web":null}}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, 2, members()) })
	p.Put(testenv.PowerVSCluster(strings.Replace(everyField, "10.1.1.1", "10.2.2.2", 1)))
	p.Await(p.Infra, ready)
	require.Equal(t, []string{"POST members", "DELETE members", "POST rules", "DELETE rules"}, p.Changes())
	p.Teardown()
}

func TestUnmanagedResourcesAreUsedAndNotDeleted(t *testing.T) {
	p := start(t)
	// The workspace is on the second page, and another of its name is in another zone.
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.PageSize = 1 })
	network := []ibm.Prerequisite{{Kind: "network", Name: "net"}}
	p.Seed(
		ibm.Prerequisite{Kind: "workspace", Name: "space", Place: "dal12"},
		ibm.Prerequisite{Kind: "workspace", ID: "right", Name: "space", Place: "dal10", Children: network},
		ibm.Prerequisite{Kind: "transit_gateway", Name: "shared"},
	)
	p.Put(testenv.PowerVSCluster(`resourceGroup: {name: group}, zone: dal10,
		serviceInstance: {name: space}, network: {name: net}, transitGateway: {name: shared},
		vpc: {id: theirs, region: us-south}, vpcSubnets: [{id: sub}], vpcSecurityGroups: [{id: sg}],
		loadBalancers: [{id: lb}]`))
	p.Await(p.Infra, ready)
	require.Equal(t, map[string]any{"id": "right"}, p.Hub.Field(t, p.Infra, "status", "serviceInstance"))
	require.Equal(t, []string{"POST connections", "POST connections"}, p.Changes())
	p.Teardown()
	require.Equal(t, []string{"DELETE connections", "DELETE connections"}, p.Changes())
}

func TestAClusterIsNotReadyBehindTheClosedPortOfAnUnmanagedVPC(t *testing.T) {
	p := start(t)
	vpc := ibm.Prerequisite{Kind: "vpc", Name: "theirs", Place: "us-south", Ports: []int64{22}}
	p.Seed(vpc)
	p.Put(testenv.PowerVSCluster(`resourceGroup: {name: group}, zone: dal10, vpc: {name: theirs, region: us-south}`))
	p.Await(p.Infra, stalled, "lets no address reach port 6443")
	vpc.Ports = []int64{6443}
	p.Seed(vpc)
	p.Await(p.Infra, ready)
	require.NotContains(t, p.Changes(), "POST rules")
	p.Teardown()
}

func TestFailuresReachTheConditionInIBMsWordsAndAreCorrectedInPlace(t *testing.T) {
	p := start(t)
	p.PutUnseeded(testenv.PowerVSCluster(testenv.Built))
	p.Await(p.Infra, stalled, "no resource group matches group")
	p.Put(testenv.PowerVSCluster(strings.Replace(testenv.Built, "dal10", "che01", 1)))
	p.Await(p.Infra, stalled, "no Power Edge Router")
	require.Empty(t, p.Changes())

	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.Failing["workspace"] = "no capacity" })
	p.Put(testenv.PowerVSCluster(testenv.Built))
	p.Await(p.Infra, stalled, "workspace c-serviceInstance is in the state failed: no capacity")

	p.SetBehavior(func(behavior *ibm.Behavior) {
		behavior.Failing["workspace"] = ""
		behavior.Quotas["transit_gateway"] = 0
	})
	p.Put(testenv.PowerVSCluster(strings.Replace(testenv.Built, "dal10", "dal12", 1)))
	p.Await(p.Infra, stalled, "creating transit gateway", "quota of 0", "precondition_failed")
	testenv.Eventually(t, func(t testenv.T) {
		require.Subset(t, p.Hub.ConditionTypes(t, p.Infra), []string{"NetworkReady", "LoadBalancerReady"})
	})
	refused := 0
	for _, call := range p.Calls() {
		if call.Status == http.StatusBadRequest {
			refused++
		}
	}
	require.Equal(t, 1, refused, "a refusal is remembered")

	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.Quotas["transit_gateway"] = 1 })
	p.Ask(p.Infra)
	p.Await(p.Infra, ready)
	require.ElementsMatch(t, built, p.Inventory())
	require.Equal(t, "dal12", p.Resource("workspace", "c-serviceInstance").Place)
	p.Teardown()
}

func TestTheNetworkWaitsForTheWorkspacesEdgeRouter(t *testing.T) {
	p := start(t)
	setRouter := func(state string) { p.SetBehavior(func(behavior *ibm.Behavior) { behavior.Router = state }) }
	setRouter("configuring")
	p.Put(testenv.PowerVSCluster("resourceGroup: {name: group}, zone: in-mum-1, vpc: {region: in-mum}"))
	p.Await(p.Infra, waiting, "the Power Edge Router of workspace c-serviceInstance is in the state configuring")
	setRouter("absent")
	p.Await(p.Infra, stalled, "has no Power Edge Router")
	setRouter("error")
	p.Await(p.Infra, stalled, "is in the state error")

	setRouter("")
	p.Await(p.Infra, ready)
	require.Len(t, p.Changes(), len(built), "a request was sent too early")
	p.Teardown()
}

func TestAFailedImportStopsTheSpending(t *testing.T) {
	p := start(t)
	p.Freeze("vpc", true)
	p.Put(testenv.PowerVSCluster(testenv.Built))
	p.PutUnseeded(testenv.PowerVSImage("i"))
	p.Await(p.Image, stalled, "was not found in the bucket")
	p.Freeze("vpc", false)
	p.Await(p.Infra, waiting, "nothing more is built until IBMPowerVSImage i")
	require.NotContains(t, p.Changes(), "POST subnets")
	p.Teardown()
}

func TestLostResponsesDuplicateAndLeakNothing(t *testing.T) {
	p := start(t)
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.ListLag = 2 * behavior.Lag })
	for _, path := range []string{
		"resource_instances", "dhcp", "vpcs", "subnets", "load_balancers", "transit_gateways", "connections",
		"cos-images", "pvm-instances", "members",
	} {
		p.Inject(http.MethodPost, path+"$", simulator.Fault{Status: http.StatusGatewayTimeout, CarriedOut: true})
		p.Inject(http.MethodDelete, path+"/[^/]+$", simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true})
	}
	p.Put(fullCluster)
	p.Await(p.Machine, ready)
	require.Len(t, p.Inventory(), len(built)+3)
	require.Len(t, p.Changes(), len(built)+3)
	p.Teardown()
}

func TestARuleIsSentAgainOnlyOnceItIsOverdue(t *testing.T) {
	p := start(t)
	withPort := func(port string) string {
		return testenv.PowerVSCluster(testenv.Built + `, vpcSecurityGroups: [{name: a, rules: [
			{action: allow, direction: inbound, source: {
			  protocol: tcp, portRange: {minimumPort: 1, maximumPort: ` + port + `}, remotes: [{remoteType: any}]}}]}]`)
	}
	p.Put(withPort("10"))
	p.Await(p.Infra, ready)
	p.Changes()

	p.Inject(http.MethodPost, "rules$", simulator.Fault{Status: http.StatusGatewayTimeout})
	p.Put(withPort("20"))
	p.Await(p.Infra, waiting, "to show its rules")
	p.Ask(p.Infra)
	p.Await(p.Infra, waiting, "to show its rules")
	require.Equal(t, []string{"POST rules"}, p.Changes(), "the old rule stays until the new one shows")
	p.GiveUpWaiting(p.Infra)
	p.Await(p.Infra, ready)
	require.Equal(t, []string{"POST rules", "DELETE rules"}, p.Changes())
	p.Teardown()
}

func TestInvalidSpecsAreRefusedBeforeAnyCloudCall(t *testing.T) {
	p := start(t)
	cluster := func(spec string) string { return testenv.PowerVSObject("Cluster", "name: c", spec) }
	machine := func(spec string) string { return testenv.PowerVSObject("Machine", "name: m", spec) }
	rule := func(fields string) string {
		const source = "source: {protocol: tcp, remotes: [{remoteType: any}]}"
		return cluster("vpcSecurityGroups: [{name: a, rules: [{" + fields + ", " + source + "}]}]")
	}
	for _, test := range []struct{ manifest, want string }{
		{cluster("loadBalancers: [{name: Upper}]"), "spec.loadBalancers[0].name"},
		{cluster("loadBalancers: [{name: " + strings.Repeat("a", 53) + "}]"), "its pools' names are made from it"},
		{cluster("loadBalancers: [{public: false}]"), "one must be public"},
		{testenv.PowerVSObject("Cluster", "name: 1st", testenv.Built), "metadata.name: the names of the VPC"},
		{
			testenv.PowerVSObject("Cluster", "name: "+strings.Repeat("a", 38), testenv.Built),
			"metadata.name: the names of the VPC",
		},
		{cluster("network: {name: a}, dhcpServer: {name: b}"), "spec.dhcpServer"},
		{cluster("zone: dallas"), "spec.zone"},
		{cluster("vpc: {region: dal}"), "spec.vpc.region"},
		{
			cluster("zone: osa21, vpc: {region: us-south}, transitGateway: {globalRouting: false}"),
			"spec.transitGateway.globalRouting",
		},
		{cluster(testenv.Built + ", vpcSubnets: [{zone: eu-de-1}]"), "spec.vpcSubnets"},
		{cluster("cosInstance: {name: cos}"), "spec.cosInstance"},
		{cluster(`ignition: {version: "4.0"}`), "spec.ignition"},
		{cluster("serviceInstanceID: a, serviceInstance: {name: b}"), "spec.serviceInstanceID"},
		{rule("action: deny, direction: inbound"), "rules[0].action"},
		{rule("action: allow, direction: outbound"), "an inbound rule has a source"},
		{machine(""), "spec.image"},
		{machine("image: {name: a}, imageRef: {name: b}"), "spec.image"},
		{machine("image: {name: a, id: b}"), "spec.image"},
		{machine(`image: {name: a}, processors: "0.1"`), "spec.processors"},
		{machine(`image: {name: a}, processors: "1.5", processorType: Dedicated`), "spec.processors"},
		{machine("image: {name: a}, memoryGiB: 1"), "spec.memoryGiB"},
		{
			testenv.PowerVSObject("MachineTemplate", "name: m", "template: {spec: {image: {name: a}, providerID: x}}"),
			"spec.template.spec.providerID",
		},
	} {
		require.ErrorContains(t, p.Hub.TryPut(p.Text(test.manifest)), test.want, test.manifest)
	}

	// A schema cannot see annotations.
	p.Put(testenv.PowerVSCluster("vpc: {region: us-south}"))
	p.Await(p.Infra, stalled, "spec.vpc: has no effect without the annotation")
	p.Put(testenv.PowerVSCluster("resourceGroup: {name: group}"))
	p.Await(p.Infra, stalled, "spec.zone: is required with the annotation")
	require.Empty(t, p.Calls())
}
