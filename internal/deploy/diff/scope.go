package diff

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// scope is the objects in the files, and those that are pruned. `up` refuses and asks only about what depends on
// these, and not about problems or pending deletions in another team's fleet.
type scope struct {
	objects map[manifest.Ref]manifest.Object
	pruned  sets.Set[manifest.Ref]
}

func newScope(set manifest.Set, pruned []manifest.Ref) scope {
	s := scope{objects: map[manifest.Ref]manifest.Object{}, pruned: sets.New(pruned...)}
	for _, object := range set.Objects {
		s.objects[object.Ref()] = object
	}
	return s
}

func (s scope) has(kind string, at desired.Key) bool {
	_, given := s.objects[manifest.RefAt(kind, at)]
	return given || s.pruned.Has(manifest.RefAt(kind, at))
}

// prunes reports whether a Spoke is pruned, itself or with its FleetConfig.
func (s scope) prunes(spoke *fleetv1.Spoke) bool {
	fleet := manifest.RefAt(manifest.KindFleetConfig, objectmeta.OwnerOf(spoke).Key())
	return s.pruned.HasAny(manifest.RefTo(manifest.KindSpoke, spoke), fleet)
}

// affectsHub reports whether a Hub's add-ons depend on the files.
func (s scope) affectsHub(hub *fleetv1.Hub) bool {
	at := client.ObjectKeyFromObject(hub)
	if s.has(manifest.KindHub, at) || s.has(manifest.KindFleetConfig, at) {
		return true
	}
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	sources := definitions.Sources()
	for _, definition := range definitions {
		if addon.SourceText(definition) == "" {
			sources = append(sources,
				addon.Source{Kind: manifest.KindConfigMap, Name: addon.ConfigMapName(definition)},
				addon.Source{Kind: manifest.KindConfigMap, Name: addon.SharedConfigMap})
		}
	}
	return s.hasAny(hub.Namespace, sources)
}

// affectsSpoke reports whether a Spoke depends on the files other than through its Hub.
func (s scope) affectsSpoke(spoke *fleetv1.Spoke) bool {
	sources := append(addon.SpokeSources(spoke), addon.Source{Kind: manifest.KindSpoke, Name: spoke.Name})
	reference := addon.AccessOf(spoke.Spec.SpokeCluster).ClusterRef
	if reference != nil {
		sources = append(sources,
			addon.Source{Kind: manifest.KindCluster, Name: reference.Name},
			addon.Source{Kind: manifest.KindHostedCluster, Name: reference.Name})
	}
	return s.hasAny(spoke.Namespace, sources)
}

func (s scope) hasAny(namespace string, sources []addon.Source) bool {
	return slices.ContainsFunc(sources, func(source addon.Source) bool {
		return s.has(source.Kind, desired.Key{Namespace: namespace, Name: source.Name})
	})
}

// problem locates a field error in the files or, if the object is not in them, on the hub.
func (s scope) problem(kind string, at desired.Key, fault addon.FieldError) document.Problem {
	ref := manifest.RefAt(kind, at)
	if object, inFiles := s.objects[ref]; inFiles {
		return object.Problem(fault.Field, fault.Message)
	}
	return document.Problem{Within: ref.String() + " on the hub", Field: fault.Field, Message: fault.Message}
}
