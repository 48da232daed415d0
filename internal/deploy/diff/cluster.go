package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// clusterDiff collects the diff of one cluster.
type clusterDiff struct {
	// spoke is the cluster's Spoke as it will be.
	spoke *fleetv1.Spoke
	// currentSpoke is the Spoke that has the cluster's add-ons now. It differs from spoke only before a rename.
	currentSpoke *fleetv1.Spoke
	// leaving is true if the Spoke would be deleted.
	leaving bool
	// affected is true if the files can affect the cluster.
	affected bool

	// state and wanted are the cluster's desired state. known is false if that cannot be computed.
	state  desired.Cluster
	wanted []applier.Wanted
	known  bool

	// labels are those of the cluster, without those of its Spoke.
	labels desired.Labels
	// notes are by add-on.
	notes map[string]string
	// values are those that the cluster's add-ons have or would get. The secret ones have to be masked.
	values []revision.Values
	// installed holds the content that the add-ons are assigned now.
	installed map[string]revision.Content
	// withOldSecrets names the add-ons that may still have an earlier revision on the cluster, with secret values that
	// the hub no longer knows.
	withOldSecrets []string

	// unmatched holds the items of ignore and recreate that select no object, by add-on.
	unmatched map[string][]string

	groups    []Group
	problems  []Problem
	deletions []Deletion
	dropped   []client.Object
}

// report records a problem of an add-on, or of the whole cluster if addOn is empty.
func (v *clusterDiff) report(addOn string, err error) {
	message := revision.Masker(v.values...).Replace(err.Error())
	v.problems = append(v.problems, Problem{Clusters: []string{v.spoke.Name}, AddOn: addOn, Message: message})
}

// computeDesiredState computes the cluster's desired state, as the Spoke controller would.
func (f *fleetDiff) computeDesiredState(ctx context.Context, v *clusterDiff) error {
	if v.leaving {
		v.known = true
		return nil
	}

	if err := f.connector().checkAccess(ctx, v.spoke); err != nil {
		refusal := desired.Refusal{FieldError: addon.FieldError{Field: "spec.kubeconfig", Message: err.Error()}}
		v.state.Refusals = append(v.state.Refusals, refusal)
		return nil
	}

	var err error
	v.labels, err = f.labelsOf(ctx, v.spoke)
	if err != nil {
		return err
	}
	return f.computeWithLabels(ctx, v)
}

func (f *fleetDiff) computeWithLabels(ctx context.Context, v *clusterDiff) error {
	hub := f.HubOf(v.spoke)
	if hub == nil {
		return fmt.Errorf("its Hub %s does not exist", addon.HubOf(v.spoke))
	}

	var err error
	v.state, err = f.loader.Compute(ctx, hub, v.spoke, v.labels)
	if err != nil || f.depth == offline {
		return err
	}
	if v.state.Blocked != nil {
		return v.unlessRefused(v.state.Blocked)
	}

	v.wanted, err = applier.WantedOn(ctx, f.loader.Library, v.state)
	if err != nil {
		return err
	}
	v.known = true
	f.checkWanted(v)
	return nil
}

// checkWanted notes the values and stages of the wanted add-ons, and reports those that cannot be previewed.
func (f *fleetDiff) checkWanted(v *clusterDiff) {
	for i, wanted := range v.wanted {
		addOn, _ := v.state.Find(wanted.Name)
		v.values = append(v.values, wanted.Content.Values)
		if addOn.HasRollout {
			v.notes[wanted.Name] = noteInStages
		}
		switch {
		case f.unusable[addOn.Revision.Template] != nil:
			v.wanted[i].Unknown = f.unusable[addOn.Revision.Template]
		case errors.Is(wanted.Unknown, desired.ErrLabelsUnknown):
		// This gets a warning.
		case addOn.Revision.Template == "", wanted.Unknown == nil:
			// A missing revision, like an unusable one, has been reported already.
		case addOn.Blocked == nil || v.unlessRefused(addOn.Blocked) != nil:
			v.report(wanted.Name, wanted.Unknown)
		}
	}
}

// unlessRefused returns nil for an error that is among the refusals, and so is reported with its place in the files.
func (v *clusterDiff) unlessRefused(err error) error {
	if v.affected && lifecycle.IsStalled(err) {
		return nil
	}
	return err
}

