package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func newPause(target *hubFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause [NAME]",
		Short: "Stop making changes to a cluster or an add-on",
		Long: `Until you run resume, Slipway applies, repairs and removes nothing for the cluster or the add-on, even if
up is given new files. The command returns once the controllers have stopped.`,
		Example: `  slipway pause prod                     # a cluster, with its add-ons
  slipway pause ingress                  # an add-on, on every cluster
  slipway pause prod --add-on ingress`,
	}
	subjects := &subjectFlags{target: target}
	subjects.add(cmd, pauseCommand{target: target, paused: true}.run)
	return cmd
}

func newResume(target *hubFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume [NAME]",
		Short:   "Resume a paused cluster or add-on",
		Long:    "Reverts the changes that were made by hand during the pause, and applies those made in the files.",
		Example: "  slipway resume prod\n  slipway resume prod --add-on ingress",
	}
	subjects := &subjectFlags{target: target}
	subjects.add(cmd, pauseCommand{target: target, paused: false}.run)
	return cmd
}

func (p pauseCommand) run(
	ctx context.Context, cmd *cobra.Command, s *session, display *progress.Display, subject apply.Subject,
) error {
	if subject.Cluster != nil && len(subject.Cluster.Pausable()) == 0 {
		return fmt.Errorf("there is nothing to pause or resume, since no controller manages %s", subject)
	}
	if err := s.applier().SetPaused(ctx, subject, p.paused); err != nil {
		return err
	}
	stillPaused, err := p.wait(ctx, s, display, subject)
	if err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	switch {
	case p.paused:
		fmt.Fprintf(out, "Paused %s.\n", subject)
	case len(stillPaused) > 0:
		fmt.Fprintf(out, "Resumed %s. Another pause still holds %s.\n", subject, lifecycle.FirstFew(stillPaused))
	default:
		fmt.Fprintf(out, "Resumed %s. Follow it with: %s status -w\n", subject, p.target.commandLine())
	}
	return nil
}

// wait waits until the controllers have acted on the pause or the resume. It returns the add-ons that are paused then.
func (p pauseCommand) wait(
	ctx context.Context, s *session, display *progress.Display, subject apply.Subject,
) ([]string, error) {
	var stillPaused []string
	err := s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		pending, paused, err := s.applier().PauseProgress(ctx, subject)
		if err != nil {
			return nil, err
		}
		stillPaused = paused
		now, err := s.overview(ctx)
		if err != nil {
			return nil, err
		}

		if subject.GitSync != nil {
			return p.gitSyncSteps(now, subject), nil
		}
		for _, cluster := range action.Filter(now, subject).Clusters {
			caughtUp := showsPause(cluster, subject.AddOn)
			if !p.paused {
				// While another pause still holds, the status will never show the resume.
				caughtUp = len(stillPaused) > 0 || showsResume(cluster, subject.AddOn)
			}
			if !caughtUp {
				pending = append(pending, cluster.Label())
			}
		}
		if len(pending) == 0 {
			return nil, nil
		}
		message := "waiting for the controllers of " + lifecycle.FirstFew(pending)
		return []status.Step{status.Waiting(subject.String(), message)}, nil
	})
	return stillPaused, err
}

// gitSyncSteps has a step until a GitSync's status shows the pause or the resume. Its objects are not paused with it.
func (p pauseCommand) gitSyncSteps(now status.Overview, subject apply.Subject) []status.Step {
	for _, sync := range now.GitSyncs {
		if sync.Ref() == subject.GitSync.Ref() && (sync.State == lifecycle.StatePaused) != p.paused {
			return []status.Step{status.Waiting(subject.String(), "waiting for its controller")}
		}
	}
	return nil
}

// showsPause reports whether a cluster's status shows the pause of the cluster or of one add-on, as far as it ever
// will. An add-on that the cluster does not have yet has nothing to pause.
func showsPause(cluster status.Cluster, addOn string) bool {
	if addOn == "" {
		return cluster.State == lifecycle.StatePaused || cluster.State == lifecycle.StateStalled
	}
	stillRunning := addOnHasState(cluster, addOn, fleetv1.AddOnAvailable, fleetv1.AddOnNoNodes)
	return cluster.State != lifecycle.StateReady || !stillRunning
}

// showsResume reports whether a cluster's status no longer shows the pause of the cluster or of one add-on.
func showsResume(cluster status.Cluster, addOn string) bool {
	if addOn == "" {
		return cluster.State != lifecycle.StatePaused
	}
	return !addOnHasState(cluster, addOn, fleetv1.AddOnPaused)
}

func addOnHasState(cluster status.Cluster, name string, states ...fleetv1.AddOnState) bool {
	return slices.ContainsFunc(cluster.AddOns, func(addOn fleetv1.SpokeAddOnStatus) bool {
		return addOn.Name == name && slices.Contains(states, addOn.State)
	})
}

// pauseCommand is both `pause` and `resume`.
type pauseCommand struct {
	target *hubFlags
	// paused is the state to reach.
	paused bool
}
