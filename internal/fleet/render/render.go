// Package render turns a bundle's objects into the objects that one cluster gets. It replaces variables, moves the
// objects into the install namespace, separates the hooks, and sorts the rest into the order in which they are applied.
package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/patch"
)

// ID identifies an object on a cluster, whichever version it is read in.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// IDOf identifies an object.
func IDOf(object *unstructured.Unstructured) ID {
	kind := object.GroupVersionKind()
	return ID{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// GroupKind is the object's kind.
func (id ID) GroupKind() schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// Runs is true for a Job and a Pod, which run to completion.
func (id ID) Runs() bool { return id.GroupKind() == JobKind || id.GroupKind() == PodKind }

func (id ID) String() string {
	return id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

// Object is an object as it is to be applied.
type Object struct {
	ID ID
	*unstructured.Unstructured
	// Hash is equal for objects with identical content and ignored fields.
	Hash string
	// Ignored are the fields that are set only when the object is created.
	Ignored []patch.Pointer
	// Recreate is true if the object may be deleted and created again when an immutable field changes.
	Recreate bool
}

// Target is the cluster and namespace to render for.
type Target struct {
	Cluster          string
	InstallNamespace string
	// Variables holds the text of each declared variable, by name.
	Variables map[string]string
	// Chart is true if Helm rendered the objects. They are then already in their namespace, and may be Helm hooks.
	Chart bool
	// Namespaced says whether the cluster serves a kind, and if so whether its objects have a namespace.
	Namespaced func(schema.GroupVersionKind) (namespaced, served bool, err error)
}

// Result is what one cluster gets.
type Result struct {
	// Objects are in the order in which they are applied.
	Objects []Object
	// Hooks run before the add-on is removed, and never at install.
	Hooks []Object
	// ChartHooks are Helm hooks, in the order of the source.
	ChartHooks []Object
	// Namespace is the add-on's main namespace. It is empty if all the objects are cluster-scoped.
	Namespace string
	// Create is a namespace that Slipway creates if it is missing, although it is not among the objects.
	Create string
	// HelmRelease is the namespace and the name of a chart's release, with a slash between. It is empty for manifests.
	HelmRelease string
	// Unmatched names the items of ignore and recreate that select none of the objects.
	Unmatched []string
}

// InvalidError means that the bundle cannot be rendered for this target, and that retrying will not help.
type InvalidError struct{ error }

func invalidf(format string, args ...any) error { return &InvalidError{fmt.Errorf(format, args...)} }

// Render turns the objects of a bundle into what the target gets. It modifies the objects.
func Render(objects []*unstructured.Unstructured, target Target) (Result, error) {
	clusterName := newSubstitution(map[string]string{"CLUSTER_NAME": target.Cluster})
	if err := clusterName.inObjects(objects); err != nil {
		return Result{}, err
	}
	namespaced, err := resolveScopes(objects, target)
	if err != nil {
		return Result{}, err
	}
	move := planMove(namespaced, target)

	// The other variables are replaced all at once, so that a value which looks like a placeholder stays as it is.
	if err := newSubstitution(target.texts(move.main)).inObjects(objects); err != nil {
		return Result{}, err
	}
	// The steps below would take a value of the wrong type for an empty one.
	if err := bundle.CheckTypes(objects); err != nil {
		return Result{}, &InvalidError{err}
	}
	move.apply(objects, namespaced)

	var result Result
	if target.InstallNamespace != "" || len(namespaced) > 0 {
		result.Namespace = move.main
	}
	inDestination := func(object *unstructured.Unstructured) bool { return object.GetNamespace() == move.to }
	if target.InstallNamespace != "" || slices.ContainsFunc(objects, inDestination) {
		result.Create = move.to
	}
	err = result.add(objects, target.Chart)
	return result, err
}

// add sorts objects into hooks and ordinary objects, and refuses two with the same ID, unless a chart repeats one.
func (r *Result) add(objects []*unstructured.Unstructured, fromChart bool) error {
	seen := map[ID]string{}
	for _, object := range objects {
		avoidFalseDrift(object)
		content, err := json.Marshal(object.Object)
		if err != nil {
			return err
		}
		rendered := Object{ID: IDOf(object), Unstructured: object, Hash: fmt.Sprintf("%.12x", sha256.Sum256(content))}

		if fromChart && chart.IsHook(object) {
			r.ChartHooks = append(r.ChartHooks, rendered)
			continue
		}
		if fromChart && seen[rendered.ID] == rendered.Hash {
			continue
		}
		if seen[rendered.ID] != "" {
			return invalidf("two of its objects both end up as %s; rename one, or change installNamespace", rendered.ID)
		}
		seen[rendered.ID] = rendered.Hash
		if isPreDeleteHook(rendered) {
			r.Hooks = append(r.Hooks, rendered)
		} else {
			r.Objects = append(r.Objects, rendered)
		}
	}

	for _, hook := range r.ChartHooks {
		if seen[hook.ID] != "" {
			return invalidf("%s is both a hook and one of the chart's objects, which is not supported", hook.ID)
		}
	}
	slices.SortStableFunc(r.Objects, func(a, b Object) int {
		return cmp.Compare(StageOf(a.ID.GroupKind()), StageOf(b.ID.GroupKind()))
	})
	return nil
}

// resolveScopes returns the namespaced objects, and clears the namespace of the cluster-scoped ones.
func resolveScopes(objects []*unstructured.Unstructured, target Target) ([]*unstructured.Unstructured, error) {
	scopes := kindScopes{
		askCluster: target.Namespaced,
		namespaced: map[schema.GroupKind]bool{},
		unserved:   map[schema.GroupKind]bool{},
	}
	// The cluster may not have the bundle's own CRDs yet.
	for _, object := range objects {
		kind, isNamespaced := bundle.Defines(object)
		scopes.namespaced[kind] = isNamespaced
	}

	var namespaced []*unstructured.Unstructured
	for _, object := range objects {
		isNamespaced, err := scopes.isNamespaced(object)
		if err != nil {
			return nil, err
		}
		if isNamespaced {
			namespaced = append(namespaced, object)
		} else {
			object.SetNamespace("")
		}
	}
	return namespaced, nil
}

// kindScopes remembers which kinds are namespaced, so that the cluster is asked once for each kind.
type kindScopes struct {
	askCluster func(schema.GroupVersionKind) (namespaced, served bool, err error)
	namespaced map[schema.GroupKind]bool
	unserved   map[schema.GroupKind]bool
}

func (s kindScopes) isNamespaced(object *unstructured.Unstructured) (bool, error) {
	kind := object.GroupVersionKind().GroupKind()
	if namespaced, known := s.namespaced[kind]; known {
		return namespaced, nil
	}

	if !s.unserved[kind] {
		namespaced, served, err := s.askCluster(object.GroupVersionKind())
		if err != nil {
			return false, err
		}
		if served {
			s.namespaced[kind] = namespaced
			return namespaced, nil
		}
		s.unserved[kind] = true
	}

	// A guess is enough. Nothing of this kind is applied until the cluster serves it and the bundle is rendered again.
	return object.GetNamespace() != "", nil
}

func isPreDeleteHook(object Object) bool {
	if !object.ID.Runs() {
		return false
	}
	labels := object.GetLabels()
	_, hasAnnotation := object.GetAnnotations()[addonv1alpha1.AddonPreDeleteHookAnnotationKey]
	_, hasLabel := labels[addonv1alpha1.AddonPreDeleteHookAnnotationKey]
	_, hasLegacyLabel := labels["open-cluster-management.io/addon-pre-delete"]
	return hasAnnotation || hasLabel || hasLegacyLabel
}
