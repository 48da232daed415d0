package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/template"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type templateCommand struct {
	target  *hubFlags
	files   fileFlags
	scope   diff.Scope
	values  bool
	timeout time.Duration
}

func newTemplate(target *hubFlags) *cobra.Command {
	t := &templateCommand{target: target}
	cmd := &cobra.Command{
		Use:   "template -f FILE|DIR|-",
		Short: "Print the objects or the values that each cluster would get, with no hub",
		Long: `Renders each add-on for each cluster in the files, as for a new and empty cluster.
It fetches remote sources, and contacts no hub and no cluster, so the files have to include the Secrets and
ConfigMaps that values come from. Secret values are masked.`,
		Example: `  slipway template -f fleet.yaml
  slipway template -f fleet.yaml --cluster prod --add-on ingress --values`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return t.run(cmd) },
	}

	t.files.add(cmd)
	addTimeout(cmd, &t.timeout)
	flags := cmd.Flags()
	flags.StringVar(&t.scope.Cluster, "cluster", "", "`name` of the only cluster to print")
	flags.StringVar(&t.scope.AddOn, "add-on", "", "`name` of the only add-on to print")
	flags.BoolVar(&t.values, "values", false, "print each chart's merged values, with the file and line that set each")
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

func (t *templateCommand) run(cmd *cobra.Command) error {
	input, err := t.files.input(cmd, t.target)
	if err != nil {
		return err
	}
	set, err := manifest.Read(input)
	if err != nil {
		return err
	}

	ctx, cancel := withTimeout(cmd.Context(), t.timeout)
	defer cancel()
	state, err := diff.Desired(ctx, set, input, t.scope)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	if err := t.checkScope(state); err != nil {
		return err
	}
	printWarnings(cmd.ErrOrStderr(), state.Warnings)

	problems := slices.Concat(state.Problems, t.print(ctx, cmd.OutOrStdout(), set, state.AddOns))
	for _, problem := range problems {
		fmt.Fprintln(cmd.ErrOrStderr(), "problem: "+status.Printable(problem.String()))
	}
	switch {
	case len(problems) > 0:
		return fmt.Errorf("the output is incomplete, because of %s", lifecycle.Count(len(problems), "problem"))
	case len(state.AddOns) == 0 && t.scope.AddOn != "":
		return usagef("add-on %s is not enabled on %s", t.scope.AddOn, cmp.Or(t.scope.Cluster, "any cluster"))
	case len(state.AddOns) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "The files give no add-on to", cmp.Or(t.scope.Cluster, "any cluster")+".")
	}
	return nil
}

func (t *templateCommand) checkScope(state diff.DesiredState) error {
	if name := t.scope.Cluster; name != "" && !slices.Contains(state.KnownClusters, name) {
		return usagef("the files have no spoke %s%s", name, document.Suggest(name, state.KnownClusters))
	}
	if name := t.scope.AddOn; name != "" && !slices.Contains(state.KnownAddOns, name) {
		return usagef("the files define no add-on %s%s", name, document.Suggest(name, state.KnownAddOns))
	}
	return nil
}

// print goes on after an add-on that cannot be rendered, and returns the problems.
func (t *templateCommand) print(
	ctx context.Context, out io.Writer, set manifest.Set, addOns []diff.DesiredAddOn,
) []diff.Problem {
	var problems []diff.Problem
	for _, addOn := range addOns {
		var text string
		var err error
		if t.values {
			text, err = template.Values(addOn, set)
		} else {
			text, err = template.Objects(ctx, addOn)
		}

		if err != nil {
			message := revision.Masker(addOn.Content.Values).Replace(explainTimeout(ctx, err).Error())
			problems = append(problems,
				diff.Problem{Clusters: []string{addOn.Cluster}, AddOn: addOn.Name, Message: message})
		}
		fmt.Fprint(out, text)
	}
	return problems
}
