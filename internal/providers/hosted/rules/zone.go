package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// CISInstance is an instance of IBM Cloud Internet Services with its DNS zones.
type CISInstance struct {
	CRN   string
	Zones []ibm.Zone
	// Forbidden is the error with which listing the zones was refused, if it was.
	Forbidden error
}

// zoneMatch is a zone that a domain is in.
type zoneMatch struct {
	ibm.Zone
	crn string
}

func (z zoneMatch) isActive() bool { return z.Status == "active" }

// ChooseZone returns the zone with the longest name that domain is in. If zoneID is set, only that zone counts.
func ChooseZone(domain, zoneID string, instances []CISInstance) (ibm.ZoneRef, error) {
	matches := matchingZones(domain, zoneID, instances)

	// An instance that could not be read might have a longer match.
	isBestPossible := len(matches) > 0 && (zoneID != "" || len(matches[0].Name) >= len(domain))
	for _, instance := range slices.Backward(instances) {
		if instance.Forbidden != nil && !isBestPossible {
			return ibm.ZoneRef{}, lifecycle.Stalled("Forbidden",
				"the ingress key may not list the zones of %s, which may have that of %s: %v",
				instance.CRN, domain, instance.Forbidden)
		}
	}
	if len(matches) == 0 {
		return ibm.ZoneRef{}, lifecycle.Stalled("ZoneNotFound",
			"no zone for %s is in the %s of the account that the ingress key can see; "+
				"add the domain to one, or correct dns.baseDomain",
			domain, lifecycle.Count(len(instances), "CIS instance"))
	}

	best := matches[0]
	if !best.isActive() {
		return ibm.ZoneRef{}, lifecycle.Stalled("ZoneNotActive",
			"the zone %s is %s, so its names would not resolve; delegate it to its name servers",
			best.Name, best.Status)
	}
	if len(matches) > 1 && compareZones(best, matches[1]) == 0 {
		return ibm.ZoneRef{}, lifecycle.Stalled("Ambiguous",
			"both %s and %s have an active zone %s; create the cluster again with cisInstanceCRN",
			best.crn, matches[1].crn, best.Name)
	}
	return ibm.ZoneRef{CRN: best.crn, ID: best.ID}, nil
}

// matchingZones returns the zones that domain is in, best first.
func matchingZones(domain, zoneID string, instances []CISInstance) []zoneMatch {
	var matches []zoneMatch
	for _, instance := range instances {
		for _, zone := range instance.Zones {
			containsDomain := strings.HasSuffix("."+domain, "."+strings.ToLower(zone.Name))
			if containsDomain && (zoneID == "" || zoneID == zone.ID) {
				matches = append(matches, zoneMatch{Zone: zone, crn: instance.CRN})
			}
		}
	}
	slices.SortStableFunc(matches, compareZones)
	return matches
}

// compareZones sorts the longest name first, and among equally long names an active zone.
func compareZones(a, b zoneMatch) int {
	switch {
	case len(a.Name) != len(b.Name):
		return cmp.Compare(len(b.Name), len(a.Name))
	case a.isActive() == b.isActive():
		return 0
	case a.isActive():
		return -1
	}
	return 1
}
