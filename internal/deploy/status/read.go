package status

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// WatchedKinds are the kinds whose changes can change an overview.
var WatchedKinds = []string{
	manifest.KindGitSync, manifest.KindFleetConfig, manifest.KindHub, manifest.KindSpoke,
	manifest.KindHostedCluster, manifest.KindCluster, manifest.KindHostedControlPlane, manifest.KindNodePool,
	manifest.KindROSAControlPlane, manifest.KindROSAMachinePool,
	manifest.KindPowerVSCluster, manifest.KindPowerVSImage, manifest.KindPowerVSMachine, manifest.KindMachineDeployment,
}

type key = client.ObjectKey

// hubObjects holds the objects that an overview is made from. Its methods do not change them.
type hubObjects struct {
	gitSyncs      map[key]*gitopsv1.GitSync
	queues        map[key]*fleetv1.NotificationQueue
	fleets        map[key]*fleetv1alpha1.FleetConfig
	hubs          map[key]*fleetv1.Hub
	spokes        map[key]*fleetv1.Spoke
	rollouts      map[key]*fleetv1.AddOnRollout
	hosted        map[key]*hostedv1.HostedCluster
	pools         map[key]*hostedv1.NodePool
	clusters      map[key]*clusterv1.Cluster
	controlPlanes map[key]*hostedv1.HostedControlPlane
	// imports are the kubeconfig Secrets of imported clusters.
	imports map[key]*metav1.PartialObjectMetadata
	rosa    rosaObjects
	powerVS powerVSObjects
}

// Read makes an overview of a running hub.
func Read(ctx context.Context, from client.Reader, hub Hub) (Overview, error) {
	objects, err := readObjects(ctx, gatedReader{Reader: from, gates: hub.Gates})
	if err != nil {
		return Overview{}, err
	}
	return objects.overview(hub), nil
}

func (o hubObjects) overview(hub Hub) Overview {
	all := Overview{Hub: hub, Clusters: o.clusterRows(), Fleets: o.fleetRows(), GitSyncs: o.gitSyncRows()}
	all.Prerequisites = o.prerequisiteRows()
	slices.SortFunc(all.Clusters, func(a, b Cluster) int {
		return cmp.Or(compareNames(a.Status, b.Status), cmp.Compare(a.Type, b.Type))
	})
	slices.SortFunc(all.Fleets, func(a, b Fleet) int {
		return cmp.Or(compareNames(a.Status, b.Status), cmp.Compare(a.Kind, b.Kind))
	})
	return all.filter(keepAll)
}

// gatedReader lists nothing for a kind whose feature gate is off on this hub.
type gatedReader struct {
	client.Reader
	gates features.Gates
}

func (r gatedReader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	kind, err := apiutil.GVKForObject(list, scheme.Hub())
	if err != nil {
		return err
	}
	if !r.gates.Allows(strings.TrimSuffix(kind.Kind, "List")) {
		return nil
	}
	return r.Reader.List(ctx, list, options...)
}

// Unavailable returns the overview of a hub that cannot be read.
func Unavailable(hub Hub) Overview {
	return Overview{Hub: hub, Clusters: []Cluster{}, Fleets: []Fleet{}}
}

