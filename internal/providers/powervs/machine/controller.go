// Package machine is the Cluster API machine provider behind IBMPowerVSMachine.
package machine

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/keymutex"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/capi"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
)

type reconciler struct {
	*tracker.Factory
	// workspaceLocks keeps two machines from reclaiming the same VM.
	workspaceLocks keymutex.KeyMutex
}

// machineReconcile is one reconcile of one IBMPowerVSMachine.
type machineReconcile struct {
	*reconciler
	parents
	object  *powervsv1.IBMPowerVSMachine
	tracker *tracker.Tracker
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, trackers *tracker.Factory) (lifecycle.Checker, error) {
	r := &reconciler{Factory: trackers, workspaceLocks: keymutex.NewHashed(64)}
	loop := &lifecycle.Loop[*powervsv1.IBMPowerVSMachine]{
		Object:   &powervsv1.IBMPowerVSMachine{},
		List:     &powervsv1.IBMPowerVSMachineList{},
		Status:   func(object *powervsv1.IBMPowerVSMachine) *apimeta.Status { return &object.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		PausedBy: capi.PausedBy[*powervsv1.IBMPowerVSMachine](r.Hub),
		Conclude: conclude,
	}

	ofMachine := util.MachineToInfrastructureMapFunc(powervsv1.GroupVersion.WithKind("IBMPowerVSMachine"))
	sameCluster := capi.EnqueueSameCluster(r.Hub, &powervsv1.IBMPowerVSMachineList{})
	unready := tracker.EnqueueUnready(r.Hub, &powervsv1.IBMPowerVSMachineList{})
	intentChanged := builder.WithPredicates(lifecycle.IntentChanged)
	return loop, loop.Builder(mgr, "ibmpowervsmachine", 16).
		Watches(&clusterv1.Machine{}, handler.EnqueueRequestsFromMapFunc(ofMachine)).
		Watches(&clusterv1.MachineDeployment{}, sameCluster, intentChanged).
		Watches(&clusterv1.Cluster{}, sameCluster, intentChanged).
		Watches(&powervsv1.IBMPowerVSCluster{}, sameCluster).
		Watches(&powervsv1.IBMPowerVSImage{}, unready).
		Watches(&corev1.Secret{}, unready).
		Complete(loop)
}

func (r *reconciler) begin(ctx context.Context, object *powervsv1.IBMPowerVSMachine) (*machineReconcile, error) {
	m := &machineReconcile{reconciler: r, object: object, tracker: r.Open(object, object.Status.Status)}
	return m, m.findParents(ctx)
}

func (r *reconciler) sync(ctx context.Context, object *powervsv1.IBMPowerVSMachine) (lifecycle.Outcome, error) {
	m, err := r.begin(ctx, object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := m.checkParentsReady(); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := m.tracker.Connect(ctx, lookup.SecretOf(&m.infra)); err != nil {
		return lifecycle.Outcome{}, err
	}
	m.tracker.InheritDeletionPolicy(m.deletionPolicyParents()...)
	m.tracker.InheritAdoption(m.cluster, &m.infra)

	return m.tracker.Conclude(ctx, "the VM is running", m.provision(ctx))
}

func (m *machineReconcile) provision(ctx context.Context) error {
	vm, err := m.ensureVM(ctx)
	if err != nil {
		return err
	}
	address, err := m.updateAddresses(ctx, vm)
	if err != nil {
		return err
	}
	if err := m.publishProviderID(ctx, vm); err != nil {
		return err
	}
	if err := m.ensureMembers(ctx, address); err != nil {
		return err
	}
	m.tracker.MarkInUse()
	if err := m.removeUsedIgnitionFile(ctx); err != nil {
		return err
	}
	return checkHealth(vm)
}

func conclude(object *powervsv1.IBMPowerVSMachine, outcome lifecycle.Outcome) {
	tracker.MirrorReady(&object.Status.CommonStatus)
	ready := lifecycle.ConditionStatus(object.Status.Ready)
	lifecycle.SetCondition(object, &object.Status.Conditions, "InstanceReady", ready, outcome.Reason, outcome.Message)
}
