// Package inputs reads from the hub everything that package desired needs, and checks that what it read is consistent.
package inputs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	placementv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Loader reads the inputs of one cluster at a time.
type Loader struct {
	Cache client.Reader
	// Live reads from the API server, for Confirm and IsPlaced.
	Live          client.Reader
	Library       *revision.Library
	HasClusterAPI bool
	Tenancy       tenancy.Policy
	// Only, if set, names the one add-on that the caller needs. The desired state then lists no other.
	Only string
}

// Cluster is a cluster's desired state, with the inputs that it was computed from.
type Cluster struct {
	desired.Cluster
	// Hub includes the default add-ons, and must not be modified.
	Hub *fleetv1.Hub

	spoke  *fleetv1.Spoke
	fleet  *fleetv1alpha1.FleetConfig
	labels desired.Labels
}

// Load returns a Spoke's desired state. It returns an error until a change has reached both the Spoke and its Hub.
func (l Loader) Load(ctx context.Context, spoke *fleetv1.Spoke) (Cluster, error) {
	if err := l.Tenancy.CheckSpoke(spoke).Stall(); err != nil {
		return Cluster{}, err
	}
	hub, fleet, err := l.hubOf(ctx, spoke)
	if err != nil {
		return Cluster{}, err
	}
	labels, err := l.Labels(ctx, l.Cache, spoke)
	if err != nil {
		return Cluster{}, err
	}
	state, err := l.Compute(ctx, hub, spoke, labels)
	if err != nil {
		return Cluster{}, err
	}
	return Cluster{Cluster: state, Hub: hub, spoke: spoke, fleet: fleet, labels: labels}, nil
}

// Compute returns a Spoke's desired state for a given Hub and labels, which need not be stored yet.
func (l Loader) Compute(
	ctx context.Context, hub *fleetv1.Hub, spoke *fleetv1.Spoke, labels desired.Labels,
) (desired.Cluster, error) {
	placed, err := l.placed(ctx, hub, spoke)
	if err != nil {
		return desired.Cluster{}, err
	}
	placeholders, err := l.Placeholders(ctx, hub)
	if err != nil {
		return desired.Cluster{}, err
	}
	rollbacks, err := l.rollbacks(ctx, hub)
	if err != nil {
		return desired.Cluster{}, err
	}
	return desired.ForCluster(desired.ClusterInputs{
		Hub:          hub,
		Spoke:        spoke,
		Labels:       labels,
		Placed:       placed,
		Placeholders: placeholders,
		Rollbacks:    rollbacks,
		Tenancy:      l.Tenancy,
		Only:         l.Only,
	}), nil
}

// Placeholders returns the placeholders of a Hub's revisions, by template name. It omits revisions not yet stored.
func (l Loader) Placeholders(ctx context.Context, hub *fleetv1.Hub) (map[string]sets.Set[string], error) {
	all := map[string]sets.Set[string]{}
	for _, stored := range hub.Status.AddOns {
		names, err := l.Library.Placeholders(ctx, stored.Template)
		if errors.As(err, new(*lifecycle.Error)) {
			continue
		}
		if err != nil {
			return nil, err
		}
		all[stored.Template] = names
	}
	return all, nil
}

// placed returns the add-ons that Open Cluster Management has enabled on a cluster because of their Placements.
func (l Loader) placed(ctx context.Context, hub *fleetv1.Hub, spoke *fleetv1.Spoke) ([]string, error) {
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	var names []string
	for _, definition := range definitions {
		if definition.PlacementRef == nil || slices.Contains(names, definition.Name) {
			continue
		}
		last, _ := definitions.Find(definition.Name, "")
		if last.PlacementRef == nil {
			continue
		}

		var enabled addonv1alpha1.ManagedClusterAddOn
		err := l.Cache.Get(ctx, client.ObjectKey{Namespace: spoke.Name, Name: definition.Name}, &enabled)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && enabled.DeletionTimestamp == nil {
			names = append(names, definition.Name)
		}
	}
	return names, nil
}

