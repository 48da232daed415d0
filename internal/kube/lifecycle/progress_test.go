package lifecycle

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

func TestChildEventsAreDelayedOnlyWhileTheParentIsNotReady(t *testing.T) {
	for name, c := range map[string]struct {
		state State
		wait  time.Duration
	}{
		"ready":   {StateReady, 0},
		"waiting": {StateWaiting, 100 * time.Millisecond},
		"stalled": {StateStalled, 100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				parent := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "parent"}}
				loop := &Loop[*corev1.Service]{}
				limiter := workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]()
				woken := workqueue.NewTypedRateLimitingQueue(limiter)
				defer woken.ShutDown()
				loop.tracker.markOutcome(parent, Outcome{State: c.state})
				handler := loop.OnProgress(func(context.Context, client.Object) []ctrl.Request {
					return []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(parent)}}
				}, (&Batch{Min: 100 * time.Millisecond}).Delay)

				began := time.Now()
				handler.Update(t.Context(), event.UpdateEvent{ObjectNew: &corev1.Pod{}}, woken)
				request, _ := woken.Get()
				require.Equal(t, "parent", request.Name)
				require.Equal(t, c.wait, time.Since(began))
			})
		})
	}
}

func TestABatchGrowsWithItsClustersWithinBounds(t *testing.T) {
	batch := &Batch{Min: 20 * time.Millisecond, PerCluster: 4 * time.Millisecond}
	request := ctrl.Request{NamespacedName: client.ObjectKey{Name: "app"}}
	for clusters, want := range map[int]time.Duration{
		0:       20 * time.Millisecond,
		3:       20 * time.Millisecond,
		500:     2 * time.Second,
		100_000: 30 * time.Second,
	} {
		batch.SetClusters(request.NamespacedName, clusters)
		require.Equal(t, want, batch.Delay(t.Context(), request), clusters)
		require.Equal(t, batch.Min, batch.Delay(t.Context(), ctrl.Request{}), "another object")
	}
}
