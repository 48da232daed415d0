package ibm_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	simulator "github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

// inProcess hands each request straight to the simulator, with no socket.
type inProcess struct {
	service  *simulator.Service
	handlers map[string]http.Handler
}

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	name, _, _ := p.service.Classify(request)
	recorder := httptest.NewRecorder()
	p.handlers[name].ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// account is a simulated account in which every change is complete by the next call, and a page holds one item.
type account struct {
	t       *testing.T
	dir     string
	service *simulator.Service
	client  *ibm.Client
}

func newAccount(t *testing.T, apiKey string, seeds ...simulator.Prerequisite) *account {
	t.Helper()
	dir := t.TempDir()
	service, err := simulator.Open(dir)
	require.NoError(t, err)
	require.NoError(t, service.Seed(simulator.DefaultAccount, seeds))
	require.NoError(t, service.SetBehavior(simulator.DefaultAccount, func(behavior *simulator.Behavior) {
		behavior.Lag = 0
		behavior.PageSize = 1
	}))

	const global, regional = "https://ibm.invalid", "https://{region}.ibm.invalid"
	endpoints := ibm.Endpoints{
		IAM:        global,
		Controller: global,
		Manager:    global,
		Tagging:    global,
		Power:      regional,
		VPC:        regional + "/v1",
		Transit:    global + "/v1",
		CIS:        global,
	}
	network := inProcess{service: service, handlers: service.Handlers()}
	client, err := ibm.NewClient(ibm.Credentials{APIKey: apiKey, Endpoints: endpoints}, network)
	require.NoError(t, err)
	return &account{t: t, dir: dir, service: service, client: client}
}

// view returns a view that uses nothing cached.
func (a *account) view() *ibm.View {
	view, err := a.client.View(a.t.Context(), cloud.Fresh)
	require.NoError(a.t, err)
	return view
}

// createFunc sends a create request, and returns the id in the response.
type createFunc func(*ibm.View, ibm.CreateRequest) (string, error)

// create creates a resource, and requires that it is then listed under its name, and ready.
func (a *account) create(kind ibm.Kind, place ibm.Place, name string, send createFunc) *ibm.Resource {
	a.t.Helper()
	_, err := send(a.view(), ibm.CreateRequest{Place: place, Name: name})
	require.NoError(a.t, err, name)

	listed, err := a.view().List(a.t.Context(), kind, place)
	require.NoError(a.t, err, name)
	last := listed[len(listed)-1]
	require.Equal(a.t, name, last.Name)

	live, err := a.view().Get(a.t.Context(), last.Ref)
	require.NoError(a.t, err, name)
	require.Equal(a.t, ibm.Ready, live.Phase, name)
	return live
}

// remove deletes resources in turn, and requires that each is then gone.
func (a *account) remove(resources ...*ibm.Resource) {
	a.t.Helper()
	for _, resource := range resources {
		require.NoError(a.t, a.view().Delete(a.t.Context(), resource.Ref), resource)
		live, err := a.view().Get(a.t.Context(), resource.Ref)
		require.NoError(a.t, err, resource)
		require.Nil(a.t, live, resource)
	}
}

func (a *account) requireEmpty() {
	a.t.Helper()
	inventory, err := simulator.Inventory(a.dir)
	require.NoError(a.t, err)
	require.Empty(a.t, inventory)
}

var resourceGroup = simulator.Prerequisite{Kind: "resource_group", ID: "group"}

