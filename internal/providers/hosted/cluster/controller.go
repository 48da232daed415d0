// Package cluster reconciles HostedClusters. It turns each into a HostedControlPlane, a Cluster API Cluster and, on
// PowerVS, an IBMPowerVSCluster: the cluster's parts. The decisions are in package rules.
package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm/access"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/controlplane"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/infra"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/workload"
)

// Options configure the controller.
type Options struct {
	HubID string
	// DefaultVersion is the Kubernetes version of a cluster that names none.
	DefaultVersion string
	// InPods is true if control planes run as pods, which workers can reach. It is false in the embedded hub.
	InPods  bool
	Clients *workload.Clients
	APIKeys *access.APIKeys
}

type reconciler struct {
	Options
	// hub reads from the cache, and live from the API server.
	hub     client.Client
	live    client.Reader
	events  events.EventRecorder
	ingress *ingress.Reconciler
	infra   *infra.Reconciler
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, options Options) (lifecycle.Checker, error) {
	r := &reconciler{
		Options: options,
		hub:     mgr.GetClient(),
		live:    mgr.GetAPIReader(),
		events:  mgr.GetEventRecorder("slipway"),
		ingress: &ingress.Reconciler{HubID: options.HubID, Hub: mgr.GetClient(), APIKeys: options.APIKeys},
		infra: &infra.Reconciler{
			HubID: options.HubID, Hub: mgr.GetClient(), Live: mgr.GetAPIReader(), APIKeys: options.APIKeys,
		},
	}
	loop := &lifecycle.Loop[*hostedv1.HostedCluster]{
		Object:   &hostedv1.HostedCluster{},
		List:     &hostedv1.HostedClusterList{},
		Status:   func(hosted *hostedv1.HostedCluster) *apimeta.Status { return &hosted.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
	}
	if err := ingress.SetupInUseFinalizer(mgr); err != nil {
		return loop, err
	}

	// Parts are matched by name rather than by owner, to also notice when somebody else's object frees the name.
	enqueueSameName := &handler.EnqueueRequestForObject{}
	enqueueCluster := handler.EnqueueRequestsFromMapFunc(clusterOf)
	onlyTerminating := builder.WithPredicates(predicate.NewPredicateFuncs(func(object client.Object) bool {
		return object.GetDeletionTimestamp() != nil
	}))
	return loop, loop.Builder(mgr, "hostedcluster", 8).
		Watches(&hostedv1.HostedControlPlane{}, enqueueSameName).
		Watches(&clusterv1.Cluster{}, enqueueSameName).
		Watches(&powervsv1.IBMPowerVSCluster{}, enqueueSameName).
		Owns(&powervsv1.IBMPowerVSCluster{}).
		Watches(&hostedv1.NodePool{}, enqueueCluster).
		Watches(&powervsv1.IBMPowerVSImage{}, enqueueCluster).
		Watches(&powervsv1.IBMPowerVSMachine{}, enqueueCluster, onlyTerminating).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.readersOf)).
		WatchesRawSource(&options.Clients.Waker).
		Complete(loop)
}

// clusterOf maps a pool, an image or a machine to its HostedCluster.
func clusterOf(_ context.Context, changed client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: changed.GetNamespace()}
	switch object := changed.(type) {
	case *hostedv1.NodePool:
		key.Name = object.Spec.ClusterName
	case *powervsv1.IBMPowerVSImage:
		key.Name = object.Spec.ClusterName
	default:
		key.Name = changed.GetLabels()[clusterv1.ClusterNameLabel]
	}
	return []ctrl.Request{{NamespacedName: key}}
}

// readersOf maps a Secret to the HostedClusters that name it.
func (r *reconciler) readersOf(ctx context.Context, secret client.Object) []ctrl.Request {
	var all hostedv1.HostedClusterList
	var requests []ctrl.Request
	for i, request := range lifecycle.Requests(ctx, r.hub, &all, client.InNamespace(secret.GetNamespace())) {
		if slices.Contains(ingress.Secrets(&all.Items[i]), client.ObjectKeyFromObject(secret)) {
			requests = append(requests, request)
		}
	}
	return requests
}

func (r *reconciler) sync(ctx context.Context, hosted *hostedv1.HostedCluster) (lifecycle.Outcome, error) {
	if !rules.CreatesInfra(hosted) {
		return r.syncCluster(ctx, hosted)
	}

	// Once the infrastructure has been built, a problem with it does not hold up the rest.
	infraErr := r.infra.Sync(ctx, hosted)
	if hosted.Status.Infrastructure == (hostedv1.InfrastructureStatus{}) {
		return lifecycle.Outcome{}, infraErr
	}
	outcome, err := r.syncCluster(ctx, hosted)
	if err := lifecycle.WorstError(infraErr, err); err != nil {
		return outcome, err
	}

	recheck, err := r.infra.DeleteOldKeys(ctx, hosted)
	outcome.After = min(recheck, cmp.Or(outcome.After, recheck))
	return outcome, err
}

func (r *reconciler) syncCluster(ctx context.Context, hosted *hostedv1.HostedCluster) (lifecycle.Outcome, error) {
	parts, pools, err := readParts(ctx, r.hub, hosted)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	// A control plane that somebody has deleted is created again, but first its finalizer has to be removed.
	if parts.ControlPlane.DeletionTimestamp != nil {
		if err := r.releaseControlPlane(ctx, hosted, parts.ControlPlane); err != nil {
			return lifecycle.Outcome{}, err
		}
	}
	if err := rules.ClaimParts(r.HubID, hosted, parts); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.defaultVersion(ctx, hosted, parts.ControlPlane); err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := r.ensureParts(ctx, hosted, parts, len(pools) > 0); err != nil {
		return lifecycle.Outcome{}, err
	}

	outcome, statusErr := updateStatus(hosted, parts)
	if hosted.Spec.Platform.PowerVS == nil {
		return outcome, statusErr
	}
	recheck, ingressErr := r.syncIngress(ctx, hosted, parts.ControlPlane)
	outcome.After = recheck
	return outcome, lifecycle.WorstError(statusErr, ingressErr, rules.CheckVPC(rules.Platform(hosted).VPC))
}

// syncIngress returns when to check the DNS zone again.
func (r *reconciler) syncIngress(
	ctx context.Context,
	hosted *hostedv1.HostedCluster,
	controlPlane *hostedv1.HostedControlPlane,
) (time.Duration, error) {
	if !controlplane.Serving(controlPlane) {
		return r.ingress.Sync(ctx, hosted, nil)
	}
	cluster, err := r.Clients.Open(ctx, controlPlane)
	if err != nil {
		return 0, err
	}
	return r.ingress.Sync(ctx, hosted, cluster)
}
