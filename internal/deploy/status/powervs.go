package status

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

type powerVSObjects struct {
	deployments  map[key]*clusterv1.MachineDeployment
	capiMachines map[key]*clusterv1.Machine
	clusters     map[key]*powervsv1.IBMPowerVSCluster
	images       map[key]*powervsv1.IBMPowerVSImage
	machines     map[key]*powervsv1.IBMPowerVSMachine
}

func (o hubObjects) powerVSParts() []part {
	// Every part of a cluster depends on the Secret with that cluster's API key.
	apiKeySecrets := map[key][]manifest.Ref{}
	newPart := func(kind string, obj client.Object, cluster string, outcome lifecycle.Outcome) part {
		return part{
			ref:          manifest.RefTo(kind, obj),
			inputs:       apiKeySecrets[key{Namespace: obj.GetNamespace(), Name: cluster}],
			reconcilable: true,
			outcome:      outcome,
			cluster:      cluster,
			clusterType:  "PowerVS",
		}
	}

	var parts []part
	for _, infra := range sortedByKey(o.powerVS.clusters) {
		if owner := metav1.GetControllerOf(infra); owner != nil && owner.Kind == manifest.KindHostedCluster {
			continue // That reports its state.
		}
		cluster := o.clusterOf(manifest.KindPowerVSCluster, infra)
		secret := manifest.Ref{Kind: manifest.KindSecret, Namespace: infra.Namespace, Name: lookup.SecretOf(infra)}
		apiKeySecrets[key{Namespace: infra.Namespace, Name: cluster}] = []manifest.Ref{secret}

		p := newPart(manifest.KindPowerVSCluster, infra, cluster, assess(infra, infra.Status.Status))
		p.conditions = infra.Status.Conditions
		if lookup.IsExternal(infra) {
			p.outcome = assessExternal(infra)
			p.reconcilable = false
		}
		parts = append(parts, p)
	}

	for _, image := range sortedByKey(o.powerVS.images) {
		cluster := image.Spec.ClusterName
		if infra := o.powerVS.clusters[key{Namespace: image.Namespace, Name: cluster}]; infra != nil {
			cluster = o.clusterOf(manifest.KindPowerVSCluster, infra)
		}
		outcome := assess(image, image.Status.Status).Of("image " + image.Name)
		parts = append(parts, newPart(manifest.KindPowerVSImage, image, cluster, outcome))
	}

	for _, machine := range sortedByKey(o.powerVS.machines) {
		cluster := o.clusterOf(manifest.KindPowerVSMachine, machine)
		outcome := assess(machine, machine.Status.Status).Of("machine " + machine.Name)
		parts = append(parts, newPart(manifest.KindPowerVSMachine, machine, cluster, outcome))
	}
	return parts
}

// assessExternal returns the state of an IBMPowerVSCluster that a controller other than Slipway's manages.
func assessExternal(infra *powervsv1.IBMPowerVSCluster) lifecycle.Outcome {
	if infra.Status.Ready || infra.Status.Initialization.Provisioned {
		return lifecycle.Ready("")
	}
	return lifecycle.Waiting("ExternallyManaged",
		"waiting for whatever manages IBMPowerVSCluster %s to set status.initialization.provisioned",
		infra.Name).Outcome
}
