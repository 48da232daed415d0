// Package machinepool reconciles ROSAMachinePools: it is the Cluster API machine pool provider for ROSA.
// poolSync.run lists the steps. The decisions are in package rules, and upgrades in package upgrade.
package machinepool

import (
	"context"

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
}

// Setup adds the controller to mgr.
func Setup(mgr ctrl.Manager, hubID string, credentials *access.Credentials) (lifecycle.Checker, error) {
	r := &reconciler{hubID: hubID, hub: mgr.GetClient(), live: mgr.GetAPIReader(), credentials: credentials}
	loop := &lifecycle.Loop[*infrav1.ROSAMachinePool]{
		Object:   &infrav1.ROSAMachinePool{},
		List:     &infrav1.ROSAMachinePoolList{},
		Status:   func(object *infrav1.ROSAMachinePool) *apimeta.Status { return &object.Status.Status },
		Sync:     r.sync,
		Finalize: r.finalize,
		PausedBy: capi.PausedBy[*infrav1.ROSAMachinePool](r.hub),
		Conclude: setConditions,
	}

	enqueueSameCluster := capi.EnqueueSameCluster(r.hub, &infrav1.ROSAMachinePoolList{})
	return loop, loop.Builder(mgr, "rosamachinepool", 16).
		Watches(&clusterv1.Cluster{}, enqueueSameCluster).
		Watches(&rosav1.ROSAControlPlane{}, enqueueSameCluster).
		Watches(&clusterv1.MachinePool{}, handler.EnqueueRequestsFromMapFunc(infrastructureOf)).
		Complete(loop)
}

// infrastructureOf maps a MachinePool to its ROSAMachinePool.
func infrastructureOf(_ context.Context, obj client.Object) []ctrl.Request {
	machinePool, ok := obj.(*clusterv1.MachinePool)
	if !ok {
		return nil
	}
	reference := machinePool.Spec.Template.Spec.InfrastructureRef
	if reference.Kind != "ROSAMachinePool" {
		return nil
	}
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: machinePool.Namespace, Name: reference.Name}}}
}

func (r *reconciler) sync(ctx context.Context, object *infrav1.ROSAMachinePool) (lifecycle.Outcome, error) {
	tracker, err := record.Open(r.hub, r.hubID, object)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	parents, err := r.readParents(ctx, object, tracker.ControlPlane)
	if err != nil {
		return lifecycle.Outcome{}, err
	}
	if err := awaitParents(parents); err != nil {
		return lifecycle.Outcome{}, err
	}
	s, err := r.newSync(ctx, object, parents, tracker)
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	err = s.run(ctx)
	message := lifecycle.Count(int(object.Status.Replicas), "node") + " ready"
	if ahead := rules.AheadOfSpec(object.Status.Version, object.Spec.Version); ahead != "" {
		message += "; it runs " + object.Status.Version + ahead
	}
	return cloud.Conclude(s.api.View, lifecycle.Ready(message), err)
}

// poolSync is one reconcile of one ROSAMachinePool.
type poolSync struct {
	*reconciler
	object  *infrav1.ROSAMachinePool
	parents rules.PoolParents
	record  *record.Tracker
	api     *redhat.View
}

func (r *reconciler) newSync(
	ctx context.Context,
	object *infrav1.ROSAMachinePool,
	parents rules.PoolParents,
	tracker *record.Tracker,
) (*poolSync, error) {
	freshness := cloud.FreshnessOf(object, object.Status.Status)
	// The size is set on the MachinePool, so scaling does not change this object's generation.
	resized := object.Spec.Autoscaling == nil && wantedReplicas(parents) != object.Status.Replicas
	if freshness == cloud.Idle && resized {
		freshness = cloud.Fresh
	}

	api, err := r.credentials.View(ctx, parents.ControlPlane, freshness)
	if err != nil {
		return nil, err
	}
	return &poolSync{reconciler: r, object: object, parents: parents, record: tracker, api: api}, nil
}

func (s *poolSync) run(ctx context.Context) error {
	cluster, err := s.findCluster(ctx)
	if err != nil {
		return err
	}
	if cluster == nil || !cluster.Serving() {
		return waitingForControlPlane()
	}
	live, err := s.ensurePool(ctx, cluster)
	if err != nil {
		return err
	}

	// These steps all run even if one fails.
	return lifecycle.WorstError(
		s.classify(rules.CheckImmutablePoolFields(s.object.Spec, live)),
		s.classify(s.syncSettings(ctx, cluster, live)),
		s.classify(s.syncVersion(ctx, cluster, live)),
		s.classify(s.syncNodes(ctx, cluster, live)),
	)
}

func (s *poolSync) classify(err error) error { return cloud.Classify(s.api.View, err) }

func (s *poolSync) owner() objectmeta.Owner { return objectmeta.OwnerFor(s.hubID, s.object) }

// readState lists the cluster's pools, and returns the input of the rules.
func (s *poolSync) readState(ctx context.Context, cluster *redhat.Cluster) (rules.Pool, error) {
	pools, err := s.api.Pools(ctx, cluster.ID)
	if err != nil {
		return rules.Pool{}, err
	}
	return rules.Pool{
		Spec:      s.object.Spec,
		Owner:     s.owner(),
		UID:       s.object.UID,
		Record:    s.record.Record,
		MayAdopt:  objectmeta.Adopts(s.object) || objectmeta.Adopts(s.parents.Cluster),
		Cluster:   cluster,
		LivePools: pools,
	}, nil
}

// setConditions adds the conditions that users of Cluster API's AWS provider wait for.
func setConditions(object *infrav1.ROSAMachinePool, outcome lifecycle.Outcome) {
	set := func(conditionType string, isTrue bool) {
		status := lifecycle.ConditionStatus(isTrue)
		conditions := &object.Status.Conditions
		lifecycle.SetCondition(object, conditions, conditionType, status, outcome.Reason, outcome.Message)
	}
	set("RosaMachinePoolReady", outcome.State == lifecycle.StateReady)
	set("RosaMachinePoolUpgrading", outcome.Reason == rules.ReasonUpgrading)
}
