package rules

import (
	"cmp"
	"slices"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ClusterSpecHash hashes the fields of a cluster's spec that a kind is built from, and those of the resources that it
// is built on. The hash is stored, so the choice of fields must not change.
func ClusterSpecHash(spec powervsv1.IBMPowerVSClusterSpec, apiPort int64, kind ibm.Kind) string {
	is := func(kinds ...ibm.Kind) bool { return slices.Contains(kinds, kind) }

	relevant := powervsv1.IBMPowerVSClusterSpec{ResourceGroup: spec.ResourceGroup}
	if is(ibm.Workspace, ibm.DHCPServer, ibm.Gateway, ibm.Connection) {
		relevant.Zone = spec.Zone
		relevant.Workspace = spec.Workspace
	}
	if is(ibm.DHCPServer) {
		relevant.Network = spec.Network
		relevant.DHCPServer = spec.DHCPServer
	}
	if !is(ibm.Workspace, ibm.DHCPServer) {
		relevant.VPC = spec.VPC
	}
	if is(ibm.Subnet, ibm.LoadBalancer) {
		relevant.VPCSubnets = spec.VPCSubnets
	}
	if is(ibm.SecurityGroup, ibm.LoadBalancer) {
		// Rules and tags are changed in place, so only the groups' names and ids count.
		for _, group := range spec.VPCSecurityGroups {
			identity := powervsv1.SecurityGroup{VPCResource: group.VPCResource}
			relevant.VPCSecurityGroups = append(relevant.VPCSecurityGroups, identity)
		}
	}
	if is(ibm.LoadBalancer) {
		relevant.LoadBalancers = spec.LoadBalancers
		relevant.ControlPlaneEndpoint.Port = int32(apiPort)
	}
	if is(ibm.Gateway, ibm.Connection) {
		relevant.TransitGateway = spec.TransitGateway
	}
	if is(ibm.Storage, ibm.StorageKey) {
		relevant.CosInstance = spec.CosInstance
	}
	return objectmeta.Hash(relevant)
}

// ImageSpecHash hashes the fields that an image is imported from. The hash is stored.
func ImageSpecHash(spec powervsv1.IBMPowerVSImageSpec) string {
	spec.DeletePolicy = ""
	return objectmeta.Hash(spec)
}

// IsOutdated reports whether an edit replaces a resource: it was created from another spec, and has never been in use.
func IsOutdated(entry *Entry, specHash string) bool {
	return entry.SpecHash != "" && entry.SpecHash != specHash
}

// OutdatedEntries returns the entries of a cluster that an edit replaces.
func OutdatedEntries(record *Record, spec powervsv1.IBMPowerVSClusterSpec, apiPort int64) []*Entry {
	var outdated []*Entry
	for _, entry := range record.Entries {
		if IsOutdated(entry, ClusterSpecHash(spec, apiPort, entry.Kind)) {
			outdated = append(outdated, entry)
		}
	}
	return outdated
}

// CheckUnchanged refuses an edit after which a cluster's spec no longer describes one of its managed resources, since
// that resource would be built a second time. wanted lists the resources that the spec describes.
func CheckUnchanged(record *Record, spec powervsv1.IBMPowerVSClusterSpec, wanted []Desired) error {
	for _, entry := range record.Entries {
		if entry.Unmanaged || entry.Kind == ibm.Connection || entry.Kind == ibm.StorageKey {
			continue
		}
		described := slices.ContainsFunc(wanted, func(want Desired) bool { return describes(want, entry) })
		otherZone := entry.Zone != "" && entry.Zone != spec.Zone
		if !described || otherZone || isInOtherRegion(entry, spec.VPC) {
			return lifecycle.Stalled("Differs", "it has built %s in %s, which cannot change; set the spec back",
				entry, cmp.Or(entry.Zone, entry.Region, "the account"))
		}
	}
	return nil
}

func describes(want Desired, entry *Entry) bool {
	return want.Kind == entry.Kind && (want.ID == entry.ID || want.ID == "" && want.Name == entry.Name)
}

func isInOtherRegion(entry *Entry, vpc *powervsv1.VPC) bool {
	return entry.Region != "" && entry.Region != vpc.Region
}
