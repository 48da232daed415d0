package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// controlPlaneSync is one reconcile of one control plane.
type controlPlaneSync struct {
	*Runtime
	spec controlplane.Spec
	// namespace is set by ensureNamespace.
	namespace *corev1.Namespace
	// build gets its addresses from ensureServices, and its files from ensureFiles.
	build builder
}

// notServingError says why a control plane does not serve. Ensure reports it in the State, not as an error.
type notServingError struct {
	message string
	// terminal is true if waiting cannot help.
	terminal bool
}

func (e *notServingError) Error() string { return e.message }

// unfinished is a part of the spec that a serving control plane has not reached. It is zero if there is none.
type unfinished struct {
	message string
	// failed is true if waiting cannot help.
	failed bool
}

func failedf(format string, args ...any) unfinished {
	return unfinished{message: fmt.Sprintf(format, args...), failed: true}
}

func (s *controlPlaneSync) run(ctx context.Context) (controlplane.State, error) {
	if err := s.ensureNamespace(ctx); err != nil {
		return controlplane.State{}, err
	}
	version, refusal, err := s.chooseVersion(ctx)
	if err != nil {
		return controlplane.State{}, err
	}
	if err := s.ensureServices(ctx); err != nil {
		return controlplane.State{}, err
	}
	if err := s.ensureFiles(ctx); err != nil {
		return controlplane.State{}, err
	}
	pullProblem, err := s.copyPullSecret(ctx, s.PullSecret, pullSecret)
	if err != nil {
		return controlplane.State{}, err
	}

	restore, err := s.syncRestore(ctx, version)
	var rollout string
	if err == nil {
		rollout, err = s.rollOut(ctx, version)
	}
	if problem, ok := errors.AsType[*notServingError](err); ok {
		problem.message = cmp.Or(restore.message, pullProblem, problem.message)
		problem.terminal = problem.terminal || restore.failed
	}
	if err != nil {
		return controlplane.State{}, err
	}

	return s.reportServing(ctx, restore, cmp.Or(
		unfinished{message: refusal, failed: refusal != ""},
		restore,
		unfinished{message: pullProblem},
		unfinished{message: rollout},
	))
}

// reportServing takes the steps that need a running API server, and returns the state.
func (s *controlPlaneSync) reportServing(ctx context.Context, restore, pending unfinished) (controlplane.State, error) {
	// With a known instance, the control plane has served before, and a bootstrap error is only reported as pending.
	instance, err := s.bootstrap(ctx)
	if instance == "" {
		return controlplane.State{}, err
	}
	if err != nil {
		pending = cmp.Or(pending, unfinished{message: err.Error()})
	}

	collision, err := s.checkClusterID(ctx)
	if err != nil {
		return controlplane.State{}, err
	}
	pending = cmp.Or(collision, pending)

	state := s.build.public
	state.Instance = instance + s.namespace.Annotations[revisionAnnotation]
	state.Version = s.rolledOutVersion()
	if restore.message == "" {
		snapshots, err := s.syncSnapshots(ctx, state.Instance)
		if err != nil {
			return controlplane.State{}, err
		}
		pending = cmp.Or(pending, snapshots)
	}
	state.Pending = pending.message
	state.Failed = pending.failed
	state.LastSnapshot, err = s.lastSnapshot(ctx)
	return state, err
}