func TestPowerVSResourcesAreCreatedReadAndDeleted(t *testing.T) {
	ctx := t.Context()
	file := simulator.Prerequisite{Kind: "bucket_object", Name: simulator.ObjectName("us-east", "bucket", "file")}
	a := newAccount(t, "key", resourceGroup, file)

	workspace := a.create(ibm.Workspace, ibm.Place{Zone: "dal10"}, "space",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateWorkspace(ctx, r, "group") })
	server := a.create(ibm.DHCPServer, workspace.Inside(), ibm.DHCPNetworkName("net"),
		func(v *ibm.View, r ibm.CreateRequest) (string, error) {
			return v.CreateDHCPServer(ctx, r, powervsv1.DHCPServer{Name: "net"})
		})
	source := powervsv1.IBMPowerVSImageSpec{Region: "us-east", Bucket: "bucket", Object: "file"}
	image := a.create(ibm.Image, workspace.Inside(), "image",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.ImportImage(ctx, r, source) })
	settings := ibm.VMSettings{
		Image:         image.ID,
		Network:       server.Network,
		SystemType:    "s1022",
		ProcessorType: "Shared",
		Processors:    0.5,
		MemoryGiB:     4,
	}
	vm := a.create(ibm.VM, workspace.Inside(), "vm",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateVM(ctx, r, settings) })

	datacenter, err := a.view().Datacenter(ctx, "dal14")
	require.NoError(t, err)
	systems := []string{"s1022", "s1122", "e1080", "e1050"}
	require.Equal(t, ibm.Datacenter{EdgeRouter: true, Systems: systems}, datacenter)
	job, err := a.view().Job(ctx, workspace.Inside(), "")
	require.NoError(t, err)
	require.Equal(t, "completed", job.Message)
	server, err = a.view().Get(ctx, server.Ref)
	require.NoError(t, err)
	require.Equal(t, "198.18.0.3", server.Leases[vm.Interfaces[0].MAC])

	for _, inUse := range []*ibm.Resource{server, workspace} {
		require.True(t, cloud.FailureOf(a.view().Delete(ctx, inUse.Ref)).Busy, inUse)
	}
	a.remove(vm, image, server, workspace)
	a.requireEmpty()
	left, err := a.view().List(ctx, ibm.VM, workspace.Inside())
	require.NoError(t, err, "a deleted workspace refuses calls, and counts as empty")
	require.Empty(t, left)
}

func TestVPCResourcesAreCreatedReadAndDeleted(t *testing.T) {
	ctx := t.Context()
	a := newAccount(t, "key", resourceGroup)

	vpc := a.create(ibm.VPC, ibm.Place{Region: "us-south"}, "vpc",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateVPC(ctx, r, "group") })
	const cidr = "172.20.0.0/24"
	for range 2 {
		require.NoError(t, a.view().EnsureAddressPrefix(ctx, vpc.Inside(), "us-south-1", cidr))
	}
	var subnets []*ibm.Resource
	for name, cidr := range map[string]string{"given": cidr, "automatic": ""} {
		subnets = append(subnets, a.create(ibm.Subnet, vpc.Inside(), name,
			func(v *ibm.View, r ibm.CreateRequest) (string, error) {
				return v.CreateSubnet(ctx, r, "group", "us-south-1", cidr)
			}))
	}

	group := a.create(ibm.SecurityGroup, vpc.Inside(), "group",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateSecurityGroup(ctx, r, "group") })
	rule := ibm.NewRule("inbound", "tcp")
	rule.CIDR = cidr
	require.NoError(t, a.view().AddRule(ctx, group.Ref, rule))
	group, err := a.view().Get(ctx, group.Ref)
	require.NoError(t, err)
	require.Len(t, group.Rules, 1)
	for id, read := range group.Rules {
		require.Equal(t, rule, read)
		require.NoError(t, a.view().RemoveRule(ctx, group.Ref, id))
	}

	monitor := powervsv1.HealthMonitor{Type: "tcp", Delay: 5, Timeout: 2, Retries: 2}
	settings := ibm.LoadBalancerSettings{
		ResourceGroup:  "group",
		Subnets:        []string{subnets[0].ID},
		SecurityGroups: []string{group.ID},
		Listeners:      []powervsv1.Listener{{Port: 443, Protocol: "tcp", DefaultPoolName: "pool"}},
		Pools: []powervsv1.BackendPool{
			{Name: "pool", Algorithm: "round_robin", Protocol: "tcp", HealthMonitor: monitor},
		},
	}
	balancer := a.create(ibm.LoadBalancer, vpc.Place, "balancer",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateLoadBalancer(ctx, r, settings) })
	pools, err := a.view().Pools(ctx, balancer.Ref)
	require.NoError(t, err)
	pool := ibm.Place{Region: "us-south", Parent: balancer.ID, Pool: pools[443]}
	member := a.create(ibm.Member, pool, "10.0.0.1:443",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateMember(ctx, r, "10.0.0.1", 443) })

	gateway := a.create(ibm.Gateway, ibm.Place{}, "gateway", func(v *ibm.View, r ibm.CreateRequest) (string, error) {
		return v.CreateGateway(ctx, r, "group", "us-south", false)
	})
	connection := a.create(ibm.Connection, gateway.Inside(), "connection",
		func(v *ibm.View, r ibm.CreateRequest) (string, error) { return v.CreateConnection(ctx, r, vpc) })
	require.Equal(t, vpc.CRN, connection.Network)

	for _, inUse := range []*ibm.Resource{vpc, subnets[0], group, gateway} {
		require.True(t, cloud.FailureOf(a.view().Delete(ctx, inUse.Ref)).Busy, inUse)
	}
	a.remove(connection, gateway, member, balancer, group, subnets[0], subnets[1], vpc)
	a.requireEmpty()
}

