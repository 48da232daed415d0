// Package vms matches the VMs of a workspace with the hub's machines.
package vms

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
)

// WithoutMachine returns the VMs that no machine on the hub stands for, except those that are being deleted.
func WithoutMachine(ctx context.Context, hub client.Reader, all []ibm.Resource) ([]ibm.Resource, error) {
	if len(all) == 0 {
		return nil, nil
	}
	var list powervsv1.IBMPowerVSMachineList
	if err := hub.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return withoutMachine(all, list.Items), nil
}

func withoutMachine(all []ibm.Resource, objects []powervsv1.IBMPowerVSMachine) []ibm.Resource {
	var machines []rules.Machine
	for i := range objects {
		record, _ := tracker.RecordOf(&objects[i]) // Empty if unreadable: the machine then counts by its name.
		machines = append(machines, rules.Machine{Name: objects[i].Name, Record: record})
	}
	return rules.VMsWithoutMachine(all, machines)
}

// BlockingDeletion names the VMs in a cluster's managed workspace, or on its managed network.
// It stalls if one of them has no machine, since nothing would ever delete that VM.
func BlockingDeletion(ctx context.Context, hub client.Reader, cluster *tracker.Tracker) ([]string, error) {
	all, err := listOnManagedInfra(ctx, cluster)
	if err != nil {
		return nil, err
	}
	all = rules.WithoutDHCPServer(&cluster.Record, all)
	foreign, err := WithoutMachine(ctx, hub, all)
	if err != nil {
		return nil, err
	}
	if len(foreign) > 0 {
		return nil, lifecycle.Stalled("InUse", "the infrastructure holds VMs that are not this hub's: %s; "+
			"delete them, or keep the infrastructure with --orphan", lifecycle.FirstFew(rules.Names(foreign)))
	}
	return rules.Names(all), nil
}

// listOnManagedInfra lists the VMs in the cluster's workspace if the cluster will delete that, and otherwise those on
// the network of its DHCP server if it will delete that.
func listOnManagedInfra(ctx context.Context, cluster *tracker.Tracker) ([]ibm.Resource, error) {
	for _, kind := range []ibm.Kind{ibm.Workspace, ibm.DHCPServer} {
		entry := cluster.First(kind)
		if !rules.AwaitsDeleteRequest(entry) {
			continue
		}
		live, err := cluster.Cloud.Get(ctx, entry.Ref)
		if err != nil || live == nil {
			return nil, err
		}
		if kind == ibm.Workspace && !ibm.MayHoldResources(live) {
			return nil, nil
		}

		owned, err := cluster.StillOwns(ctx, live)
		if err != nil {
			return nil, err
		}
		if owned {
			return listUsing(ctx, cluster.Cloud, live)
		}
	}
	return nil, nil
}

// listUsing lists the VMs that use a workspace or a DHCP server.
func listUsing(ctx context.Context, view *ibm.View, used *ibm.Resource) ([]ibm.Resource, error) {
	if used.Kind == ibm.Workspace {
		return view.List(ctx, ibm.VM, used.Inside())
	}
	all, err := view.List(ctx, ibm.VM, used.Place)
	if err != nil {
		return nil, err
	}
	onOtherNetwork := func(vm ibm.Resource) bool { return !rules.IsOnNetwork(vm, used.Network) }
	return slices.DeleteFunc(slices.Clone(all), onOtherNetwork), nil
}
