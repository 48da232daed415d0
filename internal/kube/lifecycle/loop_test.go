package lifecycle_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// lagging writes to a server, and reads like a cache that is updated only when the test says so.
type lagging struct {
	client.Client
	seen map[client.ObjectKey]*corev1.Service
}

func (l *lagging) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if l.seen[key] == nil {
		return apierrors.NewNotFound(corev1.Resource("services"), key.Name)
	}
	service, _ := into.(*corev1.Service)
	l.seen[key].DeepCopyInto(service)
	return nil
}

func (l *lagging) see(service *corev1.Service) {
	l.seen[client.ObjectKeyFromObject(service)] = service.DeepCopy()
}

// laggingLoop returns the cache of a loop, and a function that has the loop reconcile a Service in namespace default.
func laggingLoop(
	t *testing.T, cluster *testenv.API, name string, sync, finalize func(context.Context, *corev1.Service) error,
) (*lagging, func() ctrl.Result) {
	t.Helper()
	cache := &lagging{Client: cluster, seen: map[client.ObjectKey]*corev1.Service{}}
	mgr, err := ctrl.NewManager(cluster.Config, ctrl.Options{
		Metrics:   server.Options{BindAddress: "0"},
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return cache, nil },
	})
	require.NoError(t, err)

	loop := &lifecycle.Loop[*corev1.Service]{
		Object:     &corev1.Service{},
		Conditions: func(service *corev1.Service) *[]metav1.Condition { return &service.Status.Conditions },
		Sync: func(ctx context.Context, service *corev1.Service) (lifecycle.Outcome, error) {
			return lifecycle.Ready(""), sync(ctx, service)
		},
		Finalize: finalize,
	}
	loop.Builder(mgr, "test", 1)
	return cache, func() ctrl.Result {
		request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: "default", Name: name}}
		result, err := loop.Reconcile(t.Context(), request)
		require.NoError(t, err)
		return result
	}
}

func TestALoopWaitsUntilItsCacheHasTheChildrenThatItWrote(t *testing.T) {
	cluster := testenv.SharedCluster(t, "first")
	create := func(name string) *corev1.Service {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
		service.Spec.ClusterIP = corev1.ClusterIPNone
		require.NoError(t, cluster.Create(t.Context(), service))
		return service
	}
	create("parent")
	earlier := create("earlier")
	later := create("later")
	written := []*corev1.Service{later, earlier}
	syncs := 0
	cache, reconcile := laggingLoop(t, cluster.API, "parent", func(ctx context.Context, _ *corev1.Service) error {
		syncs++
		for _, child := range written {
			lifecycle.TrackChild(ctx, child)
		}
		return nil
	}, nil)
	runs := func() bool {
		before := syncs
		cache.see(manifest.As[corev1.Service](cluster.Object(t, "Service default/parent")))
		result := reconcile()
		require.Equal(t, syncs == before, result.RequeueAfter > 0)
		return syncs > before
	}

	require.True(t, runs())
	cache.see(earlier)
	require.False(t, runs(), "the cache lacks a new child")

	cache.see(later)
	later.Labels = map[string]string{"updated": "true"}
	require.NoError(t, cluster.Update(t.Context(), later))
	require.True(t, runs())
	require.False(t, runs(), "the cache lacks an update")

	written = nil
	testenv.Eventually(t, func(t testenv.T) { require.True(t, runs(), "the wait has a limit") })
	require.True(t, runs())
}

func TestALoopNeverActsOnAnObjectThatLacksItsOwnRecord(t *testing.T) {
	const name = "Service default/subject"
	const key = "slipway.dev/record"
	cluster := testenv.SharedCluster(t, "first")
	cluster.Put(t, `
apiVersion: v1
kind: Service
metadata: {namespace: default, name: subject, annotations: {slipway.dev/record: unsent}}
spec: {clusterIP: None}`)

	var records []string
	meanwhile := func(context.Context, *corev1.Service) error { return nil }
	sync := func(ctx context.Context, service *corev1.Service) error {
		records = append(records, service.Annotations[key])
		return meanwhile(ctx, service)
	}
	cache, reconcile := laggingLoop(t, cluster.API, "subject", sync, nil)
	catchUp := func() { cache.see(manifest.As[corev1.Service](cluster.Object(t, name))) }
	catchUp()
	reconcile()

	// The status stays as it is, so the record is this reconcile's only write, and follows a manual edit.
	meanwhile = func(ctx context.Context, service *corev1.Service) error {
		cluster.Edit(t, name, `{"metadata":{"labels":{"by":"hand"}}}`)
		catchUp()
		return lifecycle.Record(ctx, cluster, service, key, "sent")
	}
	catchUp()
	reconcile()
	require.Positive(t, reconcile().RequeueAfter)
	catchUp()
	reconcile()
	require.Equal(t, []string{"unsent", "unsent", "sent"}, records)
}

func TestALoopFinalizesAnObjectOnceThoughItsCacheStillHasIt(t *testing.T) {
	const name = "Service default/deleted"
	cluster := testenv.SharedCluster(t, "first")
	finalized := 0
	finalize := func(context.Context, *corev1.Service) error {
		finalized++
		return nil
	}
	cache, reconcile := laggingLoop(t, cluster.API, "deleted", nil, finalize)

	// The second object has the name of the first, and the cache skips the time in between.
	for objects := 1; objects <= 2; objects++ {
		service := &corev1.Service{Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
		service.Namespace = "default"
		service.Name = "deleted"
		service.Finalizers = []string{lifecycle.Finalizer}
		require.NoError(t, cluster.Create(t.Context(), service))
		require.NoError(t, lifecycle.Delete(t.Context(), cluster, service))
		cache.see(manifest.As[corev1.Service](cluster.Object(t, name)))

		reconcile()
		require.Nil(t, cluster.Find(t, name))
		reconcile()
		require.Equal(t, objects, finalized)
	}
}
