package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func newValidate(target *hubFlags) *cobra.Command {
	var files fileFlags
	cmd := &cobra.Command{
		Use:   "validate -f FILE|DIR|-",
		Short: "Check files, with no hub and no network",
		Long: `Runs the checks that up runs first, and reports every problem at once.
It does not fetch URLs or OCI sources.`,
		Example: "  slipway validate -f fleet.yaml\n  generate-fleet | slipway validate -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			input, err := files.input(cmd, target)
			if err != nil {
				return err
			}
			set, warnings, err := readAndValidate(cmd.Context(), input)
			if err != nil {
				return err
			}
			printWarnings(cmd.ErrOrStderr(), warnings)
			fmt.Fprintf(cmd.OutOrStdout(), "No problems in %s.\n", lifecycle.Count(len(set.Objects), "object"))
			return nil
		},
	}
	files.add(cmd)
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

// readAndValidate reads files, and runs every check that needs no hub and no network.
func readAndValidate(ctx context.Context, input manifest.Input) (set manifest.Set, warnings []string, err error) {
	set, err = manifest.Read(input)
	if err != nil {
		return set, nil, err
	}
	warnings, err = diff.Validate(ctx, set, input)
	return set, warnings, err
}

func printWarnings(out io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(out, "warning: "+status.Printable(warning))
	}
}
