package nodepool

import (
	"context"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// claimDeployment returns the pool's MachineDeployment. If that does not exist yet, it has only its name.
func (s *poolSync) claimDeployment(ctx context.Context) (*clusterv1.MachineDeployment, error) {
	deployment := &clusterv1.MachineDeployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.pool.Namespace, Name: s.pool.Name},
	}
	if err := s.hub.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil {
		return deployment, client.IgnoreNotFound(err)
	}
	return deployment, rules.ClaimDeployment(s.pool, s.owner(), deployment)
}

func (s *poolSync) ensureDeployment(
	ctx context.Context,
	deployment *clusterv1.MachineDeployment,
	machineTemplate, bootstrapTemplate string,
) error {
	_, err := controllerutil.CreateOrUpdate(ctx, s.hub, deployment, func() error {
		s.mutateDeployment(&deployment.Spec, machineTemplate, bootstrapTemplate)
		setAutoscalerBounds(deployment, s.pool.Spec.AutoScaling)
		return s.setOwner(deployment)
	})
	if apierrors.IsInvalid(err) {
		return lifecycle.Stalled("Refused", "%v", err)
	}
	return err
}

func (s *poolSync) mutateDeployment(spec *clusterv1.MachineDeploymentSpec, machineTemplate, bootstrapTemplate string) {
	wanted := s.pool.Spec
	spec.ClusterName = wanted.ClusterName
	spec.Replicas = rules.Replicas(wanted, spec.Replicas)
	spec.Selector.MatchLabels = s.machineLabels()
	spec.Template.Labels = s.machineLabels()
	spec.Rollout.Strategy = clusterv1.MachineDeploymentRolloutStrategy{
		Type: clusterv1.RollingUpdateMachineDeploymentStrategyType,
		RollingUpdate: clusterv1.MachineDeploymentRolloutStrategyRollingUpdate{
			MaxSurge:       intstr.ValueOrDefault(wanted.Management.MaxSurge, intstr.FromInt32(1)),
			MaxUnavailable: intstr.ValueOrDefault(wanted.Management.MaxUnavailable, intstr.FromInt32(0)),
		},
	}

	machine := &spec.Template.Spec
	before := *machine
	machine.ClusterName = wanted.ClusterName
	machine.Deletion.NodeDrainTimeoutSeconds = wanted.NodeDrainTimeoutSeconds
	machine.InfrastructureRef = clusterv1.ContractVersionedObjectReference{
		APIGroup: powervsv1.GroupVersion.Group,
		Kind:     "IBMPowerVSMachineTemplate",
		Name:     machineTemplate,
	}
	machine.Bootstrap.ConfigRef = clusterv1.ContractVersionedObjectReference{
		APIGroup: bootstrapv1.GroupVersion.Group,
		Kind:     "KubeadmConfigTemplate",
		Name:     bootstrapTemplate,
	}
	machine.Version = rules.MachineVersion(wanted.Version, s.parents.ControlPlane.Status.Version, before, *machine)
}

// setAutoscalerBounds maintains the annotations by which a cluster autoscaler finds a MachineDeployment.
func setAutoscalerBounds(deployment *clusterv1.MachineDeployment, bounds *hostedv1.AutoScaling) {
	if bounds == nil {
		delete(deployment.Annotations, clusterv1.AutoscalerMinSizeAnnotation)
		delete(deployment.Annotations, clusterv1.AutoscalerMaxSizeAnnotation)
		return
	}
	deployment.Annotations = lifecycle.Merge(deployment.Annotations, map[string]string{
		clusterv1.AutoscalerMinSizeAnnotation: strconv.Itoa(int(bounds.Min)),
		clusterv1.AutoscalerMaxSizeAnnotation: strconv.Itoa(int(bounds.Max)),
	})
}
