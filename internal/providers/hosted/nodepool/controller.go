// Package nodepool reconciles NodePools. It turns each into a Cluster API MachineDeployment with its templates, image
// and MachineHealthCheck. poolSync.syncMachines lists the steps, and the decisions are in package rules.
package nodepool

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

// Options say which workers the hub's control planes can have.
type Options struct {
	// UnreachableReason, if set, says why machines in a cloud could not join the hub's control planes.
	UnreachableReason string
	// SetNodes, if set, gives a cluster on the platform None exactly the wanted Nodes for a pool, and returns how many
	// of them are ready.
	SetNodes func(ctx context.Context, cluster *rest.Config, pool string, wanted []corev1.Node) (int, error)
	// NoNodesAdvice, if set, tells the user of such a pool what to do where this hub cannot give it Nodes.
	NoNodesAdvice string
}

type reconciler struct {
	Options
	hubID string
	// hub reads from the cache, and live from the API server.
	hub      client.Client
	live     client.Reader
	clusters *workload.Clients
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, hubID string, clusters *workload.Clients, options Options) (lifecycle.Checker, error) {
	r := &reconciler{Options: options, hubID: hubID, hub: mgr.GetClient(), live: mgr.GetAPIReader(), clusters: clusters}
	loop := &lifecycle.Loop[*hostedv1.NodePool]{
		Object:   &hostedv1.NodePool{},
		List:     &hostedv1.NodePoolList{},
		Status:   func(pool *hostedv1.NodePool) *apimeta.Status { return &pool.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
	}

	enqueuePools := handler.EnqueueRequestsFromMapFunc(r.poolsOf)
	return loop, loop.Builder(mgr, "nodepool", 4).
		Watches(&clusterv1.MachineDeployment{}, &handler.EnqueueRequestForObject{}).
		Watches(&hostedv1.HostedCluster{}, enqueuePools).
		Watches(&hostedv1.HostedControlPlane{}, enqueuePools).
		Watches(&clusterv1.Cluster{}, enqueuePools).
		Watches(&clusterv1.MachineSet{}, enqueuePools).
		Watches(&clusterv1.MachineHealthCheck{}, enqueuePools).
		Watches(&powervsv1.IBMPowerVSImage{}, enqueuePools).
		Watches(&powervsv1.IBMPowerVSMachine{}, enqueuePools).
		Complete(loop)
}

// poolsOf maps an object that has a cluster's name, or its cluster-name label, to that cluster's pools.
func (r *reconciler) poolsOf(ctx context.Context, changed client.Object) []ctrl.Request {
	var pools hostedv1.NodePoolList
	var requests []ctrl.Request
	for i, request := range lifecycle.Requests(ctx, r.hub, &pools, client.InNamespace(changed.GetNamespace())) {
		clusterName := pools.Items[i].Spec.ClusterName
		if clusterName == changed.GetName() || clusterName == changed.GetLabels()[clusterv1.ClusterNameLabel] {
			requests = append(requests, request)
		}
	}
	return requests
}

func (r *reconciler) sync(ctx context.Context, pool *hostedv1.NodePool) (lifecycle.Outcome, error) {
	s, err := r.newSync(ctx, pool)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.checkPlatform(pool); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := rules.CheckPoolParents(pool, s.parents); err != nil {
		return lifecycle.Outcome{}, err
	}

	if pool.Spec.Platform.PowerVS == nil {
		return s.syncNodes(ctx)
	}
	return s.syncMachines(ctx)
}

// checkPlatform refuses a pool for which this hub cannot provide workers.
func (o Options) checkPlatform(pool *hostedv1.NodePool) error {
	platform := pool.Spec.Platform.Type
	if platform == hostedv1.PlatformPowerVS && o.UnreachableReason != "" {
		return lifecycle.Stalled("Unreachable", "%s", o.UnreachableReason)
	}
	if platform == hostedv1.PlatformNone && o.SetNodes == nil {
		return lifecycle.Stalled("NoMachines",
			"the platform None has no machines, so this hub cannot give the pool any nodes; %s",
			cmp.Or(o.NoNodesAdvice, "remove the NodePool"))
	}
	return nil
}

// poolSync is one reconcile of one NodePool.
type poolSync struct {
	*reconciler
	pool    *hostedv1.NodePool
	parents *rules.PoolParents
}

func (r *reconciler) newSync(ctx context.Context, pool *hostedv1.NodePool) (*poolSync, error) {
	parents := &rules.PoolParents{}
	key := client.ObjectKey{Namespace: pool.Namespace, Name: pool.Spec.ClusterName}
	for _, parent := range []client.Object{&parents.Hosted, &parents.ControlPlane, &parents.Cluster} {
		if err := r.hub.Get(ctx, key, parent); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	return &poolSync{reconciler: r, pool: pool, parents: parents}, nil
}

func (s *poolSync) syncMachines(ctx context.Context) (lifecycle.Outcome, error) {
	if err := rules.CheckPoolVersion(s.pool.Spec.Version, s.parents); err != nil {
		return lifecycle.Outcome{}, err
	}
	deployment, err := s.claimDeployment(ctx)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	image, err := s.ensureImage(ctx)
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	machineTemplate := rules.MachineTemplate(s.pool)
	bootstrapTemplate := rules.BootstrapTemplate(s.pool)
	if err := s.ensureTemplates(ctx, machineTemplate, bootstrapTemplate); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := s.ensureDeployment(ctx, deployment, machineTemplate.Name, bootstrapTemplate.Name); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := s.ensureHealthCheck(ctx); err != nil {
		return lifecycle.Outcome{}, err
	}

	if err := s.prune(ctx, deployment); err != nil {
		return lifecycle.Outcome{}, err
	}
	return s.updateStatus(ctx, deployment, image)
}

func (s *poolSync) owner() objectmeta.Owner { return objectmeta.OwnerFor(s.hubID, s.pool) }

// setOwner gives an object the pool's owner labels and an owner reference.
func (s *poolSync) setOwner(object client.Object) error {
	clusterName := map[string]string{clusterv1.ClusterNameLabel: s.pool.Spec.ClusterName}
	object.SetLabels(lifecycle.Merge(object.GetLabels(), s.owner().Labels(), clusterName))
	return controllerutil.SetOwnerReference(s.pool, object, s.hub.Scheme())
}

// machineLabels returns the labels that select the pool's MachineSets and machines.
func (s *poolSync) machineLabels() map[string]string {
	return map[string]string{
		clusterv1.ClusterNameLabel:           s.pool.Spec.ClusterName,
		clusterv1.MachineDeploymentNameLabel: s.pool.Name,
	}
}

// list lists the objects in the pool's namespace, from the cache.
func (s *poolSync) list(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return s.hub.List(ctx, list, append(options, client.InNamespace(s.pool.Namespace))...)
}
