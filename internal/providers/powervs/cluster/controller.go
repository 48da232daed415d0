// Package cluster is the Cluster API infrastructure provider behind IBMPowerVSCluster.
package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/capi"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
)

type reconciler struct{ *tracker.Factory }

// clusterReconcile is one reconcile of one IBMPowerVSCluster.
type clusterReconcile struct {
	*reconciler
	object  *powervsv1.IBMPowerVSCluster
	tracker *tracker.Tracker
	// cluster is the Cluster API Cluster. It is empty if there is none.
	cluster *clusterv1.Cluster

	// The steps fill in the rest, for later steps.
	resourceGroupID string
	workspace       ibm.Place
	// workspaceErr is the result of ensuring the workspace and its network.
	workspaceErr error
	// publicHost is the hostname of the first public load balancer.
	publicHost string
}

// Setup adds the controller to mgr. The loop leaves externally managed clusters alone, whichever event enqueues them.
func Setup(mgr ctrl.Manager, trackers *tracker.Factory) (lifecycle.Checker, error) {
	r := &reconciler{trackers}
	loop := &lifecycle.Loop[*powervsv1.IBMPowerVSCluster]{
		Object:   &powervsv1.IBMPowerVSCluster{},
		List:     &powervsv1.IBMPowerVSClusterList{},
		Status:   func(object *powervsv1.IBMPowerVSCluster) *apimeta.Status { return &object.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		PausedBy: capi.PausedBy[*powervsv1.IBMPowerVSCluster](r.Hub),
		Conclude: conclude,
	}

	sameCluster := capi.EnqueueSameCluster(r.Hub, &powervsv1.IBMPowerVSClusterList{})
	unready := tracker.EnqueueUnready(r.Hub, &powervsv1.IBMPowerVSClusterList{})
	return loop, loop.Builder(mgr, "ibmpowervscluster", 8).
		Watches(&clusterv1.Cluster{}, sameCluster, builder.WithPredicates(lifecycle.IntentChanged)).
		Watches(&powervsv1.IBMPowerVSImage{}, unready).
		Watches(&powervsv1.IBMPowerVSMachine{}, unready).
		Watches(&powervsv1.IBMPowerVSMachine{}, handler.EnqueueRequestsFromMapFunc(r.clustersWithOrphanedVMs)).
		Watches(&corev1.Secret{}, unready).
		Complete(loop)
}

func (r *reconciler) begin(ctx context.Context, object *powervsv1.IBMPowerVSCluster) (*clusterReconcile, error) {
	cluster, err := capi.ClusterOf(ctx, r.Hub, object)
	if err != nil {
		return nil, err
	}
	return &clusterReconcile{
		reconciler: r,
		object:     object,
		tracker:    r.Open(object, object.Status.Status),
		cluster:    cluster,
	}, nil
}

func (r *reconciler) sync(ctx context.Context, object *powervsv1.IBMPowerVSCluster) (lifecycle.Outcome, error) {
	c, err := r.begin(ctx, object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := c.validate(); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := c.tracker.Connect(ctx, lookup.SecretOf(object)); err != nil {
		return lifecycle.Outcome{}, err
	}
	c.tracker.InheritDeletionPolicy(c.cluster)
	c.tracker.InheritAdoption(c.cluster)

	return c.tracker.Conclude(ctx, "the infrastructure is ready", c.provision(ctx))
}

// validate returns an error unless the spec is valid, and a Cluster refers to the object.
func (c *clusterReconcile) validate() error {
	if errs := layout.Check(c.object); len(errs) > 0 {
		return lifecycle.Stalled("Invalid", "%s: %s", errs[0].Field, errs[0].Detail)
	}
	reference := c.cluster.Spec.InfrastructureRef
	isNamed := reference.Kind == "IBMPowerVSCluster" && reference.Name == c.object.Name
	if !isNamed && !lookup.IsForHostedCluster(c.object) {
		return lifecycle.Waiting("NoCluster", "waiting for a Cluster that names it as its infrastructureRef")
	}
	return nil
}

func (c *clusterReconcile) provision(ctx context.Context) error {
	if err := c.ensureInfra(ctx); err != nil {
		return err
	}
	c.object.Status.Initialization.Provisioned = true
	return c.reportOrphanedVMs(ctx)
}

func (c *clusterReconcile) ensureInfra(ctx context.Context) error {
	if !lookup.CreatesInfra(c.object) {
		return c.findUnmanagedInfra(ctx)
	}
	if err := c.refuseEdits(); err != nil {
		return err
	}
	if err := c.removeOutdated(ctx); err != nil {
		return err
	}
	if err := c.build(ctx); err != nil {
		return err
	}
	c.tracker.MarkInUse()
	if lookup.IsForHostedCluster(c.object) {
		return nil
	}
	return c.publishEndpoint(ctx)
}

// build takes every step that can be taken now. IBM Cloud creates resources in the background, so the PowerVS side and
// the VPC side are built at the same time.
func (c *clusterReconcile) build(ctx context.Context) error {
	if err := c.checkPrerequisites(ctx); err != nil {
		return err
	}

	workspace, workspaceErr := c.ensureWorkspaceAndNetwork(ctx)
	c.workspaceErr = workspaceErr
	vpc, vpcErr := c.ensureVPCAndContents(ctx)
	gatewayErr := c.ensureGateway(ctx, workspace, vpc)

	return c.tracker.WorstError(workspaceErr, vpcErr, gatewayErr, c.ensureStorage(ctx))
}

func conclude(object *powervsv1.IBMPowerVSCluster, _ lifecycle.Outcome) {
	tracker.MirrorReady(&object.Status.CommonStatus)
}
