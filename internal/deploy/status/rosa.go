package status

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
)

type rosaObjects struct {
	controlPlanes map[key]*rosav1.ROSAControlPlane
	clusters      map[key]*infrav1.ROSACluster
	machinePools  map[key]*clusterv1.MachinePool
	pools         map[key]*infrav1.ROSAMachinePool
	roleConfigs   map[key]*infrav1.ROSARoleConfig
	ocmRoles      map[key]*infrav1.ROSAOCMRoleConfig
	networks      map[key]*infrav1.ROSANetwork
}

func (o hubObjects) rosaParts() []part {
	newPart := func(kind string, obj client.Object, status apimeta.Status) part {
		return part{
			ref:         manifest.RefTo(kind, obj),
			outcome:     assess(obj, status),
			cluster:     o.clusterOf(kind, obj),
			clusterType: "ROSA",
		}
	}

	var parts []part
	for _, controlPlane := range o.rosa.controlPlanes {
		p := newPart(manifest.KindROSAControlPlane, controlPlane, controlPlane.Status.Status)
		p.version = controlPlane.Status.Version
		p.reconcilable = true
		p.conditions = controlPlane.Status.Conditions
		for kind, inputs := range access.Inputs(controlPlane) {
			for _, input := range inputs {
				p.inputs = append(p.inputs, manifest.RefAt(kind, input))
			}
		}
		parts = append(parts, p)
	}
	for _, cluster := range o.rosa.clusters {
		parts = append(parts, newPart("ROSACluster", cluster, cluster.Status.Status))
	}

	hasMachinePool := sets.New[key]()
	for _, machinePool := range sortedByKey(o.rosa.machinePools) {
		reference := machinePool.Spec.Template.Spec.InfrastructureRef
		if reference.Kind != manifest.KindROSAMachinePool {
			continue
		}
		at := key{Namespace: machinePool.Namespace, Name: reference.Name}
		hasMachinePool.Insert(at)
		parts = append(parts, rosaPoolPart(machinePool, at, o.rosa.pools[at]))
	}
	for at, pool := range o.rosa.pools {
		if !hasMachinePool.Has(at) {
			parts = append(parts, newPart(manifest.KindROSAMachinePool, pool, pool.Status.Status))
		}
	}
	return parts
}

// rosaPoolPart returns one part for a MachinePool and its ROSAMachinePool, which has the key at and may be nil.
func rosaPoolPart(machinePool *clusterv1.MachinePool, at key, pool *infrav1.ROSAMachinePool) part {
	p := part{
		ref:          manifest.RefAt(manifest.KindROSAMachinePool, at),
		inputs:       []manifest.Ref{manifest.RefTo(manifest.KindMachinePool, machinePool)},
		reconcilable: pool != nil,
		cluster:      machinePool.Spec.ClusterName,
		clusterType:  "ROSA",
	}
	if pool == nil {
		missing := lifecycle.Waiting("NoPool", "waiting for ROSAMachinePool %s", at.Name)
		return p.asPool(Pool{Name: machinePool.Name}, missing.Outcome)
	}

	outcome := assess(pool, pool.Status.Status)
	// The replicas are set in the MachinePool, so the ROSAMachinePool's generation does not show an edit of them.
	resized := pool.Spec.Autoscaling == nil && ptr.Deref(machinePool.Spec.Replicas, 1) != pool.Status.Replicas
	if outcome.State == lifecycle.StateReady && resized {
		outcome = lifecycle.Outdated(pool.Status.Conditions)
	}
	return p.asPool(Pool{Name: machinePool.Name, Version: pool.Status.Version, Nodes: pool.Status.Replicas}, outcome)
}
