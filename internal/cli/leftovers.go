package cli

import (
	"context"
	"slices"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// printLeftovers prints what deletions have left in place since the last call, or since the session began. It reads
// events, so it may miss some.
func (s *session) printLeftovers(ctx context.Context, display *progress.Display) {
	// A hub that has failed takes minutes to return an error.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()

	var lines []string
	for _, reason := range []string{lifecycle.EventKept, lifecycle.EventLeftBehind} {
		var events eventsv1.EventList
		_ = s.client.List(ctx, &events, client.MatchingFields{"reason": reason})
		for _, event := range events.Items {
			if event.EventTime.After(s.leftoversSince) {
				lines = append(lines, status.Printable(event.Regarding.Name+": "+event.Note))
			}
		}
	}
	s.leftoversSince = time.Now()

	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		display.Say("%s", line)
	}
}
