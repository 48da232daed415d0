package history

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// observe gathers the input of history.Next. It reads the snapshots through from, and all else from the cache. The
// input is incomplete if a cluster's values have not been stored yet.
func (r *reconciler) observe(
	ctx context.Context, from client.Reader, hub *fleetv1.Hub, record *fleetv1.AddOnHistory,
) (in history.Input, complete bool, err error) {
	in = history.Input{
		Entries:   record.Status.Revisions,
		Rollbacks: history.InEffect(record, hub),
		Now:       time.Now(),
	}
	var snapshotErr, targetErr error
	if n := len(in.Entries); n > 0 {
		in.Snapshot, snapshotErr = r.library.Snapshots.Get(ctx, from, record, in.Entries[n-1].Number)
	}
	if n := len(in.Rollbacks); n > 0 {
		in.Target, targetErr = r.library.Snapshots.Get(ctx, r.client, record, in.Rollbacks[n-1].Revision)
	}
	if err := errors.Join(snapshotErr, targetErr); err != nil {
		return in, false, err
	}

	complete, err = r.observeClusters(ctx, hub, record.Name, &in)
	if err != nil {
		return in, false, err
	}

	// These are read after the clusters, and so are at least as new as what has changed those.
	var rollout fleetv1.AddOnRollout
	var fleet fleetv1alpha1.FleetConfig
	rolloutErr := r.client.Get(ctx, client.ObjectKey{Name: record.Name}, &rollout, client.UnsafeDisableDeepCopy)
	fleetErr := r.client.Get(ctx, client.ObjectKeyFromObject(hub), &fleet, client.UnsafeDisableDeepCopy)
	in.Rollout = rollout.Status.RolloutProgress
	in.Generation = fleet.Generation
	return in, complete, errors.Join(client.IgnoreNotFound(rolloutErr), client.IgnoreNotFound(fleetErr))
}

func (r *reconciler) observeClusters(
	ctx context.Context, hub *fleetv1.Hub, name string, in *history.Input,
) (complete bool, _ error) {
	var addOns addonv1alpha1.ManagedClusterAddOnList
	err := r.client.List(ctx, &addOns, client.MatchingFields{addon.ByName: name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return false, err
	}

	complete = true
	in.Clusters = make([]history.Cluster, 0, len(addOns.Items))
	for i := range addOns.Items {
		item := &addOns.Items[i]
		template := addon.AssignmentOf(item).Template
		isAssigned := template != "" && template != addon.InstalledTemplate
		if objectmeta.OwnerOf(item).HubID != r.hubID || item.DeletionTimestamp != nil || !isAssigned {
			continue
		}

		cluster, belongs, err := r.observeCluster(ctx, hub, item, in.Snapshot)
		switch {
		case errors.As(err, new(*lifecycle.Error)):
			complete = false
		case err != nil:
			return false, err
		case belongs:
			cluster.Behind = cluster.Behind && len(in.Rollbacks) == 0
			in.Clusters = append(in.Clusters, cluster)
		}
	}
	slices.SortFunc(in.Clusters, func(a, b history.Cluster) int { return strings.Compare(a.Name, b.Name) })

	// A Hub that has changed meanwhile would have these assignments recorded under its earlier definition.
	var latest fleetv1.Hub
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(hub), &latest, client.UnsafeDisableDeepCopy); err != nil {
		return false, err
	}
	in.Definition = history.DefinitionOf(&latest, name)
	return complete, nil
}

// observeCluster reports too whether the cluster has its revision from the Hub.
func (r *reconciler) observeCluster(
	ctx context.Context, hub *fleetv1.Hub, item *addonv1alpha1.ManagedClusterAddOn, last history.Snapshot,
) (cluster history.Cluster, belongs bool, err error) {
	assignment := addon.Assignment{}.WithRevisionOf(addon.AssignmentOf(item))
	isCurrent := func(revision fleetv1.AddOnRevision) bool { return revision.Template == assignment.Template }
	cluster = history.Cluster{
		Name:       item.Namespace,
		Assignment: assignment,
		Values:     last.Values[assignment.Values],
		Health:     addon.Assess(item),
		Reverted:   addon.UpdateAttempted(item) && !addon.IsUpdating(item),
		Behind:     !slices.ContainsFunc(hub.Status.AddOns, isCurrent),
	}

	owner, err := r.library.HubOf(ctx, assignment.Template)
	if err != nil || owner.Namespace != hub.Namespace {
		return cluster, false, err
	}
	cluster.Version, err = r.library.Version(ctx, assignment.Template)
	if err == nil && assignment.Values != "" && cluster.Values == nil {
		cluster.Values, err = r.library.OwnValues(ctx, item)
	}
	return cluster, true, err
}

// recentEdit is how long after an edit a change of a cluster's own values is taken to follow from that edit.
const recentEdit = 5 * time.Minute

// attribute fills in who has made a new entry, and with which commit.
func (r *reconciler) attribute(
	ctx context.Context,
	hub *fleetv1.Hub,
	record *fleetv1.AddOnHistory,
	entry *fleetv1.HistoryEntry,
	snapshot history.Snapshot,
) error {
	var before fleetv1.HistoryEntry
	if n := len(record.Status.Revisions); n > 0 {
		before = record.Status.Revisions[n-1]
	}

	// The cache has no managed fields.
	root := &metav1.PartialObjectMetadata{}
	root.SetGroupVersionKind(fleetv1.GroupVersion.WithKind("Hub"))
	if metav1.GetControllerOf(hub) != nil {
		root.SetGroupVersionKind(fleetv1alpha1.GroupVersion.WithKind("FleetConfig"))
	}
	if err := r.apiReader.Get(ctx, client.ObjectKeyFromObject(hub), root); err != nil {
		return err
	}
	author, editedAt := objectmeta.LastEdit(root)
	mayFollowEdit := before.Definition.Spec != entry.Definition.Spec || time.Since(editedAt) < recentEdit
	if mayFollowEdit && (before.Generation != entry.Generation || entry.Generation == 0) {
		entry.By = author.By
		entry.Commit = author.Commit
	}

	// Content that is new from the add-on's own repository has that repository's commit.
	var template addonv1alpha1.AddOnTemplate
	name := snapshot.Clusters[snapshot.Changed[0]].Template
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, &template); err != nil {
		return client.IgnoreNotFound(err)
	}
	if origin := objectmeta.AuthorOf(&template); origin.Commit != "" && !slices.Contains(before.Templates, name) {
		entry.Commit = origin.Commit
		if before.Definition.Fields == entry.Definition.Fields {
			entry.By = origin.By
		}
	}
	return nil
}
