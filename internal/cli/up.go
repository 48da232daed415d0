package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type upCommand struct {
	target     *hubFlags
	files      fileFlags
	deletion   deletionFlags
	set        applySetFlag
	approval   approvalFlags
	hubID      dnsLabel
	timeout    time.Duration
	noWait     bool
	prune      bool
	refresh    bool
	simulate   bool
	skipChecks bool
}

func newUp(target *hubFlags) *cobra.Command {
	u := &upCommand{target: target}
	cmd := &cobra.Command{
		Use:   "up [-f FILE|DIR|-]",
		Short: "Make the fleet match the files, and wait until it is ready",
		Long: `Validates the files, starts the hub if needed, applies the files, and waits until everything in them is
ready. Before it writes anything, it makes the checks of doctor for what it is about to create, lists the
deletions that need approval, and asks you to confirm them.
Without -f, it only starts the hub, with the objects that the hub had before.
Ctrl-C stops the waiting, but the hub carries on.`,
		Example: `  slipway up -f fleet.yaml
  slipway up -f clusters/ --prune --yes
  slipway up -f fleet.yaml --approve "$(slipway diff -f fleet.yaml -o json | jq -r .plan)"
  slipway up -f rosa.yaml --feature-gates=ROSA=true --simulate --home simulation
  REGION=eu-west-1 slipway up -f template.yaml --envsubst
  slipway up -f fleet.yaml --home "$(mktemp -d)" --hub-id prod-ci`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return u.run(cmd) },
	}
	u.files.add(cmd)
	u.deletion.add(cmd)
	u.set.add(cmd)
	u.approval.add(cmd, &u.deletion.yes)
	addTimeout(cmd, &u.timeout)
	addHubID(cmd, &u.hubID)

	flags := cmd.Flags()
	flags.BoolVar(&u.noWait, "no-wait", false, "return once the files are applied")
	flags.BoolVar(&u.prune, "prune", false,
		"delete the objects that an earlier up created for these files, and that are no longer in them")
	flags.BoolVar(&u.refresh, "refresh", false,
		"check the clouds, URLs, OCI tags and Git refs for changes now, instead of at their next interval")
	flags.BoolVar(&u.skipChecks, "skip-checks", false, "do not make the checks of doctor for what is to be created")
	flags.BoolVar(&u.simulate, "simulate", false,
		"create a hub that uses simulated clouds and clusters, and touches no real ones; needs a new --home")
	return cmd
}

func (u *upCommand) run(cmd *cobra.Command) error {
	input, err := u.files.input(cmd, u.target)
	if err != nil {
		return err
	}
	set, err := readManifests(cmd, input)
	if err != nil {
		return err
	}

	ctx, cancel := withTimeout(cmd.Context(), u.timeout)
	defer cancel()
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	createHome := func() (home.Home, error) {
		return u.target.createHome(home.Settings{HubID: string(u.hubID), Simulated: u.simulate, Gates: input.Gates})
	}
	s, err := u.target.start(ctx, createHome, hub.ReplaceEnvironment, display)
	if err != nil {
		return err
	}

	var changed []manifest.Ref
	err = s.unlessHubFails(ctx, display, func(ctx context.Context) (err error) {
		changed, err = u.apply(ctx, cmd, s, display, set)
		return err
	})
	if err != nil {
		return err
	}
	return u.waitAndReport(ctx, cmd, s, display, set, changed)
}

// readManifests reads and validates the files. Without -f it returns an empty set.
func readManifests(cmd *cobra.Command, input manifest.Input) (manifest.Set, error) {
	if len(input.Paths) > 0 {
		set, _, err := readAndValidate(cmd.Context(), input) // The status that up prints has the warnings.
		return set, err
	}
	for _, flag := range []string{"prune", "envsubst", "namespace", "force", "orphan", "approve"} {
		if cmd.Flags().Changed(flag) {
			return manifest.Set{}, usagef("--%s needs -f", flag)
		}
	}
	return manifest.Set{}, nil
}

