package discover

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Fleet is a FleetConfig for some clusters' releases, with the Secrets that it refers to.
type Fleet struct {
	Warnings []string

	namespace string
	addOns    []addOn
	spokes    []*spoke
	secrets   []secret
}

// installation is one release on one cluster.
type installation struct {
	helmrecord.Record
	cluster Cluster
	entries *[]entry
}

// Build returns the fleet of some clusters. sources holds where charts come from, by the name of a chart or an add-on.
func Build(namespace string, clusters []Cluster, sources map[string]string) (Fleet, error) {
	fleet := Fleet{namespace: namespace}

	var installations []installation
	for _, cluster := range clusters {
		listed := &spoke{Name: cluster.Name, ClusterRef: reference{Name: cluster.Name}}
		fleet.spokes = append(fleet.spokes, listed)
		for _, release := range cluster.Releases {
			installations = append(installations, installation{release, cluster, &listed.AddOns})
		}
		for _, warning := range cluster.Warnings {
			fleet.Warnings = append(fleet.Warnings, cluster.Name+": "+warning)
		}
	}
	if len(installations) == 0 {
		fleet.Warnings = append(fleet.Warnings, "the clusters have no Helm release")
	}

	names := sets.New[string]()
	groups := groupByAddOn(installations)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		chart := groups[name][0].Chart.Metadata.Name
		names.Insert(name, chart)
		fleet.add(name, cmp.Or(sources[name], sources[chart]), groups[name])
	}

	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !names.Has(name) {
			return fleet, fmt.Errorf("--chart %s names no chart and no add-on of these clusters%s",
				name, document.Suggest(name, sets.List(names)))
		}
	}
	return fleet, nil
}

// groupByAddOn gives the releases of one name one add-on. If those have different charts, or one cluster has several,
// each chart and namespace gets an add-on of its own.
func groupByAddOn(installations []installation) map[string][]installation {
	byRelease := map[string][]installation{}
	for _, each := range installations {
		byRelease[each.Name] = append(byRelease[each.Name], each)
	}

	groups := map[string][]installation{}
	for name, named := range byRelease {
		charts := sets.New[string]()
		clusters := sets.New[string]()
		for _, each := range named {
			charts.Insert(each.Chart.Metadata.Name)
			clusters.Insert(each.cluster.Name)
		}

		for _, each := range named {
			parts := []string{name}
			if len(charts) > 1 {
				parts = append(parts, each.Chart.Metadata.Name)
			}
			if len(clusters) < len(named) {
				parts = append(parts, each.Namespace)
			}
			key := addOnName(parts, byRelease)
			groups[key] = append(groups[key], each)
		}
	}
	return groups
}

// addOnName joins parts into a name that is valid, and that is not that of another release.
func addOnName(parts []string, byRelease map[string][]installation) string {
	const maxLength = 63
	name := strings.ToLower(strings.ReplaceAll(strings.Join(parts, "-"), "_", "-"))
	if len(parts) > 1 && (len(name) > maxLength || byRelease[name] != nil) {
		return fmt.Sprintf("%.52s-%s", parts[0], objectmeta.Hash(parts))
	}
	return name
}

