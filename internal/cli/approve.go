package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// approvalTimeout limits the wait for an approval's Spoke. After it, the deletion stays pending.
const approvalTimeout = time.Minute

// sendApprovals puts the approvals for deletions on their Spokes. It waits for the Spokes that the controllers have
// yet to create or delete.
func sendApprovals(ctx context.Context, s *session, display *progress.Display, deletions []diff.Deletion) error {
	unsent := diff.Approvals(deletions)
	if len(unsent) == 0 {
		return nil
	}
	began := time.Now()
	return s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		remaining, err := s.applier().Approve(ctx, unsent)
		if err != nil {
			return nil, err
		}
		unsent = remaining
		if len(unsent) == 0 || time.Since(began) > approvalTimeout {
			return nil, nil
		}
		return []status.Step{waiting(unsent[0].Spoke.Name, "waiting for its Spoke, to approve its deletions")}, nil
	})
}

type approveCommand struct {
	approval approvalFlags
	yes      bool
	noWait   bool
}

func newApprove(target *hubFlags) *cobra.Command {
	a := &approveCommand{}
	cmd := &cobra.Command{
		Use:   "approve [NAME]",
		Short: "Approve pending deletions",
		Long: `Lists the deletions that wait for approval on a cluster, for an add-on, or everywhere, and asks you to
confirm them. Then it waits until they are done.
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
	all, err := s.overview(ctx)
	if err != nil {
		return err
	}
	pending := diff.Pending(filterBySubject(all, subject).Clusters, subject.AddOn)
	if len(pending) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing waits for an approval.")
		return nil
	}
	if err := a.approval.ask(cmd, display, pending); err != nil {
		return err
	}
	if err := sendApprovals(ctx, s, display, pending); err != nil {
		return err
	}

	if !a.noWait {
		err := s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
			now, err := s.overview(ctx)
			return approvedSteps(now, pending), err
		})
		s.printLeftovers(ctx, display)
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Approved %s.\n", lifecycle.Count(len(pending), "deletion"))
	return nil
}

// approvedSteps returns a step for the add-on of each approved deletion. An add-on that is gone has none.
func approvedSteps(now status.Overview, approved []diff.Deletion) []status.Step {
	type clusterAddOn struct{ cluster, addOn string }
	ids := map[clusterAddOn]string{}
	for _, deletion := range approved {
		ids[clusterAddOn{deletion.Cluster, deletion.AddOn}] = deletion.ID
	}

	var steps []status.Step
	for _, cluster := range now.Clusters {
		for _, addOn := range cluster.AddOns {
			if id, ok := ids[clusterAddOn{cluster.Name, addOn.Name}]; ok {
				steps = append(steps, approvedStep(cluster, addOn, id))
			}
		}
	}
	return steps
}

func approvedStep(cluster status.Cluster, addOn fleetv1.SpokeAddOnStatus, approvedID string) status.Step {
	step := status.Step{
		Name:    addOn.Name + " on " + cluster.Label(),
		State:   lifecycle.State(addOn.State),
		Message: addOn.Message,
	}
	switch addOn.State {
	case fleetv1.AddOnAvailable, fleetv1.AddOnNoNodes:
		step.State = lifecycle.StateReady
	case fleetv1.AddOnRemoving:
		step.State = lifecycle.StateWaiting
	case fleetv1.AddOnPendingApproval:
		if addOn.PendingDeletion == nil || addOn.PendingDeletion.ID == approvedID {
			return waiting(step.Name, "approved") // The controller has not seen the approval yet.
		}
		step.State = lifecycle.StateStalled // Another deletion is pending now.
	}
	return step
}