// apply writes the files to the hub, and returns the objects that it has created or updated.
func (u *upCommand) apply(
	ctx context.Context, cmd *cobra.Command, s *session, display *progress.Display, set manifest.Set,
) ([]manifest.Ref, error) {
	if len(set.Objects) == 0 {
		return nil, nil
	}
	applier, err := u.set.hubFor(ctx, s, set)
	if err != nil {
		return nil, err
	}
	applier.Author.By = s.userName(ctx)
	display.Show(status.Waiting("hub", "planning "+lifecycle.Count(len(set.Objects), "object")))

	// Everything that the hub or the user can refuse comes before the first write.
	plan, err := planWrites(ctx, s, display, applier, set)
	if err != nil {
		return nil, err
	}
	pruning, err := u.planPruning(ctx, applier, display, set)
	if err != nil {
		return nil, err
	}
	prepared, err := u.prepare(ctx, s, applier, set, plan, pruning)
	if err != nil {
		return nil, err
	}
	if err := u.checkClouds(ctx, s, display, set, plan); err != nil {
		return nil, err
	}
	if len(prepared.Report.Billable) > 0 {
		display.Say("%s", prepared.Report.Billable.Sentence())
	}
	if err := u.approval.ask(cmd, display, prepared.Report.Deletions); err != nil {
		return nil, err
	}

	if s.hub.Simulated {
		if err := seedKubeconfigs(ctx, s, set); err != nil {
			return nil, err
		}
	}
	if err := prepared.Write(ctx); err != nil {
		return nil, err
	}
	changed := slices.Concat(plan.Created, plan.Updated)
	unchanged := len(set.Objects) - len(changed)
	display.Say("%d created, %d updated, %d unchanged", len(plan.Created), len(plan.Updated), unchanged)
	return changed, carryOutDeletions(ctx, s, display, prepared)
}

// planWrites plans the apply. If objects of the files are terminating, it waits until they are gone and plans again.
func planWrites(
	ctx context.Context, s *session, display *progress.Display, applier apply.Hub, set manifest.Set,
) (apply.Plan, error) {
	for {
		plan, err := applier.Plan(ctx, set)
		if err != nil || len(plan.Terminating) == 0 {
			return plan, err
		}
		err = s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
			return applier.TerminatingSteps(ctx, plan.Terminating)
		})
		if err != nil {
			return plan, err
		}
	}
}

// prepare works out what the files would delete on the clusters. It fails if the controllers would refuse the files.
func (u *upCommand) prepare(
	ctx context.Context, s *session, applier apply.Hub, set manifest.Set, plan apply.Plan, pruning *apply.Removal,
) (diff.Prepared, error) {
	// A plan ID comes from `diff`, which fetches every source that may have changed, so --approve has to as well.
	options := diff.Options{Policy: u.deletion.Policy, Refresh: u.refresh || u.approval.plan != ""}
	if err := s.fillDiffOptions(&options); err != nil {
		return diff.Prepared{}, err
	}
	options.Hub = applier
	return diff.Prepare(ctx, set, plan, pruning, options)
}

// carryOutDeletions sends the approvals to the controllers, and prunes the hub's objects.
func carryOutDeletions(ctx context.Context, s *session, display *progress.Display, prepared diff.Prepared) error {
	hub, err := s.actions(display)
	if err != nil {
		return err
	}
	beforePruning, afterPruning := prepared.SplitDeletions()
	if err := hub.ApproveDeletions(ctx, beforePruning); err != nil {
		return err
	}
	if prepared.Pruning == nil {
		return nil
	}
	if err := s.remove(ctx, display, prepared.Pruning); err != nil {
		return err
	}
	return hub.ApproveDeletions(ctx, afterPruning)
}

// planPruning returns the removal of the objects that are no longer in the files, or nil if there are none. Without
// --prune, it only lists those objects, and returns nil.
func (u *upCommand) planPruning(
	ctx context.Context, applier apply.Hub, display *progress.Display, set manifest.Set,
) (*apply.Removal, error) {
	candidates, err := applier.PruneCandidates(ctx, set)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	if !u.prune {
		display.Say("These are no longer in the files, and are kept; --prune deletes them:")
		for _, ref := range candidates {
			display.Say("  %s", ref)
		}
		return nil, nil
	}
	return applier.PlanRemoval(ctx, candidates, u.deletion.Policy)
}

