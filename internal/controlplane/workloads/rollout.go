package workloads

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

// rollOut brings the components to a version, in order. It returns a notServingError until the control plane serves.
// After that it returns a message for what is still rolling out, which is empty once everything is done.
func (s *controlPlaneSync) rollOut(ctx context.Context, version string) (string, error) {
	etcd := s.build.etcd()
	apiServer := s.build.apiServer(version)
	etcdBudget := s.build.disruptionBudget(controlplane.Etcd)
	apiServerBudget := s.build.disruptionBudget(controlplane.APIServer)
	if err := s.applyAll(ctx, etcd, apiServer, etcdBudget, apiServerBudget); err != nil {
		return "", err
	}

	replicas := s.build.replicas()
	hasQuorum := etcd.Status.ReadyReplicas > replicas/2
	if !hasQuorum {
		return "", &notServingError{message: s.etcdPending(ctx, etcd)}
	}
	if apiServer.Status.AvailableReplicas == 0 {
		return "", &notServingError{message: s.deploymentPending(ctx, apiServer)}
	}
	var etcdPending string
	if !isRolledOut(etcd, replicas) {
		etcdPending = s.etcdPending(ctx, etcd)
	}

	kubernetesPending, err := s.rollOutAPIClients(ctx, version, apiServer)
	if err != nil {
		return "", err
	}
	if kubernetesPending == "" {
		if err := s.setRolledOutVersion(ctx, version); err != nil {
			return "", err
		}
	} else if s.rolledOutVersion() == "" {
		// A new control plane does not count as serving until all components have come up once.
		return "", &notServingError{message: kubernetesPending}
	}

	cloudPending, err := s.rollOutCloudController(ctx)
	return cmp.Or(etcdPending, kubernetesPending, cloudPending), err
}

func isRolledOut(set *appsv1.StatefulSet, replicas int32) bool {
	return set.Status.ObservedGeneration == set.Generation &&
		set.Status.ReadyReplicas == replicas &&
		set.Status.UpdatedReplicas == replicas
}

// rollOutAPIClients rolls out the controller manager and the scheduler. They must never be newer than an API server,
// so during an upgrade they keep their version until the API server has rolled out.
// It returns a message for the first of the three components that has not rolled out yet.
func (s *controlPlaneSync) rollOutAPIClients(
	ctx context.Context,
	version string,
	apiServer *appsv1.Deployment,
) (string, error) {
	pending := s.deploymentPending(ctx, apiServer)
	apiServerAtVersion := pending == "" || version == s.rolledOutVersion()

	for _, component := range []string{controlplane.ControllerManager, controlplane.Scheduler} {
		target, err := s.deployedVersion(ctx, component)
		if err != nil {
			return "", err
		}
		if apiServerAtVersion || target == "" {
			target = version
		}

		if component == controlplane.Scheduler && !s.spec.Workers {
			if err := s.deleteIfExists(ctx, &appsv1.Deployment{}, component); err != nil {
				return "", err
			}
			continue
		}
		deployment := s.build.apiClient(component, target)
		if err := s.apply(ctx, deployment); err != nil {
			return "", err
		}
		pending = cmp.Or(pending, s.deploymentPending(ctx, deployment))
	}
	return pending, nil
}

// rollOutCloudController runs the cloud controller if there is an API key for it, and deletes it otherwise.
func (s *controlPlaneSync) rollOutCloudController(ctx context.Context) (string, error) {
	if len(s.build.files[cloudKeyFile]) == 0 {
		return "", s.deleteIfExists(ctx, &appsv1.Deployment{}, cloudController)
	}
	deployment := s.build.cloudController()
	if err := s.apply(ctx, deployment); err != nil {
		return "", err
	}
	return s.deploymentPending(ctx, deployment), nil
}

// deploymentPending says why a Deployment has not rolled out. It is empty if it has.
func (s *controlPlaneSync) deploymentPending(ctx context.Context, deployment *appsv1.Deployment) string {
	if pods.RolledOut(deployment) {
		return ""
	}
	return s.waitingFor(deployment.Name, pods.DeploymentProblem(ctx, s.hub, deployment))
}

func (s *controlPlaneSync) etcdPending(ctx context.Context, etcd *appsv1.StatefulSet) string {
	return s.waitingFor(controlplane.Etcd, pods.Problem(ctx, s.hub, etcd.Namespace, selector(controlplane.Etcd)))
}

func (s *controlPlaneSync) waitingFor(component, cause string) string {
	return fmt.Sprintf("waiting for %s in the namespace %s: %s", component, s.namespace.Name, cause)
}
