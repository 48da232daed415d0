package notification

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/notification"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// sameEdit covers a revision that has come with the first receiver, and was recorded just before the queue.
const sameEdit = 5 * time.Second

// observe gathers the input of notification.Next from the cache.
func (r *reconciler) observe(
	ctx context.Context, hub *fleetv1.Hub, queue *fleetv1.NotificationQueue,
) (notification.Input, error) {
	in := notification.Input{
		Reported:  queue.Status.Reported,
		Since:     queue.CreationTimestamp.Add(-sameEdit),
		Revisions: map[string][]fleetv1.HistoryEntry{},
		Approvals: map[string]notification.Approval{},
		Health:    map[string]notification.Health{},
		Delay:     r.Delay,
		Now:       time.Now(),
	}
	errs := []error{r.observeSpokes(ctx, hub, in), r.observeGitSync(ctx, hub, in)}
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	for _, definition := range definitions {
		errs = append(errs, r.observeAddOn(ctx, hub, definition.Name, in))
	}
	return in, errors.Join(errs...)
}

func (r *reconciler) observeSpokes(ctx context.Context, hub *fleetv1.Hub, in notification.Input) error {
	var spokes fleetv1.SpokeList
	ofHub := client.MatchingFields{addon.ByHub: client.ObjectKeyFromObject(hub).String()}
	if err := r.client.List(ctx, &spokes, ofHub, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}

	r.batch.SetClusters(client.ObjectKeyFromObject(hub), len(spokes.Items))

	pendingOn := map[string][]string{}
	for i := range spokes.Items {
		spoke := &spokes.Items[i]
		in.Health["cluster "+spoke.Name] = healthOfCluster(spoke)
		for _, each := range spoke.Status.AddOns {
			if each.PendingDeletion != nil {
				pendingOn[each.Name] = append(pendingOn[each.Name], spoke.Name)
			}
		}
	}
	for name, clusters := range pendingOn {
		slices.Sort(clusters)
		text := fmt.Sprintf("add-on %s: a deletion on %s waits for an approval; run `slipway approve %[1]s`",
			name, lifecycle.FirstFew(clusters))
		in.Approvals["deletion "+name] = notification.Approval{AddOn: name, Text: text}
	}
	return nil
}

// healthOfCluster says whether a cluster that has joined can be reached. Its add-ons are reported by themselves.
func healthOfCluster(spoke *fleetv1.Spoke) notification.Health {
	outcome := lifecycle.Assess(spoke, spoke.Status.Status)
	undecided := []string{lifecycle.NotObserved.Reason, lifecycle.ConditionPaused, addon.ReasonConnecting}
	switch {
	case spoke.Status.Joined == nil, slices.Contains(undecided, outcome.Reason):
		return notification.Health{}
	case outcome.Reason == addon.ReasonUnreachable, outcome.Reason == "NoCluster":
		return notification.Health{Cause: outcome.Message}
	}
	return notification.Health{Healthy: true}
}

func (r *reconciler) observeAddOn(ctx context.Context, hub *fleetv1.Hub, name string, in notification.Input) error {
	var registered addonv1alpha1.ClusterManagementAddOn
	err := r.client.Get(ctx, client.ObjectKey{Name: name}, &registered, client.UnsafeDisableDeepCopy)
	if err != nil || objectmeta.OwnerOf(&registered) != objectmeta.OwnerFor(r.HubID, hub) {
		return client.IgnoreNotFound(err) // The name may be that of another team's add-on.
	}

	var record fleetv1.AddOnHistory
	var rollout fleetv1.AddOnRollout
	var addOns addonv1alpha1.ManagedClusterAddOnList
	err = errors.Join(
		client.IgnoreNotFound(r.client.Get(ctx, client.ObjectKey{Namespace: hub.Namespace, Name: name}, &record)),
		client.IgnoreNotFound(r.client.Get(ctx, client.ObjectKey{Name: name}, &rollout)),
		r.client.List(ctx, &addOns, client.MatchingFields{addon.ByName: name}, client.UnsafeDisableDeepCopy),
	)
	if err != nil {
		return err
	}

	in.Revisions[name] = record.Status.Revisions
	for _, request := range rollout.Status.Requested {
		text := fmt.Sprintf("add-on %s: stage %d waits for an approval; run `slipway approve %[1]s`", name,
			request.Stage)
		in.Approvals["stage "+request.ID] = notification.Approval{AddOn: name, Text: text}
	}
	in.Health["add-on "+name] = healthOfAddOn(hub, addOns.Items, record.Status.Revisions)
	return nil
}

// healthOfAddOn leaves out the clusters that a rollout's own messages cover.
func healthOfAddOn(
	hub *fleetv1.Hub, addOns []addonv1alpha1.ManagedClusterAddOn, entries []fleetv1.HistoryEntry,
) notification.Health {
	inProgress := sets.New[string]()
	if len(entries) > 0 && entries[len(entries)-1].Outcome == fleetv1.RevisionProgressing {
		for _, revision := range hub.Status.AddOns {
			inProgress.Insert(revision.Template)
		}
	}

	causes := map[string]string{}
	var unhealthy []string
	allReady := true
	for i := range addOns {
		item := &addOns[i]
		outcome := addon.Assess(item)
		allReady = allReady && outcome.State == lifecycle.StateReady
		isNew := inProgress.Has(addon.AssignmentOf(item).Template) && item.DeletionTimestamp == nil
		inRollout := addon.IsUpdating(item) || isNew
		if addon.IsFailing(outcome) && !inRollout {
			causes[item.Namespace] = outcome.Message
			unhealthy = append(unhealthy, item.Namespace)
		}
	}
	if len(unhealthy) == 0 {
		return notification.Health{Healthy: allReady}
	}
	slices.Sort(unhealthy)
	return notification.Health{Cause: "on " + lifecycle.FirstFew(unhealthy) + ": " + causes[unhealthy[0]]}
}

// observeGitSync covers the GitSync that has applied the fleet, if that is in the same namespace.
func (r *reconciler) observeGitSync(ctx context.Context, hub *fleetv1.Hub, in notification.Input) error {
	var root client.Object = hub
	if metav1.GetControllerOf(hub) != nil {
		root = &fleetv1alpha1.FleetConfig{}
		if err := r.client.Get(ctx, client.ObjectKeyFromObject(hub), root, client.UnsafeDisableDeepCopy); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	key, isFromGit := objectmeta.GitSyncOf(root)
	if !isFromGit || key.Namespace != hub.Namespace {
		return nil
	}
	var sync gitopsv1.GitSync
	if err := r.client.Get(ctx, key, &sync, client.UnsafeDisableDeepCopy); err != nil {
		return client.IgnoreNotFound(err)
	}

	subject := "GitSync " + sync.Name
	synced := meta.FindStatusCondition(sync.Status.Conditions, gitopsv1.ConditionSynced)
	in.Health[subject] = notification.Health{Healthy: synced != nil && synced.Status == metav1.ConditionTrue}
	switch {
	case synced == nil:
	case synced.Reason == addon.ReasonPendingApproval && sync.Status.Pending != nil:
		in.Approvals["commit "+sync.Status.Pending.ID] = notification.Approval{Text: subject + ": " + synced.Message}
	case synced.Status == metav1.ConditionFalse && synced.Reason != gitopsv1.ReasonApplying:
		in.Health[subject] = notification.Health{Cause: synced.Message}
	}
	return nil
}