func (f *fleetDiff) labelsOf(ctx context.Context, spoke *fleetv1.Spoke) (desired.Labels, error) {
	labels, known := f.Fleets.Candidates[spoke.Namespace].LabelsOf(spoke)
	if known {
		return labels, nil
	}
	return f.loader.Labels(ctx, f.Projection, spoke)
}

// currentAddOns returns the ManagedClusterAddOns that the cluster has now.
func (f *fleetDiff) currentAddOns(v *clusterDiff) []*addonv1alpha1.ManagedClusterAddOn {
	return f.addOns[client.ObjectKeyFromObject(v.currentSpoke)]
}

// previewCluster previews the changes on one cluster. held has the add-ons that are held on all clusters,
// with the reason.
func (f *fleetDiff) previewCluster(ctx context.Context, v *clusterDiff, held map[string]string) error {
	if !v.known {
		return nil
	}
	f.previewHubAddOns(v)
	if f.depth == removals && f.isUnchanged(v) {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	preview := f.newPreview(ctx, v, held)
	if objectmeta.Paused(v.currentSpoke) {
		v.addPlans(preview.OnNewCluster(ctx)) // All add-ons are held, so the cluster need not be reached.
		return nil
	}

	cluster, err := f.connectUnlessDown(ctx, v.currentSpoke)
	if err != nil {
		f.addUnreachableUninstalls(v, preview)
		return err
	}
	if cluster.Phase == remote.Absent {
		f.previewNewCluster(ctx, v, preview)
		return nil
	}
	plans, err := preview.On(ctx, cluster)
	if err != nil {
		f.addUnreachableUninstalls(v, preview)
		return err
	}

	v.addPlans(plans)
	f.addRemovals(v, preview, plans)
	return nil
}

// addRemovals records the deletions that need an approval, and checks that add-ons to be orphaned can be.
func (f *fleetDiff) addRemovals(v *clusterDiff, preview applier.Preview, plans map[string]*applier.AddOnPlan) {
	masker := revision.Masker(v.values...)
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		if plans[name].Orphaned {
			f.checkOrphan(v, preview, name)
		}
		request := plans[name].Request
		if request.Empty() {
			continue
		}

		deletion := Deletion{ID: request.ID(), AddOn: name, Uninstall: request.Uninstall}
		for _, deleted := range request.Deletions {
			deletion.Objects = append(deletion.Objects, masker.Replace(deleted.String()))
		}
		f.addDeletion(v, deletion)
	}
}

// checkOrphan refuses --orphan for an add-on with no ManagedClusterAddOn to annotate, as in a new home.
func (f *fleetDiff) checkOrphan(v *clusterDiff, preview applier.Preview, name string) {
	known := slices.ContainsFunc(f.currentAddOns(v), func(current *addonv1alpha1.ManagedClusterAddOn) bool {
		return current.Name == name
	})
	byPolicy := desired.DeletionPolicy(preview.Hub, name, "") == fleetv1.DeletionOrphan || f.fleetOrphans(v.spoke)
	if !f.Policy.Orphan || known || byPolicy || v.leaving {
		return
	}
	message := fmt.Sprintf("--orphan cannot leave add-on %s on %s, since this hub has never applied it; "+
		"define it with deletionPolicy: Orphan, or apply it once and then drop it", name, v.spoke.Name)
	refusal := desired.Refusal{FieldError: addon.FieldError{Field: "spec", Message: message}}
	v.state.Refusals = append(v.state.Refusals, refusal)
}

func (f *fleetDiff) previewNewCluster(ctx context.Context, v *clusterDiff, preview applier.Preview) {
	if f.depth == removals {
		return
	}
	plans := preview.OnNewCluster(ctx)
	for name := range plans {
		v.notes[name] = "the cluster does not exist yet, so there was no dry run"
	}
	v.addPlans(plans)
}

// isUnchanged reports whether a cluster is ready, and has been assigned exactly what it is to get.
func (f *fleetDiff) isUnchanged(v *clusterDiff) bool {
	current := f.currentAddOns(v)
	ready := meta.IsStatusConditionTrue(v.currentSpoke.Status.Conditions, lifecycle.ConditionReady)
	if !ready || v.leaving || v.currentSpoke != v.spoke || len(current) != len(v.wanted) {
		return false
	}
	for _, addOn := range current {
		assigned := func(wanted applier.Wanted) bool {
			return wanted.Name == addOn.Name && wanted.Assignment == addon.AssignmentOf(addOn)
		}
		if !slices.ContainsFunc(v.wanted, assigned) {
			return false
		}
	}
	return true
}

