package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

type approveCommand struct {
	approval approvalFlags
	yes      bool
	noWait   bool
}

func newApprove(target *hubFlags) *cobra.Command {
	a := &approveCommand{}
	cmd := &cobra.Command{
		Use:   "approve [NAME]",
		Short: "Approve pending deletions, commits and rollout stages",
		Long: `Lists what waits for approval on a cluster, for an add-on, in a GitSync, or everywhere, and asks you to
confirm it. Then it waits until that is done, or until the next approval or maintenance window.
An approval covers exactly what was listed, once. To cancel a deletion, undo the change that caused it.`,
		Example: `  slipway approve
  slipway approve ingress              # an add-on, on every cluster
  slipway approve prod --add-on ingress --yes`,
	}
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask for confirmation")
	cmd.Flags().BoolVar(&a.noWait, "no-wait", false, "return once the approval has been given")
	a.approval.add(cmd, &a.yes)
	subjects := &subjectFlags{target: target, optional: true}
	subjects.add(cmd, a.run)
	return cmd
}

func (a *approveCommand) run(
	ctx context.Context, cmd *cobra.Command, s *session, display *progress.Display, subject apply.Subject,
) error {
	hub, err := s.actions(display)
	if err != nil {
		return err
	}
	pending, err := hub.Pending(ctx, subject)
	if err != nil {
		return err
	}
	if pending.Count() == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing waits for an approval.")
		return nil
	}
	if err := a.ask(cmd, display, pending); err != nil {
		return err
	}
	if err := pending.Send(ctx, hub); err != nil {
		return err
	}

	if !a.noWait {
		err := s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
			now, err := s.overview(ctx)
			return pending.Steps(now), err
		})
		s.printLeftovers(ctx, display)
		if errors.As(err, &longWaitError{}) {
			display.Say("%s", err)
		} else if err != nil {
			return err
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Approved %s.\n", pending.Summary())
	return nil
}

func (a *approveCommand) ask(cmd *cobra.Command, display *progress.Display, pending action.Approvals) error {
	if pending.OnlyDeletions() {
		return a.approval.ask(cmd, display, pending.Deletions)
	}

	display.Clear()
	display.Say("With your approval:\n  %s", strings.Join(pending.Describe(), "\n  "))
	id := pending.ID()
	switch {
	case a.approval.plan == id, a.yes:
		return nil
	case a.approval.plan != "":
		return fmt.Errorf("what waits is no longer %s, so nothing was changed; to approve the above, pass --approve %s",
			a.approval.plan, id)
	case !isTerminal(cmd.InOrStdin()):
		return fmt.Errorf("there is no terminal to ask on, so nothing was changed; pass --approve %s (or --yes)", id)
	}
	answer, err := prompt(cmd)
	if err != nil {
		return err
	}
	return requireYes(answer)
}
