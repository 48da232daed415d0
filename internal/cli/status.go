package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

type statusCommand struct {
	target    *hubFlags
	namespace dnsLabel
	output    string
	watch     bool
}

func newStatus(target *hubFlags) *cobra.Command {
	s := &statusCommand{target: target}
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show the clusters and their add-ons, and why anything is not ready",
		Long:  "Shows every cluster, or one, with its add-ons. It exits 0 only if everything that it shows is ready.",
		Example: `  slipway status
  slipway status dev -w
  slipway status -o json | jq '.clusters[] | select(.state != "Ready")'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeClusters(target),
		RunE:              func(cmd *cobra.Command, args []string) error { return s.run(cmd, optionalArg(args)) },
	}
	cmd.Flags().VarP(&s.namespace, "namespace", "n", "show only this namespace")
	cmd.Flags().StringVarP(&s.output, "output", "o", "", "output format: json or yaml")
	cmd.Flags().BoolVarP(&s.watch, "watch", "w", false, "show the status again whenever it changes, until Ctrl-C")
	completeWith(cmd, "output", "json", "yaml")
	return cmd
}

func (s *statusCommand) run(cmd *cobra.Command, name string) error {
	if !slices.Contains([]string{"", "json", "yaml"}, s.output) {
		return usagef("--output must be json or yaml")
	}
	// A home has a status even if its hub is stopped. The session, which only provides events, is then nil.
	events, err := s.target.connect(cmd.Context())
	if err != nil && !s.target.hasHome() {
		return err
	}

	var shown string
	var ready bool
	err = follow(cmd.Context(), events, func(ctx context.Context) (bool, error) {
		now := readOverview(ctx, s.target).Named(string(s.namespace), name)
		if name != "" && len(now.Clusters) == 0 && len(now.Hub.Problems) == 0 && !s.watch {
			return true, fmt.Errorf("there is no cluster named %s", name)
		}
		ready = now.Ready
		text, err := s.format(now)
		if text != shown && cmd.Context().Err() == nil {
			fmt.Fprint(cmd.OutOrStdout(), s.separator(cmd, shown == "")+text)
		}
		shown = text
		return !s.watch, err
	})
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	if !ready {
		return errReported
	}
	return nil
}

// overviewWithOrphans counts orphaned hosted clusters among the hub's problems. Only `status` does so: a command that
// waits for the hub's problems to pass must not wait for these.
func overviewWithOrphans(ctx context.Context, s *session) (status.Overview, error) {
	now, err := s.overview(ctx)
	if err != nil {
		return now, err
	}
	problems, err := orphanProblems(ctx, s)
	now.Hub.Problems = append(now.Hub.Problems, problems...)
	now.Ready = now.Ready && len(problems) == 0
	return now, err
}

// readOverview never fails: if the hub cannot be read, the error becomes the hub's problem in the overview.
func readOverview(ctx context.Context, target *hubFlags) status.Overview {
	s, err := target.connect(ctx)
	if err != nil {
		return unavailable(target, err)
	}
	now, err := overviewWithOrphans(ctx, s)
	if err != nil {
		return unavailable(target, err)
	}
	return now
}

// unavailable returns the overview of a hub that cannot be read, with whatever is known about the hub.
func unavailable(target *hubFlags, cause error) status.Overview {
	var known status.Hub
	switch {
	case target.clusterSession != nil:
		known = target.clusterSession.hub
	case !target.isManagementCluster():
		if h, err := target.openHome(); err == nil {
			known = hubStatus(h)
		}
	}
	known.Problems = []string{cause.Error()}
	return status.Unavailable(known)
}

func (s *statusCommand) format(now status.Overview) (string, error) {
	switch s.output {
	case "json":
		text, err := json.MarshalIndent(now, "", "  ")
		return string(text) + "\n", err
	case "yaml":
		text, err := yaml.Marshal(now)
		return string(text), err
	}
	return now.Table(), nil
}

// separator returns what to print before each status, so that --watch shows one screen or a valid stream.
func (s *statusCommand) separator(cmd *cobra.Command, first bool) string {
	const clearScreen = "\x1b[H\x1b[J"
	switch {
	case s.watch && s.output == "" && progress.IsTerminal(cmd.OutOrStdout()):
		return clearScreen
	case first || s.output == "json":
		return ""
	case s.output == "yaml":
		return "---\n"
	}
	return "\n"
}
