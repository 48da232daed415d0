package cli

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/cli/ui"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
)

// orphanInterval is how often `ui` looks for orphaned clusters, which costs more than the rest of the hub's state.
const orphanInterval = 30 * time.Second

type uiCommand struct {
	target   *hubFlags
	port     uint16
	readOnly bool
	noOpen   bool
}

func newUI(target *hubFlags) *cobra.Command {
	u := &uiCommand{target: target}
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Show the fleet on a web page",
		Long: `Serves a page on this machine that shows the clusters, add-ons, rollouts and approvals, until Ctrl-C.
It acts with your own rights on the hub. The address that it prints works once, and is then replaced.`,
		Example: "  slipway ui\n  slipway ui --context management --read-only --port 8443 --no-open",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return u.run(cmd) },
	}
	cmd.Flags().Uint16Var(&u.port, "port", 0, "the `port` on 127.0.0.1 (default a free one)")
	cmd.Flags().BoolVar(&u.readOnly, "read-only", false, "refuse every action")
	cmd.Flags().BoolVar(&u.noOpen, "no-open", false, "do not open a browser")
	return cmd
}

func (u *uiCommand) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	if err := u.checkTarget(ctx); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(u.port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	bound, _ := listener.Addr().(*net.TCPAddr)
	access := ui.NewAccess(bound.Port)

	display := progress.Start(io.Discard)
	defer display.Close()
	pages := ui.NewServer(ctx, access, ui.Options{
		Connect:  func(ctx context.Context) (ui.Connection, error) { return u.connect(ctx, display) },
		Known:    func() status.Hub { return knownOf(u.target) },
		Command:  u.target.commandLine(),
		ReadOnly: u.readOnly,
	})
	server := &http.Server{Handler: pages.Handler(), ReadHeaderTimeout: readTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	printAddress(cmd, access)
	fmt.Fprintln(cmd.ErrOrStderr(), "Open that address in a browser. It works once. Ctrl-C stops the page.")
	if !u.noOpen {
		defer openBrowser(access)()
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// checkTarget fails for a hub that will never appear. One that is stopped, or that has not been created yet, may.
func (u *uiCommand) checkTarget(ctx context.Context) error {
	if u.target.isManagementCluster() {
		_, err := u.target.connect(ctx)
		return err
	}
	if _, err := u.target.openHome(); !errors.Is(err, home.ErrNoHub) {
		return err
	}
	return nil
}

func (u *uiCommand) connect(ctx context.Context, display *progress.Display) (ui.Connection, error) {
	s, err := u.target.connect(ctx)
	if err != nil {
		return ui.Connection{}, err
	}
	hub, err := s.actions(display)

	var orphans []string
	var looked time.Time
	state := func(ctx context.Context) (status.Hub, error) {
		now, err := s.hubState(ctx)
		if err == nil && time.Since(looked) > orphanInterval {
			looked = time.Now()
			orphans, err = orphanProblems(ctx, s)
		}
		now.Problems = append(now.Problems, orphans...)
		return now, err
	}
	return ui.Connection{Hub: hub, State: state}, err
}

// printAddress prints an address, and another one whenever that has been used.
func printAddress(cmd *cobra.Command, access *ui.Access) {
	fmt.Fprintln(cmd.OutOrStdout(), access.NewAddress(func() {
		fmt.Fprintln(cmd.ErrOrStderr(), "That address has been used. For another browser, use this one:")
		printAddress(cmd, access)
	}))
}

// openBrowser hands the browser a private file that leads to the page, because other users can read a command line.
// If any of it fails, the printed address still works. The returned function removes the file.
func openBrowser(access *ui.Access) (remove func()) {
	file, err := os.CreateTemp("", "slipway-ui-*.html")
	if err != nil {
		return func() {}
	}
	defer file.Close()
	remove = func() { _ = os.Remove(file.Name()) }
	address := html.EscapeString(access.NewAddress(remove))
	const redirect = `<!doctype html><meta http-equiv="refresh" content="0;url=%s"><a href="%[1]s">Slipway</a>`
	fmt.Fprintf(file, redirect, address)

	browser.Stdout = io.Discard
	browser.Stderr = io.Discard
	go func() { _ = browser.OpenFile(file.Name()) }()
	return remove
}
