// Package inuse puts a finalizer on a Secret for as long as an object needs the Secret for its own cleanup. That
// matters when both are deleted together, as with their namespace.
package inuse

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// workers lets the finalizers keep ahead of the controllers that use the Secrets, when thousands come at once.
const workers = 16

// Controller maintains the in-use finalizer on the Secrets that objects of some kinds need.
type Controller[T client.Object] struct {
	Name      string
	Finalizer string
	// Objects holds an empty value of each kind.
	Objects []T
	// Secrets returns the Secrets that an object may need.
	Secrets func(T) []client.ObjectKey
	// User names an object that needs a Secret, or returns "".
	User func(context.Context, client.Reader, *corev1.Secret) (string, error)
}

// Setup adds the controller to mgr.
func (c Controller[T]) Setup(mgr ctrl.Manager) error {
	builder := ctrl.NewControllerManagedBy(mgr).Named(c.Name).For(&corev1.Secret{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers})
	for _, object := range c.Objects {
		builder.Watches(object, handler.EnqueueRequestsFromMapFunc(c.secretRequests))
	}
	return builder.Complete(&reconciler{
		finalizer: c.Finalizer,
		user:      c.User,
		client:    mgr.GetClient(),
		apiReader: mgr.GetAPIReader(),
		events:    mgr.GetEventRecorder("slipway"),
	})
}

func (c Controller[T]) secretRequests(_ context.Context, obj client.Object) []ctrl.Request {
	user, ok := obj.(T)
	if !ok {
		return nil
	}
	var requests []ctrl.Request
	for _, secret := range c.Secrets(user) {
		requests = append(requests, ctrl.Request{NamespacedName: secret})
	}
	return requests
}

type reconciler struct {
	finalizer string
	user      func(context.Context, client.Reader, *corev1.Secret) (string, error)
	client    client.Client
	apiReader client.Reader
	events    events.EventRecorder
}

// Reconcile implements reconcile.Reconciler.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	secret := &corev1.Secret{}
	if err := r.client.Get(ctx, request.NamespacedName, secret); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	user, err := r.findUser(ctx, secret)
	if err != nil {
		return ctrl.Result{}, err
	}

	hasFinalizer := controllerutil.ContainsFinalizer(secret, r.finalizer)
	if hasFinalizer == (user != "") && secret.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil // Patch would find that out by comparing every byte.
	}
	err = lifecycle.Patch(ctx, r.client, secret, func() {
		deletedInUse := setFinalizer(secret, r.finalizer, user != "")
		if deletedInUse {
			r.events.Eventf(secret, nil, corev1.EventTypeNormal, "InUse", "Delete",
				"It stays for as long as %s needs it", user)
		}
	})
	if apierrors.IsConflict(err) {
		return ctrl.Result{}, nil // The conflicting change triggers another reconcile.
	}
	return ctrl.Result{}, client.IgnoreNotFound(err)
}

// setFinalizer adds or removes the finalizer, and reports whether the Secret is being deleted while it is in use.
func setFinalizer(secret *corev1.Secret, finalizer string, inUse bool) bool {
	switch {
	case !inUse:
		controllerutil.RemoveFinalizer(secret, finalizer)
	case secret.DeletionTimestamp.IsZero():
		controllerutil.AddFinalizer(secret, finalizer)
	default:
		return true
	}
	return false
}

// findUser asks the API server before the finalizer is removed, because the cache may not show the user yet.
func (r *reconciler) findUser(ctx context.Context, secret *corev1.Secret) (string, error) {
	user, err := r.user(ctx, r.client, secret)
	if err != nil {
		return "", err
	}
	if user == "" && controllerutil.ContainsFinalizer(secret, r.finalizer) {
		return r.user(ctx, r.apiReader, secret)
	}
	return user, nil
}

// AddFinalizer adds the finalizer at once, before the caller creates something that needs the Secret: the deletion of
// a namespace could be faster than the controller. The caller must first record that it uses the Secret, or the
// controller removes the finalizer again.
func AddFinalizer(
	ctx context.Context, hub client.Client, apiReader client.Reader, key client.ObjectKey, finalizer string,
) error {
	secret := &corev1.Secret{}
	if err := apiReader.Get(ctx, key, secret); err != nil {
		return err
	}
	if err := checkCanKeep(secret, finalizer); err != nil {
		return err
	}
	return lifecycle.Patch(ctx, hub, secret, func() { controllerutil.AddFinalizer(secret, finalizer) })
}

// checkCanKeep stalls if it is too late for the finalizer: a terminating object takes no new one.
func checkCanKeep(secret *corev1.Secret, finalizer string) error {
	if secret.DeletionTimestamp != nil && !controllerutil.ContainsFinalizer(secret, finalizer) {
		return lifecycle.Stalled("NoCredentials",
			"Secret %s is being deleted, and nothing is created that could not be deleted without it", secret.Name)
	}
	return nil
}
