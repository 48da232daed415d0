package klusterlet

import (
	"context"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Hub manages Open Cluster Management on the hub cluster, and joins agents to it.
type Hub struct {
	// LockAcrossReplicas is set if other replicas of the manager serve spokes too.
	LockAcrossReplicas func(ctx context.Context, name string) (unlock func(), err error)

	installer installer
	// cache has the ManagedClusters, and the signing requests of their agents.
	cache client.Client
	// healthy maps a cluster's name to the last healthCheck that its agent passed. Hub add-ons have entries too.
	healthy sync.Map
	// operatorLocks maps a cluster's id to the *sync.Mutex that guards its klusterlet operator.
	operatorLocks sync.Map
}

// NewHub returns the Hub for the cluster that config leads to.
func NewHub(config *rest.Config, cache client.Client, hubID string) (*Hub, error) {
	in, err := newInstaller(config, hubID, clusterManagerName)
	return &Hub{installer: in, cache: cache}, err
}

// ClusterManager returns the hub's ClusterManager, or nil if there is none.
func (h *Hub) ClusterManager(ctx context.Context) (*operatorv1.ClusterManager, error) {
	var all operatorv1.ClusterManagerList
	if err := h.installer.List(ctx, &all); err != nil || len(all.Items) == 0 {
		return nil, ignoreAbsent(err)
	}
	return &all.Items[0], nil
}

func settingsOf(hub *fleetv1.Hub) fleetv1.ClusterManager {
	return ptr.Deref(hub.Spec.ClusterManager, fleetv1.ClusterManager{})
}

func hubOperator(hub *fleetv1.Hub) operator {
	return operator{
		// Keep the CRDs when the cluster manager is removed: Direct delivery stores the fleet in them too.
		name:            clusterManagerName,
		kind:            "ClusterManager",
		container:       "registration-operator",
		args:            []string{"hub", "--skip-remove-crds"},
		source:          ptr.Deref(settingsOf(hub).Source, fleetv1.ImageSource{}),
		createNamespace: hub.Spec.CreateNamespace,
		rules: []rbacv1.PolicyRule{
			rule("", "services", manageVerbs),
			rule("", "serviceaccounts/token", "create"),
			rule(
				"admissionregistration.k8s.io",
				"mutatingwebhookconfigurations validatingwebhookconfigurations",
				manageVerbs,
			),
			rule("apiextensions.k8s.io", "customresourcedefinitions/status", "update patch"),
			rule("apiregistration.k8s.io", "apiservices", manageVerbs),
			rule("migration.k8s.io", "storageversionmigrations", manageVerbs),
			rule("cluster.open-cluster-management.io", "managedclusters", "get list watch"),
		},
	}
}

func clusterManager(hub *fleetv1.Hub) *operatorv1.ClusterManager {
	settings := settingsOf(hub)
	image := hubOperator(hub).image
	return &operatorv1.ClusterManager{
		ObjectMeta: metav1.ObjectMeta{Name: clusterManagerName},
		Spec: operatorv1.ClusterManagerSpec{
			RegistrationImagePullSpec: image("registration"),
			WorkImagePullSpec:         image("work"),
			PlacementImagePullSpec:    image("placement"),
			AddOnManagerImagePullSpec: image("addon-manager"),
			DeployOption:              operatorv1.ClusterManagerDeployOption{Mode: operatorv1.InstallModeDefault},
			ResourceRequirement:       resourceRequirement(settings.Resources),
			RegistrationConfiguration: &operatorv1.RegistrationHubConfiguration{
				FeatureGates: addon.Gates(settings.FeatureGates, feature.DefaultHubRegistrationFeatureGates),

				RegistrationDrivers: hubDrivers(hub),
			},
			WorkConfiguration: &operatorv1.WorkConfiguration{
				FeatureGates: addon.Gates(settings.FeatureGates, feature.DefaultHubWorkFeatureGates),
			},
			AddOnManagerConfiguration: &operatorv1.AddOnManagerConfiguration{
				FeatureGates: addon.Gates(settings.FeatureGates, feature.DefaultHubAddonManagerFeatureGates),
			},
		},
	}
}

// addOnManagerRBAC lets the add-on manager bind the ClusterRoles that add-ons name, which it does not hold itself.
func addOnManagerRBAC(hubs []fleetv1.Hub) []client.Object {
	const name = "slipway-add-on-roles"
	named := sets.New[string]()
	for i := range hubs {
		definitions, _ := addon.DefinedIn(hubs[i].Spec.FleetSettings)
		for _, definition := range definitions {
			named.Insert(definition.ClusterRoleBinding)
		}
	}

	// A rule without resource names would cover all roles, so it always names this harmless role itself.
	bind := rule(rbacv1.GroupName, "clusterroles", "bind")
	bind.ResourceNames = sets.List(named.Delete("").Insert(name))
	return []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{bind}},
		binding(
			name,
			rbacv1.Subject{
				Kind:      rbacv1.ServiceAccountKind,
				Namespace: "open-cluster-management-hub",
				Name:      "addon-manager-controller-sa",
			},
		),
	}
}

