package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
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

const (
	diffCommandName = "diff"
	noKlusterlet    = "Klusterlet delivery needs a management cluster, which agents can reach; " +
		"with the embedded hub, use Direct delivery"
)

type diffCommand struct {
	target  *hubFlags
	files   fileFlags
	set     applySetFlag
	options diff.Options
	gitSync string
	output  string
	summary bool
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
  slipway diff -f fleet.yaml --summary
  slipway diff -f fleet.yaml -o markdown > comment.md
  slipway diff -f clusters/ --prune -o json | jq .destructive`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.files.add(cmd)
	d.set.add(cmd)
	addTimeout(cmd, &d.timeout)
	cmd.Flags().BoolVar(&d.options.Prune, "prune", false, "show what up --prune would do")
	cmd.Flags().BoolVar(&d.options.Policy.Orphan, "orphan", false, "show what up --orphan would do")
	cmd.Flags().StringVarP(&d.output, "output", "o", "", "output format: json, or markdown for a pull request")
	cmd.Flags().BoolVar(&d.summary, "summary", false, "sum the changes up by add-on, without the fields of each object")
	completeWith(cmd, "output", "json", "markdown")
	cmd.Flags().StringVar(&d.gitSync, "git-sync", "",
		"show what the GitSync with this `[NAMESPACE/]NAME` would do with the files, if they were committed")
	cmd.MarkFlagsMutuallyExclusive("git-sync", "apply-set")
	cmd.MarkFlagsMutuallyExclusive("git-sync", "orphan")
	cmd.MarkFlagsMutuallyExclusive("git-sync", "namespace")
	cmd.MarkFlagsMutuallyExclusive("git-sync", "envsubst")
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

func (d *diffCommand) run(cmd *cobra.Command) error {
	if !slices.Contains([]string{"", "json", "markdown"}, d.output) {
		return usagef("--output must be json or markdown")
	}
	if d.summary && d.output == "json" {
		return usagef("--summary does not go with --output json")
	}
	input, err := d.files.input(cmd, d.target)
	if err != nil {
		return err
	}
	if d.gitSync != "" {
		input.Namespace = d.gitSyncKey().Namespace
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
	switch {
	case d.output == "json":
		encoded, _ := json.MarshalIndent(report, "", "  ")
		fmt.Fprintln(out, string(encoded))
	case d.output == "markdown":
		fmt.Fprint(out, report.Markdown(!d.summary))
	case d.summary:
		fmt.Fprint(out, report.Summary(progress.IsTerminal(out)))
	default:
		fmt.Fprint(out, report.Text(progress.IsTerminal(out)))
	}
}

// connect points the options at the hub. It neither creates nor starts one, because a hub that starts acts on its
// clusters. With no hub, the files are compared with an empty one.
func (d *diffCommand) connect(ctx context.Context, input manifest.Input, files manifest.Set) error {
	s, err := d.target.connect(ctx)
	if errors.Is(err, home.ErrNoHub) && d.gitSync == "" {
		d.options.Hub = apply.Hub{Gates: input.Gates}
		d.options.NoKlusterlet = noKlusterlet
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.fillDiffOptions(&d.options); err != nil {
		return err
	}
	if d.gitSync == "" {
		d.options.Hub, err = d.set.hubFor(ctx, s, files)
		return err
	}

	var sync gitopsv1.GitSync
	err = s.client.Get(ctx, d.gitSyncKey(), &sync)
	d.options.Hub = d.options.Hub.For(&sync)
	d.options.Prune = true
	return err
}

func (d *diffCommand) gitSyncKey() client.ObjectKey {
	namespace, name, qualified := strings.Cut(d.gitSync, "/")
	if !qualified {
		return client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: d.gitSync}
	}
	return client.ObjectKey{Namespace: namespace, Name: name}
}

// fillDiffOptions sets the options of a diff that describe the session's hub.
func (s *session) fillDiffOptions(options *diff.Options) error {
	options.Hub = s.applier()
	options.HubID = s.hub.ID
	options.HubAccess = s.config
	options.NoLoopback = s.home == nil
	if s.home != nil {
		options.NoKlusterlet = noKlusterlet
	}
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
