package vms

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
	simulator "github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

func TestAMachineStandsForTheVMInItsRecordOrElseForOneOfItsName(t *testing.T) {
	vm := func(name, workspace string) ibm.Resource {
		return ibm.Resource{Name: name, Ref: ibm.Ref{Kind: ibm.VM, Place: ibm.Place{Parent: workspace}}}
	}
	here := vm("a", "here")
	elsewhere := vm("a", "elsewhere")
	inherited := vm("b", "here")
	const entries = `"entries":[{"kind":"VM","parent":"here","name":"b"}]`

	tests := map[string]struct {
		record string
		want   []ibm.Resource
	}{
		"a record":          {`{"version":1,"hubID":"hub",` + entries + `}`, []ibm.Resource{here, elsewhere}},
		"no record":         {"", []ibm.Resource{inherited}},
		"a damaged record":  {"{", []ibm.Resource{inherited}},
		"a later release's": {`{"version":99,"hubID":"hub",` + entries + `}`, []ibm.Resource{inherited}},
	}
	for name, test := range tests {
		var machine powervsv1.IBMPowerVSMachine
		machine.Name = "a"
		if test.record != "" {
			machine.Annotations = map[string]string{tracker.Annotation: test.record}
		}
		got := withoutMachine([]ibm.Resource{here, elsewhere, inherited}, []powervsv1.IBMPowerVSMachine{machine})
		require.Equal(t, test.want, got, name)
	}
}

var (
	workspaceRef = ibm.Ref{Kind: ibm.Workspace, Place: ibm.Place{Zone: "dal10"}, ID: "workspace"}
	dhcpRef      = ibm.Ref{Kind: ibm.DHCPServer, Place: workspaceRef.Inside(), ID: "dhcp"}
)

// account is a simulated account with one workspace. That has the VM on-dhcp on the network of its DHCP server, and
// the VM on-other on another network.
type account struct {
	t       *testing.T
	service *simulator.Service
	client  *ibm.Client
}

func newAccount(t *testing.T) *account {
	t.Helper()
	service, err := simulator.Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, service.Seed(simulator.DefaultAccount, []simulator.Prerequisite{{
		Kind: "workspace",
		ID:   workspaceRef.ID,
		Children: []simulator.Prerequisite{
			{Kind: "dhcp_server", ID: dhcpRef.ID},
			{Kind: "network", ID: "other"},
			{Kind: "image", ID: "image"},
		},
	}}))

	handlers := service.Handlers()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := service.Classify(r)
		handlers[name].ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	endpoints, _ := ibm.ReadEndpoints(func(string) string { return server.URL })
	client, err := ibm.NewClient(ibm.Credentials{APIKey: "key", Endpoints: endpoints}, server.Client().Transport)
	require.NoError(t, err)

	a := &account{t: t, service: service, client: client}
	a.createVM("on-dhcp", a.get(dhcpRef).Network)
	a.createVM("on-other", "other")
	return a
}

func (a *account) view() *ibm.View {
	a.t.Helper()
	view, err := a.client.View(a.t.Context(), cloud.Fresh)
	require.NoError(a.t, err)
	return view
}

func (a *account) get(ref ibm.Ref) *ibm.Resource {
	a.t.Helper()
	live, err := a.view().Get(a.t.Context(), ref)
	require.NoError(a.t, err)
	return live
}

func (a *account) createVM(name, network string) {
	a.t.Helper()
	request := ibm.CreateRequest{Place: workspaceRef.Inside(), Name: name}
	_, err := a.view().CreateVM(a.t.Context(), request, ibm.VMSettings{
		Image:         "image",
		Network:       network,
		SystemType:    "s1022",
		ProcessorType: "Shared",
		Processors:    0.5,
		MemoryGiB:     4,
	})
	require.NoError(a.t, err)
}

// tag gives a resource to the cluster of a hub.
func (a *account) tag(ref ibm.Ref, hubID string) {
	a.t.Helper()
	crn, err := a.view().CRNOf(a.t.Context(), a.get(ref))
	require.NoError(a.t, err)
	owner := ibm.OwnerTags{HubID: hubID, Namespace: "default", Name: "cluster"}
	require.NoError(a.t, a.view().SetOwnerTags(a.t.Context(), crn, owner))
}

func (a *account) setWorkspaceState(state string) {
	a.t.Helper()
	require.NoError(a.t, a.service.SetState(simulator.DefaultAccount, "workspace", workspaceRef.ID, state))
}

