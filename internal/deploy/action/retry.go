package action

import (
	"cmp"
	"context"
	"slices"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

// Retry is what has failed of a subject.
type Retry struct {
	// Rollouts names the add-ons whose rollouts start again.
	Rollouts []string
	// Objects are reconciled again.
	Objects []manifest.Ref
}

// FindFailed returns what a retry of a subject would try again.
func FindFailed(all status.Overview, subject apply.Subject) Retry {
	ofSubject := Filter(all, subject)
	retry := Retry{Objects: ofSubject.NeedingReconcile(nil, false)}
	slices.SortFunc(retry.Objects, func(a, b manifest.Ref) int { return cmp.Compare(a.String(), b.String()) })
	for _, fleet := range all.Fleets {
		for _, rollout := range fleet.Rollouts {
			nameMatches := subject.AddOn == "" || subject.AddOn == rollout.AddOn
			if rollout.Phase.Failed() && nameMatches && len(ofSubject.WithAddOn(rollout.AddOn).Clusters) > 0 {
				retry.Rollouts = append(retry.Rollouts, rollout.AddOn)
			}
		}
	}
	return retry
}

// Send requests the retry.
func (r Retry) Send(ctx context.Context, hub apply.Hub) error {
	if err := hub.RetryRollouts(ctx, r.Rollouts); err != nil {
		return err
	}
	return hub.RequestReconcile(ctx, r.Objects)
}
