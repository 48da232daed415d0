package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

func newRetry(target *hubFlags) *cobra.Command {
	r := &retryCommand{}
	cmd := &cobra.Command{
		Use:   "retry [NAME]",
		Short: "Retry a failed add-on or cluster",
		Long: `Restarts a failed rollout from its first stage, and has the controllers retry anything else that has
failed. Then it waits until the add-on or the cluster is ready.`,
		Example: "  slipway retry ingress   # an add-on\n  slipway retry canary    # all that has failed on a cluster",
	}
	cmd.Flags().BoolVar(&r.noWait, "no-wait", false, "return once the retry has been requested")
	subjects := &subjectFlags{target: target}
	subjects.add(cmd, r.run)
	return cmd
}

func (r *retryCommand) run(
	ctx context.Context, cmd *cobra.Command, s *session, display *progress.Display, subject apply.Subject,
) error {
	latest, err := s.overview(ctx)
	if err != nil {
		return err
	}
	if err := s.applier().RetryRollouts(ctx, failedRollouts(latest, subject)); err != nil {
		return err
	}
	failed := filterBySubject(latest, subject).NeedingReconcile(nil, false)
	if err := s.applier().RequestReconcile(ctx, failed); err != nil {
		return err
	}
	if r.noWait {
		return nil
	}

	err = s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		now, err := s.overview(ctx)
		if err != nil {
			return nil, err
		}
		latest = filterBySubject(now, subject)
		return latest.Steps(), nil
	})
	fmt.Fprint(cmd.OutOrStdout(), latest.Table())
	return err
}

// failedRollouts names the add-ons of a subject whose rollouts have failed.
func failedRollouts(all status.Overview, subject apply.Subject) []string {
	var addOns []string
	ofSubject := filterBySubject(all, subject)
	for _, fleet := range all.Fleets {
		for _, rollout := range fleet.Rollouts {
			nameMatches := subject.AddOn == "" || subject.AddOn == rollout.AddOn
			if rollout.Phase.Failed() && nameMatches && len(ofSubject.WithAddOn(rollout.AddOn).Clusters) > 0 {
				addOns = append(addOns, rollout.AddOn)
			}
		}
	}
	return addOns
}

type retryCommand struct{ noWait bool }
