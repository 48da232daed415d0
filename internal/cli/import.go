package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway-fleet/slipway/internal/cli/importer"
	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

type importCommand struct {
	target     *hubFlags
	context    string
	kubeconfig string
	namespace  dnsLabel
	hubID      dnsLabel
	labels     map[string]string
	remove     bool
	force      bool
}

func newImport(target *hubFlags) *cobra.Command {
	i := &importCommand{target: target}
	validName := func(_ *cobra.Command, args []string) error { return checkDNSLabel(args[0]) }
	cmd := &cobra.Command{
		Use:   "import NAME --from-context CONTEXT",
		Short: "Give the hub its own access to an existing cluster",
		Long: `Uses your credentials to create a cluster-admin ServiceAccount in the cluster. Its kubeconfig, which does
not expire, is stored on the hub as the Secret NAME-kubeconfig.
A spoke can then refer to the cluster with clusterRef: {name: NAME}.`,
		Example: `  slipway import prod --from-context arn:aws:eks:eu-west-1:111122223333:cluster/prod --label env=prod
  slipway import lab --from-kubeconfig lab.kubeconfig --from-context admin
  slipway import prod --remove`,
		Args: cobra.MatchAll(cobra.ExactArgs(1), validName),
		RunE: func(cmd *cobra.Command, args []string) error { return i.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&i.context, "from-context", "", "kubeconfig context with which you administer the cluster")
	flags.StringVar(&i.kubeconfig, "from-kubeconfig", "",
		"kubeconfig file that has the context (default $KUBECONFIG, else ~/.kube/config)")
	flags.StringToStringVar(&i.labels, "label", nil,
		"label for the cluster, as key=value; may be repeated. Without it, the labels of an earlier import stay")
	flags.VarP(&i.namespace, "namespace", "n", `namespace of the Secret, and so of the spoke (default "default")`)
	flags.BoolVar(&i.remove, "remove", false, "delete the ServiceAccount, and remove the cluster from the hub")
	flags.BoolVar(&i.force, "force", false, "with --remove, remove the cluster from the hub even if it is unreachable")
	addHubID(cmd, &i.hubID)

	cmd.MarkFlagsOneRequired("from-context", "from-kubeconfig", "remove")
	for _, flag := range []string{"from-context", "from-kubeconfig", "label", "hub-id"} {
		cmd.MarkFlagsMutuallyExclusive("remove", flag)
	}
	return cmd
}

func (i *importCommand) run(cmd *cobra.Command, name string) error {
	if err := i.target.embeddedOnly("--hub-id", i.hubID != ""); err != nil {
		return err
	}
	if i.remove {
		return i.removeImport(cmd, name)
	}
	return i.createImport(cmd, name)
}

func (i *importCommand) createImport(cmd *cobra.Command, name string) error {
	// Check all input before a home is created.
	if i.force {
		return usagef("--force needs --remove")
	}
	if invalid := metavalidation.ValidateLabels(i.labels, field.NewPath("--label")); len(invalid) > 0 {
		return usageError{invalid.ToAggregate()}
	}
	user, err := i.userConfig()
	if err != nil {
		return usageError{err}
	}

	ctx := cmd.Context()
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	s, err := i.target.start(ctx, i.createRealHome, hub.KeepEnvironment, display)
	if err != nil {
		return err
	}

	// A plain line, not a step that is redrawn, because a login plugin may prompt the user.
	display.Say("Making an account in %s", user.Host)
	cluster := i.importOf(s, name)
	if err := s.applier().EnsureNamespace(ctx, cluster.Owner.Namespace); err != nil {
		return err
	}
	if err := cluster.Create(ctx, user, i.labels); err != nil {
		return fmt.Errorf("importing %s: %w", name, err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), `Imported %s. List it under a FleetConfig's spokes:
  - name: %[1]s
    clusterRef: {name: %[1]s}
`, name)
	return nil
}

func (i *importCommand) removeImport(cmd *cobra.Command, name string) error {
	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	s, err := i.target.start(cmd.Context(), i.target.openHome, hub.KeepEnvironment, display)
	if err != nil {
		return err
	}
	if err := revoke(cmd.Context(), display, i.importOf(s, name), i.force); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "The hub has forgotten %s.\n", name)
	return nil
}

func (i *importCommand) importOf(s *session, name string) importer.Import {
	namespace := cmp.Or(string(i.namespace), metav1.NamespaceDefault)
	return importer.Import{Hub: s.client, Owner: objectmeta.Owner{HubID: s.hub.ID, Namespace: namespace, Name: name}}
}

// createRealHome opens or creates the home, and refuses that of a simulation.
func (i *importCommand) createRealHome() (home.Home, error) {
	existing, _ := i.target.openHome()
	if existing.Simulated {
		return home.Home{}, usagef("the hub in %s is a simulation, and touches no real cluster; "+
			"it needs no import, since each spoke gets a simulated cluster", existing.Dir)
	}
	return i.target.createHome(home.Settings{HubID: string(i.hubID)})
}

// userConfig returns the user's own access to the cluster. It never falls back to the current context of a file that
// has several, which is too easily the wrong cluster.
func (i *importCommand) userConfig() (*rest.Config, error) {
	rules := loadingRules(i.kubeconfig)
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}

	contexts := slices.Sorted(maps.Keys(file.Contexts))
	chosen := i.context
	if chosen == "" && len(contexts) == 1 && i.kubeconfig != "" {
		chosen = contexts[0]
	}
	if file.Contexts[chosen] == nil {
		return nil, fmt.Errorf("--from-context must be one of the kubeconfig's contexts, which are %q", contexts)
	}
	return clientcmd.NewNonInteractiveClientConfig(*file, chosen, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
}

// revoke removes an import. With force, an account that cannot be deleted is only a warning.
func revoke(ctx context.Context, display *progress.Display, cluster importer.Import, force bool) error {
	name := cluster.Owner.Name
	display.Show(status.Waiting(name, "revoking the hub's account"))
	defer display.Clear()

	err := cluster.Remove(ctx, force)
	leftBehind := errors.As(err, new(*importer.LeftBehindError))
	switch {
	case leftBehind && force:
		display.Say("warning: %s: %v; delete it there", name, err)
	case leftBehind:
		return fmt.Errorf("%s: %w; try again, or give up on it with --force", name, err)
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
