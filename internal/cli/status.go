package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

type statusCommand struct {
	target    *hubFlags
	namespace dnsLabel
	selector  string
	layout    status.Layout
	output    string
	problems  bool
	watch     bool
}

func newStatus(target *hubFlags) *cobra.Command {
	s := &statusCommand{target: target}
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show the clusters and their add-ons, and why anything is not ready",
		Long: `Shows the totals, each cause of a problem once, and then the clusters with their add-ons. More than 12
clusters are summed up by type and by add-on. It exits 0 only if everything that it covers is ready.`,
		Example: `  slipway status
  slipway status -l env=prod --problems
  slipway status --by add-on
  slipway status dev -w
  slipway status -o json | jq '.clusters[] | select(.state != "Ready")'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeClusters(target),
		RunE:              func(cmd *cobra.Command, args []string) error { return s.run(cmd, optionalArg(args)) },
	}
	cmd.Flags().VarP(&s.namespace, "namespace", "n", "show only this namespace")
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "",
		"show only the clusters with these labels, such as env=prod")
	cmd.Flags().StringVar((*string)(&s.layout), "by", "", "what the table has a row for: cluster or add-on")
	cmd.Flags().BoolVar(&s.problems, "problems", false, "show only what is not ready")
	cmd.Flags().StringVarP(&s.output, "output", "o", "", "output format: json or yaml")
	cmd.Flags().BoolVarP(&s.watch, "watch", "w", false, "show the status again whenever it changes, until Ctrl-C")
	completeWith(cmd, "output", "json", "yaml")
	completeWith(cmd, "by", string(status.ByCluster), string(status.ByAddOn))
	return cmd
}

func (s *statusCommand) run(cmd *cobra.Command, name string) error {
	selector, err := s.parseFlags(cmd)
	if err != nil {
		return err
	}
	// A home has a status even if its hub is stopped. The session, which only provides events, is then nil.
	events, err := s.target.connect(cmd.Context())
	if err != nil && !s.target.hasHome() {
		return err
	}

	var shown string
	var ready bool
	err = follow(cmd.Context(), events, func(ctx context.Context) (bool, error) {
		now, err := s.choose(readOverview(ctx, s.target), name, selector)
		if err != nil {
			return true, err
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

// choose keeps the clusters that the user has asked for. It fails if there are none, since those would count as ready.
func (s *statusCommand) choose(all status.Overview, name string, selector labels.Selector) (status.Overview, error) {
	chosen := all.Named(string(s.namespace), name)
	mustFind := len(all.Hub.Problems) == 0 && !s.watch
	if name != "" && len(chosen.Clusters) == 0 && mustFind {
		return chosen, fmt.Errorf("there is no cluster named %s", name)
	}
	if selector == nil {
		return chosen, nil
	}
	chosen = chosen.Selecting(selector)
	if len(chosen.Clusters) == 0 && mustFind {
		return chosen, fmt.Errorf("no cluster matches the selector %s", s.selector)
	}
	return chosen, nil
}

// parseFlags returns the selector, or nil if there is none.
func (s *statusCommand) parseFlags(cmd *cobra.Command) (labels.Selector, error) {
	if !slices.Contains([]string{"", "json", "yaml"}, s.output) {
		return nil, usagef("--output must be json or yaml")
	}
	if !slices.Contains([]status.Layout{status.BySize, status.ByCluster, status.ByAddOn}, s.layout) {
		return nil, usagef("--by must be cluster or add-on")
	}
	if !cmd.Flags().Changed("selector") {
		return nil, nil
	}
	selector, err := parseSelector(s.selector)
	if err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(selector)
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
	known := knownOf(target)
	known.Problems = []string{cause.Error()}
	return status.Unavailable(known)
}

// knownOf returns what is known about a hub without asking it.
func knownOf(target *hubFlags) status.Hub {
	if target.clusterSession != nil {
		return target.clusterSession.hub
	}
	if target.isManagementCluster() {
		return status.Hub{}
	}
	h, err := target.openHome()
	if err != nil {
		return status.Hub{}
	}
	return hubStatus(h)
}

// statusJSON is the output of `status -o json`. It may only ever gain fields.
type statusJSON struct {
	status.Overview
	Totals   status.Totals         `json:"totals"`
	Problems []status.Problem      `json:"problems"`
	AddOns   []status.AddOnSummary `json:"addOns,omitempty"`
}

func (s *statusCommand) format(now status.Overview) (string, error) {
	switch {
	case s.output == "" && s.problems:
		return now.ProblemsText(s.layout), nil
	case s.output == "":
		return now.Text(s.layout), nil
	}

	all := statusJSON{Overview: now, Totals: now.Totals(), Problems: now.Problems()}
	if s.problems {
		all.Overview = now.OnlyProblems()
	}
	if s.layout == status.ByAddOn {
		all.AddOns = all.ByAddOn()
	}
	if s.output == "yaml" {
		text, err := yaml.Marshal(all)
		return string(text), err
	}
	text, err := json.MarshalIndent(all, "", "  ")
	return string(text) + "\n", err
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
