package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type deleteCommand struct {
	target  *hubFlags
	files   fileFlags
	flags   deletionFlags
	timeout time.Duration
}

func newDelete(target *hubFlags) *cobra.Command {
	d := &deleteCommand{target: target}
	cmd := &cobra.Command{
		Use:   "delete -f FILE|DIR|-",
		Short: "Delete the objects in the files, and everything that they created",
		Long: `Lists what will be deleted, and asks you to confirm. Then it deletes the objects in dependency order,
and waits until they are gone.`,
		Example: `  slipway delete -f fleet.yaml
  slipway delete -f fleet.yaml --orphan --yes   # stop managing the add-ons, and leave them running`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.files.add(cmd)
	d.flags.add(cmd)
	addTimeout(cmd, &d.timeout)
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

func (d *deleteCommand) run(cmd *cobra.Command) error {
	input, err := d.files.input(cmd, d.target)
	if err != nil {
		return err
	}
	set, err := manifest.ReadNames(input)
	if err != nil {
		return err
	}
	inFiles := func(context.Context, *session) ([]manifest.Ref, error) { return set.Refs(), nil }
	return deleteObjects(cmd, d.target, d.flags, d.timeout, inFiles)
}

// deleteObjects lists the objects that choose returns, with their dependents, and asks for confirmation. Then it
// deletes them and waits.
func deleteObjects(
	cmd *cobra.Command,
	target *hubFlags,
	flags deletionFlags,
	timeout time.Duration,
	choose func(context.Context, *session) ([]manifest.Ref, error),
) error {
	ctx, cancel := withTimeout(cmd.Context(), timeout)
	defer cancel()
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	s, err := target.start(ctx, target.openHome, hub.KeepEnvironment, display)
	if err != nil {
		return err
	}

	chosen, err := choose(ctx, s)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	removal, err := s.applier().PlanRemoval(ctx, chosen, flags.Policy)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	deletions := removal.Describe()
	if len(deletions) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "None of it is on the hub, so nothing was deleted. "+
			"If a hub in another home created it, first run `up` with these files and that hub's --hub-id.")
		return nil
	}

	if err := confirm(cmd, display, flags.yes, deletions); err != nil {
		return err
	}
	if err := s.remove(ctx, display, removal); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s.\n", lifecycle.Count(len(deletions), "object"))
	return nil
}

// remove runs a removal to its end, and then prints what it has left in place.
func (s *session) remove(ctx context.Context, display *progress.Display, removal *apply.Removal) error {
	defer s.printLeftovers(ctx, display)
	return s.await(ctx, display, removal.Advance)
}
