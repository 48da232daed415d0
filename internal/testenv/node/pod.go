//go:build linux

package node

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pod takes one Pod through its life, as a kubelet does.
type pod struct {
	*corev1.Pod
	node       *Node
	dir        string
	host       Host
	inits      []*container
	containers []*container
	// terminate asks the pod to stop, and closes terminating.
	terminate   func()
	terminating chan struct{}
	// tokens holds the ServiceAccount token of each projected volume, by its name.
	tokens sync.Map
}

func newPod(n *Node, object *corev1.Pod) *pod {
	p := &pod{Pod: object, node: n, dir: filepath.Join(n.dir, string(object.UID)), terminating: make(chan struct{})}
	p.terminate = sync.OnceFunc(func() { close(p.terminating) })
	for _, spec := range object.Spec.InitContainers {
		p.inits = append(p.inits, newContainer(p, spec, true))
	}
	for _, spec := range object.Spec.Containers {
		p.containers = append(p.containers, newContainer(p, spec, false))
	}
	return p
}

// run returns once the pod is deleted, or ctx has ended.
func (p *pod) run(ctx context.Context) {
	wanted, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.terminating:
			cancel()
		case <-ctx.Done():
		}
	}()

	if p.Spec.NodeName == "" {
		retry(wanted, p.bind)
	}
	if !p.connect() {
		return
	}
	var reporting sync.WaitGroup
	reporting.Go(func() {
		wait.UntilWithContext(wanted, func(ctx context.Context) { _ = p.report(ctx) }, syncInterval)
	})
	if retry(wanted, p.writeVolumes) {
		p.startContainers(ctx, wanted)
		// A kubelet passes a change of a Secret on to the pods that run.
		wait.UntilWithContext(wanted, func(ctx context.Context) { _ = p.writeVolumes(ctx) }, 5*time.Second)
	}
	reporting.Wait()

	// Sidecars stop last.
	for _, each := range slices.Concat(p.containers, p.inits) {
		each.stop()
	}
	if p.node.Worker == nil {
		p.node.check(p.host.remove())
	}
	retry(ctx, p.finishDeletion)
}

// retry reports whether an attempt has succeeded before ctx ended.
func retry(ctx context.Context, attempt func(context.Context) error) bool {
	return wait.PollUntilContextCancel(ctx, syncInterval, true, func(ctx context.Context) (bool, error) {
		return attempt(ctx) == nil, nil
	}) == nil
}

func (p *pod) bind(ctx context.Context) error {
	binding := &corev1.Binding{Target: corev1.ObjectReference{Name: nodeName}}
	binding.Name = p.Name
	binding.UID = p.UID
	err := p.node.cluster.SubResource("binding").Create(ctx, p.DeepCopy(), binding)
	if apierrors.IsConflict(err) {
		return nil // A scheduler was quicker.
	}
	return err
}

func (p *pod) connect() bool {
	if p.node.Worker != nil {
		p.host = *p.node.Worker
		return true
	}
	var err error
	p.host, err = newPodHost()
	return p.node.check(err)
}

// startContainers starts each init container once the one before has finished, and then all others.
func (p *pod) startContainers(ctx, wanted context.Context) {
	for _, each := range p.inits {
		each.start(ctx)
		if each.RestartPolicy != nil {
			continue
		}
		select {
		case <-each.done:
		case <-wanted.Done():
			return
		}
	}
	for _, each := range p.containers {
		each.start(ctx)
	}
}

func (p *pod) crash() error {
	err := IP(p.host.Network, "link set eth0 down")
	for _, each := range slices.Concat(p.containers, p.inits) {
		each.kill()
	}
	return err
}

func statusesOf(containers []*container) []corev1.ContainerStatus {
	var statuses []corev1.ContainerStatus
	for _, each := range containers {
		statuses = append(statuses, each.currentStatus())
	}
	return statuses
}

func (p *pod) phase() corev1.PodPhase {
	first := p.containers[0].currentStatus()
	switch {
	case first.State.Terminated != nil && p.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		return corev1.PodSucceeded
	case first.State.Waiting != nil && first.RestartCount == 0:
		return corev1.PodPending
	}
	return corev1.PodRunning
}

// report writes the pod's status if that has changed.
func (p *pod) report(ctx context.Context) error {
	var stored corev1.Pod
	if err := p.node.cache.Get(ctx, client.ObjectKeyFromObject(p.Pod), &stored); err != nil || stored.UID != p.UID {
		return client.IgnoreNotFound(err)
	}

	status := stored.Status.DeepCopy()
	status.Phase = p.phase()
	status.PodIP = p.host.IP
	status.PodIPs = []corev1.PodIP{{IP: p.host.IP}}
	status.InitContainerStatuses = statusesOf(p.inits)
	status.ContainerStatuses = statusesOf(p.containers)
	ready := !slices.ContainsFunc(status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return !s.Ready })
	if ready != IsReady(&stored) {
		condition := corev1.PodCondition{Type: corev1.PodReady, Status: "False", LastTransitionTime: metav1.Now()}
		if ready {
			condition.Status = corev1.ConditionTrue
		}
		status.Conditions = []corev1.PodCondition{condition}
	}

	if equality.Semantic.DeepEqual(*status, stored.Status) {
		return nil
	}
	stored.Status = *status
	return client.IgnoreNotFound(p.node.cluster.Status().Update(ctx, &stored))
}

// IsReady reports whether a pod has the condition Ready.
func IsReady(object *corev1.Pod) bool {
	return slices.ContainsFunc(object.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

func (p *pod) finishDeletion(ctx context.Context) error {
	err := p.node.cluster.Delete(ctx, p.DeepCopy(), client.GracePeriodSeconds(0), client.Preconditions{UID: &p.UID})
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
