package rules

import (
	"fmt"
	"strings"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// ReasonNotFound is the reason for a reference to a resource that does not exist.
const ReasonNotFound = "NotFound"

// Desired describes a cloud resource that an object needs.
type Desired struct {
	// Ref has an ID only if the user has given the resource by id.
	ibm.Ref
	Name string
	// Matches, if set, identifies the resource instead of Name.
	Matches func(ibm.Resource) bool
	// MayBeUnmanaged is true if the user chose the name, and so means an existing, untagged resource of that name.
	MayBeUnmanaged bool
	// ListedForAdoption is true if the user has asked for this very resource to be adopted.
	ListedForAdoption bool
	// TaggedVia is set for a kind that takes no tags; see Entry. Such a resource is owned if it has the desired name.
	TaggedVia string
	// HoldsData is true if a new resource could not replace one that has vanished.
	HoldsData bool
	// SpecHash is a hash of the spec that the resource is created from.
	SpecHash string
}

// Matching returns the listed resources that could be the desired one.
func Matching(want Desired, listed []ibm.Resource) ([]ibm.Resource, error) {
	matches := want.Matches
	if matches == nil {
		matches = func(resource ibm.Resource) bool { return resource.Name == want.Name }
	}

	var found []ibm.Resource
	for _, resource := range listed {
		if hasNoNameYet(&resource) {
			// Retrying, not Waiting: a deletion must not conclude from this that there is nothing to delete.
			return nil, lifecycle.Retrying("Provisioning",
				"waiting to learn the name of the new %s %s", want.Kind, resource.ID)
		}
		if matches(resource) {
			found = append(found, resource)
		}
	}
	return found, nil
}

// hasNoNameYet is true of a new DHCP server, whose name and tags are those of a network that it does not have yet.
func hasNoNameYet(resource *ibm.Resource) bool {
	return resource.Name == "" && resource.Phase == ibm.Pending
}

// namelessTimeout is how long a DHCP server may take to get its network. Some never do.
const namelessTimeout = 30 * time.Minute

// TrackNameless notes since when a list has had DHCP servers with no name. Once that is too long, it returns those
// apart from the rest, so that they no longer hold up the search.
func TrackNameless(record *Record, listed []ibm.Resource, now time.Time) (rest, givenUp []ibm.Resource) {
	var nameless []ibm.Resource
	for _, resource := range listed {
		if hasNoNameYet(&resource) {
			nameless = append(nameless, resource)
		} else {
			rest = append(rest, resource)
		}
	}

	switch {
	case len(nameless) == 0:
		record.NamelessSince = time.Time{}
	case record.NamelessSince.IsZero():
		record.NamelessSince = now.Truncate(time.Second)
	case now.Sub(record.NamelessSince) >= namelessTimeout:
		return rest, nameless
	}
	return listed, nil
}

// Ambiguous returns the error for a name that several resources have.
func Ambiguous(name string, matches []ibm.Resource) error {
	var ids []string
	for _, match := range matches {
		ids = append(ids, match.ID)
	}
	return lifecycle.Stalled("Ambiguous", "more than one %s matches %s: %s; give the id of the one that is meant",
		matches[0].Kind, name, lifecycle.FirstFew(ids))
}

// CheckReady returns an error unless a resource is ready to use.
func CheckReady(live *ibm.Resource) error {
	if live.Phase == ibm.Ready {
		return nil
	}
	state := strings.TrimSuffix(fmt.Sprintf("%s is in the state %s: %s", live, live.State, live.Fault), ": ")
	if live.Phase == ibm.Failed {
		return lifecycle.Stalled("Failed", "%s", state)
	}
	return lifecycle.Waiting("Provisioning", "%s", state)
}
