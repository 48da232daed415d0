// Package snapshot is the command that a control plane's pods run to save a snapshot of its etcd in a bucket, to verify
// one, and to restore one. The image of etcd can do none of this alone: it has no shell, and no client for S3.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// timeout ends a run that hangs, so that the kubelet starts it again.
const timeout = 30 * time.Minute

// refusedError is a failure that a retry cannot cure.
type refusedError struct{ error }

func refusedf(format string, args ...any) error { return refusedError{fmt.Errorf(format, args...)} }

// Main runs the command, and returns its exit status. The last line of a failure is its cause.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	command := newCommand()
	command.SetArgs(args)
	err := command.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.As(err, &refusedError{}) {
		return controlplane.ExitRefused
	}
	return 1
}

func newCommand() *cobra.Command {
	root := &cobra.Command{Use: controlplane.SnapshotCommand, SilenceUsage: true, SilenceErrors: true}
	bucketFile := root.PersistentFlags().String("bucket", "", "JSON file with the bucket's address and credentials")
	add := func(name string, run func(context.Context, *bucket) error) *cobra.Command {
		command := &cobra.Command{Use: name, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
			opened, err := openBucket(*bucketFile)
			if err != nil {
				return err
			}
			return run(command.Context(), opened)
		}}
		root.AddCommand(command)
		return command
	}

	s := &save{}
	flags := add("save", s.run).Flags()
	flags.StringSliceVar(&s.endpoints, "endpoints", nil, "URLs of etcd's members")
	flags.StringVar(&s.tls.TrustedCAFile, "cacert", "", "file with etcd's CA")
	flags.StringVar(&s.tls.CertFile, "cert", "", "file with a client certificate")
	flags.StringVar(&s.tls.KeyFile, "key", "", "file with that certificate's key")
	flags.StringVar(&s.name.Version, "kubernetes-version", "", "version that goes into the snapshot's name")
	flags.StringVar(&s.name.Series, "series", "", "series that goes into the snapshot's name")
	flags.IntVar(&s.keep, "keep", 1, "number of snapshots to keep in the series")
	flags.StringVar(&s.scratchDir, "scratch-dir", "", "folder for temporary files")
	flags.StringVar(&s.resultFile, "result", "", "file to write the snapshot's name to")

	v := &verify{}
	flags = add("verify", v.run).Flags()
	flags.StringVar(&v.snapshot, "snapshot", "", "name of the snapshot")
	flags.StringVar(&v.scratchDir, "scratch-dir", "", "folder for temporary files")

	r := &restore{}
	flags = add("restore", r.run).Flags()
	flags.StringVar(&r.snapshot, "snapshot", "", "name of the snapshot")
	flags.Int64Var(&r.revision, "revision", 0, "revision at which etcd continues, the same for all members")
	flags.StringVar(&r.member, "name", "", "name of this member")
	flags.StringVar(&r.initialCluster, "initial-cluster", "", "names and peer URLs of all members")
	flags.StringVar(&r.dataDir, "data-dir", "", "etcd's data folder")
	return root
}
