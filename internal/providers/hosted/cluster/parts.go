package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/controlplane"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// readParts reads a HostedCluster's parts and its NodePools.
func readParts(
	ctx context.Context,
	hub client.Reader,
	hosted *hostedv1.HostedCluster,
) (rules.Parts, []hostedv1.NodePool, error) {
	name := metav1.ObjectMeta{Namespace: hosted.Namespace, Name: hosted.Name}
	parts := rules.Parts{
		Cluster:      &clusterv1.Cluster{ObjectMeta: name},
		ControlPlane: &hostedv1.HostedControlPlane{ObjectMeta: name},
	}
	if hosted.Spec.Platform.PowerVS != nil {
		parts.Infrastructure = &powervsv1.IBMPowerVSCluster{ObjectMeta: name}
	}

	var all hostedv1.NodePoolList
	errs := []error{hub.List(ctx, &all, client.InNamespace(hosted.Namespace))}
	for _, part := range parts.InDeletionOrder() {
		err := hub.Get(ctx, client.ObjectKeyFromObject(hosted), part.Object)
		errs = append(errs, client.IgnoreNotFound(err))
	}

	pools := slices.DeleteFunc(all.Items, func(pool hostedv1.NodePool) bool {
		return pool.Spec.ClusterName != hosted.Name
	})
	return parts, pools, errors.Join(errs...)
}

// ensureParts creates the Cluster last: if Cluster API finds an object missing, it waits 30 seconds to look again.
func (r *reconciler) ensureParts(
	ctx context.Context,
	hosted *hostedv1.HostedCluster,
	parts rules.Parts,
	hasPools bool,
) error {
	_, err := controllerutil.CreateOrUpdate(ctx, r.hub, parts.ControlPlane, func() error {
		return r.mutateControlPlane(hosted, parts, hasPools)
	})
	if err != nil {
		return err
	}

	if parts.Infrastructure != nil {
		_, err := controllerutil.CreateOrPatch(ctx, r.hub, parts.Infrastructure, func() error {
			return r.mutateInfrastructure(hosted, parts)
		})
		if err != nil {
			return err
		}
	}

	_, err = controllerutil.CreateOrUpdate(ctx, r.hub, parts.Cluster, func() error {
		return r.mutateCluster(hosted, parts)
	})
	return err
}

func (r *reconciler) ownerLabels(hosted *hostedv1.HostedCluster) map[string]string {
	return objectmeta.OwnerFor(r.HubID, hosted).Labels()
}

func clusterNameLabel(hosted *hostedv1.HostedCluster) map[string]string {
	return map[string]string{clusterv1.ClusterNameLabel: hosted.Name}
}

func (r *reconciler) mutateControlPlane(hosted *hostedv1.HostedCluster, parts rules.Parts, hasPools bool) error {
	controlPlane := parts.ControlPlane
	controlPlane.Labels = lifecycle.Merge(controlPlane.Labels, r.ownerLabels(hosted), clusterNameLabel(hosted))
	if request := hosted.Annotations[objectmeta.ReconcileRequest]; request != "" {
		metav1.SetMetaDataAnnotation(&controlPlane.ObjectMeta, objectmeta.ReconcileRequest, request)
	}
	delete(controlPlane.Annotations, objectmeta.Adopt)
	if objectmeta.Adopts(hosted) {
		metav1.SetMetaDataAnnotation(&controlPlane.ObjectMeta, objectmeta.Adopt, "true")
	}

	controlPlane.Spec.Version = hosted.Spec.Version
	controlPlane.Spec.Workloads = *hosted.Spec.ControlPlane.DeepCopy()
	if r.InPods {
		controlPlane.Spec.CloudController = cloudController(hosted)
	}
	// Workers is never turned off again, since each change restarts the control plane.
	onPowerVS := parts.Infrastructure != nil
	if r.InPods || onPowerVS || hasPools {
		controlPlane.Spec.Workers = true
	}
	if onPowerVS {
		controllerutil.AddFinalizer(controlPlane, controlplane.ServicesFinalizer)
	}

	// Not a controller reference: Cluster API makes the Cluster the controller.
	return controllerutil.SetOwnerReference(hosted, controlPlane, r.hub.Scheme())
}

