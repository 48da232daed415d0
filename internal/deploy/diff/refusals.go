package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// refusals returns everything that the controllers would refuse in the objects and clusters that the files affect.
func (f *fleetDiff) refusals(clusters []*clusterDiff) document.Problems {
	problems := slices.Clone(f.refused)
	for _, refusal := range f.Refusals {
		if _, inFiles := f.scope.objects[manifest.RefAt(refusal.Kind, refusal.Object)]; inFiles {
			problems = append(problems, f.scope.problem(refusal.Kind, refusal.Object, refusal.FieldError))
		}
	}
	for _, cluster := range clusters {
		if !cluster.affected {
			continue
		}
		for _, refusal := range cluster.state.Refusals {
			problems = append(problems, f.locateRefusal(cluster.spoke, refusal))
		}
	}
	slices.SortStableFunc(problems, func(a, b document.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return limitProblems(problems)
}

// refuse records a refusal of a field of a Hub.
func (f *fleetDiff) refuse(hub desired.Key, field, message string) {
	f.refused = append(f.refused, f.locateInHub(hub, addon.FieldError{Field: field, Message: message}))
}

// maxProblemsPerField keeps a mistake that shows on a thousand clusters from filling the screen.
const maxProblemsPerField = 5

// limitProblems drops duplicates, and all but the first few problems of each field.
func limitProblems(problems document.Problems) document.Problems {
	seen := map[document.Problem]bool{}
	counts := map[document.Problem]int{}
	return slices.DeleteFunc(problems, func(problem document.Problem) bool {
		if seen[problem] {
			return true
		}
		seen[problem] = true
		problem.Message = ""
		counts[problem]++
		return counts[problem] > maxProblemsPerField
	})
}

// locateRefusal finds the field in the user's files that a cluster's refusal is about.
func (f *fleetDiff) locateRefusal(spoke *fleetv1.Spoke, refusal desired.Refusal) document.Problem {
	if refusal.InHub {
		hub := addon.HubOf(spoke)
		return f.locateInHub(hub, f.withoutDefaultAddOns(hub, refusal.FieldError))
	}
	config, fromFleetConfig := f.Origins[client.ObjectKeyFromObject(spoke)]
	if !fromFleetConfig {
		return f.scope.problem(manifest.KindSpoke, client.ObjectKeyFromObject(spoke), refusal.FieldError)
	}

	isSpoke := func(entry fleetv1alpha1.FleetSpoke) bool { return entry.Name == addon.ClusterName(spoke) }
	index := slices.IndexFunc(f.Fleets.Configs[config].Spec.Spokes, isSpoke)
	fault := addon.FieldError{Field: "spec.spokeSelector", Message: refusal.Message}
	if index >= 0 {
		fault.Field = fmt.Sprintf("spec.spokes[%d]%s", index, strings.TrimPrefix(refusal.Field, "spec"))
	}
	return f.scope.problem(manifest.KindFleetConfig, config, fault)
}

// withoutDefaultAddOns corrects the index in a path such as spec.addOns[2]. Spokes see a Hub's add-ons after the
// default ones, but the user's file has only the Hub's own.
func (f *fleetDiff) withoutDefaultAddOns(at desired.Key, fault addon.FieldError) addon.FieldError {
	defaultHub := f.Hubs[addon.DefaultHub]
	var index int
	_, err := fmt.Sscanf(fault.Field, "spec.addOns[%d]", &index)
	if err != nil || defaultHub == nil || at == addon.DefaultHub {
		return fault
	}

	defaults, _ := addon.DefinedIn(defaultHub.Spec.FleetSettings)
	if index < len(defaults) {
		message := "the default add-on " + defaults[index].Name + ": " + fault.Message
		return addon.FieldError{Field: "spec", Message: message}
	}
	_, listField := addon.DefinedIn(f.Hubs[at].Spec.FleetSettings)
	_, rest, _ := strings.Cut(fault.Field, "]")
	fault.Field = fmt.Sprintf("spec.%s[%d]%s", listField, index-len(defaults), rest)
	return fault
}

func (f *fleetDiff) locateInHub(at desired.Key, fault addon.FieldError) document.Problem {
	return f.scope.problem(f.rootOf(at).Kind, at, fault)
}
