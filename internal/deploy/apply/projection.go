package apply

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Projection is the fleets as the controllers will have made them after a plan has been executed.
// As a client.Reader it returns the plan's Secrets and ConfigMaps, and reads everything else from the hub.
type Projection struct {
	desired.Expansion
	// Fleets is the input of the Expansion: the hub's objects, overlaid with those of the plan.
	Fleets  desired.Fleets
	Uploads map[bundle.Digest]*bundle.Bundle

	// hub has no client if there is no hub yet.
	hub     Hub
	written map[manifest.Ref]*unstructured.Unstructured
	// histories holds the AddOnHistories that have rollbacks. They are read once, and not for each cluster.
	histories []fleetv1.AddOnHistory
}

// Get implements client.Reader.
func (p *Projection) Get(
	ctx context.Context, at client.ObjectKey, obj client.Object, options ...client.GetOption,
) error {
	ref := manifest.Ref{Namespace: at.Namespace, Name: at.Name}
	switch obj.(type) {
	case *corev1.Secret:
		ref.Kind = manifest.KindSecret
	case *corev1.ConfigMap:
		ref.Kind = manifest.KindConfigMap
	}

	if written := p.written[ref]; written != nil {
		return runtime.DefaultUnstructuredConverter.FromUnstructured(written.Object, obj)
	}
	if p.hub.Client == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, at.Name)
	}
	return p.hub.Get(ctx, at, obj, options...)
}

// List implements client.Reader.
func (p *Projection) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if p.hub.Client == nil {
		return nil
	}
	records, isHistories := list.(*fleetv1.AddOnHistoryList)
	if !isHistories {
		return p.hub.List(ctx, list, options...)
	}
	namespace := new(client.ListOptions).ApplyOptions(options).Namespace
	records.Items = slices.DeleteFunc(slices.Clone(p.histories), func(record fleetv1.AddOnHistory) bool {
		return record.Namespace != namespace
	})
	return nil
}

// SetHistory puts an AddOnHistory in the place of the hub's.
func (p *Projection) SetHistory(record *fleetv1.AddOnHistory) {
	p.histories = slices.DeleteFunc(p.histories,
		func(other fleetv1.AddOnHistory) bool { return other.UID == record.UID })
	p.histories = append(p.histories, *record)
}

func (p *Projection) readHistories(ctx context.Context) error {
	if p.hub.Client == nil {
		return nil
	}
	var records fleetv1.AddOnHistoryList
	// A hub that an earlier release started has no AddOnHistories until the next `up`.
	if err := p.hub.List(ctx, &records); err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	p.histories = slices.DeleteFunc(records.Items, func(record fleetv1.AddOnHistory) bool {
		return len(record.Spec.Rollbacks) == 0
	})
	return nil
}

// Loader returns a loader that reads its inputs from the projection.
func (p *Projection) Loader() inputs.Loader {
	return inputs.Loader{
		Cache:         p,
		Live:          p,
		Library:       revision.NewLibrary(p, p),
		Tenancy:       p.hub.Tenancy,
		HasClusterAPI: p.hub.Gates.Has(features.ClusterAPI),
	}
}

// Project works out the fleets that result from executing a plan and then deleting the pruned objects.
func (h Hub) Project(ctx context.Context, plan Plan, pruned []manifest.Ref) (*Projection, error) {
	p := &Projection{
		Uploads: map[bundle.Digest]*bundle.Bundle{},
		hub:     h,
		written: map[manifest.Ref]*unstructured.Unstructured{},
	}
	for _, upload := range plan.set.Uploads {
		p.Uploads[upload.Bundle.Digest] = upload.Bundle
	}
	for _, change := range plan.Changes {
		p.written[change.Ref] = change.After
	}
	if !h.Gates.Has(features.Fleet) {
		return p, nil
	}

	err := p.readHistories(ctx)
	if err != nil {
		return nil, err
	}
	p.Fleets, err = p.Loader().Fleets(ctx, p)
	if err != nil {
		return nil, err
	}
	p.overlay(plan)
	p.markPruned(pruned)

	namespaces := sets.New[string]()
	for _, at := range slices.Concat(desired.SortedKeys(p.Fleets.Configs), desired.SortedKeys(p.Fleets.Spokes)) {
		namespaces.Insert(at.Namespace)
	}
	for namespace := range namespaces {
		p.Fleets.Candidates[namespace], err = p.candidates(ctx, namespace, plan, pruned)
		if err != nil {
			return nil, err
		}
	}
	p.Expansion = desired.Expand(p.Fleets)
	return p, nil
}

// overlay replaces the specs that were read from the hub with those of the plan.
func (p *Projection) overlay(plan Plan) {
	for _, change := range plan.Changes {
		at := client.ObjectKey{Namespace: change.Namespace, Name: change.Name}
		blank := metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name}
		switch change.Kind {
		case manifest.KindFleetConfig:
			p.Fleets.Configs[at] = manifest.As[fleetv1alpha1.FleetConfig](change.After)
		case manifest.KindHub:
			hub := cmp.Or(p.Fleets.Hubs[at], &fleetv1.Hub{ObjectMeta: blank})
			hub.Spec = manifest.As[fleetv1.Hub](change.After).Spec
			hub.DeletionTimestamp = nil
			p.Fleets.Hubs[at] = hub
		case manifest.KindSpoke:
			spoke := cmp.Or(p.Fleets.Spokes[at], &fleetv1.Spoke{ObjectMeta: blank})
			spoke.Spec = manifest.As[fleetv1.Spoke](change.After).Spec
			spoke.DeletionTimestamp = nil
			p.Fleets.Spokes[at] = spoke
		}
	}
}

func (p *Projection) markPruned(pruned []manifest.Ref) {
	now := new(metav1.Now())
	for _, ref := range pruned {
		at := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
		switch {
		case ref.Kind == manifest.KindFleetConfig && p.Fleets.Configs[at] != nil:
			p.Fleets.Configs[at].DeletionTimestamp = now
		case ref.Kind == manifest.KindHub && p.Fleets.Hubs[at] != nil:
			p.Fleets.Hubs[at].DeletionTimestamp = now
		case ref.Kind == manifest.KindSpoke && p.Fleets.Spokes[at] != nil:
			p.Fleets.Spokes[at].DeletionTimestamp = now
		}
	}
}

// candidates returns the clusters of a namespace that selectors will be able to choose, with their future labels.
func (p *Projection) candidates(
	ctx context.Context, namespace string, plan Plan, pruned []manifest.Ref,
) (desired.Candidates, error) {
	found, err := p.Loader().Candidates(ctx, p, namespace)
	if err != nil {
		return nil, err
	}
	for _, change := range plan.Changes {
		switch {
		case change.Namespace != namespace:
		case change.Kind == manifest.KindCluster:
			found.AddCluster(change.After)
		case change.Kind == manifest.KindHostedCluster:
			found[change.Name] = relabelled(found[change.Name], change)
		}
	}
	for _, ref := range pruned {
		if ref.Namespace == namespace && manifest.Kinds[ref.Kind].Stage == manifest.Clusters {
			delete(found, ref.Name)
		}
	}
	return found, nil
}

// relabelled returns the labels that a Cluster will have after a change of its HostedCluster. Labels that did not come
// from the HostedCluster are kept.
func relabelled(labels map[string]string, hosted Change) map[string]string {
	kept := lifecycle.Merge(labels)
	for key := range cmp.Or(hosted.Before, hosted.After).GetLabels() {
		delete(kept, key)
	}
	return lifecycle.Merge(kept, objectmeta.UserLabels(hosted.After))
}
