package ui

import (
	"context"
	"maps"
	"slices"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	maxEvents = 25
	// eventsTimeout keeps a slow list of events from holding up the rest of the page.
	eventsTimeout = 5 * time.Second
)

type clusterContent struct {
	status.Cluster
	LabelLinks []link
	Buttons    []button
	Events     []event
	// EventsError says why the events could not be read.
	EventsError string
}

type link struct{ Text, Path string }

type event struct {
	Time                 time.Time
	Object, Reason, Note string
	IsWarning            bool
}

func (r request) cluster() (status.Cluster, error) {
	name := status.ClusterName{Namespace: r.PathValue("namespace"), Name: r.PathValue("cluster")}
	return findCluster(r.Overview, name)
}

func clusterPage(r request) (page, error) {
	cluster, err := r.cluster()
	if err != nil {
		return page{}, err
	}
	content := clusterContent{Cluster: cluster}
	for _, key := range slices.Sorted(maps.Keys(cluster.Labels)) {
		label := key + "=" + cluster.Labels[key]
		content.LabelLinks = append(content.LabelLinks, link{Text: label, Path: filter{Labels: label}.path(1)})
	}
	if len(cluster.Pausable()) > 0 {
		isPaused := slices.ContainsFunc(cluster.Objects, func(o status.Object) bool {
			return lifecycle.Paused(o.Conditions)
		})
		content.Buttons = subject{Namespace: cluster.Namespace, Cluster: cluster.Name}.buttons(r, isPaused)
	}
	content.Events, err = recentEvents(r.Context(), r.hub, cluster)
	if err != nil {
		content.EventsError = err.Error()
	}
	return page{
		Title:    cluster.Label(),
		Section:  "clusters",
		Refresh:  fromHub,
		Content:  content,
		template: "cluster.html",
	}, nil
}

// recentEvents returns the hub's events about a cluster, its pools and its add-ons, the newest first.
func recentEvents(ctx context.Context, hub action.Hub, cluster status.Cluster) ([]event, error) {
	ctx, cancel := context.WithTimeout(ctx, eventsTimeout)
	defer cancel()
	found, err := listEvents(ctx, hub.Hub, cluster)

	var events []event
	for _, each := range found {
		events = append(events, event{
			Time:      lastSeen(each),
			Object:    each.Regarding.Kind + " " + each.Regarding.Name,
			Reason:    each.Reason,
			Note:      each.Note,
			IsWarning: each.Type == "Warning",
		})
	}
	slices.SortStableFunc(events, func(a, b event) int { return b.Time.Compare(a.Time) })
	return events[:min(len(events), maxEvents)], err
}

func listEvents(ctx context.Context, hub apply.Hub, cluster status.Cluster) ([]eventsv1.Event, error) {
	// A cluster's ManagedClusterAddOns are in the namespace with its name.
	queries := [][]client.ListOption{
		{client.InNamespace(cluster.Name), client.MatchingFields{"regarding.kind": "ManagedClusterAddOn"}},
	}
	names := sets.New(cluster.Name)
	for _, object := range cluster.Objects {
		names.Insert(object.Name)
	}
	for _, pool := range cluster.Pools {
		names.Insert(pool.Name)
	}
	for _, name := range sets.List(names) {
		queries = append(queries,
			[]client.ListOption{client.InNamespace(cluster.Namespace), client.MatchingFields{"regarding.name": name}})
	}

	var all []eventsv1.Event
	for _, query := range queries {
		var list eventsv1.EventList
		if err := hub.List(ctx, &list, query...); err != nil {
			return all, err
		}
		all = append(all, list.Items...)
	}
	return all, nil
}

func lastSeen(e eventsv1.Event) time.Time {
	switch {
	case e.Series != nil:
		return e.Series.LastObservedTime.Time
	case !e.EventTime.IsZero():
		return e.EventTime.Time
	}
	return e.DeprecatedLastTimestamp.Time
}
