package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
)

func newStop(target *hubFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		Short:   "Stop the hub and its hosted clusters, and keep their data",
		Example: "  slipway stop\n  slipway up     # brings them back",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runStop(cmd, target) },
	}
}

func runStop(cmd *cobra.Command, target *hubFlags) error {
	if err := target.embeddedOnly("stop", true); err != nil {
		return err
	}
	h, err := target.openHome()
	if errors.Is(err, home.ErrNoHub) {
		fmt.Fprintln(cmd.OutOrStdout(), "There is no hub, and nothing to stop.")
		return nil
	}
	if err != nil {
		return err
	}

	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	if err := stopHub(cmd.Context(), h, display, nil); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Stopped. `%s up` starts it again.\n", target.commandLine())
	return nil
}

// stopHub stops an embedded hub. afterStop, which may be nil, runs before any other command can start the hub again.
func stopHub(ctx context.Context, h home.Home, display *progress.Display, afterStop func() error) error {
	defer display.Clear()
	display.Show(status.Waiting("hub", "stopping"))
	return explainTimeout(ctx, hub.Stop(ctx, h, afterStop))
}
