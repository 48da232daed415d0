package fleetconfig

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// parallelWrites is how many Spokes are written at a time.
const parallelWrites = 16

// mutateChild gives a Hub or Spoke its spec, owner and reconcile request. It refuses an object that the fleet does
// not own, and leaves a terminating one unchanged.
func (r *reconciler) mutateChild(fleet *fleetConfig, kind string, child client.Object, setSpec func()) error {
	owner := objectmeta.OwnerFor(r.hubID, fleet)
	if lifecycle.Exists(child) && objectmeta.OwnerOf(child) != owner {
		origin := "was written directly"
		if other := metav1.GetControllerOf(child); other != nil {
			origin = "belongs to " + other.Kind + " " + other.Name
		}
		return lifecycle.Stalled("NameTaken",
			"%s %s exists and %s; choose another name, or remove it there", kind, child.GetName(), origin)
	}
	if !child.GetDeletionTimestamp().IsZero() {
		return nil
	}

	setSpec()
	child.SetLabels(lifecycle.Merge(child.GetLabels(), owner.Labels()))
	if lifecycle.Requested(fleet, fleet.Status.Status) {
		request := map[string]string{objectmeta.ReconcileRequest: fleet.Annotations[objectmeta.ReconcileRequest]}
		child.SetAnnotations(lifecycle.Merge(child.GetAnnotations(), request))
	}
	return controllerutil.SetControllerReference(fleet, child, r.client.Scheme())
}

// newHub sets the finalizer from the start, because an earlier Hub of this name may have left objects to clean up.
func newHub(fleet *fleetConfig) *fleetv1.Hub {
	return &fleetv1.Hub{ObjectMeta: metav1.ObjectMeta{
		Namespace:  fleet.Namespace,
		Name:       fleet.Name,
		Finalizers: []string{lifecycle.Finalizer},
	}}
}

func (r *reconciler) mutateHub(fleet *fleetConfig, hub *fleetv1.Hub) error {
	return r.mutateChild(fleet, "Hub", hub, func() {
		hub.Spec = desired.HubSpecOf(fleet)
		lifecycle.CopyMetadata(hub, nil, objectmeta.DeletionAnnotations(fleet))
	})
}

func (r *reconciler) ensureHub(ctx context.Context, fleet *fleetConfig) (*fleetv1.Hub, error) {
	hub := newHub(fleet)
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, hub, func() error { return r.mutateHub(fleet, hub) })
	if err != nil {
		return nil, err
	}
	if lifecycle.AssessConditions(hub, hub.Status.Conditions).Reason == addon.ReasonAwaitsSuccessor {
		return r.replaceHub(ctx, fleet, hub)
	}
	return hub, nil
}

// replaceHub removes a terminating Hub's finalizer and creates its replacement. Both happen in one reconcile, so that
// the fleet cannot be finalized in between.
func (r *reconciler) replaceHub(ctx context.Context, fleet *fleetConfig, deleted *fleetv1.Hub) (*fleetv1.Hub, error) {
	err := lifecycle.Patch(ctx, r.client, deleted, func() {
		controllerutil.RemoveFinalizer(deleted, lifecycle.Finalizer)
	})
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}

	hub := newHub(fleet)
	if err := r.mutateHub(fleet, hub); err != nil {
		return nil, err
	}
	return hub, r.client.Create(ctx, hub)
}

// expansion is what all Spokes of a fleet are written from.
type expansion struct {
	fleet *fleetConfig
	// hub has the default add-ons.
	hub *fleetv1.Hub
	// names holds the name of each member's Spoke.
	names map[string]string
	// existing are the cache's own Spokes.
	existing map[desired.Key]*fleetv1.Spoke
	// version is the inputVersion.
	version string
}

