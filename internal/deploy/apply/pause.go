package apply

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Subject is what `pause`, `resume`, `retry` and `approve` act on: a cluster, an add-on, an add-on on a cluster, or
// a GitSync.
type Subject struct {
	// GitSync, if set, is the only field that is.
	GitSync *status.GitSync
	// Cluster is nil for an add-on on every cluster.
	Cluster *status.Cluster
	// AddOn is empty for a cluster with all its add-ons.
	AddOn string
}

func (s Subject) includes(addOn *addonv1alpha1.ManagedClusterAddOn) bool {
	nameMatches := s.AddOn == "" || addOn.Name == s.AddOn
	clusterMatches := s.Cluster == nil || addOn.Namespace == s.Cluster.Name
	return nameMatches && clusterMatches && s.GitSync == nil
}

func (s Subject) String() string {
	switch {
	case s.GitSync != nil:
		return s.GitSync.Ref().String()
	case s.Cluster == nil:
		return "add-on " + s.AddOn
	case s.AddOn == "":
		return "cluster " + s.Cluster.Label()
	}
	return fmt.Sprintf("add-on %s on %s", s.AddOn, s.Cluster.Label())
}

func clusterManagementAddOn(addOn string) client.Object {
	return &addonv1alpha1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: addOn}}
}

// SetPaused pauses or resumes a subject.
func (h Hub) SetPaused(ctx context.Context, subject Subject, paused bool) error {
	annotationPatch := fmt.Sprintf(`{"metadata":{"annotations":{%q:null}}}`, objectmeta.Pause)
	specPatch := `{"spec":{"paused":null}}`
	if paused {
		annotationPatch = fmt.Sprintf(`{"metadata":{"annotations":{%q:""}}}`, objectmeta.Pause)
		specPatch = `{"spec":{"paused":true}}`
	}
	send := func(object client.Object, text string) error {
		patch := client.RawPatch(types.MergePatchType, []byte(text))
		return h.Patch(ctx, object, patch, client.FieldOwner(pauseFieldManager))
	}

	if subject.GitSync != nil {
		return send(objectFor(subject.GitSync.Ref()), annotationPatch)
	}
	if subject.Cluster == nil {
		return send(clusterManagementAddOn(subject.AddOn), annotationPatch)
	}
	if subject.AddOn != "" {
		name := metav1.ObjectMeta{Namespace: subject.Cluster.Name, Name: subject.AddOn}
		return send(&addonv1alpha1.ManagedClusterAddOn{ObjectMeta: name}, annotationPatch)
	}
	return inParallel(subject.Cluster.Pausable(), func(ref manifest.Ref) error {
		if ref.Kind == manifest.KindCluster {
			return send(objectFor(ref), specPatch) // Cluster API providers look at spec.paused of the Cluster.
		}
		return send(objectFor(ref), annotationPatch)
	})
}

// PauseProgress names the add-ons of a subject whose controllers have not yet acted on a pause or a resume, and the
// add-ons that are paused.
func (h Hub) PauseProgress(ctx context.Context, subject Subject) (pending, paused []string, _ error) {
	if subject.Cluster != nil && len(subject.Cluster.AddOns) == 0 {
		return nil, nil, nil
	}
	var addOns addonv1alpha1.ManagedClusterAddOnList
	if err := h.List(ctx, &addOns, client.HasLabels{objectmeta.HubID}); err != nil {
		return nil, nil, err
	}
	pausedAddOns, err := h.pausedNames(ctx, &addonv1alpha1.ClusterManagementAddOnList{})
	if err != nil {
		return nil, nil, err
	}
	pausedSpokes, err := h.pausedNames(ctx, &fleetv1.SpokeList{})
	if err != nil {
		return nil, nil, err
	}

	for i := range addOns.Items {
		addOn := &addOns.Items[i]
		if !subject.includes(addOn) {
			continue
		}
		name := addOn.Name + " on " + addOn.Namespace
		wantPaused := objectmeta.Paused(addOn) || pausedAddOns.Has(addOn.Name) || pausedSpokes.Has(addOn.Namespace)
		switch {
		case wantPaused != lifecycle.Paused(addOn.Status.Conditions):
			pending = append(pending, name)
		case wantPaused:
			paused = append(paused, name)
		}
	}
	return pending, paused, nil
}

// pausedNames lists the objects of one kind, and returns the names of those that are paused.
func (h Hub) pausedNames(ctx context.Context, list client.ObjectList) (sets.Set[string], error) {
	if err := h.List(ctx, list); err != nil {
		return nil, err
	}
	names := sets.New[string]()
	err := meta.EachListItem(list, func(item runtime.Object) error {
		if object, ok := item.(client.Object); ok && objectmeta.Paused(object) {
			names.Insert(object.GetName())
		}
		return nil
	})
	return names, err
}

// RetryRollouts restarts the failed rollouts of the named add-ons.
func (h Hub) RetryRollouts(ctx context.Context, addOns []string) error {
	request := map[string]string{rollout.RetryAnnotation: time.Now().UTC().Format(time.RFC3339Nano)}
	return inParallel(addOns, func(name string) error {
		return h.annotate(ctx, clusterManagementAddOn(name), request)
	})
}

// pauseFieldManager differs from fieldManager, so that `up` undoes neither a pause nor a resume.
const pauseFieldManager = "slipway-pause"
