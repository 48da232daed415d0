package rules

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func TestCheckMayCreateVM(t *testing.T) {
	require.NoError(t, CheckMayCreateVM("", false))
	require.Equal(t, "Waiting Deleting", verdict(CheckMayCreateVM("", true)))
	require.Equal(t, "Stalled Vanished", verdict(CheckMayCreateVM("ibmpowervs://dal/dal10/space/vm", false)))
}

func TestProviderID(t *testing.T) {
	vm := &ibm.Resource{Ref: ibm.Ref{ID: "vm", Place: ibm.Place{Zone: "eu-de-1", Parent: "space"}}}
	for given, want := range map[string]string{
		"":                              "ibmpowervs://eu-de/eu-de-1/space/vm",
		"ibmpowervs://other/format/vm":  "ibmpowervs://other/format/vm",
		"ibmpowervs://a/b/c/another-vm": "",
	} {
		id, err := ProviderID(given, vm)
		require.Equal(t, want, id, given)
		require.Equal(t, want == "", lifecycle.IsStalled(err), given)
	}
}

func TestChooseSystemType(t *testing.T) {
	for _, test := range []struct {
		name, wanted string
		offered      []string
		want         string
	}{
		{"first default", "", []string{"s922", "s1122", "s1022"}, "s1022"},
		{"later default", "", []string{"e1080", "s1022"}, "s1022"},
		{"no default", "", []string{"e1080"}, ""},
		{"offered", "e980", []string{"s922", "e980"}, "e980"},
		{"not offered", "e980", []string{"s922"}, ""},
		{"the zone lists none", "e980", nil, "e980"},
		{"the zone lists none, default", "", nil, "s1022"},
	} {
		t.Run(test.name, func(t *testing.T) {
			chosen, err := ChooseSystemType(test.wanted, "dal10", test.offered)
			require.Equal(t, test.want, chosen)
			require.Equal(t, test.want == "", lifecycle.IsStalled(err))
		})
	}
}

func TestListenerSelects(t *testing.T) {
	web := map[string]string{"web": "yes"}
	withSelector := powervsv1.Listener{Selector: metav1.LabelSelector{MatchLabels: web}}
	require.True(t, ListenerSelects(powervsv1.Listener{}, nil, true))
	require.False(t, ListenerSelects(powervsv1.Listener{}, web, false))
	require.True(t, ListenerSelects(withSelector, web, false))
	require.False(t, ListenerSelects(withSelector, nil, true))
}

func TestUnwantedMembers(t *testing.T) {
	member := func(pool, name string) *Entry {
		return &Entry{Ref: ibm.Ref{Kind: ibm.Member, Place: ibm.Place{Pool: pool}}, Name: name}
	}
	kept := member("api", "10.0.0.1:6443")
	oldAddress := member("api", "10.0.0.2:6443")
	otherPool := member("web", "10.0.0.1:6443")
	record := recordOf(entryOf(ibm.VM, "vm"), kept, oldAddress, otherPool)

	unwanted := UnwantedMembers(record, []Desired{{Ref: kept.Ref, Name: kept.Name}})
	require.Equal(t, []*Entry{oldAddress, otherPool}, unwanted)
}

func TestAFailedLoadBalancerDoesNotBlockAMachinesDeletion(t *testing.T) {
	failed := &ibm.Resource{Phase: ibm.Failed}
	require.Equal(t, "keep", verdict(CheckMembersMayChange(failed, true)))
	require.Equal(t, "Stalled Failed", verdict(CheckMembersMayChange(failed, false)))
	require.Equal(t, "Waiting Provisioning", verdict(CheckMembersMayChange(&ibm.Resource{Phase: ibm.Pending}, true)))
}

func TestVMsWithoutMachine(t *testing.T) {
	recorded := &Entry{Ref: ibm.Ref{Kind: ibm.VM, Place: ibm.Place{Parent: "space"}}, Name: "reclaimed"}
	machines := []Machine{{Name: "new.machine"}, {Name: "replica", Record: *recordOf(recorded)}}
	for _, test := range []struct {
		name, workspace, vm string
		phase               ibm.Phase
		hasNoMachine        bool
	}{
		{"recorded", "space", "reclaimed", ibm.Ready, false},
		{"same name in another workspace", "other", "reclaimed", ibm.Ready, true},
		{"the name of a machine with no record", "other", "new-machine", ibm.Ready, false},
		{"the name of a machine with another VM", "space", "replica", ibm.Ready, true},
		{"being deleted", "space", "foreign", ibm.Deleting, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			vm := ibm.Resource{Ref: ibm.Ref{Place: ibm.Place{Parent: test.workspace}}, Name: test.vm, Phase: test.phase}
			require.Equal(t, test.hasNoMachine, len(VMsWithoutMachine([]ibm.Resource{vm}, machines)) == 1)
		})
	}
}