// ensureSpokes writes the members' Spokes, and returns their outcomes. It skips those of which no input has changed.
func (r *reconciler) ensureSpokes(
	ctx context.Context, e expansion, members []fleetv1alpha1.FleetSpoke,
) ([]lifecycle.Outcome, error) {
	last := r.checked.of(e.fleet.UID)
	checks := make([]spokeCheck, len(members))
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i := range members {
		checks[i] = last[members[i].Name]
		key := desired.Key{Namespace: e.fleet.Namespace, Name: e.names[members[i].Name]}
		if r.isCurrent(ctx, checks[i], e.version, e.existing[key]) {
			continue
		}
		group.Go(func() (err error) {
			checks[i], err = r.checkSpoke(ctx, e, members[i], key)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	byName := make(map[string]spokeCheck, len(members))
	outcomes := make([]lifecycle.Outcome, len(members))
	failures := make([]lifecycle.Outcome, len(members))
	for i, check := range checks {
		byName[members[i].Name] = check
		outcomes[i] = check.outcome
		failures[i] = check.failure
	}
	r.checked.replace(e.fleet.UID, byName)

	// The cluster on which a rollout has failed may be unreachable, gone, or in another fleet.
	isFailure := func(outcome lifecycle.Outcome) bool { return outcome.Reason == addon.ReasonRolloutFailed }
	if i := slices.IndexFunc(failures, isFailure); i >= 0 && !slices.ContainsFunc(outcomes, isFailure) {
		outcomes = append(outcomes, failures[i])
	}
	return outcomes, nil
}

func (r *reconciler) mutateSpoke(fleet *fleetConfig, spoke *fleetv1.Spoke, entry fleetv1alpha1.FleetSpoke) error {
	return r.mutateChild(fleet, "Spoke", spoke, func() {
		spoke.Spec = desired.SpokeSpecOf(fleet, entry, spoke.Name)
		if !lifecycle.Exists(spoke) {
			spoke.Finalizers = []string{lifecycle.Finalizer} // This saves its controller a write.
		}

		// Copy the annotations on every reconcile, not only at deletion: they also govern the removal of a single
		// add-on, and the user may unset them.
		annotations := objectmeta.DeletionAnnotations(fleet)
		if objectmeta.Adopts(fleet) {
			annotations[objectmeta.Adopt] = "true"
		}
		lifecycle.CopyMetadata(spoke, nil, annotations)
	})
}

// checkSpoke writes an entry's Spoke, and assesses it.
func (r *reconciler) checkSpoke(
	ctx context.Context, e expansion, entry fleetv1alpha1.FleetSpoke, key desired.Key,
) (spokeCheck, error) {
	spoke := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	outcome, err := r.ensureSpoke(ctx, e.fleet, entry, spoke)
	if err != nil {
		return spokeCheck{}, err
	}

	var check spokeCheck
	if outcome == (lifecycle.Outcome{}) {
		check.labels, err = r.loader.Labels(ctx, r.client, spoke)
		if err != nil {
			return spokeCheck{}, err
		}
		outcome = desired.AssessSpoke(spoke, e.hub, check.labels)
		if !objectmeta.HasOneTime(spoke) {
			check.inputVersion = e.version
			check.spokeVersion = spoke.ResourceVersion
		}
	}
	check.outcome = outcome.Of("spoke " + entry.Name)
	check.failure, _ = desired.RolloutFailure(outcome, spoke.Status.AddOns)
	return check, nil
}

// ensureSpoke writes an entry's Spoke, and reads it into spoke. The outcome is zero unless the Spoke is refused or is
// being deleted. A refusal is no error, so that it does not hide the other Spokes' status.
func (r *reconciler) ensureSpoke(
	ctx context.Context, fleet *fleetConfig, entry fleetv1alpha1.FleetSpoke, spoke *fleetv1.Spoke,
) (lifecycle.Outcome, error) {
	if len(validation.IsDNS1123Label(entry.Name)) > 0 {
		return lifecycle.Stalled("BadName",
			"spokeSelector selects it, and a spoke's name has no dots and at most 63 characters; list it under another",
		).Outcome, nil
	}

	_, err := controllerutil.CreateOrUpdate(ctx, r.client, spoke, func() error {
		return r.mutateSpoke(fleet, spoke, entry)
	})
	if refusal, ok := errors.AsType[*lifecycle.Error](err); ok {
		return refusal.Outcome, nil
	}
	if err != nil {
		return lifecycle.Outcome{}, err
	}

	if !spoke.DeletionTimestamp.IsZero() {
		return r.deleteSpoke(ctx, fleet, spoke)
	}
	if objectmeta.HasOneTime(spoke) {
		return lifecycle.Outcome{}, r.clearOneTime(ctx, fleet, spoke)
	}
	return lifecycle.Outcome{}, nil
}