// IsPlaced reports whether an add-on's Placement is known to select a cluster. It reads the PlacementDecisions, because
// Open Cluster Management cannot enable the add-on while its previous ManagedClusterAddOn is still terminating.
func (l Loader) IsPlaced(ctx context.Context, hub *fleetv1.Hub, spoke *fleetv1.Spoke, name string) bool {
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	last, _ := definitions.Find(name, "")
	if last.PlacementRef == nil {
		return false
	}

	var decisions placementv1beta1.PlacementDecisionList
	namespace := client.InNamespace(cmp.Or(last.PlacementRef.Namespace, hub.Namespace))
	err := l.Live.List(ctx, &decisions, namespace,
		client.MatchingLabels{placementv1beta1.PlacementLabel: last.PlacementRef.Name})
	if err != nil {
		return false
	}
	for _, group := range decisions.Items {
		for _, decision := range group.Status.Decisions {
			if decision.ClusterName == spoke.Name {
				return true
			}
		}
	}
	return false
}

// Labels returns the labels of a Spoke's Cluster, or of its imported cluster.
func (l Loader) Labels(ctx context.Context, from client.Reader, spoke *fleetv1.Spoke) (desired.Labels, error) {
	access := addon.AccessOf(spoke.Spec.SpokeCluster)
	location, stored := addon.LocateKubeconfig(spoke.Namespace, access)
	if !stored {
		return desired.Labels{}, nil
	}
	var secret corev1.Secret
	err := from.Get(ctx, location.Secret, &secret, client.UnsafeDisableDeepCopy)
	if client.IgnoreNotFound(err) != nil {
		return desired.Labels{}, err
	}
	if lifecycle.Exists(&secret) && l.Tenancy.CheckKubeconfig(spoke.Namespace, &secret) != nil {
		return desired.Labels{Values: spoke.Status.ClusterLabels, Unknown: true}, nil
	}
	if secret.Labels[objectmeta.Imported] != "" {
		return desired.Labels{Values: objectmeta.UserLabels(&secret)}, nil
	}

	name := secret.Labels[clusterv1.ClusterNameLabel]
	if access.ClusterRef != nil {
		name = access.ClusterRef.Name
	}
	if name != "" && l.HasClusterAPI {
		var cluster clusterv1.Cluster
		key := client.ObjectKey{Namespace: location.Secret.Namespace, Name: name}
		err = from.Get(ctx, key, &cluster, client.UnsafeDisableDeepCopy)
		if !apierrors.IsNotFound(err) {
			return desired.Labels{Values: objectmeta.UserLabels(&cluster)}, err
		}
	}

	// A kubeconfig that belongs to no Cluster never has labels. Otherwise the labels are only missing for now.
	belongsToCluster := l.HasClusterAPI && secret.Labels[clusterv1.ClusterNameLabel] != ""
	if lifecycle.Exists(&secret) && !belongsToCluster {
		return desired.Labels{}, nil
	}
	return desired.Labels{Values: spoke.Status.ClusterLabels, Unknown: true}, nil
}

// Candidates finds the clusters of a namespace that a spokeSelector can select.
func (l Loader) Candidates(ctx context.Context, from client.Reader, namespace string) (desired.Candidates, error) {
	found := desired.Candidates{}
	if l.HasClusterAPI {
		var clusters clusterv1.ClusterList
		err := from.List(ctx, &clusters, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
		if err != nil {
			return nil, err
		}
		for i := range clusters.Items {
			found.AddCluster(&clusters.Items[i])
		}
	}

	var imports corev1.SecretList
	imported := client.HasLabels{objectmeta.Imported}
	err := from.List(ctx, &imports, client.InNamespace(namespace), imported, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}
	for i := range imports.Items {
		found.AddImport(&imports.Items[i])
	}
	return found, nil
}