// Init installs or upgrades the cluster manager, and returns nil once it works. users are the Hubs with Klusterlet
// delivery, and the settings of the first apply. A cluster manager that Slipway did not install is used as it is,
// unless that first Hub sets force.
func (h *Hub) Init(ctx context.Context, hub *fleetv1.Hub, users []fleetv1.Hub) error {
	if err := h.ensureClusterManager(ctx, hub, &users[0]); err != nil {
		return err
	}
	if err := h.installer.ensure(ctx, append(bootstrapRBAC(), addOnManagerRBAC(users)...)...); err != nil {
		return err
	}

	running, err := h.ClusterManager(ctx)
	if err != nil {
		return err
	}
	if running == nil {
		running = clusterManager(hub)
	}
	if err := checkDriver(hub, running); err != nil {
		return err
	}
	return hubOperator(hub).await(
		ctx,
		h.installer,
		running,
		running.Status.ObservedGeneration,
		running.Status.Conditions,
		operatorv1.ConditionHubRegistrationDegraded,
		operatorv1.ConditionHubPlacementDegraded,
		operatorv1.ConditionProgressing,
	)
}

// ensureClusterManager applies hub's settings if it is the primary Hub, and refuses settings that can have no effect.
func (h *Hub) ensureClusterManager(ctx context.Context, hub, primary *fleetv1.Hub) error {
	running, err := h.ClusterManager(ctx)
	if err != nil {
		return err
	}
	refuseSettings := func(reason string) error {
		path := field.NewPath("spec", "clusterManager")
		return addon.RefuseKlusterletSettings(hub.Spec.ClusterManager, path, reason).Stall()
	}

	switch {
	case running != nil && running.Name != clusterManagerName && hub.Spec.Force:
		return lifecycle.Stalled("OtherName",
			"force takes over a ClusterManager named %s alone, and this one is %s", clusterManagerName, running.Name)
	case running != nil && h.installer.isForeign(running) && !primary.Spec.Force:
		return refuseSettings("has no effect on ClusterManager " + running.Name +
			", which this hub did not install; the oldest Hub's force takes it over")
	case primary.UID == hub.UID:
		if err := hubOperator(hub).install(ctx, h.installer, hub.Spec.Force); err != nil {
			return err
		}
		return h.installer.ensureOwned(ctx, clusterManager(hub))
	case !equality.Semantic.DeepEqual(clusterManager(hub), clusterManager(primary)):
		primaryName := client.ObjectKeyFromObject(primary).String()
		return refuseSettings("has no effect, since the cluster manager follows Hub " + primaryName)
	}
	return nil
}

// Clean removes what Init installed. If a cluster is still joined, the cluster manager stays, and Clean returns that
// cluster's name.
func (h *Hub) Clean(ctx context.Context, hub *fleetv1.Hub) (string, error) {
	options := RemovalOptionsOf(hub, hub.Spec.Timeout)
	if err := h.installer.remove(ctx, options, append(bootstrapRBAC(), addOnManagerRBAC(nil)...)...); err != nil {
		return "", err
	}

	running, err := h.ClusterManager(ctx)
	if err != nil {
		return "", err
	}
	if running != nil && h.installer.isForeign(running) {
		return "", nil
	}

	var joined ocmv1.ManagedClusterList
	if err := h.installer.List(ctx, &joined, client.Limit(1)); err != nil {
		return "", err
	}
	if running != nil && len(joined.Items) > 0 {
		return joined.Items[0].Name, nil
	}

	if err := h.installer.remove(ctx, options, clusterManager(hub)); err != nil {
		return "", err
	}
	if err := h.removeConversionWebhooks(ctx); err != nil {
		return "", err
	}
	if !ptr.Deref(settingsOf(hub).PurgeOperator, true) {
		return "", nil
	}
	return "", hubOperator(hub).remove(ctx, h.installer, options)
}

// removeConversionWebhooks keeps the add-on CRDs usable once the cluster manager, which served the webhook, is gone.
func (h *Hub) removeConversionWebhooks(ctx context.Context) error {
	plurals := []string{"addondeploymentconfigs", "addontemplates", "clustermanagementaddons", "managedclusteraddons"}
	for _, plural := range plurals {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		crd.Name = plural + "." + addonv1alpha1.GroupName
		if err := h.installer.read(ctx, crd); err != nil {
			return err
		}
		if crd.Spec.Conversion == nil || crd.Spec.Conversion.Strategy != apiextensionsv1.WebhookConverter {
			continue
		}
		if err := lifecycle.Patch(ctx, h.installer, crd, func() { disableConversion(crd) }); err != nil {
			return err
		}
	}
	return nil
}

// disableConversion also drops the versions that Slipway does not use and in which nothing is stored.
func disableConversion(crd *apiextensionsv1.CustomResourceDefinition) {
	isUnused := func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		isStored := slices.Contains(crd.Status.StoredVersions, version.Name)
		return !isStored && version.Name != addonv1alpha1.GroupVersion.Version
	}
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, isUnused)
}
