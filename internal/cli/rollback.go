package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
)

type rollbackCommand struct {
	target   *hubFlags
	approval approvalFlags
	to       int32
	selector string
	timeout  time.Duration
	cancel   bool
	dryRun   bool
	noWait   bool
	yes      bool
}

func newRollback(target *hubFlags) *cobra.Command {
	r := &rollbackCommand{target: target}
	cmd := &cobra.Command{
		Use:   "rollback NAME",
		Short: "Return an add-on to an earlier revision",
		Long: `Shows what would change, returns each cluster to the content and values that it had at an earlier
revision, and waits until the add-on is ready. It needs no source, and waits for no stage and no window. It asks
before it deletes anything that holds data.

The clusters stay at that revision, whatever up or a GitSync applies, until the add-on's definition changes.`,
		Example: `  slipway rollback ingress                  # to the last revision that succeeded
  slipway rollback ingress --to 7 -l env=prod
  slipway rollback ingress --cancel         # follow the definition again`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.Int32Var(&r.to, "to", 0, "number of the `REVISION`, which history lists")
	flags.StringVarP(&r.selector, "selector", "l", "",
		"roll back only the clusters with these labels, such as env=prod")
	flags.BoolVar(&r.cancel, "cancel", false, "end the add-on's rollbacks")
	flags.BoolVar(&r.dryRun, "dry-run", false, "only show what would change")
	flags.BoolVar(&r.noWait, "no-wait", false, "return once the rollback has been requested")
	flags.BoolVarP(&r.yes, "yes", "y", false, "do not ask for confirmation")
	r.approval.add(cmd, &r.yes)
	addTimeout(cmd, &r.timeout)
	cmd.MarkFlagsMutuallyExclusive("cancel", "to")
	cmd.MarkFlagsMutuallyExclusive("cancel", "selector")
	return cmd
}

func (r *rollbackCommand) run(cmd *cobra.Command, name string) error {
	selector, err := r.parseFlags(cmd)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeout(cmd.Context(), r.timeout)
	defer cancel()
	s, err := r.target.connect(ctx)
	if err != nil {
		return err
	}
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	hub, err := s.actions(display)
	if err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	history, err := hub.History(ctx, name)
	if err != nil {
		return err
	}
	if r.cancel && len(history.Spec.Rollbacks) == 0 {
		fmt.Fprintf(out, "Add-on %s is not rolled back.\n", name)
		return nil
	}
	rollback, err := r.plan(ctx, hub, history, selector)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	fmt.Fprint(out, rollback.Text(progress.IsTerminal(out)))
	if r.dryRun {
		return nil
	}

	if err := r.approval.ask(cmd, display, rollback.Deletions); err != nil {
		return err
	}
	err = s.unlessHubFails(ctx, display, func(ctx context.Context) error { return r.carryOut(ctx, hub, rollback) })
	if err != nil {
		return err
	}
	fmt.Fprintln(out, rollback.Outcome())
	return nil
}

// parseFlags returns the selector, or nil if there is none.
func (r *rollbackCommand) parseFlags(cmd *cobra.Command) (*metav1.LabelSelector, error) {
	if cmd.Flags().Changed("to") && r.to < 1 {
		return nil, usagef("--to must be the number of a revision, which `slipway history` lists")
	}
	if !cmd.Flags().Changed("selector") {
		return nil, nil
	}
	return parseSelector(r.selector)
}

func (r *rollbackCommand) plan(
	ctx context.Context, hub action.Hub, history action.History, selector *metav1.LabelSelector,
) (action.Rollback, error) {
	if r.cancel {
		return hub.PlanCancel(ctx, history)
	}
	return hub.PlanRollback(ctx, history, r.to, selector)
}

func (r *rollbackCommand) carryOut(ctx context.Context, hub action.Hub, rollback action.Rollback) error {
	err := rollback.Send(ctx, hub)
	if err != nil || r.noWait {
		return err
	}
	return rollback.Await(ctx, hub)
}