func compareNames(a, b Status) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// readObjects lists owners before the objects that they own. If an owner's status is up to date, the objects that are
// read after it are then up to date too.
func readObjects(ctx context.Context, from gatedReader) (hubObjects, error) {
	var o hubObjects
	secrets := &metav1.PartialObjectMetadataList{}
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err := listAll(ctx, from,
		ifServed(listInto(&o.gitSyncs, &gitopsv1.GitSyncList{})),
		listInto(&o.fleets, &fleetv1alpha1.FleetConfigList{}),
		listInto(&o.hubs, &fleetv1.HubList{}),
		listInto(&o.spokes, &fleetv1.SpokeList{}),
		listInto(&o.hosted, &hostedv1.HostedClusterList{}),
		listInto(&o.pools, &hostedv1.NodePoolList{}),
		listInto(&o.clusters, &clusterv1.ClusterList{}),
		listInto(&o.controlPlanes, &hostedv1.HostedControlPlaneList{}),
		listInto(&o.powerVS.deployments, &clusterv1.MachineDeploymentList{}),
		listInto(&o.powerVS.capiMachines, &clusterv1.MachineList{}),
		listInto(&o.powerVS.clusters, &powervsv1.IBMPowerVSClusterList{}),
		listInto(&o.powerVS.images, &powervsv1.IBMPowerVSImageList{}),
		listInto(&o.powerVS.machines, &powervsv1.IBMPowerVSMachineList{}),
		listInto(&o.imports, secrets, client.HasLabels{objectmeta.Imported}),
	)
	if err != nil {
		return hubObjects{}, err
	}

	var optional []lister
	if len(o.hubs) > 0 {
		optional = append(optional, ifServed(listInto(&o.rollouts, &fleetv1.AddOnRolloutList{})))
	}
	hasReceivers := func(hub *fleetv1.Hub) bool { return len(hub.Spec.Notifications) > 0 }
	if slices.ContainsFunc(sortedByKey(o.hubs), hasReceivers) {
		optional = append(optional, listInto(&o.queues, &fleetv1.NotificationQueueList{}))
	}
	if err := listAll(ctx, from, optional...); err != nil {
		return hubObjects{}, err
	}

	if !from.gates.ROSA {
		return o, nil
	}
	err = listAll(ctx, from,
		listInto(&o.rosa.controlPlanes, &rosav1.ROSAControlPlaneList{}),
		listInto(&o.rosa.clusters, &infrav1.ROSAClusterList{}),
		listInto(&o.rosa.machinePools, &clusterv1.MachinePoolList{}),
		listInto(&o.rosa.pools, &infrav1.ROSAMachinePoolList{}),
		ifServed(listInto(&o.rosa.roleConfigs, &infrav1.ROSARoleConfigList{})),
		ifServed(listInto(&o.rosa.ocmRoles, &infrav1.ROSAOCMRoleConfigList{})),
		ifServed(listInto(&o.rosa.networks, &infrav1.ROSANetworkList{})),
	)
	return o, err
}

// lister lists the objects of one kind, and stores them.
type lister func(context.Context, client.Reader) error

// ifServed lists nothing on a hub that an earlier release has started, and that does not serve the kind yet.
func ifServed(list lister) lister {
	return func(ctx context.Context, from client.Reader) error {
		if err := list(ctx, from); !meta.IsNoMatchError(err) {
			return err
		}
		return nil
	}
}

// listAll runs listers in order, and stops at the first error.
func listAll(ctx context.Context, from client.Reader, listers ...lister) error {
	for _, list := range listers {
		if err := list(ctx, from); err != nil {
			return err
		}
	}
	return nil
}

// listInto returns a lister that stores the items of list in a new map, by key.
func listInto[T client.Object](into *map[key]T, list client.ObjectList, options ...client.ListOption) lister {
	return func(ctx context.Context, from client.Reader) error {
		if err := from.List(ctx, list, options...); err != nil {
			return err
		}
		*into = map[key]T{}
		return meta.EachListItem(list, func(item runtime.Object) error {
			typed, ok := item.(T)
			if !ok {
				return errors.New("a list holds items of another kind")
			}
			(*into)[client.ObjectKeyFromObject(typed)] = typed
			return nil
		})
	}
}

// sortedByKey returns objects in a fixed order, so that a cluster's message does not flicker between those of its
// parts.
func sortedByKey[T any](objects map[key]T) []T {
	keys := slices.SortedFunc(maps.Keys(objects), func(a, b key) int { return cmp.Compare(a.String(), b.String()) })
	var sorted []T
	for _, at := range keys {
		sorted = append(sorted, objects[at])
	}
	return sorted
}
