package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Policy says how objects are deleted. The controllers get it as annotations on the objects.
type Policy struct {
	// Force finishes a deletion even if its clean-up fails.
	Force bool
	// Orphan deletes only the hub's objects, and leaves the clusters and add-ons running.
	Orphan bool
	// DeletesHub is true if the hub is deleted too. The control planes that it runs then cannot be orphaned.
	DeletesHub bool
}

// flagAnnotations returns the annotations for --force and --orphan.
func (p Policy) flagAnnotations() map[string]string {
	annotations := map[string]string{}
	if p.Force {
		annotations[objectmeta.ForceDelete] = "true"
	}
	if p.Orphan {
		annotations[objectmeta.DeletionPolicy] = objectmeta.Orphan
	}
	return annotations
}

// annotationsFor returns the annotations to put on an object before it is deleted.
func (p Policy) annotationsFor(object *removalItem) map[string]string {
	switch {
	case stageOf(object.Kind) <= manifest.Settings:
		return nil
	case p.DeletesHub && runsOnHub(object):
		return map[string]string{objectmeta.DeletionPolicy: objectmeta.Delete}
	case object.Kind == manifest.KindFleetConfig, object.Kind == manifest.KindSpoke:
		// By confirming the deletion, the user has approved uninstalling the add-ons.
		approval := map[string]string{objectmeta.ApproveDeletion: objectmeta.ApproveAll}
		return markOneTime(object.live, lifecycle.Merge(p.flagAnnotations(), approval))
	}
	return markOneTime(object.live, p.flagAnnotations())
}

// runsOnHub reports whether an object is part of a hosted cluster.
func runsOnHub(object *removalItem) bool {
	return object.Kind == manifest.KindHostedCluster ||
		object.Kind == manifest.KindHostedControlPlane ||
		object.Kind == manifest.KindNodePool
}

// orphans reports whether the cluster, machines or add-ons behind an object stay when the object is deleted.
func (p Policy) orphans(object *removalItem) bool {
	if p.DeletesHub && runsOnHub(object) {
		return false
	}
	return p.Orphan || object.parentOrphaned || objectmeta.Orphans(object.live)
}

// erases reports whether an object is a hosted cluster that is deleted with all its contents, add-ons included.
func (p Policy) erases(object *removalItem) bool {
	return object.Kind == manifest.KindHostedCluster && !p.orphans(object)
}

// check returns an error if any of the objects cannot be deleted, or cannot be orphaned, as the policy asks.
func (p Policy) check(objects []*removalItem) error {
	for _, object := range objects {
		if p.orphans(object) {
			if err := checkOrphanable(object, objects); err != nil {
				return err
			}
			continue
		}
		protection, _, _ := unstructured.NestedString(object.live.Object, "spec", "deleteProtection")
		if protection == "Enabled" {
			return fmt.Errorf("%s is protected, so nothing was deleted; "+
				"first apply it with deleteProtection: Disabled, or keep the cluster with --orphan", object)
		}
	}
	return nil
}

func checkOrphanable(object *removalItem, all []*removalItem) error {
	isOwnNamespace := func(other *removalItem) bool { return other.Ref == namespaceRef(object.Namespace) }
	switch {
	case manifest.Kinds[object.Kind].Foreign:
		return fmt.Errorf("%s cannot be orphaned: it belongs to another provider, "+
			"which would still delete its infrastructure; nothing was deleted", object)
	case object.Kind == manifest.KindHostedControlPlane:
		return fmt.Errorf("%s runs on the hub, and cannot be orphaned; "+
			"leave it out, or delete it with its data", object)
	case runsOnHub(object) && slices.ContainsFunc(all, isOwnNamespace):
		return fmt.Errorf("%s cannot be orphaned while its Namespace is deleted, which would erase it; "+
			"leave the Namespace out", object)
	}
	return nil
}

// spokeNames returns the names of the spokes that a FleetConfig lists, or the name of a Spoke.
func spokeNames(object *unstructured.Unstructured) (names []string) {
	switch object.GetKind() {
	case manifest.KindSpoke:
		return []string{object.GetName()}
	case manifest.KindFleetConfig:
		for _, spoke := range manifest.As[fleetv1alpha1.FleetConfig](object).Spec.Spokes {
			names = append(names, spoke.Name)
		}
	}
	return names
}

// MarkDropped puts the policy's annotations on the Spokes and ManagedClusterAddOns that a plan drops. Call it before
// executing the plan: afterwards, an add-on could be uninstalled before it has been annotated.
func (h Hub) MarkDropped(ctx context.Context, dropped []client.Object, policy Policy) error {
	return inParallel(dropped, func(object client.Object) error {
		return h.annotate(ctx, object, markOneTime(object, policy.flagAnnotations()))
	})
}

// markOneTime returns the annotations, plus one that lists those of them that the object does not have permanently.
// The listed annotations are removed again if the deletion is cancelled.
func markOneTime(object metav1.Object, annotations map[string]string) map[string]string {
	keys := sets.New(strings.Fields(object.GetAnnotations()[objectmeta.OneTime])...)
	for key := range annotations {
		_, present := object.GetAnnotations()[key]
		if !present || key == objectmeta.ApproveDeletion {
			keys.Insert(key)
		}
	}
	if len(annotations) == 0 || len(keys) == 0 {
		return annotations
	}
	return lifecycle.Merge(annotations, map[string]string{objectmeta.OneTime: strings.Join(sets.List(keys), " ")})
}
