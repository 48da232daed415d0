// Package controlplane reconciles ROSAControlPlanes: it is the Cluster API control plane provider for ROSA.
// controlPlaneSync.run lists the steps. The decisions are in package rules, and upgrades in package upgrade.
package controlplane

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/capi"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

type reconciler struct {
	hubID string
	// hub reads from the cache, and live from the API server.
	hub         client.Client
	live        client.Reader
	credentials *access.Credentials
	events      events.EventRecorder
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, hubID string, credentials *access.Credentials) (lifecycle.Checker, error) {
	r := &reconciler{
		hubID:       hubID,
		hub:         mgr.GetClient(),
		live:        mgr.GetAPIReader(),
		credentials: credentials,
		events:      mgr.GetEventRecorder("slipway"),
	}
	loop := &lifecycle.Loop[*rosav1.ROSAControlPlane]{
		Object:   &rosav1.ROSAControlPlane{},
		List:     &rosav1.ROSAControlPlaneList{},
		Status:   func(object *rosav1.ROSAControlPlane) *apimeta.Status { return &object.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		PausedBy: capi.PausedBy[*rosav1.ROSAControlPlane](r.hub),
		Conclude: setConditions,
	}
	if err := access.SetupInUseFinalizer(mgr); err != nil {
		return loop, err
	}

	enqueueAll := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return lifecycle.Requests(ctx, r.hub, &rosav1.ROSAControlPlaneList{})
	})
	return loop, loop.Builder(mgr, "rosacontrolplane", 16).
		Owns(&corev1.Secret{}).
		Watches(&clusterv1.Cluster{}, capi.EnqueueSameCluster(r.hub, &rosav1.ROSAControlPlaneList{})).
		Watches(&corev1.Secret{}, r.enqueueReaders("Secret")).
		WatchesMetadata(&corev1.ConfigMap{}, r.enqueueReaders("ConfigMap")).
		Watches(&infrav1.ROSARoleConfig{}, r.enqueueUncreated()).
		Watches(&infrav1.ROSANetwork{}, r.enqueueUncreated()).
		Watches(&infrav1.ROSAOCMRoleConfig{}, r.enqueueUncreated()).
		Watches(&infrav1.AWSClusterControllerIdentity{}, enqueueAll).
		Watches(&infrav1.AWSClusterStaticIdentity{}, enqueueAll).
		Watches(&infrav1.AWSClusterRoleIdentity{}, enqueueAll).
		Complete(loop)
}

// enqueueUncreated enqueues the control planes that have no cluster yet, and so may wait for a changed object.
func (r *reconciler) enqueueUncreated() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []ctrl.Request {
		var all rosav1.ROSAControlPlaneList
		err := r.hub.List(ctx, &all, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy)
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the control planes that an event concerns")
		}
		var requests []ctrl.Request
		for i := range all.Items {
			if all.Items[i].Status.ID == "" {
				requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&all.Items[i])})
			}
		}
		return requests
	})
}

// enqueueReaders enqueues the control planes that may read a changed Secret or ConfigMap.
func (r *reconciler) enqueueReaders(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []ctrl.Request {
		var all rosav1.ROSAControlPlaneList
		if err := r.hub.List(ctx, &all, client.UnsafeDisableDeepCopy); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the control planes that an event concerns")
		}

		// Any control plane may use a static AWS identity, whose Secret is in the manager's namespace.
		isShared := changed.GetNamespace() == access.Namespace
		var requests []ctrl.Request
		for i := range all.Items {
			object := &all.Items[i]
			if isShared || slices.Contains(access.Inputs(object)[kind], client.ObjectKeyFromObject(changed)) {
				requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
		}
		return requests
	})
}

func (r *reconciler) sync(ctx context.Context, object *rosav1.ROSAControlPlane) (lifecycle.Outcome, error) {
	cluster, err := capi.ControlledCluster(ctx, r.hub, "ROSAControlPlane", object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	tracker, err := record.Open(r.hub, r.hubID, object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	s, err := r.newSync(ctx, object, cluster, tracker)
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	err = s.run(ctx)
	running := object.Status.Version
	ready := lifecycle.Ready("OpenShift " + running + " is serving" + rules.AheadOfSpec(running, object.Spec.Version))
	return cloud.Conclude(s.api.View, ready, err)
}

// controlPlaneSync is one reconcile of one ROSAControlPlane.
type controlPlaneSync struct {
	*reconciler
	object *rosav1.ROSAControlPlane
	// cluster is the Cluster API Cluster. During a deletion it is empty if it no longer exists.
	cluster *clusterv1.Cluster
	record  *record.Tracker
	api     *redhat.View
}

func (r *reconciler) newSync(
	ctx context.Context,
	object *rosav1.ROSAControlPlane,
	cluster *clusterv1.Cluster,
	tracker *record.Tracker,
) (*controlPlaneSync, error) {
	api, err := r.credentials.View(ctx, object, cloud.FreshnessOf(object, object.Status.Status))
	if err != nil {
		return nil, err
	}
	return &controlPlaneSync{reconciler: r, object: object, cluster: cluster, record: tracker, api: api}, nil
}

func (s *controlPlaneSync) run(ctx context.Context) error {
	live, err := s.ensureCluster(ctx)
	if err != nil {
		return err
	}
	if err := s.syncDeleteProtection(ctx, live); err != nil {
		return err
	}
	if err := s.awaitInstall(ctx, live); err != nil {
		return err
	}

	// These steps all run even if one fails. Above all, a refused edit must not stop the kubeconfig's renewal.
	return lifecycle.WorstError(
		s.classify(newAdminAccess(s, live).ensureKubeconfig(ctx)),
		s.classify(rules.CheckImmutableClusterFields(s.object.Spec, live)),
		s.classify(rules.CheckAutoNode(s.object.Spec.AutoNode, live)),
		s.classify(s.syncLogForwarders(ctx, live)),
		s.classify(s.syncExternalAuth(ctx, live)),
		s.classify(s.syncSettingsAndVersion(ctx, live)),
		s.classify(s.awaitDefaultPools(ctx, live)),
	)
}

func (s *controlPlaneSync) classify(err error) error { return cloud.Classify(s.api.View, err) }

func (s *controlPlaneSync) owner() objectmeta.Owner { return objectmeta.OwnerFor(s.hubID, s.object) }

// state returns the input of the rules.
func (s *controlPlaneSync) state(live *redhat.Cluster) rules.Cluster {
	return rules.Cluster{
		Spec:     s.object.Spec,
		Owner:    s.owner(),
		Record:   s.record.Record,
		MayAdopt: objectmeta.Adopts(s.object) || objectmeta.Adopts(s.cluster),
		Live:     live,
	}
}
