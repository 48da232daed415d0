package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// dnsLabel is a flag that holds a DNS label, such as a namespace or a hub ID.
type dnsLabel string

func (l *dnsLabel) String() string { return string(*l) }

func (l *dnsLabel) Type() string { return "name" }

func (l *dnsLabel) Set(value string) error {
	*l = dnsLabel(value)
	return checkDNSLabel(value)
}

func checkDNSLabel(value string) error {
	if len(validation.IsDNS1123Label(value)) > 0 {
		return usagef("%q must be at most 63 lower-case letters, digits and hyphens, with no hyphen at either end",
			value)
	}
	return nil
}

// addClusterNamespace adds -n to a command that takes the name of a cluster.
func addClusterNamespace(cmd *cobra.Command, namespace *dnsLabel) {
	cmd.Flags().VarP(namespace, "namespace", "n", "namespace of the cluster, if several clusters have the same name")
}

// fileFlags are the flags of the commands that read files.
type fileFlags struct {
	paths     []string
	namespace dnsLabel
	envsubst  bool
	gates     features.Choice
}

func (f *fileFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.paths, "filename", "f", nil, "file, folder, or - for standard input; may be repeated")
	flags.VarP(&f.namespace, "namespace", "n", `namespace for the objects that have none (default "default")`)
	flags.BoolVar(&f.envsubst, "envsubst", false,
		"replace ${VAR} and ${VAR:=default} from the environment, as clusterctl does")
	flags.Var(&f.gates, "feature-gates", "ROSA=true turns ROSA on, as EXP_ROSA=true does; the hub remembers the choice")
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json")
}

// input returns what to read, with the feature gates and the default add-ons of the chosen hub.
func (f *fileFlags) input(cmd *cobra.Command, target *hubFlags) (manifest.Input, error) {
	input := manifest.Input{Paths: f.paths, Stdin: cmd.InOrStdin(), Namespace: string(f.namespace)}
	input.Keys = sops.KeysFromEnvironment()
	if f.envsubst {
		input.Variables = os.LookupEnv
	}
	if !target.isManagementCluster() {
		var err error
		input.Gates, err = target.gates(&f.gates)
		return input, err
	}

	for _, flag := range []string{"feature-gates", "hub-id", "simulate"} {
		if err := target.embeddedOnly("--"+flag, cmd.Flags().Changed(flag)); err != nil {
			return input, err
		}
	}
	s, err := target.connectToCluster(cmd.Context())
	if err != nil {
		return input, err
	}
	input.Gates = s.hub.Gates
	input.Defaults = s.defaults
	return input, nil
}

// deletionFlags are the flags of the commands that delete.
type deletionFlags struct {
	apply.Policy
	yes bool
}

func (f *deletionFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before deleting")
	flags.BoolVar(&f.Force, "force", false,
		"finish deleting even if clean-up fails, such as for the add-ons of an unreachable cluster")
	flags.BoolVar(&f.Orphan, "orphan", false, "stop managing clusters and add-ons, but leave them running")
}

// timeoutFlag is a flag that holds a duration that is not negative.
type timeoutFlag time.Duration

func (t *timeoutFlag) String() string { return time.Duration(*t).String() }

func (t *timeoutFlag) Type() string { return "duration" }

func (t *timeoutFlag) Set(value string) error {
	parsed, err := time.ParseDuration(value)
	if err != nil || parsed < 0 {
		return usagef("write it as in 90s or 20m")
	}
	*t = timeoutFlag(parsed)
	return nil
}

func addTimeout(cmd *cobra.Command, timeout *time.Duration) {
	*timeout = time.Hour
	cmd.Flags().Var((*timeoutFlag)(timeout), "timeout",
		"how long to wait, not counting time that this machine is asleep; 0 waits forever")
}

func addHubID(cmd *cobra.Command, id *dnsLabel) {
	cmd.Flags().Var(id, "hub-id",
		"ID that a new hub puts in the labels and tags of what it creates; "+
			"a later hub with the same ID takes all that over (default random)")
}

// applySetFlag names an apply set: the objects that up applies and prunes together, and that down deletes from a
// management cluster.
type applySetFlag struct{ name string }

func (f *applySetFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "apply-set", "",
		"`name` of the group of objects that are pruned together (default: the group of these files)")
}

// hubFor returns a client for the hub, with the apply set that the files belong to. Without the flag, that is the
// default set on an embedded hub, and is chosen from the files on a management cluster.
func (f *applySetFlag) hubFor(ctx context.Context, s *session, files manifest.Set) (apply.Hub, error) {
	applier := s.applier()
	applier.ApplySet = f.name
	if f.name != "" || s.home != nil {
		return applier, nil
	}
	var err error
	applier.ApplySet, err = applier.ChooseApplySet(ctx, files)
	return applier, err
}

// parseSelector reads the value of -l.
func parseSelector(text string) (*metav1.LabelSelector, error) {
	selector, err := action.ParseSelector(text)
	if err != nil {
		return nil, usagef("--selector %w", err)
	}
	return selector, nil
}
