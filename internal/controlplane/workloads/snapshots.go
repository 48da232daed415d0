package workloads

import (
	"context"
	"errors"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

// syncSnapshots schedules snapshots. Whenever their settings change it also takes one at once, so that a control plane
// is ready only with a snapshot in its bucket.
func (s *controlPlaneSync) syncSnapshots(ctx context.Context, instance string) (unfinished, error) {
	if s.spec.Workloads.Snapshots == nil {
		return unfinished{}, errors.Join(s.stopSnapshots(ctx), s.deleteIfExists(ctx, &corev1.Secret{}, bucketSecret))
	}
	settings, problem, err := s.storeBucket(ctx)
	if problem.message != "" || err != nil {
		return problem, err
	}

	series := objectmeta.Hash([]string{string(s.namespace.UID), instance})
	inputs := objectmeta.Hash([]string{settings, series, s.ManagerImage})
	first := s.build.saveJob(inputs, s.rolledOutVersion(), series)
	err = s.apply(ctx, s.build.saveCronJob(first))
	if refusal, ok := errors.AsType[*notServingError](err); ok {
		return failedf("%s", refusal.message), nil
	}
	if err != nil {
		return unfinished{}, err
	}
	return s.runJob(ctx, first, "taking a snapshot")
}

func (s *controlPlaneSync) stopSnapshots(ctx context.Context) error {
	if err := s.deleteIfExists(ctx, &batchv1.CronJob{}, saveSnapshot); err != nil {
		return err
	}
	_, err := s.pruneJobs(ctx, saveSnapshot, "")
	return err
}

// runJob creates a Job, and reports it as unfinished until it has succeeded. After that it reports any other Job of
// the same component that fails, such as a scheduled one.
func (s *controlPlaneSync) runJob(ctx context.Context, job *batchv1.Job, activity string) (unfinished, error) {
	component := job.Labels[ComponentLabel]
	jobs, err := s.pruneJobs(ctx, component, job.Labels[inputsLabel])
	if err != nil {
		return unfinished{}, err
	}
	all, err := s.podsOfJobs(ctx, component, jobs)
	if err != nil {
		return unfinished{}, err
	}
	failure := failureOf(all, activity)

	i := slices.IndexFunc(jobs, func(other batchv1.Job) bool { return other.Name == job.Name })
	switch {
	case i < 0:
		err = s.hub.Create(ctx, job)
		return unfinished{message: activity}, client.IgnoreAlreadyExists(err)
	case failure.failed && jobs[i].CreationTimestamp.Time.Before(lifecycle.LastRequestTime(ctx)):
		// The cause may have been cured, and the kubelet would take minutes to try again.
		_, err = s.pruneJobs(ctx, component, "")
		return unfinished{message: activity}, err
	case failure.message != "":
		return failure, nil
	case jobs[i].Status.CompletionTime == nil:
		return unfinished{message: s.waitingFor("the Job "+job.Name, activity)}, nil
	}
	return unfinished{}, nil
}

// failureOf returns the first problem of some pods that run the command for snapshots.
func failureOf(all []corev1.Pod, activity string) unfinished {
	for i := range all {
		problem := pods.ProblemOf(&all[i])
		if problem == "" || all[i].Status.Phase == corev1.PodSucceeded {
			continue
		}
		failure := unfinished{message: activity + " fails in the pod " + all[i].Name + ": " + problem}
		for _, container := range all[i].Status.ContainerStatuses {
			last := container.LastTerminationState.Terminated
			failure.failed = last != nil && last.ExitCode == controlplane.ExitRefused
		}
		return failure
	}
	return unfinished{}
}

// pruneJobs deletes a component's Jobs that have other inputs, and returns the rest.
func (s *controlPlaneSync) pruneJobs(ctx context.Context, component, inputs string) ([]batchv1.Job, error) {
	var jobs batchv1.JobList
	err := s.hub.List(ctx, &jobs, client.InNamespace(s.namespace.Name), client.MatchingLabels(selector(component)))
	if err != nil {
		return nil, err
	}

	var kept []batchv1.Job
	for _, job := range jobs.Items {
		if job.Labels[inputsLabel] == inputs {
			kept = append(kept, job)
			continue
		}
		// By default the pods of a Job would outlive it.
		err := s.hub.Delete(ctx, &job, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	return kept, nil
}

// podsOfJobs returns the pods of some Jobs of a component, sorted by name, without those that were evicted.
func (s *controlPlaneSync) podsOfJobs(ctx context.Context, component string, jobs []batchv1.Job) ([]corev1.Pod, error) {
	all, err := s.podsOf(ctx, component)
	return slices.DeleteFunc(all, func(pod corev1.Pod) bool {
		controls := func(job batchv1.Job) bool { return metav1.IsControlledBy(&pod, &job) }
		return pod.Status.Phase == corev1.PodFailed || !slices.ContainsFunc(jobs, controls)
	}), err
}

func (s *controlPlaneSync) podsOf(ctx context.Context, component string) ([]corev1.Pod, error) {
	var all corev1.PodList
	err := s.hub.List(ctx, &all, client.InNamespace(s.namespace.Name), client.MatchingLabels(selector(component)))
	slices.SortFunc(all.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return all.Items, err
}

// lastSnapshot returns the latest snapshot that a pod has reported, or "".
func (s *controlPlaneSync) lastSnapshot(ctx context.Context) (string, error) {
	all, err := s.podsOf(ctx, saveSnapshot)
	var last string
	for _, pod := range all {
		for _, container := range pod.Status.ContainerStatuses {
			ended := container.State.Terminated
			if ended != nil && ended.ExitCode == 0 {
				last = max(last, ended.Message)
			}
		}
	}
	return last, err
}
