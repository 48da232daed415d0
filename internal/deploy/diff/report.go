package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/billable"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Report is the output of `slipway diff`. Its JSON form may only ever gain fields.
type Report struct {
	Differs bool `json:"differs"`
	// Destructive is true if anything would be deleted, or a pool's machines replaced.
	Destructive bool `json:"destructive"`
	// Plan is the plan ID that `up --approve` takes: a digest of exactly the Deletions.
	Plan string `json:"plan"`
	// Deletions are the deletions that need approval.
	Deletions []Deletion `json:"deletions"`
	Simulated bool       `json:"simulated,omitempty"`
	Hub       []Change   `json:"hub"`
	AddOns    []Group    `json:"addOns"`
	Problems  []Problem  `json:"problems"`
	// Billable is what the change adds to the clouds' bills.
	Billable billable.Items `json:"billable,omitempty"`
	// Warnings are what may be a mistake, and stops nothing.
	Warnings []string `json:"warnings,omitempty"`

	// Refusals are the problems that stop `up` before it writes anything.
	Refusals document.Problems `json:"-"`
	// Affected is what the files affect on the hub, besides their own objects.
	Affected apply.Affected `json:"-"`
}

// Group is an add-on's changes, with the clusters on which it would change in exactly that way.
type Group struct {
	Name     string   `json:"name"`
	Clusters []string `json:"clusters"`
	Note     string   `json:"note,omitempty"`
	// Version is set if the version of the add-on's chart, or else of the add-on, would change.
	Version VersionChange `json:"version,omitzero"`
	Changes []Change      `json:"changes"`
}

// VersionChange is a change of a version. From is empty for a new add-on, and To for one that is removed.
type VersionChange struct {
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	Chart bool   `json:"chart,omitempty"`
	// FromUnknown is true if the cluster has the add-on, and this hub has not installed it.
	FromUnknown bool `json:"fromUnknown,omitempty"`
}

// Change is what would happen to one object.
type Change struct {
	Action      plan.Action `json:"action"`
	Kind        string      `json:"kind"`
	Namespace   string      `json:"namespace,omitempty"`
	Name        string      `json:"name"`
	Destructive bool        `json:"destructive,omitempty"`
	Note        string      `json:"note,omitempty"`
	Fields      []Field     `json:"fields,omitempty"`
}

// Problem is a reason why a part of the change cannot be worked out, or cannot be made.
type Problem struct {
	Clusters []string `json:"clusters,omitempty"`
	AddOn    string   `json:"addOn,omitempty"`
	Message  string   `json:"message"`
}

func (p Problem) String() string {
	if p.AddOn != "" {
		p.Message = "add-on " + p.AddOn + ": " + p.Message
	}
	return strings.TrimPrefix(strings.Join(p.Clusters, ", ")+": "+p.Message, ": ")
}

// addHubChanges adds the objects that are written to the hub or pruned from it, and returns the pruned ones.
func (r *Report) addHubChanges(writes apply.Plan, toPrune []apply.Deletion) []manifest.Ref {
	for _, written := range writes.Changes {
		described := ofHub(written)
		r.Hub = append(r.Hub, described)
		if described.Destructive {
			r.Deletions = append(r.Deletions, replacement(written, described.Note))
		}
	}

	var pruned []manifest.Ref
	for _, object := range toPrune {
		pruned = append(pruned, object.Ref)
		r.Hub = append(r.Hub, noteOnlyChange(plan.Delete, object.Ref, object.Consequence))
		r.Deletions = append(r.Deletions, prunedObject(object))
	}
	return pruned
}

// noteOnlyChange returns a change that lists no fields.
func noteOnlyChange(action plan.Action, ref manifest.Ref, note string) Change {
	return Change{
		Action:      action,
		Kind:        ref.Kind,
		Namespace:   ref.Namespace,
		Name:        ref.Name,
		Destructive: action == plan.Delete,
		Note:        note,
	}
}

// addMembership adds the Spokes that would join or leave a fleet, except for those that are listed already.
func (r *Report) addMembership(clusters []*clusterDiff, listed []manifest.Ref) {
	for _, cluster := range clusters {
		ref := manifest.RefTo(manifest.KindSpoke, cluster.spoke)
		switch {
		case slices.Contains(listed, ref):
		case cluster.leaving:
			r.Hub = append(r.Hub, noteOnlyChange(plan.Delete, ref, "leaves the fleet"))
		case cluster.currentSpoke != cluster.spoke:
			note := "takes over the add-ons of spoke " + cluster.currentSpoke.Name
			r.Hub = append(r.Hub, noteOnlyChange(plan.Create, ref, note))
		case !lifecycle.Exists(cluster.spoke):
			r.Hub = append(r.Hub, noteOnlyChange(plan.Create, ref, "joins the fleet"))
		}
	}
}

// addCluster adds the changes and problems of one cluster. Its deletions count only if the files affect it.
func (r *Report) addCluster(cluster *clusterDiff) {
	if cluster.affected {
		r.Deletions = append(r.Deletions, cluster.deletions...)
		r.Affected.Dropped = append(r.Affected.Dropped, cluster.dropped...)
		r.Affected.Approves = r.Affected.Approves || len(cluster.deletions) > 0
	}
	for _, problem := range cluster.problems {
		r.mergeProblem(problem)
	}
	for _, group := range cluster.groups {
		r.mergeGroup(group)
	}
}

// mergeProblem adds a problem, or only its clusters if other clusters have the same problem.
func (r *Report) mergeProblem(problem Problem) {
	for i, other := range r.Problems {
		if other.AddOn == problem.AddOn && other.Message == problem.Message {
			r.Problems[i].Clusters = append(r.Problems[i].Clusters, problem.Clusters...)
			return
		}
	}
	r.Problems = append(r.Problems, problem)
}

// mergeGroup adds a group, or only its clusters if other clusters have the same changes.
func (r *Report) mergeGroup(group Group) {
	for i, other := range r.AddOns {
		sameAddOn := other.Name == group.Name && other.Note == group.Note && other.Version == group.Version
		if sameAddOn && reflect.DeepEqual(other.Changes, group.Changes) {
			r.AddOns[i].Clusters = append(r.AddOns[i].Clusters, group.Clusters...)
			return
		}
	}
	r.AddOns = append(r.AddOns, group)
}

// finish sorts the add-ons, and sets the fields that sum the report up.
func (r *Report) finish() {
	slices.SortStableFunc(r.AddOns, func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
	counts := r.count()
	r.Differs = len(counts) > 0
	r.Destructive = counts[plan.Delete] > 0 || len(r.Deletions) > 0
	r.Plan = PlanID(r.Deletions)
}

// count returns the number of changes by action. An add-on's change counts once for each of its clusters.
func (r Report) count() map[plan.Action]int {
	counts := map[plan.Action]int{}
	for _, change := range r.Hub {
		counts[change.Action]++
	}
	for _, group := range r.AddOns {
		for _, change := range group.Changes {
			counts[change.Action] += len(group.Clusters)
		}
	}
	return counts
}