func TestOwnerTagsAreReplacedAndOtherTagsStay(t *testing.T) {
	ctx := t.Context()
	a := newAccount(t, "key", simulator.Prerequisite{Kind: "transit_gateway", Name: "first"},
		simulator.Prerequisite{Kind: "transit_gateway", Name: "second"})
	gateways, err := a.view().List(ctx, ibm.Gateway, ibm.Place{})
	require.NoError(t, err)
	require.Len(t, gateways, 2)
	crn := gateways[1].CRN

	require.NoError(t, a.view().Tag(ctx, crn, []string{"Team:A"}))
	for _, hub := range []string{"old", "new"} {
		want := ibm.OwnerTags{HubID: hub, Namespace: "default", Name: "c"}
		require.NoError(t, a.view().SetOwnerTags(ctx, crn, want))
		owner, err := a.view().Owner(ctx, crn)
		require.NoError(t, err)
		require.Equal(t, want, owner)
	}
	tags, err := a.view().Tags(ctx, crn)
	require.NoError(t, err)
	require.Len(t, tags, 4)
	require.Contains(t, tags, "team:a")
	require.ErrorContains(t, a.view().Tag(ctx, "crn:unknown", []string{"a"}), "changing tags")
}

func TestDNSRecordsAreCreatedReplacedAndDeleted(t *testing.T) {
	ctx := t.Context()
	zone := ibm.ZoneRef{CRN: "crn:v1:bluemix:public:internet-svcs:global:a/simulated:cis::", ID: "zone"}
	a := newAccount(t, "key", simulator.Prerequisite{
		Kind:     "cis_instance",
		ID:       zone.CRN,
		Children: []simulator.Prerequisite{{Kind: "dns_zone", Name: "other.test"}, {Kind: "dns_zone", ID: zone.ID}},
	})
	zones, err := a.view().Zones(ctx, zone.CRN)
	require.NoError(t, err)
	require.Len(t, zones, 2)

	record := ibm.Record{Name: "api.zone", Type: "CNAME"}
	for _, content := range []string{"first.test", "second.test"} {
		record.Content = content
		require.NoError(t, a.view().PutRecord(ctx, zone, record))
		records, err := a.view().Records(ctx, zone, record.Name)
		require.NoError(t, err)
		require.Equal(t, []ibm.Record{
			{ID: cmp.Or(record.ID, records[0].ID), Name: "api.zone", Type: "CNAME", Content: content, TTL: 120},
		}, records)
		record.ID = records[0].ID
	}
	for range 2 {
		require.NoError(t, a.view().DeleteRecord(ctx, zone, record))
	}
	a.requireEmpty()
}

func TestAnAPIKeyThatTheSDKRejectsFailsEveryLogin(t *testing.T) {
	a := newAccount(t, `"quoted"`)
	for range 2 {
		_, err := a.client.View(t.Context(), cloud.Fresh)
		require.ErrorContains(t, err, "the credentials were rejected")
	}
}

// A workspace whose create request has lost its reply is found only by its name, in the list.
func TestAWorkspaceIsListedInEveryStateInWhichItExists(t *testing.T) {
	a := newAccount(t, "key", simulator.Prerequisite{Kind: "workspace", ID: "space", Place: "dal10"})
	for _, state := range []string{"pre_provisioning", "provisioning", "active", "inactive", "failed"} {
		require.NoError(t, a.service.SetState(simulator.DefaultAccount, "workspace", "space", state))
		listed, err := a.view().ListInEveryState(t.Context(), ibm.Workspace, ibm.Place{})
		require.NoError(t, err)
		require.Len(t, listed, 1, state)
	}
}
