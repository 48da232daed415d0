package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/cli/discover"
	"github.com/slipway-fleet/slipway/internal/cli/importer"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// parallelClusters is how many clusters discover reads at once.
const parallelClusters = 8

type discoverCommand struct {
	target      *hubFlags
	namespace   dnsLabel
	charts      map[string]string
	secretsFile string
	timeout     time.Duration
}

func newDiscover(target *hubFlags) *cobra.Command {
	d := &discoverCommand{target: target}
	cmd := &cobra.Command{
		Use:   "discover [CLUSTER...]",
		Short: "Print a FleetConfig for the Helm releases on imported clusters",
		Long: `Reads Helm's records on the named clusters, or on all imported ones, and changes nothing there.
The FleetConfig has each release as an add-on with takeOver: true. Values that all its clusters share are
written once, and the rest as overrides. Values that look secret are never printed: the add-on reads them
from Secrets, which --secrets-file writes.
A release does not record where its chart came from, so give that with --chart.`,
		Example: `  slipway discover > fleet.yaml
  slipway discover staging prod --secrets-file secrets.yaml \
    --chart cert-manager=https://charts.jetstack.io/cert-manager > fleet.yaml`,
		ValidArgsFunction: completeClusters(target),
		RunE:              d.run,
	}

	flags := cmd.Flags()
	flags.StringToStringVar(&d.charts, "chart", nil,
		"source of a chart, as NAME=SOURCE, where NAME is the chart's or the add-on's; may be repeated")
	flags.StringVar(&d.secretsFile, "secrets-file", "", "new `file` for the Secrets with the values that look secret")
	flags.VarP(&d.namespace, "namespace", "n", `namespace of the imported clusters (default "default")`)
	addTimeout(cmd, &d.timeout)
	return cmd
}

func (d *discoverCommand) run(cmd *cobra.Command, names []string) error {
	ctx, cancel := withTimeout(cmd.Context(), d.timeout)
	defer cancel()

	namespace := cmp.Or(string(d.namespace), metav1.NamespaceDefault)
	imports, err := d.findImports(ctx, cmd, namespace, names)
	if err != nil {
		return explainTimeout(ctx, err)
	}
	clusters, err := readReleases(ctx, imports)
	if err != nil {
		return explainTimeout(ctx, err)
	}

	fleet, err := discover.Build(namespace, clusters, d.charts)
	if err != nil {
		return usageError{err}
	}
	if err := d.writeSecrets(&fleet); err != nil {
		return err
	}

	printWarnings(cmd.ErrOrStderr(), fleet.Warnings)
	return fleet.WriteConfig(cmd.OutOrStdout())
}

// findImports returns the named imports of a namespace, or all of them.
func (d *discoverCommand) findImports(
	ctx context.Context, cmd *cobra.Command, namespace string, names []string,
) ([]importer.Import, error) {
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	s, err := d.target.start(ctx, d.target.openHome, hub.KeepEnvironment, display)
	if err != nil {
		return nil, err
	}
	all, err := importer.List(ctx, s.client, s.hub.ID)
	if err != nil {
		return nil, err
	}

	var known []string
	var chosen []importer.Import
	for _, each := range all {
		if each.Owner.Namespace != namespace {
			continue
		}
		known = append(known, each.Owner.Name)
		if len(names) == 0 || slices.Contains(names, each.Owner.Name) {
			chosen = append(chosen, each)
		}
	}

	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, usagef("no cluster was imported as %s%s", name, document.Suggest(name, known))
		}
	}
	if len(chosen) == 0 {
		return nil, usagef("no cluster was imported into the namespace %s; run `slipway import` first", namespace)
	}
	return chosen, nil
}

// readReleases fails if any cluster does, since a file without that cluster would look complete.
func readReleases(ctx context.Context, imports []importer.Import) ([]discover.Cluster, error) {
	clusters := make([]discover.Cluster, len(imports))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelClusters)

	for i, each := range imports {
		group.Go(func() error {
			config, labels, err := each.Access(ctx)
			if err == nil {
				clusters[i], err = discover.Read(ctx, config)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", each.Owner.Name, err)
			}
			clusters[i].Name = each.Owner.Name
			clusters[i].Labels = labels
			return nil
		})
	}
	return clusters, group.Wait()
}

// writeSecrets never overwrites a file, which may be the only copy of earlier values.
func (d *discoverCommand) writeSecrets(fleet *discover.Fleet) error {
	if !fleet.HasSecrets() {
		return nil
	}
	if d.secretsFile == "" {
		fleet.Warnings = append(fleet.Warnings, "some values look secret, and were left out; "+
			"run discover with --secrets-file to get the Secrets that valuesFrom names")
		return nil
	}

	file, err := os.OpenFile(d.secretsFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return usageError{err}
	}
	return errors.Join(fleet.WriteSecrets(file), file.Close())
}
