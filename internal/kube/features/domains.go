package features

import (
	"fmt"
	"slices"
	"strings"
)

// Domains is a set of the optional parts of Slipway. It is also a flag, written as fleet,powervs.
type Domains uint8

// The domains. ROSA has a feature gate instead.
const (
	Fleet Domains = 1 << iota
	PowerVS
	Hosted
	// ClusterAPI cannot be set by the flag: the manager detects whether it is installed.
	ClusterAPI
)

var domainNames = map[string]Domains{"fleet": Fleet, "powervs": PowerVS, "hosted": Hosted}

// Set implements pflag.Value.
func (d *Domains) Set(list string) error {
	*d = 0
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if domainNames[name] == 0 {
			return fmt.Errorf("%q is none of fleet, hosted and powervs", name)
		}
		*d |= domainNames[name]
	}
	return nil
}

func (d *Domains) String() string {
	var names []string
	for name, domain := range domainNames {
		if *d&domain != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

// Type implements pflag.Value.
func (d *Domains) Type() string { return "domains" }

// Has reports whether a hub has a domain.
func (g Gates) Has(domain Domains) bool { return g.Without&domain == 0 }

// Allows reports whether a controller on this hub reconciles the kind.
func (g Gates) Allows(kind string) bool { return g.Refusal(kind) == "" }

// clusterAPIKinds are the prefixes of the kinds that need Cluster API, besides Cluster itself.
var clusterAPIKinds = []string{"Machine", "ROSA", "AWSCluster", "IBMPowerVS", "Kubeadm", "Hosted", "NodePool"}

// Refusal says why no controller on this hub reconciles the kind, or returns "".
func (g Gates) Refusal(kind string) string {
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
	}

	switch {
	case !g.Has(ClusterAPI) && (kind == "Cluster" || hasPrefix(clusterAPIKinds...)):
		return kind + " needs Cluster API, which is not installed on this hub"
	case !g.ROSA && hasPrefix("ROSA", "AWSCluster"):
		if g.Without == 0 { // This is the embedded hub, which has no chart.
			return kind + " needs the feature gate ROSA; pass --feature-gates=ROSA=true"
		}
		return kind + " needs the feature gate ROSA; set featureGates.ROSA in the chart's values"
	case !g.Has(PowerVS) && hasPrefix("IBMPowerVS"):
		return kind + " needs the domain powervs; set domains.powervs in the chart's values"
	case !g.Has(Fleet) && hasPrefix("FleetConfig", "Hub", "Spoke", "AddOn", "GitSync", "Notification"):
		return kind + " needs the domain fleet; set domains.fleet in the chart's values"
	case !g.Has(Hosted) && hasPrefix("Hosted", "NodePool", "Kubeadm"):
		return kind + " needs the domain hosted; set domains.hosted and domains.powervs in the chart's values"
	}
	return ""
}
