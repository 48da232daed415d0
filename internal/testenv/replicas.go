package testenv

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/manager"
)

// shortLeases spare a test most of the wait for a replica that has died.
var shortLeases = shard.Timing{
	LeaseDuration: 5 * time.Second,
	RenewDeadline: 4 * time.Second,
	RetryPeriod:   time.Second / 2,
}

// StartReplicas runs several managers that share the spokes, in the place of the hub's one. As in a Deployment, one
// that ends is replaced. wrap is called for each new manager, with the function that ends it.
func (h *Hub) StartReplicas(t T, count int, wrap func(kill func()) TransportWrapper) {
	h.StopManager()
	h.Put(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+objectmeta.SystemNamespace+"}}")

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	h.stopManager = func() {
		cancel()
		running.Wait()
	}
	for range count {
		running.Go(func() {
			for ctx.Err() == nil {
				h.runReplica(ctx, wrap)
			}
		})
	}
	h.AwaitReplicas(t, count)
}

func (h *Hub) runReplica(ctx context.Context, wrap func(kill func()) TransportWrapper) {
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	config, options := h.managerOptions(features.Gates{Without: features.Hosted | features.PowerVS}, wrap(kill))
	options.Pod.Identity = "test_" + rand.Text()
	options.Pod.Timing = shortLeases

	replica, err := manager.New(ctx, config, options)
	if err == nil {
		err = replica.Start(ctx)
	}
	klog.InfoS("A replica has ended", "cause", err)
}

// AwaitReplicas waits until so many replicas of the manager have agreed on their shares, and have checked those.
func (a *API) AwaitReplicas(t T, count int) {
	Eventually(t, func(t T) {
		var leases coordinationv1.LeaseList
		require.NoError(t, a.List(context.Background(), &leases, client.HasLabels{managerinfo.ReplicaLabel}))
		require.Len(t, leases.Items, count)
		for _, lease := range leases.Items {
			require.Len(t, strings.Fields(lease.Annotations["slipway.dev/members"]), count)
			require.Equal(t, "true", lease.Annotations["slipway.dev/current"])
		}
	})
}
