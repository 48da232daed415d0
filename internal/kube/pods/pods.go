// Package pods builds and inspects the pods of the workloads that Slipway creates.
package pods

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Restricted returns a pod that meets the Pod Security Standard of that name.
func Restricted(containers ...corev1.Container) corev1.PodSpec {
	for i := range containers {
		containers[i].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
		containers[i].SecurityContext = &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}
	}
	return corev1.PodSpec{
		Containers: containers,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

// Field returns an environment variable that holds a field of the pod.
func Field(name, path string) corev1.EnvVar {
	return corev1.EnvVar{
		Name:      name,
		ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}},
	}
}

// Requests returns CPU and memory requests, without limits.
func Requests(cpu, memory string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(cpu),
		corev1.ResourceMemory: resource.MustParse(memory),
	}}
}

// Scratch returns an emptyDir volume.
func Scratch(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
}

// RolledOut reports whether all of a Deployment's pods are available and up to date.
func RolledOut(deployment *appsv1.Deployment) bool {
	status := deployment.Status
	wanted := ptr.Deref(deployment.Spec.Replicas, 1)
	return status.ObservedGeneration == deployment.Generation &&
		status.UpdatedReplicas == wanted &&
		status.Replicas == wanted &&
		status.AvailableReplicas == wanted
}

// DeploymentProblem says why a Deployment's pods cannot be created, or else why they are not ready.
func DeploymentProblem(ctx context.Context, reader client.Reader, deployment *appsv1.Deployment) string {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return condition.Message
		}
	}
	return Problem(ctx, reader, deployment.Namespace, deployment.Spec.Selector.MatchLabels)
}

// Problem says why the pods with the given labels are not all ready.
func Problem(ctx context.Context, reader client.Reader, namespace string, labels map[string]string) string {
	var all corev1.PodList
	if err := reader.List(ctx, &all, client.InNamespace(namespace), client.MatchingLabels(labels)); err != nil {
		return err.Error()
	}
	return firstProblem(all.Items)
}

// firstProblem picks the pod by name, so that the message stays the same from one reconcile to the next.
func firstProblem(pods []corev1.Pod) string {
	if len(pods) == 0 {
		return "it has no pods yet; if that lasts, its events say why"
	}

	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for i := range pods {
		if problem := ProblemOf(&pods[i]); problem != "" {
			return fmt.Sprintf("pod %s: %s", pods[i].Name, problem)
		}
	}
	return "its pods are starting"
}

// ProblemOf says why a pod does not run, and is empty if nothing is known to be wrong.
func ProblemOf(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Message
		}
	}

	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		terminated := container.LastTerminationState.Terminated
		if terminated != nil && !container.Ready {
			lines := strings.Split(strings.TrimSpace(terminated.Message), "\n")
			cause := cmp.Or(lines[len(lines)-1], terminated.Reason)
			return fmt.Sprintf("%s ended with the status %d: %.300s", container.Name, terminated.ExitCode, cause)
		}
		waiting := container.State.Waiting
		if waiting != nil && waiting.Message != "" {
			return waiting.Message
		}
	}
	return ""
}