// connectUnlessDown spares `up` the wait for a cluster that the hub cannot reach either.
func (f *fleetDiff) connectUnlessDown(ctx context.Context, spoke *fleetv1.Spoke) (remote.State, error) {
	outcome := lifecycle.AssessConditions(spoke, spoke.Status.Conditions)
	if f.depth == removals && outcome.Reason == addon.ReasonUnreachable && spoke.Status.Joined != nil {
		const shortTimeout = 2 * time.Second
		bounded, cancel := context.WithCancel(ctx)
		timer := time.AfterFunc(shortTimeout, cancel)
		defer timer.Stop()
		return f.connector().connect(bounded, spoke)
	}
	return f.connector().connect(ctx, spoke)
}

// newPreview returns the input of the cluster's preview. It also records in v what is held, dropped or to be masked.
func (f *fleetDiff) newPreview(ctx context.Context, v *clusterDiff, heldEverywhere map[string]string) applier.Preview {
	if v.leaving {
		v.dropped = append(v.dropped, v.spoke)
	}
	paused := sets.New[string]()
	orphaned := sets.New[string]()
	for _, current := range f.currentAddOns(v) {
		f.noteSecrets(ctx, v, current)
		if objectmeta.Paused(current) || heldEverywhere[current.Name] == notePaused {
			paused.Insert(current.Name)
			v.notes[current.Name] = notePaused
		}
		if objectmeta.Orphans(current) {
			orphaned.Insert(current.Name)
		}
		if !v.leaving && v.state.Removes(current.Name) {
			v.dropped = append(v.dropped, current)
		}
	}

	orphansAll := f.Policy.Orphan || objectmeta.Orphans(v.currentSpoke) || f.fleetOrphans(v.spoke)
	return applier.Preview{
		HubID:        f.HubID,
		Tenancy:      f.Hub.Tenancy,
		Spoke:        v.spoke,
		Hub:          cmp.Or(f.HubOf(v.spoke), &fleetv1.Hub{}),
		Current:      v.currentSpoke,
		AddOns:       f.previewAddOns(v, heldEverywhere, paused),
		Held:         sets.List(paused),
		Orphans:      func(name string) bool { return orphansAll || orphaned.Has(name) },
		RemovalsOnly: f.depth == removals,
	}
}

// previewAddOns returns the wanted add-ons with Held and RollsBack set, and notes why each is held.
func (f *fleetDiff) previewAddOns(
	v *clusterDiff, heldEverywhere map[string]string, paused sets.Set[string],
) []applier.Wanted {
	var addOns []applier.Wanted
	for _, wanted := range v.wanted {
		note := heldEverywhere[wanted.Name]
		if addOn, _ := v.state.Find(wanted.Name); addOn.Rollback.Revision != 0 && note == noteFailed {
			note = ""
		}
		if objectmeta.Paused(v.currentSpoke) || paused.Has(wanted.Name) {
			note = notePaused
		}
		if note != "" {
			wanted.Held = true
			v.notes[wanted.Name] = note
		}
		wanted.RollsBack = f.rollsBack(v, wanted)
		addOns = append(addOns, wanted)
	}
	return addOns
}

// rollsBack reports whether the files return an add-on to its last good revision during a rollout.
func (f *fleetDiff) rollsBack(v *clusterDiff, wanted applier.Wanted) bool {
	addOn, _ := v.state.Find(wanted.Name)
	if !addOn.HasRollout {
		return false
	}
	return slices.ContainsFunc(f.currentAddOns(v), func(current *addonv1alpha1.ManagedClusterAddOn) bool {
		return current.Name == wanted.Name &&
			addon.UpdateAttempted(current) &&
			addon.LastGood(current) == wanted.Assignment
	})
}

// fleetOrphans reports whether a spoke comes from a FleetConfig with the orphan policy, which the spoke inherits.
func (f *fleetDiff) fleetOrphans(spoke *fleetv1.Spoke) bool {
	hub := addon.HubOf(spoke)
	config := f.Fleets.Configs[hub]
	fromConfig := f.Origins[client.ObjectKeyFromObject(spoke)] == hub || objectmeta.OwnerOf(spoke).Name != ""
	return config != nil && fromConfig && objectmeta.Orphans(config)
}

