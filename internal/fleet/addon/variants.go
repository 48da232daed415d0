package addon

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Variant is a definition with the source that some clusters get. The Hub stores a revision of each variant.
type Variant struct {
	fleetv1.AddOn

	// Key is empty for the definition's own source. It is stored.
	Key string
}

// VariantOf returns a definition with the chart version or the manifests of the last layer that sets any.
func VariantOf(definition fleetv1.AddOn, layers ...Layer) Variant {
	variant := Variant{AddOn: definition}
	for _, layer := range layers {
		if !layer.SetsSource() || len(layer.checkFits(definition, nil)) > 0 {
			continue
		}

		variant = Variant{AddOn: definition}
		switch {
		case !layer.changesSourceOf(definition):
		case definition.Helm != nil:
			variant.Key = "chart-" + layer.Helm.Version
			variant.Helm = new(*definition.Helm)
			variant.Helm.Version = layer.Helm.Version
		default:
			variant.Key = "manifests-" + objectmeta.Hash(layer.Manifests)
			variant.Manifests = layer.Manifests
			variant.Git = nil
			if !sameServer(definition.Manifests, layer.Manifests) {
				variant.SecretRef = nil // Credentials go only to the server that they were given for.
			}
			if kind, _ := source.Classify(layer.Manifests); kind != source.URL && kind != source.OCI {
				variant.Decryption = nil
			}
		}
	}
	return variant
}

func (l Layer) changesSourceOf(definition fleetv1.AddOn) bool {
	if definition.Helm != nil {
		return l.Chart().Version != "" && l.Chart().Version != definition.Helm.Version
	}
	return l.Manifests != "" && l.Manifests != definition.Manifests
}

func sameServer(first, second string) bool {
	a, errA := url.Parse(strings.TrimSpace(first))
	b, errB := url.Parse(strings.TrimSpace(second))
	return errA == nil && errB == nil && a.Host != "" && a.Scheme == b.Scheme && a.Host == b.Host
}

// Variants returns a definition itself, followed by each other variant that its overrides or the entries ask for.
func (d Definitions) Variants(definition fleetv1.AddOn, entries []fleetv1.SpokeAddOn) []Variant {
	layers := LayersOf(definition)
	for _, entry := range entries {
		if Name(entry) != definition.Name {
			continue
		}
		enabled, found := d.Find(definition.Name, entry.Version)
		if found && Version(enabled) == Version(definition) {
			layers = append(layers, EntryLayer(entry))
		}
	}

	byKey := map[string]Variant{}
	for _, layer := range layers {
		variant := VariantOf(definition, layer)
		byKey[variant.Key] = variant
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b Variant) int { return strings.Compare(a.Key, b.Key) })
}

// EntriesWithSource returns those of a spoke's entries that name a chart version or manifests.
func EntriesWithSource(spoke fleetv1.SpokeCluster) []fleetv1.SpokeAddOn {
	var entries []fleetv1.SpokeAddOn
	for _, entry := range spoke.AddOns {
		if EntryLayer(entry).SetsSource() {
			entries = append(entries, entry)
		}
	}
	return entries
}

// IsUploaded reports whether an entry's manifests were local. `up` stores those beside the spoke's own Hub.
func IsUploaded(entry fleetv1.SpokeAddOn) bool {
	kind, _ := source.Classify(entry.Manifests)
	return kind == source.Stored
}

// EntriesFor returns those of a spoke's entries for which a Hub stores a chart version or manifests.
func EntriesFor(hub types.NamespacedName, spoke *fleetv1.Spoke) []fleetv1.SpokeAddOn {
	entries := EntriesWithSource(spoke.Spec.SpokeCluster)
	switch hub {
	case HubOf(spoke):
		return entries
	case DefaultHub:
		return slices.DeleteFunc(entries, IsUploaded)
	}
	return nil
}

// Revision returns the variant's stored revision.
func (v Variant) Revision(revisions []fleetv1.AddOnRevision) (fleetv1.AddOnRevision, bool) {
	for _, stored := range revisions {
		if stored.Name == v.Name && stored.Version == Version(v.AddOn) && stored.Variant == v.Key {
			return stored, true
		}
	}
	return fleetv1.AddOnRevision{}, false
}
