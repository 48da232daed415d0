package ui

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
)

type revisionsContent struct {
	diff.Comparison
	Name    string
	Numbers []int32
	Report  diff.Report
	// Mistake says why the two cannot be compared.
	Mistake string
}

func diffPath(addOn string, from, to int32) string {
	return withQuery(addOnPath(addOn)+"/diff", map[string]string{"from": fmt.Sprint(from), "to": fmt.Sprint(to)})
}

func (r request) history(name string) (action.History, error) {
	history, err := r.hub.History(r.Context(), name)
	if errors.As(err, &action.UnknownAddOnError{}) {
		return history, notFound(fmt.Sprintf("There is no add-on named %s.", name))
	}
	return history, err
}

// revisionsPage compares the last two revisions, unless the URL names others.
func revisionsPage(r request) (page, error) {
	history, err := r.history(r.PathValue("addOn"))
	if err != nil {
		return page{}, err
	}
	content := revisionsContent{Name: history.Name}
	for _, entry := range history.Status.Revisions {
		content.Numbers = append(content.Numbers, entry.Number)
		content.From, content.To = content.To, entry.Number
	}
	if len(content.Numbers) < 2 {
		return page{}, notFound(fmt.Sprintf("Add-on %s has no earlier revision to compare with.", history.Name))
	}

	query := r.URL.Query()
	for key, number := range map[string]*int32{"from": &content.From, "to": &content.To} {
		if query.Has(key) {
			*number, err = parseRevision(query.Get(key))
		}
		if err != nil {
			return page{}, err
		}
	}
	content.Spoke = strings.TrimSpace(query.Get("cluster"))
	content.ClusterName = r.NameInTemplates

	result := page{Title: "Changes of " + history.Name, Section: "add-ons", template: "revisions.html"}
	content.Report, err = diff.Between(r.Context(), history.AddOnHistory, content.Comparison, r.hub.Options)
	if err != nil {
		content.Mistake = err.Error()
		result.code = http.StatusBadRequest
	}
	result.Content = content
	return result, nil
}

func parseRevision(text string) (int32, error) {
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil || number < 1 {
		return 0, badRequest(fmt.Sprintf("%q is not the number of a revision.", text))
	}
	return int32(number), nil
}
