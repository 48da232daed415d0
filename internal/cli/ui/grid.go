package ui

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

const (
	clustersPerPage = 50
	// anyProblem is the state that stands for all which are not ready.
	anyProblem = "NotReady"
)

// filter chooses clusters. All of it is in the URL.
type filter struct {
	Text, Labels string
	// State is that of the cluster or of any of its add-ons or, if AddOn is set, that of this add-on.
	State, AddOn string
}

func (f filter) path(page int) string {
	values := map[string]string{"q": f.Text, "l": f.Labels, "state": f.State, "add-on": f.AddOn}
	if page > 1 {
		values["page"] = strconv.Itoa(page)
	}
	return withQuery("/clusters", values)
}

// apply returns the matching clusters. Its error completes the sentence "The labels ...".
func (f filter) apply(clusters []status.Cluster) ([]status.Cluster, error) {
	selector := labels.Everything()
	if f.Labels != "" {
		parsed, err := action.ParseSelector(f.Labels)
		if err != nil {
			return nil, err
		}
		selector, err = metav1.LabelSelectorAsSelector(parsed)
		if err != nil {
			return nil, err
		}
	}

	words := strings.Fields(strings.ToLower(f.Text))
	var matching []status.Cluster
	for _, cluster := range clusters {
		if selector.Matches(labels.Set(cluster.Labels)) && f.hasState(cluster) && hasWords(cluster, words) {
			matching = append(matching, cluster)
		}
	}
	return matching, nil
}

func (f filter) hasState(cluster status.Cluster) bool {
	matches := func(state string) bool {
		return f.State == "" || f.State == state || f.State == anyProblem && status.IsProblem(state)
	}
	if f.AddOn != "" {
		addOn, has := cluster.AddOn(f.AddOn)
		return has && matches(string(addOn.State))
	}
	return matches(string(cluster.State)) || slices.ContainsFunc(cluster.AddOns,
		func(addOn fleetv1.SpokeAddOnStatus) bool { return matches(string(addOn.State)) })
}

// hasWords reports whether each word is in a name, a version, a label's value or a message of the cluster.
func hasWords(cluster status.Cluster, words []string) bool {
	if len(words) == 0 {
		return true
	}
	texts := []string{cluster.Label(), cluster.Type, cluster.Version, cluster.Message}
	for _, value := range cluster.Labels {
		texts = append(texts, value)
	}
	for _, addOn := range cluster.AddOns {
		texts = append(texts, addOn.Name, status.DescribeVersion(addOn), addOn.Message)
	}
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}

type gridContent struct {
	Filter filter
	// Mistake says what is wrong with the filter.
	Mistake string
	// States and AddOns are the choices of the filter.
	States, AddOns []string
	Columns        []string
	Rows           []gridRow
	// First and Last count from 1 among the Matching clusters, of All.
	First, Last, Matching, All int
	Previous, Next             string
}

type gridRow struct {
	status.Cluster
	Path string
	// Cells has an entry for each column. Its name is empty if the cluster does not have the add-on.
	Cells []fleetv1.SpokeAddOnStatus
}

func gridPage(r request) (page, error) {
	if len(r.Clusters) == 0 {
		return emptyPage(r), nil
	}
	query := r.URL.Query()
	f := filter{
		Text:   strings.TrimSpace(query.Get("q")),
		Labels: strings.TrimSpace(query.Get("l")),
		State:  query.Get("state"),
		AddOn:  query.Get("add-on"),
	}
	result := page{Title: "Clusters", Section: "clusters", Refresh: fromMemory, template: "grid.html"}
	matching, err := f.apply(r.clusters)
	number, _ := strconv.Atoi(query.Get("page")) // Anything else is the first page.
	content := newGrid(f, matching, number)
	content.All = len(r.Clusters)
	content.States, content.AddOns = f.choices(r.snapshot)
	if err != nil {
		content.Mistake = "The filter for labels " + err.Error() + "."
		result.code = http.StatusBadRequest
	}
	result.Content = content
	return result, nil
}

// choices returns all states, and the add-ons that there are or that the filter names.
func (f filter) choices(now *snapshot) (states, addOns []string) {
	names := sets.New(f.AddOn)
	for _, addOn := range now.addOns {
		names.Insert(addOn.Name)
	}
	return status.States(), sets.List(names.Delete(""))
}

// newGrid returns one page of clusters, or the nearest one that exists.
func newGrid(f filter, matching []status.Cluster, number int) gridContent {
	pages := max(1, (len(matching)+clustersPerPage-1)/clustersPerPage)
	number = min(max(1, number), pages)
	start := (number - 1) * clustersPerPage
	shown := matching[start:min(len(matching), start+clustersPerPage)]

	grid := gridContent{Filter: f, First: start + 1, Last: start + len(shown), Matching: len(matching)}
	if number > 1 {
		grid.Previous = f.path(number - 1)
	}
	if number < pages {
		grid.Next = f.path(number + 1)
	}

	grid.Columns = []string{f.AddOn}
	if f.AddOn == "" {
		grid.Columns = nil
		for _, addOn := range status.ProblemsFirst(status.Overview{Clusters: shown}.ByAddOn()) {
			grid.Columns = append(grid.Columns, addOn.Name)
		}
	}
	for _, cluster := range shown {
		row := gridRow{Cluster: cluster, Path: clusterPath(cluster.ID())}
		for _, name := range grid.Columns {
			cell, _ := cluster.AddOn(name)
			row.Cells = append(row.Cells, cell)
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}
