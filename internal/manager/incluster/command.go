// Package incluster is the command slipway-manager, which runs the controllers in an existing management cluster.
package incluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/gc"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
	"github.com/slipway-fleet/slipway/internal/kube/version"
	"github.com/slipway-fleet/slipway/internal/manager"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// settings are the values of the flags.
type settings struct {
	kubeconfig   string
	hubID        string
	namespace    string
	metrics      string
	probes       string
	webhooks     string
	domains      features.Domains
	gates        features.Choice
	limits       manager.Limits
	images       workloads.Options
	klusterlet   bool
	printVersion bool
}

// Main runs the manager, and returns its exit status.
func Main(args []string) int {
	s, err := parseFlags(args)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if err != nil {
		return fail(exitUsage, err)
	}
	if s.printVersion {
		fmt.Println(version.Slipway())
		return 0
	}

	gc.Limit()
	ctrl.SetLogger(klog.Background())
	if err := s.run(ctrl.SetupSignalHandler()); err != nil {
		return fail(exitFailure, err)
	}
	return 0
}

func parseFlags(args []string) (settings, error) {
	s := settings{domains: features.Fleet}
	s.limits.Tenancy.Enforced = true
	flags := pflag.NewFlagSet("slipway-manager", pflag.ContinueOnError)
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "file that leads to the hub (default: the pod's own account)")
	flags.StringVar(&s.hubID, "hub-id", "", "id with which a new hub labels what it creates (default random)")
	flags.StringVar(&s.namespace, "namespace", "",
		"the only namespace to reconcile, besides slipway-system; not for the domains fleet and hosted")
	flags.StringVar(&s.metrics, "metrics-bind-address", ":8080", "address of /metrics, or 0 for none")
	flags.StringVar(&s.probes, "health-probe-bind-address", ":8081", "address of /healthz and /readyz, or 0 for none")
	flags.StringVar(&s.webhooks, "webhook-bind-address", ":8082", "address at which Git servers report pushes")
	flags.Var(&s.domains, "domains", "which of fleet, hosted and powervs run; hosted needs powervs")
	flags.Var(&s.gates, "feature-gates", "ROSA=true turns ROSA on, as EXP_ROSA=true does")
	flags.StringSliceVar(&s.limits.Tenancy.AdminNamespaces, "admin-namespaces", []string{"default"},
		"namespaces whose fleets may reach beyond them; every other is a team's")
	flags.BoolVar(&s.limits.Tenancy.NoCrossNamespaceSecrets, "forbid-cross-namespace-secrets", false,
		"refuse a spoke whose kubeconfig is in another namespace")
	flags.BoolVar(&s.limits.NoLoopbackSources, "forbid-loopback-sources", true,
		"refuse to fetch add-ons from the pod's own loopback")
	flags.BoolVar(&s.klusterlet, "klusterlet-delivery", true, "let a fleet choose Klusterlet delivery")
	flags.StringVar(&s.images.Registry, "image-registry", "", "mirror of registry.k8s.io, for hosted control planes")
	flags.StringVar(&s.images.PullSecret, "image-pull-secret", "",
		"Secret in slipway-system with which hosted control planes pull their images")
	flags.StringVar(&s.images.CloudControllerImage, "cloud-controller-image", "",
		"image of IBM's cloud controller manager, in the place of the default")
	flags.StringVar(&s.images.ManagerImage, "manager-image", "",
		"this program's own image, which saves and restores the snapshots of hosted control planes")
	flags.StringSliceVar(&s.images.ManagerPullSecrets, "manager-image-pull-secret", nil,
		"Secrets in slipway-system with which that image is pulled")
	flags.BoolVar(&s.printVersion, "version", false, "print the version")
	if err := flags.Parse(args); err != nil {
		return s, err
	}

	invalidID := s.hubID != "" && len(validation.IsDNS1123Label(s.hubID)) > 0
	if flags.NArg() > 0 || invalidID {
		return s, errors.New(
			"there are no arguments, and --hub-id may hold only lower-case letters, digits and inner hyphens",
		)
	}
	if s.domains&features.Hosted != 0 && s.domains&features.PowerVS == 0 {
		return s, errors.New("the domain hosted needs the domain powervs")
	}
	// These two clean up whatever they cannot find an owner for, so they have to see every namespace.
	if s.namespace != "" && s.domains&(features.Fleet|features.Hosted) != 0 {
		return s, errors.New("--namespace needs --domains without fleet and hosted, which work across namespaces")
	}
	return s, nil
}

func fail(status int, err error) int {
	fmt.Fprintln(os.Stderr, "slipway-manager:", err)
	return status
}

func (s settings) restConfig() (*rest.Config, error) {
	if s.kubeconfig != "" {
		return clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	}
	rules := &clientcmd.ClientConfigLoadingRules{}
	pod := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	namespace, _, err := pod.Namespace()
	if err == nil && namespace != objectmeta.SystemNamespace {
		return nil, fmt.Errorf("this pod is in the namespace %s; install Slipway in %s, where its commands look for it",
			namespace, objectmeta.SystemNamespace)
	}
	return rest.InClusterConfig()
}

func (s settings) run(ctx context.Context) error {
	config, err := s.restConfig()
	if err != nil {
		return err
	}
	config.QPS = -1 // No client-side rate limit: the API server's priority and fairness does that job.
	hub, err := client.New(config, client.Options{Scheme: scheme.Hub()})
	if err != nil {
		return err
	}

	profile, err := s.resolveProfile(ctx, hub)
	if err != nil {
		return err
	}
	if profile.Gates.Has(features.Fleet) {
		if err := installFleetCRDs(ctx, hub); err != nil {
			return err
		}
	}
	// A GitSync may apply the objects of the other providers that are installed now.
	served, err := manifest.DiscoverProviders(config)
	if err != nil {
		return err
	}
	manifest.AddForeign(served, profile.Gates)

	mgr, err := manager.New(ctx, config, s.managerOptions(profile))
	if err != nil {
		return err
	}
	err = errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("ping", healthz.Ping),
		mgr.Add(publishProfile(hub, profile)),
		setupFleet(mgr, profile.Gates),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (s settings) managerOptions(profile managerinfo.Profile) manager.Options {
	options := manager.Options{
		HubID:             profile.HubID,
		Gates:             profile.Gates,
		Cloud:             access.RealEnvironment(),
		Limits:            s.limits,
		Namespace:         s.namespace,
		Workloads:         s.images,
		KubernetesVersion: version.Kubernetes(),
		Pod: manager.Pod{
			Identity:       identity(),
			MetricsAddress: s.metrics,
			ProbeAddress:   s.probes,
			WebhookAddress: s.webhooks,
		},
	}
	if !s.klusterlet {
		options.NoKlusterlet = "Klusterlet delivery is off on this hub; set klusterletDelivery in the chart's values"
	}
	return options
}

// identity begins with the name of the pod, by which `logs` finds it.
func identity() string {
	pod, _ := os.Hostname()
	return pod + "_" + strings.ToLower(rand.Text()[:10])
}

// setupFleet adds the add-on metric and the chart values controller, if the fleet domain is on.
func setupFleet(mgr ctrl.Manager, gates features.Gates) error {
	if !gates.Has(features.Fleet) {
		return nil
	}
	return errors.Join(metrics.Registry.Register(fleetCollector{mgr: mgr}), setupChartValues(mgr))
}
