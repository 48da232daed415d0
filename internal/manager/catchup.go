package manager

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// catchUpTimeout is how long the cache gets to reach one list. It then starts over with a new list.
const catchUpTimeout = 3 * time.Second

// awaitCache returns once the cache is at least as new as the hub was at the call, for each kind that decides which
// revision a cluster gets.
func (m *Manager) awaitCache(ctx context.Context) error {
	for _, list := range []client.ObjectList{
		&fleetv1alpha1.FleetConfigList{},
		&fleetv1.HubList{},
		&fleetv1.SpokeList{},
		&fleetv1.AddOnRolloutList{},
		&fleetv1.AddOnHistoryList{},
		&corev1.SecretList{},
		&addonv1alpha1.ClusterManagementAddOnList{},
		&addonv1alpha1.ManagedClusterAddOnList{},
	} {
		if err := m.awaitKind(ctx, list); err != nil {
			return fmt.Errorf("waiting for the cache of %T: %w", list, err)
		}
	}
	return nil
}

func (m *Manager) awaitKind(ctx context.Context, cached client.ObjectList) error {
	live, err := m.listVersions(ctx, cached)
	if err != nil {
		return err
	}
	hasCaughtUp := func(ctx context.Context) (bool, error) {
		if err := m.GetCache().List(ctx, cached, client.UnsafeDisableDeepCopy); err != nil {
			return false, err
		}
		inCache := map[client.ObjectKey]string{}
		err := addVersions(inCache, cached)
		return live.isReachedBy(inCache), err
	}
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, catchUpTimeout, true, hasCaughtUp)
}

// versions holds the resource versions of a list, and of its objects.
type versions struct {
	list    string
	objects map[client.ObjectKey]string
}

// isReachedBy reports whether a cache has seen every change up to the list. Events come in order, so one object that
// is newer than the list proves that.
func (v versions) isReachedBy(cached map[client.ObjectKey]string) bool {
	same := len(cached) == len(v.objects)
	for key, version := range cached {
		if lifecycle.Newer(version, v.list) {
			return true
		}
		same = same && version == v.objects[key]
	}
	return same
}

// listVersions reads the metadata of one kind past the cache.
func (m *Manager) listVersions(ctx context.Context, of client.ObjectList) (versions, error) {
	kind, err := m.GetClient().GroupVersionKindFor(of)
	if err != nil {
		return versions{}, err
	}
	live := versions{objects: map[client.ObjectKey]string{}}
	next := ""
	for {
		page := &metav1.PartialObjectMetadataList{}
		page.SetGroupVersionKind(kind)
		if err := m.GetAPIReader().List(ctx, page, client.Limit(2000), client.Continue(next)); err != nil {
			return versions{}, err
		}
		live.list = page.ResourceVersion
		if err := addVersions(live.objects, page); err != nil || page.Continue == "" {
			return live, err
		}
		next = page.Continue
	}
}

func addVersions(to map[client.ObjectKey]string, list client.ObjectList) error {
	return meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok {
			to[client.ObjectKeyFromObject(object)] = object.GetResourceVersion()
		}
		return nil
	})
}
