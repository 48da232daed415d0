// Package cli is the slipway command line: its commands, flags, prompts and waiting. Each command has a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/backup"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/version"
)

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
)

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// interruptedError says what Ctrl-C has left undone, for a command whose work does not go on in the hub.
type interruptedError struct{ error }

// errReported makes a command fail without a message, because its output has given the cause already.
var errReported = errors.New("not ready")

// Main runs a command, and returns its exit status.
func Main(args []string) int {
	// Whatever the client libraries would log also comes back as an error.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process, whatever it is doing.
	context.AfterFunc(ctx, stop)

	// The servers that are linked into this binary have registered global flags, which every command would inherit.
	pflag.CommandLine = pflag.NewFlagSet("slipway", pflag.ContinueOnError)
	root := newRoot()
	// Cobra's own errors have no type, so any error before this hook has passed counts as a usage error.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(args)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err != nil && !started:
		err = usagef("%w\nSee `%s --help`", err, cmd.CommandPath())
	case err != nil && ctx.Err() != nil && !errors.As(err, &interruptedError{}):
		err = errors.New("interrupted; whatever the hub has begun goes on, and `slipway status` shows it")
	}
	printError(root.ErrOrStderr(), err)
	return exitStatus(cmd.Name(), err)
}

func printError(out io.Writer, err error) {
	if err == nil || errors.Is(err, errReported) {
		return
	}
	problems, ok := errors.AsType[document.Problems](err)
	if !ok {
		fmt.Fprintln(out, "slipway:", err)
		return
	}
	for _, problem := range problems {
		fmt.Fprintln(out, status.Printable(problem.String()))
	}
	fmt.Fprintf(out, "slipway: %s in the input; nothing was changed\n", lifecycle.Count(len(problems), "problem"))
}

func exitStatus(command string, err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errReported):
		return exitFailed
	case isBadInput(err):
		return exitBadInput
	case command == diffCommandName:
		return exitBadInput // As with diff(1), 1 means that there are differences, and 2 any failure.
	}
	return exitFailed
}

func isBadInput(err error) bool {
	return errors.As(err, new(document.Problems)) ||
		errors.As(err, new(usageError)) ||
		errors.As(err, new(*home.UnusableError)) ||
		errors.As(err, new(*backup.InputError))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "slipway",
		Short: "Take one file to a fleet of Kubernetes clusters with their add-ons",
		Long: `Slipway takes one file to a fleet of Kubernetes clusters with their add-ons, keeps it that way,
and takes it down without leaving anything behind.

The hub is the API server and the controllers that manage the fleet. By default it is embedded: it runs on
this machine, and keeps its data in a folder, its home. With --kubeconfig or --context, the hub is a
management cluster that runs slipway-manager. A spoke is a cluster that the hub installs add-ons on.

Exit status: 0 done, 1 not ready or failed, 2 bad input or usage.`,
		Example: `  slipway init existing
  slipway up -f fleet.yaml
  slipway status
  slipway kubeconfig dev > dev.kubeconfig
  slipway down`,
		Version:       version.Slipway(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	target := &hubFlags{}
	target.add(root)
	root.AddCommand(
		newApprove(target),
		newBackup(target),
		newDelete(target),
		newDiff(target),
		newDiscover(target),
		newDoctor(target),
		newDown(target),
		newHistory(target),
		newImport(target),
		newInit(),
		newKubeconfig(target),
		newLogs(target),
		newPause(target),
		newRestore(target),
		newResume(target),
		newRetry(target),
		newRollback(target),
		newSim(target),
		newStatus(target),
		newStop(target),
		newTemplate(target),
		newUI(target),
		newUp(target),
		newValidate(target),
		newVersion(),
	)

	// Without a RunE, Cobra answers a misspelt shell with the help text and exit status 0.
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	completion.Example = "  source <(slipway completion bash)"
	return root
}
