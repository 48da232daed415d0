package ui

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// The actions.
const (
	verbApprove  = "approve"
	verbPause    = "pause"
	verbResume   = "resume"
	verbRetry    = "retry"
	verbRollBack = "roll-back"
	verbCancel   = "end-rollback"
)

// doneMessages are by verb, so that no address can put words of its own on a page.
var doneMessages = map[string]string{
	verbApprove:  "Your approval has been sent.",
	verbPause:    "The pause has been requested. It is in effect once the state is Paused.",
	verbResume:   "The pause has been lifted.",
	verbRetry:    "The retry has been requested.",
	verbRollBack: "The rollback has been requested.",
	verbCancel:   "The rollback has been ended.",
}

// proposal is an action that has been worked out, and that waits for a yes.
type proposal struct {
	Subject subject
	Title   string
	Text    string
	// Lines list exactly what is affected.
	Lines []string
	// Report holds the changes on the clusters, if they have been worked out.
	Report *diff.Report
	// Changes is the path of a page with more.
	Changes string
	// Button is empty if there is nothing to do.
	Button        string
	IsDestructive bool
	// HasSelector is true if the clusters can be narrowed down by their labels.
	HasSelector bool

	// Plan identifies what the page shows. The action is carried out only if it is still the same.
	Plan       string
	Path       string
	HasChanged bool

	// covers is what the plan covers beyond the lines, such as the UIDs of objects.
	covers string
	send   func(context.Context) error
}

// propose works an action out from the hub as it is now, and not from the snapshot.
func propose(r request) (proposal, error) {
	verb := r.PathValue("verb")
	if doneMessages[verb] == "" {
		return proposal{}, notFound("There is no such action.")
	}
	s := subjectIn(r.URL.Query())
	all, err := r.hub.Overview(r.Context())
	if err != nil {
		return proposal{}, err
	}
	of, err := s.resolve(all)
	if err != nil {
		return proposal{}, err
	}

	var p proposal
	switch verb {
	case verbApprove:
		p, err = proposeApproval(r, of)
	case verbPause, verbResume:
		p = proposePause(r.hub.Hub, all, of, verb == verbPause)
	case verbRetry:
		p = proposeRetry(r.hub.Hub, all, of)
	default:
		p, err = proposeRollback(r, s, verb == verbCancel)
	}
	p.Subject = s
	p.Path = s.path(verb)
	p.Plan = objectmeta.Hash(append([]string{p.Path, p.covers}, p.Lines...))
	return p, err
}

func (p proposal) page() page { return page{Title: p.Title, Content: p, template: "confirm.html"} }

// confirmPage is never refreshed, so that what is approved is what has been read.
func confirmPage(r request) (page, error) {
	p, err := propose(r)
	return p.page(), err
}

func carryOut(r request) (page, error) {
	// Labels that were typed after the plan was made lead to a new plan, whichever button was pressed.
	s := subjectIn(r.URL.Query())
	typed := strings.TrimSpace(r.PostFormValue("l"))
	if typed != s.Labels || r.PostFormValue("again") != "" {
		s.Labels = typed
		return page{redirect: s.path(r.PathValue("verb"))}, nil
	}

	p, err := propose(r)
	if err != nil {
		return page{}, err
	}
	if p.Button == "" || r.PostFormValue("plan") != p.Plan {
		p.HasChanged = true
		again := p.page()
		again.code = http.StatusConflict
		return again, nil
	}

	// Closing the tab must not stop an action half way.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), requestTimeout)
	defer cancel()
	if err := p.send(ctx); err != nil {
		return page{}, err
	}
	next := p.Subject.Page()
	if p.IsDestructive && r.PathValue("verb") == verbApprove {
		next = "/" // The subject may be about to go.
	}
	return page{redirect: next + "?done=" + r.PathValue("verb")}, nil
}

func proposeApproval(r request, of apply.Subject) (proposal, error) {
	pending, err := r.hub.Pending(r.Context(), of)
	if err != nil {
		return proposal{}, err
	}
	if pending.Count() == 0 {
		return proposal{Title: "Nothing to approve", Text: fmt.Sprintf("Nothing of %s waits for an approval.", of)}, nil
	}

	p := proposal{
		Title:         fmt.Sprintf("Approve %s?", pending.Summary()),
		Text:          "Your approval covers exactly this, once:",
		Lines:         pending.Describe(),
		Button:        "Approve",
		IsDestructive: len(pending.Deletions)+len(pending.Commits) > 0,
		covers:        pending.ID(),
		send:          func(ctx context.Context) error { return pending.Send(ctx, r.hub) },
	}
	if len(pending.Deletions) > 0 {
		p.Button = "Approve and delete"
	}
	// The history has a revision only once a cluster has got it.
	if len(pending.Stages) == 1 && pending.Stages[0].Updated > 0 {
		p.Changes = addOnPath(pending.Stages[0].AddOn) + "/diff"
	}
	return p, nil
}