// add defines an add-on with what its installations share, and enables it on their clusters with the rest.
func (f *Fleet) add(name, source string, installations []installation) {
	var plain, secrets []values
	var versions, namespaces []string
	for _, each := range installations {
		plainValues, secretValues := newSecretFinder(each.Record).split(each.Values, false)
		plain = append(plain, plainValues)
		secrets = append(secrets, secretValues)
		versions = append(versions, each.Chart.Metadata.Version)
		namespaces = append(namespaces, each.Namespace)
	}

	definition := addOn{Name: name, InstallNamespace: mostCommon(namespaces), TakeOver: true}
	definition.Helm = chart{Chart: source, Settings: helmValues{Version: mostCommon(versions)}}
	if installations[0].Name != name {
		definition.Helm.ReleaseName = installations[0].Name
	}
	if source == "" {
		f.Warnings = append(f.Warnings, fmt.Sprintf("add-on %s: Helm does not record where the chart came from; "+
			"fill in helm.chart, or pass --chart %s=SOURCE", name, installations[0].Chart.Metadata.Name))
	}
	definition.Literals = f.findLiterals(name, installations)

	var commonSecrets values
	definition.Helm.Settings.Values, plain = splitCommon(plain)
	commonSecrets, secrets = splitCommon(secrets)
	definition.Helm.Settings.ValuesFrom = f.addSecret(name+"-values", commonSecrets)

	differences := make([]helmValues, len(installations))
	for i := range installations {
		differences[i].Version = unlessEqual(versions[i], definition.Helm.Settings.Version)
		differences[i].Values = plain[i]
	}
	definition.Overrides = extractOverrides(installations, differences)

	for i, each := range installations {
		differences[i].ValuesFrom = f.addSecret(name+"-values."+each.cluster.Name, secrets[i])
		*each.entries = append(*each.entries, entry{
			Name:             name,
			InstallNamespace: unlessEqual(each.Namespace, definition.InstallNamespace),
			Helm:             differences[i],
		})
	}
	f.addOns = append(f.addOns, definition)
}

// findLiterals returns the names in the values that Slipway would otherwise take for variables.
func (f *Fleet) findLiterals(addOn string, installations []installation) []string {
	mentioned := sets.New[string]()
	for _, each := range installations {
		text, _ := json.Marshal(each.Values) // They were read from JSON.
		maps.Copy(mentioned, variables.Mentioned(text))
	}

	var literals []string
	for _, name := range sets.List(mentioned) {
		switch {
		case variables.BuiltIn(name):
			f.Warnings = append(f.Warnings,
				fmt.Sprintf("add-on %s: its values hold {{%s}}, which Slipway replaces", addOn, name))
		case len(variables.Missing(sets.New(name), nil, nil)) > 0:
			literals = append(literals, name)
		}
	}
	return literals
}

// extractOverrides moves each difference into an override if a label selects exactly the clusters that have it.
func extractOverrides(installations []installation, differences []helmValues) []override {
	var overrides []override
	for _, difference := range differences {
		if difference.Version == "" && len(difference.Values) == 0 {
			continue
		}

		var alike []int
		for i, other := range differences {
			if reflect.DeepEqual(other, difference) {
				alike = append(alike, i)
			}
		}
		labels := labelOfExactly(installations, alike)
		if labels == nil {
			continue
		}

		overrides = append(overrides, override{ClusterSelector: selector{MatchLabels: labels}, Helm: difference})
		for _, i := range alike {
			differences[i] = helmValues{}
		}
	}
	return overrides
}

// labelOfExactly returns a label that the installations with some indexes have, and that the others lack, or nil.
func labelOfExactly(installations []installation, indexes []int) map[string]string {
	candidates := installations[indexes[0]].cluster.Labels
	for _, key := range slices.Sorted(maps.Keys(candidates)) {
		var selected []int
		for i, each := range installations {
			if value, isSet := each.cluster.Labels[key]; isSet && value == candidates[key] {
				selected = append(selected, i)
			}
		}
		if slices.Equal(selected, indexes) {
			return map[string]string{key: candidates[key]}
		}
	}
	return nil
}

// addSecret returns the valuesFrom that reads some values, or nil if there are none.
func (f *Fleet) addSecret(name string, content values) []valuesSource {
	if len(content) == 0 {
		return nil
	}
	f.secrets = append(f.secrets, secret{name: name, values: content})
	return []valuesSource{{SecretKeyRef: reference{Name: name, Key: valuesKey}}}
}

// mostCommon prefers the first of several that are as common.
func mostCommon(texts []string) string {
	counts := map[string]int{}
	for _, text := range texts {
		counts[text]++
	}
	return slices.MaxFunc(texts, func(a, b string) int { return counts[a] - counts[b] })
}

func unlessEqual(text, usual string) string {
	if text == usual {
		return ""
	}
	return text
}
