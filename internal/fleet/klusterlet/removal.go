package klusterlet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/foreign"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	defaultRemovalTimeout = 5 * time.Minute
	forcedRemovalTimeout  = 20 * time.Second
)

// RemovalOptions say how long to wait for a deletion, and what to do when it is stuck.
type RemovalOptions struct {
	// Timeout is how long a deletion may take before it counts as stuck.
	Timeout time.Duration
	// Forced removes the object's finalizers after the timeout.
	Forced bool
}

// RemovalOptionsOf returns the options for a terminating object. The first timeout that is set applies, in seconds.
func RemovalOptionsOf(leaving metav1.Object, timeouts ...int32) RemovalOptions {
	if objectmeta.Forced(leaving) {
		return RemovalOptions{Timeout: forcedRemovalTimeout, Forced: true}
	}
	timeout := time.Duration(cmp.Or(timeouts...)) * time.Second
	return RemovalOptions{Timeout: cmp.Or(timeout, defaultRemovalTimeout)}
}

// Delete deletes an object, and returns an error that names its finalizers while the deletion is under way.
// In that message, name stands for the object, and who for the controller that has to remove the finalizers.
func (o RemovalOptions) Delete(ctx context.Context, c client.Client, object client.Object, name, who string) error {
	since := object.GetDeletionTimestamp()
	if err := lifecycle.Delete(ctx, c, object); err != nil {
		return err
	}

	message := "waiting for " + name + " to be deleted"
	if finalizers := object.GetFinalizers(); len(finalizers) > 0 {
		message += fmt.Sprintf("; %s has to remove the finalizers %s", who, strings.Join(finalizers, ", "))
	}

	switch {
	case since == nil:
		return lifecycle.Waiting("Deleting", "%s", message).CheckAfter(pollInterval / 10)
	case time.Since(since.Time) < o.Timeout:
		return lifecycle.Waiting("Deleting", "%s", message).CheckAfter(pollInterval)
	case o.Forced:
		return client.IgnoreNotFound(lifecycle.Patch(ctx, c, object, func() { object.SetFinalizers(nil) }))
	}
	return lifecycle.Stalled("DeletionStuck",
		"%s, and has not in %s; see whether it runs, or give up on it with --force",
		message, o.Timeout).CheckAfter(5 * pollInterval)
}

// remove deletes, in reverse order, the objects that this hub owns, and returns nil once they are gone.
// A namespace that contains foreign objects stays.
func (in installer) remove(ctx context.Context, options RemovalOptions, objects ...client.Object) error {
	for _, object := range slices.Backward(objects) {
		live, err := in.getMetadata(ctx, object)
		if err != nil {
			return err
		}
		isNamespace := live.Kind == "Namespace"
		stays := !lifecycle.Exists(live) || in.isForeign(live)
		if !stays && isNamespace && live.DeletionTimestamp == nil {
			stays, err = in.mustKeep(ctx, live.Name)
		}
		if err != nil {
			return err
		}
		if stays {
			continue
		}

		if len(live.Finalizers) == 0 && !isNamespace {
			err = lifecycle.Delete(ctx, in, live)
		} else {
			err = options.Delete(ctx, in, live, describe(live), "its operator")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in installer) mustKeep(ctx context.Context, namespace string) (bool, error) {
	finder, err := foreign.NewFinder(in.config)
	if err != nil {
		return true, err
	}
	return foreign.OwnNamespace{Name: namespace, Finder: finder, Client: in, Reader: in}.MustStay(ctx)
}

// hasForeignObjects is also true if the namespace's content cannot be listed.
func (in installer) hasForeignObjects(ctx context.Context, namespace string) bool {
	finder, err := foreign.NewFinder(in.config)
	if err != nil {
		return true
	}
	found, err := finder.In(ctx, namespace)
	return found != "" || err != nil
}
