package bench

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	pageClusters = 1000
	pageAddOns   = 20
)

// BenchmarkPages times pages of `slipway ui`, while ten Spokes a second change. The benchmark writes the Spokes and
// their statuses to a real hub itself, and no controller touches them.
func BenchmarkPages(b *testing.B) {
	f := newFleet(b, 0, 0, 0)
	spokes := make([]*fleetv1.Spoke, pageClusters)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range spokes {
		spokes[i] = &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{
			Namespace:   "default",
			Name:        fmt.Sprintf("spoke-%03d", i),
			Annotations: map[string]string{"cluster.x-k8s.io/managed-by": "benchmark"},
		}}
		spokes[i].Spec.HubRef.Name = "fleet"
		spokes[i].Spec.HubRef.Namespace = "default"
		spokes[i].Spec.ClusterRef = &fleetv1.LocalReference{Name: spokes[i].Name}
		spokes[i].Spec.Labels = map[string]string{"ring": fmt.Sprint(i % 4)}
		group.Go(func() error {
			if err := f.hub.Create(b.Context(), spokes[i]); err != nil {
				return err
			}
			return f.reportAddOns(b.Context(), spokes[i], i%5 == 0, "1.0.0")
		})
	}
	require.NoError(b, group.Wait())

	began := time.Now()
	require.Contains(b, f.Expect(1, "status").Out, "20000 add-ons in all: 200 Stalled")
	b.ReportMetric(time.Since(began).Seconds(), "status-s")
	began = time.Now()
	visitor := f.UI().Visit()
	b.ReportMetric(time.Since(began).Seconds(), "first-page-s")

	// The first change shows once all watches have started.
	require.NoError(b, f.reportAddOns(b.Context(), spokes[1], false, "2.0.0"))
	testenv.Eventually(b, func(t testenv.T) { require.Contains(t, visitor.Page(t, "/"), "2.0.0") })

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	changes := 0
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		changes++
		_ = f.reportAddOns(ctx, spokes[changes%pageClusters], changes%5 == 0, "3.0.0")
	}, time.Second/10)

	for name, page := range map[string]struct{ path, text string }{
		"overview": {"/", "200 of 1000 clusters are not ready"},
		"grid":     {"/clusters?l=ring!%3D3&q=spoke&state=NotReady&page=2", "51 to 100 of 150 clusters"},
	} {
		var times []time.Duration
		for range 200 {
			began := time.Now()
			shown := visitor.Page(b, page.path)
			times = append(times, time.Since(began))
			require.Contains(b, shown, page.text, name)
		}
		b.ReportMetric(percentile(times, 50).Seconds()*1000, name+"-ms")
		b.ReportMetric(slices.Max(times).Seconds()*1000, name+"-max-ms")
	}
	require.Contains(b, visitor.Page(b, "/"), "3.0.0", "the page has followed the changes")
	b.ReportMetric(0, "ns/op")
}

func (f *fleet) reportAddOns(ctx context.Context, spoke *fleetv1.Spoke, fails bool, version string) error {
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Ready"}
	ready.ObservedGeneration = spoke.Generation
	ready.LastTransitionTime = metav1.Now()
	spoke.Status = fleetv1.SpokeStatus{Version: "v1.36.3"}
	spoke.Status.ObservedGeneration = spoke.Generation
	spoke.Status.Conditions = []metav1.Condition{ready}
	for i := range pageAddOns {
		name := fmt.Sprint("add-on-", i)
		spoke.Status.AddOns = append(spoke.Status.AddOns, fleetv1.SpokeAddOnStatus{
			Name: name, Version: version, Namespace: name, State: fleetv1.AddOnAvailable,
		})
	}

	if fails {
		failing := &spoke.Status.AddOns[0]
		failing.State = fleetv1.AddOnStalled
		failing.Message = "Deployment web on " + spoke.Name + " has exceeded its progress deadline"
		ready.Message = "add-on add-on-0: " + failing.Message
		stalled := ready
		stalled.Type = "Stalled"
		ready.Status = metav1.ConditionFalse
		spoke.Status.Conditions = []metav1.Condition{ready, stalled}
	}
	return f.hub.Status().Update(ctx, spoke)
}