// mutateInfrastructure marks the IBMPowerVSCluster as externally managed, and sets its status too. The PowerVS
// provider has nothing to create for it, since the workspace and the network exist.
func (r *reconciler) mutateInfrastructure(hosted *hostedv1.HostedCluster, parts rules.Parts) error {
	infra := parts.Infrastructure
	infra.Labels = lifecycle.Merge(infra.Labels, r.ownerLabels(hosted), clusterNameLabel(hosted))
	metav1.SetMetaDataAnnotation(&infra.ObjectMeta, clusterv1.ManagedByAnnotation, "slipway.dev/hostedcluster")

	platform := rules.Platform(hosted)
	endpoint := parts.ControlPlane.Spec.ControlPlaneEndpoint
	infra.Spec = powervsv1.IBMPowerVSClusterSpec{
		CredentialsSecretRef: &powervsv1.SecretReference{Name: platform.NodePoolManagementCreds.Name},
		Workspace:            powervsv1.Workspace{ServiceInstanceID: platform.ServiceInstanceID},
		Zone:                 platform.Zone,
		Network:              rules.PowerVSReference(platform.Subnet),
		ControlPlaneEndpoint: powervsv1.Endpoint(endpoint),
	}

	hasEndpoint := endpoint.Port != 0
	infra.Status.Ready = hasEndpoint
	infra.Status.Initialization.Provisioned = hasEndpoint
	return controllerutil.SetOwnerReference(hosted, infra, r.hub.Scheme())
}

func (r *reconciler) mutateCluster(hosted *hostedv1.HostedCluster, parts rules.Parts) error {
	cluster := parts.Cluster
	lifecycle.CopyMetadata(cluster, objectmeta.UserLabels(hosted), nil)
	cluster.Labels = lifecycle.Merge(cluster.Labels, r.ownerLabels(hosted))

	cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{
		APIGroup: hostedv1.GroupVersion.Group,
		Kind:     "HostedControlPlane",
		Name:     hosted.Name,
	}
	if parts.Infrastructure != nil {
		cluster.Spec.InfrastructureRef = clusterv1.ContractVersionedObjectReference{
			APIGroup: powervsv1.GroupVersion.Group,
			Kind:     "IBMPowerVSCluster",
			Name:     hosted.Name,
		}
	} else {
		// A Cluster with no infrastructure never becomes Available, so the control plane has both roles.
		cluster.Spec.InfrastructureRef = cluster.Spec.ControlPlaneRef
	}

	// Cluster API copies the endpoint only once, but a control plane that was created again has another.
	endpoint := parts.ControlPlane.Spec.ControlPlaneEndpoint
	if endpoint.Port != 0 && cluster.Spec.ControlPlaneEndpoint.IsValid() {
		cluster.Spec.ControlPlaneEndpoint = clusterv1.APIEndpoint{Host: endpoint.Host, Port: endpoint.Port}
	}
	return controllerutil.SetControllerReference(hosted, cluster, r.hub.Scheme())
}

// cloudController returns the settings of IBM's cloud controller, or nil on the platform None.
// The runtime adds the clusterID. The CRD allows no line break or quote in any of the values.
func cloudController(hosted *hostedv1.HostedCluster) *hostedv1.CloudController {
	platform := rules.Platform(hosted)
	if platform == nil {
		return nil
	}

	var config strings.Builder
	for _, setting := range []struct{ name, value string }{
		{"cluster-default-provider", "g2"},
		{"accountID", platform.AccountID},
		{"g2workerServiceAccountID", platform.AccountID},
		{"g2ResourceGroupName", platform.ResourceGroup},
		{"g2VpcName", platform.VPC.Name},
		{"g2VpcSubnetNames", platform.VPC.Subnet},
		{"region", platform.VPC.Region},
		{"powerVSCloudInstanceID", platform.ServiceInstanceID},
		{"powerVSRegion", platform.Region},
		{"powerVSZone", platform.Zone},
	} {
		fmt.Fprintf(&config, "%s = %q\n", setting.name, setting.value)
	}
	return &hostedv1.CloudController{Provider: config.String(), Credentials: platform.KubeCloudControllerCreds}
}
