package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/doctor"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
	"github.com/slipway-fleet/slipway/internal/simulator"
)

type doctorCommand struct {
	target *hubFlags
	files  fileFlags
	output string
}

func newDoctor(target *hubFlags) *cobra.Command {
	d := &doctorCommand{target: target}
	cmd := &cobra.Command{
		Use:   "doctor -f FILE|DIR|-",
		Short: "Check credentials, quotas and prerequisites before anything is billed",
		Long: `Asks the clouds and the management cluster whether they can give what the files ask for.
It changes nothing. Each problem comes with what to do about it. A check that cannot be made is a warning.
It needs no hub. If one is running, it also finds the Secrets there.

Exit status: 0 no check has failed, 1 a check has certainly failed, 2 bad input or usage.`,
		Example: "  slipway doctor -f fleet.yaml\n  slipway doctor -f rosa.yaml --feature-gates=ROSA=true -o json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.files.add(cmd)
	cmd.Flags().StringVarP(&d.output, "output", "o", "", "output format: json")
	_ = cmd.MarkFlagRequired("filename")
	return cmd
}

func (d *doctorCommand) run(cmd *cobra.Command) error {
	if d.output != "" && d.output != "json" {
		return usagef("--output must be json")
	}
	ctx := cmd.Context()
	input, err := d.files.input(cmd, d.target)
	if err != nil {
		return err
	}
	set, _, err := readAndValidate(ctx, input)
	if err != nil {
		return err
	}
	options, err := d.connect(ctx, set)
	if err != nil {
		return err
	}

	checks := runChecks(ctx, options, set, set.Refs())
	if ctx.Err() != nil {
		return interruptedError{errors.New("interrupted")}
	}
	d.print(cmd.OutOrStdout(), checks)
	if countChecks(checks, doctor.Failed) > 0 {
		return errReported
	}
	return nil
}

// connect neither creates nor starts a hub.
func (d *doctorCommand) connect(ctx context.Context, set manifest.Set) (doctor.Options, error) {
	s, err := d.target.connect(ctx)
	switch {
	case errors.Is(err, home.ErrNoHub):
		return doctor.Options{Cloud: access.RealEnvironment()}, nil
	case errors.Is(err, hub.ErrStopped):
		// A simulation never reaches a real cloud, and its own clouds have stopped with its hub.
		h, openErr := d.target.openHome()
		if openErr != nil || h.Simulated {
			return doctor.Options{}, err
		}
		return doctor.Options{Cloud: access.RealEnvironment(), SecretsMayFollow: true}, nil
	case err != nil:
		return doctor.Options{}, err
	}

	if s.hub.Simulated {
		if err := seedClouds(ctx, s, set); err != nil {
			return doctor.Options{}, err
		}
	}
	return s.doctorOptions(ctx)
}

// doctorOptions returns the options that describe the session's hub, and the clouds as it reaches them.
func (s *session) doctorOptions(ctx context.Context) (doctor.Options, error) {
	options := doctor.Options{Hub: s.client, Simulated: s.hub.Simulated, Cloud: access.RealEnvironment()}
	switch {
	case s.home == nil:
		discoverer, err := discovery.NewDiscoveryClientForConfig(s.config)
		if err != nil {
			return options, err
		}
		version, err := discoverer.ServerVersion()
		if err != nil {
			return options, err
		}
		options.ManagementVersion = version.GitVersion
		options.Cloud = access.WithoutCredentials(http.DefaultTransport)
	case s.hub.Simulated:
		supervisor, err := hub.Connect(*s.home)
		if err != nil {
			return options, err
		}
		options.Cloud, err = simulator.NewClient(supervisor.Simulator()).Environment(ctx)
		return options, err
	}
	return options, nil
}

// runChecks checks some of the objects of a set.
func runChecks(ctx context.Context, options doctor.Options, set manifest.Set, selected []manifest.Ref) []doctor.Check {
	for _, object := range set.Objects {
		options.Files = append(options.Files, object.Unstructured)
	}
	options.Selects = func(object *unstructured.Unstructured) bool {
		return slices.Contains(selected, manifest.RefTo(object.GetKind(), object))
	}
	return doctor.Run(ctx, options)
}

// checkClouds is doctor for what a plan creates. It shows the warnings, and fails if a check does.
func (u *upCommand) checkClouds(
	ctx context.Context, s *session, display *progress.Display, set manifest.Set, plan apply.Plan,
) error {
	if s.hub.Simulated {
		if err := seedClouds(ctx, s, set); err != nil {
			return err
		}
	}
	if u.skipChecks || len(plan.Created) == 0 {
		return nil
	}
	options, err := s.doctorOptions(ctx)
	if err != nil {
		return err
	}
	// The controllers wait for a Secret that comes later, and do meanwhile what needs none.
	options.SecretsMayFollow = true
	checks := runChecks(ctx, options, set, plan.Created)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}

	for _, check := range checks {
		if check.Result != doctor.Passed {
			line := fmt.Sprintf("%s: %s: %s: %s", resultWord(check), check.Object, check.Name, check.Message)
			display.Say("%s", status.Printable(line))
		}
	}
	if failed := countChecks(checks, doctor.Failed); failed > 0 {
		return fmt.Errorf("%s failed, so nothing was changed; --skip-checks goes ahead all the same",
			lifecycle.Count(failed, "check"))
	}
	return nil
}

func resultWord(check doctor.Check) string { return strings.ToLower(string(check.Result)) }

func countChecks(checks []doctor.Check, result doctor.Result) int {
	count := 0
	for _, check := range checks {
		if check.Result == result {
			count++
		}
	}
	return count
}

func (d *doctorCommand) print(out io.Writer, checks []doctor.Check) {
	if d.output == "json" {
		report := map[string][]doctor.Check{"checks": append([]doctor.Check{}, checks...)}
		encoded, _ := json.MarshalIndent(report, "", "  ")
		fmt.Fprintln(out, string(encoded))
		return
	}
	if len(checks) == 0 {
		fmt.Fprintln(out, "The files create nothing in a cloud or a management cluster, so there is nothing to check.")
		return
	}

	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for i, check := range checks {
		if i == 0 || checks[i-1].Object != check.Object {
			fmt.Fprintln(table, check.Object)
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", resultWord(check), check.Name, status.Printable(check.Message))
	}
	_ = table.Flush()
	fmt.Fprintf(out, "\n%d passed, %s, %d failed\n", countChecks(checks, doctor.Passed),
		lifecycle.Count(countChecks(checks, doctor.Warning), "warning"), countChecks(checks, doctor.Failed))
}
