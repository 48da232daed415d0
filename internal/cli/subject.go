package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// subjectFlags choose what a command acts on: a cluster, an add-on, an add-on on a cluster, or a GitSync.
type subjectFlags struct {
	target    *hubFlags
	namespace dnsLabel
	cluster   string
	addOn     string
	timeout   time.Duration
	// optional is true for a command that acts on everything if it is given no subject.
	optional bool
}

// subjectAction is the work of a command that acts on a subject.
type subjectAction func(context.Context, *cobra.Command, *session, *progress.Display, apply.Subject) error

// add gives a command the NAME argument and the flags, and makes it run work on a hub that is running already.
func (f *subjectFlags) add(cmd *cobra.Command, work subjectAction) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = completeClusters(f.target)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd, args, work) }
	addClusterNamespace(cmd, &f.namespace)
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "name of the cluster; NAME is then an add-on on it")
	cmd.Flags().StringVar(&f.addOn, "add-on", "", "name of the add-on; NAME is then a cluster that has it")
	addTimeout(cmd, &f.timeout)
}

func (f *subjectFlags) run(cmd *cobra.Command, args []string, work subjectAction) error {
	tooMany := len(args) > 0 && f.cluster != "" && f.addOn != ""
	none := len(args) == 0 && f.cluster == "" && f.addOn == ""
	if tooMany || (none && !f.optional) {
		return usagef("name a cluster, an add-on, or one of each; see `%s --help`", cmd.CommandPath())
	}

	ctx, cancel := withTimeout(cmd.Context(), f.timeout)
	defer cancel()
	s, err := f.target.connect(ctx)
	if err != nil {
		return err
	}
	readCtx, cancelRead := context.WithTimeout(ctx, readTimeout)
	defer cancelRead()
	all, err := status.Read(readCtx, s.client, s.hub)
	if err != nil {
		return err
	}
	subject, err := f.resolve(all, optionalArg(args))
	if err != nil {
		return err
	}

	display := progress.Start(cmd.ErrOrStderr())
	defer display.Close()
	return s.unlessHubFails(ctx, display, func(ctx context.Context) error {
		return work(ctx, cmd, s, display, subject)
	})
}

// optionalArg returns the only argument, or "" if there is none.
func optionalArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// resolve finds the subject that the flags and the NAME argument mean.
func (f *subjectFlags) resolve(all status.Overview, name string) (apply.Subject, error) {
	clusterName, addOnName, err := f.names(all, name)
	if err != nil && !errors.As(err, &usageError{}) {
		return f.findGitSync(all, name, err)
	}
	if err != nil {
		return apply.Subject{}, err
	}

	subject := apply.Subject{AddOn: addOnName}
	if clusterName != "" {
		cluster, err := findCluster(all, string(f.namespace), clusterName)
		if err != nil {
			return apply.Subject{}, err
		}
		subject.Cluster = &cluster
		all.Clusters = []status.Cluster{cluster}
	}
	if addOnName != "" && len(all.WithAddOn(addOnName).Clusters) == 0 {
		return apply.Subject{}, fmt.Errorf("there is no %s%s", subject, document.Suggest(addOnName, namesIn(all)))
	}
	return subject, nil
}

// findGitSync returns notFound if no GitSync has the name either.
func (f *subjectFlags) findGitSync(all status.Overview, name string, notFound error) (apply.Subject, error) {
	found := slices.DeleteFunc(all.Named(string(f.namespace), "").GitSyncs, func(sync status.GitSync) bool {
		return sync.Name != name
	})
	switch len(found) {
	case 0:
		return apply.Subject{}, notFound
	case 1:
		return apply.Subject{GitSync: &found[0]}, nil
	}
	return apply.Subject{}, usagef("there are GitSyncs named %s in several namespaces; choose with -n", name)
}

// names decides whether the NAME argument is a cluster or an add-on, and returns the names of both.
func (f *subjectFlags) names(all status.Overview, name string) (cluster, addOn string, _ error) {
	switch {
	case name == "":
		return f.cluster, f.addOn, nil
	case f.addOn != "":
		return name, f.addOn, nil
	case f.cluster != "":
		return f.cluster, name, nil
	}

	isCluster := len(all.Named(string(f.namespace), name).Clusters) > 0
	isAddOn := len(all.WithAddOn(name).Clusters) > 0
	switch {
	case isCluster && isAddOn:
		return "", "", usagef("%s is both a cluster and an add-on; choose with --cluster or --add-on", name)
	case isCluster:
		return name, "", nil
	case isAddOn:
		return "", name, nil
	}
	return "", "", fmt.Errorf("there is no cluster or add-on named %s%s", name, document.Suggest(name, namesIn(all)))
}

// findCluster finds a cluster by the name of its spoke, or else by the name in a spoke's clusterRef.
func findCluster(all status.Overview, namespace, name string) (status.Cluster, error) {
	found := all.Named(namespace, name).Clusters
	if len(found) == 0 {
		suggestion := document.Suggest(name, clusterNames(all))
		return status.Cluster{}, fmt.Errorf("there is no cluster named %s%s", name, suggestion)
	}
	// The clusters are sorted by namespace.
	first := found[0]
	last := found[len(found)-1]
	if first.Namespace != last.Namespace {
		return status.Cluster{}, usagef("there are clusters named %s in the namespaces %s and %s; choose with -n",
			name, first.Namespace, last.Namespace)
	}
	return first, nil
}

func clusterNames(all status.Overview) []string {
	var names []string
	for _, cluster := range all.Clusters {
		names = append(names, cluster.Name)
	}
	return names
}

// namesIn returns the names of all clusters and add-ons.
func namesIn(all status.Overview) []string {
	var names []string
	for _, cluster := range all.Clusters {
		names = append(names, cluster.Name)
		for _, addOn := range cluster.AddOns {
			names = append(names, addOn.Name)
		}
	}
	return names
}
