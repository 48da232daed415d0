package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator"
)

const diffCommandName = "diff"

type diffCommand struct {
	target  *hubFlags
	files   fileFlags
	set     applySetFlag
	options diff.Options
	output  string
	timeout time.Duration
}

func newDiff(target *hubFlags) *cobra.Command {
	d := &diffCommand{target: target}
	cmd := &cobra.Command{
		Use:   diffCommandName + " -f FILE|DIR|-",
		Short: "Show what up would change, on the hub and on every cluster",
		Long: `Sends the change to the hub and to each cluster as a server-side dry run, and writes nothing.
Secret values are masked. Deletions that need approval come first, with the plan ID for up --approve.

Exit status: 0 no differences, 1 differences, 2 any failure, including one that up would run into.`,
		Example: `  slipway diff -f fleet.yaml
  slipway diff -f clusters/ --prune -o json | jq .destructive`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.files.add(cmd)
	d.set.add(cmd)
	addTimeout(cmd, &d.timeout)
	cmd.Flags().BoolVar(&d.options.Prune, "prune", false, "show what up --prune would do")
	cmd.Flags().BoolVar(&d.options.Policy.Orphan, "orphan", false, "show what up --orphan would do")
	cmd.Flags().StringVarP(&d.output, "output", "o", "", "output format: json")
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

func (d *diffCommand) run(cmd *cobra.Command) error {
	if d.output != "" && d.output != "json" {
		return usagef("--output must be json")
	}
	input, err := d.files.input(cmd, d.target)
	if err != nil {
		return err
	}
	set, err := manifest.Read(input)
	if err != nil {
		return err
	}

	ctx, cancel := withTimeout(cmd.Context(), d.timeout)
	defer cancel()
	if err := d.connect(ctx, input, set); err != nil {
		return err
	}
	report, err := diff.Make(ctx, set, d.options)
	if err != nil {
		return explainTimeout(ctx, err)
	}

	d.print(cmd.OutOrStdout(), report)
	switch {
	case len(report.Problems) > 0:
		return fmt.Errorf("the diff has %s: %s",
			lifecycle.Count(len(report.Problems), "problem"), status.Printable(report.Problems[0].String()))
	case report.Differs:
		return errReported
	}
	return nil
}

func (d *diffCommand) print(out io.Writer, report diff.Report) {
	if d.output == "json" {
		encoded, _ := json.MarshalIndent(report, "", "  ")
		fmt.Fprintln(out, string(encoded))
		return
	}
	fmt.Fprint(out, report.Text(progress.IsTerminal(out)))
}

// connect points the options at the hub. It neither creates nor starts one, because a hub that starts acts on its
// clusters. With no hub, the files are compared with an empty one.
func (d *diffCommand) connect(ctx context.Context, input manifest.Input, files manifest.Set) error {
	s, err := d.target.connect(ctx)
	if errors.Is(err, home.ErrNoHub) {
		d.options.Hub = apply.Hub{Gates: input.Gates}
		d.options.Embedded = true
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.fillDiffOptions(&d.options); err != nil {
		return err
	}
	d.options.Hub, err = d.set.hubFor(ctx, s, files)
	return err
}

// fillDiffOptions sets the options of a diff that describe the session's hub.
func (s *session) fillDiffOptions(options *diff.Options) error {
	options.Hub = s.applier()
	options.HubID = s.hub.ID
	options.HubAccess = s.config
	options.Embedded = s.home != nil
	if !s.hub.Simulated {
		return nil
	}
	supervisor, err := hub.Connect(*s.home)
	if err != nil {
		return err
	}
	options.Reroute = simulator.NewClient(supervisor.Simulator()).Reroute
	return nil
}
