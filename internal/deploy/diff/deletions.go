package diff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Deletion is a loss that needs approval: the objects that one add-on loses on one cluster, the machines of a pool
// or the data of a cluster that are replaced, or a hub object that is pruned.
type Deletion struct {
	ID string `json:"id"`
	// Cluster and AddOn are empty for an object of the hub.
	Cluster   string   `json:"cluster,omitempty"`
	AddOn     string   `json:"addOn,omitempty"`
	Uninstall bool     `json:"uninstall,omitempty"`
	Objects   []string `json:"objects"`
	Note      string   `json:"note,omitempty"`

	// Approved is true if the Spoke has the approval already.
	Approved bool `json:"-"`
	// Pruned is true if the deletion follows from --prune.
	Pruned bool `json:"-"`
	// Approval has to be put on a Spoke before the deletion goes ahead. It is zero if no Spoke needs one.
	Approval apply.Approval `json:"-"`
	// AfterPruning is true if that Spoke is created only after another has been pruned.
	AfterPruning bool `json:"-"`

	// partial is true if Objects lacks some of the objects.
	partial bool
}

// PlanID returns a digest that identifies exactly this set of deletions.
func PlanID(deletions []Deletion) string {
	var ids []string
	for _, each := range deletions {
		ids = append(ids, each.ID)
	}
	return plan.ID(ids...)
}

func replacement(written apply.Change, note string) Deletion {
	before := objectmeta.Hash(written.Before.Object["spec"])
	after := objectmeta.Hash(written.After.Object["spec"])
	id := plan.ID(string(written.Before.GetUID()), before, after)
	return Deletion{ID: id, Objects: []string{written.String()}, Note: note}
}

func prunedObject(object apply.Deletion) Deletion {
	id := plan.ID(object.String(), string(object.UID), object.Consequence)
	return Deletion{ID: id, Objects: []string{object.String()}, Note: object.Consequence, Pruned: true}
}

// Pending returns the deletions that wait for approval according to the clusters' statuses. If addOn is not empty, it
// returns only those of that add-on.
func Pending(clusters []status.Cluster, addOn string) []Deletion {
	var all []Deletion
	for _, cluster := range clusters {
		for _, each := range cluster.AddOns {
			if each.PendingDeletion != nil && (addOn == "" || each.Name == addOn) {
				all = append(all, pendingDeletion(cluster, each))
			}
		}
	}
	return all
}

func pendingDeletion(cluster status.Cluster, addOn fleetv1.SpokeAddOnStatus) Deletion {
	pending := addOn.PendingDeletion
	deletion := Deletion{
		ID:        pending.ID,
		Cluster:   cluster.Name,
		AddOn:     addOn.Name,
		Uninstall: pending.Uninstall,
		Objects:   pending.Objects,
		Approval: apply.Approval{
			Spoke: client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name},
			IDs:   []string{pending.ID},
		},
	}
	unlisted := int(pending.Count) - len(pending.Objects)
	if unlisted > 0 {
		deletion.Note = fmt.Sprintf("and %d more, which `diff` lists", unlisted)
		deletion.partial = true
	}
	return deletion
}

// ListAllObjects asks the clusters for the objects that pending deletions leave out, and adds them in place.
// A deletion whose cluster cannot be reached stays as it is.
func ListAllObjects(ctx context.Context, pending []Deletion, options Options) error {
	s := newScope(manifest.Set{}, nil)
	for _, each := range pending {
		if each.partial {
			s.objects[manifest.RefAt(manifest.KindSpoke, each.Approval.Spoke)] = manifest.Object{}
		}
	}
	if len(s.objects) == 0 {
		return nil
	}

	options.depth = removals
	options.storedOnly = true
	projection, err := options.Hub.Project(ctx, apply.Plan{}, nil)
	if err != nil {
		return err
	}
	f, err := loadFleet(ctx, projection, s, options)
	if err != nil {
		return err
	}
	clusters, err := f.compareClusters(ctx)
	if err != nil {
		return err
	}

	complete := map[string]Deletion{}
	for _, cluster := range clusters {
		for _, deletion := range cluster.deletions {
			complete[deletion.ID] = deletion
		}
	}
	for i, each := range pending {
		if found := complete[each.ID]; each.partial && len(found.Objects) > 0 {
			pending[i].Objects = found.Objects
			pending[i].Note = ""
		}
	}
	return nil
}

// Describe returns the lines that list deletions for the user. Clusters on which an add-on loses the same objects are
// named together.
func Describe(deletions []Deletion) []string {
	return describe(deletions, func(clusters []string) string { return strings.Join(clusters, ", ") })
}

func describe(deletions []Deletion, nameClusters func([]string) string) []string {
	var groups []Deletion
	var clusters [][]string
	for _, each := range deletions {
		i := slices.IndexFunc(groups, func(other Deletion) bool {
			return other.AddOn == each.AddOn && other.Uninstall == each.Uninstall && other.Note == each.Note &&
				slices.Equal(other.Objects, each.Objects)
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, each)
			clusters = append(clusters, nil)
		}
		clusters[i] = append(clusters[i], each.Cluster)
	}

	var lines []string
	for i, each := range groups {
		lines = append(lines, describeGroup(each, nameClusters(clusters[i]))...)
	}
	for i, line := range lines {
		lines[i] = status.Printable(line)
	}
	return lines
}

func describeGroup(each Deletion, clusters string) []string {
	if each.AddOn == "" {
		return []string{strings.TrimSuffix(each.Objects[0]+": "+each.Note, ": ")}
	}
	lines := []string{fmt.Sprintf("from add-on %s on %s:", each.AddOn, clusters)}
	if each.Uninstall {
		lines[0] = fmt.Sprintf("add-on %s is uninstalled from %s:", each.AddOn, clusters)
	}
	for _, object := range each.Objects {
		lines = append(lines, "  "+object)
	}
	if each.Note != "" {
		lines = append(lines, "  ("+each.Note+")")
	}
	return lines
}

// Approvals returns the approvals that deletions still need, merged into one for each Spoke.
func Approvals(deletions []Deletion) []apply.Approval {
	var approvals []apply.Approval
	index := map[client.ObjectKey]int{}
	for _, each := range deletions {
		if len(each.Approval.IDs) == 0 || each.Approved {
			continue
		}
		i, listed := index[each.Approval.Spoke]
		if listed {
			approvals[i].IDs = append(approvals[i].IDs, each.Approval.IDs...)
			continue
		}
		index[each.Approval.Spoke] = len(approvals)
		approvals = append(approvals, each.Approval)
	}
	return approvals
}
