package access

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// CheckNoControlPlane waits or stalls while there is a control plane for which uses is true.
func CheckNoControlPlane(
	ctx context.Context, hub client.Reader, uses func(*rosav1.ROSAControlPlane) bool, options ...client.ListOption,
) error {
	var all rosav1.ROSAControlPlaneList
	if err := hub.List(ctx, &all, options...); err != nil {
		return err
	}
	var users []rules.User
	for i := range all.Items {
		if controlPlane := &all.Items[i]; uses(controlPlane) {
			name := "ROSAControlPlane " + client.ObjectKeyFromObject(controlPlane).String()
			users = append(users, rules.User{Name: name, Leaving: controlPlane.DeletionTimestamp != nil})
		}
	}
	return rules.CheckUnused(users)
}

// WatchInputs has a controller of roles or networks follow its credentials, and the control planes that its
// deletions wait for.
func WatchInputs(b *builder.Builder, hub client.Reader, kind client.ObjectList) *builder.Builder {
	enqueue := func(concerns func(object, changed client.Object) bool) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []ctrl.Request {
			list, _ := kind.DeepCopyObject().(client.ObjectList)
			if err := hub.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Could not find the objects that an event concerns")
			}
			var requests []ctrl.Request
			_ = meta.EachListItem(list, func(item runtime.Object) error {
				if object, ok := item.(client.Object); ok && concerns(object, changed) {
					requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(object)})
				}
				return nil
			})
			return requests
		})
	}

	all := enqueue(func(_, _ client.Object) bool { return true })
	readers := enqueue(func(object, secret client.Object) bool {
		// Any object may use a static AWS identity, whose Secret is in the manager's namespace.
		key := client.ObjectKeyFromObject(secret)
		return key.Namespace == Namespace || slices.Contains(Secrets(object), key)
	})
	terminating := enqueue(func(object, _ client.Object) bool { return object.GetDeletionTimestamp() != nil })
	leaves := predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectNew.GetDeletionTimestamp() != nil },
	}
	return b.
		Watches(&corev1.Secret{}, readers).
		Watches(&rosav1.ROSAControlPlane{}, terminating, builder.WithPredicates(leaves)).
		Watches(&infrav1.AWSClusterControllerIdentity{}, all).
		Watches(&infrav1.AWSClusterStaticIdentity{}, all).
		Watches(&infrav1.AWSClusterRoleIdentity{}, all)
}

// DescribeUnclaimed tells the user of OIDC configurations that nothing can claim.
func DescribeUnclaimed(ids []string) string {
	return "a request whose reply was lost may have left the OIDC configuration " + strings.Join(ids, ", ") +
		", which costs nothing; if it is not somebody's, delete it with `rosa delete oidc-config`"
}
