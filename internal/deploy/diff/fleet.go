package diff

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// fleetDiff is the input for comparing clusters: all Hubs and Spokes as they would be after the files are applied, with
// the add-ons that are on the hub now.
type fleetDiff struct {
	Options
	*apply.Projection
	scope  scope
	loader inputs.Loader
	began  time.Time
	// affectedHubs are the Hubs whose add-ons depend on the files.
	affectedHubs sets.Set[desired.Key]
	// unusable holds the reason why a revision's values cannot be read, by the name of the revision's template.
	unusable map[string]error

	// addOns holds the ManagedClusterAddOns of each Spoke.
	addOns map[desired.Key][]*addonv1alpha1.ManagedClusterAddOn
	// hubAddOns holds those of the hub add-ons, by the name of their cluster.
	hubAddOns map[string][]*addonv1alpha1.ManagedClusterAddOn
	// registered and rollouts are by the name of the add-on.
	registered map[string]*addonv1alpha1.ClusterManagementAddOn
	rollouts   map[string]*fleetv1.AddOnRollout

	// problems and refused are what was found wrong with the Hubs. Only refused stops `up`.
	problems []Problem
	refused  document.Problems
}

// loadFleet resolves the add-ons of every projected Hub, and reads the add-ons that are on the hub now.
func loadFleet(ctx context.Context, projection *apply.Projection, s scope, options Options) (*fleetDiff, error) {
	f := &fleetDiff{
		Options:      options,
		Projection:   projection,
		scope:        s,
		began:        time.Now(),
		loader:       projection.Loader(),
		affectedHubs: sets.New[desired.Key](),
		unusable:     map[string]error{},
		addOns:       map[desired.Key][]*addonv1alpha1.ManagedClusterAddOn{},
		hubAddOns:    map[string][]*addonv1alpha1.ManagedClusterAddOn{},
		registered:   map[string]*addonv1alpha1.ClusterManagementAddOn{},
		rollouts:     map[string]*fleetv1.AddOnRollout{},
	}
	if len(f.Hubs)+len(f.Spokes)+len(f.Leaving) == 0 {
		return f, nil
	}

	for _, at := range desired.SortedKeys(f.Hubs) {
		if s.affectsHub(f.Hubs[at]) {
			f.affectedHubs.Insert(at)
		}
		if err := f.resolveHub(ctx, f.Hubs[at]); err != nil {
			return nil, err
		}
	}
	if len(options.Defaults) > 0 && f.Hubs[addon.DefaultHub] == nil {
		defaults := &fleetv1.Hub{ObjectMeta: metav1.ObjectMeta{UID: "defaults"}}
		defaults.Spec.AddOns = options.Defaults
		f.Hubs[addon.DefaultHub] = defaults
	}
	return f, f.readAddOns(ctx)
}

func (f *fleetDiff) readAddOns(ctx context.Context) error {
	var enabled addonv1alpha1.ManagedClusterAddOnList
	var registered addonv1alpha1.ClusterManagementAddOnList
	var rollouts fleetv1.AddOnRolloutList
	for _, list := range []client.ObjectList{&enabled, &registered, &rollouts} {
		err := f.List(ctx, list, client.MatchingLabels{objectmeta.HubID: f.HubID})
		// A hub that an earlier release started has no AddOnRollouts until the next `up`.
		if err != nil && !meta.IsNoMatchError(err) {
			return err
		}
	}
	for i := range enabled.Items {
		spoke := objectmeta.OwnerOf(&enabled.Items[i]).Key()
		f.addOns[spoke] = append(f.addOns[spoke], &enabled.Items[i])
	}
	for i := range registered.Items {
		f.registered[registered.Items[i].Name] = &registered.Items[i]
	}
	for i := range rollouts.Items {
		f.rollouts[rollouts.Items[i].Name] = &rollouts.Items[i]
	}
	return f.readHubAddOns(ctx)
}

const (
	noteInStages = "in stages"
	notePaused   = "paused, and so left as it is"
	noteFailed   = "this revision has failed its rollout, and is not tried again"
)

// noteEmptyStages adds to an add-on's note that its rollout would wait at a stage which selects no cluster.
func noteEmptyStages(clusters []*clusterDiff) {
	var states []desired.Cluster
	for _, cluster := range clusters {
		if !cluster.known {
			return // It may be in any stage.
		}
		states = append(states, cluster.state)
	}

	for name, index := range desired.EmptyStages(states) {
		for _, cluster := range clusters {
			if cluster.notes[name] == noteInStages {
				cluster.notes[name] += fmt.Sprintf("; it would wait at stage %d, which selects no cluster", index+1)
			}
		}
	}
}

// skippedAddOns returns the add-ons that would change on no cluster, each with a note that says why.
func (f *fleetDiff) skippedAddOns(clusters []*clusterDiff) map[string]string {
	notes := map[string]string{}
	for name, registered := range f.registered {
		hub := f.Hubs[objectmeta.OwnerOf(registered).Key()]
		status := cmp.Or(f.rollouts[name], &fleetv1.AddOnRollout{}).Status
		switch {
		case objectmeta.Paused(registered):
			notes[name] = notePaused
		case hub != nil && rollout.Failed(status, rollout.InputHash(hub, registered)) &&
			stillWanted(clusters, name, status.Failure):
			notes[name] = noteFailed
		}
	}
	return notes
}

// stillWanted reports whether the cluster on which an add-on's revision failed would get the same revision again.
func stillWanted(clusters []*clusterDiff, name string, failure *fleetv1.RolloutFailure) bool {
	for _, cluster := range clusters {
		for _, wanted := range cluster.wanted {
			if cluster.spoke.Name == failure.Cluster && wanted.Name == name {
				return wanted.Assignment.Hash() == failure.Revision
			}
		}
	}
	return true
}

// affectedFleets returns the fleets that are on the hub already, and that depend on the files.
func (f *fleetDiff) affectedFleets(clusters []*clusterDiff) []apply.Fleet {
	affected := f.affectedHubs.Clone()
	for _, cluster := range clusters {
		if cluster.affected {
			affected.Insert(addon.HubOf(cluster.spoke))
		}
	}

	var fleets []apply.Fleet
	for _, at := range desired.SortedKeys(affected) {
		var root metav1.Object
		switch {
		case f.Fleets.Configs[at] != nil:
			root = f.Fleets.Configs[at]
		case f.Fleets.Hubs[at] != nil:
			root = f.Fleets.Hubs[at]
		default:
			continue
		}
		if lifecycle.Exists(root) && root.GetDeletionTimestamp() == nil {
			interrupted := root.GetAnnotations()[objectmeta.Applying] != ""
			fleets = append(fleets, apply.Fleet{Ref: f.rootOf(at), Interrupted: interrupted})
		}
	}
	return fleets
}

// rootOf names the FleetConfig that a Hub belongs to, or else the Hub.
func (f *fleetDiff) rootOf(hub desired.Key) manifest.Ref {
	if f.Fleets.Configs[hub] != nil {
		return manifest.RefAt(manifest.KindFleetConfig, hub)
	}
	return manifest.RefAt(manifest.KindHub, hub)
}