// waitAndReport waits until the files are ready, and prints the status, even if the wait has failed.
func (u *upCommand) waitAndReport(
	ctx context.Context,
	cmd *cobra.Command,
	s *session,
	display *progress.Display,
	set manifest.Set,
	changed []manifest.Ref,
) error {
	out := cmd.OutOrStdout()
	latest, err := u.wait(ctx, s, display, set.Refs(), changed)
	if u.noWait && err == nil {
		fmt.Fprintf(out, "Applied. Follow it with: %s status -w\n", u.target.commandLine())
		return nil
	}

	s.printLeftovers(ctx, display)
	fmt.Fprint(out, latest.Text(status.BySize))
	if err != nil {
		return err
	}
	fmt.Fprint(out, nextSteps(u.target.commandLine(), latest))
	return nil
}

// wait waits for everything that depends on the files, or for the whole hub if there are none, and returns the last
// overview of that. First, even with --no-wait, it requests a reconcile of the objects whose status may be stale.
func (u *upCommand) wait(
	ctx context.Context, s *session, display *progress.Display, files, changed []manifest.Ref,
) (status.Overview, error) {
	// A GitSync is ready only at the repository's latest commit, so each is asked to look. A changed one does anyway.
	syncs := slices.DeleteFunc(slices.Clone(files), func(ref manifest.Ref) bool {
		return ref.Kind != manifest.KindGitSync || slices.Contains(changed, ref)
	})

	var latest status.Overview
	requested := false
	seeded := map[manifest.Ref]string{}
	err := s.await(ctx, display, func(ctx context.Context) ([]status.Step, error) {
		now, err := s.overview(ctx)
		if err != nil {
			return nil, err
		}
		latest = now
		if len(files) > 0 {
			latest = now.DependingOn(files)
		}

		hasSeeded, err := seedForGitSyncs(ctx, s, latest.GitSyncs, seeded)
		if err != nil {
			return nil, err
		}
		if !requested || hasSeeded {
			stale := append(latest.NeedingReconcile(manifest.SettingsAmong(changed), u.refresh), syncs...)
			if err := s.applier().RequestReconcile(ctx, stale); err != nil {
				return nil, err
			}
			requested = true
			if len(stale) > 0 && !u.noWait {
				// What is known so far comes first, so that a timeout at this point still names its cause.
				recheck := status.Waiting("hub", "checking again what has changed or failed")
				return append(retrying(latest.Steps()), recheck), nil
			}
		}
		if u.noWait {
			return nil, nil
		}
		return latest.Steps(), nil
	})
	return latest, err
}

// retrying returns the steps that the hub is retrying.
func retrying(steps []status.Step) []status.Step {
	return slices.DeleteFunc(steps, func(step status.Step) bool { return step.State != lifecycle.StateRetrying })
}

// nextSteps suggests commands to run once everything is ready. slipway is the start of each command line.
func nextSteps(slipway string, ready status.Overview) string {
	if len(ready.Clusters) == 0 {
		return fmt.Sprintf("\nThe hub is ready. Try:\n  %s up -f FILE\n", slipway)
	}
	i := slices.IndexFunc(ready.Clusters, func(cluster status.Cluster) bool { return !cluster.MachinesOnly })
	if i < 0 {
		return fmt.Sprintf(`
Ready. Try:
  %s kubeconfig > hub.kubeconfig
  kubectl --kubeconfig hub.kubeconfig get ibmpowervsmachines -A
`, slipway)
	}

	cluster := ready.Clusters[i]
	args := cluster.Name
	if cluster.Namespace != metav1.NamespaceDefault {
		args += " -n " + cluster.Namespace
	}
	return fmt.Sprintf(`
Ready. Try:
  %s kubeconfig %s > %s.kubeconfig
  kubectl --kubeconfig %[3]s.kubeconfig get namespaces
`, slipway, args, cluster.Name)
}
