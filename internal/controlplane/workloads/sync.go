package workloads

import (
	"cmp"
	"context"
	"errors"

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
	pullProblem, err := s.copyPullSecret(ctx)
	if err != nil {
		return controlplane.State{}, err
	}
	pending, err := s.rollOut(ctx, version)
	if problem, ok := errors.AsType[*notServingError](err); ok {
		problem.message = cmp.Or(pullProblem, problem.message)
	}
	if err != nil {
		return controlplane.State{}, err
	}

	// With a known instance, the control plane has served before, and a bootstrap error is only reported as pending.
	instance, err := s.bootstrap(ctx)
	if instance == "" {
		return controlplane.State{}, err
	}
	if err != nil {
		pending = cmp.Or(pending, err.Error())
	}

	state := s.build.public
	state.Instance = instance
	state.Version = s.rolledOutVersion()
	state.Pending = cmp.Or(refusal, pullProblem, pending)
	state.Failed = refusal != ""
	return state, nil
}
