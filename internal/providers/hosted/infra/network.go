package infra

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

// readBuilder returns the IBMPowerVSCluster that builds the network. If there is none, it has only its name.
func (s *infraSync) readBuilder(ctx context.Context, from client.Reader) (*powervsv1.IBMPowerVSCluster, error) {
	builder := &powervsv1.IBMPowerVSCluster{}
	builder.Namespace = s.hosted.Namespace
	builder.Name = rules.InfraName(s.hosted)
	return builder, client.IgnoreNotFound(from.Get(ctx, client.ObjectKeyFromObject(builder), builder))
}

// ensureNetwork returns what has been built so far, and an error until that is all.
func (s *infraSync) ensureNetwork(ctx context.Context) (powervsv1.IBMPowerVSClusterStatus, error) {
	builder, err := s.readBuilder(ctx, s.Hub)
	if err == nil {
		err = s.claim(builder, "IBMPowerVSCluster")
	}
	if err != nil {
		return powervsv1.IBMPowerVSClusterStatus{}, err
	}
	if builder.DeletionTimestamp != nil {
		return builder.Status, lifecycle.Stalled("Deleted",
			"somebody has deleted IBMPowerVSCluster %s, which is kept until the cluster is gone", builder.Name)
	}

	_, err = controllerutil.CreateOrUpdate(ctx, s.Hub, builder, func() error { return s.mutateBuilder(builder) })
	if err != nil {
		return builder.Status, err
	}
	return builder.Status, lifecycle.Worst([]lifecycle.Outcome{lifecycle.Assess(builder, builder.Status.Status)})
}

// claim returns nil if an object does not exist, or may be used by the cluster.
func (s *infraSync) claim(object client.Object, kind string) error {
	owner := objectmeta.OwnerOf(object)
	if objectmeta.Adopts(s.hosted) {
		owner.HubID = s.HubID
	}
	if lifecycle.Exists(object) && owner != s.owner() {
		return lifecycle.Stalled("NameTaken", "a %s named %s exists, which this HostedCluster did not make on this "+
			"hub; delete it, or choose another name", kind, object.GetName())
	}
	return nil
}

func (s *infraSync) mutateBuilder(builder *powervsv1.IBMPowerVSCluster) error {
	builder.Labels = lifecycle.Merge(builder.Labels, s.owner().Labels())
	metav1.SetMetaDataAnnotation(&builder.ObjectMeta, powervsv1.CreateInfraAnnotation, "true")
	metav1.SetMetaDataAnnotation(&builder.ObjectMeta, lookup.HostedClusterAnnotation, s.hosted.Name)
	for _, key := range []string{objectmeta.ReconcileRequest, objectmeta.Adopt} {
		delete(builder.Annotations, key)
		if value := s.hosted.Annotations[key]; value != "" {
			builder.Annotations[key] = value
		}
	}
	controllerutil.AddFinalizer(builder, lookup.HostedClusterFinalizer)
	builder.Spec = rules.InfraSpec(s.hosted)
	return controllerutil.SetControllerReference(s.hosted, builder, s.Hub.Scheme())
}

func (s *infraSync) removeNetwork(ctx context.Context) error {
	builder, err := s.readBuilder(ctx, s.Live)
	if err != nil || !lifecycle.OwnedBy(builder, s.hosted) {
		return err
	}
	inUse := controllerutil.ContainsFinalizer(builder, lookup.HostedClusterFinalizer)
	if inUse && s.record.Account != "" {
		if err := s.connect(ctx); err != nil {
			return err
		}
		if err := s.removeLoadBalancers(ctx); err != nil {
			return s.classify(err)
		}
	}

	err = lifecycle.Patch(ctx, s.Hub, builder, func() {
		controllerutil.RemoveFinalizer(builder, lookup.HostedClusterFinalizer)
		builder.Spec.CredentialsSecretRef = rules.InfraSpec(s.hosted).CredentialsSecretRef
		for _, key := range []string{objectmeta.ReconcileRequest, objectmeta.ForceDelete} {
			if value, isSet := s.hosted.Annotations[key]; isSet {
				metav1.SetMetaDataAnnotation(&builder.ObjectMeta, key, value)
			}
		}
	})
	if err != nil {
		return err
	}
	if err := lifecycle.Delete(ctx, s.Hub, builder); err != nil {
		return err
	}
	return lifecycle.Worst([]lifecycle.Outcome{lifecycle.Terminating(builder, builder.Status.Conditions)})
}

// removeLoadBalancers returns nil once none of the cloud controller's is left. That lets a Service go as soon as the
// deletion of its load balancer has been accepted, and --force gives up on the Services.
func (s *infraSync) removeLoadBalancers(ctx context.Context) error {
	region := ibm.Place{Region: rules.Platform(s.hosted).VPC.Region}
	s.cloud.Reread(ibm.LoadBalancer, region)
	all, err := s.cloud.List(ctx, ibm.LoadBalancer, region)
	if err != nil {
		return err
	}

	var left []string
	for i := range all {
		balancer := &all[i]
		if !strings.HasPrefix(balancer.Name, "kube-"+controlplane.CloudClusterID(s.owner())+"-") {
			continue
		}
		left = append(left, balancer.Name)
		if balancer.Phase == ibm.Deleting || balancer.Phase == ibm.Pending {
			continue
		}
		if err := s.cloud.Delete(ctx, balancer.Ref); err != nil {
			return fmt.Errorf("deleting %s: %w", balancer, err)
		}
	}
	if len(left) > 0 {
		return lifecycle.Waiting("Deleting", "waiting for the load balancers of its Services to be deleted: %s",
			lifecycle.FirstFew(left))
	}
	return nil
}

func (s *infraSync) orphanNetwork(ctx context.Context) error {
	builder, err := s.readBuilder(ctx, s.Live)
	if err != nil || !lifecycle.OwnedBy(builder, s.hosted) {
		return err
	}
	err = lifecycle.Patch(ctx, s.Hub, builder, func() {
		controllerutil.RemoveFinalizer(builder, lookup.HostedClusterFinalizer)
		if builder.DeletionTimestamp != nil {
			metav1.SetMetaDataAnnotation(&builder.ObjectMeta, objectmeta.DeletionPolicy, objectmeta.Orphan)
		}
	})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(lifecycle.RemoveOwnerReference(ctx, s.Hub, builder, s.hosted))
}
