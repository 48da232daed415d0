package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/backup"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type backupCommand struct {
	target         *hubFlags
	passphraseFile string
	recipients     []string
	timeout        time.Duration
}

func newBackup(target *hubFlags) *cobra.Command {
	b := &backupCommand{target: target}
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the hub and its hosted clusters to an encrypted file",
		Long: `Writes the hub's ID, its objects and Secrets, and the data of its hosted clusters to a new file,
encrypted with age. It works on a running or a stopped hub, and leaves the hub as it was.`,
		Example: `  slipway backup hub.age --passphrase-file passphrase.txt
  slipway backup "hub-$(date +%F).age" --recipient "$(age-keygen -y key.txt)"`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return b.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&b.passphraseFile, "passphrase-file", "", "file with the passphrase on its only line")
	cmd.Flags().StringArrayVar(&b.recipients, "recipient", nil, "age public key to encrypt for; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("passphrase-file", "recipient")
	addTimeout(cmd, &b.timeout)
	return cmd
}

// checkBackupUsage checks the arguments that backup and restore have in common. keyFlag is the command's alternative
// to --passphrase-file.
func checkBackupUsage(cmd *cobra.Command, target *hubFlags, file, keyFlag string) error {
	switch {
	case target.isManagementCluster():
		return usagef("%s is for the embedded hub, and does not go with --kubeconfig or --context; "+
			"use the management cluster's own backup tool on slipway-system, your fleets' namespaces, "+
			"and each hosted cluster's namespace with its volumes", cmd.Name())
	case file == "-" || file == "":
		return usagef("%s needs the name of a file", cmd.Name())
	case !cmd.Flags().Changed("passphrase-file") && !cmd.Flags().Changed(keyFlag):
		return usagef("a backup is always encrypted; pass --passphrase-file or --%s", keyFlag)
	}
	return nil
}

func (b *backupCommand) run(cmd *cobra.Command, file string) error {
	if err := checkBackupUsage(cmd, b.target, file, "recipient"); err != nil {
		return err
	}
	recipients, err := backup.Recipients(b.passphraseFile, b.recipients)
	if err != nil {
		return err
	}
	h, err := b.target.openHome()
	if err != nil {
		return err
	}

	ctx, cancel := withTimeout(cmd.Context(), b.timeout)
	defer cancel()
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	hosted, err := backup.Create(ctx, h, file, recipients, func(activity string) {
		display.Show(status.Waiting("backup", activity))
	})
	display.Clear()
	if err != nil && cmd.Context().Err() != nil {
		return interruptedError{errors.New("interrupted; no backup was written")}
	}
	if err != nil {
		return explainTimeout(ctx, err)
	}

	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s, with the hub %s and %s.\n",
		file, h.HubID, lifecycle.Count(hosted, "hosted cluster"))
	return nil
}
