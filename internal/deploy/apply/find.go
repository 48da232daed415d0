package apply

import (
	"context"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// TopLevelObjects returns every fleet, cluster, machine and provider object that no other such object owns. Deleting
// them deletes all that the hub has created elsewhere.
func (h Hub) TopLevelObjects(ctx context.Context) ([]manifest.Ref, error) {
	return h.findTopLevel(ctx)
}

func (h Hub) findTopLevel(ctx context.Context, options ...client.ListOption) ([]manifest.Ref, error) {
	found, err := h.findObjects(ctx, manifest.Providers, isTopLevel, options...)
	return inDeletionOrder(slices.Collect(maps.Keys(found))), err
}

// laterKinds are those that the first release did not serve.
var laterKinds = []string{
	manifest.KindGitSync, manifest.KindROSARoleConfig, manifest.KindROSAOCMRoleConfig, manifest.KindROSANetwork,
	"IBMPowerVSClusterTemplate",
}

// findObjects returns the metadata of the matching objects in the given stage and all later ones.
func (h Hub) findObjects(
	ctx context.Context, from manifest.Stage, matches func(metav1.Object) bool, options ...client.ListOption,
) (map[manifest.Ref]metav1.Object, error) {
	type listing struct {
		manifest.Kind
		items []metav1.PartialObjectMetadata
	}
	var listings []*listing
	for _, kind := range manifest.Kinds {
		if kind.Stage >= from && manifest.Serves(h.Gates, kind.Kind) {
			listings = append(listings, &listing{Kind: kind})
		}
	}
	err := inParallel(listings, func(l *listing) (err error) {
		l.items, err = h.listMetadata(ctx, l.Kind, options...)
		if slices.Contains(laterKinds, l.Kind.Kind) && meta.IsNoMatchError(err) {
			return nil // The hub is of an earlier release.
		}
		return err
	})
	found := map[manifest.Ref]metav1.Object{}
	for _, l := range listings {
		for i := range l.items {
			if item := &l.items[i]; matches(item) {
				found[manifest.RefTo(l.Kind.Kind, item)] = item
			}
		}
	}
	return found, err
}

// isTopLevel is false for an object that will be deleted along with its owner.
func isTopLevel(object metav1.Object) bool {
	return !slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return stageOf(owner.Kind) >= manifest.Providers
	})
}

// appliedDirectly reports whether `up` has written an object. The applied label is not enough to tell, because
// controllers may copy labels to the objects that they create.
func appliedDirectly(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(fields metav1.ManagedFieldsEntry) bool {
		return fields.Manager == fieldManager
	})
}

// dependentsOf returns the objects that deleting an object would delete too, so that a Removal can list them and
// delete them in order.
func (h Hub) dependentsOf(ctx context.Context, object *unstructured.Unstructured) ([]manifest.Ref, error) {
	switch object.GetKind() {
	case manifest.KindNamespace:
		return h.findTopLevel(ctx, client.InNamespace(object.GetName()))
	case manifest.KindCluster:
		machines, err := h.findByLabel(ctx, object, clusterv1.ClusterNameLabel,
			manifest.KindMachinePool, manifest.KindMachineDeployment, manifest.KindPowerVSMachine)
		controlPlane := providersAt(object, "spec.controlPlaneRef")
		infrastructure := providersAt(object, "spec.infrastructureRef")
		return slices.Concat(machines, controlPlane, infrastructure), err
	case manifest.KindMachineDeployment:
		return h.findByLabel(ctx, object, clusterv1.MachineDeploymentNameLabel, manifest.KindPowerVSMachine)
	case manifest.KindMachine:
		return providersAt(object, "spec.infrastructureRef"), nil
	case manifest.KindMachinePool:
		return providersAt(object, "spec.template.spec.infrastructureRef"), nil
	case manifest.KindPowerVSCluster:
		return h.findByClusterName(ctx, object, manifest.KindPowerVSImage)
	case manifest.KindHostedCluster:
		return h.findByClusterName(ctx, object, manifest.KindNodePool)
	}
	return nil, nil
}

