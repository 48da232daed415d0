package ui

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

// subject is what an action is about, as its URL has it.
type subject struct {
	// Namespace is that of the Cluster or of the GitSync.
	Namespace, Cluster, GitSync string
	AddOn                       string
	// To and Labels are the revision and the selector of a rollback.
	To, Labels string
}

func subjectIn(query url.Values) subject {
	return subject{
		Namespace: query.Get("namespace"),
		Cluster:   query.Get("cluster"),
		GitSync:   query.Get("git-sync"),
		AddOn:     query.Get("add-on"),
		To:        query.Get("to"),
		Labels:    strings.TrimSpace(query.Get("l")),
	}
}

func (s subject) path(verb string) string {
	return withQuery("/actions/"+url.PathEscape(verb), map[string]string{
		"namespace": s.Namespace,
		"cluster":   s.Cluster,
		"git-sync":  s.GitSync,
		"add-on":    s.AddOn,
		"to":        s.To,
		"l":         s.Labels,
	})
}

func (s subject) clusterName() status.ClusterName {
	return status.ClusterName{Namespace: s.Namespace, Name: s.Cluster}
}

// Page returns the path of the page that shows the subject.
func (s subject) Page() string {
	switch {
	case s.Cluster != "" && s.AddOn != "":
		return installationPath(s.clusterName(), s.AddOn)
	case s.Cluster != "":
		return clusterPath(s.clusterName())
	case s.AddOn != "":
		return addOnPath(s.AddOn)
	}
	return "/"
}

// resolve finds the subject on a hub.
func (s subject) resolve(all status.Overview) (apply.Subject, error) {
	if s.GitSync != "" {
		for _, sync := range all.GitSyncs {
			if sync.Namespace == s.Namespace && sync.Name == s.GitSync {
				return apply.Subject{GitSync: &sync}, nil
			}
		}
		return apply.Subject{}, notFound(fmt.Sprintf("There is no GitSync named %s.", s.GitSync))
	}
	if s.Cluster == "" && s.AddOn == "" {
		return apply.Subject{}, badRequest("The address names no cluster, no add-on and no GitSync.")
	}

	found := apply.Subject{AddOn: s.AddOn}
	if s.Cluster != "" {
		cluster, err := findCluster(all, s.clusterName())
		if err != nil {
			return found, err
		}
		found.Cluster = &cluster
	}
	if len(action.Filter(all, found).Clusters) == 0 {
		return found, notFound(fmt.Sprintf("There is no %s.", found))
	}
	return found, nil
}

// button leads to the page that asks before an action.
type button struct {
	Text, Path string
	IsPrimary  bool
}

// buttons returns the actions that would do something to the subject now.
func (s subject) buttons(r request, isPaused bool) []button {
	found, err := s.resolve(r.Overview)
	if err != nil || r.readOnly {
		return nil
	}

	var buttons []button
	if action.FindPending(r.Overview, found).Count() > 0 {
		buttons = append(buttons, button{Text: "Review and approve", Path: s.path(verbApprove), IsPrimary: true})
	}
	if hasFailed(r.Overview, found) {
		buttons = append(buttons, button{Text: "Retry", Path: s.path(verbRetry)})
	}
	if isPaused {
		return append(buttons, button{Text: "Resume", Path: s.path(verbResume)})
	}
	return append(buttons, button{Text: "Pause", Path: s.path(verbPause)})
}

// hasFailed does not count the failures of other add-ons on an add-on's clusters.
func hasFailed(all status.Overview, of apply.Subject) bool {
	retry := action.FindFailed(all, of)
	if of.AddOn == "" || len(retry.Rollouts) > 0 {
		return len(retry.Objects)+len(retry.Rollouts) > 0
	}
	for _, cluster := range action.Filter(all, of).Clusters {
		addOn, _ := cluster.AddOn(of.AddOn)
		if status.HasFailed(addOn.State) {
			return true
		}
	}
	return false
}