// noteSecrets records the values that an add-on has now, for masking. If they cannot be read, any old value of the
// add-on may be a secret.
func (f *fleetDiff) noteSecrets(ctx context.Context, v *clusterDiff, current *addonv1alpha1.ManagedClusterAddOn) {
	if addon.AssignmentOf(current).Template == "" {
		return
	}
	assigned, err := f.loader.Library.Assigned(ctx, current)
	v.values = append(v.values, assigned.Values)
	v.installed[current.Name] = assigned
	mayHaveEarlierSecrets := assigned.Values.HasSecret() && addon.Assess(current).State != lifecycle.StateReady
	if err != nil || mayHaveEarlierSecrets {
		v.withOldSecrets = append(v.withOldSecrets, current.Name)
	}
}

// addUnreachableUninstalls lists the add-ons that would be uninstalled from a cluster which cannot be reached.
func (f *fleetDiff) addUnreachableUninstalls(v *clusterDiff, preview applier.Preview) {
	for _, addOn := range f.currentAddOns(v) {
		policy := desired.DeletionPolicy(preview.Hub, addOn.Name, addon.RemovalOf(addOn).Policy)
		held := slices.Contains(preview.Held, addOn.Name)
		stays := preview.Orphans(addOn.Name) || held || !v.state.Removes(addOn.Name)
		// --force gives up on such a cluster, and deletes nothing there.
		if stays || policy != fleetv1.DeletionConfirm || f.Policy.Force || objectmeta.ApprovesAll(v.spoke) {
			continue
		}
		f.addDeletion(v, Deletion{
			ID:        plan.UninstallID(addOn.UID),
			AddOn:     addOn.Name,
			Uninstall: true,
			Objects:   []string{},
			Note:      "its objects cannot be listed, since the cluster cannot be reached from here",
		})
	}
}

func (f *fleetDiff) addDeletion(v *clusterDiff, deletion Deletion) {
	deletion.Cluster = v.spoke.Name
	deletion.Approved = slices.Contains(objectmeta.Approvals(v.spoke), deletion.ID)
	deletion.Pruned = v.leaving && f.scope.prunes(v.spoke)
	deletion.AfterPruning = f.scope.prunes(v.currentSpoke)
	if !deletion.Pruned {
		deletion.Approval = apply.Approval{
			Spoke:   client.ObjectKeyFromObject(v.spoke),
			Hub:     addon.HubOf(v.spoke),
			Leaving: v.leaving,
			IDs:     []string{deletion.ID},
		}
	}
	v.deletions = append(v.deletions, deletion)
}

// addPlans adds a group of changes, or a problem, for each add-on's plan. It adds an empty plan for a paused add-on.
func (v *clusterDiff) addPlans(plans map[string]*applier.AddOnPlan) {
	for name, note := range v.notes {
		if note == notePaused && plans != nil && plans[name] == nil {
			plans[name] = &applier.AddOnPlan{}
		}
	}

	v.unmatched = map[string][]string{}
	masker := revision.Masker(v.values...)
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		if err := plans[name].Refusal; err != nil {
			v.report(name, err)
			continue
		}
		v.unmatched[name] = plans[name].Unmatched
		group := Group{
			Name:     name,
			Clusters: []string{v.spoke.Name},
			Note:     v.notes[name],
			Changes:  v.describeSteps(name, plans[name].Steps, masker),
		}
		if len(group.Changes) > 0 {
			group.Version = versionChange(v.installed[name], v.wantedContent(name))
			isUnknown := v.installed[name].Bundle == nil && group.Version.To != ""
			group.Version.FromUnknown = isUnknown && slices.ContainsFunc(group.Changes, isOfExistingObject)
		}
		if len(group.Changes) > 0 || group.Note == notePaused || group.Note == noteFailed {
			v.groups = append(v.groups, group)
		}
	}
}

func isOfExistingObject(change Change) bool {
	return change.Action != plan.Create && change.Action != plan.Run
}

func (v *clusterDiff) wantedContent(addOn string) revision.Content {
	for _, wanted := range v.wanted {
		if wanted.Name == addOn {
			return wanted.Content
		}
	}
	return revision.Content{}
}

// describeSteps leaves out the updates that change no field.
func (v *clusterDiff) describeSteps(addOn string, steps []applier.Step, masker *strings.Replacer) []Change {
	changes := []Change{}
	for _, step := range steps {
		change := describeStep(step, masker)
		if slices.Contains(v.withOldSecrets, addOn) {
			change.maskOldValues()
		}
		if change.Action != plan.Update || len(change.Fields) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}
