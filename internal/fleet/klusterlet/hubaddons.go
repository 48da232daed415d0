package klusterlet

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/hubaddon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

// installedFrom is on a hub add-on's ClusterManagementAddOn once all is applied. It holds a hash of the settings.
const installedFrom = "slipway.dev/installed-from"

const crdKind = "CustomResourceDefinition"

// hubAddOnKinds are the kinds that a hub add-on may have besides CRDs, which are never deleted. They are applied in
// this order, and deleted in reverse. So the ClusterManagementAddOn exists for as long as anything else does.
var hubAddOnKinds = []schema.GroupVersionKind{
	{Group: addonv1alpha1.GroupName, Version: "v1alpha1", Kind: "ClusterManagementAddOn"},
	corev1.SchemeGroupVersion.WithKind("Namespace"),
	corev1.SchemeGroupVersion.WithKind("ServiceAccount"),
	corev1.SchemeGroupVersion.WithKind("ConfigMap"),
	rbacv1.SchemeGroupVersion.WithKind("ClusterRole"),
	rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"),
	rbacv1.SchemeGroupVersion.WithKind("Role"),
	rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
	{Group: addonv1alpha1.GroupName, Version: "v1alpha1", Kind: "AddOnTemplate"},
	{Group: ocmv1.GroupName, Version: "v1beta2", Kind: "ManagedClusterSetBinding"},
	{Group: ocmv1.GroupName, Version: "v1beta1", Kind: "Placement"},
	appsv1.SchemeGroupVersion.WithKind("Deployment"),
}

func (h *Hub) hubAddOnInstaller(name string) installer {
	in := h.installer
	in.owner.Name = hubAddOnOwner(name)
	return in
}

func hubAddOnOwner(name string) string { return "hub-add-on-" + name }

// registration returns an add-on's ClusterManagementAddOn, which may not exist.
func registration(ctx context.Context, from client.Reader, name string) (*addonv1alpha1.ClusterManagementAddOn, error) {
	registered := &addonv1alpha1.ClusterManagementAddOn{}
	return registered, client.IgnoreNotFound(from.Get(ctx, client.ObjectKey{Name: name}, registered))
}

// EnsureHubAddOn installs or upgrades a hub add-on, and returns nil once its controllers run. One that somebody else
// has installed is used as it is.
func (h *Hub) EnsureHubAddOn(ctx context.Context, wanted fleetv1.HubAddOn, fetch func() (hubaddon.Files, error)) error {
	in := h.hubAddOnInstaller(wanted.Name)
	release := hubaddon.ReleaseOf(wanted)
	hash := objectmeta.Hash([]string{release.Commit, release.Version, hubaddon.Namespace(wanted)})
	registered, err := registration(ctx, h.cache, wanted.Name)
	if err != nil {
		return err
	}
	installed := registered.Annotations[installedFrom] == hash
	checkKey := "hub add-on " + wanted.Name
	if installed && h.recentlyHealthy(checkKey, hash) {
		return nil
	}

	registered, err = registration(ctx, in, wanted.Name)
	if err != nil || in.isForeign(registered) {
		return err
	}
	files, err := fetch()
	if err == nil {
		err = in.installHubAddOn(ctx, wanted, files, hash)
	} else if installed {
		err = nil // An outage of the source only puts off the recreation of deleted objects.
	}
	if err != nil {
		return err
	}
	if err := in.awaitDeployments(ctx); err != nil {
		return err
	}
	h.healthy.Store(checkKey, healthCheck{hash: hash, at: time.Now()})
	return nil
}

func (in installer) installHubAddOn(
	ctx context.Context, wanted fleetv1.HubAddOn, files hubaddon.Files, hash string,
) error {
	rendered, err := hubaddon.Render(wanted, files)
	if err != nil {
		return lifecycle.Stalled("Render", "%v", err)
	}
	own := namespace(hubaddon.Namespace(wanted))
	if err := in.read(ctx, own); err != nil {
		return err
	}
	if !lifecycle.Exists(own) && !wanted.CreateNamespace {
		return lifecycle.Stalled("NoNamespace", "the namespace %s does not exist; create it, or set createNamespace",
			own.Name).CheckAfter(10 * pollInterval)
	}
	var inNamespace unstructured.Unstructured
	inNamespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	inNamespace.SetName(own.Name)

	objects, err := inOrder(wanted.Name, append(rendered, inNamespace))
	if err != nil {
		return err
	}
	if err := in.ensure(ctx, objects...); err != nil {
		return err
	}
	if err := in.prune(ctx, RemovalOptionsOf(own), objects); err != nil {
		return err
	}

	registered, err := registration(ctx, in, wanted.Name)
	if err != nil {
		return err
	}
	return lifecycle.Patch(ctx, in, registered, func() {
		metav1.SetMetaDataAnnotation(&registered.ObjectMeta, installedFrom, hash)
	})
}