// parentsOf returns the objects that a provider object belongs to, and whose deletion policy it may inherit.
func (h Hub) parentsOf(ctx context.Context, object *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	var parents []*unstructured.Unstructured
	refs := parentRefs(object)
	for i := 0; i < len(refs); i++ { // The loop adds to refs.
		parent, err := h.getLive(ctx, refs[i])
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		parents = append(parents, parent)
		if object.GetKind() == manifest.KindROSAMachinePool {
			refs = append(refs, providersAt(parent, "spec.controlPlaneRef")...)
		}
	}
	return parents, nil
}

// parentRefs returns the parents that an object's labels and owner references name.
func parentRefs(object *unstructured.Unstructured) []manifest.Ref {
	var refs []manifest.Ref
	add := func(kind, name string) {
		if name != "" {
			refs = append(refs, manifest.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: name})
		}
	}
	add(manifest.KindCluster, object.GetLabels()[clusterv1.ClusterNameLabel])
	add(manifest.KindMachineDeployment, object.GetLabels()[clusterv1.MachineDeploymentNameLabel])
	for _, owner := range object.GetOwnerReferences() {
		switch owner.Kind {
		case manifest.KindMachinePool, manifest.KindMachine, manifest.KindPowerVSCluster:
			add(owner.Kind, owner.Name)
		}
	}
	return refs
}

// selectedSpokes names the Spokes that a FleetConfig owns but does not list. It returns nil for other kinds.
func (h Hub) selectedSpokes(ctx context.Context, fleet *unstructured.Unstructured) ([]string, error) {
	if fleet.GetKind() != manifest.KindFleetConfig {
		return nil, nil
	}
	spokes, err := h.listMetadata(ctx, manifest.Kinds[manifest.KindSpoke], client.InNamespace(fleet.GetNamespace()))
	if err != nil {
		return nil, err
	}

	var selected []string
	listed := spokeNames(fleet)
	for i := range spokes {
		if lifecycle.OwnedBy(&spokes[i], fleet) && !slices.Contains(listed, spokes[i].Name) {
			selected = append(selected, spokes[i].Name)
		}
	}
	return selected, nil
}

// findByLabel returns the objects of the given kinds whose label has the parent's name as its value.
func (h Hub) findByLabel(
	ctx context.Context, parent *unstructured.Unstructured, label string, kinds ...string,
) ([]manifest.Ref, error) {
	var found []manifest.Ref
	for _, kind := range kinds {
		if !manifest.Serves(h.Gates, kind) {
			continue
		}
		items, err := h.listMetadata(ctx, manifest.Kinds[kind],
			client.InNamespace(parent.GetNamespace()), client.MatchingLabels{label: parent.GetName()})
		if err != nil {
			return nil, err
		}
		for i := range items {
			found = append(found, manifest.RefTo(kind, &items[i]))
		}
	}
	return found, nil
}

// findByClusterName returns the objects of a kind whose spec.clusterName is the cluster's name.
func (h Hub) findByClusterName(
	ctx context.Context, cluster *unstructured.Unstructured, kind string,
) ([]manifest.Ref, error) {
	all := &unstructured.UnstructuredList{}
	all.SetGroupVersionKind(manifest.Kinds[kind].ListKind())
	if err := h.List(ctx, all, client.InNamespace(cluster.GetNamespace())); err != nil {
		return nil, err
	}

	var found []manifest.Ref
	for i := range all.Items {
		name, _, _ := unstructured.NestedString(all.Items[i].Object, "spec", "clusterName")
		if name == cluster.GetName() {
			found = append(found, manifest.RefTo(kind, &all.Items[i]))
		}
	}
	return found, nil
}

// providersAt returns the provider object that a reference field points to, as a list of one or none.
func providersAt(object *unstructured.Unstructured, field string) []manifest.Ref {
	reference, _, _ := unstructured.NestedStringMap(object.Object, strings.Split(field, ".")...)
	if manifest.Kinds[reference["kind"]].Stage != manifest.Providers {
		return nil
	}
	return []manifest.Ref{{Kind: reference["kind"], Namespace: object.GetNamespace(), Name: reference["name"]}}
}
