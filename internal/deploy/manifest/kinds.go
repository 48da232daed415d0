package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// Stage is a step of the order in which objects are applied to a hub. They are deleted in the reverse order.
type Stage int

// The stages, in the order in which they are applied.
const (
	Namespaces Stage = iota
	// Settings are Secrets, ConfigMaps, RBAC objects and cloud identities.
	Settings
	// Providers are control plane, infrastructure and bootstrap objects. They come before their Cluster, which is
	// otherwise slow to notice them.
	Providers
	// Machines are deleted after their Cluster, because a provider releases the machines of a terminating cluster
	// together with it.
	Machines
	Clusters
	Hubs
	Spokes
	// GitSyncs are deleted first, so that none writes its objects again.
	GitSyncs
)

// Kind is a kind that users may apply to a hub.
type Kind struct {
	schema.GroupVersionKind
	Stage         Stage
	ClusterScoped bool
	// Foreign is true for a kind of a Cluster API provider other than Slipway. Only the hub can validate it.
	Foreign bool
}

// ListKind returns the kind of a list of such objects.
func (k Kind) ListKind() schema.GroupVersionKind { return k.GroupVersion().WithKind(k.Kind + "List") }

// The names of the kinds that the command line treats specially.
const (
	KindNamespace          = "Namespace"
	KindSecret             = "Secret"
	KindConfigMap          = "ConfigMap"
	KindCluster            = "Cluster"
	KindHostedCluster      = "HostedCluster"
	KindHostedControlPlane = "HostedControlPlane"
	KindNodePool           = "NodePool"
	KindROSAControlPlane   = "ROSAControlPlane"
	KindROSAMachinePool    = "ROSAMachinePool"
	KindROSARoleConfig     = "ROSARoleConfig"
	KindROSAOCMRoleConfig  = "ROSAOCMRoleConfig"
	KindROSANetwork        = "ROSANetwork"
	KindMachinePool        = "MachinePool"
	KindMachine            = "Machine"
	KindMachineDeployment  = "MachineDeployment"
	KindPowerVSCluster     = "IBMPowerVSCluster"
	KindPowerVSImage       = "IBMPowerVSImage"
	KindPowerVSMachine     = "IBMPowerVSMachine"
	KindPowerVSTemplate    = "IBMPowerVSMachineTemplate"
	KindFleetConfig        = "FleetConfig"
	KindHub                = "Hub"
	KindSpoke              = "Spoke"
	KindGitSync            = "GitSync"
)

// SettingsAmong returns the Secrets, ConfigMaps and the like among some objects. Unlike a change of any other kind, a
// change of those shows in no observedGeneration.
func SettingsAmong(refs []Ref) []Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool { return Kinds[ref.Kind].Stage != Settings })
}

// Kinds holds every kind that a hub accepts, by name.
var Kinds = builtInKinds()

func builtInKinds() map[string]Kind {
	kinds := map[string]Kind{}
	add := func(version schema.GroupVersion, stage Stage, names ...string) {
		for _, name := range names {
			kinds[name] = Kind{
				GroupVersionKind: version.WithKind(name),
				Stage:            stage,
				ClusterScoped:    isClusterScoped(name),
			}
		}
	}

	add(corev1.SchemeGroupVersion, Namespaces, KindNamespace)

	add(corev1.SchemeGroupVersion, Settings, KindSecret, KindConfigMap, "ServiceAccount")
	add(rbacv1.SchemeGroupVersion, Settings, "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")
	add(infrav1.GroupVersion, Settings,
		"AWSClusterControllerIdentity", "AWSClusterRoleIdentity", "AWSClusterStaticIdentity")

	add(hostedv1.GroupVersion, Providers, KindHostedControlPlane)
	add(bootstrapv1.GroupVersion, Providers, "KubeadmConfig", "KubeadmConfigTemplate")
	add(rosav1.GroupVersion, Providers, KindROSAControlPlane)
	add(infrav1.GroupVersion, Providers,
		"ROSACluster", KindROSAMachinePool, KindROSARoleConfig, KindROSAOCMRoleConfig, KindROSANetwork)
	add(powervsv1.GroupVersion, Providers,
		KindPowerVSCluster, KindPowerVSImage, KindPowerVSMachine, KindPowerVSTemplate, "IBMPowerVSClusterTemplate")

	add(hostedv1.GroupVersion, Machines, KindNodePool)
	add(clusterv1.GroupVersion, Machines,
		KindMachine, "MachineSet", KindMachineDeployment, KindMachinePool, "MachineHealthCheck", "MachineDrainRule")

	add(hostedv1.GroupVersion, Clusters, KindHostedCluster)
	add(clusterv1.GroupVersion, Clusters, KindCluster)

	add(fleetv1.GroupVersion, Hubs, KindHub)

	add(fleetv1.GroupVersion, Spokes, KindSpoke)
	add(fleetv1alpha1.GroupVersion, Spokes, KindFleetConfig)

	add(gitopsv1.GroupVersion, GitSyncs, KindGitSync)
	return kinds
}

func isClusterScoped(kind string) bool {
	return kind == KindNamespace || kind == KindROSAOCMRoleConfig ||
		strings.HasPrefix(kind, "ClusterRole") || strings.HasSuffix(kind, "Identity")
}

// kindOf returns the kind of a document. For a wrong apiVersion it returns a problem together with the kind that was
// meant, so that the document's other problems are found too. The kind is empty if the hub does not accept it.
func kindOf(doc document.Document, gates features.Gates) (Kind, document.Problems) {
	given := doc.GroupVersionKind()
	kind, known := Kinds[given.Kind]
	switch {
	case !known:
		return Kind{}, document.Problems{doc.Problem("kind", explainUnknownKind(doc))}
	case !Serves(gates, given.Kind):
		return Kind{}, document.Problems{doc.Problem("kind", gates.Refusal(given.Kind))}
	case !kind.Foreign && strings.HasPrefix(given.Kind, "IBMPowerVS") && given.GroupVersion() == powervsv1.V1Beta3:
		doc.SetGroupVersionKind(kind.GroupVersionKind)
		return kind, nil
	case kind.acceptsVersion(given):
		kind.GroupVersionKind = given
		return kind, nil
	}

	problem := doc.Problem("apiVersion", fmt.Sprintf("the hub does not serve %s in %s; did you mean %s?",
		given.Kind, doc.GetAPIVersion(), kind.GroupVersion()))
	doc.SetGroupVersionKind(kind.GroupVersionKind)
	return kind, document.Problems{problem}
}

// acceptsVersion allows any version of a foreign kind, any known version of Cluster API's own kinds, and one version
// of every other kind.
func (k Kind) acceptsVersion(given schema.GroupVersionKind) bool {
	if k.Group != given.Group {
		return false
	}
	if k.Foreign {
		return true
	}
	return scheme.Hub().Recognizes(given) && (k.Version == given.Version || k.Group == clusterv1.GroupVersion.Group)
}

func explainUnknownKind(doc document.Document) string {
	given := doc.GroupVersionKind()
	if given.Kind == "ClusterClass" {
		return "ClusterClass needs a management cluster with Cluster API, and a control plane provider"
	}
	if scheme.Hub().Recognizes(given) && given.Group != clusterv1.GroupVersion.Group {
		return given.Kind + " cannot be applied to the hub; to put it on a cluster, make it part of an add-on"
	}
	suggestion := document.Suggest(given.Kind, slices.Collect(maps.Keys(Kinds)))
	return fmt.Sprintf("the hub does not serve %s in %s%s", given.Kind, doc.GetAPIVersion(), suggestion)
}
