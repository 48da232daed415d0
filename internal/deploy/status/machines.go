package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// isMachinesOnly reports whether a Cluster is on PowerVS and has no control plane provider. The user data of its
// machines starts the control plane, so the hub cannot see its state.
func isMachinesOnly(cluster *clusterv1.Cluster) bool {
	return cluster != nil &&
		!cluster.Spec.ControlPlaneRef.IsDefined() &&
		cluster.Spec.InfrastructureRef.Kind == manifest.KindPowerVSCluster
}

// machineParts returns a part for each Machine outside a MachineDeployment, and for each MachineDeployment that does
// not belong to a NodePool.
func (o hubObjects) machineParts() []part {
	var parts []part
	ready := map[key]int32{}
	total := map[key]int32{}
	for _, machine := range sortedByKey(o.powerVS.capiMachines) {
		outcome := o.assessMachine(machine)
		deployment := key{Namespace: machine.Namespace, Name: machine.Labels[clusterv1.MachineDeploymentNameLabel]}
		if deployment.Name == "" {
			parts = append(parts, part{
				ref:         manifest.RefTo(manifest.KindMachine, machine),
				outcome:     outcome.Of("machine " + machine.Name),
				cluster:     machine.Spec.ClusterName,
				clusterType: "ClusterAPI",
			})
			continue
		}
		total[deployment]++
		if outcome.State == lifecycle.StateReady {
			ready[deployment]++
		}
	}

	for _, deployment := range sortedByKey(o.powerVS.deployments) {
		at := client.ObjectKeyFromObject(deployment)
		if o.pools[at] != nil {
			continue
		}
		template := deployment.Spec.Template.Spec.InfrastructureRef
		p := part{
			ref:         manifest.RefAt(manifest.KindMachineDeployment, at),
			inputs:      []manifest.Ref{{Kind: template.Kind, Namespace: at.Namespace, Name: template.Name}},
			cluster:     deployment.Spec.ClusterName,
			clusterType: "ClusterAPI",
		}
		pool := Pool{Name: at.Name, Version: deployment.Spec.Template.Spec.Version, Nodes: ready[at]}
		parts = append(parts, p.asPool(pool, assessDeployment(deployment, ready[at], total[at])))
	}
	return parts
}

func (o hubObjects) describeMachine(machine *clusterv1.Machine) Machine {
	outcome := o.assessMachine(machine)
	return Machine{
		Name:    machine.Name,
		Pool:    machine.Labels[clusterv1.MachineDeploymentNameLabel],
		Version: machine.Spec.Version,
		State:   outcome.State,
		Message: outcome.Message,
	}
}

func (o hubObjects) assessMachine(machine *clusterv1.Machine) lifecycle.Outcome {
	conditionType := clusterv1.MachineReadyCondition
	if isMachinesOnly(o.clusters[key{Namespace: machine.Namespace, Name: machine.Spec.ClusterName}]) {
		conditionType = clusterv1.MachineInfrastructureReadyCondition
	}
	condition := meta.FindStatusCondition(machine.Status.Conditions, conditionType)
	switch {
	case machine.DeletionTimestamp != nil:
		return lifecycle.Waiting("Deleting", "being deleted").Outcome
	case condition == nil:
		return lifecycle.NotObserved
	case condition.Status != metav1.ConditionTrue:
		return lifecycle.Waiting(condition.Reason, "%s", oneLine(condition.Message)).Outcome
	}
	return lifecycle.Ready("")
}

// assessDeployment returns the state of a MachineDeployment that has total Machines, of which ready are ready.
func assessDeployment(deployment *clusterv1.MachineDeployment, ready, total int32) lifecycle.Outcome {
	wanted := ptr.Deref(deployment.Spec.Replicas, 1)
	upToDate := ptr.Deref(deployment.Status.UpToDateReplicas, 0)
	conditions := deployment.Status.Conditions
	scalingUp := meta.FindStatusCondition(conditions, clusterv1.MachineDeploymentScalingUpCondition)
	rollingOut := meta.IsStatusConditionTrue(conditions, clusterv1.MachineDeploymentRollingOutCondition)

	switch {
	case deployment.DeletionTimestamp != nil:
		return lifecycle.Waiting("Deleting", "being deleted").Outcome
	case deployment.Status.ObservedGeneration != deployment.Generation:
		return lifecycle.Outdated(conditions)
	case total < wanted && scalingUp != nil && scalingUp.Message != "":
		return lifecycle.Waiting("Scaling", "%s", oneLine(scalingUp.Message)).Outcome
	case ready != wanted || total != wanted:
		machines := lifecycle.Count(int(total), "machine")
		return lifecycle.Waiting("Scaling", "%d of %s ready, and %d wanted", ready, machines, wanted).Outcome
	case upToDate != wanted || rollingOut:
		machines := lifecycle.Count(int(wanted), "machine")
		return lifecycle.Waiting("Replacing", "%d of %s up to date", upToDate, machines).Outcome
	}
	return lifecycle.Ready("")
}