// inOrder sorts a hub add-on's objects for applying them, and refuses a kind that could not be found and deleted again.
func inOrder(name string, rendered []unstructured.Unstructured) ([]client.Object, error) {
	rank := func(object client.Object) int {
		kind := object.GetObjectKind().GroupVersionKind()
		index := slices.IndexFunc(hubAddOnKinds, func(known schema.GroupVersionKind) bool {
			return known.GroupKind() == kind.GroupKind()
		})
		switch {
		case index == 0 && object.GetName() == name:
			return 0
		case kind.Kind == crdKind:
			return 1
		case index < 0:
			return -1
		}
		return 2 + index
	}

	var objects []client.Object
	for i := range rendered {
		if rank(&rendered[i]) < 0 {
			return nil, lifecycle.Stalled("Render", "its source has a %s, which Slipway does not install on the hub",
				rendered[i].GetKind())
		}
		objects = append(objects, &rendered[i])
	}
	slices.SortStableFunc(objects, func(a, b client.Object) int { return rank(a) - rank(b) })
	if rank(objects[0]) != 0 {
		return nil, lifecycle.Stalled("Render", "its source has no ClusterManagementAddOn %s", name)
	}
	return objects, nil
}

// prune deletes the hub add-on's objects that are not among those to keep.
func (in installer) prune(ctx context.Context, options RemovalOptions, keep []client.Object) error {
	var unwanted []client.Object
	for _, kind := range hubAddOnKinds {
		var live metav1.PartialObjectMetadataList
		live.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := in.List(ctx, &live, client.MatchingLabels(in.owner.Labels())); ignoreAbsent(err) != nil {
			return err
		}
		for i := range live.Items {
			item := &live.Items[i]
			item.SetGroupVersionKind(kind)
			isSame := func(kept client.Object) bool {
				sameKind := kept.GetObjectKind().GroupVersionKind().GroupKind() == kind.GroupKind()
				return sameKind && client.ObjectKeyFromObject(kept) == client.ObjectKeyFromObject(item)
			}
			if !slices.ContainsFunc(keep, isSame) {
				unwanted = append(unwanted, item)
			}
		}
	}

	// The add-on's own ClusterManagementAddOn is deleted last.
	last := slices.IndexFunc(unwanted, func(object client.Object) bool {
		return hubAddOnOwner(object.GetName()) == in.owner.Name
	})
	if last > 0 {
		unwanted[0], unwanted[last] = unwanted[last], unwanted[0]
	}
	return in.remove(ctx, options, unwanted...)
}

func (in installer) awaitDeployments(ctx context.Context) error {
	var all appsv1.DeploymentList
	if err := in.List(ctx, &all, client.MatchingLabels(in.owner.Labels())); err != nil {
		return err
	}
	if len(all.Items) == 0 {
		return lifecycle.Retrying("NoDeployment", "it has no Deployment of its own").CheckAfter(10 * pollInterval)
	}
	for i := range all.Items {
		deployment := &all.Items[i]
		if !pods.RolledOut(deployment) {
			return lifecycle.Waiting("HubAddOnPending", "waiting for Deployment %s: %s",
				client.ObjectKeyFromObject(deployment), pods.DeploymentProblem(ctx, in, deployment),
			).CheckAfter(2 * pollInterval)
		}
	}
	return nil
}

// RemoveHubAddOn uninstalls a hub add-on, if Slipway has installed it, once no cluster runs it. If somebody else has
// enabled it on a cluster, it stays, and RemoveHubAddOn returns that cluster's name.
func (h *Hub) RemoveHubAddOn(ctx context.Context, hub *fleetv1.Hub, name string) (string, error) {
	in := h.hubAddOnInstaller(name)
	reader := client.Reader(h.cache)
	if hub.DeletionTimestamp != nil {
		reader = in // There is no later reconcile that would see what the cache lacks.
	}
	registered, err := registration(ctx, reader, name)
	if err != nil || objectmeta.OwnerOf(registered) != in.owner {
		return "", err
	}

	var enabled addonv1alpha1.ManagedClusterAddOnList
	for _, agent := range addon.AgentsOfHubAddOn[name] {
		if err := in.List(ctx, &enabled, client.MatchingFields{"metadata.name": agent}, client.Limit(1)); err != nil {
			return "", err
		}
		if len(enabled.Items) == 0 {
			continue
		}
		user := enabled.Items[0]
		if user.Labels[addon.HubAddOnLabel] != in.owner.HubID {
			return user.Namespace, nil
		}
		return "", lifecycle.Waiting("InUse", "waiting for %s to be removed from %s", agent, user.Namespace).
			CheckAfter(2 * pollInterval)
	}
	return "", in.prune(ctx, RemovalOptionsOf(hub, hub.Spec.Timeout), nil)
}
