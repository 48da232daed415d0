package ui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
)

const (
	maxClustersOfStage = 24
	stagePassed        = "Passed"
	stageNotStarted    = "NotStarted"
)

type addOnContent struct {
	Name     string
	Summary  status.AddOnSummary
	Buttons  []button
	Grid     string
	Problems []problemItem
	// Rollout is nil if all clusters get a revision at once. They are then the only stage.
	Rollout *rolloutItem
	Stages  []stage
	Holds   []string
	// History has the newest revision first.
	History []revisionItem
	// NoHistory says why there is none to show.
	NoHistory string
}

type stage struct {
	Number int
	State  string
	// Rules say which clusters the stage has, and what it waits for.
	Rules    []string
	Clusters []stageCluster
	// More counts the clusters that are not listed.
	More int
}

type stageCluster struct {
	status.ClusterName
	AddOn fleetv1.SpokeAddOnStatus
}

type revisionItem struct {
	fleetv1.RevisionSummary
	// Changes and Rollback are paths, or empty.
	Changes, Rollback string
}

func addOnsPage(r request) (page, error) {
	if len(r.Clusters) == 0 {
		return emptyPage(r), nil
	}
	return page{
		Title:    "Add-ons",
		Section:  "add-ons",
		Refresh:  fromMemory,
		Content:  r.addOns,
		template: "addons.html",
	}, nil
}

func addOnPage(r request) (page, error) {
	name := r.PathValue("addOn")
	content := addOnContent{Name: name, Grid: filter{AddOn: name}.path(1)}
	i := slices.IndexFunc(r.addOns, func(each status.AddOnSummary) bool { return each.Name == name })
	if i >= 0 {
		content.Summary = r.addOns[i]
	}
	// An add-on that is being removed is still on its clusters, and is no longer defined.
	history, err := r.hub.History(r.Context(), name)
	isUndefined := errors.As(err, &action.UnknownAddOnError{})
	switch {
	case isUndefined && i < 0:
		return page{}, notFound(fmt.Sprintf("There is no add-on named %s.", name))
	case err != nil:
		content.NoHistory = err.Error()
		if isUndefined {
			content.NoHistory = "The add-on is no longer defined."
		}
		content.Buttons = slices.DeleteFunc(subject{AddOn: name}.buttons(r, false), func(b button) bool {
			return b.Path == subject{AddOn: name}.path(verbPause)
		})
	default:
		content.Buttons = subject{AddOn: name}.buttons(r, history.Paused)
		content.addHistory(history, r.readOnly)
	}

	content.addStages(r.snapshot)
	for _, problem := range r.problems {
		if problem.AddOn == name && len(content.Problems) < maxProblems {
			content.Problems = append(content.Problems, newProblemItem(problem))
		}
	}
	return page{Title: name, Section: "add-ons", Refresh: fromHub, Content: content, template: "addon.html"}, nil
}

func (c *addOnContent) addHistory(history action.History, readOnly bool) {
	c.Holds = history.Holds()
	if len(c.Holds) > 0 && !readOnly {
		c.Buttons = append(c.Buttons, button{Text: "End the rollback", Path: subject{AddOn: c.Name}.path(verbCancel)})
	}

	entries := history.Status.Revisions
	for i, entry := range slices.Backward(entries) {
		item := revisionItem{RevisionSummary: entry.RevisionSummary}
		if i > 0 {
			item.Changes = diffPath(c.Name, entries[i-1].Number, entry.Number)
		}
		if i < len(entries)-1 && entry.Snapshot != "" && !readOnly {
			item.Rollback = subject{AddOn: c.Name, To: strconv.Itoa(int(entry.Number))}.path(verbRollBack)
		}
		c.History = append(c.History, item)
	}
}

func (c *addOnContent) addStages(now *snapshot) {
	var rollout status.Rollout
	for _, fleet := range now.Fleets {
		for _, each := range fleet.Rollouts {
			if each.AddOn == c.Name {
				rollout = each
				c.Rollout = &rolloutItem{each, rolloutState(each)}
			}
		}
	}
	c.Stages = stagesOf(c.Name, rollout, now.clusters)
}

// stagesOf sorts an add-on's clusters into the stages. Those that no stage selects make up a last one.
func stagesOf(name string, rollout status.Rollout, clusters []status.Cluster) []stage {
	settings := rollout.Settings.Stages
	stages := make([]stage, len(settings)+1)
	for _, cluster := range clusters {
		if addOn, has := cluster.AddOn(name); has {
			in := &stages[desired.StageOf(rollout.Settings, cluster.Labels).Index]
			in.Clusters = append(in.Clusters, stageCluster{cluster.ID(), addOn})
		}
	}
	if len(stages[len(settings)].Clusters) == 0 {
		stages = stages[:len(settings)]
	}

	for i := range stages {
		s := &stages[i]
		s.Number = i + 1
		s.State = stageState(rollout, s.Number)
		s.Rules = rulesOf(append(slices.Clip(settings), fleetv1.Stage{})[i])
		slices.SortStableFunc(s.Clusters, func(a, b stageCluster) int {
			return status.CompareStates(a.AddOn.State, b.AddOn.State)
		})
		s.More = max(0, len(s.Clusters)-maxClustersOfStage)
		s.Clusters = s.Clusters[:len(s.Clusters)-s.More]
	}
	return stages
}

func stageState(rollout status.Rollout, number int) string {
	switch {
	case rollout.Phase == fleetv1.RolloutComplete, number < rollout.Stage:
		return stagePassed
	case number == max(1, rollout.Stage):
		return rolloutState(rollout)
	}
	return stageNotStarted
}

func rulesOf(s fleetv1.Stage) []string {
	rules := []string{"all other clusters"}
	if selector := s.ClusterSelector; selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		rules[0] = metav1.FormatLabelSelector(selector)
	}
	if s.Approval == fleetv1.ApprovalManual {
		rules = append(rules, "needs an approval")
	}
	for _, window := range s.Windows {
		rules = append(rules,
			fmt.Sprintf("window %s %s for %s", window.Schedule, cmp.Or(window.TimeZone, "UTC"), window.Duration))
	}
	if s.MaxConcurrent > 0 {
		rules = append(rules, fmt.Sprintf("%d at a time", s.MaxConcurrent))
	}
	if s.Soak != "" {
		rules = append(rules, fmt.Sprintf("soaks for %s", s.Soak))
	}
	return rules
}
