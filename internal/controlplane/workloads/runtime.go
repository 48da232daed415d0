// Package workloads runs control planes as workloads of a management cluster, each in a namespace of its own.
package workloads

import (
	"context"
	"errors"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// Label is set on every object that belongs to a control plane. Its value is the control plane's id.
const Label = "slipway.dev/control-plane"

// Kinds returns the kinds for which the manager's cache needs only the objects that have Label.
func Kinds() []client.Object {
	return []client.Object{
		&appsv1.Deployment{},
		&appsv1.StatefulSet{},
		&batchv1.CronJob{},
		&batchv1.Job{},
		&corev1.Service{},
		&corev1.Pod{},
		&policyv1.PodDisruptionBudget{},
	}
}

// Options configure the runtime.
type Options struct {
	// Registry replaces registry.k8s.io.
	Registry string
	// PullSecret names a Secret in the manager's namespace, with which the control planes' pods pull their images.
	PullSecret string
	// CloudControllerImage replaces the default image of the cloud controller manager.
	CloudControllerImage string
	// ManagerImage is the manager's own image, which saves and restores snapshots. ManagerPullSecrets name the Secrets
	// in the manager's namespace with which it is pulled.
	ManagerImage       string
	ManagerPullSecrets []string
}

// Runtime runs control planes as Deployments and StatefulSets.
type Runtime struct {
	Options
	controlplane.Signal
	hubID string
	hub   client.Client
	// live reads past the cache.
	live client.Reader
	// generations holds the generation of each workload as Slipway last applied it, by UID.
	// A different generation means that somebody edited the workload.
	generations sync.Map
	// bootstrapped holds the last bootstrapResult of each control plane, by id.
	bootstrapped sync.Map
}

var _ controlplane.Runtime = (*Runtime)(nil)

// Setup returns the runtime for mgr's cluster.
func Setup(ctx context.Context, mgr ctrl.Manager, hubID string, options Options) (*Runtime, error) {
	r := &Runtime{Options: options, hubID: hubID, hub: mgr.GetClient(), live: mgr.GetAPIReader()}

	var errs []error
	for _, kind := range append(Kinds(), &corev1.Namespace{}, &corev1.Secret{}) {
		errs = append(errs, r.watch(ctx, mgr, kind))
	}
	return r, errors.Join(errs...)
}

// watch signals a change whenever an object of that kind that belongs to a control plane changes.
func (r *Runtime) watch(ctx context.Context, mgr ctrl.Manager, kind client.Object) error {
	informer, err := mgr.GetCache().GetInformer(ctx, kind)
	if err != nil {
		return err
	}

	changed := func(item any) {
		object, ok := item.(client.Object)
		if !ok || object.GetLabels()[Label] != "" || r.isPullSecret(object) {
			r.Notify()
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		UpdateFunc: func(_, item any) { changed(item) },
		DeleteFunc: changed,
	})
	return err
}

// Ensure implements controlplane.Runtime.
func (r *Runtime) Ensure(ctx context.Context, spec controlplane.Spec) (controlplane.State, error) {
	s := &controlPlaneSync{Runtime: r, spec: spec, build: r.newBuilder(spec)}
	state, err := s.run(ctx)
	if problem, ok := errors.AsType[*notServingError](err); ok {
		return controlplane.State{Problem: problem.message, Failed: problem.terminal}, nil
	}
	return state, err
}
