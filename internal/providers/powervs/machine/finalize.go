package machine

import (
	"context"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// finalize deletes what the record lists. It works even if the Machine, the cluster and the image are gone.
func (r *reconciler) finalize(ctx context.Context, object *powervsv1.IBMPowerVSMachine) error {
	m, err := r.begin(ctx, object)
	if err != nil {
		return err
	}
	orphaned, err := m.tracker.Orphaned(ctx, m.deletionPolicyParents()...)
	if err != nil || orphaned {
		return err
	}

	discover := func() error { return m.discover(ctx) }
	hasResources, err := m.tracker.BeginDeletion(ctx, discover, lookup.SecretsOf(&m.infra)...)
	if !hasResources {
		return err
	}
	if err := m.tracker.ReleaseAdoptedByOthers(ctx); err != nil {
		return m.tracker.Classify(err)
	}
	return m.removeAll(ctx)
}

// discover records what the record lacks. The tracker is read-only, so nothing is created.
func (m *machineReconcile) discover(ctx context.Context) error {
	if m.infra.Spec.Ignition != nil {
		_, err := m.ensureIgnitionFile(ctx, nil)
		if rules.IsTransient(m.tracker.Classify(err)) {
			return err
		}
	}
	vm, err := m.ensureVM(ctx)
	if err != nil || !lifecycle.Exists(&m.infra) {
		return err
	}
	address, err := m.updateAddresses(ctx, vm)
	if err != nil {
		return err
	}
	return m.ensureMembers(ctx, address)
}

// removeAll deletes the VM and its load balancer members, in parallel.
func (m *machineReconcile) removeAll(ctx context.Context) error {
	var errs []error
	for _, entry := range m.tracker.Entries {
		if entry.Kind == ibm.Member {
			errs = append(errs, m.removeMember(ctx, entry))
		} else {
			errs = append(errs, m.tracker.Remove(ctx, entry, nil))
		}
	}
	return m.tracker.WorstError(errs...)
}
