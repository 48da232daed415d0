// Package lookup finds the cloud resources that manifests refer to. It never creates anything.
package lookup

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// Find returns the one resource that a reference gives by id, name or regex.
func Find(
	ctx context.Context, view *ibm.View, kind ibm.Kind, place ibm.Place, reference powervsv1.Reference,
) (*ibm.Resource, error) {
	if reference.ID != "" {
		return ByID(ctx, view, ibm.Ref{Kind: kind, Place: place, ID: reference.ID})
	}

	matchesName, err := nameMatcher(kind, reference)
	if err != nil {
		return nil, err
	}
	isMatch := func(resource ibm.Resource) bool { return matchesName(resource.Name) }
	listed, err := view.List(ctx, kind, place)
	if err == nil && !slices.ContainsFunc(listed, isMatch) {
		listed, err = view.ListInEveryState(ctx, kind, place)
	}
	if err != nil {
		return nil, err
	}
	var matches []ibm.Resource
	for _, resource := range listed {
		if isMatch(resource) {
			matches = append(matches, resource)
		}
	}

	name := cmp.Or(reference.Name, reference.Regex)
	switch len(matches) {
	case 0:
		return nil, lifecycle.Stalled(rules.ReasonNotFound, "no %s matches %s%s", kind, name, inPlace(place))
	case 1:
		return &matches[0], nil
	}
	return nil, rules.Ambiguous(name, matches)
}

// ByID returns a resource that has to exist.
func ByID(ctx context.Context, view *ibm.View, ref ibm.Ref) (*ibm.Resource, error) {
	found, err := view.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, lifecycle.Stalled(rules.ReasonNotFound, "there is no %s with the id %s", ref.Kind, ref.ID)
	}
	return found, nil
}

// DefaultSecurityGroup returns the group of a VPC that a load balancer is in unless it names another.
func DefaultSecurityGroup(ctx context.Context, view *ibm.View, vpc *ibm.Resource) (*ibm.Resource, error) {
	return ByID(ctx, view, ibm.Ref{Kind: ibm.SecurityGroup, Place: vpc.Inside(), ID: vpc.DefaultGroup})
}

// nameMatcher returns the test for the names that a reference means. A network may be given by its DHCP server's name.
func nameMatcher(kind ibm.Kind, reference powervsv1.Reference) (func(string) bool, error) {
	if reference.Regex == "" {
		return func(name string) bool {
			return name == reference.Name || kind == ibm.Network && name == ibm.DHCPNetworkName(reference.Name)
		}, nil
	}
	pattern, err := regexp.Compile(reference.Regex)
	if err != nil {
		return nil, lifecycle.Stalled("BadPattern", "the regex of the %s: %v", kind, err)
	}
	return pattern.MatchString, nil
}

// inPlace returns the end of a message that says where something was looked for.
func inPlace(place ibm.Place) string {
	if location := cmp.Or(place.Parent, place.Zone, place.Region); location != "" {
		return " in " + location
	}
	return ""
}
