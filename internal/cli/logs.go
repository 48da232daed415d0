package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
)

// The components that have logs. The first of each list is the default.
var (
	clusterComponents = []string{controlplane.APIServer, controlplane.ControllerManager, controlplane.Etcd}
	hubComponents     = append([]string{hub.ManagerServer, hub.SupervisorServer}, clusterComponents...)
)

type logsCommand struct {
	target    *hubFlags
	namespace dnsLabel
	component string
	tail      int
	follow    bool
}

func newLogs(target *hubFlags) *cobra.Command {
	l := &logsCommand{target: target}
	cmd := &cobra.Command{
		Use:   "logs [NAME]",
		Short: "Print the log of the hub's controllers, or of a hosted cluster's API server",
		Example: `  slipway logs -f
  slipway logs --component hub      # the supervisor, which says why a process was restarted
  slipway logs dev --component etcd --tail 20`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeClusters(target),
		RunE:              l.run,
	}
	addClusterNamespace(cmd, &l.namespace)
	cmd.Flags().StringVarP(&l.component, "component", "c", "", "one of "+strings.Join(hubComponents, ", "))
	cmd.Flags().IntVar(&l.tail, "tail", -1, "print only this many of the last lines")
	cmd.Flags().BoolVarP(&l.follow, "follow", "f", false, "print new lines as they come, until Ctrl-C")
	completeWith(cmd, "component", hubComponents...)
	return cmd
}

func (l *logsCommand) run(cmd *cobra.Command, args []string) error {
	if l.target.isManagementCluster() {
		if err := l.target.embeddedOnly("a NAME or --component", len(args) > 0 || l.component != ""); err != nil {
			return err
		}
		return l.printManagerLogs(cmd.Context(), cmd.OutOrStdout())
	}

	h, err := l.target.openHome()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return l.printLogFile(cmd, h.HubDir(), hubComponents)
	}
	dir, err := l.findControlPlaneDir(h, args[0])
	if err != nil {
		return err
	}
	return l.printLogFile(cmd, dir, clusterComponents)
}

// printLogFile prints the log of one of the components that run in dir.
func (l *logsCommand) printLogFile(cmd *cobra.Command, dir string, components []string) error {
	component := cmp.Or(l.component, components[0])
	choices := strings.Join(components, ", ")
	if !slices.Contains(components, component) {
		return usagef("--component must be one of %s", choices)
	}

	path := process.LogPath(dir, component)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has logged nothing; --component chooses among %s\n", component, choices)
	} else if err != nil {
		return err
	}

	lines := slices.Collect(bytes.Lines(content))
	if l.tail >= 0 {
		lines = lines[max(0, len(lines)-l.tail):]
	}
	if _, err := cmd.OutOrStdout().Write(bytes.Join(lines, nil)); err != nil {
		return err
	}
	if l.follow {
		followFile(cmd.Context(), cmd.OutOrStdout(), path, int64(len(content)))
	}
	return nil
}

// findControlPlaneDir finds the folder of a hosted cluster. It reads the home instead of asking the hub, because logs
// matter most when the hub is not running.
func (l *logsCommand) findControlPlaneDir(h home.Home, name string) (string, error) {
	entries, err := os.ReadDir(h.ClustersDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var found []string
	for _, entry := range entries {
		dir := filepath.Join(h.ClustersDir(), entry.Name())
		record, _ := local.ReadRecord(dir)
		inNamespace := l.namespace == "" || record.Spec.Namespace == string(l.namespace)
		if record.Spec.Name == name && inNamespace {
			found = append(found, dir)
		}
	}

	switch len(found) {
	case 0:
		return "", fmt.Errorf("the hub runs no cluster named %s", name)
	case 1:
		return found[0], nil
	}
	return "", usagef("several namespaces have a cluster named %s; choose with -n", name)
}

// followFile copies what is appended to a file after offset, until ctx ends.
func followFile(ctx context.Context, out io.Writer, path string, offset int64) {
	const (
		interval = 200 * time.Millisecond
		noLimit  = 1 << 40
	)
	wait.UntilWithContext(ctx, func(context.Context) {
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		size, _ := file.Seek(0, io.SeekEnd)
		if size < offset {
			offset = 0 // The log has been rotated.
		}
		copied, _ := io.Copy(out, io.NewSectionReader(file, offset, noLimit))
		offset += copied
	}, interval)
}
