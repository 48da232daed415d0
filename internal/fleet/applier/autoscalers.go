package applier

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

var autoscalerResource = autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers")

// findAutoscaled returns the objects whose replicas a HorizontalPodAutoscaler has taken over, and those whose replicas
// go back to the manifest because the revision drops their autoscaler. Scaling by anybody else counts as drift.
func (p planner) findAutoscaled(
	ctx context.Context, objects []render.Object, unlabeled map[render.ID]clustercache.Object,
) (autoscaled, reclaimed sets.Set[render.ID], err error) {
	scaled := sets.New[render.ID]()
	for _, object := range objects {
		live, _ := p.cluster.Live.Get(object.ID)
		// An API server does not record who has scaled an object whose replicas had no owner.
		unowned := live.FieldsHash != "" && !live.OwnsReplicas && setsReplicas(object.Unstructured)
		if unowned || live.Scaled || unlabeled[object.ID].Scaled {
			scaled.Insert(object.ID)
		}
	}
	ofKept, ofDropped, err := p.autoscalerTargets(ctx, scaled, objects)
	return scaled.Intersection(ofKept), scaled.Intersection(ofDropped).Difference(ofKept), err
}

// findYielded returns the changed objects that leave their replicas to an autoscaler which may not have scaled them
// yet. If the last revision has set the replicas, an apply would reset them to one.
func (p planner) findYielded(
	ctx context.Context, changes []change, objects []render.Object,
) (sets.Set[render.ID], error) {
	unset := sets.New[render.ID]()
	for _, c := range changes {
		scalable := c.ID.Group == "apps" && c.ID.Kind != "DaemonSet" || stageOf(c.ID) == render.CustomResources
		if scalable && c.exists && !c.drifted && !setsReplicas(c.Unstructured) {
			unset.Insert(c.ID)
		}
	}
	targets, _, err := p.autoscalerTargets(ctx, unset, objects)
	return unset.Intersection(targets), err
}

// autoscalerTargets returns what the autoscalers in the namespaces of some objects scale: those that stay or that
// a revision with the given objects brings, and those that it drops.
func (p planner) autoscalerTargets(
	ctx context.Context, near sets.Set[render.ID], objects []render.Object,
) (ofKept, ofDropped sets.Set[render.ID], err error) {
	ctx = remote.AsHub(ctx)
	namespaces := sets.New[string]()
	for id := range near {
		namespaces.Insert(id.Namespace)
	}
	namespaces.Delete("")

	ofKept = sets.New[render.ID]()
	ofDropped = sets.New[render.ID]()
	for _, object := range objects {
		ofKept.Insert(scaleTargetOf(object.Unstructured))
	}
	for namespace := range namespaces {
		autoscalers := p.cluster.Dynamic.Resource(autoscalerResource).Namespace(namespace)
		list, err := autoscalers.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, nil, fmt.Errorf("listing the HorizontalPodAutoscalers of %s: %w", namespace, err)
		}
		for i := range list.Items {
			autoscaler := &list.Items[i]
			if p.dropsAutoscaler(autoscaler, objects) {
				ofDropped.Insert(scaleTargetOf(autoscaler))
			} else {
				ofKept.Insert(scaleTargetOf(autoscaler))
			}
		}
	}
	return ofKept, ofDropped, nil
}

// dropsAutoscaler reports whether a revision with the given objects prunes an autoscaler, or the object that has
// created it, such as KEDA's ScaledObject.
func (p planner) dropsAutoscaler(autoscaler *unstructured.Unstructured, objects []render.Object) bool {
	id := render.IDOf(autoscaler)
	if owner := metav1.GetControllerOf(autoscaler); owner != nil {
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
		id = render.ID{Group: kind.Group, Kind: kind.Kind, Namespace: id.Namespace, Name: owner.Name}
	}

	entry := p.inventory.Entries[id]
	live, _ := p.cluster.Live.Get(id)
	isRendered := slices.ContainsFunc(objects, func(object render.Object) bool { return object.ID == id })
	return entry.IsApplied() && !isRendered && !entry.Adopted && !live.Keep
}

// scaleTargetOf reads the reference of a HorizontalPodAutoscaler, or of KEDA's ScaledObject, whose kind has a default.
func scaleTargetOf(autoscaler *unstructured.Unstructured) render.ID {
	ref, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
	kind := schema.FromAPIVersionAndKind(cmp.Or(ref["apiVersion"], "apps/v1"), cmp.Or(ref["kind"], "Deployment"))
	return render.ID{Group: kind.Group, Kind: kind.Kind, Namespace: autoscaler.GetNamespace(), Name: ref["name"]}
}

func setsReplicas(object *unstructured.Unstructured) bool {
	replicas, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "replicas")
	return replicas != nil
}
