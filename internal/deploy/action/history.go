package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// History is an add-on's history, with only the rollbacks that are in effect.
type History struct {
	*fleetv1.AddOnHistory
	// Paused is true if the add-on is paused on all clusters.
	Paused bool

	// hub defines the add-on.
	hub *fleetv1.Hub
}

// UnknownAddOnError means that no Hub defines an add-on.
type UnknownAddOnError struct{ error }

// History reads the history of an add-on.
func (h Hub) History(ctx context.Context, name string) (History, error) {
	var registered addonv1alpha1.ClusterManagementAddOnList
	if err := h.Hub.List(ctx, &registered, client.MatchingLabels{objectmeta.HubID: h.HubID}); err != nil {
		return History{}, err
	}
	var names []string
	for _, each := range registered.Items {
		names = append(names, each.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		err := fmt.Errorf("there is no add-on named %s%s", name, document.Suggest(name, names))
		return History{}, UnknownAddOnError{err}
	}

	hub := &fleetv1.Hub{}
	if err := h.Hub.Get(ctx, objectmeta.OwnerOf(&registered.Items[i]).Key(), hub); err != nil {
		return History{}, err
	}
	record := &fleetv1.AddOnHistory{ObjectMeta: metav1.ObjectMeta{Namespace: hub.Namespace, Name: name}}
	err := h.Hub.Get(ctx, client.ObjectKeyFromObject(record), record)
	record.Spec.Rollbacks = history.InEffect(record, hub)
	found := History{AddOnHistory: record, Paused: objectmeta.Paused(&registered.Items[i]), hub: hub}
	return found, client.IgnoreNotFound(err)
}

// Holds says which clusters are held at which revisions.
func (h History) Holds() []string {
	var lines []string
	for _, each := range h.Spec.Rollbacks {
		subject := "All clusters"
		if each.ClusterSelector != nil {
			subject = "The clusters with " + metav1.FormatLabelSelector(each.ClusterSelector)
		}
		lines = append(lines,
			fmt.Sprintf("%s are held at revision %d until the definition changes.", subject, each.Revision))
	}
	return lines
}

// ClustersOf names the clusters that a revision has changed, or counts them if they are many.
func ClustersOf(revision fleetv1.RevisionSummary) string {
	const named = 3
	if revision.ClusterCount > named {
		return lifecycle.Count(int(revision.ClusterCount), "cluster")
	}
	return strings.Join(revision.Clusters, ", ")
}

// NotesOf says what a revision returns to, who has approved it, and why it has failed.
func NotesOf(revision fleetv1.RevisionSummary) []string {
	var notes []string
	if revision.RollbackTo != 0 {
		notes = append(notes, fmt.Sprintf("a rollback to revision %d", revision.RollbackTo))
	}
	for _, given := range revision.Approvals {
		notes = append(notes, fmt.Sprintf("stage %d was approved by %s at %s",
			given.Stage, cmp.Or(given.By, "somebody"), given.Time.Local().Format(time.DateTime)))
	}
	if revision.Message != "" {
		notes = append(notes, revision.Message)
	}
	return notes
}
