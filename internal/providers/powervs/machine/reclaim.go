package machine

import (
	"context"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/vms"
)

// reclaimVM gives a replica that has no VM one that its MachineDeployment had before, if there is any.
// See rules.Replica.
func (m *machineReconcile) reclaimVM(ctx context.Context, place ibm.Place) error {
	if m.tracker.First(ibm.VM) != nil || m.deploymentName() == "" {
		return nil
	}
	own, inherited, err := m.findOrphanedVMs(ctx, place)
	if err != nil {
		return err
	}
	if own != nil {
		return m.tracker.Reclaim(ctx, own)
	}
	if len(inherited) == 0 || m.tracker.ReadOnly() || m.object.Spec.ProviderID != "" {
		return nil
	}
	return m.reclaimOneOf(ctx, place, inherited)
}

// findOrphanedVMs returns the VM that this very machine had before, or else the VMs that it inherits.
func (m *machineReconcile) findOrphanedVMs(
	ctx context.Context, place ibm.Place,
) (own *ibm.Resource, inherited []ibm.Resource, err error) {
	all, err := m.tracker.Cloud.List(ctx, ibm.VM, place)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(rules.Names(all), rules.VMName(m.object.Name)) {
		return nil, nil, nil // The tracker finds that VM by its name.
	}

	replica := m.replica()
	siblings := slices.DeleteFunc(slices.Clone(all), func(vm ibm.Resource) bool { return !replica.MayBeSibling(vm) })
	unclaimed, err := vms.WithoutMachine(ctx, m.Hub, siblings)
	if err != nil {
		return nil, nil, err
	}

	for _, vm := range unclaimed {
		owner, err := m.tracker.Cloud.Owner(ctx, vm.CRN)
		if err != nil {
			return nil, nil, err
		}
		if replica.Had(vm, owner) {
			return &vm, nil, nil
		}
		if replica.Inherits(vm, owner) {
			inherited = append(inherited, vm)
		}
	}
	return nil, inherited, nil
}

// reclaimOneOf records one of the inherited VMs, unless other machines have taken them all.
func (m *machineReconcile) reclaimOneOf(ctx context.Context, place ibm.Place, inherited []ibm.Resource) error {
	m.workspaceLocks.LockKey(place.Parent)
	defer func() { _ = m.workspaceLocks.UnlockKey(place.Parent) }()

	// Read past the cache, which may not show what another machine has reclaimed a moment ago.
	free, err := vms.WithoutMachine(ctx, m.Keys.Live, inherited)
	if err != nil || len(free) == 0 {
		return err
	}

	replica := m.replica()
	if err := replica.CheckMayReuse(free); err != nil {
		return err
	}
	settings, err := m.vmSettings(ctx, place)
	if err != nil {
		return err
	}
	settings.SystemType = m.object.Spec.SystemType // The default may have changed since the VMs were created.
	vm, err := replica.ChooseVM(free, settings)
	if err != nil {
		return err
	}
	return m.tracker.Reclaim(ctx, vm)
}

func (m *machineReconcile) replica() rules.Replica {
	claimant := m.tracker.Claimant()
	return rules.Replica{
		Tags:               claimant.Tags,
		Adopts:             claimant.Adopts && !claimant.Deleting,
		ProviderID:         m.object.Spec.ProviderID,
		Deployment:         m.deploymentName(),
		Set:                m.object.Labels[clusterv1.MachineSetNameLabel],
		DeploymentCreated:  m.deployment.CreationTimestamp.Time,
		HasBootstrapConfig: m.machine.Spec.Bootstrap.ConfigRef.IsDefined(),
	}
}
