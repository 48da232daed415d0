// Package controlplane reconciles HostedControlPlanes: it is the Cluster API control plane provider for hosted
// clusters. It keeps the cluster's CAs and kubeconfig in Secrets, and has a Runtime run the Kubernetes components.
package controlplane

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/capi"
)

// ServicesFinalizer keeps a control plane running while its Services may have load balancers in a cloud.
const ServicesFinalizer = "slipway.dev/load-balancers"

// renewalCheck is how often certificates are checked. It is short, because timers stop while a laptop sleeps.
const renewalCheck = 10 * time.Minute

// Options configure the controller.
type Options struct {
	Runtime controlplane.Runtime
	// DefaultVersion is the Kubernetes version of a control plane that names none.
	DefaultVersion string
	// ImageRegistry, if set, is the mirror of registry.k8s.io from which workers pull CoreDNS and kube-proxy.
	ImageRegistry string
	// InPods is true if the Runtime runs control planes as pods. Only those can have a cloud controller.
	InPods bool
}

type reconciler struct {
	Options
	// hub reads from the cache, and live from the API server.
	hub  client.Client
	live client.Reader
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, options Options) (lifecycle.Checker, error) {
	r := &reconciler{Options: options, hub: mgr.GetClient(), live: mgr.GetAPIReader()}
	loop := &lifecycle.Loop[*hostedv1.HostedControlPlane]{
		Object:   &hostedv1.HostedControlPlane{},
		List:     &hostedv1.HostedControlPlaneList{},
		Status:   func(hcp *hostedv1.HostedControlPlane) *apimeta.Status { return &hcp.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		PausedBy: capi.PausedBy[*hostedv1.HostedControlPlane](r.hub),
		Conclude: setConditions,
	}

	runtimeChanges := &lifecycle.Waker{}
	if err := mgr.Add(r.watchRuntime(runtimeChanges)); err != nil {
		return loop, err
	}
	if err := r.setupOrphans(mgr); err != nil {
		return loop, err
	}
	return loop, loop.Builder(mgr, "hostedcontrolplane", 8).
		Owns(&corev1.Secret{}).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.readersOf)).
		Watches(&clusterv1.Cluster{}, capi.EnqueueSameCluster(r.hub, &hostedv1.HostedControlPlaneList{})).
		WatchesRawSource(runtimeChanges).
		Complete(loop)
}

// readersOf maps a Secret to the control planes that use it for their cloud controller or their snapshots.
func (r *reconciler) readersOf(ctx context.Context, secret client.Object) []ctrl.Request {
	var all hostedv1.HostedControlPlaneList
	var requests []ctrl.Request
	for i, request := range lifecycle.Requests(ctx, r.hub, &all, client.InNamespace(secret.GetNamespace())) {
		cloud := all.Items[i].Spec.CloudController
		snapshots := all.Items[i].Spec.Workloads.Snapshots
		forCloud := cloud != nil && cloud.Credentials.Name == secret.GetName()
		forSnapshots := snapshots != nil && snapshots.SecretRef.Name == secret.GetName()
		if forCloud || forSnapshots {
			requests = append(requests, request)
		}
	}
	return requests
}

func (r *reconciler) sync(ctx context.Context, hcp *hostedv1.HostedControlPlane) (lifecycle.Outcome, error) {
	cluster, err := capi.ControlledCluster(ctx, r.hub, "HostedControlPlane", hcp)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.defaultVersion(ctx, hcp); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.blockMove(ctx, hcp); err != nil {
		return lifecycle.Outcome{}, err
	}

	secrets, err := r.readSecrets(ctx, hcp, cluster.Name)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.adoptPreviousData(ctx, hcp, secrets); err != nil {
		return lifecycle.Outcome{}, err
	}
	cas, err := secrets.ensureCAs(ctx, controlplane.CAs{})
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	// A problem with the cloud controller is reported at the end, and does not stop the control plane.
	cloudController, cloudErr := r.cloudController(ctx, hcp)
	state, err := r.ensureRunning(ctx, controlplane.Spec{
		ID:        string(hcp.UID),
		Namespace: hcp.Namespace,
		Name:      cluster.Name,
		Version:   hcp.Spec.Version,
		CAs:       cas,
		Workers:   hcp.Spec.Workers,
		Workloads: hcp.Spec.Workloads,
		Cloud:     cloudController,
	})
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	if err := r.publishEndpoint(ctx, hcp, state, secrets.publishedServer()); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := secrets.ensureKubeconfig(ctx, cas, state); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.prepareForWorkers(ctx, hcp, cas, state); err != nil {
		return lifecycle.Outcome{}, err
	}
	outcome, err := updateStatus(hcp, state)
	return outcome, lifecycle.WorstError(err, cloudErr)
}

func (r *reconciler) finalize(ctx context.Context, hcp *hostedv1.HostedControlPlane) error {
	if objectmeta.Orphans(hcp) {
		return lifecycle.Stalled("CannotOrphan",
			"a control plane that the hub runs cannot be orphaned; remove the annotation %s to delete it with its data",
			objectmeta.DeletionPolicy)
	}
	if controllerutil.ContainsFinalizer(hcp, ServicesFinalizer) {
		return lifecycle.Waiting("Deleting", "it runs until its HostedCluster has removed its load balancers")
	}

	if err := r.Runtime.Erase(ctx, string(hcp.UID)); err != nil {
		return err
	}
	return capi.Secrets{Hub: r.hub, From: r.live, Owner: hcp}.DeleteAll(ctx)
}

// blockMove makes `clusterctl move` fail, which would take the objects along and leave etcd's volumes behind.
func (r *reconciler) blockMove(ctx context.Context, hcp *hostedv1.HostedControlPlane) error {
	if !r.InPods {
		return nil
	}
	return lifecycle.Patch(ctx, r.hub, hcp, func() {
		hcp.Annotations = lifecycle.Merge(hcp.Annotations, map[string]string{clusterctlv1.BlockMoveAnnotation: "true"})
	})
}