// cluster returns the tracker of a cluster whose record has some entries.
func (a *account) cluster(entries ...*rules.Entry) *tracker.Tracker {
	a.t.Helper()
	object := &powervsv1.IBMPowerVSCluster{}
	object.Namespace = "default"
	object.Name = "cluster"
	opened := (&tracker.Factory{HubID: "hub"}).Open(object, apimeta.Status{})
	opened.Entries = entries
	opened.Cloud = a.view()
	return opened
}

func TestOnlyVMsOnWhatAClusterWillDeleteAreInItsWay(t *testing.T) {
	workspace := &rules.Entry{Ref: workspaceRef}
	dhcp := &rules.Entry{Ref: dhcpRef}
	sharedWorkspace := &rules.Entry{Ref: workspaceRef, Unmanaged: true}
	sharedDHCP := &rules.Entry{Ref: dhcpRef, Unmanaged: true}
	deletedDHCP := &rules.Entry{Ref: dhcpRef, DeletedAt: time.Now()}

	tests := map[string]struct {
		entries []*rules.Entry
		// owners holds the hub whose owner tags a resource has.
		owners map[ibm.Ref]string
		want   []string
	}{
		"its own workspace": {
			entries: []*rules.Entry{dhcp, workspace},
			owners:  map[ibm.Ref]string{workspaceRef: "hub"},
			want:    []string{"on-dhcp", "on-other"},
		},
		"its own workspace, before that is tagged": {
			entries: []*rules.Entry{workspace},
			want:    []string{"on-dhcp", "on-other"},
		},
		"its own network in a shared workspace": {
			entries: []*rules.Entry{sharedWorkspace, dhcp},
			want:    []string{"on-dhcp"},
		},
		"its own network in a workspace that another hub has adopted": {
			entries: []*rules.Entry{workspace, dhcp},
			owners:  map[ibm.Ref]string{workspaceRef: "other", dhcpRef: "hub"},
			want:    []string{"on-dhcp"},
		},
		"another hub has adopted both": {
			entries: []*rules.Entry{workspace, dhcp},
			owners:  map[ibm.Ref]string{workspaceRef: "other", dhcpRef: "other"},
		},
		"both are shared":                     {entries: []*rules.Entry{sharedWorkspace, sharedDHCP}},
		"its network's deletion is under way": {entries: []*rules.Entry{sharedWorkspace, deletedDHCP}},
		"it has created nothing":              {},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			for ref, hubID := range test.owners {
				a.tag(ref, hubID)
			}
			got, err := listOnManagedInfra(t.Context(), a.cluster(test.entries...))
			require.NoError(t, err)
			require.Equal(t, test.want, rules.Names(got))
		})
	}
}

// PowerVS refuses to list the VMs of such a workspace, which must not keep its cluster from being deleted.
func TestAWorkspaceThatIsGoneOrUnusableBlocksNothing(t *testing.T) {
	const gone = ""
	for _, state := range []string{gone, "provisioning", "failed", "pending_removal"} {
		a := newAccount(t)
		a.setWorkspaceState(state)
		cluster := a.cluster(&rules.Entry{Ref: workspaceRef}, &rules.Entry{Ref: dhcpRef})

		// Without VMs, there is no need for a hub to list machines from.
		blocking, err := BlockingDeletion(t.Context(), nil, cluster)
		require.NoError(t, err, state)
		require.Empty(t, blocking, state)
	}
}

func TestAServiceThatCannotBeReadIsNotTakenForAnEmptyWorkspace(t *testing.T) {
	for denied, allowed := range map[string][]string{
		"resource-controller": {"tagging", "powervs"},
		"tagging":             {"resource-controller", "powervs"},
		"powervs":             {"resource-controller", "tagging"},
	} {
		a := newAccount(t)
		require.NoError(t, a.service.SetBehavior(simulator.DefaultAccount, func(behavior *simulator.Behavior) {
			behavior.Permissions["key"] = allowed
		}))
		_, err := BlockingDeletion(t.Context(), nil, a.cluster(&rules.Entry{Ref: workspaceRef}))
		require.ErrorContains(t, err, "not authorized to use "+denied)
	}
}

func TestListingTheVMsOfOneNetworkLeavesTheCachedListWhole(t *testing.T) {
	a := newAccount(t)
	cluster := a.cluster(&rules.Entry{Ref: dhcpRef})
	_, err := listOnManagedInfra(t.Context(), cluster)
	require.NoError(t, err)

	all, err := cluster.Cloud.List(t.Context(), ibm.VM, workspaceRef.Inside())
	require.NoError(t, err)
	require.Equal(t, []string{"on-dhcp", "on-other"}, rules.Names(all))
}
