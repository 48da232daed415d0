package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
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
	wanted, err := r.parseFlags(cmd)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeout(cmd.Context(), r.timeout)
	defer cancel()
	s, err := r.target.connect(ctx)
	if err != nil {
		return err
	}

	record, hub, err := s.readHistory(ctx, name)
	if err != nil {
		return err
	}
	if r.cancel && len(record.Spec.Rollbacks) == 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Add-on %s is not rolled back.\n", name)
		return nil
	}
	if err := r.setRollbacks(ctx, s, record, hub, wanted); err != nil {
		return err
	}
	plan, err := r.plan(ctx, s, record, hub)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	fmt.Fprint(cmd.OutOrStdout(), plan.Text(progress.IsTerminal(cmd.OutOrStdout())))
	if r.dryRun {
		return nil
	}

	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	if err := r.approval.ask(cmd, display, plan.Deletions); err != nil {
		return err
	}
	return s.unlessHubFails(ctx, display, func(ctx context.Context) error {
		return r.carryOut(ctx, cmd, s, display, record, plan)
	})
}

// parseFlags returns the rollback that the flags ask for, without its definition and its author.
func (r *rollbackCommand) parseFlags(cmd *cobra.Command) (fleetv1.ManualRollback, error) {
	wanted := fleetv1.ManualRollback{Revision: r.to}
	if cmd.Flags().Changed("to") && r.to < 1 {
		return wanted, usagef("--to must be the number of a revision, which `slipway history` lists")
	}
	if !cmd.Flags().Changed("selector") {
		return wanted, nil
	}

	var err error
	wanted.ClusterSelector, err = parseSelector(r.selector)
	return wanted, err
}

// setRollbacks changes the spec of a history in memory.
func (r *rollbackCommand) setRollbacks(
	ctx context.Context, s *session, record *fleetv1.AddOnHistory, hub *fleetv1.Hub, wanted fleetv1.ManualRollback,
) error {
	if r.cancel {
		record.Spec.Rollbacks = nil
		return nil
	}
	entry, err := history.Target(record, wanted.Revision)
	if err != nil {
		return err
	}
	for _, template := range entry.Templates {
		err := s.client.Get(ctx, client.ObjectKey{Name: template}, &addonv1alpha1.AddOnTemplate{})
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("the content of revision %d is no longer on the hub; choose another with --to",
				entry.Number)
		}
		if err != nil {
			return err
		}
	}

	wanted.Revision = entry.Number
	wanted.From = history.DefinitionOf(hub, record.Name)
	wanted.By = s.userName(ctx)
	replaced := func(other fleetv1.ManualRollback) bool {
		same := metav1.FormatLabelSelector(other.ClusterSelector) == metav1.FormatLabelSelector(wanted.ClusterSelector)
		return same || wanted.ClusterSelector == nil
	}
	record.Spec.Rollbacks = append(slices.DeleteFunc(record.Spec.Rollbacks, replaced), wanted)
	return nil
}

// plan fails if the rollback would reach no cluster.
func (r *rollbackCommand) plan(
	ctx context.Context, s *session, record *fleetv1.AddOnHistory, hub *fleetv1.Hub,
) (diff.RollbackPlan, error) {
	var options diff.Options
	if err := s.fillDiffOptions(&options); err != nil {
		return diff.RollbackPlan{}, err
	}
	plan, err := diff.Rollback(ctx, client.ObjectKeyFromObject(hub), record, options)
	if err != nil || r.cancel {
		return plan, err
	}

	revision := record.Spec.Rollbacks[len(record.Spec.Rollbacks)-1].Revision
	maps.DeleteFunc(plan.Revisions, func(_ string, held int32) bool { return held != revision })
	if len(plan.Revisions) == 0 {
		return plan, fmt.Errorf("no cluster that has add-on %s can be rolled back with these flags, "+
			"so nothing was changed", record.Name)
	}
	return plan, nil
}

func (r *rollbackCommand) carryOut(
	ctx context.Context,
	cmd *cobra.Command,
	s *session,
	display *progress.Display,
	record *fleetv1.AddOnHistory,
	plan diff.RollbackPlan,
) error {
	// The patch has no resource version, since the status changes while a rollout runs.
	other := record.DeepCopy()
	other.Spec.Rollbacks = []fleetv1.ManualRollback{{}}
	if err := s.client.Patch(ctx, record, client.MergeFrom(other)); err != nil {
		return err
	}

	// A Spoke drops an approval while it has nothing to do, so each has to see the rollback first.
	for _, deletion := range plan.Deletions {
		seen := map[string]int32{deletion.Cluster: plan.Revisions[deletion.Cluster]}
		if err := s.awaitRevisions(ctx, display, record.Name, seen, nil); err != nil {
			return err
		}
	}
	if err := sendApprovals(ctx, s, display, plan.Deletions); err != nil {
		return err
	}
	if !r.noWait {
		progressOf := func(cluster status.Cluster, addOn fleetv1.SpokeAddOnStatus) status.Step {
			return approvedStep(cluster, addOn, idOn(plan.Deletions, cluster.Name))
		}
		if err := s.awaitRevisions(ctx, display, record.Name, plan.Revisions, progressOf); err != nil {
			return err
		}
	}

	if r.cancel {
		fmt.Fprintf(cmd.OutOrStdout(), "Add-on %s follows its definition again.\n", record.Name)
		return nil
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Add-on %s is held at revision %d on %s, until its definition changes.\n",
		record.Name, record.Spec.Rollbacks[len(record.Spec.Rollbacks)-1].Revision,
		lifecycle.FirstFew(slices.Sorted(maps.Keys(plan.Revisions))))
	return nil
}

func idOn(deletions []diff.Deletion, cluster string) string {
	for _, deletion := range deletions {
		if deletion.Cluster == cluster {
			return deletion.ID
		}
	}
	return ""
}

// awaitRevisions waits until clusters are held at their revisions, and then for the steps of progressOf, if given.
func (s *session) awaitRevisions(
	ctx context.Context,
	display *progress.Display,
	name string,
	revisions map[string]int32,
	progressOf func(status.Cluster, fleetv1.SpokeAddOnStatus) status.Step,
) error {
	return s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		now, err := s.overview(ctx)
		var steps []status.Step
		for _, cluster := range now.Clusters {
			revision, isWanted := revisions[cluster.Name]
			i := slices.IndexFunc(cluster.AddOns,
				func(addOn fleetv1.SpokeAddOnStatus) bool { return addOn.Name == name })
			switch {
			case !isWanted || i < 0:
			case cluster.State == lifecycle.StatePaused:
				steps = append(steps,
					status.Step{Name: cluster.Label(), State: cluster.State, Message: cluster.Message})
			case cluster.AddOns[i].RolledBackTo != revision:
				steps = append(steps, waiting(name+" on "+cluster.Label(), "waiting to be picked up"))
			case progressOf != nil:
				steps = append(steps, progressOf(cluster, cluster.AddOns[i]))
			}
		}
		return steps, err
	})
}
