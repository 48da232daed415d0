package inputs

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
)

// rollbacks returns the rollbacks that are in effect for a Hub's add-ons, by add-on. The Hub includes the defaults.
func (l Loader) rollbacks(ctx context.Context, hub *fleetv1.Hub) (map[string][]desired.Rollback, error) {
	namespaces := []string{hub.Namespace}
	if slices.ContainsFunc(hub.Status.AddOns, func(revision fleetv1.AddOnRevision) bool { return revision.Default }) {
		namespaces = slices.Compact(append(namespaces, addon.DefaultHub.Namespace))
	}

	byAddOn := map[string][]desired.Rollback{}
	for _, namespace := range namespaces {
		records, err := l.histories(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for i := range records {
			record := &records[i]
			if len(record.Spec.Rollbacks) == 0 || definingNamespace(hub, record.Name) != record.Namespace {
				continue
			}
			byAddOn[record.Name], err = l.withSnapshots(ctx, record, history.InEffect(record, hub))
			if err != nil {
				return nil, err
			}
		}
	}
	return byAddOn, nil
}

// histories returns the AddOnHistories in a namespace that the caller needs.
func (l Loader) histories(ctx context.Context, namespace string) ([]fleetv1.AddOnHistory, error) {
	if l.Only == "" {
		var records fleetv1.AddOnHistoryList
		err := l.Cache.List(ctx, &records, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
		return records.Items, err
	}

	var record fleetv1.AddOnHistory
	err := l.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: l.Only}, &record, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return []fleetv1.AddOnHistory{record}, nil
}

// definingNamespace returns the namespace of the Hub that defines an add-on.
func definingNamespace(hub *fleetv1.Hub, name string) string {
	isDefault := false
	for _, revision := range hub.Status.AddOns {
		if revision.Name == name && !revision.Default {
			return hub.Namespace
		}
		isDefault = isDefault || revision.Name == name
	}
	if isDefault {
		return addon.DefaultHub.Namespace
	}
	return hub.Namespace
}

func (l Loader) withSnapshots(
	ctx context.Context, record *fleetv1.AddOnHistory, rollbacks []fleetv1.ManualRollback,
) ([]desired.Rollback, error) {
	var all []desired.Rollback
	for _, rollback := range rollbacks {
		snapshot, err := l.Library.Snapshots.Get(ctx, l.Cache, record, rollback.Revision)
		if err != nil {
			return nil, err
		}
		all = append(all, desired.Rollback{ManualRollback: rollback, Snapshot: snapshot})
	}
	return all, nil
}
