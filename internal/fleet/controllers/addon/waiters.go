package addon

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// waiters are the add-ons whose last reconcile depended on their cluster's desired state.
// A change of their Spoke or of any Hub wakes them.
type waiters struct {
	mu sync.Mutex
	// pending has an entry for each waiter. The value is the deletion that waits for an approval, or nil.
	pending map[client.ObjectKey]*fleetv1.PendingDeletion
	// onChange is called with the cluster of an add-on that has a new pending deletion, or a new inventory.
	onChange func(cluster string)
}

func newWaiters() *waiters {
	return &waiters{
		pending:  map[client.ObjectKey]*fleetv1.PendingDeletion{},
		onChange: func(string) {},
	}
}

// add makes an add-on a waiter, and keeps any pending deletion that it has.
func (w *waiters) add(addOn *managedAddOn) {
	w.set(addOn, w.pendingDeletion(client.ObjectKeyFromObject(addOn)))
}

func (w *waiters) set(addOn *managedAddOn, pending *fleetv1.PendingDeletion) {
	key := client.ObjectKeyFromObject(addOn)
	w.mu.Lock()
	before := w.pending[key]
	w.pending[key] = pending
	w.mu.Unlock()

	if pending != nil && !equality.Semantic.DeepEqual(before, pending) {
		w.onChange(addOn.Namespace)
	}
}

func (w *waiters) remove(key client.ObjectKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pending, key)
}

func (w *waiters) pendingDeletion(key client.ObjectKey) *fleetv1.PendingDeletion {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pending[key].DeepCopy()
}

func (w *waiters) all(context.Context, client.Object) []ctrl.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	var requests []ctrl.Request
	for key := range w.pending {
		requests = append(requests, ctrl.Request{NamespacedName: key})
	}
	return requests
}

func (w *waiters) ofSpoke(ctx context.Context, spoke client.Object) []ctrl.Request {
	return slices.DeleteFunc(w.all(ctx, spoke), func(request ctrl.Request) bool {
		return request.Namespace != spoke.GetName()
	})
}

// OnChange sets the function that is called when a cluster has a new pending deletion, or has been handed an add-on.
// No event of a ManagedClusterAddOn need tell of either. Call it before the manager starts.
func (c *Controller) OnChange(changed func(cluster string)) {
	c.waiters.onChange = changed
}
