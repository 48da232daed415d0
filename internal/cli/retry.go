package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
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
	if err := action.FindFailed(latest, subject).Send(ctx, s.applier()); err != nil {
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
		latest = action.Filter(now, subject)
		return latest.Steps(), nil
	})
	fmt.Fprint(cmd.OutOrStdout(), latest.Text(status.BySize))
	return err
}

type retryCommand struct{ noWait bool }
