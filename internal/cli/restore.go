package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/backup"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/kube/version"
)

type restoreCommand struct {
	target         *hubFlags
	passphraseFile string
	identities     []string
	yes            bool
}

func newRestore(target *hubFlags) *cobra.Command {
	r := &restoreCommand{target: target}
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore an embedded hub from a backup",
		Long: `Verifies the whole file, shows what it holds, and asks you to confirm. Then it restores the hub into the
home folder, which has to be new or empty. The hub stays stopped until you run up.`,
		Example: `  slipway restore hub.age --passphrase-file passphrase.txt
  slipway restore hub.age --identity key.txt --home /srv/slipway --yes`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := r.run(cmd, args[0])
			if err != nil && cmd.Context().Err() != nil {
				return interruptedError{errors.New("interrupted; nothing was restored")}
			}
			return err
		},
	}
	cmd.Flags().StringVar(&r.passphraseFile, "passphrase-file", "", "file with the passphrase on its only line")
	cmd.Flags().StringArrayVar(&r.identities, "identity", nil, "file with age private keys; may be repeated")
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask for confirmation")
	cmd.MarkFlagsMutuallyExclusive("passphrase-file", "identity")
	return cmd
}

func (r *restoreCommand) run(cmd *cobra.Command, path string) error {
	if err := checkBackupUsage(cmd, r.target, path, "identity"); err != nil {
		return err
	}
	identities, err := backup.Identities(r.passphraseFile, r.identities)
	if err != nil {
		return err
	}
	dir, err := home.Locate(r.target.homeDir)
	if err != nil {
		return err
	}
	if err := home.CheckRestorable(dir); err != nil {
		return err
	}

	file, err := backup.Open(path, identities)
	if err != nil {
		return err
	}
	defer file.Close()
	plan, err := file.Plan(cmd.Context(), version.Kubernetes())
	if err != nil {
		return err
	}

	printRestorePlan(cmd.ErrOrStderr(), plan, dir)
	if err := r.ask(cmd); err != nil {
		return err
	}
	if err := file.Restore(cmd.Context(), plan, dir); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Restored the hub %s in %s. Start it with:\n  %s up\n",
		plan.Home.HubID, dir, r.target.commandLine())
	return nil
}

func printRestorePlan(out io.Writer, plan backup.Plan, dir string) {
	kind := "hub"
	if plan.Home.Simulated {
		kind = "simulated hub"
	}
	fmt.Fprintf(out, "This restores the %s %s, as it was at %s, in %s:\n", kind, plan.Home.HubID,
		plan.Created.Format(time.RFC3339), dir)
	for _, controlPlane := range plan.ControlPlanes {
		line := status.Printable(controlPlane.Name())
		if controlPlane.HasData {
			line += ", with its data"
		} else {
			line += ", which had no data"
		}
		if controlPlane.NewPort != 0 {
			line += fmt.Sprintf("; port %d is in use, so it moves to %d, and its kubeconfig has to be exported again",
				controlPlane.Record.Port, controlPlane.NewPort)
		}
		fmt.Fprintln(out, "  "+line)
	}
	if plan.Home.Simulated {
		fmt.Fprintln(out, "  the state of the simulated clouds")
		return
	}
	fmt.Fprintln(out, "Once started, it returns its other clusters and cloud resources to the state in the backup.")
	fmt.Fprintln(out,
		"The hub that was backed up must not run again: two hubs with one id would undo each other's work.")
}

// ask takes an answer only from a terminal.
func (r *restoreCommand) ask(cmd *cobra.Command) error {
	if r.yes {
		return nil
	}
	if !isTerminal(cmd.InOrStdin()) {
		return errors.New("there is no terminal to ask on, so nothing was changed; pass --yes")
	}
	answer, err := prompt(cmd)
	if err != nil {
		return err
	}
	return requireYes(answer)
}
