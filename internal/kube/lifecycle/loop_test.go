package lifecycle_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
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
	seen *corev1.Service
}

func (l *lagging) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	service, _ := into.(*corev1.Service)
	l.seen.DeepCopyInto(service)
	return nil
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
	cache := &lagging{Client: cluster}
	catchUp := func() { cache.seen = manifest.As[corev1.Service](cluster.Object(t, name)) }
	mgr, err := ctrl.NewManager(cluster.Config, ctrl.Options{
		Metrics:   server.Options{BindAddress: "0"},
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return cache, nil },
	})
	require.NoError(t, err)

	var records []string
	meanwhile := func(context.Context, *corev1.Service) error { return nil }
	loop := &lifecycle.Loop[*corev1.Service]{
		Object:     &corev1.Service{},
		Conditions: func(service *corev1.Service) *[]metav1.Condition { return &service.Status.Conditions },
		Sync: func(ctx context.Context, service *corev1.Service) (lifecycle.Outcome, error) {
			records = append(records, service.Annotations[key])
			return lifecycle.Ready(""), meanwhile(ctx, service)
		},
	}
	loop.Builder(mgr, "test", 1)
	reconcile := func() ctrl.Result {
		request := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(cache.seen)}
		result, err := loop.Reconcile(t.Context(), request)
		require.NoError(t, err)
		return result
	}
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
