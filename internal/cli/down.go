package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/importer"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
)

type downCommand struct {
	target  *hubFlags
	flags   deletionFlags
	set     applySetFlag
	timeout time.Duration
}

func newDown(target *hubFlags) *cobra.Command {
	d := &downCommand{target: target}
	cmd := &cobra.Command{
		Use:   "down",
		Short: "Delete everything, then the hub and its home",
		Long: `Lists what will be deleted, and asks you to confirm. Then it uninstalls the add-ons, deletes the
clusters that the hub created, revokes the hub's accounts in imported clusters, stops the hub and removes
its home folder. If any step fails, the home stays, so that you can run down again.
In a management cluster, it deletes only what up has created for one apply set.`,
		Example: `  slipway down
  slipway down --orphan --yes   # leave the add-ons on existing clusters running`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	d.flags.add(cmd)
	d.set.add(cmd)
	addTimeout(cmd, &d.timeout)
	return cmd
}

func (d *downCommand) run(cmd *cobra.Command) error {
	if d.target.isManagementCluster() {
		// Other teams may use the cluster too, so only one apply set is deleted.
		return deleteObjects(cmd, d.target, d.flags, d.timeout, d.objectsOfApplySet)
	}
	if d.set.name != "" {
		return usagef("--apply-set is for a management cluster; down deletes all of an embedded hub")
	}

	h, err := d.target.openHome()
	if errors.Is(err, home.ErrNoHub) {
		fmt.Fprintln(cmd.OutOrStdout(), "There is no hub, and nothing to delete.")
		return nil
	}
	if err != nil {
		return err
	}
	return d.deleteEmbeddedHub(cmd, h)
}

func (d *downCommand) objectsOfApplySet(ctx context.Context, s *session) ([]manifest.Ref, error) {
	applier := s.applier()
	present, err := applier.ApplySets(ctx)
	if err != nil {
		return nil, err
	}
	applier.ApplySet, err = applySetToDelete(d.set.name, present)
	if err != nil {
		return nil, err
	}
	return applier.PruneCandidates(ctx, manifest.Set{})
}

// applySetToDelete returns the apply set that the user named, or else the only one on the hub.
func applySetToDelete(named string, present []string) (string, error) {
	switch {
	case named != "" || len(present) == 0:
		return named, nil
	// The default set is never taken for granted, because the first release put the objects of every team in it.
	case len(present) == 1 && present[0] != apply.DefaultSet:
		return present[0], nil
	}
	return "", usagef("the objects on this hub may belong to several teams; choose a set with --apply-set: %s",
		strings.Join(present, ", "))
}

func (d *downCommand) deleteEmbeddedHub(cmd *cobra.Command, h home.Home) error {
	ctx, cancel := withTimeout(cmd.Context(), d.timeout)
	defer cancel()
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()

	wasStopped := !h.Held(home.HubLock)
	err := d.deleteEverything(ctx, cmd, h, display)
	unconfirmed := errors.Is(err, errDeclined) || errors.As(err, &usageError{})
	if wasStopped && unconfirmed {
		// The hub was started only to list what would be deleted.
		return errors.Join(err, stopHub(ctx, h, display, nil))
	}
	if err != nil {
		return explainTimeout(ctx, err)
	}

	var folderStays bool
	removeHome := func() (err error) {
		folderStays, err = h.Remove()
		return err
	}
	if err := stopHub(ctx, h, display, removeHome); err != nil {
		return err
	}
	if folderStays {
		fmt.Fprintf(cmd.OutOrStdout(),
			"The hub is gone. %s stays, because it holds files that are not Slipway's.\n", h.Dir)
	} else {
		fmt.Fprintf(cmd.OutOrStdout(), "The hub and its home, %s, are gone.\n", h.Dir)
	}
	return nil
}

// deleteEverything starts the hub, and deletes all that the hub has created elsewhere. It lists again after each
// round, in case objects were added meanwhile. The first round asks even if the hub is empty.
func (d *downCommand) deleteEverything(
	ctx context.Context, cmd *cobra.Command, h home.Home, display *progress.Display,
) error {
	s, err := startEmbedded(ctx, h, hub.KeepEnvironment, display)
	if err != nil {
		return err
	}
	policy := d.flags.Policy
	policy.DeletesHub = true

	for firstRound := true; ; firstRound = false {
		objects, err := s.applier().TopLevelObjects(ctx)
		if err != nil {
			return err
		}
		imported, err := importer.List(ctx, s.client, s.hub.ID)
		if err != nil {
			return err
		}
		if len(objects) == 0 && !firstRound {
			return d.revokeAll(ctx, display, imported)
		}

		removal, err := s.applier().PlanRemoval(ctx, objects, policy)
		if err != nil {
			return err
		}
		orphans, err := orphanedClusters(ctx, s)
		if err != nil {
			return err
		}
		deletions := append(removal.Describe(), describeHubDeletion(imported, orphans, h.Dir)...)
		if err := confirm(cmd, display, d.flags.yes, deletions); err != nil {
			return err
		}
		if err := s.remove(ctx, display, removal); err != nil {
			return err
		}
	}
}

// describeHubDeletion lists what down deletes besides the objects on the hub.
func describeHubDeletion(imported []importer.Import, orphans []controlplane.Stored, homeDir string) []string {
	var lines []string
	for _, cluster := range imported {
		lines = append(lines, "the hub's account in the imported cluster "+cluster.Owner.Name+", which itself stays")
	}
	for _, orphan := range orphans {
		lines = append(lines, "the data in "+orphan.Location+", of a hosted cluster that is not on the hub")
	}
	return append(lines, "the hub, and its home "+homeDir)
}

// revokeAll tries every imported cluster, even if some fail.
func (d *downCommand) revokeAll(ctx context.Context, display *progress.Display, imported []importer.Import) error {
	var failures []error
	for _, cluster := range imported {
		failures = append(failures, revoke(ctx, display, cluster, d.flags.Force))
	}
	return errors.Join(failures...)
}
