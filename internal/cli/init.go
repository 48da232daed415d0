package cli

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
)

//go:embed init/*.yaml
var initFiles embed.FS

var initKinds = []string{"rosa", "powervs", "hosted", "existing"}

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:   "init " + strings.Join(initKinds, "|") + " [FILE|-]",
		Short: "Write a small file to start from",
		Long: `Writes a commented file for one kind of cluster. The default FILE is fleet.yaml, and - prints it.
It never overwrites a file.

  rosa       managed OpenShift on AWS, with its roles and its network
  powervs    a network and machines on IBM Power Virtual Server
  hosted     a control plane that the hub runs, with workers on IBM Power Virtual Server
  existing   clusters that you have already`,
		Example:   "  slipway init existing\n  slipway init rosa clusters/shop.yaml",
		Args:      cobra.RangeArgs(1, 2),
		ValidArgs: initKinds,
		RunE:      runInit,
	}
}

func runInit(cmd *cobra.Command, args []string) error {
	kind := args[0]
	if !slices.Contains(initKinds, kind) {
		return usagef("there is no file for %q; choose one of %s", kind, strings.Join(initKinds, ", "))
	}
	content, err := initFiles.ReadFile("init/" + kind + ".yaml")
	if err != nil {
		return err
	}

	path := "fleet.yaml"
	if len(args) > 1 {
		path = args[1]
	}
	if path == "-" {
		_, err := cmd.OutOrStdout().Write(content)
		return err
	}
	if err := createFile(path, content); err != nil {
		return err
	}

	flags := "-f " + shellquote.Join(path)
	if kind == "rosa" {
		flags += " --feature-gates=ROSA=true"
	}
	fmt.Fprintf(cmd.OutOrStdout(), `Wrote %s. Its comments say what to change. To try it with no account:
  slipway up %s --simulate --home simulation
  slipway down --home simulation
`, path, flags)
	return nil
}

// createFile writes a new file that only the user can read, since it may come to hold a key.
func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return usagef("%s exists, and is never overwritten; give another name", path)
	}
	if err != nil {
		return usageError{err}
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
