package nodepool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// updateStatus returns a ready outcome once the pool's image, its machines and its rollout are all ready.
func (s *poolSync) updateStatus(
	ctx context.Context,
	deployment *clusterv1.MachineDeployment,
	image *powervsv1.IBMPowerVSImage,
) (lifecycle.Outcome, error) {
	status := &s.pool.Status
	status.Replicas = ptr.Deref(deployment.Status.Replicas, 0)
	status.ReadyReplicas = ptr.Deref(deployment.Status.ReadyReplicas, 0)

	machines, err := s.machineOutcomes(ctx)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	var outcomes []lifecycle.Outcome
	if image != nil {
		outcomes = append(outcomes, lifecycle.Assess(image, image.Status.Status).Of("image "+image.Name))
	}
	outcomes = append(outcomes, machines...)
	if err := lifecycle.Worst(outcomes); err != nil {
		return lifecycle.Outcome{}, err
	}

	var machineSets clusterv1.MachineSetList
	if err := s.list(ctx, &machineSets, client.MatchingLabels(s.machineLabels())); err != nil {
		return lifecycle.Outcome{}, err
	}
	wanted := ptr.Deref(deployment.Spec.Replicas, 1)
	if err := rules.CheckRollout(wanted, deployment, machineSets.Items, len(machines)); err != nil {
		cannotJoin := rules.CheckMayJoin(deployment, s.parents.ControlPlane.Status.Version)
		return lifecycle.Outcome{}, lifecycle.WorstError(cannotJoin, err)
	}

	return lifecycle.Ready(lifecycle.Count(int(wanted), "node") + " ready"), s.updateVersion(ctx, deployment)
}

// updateVersion reports what the Nodes run, which is what their image has, whatever the spec says.
func (s *poolSync) updateVersion(ctx context.Context, deployment *clusterv1.MachineDeployment) error {
	var machines clusterv1.MachineList
	if err := s.list(ctx, &machines, client.MatchingLabels(s.machineLabels())); err != nil {
		return err
	}
	s.pool.Status.Version = cmp.Or(rules.OldestKubelet(machines.Items), deployment.Spec.Template.Spec.Version)
	return rules.CheckKubelet(s.pool.Status.Version, s.parents.ControlPlane.Status.Version)
}

// machineOutcomes returns an outcome for each of the pool's machines, in a stable order.
func (s *poolSync) machineOutcomes(ctx context.Context) ([]lifecycle.Outcome, error) {
	var machines powervsv1.IBMPowerVSMachineList
	if err := s.list(ctx, &machines, client.MatchingLabels(s.machineLabels())); err != nil {
		return nil, err
	}

	var outcomes []lifecycle.Outcome
	for i := range machines.Items {
		machine := &machines.Items[i]
		outcome := lifecycle.Assess(machine, machine.Status.Status)
		if machine.DeletionTimestamp != nil {
			outcome = lifecycle.Terminating(machine, machine.Status.Conditions)
		}
		outcomes = append(outcomes, outcome.Of("machine "+machine.Name))
	}
	slices.SortFunc(outcomes, func(a, b lifecycle.Outcome) int { return strings.Compare(a.Message, b.Message) })
	return outcomes, nil
}
