package workloads

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// The annotations of a control plane's namespace that record a restore.
const (
	// restoringAnnotation names a snapshot from the moment it is verified until every member of etcd serves it.
	restoringAnnotation = "slipway.dev/restoring"
	// restoredAnnotation names that snapshot afterwards, for as long as the spec does.
	restoredAnnotation = "slipway.dev/restored"
	// revisionAnnotation is the revision at which etcd continued after the latest restore.
	revisionAnnotation = "slipway.dev/restore-revision"
)

// syncRestore restores the snapshot that the spec names, once. The control plane serves until the snapshot has been
// verified, and from then on syncRestore returns a notServingError until the restore is complete.
func (s *controlPlaneSync) syncRestore(ctx context.Context, version string) (unfinished, error) {
	wanted := s.spec.Workloads.SnapshotToRestore()
	annotations := s.namespace.Annotations
	isNew := wanted != "" && wanted != annotations[restoredAnnotation] && wanted != annotations[restoringAnnotation]

	var pending unfinished
	var err error
	if isNew {
		pending, err = s.beginRestore(ctx, wanted, version)
	} else {
		err = s.cleanUpRestore(ctx, wanted)
	}
	switch {
	case err != nil:
		return pending, err
	case s.namespace.Annotations[restoringAnnotation] != "":
		// Some members may have the new data already, so this goes on whatever the spec says now.
		return pending, s.finishRestore(ctx)
	case pending.message != "" && s.rolledOutVersion() == "":
		// A new control plane must not start empty: its cloud controller would delete the load balancers.
		return pending, &notServingError{message: pending.message, terminal: pending.failed}
	}
	return pending, nil
}

// cleanUpRestore removes what the spec no longer asks for, so that the same snapshot can be restored another time.
func (s *controlPlaneSync) cleanUpRestore(ctx context.Context, wanted string) error {
	if _, err := s.pruneJobs(ctx, verifySnapshot, ""); err != nil || wanted != "" {
		return err
	}
	return lifecycle.Patch(ctx, s.hub, s.namespace, func() { delete(s.namespace.Annotations, restoredAnnotation) })
}

// beginRestore verifies a snapshot, and then records the decision to restore it.
func (s *controlPlaneSync) beginRestore(ctx context.Context, snapshot, version string) (unfinished, error) {
	if refusal := restoreRefusal(snapshot, version); refusal != "" {
		return failedf("%s", refusal), nil
	}
	settings, problem, err := s.storeBucket(ctx)
	if problem.message != "" || err != nil {
		return problem, err
	}
	// The scheduled snapshots stop, since they could let this one expire.
	if err := s.stopSnapshots(ctx); err != nil {
		return unfinished{}, err
	}
	job := s.build.verifyJob(objectmeta.Hash([]string{settings, snapshot, s.ManagerImage}), snapshot)
	pending, err := s.runJob(ctx, job, "verifying the snapshot to restore")
	if pending.message != "" || err != nil {
		return pending, err
	}

	// No etcd takes a million writes a second, so the time in microseconds is above every earlier revision.
	revision := strconv.FormatInt(time.Now().UnixMicro(), 10)
	return unfinished{}, lifecycle.Patch(ctx, s.hub, s.namespace, func() {
		delete(s.namespace.Annotations, restoredAnnotation)
		metav1.SetMetaDataAnnotation(&s.namespace.ObjectMeta, restoringAnnotation, snapshot)
		metav1.SetMetaDataAnnotation(&s.namespace.ObjectMeta, revisionAnnotation, revision)
	})
}

// restoreRefusal says why a Kubernetes version cannot serve the data of a snapshot, and is empty if it can.
func restoreRefusal(snapshot, running string) string {
	name, ok := controlplane.ParseSnapshotName(snapshot)
	if !ok {
		return snapshot + " is not the name of a snapshot"
	}
	if versionRefusal(name.Version, running) == "" {
		return ""
	}
	return fmt.Sprintf("the snapshot %s cannot be restored to %s; it needs its own minor version, or the next",
		snapshot, running)
}

// finishRestore stops all components, and starts etcd alone from the snapshot. The others follow in the usual rollout.
func (s *controlPlaneSync) finishRestore(ctx context.Context) error {
	snapshot := s.namespace.Annotations[restoringAnnotation]
	revision := s.namespace.Annotations[revisionAnnotation]
	waiting := func(cause string) error {
		return &notServingError{message: "restoring the snapshot " + snapshot + ": " + cause}
	}
	if s.spec.Workloads.Snapshots != nil {
		// Credentials that were corrected reach the members that wait for them.
		if _, _, err := s.storeBucket(ctx); err != nil {
			return err
		}
	}

	var current appsv1.StatefulSet
	err := s.live.Get(ctx, client.ObjectKey{Namespace: s.namespace.Name, Name: controlplane.Etcd}, &current)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if current.Annotations[revisionAnnotation] != revision {
		running, err := s.stopComponents(ctx)
		if err != nil {
			return err
		}
		if running != "" {
			return waiting(s.waitingFor("the pod "+running, "it has to stop"))
		}
	}

	etcd := s.build.restoringEtcd(snapshot, revision)
	if err := s.apply(ctx, etcd); err != nil {
		return err
	}
	if !isRolledOut(etcd, s.build.replicas()) {
		return waiting(s.etcdPending(ctx, etcd))
	}
	return lifecycle.Patch(ctx, s.hub, s.namespace, func() {
		delete(s.namespace.Annotations, restoringAnnotation)
		s.namespace.Annotations[restoredAnnotation] = snapshot
	})
}

// stopComponents deletes the workloads, which leaves etcd's volumes. It returns the name of a pod that is left, or "".
func (s *controlPlaneSync) stopComponents(ctx context.Context) (string, error) {
	deployments := []string{
		cloudController, controlplane.Scheduler, controlplane.ControllerManager, controlplane.APIServer,
	}
	errs := []error{s.deleteIfExists(ctx, &appsv1.StatefulSet{}, controlplane.Etcd)}
	for _, component := range deployments {
		errs = append(errs, s.deleteIfExists(ctx, &appsv1.Deployment{}, component))
	}
	if err := errors.Join(errs...); err != nil {
		return "", err
	}

	for _, component := range append(deployments, controlplane.Etcd) {
		left, err := s.podsOf(ctx, component)
		if err != nil {
			return "", err
		}
		if len(left) > 0 {
			return left[0].Name, nil
		}
	}
	return "", nil
}
