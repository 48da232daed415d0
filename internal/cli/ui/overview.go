package ui

import (
	"fmt"
	"maps"
	"slices"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	maxProblems          = 50
	maxClustersOfProblem = 8
	maxRemarks           = 10
)

type overviewContent struct {
	// Headline says how the fleet is, in the tone of State.
	Headline, State string
	Totals          status.Totals
	Approvals       []approvalItem
	Problems        []problemItem
	// MoreProblems counts those that are not listed.
	MoreProblems int
	Rollouts     []rolloutItem
	AddOns       []status.AddOnSummary
	GitSyncs     []gitSyncItem
	Remarks      []string
}

type problemItem struct {
	status.Problem
	Shown []status.ClusterName
	// Grid is the grid of the clusters in that state, if there are more than are shown.
	Grid string
}

type rolloutItem struct {
	status.Rollout
	State string
}

type gitSyncItem struct {
	status.GitSync
	Buttons []button
}

// approvalItem is something that waits for an approval.
type approvalItem struct {
	Title, Text string
	// AddOn is empty for a commit.
	AddOn  string
	Review string
}

func overviewPage(r request) (page, error) {
	if len(r.Clusters)+len(r.Fleets)+len(r.GitSyncs)+len(r.Prerequisites)+len(r.problems) == 0 {
		return emptyPage(r), nil
	}
	content := overviewContent{
		Totals:       r.totals,
		Approvals:    r.approvals,
		MoreProblems: max(0, len(r.problems)-maxProblems),
		AddOns:       r.addOns,
		Remarks:      r.remarks[:min(len(r.remarks), maxRemarks)],
	}
	content.Headline, content.State = headline(r.snapshot)
	for _, problem := range r.problems[:min(len(r.problems), maxProblems)] {
		content.Problems = append(content.Problems, newProblemItem(problem))
	}
	for _, fleet := range r.Fleets {
		for _, rollout := range fleet.Rollouts {
			if rollout.IsOpen() {
				content.Rollouts = append(content.Rollouts, rolloutItem{rollout, rolloutState(rollout)})
			}
		}
	}
	for _, sync := range r.GitSyncs {
		of := subject{Namespace: sync.Namespace, GitSync: sync.Name}
		buttons := of.buttons(r, sync.State == lifecycle.StatePaused)
		content.GitSyncs = append(content.GitSyncs, gitSyncItem{sync, buttons})
	}
	return page{
		Title:    content.Headline,
		Section:  "overview",
		Refresh:  fromMemory,
		Content:  content,
		template: "overview.html",
	}, nil
}

func emptyPage(r request) page {
	return page{
		Title:    "No clusters",
		Refresh:  fromMemory,
		Content:  r.command,
		template: "empty.html",
	}
}

// headline names the worst that there is.
func headline(now *snapshot) (text, state string) {
	if now.Ready {
		return "Everything is ready", string(lifecycle.StateReady)
	}
	if len(now.Hub.Problems) > 0 {
		return "The hub has a problem", string(lifecycle.StateStalled)
	}
	state = string(lifecycle.StateWaiting)
	if len(now.problems) > 0 {
		state = now.problems[0].State
	}
	notReady := now.totals.Clusters.Problems()
	if notReady == 0 {
		return "The fleet is not ready", state
	}
	verb := map[bool]string{true: "is", false: "are"}[notReady == 1]
	return fmt.Sprintf("%d of %s %s not ready", notReady, lifecycle.Count(len(now.Clusters), "cluster"), verb), state
}

func newProblemItem(problem status.Problem) problemItem {
	item := problemItem{Problem: problem, Shown: problem.Clusters}
	if len(item.Shown) > maxClustersOfProblem {
		item.Shown = item.Shown[:maxClustersOfProblem]
		item.Grid = filter{State: problem.State, AddOn: problem.AddOn}.path(1)
	}
	return item
}

func rolloutState(rollout status.Rollout) string {
	switch {
	case rollout.Phase != fleetv1.RolloutProgressing:
	case rollout.PendingApproval != nil:
		return string(fleetv1.AddOnPendingApproval)
	case rollout.NextWindow != nil:
		return string(lifecycle.StateWaiting)
	}
	return string(rollout.Phase)
}

// approvalItems has one item for the deletions of an add-on on all clusters.
func approvalItems(pending action.Approvals) []approvalItem {
	var items []approvalItem
	clusters := map[string][]string{}
	for _, deletion := range pending.Deletions {
		clusters[deletion.AddOn] = append(clusters[deletion.AddOn], deletion.Cluster)
	}
	for _, addOn := range slices.Sorted(maps.Keys(clusters)) {
		items = append(items, approvalItem{
			Title:  "Deletion from " + addOn,
			Text:   "On " + lifecycle.FirstFew(clusters[addOn]) + ".",
			AddOn:  addOn,
			Review: subject{AddOn: addOn}.path(verbApprove),
		})
	}
	for _, sync := range pending.Commits {
		items = append(items, approvalItem{
			Title:  "Commit " + git.Short(sync.Pending.Commit) + " of " + sync.Label(),
			Text:   sync.Message,
			Review: subject{Namespace: sync.Namespace, GitSync: sync.Name}.path(verbApprove),
		})
	}
	for _, stage := range pending.Stages {
		items = append(items, approvalItem{
			Title: fmt.Sprintf("Stage %d of %s", stage.Stage, stage.AddOn),
			Text: fmt.Sprintf("The new revision is on %d of %s.",
				stage.Updated, lifecycle.Count(stage.Clusters, "cluster")),
			AddOn:  stage.AddOn,
			Review: subject{AddOn: stage.AddOn}.path(verbApprove),
		})
	}
	return items
}