func proposePause(hub apply.Hub, all status.Overview, of apply.Subject, paused bool) proposal {
	if of.Cluster != nil && len(of.Cluster.Pausable()) == 0 {
		return proposal{Title: "Nothing to pause or resume", Text: fmt.Sprintf("No controller manages %s.", of)}
	}
	p := proposal{
		Title:  fmt.Sprintf("Resume %s?", of),
		Text:   "Slipway reverts what was changed by hand during the pause, and applies what has been waiting.",
		Button: "Resume",
		send:   func(ctx context.Context) error { return hub.SetPaused(ctx, of, paused) },
	}
	if paused {
		p.Title = fmt.Sprintf("Pause %s?", of)
		p.Text = "Until you resume, Slipway applies, repairs and removes nothing there. What runs goes on running."
		p.Button = "Pause"
	}

	switch {
	case of.GitSync != nil && paused:
		p.Text = "Until you resume, no commit is applied. The clusters are still repaired."
	case of.GitSync != nil:
		p.Text = "The latest commit is applied. Its deletions wait for an approval."
	case of.Cluster == nil:
		var names []string
		for _, cluster := range action.Filter(all, of).Clusters {
			names = append(names, cluster.Label())
		}
		p.Lines = []string{"on " + lifecycle.FirstFew(names)}
	}
	return p
}

func proposeRetry(hub apply.Hub, all status.Overview, of apply.Subject) proposal {
	retry := action.FindFailed(all, of)
	p := proposal{
		Title:  fmt.Sprintf("Retry %s?", of),
		Text:   "Slipway tries again what has failed:",
		Button: "Retry",
		send:   func(ctx context.Context) error { return retry.Send(ctx, hub) },
	}
	for _, name := range retry.Rollouts {
		p.Lines = append(p.Lines, "the rollout of add-on "+name+" starts again at its first stage")
	}
	for _, object := range retry.Objects {
		p.Lines = append(p.Lines, object.String()+" is reconciled again")
	}
	if len(p.Lines) == 0 {
		return proposal{Title: "Nothing to retry", Text: fmt.Sprintf("Nothing of %s has failed.", of)}
	}
	return p
}

func proposeRollback(r request, s subject, cancel bool) (proposal, error) {
	if s.AddOn == "" || s.Cluster != "" {
		return proposal{}, badRequest("A rollback is about an add-on. Choose its clusters by their labels.")
	}
	history, err := r.history(s.AddOn)
	if err != nil {
		return proposal{}, err
	}
	if cancel && len(history.Spec.Rollbacks) == 0 {
		return proposal{Title: "Nothing to end", Text: fmt.Sprintf("Add-on %s is not rolled back.", s.AddOn)}, nil
	}

	p := proposal{Title: fmt.Sprintf("End the rollback of %s?", s.AddOn), Button: "End the rollback"}
	var rollback action.Rollback
	if cancel {
		rollback, err = r.hub.PlanCancel(r.Context(), history)
	} else {
		rollback, err = planRollback(r, s, history)
		p.Title = fmt.Sprintf("Roll %s back to revision %s?", s.AddOn, s.To)
		p.Button = "Roll back"
		p.HasSelector = true
	}
	if err != nil {
		return proposal{Title: p.Title, Text: "That is not possible: " + err.Error(), HasSelector: !cancel}, nil
	}

	p.Text = "After this, " + strings.Replace(rollback.Outcome(), "Add-on", "add-on", 1)
	p.Lines = diff.Describe(rollback.Deletions)
	p.Report = &rollback.Report
	p.IsDestructive = rollback.Destructive
	p.covers = rollback.ID()
	p.send = func(ctx context.Context) error { return rollback.Send(ctx, r.hub) }
	return p, nil
}

func planRollback(r request, s subject, history action.History) (action.Rollback, error) {
	revision, err := parseRevision(s.To)
	if err != nil {
		return action.Rollback{}, err
	}
	var selector *metav1.LabelSelector
	if s.Labels != "" {
		selector, err = action.ParseSelector(s.Labels)
	}
	if err != nil {
		return action.Rollback{}, fmt.Errorf("the filter for labels %w", err)
	}
	return r.hub.PlanRollback(r.Context(), history, revision, selector)
}
